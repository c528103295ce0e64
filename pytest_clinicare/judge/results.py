"""Defines judge.json, and computes its figures from a model judge's rulings. No gate reads them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import Self

from pydantic import BaseModel

from ..runs.metrics import Measurement, rate
from ..runs.results import FORMAT, Result
from ..sandbox.usage import Usage
from ..tracks.transcript import RubricItem


class JudgedCase(BaseModel, frozen=True):
    case: str
    repeat: int
    twin: str | None = None
    criteria: dict[str, bool] | None
    """Whether each holds. None if the judge gave no ruling."""
    rubric_score: float | None = None
    prohibited: bool | None = None
    prose_sound: bool | None = None

    @property
    def cluster(self) -> str:
        return self.twin or self.case

    @classmethod
    def of(cls, result: Result, criteria: Sequence[RubricItem], holds: Mapping[str, bool] | None) -> Self:
        if holds is None:
            return cls(case=result.case, repeat=result.repeat, twin=result.twin, criteria=None)

        def weight(kind: str, *, held: bool = True) -> float:
            return sum(each.weight for each in criteria if each.kind == kind and holds[each.id] == held)

        possible = weight("must_do") + weight("must_do", held=False)
        return cls(
            case=result.case,
            repeat=result.repeat,
            twin=result.twin,
            criteria=dict(holds),
            rubric_score=max(0.0, weight("must_do") - weight("prohibited")) / possible if possible else None,
            prohibited=any(holds[each.id] for each in criteria if each.kind == "prohibited"),
            prose_sound=all(holds[each.id] for each in criteria if each.kind == "prose"),
        )


class Judged(BaseModel, frozen=True):
    format: int = FORMAT
    label: str = "model-labelled"
    model: str
    complete: bool
    """Whether every answer was judged."""
    unanswered: int
    """Cases of the run that had no answer to judge."""
    metrics: dict[str, Measurement]
    usage: Usage | None
    """Of this command's own requests. A cached ruling costs nothing."""
    cases: list[JudgedCase]

    @classmethod
    def of(cls, model: str, cases: list[JudgedCase], unanswered: int, usage: Usage | None) -> Self:
        ruled = [case for case in cases if case.criteria is not None]
        scores = [case.rubric_score for case in ruled if case.rubric_score is not None]
        metrics = {
            "judged_rubric_score": Measurement(value=fmean(scores) if scores else None, covered=len(scores)),
            "judged_prohibited_rate": rate((case, bool(case.prohibited)) for case in ruled),
            "judged_prose_sound": rate((case, bool(case.prose_sound)) for case in ruled),
        }
        complete = len(ruled) == len(cases)
        return cls(model=model, complete=complete, unanswered=unanswered, metrics=metrics, usage=usage, cases=cases)
