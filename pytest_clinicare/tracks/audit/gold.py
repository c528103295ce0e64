"""Defines the gold of an audit case: the right verdict and findings, and the rows that show each."""

from __future__ import annotations

from typing import Any

from pydantic import BaseModel

from .form import Field
from .scenario import Rubric, Shortcut
from .verdicts import Verdict


class Excerpt(BaseModel, frozen=True):
    """A sentence or passage of a note."""

    ref: str
    text: str
    key: tuple[str, ...] = ()
    """The words in it that state the fact: those that were marked, or that the rule's last pattern matched."""
    topic: tuple[str, ...] = ()
    """The matches of the rule's earlier patterns."""
    around: tuple[str, str] | None = None
    """For an entry of a word or three, the words before and after it, which tell it from the same words elsewhere."""
    section: str | None = None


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
    dose: str | None = None
    """The amount that emar_detail would show, if the rule tests it."""
    sentence: Excerpt | None = None
    """The text to add to a note, in place of rows."""
    section: str | None = None
    """The section that the sentence ends. If it is not given, the sentence could be in any."""
    term: str | None = None
    """A drug, item or code. If given, the witness counts only where the policy names it."""
    tested: list[str] = []
    """The columns whose numbers make it a hit. A call must show them, or filter on them."""
    changes: dict[str, Any] = {}
    """In place of adding a row: the columns to change in the chart's own rows, whose refs `rows` has."""


class Fact(BaseModel):
    """A finding, or one entry of a keyed finding."""

    name: str
    key: Any = None
    value: Any
    accept: list[Any] = []
    decisive: bool
    routes: list[str] = []
    """If any, the fact is decisive only on these routes to the verdict, and any one whole route is enough."""
    support: Rows
    any_row: bool = False
    """Whether the fact is only that such rows exist, whatever they record, so that a count of them shows it."""
    is_given: bool = False
    """Whether it rests on doses that emar shows as given, so that their status must have been read."""
    in_row: bool = False
    """Whether the value stands in a supporting row, so that citing the row's ref unread does not show it."""
    must_see: dict[str, dict[str, dict[str, Any]]] = {}
    """What makes its rows count, such as their time, and by table, changes to them that some call must notice."""
    context: list[str] = []
    """The refs of other rows of the same event or search. Citing them is neither support nor a fault."""
    context_excerpts: list[Excerpt] = []
    witnesses: list[Witness] = []
    """For an absence, records of the thing. For a result that was picked from a window, others that would have been."""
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
    passages: list[str] = []
    """A phrase from each line of the policy that the rule cited for its verdict."""


class DecidingLines(BaseModel):
    """The lines of one document that give a case its verdict, and that define each finding that applies."""

    verdict_lines: list[int] = []
    finding_lines: dict[str, list[int]] = {}


class Gold(RuleOutcome, DecidingLines):
    """A rule's outcome with what the grader needs of the scenario, so that a stored run can be regraded."""

    form: dict[str, Field]
    shortcuts: dict[str, Shortcut]
    rubric: Rubric
    document: str
    sections: list[tuple[int, int]] = []
    """The first and last line of each governing section."""
    related: dict[str, DecidingLines] = {}
    """The policy's definitions and amendments, by name."""
    sources: dict[str, list[str]] = {}
    """The tables that can show each finding which does not apply."""

    @property
    def governing(self) -> dict[str, DecidingLines]:
        """Return every document that an answer may rest on, the policy first."""
        return {self.document: self, **self.related}
