"""Reads what every track needs from an answer: its JSON data, its code fences and its confidence."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from typing import Any

from pydantic_core import to_json

from .._errors import NoAnswer
from .._text import plain

MAX_BYTES = 1_000_000
_TILDE_FENCE = re.compile(r"(^|[ \t])~{3,}+(\w*+[ \t\r]*+\n)((?:(?!~~~|```).)*+)~{3,}", re.MULTILINE | re.DOTALL)


def as_json(returned: object) -> Any:
    """Return what the agent returned as JSON data, or raise `NoAnswer`."""
    if returned is None:
        raise NoAnswer("The agent returned nothing.")
    try:
        data = plain(returned)
    except Exception as error:
        raise NoAnswer(f"What the agent returned cannot be read: {type(error).__name__}") from error
    if len(to_json(data)) > MAX_BYTES:
        raise NoAnswer("The answer is over the limit of 1 MB.")
    return data


def read_confidence(value: Any) -> float | None:
    """Return a confidence from 0 to 1. Return None for one such as "high", which must not cost the agent its answer."""
    text = str(value).strip()
    if not re.fullmatch(r"\d{0,3}\.?\d{1,20}(e-\d+)?\s*%?", text) or float(text.rstrip("% ")) > 100:
        return None
    number = float(text.rstrip("% "))
    return number / 100 if number > 1 or text.endswith("%") else number


def report_confidence(report: str) -> float | None:
    """Return the percentage on a report's confidence line, from 0 to 1."""
    found = re.search(r"(?im)^[#>*_ -]*confidence[*_ ]*:[*_ ]*((?:100|\d{1,2})(?:\.\d+)?)[*_ ]*%", report)
    return min(1.0, float(found[1]) / 100) if found else None


def with_backtick_fences(text: str) -> str:
    """Return the text with each fence of tildes written with backticks. A rule of tildes, with no end, stays."""
    return _TILDE_FENCE.sub(r"\1```\2\3```", text) if text.count("~~~") > 1 else text


def fenced_blocks(text: str) -> Iterator[str]:
    """Yield the content of each code fence, the last first. Unlike CommonMark, a fence may open or close mid-line."""
    return (block.strip().removeprefix("json") for block in reversed(with_backtick_fences(text).split("```")[1::2]))


def fenced_json(text: str) -> Iterator[Any]:
    """Yield the JSON in each code fence, the last first."""
    for block in fenced_blocks(text):
        try:
            yield json.loads(block)
        except (ValueError, RecursionError):
            continue
