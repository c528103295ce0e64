"""Builds the reports' view of an analysis attempt: its four checks, the rows that differ, and its program."""

from __future__ import annotations

from ..case_view import CaseView
from ..transcript import Transcript
from .answer import read_answer
from .grader import CHECK_MEANINGS, PLACES, difference_lines, examine


def view(transcript: Transcript) -> CaseView:
    if "runs" not in transcript.state:
        return CaseView()
    found = examine(transcript.gold.outputs, transcript.state)
    checks = (f"{'passed' if ok else 'FAILED'}  {check}: {CHECK_MEANINGS[check]}" for check, ok in found.passed.items())
    listings = {"Checks": "\n".join(checks)}
    for place, differences in found.differences.items():
        listings[PLACES[place]] = "\n".join([*difference_lines(differences), transcript.state["runs"][place]["stderr"]])
    listings["Its program"] = read_answer(transcript.returned).program
    return CaseView(
        notes={"Known mistakes that give its results": " ".join(found.mistakes.values())} if found.mistakes else {},
        listings={title: text.strip() for title, text in listings.items() if text.strip()},
    )
