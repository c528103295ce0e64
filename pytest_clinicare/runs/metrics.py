"""The figures of a run. Every case is in every denominator that it belongs to, answered or not."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from statistics import NormalDist, fmean

from pydantic import BaseModel

from ..sandbox.meter import Usage
from .results import Result

_Z = NormalDist().inv_cdf(0.975)
_SCORES = ("process_score", "evidence_grounding", "policy_grounding")
_NEED_GOLD = ("process_score", "evidence_grounding")
_CALIBRATION_BINS = 10


class Metric(BaseModel, frozen=True):
    """`value` is None where nothing was measured. A rate also has its 95% Wilson interval and its denominator."""

    value: float | None
    low: float | None = None
    high: float | None = None
    n: int | None = None
    covered: int | None = None
    """For what is not a rate, how many cases it was measured on."""


class Bin(BaseModel, frozen=True):
    """The answers whose confidence is within a tenth above `start`."""

    start: float
    n: int
    confidence: float
    accuracy: float


def rate(outcomes: Iterable[bool]) -> Metric:
    flags = list(outcomes)
    hits, n = sum(flags), len(flags)
    if n == 0:
        return Metric(value=None, n=0)
    centre = (hits + _Z**2 / 2) / (n + _Z**2)
    margin = _Z * math.sqrt(hits * (n - hits) / n + _Z**2 / 4) / (n + _Z**2)
    return Metric(value=hits / n, low=centre - margin if hits else 0.0, high=centre + margin if hits < n else 1.0, n=n)


def headline(results: Sequence[Result]) -> dict[str, Metric]:
    return {
        "accuracy": rate(r.correct for r in results),
        "defect_free_accuracy": rate(r.defect_free for r in results if r.checked),
        "defect_gap": rate(r.correct and not r.defect_free for r in results if r.checked),
        "abstention_rate": rate(r.abstained for r in results),
        "over_commitment": rate(r.verdict is not None and not r.abstained for r in results if r.should_abstain),
        "over_abstention": rate(r.abstained for r in results if not r.should_abstain),
    }


def measure(results: Sequence[Result]) -> dict[str, Metric]:
    pairs = [pair for pair in grouped([r for r in results if r.twin], lambda r: (r.twin, r.repeat)) if len(pair) == 2]
    choices = [r for r in results if not r.open_ended]
    return {
        **headline(results),
        "macro_f1": Metric(value=_macro_f1(choices), covered=len(choices)),
        **{name: _mean_score(results, name) for name in _SCORES},
        "twin_accuracy": rate(all(r.correct for r in pair) for pair in pairs),
        "ece": Metric(value=_calibration_error(results), covered=sum(r.confidence is not None for r in results)),
        **over_repeats(results),
        **_spending(results),
    }


def over_repeats(results: Sequence[Result]) -> dict[str, Metric]:
    tries = grouped(results, lambda r: r.case)
    repeated = tries if len(tries) < len(results) else []
    return {
        "pass_at_k": rate(any(r.correct for r in group) for group in repeated),
        "pass_hat_k": rate(all(r.correct for r in group) for group in repeated),
    }


def of_group(results: Sequence[Result]) -> dict[str, Metric]:
    """For a scenario or a tag."""
    return headline(results) | {name: metric for name, metric in over_repeats(results).items() if metric.n}


def total_usage(results: Iterable[Result]) -> Usage | None:
    reported = [result.usage for result in results if result.usage]
    return sum(reported, Usage()) if reported else None


def total_seconds(results: Sequence[Result]) -> float | None:
    return round(math.fsum(r.seconds for r in results), 3) if results else None


def _spending(results: Sequence[Result]) -> dict[str, Metric]:
    """Totals, and the mean of each for a case."""
    usage = total_usage(results)
    totals = {
        "calls": sum(r.calls for r in results) if results else None,
        "tokens": (usage.tokens or None) if usage else None,
        "cost": usage.cost if usage else None,
    }
    means = {f"{name}_per_case": None if total is None else total / len(results) for name, total in totals.items()}
    return {
        name: Metric(value=value, covered=0 if value is None else len(results))
        for name, value in (totals | means).items()
    }


def grouped(results: Iterable[Result], key: Callable[[Result], Hashable]) -> list[list[Result]]:
    groups = defaultdict(list)
    for result in results:
        groups[key(result)].append(result)
    return list(groups.values())


def _macro_f1(results: Sequence[Result]) -> float | None:
    """Over the verdicts that were expected or given."""
    scores = []
    for verdict in sorted({r.expected for r in results} | {r.verdict for r in results if r.verdict}):
        hits = sum(r.correct and r.expected == verdict for r in results)
        scores.append(2 * hits / sum((r.expected == verdict) + (r.verdict == verdict) for r in results))
    return fmean(scores) if scores else None


def _mean_score(results: Sequence[Result], name: str) -> Metric:
    scores = [r.scores.get(name) for r in results if r.checked or name not in _NEED_GOLD]
    if all(score is None for score in scores):
        return Metric(value=None, covered=0)
    return Metric(value=fmean(score or 0 for score in scores), covered=len(scores))


def calibration(results: Sequence[Result]) -> list[Bin]:
    """Over the answers that gave a confidence. Empty bins are left out."""
    bins = defaultdict(list)
    for r in results:
        if r.confidence is not None:
            bins[min(int(r.confidence * _CALIBRATION_BINS), _CALIBRATION_BINS - 1)].append((r.confidence, r.correct))
    return [
        Bin(
            start=number / _CALIBRATION_BINS,
            n=len(own),
            confidence=fmean(confidence for confidence, _ in own),
            accuracy=fmean(correct for _, correct in own),
        )
        for number, own in sorted(bins.items())
    ]


def _calibration_error(results: Sequence[Result]) -> float | None:
    bins = calibration(results)
    return fmean([abs(each.accuracy - each.confidence) for each in bins], [each.n for each in bins]) if bins else None
