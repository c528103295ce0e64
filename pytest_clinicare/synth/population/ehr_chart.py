"""Collects one patient's rows for the EHR tables, and makes the random choices that they share."""

from __future__ import annotations

import random
from collections import defaultdict
from collections.abc import Iterator, Mapping
from datetime import datetime, timedelta
from typing import TypeVar

from .files import random_stream
from .person import Admission, Person

T = TypeVar("T")
MINUTE = timedelta(minutes=1)
HOUR = timedelta(hours=1)
DAY = timedelta(days=1)


class Chart:
    def __init__(self, person: Person, seed: int, serial_numbers: Iterator[int]) -> None:
        self.person = person
        # For single numbers, the standard library's generator is many times faster than numpy's.
        self.random = random.Random(int(random_stream(seed, "ehr", person.subject_id).integers(2**62)))
        self.rows: dict[str, list[list[object]]] = defaultdict(list)
        self._serial_numbers = serial_numbers
        last_year = max((admission.period.end.year for admission in person.admissions), default=person.anchor_year)
        latest = min(2019, max(2008, 2020 - (last_year - person.anchor_year)))
        self.real_anchor_year = max(self.random.randint(2008, latest) for _ in range(2))

    def add(self, table: str, *cells: object) -> None:
        """Add a row that has the patient's id, and then these cells."""
        self.rows[table].append([self.person.subject_id, *cells])

    def new_id(self, base: int, span: int = 10_000_000) -> int:
        """Return an unused id from `base` up. Successive ids are in no order."""
        return base + next(self._serial_numbers) * 6_180_337 % span

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def pick(self, weights: Mapping[T, float]) -> T:
        return self.random.choices(list(weights), list(weights.values()))[0]

    def minutes(self, low: float, high: float) -> timedelta:
        return MINUTE * int(low + (high - low) * self.random.random())

    def provider(self) -> str:
        return f"P{self.random.randrange(900) * 1009 + 65_536:05X}"

    def caregiver(self) -> int:
        return 1_000 + self.random.randrange(900) * 107

    def real_year(self, admission: Admission) -> int:
        """Return the year of an admission before the shift of dates, which decides the coding and the software."""
        return self.real_anchor_year + admission.period.end.year - self.person.anchor_year


def whole_minute(at: datetime) -> datetime:
    return at.replace(second=0, microsecond=0)


def whole_hour(at: datetime) -> datetime:
    return at.replace(minute=0, second=0, microsecond=0)


def midnight(at: datetime) -> datetime:
    return at.replace(hour=0, minute=0, second=0, microsecond=0)
