"""Reads the files that a program wrote into typed values, whichever common way it spelled them."""

from __future__ import annotations

import csv
import io
import json
import math
import re
from collections.abc import Callable
from datetime import date, datetime

from ..._text import clip
from .outputs import ANSWER_FILE, Column, Kind, Table

Value = float | str | datetime | date | None
Key = tuple[Value, ...]
Row = dict[str, Value]
_MISSING = frozenset(("", "nan", "na", "n/a", "null", "none", "nat", "<na>"))
_FLAGS = {"true": 1.0, "false": 0.0, "yes": 1.0, "no": 0.0}


class Malformed(Exception):
    """Raised for a file that cannot be read as the study describes it."""


def _number(text: str) -> float | None:
    number = _FLAGS[text] if text in _FLAGS else float(text)
    return None if math.isnan(number) else number


def _time(text: str) -> datetime:
    return datetime.fromisoformat(text.upper()).replace(tzinfo=None, microsecond=0)


_READERS: dict[Kind, Callable[[str], Value]] = {
    "integer": _number,
    "number": _number,
    "flag": _number,
    "text": lambda text: re.sub(r"^(\d+)\.0$", r"\1", text),
    "time": _time,
    "date": lambda text: _time(text).date(),
}


def _value(cell: str, column: Column, file: str) -> Value:
    text = cell.strip().lower()
    # "none" can be a category.
    if text in _MISSING and (column.kind, text) != ("text", "none"):
        return None
    try:
        return _READERS[column.kind](text)
    except ValueError:
        raise Malformed(f"{file} has {clip(cell, 40)!r} for {column.name}, which is no {column.kind}.") from None


def read_rows(data: bytes, table: Table) -> dict[Key, Row]:
    """Return a table's rows by key. Columns that the study did not ask for are ignored."""
    wanted, file = (*table.keys, *table.columns), table.file
    csv.field_size_limit(max(csv.field_size_limit(), len(data)))
    try:
        header, *lines = [*filter(None, csv.reader(io.StringIO(data.decode("utf-8-sig"), newline="")))] or [[]]
    except (UnicodeDecodeError, csv.Error) as error:
        raise Malformed(f"{file} is not a CSV file in UTF-8: {error}") from None
    names = [name.strip().lower() for name in header]
    if lacking := [column.name for column in wanted if column.name not in names]:
        raise Malformed(f"{file} lacks the column{'s' * (len(lacking) > 1)} {', '.join(lacking)}.")
    places = [(column, names.index(column.name)) for column in wanted]
    rows: dict[Key, Row] = {}
    for number, line in enumerate(lines, 1):
        if len(line) != len(header):
            raise Malformed(f"Row {number} of {file} has {len(line)} cells, and its header has {len(header)}.")
        row = {column.name: _value(line[place], column, file) for column, place in places}
        if rows.setdefault(key := tuple(row[column.name] for column in table.keys), row) is not row:
            raise Malformed(f"{file} has more than one row for {show_key(table, key)}.")
    return rows


def read_answer_file(data: bytes, columns: tuple[Column, ...]) -> Row:
    try:
        found = json.loads(data)
    except (ValueError, RecursionError) as error:
        raise Malformed(f"{ANSWER_FILE} is not JSON: {error}") from None
    if not isinstance(found, dict):
        raise Malformed(f"{ANSWER_FILE} does not hold a JSON object.")
    if lacking := [column.name for column in columns if column.name not in found]:
        raise Malformed(f"{ANSWER_FILE} lacks {', '.join(lacking)}.")
    return {column.name: _value(str(found[column.name]), column, ANSWER_FILE) for column in columns}


def show(value: Value) -> str:
    if isinstance(value, float):
        return f"{value:.0f}" if value.is_integer() and abs(value) < 1e15 else f"{value:.6g}"
    return "missing" if value is None else clip(str(value), 60)


def show_key(table: Table, key: Key) -> str:
    return ", ".join(f"{column.name} {show(value)}" for column, value in zip(table.keys, key, strict=True))
