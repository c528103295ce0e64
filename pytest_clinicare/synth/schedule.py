"""Computes the times of doses and other recurring events."""

from __future__ import annotations

from collections.abc import Iterator
from datetime import datetime, timedelta

from .keyed_random import KeyedRandom

DOSE_HOURS = {"DAILY": (8,), "QHS": (22,), "BID": (8, 20), "TID": (8, 14, 20), "QID": (8, 12, 16, 20)}
INTERVAL_HOURS = {"Q4H": 4, "Q6H": 6, "Q8H": 8, "Q12H": 12, "Q24H": 24}


def doses_a_day(frequency: str) -> int | None:
    return (
        len(DOSE_HOURS[frequency])
        if frequency in DOSE_HOURS
        else 24 // INTERVAL_HOURS[frequency]
        if frequency in INTERVAL_HOURS
        else None
    )


def every(start: datetime, end: datetime, hours: float) -> Iterator[datetime]:
    while start <= end:
        yield start
        start += timedelta(hours=hours)


def at_hours(start: datetime, end: datetime, hours: tuple[int, ...]) -> Iterator[datetime]:
    """Yield the times from `start` to `end` that are at one of these hours of the day."""
    for day in every(start.replace(hour=0, minute=0), end, 24):
        for hour in hours:
            if start <= (time := day + timedelta(hours=hour)) <= end:
                yield time


def dose_times(
    rng: KeyedRandom, frequency: str, start: datetime, end: datetime, first: datetime | None
) -> list[datetime]:
    """Return dose times from `start` to `end`, each up to 40 minutes late. `first`, if given, is used exactly."""
    if frequency == "ONCE":
        return [first or start]
    after = start + timedelta(hours=5) if first else start
    if frequency in INTERVAL_HOURS:
        due = list(every(start, end, INTERVAL_HOURS[frequency]))[1 if first else 0 :]
    elif frequency in DOSE_HOURS:
        due = list(at_hours(after, end, DOSE_HOURS[frequency]))
    else:
        due = [time for time in at_hours(after, end, (9, 21)) if rng.chance(f"needed {time}", 0.2)]
    times = [time + timedelta(minutes=rng.randint(time, 0, 40)) for time in due]
    return ([first] if first else []) + [time for time in times if time <= end]
