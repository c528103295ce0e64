"""Converts a `Patient` into MIMIC's tables, adding background data to what the scenario specified."""

from __future__ import annotations

import itertools
from dataclasses import dataclass
from typing import NamedTuple

import pyarrow as pa

from .._errors import SetupError
from .chart_tables import make_tables, number_notes
from .discharge_summary import write_discharge_summary
from .encounters import write_admission, write_clinic_visit, write_patient
from .icu import write_icu
from .ids import ID_COLUMNS
from .imaging_and_cultures import plan_workup, write_imaging_and_cultures
from .labs import write_clinic_labs, write_labs
from .markup import Span
from .medications import plan_medications, write_medications
from .orders import write_orders
from .patient import Patient
from .patient_draft import Passage, PatientDraft, StayDraft
from .patient_profile import PatientProfile, build_profile
from .row_collector import AdmissionWriter, Batch, Note, RowCollector
from .side_problems import plan_side_problems
from .vitals import write_vitals

_STEPS = (
    *(plan_workup, plan_side_problems, plan_medications),
    *(write_icu, write_vitals, write_labs, write_medications, write_imaging_and_cultures, write_orders),
    # The summary is written from the tables, but says how the patient arrived, which the admission's rows repeat.
    *(write_discharge_summary, write_admission),
)


class _Admission(NamedTuple):
    inputs: tuple[object, ...]
    """All that its rows were generated from."""
    batches: dict[str, list[Batch]]
    notes: list[Note]


@dataclass(frozen=True)
class RenderedChart:
    subject_id: int
    tables: dict[str, pa.RecordBatch]
    """Each table that has rows, without subject_id or the columns that no row has."""
    spans: dict[str, list[Span]]
    """What each note states, and where, by note_id."""
    passages: list[tuple[str, Passage]]
    """The scenario's passages and the imaging impressions, each with the note_id of its note."""
    admissions: dict[int, _Admission]


def render(patient: Patient, twin: RenderedChart | None = None) -> RenderedChart:
    """Generate the patient's tables. An admission that is the same in `twin` is not generated again."""
    draft = patient._draft
    if not draft.has_history:
        patient.history()
    stays = sorted(draft.stays, key=lambda stay: stay.start)
    for first, second in itertools.pairwise(stays):
        if first.died or second.arrival < first.end:
            raise SetupError(
                f"The admission of {second.arrival} begins before that of {first.start} ends, or after death."
            )
    profile = build_profile(draft)
    admissions = {stay.hadm_id: _admission(draft, profile, stay, twin.admissions if twin else {}) for stay in stays}
    subject_id, offset = draft.subject_id + draft.ids.offset, draft.ids.offset
    note_rows, note_ids = number_notes([note for each in admissions.values() for note in each.notes], subject_id)
    parts = [*(each.batches for each in admissions.values()), note_rows.batches(), _outside_admissions(draft, profile)]
    return RenderedChart(
        subject_id,
        make_tables(parts, subject_id, offset),
        {note_id: note.spans for note, note_id in note_ids.items()},
        [(note_id, passage) for note, note_id in note_ids.items() for passage in note.passages],
        admissions,
    )


def _admission(
    patient: PatientDraft, profile: PatientProfile, stay: StayDraft, known: dict[int, _Admission]
) -> _Admission:
    inputs = (stay, profile, patient.sex, patient.age, patient.weight, patient.icd_version, patient.unwanted)
    if (same := known.get(stay.hadm_id)) and same.inputs == inputs:
        return same
    writer = AdmissionWriter(patient, profile, stay.copy())
    writer.stay.words["complaint"] = stay.rng.fill_template(stay.problem.complaints, stay.words)
    for step in _STEPS:
        step(writer)
    return _Admission(inputs, writer.batches(), writer.notes)


def _outside_admissions(patient: PatientDraft, profile: PatientProfile) -> dict[str, list[Batch]]:
    """Return the patient's own row, the clinic's rows and the scenario's raw rows."""
    collector = RowCollector()
    write_patient(collector, patient)
    for visit in patient.visits:
        write_clinic_visit(collector, patient, profile, visit)
    write_clinic_labs(collector, patient, profile)
    for table, row in patient.rows:
        base_ids = {name: row[name] - patient.ids.offset for name in row.keys() & ID_COLUMNS if row[name] is not None}
        collector.add(table, **row | base_ids)
    return collector.batches()
