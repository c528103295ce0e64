"""Reads discharge summaries with their addenda, and the facts that their sentences state."""

from __future__ import annotations

from collections.abc import Iterable

import pandas as pd

from .discharge_clauses import discharge_lines
from .discharge_statements import (
    discharge_code_status,
    discharge_heart_failure,
    discharge_lives_alone,
    discharge_lvef,
    discharge_nyha_class,
    discharge_smoking,
    discharge_weight_kg,
)
from .files import read_table

DISCHARGE_FACT_TYPES = {
    "smoking": "str",
    "pack_years": "float64",
    "lives_alone": "float64",
    "heart_failure": "float64",
    "nyha_class": "float64",
    "lvef": "float64",
    "weight_kg": "float64",
    "code_status": "str",
}


def read_discharge_notes(hadm_ids: Iterable[int] | None = None) -> pd.DataFrame:
    """Return the summaries and addenda of these admissions, or of all, each summary before its addenda."""
    notes = read_table(
        "mimic-iv-note/note/discharge.csv.gz",
        "subject_id hadm_id note_seq",
        times="charttime storetime",
        texts="note_id note_type text",
    )
    notes = notes[notes.note_type.isin(["DS", "AD"])]
    if hadm_ids is not None:
        notes = notes[notes.hadm_id.isin(list(hadm_ids))]
    return notes.sort_values(["hadm_id", "note_type", "note_seq"], ascending=[True, False, True], ignore_index=True)


def read_discharge_summaries() -> pd.DataFrame:
    """Return each admission's summary, without its text and without addenda."""
    notes = read_discharge_notes()
    summaries = notes[notes.note_type == "DS"].drop_duplicates("hadm_id", keep="last")
    return summaries[["subject_id", "hadm_id", "note_id", "charttime", "storetime"]].reset_index(drop=True)


def read_discharge_facts(hadm_ids: Iterable[int] | None = None) -> pd.DataFrame:
    """Return the facts of each admission that has a summary. Flags are 1 or 0, and what is unstated is missing."""
    notes = read_discharge_notes(hadm_ids)
    stated = pd.DataFrame([discharge_facts_of(text) for text in notes.text], columns=list(DISCHARGE_FACT_TYPES))
    stated = pd.concat([notes[["subject_id", "hadm_id"]], stated.astype(DISCHARGE_FACT_TYPES)], axis=1)
    facts = stated.groupby(["subject_id", "hadm_id"], as_index=False).last()
    return facts.assign(heart_failure=facts.heart_failure.fillna(0).astype("int64"))


def discharge_facts_of(note: str) -> tuple[str | float | None, ...]:
    """Return what one note states, in the order of DISCHARGE_FACT_TYPES."""
    text = discharge_lines(note)
    return (
        *discharge_smoking(text),
        discharge_lives_alone(text),
        discharge_heart_failure(text),
        discharge_nyha_class(text),
        discharge_lvef(text),
        discharge_weight_kg(text),
        discharge_code_status(text),
    )
