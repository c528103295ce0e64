"""Splits a MIMIC note into its headed sections and its sentences."""

from __future__ import annotations

import re
from collections.abc import Iterator

_SECTIONS = (
    "Allergies|Chief Complaint|Major Surgical or Invasive Procedure|History of Present Illness|Past Medical History"
    "|Social History|Family History|Physical Exam|Pertinent Results|Brief Hospital Course|Medications on Admission"
    "|Discharge Medications|Discharge Disposition|Discharge Diagnosis|Discharge Condition|Discharge Instructions"
    "|Followup Instructions|TRANSITIONAL ISSUES|EXAMINATION|INDICATION|TECHNIQUE|COMPARISON|FINDINGS|IMPRESSION"
)
# Search a newline plus the text, so that a match starts at its heading's position. A pattern with ^ is much slower.
_HEADING = re.compile(rf"\n({_SECTIONS}):")
_LINE_END = re.compile(r"\n(?:(?<! \n)|\s*\n)")
_SENTENCE_END = re.compile(r" (?<=[.!?] )(?=[A-Z_])(?<!\bM[rs]\. )(?<!\bDr\. )(?<!\bMrs\. )(?<!^\d\. )(?<!^\d\d\. )")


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


def sentences(text: str) -> Iterator[tuple[str | None, str]]:
    """Yield each sentence or list item with its section, joining the lines that MIMIC wraps after a space."""
    parts = _HEADING.split(f"\n{text}")
    for section, body in zip([None, *parts[1::2]], parts[::2], strict=True):
        for line in _LINE_END.split(body):
            if unwrapped := " ".join(line.split()):
                for sentence in _SENTENCE_END.split(unwrapped):
                    yield section, sentence
