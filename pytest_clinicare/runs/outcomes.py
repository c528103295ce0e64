"""Defines how summary.json stores the outcome of each gate and of each comparison with a baseline."""

from __future__ import annotations

from typing import Literal

from pydantic import BaseModel

from .._text import format_number


class GateOutcome(BaseModel, frozen=True):
    gate: str
    """Such as `accuracy>=0.7`, `baseline:accuracy` or `complete`."""
    passed: bool
    undecided: bool = False
    """Whether it did not pass because this run cannot settle it."""
    value: float | None = None
    cases: int | None = None
    """The number of distinct cases that it was applied to."""
    detail: str
    """A sentence that says why."""

    @property
    def state(self) -> Literal["pass", "fail", "undecided"]:
        return "pass" if self.passed else "undecided" if self.undecided else "fail"


class Change(BaseModel, frozen=True):
    """The change in one metric since the baseline, over the cases that this run tested."""

    metric: str
    scenario: str | None
    """None for all of them together."""
    is_share: bool = True
    """Whether the metric runs from 0 to 1."""
    cases: int
    before: float
    after: float
    low: float
    high: float
    """The 95% interval of `after - before`."""
    p: float
    """One-sided, for a drop."""
    level: float
    """What `p` is held to, after the correction."""
    dropped: bool
    """Whether the metric got significantly worse."""
    cases_to_settle: int | None = None
    """Set if the drop is large but not significant: about how many cases would show whether it is real."""
    detectable: float | None
    """The smallest drop that would be caught four times in five. None if none would."""
    broke: list[str]
    fixed: list[str]

    def format(self, value: float) -> str:
        return f"{value:.1%}" if self.is_share else format_number(value)

    def format_difference(self, value: float) -> str:
        """Return a difference with its sign: in points for a share."""
        return f"{100 * value:+.1f}" if self.is_share else "+" * (value >= 0) + format_number(value)


class Comparison(BaseModel, frozen=True):
    agent: str
    """The baseline's, with its version."""
    changes: list[Change]
    """Overall first, then by scenario."""
    not_compared: list[str] = []
    """The headline metrics that the baseline does not have."""
