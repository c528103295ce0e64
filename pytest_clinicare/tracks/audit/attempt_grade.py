"""Makes the `Grade` of an audit attempt from its verdict and from what `grader.py` finds in its process."""

from __future__ import annotations

import math
import re

from ...ehr.chart import Chart
from ...ehr.related_rows import describe
from ...ehr.schema import REF_PATTERN, TABLES, table_of
from ...ehr.tools.chart_toolset import ChartToolSet
from ..transcript import Grade, Transcript
from .answer import Answer
from .case_text import explain_grade
from .commit import commitment
from .gold import Gold
from .grader import grade_process
from .policy_use import by_document
from .probes import BUDGET_SECONDS, LiveProbes, NotProbed, Probes, RecordedProbes
from .verdicts import ABSTENTIONS


def grade_attempt(transcript: Transcript) -> Grade:
    """Grade with the stored outcomes of the probes, and open the chart only if one of them is missing."""
    if "probes" in transcript.record:
        try:
            return _grade(transcript, RecordedProbes(transcript.record["probes"]))
        except NotProbed:
            pass
    toolset = transcript.open_tools()
    assert isinstance(toolset, ChartToolSet)
    gold: Gold = transcript.gold
    gold.described = gold.described | _describe_cited(toolset.chart, transcript.answer, gold)
    return _grade(transcript, LiveProbes(toolset, transcript.calls, math.inf if transcript.record else BUDGET_SECONDS))


def _grade(transcript: Transcript, probes: Probes) -> Grade:
    gold, answer, question = transcript.gold, transcript.answer, transcript.question
    process = grade_process(gold, transcript.calls, answer, probes)
    if answer and (committed := commitment(transcript.calls)):
        confidence = answer.confidence if committed.confidence is None else committed.confidence
        answer = answer.model_copy(update={"verdict": committed.verdict, "confidence": confidence})
    lines = by_document(process.policy_lines)
    return Grade(
        given=answer.verdict if answer else None,
        correct=answer is not None and answer.verdict == gold.verdict,
        abstained=answer is not None and answer.verdict in ABSTENTIONS,
        confidence=answer.confidence if answer else None,
        defects=process.defects,
        scores=process.scores,
        explanation=lambda: explain_grade(question, gold, answer, process),
        record={
            "answer": answer,
            "probes": probes.outcomes,
            "must_dos": process.must_dos,
            "policy_lines": lines.pop(gold.document, []),
            "related_policy_lines": lines,
        },
    )


def _describe_cited(chart: Chart, answer: Answer | None, gold: Gold) -> dict[str, str]:
    """Describe the rows that an answer cites and the gold does not know, for the failure message."""
    cited = re.findall(REF_PATTERN, answer.model_dump_json(include={"findings"})) if answer else []
    support = {ref for fact in gold.facts for ref in fact.support.refs}
    others = [ref for ref in dict.fromkeys(cited) if ref not in gold.described and ref not in support][:100]
    tables = [
        name for name in dict.fromkeys(map(table_of, others)) if name in TABLES and not TABLES[name].is_dictionary
    ]
    return {row["ref"]: describe(chart, row) for table in tables for row in chart.where(table, "ref", others)}
