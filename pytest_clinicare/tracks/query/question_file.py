"""Reads a user's own questions, in the form of EHR-Complex's questions_expected.jsonl."""

from __future__ import annotations

import re
from collections.abc import Iterable
from decimal import Decimal
from typing import Any

from ..._errors import SetupError, unknown
from ..._text import plain
from ...ehr.times import without_utc
from .grader import QueryGold
from .question import INTENTS, SCOPES, Column, Form, Rows

UNSORTED = "questions"
"""The scenario of a question whose intent and scope are not given."""
_MOST_DECIMALS = 4
_ID = re.compile(r"id|itemid|icd_version|.*_id")
_COUNT = re.compile(r"(.*_)?(counts?|frequency|rank)|total_(patients|hospitalizations|transfers)")
_MEAN = re.compile(r"(avg|average|mean|median)_")
_DURATION = re.compile(r"(.*_)?(day|hour|minute|second)s?(_.*)?")
_ORDERED = re.compile(
    # A drug that "was ordered by" someone is not a list to sort.
    r"\b(ranked|sorted|(?<!was )(?<!were )(?<!been )ordered) (by|from)\b|"
    r"\b(descending|ascending|chronological) order|"
    r"\bfrom (the )?(highest|lowest|most|least|largest|smallest|longest|shortest|earliest|latest)\b[\w ]{0,30} to\b",
    re.IGNORECASE,
)


def read_question(entry: object, where: object, *, loose: bool) -> tuple[str | None, QueryGold]:
    """Return the scenario that an entry of the file gives, if any, and its gold. Errors begin with `where`."""
    fields = _object(entry, where)
    question = fields.get("question")
    if not isinstance(question, str) or not question.strip() or "expected_result" not in fields:
        raise SetupError(f'{where}: each entry needs "question" and "expected_result".')
    if "\ufffd" in f"{question}{fields['expected_result']}":
        raise SetupError(f"{where}: the text has a damaged character (U+FFFD), so no answer could match it. Retype it.")
    form, rows = _table(question, fields["expected_result"], where, loose)
    gold = QueryGold(spec={}, subject_id=None, text=question, form=form, sql="", rows=rows, loose=loose, ties=True)
    return _scenario(fields, where), gold


def _object(entry: object, where: object) -> dict[str, Any]:
    fields = plain(entry)
    if not isinstance(fields, dict):
        raise SetupError(f"{where}: not a JSON object.")
    return {key.strip().lower(): value for key, value in fields.items()}


def _scenario(fields: dict[str, Any], where: object) -> str | None:
    if "intent" not in fields and "scope" not in fields:
        return None
    intent, scope = (str(fields.get(name)).strip().lower() for name in ("intent", "scope"))
    for name, value, choices in (("intent", intent, INTENTS), ("scope", scope, SCOPES)):
        if value not in choices:
            raise SetupError(f"{where}: {unknown(name, value, choices)}")
    return f"{intent}-{scope}"


def read_index(entries: Iterable[tuple[object, object]]) -> dict[int, str]:
    """Return each question's scenario by its position from 0, given the entries of runtime_index_map.jsonl.

    It comes from paths such as `population/labs/x.jsonl`, by their stems, since the folders' spelling is not published.
    """
    scenarios = {}
    for where, value in entries:
        entry = _object(value, where)
        folders = str(entry.get("source_file")).lower().rpartition("/")[0]
        intent = next((name for name in INTENTS if name[:3] in folders.partition("/")[2][:3]), None)
        scope = next((name for name in SCOPES if name[:3] in folders[:3]), None)
        if intent and scope and isinstance(entry.get("source_index"), int):
            scenarios[entry["source_index"]] = f"{intent}-{scope}"
    return scenarios


def _table(question: str, expected: Any, where: object, loose: bool) -> tuple[Form, Rows]:
    items = expected if isinstance(expected, list) else [expected]
    records = [item if isinstance(item, dict) else {"value": item} for item in items]
    names = list(records[0]) if records and records[0] else ["value"]
    if any(record and record.keys() != set(names) for record in records):
        raise SetupError(f"{where}: the rows of expected_result do not all have the same columns.")
    if any(isinstance(cell, list | dict) for record in records for cell in record.values()):
        raise SetupError(f"{where}: expected_result must be a value, a row or a list of rows, with nothing nested.")
    rows = [[_value(record.get(name)) for name in names] for record in records]
    columns = tuple(_column(name, [row[n] for row in rows], loose) for n, name in enumerate(names))
    many = isinstance(expected, list)
    form = Form(columns=columns, many=many, ordered=many and bool(_ORDERED.search(question)))
    return form, rows if any(cell is not None for row in rows for cell in row) else []


def _value(cell: Any) -> Any:
    if isinstance(cell, bool):
        return str(cell).lower()
    return without_utc(cell) if isinstance(cell, str) else cell


def _column(name: str, cells: list[Any], loose: bool) -> Column:
    """Infer a column's type from its name and its expected values, since the file does not state it."""
    key, texts = name.lower(), [str(cell).strip() for cell in cells if cell is not None]

    def all_are(pattern: str) -> bool:
        return bool(texts) and all(re.fullmatch(pattern, text) for text in texts)

    if key == "code" or key.endswith("_code") or all_are(r"\d+") & any(re.match(r"0\d", text) for text in texts):
        return Column(name=name, type="code")
    if all_are(r"\d{4}-\d\d-\d\d"):
        return Column(name=name, type="date")
    if all_are(r"\d{4}-\d\d-\d\d[ T]\d\d:\d\d(:\d\d)?"):
        return Column(name=name, type="time")
    if all_are("true|false"):
        return Column(name=name, type="text", unit="true or false")
    if not all_are(r"-?\d{1,40}(\.\d{1,40})?([eE][-+]?\d{1,2})?"):
        return Column(name=name, type="text")
    if _ID.fullmatch(key):
        return Column(name=name, type="id")
    is_continuous = _MEAN.match(key) or (
        not _COUNT.fullmatch(key) and (_DURATION.fullmatch(key) or not all_are(r"-?\d+"))
    )
    if not is_continuous:
        return Column(name=name, type="count")
    written = max(-int(Decimal(text).as_tuple().exponent) for text in texts)
    # A small gold keeps two digits of its own, or 0 would pass for it.
    most = max(_MOST_DECIMALS, *(1 - Decimal(text).adjusted() for text in texts if Decimal(text)), 0)
    return Column(name=name, type="number", decimals=None if loose else max(0, min(written, most)))
