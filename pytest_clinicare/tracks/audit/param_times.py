"""Reads the times among a case's parameters, however a file spells them."""

from __future__ import annotations

import re
from datetime import datetime

from dateutil import parser

from ..._errors import SetupError
from ...ehr.times import stamp

_YEAR_FIRST = re.compile(r"\d{4}[-/.]\d\d?[-/.]\d\d?\b|\d{4}-\d\d-\d\dT")


def is_time_param(name: str) -> bool:
    return name.endswith(("_time", "_start", "_end"))


def read_time(text: str, what: str) -> str:
    """Return the time as the chart writes it. A date stays a date. What could be read in two ways is refused."""
    advice = "Write it as YYYY-MM-DD HH:MM:SS."
    try:
        readings = [
            [parser.parse(text, dayfirst=day_first, default=default, tzinfos=_offset) for default in _DEFAULTS]
            for day_first in ((False,) if _YEAR_FIRST.match(text) else (False, True))
        ]
    except (ValueError, OverflowError):
        raise SetupError(f"{what} is not a time. {advice}") from None
    one, other = readings[0]
    if one.date() != other.date() or not re.search(r"\d{4}", text):
        raise SetupError(f"{what} lacks its day, its month or its century. {advice}")
    if one.utcoffset():
        raise SetupError(f"{what} has a time zone, and MIMIC's times have none. {advice}")
    if one != readings[-1][0]:
        raise SetupError(f"{what} could have its day or its month first. {advice}")
    return stamp(one.replace(tzinfo=None)) if one.hour == other.hour else one.date().isoformat()


def _offset(zone: str | None, seconds: int | None) -> int | None:
    """Give a zone that is only named, such as EST, some offset. dateutil would drop it, and read the time as UTC."""
    return 3600 if zone and seconds is None else seconds


_DEFAULTS = (datetime(2000, 1, 1, 0), datetime(2004, 3, 2, 1))
"""They differ in each part, which shows the parts that a text leaves out."""
