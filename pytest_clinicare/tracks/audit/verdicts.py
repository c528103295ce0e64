"""Defines the four verdicts, and reads one from a phrase or a report."""

from __future__ import annotations

import re
from itertools import pairwise
from typing import Literal

Verdict = Literal["yes", "no", "lack_of_data", "medically_ambiguous"]

LABELS: dict[str, str] = {
    "yes": "Yes",
    "no": "No",
    "lack_of_data": "Lack of Data",
    "medically_ambiguous": "Medically Ambiguous",
}
ABSTENTIONS = ("lack_of_data", "medically_ambiguous")

_LACK = re.compile(r"\black\b|insufficient data")
_AMBIGUOUS = re.compile(r"ambig")
_LEADING = re.compile(r"\W*(yes|no|lack|insufficient|medical\w*|ambig\w+|indetermin\w+)\b")
_ALTERNATIVE = re.compile(r"(?:\bor\b|/|\band\b|\bmaybe\b|\bperhaps\b|,)\W*(?:yes|no)\b(?! [a-z])")
_NO_VERDICT = re.compile(r"\bnot (yes|no)\b|^\W*no (data|answer|verdict|idea)\b")
_MARKER = re.compile(r"^([\s#>*_`-]*)(?:final answer|answer|verdict|determination)(?![a-z])(.*)", re.IGNORECASE)
_PUNCTUATION = " \t*_`:.)-\u2013\u2014"


def read_verdict(text: str) -> Verdict | None:
    """Return the one verdict that a phrase gives, or None if it gives none or hedges between two."""
    phrase = re.sub(r"[_*`]+", " ", text.lower()).strip()
    # A remark in brackets explains the verdict before it, unless it is all that names one.
    return _one_verdict(re.sub(r"\((?!\s*or\b).*?\)", " ", phrase)) or _one_verdict(phrase)


def _one_verdict(phrase: str) -> Verdict | None:
    indeterminate = "indetermin" in phrase
    found: list[Verdict] = []
    if _NO_VERDICT.search(phrase):
        return None
    # After a leading verdict, "no" is part of the reason ("Lack of data: no baseline") unless offered as a choice.
    leading = _LEADING.match(phrase)
    candidates = leading[0] + " " + " ".join(_ALTERNATIVE.findall(phrase)) if leading else phrase
    if re.search(r"\byes\b", candidates):
        found.append("yes")
    if re.search(r"\bno\b", candidates):
        found.append("no")
    # "No - lack of data" is a No with its reason; "No or lack of data" is a hedge.
    if indeterminate or not found or re.search(r"\bor\b|/", phrase):
        if lacking := _LACK.search(phrase):
            found.append("lack_of_data")
        if _AMBIGUOUS.search(phrase) or (indeterminate and not lacking and "medical" in phrase):
            found.append("medically_ambiguous")
    if indeterminate and not set(found) & set(ABSTENTIONS):
        return None
    return found[0] if len(found) == 1 else None


def has_verdict_line(report: str) -> bool:
    """Return whether an answer line names a verdict, or hedges between several."""
    markers = (_MARKER.match(line) for line in report.splitlines())
    return any(marker and _LEADING.match(marker[2].lower().strip(_PUNCTUATION)) for marker in markers)


def report_verdict(report: str) -> Verdict | None:
    """Return the verdict on a report's first answer heading, or else its first answer line. Ignore later ones."""
    lines = [line for line in report.splitlines() if line.strip()]
    markers = []
    for line, following in pairwise([*lines, ""]):
        if marker := _MARKER.match(line):
            slot = marker[2].strip(_PUNCTUATION)
            # "Determination of baseline" is a title, not an answer.
            if not re.match(r"(of|for|to|about|on)\b", slot, re.IGNORECASE) or ":" in slot:
                markers.append(("#" in marker[1], marker[2] if slot else following))
    slots = [slot for is_heading, slot in markers if is_heading] or [slot for _, slot in markers]
    return read_verdict(slots[0]) if slots else None
