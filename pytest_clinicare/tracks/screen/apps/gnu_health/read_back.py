"""Defines `ReadBack`, which reads GNU Health's database and copies each change into the case's records."""

from __future__ import annotations

import re
import sqlite3
from pathlib import Path
from typing import Any

from ...records import Records
from .schema import PARENTS, REFERENCES, TABLES

Fields = dict[str, Any]
Snapshot = dict[tuple[str, int], Fields]
_OURS = {theirs: ours for ours, theirs in TABLES.items()}
_TIME = re.compile(r"\d{4}-\d\d-\d\d \d\d:\d\d:[\d.]+")
_STAMPS = ("id", "create_date", "create_uid", "write_date", "write_uid")
# GNU Health itself adds a page to the patient's book of life for much that is stored. The other tables of Tryton
# hold the user's settings, such as column widths and favourites.
_WATCHED = """
SELECT name FROM sqlite_master WHERE type = 'table' AND name != 'gnuhealth_pol' AND name NOT GLOB 'gnuhealth_sequences*'
AND (name GLOB 'gnuhealth_*' OR name GLOB 'party_*' OR name GLOB 'product_*' OR name IN ('ir_note', 'ir_attachment'))
"""


class ReadBack:
    """The database is opened for reading only. What it holds at the start is taken to equal the records."""

    def __init__(self, database: Path, records: Records) -> None:
        self._records = records
        self._database = sqlite3.connect(f"{database.as_uri()}?mode=ro", uri=True, check_same_thread=False)
        self._tables = [name for (name,) in self._database.execute(_WATCHED)]
        self._version = self._data_version()
        self._first = self._last = self._snapshot()

    def close(self) -> None:
        self._database.close()

    def copy_changes(self) -> None:
        """Log every row that was added, changed or deleted since the last call."""
        if (version := self._data_version()) == self._version:
            return
        before, self._last, self._version = self._last, self._snapshot(), version
        for key in sorted(before.keys() | self._last.keys()):
            if before.get(key) != self._last.get(key):
                self._log(key, before)

    def _log(self, key: tuple[str, int], snapshot_before: Snapshot) -> None:
        table = _OURS.get(key[0], key[0].removeprefix("gnuhealth_"))
        before, after = snapshot_before.get(key, {}), self._last.get(key)
        patient = self._patient(key, self._last) or self._patient(key, snapshot_before)
        row = next((row for row in self._records.rows(table) if row.key == f"{table}/{key[1]}"), None)
        if key in self._first and (row is None or "altered" in row.fields):
            # The records lack this row, as they lack a person's name, so it stands for its difference from the start.
            altered = _changed(self._first[key], after) if after else {"deleted": True}
            fields = {"altered": str(altered), "void": not altered}
        else:
            fields = self._named(_changed(before, after)) if after else {"void": True}
        if after and after.get("frequency") and not after.get("common_dosage"):
            # A prescription's line takes its frequency either from a list or as an interval.
            fields["common_dosage"] = f"every {after['frequency']} {after['frequency_unit']}"
        fields |= {"patient": patient} if patient else {}
        if row:
            self._records.update(row, **fields)
        else:
            self._records.add(table, key[1], **fields)

    def _named(self, fields: Fields) -> Fields:
        """Return the fields with a name in place of each id that has one."""
        return {
            name: dict(self._database.execute(REFERENCES[name])).get(value, value) if name in REFERENCES else value
            for name, value in fields.items()
        }

    def _patient(self, key: tuple[str, int], snapshot: Snapshot) -> str | None:
        """Return the MRN of the patient whom a row is about."""
        if (fields := snapshot.get(key)) is None:
            return None
        if key[0] == "party_party":
            return fields["ref"] if fields["is_patient"] else None
        if fields.get("resource"):
            model, _, number = fields["resource"].partition(",")
            return self._patient((model.replace(".", "_"), int(number)), snapshot)
        links = {"patient": "gnuhealth_patient", "patient_id": "gnuhealth_patient", **PARENTS, "party": "party_party"}
        column = next((name for name in links if fields.get(name)), None)
        return self._patient((links[column], fields[column]), snapshot) if column else None

    def _data_version(self) -> int:
        ((version,),) = self._database.execute("PRAGMA data_version")
        return int(version)

    def _snapshot(self) -> Snapshot:
        snapshot: Snapshot = {}
        for table in self._tables:
            cursor = self._database.execute(f'SELECT * FROM "{table}"')
            names = [column[0] for column in cursor.description]
            for values in cursor:
                fields = dict(zip(names, values, strict=True))
                snapshot[table, fields["id"]] = {name: _plain(fields[name]) for name in names if name not in _STAMPS}
        return snapshot


def _plain(value: Any) -> Any:
    """Return a value as the records hold it: a time has no seconds, and a file is its size."""
    if isinstance(value, str) and _TIME.fullmatch(value):
        return value[:16]
    return f"{len(value)} bytes" if isinstance(value, bytes) else value


def _changed(before: Fields, after: Fields) -> Fields:
    """Return the fields with a new value. Null, empty text and an unticked box are all the same."""
    return {name: value or None for name, value in after.items() if (value or None) != (before.get(name) or None)}
