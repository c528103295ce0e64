"""Computes the times of doses and other recurring events."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from datetime import datetime, timedelta

from .keyed_random import KeyedRandom

MINUTE, HOUR, DAY = 60, 3600, 86_400
_EPOCH, _SECOND = datetime(1970, 1, 1), timedelta(seconds=1)
DOSE_HOURS = {"DAILY": (8,), "QHS": (22,), "BID": (8, 20), "TID": (8, 14, 20), "QID": (8, 12, 16, 20)}
INTERVAL_HOURS = {"Q4H": 4, "Q6H": 6, "Q8H": 8, "Q12H": 12, "Q24H": 24}


def seconds(time: datetime) -> int:
    """Return a time as a count of seconds, in which long columns of times are generated."""
    return (time - _EPOCH) // _SECOND


def as_datetime(count: int) -> datetime:
    return _EPOCH + timedelta(seconds=count)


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


def at_hours(start: int, end: int, hours: tuple[int, ...]) -> list[int]:
    """Return the times from `start` to `end` that are at one of these hours of the day."""
    times = (day + hour * HOUR for day in range(start - start % DAY, end + 1, DAY) for hour in hours)
    return [time for time in times if start <= time <= end]


def dose_times(rng: KeyedRandom, drug: str, frequency: str, start: int, end: int, *, at_once: bool) -> list[int]:
    """Return dose times from `start` to `end`, each up to 40 minutes late. With `at_once`, the first is at `start`."""
    if frequency == "ONCE":
        return [start]
    after = start + 5 * HOUR if at_once else start
    if frequency in INTERVAL_HOURS:
        due = list(range(start, end + 1, INTERVAL_HOURS[frequency] * HOUR))[at_once:]
    else:
        due = at_hours(after, end, DOSE_HOURS.get(frequency, (9, 21)))
    rolls = zip(due, rng.rolls(f"times {drug}", len(due)), strict=True)
    is_scheduled = frequency != "PRN"
    times = [time + roll % 41 * MINUTE for time, roll in rolls if is_scheduled or roll < 45]
    return [start] * at_once + [time for time in times if time <= end]


def draw_times(
    rng: KeyedRandom, arrival: datetime, end: datetime, in_icu: Callable[[datetime], object]
) -> list[datetime]:
    """Return when blood is routinely drawn: on arrival, each morning, each afternoon in the ICU, and at odd hours."""
    first = seconds(arrival) + rng.randint("first draw", 20, 55) * MINUTE
    times, last = [first], seconds(end) - 3 * HOUR
    days = range(first - first % DAY, last, DAY)
    rolls = iter(rng.rolls("draws", 6 * len(days)))
    for day, morning, afternoon, has_odd, odd, has_night, night in zip(days, *[rolls] * 6, strict=True):
        due = [day + 4 * HOUR + morning * 2 // 3 * MINUTE]
        if in_icu(as_datetime(later := day + 15 * HOUR + afternoon * 2 // 3 * MINUTE)):
            due.append(later)
        if has_odd < 150:
            due.append(day + 9 * HOUR + odd * 7 // 2 * MINUTE)
        if has_night < 40:
            due.append(day + night * 2 // 3 * MINUTE)
        for time in sorted(due):
            if max(first + 5 * HOUR, times[-1] + 2 * HOUR) <= time <= last:
                times.append(time)
    return list(map(as_datetime, times))
