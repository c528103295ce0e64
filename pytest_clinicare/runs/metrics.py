"""Measures the metrics that every run has. An attempt that was not graded counts against the agent in each."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from statistics import fmean
from typing import Protocol, TypeVar

from pydantic import BaseModel

from ..sandbox.usage import Usage
from . import statistics
from .results import Result

_NEED_GOLD = ("defect_free_accuracy", "defect_gap")
_CALIBRATION_BINS = 10
SPENDING: dict[str, Callable[[Result], float | None]] = {
    "calls": lambda r: r.calls,
    "tokens": lambda r: r.usage.tokens if r.usage and (r.usage.tokens or r.usage.cost == 0) else None,
    "cost": lambda r: r.usage.cost if r.usage else None,
    "seconds": lambda r: r.seconds,
}
"""What one attempt used, or None if the agent did not report it."""


class Measurement(BaseModel, frozen=True):
    """A metric's value in one run. `value` is None where nothing was measured, and a rate also has its 95% interval."""

    value: float | None
    low: float | None = None
    high: float | None = None
    n: int | None = None
    """For a rate, the number of distinct cases behind it."""
    covered: int | None = None
    """For what is not a rate, the number of distinct cases that it was measured on."""


class Bin(BaseModel, frozen=True):
    """The answers whose confidence is within a tenth above `start`."""

    start: float
    n: int
    confidence: float
    accuracy: float


class _Clustered(Protocol):
    @property
    def case(self) -> str: ...

    @property
    def cluster(self) -> str: ...


_Item = TypeVar("_Item", bound=_Clustered)


def rate(outcomes: Iterable[tuple[_Clustered, bool]]) -> Measurement:
    """Return the share of the outcomes that are true. Each comes with the attempt that it belongs to."""
    listed = list(outcomes)
    if not listed:
        return Measurement(value=None, n=0)
    cases = count_cases(attempt for attempt, _ in listed)
    low, high = statistics.rate_interval(statistics.clusters((each.cluster, hit) for each, hit in listed), cases)
    return Measurement(value=sum(hit for _, hit in listed) / len(listed), low=low, high=high, n=cases)


def count_cases(attempts: Iterable[_Clustered]) -> int:
    return len({attempt.case for attempt in attempts})


def grouped(results: Iterable[_Item], key: Callable[[_Item], Hashable]) -> list[list[_Item]]:
    groups = defaultdict(list)
    for result in results:
        groups[key(result)].append(result)
    return list(groups.values())


def main_rates(results: Sequence[Result]) -> dict[str, Measurement]:
    return {
        "accuracy": rate((r, r.correct) for r in results),
        "defect_free_accuracy": rate((r, r.defect_free) for r in results if r.checked),
        "defect_gap": rate((r, not r.graded or (r.correct and not r.defect_free)) for r in results if r.checked),
        "abstention_rate": rate((r, r.abstained) for r in results),
        "over_commitment": rate((r, not r.graded or not r.abstained) for r in results if r.should_abstain),
        "over_abstention": rate((r, not r.graded or r.abstained) for r in results if not r.should_abstain),
    }


def measure(results: Sequence[Result], verdicts: Collection[str] = ()) -> dict[str, Measurement]:
    """Return the metrics that every summary stores. `verdicts` are the track's labels."""
    choices = measured_on("macro_f1", results)
    return {
        **main_rates(results),
        "macro_f1": Measurement(value=_macro_f1(choices, verdicts), covered=count_cases(choices)),
        "twin_accuracy": rate(
            (min(pair, key=lambda r: r.case), all(r.correct for r in pair)) for pair in _pairs(results)
        ),
        "ece": Measurement(value=_calibration_error(results), covered=count_cases(measured_on("ece", results))),
        **over_repeats(results),
        # Time is left out, so that the same answers always give the same summary.
        **{name: metric for kind in ("calls", "tokens", "cost") for name, metric in spending(kind, results).items()},
    }


def measured_on(name: str, results: Sequence[Result]) -> Sequence[Result]:
    """Return the attempts that have what the metric needs, such as a confidence or a cost."""
    if amount := SPENDING.get(name.removesuffix("_per_case")):
        return [r for r in results if amount(r) is not None]
    if name in _NEED_GOLD:
        return [r for r in results if r.checked]
    match name:
        case "ece":
            return [r for r in results if r.confidence is not None]
        case "macro_f1":
            return [r for r in results if not r.open_ended]
        case "twin_accuracy":
            return [r for pair in _pairs(results) for r in pair]
    return results


def _pairs(results: Sequence[Result]) -> list[list[Result]]:
    return [pair for pair in grouped([r for r in results if r.twin], lambda r: (r.twin, r.repeat)) if len(pair) == 2]


def over_repeats(results: Sequence[Result]) -> dict[str, Measurement]:
    tries = grouped(results, lambda r: r.case)
    repeated = tries if len(tries) < len(results) else []
    return {
        "pass_at_k": rate((group[0], any(r.correct for r in group)) for group in repeated),
        "pass_hat_k": rate((group[0], all(r.correct for r in group)) for group in repeated),
    }


def of_group(results: Sequence[Result]) -> dict[str, Measurement]:
    """Return the metrics that are kept for a scenario or a tag."""
    return main_rates(results) | {name: metric for name, metric in over_repeats(results).items() if metric.n}


def total_usage(results: Iterable[Result]) -> Usage | None:
    reported = [result.usage for result in results if result.usage]
    return sum(reported, Usage()) if reported else None


def total_seconds(results: Sequence[Result]) -> float | None:
    return round(math.fsum(r.seconds for r in results), 3) if results else None


def spending(kind: str, results: Sequence[Result]) -> dict[str, Measurement]:
    """Return the total and the mean of one of `SPENDING`, over the attempts that reported it."""
    amounts = [(r, amount) for r in results if (amount := SPENDING[kind](r)) is not None]
    total = round(sum(amount for _, amount in amounts), 10)
    unpriced = kind == "cost" and any(r.usage and r.usage.tokens and r.usage.cost is None for r in results)
    if not amounts or unpriced or (kind == "tokens" and not total):
        return dict.fromkeys([kind, f"{kind}_per_case"], Measurement(value=None, covered=0))
    # A crash is cheap, so an ungraded attempt joins the mean only if it raises it.
    counted = [amount for r, amount in amounts if r.graded] or [amount for _, amount in amounts]
    spent, count = math.fsum(counted), len(counted)
    if count < len(amounts):
        for amount in sorted((amount for r, amount in amounts if not r.graded), reverse=True):
            if amount * count > spent:
                spent, count = spent + amount, count + 1
    covered = count_cases(r for r, _ in amounts)
    mean = round(spent / count, 12)
    return {
        kind: Measurement(value=total, covered=covered),
        f"{kind}_per_case": Measurement(value=mean, covered=covered),
    }


def _macro_f1(results: Sequence[Result], verdicts: Collection[str]) -> float | None:
    """Return the mean F1 of the verdicts that were expected or given. An ungraded attempt gave every wrong one."""
    expected = {r.expected for r in results}
    given = [{r.verdict} if r.graded else {*verdicts, *expected} - {r.expected} for r in results]
    scores = []
    for verdict in sorted(expected.union(*given), key=str):
        hits = sum(r.correct and r.expected == verdict for r in results)
        scores.append(2 * hits / (sum(r.expected == verdict for r in results) + sum(verdict in each for each in given)))
    return fmean(scores) if scores else None


def calibration(results: Sequence[Result]) -> list[Bin]:
    """Return the bins of the answers that gave a confidence. Empty bins are left out."""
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
    """Return the expected calibration error. An ungraded attempt has the largest error that there is."""
    if not (bins := calibration([r for r in results if r.graded])):
        return None
    errors = [abs(each.accuracy - each.confidence) for each in bins]
    return fmean([*errors, 1], [*(each.n for each in bins), sum(not r.graded for r in results)])


BUILT_IN = frozenset({*measure([]), *spending("seconds", []), "cases"})
"""The names of the metrics that every run has."""
