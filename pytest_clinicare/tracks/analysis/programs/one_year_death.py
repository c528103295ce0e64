"""Predicts death within a year of each patient's index discharge, echocardiogram, ECG or chest X-ray."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import pandas as pd

from ..program_parts.discharge_notes import read_discharge_summaries
from ..program_parts.ecg import read_ecg_measurements, read_ecg_records, read_ecg_statements
from ..program_parts.ecg_signal import measure_ecg_signals
from ..program_parts.echo import read_lvef, read_resting_echos
from ..program_parts.ehr import age_at, assign_admission, read_admissions, read_follow_up
from ..program_parts.ehr_icu import read_urine
from ..program_parts.prognosis import PROGNOSIS_DAY, days_back, known_since, write_prognosis
from ..program_parts.prognosis_ehr import (
    clinic_weight,
    highest_potassium,
    hospital_use,
    in_last_icu_day,
    kidney_injury,
    known_diseases,
    latest_labs,
    organ_support,
    with_last_icu_stay,
)
from ..program_parts.prognosis_exams import fibrillation_onsets, film_congestion, latest_ecg_values, latest_echo_values
from ..program_parts.prognosis_notes import (
    chest_report_versions,
    latest_summary_ids,
    reported_findings,
    summary_facts,
    summary_medications,
)
from ..program_parts.windows import pick_first, rows_in_window
from ..program_parts.xray import xray_labels


@dataclass(frozen=True)
class Design:
    select: Callable[[], pd.DataFrame]
    """A function of this module that returns the cohort's patients, with their outcome and features."""
    shown: tuple[str, ...]
    """The cohort's columns for the index event and the end of follow-up."""
    features: tuple[str, ...]
    penalty: float


def survived_admissions(wait_days: float = 0) -> pd.DataFrame:
    admissions = read_admissions().query("not died")
    return admissions.assign(prediction_time=admissions["end"] + wait_days * PROGNOSIS_DAY)


def first_admission(rows: pd.DataFrame) -> pd.DataFrame:
    return pick_first(rows, "subject_id", "admission_number", "hadm_id")


def first_exam(exams: pd.DataFrame, time: str, tie: str, wait_days: float = 0) -> pd.DataFrame:
    first = pick_first(exams, "subject_id", time, tie)
    return first.assign(prediction_time=first[time] + wait_days * PROGNOSIS_DAY)


def followed_for_a_year(rows: pd.DataFrame, start: str, *, needs_whole_year: bool = False) -> pd.DataFrame:
    """Return the patients who were alive at their prediction time and whose year from `start` is known."""
    admissions = read_admissions().groupby("subject_id").agg(last_end=("end", "max"), died_at=("death_time", "min"))
    rows = rows.merge(read_follow_up(), on="subject_id").join(admissions, on="subject_id")
    had_died = (rows["death_date"] < rows["prediction_time"].dt.normalize()) | (
        rows["died_at"] <= rows["prediction_time"]
    )
    year_end = rows[start].dt.normalize() + 365 * PROGNOSIS_DAY
    rows["outcome"] = rows["death_date"] <= year_end
    is_covered = rows["last_end"].dt.normalize() + 365 * PROGNOSIS_DAY >= year_end
    is_complete = is_covered if needs_whole_year else is_covered | rows["outcome"]
    return rows[is_complete & ~had_died]


def second_emergency_in_a_year() -> pd.DataFrame:
    unplanned = read_admissions().query("not is_elective and not is_observation")
    rows = survived_admissions()
    rows = rows[rows["hadm_id"].isin(unplanned["hadm_id"]) & (rows["discharge_location"] != "HOSPICE")]
    earlier = rows_in_window(rows, unplanned[["subject_id", "end"]], "end", "arrival", (-365 * 24, -48))
    rows = followed_for_a_year(first_admission(rows[rows["hadm_id"].isin(earlier["hadm_id"])]), "end")
    return rows.assign(
        **hospital_use(rows),
        **known_diseases(rows),
        **clinic_weight(rows),
        **latest_labs(rows, rows["arrival"], "urea", "hemoglobin"),
    )


def month_after_kidney_injury() -> pd.DataFrame:
    rows = survived_admissions(wait_days=30)
    rows = first_admission(rows.assign(**kidney_injury(rows)).query("kidney_injury == 1"))
    rows = followed_for_a_year(rows, "end")
    stays = known_since(rows, read_admissions(), "arrival")
    rows = rows.drop(index=stays.loc[stays["end"] >= stays["prediction_time"], "row"])
    return rows.assign(
        **latest_labs(rows, rows["arrival"], "creatinine", "bicarbonate"),
        **highest_potassium(rows, rows["arrival"]),
        **known_diseases(rows),
    )


def first_low_lvef() -> pd.DataFrame:
    echos = read_resting_echos()
    rows = first_exam(echos[echos["lvef"].round(6) < 50], "echo_time", "measurement_id")
    rows = followed_for_a_year(rows, "echo_time")
    return rows.assign(
        **latest_ecg_values(rows, days_back(rows, 365), "qrs_ms"),
        **latest_labs(rows, days_back(rows, 90), "creatinine", "nt_probnp"),
    )


def repeat_echo() -> pd.DataFrame:
    echos = read_lvef()
    pairs = rows_in_window(echos, echos, "echo_time", "echo_time", (-1095 * 24, -90 * 24))
    pairs = pairs.sort_values(["echo_time_row", "measurement_id_row"]).drop_duplicates("measurement_id", keep="last")
    rows = followed_for_a_year(first_exam(pairs, "echo_time", "measurement_id"), "echo_time")
    summary_ids = latest_summary_ids(rows)
    return rows.assign(
        earlier_measurement_id=rows["measurement_id_row"],
        lvef_change=rows["lvef"] - rows["lvef_row"],
        **summary_medications(rows, summary_ids),
        **hospital_use(rows),
        **latest_ecg_values(rows, days_back(rows, 365), "heart_rate"),
    )


def first_fibrillation() -> pd.DataFrame:
    ecgs = read_ecg_statements().merge(read_ecg_measurements())
    is_certain = ecgs["rhythm"].isin(["fibrillation", "flutter"]) & ~ecgs["is_hedged"] & ~ecgs["has_quality_warning"]
    rows = followed_for_a_year(first_exam(ecgs[is_certain], "ecg_time", "study_id", wait_days=1), "ecg_time")
    return rows.assign(**latest_echo_values(rows, "lvef"), **known_diseases(rows))


def first_emergency_film() -> pd.DataFrame:
    films = assign_admission(xray_labels().query("is_labelled"), "study_time").dropna(subset="hadm_id")
    films = films.merge(read_admissions().query("not is_elective")[["hadm_id", "arrival"]])
    early = films[films["study_time"] <= films["arrival"] + PROGNOSIS_DAY]
    rows = followed_for_a_year(first_exam(early, "study_time", "study_id", wait_days=2), "study_time")
    return rows.assign(
        **film_congestion(rows, days_back(rows, 365)),
        **fibrillation_onsets(rows),
        **latest_labs(rows, rows["arrival"], "lactate", "troponin", "urea"),
    )


def rhythm_strip() -> pd.DataFrame:
    ecgs = read_ecg_records()
    rows = first_exam(ecgs[age_at(ecgs, "ecg_time") >= 75], "ecg_time", "study_id")
    rows = measure_ecg_signals(followed_for_a_year(rows, "ecg_time", needs_whole_year=True))
    return rows.assign(
        **latest_echo_values(rows, "lvef"),
        **latest_labs(rows, days_back(rows, 365), "hemoglobin"),
    )


def first_reported_congestion() -> pd.DataFrame:
    versions = chest_report_versions()
    congested = versions[(versions["effusion"] == "present") | (versions["edema"] == "present")]
    rows = first_exam(congested, "available", "note_id")
    rows = followed_for_a_year(rows[["subject_id", "note_id", "charttime", "prediction_time"]], "charttime")
    return rows.assign(
        **reported_findings(rows, versions, days_back(rows, 365), "consolidation", "cardiomegaly"),
        **hospital_use(rows),
        **latest_labs(rows, days_back(rows, 30), "urea", "sodium"),
    )


def heart_failure_summary() -> pd.DataFrame:
    rows = survived_admissions(wait_days=7).merge(read_discharge_summaries()[["hadm_id", "storetime"]])
    rows = rows[rows["storetime"] <= rows["prediction_time"]]
    rows = first_admission(rows.assign(**summary_facts(rows, rows["hadm_id"])).query("affirms_heart_failure == 1"))
    rows = followed_for_a_year(rows, "end")
    return rows.assign(
        best_lvef=latest_echo_values(rows, "lvef")["lvef"].combine_first(rows["quoted_lvef"]),
        **summary_medications(rows, rows["hadm_id"]),
    )


def fortnight_after_intensive_care() -> pd.DataFrame:
    rows = followed_for_a_year(first_admission(with_last_icu_stay(survived_admissions(wait_days=14))), "end")
    return rows.assign(
        **organ_support(rows),
        last_day_urine=in_last_icu_day(rows, read_urine()).groupby("row")["urine_ml"].sum(),
        **film_congestion(rows, rows["arrival"]),
        **summary_facts(rows, latest_summary_ids(rows)),
    )


def analyse(design: Design) -> None:
    rows = design.select()
    rows = rows.assign(age=age_at(rows, "prediction_time"), follow_up_end=rows["follow_up_end"].dt.date)
    write_prognosis(rows, "subject_id", design.shown, design.features, design.penalty)
