"""Defines the query track: its options, metrics, cases, tools, grader and view."""

from __future__ import annotations

import contextlib
import json
from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from ..._errors import SetupError
from ..._text import clip
from ...cache import Progress
from ...ehr.tools.chart_toolset import ChartToolSet
from ...ehr.tools.population import PopulationToolSet
from ..api import Environment, Track, short_hash
from ..case_view import CaseView
from ..declarations import CaseInfo, Metric, Option
from ..settings import Settings
from ..transcript import Defect, Grade, Transcript
from . import answer, attempt_grade, case_view, grader
from .answer import QueryAnswer, answer_format, show
from .grader import QueryGold
from .question import INTENTS, SCOPES
from .question_sources import DEFAULT_COUNT, FileQuestions, GeneratedQuestions, gold_rows
from .task import make_task

_MOST_QUESTIONS = 52_000


class QueryTrack(Track):
    """A question about the database, answered with a value, a row or a list of rows."""

    name = "query"
    grader_version = grader.VERSION
    options = (
        Option("count", f"How many questions the query track draws (default: {DEFAULT_COUNT}).", int),
        Option(
            "numbers",
            "For a file of questions: strict (default), or ehr-complex for its authors' looser rules.",
            default="strict",
            choices=("strict", "ehr-complex"),
        ),
    )
    metrics = (
        Metric(name="unsupported_answer", meaning="Gave an answer that no call shows", kind="defect"),
        Metric(name="out_of_scope", meaning="Asked about another patient", kind="defect"),
    )
    can_abstain = takes_data = True
    gold_model = QueryGold
    gold_signatures = ((b'"question":', b'"expected_result":'),)

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        count, is_strict = settings.options["count"], settings.options["numbers"] == "strict"
        if count is not None and not 1 <= count <= _MOST_QUESTIONS:
            limit = "must be 1 or more" if count < 1 else f"can be at most {_MOST_QUESTIONS:,}"
            raise SetupError(f"--clinicare-count {limit}, not {count:,}.")
        if not settings.cases and not is_strict:
            raise SetupError("--clinicare-numbers is for a file of questions. A generated one states its precision.")
        if settings.cases and not self.store:
            raise SetupError("A file of questions needs the store that they are about. Give --clinicare-data.")
        if settings.cases and (count or settings.seed):
            raise SetupError("A count or a seed draws questions, so it cannot go with a file of them.")
        self.source = (
            FileQuestions(settings.cases, self.store, loose=not is_strict)
            if settings.cases and self.store
            else GeneratedQuestions(settings, self.store)
        )

    def cases(self) -> list[CaseInfo]:
        return self.source.cases

    def suite_size(self) -> int:
        return self.source.size

    def scenario_tags(self) -> Mapping[str, Collection[str]]:
        return {name: (name.replace("-", "_"), *INTENTS, *SCOPES) for name in self.source.scenarios}

    def prepare(self, cases: Sequence[CaseInfo], progress: Progress) -> None:
        self.source.prepare(cases, progress)

    def identify(self, case: CaseInfo) -> CaseInfo:
        if case.content:
            return case
        gold = self.source.gold(case)
        own = short_hash(
            gold.model_dump(mode="json", include={"text", "form", "rows", "loose"}), self.source.conventions
        )
        return case.model_copy(
            update={
                "expected": clip(show(gold.rows), attempt_grade.SHOWN),
                "should_abstain": not gold.rows,
                "content": f"{self.source.store.digest[:8]}-{self.salt.hide(own) if self.salt else own}",
            }
        )

    def hashes(self, cases: Sequence[CaseInfo]) -> dict[str, str | None]:
        return super().hashes(cases) | {"data": self.source.store.digest}

    @classmethod
    def gold_paths(cls) -> Iterable[Path]:
        return [Path(__file__).with_name("generation")]

    def open(self, case: CaseInfo, resource: None) -> contextlib.AbstractContextManager[Environment]:
        gold, store = self.source.gold(case), self.source.store
        task = make_task(case.id, case.scenario, gold, self.source.conventions, store.missing, self.settings.max_calls)
        tools = (
            PopulationToolSet(store.path, store.missing)
            if gold.subject_id is None
            else ChartToolSet(store.chart(gold.subject_id))
        )
        return contextlib.nullcontext(Environment(task, tools, gold, answer_format=answer_format(gold.form)))

    @classmethod
    def read_answer(cls, returned: Any, gold: QueryGold) -> QueryAnswer:
        return answer.read_answer(returned, gold.form)

    @classmethod
    def grade(cls, transcript: Transcript) -> Grade:
        return attempt_grade.grade_attempt(transcript)

    grade_unanswered = grade

    @classmethod
    def view(cls, transcript: Transcript, defects: Sequence[Defect]) -> CaseView:
        return case_view.view(transcript)

    def describe(self, case: CaseInfo, *, notes: bool) -> str:
        return f"Case      {case.id}\n{attempt_grade.describe_gold(self.source.gold(case))}"

    def export(self, case: CaseInfo) -> str:
        gold = self.source.gold(case)
        rows = gold_rows(gold)
        fields = {"question": gold.text, "expected_result": rows if gold.form.many else rows[0] if rows else None}
        return json.dumps(fields | {kind: tags[0] for kind, tags in case.tags.items()})
