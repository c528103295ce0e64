"""Stops a run that has spent what it may."""

from __future__ import annotations

from ..sandbox.usage import Usage
from .results import Result


class Budget:
    """For the whole run: what it spent before a resume counts, on lost cases too."""

    def __init__(self, limit: float | None, earlier: Usage | None = None) -> None:
        self._limit = limit
        self._spent = earlier or Usage()
        self._unmetered: str | None = None

    def add(self, result: Result) -> None:
        if result.usage:
            self._spent += result.usage
        elif result.status == "graded":
            self._unmetered = result.case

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
