"""Converts a `Patient` into rows of MIMIC's tables, adding background data to what the scenario specified."""

from __future__ import annotations

import itertools
from dataclasses import dataclass

from .._errors import SetupError
from ..ehr.schema import TABLES, Row
from .clinical_catalog import ClinicalCatalog, Code
from .discharge_summary import write_discharge_summary
from .encounters import write_admission, write_clinic_visit, write_patient
from .icu import write_icu
from .imaging_and_cultures import plan_workup, write_imaging_and_cultures
from .labs import write_clinic_labs, write_labs
from .medications import plan_medications, write_medications
from .patient import Patient
from .patient_draft import Passage
from .patient_profile import build_profile
from .row_collector import CAREGIVERS, PROVIDERS, AdmissionWriter, RowCollector
from .vitals import write_vitals

_STEPS = (
    *(plan_workup, plan_medications),
    *(write_admission, write_icu, write_vitals, write_labs, write_medications, write_imaging_and_cultures),
    write_discharge_summary,
)


@dataclass(frozen=True)
class RenderedChart:
    subject_id: int
    rows: dict[str, list[Row]]
    passages: list[tuple[str, Passage]]
    """The scenario's passages and the imaging impressions, each with the note_id of its note."""


def render(patient: Patient) -> RenderedChart:
    draft = patient._draft
    if not draft.has_history:
        patient.history()
    stays = sorted(draft.stays, key=lambda stay: stay.start)
    for first, second in itertools.pairwise(stays):
        if first.died or second.arrival < first.end:
            raise SetupError(
                f"The admission of {second.arrival} begins before that of {first.start} ends, or after death."
            )
    collector = RowCollector(draft, build_profile(draft))
    write_patient(collector)
    for stay in stays:
        stay.words["complaint"] = stay.rng.fill_template(stay.problem.complaints, stay.words)
        writer = AdmissionWriter(collector, stay)
        for step in _STEPS:
            step(writer)
    for visit in draft.visits:
        write_clinic_visit(collector, visit)
        write_clinic_labs(collector, visit)
    for table, row in draft.rows:
        collector.add(table, dict(row))
    collector.assign_ids()
    passages = [(note["note_id"], passage) for note, passage in collector.passages if "note_id" in note]
    return RenderedChart(
        draft.subject_id, {name: rows for name, rows in collector.rows.items() if name in TABLES}, passages
    )


def dictionary_tables(catalog: ClinicalCatalog) -> dict[str, list[Row]]:
    """Return the dictionary tables, such as d_items. They list the whole catalog, so they reveal no case."""
    items = {item.itemid: item for drug in catalog.drugs.values() if (item := drug.item)}
    items |= {item.itemid: item for item in catalog.items.values()}
    d_items = {
        itemid: {"label": item.label, "linksto": item.table, "category": item.category, "unitname": item.unit}
        for itemid, item in items.items()
    }
    for lab in catalog.labs.values():
        if lab.flowsheet:
            d_items[lab.flowsheet[0]] = {"label": lab.flowsheet[1], "linksto": "chartevents", "category": "Labs"}
    diagnoses: list[Code] = [*catalog.problems.values(), *catalog.conditions.values(), *catalog.codes.values()]
    procedures: list[Code] = [*catalog.procedures.values()]
    procedures += [problem.procedure for problem in catalog.problems.values() if problem.procedure]
    labs = {
        lab.itemid: {"label": lab.label, "fluid": lab.fluid, "category": lab.category} for lab in catalog.labs.values()
    }
    return {
        "d_labitems": [{"itemid": itemid, **row} for itemid, row in labs.items()],
        "d_items": [{"itemid": itemid, "abbreviation": row["label"], **row} for itemid, row in d_items.items()],
        "d_icd_diagnoses": _code_title_rows(diagnoses),
        "d_icd_procedures": _code_title_rows(procedures),
        "provider": [{"provider_id": provider} for provider in PROVIDERS],
        "caregiver": [{"caregiver_id": caregiver} for caregiver in CAREGIVERS],
    }


def _code_title_rows(codes: list[Code]) -> list[Row]:
    titles = {(code.icd(version)[0], version): code.icd(version)[1] for code in codes for version in (9, 10)}
    return [
        {"icd_code": code, "icd_version": version, "long_title": title} for (code, version), title in titles.items()
    ]
