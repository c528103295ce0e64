"""Follows episodes, vital signs, urine and creatinine over time."""

from functools import cache
from itertools import groupby, pairwise
from math import nan
from statistics import fmean
from types import SimpleNamespace

import numpy as np
from readers import (
    DAY,
    HOUR,
    Period,
    between,
    labs,
    lowest,
    procedures,
    rounded,
    stays_by,
    urine,
    vasopressors,
    vitals,
    weights,
)


def episodes(periods, gap=HOUR):
    merged = []
    for period in sorted(periods, key=lambda p: p.start):
        if merged and period.start - merged[-1].end <= gap:
            merged[-1] = Period(merged[-1].start, max(merged[-1].end, period.end))
        else:
            merged.append(Period(period.start, period.end))
    return merged


def stay_episodes(kind, stay):
    return episodes((vasopressors() if kind == "vasopressor" else procedures(kind))[stay.stay_id])


def all_episodes(kind, row, key="subject_id"):
    return sorted(e for stay in stays_by(key)[getattr(row, key)] for e in stay_episodes(kind, stay))


def averaged(readings):
    return [(time, fmean(r.value for r in group)) for time, group in groupby(readings, lambda r: r.time)]


def standing(points, limit):
    """Periods for which each (time, value) stands: until the next, for at most the limit."""
    return [
        Period(time, min(time + limit, points[i + 1][0]) if i + 1 < len(points) else time + limit, value)
        for i, (time, value) in enumerate(points)
    ]


def steps(sign, stay):
    return standing(
        averaged(between(vitals(sign)[stay.stay_id], end=stay.day_end)), (6 if sign == "temperature" else 3) * HOUR
    )


def slices(start, end, **signals):
    """Cuts a window wherever a signal changes; each has the sum of its running periods, or None."""
    if end <= start:
        return []
    signals = {
        name: [(max(p.start, start), min(p.end, end), p.value) for p in periods if p.start < end and p.end > start]
        for name, periods in signals.items()
    }
    cuts = sorted({start, end, *(time for periods in signals.values() for p in periods for time in p[:2])})
    position = {time: i for i, time in enumerate(cuts)}
    parts = [dict.fromkeys(signals) | {"start": a, "end": b} for a, b in pairwise(cuts)]
    for name, periods in signals.items():
        for a, b, value in periods:
            for part in parts[position[a] : position[b]]:
                part[name] = (part[name] or 0) + value
    return [SimpleNamespace(**part) for part in parts]


def hours(periods):
    return sum((p.end - p.start) / HOUR for p in periods)


def time_mean(parts, name):
    parts = [p for p in parts if getattr(p, name) is not None]
    return sum(getattr(p, name) * hours([p]) for p in parts) / hours(parts) if parts else None


def spells(parts, at_least=0):
    return [s for s in episodes(parts, 0 * HOUR) if s.end - s.start >= at_least * HOUR]


def peak_dose(infusions, start, end):
    return max((p.dose or 0 for p in slices(start, end, dose=infusions)), default=0)


@cache
def collections(stay):
    entries = [r for r in urine()[stay.stay_id] if r.time > stay.intime]
    return [(time, sum(r.value for r in group)) for time, group in groupby(entries, lambda r: r.time)]


@cache
def urine_curve(stay):
    return np.array([0, *((time - stay.intime) / HOUR for time, _ in collections(stay))]), np.cumsum(
        [0, *(volume for _, volume in collections(stay))]
    )


def urine_rate(stay, start, length, weight=None):
    formed = np.interp(
        [(start - stay.intime) / HOUR, (start + length * HOUR - stay.intime) / HOUR],
        *urine_curve(stay),
        left=nan,
        right=nan,
    )
    return float(formed[1] - formed[0]) / length / (weight or weights().get(stay.stay_id, nan))


def earlier(results, result, days):
    return [r for r in between(results, result.time - days * DAY, result.time) if r.time < result.time]


def has_risen(result, low):
    return low is not None and rounded(result.value - low) >= 0.3


def is_multiple(result, low, factor):
    return low is not None and rounded(result.value / low) >= factor


def is_raised(result, baseline):
    return has_risen(result, baseline.value) or is_multiple(result, baseline.value, 1.5)


def stage(result, reference, recent_low):
    if not (has_risen(result, recent_low) or is_multiple(result, reference, 1.5)):
        return 0
    return (
        3
        if is_multiple(result, reference, 3) or rounded(result.value) >= 4
        else 2
        if is_multiple(result, reference, 2)
        else 1
    )


def week_low(result):
    return min(
        earlier(labs("creatinine")[result.subject_id], result, 7),
        key=lambda r: (rounded(r.value), -r.time.value),
        default=None,
    )


def two_day_low(result):
    return lowest(earlier(labs("creatinine")[result.subject_id], result, 2))


def kdigo(result):
    low = week_low(result)
    return stage(result, low.value, two_day_low(result)) if low else 0
