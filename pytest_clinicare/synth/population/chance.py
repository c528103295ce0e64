"""Draws the chances, times and ids that a history is made of."""

from __future__ import annotations

import math
import random
from collections.abc import Mapping
from datetime import datetime, timedelta
from typing import TypeVar

from .files import random_stream

T = TypeVar("T")
MINUTE = timedelta(minutes=1)
HOUR = timedelta(hours=1)
DAY = timedelta(days=1)
YEAR = timedelta(days=365)


def logistic(score: float) -> float:
    return 1 / (1 + math.exp(-score))


def clamp(value: float, low: float, high: float) -> float:
    return low if value < low else high if value > high else value


def whole_minutes(span: timedelta) -> timedelta:
    return span // MINUTE * MINUTE


class Chance(random.Random):
    """A random stream for single draws, which numpy makes slowly. Its spans of time are whole minutes."""

    @classmethod
    def named(cls, seed: int, *names: str | int) -> Chance:
        return cls(int(random_stream(seed, *names).integers(2**63)))

    def happens(self, probability: float) -> bool:
        return self.random() < probability

    def happens_at_odds(self, log_odds: float) -> bool:
        return self.random() < logistic(log_odds)

    def weighted(self, weights: Mapping[T, float]) -> T:
        return self.choices(list(weights), list(weights.values()))[0]

    def around(self, median: float, spread: float) -> float:
        """Return a log-normal value, with `spread` as the standard deviation of its logarithm."""
        return median * math.exp(spread * clamp(self.gauss(0, 1), -3, 3))

    def hours(self, low: float, high: float) -> timedelta:
        return round(self.uniform(low, high) * 60) * MINUTE

    def days(self, low: float, high: float) -> timedelta:
        return self.hours(24 * low, 24 * high)

    def hours_around(self, median: float, spread: float) -> timedelta:
        return round(self.around(median, spread) * 60) * MINUTE

    def between(self, start: datetime, end: datetime, low: float = 0, high: float = 1) -> datetime:
        """Return a time that is between the shares `low` and `high` of the way from start to end."""
        return start + whole_minutes((end - start) * self.uniform(low, high))

    def time_of_day(self, day: datetime, first_hour: float, last_hour: float) -> datetime:
        return day.replace(hour=0, minute=0, second=0) + self.hours(first_hour, last_hour)


class Ids:
    """Hands out random ids in MIMIC's ranges, each only once."""

    RANGES: Mapping[str, tuple[int, int]] = {
        "subject": (10_000_000, 11_000_000),
        "admission": (20_000_000, 30_000_000),
        "stay": (30_000_000, 40_000_000),
        "ecg": (40_000_000, 50_000_000),
        "xray": (50_000_000, 60_000_000),
        "echo": (90_000_000, 100_000_000),
    }

    def __init__(self, seed: int) -> None:
        self._chance = Chance.named(seed, "ids")
        self._used: set[int] = set()

    def new(self, kind: str) -> int:
        while (drawn := self._chance.randrange(*self.RANGES[kind])) in self._used:
            pass
        self._used.add(drawn)
        return drawn
