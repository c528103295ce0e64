"""Predicts whether a patient comes back to hospital, from what was known around discharge."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import pandas as pd

from ..program_parts.ecg import read_ecg_statements
from ..program_parts.ehr import age_at, assign_admission, read_admissions, read_patients
from ..program_parts.ehr_diagnoses import read_diagnoses
from ..program_parts.ehr_drugs import has_dose_record
from ..program_parts.ehr_icu import read_vitals
from ..program_parts.files import read_table
from ..program_parts.prognosis import PROGNOSIS_DAY, days_back, known_since, write_prognosis
from ..program_parts.prognosis_ehr import (
    PROGNOSIS_ANTIBIOTICS,
    clinic_weight,
    dose_count,
    highest_potassium,
    hospital_use,
    in_last_icu_day,
    kidney_injury,
    known_diseases,
    latest_labs,
    longest_antibiotic_course,
    organ_support,
    time_in_hospital,
    with_last_icu_stay,
)
from ..program_parts.prognosis_exams import fibrillation_onsets, film_congestion, latest_ecg_values, latest_echo_values
from ..program_parts.prognosis_notes import (
    chest_report_versions,
    filed_notes,
    latest_summary_ids,
    reported_findings,
    summary_facts,
    summary_medications,
)
from ..program_parts.windows import merge_periods, pick_first, rows_between, rows_in_window
from ..program_parts.xray import xray_studies


@dataclass(frozen=True)
class Design:
    select: Callable[[], pd.DataFrame]
    """A function of this module that returns the cohort's admissions, with their outcome and features."""
    features: tuple[str, ...]
    penalty: float


def live_discharges(wait_days: float = 0) -> pd.DataFrame:
    admissions = read_admissions()
    alive = admissions[~admissions["died"]]
    return alive.assign(prediction_time=alive["end"] + wait_days * PROGNOSIS_DAY)


def death_date(rows: pd.DataFrame) -> pd.Series:
    return read_patients().set_index("subject_id")["dod"].reindex(rows["subject_id"]).set_axis(rows.index)


def dies_within(rows: pd.DataFrame, days: int) -> pd.Series:
    return death_date(rows) <= rows["end"].dt.normalize() + days * PROGNOSIS_DAY


def first_return(rows: pd.DataFrame, days: float, *, planned_too: bool = False) -> pd.Series:
    """Return the hadm_id of each admission's first readmission within these days of its end, if it has one."""
    returns = read_admissions()
    returns = returns[planned_too | ~returns["is_elective"]]
    anchors = rows[["subject_id", "hadm_id", "end"]]
    pairs = rows_in_window(anchors, returns, "arrival", "end", (0, days * 24), inclusive="right")
    first = pick_first(pairs, "hadm_id", "admission_number", "hadm_id_row").set_index("hadm_id")
    return rows["hadm_id"].map(first["hadm_id_row"]).astype("Int64")


def with_readmission(rows: pd.DataFrame, days: int, *, or_death: bool = False) -> pd.DataFrame:
    returned = first_return(rows, days)
    return rows.assign(return_hadm_id=returned, outcome=returned.notna() | (or_death & dies_within(rows, days)))


def still_at_risk(rows: pd.DataFrame, days: int) -> pd.DataFrame:
    has_returned = first_return(rows, days, planned_too=True).notna()
    return rows[~has_returned & ~dies_within(rows, days)]


def spaced(rows: pd.DataFrame, days: int) -> pd.DataFrame:
    """Return each patient's first admission, and each that arrives more than these days after the last one kept."""
    blocked_until: dict[int, pd.Timestamp] = {}
    kept = []
    for stay in rows.sort_values("admission_number").itertuples():
        if stay.subject_id not in blocked_until or stay.arrival > blocked_until[stay.subject_id]:
            kept.append(stay.Index)
            blocked_until[stay.subject_id] = stay.end + days * PROGNOSIS_DAY
    return rows.loc[kept]


def spaced_discharges() -> pd.DataFrame:
    rows = live_discharges()
    goes_on = rows["discharge_location"].isin(["HOSPICE", "AGAINST ADVICE", "ACUTE HOSPITAL"])
    rows = with_readmission(spaced(rows[~goes_on & ~rows["is_observation"]], 30), 30)
    return rows.assign(
        **hospital_use(rows),
        **known_diseases(rows),
        **latest_labs(rows, rows["arrival"], "sodium", "hemoglobin", "creatinine"),
        **clinic_weight(rows),
    )


def episodes_of_care() -> pd.DataFrame:
    admissions = read_admissions()
    episodes = merge_periods(admissions.rename(columns={"arrival": "start"}), ["subject_id"], gap_hours=48)
    episodes = episodes.rename(columns={"end": "finish"}).reset_index(names="episode")
    parts = rows_between(episodes, admissions, "arrival", "start", "finish").sort_values("admission_number")
    by_episode = parts.groupby("episode")
    parts = parts[~by_episode["is_elective"].transform("first") & ~by_episode["died"].transform("any")]
    rows = parts.drop_duplicates("episode", keep="last")
    rows = rows.assign(arrival=rows["start"], end=rows["finish"], prediction_time=rows["finish"] + 2 * PROGNOSIS_DAY)
    rows = with_readmission(rows[~dies_within(rows, 2)], 30, or_death=True)
    return rows.assign(
        **hospital_use(rows),
        **kidney_injury(rows),
        **highest_potassium(rows, rows["arrival"]),
        **latest_labs(rows, rows["arrival"], "urea", "bicarbonate"),
    )


def icu_survivors() -> pd.DataFrame:
    rows = with_readmission(with_last_icu_stay(live_discharges()), 90)
    rows = rows[rows["outcome"] | ~dies_within(rows, 90)]
    readings = in_last_icu_day(rows, read_vitals("temperature", "mean_pressure"))
    return rows.assign(
        **organ_support(rows),
        highest_temperature=readings.query("vital == 'temperature'").groupby("row")["value"].max(),
        lowest_pressure=readings.query("vital == 'mean_pressure'").groupby("row")["value"].min(),
        **latest_labs(rows, rows["arrival"], "hemoglobin", "creatinine"),
    )


def second_hospital_day() -> pd.DataFrame:
    rows = read_admissions().query("not is_elective")
    rows = rows.assign(prediction_time=rows["arrival"] + 1.5 * PROGNOSIS_DAY)
    rows = rows[rows["end"] > rows["prediction_time"]]
    entries = read_table("mimic-iv/hosp/emar.csv.gz", "subject_id", "charttime")
    rows = rows[rows.index.isin(known_since(rows, entries, "charttime", rows["arrival"])["row"])]
    rows = with_readmission(rows, 30, or_death=True)
    return rows.assign(
        outcome=rows["outcome"] | rows["died"],
        furosemide_doses=dose_count(rows, rows["arrival"], ["furosemide"]),
        antibiotic_doses=dose_count(rows, rows["arrival"], PROGNOSIS_ANTIBIOTICS),
        **known_diseases(rows),
        **highest_potassium(rows, rows["arrival"]),
        **latest_labs(rows, rows["arrival"], "urea", "troponin", "white_cells"),
    )


def heart_failure_discharges() -> pd.DataFrame:
    rows, codes = live_discharges(), read_diagnoses("heart_failure")
    rows = with_readmission(rows[rows["hadm_id"].isin(codes["hadm_id"])], 180)
    return rows.assign(
        outcome=rows["return_hadm_id"].isin(codes.loc[codes["is_principal"], "hadm_id"]),
        late_furosemide_doses=dose_count(rows, days_back(rows, 2), ["furosemide"]).where(has_dose_record(rows)),
        **latest_echo_values(rows, "lvef", "tr_gradient"),
        **fibrillation_onsets(rows),
        **hospital_use(rows),
    )


def follow_up_call() -> pd.DataFrame:
    rows = live_discharges(wait_days=3)
    rows = still_at_risk(rows[rows["discharge_location"].isin(["HOME", "HOME HEALTH CARE"])], 3)
    rows = rows[rows.index.isin(filed_notes(rows, rows["hadm_id"]).query("note_type == 'DS'")["row"])]
    rows = with_readmission(rows, 60, or_death=True)
    return rows.assign(
        **summary_facts(rows, rows["hadm_id"]),
        **summary_medications(rows, rows["hadm_id"]),
        **latest_labs(rows, days_back(rows, 14), "creatinine"),
    )


def discharges_with_chest_report() -> pd.DataFrame:
    rows, versions = live_discharges(), chest_report_versions()
    rows = rows[rows.index.isin(known_since(rows, versions, "charttime", rows["arrival"])["row"])]
    rows = with_readmission(rows, 60, or_death=True)
    return rows.assign(
        **reported_findings(rows, versions, rows["arrival"], "effusion", "consolidation", "edema"),
        antibiotic_days=longest_antibiotic_course(rows).where(has_dose_record(rows)),
        **latest_labs(rows, rows["arrival"], "white_cells"),
    )


def discharges_with_ecg() -> pd.DataFrame:
    rows, ecgs = live_discharges(), assign_admission(read_ecg_statements(), "ecg_time")
    rows = rows[rows["hadm_id"].isin(ecgs.loc[~ecgs["has_quality_warning"], "hadm_id"].dropna())]
    planned = read_admissions().query("is_elective")["hadm_id"]
    rows = with_readmission(rows[~first_return(rows, 90, planned_too=True).isin(planned)], 90, or_death=True)
    return rows.assign(
        **latest_ecg_values(rows, rows["arrival"], "heart_rate", "qtc_fridericia_ms"),
        **fibrillation_onsets(rows),
        **highest_potassium(rows, days_back(rows, 3)),
        **hospital_use(rows),
    )


def days_lost_to_hospital() -> pd.DataFrame:
    rows, films = live_discharges(), assign_admission(xray_studies(), "study_time")
    rows = with_readmission(spaced(rows[rows["hadm_id"].isin(films["hadm_id"].dropna())], 180), 180)
    stays = rows[["subject_id", "prediction_time"]].assign(row=rows.index).merge(time_in_hospital(), on="subject_id")
    until = stays["end"].clip(upper=stays["prediction_time"] + 180 * PROGNOSIS_DAY)
    days = ((until - stays[["start", "prediction_time"]].max(axis=1)) / PROGNOSIS_DAY).clip(lower=0)
    rows["days_back_in_hospital"] = days.groupby(stays["row"]).sum()
    return rows.assign(
        outcome=(rows["days_back_in_hospital"].round(6) >= 5) | dies_within(rows, 180),
        **film_congestion(rows, rows["arrival"]),
        **latest_echo_values(rows, "lvef", "mitral_regurg"),
        **kidney_injury(rows),
    )


def returning_patients() -> pd.DataFrame:
    rows = live_discharges().query("not is_elective")
    summary_ids = latest_summary_ids(rows)
    rows = with_readmission(rows[rows.index.isin(summary_ids.index)], 90)
    facts = summary_facts(rows, summary_ids)
    return rows.assign(
        **facts,
        best_lvef=latest_echo_values(rows, "lvef")["lvef"].combine_first(facts["quoted_lvef"]),
        **latest_ecg_values(rows, days_back(rows, 365), "qrs_ms"),
        **hospital_use(rows),
    )


def analyse(design: Design) -> None:
    rows = design.select()
    rows = rows.assign(age=age_at(rows, "prediction_time"), stay_days=(rows["end"] - rows["arrival"]) / PROGNOSIS_DAY)
    shown = rows.columns.intersection(["return_hadm_id", "days_back_in_hospital"])
    write_prognosis(rows, "hadm_id", shown, design.features, design.penalty)
