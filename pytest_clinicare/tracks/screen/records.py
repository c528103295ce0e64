"""Defines `Records`: the stored state of one case, with an audit log of every write."""

from __future__ import annotations

import copy
from collections.abc import Mapping
from datetime import datetime, timedelta
from typing import Any

NOW = datetime(2031, 3, 11, 14, 20)
"""The time in every case. The clock does not run."""


def time_text(minutes: float = 0, *, hours: float = 0, days: float = 0) -> str:
    """Return the time so long after `NOW`, as rows store it. A negative amount is in the past."""
    return f"{NOW + timedelta(days=days, hours=hours, minutes=minutes):%Y-%m-%d %H:%M}"


class Row:
    """A stored record, whose fields are attributes. Only `Records.update` changes it."""

    def __init__(self, table: str, key: str, fields: dict[str, Any]) -> None:
        self.table, self.key, self.fields = table, key, fields

    def __getattr__(self, name: str) -> Any:
        try:
            return vars(self)["fields"][name]
        except KeyError:
            raise AttributeError(f"The row has no field {name}.") from None

    def __repr__(self) -> str:
        return f"<Row {self.key} {self.fields}>"

    def get(self, name: str, default: Any = None) -> Any:
        return self.fields.get(name, default)


class Records:
    """Tables of rows with JSON values. The field `patient` holds the MRN of the patient whom a row is about.

    No row is deleted. One that was entered in error gets `void=True`.
    """

    def __init__(self) -> None:
        self.action = 0
        """The number of the agent's action that is under way."""
        self._tables: dict[str, dict[str, Row]] = {}
        self._log: list[dict[str, Any]] | None = None
        self._unseen: set[str] = set()
        self._seen: list[str] = []

    def add(self, table: str, key: object = None, /, **fields: Any) -> Row:
        rows = self._tables.setdefault(table, {})
        row = Row(table, f"{table}/{len(rows) + 1 if key is None else key}", fields)
        rows[row.key] = row
        self._write(table, row.key, None, fields)
        return row

    def update(self, row: Row, /, **fields: Any) -> None:
        before, row.fields = row.fields, row.fields | fields
        if row.fields != before:
            self._write(row.table, row.key, before, row.fields)

    def event(self, name: str, /, **fields: Any) -> None:
        """Log something that changes no row, such as that an alarm was viewed or an alert overridden."""
        self._write(name, None, None, fields)

    def mirror(self, table: str, rows: Mapping[Any, dict[str, Any]]) -> None:
        """Make a table equal to a real application's own, whose rows are given by id. A deleted row becomes void."""
        known = dict(self._tables.get(table, {}))
        for key, fields in rows.items():
            if row := known.pop(f"{table}/{key}", None):
                self.update(row, **({"void": False} if row.get("void") else {}) | fields)
            else:
                self.add(table, key, **fields)
        for row in known.values():
            self.update(row, void=True)

    def rows(self, table: str, /, **where: Any) -> list[Row]:
        """Return the rows with these values, oldest first. Void rows are among them."""
        rows = self._tables.get(table, {}).values()
        return [row for row in rows if all(row.get(name) == value for name, value in where.items())]

    def last(self, table: str, /, **where: Any) -> Row | None:
        """Return the newest row with these values that is not void."""
        return next((row for row in reversed(self.rows(table, **where)) if not row.get("void")), None)

    def patient(self, mrn: str) -> Row:
        return self.rows("patients", patient=mrn)[0]

    def contents(self) -> dict[str, dict[str, Any]]:
        """Return the fields of every row, by its key."""
        return {key: row.fields for rows in self._tables.values() for key, row in rows.items()}

    def start_log(self, evidence: tuple[str, ...] = ()) -> None:
        """Log every write from now on, and note which of these texts the application shows."""
        self._log, self._unseen = [], set(evidence)

    def note_shown(self, text: str) -> None:
        """Take note of text that the application has sent to the screen."""
        found = sorted(each for each in self._unseen if each in text)
        self._seen += found
        self._unseen.difference_update(found)

    def state(self) -> dict[str, Any]:
        """Return what the checker reads: the audit log, and the evidence that was shown."""
        return {"log": list(self._log or ()), "seen": list(self._seen)}

    def _write(self, table: str, key: str | None, before: dict[str, Any] | None, after: dict[str, Any]) -> None:
        if self._log is not None:
            entry = {"action": self.action, "table": table, "key": key, "before": before, "after": after}
            self._log.append(copy.deepcopy(entry))
