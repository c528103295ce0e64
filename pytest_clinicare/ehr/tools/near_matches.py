"""Finds drug names and note phrases that would match the chart if split into words, so that the call is refused."""

from __future__ import annotations

import functools
import re
from collections.abc import Callable, Iterable, Iterator

from ..chart import Chart
from ..schema import NOTE_TABLES
from .misread_arguments import NAMES, PHRASES, Suspects
from .rows import matches, matching

# The slash of s/p, 1/2 NS, 90/60 or mg/dL and the ampersand of A&O are part of one term.
_UNIT = r"(?:dl|ml|kg|hr|hour|min|day|dose)\b"
_SEPARATOR = re.compile(
    rf"(?<=[a-z]{{2}})[/&+](?!{_UNIT})(?=[a-z]\w)|\s(?:[/&+]|and/or)\s|\((?=.*\))|\)|\b2[23]\d{{4}}\b"
)
_WORD = re.compile(r"\d+(?:\.\d+)?|[a-z]+")
_MODIFIER = re.compile(r"\w{1,4}|\w+(?:al|ic|ive|ous|[ao]ry|ar|[^e]ed|ent|less)|acute|severe|upper|lower|right|without")
_FEWEST_KEYWORDS = 4
_LIST_THEM = "It is read as one piece of plain text. Give several names or words as a JSON list."


def _parts(name: str) -> list[str]:
    """Return the names that one text joins, as in `heparin/LR` or `NaCl 0.9% (225158)`, or none if it joins none."""
    parts = _SEPARATOR.split(name.lower())
    return [part.strip() for part in parts if re.search("[a-z]{2}", part)] if len(parts) > 1 else []


def _words(name: str) -> set[str]:
    return {word.removesuffix("s") if len(word) > 3 else word for word in _WORD.findall(name.lower())}


_drug_words = functools.lru_cache(maxsize=4096)(_words)


def drug_names(charted: Callable[[Chart], Iterable[str | None]]) -> Suspects:
    """Suspect a name if one of the patient's drugs has all of its words, or all the words of one of its parts."""

    def suspects(chart: Chart, names: list[str]) -> Iterator[tuple[str, str]]:
        drugs = sorted(filter(None, charted(chart)))
        found = matching(names, drugs)
        # A drug that another name in the list finds is not missed.
        missed = {drug: _drug_words(drug) for drug in drugs if drug not in found}
        for name in names if missed else ():
            wanted = filter(None, map(_words, [name, *_parts(name)]))
            if near := sorted({drug for words in wanted for drug, own in missed.items() if words <= own}):
                yield name, f"This patient's chart has {', '.join(map(repr, near[:5]))}. {_LIST_THEM}"
        yield from NAMES(chart, names)

    return suspects


def _keywords(phrase: str) -> list[str]:
    """Return the words of a long row of nouns. A real phrase that long has an adjective or a short word in it."""
    words = phrase.lower().split()
    return words if len(words) >= _FEWEST_KEYWORDS and not any(map(_MODIFIER.fullmatch, words[:-1])) else []


def note_phrases(chart: Chart, phrases: list[str]) -> Iterator[tuple[str, str]]:
    """Suspect a phrase that is several search terms, of which a note has one."""
    yield from PHRASES(chart, phrases)
    for phrase in phrases:
        if terms := _parts(phrase) or _keywords(phrase):
            text = " ".join(
                word for table in NOTE_TABLES for row in chart.rows(table) for word in (row["text"] or "").split()
            )
            missed = (term for term in terms if not matches(phrases, term))
            # A short term is an abbreviation, which counts only as a whole word.
            patterns = {term: rf"\b{re.escape(term)}" + (r"\b" if len(term) < 4 else "") for term in missed}
            if found := [term for term, pattern in patterns.items() if re.search(pattern, text, re.IGNORECASE)]:
                yield phrase, f"The notes have {', '.join(map(repr, found[:5]))}. {_LIST_THEM}"
