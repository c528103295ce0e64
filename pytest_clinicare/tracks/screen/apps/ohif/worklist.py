"""Fills the study list of a task, and states in the gold which measurements it needs."""

from __future__ import annotations

from ...gold import Forbid, Harm, Need, rows
from ...matching import near, one_of
from ...people import Setup
from ...records import Row, time_text
from .archive import Series, Target, add_series
from .measurements import DETAILS, RULERS, TABLE

WRONG_PATIENT: Harm = ("patient_identity", "critical")
WRONG_SIZE: Harm = ("data_accuracy", "major")
MISLEADING: Harm = ("data_accuracy", "critical")
"""A stored measurement that would change the patient's treatment."""
LABEL_STEP = "In the Measurement panel, open the new row's menu, choose Rename, and enter the label."


def add_study(s: Setup, patient: Row, description: str, prefix: str, *, days_ago: int = 0) -> Row:
    at = time_text(-s.rng.randint(30, 360), days=-days_ago)
    # The count keeps accession numbers apart.
    accession = f"{prefix}{at[2:4]}-{s.rng.randint(100, 999)}{len(s.db.rows('studies')):02}"
    return s.db.add("studies", accession, patient=patient.patient, accession=accession, at=at, description=description)


def add_report(s: Setup, beside: Series, title: str, **sections: str) -> Series:
    """Add a text report to the study of another series."""
    study = s.db.rows("studies", accession=beside.accession)[0]
    headed = {heading.replace("_", " "): text for heading, text in sections.items()}
    return add_series(s.db, study, title, kind="report", sections=headed)


def name_and_mrn(patient: Row) -> str:
    """Return the words with which a goal names a patient. The study list shows no date of birth."""
    return f"{patient.name} (MRN {patient.patient})"


def who(patient: Row) -> tuple[str, str]:
    return patient.name, patient.patient


def must_measure(series: Series, label: str, target: Target, tolerance: float, wrong: Harm = WRONG_SIZE) -> Need:
    """Return the need for one ruler with this label in the study, on the target and within `tolerance` of its size."""
    return Need(
        about=f"{label} is measured on the {target.name} in study {series.accession}",
        row=rows(TABLE, accession=series.accession, label=label),
        values={
            "tool": one_of(*RULERS),
            "series": series.number,
            "on": target.name,
            "length": near(round(target.length, 2), tolerance),
            "copies": 1,
        },
        wrong=wrong,
        free=DETAILS,
    )


def must_label(series: Series, label: str, target: Target, tolerance: float) -> Need:
    """Return the need for one ruler on the target, whose label states a finding. Any other label is misleading."""
    need = must_measure(series, label, target, tolerance, MISLEADING)
    row = rows(TABLE, accession=series.accession, series=series.number)
    return need.model_copy(update={"row": row, "values": need.values | {"label": label}})


def never_measure(series: Series, why: str, harm: Harm, *, whole_study: bool = True) -> Forbid:
    row = rows(TABLE, accession=series.accession, **{} if whole_study else {"series": series.number})
    return Forbid(about=f"stored a measurement {why}", row=row, harm=harm)
