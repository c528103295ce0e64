"""A threshold on a metric."""

from __future__ import annotations

import fnmatch
import operator
import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import Self

from pydantic import BaseModel

from .._errors import SetupError, unknown
from .metrics import Metric, grouped, measure, total_seconds
from .outcomes import GateOutcome
from .results import Result

_GATE = re.compile(
    r"(?:([\w*?-]+)\s*:\s*)?([a-z_0-9-]+)(?:\.(low|high))?\s*(>=|<=|>|<)\s*(\d+\.?\d*|\.\d+)\s*(%?)", re.IGNORECASE
)
_TESTS = {">=": operator.ge, "<=": operator.le, ">": operator.gt, "<": operator.lt}
_AMOUNTS = ("cases", "calls", "seconds", "tokens", "cost")
"""What is not a share, and so may be over 1."""


def _metrics(results: Sequence[Result]) -> dict[str, Metric]:
    seconds = total_seconds(results)
    others = {"cases": len(results), "seconds": seconds, "seconds_per_case": seconds and seconds / len(results)}
    return measure(results) | {name: Metric(value=value) for name, value in others.items()}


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
        name, metrics = name.lower().replace("-", "_"), _metrics([])
        if name not in metrics:
            raise SetupError(unknown("metric", name, metrics))
        if part and metrics[name].n is None:
            raise SetupError(f"{name} is not a rate, so it has no interval and no .{part}.")
        threshold = float(Decimal(number) / (100 if percent else 1))
        if threshold > 1 and not name.startswith(_AMOUNTS):
            raise SetupError(f"In the gate {text!r}, {name} runs from 0 to 1. For a percentage, write {number}%.")
        scenario = scenario and scenario.lower().replace("_", "-")
        return cls(scenario=scenario, metric=name, part=part and part.lower(), test=test, threshold=threshold)

    def __str__(self) -> str:
        return self._written(self.scenario)

    def _written(self, scenario: str | None) -> str:
        where, part = f"{scenario}:" if scenario else "", f".{self.part}" if self.part else ""
        return f"{where}{self.metric}{part}{self.test}{Decimal(repr(self.threshold)).normalize():f}"

    def check(self, scenarios: Sequence[str]) -> None:
        if self.scenario and not fnmatch.filter(scenarios, self.scenario):
            raise SetupError(
                f"The gate {self} has no case in this run. {unknown('scenario', self.scenario, scenarios)}"
            )

    def apply(self, results: Sequence[Result], max_ungraded: float) -> Iterator[GateOutcome]:
        if not self.scenario:
            yield self._outcome(None, results)
            return
        own = [result for result in results if fnmatch.fnmatch(result.scenario, self.scenario)]
        for group in grouped(own, lambda result: result.scenario) or [[]]:
            outcome = self._outcome(group[0].scenario if group else self.scenario, group)
            # A whole scenario can crash within the share that the run as a whole is allowed.
            if why := too_few_graded(group, max_ungraded):
                outcome = outcome.model_copy(update={"passed": False, "detail": why})
            yield outcome

    def _outcome(self, scenario: str | None, results: Sequence[Result]) -> GateOutcome:
        metric, name = _metrics(results)[self.metric], self._written(scenario)
        value = getattr(metric, self.part or "value")
        if value is None or not results:
            return GateOutcome(gate=name, passed=False, detail=f"{self.metric} was not measured.")
        shown = f"{value:.4f}".rstrip("0").rstrip(".")
        passed = _TESTS[self.test](value, self.threshold)
        if _TESTS[self.test](float(shown), self.threshold) != passed:
            shown = repr(value)
        count = f" ({round((metric.value or 0) * metric.n)} of {metric.n})" if metric.n else ""
        subject = f"The {self.part} end of {self.metric}" if self.part else self.metric
        return GateOutcome(gate=name, passed=passed, value=value, detail=f"{subject} is {shown}{count}.")


def too_few_graded(results: Sequence[Result], max_ungraded: float) -> str | None:
    """An agent that always crashes commits to nothing, and must not pass a gate on over-commitment for that."""
    # A lost case fails the run by itself, as incomplete.
    ungraded = sum(result.status not in ("graded", "infra_error") for result in results)
    if not results or ungraded / len(results) <= max_ungraded:
        return None
    return f"{ungraded} of {len(results)} cases were not graded, and at most {max_ungraded * 100:g}% may be."
