"""Finds what the record showed at a given time, and carries a picked row's values back to its anchor."""

from __future__ import annotations

from collections.abc import Iterable

import pandas as pd

from .discharge_notes import DISCHARGE_FACT_TYPES, discharge_facts_of, read_discharge_notes
from .ehr import read_admissions
from .ehr_diagnoses import read_diagnoses
from .ehr_labs import read_labs
from .windows import rows_in_window
from .xray_text import xray_interpret, xray_radiology_notes


def value_for(anchors: pd.DataFrame, picked: pd.DataFrame, key: str, name: str) -> pd.Series:
    """Return, for each anchor, this column of the one picked row that has its key. It is missing if none has."""
    return picked.set_index(key)[name].reindex(anchors[key]).set_axis(anchors.index)


def count_for(anchors: pd.DataFrame, rows: pd.DataFrame, key: str) -> pd.Series:
    """Return, for each anchor, the number of rows that have its key."""
    return rows.groupby(key).size().reindex(anchors[key], fill_value=0).set_axis(anchors.index)


def latest_of(rows: pd.DataFrame, per: str, time: str, tie: str) -> pd.DataFrame:
    """Return the latest row of each group, where the row with the lower `tie` counts as the earlier."""
    return rows.sort_values([time, tie]).drop_duplicates(per, keep="last")


def unhemolyzed_potassium() -> pd.DataFrame:
    results = read_labs("potassium")
    return results[~results["is_hemolyzed"]]


def labs_known_by(anchors: pd.DataFrame, labs: pd.DataFrame, cutoff: str, hours: float) -> pd.DataFrame:
    """Return each anchor joined to the results drawn in these hours up to its `cutoff`, and available by then."""
    drawn = rows_in_window(anchors, labs, "drawn", cutoff, (-hours, 0))
    return drawn[drawn["available"] <= drawn[cutoff]]


def billed_admissions(diagnosis: str) -> pd.DataFrame:
    """Return subject_id, hadm_id and `billed`, the time from which the code was known, for each coded admission."""
    coded = read_admissions().merge(read_diagnoses(diagnosis)[["hadm_id"]])
    return coded.assign(billed=coded["end"])[["subject_id", "hadm_id", "billed"]]


def chest_reports() -> pd.DataFrame:
    reports = xray_radiology_notes()
    return reports[reports["is_chest_xray"]]


def chest_report_known_by(anchors: pd.DataFrame, key: str, cutoff: str, hours: float) -> pd.DataFrame:
    """Return the findings, as they then stood, of each anchor's latest chest X-ray with a report by its `cutoff`."""
    exams = rows_in_window(anchors, chest_reports(), "charttime", cutoff, (-hours, 0))
    latest = latest_of(exams[exams["storetime"] <= exams[cutoff]], key, "charttime", "note_id")
    is_amended = latest["addendum_storetime"] <= latest[cutoff]
    return xray_interpret(latest.assign(addendum=latest["addendum"].where(is_amended, "")))


def facts_of_each_note(hadm_ids: Iterable[int] | None = None) -> pd.DataFrame:
    """Return the discharge summaries and addenda, each with the facts that it states itself."""
    notes = read_discharge_notes(hadm_ids)
    stated = pd.DataFrame([discharge_facts_of(text) for text in notes["text"]], columns=list(DISCHARGE_FACT_TYPES))
    return pd.concat([notes.drop(columns="text"), stated.astype(DISCHARGE_FACT_TYPES)], axis=1)


def discharge_facts_known_by(admissions: pd.DataFrame, cutoff: str) -> pd.DataFrame:
    """Return note_id, storetime and the facts of each admission's summary as it stood at `cutoff`, if it was filed."""
    notes = facts_of_each_note(admissions["hadm_id"]).merge(admissions[["hadm_id", cutoff]])
    filed = notes[notes["storetime"] <= notes[cutoff]]
    summaries = filed[filed["note_type"] == "DS"]
    facts = filed.groupby("hadm_id")[list(DISCHARGE_FACT_TYPES)].last()
    return summaries[["subject_id", "hadm_id", "note_id", "storetime"]].join(facts, on="hadm_id")
