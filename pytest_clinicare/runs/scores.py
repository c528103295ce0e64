"""Measures the metrics that tracks and users add: scores of each attempt, and the rate of each defect."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from statistics import fmean

from ..tracks.declarations import METRIC_NAME, Metric
from .metrics import BUILT_IN, Measurement, count_cases, rate
from .results import Result


def definitions(declared: Iterable[Metric], results: Sequence[Result]) -> dict[str, Metric]:
    """Return the declared metrics, and one for each other score or defect in the results, by name."""
    found = {metric.name: metric for metric in declared}
    for name in sorted({name for r in results for name in r.scores} - found.keys()):
        values = [value for r in results if (value := r.scores.get(name)) is not None]
        is_rate = bool(values) and all(isinstance(value, bool) for value in values)
        found[name] = Metric(name=name, kind="rate" if is_rate else "number", headline=True)
    for name in sorted({defect.id for r in results for defect in r.defects} - found.keys() - BUILT_IN):
        if METRIC_NAME.fullmatch(name):
            found[name] = Metric(name=name, kind="defect", needs_gold=True)
    return found


def measured_on(metric: Metric, results: Sequence[Result]) -> list[Result]:
    """Return the attempts for which the metric was recorded, or that count against it as ungraded."""
    own = [r for r in results if r.checked or not metric.needs_gold]
    return own if metric.kind == "defect" else [r for r in own if metric.name in r.scores or not r.graded]


def worst_value(metric: Metric, results: Sequence[Result], *, high_is_bad: bool) -> float:
    """Return what an ungraded attempt counts as: 0 or 1, or the worst value of the run if that lies beyond."""
    recorded = [float(value) for r in results if (value := r.scores.get(metric.name)) is not None]
    return max([1.0, *recorded]) if high_is_bad else min([0.0, *recorded])


def values(metric: Metric, results: Sequence[Result], *, upper_limit: bool | None = None) -> list[tuple[Result, float]]:
    """Return each attempt with its value, leaving out those to which the metric does not apply.

    For a gate, give `upper_limit`. An attempt that is ungraded, or lacks the score, then counts against that gate.
    """
    own = [r for r in results if r.checked or not metric.needs_gold]
    worst = worst_value(metric, own, high_is_bad=not metric.more_is_better if upper_limit is None else upper_limit)
    if metric.kind == "defect":
        return [(r, float(any(d.id == metric.name for d in r.defects)) if r.graded else worst) for r in own]
    if all(r.scores.get(metric.name) is None for r in own):
        return []
    if_missing = None if upper_limit is None else worst
    found = ((r, r.scores.get(metric.name, if_missing) if r.graded else worst) for r in own)
    return [(r, float(value)) for r, value in found if value is not None]


def measure(metric: Metric, results: Sequence[Result], *, upper_limit: bool | None = None) -> Measurement:
    """Return a rate with its interval, or a mean."""
    found = values(metric, results, upper_limit=upper_limit)
    if metric.kind in ("rate", "defect"):
        return rate((r, bool(value)) for r, value in found)
    groups = defaultdict(list)
    for result, value in found:
        for tag in result.tags.get(metric.mean_over or "", ()) or [""]:
            groups[tag].append(value)
    mean = fmean(map(fmean, groups.values())) if found else None
    return Measurement(value=mean, covered=count_cases(r for r, _ in found))


def case_means(metric: Metric, results: Sequence[Result]) -> dict[str, float]:
    """Return each case's mean over its repeats, to nine significant digits."""
    by_case = defaultdict(list)
    for result, value in values(metric, results):
        by_case[result.case].append(value)
    return {case: float(f"{fmean(own):.9g}") for case, own in by_case.items()}
