"""Writes the line that says how far a run has come: cases done, the running score, spend and time left."""

from __future__ import annotations

import time
from collections.abc import Iterable

from ..runs.results import Result
from ..sandbox.usage import Usage


class Progress:
    """Counts the results of a run as they come."""

    def __init__(self, total: int, reused: Iterable[Result], lost_usage: Usage | None = None) -> None:
        self.total = total
        self._done = self._correct = self._checked = self._defect_free = self._untested = 0
        self._usage = lost_usage or Usage()
        for result in reused:
            self.add(result)
        self._reused, self._started = self._done, time.monotonic()

    def add(self, result: Result) -> None:
        self._done += 1
        self._usage = self._usage + result.usage if result.usage else self._usage
        if result.status == "infra_error":
            self._untested += 1
        else:
            self._correct += result.correct
            self._checked += result.checked
            self._defect_free += result.defect_free

    def line(self) -> str:
        tested, usage = self._done - self._untested, self._usage
        parts = [
            f"{self._done}/{self.total} done",
            tested and f"{self._correct / tested:.1%} right",
            self._checked and f"{self._defect_free / self._checked:.1%} defect-free",
            self._untested and f"{self._untested} not tested",
            f"cost {usage.cost:,.2f}" if usage.cost else usage.tokens and f"{usage.tokens:,} tokens",
            self._time_left(),
        ]
        return f"clinicare: {', '.join(str(part) for part in parts if part)}"

    def _time_left(self) -> str | None:
        if not (fresh := self._done - self._reused) or self._done >= self.total:
            return None
        seconds = (time.monotonic() - self._started) / fresh * (self.total - self._done)
        if seconds < 100:
            return f"about {max(1, round(seconds))} s left"
        return f"about {seconds / 60:.0f} min left" if seconds < 6000 else f"about {seconds / 3600:.1f} h left"
