"""Defines the gold of an audit case: the right verdict and findings, and the rows that show each."""

from __future__ import annotations

from typing import Any

from pydantic import BaseModel

from .form import Field
from .scenario import Rubric, Shortcut
from .verdicts import Verdict


class Excerpt(BaseModel, frozen=True):
    ref: str
    text: str


class Rows(BaseModel):
    refs: list[str] = []
    excerpts: list[Excerpt] = []


class Witness(BaseModel):
    """A made-up record of something that is absent. A search that would not show it cannot show the absence."""

    about: str
    table: str
    rows: dict[str, list[dict[str, Any]]] = {}
    """The rows to add, by table, without their null columns."""
    route: str | None = None
    """The route, if the witness is a dose."""
    sentence: Excerpt | None = None
    """The text to add to a note, in place of rows."""


class Fact(BaseModel):
    """A finding, or one entry of a keyed finding."""

    name: str
    key: Any = None
    value: Any
    accept: list[Any] = []
    decisive: bool
    support: Rows
    any_row: bool = False
    """Whether the fact is only that such rows exist, whatever they record, so that a count of them shows it."""
    context: list[str] = []
    """The refs of other rows of the same event or search. Citing them is neither support nor a fault."""
    witnesses: list[Witness] = []
    decoys: dict[str, Rows] = {}

    @property
    def label(self) -> str:
        return self.name if self.key is None else f"{self.name}[{self.key}]"


class RuleOutcome(BaseModel):
    """The verdict and the facts that a scenario's rule found in one chart."""

    verdict: Verdict
    facts: list[Fact]
    described: dict[str, str]
    """The supporting and decoy rows in words, by ref."""


class Gold(RuleOutcome):
    """A rule's outcome with what the grader needs of the scenario, so that a stored run can be regraded."""

    form: dict[str, Field]
    shortcuts: dict[str, Shortcut]
    rubric: Rubric
    document: str
    sections: list[tuple[int, int]] = []
    """The first and last line of each governing section."""
