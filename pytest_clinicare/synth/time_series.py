"""Models the level of a lab or vital sign over the course of an admission."""

from __future__ import annotations

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

Point = tuple[datetime, float]
HOUR = timedelta(hours=1)


@dataclass(frozen=True)
class TimeSeries:
    """A level that starts at `on_arrival` and decays toward `usual`. Between `points`, it is interpolated linearly."""

    usual: float
    on_arrival: float
    arrival: datetime
    recovers: float
    """The time constant, in hours, of the decay from `on_arrival` to `usual`."""
    settles: float
    """The time constant, in hours, with which a point's effect fades before the first point and after the last."""
    points: Sequence[Point] = ()

    def at(self, time: datetime) -> float:
        for (start, first), (end, second) in itertools.pairwise(self.points):
            if start <= time <= end and start < end:
                return first + (second - first) * ((time - start) / (end - start))
        if not self.points:
            return self._without_points(time)
        nearest, value = self.points[0] if time < self.points[0][0] else self.points[-1]
        weight = math.exp(-abs(time - nearest) / HOUR / self.settles)
        return weight * value + (1 - weight) * self._without_points(time)

    def _without_points(self, time: datetime) -> float:
        hours = max(0.0, (time - self.arrival) / HOUR)
        return self.usual + (self.on_arrival - self.usual) * math.exp(-hours / self.recovers)
