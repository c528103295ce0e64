"""How a lab or vital sign moves through an admission."""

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
    """Starts where the illness puts it and settles to the patient's usual level, unless points steer it."""

    usual: float
    on_arrival: float
    arrival: datetime
    recovers: float
    """Hours in which two thirds of the illness's effect wears off."""
    settles: float
    """Hours in which two thirds of the nearest point's pull fades, before the first and after the last."""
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
