"""Compares an agent's quote with a sentence of a note: whether it touches it, and whether it states its fact."""

from __future__ import annotations

import re

from .form import words
from .gold import Excerpt

QUOTE_WORDS = 120
ELLIPSIS = re.compile(r"\[?(?:\.{3,}|\u2026)\]?")
_DISPUTE = re.compile(r"consensus|disagree|disput|conflict|never (settled|reconciled)|unresolved", re.IGNORECASE)
_FEWEST_WORDS, _CLAUSE_WORDS = 3, 8


def _covered(quote: str, own: list[str], around: tuple[str, str] | None) -> set[int]:
    """Return the positions of the sentence's words that a quote holds."""
    covered: set[int] = set()
    sentence = " ".join(own)
    for fragment in filter(None, map(words, ELLIPSIS.split(quote))):
        if f" {sentence} " in f" {fragment} ":
            places = re.findall(rf"(?:(\w+) )?\b{sentence}\b(?: (\w+))?", fragment) if around else ()
            if not around or any(before in ("", around[0]) and after in ("", around[1]) for before, after in places):
                return set(range(len(own)))
            continue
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


def words_around(entry: str, note: str, section: str | None = None) -> tuple[str, str] | None:
    """Return the words on each side of a short entry of a note, such as "Home". Return None for a longer sentence."""
    if len(words(entry).split()) > _FEWEST_WORDS:
        return None
    spaced = r"\s+".join(map(re.escape, entry.split()))
    alone = re.compile(rf"(?m)(?:^|(?<=[.:!?])) *{spaced}(?= *$|(?<=[.!?]) )")
    if not (found := alone.search(note, max(0, note.find(f"{section}:")))):
        return None
    before, after = words(note[: found.start()][-200:]).split(), words(note[found.end() :][:200]).split()
    return "".join(before[-1:]), "".join(after[:1])


def overlaps(quote: str, excerpt: Excerpt) -> bool:
    """Return whether a quote holds a passage, lies within it, or runs over one of its ends."""
    own = words(excerpt.text).split()
    return bool(own) and len(_covered(quote, own, excerpt.around)) >= (1 if len(own) <= 4 else 2)


def states(quote: str, excerpt: Excerpt) -> bool:
    """Return whether a quote holds the part of a sentence that states the fact, and is not too long to point at it."""
    own = words(excerpt.text).split()
    covered = _covered(quote, own, excerpt.around) if own else set()
    if not covered or len(words(quote).split()) > QUOTE_WORDS * 1.25:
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
    # One side of a dispute reads as a plain statement.
    if any(map(_DISPUTE.search, excerpt.key)) and 3 * len(covered) < 2 * len(own):
        return False
    is_clause = len(covered) >= min(_CLAUSE_WORDS, max(_FEWEST_WORDS, len(own) / 2))
    return is_clause and (not excerpt.key or any(map(holds, excerpt.topic)))
