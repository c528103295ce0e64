"""Tests whether a metric changed between two runs, case by case. The baseline gate and `clinicare compare` use it."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple

from ..tracks.declarations import Metric
from . import scores, statistics
from .baseline import Tally
from .metrics import grouped
from .outcomes import Change
from .results import Result

ACCURACY = Metric(name="accuracy", kind="rate")
DEFECT_FREE = Metric(name="defect_free_accuracy", kind="rate", needs_gold=True)
_COUNTED = {ACCURACY: "correct", DEFECT_FREE: "defect_free"}
# The two metrics move together and an exact test rarely spends all of its level, so false alarms come to under 5%,
# though the levels add up to more. benchmarks/gate.py measures it.
OVERALL_LEVEL = 0.022
SCENARIOS_LEVEL = 0.02
ADDED_METRICS_LEVEL = 0.02
"""Shared among the headline metrics of the track and the user."""
LARGE_DROP = Fraction(5, 100)
"""An overall drop of this share of a metric's range fails, or is undecided if it is not significant."""
_STEPS = 32


class _Pair(NamedTuple):
    case: str
    cluster: str
    before: Fraction
    after: Fraction


def changes(results: Sequence[Result], baseline: Mapping[str, Tally], added: Sequence[Metric] = ()) -> list[Change]:
    """Return the overall change in each metric, then that in the two accuracies within each scenario."""
    found = [change(metric, results, baseline) for metric in _COUNTED]
    found += [change(metric, results, baseline, level=ADDED_METRICS_LEVEL / len(added)) for metric in added]
    if len(scenarios := grouped(results, lambda result: result.scenario)) > 1:
        level = SCENARIOS_LEVEL / len(scenarios)
        found += [change(metric, own, baseline, own[0].scenario, level) for own in scenarios for metric in _COUNTED]
    return [each for each in found if each]


def change(
    metric: Metric,
    results: Sequence[Result],
    baseline: Mapping[str, Tally],
    scenario: str | None = None,
    level: float = OVERALL_LEVEL,
) -> Change | None:
    """Return the change in one metric, or None if no case has it in both runs."""
    # An outage says nothing of the agent. It makes the run incomplete, which never passes.
    tested = [r for r in results if r.status != "infra_error" and (r.checked or not metric.needs_gold)]
    if not (pairs := list((_counted_pairs if metric in _COUNTED else _score_pairs)(metric, tested, baseline))):
        return None
    is_share = metric.kind != "number"
    # The statistics take gains between -1 and 1.
    values = [value for pair in pairs for value in (pair.before, pair.after)]
    span = Fraction(1) if is_share else (max(values) - min(values)) or Fraction(1)
    unit = span if metric.more_is_better else -span
    gains = statistics.clusters((pair.cluster, (pair.after - pair.before) / unit) for pair in pairs)
    before, after = (Fraction(sum(getattr(pair, side) for pair in pairs), len(pairs)) for side in ("before", "after"))
    low, high = sorted(end * float(unit) for end in statistics.difference_interval(gains, 1 if is_share else math.inf))
    totals = [total for total, _ in gains]
    p = statistics.sign_flip(totals if metric in _COUNTED else _in_steps(totals))
    drop = statistics.detectable(gains, level)
    room = before if metric.more_is_better else 1 - before
    undecided = scenario is None and p > level and (before - after) / unit >= LARGE_DROP
    return Change(
        metric=metric.name,
        scenario=scenario,
        is_share=is_share,
        cases=len(pairs),
        before=float(before),
        after=float(after),
        low=low,
        high=high,
        p=p,
        level=level,
        dropped=p <= level,
        cases_to_settle=math.ceil(len(pairs) * statistics.growth_to_settle(gains, level)) if undecided else None,
        detectable=drop if is_share and drop <= room else None,
        broke=[pair.case for pair in pairs if (pair.after - pair.before) / unit < 0],
        fixed=[pair.case for pair in pairs if (pair.after - pair.before) / unit > 0],
    )


def _counted_pairs(metric: Metric, results: Sequence[Result], baseline: Mapping[str, Tally]) -> Iterable[_Pair]:
    outcome = _COUNTED[metric]
    for tries in grouped(results, lambda result: result.case):
        first, tally = tries[0], baseline[tries[0].case]
        after = Fraction(sum(getattr(each, outcome) for each in tries), len(tries))
        yield _Pair(first.case, first.cluster, Fraction(getattr(tally, outcome), tally.tries), after)


def _score_pairs(metric: Metric, results: Sequence[Result], baseline: Mapping[str, Tally]) -> Iterable[_Pair]:
    """Pair the cases that have the score in the baseline. One that no longer records it gets the worst value."""
    now = scores.case_means(metric, results)
    earlier = [value for tally in baseline.values() if (value := tally.scores.get(metric.name)) is not None]
    worst = scores.worst_value(metric, results, high_is_bad=not metric.more_is_better)
    worst = (min if metric.more_is_better else max)([worst, *earlier])
    for tries in grouped(results, lambda result: result.case) if now else ():
        first, tally = tries[0], baseline[tries[0].case]
        is_recorded = metric.kind == "defect" or all(metric.name in each.scores for each in tries)
        before, after = tally.score(metric), now.get(first.case, None if is_recorded else worst)
        if before is not None and after is not None:
            yield _Pair(first.case, first.cluster, Fraction(str(before)), Fraction(str(after)))


def _in_steps(totals: Sequence[Fraction | int]) -> list[int]:
    """Round each size up to one of a few steps, since the exact test is slow on many different sizes."""
    sizes = [abs(Fraction(total)) for total in totals]
    step = (max(sizes) or Fraction(1)) / _STEPS
    return [math.ceil(size / step) * (1 if total > 0 else -1) for size, total in zip(sizes, totals, strict=True)]
