"""Escapes, clips and wraps untrusted text, and converts any value to JSON data, for storing, sending and printing."""

from __future__ import annotations

import dataclasses
import datetime as dt
import decimal
import enum
import math
import re
import textwrap
from collections.abc import Mapping
from typing import Any

_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
_SURROGATE = re.compile("[\ud800-\udfff]")
_IMPOSTOR = re.compile(r"^(?=[^\S\n]*(?:::|(?:PASS|FAIL|UNDECIDED)\b|INCOMPLETE:|STOPPED:|Every gate ))", re.MULTILINE)
# GitHub, Azure Pipelines and TeamCity act on these anywhere in a line.
_CI_MARK = re.compile(r"##(?=(?:vso|teamcity)?\[)")
_MAX_DEPTH, _MAX_BITS = 30, 1000


def _escape(match: re.Match[str]) -> str:
    return ascii(match.group())[1:-1]


def printable(text: str) -> str:
    """Escape control characters, bidi overrides and lone surrogates, which break terminals, XML and xdist."""
    return _UNPRINTABLE.sub(_escape, text)


def one_line(text: str) -> str:
    """Return the text on one line, with nothing in it that a terminal or a CI server would act on."""
    return defuse(" ".join(printable(text).split()))


def quoted(text: str) -> str:
    """Prefix each line with a bar, so that none looks like a line of ours or a CI server's command."""
    return "\n".join(f"| {_CI_MARK.sub('# #', line)}".rstrip() for line in printable(text).splitlines())


def defuse(text: str) -> str:
    """Prefix with a bar only the lines that look like a gate's outcome or a CI server's command."""
    return _CI_MARK.sub("# #", _IMPOSTOR.sub("| ", text))


def encodable(text: str) -> str:
    """Escape lone surrogates and nothing else, so that the text can be encoded as UTF-8."""
    return text if text.isascii() else _SURROGATE.sub(_escape, text)


def format_number(value: float) -> str:
    """Return a number with four significant digits, or whole if it is larger than that."""
    return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.4g}"


def clip(text: str, width: int) -> str:
    return text if len(text) <= width else text[: width - 3] + "..."


def hanging(head: str, text: str, indent: int | None = None) -> str:
    """Wrap the text after a heading, with its later lines indented."""
    margin = " " * (indent or len(head))
    return textwrap.fill(text, 110, initial_indent=head, subsequent_indent=margin, break_on_hyphens=False)


def plain(value: Any, _within: tuple[int, ...] = ()) -> Any:
    """Return a copy of any value as JSON data."""
    # A run copies a million values, and nearly all are of the exact types that are tested first.
    kind = type(value)
    if (kind is str and value.isascii()) or value is None or kind is bool:
        return value
    if (kind is int and value.bit_length() < _MAX_BITS) or (kind is float and math.isfinite(value)):
        return value
    if len(_within) > _MAX_DEPTH or id(value) in _within:
        return "..."
    inner = (*_within, id(value))
    match value:
        case enum.Enum():
            return plain(value.value, inner)
        case dict():
            return {encodable(str(key)): plain(item, inner) for key, item in value.items()}
        case list() | tuple() | set() | frozenset():
            return [plain(item, inner) for item in value]
        case int():
            return int(value) if value.bit_length() < _MAX_BITS else "(a huge integer)"
        case str():
            return encodable(str(value))
        case float() | decimal.Decimal():
            return float(value) if math.isfinite(value) else str(value)
        case dt.datetime():
            return value.isoformat(sep=" ")
        case Mapping():
            return {encodable(str(key)): plain(item, inner) for key, item in value.items()}
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return {field.name: plain(getattr(value, field.name), inner) for field in dataclasses.fields(value)}
    if hasattr(type(value), "model_dump"):
        return plain(value.model_dump(warnings=False), inner)
    return encodable(str(value))
