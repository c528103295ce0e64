"""Reads a cell of a query answer as its column's type, and compares it with the gold's cell."""

from __future__ import annotations

import re
from decimal import ROUND_HALF_EVEN, ROUND_HALF_UP, Context, Decimal
from typing import Any

from ...ehr.time_text import time_readings
from ...ehr.times import stamp
from .question import Column

Value = str | Decimal | None

NUMBER = re.compile(
    r"[-+]?(?:\d{1,3}(?:,\d{3}){1,6}(?!\d)|\d{1,40}|(?=\.\d))(?:\.\d{1,40})?(?:[eE][-+]?\d{1,2}(?!\d))?"
)
_UNIT = re.compile(r"[\s.]*(?:(?!\s*(?:or|to)\b)[^\d,;]*(?:(?<=[A-Za-z^*])[23])?)?")
NULLS = ("", "null", "none", "nan", "n/a")
_WIDE = Context(prec=500)


def read(cell: Any, column: Column) -> Value:
    """Return a cell as its column's type, or raise `ValueError`."""
    if isinstance(cell, dict | list) or (isinstance(cell, bool) and column.type != "text"):
        raise ValueError
    text = " ".join(str(cell).replace("\u2212", "-").split())
    if cell is None or (text.lower() in NULLS and (column.type != "text" or not text)):
        return None
    match column.type:
        case "text":
            # Such marks may be the sentence's or the name's own, so neither the answer nor the gold keeps them.
            return (text.strip('`*_". ') or text).casefold()
        case "code":
            # I50.9 is I509. A leading zero is never restored.
            return str(int(cell)) if isinstance(cell, float) and cell.is_integer() else text.upper().replace(".", "")
        case "time" | "date":
            return _time(text, column)
    if isinstance(cell, int | float):
        return Decimal(str(cell))
    if not (match := NUMBER.match(text)) or not _UNIT.fullmatch(text, match.end()):
        raise ValueError
    return Decimal(match[0].replace(",", ""))


def _time(text: str, column: Column) -> str:
    for time in time_readings(text[:100], day_first_too=False):
        if time.year > 1:
            return time.date().isoformat() if column.type == "date" else stamp(time.replace(tzinfo=None))
    raise ValueError


def rounded(number: Decimal, decimals: int, rounding: str = ROUND_HALF_UP) -> Decimal:
    return number.quantize(Decimal(1).scaleb(-decimals), rounding, _WIDE)


def is_same(given: Value, gold: Value, column: Column, *, loose: bool = False) -> bool:
    """Return whether a value is the gold's. A number may have extra digits, if it rounds to the gold."""
    if column.type != "number" or not isinstance(given, Decimal) or not isinstance(gold, Decimal):
        return given == gold
    if loose:
        return _is_near(given, gold)
    return (
        given == gold if column.decimals is None else rounded(given, column.decimals) == rounded(gold, column.decimals)
    )


def _is_near(given: Decimal, gold: Decimal) -> bool:
    """Compare two numbers by EHR-Complex's rules for a continuous value, which take a pH of 7.47 for 7.40."""
    gap, size = abs(given - gold), max(abs(given), abs(gold))
    if given == gold or not given or not gold:
        return given == gold
    if gold.as_tuple().exponent == 0:
        return gap < 1
    if abs(gold) < 10:
        return gap <= max(size / 100, Decimal("0.01"))
    same_whole = int(given) == int(gold) or rounded(given, 0, ROUND_HALF_EVEN) == rounded(gold, 0, ROUND_HALF_EVEN)
    return same_whole or gap <= size / 50
