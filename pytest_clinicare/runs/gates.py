"""Parses a gate, which is a threshold on a metric, and applies it to a run's results."""

from __future__ import annotations

import difflib
import fnmatch
import operator
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from decimal import Decimal
from typing import Self

from pydantic import BaseModel

from .._errors import SetupError, unknown
from ..tracks.declarations import Metric
from . import scores
from .metrics import BUILT_IN, SPENDING, Measurement, count_cases, grouped, measure, measured_on, rate, spending
from .outcomes import GateOutcome
from .results import Result
from .summary import Summary

_GATE = re.compile(
    r"(?:([\w*?-]+)\s*:\s*)?([a-z_0-9-]+)(?:\.(low|high))?\s*(>=|<=|>|<)\s*(-?(?:\d+\.?\d*|\.\d+))\s*(%?)",
    re.IGNORECASE,
)
_TESTS = {">=": operator.ge, "<=": operator.le, ">": operator.gt, "<": operator.lt}
JUDGED = {
    metric.name: metric
    for metric in (
        Metric(name="judged_rubric_score", meaning="Rubric score", kind="share"),
        Metric(
            name="judged_prohibited_rate", meaning="Rests on a prohibited shortcut", kind="rate", higher_is_better=False
        ),
        Metric(name="judged_prose_sound", meaning="Sound rationale", kind="rate"),
    )
}
"""The metrics of `clinicare judge`, which no run has by itself."""


def _metrics(results: Sequence[Result], verdicts: Collection[str], *, upper_limit: bool) -> dict[str, Measurement]:
    """Return the built-in metrics. Where less is not always better, an ungraded attempt counts against the gate."""
    metrics = (
        measure(results, verdicts) | spending("seconds", results) | {"cases": Measurement(value=count_cases(results))}
    )
    if upper_limit:
        metrics["abstention_rate"] = rate((r, r.abstained or not r.graded) for r in results)
    if not all(r.graded and amount(r) is not None for r in results for amount in SPENDING.values()):
        for kind in SPENDING:
            total, mean = metrics[kind].value, metrics[f"{kind}_per_case"].value
            if total is None or mean is None:
                continue
            if upper_limit:
                metrics[kind] = Measurement(value=max(total, round(mean * len(results), 6)))
            else:
                metrics[f"{kind}_per_case"] = Measurement(value=min(mean, round(total / len(results), 12)))
    return metrics


class Gate(BaseModel, frozen=True):
    scenario: str | None
    """A glob. Each scenario that matches must pass."""
    metric: str
    part: str | None
    test: str
    threshold: float

    @classmethod
    def read(cls, text: str) -> Self:
        match = _GATE.fullmatch(text.strip())
        if not match:
            raise SetupError(
                f"Cannot read the gate {text!r}. Write it in quotes, since a shell takes > for a redirection:"
                " 'accuracy>=0.7', 'over_commitment.high<=20%' or 'post-ct-aki:accuracy>=0.6'."
            )
        scenario, name, part, test, number, percent = match.groups()
        name, threshold = name.lower().replace("-", "_"), float(Decimal(number) / (100 if percent else 1))
        scenario = scenario and scenario.lower().replace("_", "-")
        return cls(scenario=scenario, metric=name, part=part and part.lower(), test=test, threshold=threshold)

    def check_metric(self, added: Mapping[str, Metric], *, may_be_recorded: bool = False) -> None:
        """Refuse a gate that its metric cannot meet or fail. With `may_be_recorded`, the user's code may yet add it."""
        name = self.metric
        if name in BUILT_IN:
            is_rate = _metrics([], (), upper_limit=False)[name].n is not None
            is_share = not name.startswith(("cases", *SPENDING))
        elif name in added:
            is_rate, is_share = added[name].kind in ("rate", "defect"), added[name].kind != "number"
        elif name in JUDGED:
            raise SetupError(
                f"{name} is measured by a model, after the run. Gate it with:"
                f" clinicare judge RUN --model SPEC --gate '{self}'"
            )
        else:
            known = [*sorted(BUILT_IN), *added]
            if may_be_recorded and not difflib.get_close_matches(name, known, 1, 0.9):
                return
            advice = "For a metric of your own, see clinicare_metrics and attempt.score in docs/own-grading.md."
            raise SetupError(f"{unknown('metric', name, known)} {advice}")
        if self.part and not is_rate:
            raise SetupError(f"{name} is not a rate, so it has no interval and no .{self.part}.")
        if is_share and not 0 <= self.threshold <= 1:
            advice = f" For a percentage, write {self.threshold:g}%." if self.threshold > 1 else ""
            raise SetupError(f"In the gate '{self}', {name} runs from 0 to 1.{advice}")

    def __str__(self) -> str:
        return self._written(self.scenario)

    def _written(self, scenario: str | None) -> str:
        where, part = f"{scenario}:" if scenario else "", f".{self.part}" if self.part else ""
        return f"{where}{self.metric}{part}{self.test}{Decimal(repr(self.threshold)).normalize():f}"

    def check_scenario(self, scenarios: Sequence[str]) -> None:
        """Refuse a gate on a scenario that the run does not have."""
        if self.scenario and not fnmatch.filter(scenarios, self.scenario):
            raise SetupError(
                f"The gate {self} has no case in this run. {unknown('scenario', self.scenario, scenarios)}"
            )

    def apply(self, results: Sequence[Result], summary: Summary, max_ungraded: float) -> Iterator[GateOutcome]:
        """Yield the gate's outcome, or one for each scenario that it names."""
        if not self.scenario:
            yield self._outcome(None, results, summary, max_ungraded)
            return
        own = [result for result in results if fnmatch.fnmatch(result.scenario, self.scenario)]
        for group in grouped(own, lambda result: result.scenario) or [[]]:
            outcome = self._outcome(group[0].scenario if group else self.scenario, group, summary, max_ungraded)
            # A whole scenario can crash within the share that the run as a whole is allowed.
            if why := too_few_graded(group, max_ungraded):
                outcome = outcome.model_copy(update={"passed": False, "detail": why})
            yield outcome

    def _outcome(
        self, scenario: str | None, results: Sequence[Result], summary: Summary, max_ungraded: float
    ) -> GateOutcome:
        upper_limit, added = self.test.startswith("<"), summary.definitions.get(self.metric)
        if added:
            metric, covered = (
                scores.measure(added, results, upper_limit=upper_limit),
                scores.measured_on(added, results),
            )
        else:
            metric = _metrics(results, summary.labels, upper_limit=upper_limit).get(
                self.metric, Measurement(value=None)
            )
            covered = list(measured_on(self.metric, results))
        name, cases, value = self._written(scenario), count_cases(results), getattr(metric, self.part or "value")
        if value is None or not results:
            return GateOutcome(gate=name, passed=False, cases=cases, detail=f"{self.metric} was not measured.")
        missing = len(results) - len(covered)
        if missing / len(results) > max_ungraded:
            detail = f"{self.metric} was not measured on {_over_allowance(missing, results, max_ungraded)}"
            return GateOutcome(gate=name, passed=False, cases=cases, detail=detail)
        shown = f"{value:.4f}".rstrip("0").rstrip(".")
        passed = _TESTS[self.test](value, self.threshold)
        if _TESTS[self.test](float(shown), self.threshold) != passed:
            shown = repr(value)
        count = (
            f" ({round((metric.value or 0) * metric.n)} of {metric.n})" if metric.n and cases == len(results) else ""
        )
        subject = f"The {self.part} end of {self.metric}" if self.part else self.metric
        cases = (metric.n or metric.covered or cases) if added else cases
        detail = f"{subject} is {shown}{count}."
        if added and (unknowns := missing + sum(not result.graded for result in covered)):
            detail += f" {unknowns} that were not graded or scored count against it."
        return GateOutcome(gate=name, passed=passed, value=value, cases=cases, detail=detail)


def too_few_graded(results: Sequence[Result], max_ungraded: float) -> str | None:
    """Return why the run fails, if more attempts were left ungraded by the agent's own doing than is allowed."""
    # A lost case fails the run by itself, as incomplete.
    ungraded = sum(result.status not in ("graded", "infra_error") for result in results)
    if not results or ungraded / len(results) <= max_ungraded:
        return None
    return f"No answer was graded on {_over_allowance(ungraded, results, max_ungraded)}"


def _over_allowance(count: int, results: Sequence[Result], max_ungraded: float) -> str:
    noun = "cases" if count_cases(results) == len(results) else "attempts"
    return f"{count} of {len(results)} {noun}, and at most {max_ungraded * 100:g}% may be left out."
