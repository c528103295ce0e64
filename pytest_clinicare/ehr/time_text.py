"""Reads dates and times from the text of answers and case files, however they are spelled."""

from __future__ import annotations

import contextlib
import re
from datetime import datetime

from dateutil import parser

from .._errors import SetupError
from .times import stamp

ISO_TIME = re.compile(r"\d{4}-\d\d-\d\d(?:[ T]\d\d:\d\d(?::\d\d)?)?")
_YEAR_FIRST = re.compile(r"\d{4}[-/.]\d\d?[-/.]\d\d?\b|\d{4}-\d\d-\d\dT")
# They differ in each part, so reading a text with both shows the parts that it leaves out.
_DEFAULTS = (datetime(2000, 1, 1, 0), datetime(2004, 3, 2, 1))


def time_readings(text: str, *, day_first_too: bool, default: datetime = datetime.min) -> list[datetime]:
    """Return the times that a text can mean, with the month-first one first. `default` gives the parts left out."""
    readings = []
    for day_first in (False, True) if day_first_too else (False,):
        with contextlib.suppress(ValueError, ArithmeticError):
            readings.append(parser.parse(text, dayfirst=day_first, default=default, tzinfos=_offset))
    return readings


def read_exact_time(text: str, what: str) -> str:
    """Return a time or a date as the chart writes it. Raise `SetupError` if it is incomplete or ambiguous."""
    advice, day_first_too = "Write it as YYYY-MM-DD HH:MM:SS.", not _YEAR_FIRST.match(text)
    readings, others = (time_readings(text, day_first_too=day_first_too, default=each) for each in _DEFAULTS)
    if min(len(readings), len(others)) < 1 + day_first_too:
        raise SetupError(f"{what} is not a time. {advice}")
    one, other = readings[0], others[0]
    if one.date() != other.date() or not re.search(r"\d{4}", text):
        raise SetupError(f"{what} lacks its day, its month or its century. {advice}")
    if one.tzinfo and one.tzinfo.utcoffset(one):
        raise SetupError(f"{what} has a time zone, and MIMIC's times have none. {advice}")
    if one != readings[-1]:
        raise SetupError(f"{what} could have its day or its month first. {advice}")
    return stamp(one.replace(tzinfo=None)) if one.hour == other.hour else one.date().isoformat()


def _offset(zone: str | None, seconds: int | None) -> int | None:
    """Give a zone that is only named, such as EST, some offset. dateutil would drop it, and read the time as UTC."""
    return 3600 if zone and seconds is None else seconds
