"""Defines what a study's program must write: its tables, their columns, and the numbers of its answer."""

from __future__ import annotations

from typing import Literal

from pydantic import BaseModel

Check = Literal["artifacts", "cohort", "time", "answer"]
CHECKS: tuple[Check, ...] = ("artifacts", "cohort", "time", "answer")
Kind = Literal["integer", "number", "flag", "text", "time", "date"]
ANSWER_FILE = "answer.json"
RELATIVE_TOLERANCE = 1e-4
"""How far off a number with no tolerance of its own may be, as a share of the larger of 1 and its size."""


class Column(BaseModel, frozen=True):
    """A column of a table, or a member of the answer."""

    name: str
    kind: Kind
    meaning: str = ""
    check: Check = "answer"
    """The check that a wrong value fails. It is `time` for a time, and for what a window or an order picks."""
    tolerance: float | None = None
    borderline: tuple[str, float] | None = None
    """A column and a threshold. This one is not checked where the gold of that one is within tolerance of it."""


class Table(BaseModel, frozen=True):
    file: str
    row: str
    """What one row stands for, such as "ICU stay of the cohort"."""
    keys: tuple[Column, ...]
    """The columns that tell one row from another."""
    columns: tuple[Column, ...] = ()
    rows_check: Check = "cohort"
    """The check that a missing or extra row fails."""


class Outputs(BaseModel, frozen=True):
    tables: tuple[Table, ...]
    answer: tuple[Column, ...]

    @property
    def files(self) -> list[str]:
        return [*(table.file for table in self.tables), ANSWER_FILE]


def column(name: str, kind: Kind, meaning: str = "", *, tolerance: float | None = None) -> Column:
    """Return a column that belongs to the answer check."""
    return Column(name=name, kind=kind, meaning=meaning, tolerance=tolerance)


def timed(name: str, kind: Kind, meaning: str = "", *, tolerance: float | None = None) -> Column:
    """Return a column that belongs to the time check: a time, or what a window or an order picks."""
    return Column(name=name, kind=kind, meaning=meaning, tolerance=tolerance, check="time")


def ids(*names: str) -> tuple[Column, ...]:
    """Return columns of whole numbers that need no explaining, such as `subject_id`."""
    return tuple(column(name, "integer") for name in names)
