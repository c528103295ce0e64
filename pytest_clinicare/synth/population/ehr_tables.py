"""Writes a population's hosp and icu tables, in the layout of MIMIC-IV."""

from __future__ import annotations

import itertools
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from pytest_clinicare.ehr.schema import TABLES

from .ehr_chart import Chart
from .ehr_diagnoses import add_diagnoses, diagnosis_dictionary
from .ehr_drugs import add_drugs
from .ehr_flowsheet import add_flowsheet
from .ehr_icu_support import add_icu_support
from .ehr_items import icu_dictionary, lab_dictionary
from .ehr_labs import add_labs
from .ehr_visits import add_admissions, add_clinic_measurements, add_patient
from .files import write_table
from .person import Person

_PATIENT_TABLES = (
    *("patients", "admissions", "transfers", "diagnoses_icd", "labevents", "prescriptions", "emar", "omr"),
    *("icustays", "chartevents", "procedureevents", "inputevents", "outputevents"),
)
_PARTS = (
    *(add_patient, add_admissions, add_clinic_measurements, add_diagnoses),
    *(add_labs, add_drugs, add_flowsheet, add_icu_support),
)


def write_ehr(people: Sequence[Person], seed: int, package: Path) -> None:
    """Write the tables into the package's mimic-iv folder. A patient's rows are together, and in no order."""
    tables: dict[str, list[list[object]]] = defaultdict(list)
    serial_numbers = itertools.count(1)
    for person in people:
        chart = Chart(person, seed, serial_numbers)
        for add_part in _PARTS:
            add_part(chart)
        for name, rows in chart.rows.items():
            chart.random.shuffle(rows)
            tables[name] += rows
    for labevent_id, row in enumerate(tables["labevents"], start=1):
        row.insert(0, labevent_id)
    dictionaries = {
        "d_labitems": lab_dictionary(),
        "d_items": icu_dictionary(),
        "d_icd_diagnoses": diagnosis_dictionary(),
    }
    for name, rows in ({name: tables[name] for name in _PATIENT_TABLES} | dictionaries).items():
        table = TABLES[name]
        write_table(package / "mimic-iv" / table.module / f"{table.file}.csv.gz", list(table.columns), rows)
