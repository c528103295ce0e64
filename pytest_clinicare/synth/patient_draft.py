"""Defines the records in which `Patient` and `Stay` store a scenario's calls until `render` turns them into rows."""

from __future__ import annotations

import fnmatch
import functools
from collections import defaultdict
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any, NamedTuple

from .clinical_catalog import ClinicalCatalog, Code, Exam, Item, Problem, Procedure
from .ids import IdGenerator
from .keyed_random import KeyedRandom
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
    specimen_comment: str | None = None


class Dose(NamedTuple):
    time: int
    """In seconds."""
    status: str = "Administered"
    tables: tuple[str, ...] = ("emar", "inputevents", "ed_pyxis")
    amount: float | None = None
    """How much was given, where it is not the dose that was ordered."""


@dataclass(frozen=True)
class MedicationOrder:
    """A medication order and its doses."""

    drug: str
    dose: float
    frequency: str
    ordered: datetime
    stop: datetime
    doses: tuple[Dose, ...]
    route: str | None = None
    """The route, where it is not the drug's usual one."""


@dataclass(frozen=True)
class IcuEvent:
    item: Item
    time: datetime
    value: float | str | None = None
    number: float | None = None
    minutes: float = 1
    rate: tuple[float, str] | None = None
    slows_after: float | None = None
    status: str = "FinishedRunning"
    category: str | None = None


@dataclass(frozen=True)
class ProviderOrder:
    time: datetime
    kind: str
    subtype: str | None
    details: dict[str, str] = field(default_factory=dict)
    canceled: datetime | None = None


@dataclass(frozen=True)
class Passage:
    """Text that a scenario put in a note, with the findings that it supports or the shortcut that it is a decoy for."""

    text: str
    supports: tuple[str, ...] = ()
    decoy: str | None = None
    section: str = "course"
    title: str | None = None
    under: str | None = None
    in_passing: bool = False


@dataclass(frozen=True)
class ImagingStudy:
    exam: Exam
    time: datetime
    ordered: datetime | None
    reported: bool
    indication: str
    technique: str
    findings: dict[str, str]
    impression: Passage
    addendum: tuple[datetime, Passage] | None = None
    read: datetime | None = None


@dataclass(frozen=True)
class CultureResult:
    specimen: str
    time: datetime
    reported: datetime
    organism: str | None
    panel: dict[str, str]
    comment: str | None = None


@dataclass(frozen=True)
class ClinicVisit:
    time: datetime
    labs: dict[str, float]
    routine: bool


@dataclass
class StayDraft:
    rng: KeyedRandom
    problem_key: str
    problem: Problem
    hadm_id: int
    ed_stay_id: int | None
    id_block: int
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
    units: list[tuple[datetime, datetime, str]] = field(default_factory=list)
    services: list[tuple[datetime, str]] = field(default_factory=list)
    side_problems: dict[str, datetime | None] = field(default_factory=dict)
    """When each began, or None for the background to choose."""
    bounds: list[tuple[str, datetime, datetime, float, float]] = field(default_factory=list)
    skips: list[tuple[str, datetime, datetime]] = field(default_factory=list)
    omitted: set[str] = field(default_factory=set)
    points: dict[str, list[Point]] = field(default_factory=lambda: defaultdict(list))
    results: list[LabResult] = field(default_factory=list)
    vitals: dict[datetime, dict[str, float | None]] = field(default_factory=dict)
    medications: list[MedicationOrder] = field(default_factory=list)
    dispensed: list[tuple[int, str]] = field(default_factory=list)
    """The time, in seconds, and the name of each drug that was taken from the ED's cabinet."""
    icu_events: list[IcuEvent] = field(default_factory=list)
    orders: list[ProviderOrder] = field(default_factory=list)
    studies: list[ImagingStudy] = field(default_factory=list)
    cultures: list[CultureResult] = field(default_factory=list)
    codes: list[Code] = field(default_factory=list)
    procedures: list[tuple[Procedure, datetime]] = field(default_factory=list)
    passages: list[Passage] = field(default_factory=list)
    addenda: list[tuple[datetime, Passage]] = field(default_factory=list)
    replaced: set[str] = field(default_factory=set)
    """The sections of the discharge summary that have only the scenario's text, and no background text."""

    @property
    def died(self) -> bool:
        return self.destination == "DIED"

    def copy(self) -> StayDraft:
        """Return a draft to which the background can be added, without changing this one."""
        containers: dict[str, Any] = {k: v.copy() for k, v in vars(self).items() if isinstance(v, list | dict | set)}
        return replace(self, **containers)

    def bounded(self, key: str, time: datetime, value: float) -> float:
        """Return the nearest value to this one that the scenario allows the background at that time."""
        for name, start, end, low, high in self.bounds:
            if name == key and start <= time <= end:
                value = min(high, max(low, value))
        return value

    def noise_scale(self, key: str) -> float:
        """Return the share of the usual noise that a lab or vital sign has. A trend with no bounds is kept quiet."""
        return 0.15 if self.points.get(key) and all(bound[0] != key for bound in self.bounds) else 1

    def may_skip(self, key: str) -> bool:
        """Return whether `skipped` is true of the key at any time."""
        return any(_matches(key, pattern) for pattern, _, _ in self.skips) if self.skips else False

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
    is_large: bool = False
    marital_status: str | None = None

    @property
    def words(self) -> dict[str, str]:
        """Return the values of the placeholders that depend on the patient's sex."""
        names = ("he", "He", "his", "His", "him", "Mr", "man")
        female = ("she", "She", "her", "Her", "her", "Ms.", "woman")
        male = ("he", "He", "his", "His", "him", "Mr.", "man")
        return dict(zip(names, female if self.sex == "F" else male, strict=True))
