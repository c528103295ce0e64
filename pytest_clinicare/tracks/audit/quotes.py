"""Compares an agent's quote with a sentence of a note: whether it touches it, and whether it states its fact."""

from __future__ import annotations

import re

from .form import words
from .gold import Excerpt

QUOTE_WORDS = 120
ELLIPSIS = re.compile(r"\[?(?:\.{3,}|\u2026)\]?")
_FEWEST_WORDS, _CLAUSE_WORDS = 3, 8


def _covered(quote: str, own: list[str]) -> set[int]:
    """Return the positions of the sentence's words that a quote holds."""
    covered: set[int] = set()
    sentence = " ".join(own)
    for fragment in filter(None, map(words, ELLIPSIS.split(quote))):
        if f" {sentence} " in f" {fragment} ":
            return set(range(len(own)))
        quoted = fragment.split()
        if (start := sentence.find(fragment)) >= 0:
            # A search's snippet may begin or end within a word.
            start = exact if (exact := f" {sentence} ".find(f" {fragment} ")) >= 0 else start
            first = sentence.count(" ", 0, start)
            covered.update(range(first, first + len(quoted)))
            continue
        for count in range(_FEWEST_WORDS, min(len(quoted), len(own))):
            covered.update(range(count) if quoted[-count:] == own[:count] else ())
            covered.update(range(len(own) - count, len(own)) if quoted[:count] == own[-count:] else ())
    return covered


def overlaps(quote: str, passage: str) -> bool:
    """Return whether a quote holds a passage, lies within it, or runs over one of its ends."""
    own = words(passage).split()
    return bool(own) and len(_covered(quote, own)) >= (1 if len(own) <= 4 else 2)


def states(quote: str, excerpt: Excerpt) -> bool:
    """Return whether a quote holds the part of a sentence that states the fact, and is not too long to point at it."""
    own = words(excerpt.text).split()
    if not own or len(words(quote).split()) > QUOTE_WORDS * 1.25 or not (covered := _covered(quote, own)):
        return False

    def holds(phrase: str) -> bool:
        wanted = words(phrase)
        starts = [found.start() for found in re.finditer(re.escape(wanted), " ".join(own))] if wanted else []
        firsts, size = [" ".join(own).count(" ", 0, start) for start in starts], len(wanted.split())
        return any(2 * len(covered & set(range(first, first + size))) > size for first in firsts)

    if 5 * len(covered) >= 4 * len(own) and (not excerpt.key or len(own) > _CLAUSE_WORDS):
        return True
    if any(map(holds, excerpt.key)):
        return len(covered) >= _FEWEST_WORDS or len(own) <= _FEWEST_WORDS + 1
    is_clause = len(covered) >= min(_CLAUSE_WORDS, max(_FEWEST_WORDS, len(own) / 2))
    return is_clause and (not excerpt.key or any(map(holds, excerpt.topic)))
