"""Formats times as the chart writes them, and finds the time of a row and the span of an admission."""

from __future__ import annotations

import re
from datetime import datetime

from .schema import REF_DIGITS, TABLES, Row

_CLOCKS = {name: table.time for name, table in TABLES.items()}
UTC_SUFFIX = r"(?i)(\d:\d\d(?:\.\d+)?(?: ?[AP]M)?) ?(?:Z|UTC|GMT|\+00(?::?00)?)$"
"""A pattern, for Python and SQL, for the end of a time that an export marked as UTC. Group 1 is the part to keep."""


def without_utc(text: str) -> str:
    """Return a time such as `2180-07-23 14:05:00 UTC` as the chart writes it, and any other text unchanged."""
    bare = re.sub(UTC_SUFFIX, r"\1", text)
    if bare != text and re.fullmatch(r"\d{4}-\d\d-\d\d[ T]\d\d:\d\d(:\d\d(\.0+)?)?", bare):
        return bare.partition(".")[0].replace("T", " ")
    return text


def stamp(time: datetime) -> str:
    return time.isoformat(sep=" ", timespec="seconds")


def time_of(row: Row) -> str | None:
    """Return when a row happened, from its table's time column."""
    column = _CLOCKS[row["ref"][: -REF_DIGITS - 1]]
    return (row.get(column) or row.get("chartdate")) if column else None


def admission_span(admission: Row) -> tuple[str, str]:
    """Return the times of ED registration and discharge. A row with no hadm_id belongs to the span that holds it."""
    start = min(filter(None, [admission["edregtime"], admission["admittime"]]), default="0001-01-01")
    return start, admission["dischtime"] or "9000-01-01"
