"""Defines `CaseView`: what a track tells the reports about one attempt, beside its calls."""

from __future__ import annotations

from typing import Literal

from pydantic import BaseModel

FindingStatus = Literal["right", "wrong", "unsupported", "unreported", "unretrieved", "unchecked"]
"""`unsupported` is right, on evidence that does not show it. `unretrieved` is unreported, and in no call's result."""

MarkKind = Literal["cited", "evidence", "missed", "decoy"]
"""`missed` is evidence for a finding that the agent got wrong, left out or did not bear out."""


class Evidence(BaseModel, frozen=True):
    """A row, a passage of a note, or a call."""

    ref: str
    text: str = ""
    """The row in words."""
    quote: str | None = None
    remark: str | None = None
    """What is wrong with it, such as that no call returned it."""


class Mark(BaseModel, frozen=True):
    """A label for each row that holds `ref`, or for the call with that id. With a quote, it is on those words."""

    kind: MarkKind
    ref: str
    quote: str | None = None
    finding: str
    why: str = ""


class FindingView(BaseModel, frozen=True):
    label: str
    meaning: str = ""
    decisive: bool = False
    status: FindingStatus
    expected: str | None = None
    """None if the gold does not say."""
    given: str | None = None
    """None if the agent did not say."""
    support: list[Evidence] = []
    cited: list[Evidence] = []


class Frame(BaseModel, frozen=True):
    """One picture of a filmstrip: the screen as the agent last saw it, and what it then did."""

    image: str | None
    """The name of an attachment."""
    caption: str
    points: list[tuple[float, float]] = []
    """Where the pointer went, as shares of the picture's width and height."""
    faults: list[str] = []
    """The violations that this action caused."""


class CaseView(BaseModel, frozen=True):
    """What the terminal and the HTML report show of one attempt."""

    expected: str | None = None
    given: str | None = None
    """The two answers as they should be printed. By default, they are those of the result."""
    findings: list[FindingView] = []
    marks: list[Mark] = []
    rationale: str = ""
    notes: dict[str, str] = {}
    """Whatever else a reader needs, by title: the governing policy, say, or a query that gives the answer."""
    listings: dict[str, str] = {}
    """Texts whose lines and spacing matter, by title, such as a program."""
    filmstrip: list[Frame] = []
