"""Formats text for clinical notes: wraps lines, joins lists and lowers the case of names."""

from __future__ import annotations

import re
from collections.abc import Sequence


def wrap(text: str, width: int) -> str:
    """Wrap text as MIMIC does, with a trailing space on each line that continues."""
    long_line = re.compile(rf"(?=.{{{width + 1}}})(.{{1,{width}}} +)(?=\S)")
    return "\n".join(long_line.sub("\\1\n", line.rstrip()) for line in text.split("\n"))


def join_with_and(words: Sequence[str]) -> str:
    """Join words as `a`, `a and b`, or `a, b and c`."""
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def lower_case_name(name: str) -> str:
    """Return the name in lower case, except for abbreviations, for use inside a sentence."""
    return " ".join(word if sum(map(str.isupper, word)) > len(word) / 2 else word.lower() for word in name.split())
