"""Splits a MIMIC note into its headed sections and its sentences."""

from __future__ import annotations

import functools
import re
from collections.abc import Iterator

_SECTIONS = (
    "Allergies|Chief Complaint|Major Surgical or Invasive Procedure|History of Present Illness|Past Medical History"
    "|Social History|Family History|Physical Exam|Pertinent Results|Brief Hospital Course|Medications on Admission"
    "|Discharge Medications|Discharge Disposition|Discharge Diagnosis|Discharge Condition|Discharge Instructions"
    "|Followup Instructions|TRANSITIONAL ISSUES|EXAMINATION|INDICATION|TECHNIQUE|COMPARISON|FINDINGS|IMPRESSION"
    "|Addendum|ADDENDUM"
)
# Search a newline plus the text, so that a match starts at its heading's position. A pattern with ^ is much slower.
_HEADING = re.compile(rf"\n({_SECTIONS}):")
_LINE_END = re.compile(r"\n(?:(?<! \n)|\s*\n)")
_SENTENCE_END = re.compile(r" (?<=[.!?] )(?=[A-Z_])(?<!\bM[rs]\. )(?<!\bDr\. )(?<!\bMrs\. )(?<!^\d\. )(?<!^\d\d\. )")
_ANY_SENTENCE_END = re.compile(
    r"[.!?](?<!\bM[rs]\.)(?<!\bDr\.)(?<!\bMrs\.)(?<!\bvs\.)(?<!\.\w\.)(?<!\b[A-Z]\.)(?<!\n\d\.)(?<!\n\d\d\.) +\n?"
    rf"|\n(?<! \n)(?:(?:{_SECTIONS}): *)?"
)


def section_at(text: str, position: int) -> str | None:
    headings = [match[1] for match in _HEADING.finditer(f"\n{text}") if match.start() <= position]
    return headings[-1] if headings else None


def section_end(text: str, name: str) -> int | None:
    """Return the position at which a section's text ends."""
    headings = list(_HEADING.finditer(f"\n{text}"))
    for heading, following in zip(headings, [*headings[1:], None], strict=False):
        if heading[1] == name:
            return following.start() if following else len(text)
    return None


class NoteText:
    """A note's text, in which the sentences at any position can be looked up."""

    def __init__(self, text: str) -> None:
        self.text = text
        # Positions here are one more than in the text, for the newline that lets the first heading match.
        self._text = f"\n{text}\n"

    @functools.cached_property
    def _headings(self) -> list[re.Match[str]]:
        return list(_HEADING.finditer(self._text))

    def sentences_at(self, start: int, end: int) -> Iterator[tuple[str | None, str, str]]:
        """Yield the section, each sentence that overlaps a span, and the part of the sentence that is in the span."""
        text, start, end = self._text, start + 1, end + 1
        first = text.rfind("\n", 0, start)
        while first and text[first - 1] == " ":
            first = text.rfind("\n", 0, first)
        section = next((heading[1] for heading in reversed(self._headings) if heading.start() < start), None)
        for boundary in _ANY_SENTENCE_END.finditer(text, first):
            last = boundary.start() + (boundary[0][0] != "\n")
            if part := text[max(first, start) : min(last, end)].split():
                yield section, " ".join(text[first:last].split()), " ".join(part)
            if (first := boundary.end()) >= end:
                return


def sentences(text: str) -> Iterator[tuple[str | None, str]]:
    """Yield each sentence or list item with its section, joining the lines that MIMIC wraps after a space."""
    parts = _HEADING.split(f"\n{text}")
    for section, body in zip([None, *parts[1::2]], parts[::2], strict=True):
        for line in _LINE_END.split(body):
            if unwrapped := " ".join(line.split()):
                for sentence in _SENTENCE_END.split(unwrapped):
                    yield section, sentence
