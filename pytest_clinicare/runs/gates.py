"""A threshold on a metric."""

from __future__ import annotations

import fnmatch
import operator
import re
from collections.abc import Collection, Iterator, Sequence
from decimal import Decimal
from typing import Self

from pydantic import BaseModel

from .._errors import SetupError, unknown
from .metrics import SPENDING, Metric, count_cases, grouped, measure, measured_on, rate, spending
from .outcomes import GateOutcome
from .results import Result

_GATE = re.compile(
    r"(?:([\w*?-]+)\s*:\s*)?([a-z_0-9-]+)(?:\.(low|high))?\s*(>=|<=|>|<)\s*(\d+\.?\d*|\.\d+)\s*(%?)", re.IGNORECASE
)
_TESTS = {">=": operator.ge, "<=": operator.le, ">": operator.gt, "<": operator.lt}


def _metrics(results: Sequence[Result], verdicts: Collection[str], *, upper_limit: bool) -> dict[str, Metric]:
    """Return all that can be gated. Where less is not always better, an ungraded attempt counts against the gate."""
    metrics = measure(results, verdicts) | spending("seconds", results) | {"cases": Metric(value=count_cases(results))}
    if upper_limit:
        metrics["abstention_rate"] = rate((r, r.abstained or not r.graded) for r in results)
    if not all(r.graded and amount(r) is not None for r in results for amount in SPENDING.values()):
        for kind in SPENDING:
            total, mean = metrics[kind].value, metrics[f"{kind}_per_case"].value
            if total is None or mean is None:
                continue
            if upper_limit:
                metrics[kind] = Metric(value=max(total, round(mean * len(results), 6)))
            else:
                metrics[f"{kind}_per_case"] = Metric(value=min(mean, round(total / len(results), 12)))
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
        name, metrics = name.lower().replace("-", "_"), _metrics([], (), upper_limit=False)
        if name not in metrics:
            raise SetupError(unknown("metric", name, metrics))
        if part and metrics[name].n is None:
            raise SetupError(f"{name} is not a rate, so it has no interval and no .{part}.")
        threshold = float(Decimal(number) / (100 if percent else 1))
        if threshold > 1 and not name.startswith(("cases", *SPENDING)):
            raise SetupError(f"In the gate {text!r}, {name} runs from 0 to 1. For a percentage, write {number}%.")
        scenario = scenario and scenario.lower().replace("_", "-")
        return cls(scenario=scenario, metric=name, part=part and part.lower(), test=test, threshold=threshold)

    def __str__(self) -> str:
        return self._written(self.scenario)

    def _written(self, scenario: str | None) -> str:
        where, part = f"{scenario}:" if scenario else "", f".{self.part}" if self.part else ""
        return f"{where}{self.metric}{part}{self.test}{Decimal(repr(self.threshold)).normalize():f}"

    def check(self, scenarios: Sequence[str]) -> None:
        """Refuse a gate on a scenario that the run does not have."""
        if self.scenario and not fnmatch.filter(scenarios, self.scenario):
            raise SetupError(
                f"The gate {self} has no case in this run. {unknown('scenario', self.scenario, scenarios)}"
            )

    def apply(self, results: Sequence[Result], verdicts: Collection[str], max_ungraded: float) -> Iterator[GateOutcome]:
        """Yield the gate's outcome, or one for each scenario that it names."""
        if not self.scenario:
            yield self._outcome(None, results, verdicts, max_ungraded)
            return
        own = [result for result in results if fnmatch.fnmatch(result.scenario, self.scenario)]
        for group in grouped(own, lambda result: result.scenario) or [[]]:
            outcome = self._outcome(group[0].scenario if group else self.scenario, group, verdicts, max_ungraded)
            # A whole scenario can crash within the share that the run as a whole is allowed.
            if why := too_few_graded(group, max_ungraded):
                outcome = outcome.model_copy(update={"passed": False, "detail": why})
            yield outcome

    def _outcome(
        self, scenario: str | None, results: Sequence[Result], verdicts: Collection[str], max_ungraded: float
    ) -> GateOutcome:
        metric = _metrics(results, verdicts, upper_limit=self.test.startswith("<"))[self.metric]
        name, cases, value = self._written(scenario), count_cases(results), getattr(metric, self.part or "value")
        if value is None or not results:
            return GateOutcome(gate=name, passed=False, cases=cases, detail=f"{self.metric} was not measured.")
        missing = len(results) - len(measured_on(self.metric, results))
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
        return GateOutcome(gate=name, passed=passed, value=value, cases=cases, detail=f"{subject} is {shown}{count}.")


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
