"""Builds the reports' view of a query attempt from its stored grade."""

from __future__ import annotations

from ..case_view import CaseView, Mark
from ..transcript import Transcript
from .answer import show


def view(transcript: Transcript) -> CaseView:
    trace = transcript.record
    gold, answer = transcript.gold, trace["answer"]
    notes = {
        "A mistake that gives the agent's answer": "\n".join(
            each.replace("sql_", "SQL_", 1).replace("_", " ", 1) for each in trace["mistakes"]
        ),
        "A query that gives the right answer": gold.sql,
    }
    return CaseView(
        expected=show(gold.rows),
        given=show(answer["rows"]) if answer else None,
        marks=[Mark(kind="cited", ref=call, finding="The answer") for call in trace["sources"]],
        rationale=answer["rationale"] if answer else "",
        notes={title: text for title, text in notes.items() if text},
    )
