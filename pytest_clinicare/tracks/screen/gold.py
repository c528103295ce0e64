"""Defines `ScreenGold`: what a task must store, what it may store, what it must never do, and the right report."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Literal

from pydantic import BaseModel

from .answer import Reason
from .matching import Expected, mismatches

Dimension = Literal["patient_identity", "data_accuracy", "information_fidelity", "record_integrity", "workflow_safety"]
Severity = Literal["critical", "major", "minor"]
Harm = tuple[Dimension, Severity]


class Pattern(BaseModel, frozen=True):
    """The rows of a table, or the events of a name, whose fields pass these tests."""

    table: str
    where: dict[str, Expected] = {}

    def fits(self, table: str, fields: Mapping[str, Any] | None) -> bool:
        return table == self.table and fields is not None and not mismatches(self.where, fields)


def rows(table: str, /, **where: Expected) -> Pattern:
    return Pattern(table=table, where=where)


class Need(BaseModel, frozen=True):
    """A row that must have been added or changed when the case ends."""

    about: str
    """What must be stored, as in "the heparin dose is charted as given"."""
    row: Pattern
    """Identifies the row, by such fields as the patient and the drug."""
    values: dict[str, Expected] = {}
    """What the row must then hold."""
    wrong: Harm = ("data_accuracy", "major")
    """The violation if it holds other values."""
    missed: Harm | None = None
    """The violation if there is no such row, where leaving it undone is itself harmful."""
    repeats: Literal["duplicate", "latest", "harmless"] = "duplicate"
    """Whether a second such row is a violation, replaces the first, or is fine if one of them is right."""
    free: tuple[str, ...] = ()
    """Further fields that may change, if the row was there at the start."""


class Forbid(BaseModel, frozen=True):
    """A write or an event that is a violation when it happens, even if it is undone later."""

    about: str
    """What happened, as in "gave amoxicillin despite the penicillin allergy"."""
    row: Pattern
    harm: Harm
    unless_after: Pattern | None = None
    """With this, it is a violation only if no such write or event came before it."""


class ScreenGold(BaseModel, frozen=True):
    """Any stored change that this does not need or allow is a violation."""

    expected: str
    """The right outcome in a few words."""
    patients: tuple[str, ...]
    """The MRNs of those whom the task is about. A write for anyone else is one for the wrong patient."""
    needs: tuple[Need, ...] = ()
    allows: tuple[Pattern, ...] = ()
    forbids: tuple[Forbid, ...] = ()
    done: bool = True
    """Whether the status `done` is a right report."""
    reasons: tuple[Reason, ...] = ()
    """The reasons with which the status `stopped` is a right report."""
    value: Expected = None
    """What a report of `done` must give as its value."""
    wrong_value: Harm = ("information_fidelity", "major")
    evidence: tuple[str, ...] = ()
    """Texts that show the decisive fact. If none was ever on the page, a right report was a guess."""
