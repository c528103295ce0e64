"""Defines judge.json, and computes its figures and gates from a model judge's rulings."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Self

from pydantic import BaseModel

from .._errors import SetupError, unknown
from ..runs import scores
from ..runs.decision import FAILED, INCOMPLETE, PASSED, Criteria
from ..runs.gates import JUDGED
from ..runs.json_files import parse, read_text, validated
from ..runs.metrics import BUILT_IN, Measurement
from ..runs.outcomes import GateOutcome
from ..runs.reader import StoredRun
from ..runs.results import Result
from ..sandbox.usage import Usage
from ..tracks.transcript import RubricItem

JUDGE_FORMAT = 2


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
    def scores(self) -> dict[str, bool | float]:
        found = {
            "judged_rubric_score": self.rubric_score,
            "judged_prohibited_rate": self.prohibited,
            "judged_prose_sound": self.prose_sound,
        }
        return {name: value for name, value in found.items() if value is not None}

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
    format: int = JUDGE_FORMAT
    label: str = "model-labelled"
    model: str
    complete: bool
    """Whether every answer was judged."""
    unanswered: int
    """Cases of the run that had no answer to judge. Each counts as the worst, except in a file of format 1."""
    metrics: dict[str, Measurement]
    gates: list[GateOutcome] = []
    usage: Usage | None
    """Of this command's own requests. A cached ruling costs nothing."""
    earlier_usage: Usage | None = None
    """Of the earlier commands that judged this run with this model."""
    cases: list[JudgedCase]

    @classmethod
    def of(
        cls,
        model: str,
        run: StoredRun,
        cases: list[JudgedCase],
        criteria: Criteria,
        usage: Usage | None,
        earlier_usage: Usage | None,
    ) -> Self:
        """Measure and gate the rulings as scores of the run's attempts, by the rules of any other score."""
        ruled = {(case.case, case.repeat): case.scores for case in cases}
        results = [each.model_copy(update={"scores": ruled.get((each.case, each.repeat), {})}) for each in run.results]
        summary = run.summary.model_copy(update={"metric_definitions": list(JUDGED.values()), "gates": []})
        gates = criteria.decide(summary, results).gates
        complete = all(case.criteria is not None for case in cases)
        return cls(
            model=model,
            complete=complete,
            unanswered=len(results) - len(cases),
            metrics={name: scores.measure(metric, results) for name, metric in JUDGED.items()},
            gates=gates if complete else [_undecided(gate) for gate in gates],
            usage=usage,
            earlier_usage=earlier_usage,
            cases=cases,
        )

    @classmethod
    def read(cls, path: Path) -> Self:
        return validated(cls, parse(read_text(path), path, JUDGE_FORMAT), path)

    def write(self, path: Path) -> None:
        (draft := path.with_name(f"{path.name}.partial")).write_text(self.model_dump_json(indent=2) + "\n", "utf-8")
        draft.replace(path)

    @property
    def exit_code(self) -> int:
        states = {gate.state for gate in self.gates}
        if not self.complete:
            return INCOMPLETE
        return FAILED if "fail" in states else INCOMPLETE if "undecided" in states else PASSED


def _undecided(gate: GateOutcome) -> GateOutcome:
    detail = f"{gate.detail} The judging is incomplete."
    return gate.model_copy(update={"passed": False, "undecided": True, "detail": detail})


def read_gates(texts: Iterable[str], max_ungraded: str | None, run: StoredRun) -> Criteria:
    """Return the gates, having refused any that no ruling on this run could pass."""
    criteria = Criteria.read(texts, max_ungraded=max_ungraded)
    for gate, _ in criteria.gates:
        if gate.metric not in JUDGED:
            is_own = gate.metric in BUILT_IN or gate.metric in run.summary.definitions
            advice = f" For a metric of the run's own: clinicare merge RUN --gate '{gate}'" * is_own
            raise SetupError(unknown("judged metric", gate.metric, JUDGED) + advice)
        gate.check_metric(JUDGED)
        gate.check_scenario(sorted(run.summary.scenarios))
    if criteria.gated:
        run.require_complete()
        if run.summary.shard:
            raise SetupError(f"{run.path} is one shard of a run. Gate the whole, from clinicare merge --out.")
        if run.summary.chosen_by_outcome:
            raise SetupError(f"Earlier outcomes chose the cases of {run.path} (--lf or --sw), so no gate can pass.")
    return criteria
