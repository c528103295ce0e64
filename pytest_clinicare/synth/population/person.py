"""Defines the latent history of one synthetic patient, from which every table, note, signal and image is made."""

from __future__ import annotations

from bisect import bisect_right
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

Condition = Literal[
    "heart_failure",
    "atrial_fibrillation",
    "coronary_disease",
    "hypertension",
    "diabetes",
    "chronic_kidney_disease",
    "end_stage_kidney_disease",
    "copd",
    "cancer",
    "aortic_stenosis",
    "pacemaker",
]
Illness = Literal[
    "heart_failure",
    "atrial_fibrillation",
    "myocardial_infarction",
    "sepsis",
    "pneumonia",
    "copd",
    "gi_bleed",
    "stroke",
    "surgery",
    "chest_pain",
]
Drug = Literal[
    "amiodarone",
    "haloperidol",
    "ondansetron",
    "quetiapine",
    "levofloxacin",
    "azithromycin",
    "furosemide",
    "metoprolol",
    "lisinopril",
    "apixaban",
    "warfarin",
    "heparin",
    "vancomycin",
]
Rhythm = Literal["sinus", "fibrillation", "flutter", "paced"]


@dataclass(frozen=True)
class Period:
    start: datetime
    end: datetime

    def __contains__(self, at: datetime) -> bool:
        return self.start <= at < self.end


@dataclass(frozen=True)
class Curve:
    """A value that moves smoothly from each point in time to the next, and is flat before and after them."""

    times: tuple[datetime, ...] = (datetime.min,)
    values: tuple[float, ...] = (0.0,)

    @classmethod
    def through(cls, points: list[tuple[datetime, float]]) -> Curve:
        ordered = sorted(points)
        return cls(tuple(at for at, _ in ordered), tuple(value for _, value in ordered))

    def at(self, at: datetime) -> float:
        times, values = self.times, self.values
        after = bisect_right(times, at)
        if after == 0:
            return values[0]
        if after == len(times):
            return values[-1]
        share = (at - times[after - 1]) / (times[after] - times[after - 1])
        return values[after - 1] + (values[after] - values[after - 1]) * share * share * (3 - 2 * share)


@dataclass(frozen=True)
class Traits:
    """What is usual for one patient when well. The defaults are those of a healthy adult."""

    ejection_fraction: Curve = Curve(values=(60.0,))
    lv_diameter_cm: float = 4.6
    cardiothoracic_ratio: float = 0.46
    qrs_ms: float = 88.0
    """These three are at a normal ejection fraction. A lower one raises them."""
    wall_thickness_cm: float = 0.9
    heart_rate: float = 72.0
    pr_ms: float = 160.0
    qtc_ms: float = 410.0
    qrs_axis: float = 35.0
    mean_pressure: float = 88.0
    creatinine: float = 0.9
    """Before any chronic kidney disease."""
    potassium: float = 4.2
    sodium: float = 139.0
    hemoglobin: float = 13.5
    white_cells: float = 7.0
    platelets: float = 230.0
    nt_probnp: float = 120.0
    drug_sensitivity: float = 1.0
    """A multiple of the usual effect of a drug on QTc."""
    has_flutter: bool = False
    """Whether the episodes of atrial arrhythmia are flutter, not fibrillation."""
    phase: float = 0.0
    """In radians. It keeps the slow swings of different patients out of step."""


@dataclass(frozen=True)
class Insult:
    """How hard an illness strikes each system at its peak, from 0 to about 1."""

    congestion: float = 0.0
    effusion: float = 0.0
    consolidation: float = 0.0
    infection: float = 0.0
    shock: float = 0.0
    bleeding: float = 0.0
    ischemia: float = 0.0


@dataclass(frozen=True)
class DrugCourse:
    """One order of a drug. An order can have no dose that was given."""

    drug: Drug
    ordered: datetime
    stopped: datetime
    doses: tuple[datetime, ...]
    """When a dose was really given. The first can come many hours after the order."""


@dataclass
class IcuStay:
    stay_id: int
    unit: str
    period: Period
    invasive_ventilation: list[Period] = field(default_factory=list)
    noninvasive_ventilation: list[Period] = field(default_factory=list)
    vasopressors: list[Period] = field(default_factory=list)
    dialysis: list[Period] = field(default_factory=list)


@dataclass
class Admission:
    hadm_id: int
    period: Period
    """From admission to discharge, or to death."""
    ed_arrival: datetime | None
    kind: Literal["emergency", "urgent", "elective", "observation"]
    illness: Illness
    severity: float
    """How ill the patient is at the worst, from 0 to 1, leaving out the last hours before a death."""
    peak: datetime
    """When the patient is at the worst."""
    kidney_injury: float
    """The highest creatinine as a multiple of the patient's usual one. It is 1 with no injury."""
    died: bool
    icu_stays: list[IcuStay] = field(default_factory=list)
    drugs: list[DrugCourse] = field(default_factory=list)
    insult: Insult = Insult()
    course: Curve = Curve()
    """The share of the illness's full effect. It is 1 at the peak, and 0 well before and after the admission."""
    kidney_course: Curve = Curve()
    """The same for the kidney injury, which lags."""

    @property
    def arrival(self) -> datetime:
        return self.ed_arrival or self.period.start


@dataclass(frozen=True)
class Exam:
    """An ECG, a chest X-ray study or an echocardiogram."""

    study_id: int
    at: datetime
    admission: Admission | None
    """The admission, with its hours in the ED, in which it was done. It is None for a clinic's exam."""
    in_icu: bool


@dataclass
class Person:
    """One patient. Dates are shifted into the years 2110 to 2210, and ids are not in the order of time."""

    subject_id: int
    sex: Literal["F", "M"]
    born: datetime
    anchor_year: int
    death: datetime | None
    """The true time of death, which the tables hide if it is over a year after the last discharge."""
    height_cm: float
    weight_kg: float
    frailty: float
    """A standard normal score that raises every risk."""
    onsets: dict[Condition, datetime] = field(default_factory=dict)
    """When each chronic condition began, which can be before the record does or in the middle of it."""
    admissions: list[Admission] = field(default_factory=list)
    clinic_visits: list[datetime] = field(default_factory=list)
    ecgs: list[Exam] = field(default_factory=list)
    xrays: list[Exam] = field(default_factory=list)
    echos: list[Exam] = field(default_factory=list)
    """Each of these lists is in the order of time."""
    traits: Traits = Traits()
    arrhythmia: list[Period] = field(default_factory=list)
    """The episodes of atrial fibrillation or flutter. They can overlap, and a permanent one outlasts the record."""
    smoking: Literal["current", "former", "never"] = "never"
    lives_alone: bool = False

    def age(self, at: datetime) -> float:
        return (at - self.born).days / 365.25

    def has(self, condition: Condition, at: datetime) -> bool:
        return condition in self.onsets and self.onsets[condition] <= at


@dataclass(frozen=True)
class State:
    """A patient's true physiology at one moment, before any error of measurement."""

    severity: float
    ejection_fraction: float
    """Per cent."""
    lv_diameter_cm: float
    wall_thickness_cm: float
    cardiothoracic_ratio: float
    """As a PA film would show it."""
    rhythm: Rhythm
    heart_rate: float
    pr_ms: float
    qrs_ms: float
    qtc_ms: float
    """Corrected by Fridericia's formula. It includes the effect of drugs and potassium."""
    qrs_axis: float
    mean_pressure: float
    respiratory_rate: float
    temperature_c: float
    oxygen_saturation: float
    edema: float
    effusion: float
    consolidation: float
    """Each of these three runs from 0 to 1, and shows on a film from about 0.3."""
    intubated: bool
    creatinine: float
    urea: float
    potassium: float
    sodium: float
    bicarbonate: float
    magnesium: float
    hemoglobin: float
    white_cells: float
    platelets: float
    lactate: float
    troponin: float
    nt_probnp: float
