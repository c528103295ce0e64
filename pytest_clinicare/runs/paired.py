"""Compares two runs case by case. The baseline gate and `clinicare compare` both use this one test."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple

from . import statistics
from .baseline import Tally
from .metrics import grouped
from .outcomes import Change
from .results import Result

METRICS = {"accuracy": "correct", "defect_free_accuracy": "defect_free"}
# The two metrics move together and an exact test rarely spends all of its level, so false alarms come to under 5%,
# though the levels add up to more. benchmarks/gate.py measures it.
OVERALL_LEVEL = 0.022
SCENARIOS_LEVEL = 0.02
LARGE_DROP = Fraction(5, 100)
"""An overall drop of this size never passes. If it is not significant, the baseline is undecided."""


class _Case(NamedTuple):
    id: str
    cluster: str
    before: Fraction
    after: Fraction


def changes(results: Sequence[Result], baseline: Mapping[str, Tally]) -> list[Change]:
    """Return the change in each metric overall, then in each scenario if there are several."""
    scenarios = grouped(results, lambda result: result.scenario)
    parts: list[tuple[str | None, Sequence[Result], float]] = [(None, results, OVERALL_LEVEL)]
    if len(scenarios) > 1:
        parts += [(own[0].scenario, own, SCENARIOS_LEVEL / len(scenarios)) for own in scenarios]
    return [
        found
        for scenario, own, level in parts
        for metric in METRICS
        if (found := change(metric, own, baseline, scenario, level))
    ]


def change(
    metric: str,
    results: Sequence[Result],
    baseline: Mapping[str, Tally],
    scenario: str | None = None,
    level: float = OVERALL_LEVEL,
) -> Change | None:
    """Return the change in one metric, or None if no case has it."""
    if not (cases := _cases(results, baseline, METRICS[metric])):
        return None
    differences = statistics.clusters((case.cluster, case.after - case.before) for case in cases)
    before, after = (Fraction(sum(getattr(case, side) for case in cases), len(cases)) for side in ("before", "after"))
    low, high = statistics.difference_interval(differences)
    p = statistics.sign_flip(total for total, _ in differences)
    drop = statistics.detectable(differences, level)
    undecided = scenario is None and p > level and before - after >= LARGE_DROP
    return Change(
        metric=metric,
        scenario=scenario,
        cases=len(cases),
        before=float(before),
        after=float(after),
        low=low,
        high=high,
        p=p,
        level=level,
        dropped=p <= level,
        cases_to_settle=math.ceil(len(cases) * statistics.growth_to_settle(differences, level)) if undecided else None,
        detectable=drop if drop <= before else None,
        broke=[case.id for case in cases if case.after < case.before],
        fixed=[case.id for case in cases if case.after > case.before],
    )


def _cases(results: Sequence[Result], baseline: Mapping[str, Tally], outcome: str) -> list[_Case]:
    # An outage says nothing of the agent. It makes the run incomplete, which never passes.
    tested = [result for result in results if result.status != "infra_error"]
    return [
        _Case(
            first.case,
            first.cluster,
            Fraction(getattr(baseline[first.case], outcome), baseline[first.case].tries),
            Fraction(sum(getattr(each, outcome) for each in tries), len(tries)),
        )
        for tries in grouped(tested, lambda result: result.case)
        if (first := tries[0]).checked or outcome == "correct"
    ]
