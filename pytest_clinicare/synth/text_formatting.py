"""Small tools for writing notes."""

from __future__ import annotations

import re
from collections.abc import Sequence


def wrap(text: str, width: int) -> str:
    """Wraps as MIMIC does: a line that goes on ends with a space."""
    long_line = re.compile(rf"(?=.{{{width + 1}}})(.{{1,{width}}} +)(?=\S)")
    return "\n".join(long_line.sub("\\1\n", line.rstrip()) for line in text.split("\n"))


def join_with_and(words: Sequence[str]) -> str:
    """`a`, `a and b`, `a, b and c`."""
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def lower_case_name(name: str) -> str:
    """A name within a sentence: in lower case, but for abbreviations."""
    return " ".join(word if sum(map(str.isupper, word)) > len(word) / 2 else word.lower() for word in name.split())
