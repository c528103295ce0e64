"""Defines `Field`, a finding that a task asks for, and compares a reported value with the chart's."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import Any, Literal

from pydantic import BaseModel, model_validator

from ...ehr.schema import REF_PATTERN
from ...ehr.time_text import ISO_TIME, time_readings
from .units import conversion

ValueType = Literal["number", "integer", "time", "date", "boolean", "choice"]

_ABSENT = re.compile(r"|null|absent|false|missing|(none|no|not|never)( [a-z]+){0,3}")
_UNANSWERED = re.compile(r"n a|na|not applicable|unknown|not (checked|assessed)")
_NUMBER = re.compile(r"[-+]?(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)?(?:[.,]\d+|(?<=\d))")
_REF = re.compile(REF_PATTERN)
_DIGITS = re.compile(r"-?\d+(?:\.\d+)?")
_YEAR = re.compile(r"(?<![\d.])2\d{3}(?![\d.])")
_ASCII_WORDS = bytes(ord(chr(code).lower()) if code < 128 and chr(code).isalnum() else 32 for code in range(256))


class Field(BaseModel, frozen=True, extra="forbid"):
    """One finding that a task asks for."""

    name: str
    type: ValueType
    meaning: str
    """What to report, on which clock, and from which sources."""
    unit: str | None = None
    tolerance: float = 0
    """How far off a value may be, in its unit. For a time, it is in minutes."""
    options: tuple[str, ...] = ()
    computed: bool = False
    """Whether the value is worked out from rows, as a count or an eGFR is, and so stands in none of them."""
    key: Field | None = None
    """The field that tells a list's entries apart, if the finding is a list."""

    @model_validator(mode="after")
    def _check_options(self) -> Field:
        if (self.type == "choice") != bool(self.options):
            raise ValueError("a choice needs options, and no other type takes them")
        return self

    def is_absent(self, value: Any) -> bool:
        """Return whether a value says that the thing is not there. Of a choice's options, only "none" does."""
        if value is None or value is False or value in ([], {}) or (self.type == "boolean" and value == 0):
            return True
        if not isinstance(value, str):
            return False
        return words(value) == "none" or (
            bool(_ABSENT.fullmatch(words(value))) and words(value) not in map(words, self.options)
        )

    def is_unanswered(self, value: Any) -> bool:
        """Return whether a value claims nothing, as "unknown" does. That is like leaving the finding out."""
        text = words(value) if isinstance(value, str) else "-"
        return bool(_UNANSWERED.fullmatch(text)) and text not in map(words, self.options)

    def distance(self, reported: Any, expected: Any) -> float | None:
        """Return how far a reported value is from the chart's, or None if it is beyond the tolerance."""
        if self.is_absent(reported) or self.is_absent(expected):
            return 0 if self.is_absent(reported) and self.is_absent(expected) else None
        if type(reported) is type(expected) and reported == expected:
            return 0
        match self.type:
            case "boolean":
                return 0 if words(str(reported)) in ("true", "yes", "present", "1") else None
            case "choice":
                return 0 if words(str(reported)) == words(str(expected)) else None
            case "number" | "integer":
                gaps = [max(0, abs(number - float(expected)) - slack) for number, slack in self._numbers(reported)]
            case "date":
                gaps = [abs(time.date() - datetime.fromisoformat(expected).date()).days for time in _times(reported)]
            case "time":
                exact = datetime.fromisoformat(expected).replace(second=0)
                gaps = [abs(time.replace(second=0) - exact) / timedelta(minutes=1) for time in _times(reported)]
        return min((gap for gap in gaps if gap <= self.tolerance + 1e-6), default=None)

    def _numbers(self, value: Any) -> Iterator[tuple[float, float]]:
        """Yield the number that a value starts with, in the field's unit, and how far a conversion could round it."""
        if isinstance(value, int | float) and not isinstance(value, bool):
            yield float(value), 0
        elif isinstance(value, str) and (found := _leading_number(value)):
            digits, rest = found
            factor, offset = (self.unit and conversion(rest[:40], self.unit, f"{self.name} {self.meaning}")) or (1, 0)
            # Half of the last digit of 1.1 g is 50 mg, so only a value with three or more digits earns that slack.
            is_precise = factor != 1 and len(digits.replace(".", "").lstrip("+-0")) >= 3
            yield float(digits) * factor + offset, is_precise * factor * 10 ** -len(digits.partition(".")[2]) / 2

    def unconverted(self, value: Any) -> list[float]:
        """Return the number of a value that names another unit, as it was written, or nothing for any other value."""
        found = _leading_number(value) if self.unit and isinstance(value, str) else None
        return [float(found[0]) for number, _ in self._numbers(value) if number != float(found[0])] if found else []

    def is_in(self, cell: Any, reported: Any) -> bool:
        """Return whether a reported value, in any spelling, is a cell or is printed in it."""
        pieces = self._pieces(cell)
        fitting = (str,) if self.type in ("time", "date") else (str, int, float)
        with contextlib.suppress(ValueError):
            return any(type(each) in fitting and self.distance(reported, each) is not None for each in pieces)
        return False

    def _pieces(self, cell: Any) -> list[Any]:
        pattern = ISO_TIME if self.type in ("time", "date") else _DIGITS
        text = cell if pattern is ISO_TIME or not isinstance(cell, str) else ISO_TIME.sub(" ", _REF.sub(" ", cell))
        return pattern.findall(text) if isinstance(text, str) else [cell]

    def occurs_in(self, cell: Any, expected: Any) -> bool:
        """Return whether a cell of a result, or anything printed in it, is the expected value."""
        # A query may have formatted a time in its own way.
        is_time = self.type in ("time", "date") and isinstance(cell, str) and _YEAR.search(cell[:40])
        return any(self.distance(each, expected) is not None for each in self._pieces(cell) or [cell] * bool(is_time))


def words(text: str) -> str:
    """Return the text in lower case, without punctuation or line breaks."""
    if text.isascii():
        return " ".join(text.encode().translate(_ASCII_WORDS).decode().split())
    return " ".join(re.findall(r"[^\W_]+", text.casefold()))


def _leading_number(value: str) -> tuple[str, str] | None:
    """Return the number that a text starts with, as in `6.8 mEq/L`, `1,200` or `6,8`, and the text after it."""
    text = value.lstrip(" ~=\u2248")
    if not (match := _NUMBER.match(text)) or not match[0].strip("+-"):
        return None
    # "6.8 or 7.1" and "6-7" are hedges.
    if re.match(r"[^\d(]*?(\bor\b|\bto\b|[-,;\u2013])\s*\d", rest := text[match.end() :]):
        return None
    grouped = re.fullmatch(r"[-+]?\d{1,3}(,\d{3})+(\.\d+)?", match[0])
    return match[0].replace(",", "" if grouped else "."), rest


def _times(value: Any) -> list[datetime]:
    """Return each reading of a time. 03/04/2150 has two, and either will do: the wrong one is months from the truth."""
    if not isinstance(value, str) or len(value) > 100:
        return []
    if len(found := ISO_TIME.findall(value)) == 1 and len(found[0]) > 10 and not re.search(r"(?i)\d ?[ap]\.?m", value):
        value = found[0]
    readings = time_readings(value, day_first_too=not re.match(r"\s*\d{4}", value))
    return [time.replace(microsecond=0, tzinfo=None) for time in readings]
