"""Computes prognostic features from summaries and reports, as they stood at each row's prediction time."""

from __future__ import annotations

import re

import pandas as pd

from .discharge_medications import discharge_daily_mg, discharge_drug_in, discharge_listed_doses
from .discharge_notes import DISCHARGE_FACT_TYPES, discharge_facts_of, read_discharge_notes, read_discharge_summaries
from .ehr import read_admissions
from .prognosis import known_since, latest_values
from .xray_text import xray_interpret, xray_radiology_notes

PROGNOSIS_DRUG_CLASSES = (("metoprolol", "carvedilol"), ("lisinopril", "losartan"), ("spironolactone",))
PROGNOSIS_FINDING_SCORES = {"present": 1.0, "uncertain": 0.5, "absent": 0.0}


def latest_summary_ids(rows: pd.DataFrame) -> pd.Series:
    """Return the hadm_id of the patient's latest admission whose summary had been filed."""
    summaries = read_discharge_summaries().merge(read_admissions()[["hadm_id", "admission_number"]])
    return latest_values(known_since(rows, summaries, "storetime"), "admission_number", "hadm_id")["hadm_id"]


def filed_notes(rows: pd.DataFrame, hadm_ids: pd.Series) -> pd.DataFrame:
    """Return the summary and then the addenda of each row's admission, of those that had been filed."""
    wanted = rows[["prediction_time"]].assign(row=rows.index, hadm_id=hadm_ids).dropna()
    notes = read_discharge_notes(wanted["hadm_id"]).merge(wanted, on="hadm_id")
    return notes[notes["storetime"] <= notes["prediction_time"]]


def summary_facts(rows: pd.DataFrame, hadm_ids: pd.Series) -> dict[str, pd.Series]:
    notes = filed_notes(rows, hadm_ids)
    stated = pd.DataFrame(map(discharge_facts_of, notes["text"]), notes["row"], list(DISCHARGE_FACT_TYPES))
    facts = stated.astype(DISCHARGE_FACT_TYPES).groupby("row").last()
    return {
        "lives_alone": facts["lives_alone"],
        "smokes": facts["smoking"].map({"current": 1, "former": 0, "never": 0}),
        "limits_care": facts["code_status"].map({"comfort": 1, "dnr": 1, "full": 0}),
        "nyha_class": facts["nyha_class"],
        "quoted_lvef": facts["lvef"],
        "discharge_weight": facts["weight_kg"],
        "affirms_heart_failure": facts["heart_failure"].fillna(0),
    }


def summary_medications(rows: pd.DataFrame, hadm_ids: pd.Series) -> dict[str, pd.Series]:
    lists: dict[int, dict[str, float | None]] = {}
    for note in filed_notes(rows, hadm_ids).itertuples():
        text, doses = note.text.lower().replace(" \n", " "), lists.setdefault(note.row, {})
        if note.note_type == "DS":
            doses.update(discharge_listed_doses(text))
        elif "discharge medications" in text and (drug := discharge_drug_in(text)):
            if re.search("in error|please remove", text):
                doses.pop(drug, None)
            else:
                doses[drug] = discharge_daily_mg(text)
    loop = {row: (own.get("furosemide") or 0) + 2 * (own.get("torsemide") or 0) for row, own in lists.items()}
    classes = {row: sum(bool(own.keys() & each) for each in PROGNOSIS_DRUG_CLASSES) for row, own in lists.items()}
    return {"loop_dose": pd.Series(loop, dtype=float), "drug_classes": pd.Series(classes, dtype=float)}


def chest_report_versions() -> pd.DataFrame:
    """Return each chest X-ray report as first filed, and again as amended, with when that version was `available`."""
    reports = xray_radiology_notes().query("is_chest_xray")
    amended = reports[reports["addendum"] != ""]
    first = reports.assign(addendum="", available=reports["storetime"])
    second = amended.assign(available=amended[["storetime", "addendum_storetime"]].max(axis=1))
    return xray_interpret(pd.concat([first, second], ignore_index=True)).drop(columns=["text", "addendum"])


def reported_findings(
    rows: pd.DataFrame, versions: pd.DataFrame, start: pd.Series, *findings: str
) -> dict[str, pd.Series]:
    readable = known_since(rows, versions.assign(version=versions.index), "charttime", start)
    current = readable.sort_values("version").drop_duplicates(["row", "note_id"], keep="last")
    scores = current.assign(**{finding: current[finding].map(PROGNOSIS_FINDING_SCORES) for finding in findings})
    latest = latest_values(scores, "charttime", "note_id")
    return {f"reported_{finding}": latest[finding] for finding in findings}
