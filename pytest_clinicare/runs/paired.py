"""Compares a run with a baseline, case by case. Twins and repeats are not independent, so a pair is the unit."""

from __future__ import annotations

from collections import defaultdict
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


class _Case(NamedTuple):
    id: str
    unit: str
    before: Fraction
    after: Fraction


def changes(results: Sequence[Result], baseline: Mapping[str, Tally]) -> list[Change]:
    """Overall, then for each scenario if there are several."""
    scenarios = grouped(results, lambda result: result.scenario)
    parts: list[tuple[str | None, Sequence[Result], float]] = [(None, results, OVERALL_LEVEL)]
    if len(scenarios) > 1:
        parts += [(own[0].scenario, own, SCENARIOS_LEVEL / len(scenarios)) for own in scenarios]
    return [
        _change(metric, scenario, cases, level)
        for scenario, own, level in parts
        for metric in METRICS
        if (cases := _cases(own, baseline, METRICS[metric]))
    ]


def _cases(results: Sequence[Result], baseline: Mapping[str, Tally], outcome: str) -> list[_Case]:
    return [
        _Case(
            first.case,
            first.twin or first.case,
            Fraction(getattr(baseline[first.case], outcome), baseline[first.case].tries),
            Fraction(sum(getattr(each, outcome) for each in tries), len(tries)),
        )
        for tries in grouped(results, lambda result: result.case)
        if (first := tries[0]).checked or outcome == "correct"
    ]


def _change(metric: str, scenario: str | None, cases: list[_Case], level: float) -> Change:
    units = defaultdict(list)
    for case in cases:
        units[case.unit].append(case.after - case.before)
    differences, sizes = [sum(own, Fraction()) for own in units.values()], [len(own) for own in units.values()]
    before = float(sum(case.before for case in cases) / len(cases))
    low, high = statistics.interval(differences, sizes)
    p = statistics.sign_flip(differences)
    # Chance moves cases both ways alike, so what went only one way is a true change, and no noise.
    noise = 2 * min(sum(float(each) ** 2 for each in differences if sign * each > 0) for sign in (1, -1))
    drop = statistics.detectable(noise, sizes, level)
    return Change(
        metric=metric,
        scenario=scenario,
        cases=len(cases),
        before=before,
        after=float(sum(case.after for case in cases) / len(cases)),
        low=low,
        high=high,
        p=p,
        level=level,
        dropped=p <= level,
        detectable=drop if drop <= before else None,
        broke=[case.id for case in cases if case.after < case.before],
        fixed=[case.id for case in cases if case.after > case.before],
    )
