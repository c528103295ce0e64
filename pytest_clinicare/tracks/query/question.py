"""Defines the data models for a query-track question, its correct answer and its likely wrong answers."""

from __future__ import annotations

from typing import Any, Literal

from pydantic import BaseModel

INTENTS = ("demographics", "vitals", "medications", "cost", "labs", "diagnoses")
SCOPES = ("patient", "population")
SCENARIOS = tuple(sorted(f"{intent}-{scope}" for intent in INTENTS for scope in SCOPES))
"""The names of this track's scenarios: one for each pair of an intent and a scope."""

AnswerValue = str | int | float | None
Rows = list[list[AnswerValue]]
"""An answer's rows, with a value for each column. A time is `YYYY-MM-DD HH:MM:SS`, and a date `YYYY-MM-DD`."""
MistakeKind = Literal["code_lookup", "sql_logic", "misreading"]


class Column(BaseModel, frozen=True):
    name: str
    type: Literal["id", "code", "count", "number", "text", "time", "date"]
    decimals: int | None = None
    """The number of decimal places that the question asks for."""
    unit: str | None = None


class Form(BaseModel, frozen=True):
    """The shape of an answer. The agent sees it, so it must not reveal whether the question is answerable."""

    columns: tuple[Column, ...]
    many: bool = False
    """Whether the question asks for a list of rows rather than one row."""
    ordered: bool = False


class MistakenQuery(BaseModel, frozen=True):
    """A query that makes one likely mistake."""

    kind: MistakeKind
    about: str
    """A sentence that describes the mistake and holds no patient data."""
    sql: str


class CompiledQuestion(BaseModel, frozen=True):
    """The text and queries that a spec compiles to. They do not depend on the data."""

    text: str
    form: Form
    sql: str
    """The reference query, with rounding and ordering. It returns no rows if the question is unanswerable."""
    mistakes: list[MistakenQuery]


class Mistake(MistakenQuery, frozen=True):
    """A mistaken query with its result."""

    rows: Rows
    """The query's result, which always differs from the correct answer. An empty one would make an agent abstain."""


class Question(BaseModel, frozen=True):
    spec: dict[str, Any]
    """The structured question that `compile_spec` turns into text and SQL. It does not reveal the answer."""
    subject_id: int | None
    """The patient, or None for a question about the population."""
    text: str
    form: Form
    sql: str
    rows: Rows
    """The correct answer, which is empty if the question is unanswerable."""
    mistakes: list[Mistake] = []
    shape: str = ""
    """A hash that is the same for questions whose queries differ only in their constants."""
    components: int = 0
