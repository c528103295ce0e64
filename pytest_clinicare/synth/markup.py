"""Reads the markup with which note text says what it states: `<<fact: words>>` or `<<fact=value: words>>`."""

from __future__ import annotations

import re
from typing import NamedTuple

from .._errors import SetupError

_MARK = re.compile(r"<<(\w+)(?:=(.*?))?: |>>")


class Span(NamedTuple):
    """The place in a note at which it states a fact. The value is text here, and is typed where it is read."""

    fact: str
    value: str
    start: int
    end: int


def mark(fact: str, value: object, text: str) -> str:
    """Return text marked as stating a fact."""
    return f"<<{fact}={value}: {text}>>" if text else ""


def without_markup(text: str) -> str:
    return _MARK.sub("", text)


def read_markup(text: str) -> tuple[str, list[Span]]:
    """Return the text as a reader sees it, and the spans that were marked in it. Marks may be nested."""
    spans, removed = [], 0
    opened: list[tuple[str, str, int]] = []
    for found in _MARK.finditer(text):
        position = found.start() - removed
        removed += found.end() - found.start()
        if found[1]:
            opened.append((found[1], found[2] or "", position))
        elif opened:
            spans.append(Span(*opened.pop(), position))
        else:
            raise SetupError(f"This text closes a mark that is not open: {text[: found.end()][-120:]!r}")
    plain = without_markup(text)
    if opened or "<<" in plain:
        start = opened[0][2] if opened else plain.index("<<")
        raise SetupError(f"Write a mark as <<fact: words>> or <<fact=value: words>>, near {plain[start:][:120]!r}")
    return plain, spans
