"""Calls a track's grader on a transcript, and turns its grade into the fields of a result."""

from __future__ import annotations

import dataclasses
import math
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from .._errors import NoAnswer, unknown
from .._text import clip, printable
from ..privacy.secrets import scrub
from ..runs.results import Result, Status
from ..sandbox.tool import ToolSet
from ..sandbox.trace import Call
from ..tracks.api import Track
from ..tracks.transcript import Defect, Grade, Transcript
from .attempt import checked_score

WITHHELD = "Withheld, since the data is restricted. It is in the trace."
HIDDEN = "(withheld)"
"""Takes the place of an answer that is a value from restricted data."""
GRADER_FAILED = "grader_failed"
"""The member of a trace that keeps how the agent ended, if the grader then crashed. A regrade can finish the job."""
TRACE_KEYS = ("format", "track", "case", "task", "gold", "returned", "state", "state_files", "calls", "messages")


class Ending(NamedTuple):
    """Why an attempt has no answer to grade."""

    status: Status
    error: str | None


def stored_transcript(
    track: type[Track], trace: Mapping[str, Any], attachment: Callable[[str], bytes], open_tools: Callable[[], ToolSet]
) -> Transcript:
    """Return the transcript in a trace. Its answer has not been read."""
    gold, task = trace["gold"], trace["task"]
    return Transcript(
        case=trace["case"],
        question=task.get("question") or task["prompt"],
        gold=track.gold_model.model_validate(gold) if track.gold_model else gold,
        returned=trace["returned"],
        calls=[Call.load(call) for call in trace["calls"]],
        state=trace["state"] | {key: attachment(name) for key, name in trace["state_files"].items()},
        attachment=attachment,
        open_tools=open_tools,
        record=trace,
    )


def with_answer(track: type[Track], transcript: Transcript) -> tuple[Transcript, Ending | None]:
    """Return the transcript with its answer read, or with the reason why it has none."""
    if transcript.returned is None:
        return transcript, Ending("no_answer", "The agent returned nothing.")
    try:
        return dataclasses.replace(transcript, answer=track.read_answer(transcript.returned, transcript.gold)), None
    except NoAnswer as error:
        return transcript, Ending("no_answer", str(error))


def run_grader(track: type[Track], transcript: Transcript, *, answered: bool) -> Grade:
    """Return the track's grade. Raise if the grader breaks its contract."""
    grade = (track.grade if answered else track.grade_unanswered)(transcript)
    if not isinstance(grade, Grade):
        raise TypeError(f"A grader must return a Grade, not {type(grade).__name__}.")
    if grade.correct not in (True, False):
        raise TypeError("A grade's `correct` must be True or False.")
    known = {metric.name for metric in track.metrics if metric.kind == "defect"} if grade.defects else set()
    if known and track.declares_all_defects and (stray := {defect.id for defect in grade.defects} - known):
        # A gate on the declared spelling would otherwise always pass.
        raise ValueError(unknown("defect", min(stray), sorted(known)))
    if clash := grade.record.keys() & {*TRACE_KEYS, "defects", "error", GRADER_FAILED}:
        raise ValueError(f"A grade's record cannot have the key {min(clash)}, which the trace uses.")
    if grade.confidence is not None and not (math.isfinite(grade.confidence) and 0 <= grade.confidence <= 1):
        raise ValueError("A grade's confidence must be from 0 to 1.")
    if answered and track.labels and grade.given not in track.labels:
        raise ValueError("On a track with labels, a grade's `given` must be one of them.")
    declared = {metric.name: metric for metric in track.metrics} if grade.scores else {}
    scores = {name: checked_score(name, value, declared.get(name)) for name, value in grade.scores.items()}
    return dataclasses.replace(grade, scores=scores, correct=answered and bool(grade.correct))


def result_fields(grade: Grade, ending: Ending | None, *, checked: bool) -> dict[str, Any]:
    """Return the fields of a result that grading settles."""
    status, error = ending or Ending("graded", None)
    defects = [Defect(id=printable(each.id), detail=printable(scrub(each.detail))) for each in grade.defects]
    return {
        "status": status,
        "verdict": None if grade.given is None else clip(printable(scrub(str(grade.given))), 1000),
        "correct": grade.correct,
        "defects": defects,
        "defect_free": checked and grade.correct and not defects,
        "abstained": bool(grade.abstained),
        "confidence": grade.confidence,
        "miss": grade.miss,
        "scores": dict(grade.scores),
        "error": error and printable(clip(scrub(error), 4000)),
    }


def withhold(result: Result, labels: Mapping[str, str]) -> tuple[Result, dict[str, Any]]:
    """Return the result without the text that could quote restricted data, and that text as members for the trace."""
    shared = {
        "defects": [Defect(id=name) for name in dict.fromkeys(defect.id for defect in result.defects)],
        "error": result.error and WITHHELD,
        "verdict": result.verdict if result.verdict is None or result.verdict in labels else HIDDEN,
    }
    return result.model_copy(update=shared), {"defects": result.defects, "error": result.error}
