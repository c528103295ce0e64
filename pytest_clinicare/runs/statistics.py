"""Computes confidence intervals and significance tests. Their unit is a cluster: twins with all their repeats.

They are few and short, and scipy would double the size of an install.
"""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from fractions import Fraction
from statistics import NormalDist
from typing import NamedTuple

Z_95 = NormalDist().inv_cdf(0.975)
POWER = 0.8
_NEGLIGIBLE = 1e-30


class Cluster(NamedTuple):
    """The sum and the number of the values that one cluster gave."""

    total: Fraction | int
    size: int


def clusters(values: Iterable[tuple[str, Fraction | int]]) -> list[Cluster]:
    """Add up the values by the name of their cluster."""
    groups = defaultdict(list)
    for name, value in values:
        groups[name].append(value)
    return [Cluster(sum(group), len(group)) for group in groups.values()]


def rate_interval(hits: Sequence[Cluster], cases: int) -> tuple[float, float]:
    """Return the 95% interval of a rate. Where each cluster is one attempt, it is Wilson's interval."""
    misses = [Cluster(size - total, size) for total, size in hits]
    return _lower_end(hits, cases), 1 - _lower_end(misses, cases)


def _lower_end(hits: Sequence[Cluster], cases: int) -> float:
    """Invert the score test, whose variance falls as the attempts within a cluster disagree.

    The usual estimate of a design effect is not used, since one more miss can raise its lower end.
    """
    attempts, squares = sum(size for _, size in hits), sum(size**2 for _, size in hits)
    rate = float(sum(total for total, _ in hits)) / attempts
    disagreement = float(sum(total * (size - total) for total, size in hits)) / attempts**2
    independent_clusters = attempts**2 / squares
    # With a margin of at least this, a miss always lowers the end by more than it lowers the variance.
    least_margin = Z_95**2 * max(size for _, size in hits) / (2 * attempts)
    estimate = min(_wilson_low(rate, independent_clusters, disagreement), rate - least_margin)
    # The truth lies between clusters whose attempts all agree, and cases that are all independent.
    return max(_wilson_low(rate, independent_clusters), min(estimate, _wilson_low(rate, cases)))


def _wilson_low(rate: float, n: float, less_variance: float = 0) -> float:
    """Return the lowest p within 1.96 standard errors of the rate, for a variance of p(1 - p)/n - less_variance."""
    a, b = 1 + Z_95**2 / n, rate + Z_95**2 / (2 * n)
    discriminant = b**2 - a * (rate**2 + Z_95**2 * less_variance)
    return rate if discriminant < 0 else min(rate, max(0.0, (b - math.sqrt(discriminant)) / a))


def sign_flip(differences: Iterable[Fraction | int]) -> float:
    """Return the chance of a sum this low or lower, if each difference were as likely to have the other sign."""
    nonzero = [Fraction(each) for each in differences if each]
    scale = math.lcm(*(each.denominator for each in nonzero))
    steps = [int(each * scale) for each in nonzero]
    # The sum is as low as it was when the positive differences come to no more than they did.
    gained = sum(step for step in steps if step > 0)
    chances = {0: 1.0}
    for size, count in Counter(map(abs, steps)).items():
        binomial = [
            (k * size, p) for k in range(min(count, gained // size) + 1) if (p := _binomial(count, k)) > _NEGLIGIBLE
        ]
        spread: dict[int, float] = defaultdict(float)
        for total, chance in chances.items():
            for more, p in binomial:
                if total + more > gained:
                    break
                spread[total + more] += chance * p
        chances = spread
    return min(1.0, math.fsum(chances.values()))


def _binomial(n: int, k: int) -> float:
    if n <= 1000:
        return math.ldexp(math.comb(n, k), -n)
    return math.exp(math.lgamma(n + 1) - math.lgamma(k + 1) - math.lgamma(n - k + 1) - n * math.log(2))


def holm(p_values: Sequence[float]) -> list[float]:
    """Correct the p-values for their number, by Holm's method."""
    adjusted, floor = [0.0] * len(p_values), 0.0
    for rank, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        adjusted[index] = floor = max(floor, min(1.0, (len(p_values) - rank) * p_values[index]))
    return adjusted


def difference_interval(differences: Sequence[Cluster], bound: float = 1.0) -> tuple[float, float]:
    """Return the 95% interval of the mean difference for a case.

    Half a cluster is added on each side, as Agresti and Min do, so that few changes never give an interval of nothing.
    """
    cases = sum(size for _, size in differences)
    mean = float(sum(total for total, _ in differences)) / cases
    spread = math.fsum((float(total) - mean * size) ** 2 for total, size in differences)
    margin = Z_95 * math.sqrt(spread + (cases / len(differences)) ** 2) / cases
    return max(-bound, mean - margin), min(bound, mean + margin)


def detectable(differences: Sequence[Cluster], level: float) -> float:
    """Return the smallest drop that the test catches with `POWER`, if whole clusters break. It may be over 1."""
    # Chance moves cases both ways alike. Counting the losses twice means that a worse run never looks less noisy.
    noise = 2 * math.fsum(float(total) ** 2 for total, _ in differences if total < 0)
    cases = sum(size for _, size in differences)
    size = cases / len(differences)
    z_level, z_power = NormalDist().inv_cdf(1 - level), NormalDist().inv_cdf(POWER)
    lost = size * _fewest_losses(level)
    for _ in range(30):
        lost = max(lost, z_level * math.sqrt(noise + size * lost) + z_power * math.sqrt(noise))
    return lost / cases


def growth_to_settle(differences: Sequence[Cluster], level: float) -> float:
    """Return how many times more cases would show, with `POWER`, a drop of the size that was seen."""
    totals = [float(total) for total, _ in differences]
    z = NormalDist().inv_cdf(1 - level) + NormalDist().inv_cdf(POWER)
    needed = z**2 * math.fsum(total**2 for total in totals) / math.fsum(totals) ** 2
    return max(needed, _fewest_losses(level) / sum(total < 0 for total in totals))


def _fewest_losses(level: float) -> int:
    """Return how many clusters must break for an exact test to be significant, however quiet the runs are."""
    return math.ceil(-math.log2(level))
