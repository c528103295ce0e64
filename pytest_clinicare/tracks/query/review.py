"""A question's trace, as the reports show it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from ..base import Defect
from ..review import Mark, Review
from .answer import show
from .grader import Gold


def review(trace: Mapping[str, Any], expected: str, defects: Sequence[Defect]) -> Review:
    gold, answer = Gold.model_validate(trace["gold"]), trace["answer"]
    notes = {
        "A mistake that gives the agent's answer": "\n".join(
            each.replace("sql_", "SQL_", 1).replace("_", " ", 1) for each in trace["mistakes"]
        ),
        "A query that gives the right answer": gold.sql,
    }
    return Review(
        question=gold.text,
        expected=show(gold.rows),
        given=show(answer["rows"]) if answer else None,
        marks=[Mark(kind="cited", ref=call, finding="The answer") for call in trace["sources"]],
        rationale=answer["rationale"] if answer else "",
        notes={title: text for title, text in notes.items() if text},
    )
