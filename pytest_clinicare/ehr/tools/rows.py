"""Picks columns from a chart's rows, and matches names against their text."""

from __future__ import annotations

import functools
import operator
from collections.abc import Callable, Iterable
from typing import Any

from ..schema import Row


def pick(row: Row, columns: str) -> Row:
    """Return a copy of a row's ref and some columns. `name=column` renames one."""
    names, values = _picker(columns)
    return dict(zip(names, values(row)))  # noqa: B905 (`strict` costs a third more, on every row)


@functools.cache
def _picker(columns: str) -> tuple[list[str], Callable[[Row], tuple[Any, ...]]]:
    specs = ["ref", *columns.split()]
    return [spec.partition("=")[0] for spec in specs], operator.itemgetter(*(spec.rpartition("=")[2] for spec in specs))


def matches(wanted: list[str] | None, *texts: str | None) -> bool:
    """Return whether any text holds any wanted string, in any letter case and spacing. None matches every text."""
    if wanted is None:
        return True
    haystack = "\n".join([_folded(text) for text in texts if text])
    return any(word in haystack for word in _all_folded(wanted))


def matching(wanted: list[str], texts: Iterable[str | None]) -> set[str | None]:
    """Return the texts for which `matches` is true. It is several times quicker than a call for each."""
    folded = {text: _folded(text or "") for text in texts}
    return {text for word in _all_folded(wanted) for text, own in folded.items() if word in own}


def _all_folded(words: list[str]) -> list[str]:
    # These come from the agent and may be long, so they are kept out of the cache.
    return list(map(_folded.__wrapped__, words))


@functools.lru_cache(maxsize=16_384)
def _folded(text: str) -> str:
    return " ".join(text.lower().split())
