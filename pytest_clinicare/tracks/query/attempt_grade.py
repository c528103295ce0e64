"""Makes a query attempt's `Grade` from what `grader.py` finds, and writes the text of a failure and of a case."""

from __future__ import annotations

from ..._text import clip, hanging
from ..transcript import Defect, Grade, Transcript
from .answer import QueryAnswer, show
from .grader import QueryGold, check_answer, out_of_scope
from .question import Mistake

SHOWN = 200
"""How many characters of an answer a result keeps."""


def grade_attempt(transcript: Transcript) -> Grade:
    gold, given = transcript.gold, transcript.answer
    if given is None:
        record = {"answer": None, "sources": [], "mistakes": []}  # type: ignore[var-annotated]
        defects = out_of_scope(transcript.calls)
        return Grade(defects=defects, explanation=lambda: _explain(gold, None, [], defects), record=record)
    check = check_answer(gold, transcript.calls, given)
    return Grade(
        given=clip(show(given.rows), SHOWN),
        correct=check.correct,
        abstained=not given.values,
        confidence=given.confidence,
        defects=check.defects,
        miss=check.miss,
        explanation=lambda: _explain(gold, given, check.mistakes, check.defects),
        record={
            "answer": {"rows": given.rows, "rationale": given.rationale},
            "sources": check.sources,
            "mistakes": [f"{each.kind}: {each.about}" for each in check.mistakes],
        },
    )


def describe_gold(gold: QueryGold) -> str:
    lines = [hanging("Question  ", gold.text), hanging("Answer    ", show(gold.rows))]
    lines += [hanging("Mistake   ", f"{each.kind}: {each.about} It gives: {show(each.rows)}") for each in gold.mistakes]
    return "\n".join([*lines, *(["", gold.sql] if gold.sql else [])])


def _explain(gold: QueryGold, given: QueryAnswer | None, mistakes: list[Mistake], defects: list[Defect]) -> str:
    lines = [
        hanging("Question  ", gold.text),
        hanging("Expected  ", clip(show(gold.rows), 1000)),
        hanging("Answered  ", clip(show(given.rows), 1000) if given else "nothing"),
    ]
    lines += [hanging("Matches   ", f"{each.kind}: {each.about}") for each in mistakes]
    lines += [hanging("Defect    ", f"{defect.id}: {defect.detail}") for defect in defects[:12]]
    return "\n".join(lines)
