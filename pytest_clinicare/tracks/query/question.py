"""A question about the database, with its gold."""

from __future__ import annotations

from typing import Any, Literal

from pydantic import BaseModel

INTENTS = ("demographics", "vitals", "medications", "cost", "labs", "diagnoses")
SCOPES = ("patient", "population")
CELLS = tuple(sorted(f"{intent}-{scope}" for intent in INTENTS for scope in SCOPES))
"""Each is a scenario of this track."""

AnswerValue = str | int | float | None
Rows = list[list[AnswerValue]]
"""Each has a cell for each column of the form. A time is `YYYY-MM-DD HH:MM:SS`, and a date `YYYY-MM-DD`."""
MistakeKind = Literal["code_lookup", "sql_logic", "misreading"]


class Column(BaseModel, frozen=True):
    name: str
    type: Literal["id", "code", "count", "number", "text", "time", "date"]
    decimals: int | None = None
    """The precision that a number is asked for."""
    unit: str | None = None


class Form(BaseModel, frozen=True):
    """The shape of an answer. The agent is shown it, so it is the same whether or not there is one."""

    columns: tuple[Column, ...]
    many: bool = False
    """Whether a list of rows is asked for, and not one."""
    ordered: bool = False


class MistakenQuery(BaseModel, frozen=True):
    """A likely mistake, as a query."""

    kind: MistakeKind
    about: str
    """What it does wrong, in a sentence that holds no patient data."""
    sql: str


class CompiledQuestion(BaseModel, frozen=True):
    """What a spec says. It is made with no look at the data."""

    text: str
    form: Form
    sql: str
    """Gives the answer's columns, rounded and ordered. No row means that the data cannot answer the question."""
    mistakes: list[MistakenQuery]


class Mistake(MistakenQuery, frozen=True):
    rows: Rows
    """What it gives, which is never the answer. Empty if it would lead an agent to abstain."""


class Question(BaseModel, frozen=True):
    spec: dict[str, Any]
    """The question in parts, from which `compile_spec` makes its text and query. It says nothing of the answer."""
    subject_id: int | None
    """None for a question about the population."""
    text: str
    form: Form
    sql: str
    rows: Rows
    """Empty if the data cannot answer it."""
    mistakes: list[Mistake] = []
    shape: str = ""
    """The same for questions whose queries differ only in their constants."""
    components: int = 0
