"""What the gates and the baseline made of a run, as summary.json keeps it."""

from __future__ import annotations

from pydantic import BaseModel


class GateOutcome(BaseModel, frozen=True):
    gate: str
    """Such as `accuracy>=0.7`, `baseline:accuracy` or `complete`."""
    passed: bool
    value: float | None = None
    detail: str
    """A sentence that says why."""


class Change(BaseModel, frozen=True):
    """In one metric since the baseline, over the cases of this run."""

    metric: str
    scenario: str | None
    """None for all of them together."""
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
    detectable: float | None
    """The smallest drop that would be caught four times in five. None if none would."""
    broke: list[str]
    fixed: list[str]


class Comparison(BaseModel, frozen=True):
    agent: str
    """The baseline's, with its version."""
    changes: list[Change]
    """Overall first, then by scenario."""
