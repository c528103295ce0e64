"""A graded case in words that belong to no track. It is all that a report knows of a trace, besides the calls."""

from __future__ import annotations

from typing import Literal

from pydantic import BaseModel

FindingStatus = Literal["right", "wrong", "unsupported", "unreported", "unretrieved", "unchecked"]
"""`unsupported` is right, on evidence that does not show it. `unretrieved` is unreported, and in no call's result."""

MarkKind = Literal["cited", "evidence", "missed", "decoy"]
"""`missed` is evidence for a finding that the agent got wrong, left out or did not bear out."""


class Source(BaseModel, frozen=True):
    """A row, a passage of a note, or a call."""

    ref: str
    text: str = ""
    """The row in words."""
    quote: str | None = None
    remark: str | None = None
    """What is wrong with it, such as that no call returned it."""


class Mark(BaseModel, frozen=True):
    """Put on each row that holds `ref`, or on the call with that id. With a quote, only on those words."""

    kind: MarkKind
    ref: str
    quote: str | None = None
    finding: str
    why: str = ""


class ReviewedFinding(BaseModel, frozen=True):
    label: str
    meaning: str = ""
    decisive: bool = False
    status: FindingStatus
    expected: str | None = None
    """None if the gold does not say."""
    given: str | None = None
    """None if the agent did not say."""
    support: list[Source] = []
    cited: list[Source] = []


class Review(BaseModel, frozen=True):
    question: str
    expected: str
    given: str | None
    """Both as they should be printed. None if the agent gave no answer."""
    findings: list[ReviewedFinding] = []
    marks: list[Mark] = []
    rationale: str = ""
    notes: dict[str, str] = {}
    """Whatever else a reader needs, by title: the governing policy, say, or a query that gives the answer."""
