"""Formats text for clinical notes: wraps lines, joins lists and lowers the case of names."""

from __future__ import annotations

import bisect
import itertools
from collections.abc import Sequence

from .markup import Span, read_markup


def finish_note(marked: str, width: int) -> tuple[str, list[Span]]:
    """Return a note's text and spans. It is wrapped as MIMIC's are, with a space ending each line that continues."""
    while " \n" in marked:
        marked = marked.replace(" \n", "\n")
    text, spans = read_markup(marked)
    breaks, start = [], 0
    for line in text.split("\n"):
        end = start + len(line)
        while end - start > width and (cut := text.rfind(" ", start + 1, start + width + 1)) > 0:
            start = cut + 1 + text.startswith(" ", cut + 1)
            breaks.append(start)
        start = end + 1
    wrapped = "\n".join([text[first:last] for first, last in itertools.pairwise([0, *breaks, len(text)])])
    return wrapped, [
        Span(fact, value, first + bisect.bisect_right(breaks, first), last + bisect.bisect_left(breaks, last))
        for fact, value, first, last in spans
    ]


def join_with_and(words: Sequence[str]) -> str:
    """Join words as `a`, `a and b`, or `a, b and c`."""
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def lower_case_name(name: str) -> str:
    """Return the name in lower case, except for abbreviations, for use inside a sentence."""
    return " ".join(word if sum(map(str.isupper, word)) > len(word) / 2 else word.lower() for word in name.split())
