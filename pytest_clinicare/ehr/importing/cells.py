"""Builds the SQL that casts a table's text cells to their types, or refuses them.

DuckDB's own casts are too lenient: they round 0.4 to the integer 0, and read 01/02/03 as a date.
"""

from __future__ import annotations

import re
from typing import Literal

from ..times import UTC_SUFFIX

DayOrder = Literal["day first", "month first"]

BAD_CELL = re.compile(r"bad cell in (\w+):([0-9A-F]*):")
"""The column, and the cell in hex. The cell serves to find its line, and is never shown."""

YEAR_LAST = r" *(\d\d?)[-/.](\d\d?)[-/.]\d{4}(\D.*)?"
_DAY = r"\d{4}-\d\d?-\d\d?"
_SHAPES = {
    # Not 1.000, which is a thousand in much of the world.
    "BIGINT": r"[+-]?(\d+(\.0{0,2}|\.0{4,})?|(0|\d{4,})\.000)",
    "DOUBLE": r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?",
    "TIMESTAMP": _DAY + r"([ T]\d\d?:\d\d(:\d\d(\.\d+)?(Z| UTC)?)?)?",
    "DATE": _DAY + r"([ T]00:00(:00(\.0+)?)?)?",
}
_WANTED = {
    "BIGINT": "a whole number, in plain digits",
    "DOUBLE": "a number with a decimal point and no separators, such as 6.8",
    "TIMESTAMP": "a time with a four-digit year and no zone, such as 2180-07-23 14:05:00",
    "DATE": "a date with a four-digit year, such as 2180-07-23",
}
_CLEAR_DAYS = ("%Y %m %d", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y")
_CLOCKS = ("", " %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p")


def quote(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def typed(raw: str, column: str, sql_type: str, order: DayOrder | None) -> str:
    """Return SQL that casts the expression `raw`, which is text, and null where the cell is empty."""
    if sql_type == "VARCHAR":
        return raw
    refuse = f"error('bad cell in {column}:' || hex(coalesce({raw}, '')) || ':')"
    cast = f"try_cast({raw} AS {sql_type})"
    usual = f"CASE WHEN regexp_full_match({raw}, ' *{_SHAPES[sql_type]} *') THEN {cast} END"
    other = [_spelled(raw, sql_type, order)] if sql_type in ("TIMESTAMP", "DATE") else []
    return (
        f"CASE WHEN {raw} IS NULL THEN {refuse if column == 'subject_id' else 'NULL'}"
        f" ELSE coalesce({', '.join([usual, *other, refuse])}) END"
    )


def _spelled(raw: str, sql_type: str, order: DayOrder | None) -> str:
    """Return SQL that reads a time as a spreadsheet writes it. It gives null for one that is invalid or ambiguous."""
    # A zone other than UTC leaves a number that no format takes.
    bare = rf"regexp_replace(regexp_replace(trim({raw}), '{UTC_SUFFIX}', '\1'), '(:\d\d)\.0+$', '\1')"
    words = rf"regexp_replace(regexp_replace({bare}, '(\d)T(\d)', '\1 \2'), '[-/., \x{{a0}}\x{{202f}}]+', ' ', 'g')"

    def read(*days: str) -> str:
        return f"try_strptime({words}, [{', '.join(quote(day + clock) for day in days for clock in _CLOCKS)}])"

    numeric = {"day first": read("%d %m %Y"), "month first": read("%m %d %Y")}
    either = f"CASE WHEN {' = '.join(numeric.values())} THEN {numeric['day first']} END"
    time = (
        f"CASE WHEN regexp_full_match({raw}, '{YEAR_LAST}') THEN {numeric[order] if order else either}"
        rf" WHEN regexp_matches({words}, '^(\d{{4}} |(\d+ \pL+|\pL+ \d+) \d{{4}}\b)') THEN {read(*_CLEAR_DAYS)} END"
    )
    return time if sql_type == "TIMESTAMP" else f"CASE WHEN ({time})::TIME = TIME '00:00' THEN ({time})::DATE END"


def describe_bad_cell(column: str, sql_type: str, value: str, order: DayOrder | None) -> str:
    """Return what is wrong with a refused cell, without quoting it."""
    if not value:
        return f"{column} is empty"
    if sql_type in ("TIMESTAMP", "DATE") and re.fullmatch(YEAR_LAST, value) and not order:
        return (
            f"{column} is ambiguous: the file's dates do not settle whether the day or the month comes first."
            " Save dates with the year first, as in 2180-07-23"
        )
    return f"{column} must be {_WANTED[sql_type]}"
