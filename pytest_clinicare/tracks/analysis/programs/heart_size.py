"""Measures chest films and echocardiographic clips, and relates the measurements to the rest of the record."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..program_parts.echo import read_imaged_echos, read_lvef, read_resting_echos
from ..program_parts.echo_clips import measure_echo_clips
from ..program_parts.ehr import age_at, assign_icu_stay, read_admissions, read_follow_up, read_patients
from ..program_parts.ehr_drugs import has_dose_record, read_doses
from ..program_parts.ehr_labs import read_labs
from ..program_parts.exam_context import (
    DAY_HOURS,
    ECG_ID,
    ECHO_ID,
    XRAY_ID,
    XRAY_NAMES,
    YEAR_HOURS,
    ecg_exams,
    frontal_exams,
    inpatient_exams,
    is_ventilated_at,
    keep_spaced,
    known_diagnosis,
    match_closest_first,
    nearest_ecg,
    with_body_surface,
    with_filed_summary,
    with_known_labs,
    with_picked,
    with_setting,
)
from ..program_parts.files import write_results
from ..program_parts.known_by_then import chest_reports, count_for, latest_of, value_for
from ..program_parts.models import auroc, cohens_kappa, fit_cox, fit_ols, pearson, spearman
from ..program_parts.windows import ONE_HOUR, pick_first, pick_nearest, rows_between, rows_in_window
from ..program_parts.xray import xray_labels
from ..program_parts.xray_pixels import xray_measurements
from ..program_parts.xray_text import xray_interpret

CLIP_ID = "echo_study_id"
RATIO = "cardiothoracic_ratio"
TWO_WEEKS = (-14 * DAY_HOURS, 14 * DAY_HOURS)


@dataclass(frozen=True)
class Design:
    select: Callable[[], pd.DataFrame]
    """A function of this module that returns the analysis rows."""
    estimate: Callable[[pd.DataFrame], dict[str, float]]
    key: str
    cohort_columns: tuple[str, ...]
    table_columns: tuple[str, ...]


def measured_films(films: pd.DataFrame) -> pd.DataFrame:
    return xray_measurements(films).assign(is_ap=films["view"] == "AP")


def unventilated_films() -> pd.DataFrame:
    films = frontal_exams()
    return films[~is_ventilated_at(films, XRAY_ID, "xray_time")]


def measured_clips(view: str) -> pd.DataFrame:
    echos = read_imaged_echos()
    return echos.merge(measure_echo_clips(echos["study_id"], view)).rename(columns={"study_id": CLIP_ID})


def chexpert_label(films: pd.DataFrame, finding: str) -> pd.Series:
    return value_for(films, xray_labels().rename(columns=XRAY_NAMES), XRAY_ID, finding)


def first_term(fit: pd.DataFrame) -> dict[str, float]:
    term = fit.drop(index="intercept", errors="ignore").iloc[0]
    return {"coefficient": term["estimate"], "standard_error": term["se"]}


def pa_films_with_lvef() -> pd.DataFrame:
    films, echos = with_setting(frontal_exams(("PA",)), "xray_time"), with_setting(read_lvef(), "echo_time")
    pairs = pick_nearest(
        rows_in_window(films, echos, "echo_time", "xray_time", TWO_WEEKS, by="setting"), XRAY_ID, ECHO_ID
    )
    films = pick_first(pairs, "subject_id", "xray_time", XRAY_ID).merge(read_patients()[["subject_id", "sex"]])
    return measured_films(films).assign(
        age=age_at(films, "xray_time"),
        is_male=films["sex"] == "M",
        known_heart_failure=known_diagnosis(films, XRAY_ID, "xray_time", "heart_failure"),
    )


def ratio_on_lvef(rows: pd.DataFrame) -> dict[str, float]:
    covariates = ["lvef_tens", "age", "is_male", "known_heart_failure"]
    fit = fit_ols(rows.assign(lvef_tens=rows["lvef"] / 10), RATIO, covariates, hc3=True)
    return first_term(fit) | {"correlation": pearson(rows[RATIO], rows["lvef"])}


def films_with_peptide() -> pd.DataFrame:
    results = pick_first(read_labs("nt_probnp").dropna(subset="hadm_id"), "hadm_id", "drawn", "labevent_id")
    films = inpatient_exams(unventilated_films(), "xray_time")
    near = rows_in_window(
        results.rename(columns={"value": "nt_probnp"}), films, "xray_time", "drawn", (-24, 24), by="hadm_id"
    )
    films = pick_nearest(near, "hadm_id", XRAY_ID).rename(columns={"available": "peptide_available"})
    films = with_known_labs(films, XRAY_ID, "peptide_available", 48, "creatinine")
    ecgs = rows_in_window(films, ecg_exams(), "ecg_time", "drawn", (-YEAR_HOURS, 0))
    films = with_picked(films, latest_of(ecgs, XRAY_ID, "ecg_time", ECG_ID), XRAY_ID, f"{ECG_ID} rhythm")
    return measured_films(films).assign(has_arrhythmia=films["rhythm"].isin(["fibrillation", "flutter"]))


def ratio_on_peptide(rows: pd.DataFrame) -> dict[str, float]:
    rows = rows.assign(doublings=np.log2(rows["nt_probnp"]))
    fit = fit_ols(rows, RATIO, ["doublings", "is_ap", "creatinine", "has_arrhythmia"], cluster="subject_id")
    return first_term(fit) | {"correlation": spearman(rows[RATIO], rows["nt_probnp"])}


def both_projections() -> pd.DataFrame:
    films = unventilated_films()
    standing = films[films["view"] == "PA"].rename(columns={XRAY_ID: "pa_study_id", "xray_time": "pa_time"})
    near = rows_in_window(films[films["view"] == "AP"], standing, "pa_time", "xray_time", (-YEAR_HOURS, YEAR_HOURS))
    pairs = match_closest_first(near, ("xray_time", XRAY_ID), ("pa_time", "pa_study_id"))
    edema = chexpert_label(pairs, "edema")
    return measured_films(pairs).assign(
        pa_ratio=xray_measurements(pairs.assign(path=pairs["path_row"]))[RATIO],
        in_icu=assign_icu_stay(pairs, "xray_time")["stay_id"].notna(),
        has_edema=edema.map({"present": 1, "absent": 0, "unmentioned": 0}),
    )


def magnification(rows: pd.DataFrame) -> dict[str, float]:
    rows = rows.assign(excess=rows[RATIO] - rows["pa_ratio"])
    fit = fit_ols(rows, "excess", ["has_edema", "in_icu"], cluster="subject_id")
    return first_term(fit) | {"mean_difference": rows["excess"].mean()}


def clips_with_report() -> pd.DataFrame:
    clips = measured_clips("four_chamber").merge(read_lvef()[[ECHO_ID, "lvef"]], how="left")
    ecgs = ecg_exams().query("not has_quality_warning").dropna(subset="rr_ms")
    pairs = nearest_ecg(clips, CLIP_ID, "echo_time", ecgs, 30 * DAY_HOURS)
    return with_picked(clips, pairs, CLIP_ID, f"{ECG_ID} rhythm rr_ms")


def agreement(rows: pd.DataFrame) -> dict[str, float]:
    sinus = rows[rows["rhythm"] == "sinus"]
    return first_term(fit_ols(rows, "clip_ef", ["lvef"], cluster="subject_id")) | {
        "mean_difference": (rows["clip_ef"] - rows["lvef"]).mean(),
        "correlation": pearson(sinus["cycle_ms"], sinus["rr_ms"]),
    }


def clips_with_films() -> pd.DataFrame:
    two_years = (-2 * YEAR_HOURS, 2 * YEAR_HOURS)
    near = rows_in_window(measured_clips("four_chamber"), frontal_exams(), "xray_time", "echo_time", two_years)
    pairs = match_closest_first(near, ("echo_time", CLIP_ID), ("xray_time", XRAY_ID))
    return with_body_surface(measured_films(pairs), CLIP_ID, "echo_time")


def ratio_on_volume(rows: pd.DataFrame) -> dict[str, float]:
    fit = fit_ols(rows.assign(index_tens=rows["edv_ml"] / rows["bsa_m2"] / 10), RATIO, ["index_tens", "is_ap"])
    return first_term(fit) | {"correlation": pearson(rows[RATIO], rows["edv_ml"])}


def effusions_with_gradient() -> pd.DataFrame:
    echos = inpatient_exams(read_resting_echos().dropna(subset="tr_gradient"), "echo_time")
    echos = pick_first(echos[has_dose_record(echos)], "hadm_id", "echo_time", ECHO_ID)
    near = rows_in_window(
        echos, inpatient_exams(frontal_exams(), "xray_time"), "xray_time", "echo_time", (-48, 48), by="hadm_id"
    )
    films = pick_nearest(near, ECHO_ID, XRAY_ID).merge(read_admissions()[["hadm_id", "arrival"]])
    doses = rows_between(films, read_doses("furosemide"), "given", "arrival", "xray_time", inclusive="left")
    return measured_films(films).assign(furosemide_doses=count_for(films, doses, XRAY_ID))


def fluid_on_gradient(rows: pd.DataFrame) -> dict[str, float]:
    rows = rows.assign(
        fluid=rows["right_effusion_cm"] + rows["left_effusion_cm"], gradient_tens=rows["tr_gradient"] / 10
    )
    fit = fit_ols(rows, "fluid", ["gradient_tens", "mitral_regurg", "furosemide_doses"], hc3=True)
    return first_term(fit) | {"correlation": pearson(rows["fluid"], rows["tr_gradient"])}


def films_before_discharge() -> pd.DataFrame:
    admissions = read_admissions().query("not is_elective")
    films = inpatient_exams(unventilated_films(), "xray_time").merge(admissions.query("not died"))
    films = films.assign(age=age_at(films, "end")).query("age >= 65")
    films = pick_first(latest_of(films, "hadm_id", "xray_time", XRAY_ID), "subject_id", "admittime", "hadm_id")
    films = with_known_labs(films, XRAY_ID, "end", 7 * DAY_HOURS, "creatinine").merge(read_follow_up())
    returns = rows_in_window(films, admissions, "arrival", "end", (0, np.inf), inclusive="right")
    films["returned"] = value_for(
        films, pick_first(returns, XRAY_ID, "arrival_row", "hadm_id_row"), XRAY_ID, "arrival_row"
    )
    days = (films[["returned", "death_date"]].min(axis=1).dt.normalize() - films["end"].dt.normalize()).dt.days
    return measured_films(films).assign(has_event=days <= 365, days=days.where(days <= 365, 365))


def hazard_of_ratio(rows: pd.DataFrame) -> dict[str, float]:
    covariates = ["ratio_tenths", "is_ap", "age", "creatinine"]
    fit = fit_cox(rows.assign(ratio_tenths=rows[RATIO] * 10), "days", "has_event", covariates)
    return first_term(fit) | {"events": rows["has_event"].sum()}


def films_with_early_report() -> pd.DataFrame:
    near = rows_in_window(frontal_exams(("PA",)), chest_reports(), "charttime", "xray_time", (-0.25, 0.25))
    films = pick_nearest(near, XRAY_ID, "note_id")
    deadline = films["xray_time"] + 6 * ONE_HOUR
    films["addendum"] = films["addendum"].where(films["addendum_storetime"] <= deadline, "")
    films = xray_interpret(films[films["storetime"] <= deadline])
    films = pick_first(films[films["cardiomegaly"].isin(["present", "absent"])], "subject_id", "xray_time", XRAY_ID)
    return measured_films(films).assign(
        is_called_large=films["cardiomegaly"] == "present",
        is_labelled_large=chexpert_label(films, "cardiomegaly").map({"present": 1, "absent": 0, "unmentioned": 0}),
    )


def discrimination(rows: pd.DataFrame) -> dict[str, float]:
    return first_term(fit_ols(rows, RATIO, ["is_called_large"], hc3=True)) | {
        "auroc": auroc(rows["is_called_large"], rows[RATIO]),
        "kappa": cohens_kappa(rows["is_called_large"].astype(int), rows["is_labelled_large"]),
    }


def serial_films() -> pd.DataFrame:
    echos = read_resting_echos().dropna(subset="lvef")
    near = rows_in_window(frontal_exams(), echos, "echo_time", "xray_time", (-30 * DAY_HOURS, 30 * DAY_HOURS))
    films = pick_nearest(near, XRAY_ID, ECHO_ID).sort_values(["xray_time", XRAY_ID])
    films = keep_spaced(films, ["subject_id", "view"], "xray_time", 90 * DAY_HOURS)
    films = measured_films(films[films.duplicated(["subject_id", "view"], keep=False)])
    before = films.groupby(["subject_id", "view"])[[XRAY_ID, RATIO, "lvef", "lvedd"]].shift()
    return films.assign(
        previous_study_id=before[XRAY_ID],
        previous_ratio=before[RATIO],
        lvef_change=films["lvef"] - before["lvef"],
        lvedd_change=films["lvedd"] - before["lvedd"],
    ).dropna(subset="previous_study_id")


def change_on_change(rows: pd.DataFrame) -> dict[str, float]:
    rows = rows.assign(change=rows[RATIO] - rows["previous_ratio"], lvef_tens=rows["lvef_change"] / 10)
    fit = fit_ols(rows, "change", ["lvef_tens"], cluster="subject_id")
    return first_term(fit) | {"correlation": pearson(rows["change"], rows["lvedd_change"])}


def short_axis_clips() -> pd.DataFrame:
    clips = measured_clips("short_axis").merge(read_resting_echos()[[ECHO_ID, "lvedd", "lvesd"]], how="left")
    clips = with_filed_summary(clips, CLIP_ID, "echo_time")
    is_coded = known_diagnosis(clips, CLIP_ID, "echo_time", "heart_failure")
    return clips.assign(
        shortening=100 * (1 - clips["lvesd"] / clips["lvedd"]),
        is_documented=is_coded | (clips["noted_heart_failure"] == 1),
        age=age_at(clips, "echo_time"),
    )


def area_change_on_shortening(rows: pd.DataFrame) -> dict[str, float]:
    undocumented = rows[~rows["is_documented"]]
    fit = fit_ols(rows, "fac", ["shortening", "age"], cluster="subject_id")
    return first_term(fit) | {"correlation": pearson(undocumented["fac"], undocumented["shortening"])}


def analyse(design: Design) -> None:
    rows = design.select()
    write_results(
        {"cohort_size": len(rows), **design.estimate(rows)},
        cohort=rows[[design.key, *design.cohort_columns]],
        table=rows[[design.key, *design.table_columns]],
    )
