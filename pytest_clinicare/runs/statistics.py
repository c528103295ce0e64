"""Exact tests on paired outcomes. They are few and short, and scipy would double the size of an install."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from fractions import Fraction
from statistics import NormalDist

Z_95 = NormalDist().inv_cdf(0.975)
POWER = 0.8
_NEGLIGIBLE = 1e-30


def sign_flip(differences: Iterable[Fraction | int]) -> float:
    """The chance of a sum this low or lower, were each difference as likely to have had the other sign."""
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


def two_sided(differences: Sequence[Fraction | int]) -> float:
    """On differences of -1, 0 and 1, this is the exact McNemar test."""
    return min(1.0, 2 * min(sign_flip(differences), sign_flip(-each for each in differences)))


def holm(p_values: Sequence[float]) -> list[float]:
    adjusted, floor = [0.0] * len(p_values), 0.0
    for rank, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        adjusted[index] = floor = max(floor, min(1.0, (len(p_values) - rank) * p_values[index]))
    return adjusted


def interval(differences: Sequence[Fraction], sizes: Sequence[int]) -> tuple[float, float]:
    """95%, for the mean difference a case, where each difference sums a cluster of cases.

    Half a cluster is added on each side, as Agresti and Min do, so that few changes never give an interval of nothing.
    """
    cases = sum(sizes)
    mean = float(sum(differences)) / cases
    spread = math.fsum((float(each) - mean * size) ** 2 for each, size in zip(differences, sizes, strict=True))
    margin = Z_95 * math.sqrt(spread + (cases / len(sizes)) ** 2) / cases
    return max(-1.0, mean - margin), min(1.0, mean + margin)


def detectable(noise: float, sizes: Sequence[int], level: float) -> float:
    """The smallest drop that the test catches with `POWER`, if whole clusters break on top of the noise.

    `noise` is the sum of the squared differences that chance alone gives. The result may be over 1.
    """
    size = sum(sizes) / len(sizes)
    z_level, z_power = NormalDist().inv_cdf(1 - level), NormalDist().inv_cdf(POWER)
    # However quiet the runs are, an exact test needs this many clusters to break.
    lost = size * math.ceil(-math.log2(level))
    for _ in range(30):
        lost = max(lost, z_level * math.sqrt(noise + size * lost) + z_power * math.sqrt(noise))
    return lost / sum(sizes)
