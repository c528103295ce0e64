"""Writes the CSV report, with a row for each attempt. It reads no trace, so it can be shared."""

from __future__ import annotations

import csv
import io
import re

from .._text import clip, printable
from ..runs.results import Result
from ..runs.summary import Summary
from . import wording

_NUMBER = re.compile(r"-?\d+(\.\d+)?")
# Where the list separator is a semicolon, a spreadsheet starts a new cell after each, quoted or not.
_FORMULA = re.compile('(^|;)(?=[ "]*[-=+@\uff1d\uff0b\uff0d\uff20])')
_LONGEST_CELL = 30_000


def spreadsheet(summary: Summary, results: list[Result]) -> str:
    scores = sorted({name for result in results for name in result.scores})
    kinds = sorted({kind for result in results for kind in result.tags})
    blank = Result(
        track="", case="", scenario="", twin=None, status="graded", expected="", should_abstain=False, label=""
    )
    out = io.StringIO()
    writer = csv.writer(out)
    writer.writerow(_cell(name) for name, _ in _columns(summary, blank, scores, kinds))
    for result in results:
        writer.writerow(_cell(value) for _, value in _columns(summary, result, scores, kinds))
    return out.getvalue()


def _columns(summary: Summary, r: Result, scores: list[str], kinds: list[str]) -> list[tuple[str, object]]:
    # Details and errors can quote a chart, and a run on real data may have kept them in its results.
    synthetic = summary.seed is not None
    fixed = {
        "case": r.case,
        "repeat": r.repeat,
        "scenario": r.scenario,
        "outcome": wording.OUTCOMES[wording.outcome(r)],
        "status": r.status,
        "expected": r.expected,
        "verdict": r.verdict,
        "correct": r.correct,
        "defect_free": r.defect_free if r.checked else None,
        "miss": r.miss,
        "defects": ", ".join(dict.fromkeys(defect.id for defect in r.defects)),
        "should_abstain": r.should_abstain,
        "abstained": r.abstained,
        "confidence": r.confidence,
        "calls": r.calls,
        "seconds": r.seconds,
        "tokens": (r.usage.tokens or None) if r.usage else None,
        "cost": r.usage.cost if r.usage else None,
        "twin": r.twin,
        "variant": r.variant,
        "trap": r.trap,
        "label": r.label,
        "track": r.track,
        "agent": summary.agent,
        "agent_version": summary.agent_version,
        "run_complete": summary.complete,
        "error": r.error if synthetic else None,
        "defect_details": " | ".join(d.detail for d in r.defects if d.detail) if synthetic else None,
    }
    return [
        *fixed.items(),
        *((name, r.scores.get(name)) for name in scores),
        *((kind, ", ".join(r.tags.get(kind, ()))) for kind in kinds),
    ]


def _cell(value: object) -> object:
    if isinstance(value, bool):
        return "TRUE" if value else "FALSE"
    if not isinstance(value, str):
        return value
    text = clip(" ".join(printable(value).split()), _LONGEST_CELL)
    return text if _NUMBER.fullmatch(text) else _FORMULA.sub(r"\1'", text)
