"""Defines the latent history of one synthetic patient, from which every table, note, signal and image is made."""

from __future__ import annotations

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
    """How ill the patient is at the worst, from 0 to 1."""
    peak: datetime
    """When the patient is at the worst."""
    kidney_injury: float
    """The highest creatinine as a multiple of the patient's usual one. It is 1 with no injury."""
    died: bool
    icu_stays: list[IcuStay] = field(default_factory=list)
    drugs: list[DrugCourse] = field(default_factory=list)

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
