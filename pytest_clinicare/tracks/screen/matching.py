"""Defines the tests that the gold applies to a stored value or to a reported one."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any, Literal

from pydantic import BaseModel

Scalar = bool | int | float | str | None
# Digits that are part of a unit or a name, as in mL/min/1.73m2, cmH2O or T4, are not a number.
_NUMBER = re.compile(r"(?<![\w.^])(?<![^\W\d]/)-?(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+(?:\.\d+)?|\.\d+)(?:\.\d+)?")
_DECIMAL_COMMA = re.compile(r"(?<![\d.,])(\d+),(\d{1,2})(?![\d.,])")
_SLACK = 1e-9


class Match(BaseModel, frozen=True):
    """A test of one value. Make it with one of this module's functions."""

    kind: Literal["one_of", "other_than", "between", "includes", "mentions"]
    values: tuple[Scalar, ...] = ()
    optional: tuple[Scalar, ...] | None = None
    low: float | None = None
    high: float | None = None

    def __str__(self) -> str:
        listed = list(map(str, self.values))
        if self.kind != "between":
            start = {"other_than": "not ", "mentions": "text with "}.get(self.kind, "")
            return start + (" and " if self.kind == "includes" else " or ").join(listed)
        if self.low is None or self.high is None:
            return f"at most {self.high:g}" if self.low is None else f"at least {self.low:g}"
        return f"{self.low:g}" if self.low == self.high else f"{self.low:g} to {self.high:g}"


Expected = Match | Scalar


def one_of(*values: Scalar) -> Match:
    return Match(kind="one_of", values=values)


def other_than(*values: Scalar) -> Match:
    return Match(kind="other_than", values=values)


def between(low: float | None, high: float | None) -> Match:
    """Match a number in this range, ends included. None leaves that end open."""
    return Match(kind="between", low=low, high=high)


def near(value: float, tolerance: float = 0) -> Match:
    return between(round(value - tolerance, 6), round(value + tolerance, 6))


def includes(*values: Scalar, optional: tuple[Scalar, ...] | None = ()) -> Match:
    """Match a list that has all these values, and no other but the optional ones. With None, it may have any other."""
    return Match(kind="includes", values=values, optional=optional)


def mentions(*phrases: str) -> Match:
    """Match text that has any of these phrases, as whole words."""
    return Match(kind="mentions", values=phrases)


def number_in(value: object) -> float | None:
    """Return the value as a number. Text must have exactly one, with or without a unit."""
    if isinstance(value, str):
        found = _NUMBER.findall(_DECIMAL_COMMA.sub(r"\1.\2", value.replace("\N{MINUS SIGN}", "-")))
        return float(found[0].replace(",", "")) if len(found) == 1 and found[0].count(".") < 2 else None
    return float(value) if isinstance(value, int | float) and not isinstance(value, bool) else None


def _words(value: object) -> str:
    return " ".join(re.findall(r"\d+(?:\.\d+)?|[^\W\d_]+|[+<>]|-(?!\w)", str(value).casefold()))


def _equal(expected: Scalar, value: object) -> bool:
    if expected is None or isinstance(expected, bool):
        return value in (None, "") if expected is None else bool(value) is expected
    if isinstance(expected, str):
        return value is not None and _words(value) == _words(expected)
    return (number := number_in(value)) is not None and abs(number - expected) <= _SLACK


def matches(expected: Expected, value: Any) -> bool:
    """Return whether a value passes. Text is compared without letter case, spacing or punctuation."""
    if not isinstance(expected, Match):
        return _equal(expected, value)
    if expected.kind == "between":
        number, low, high = number_in(value), expected.low, expected.high
        if number is None:
            return False
        return (low is None or number >= low - _SLACK) and (high is None or number <= high + _SLACK)
    if expected.kind == "mentions":
        return any(f" {_words(phrase)} " in f" {_words(value or '')} " for phrase in expected.values)
    if expected.kind == "includes":
        given = list(filter(str.strip, re.split(r"[,;\n]|\band\b", value))) if isinstance(value, str) else value or []
        allowed = (*expected.values, *(expected.optional or ()))
        has_all = all(any(_equal(each, item) for item in given) for each in expected.values)
        return has_all and (expected.optional is None or all(any(_equal(a, i) for a in allowed) for i in given))
    return any(_equal(each, value) for each in expected.values) == (expected.kind == "one_of")


def mismatches(expected: Mapping[str, Expected], fields: Mapping[str, Any]) -> list[str]:
    """Return the names of the fields that do not pass."""
    return [name for name, each in expected.items() if not matches(each, fields.get(name))]
