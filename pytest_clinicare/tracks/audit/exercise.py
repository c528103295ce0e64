"""An audit case with its data: gives the task, and judges what comes back."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from ...ehr.chart import Chart
from ...ehr.events import describe
from ...ehr.schema import REF_PATTERN, TABLES, table_of
from ...ehr.store import Store
from ...sandbox.corpus import Corpus, document_name
from ...sandbox.sandbox import Recorder
from ...sandbox.tool import Submission
from ...sandbox.trace import Call
from ..base import Judgement
from ..returned import NoAnswer
from .answer import Answer, as_data, read_answer, submission
from .gold import Fact, Gold, Ruling
from .grader import Grade, describe_support, grade, show
from .probes import LiveProbes, NotProbed, RecordedProbes
from .scenario import Scenario
from .task import Task, make_task
from .verdicts import ABSTENTIONS, LABELS


def governing_lines(scenario: Scenario, corpus: Corpus) -> list[tuple[int, int]]:
    policy = corpus.document(scenario.policy.document, needed_by=scenario.slug)
    return [policy.section(title) for title in scenario.policy.sections]


@dataclass(frozen=True)
class AuditExercise:
    id: str
    scenario: Scenario
    store: Store
    subject_id: int
    params: Mapping[str, str]
    ruling: Ruling

    @property
    def gold(self) -> Gold:
        scenario = self.scenario
        return Gold(
            **dict(self.ruling),
            form=scenario.form,
            shortcuts=scenario.shortcuts,
            rubric=scenario.rubric,
            document=document_name(scenario.policy.document),
        )

    @property
    def checked(self) -> bool:
        return bool(self.ruling.facts)

    @property
    def labels(self) -> Mapping[str, str]:
        return LABELS

    @property
    def submission(self) -> Submission:
        return submission(self.scenario.findings)

    def chart(self) -> Chart:
        return self.store.chart(self.subject_id)

    def recorder(self, corpus: Corpus | None, max_calls: int) -> Recorder:
        return Recorder(self.chart(), corpus, max_calls)

    def task(self, *, max_calls: int | None = None, policies: bool = True) -> Task:
        missing = self.store.missing
        return make_task(
            self.scenario,
            self.id,
            self.subject_id,
            self.params,
            missing,
            max_calls=max_calls,
            policies=policies,
            tables_only=self.store.real and self.checked,
        )

    def judge(self, answer: object, calls: list[Call], recorder: Recorder) -> Judgement:
        gold = self.gold
        gold.sections = governing_lines(self.scenario, recorder.corpus) if recorder.corpus else []
        return _judge(gold, lambda: self.task().question, answer, calls, LiveProbes(recorder, calls), recorder.chart)

    def reveal(self) -> str:
        """The question and its gold, for a person."""
        gold = self.gold
        lines = [_hang("Question  ", self.task().question), f"Verdict   {LABELS[gold.verdict]}", "", "Findings"]
        for fact in gold.facts:
            lines += _fact_lines(gold, fact, "decisive" if fact.decisive else "not decisive")
            for name, decoys in fact.decoys.items():
                rows = [f"{ref}, {gold.described[ref]}" for ref in decoys.refs if ref in gold.described]
                rows += [f'"{excerpt.text}"' for excerpt in decoys.excerpts]
                more = f" (and {len(rows) - 1} more)" if len(rows) > 1 else ""
                lines += [_hang("      ", f"decoy for {name}: {row}{more}", 8) for row in rows[:1]]
        return "\n".join([*lines, "", f"Policy    {gold.document}"])


def regrade(trace: dict[str, Any], calls: list[Call], open_chart: Callable[[], Recorder]) -> Judgement:
    """The chart is needed only if this grader asks something of a call that the run's own grader did not."""
    gold, question, answer = Gold.model_validate(trace["gold"]), trace["task"]["question"], trace["returned"]
    try:
        return _judge(gold, lambda: question, answer, calls, RecordedProbes(trace["probes"]), None)
    except NotProbed:
        recorder = open_chart()
        return _judge(gold, lambda: question, answer, calls, LiveProbes(recorder, calls), recorder.chart)


def _judge(
    gold: Gold,
    question: Callable[[], str],
    answer: object,
    calls: list[Call],
    probes: LiveProbes | RecordedProbes,
    chart: Chart | None,
) -> Judgement:
    returned, given, problem = None, None, None
    try:
        given = read_answer(returned := as_data(answer), gold.form.values())
    except NoAnswer as error:
        problem = str(error)
    if chart:
        gold.described = gold.described | _describe_cited(chart, given, gold)
    graded = grade(gold, calls, given, probes)
    return Judgement(
        verdict=given.verdict if given else None,
        correct=given is not None and given.verdict == gold.verdict,
        abstained=given is not None and given.verdict in ABSTENTIONS,
        confidence=given.confidence if given else None,
        defects=graded.defects,
        scores=graded.scores,
        problem=problem,
        explain=lambda: _explain(question(), gold, given, graded),
        record={
            "returned": returned,
            "answer": given,
            "probes": probes.outcomes,
            "must_dos": graded.must_dos,
            "gold": gold,
        },
    )


def _explain(question: str, gold: Gold, answer: Answer | None, graded: Grade) -> str:
    lines = [
        _hang("Question  ", question),
        f"Expected  {LABELS[gold.verdict]}",
        f"Answered  {LABELS[answer.verdict] if answer else 'nothing'}",
    ]
    if graded.defects:
        lines += ["", "Defects", *(_hang(f"  {defect.id}: ", defect.detail, 4) for defect in graded.defects[:12])]
    if graded.unknown_names:
        lines += ["", _hang("Not on the form, so not graded: ", ", ".join(graded.unknown_names[:12]), 4)]
    lines += ["", "What decides the case" if gold.facts else "The case has a label, and no gold evidence."]
    for fact in gold.facts:
        if fact.decisive:
            lines += _fact_lines(gold, fact, _status(fact, graded))
    if gold.sections:
        lines += ["", f"Policy    {gold.document} L{min(gold.sections)[0]}-L{max(gold.sections)[1]}"]
    return "\n".join(lines)


def _describe_cited(chart: Chart, answer: Answer | None, gold: Gold) -> dict[str, str]:
    """Puts into words the rows that an answer cites and the gold does not know, for the failure message."""
    cited = re.findall(REF_PATTERN, answer.model_dump_json(include={"findings"})) if answer else []
    support = {ref for fact in gold.facts for ref in fact.support.refs}
    others = [ref for ref in dict.fromkeys(cited) if ref not in gold.described and ref not in support][:100]
    tables = [
        name for name in dict.fromkeys(map(table_of, others)) if name in TABLES and not TABLES[name].is_dictionary
    ]
    return {row["ref"]: describe(chart, row) for table in tables for row in chart.where(table, "ref", others)}


def _fact_lines(gold: Gold, fact: Fact, status: str) -> list[str]:
    streams = " or ".join(sorted({witness.table for witness in fact.witnesses}))
    where = describe_support(gold, fact) or (streams and f"not in {streams}")
    return [
        _hang("  ", f"{fact.label} = {show(fact.value)} [{status}]", 6),
        *([_hang("      ", where)] if where else []),
    ]


def _status(fact: Fact, graded: Grade) -> str:
    if fact in graded.established:
        return "shown"
    return "retrieved, but not shown" if fact in graded.retrieved else "missed: no call retrieved it"


def _hang(head: str, text: str, indent: int | None = None) -> str:
    return textwrap.fill(
        text, 110, initial_indent=head, subsequent_indent=" " * (indent or len(head)), break_on_hyphens=False
    )
