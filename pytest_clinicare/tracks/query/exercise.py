"""A question with its data: gives the task, and judges what comes back."""

from __future__ import annotations

import textwrap
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from ..._text import clip
from ...ehr.chart import BlankChart
from ...ehr.store import Store
from ...sandbox import population
from ...sandbox.corpus import Corpus
from ...sandbox.sandbox import Recorder
from ...sandbox.tool import Submission
from ...sandbox.trace import Call
from ..base import Judgement
from ..returned import NoAnswer, kept
from .answer import Given, read_answer, show, submission
from .grader import Gold, Grade, grade
from .task import QueryTask, make_task

SHOWN = 200
"""Characters of an answer that a result keeps."""


@dataclass(frozen=True)
class QueryExercise:
    id: str
    scenario: str
    store: Store
    gold: Gold
    conventions: str
    checked = True

    @property
    def labels(self) -> Mapping[str, str]:
        return {}

    @property
    def submission(self) -> Submission:
        return submission(self.gold.form)

    def recorder(self, corpus: Corpus | None, max_calls: int) -> Recorder:
        if self.gold.subject_id is not None:
            return Recorder(self.store.chart(self.gold.subject_id), None, max_calls)
        return Recorder(BlankChart(self.store.missing), None, max_calls, population.tools(self.store.path))

    def task(self, *, max_calls: int | None = None, policies: bool = True) -> QueryTask:
        return make_task(self.id, self.scenario, self.gold, self.conventions, self.store.missing, max_calls)

    def judge(self, answer: object, calls: list[Call], recorder: Recorder) -> Judgement:
        return _judge(self.gold, answer, calls)

    def reveal(self) -> str:
        gold = self.gold
        lines = [_hang("Question  ", gold.text), _hang("Answer    ", show(gold.rows))]
        lines += [
            _hang("Mistake   ", f"{each.kind}: {each.about} It gives: {show(each.rows)}") for each in gold.mistakes
        ]
        return "\n".join([*lines, *(["", gold.sql] if gold.sql else [])])


def regrade(trace: dict[str, Any], calls: list[Call], open_chart: Callable[[], Recorder]) -> Judgement:
    return _judge(Gold.model_validate(trace["gold"]), trace["returned"], calls)


def _judge(gold: Gold, answer: object, calls: list[Call]) -> Judgement:
    record: dict[str, Any] = {"returned": None, "answer": None, "sources": [], "mistakes": [], "gold": gold}
    try:
        record["returned"] = kept(answer)
        given = read_answer(record["returned"], gold.form)
    except NoAnswer as error:
        return Judgement(problem=str(error), explain=lambda: _explain(gold, None, None), record=record)
    graded = grade(gold, calls, given)
    return Judgement(
        verdict=clip(show(given.cells), SHOWN),
        correct=graded.correct,
        abstained=not given.rows,
        confidence=given.confidence,
        defects=graded.defects,
        miss=graded.miss,
        explain=lambda: _explain(gold, given, graded),
        record=record
        | {
            "answer": {"rows": given.cells, "rationale": given.rationale},
            "sources": graded.sources,
            "mistakes": [f"{each.kind}: {each.about}" for each in graded.mistakes],
        },
    )


def _explain(gold: Gold, given: Given | None, graded: Grade | None) -> str:
    lines = [
        _hang("Question  ", gold.text),
        _hang("Expected  ", clip(show(gold.rows), 1000)),
        _hang("Answered  ", clip(show(given.cells), 1000) if given else "nothing"),
    ]
    if graded:
        lines += [_hang("Matches   ", f"{each.kind}: {each.about}") for each in graded.mistakes]
        lines += [_hang("Defect    ", f"{defect.id}: {defect.detail}") for defect in graded.defects[:12]]
    return "\n".join(lines)


def _hang(head: str, text: str) -> str:
    return textwrap.fill(text, 110, initial_indent=head, subsequent_indent=" " * len(head), break_on_hyphens=False)
