"""Defines the records in which `Patient` and `Stay` store a scenario's calls until `render` turns them into rows."""

from __future__ import annotations

import fnmatch
import functools
from collections import defaultdict
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, NamedTuple

from .clinical_catalog import ClinicalCatalog, Code, Exam, Item, Problem, Procedure
from .keyed_random import IdGenerator, KeyedRandom
from .time_series import Point

_matches = functools.cache(fnmatch.fnmatchcase)


class IcuStay(NamedTuple):
    stay_id: int
    start: datetime
    end: datetime
    unit: str


@dataclass(frozen=True)
class LabResult:
    lab: str
    time: datetime
    value: float | str | None
    comment: str | None = None
    reported: datetime | None = None
    alone: bool = False
    attached: bool = True


@dataclass(frozen=True)
class Dose:
    time: datetime
    status: str = "Administered"
    tables: tuple[str, ...] = ("emar", "inputevents")


@dataclass(frozen=True)
class MedicationOrder:
    """A medication order and its doses."""

    drug: str
    dose: float
    frequency: str
    ordered: datetime
    stop: datetime
    doses: tuple[Dose, ...]


@dataclass(frozen=True)
class IcuEvent:
    item: Item
    time: datetime
    value: float | str | None = None
    number: float | None = None
    minutes: float = 1
    rate: tuple[float, str] | None = None
    slows_after: float | None = None


@dataclass(frozen=True)
class ProviderOrder:
    time: datetime
    kind: str
    subtype: str | None
    details: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Passage:
    """Text that a scenario put in a note, with the findings that it supports or the shortcut that it is a decoy for."""

    text: str
    supports: tuple[str, ...] = ()
    decoy: str | None = None
    section: str = "course"
    title: str | None = None


@dataclass(frozen=True)
class ImagingStudy:
    exam: Exam
    time: datetime
    ordered: datetime | None
    reported: bool
    indication: str
    findings: dict[str, str]
    impression: Passage


@dataclass(frozen=True)
class CultureResult:
    specimen: str
    time: datetime
    reported: datetime
    organism: str | None
    panel: dict[str, str]


@dataclass(frozen=True)
class ClinicVisit:
    time: datetime
    labs: dict[str, float]
    routine: bool


@dataclass
class StayDraft:
    rng: KeyedRandom
    problem: Problem
    hadm_id: int
    ed_stay_id: int | None
    arrival: datetime
    start: datetime
    end: datetime
    route: str
    kind: str
    destination: str
    words: dict[str, str]
    """The value of each placeholder in this admission's notes."""
    background: bool = False
    icu: list[IcuStay] = field(default_factory=list)
    skips: list[tuple[str, datetime, datetime]] = field(default_factory=list)
    omitted: set[str] = field(default_factory=set)
    points: dict[str, list[Point]] = field(default_factory=lambda: defaultdict(list))
    results: list[LabResult] = field(default_factory=list)
    vitals: dict[datetime, dict[str, float | None]] = field(default_factory=dict)
    medications: list[MedicationOrder] = field(default_factory=list)
    icu_events: list[IcuEvent] = field(default_factory=list)
    orders: list[ProviderOrder] = field(default_factory=list)
    studies: list[ImagingStudy] = field(default_factory=list)
    cultures: list[CultureResult] = field(default_factory=list)
    codes: list[Code] = field(default_factory=list)
    procedures: list[tuple[Procedure, datetime]] = field(default_factory=list)
    passages: list[Passage] = field(default_factory=list)
    replaced: set[str] = field(default_factory=set)
    """The sections of the discharge summary that have only the scenario's text, and no background text."""

    @property
    def died(self) -> bool:
        return self.destination == "DIED"

    def icu_at(self, time: datetime) -> IcuStay | None:
        for stay in self.icu:
            if stay.start <= time <= stay.end:
                return stay
        return None

    def skipped(self, key: str, time: datetime | None = None) -> bool:
        """Return whether the background must omit `key` at `time`, or throughout the admission if `time` is None."""
        first, last = (time, time) if time else (self.start, self.end)
        for pattern, start, end in self.skips:  # noqa: SIM110 (a generator costs four times as much)
            if start <= first and last <= end and _matches(key, pattern):
                return True
        return False


@dataclass
class PatientDraft:
    catalog: ClinicalCatalog
    rng: KeyedRandom
    ids: IdGenerator
    subject_id: int
    today: datetime
    sex: str
    age: int
    weight: float
    icd_version: int
    wanted: list[str] = field(default_factory=list)
    unwanted: set[str] = field(default_factory=set)
    usual: dict[str, float] = field(default_factory=dict)
    takes: dict[str, float | None] = field(default_factory=dict)
    avoids: list[str] = field(default_factory=list)
    stays: list[StayDraft] = field(default_factory=list)
    visits: list[ClinicVisit] = field(default_factory=list)
    rows: list[tuple[str, dict[str, Any]]] = field(default_factory=list)
    has_history: bool = False

    @property
    def words(self) -> dict[str, str]:
        """Return the values of the placeholders that depend on the patient's sex."""
        names = ("he", "He", "his", "His", "him", "Mr", "man")
        female = ("she", "She", "her", "Her", "her", "Ms.", "woman")
        male = ("he", "He", "his", "His", "him", "Mr.", "man")
        return dict(zip(names, female if self.sex == "F" else male, strict=True))
