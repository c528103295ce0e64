"""Tracks a run's cost against --clinicare-budget, and says when to stop."""

from __future__ import annotations

import math

from ..sandbox.usage import Usage
from .results import Result


class Budget:
    """The budget of a whole run. What it spent before a resume counts, on lost cases too."""

    def __init__(self, limit: float | None, earlier: Usage | None = None) -> None:
        self._limit = limit
        self._spent = earlier or Usage()
        self._unmetered: str | None = None
        self._costs: list[float] = []

    def add(self, result: Result) -> None:
        if result.usage:
            self._spent += result.usage
            self._costs += [] if result.usage.cost is None else [result.usage.cost]
        elif result.status == "graded":
            self._unmetered = result.case

    @property
    def cases_left(self) -> float:
        """About how many more cases the budget pays for. It is 1 until a case has shown what one costs."""
        if self._limit is None or (self._costs and not any(self._costs)):
            return math.inf
        return (self._limit - (self._spent.cost or 0)) * len(self._costs) / sum(self._costs) if self._costs else 1

    @property
    def reason_to_stop(self) -> str | None:
        spent = self._spent
        if self._limit is None:
            return None
        if self._unmetered:
            return f"The budget cannot be kept, since the agent reported no usage for {self._unmetered}."
        if spent.cost is None and spent.tokens:
            return "The budget cannot be kept, since the agent's tokens have no price (--clinicare-price)."
        if (spent.cost or 0) >= self._limit:
            return f"The budget of {self._limit:g} is spent ({spent.cost:.4g}). Raise --clinicare-budget to go on."
        return None
