"""Labels the ECGs of a clinical cohort by what their waveforms show."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..program_parts.discharge_medications import read_discharge_medications
from ..program_parts.discharge_notes import read_discharge_summaries
from ..program_parts.ecg import read_ecgs_fit_for_qt
from ..program_parts.echo import read_lvef, read_resting_echos
from ..program_parts.ehr import assign_admission, assign_icu_stay, read_admissions, read_patients
from ..program_parts.ehr_clinic import read_clinic_values
from ..program_parts.ehr_drugs import has_dose_record, read_doses
from ..program_parts.ehr_labs import read_labs
from ..program_parts.exam_context import (
    DAY_HOURS,
    ECG_ID,
    ECHO_ID,
    EVER_BEFORE,
    XRAY_ID,
    XRAY_NAMES,
    YEAR_HOURS,
    ecg_exams,
    inpatient_exams,
    is_ventilated_at,
    keep_spaced,
    known_diagnosis,
    nearest_ecg,
    vasopressor_dose_at,
    with_body_surface,
    with_clinic_values,
    with_known_labs,
    with_picked,
    with_recent_lvef,
    with_waveform,
)
from ..program_parts.files import write_results
from ..program_parts.known_by_then import count_for, latest_of, value_for
from ..program_parts.windows import ONE_HOUR, pick_first, pick_last, pick_nearest, rows_between, rows_in_window
from ..program_parts.xray import xray_studies
from ..program_parts.xray_text import xray_interpret, xray_reports

QT_DRUGS = ("amiodarone", "azithromycin", "haloperidol", "levofloxacin", "ondansetron", "quetiapine")


@dataclass(frozen=True)
class Design:
    label: Callable[[], pd.DataFrame]
    """A function of this module that returns the cohort's ECGs, with their evidence, measurements and labels."""
    cohort_columns: tuple[str, ...]
    label_columns: tuple[str, ...]
    """The answer has the mean of the first."""
    counted: tuple[str, str | int]
    """A column that needs no tolerance, and its value whose rows the answer counts."""


def exceeds(values: pd.Series, limit: float | pd.Series) -> pd.Series:
    return (values.round(6) > limit).astype("Int64").where(values.notna())


def is_under(values: pd.Series, limit: float) -> pd.Series:
    return exceeds(-values, -limit)


def first_that_holds(otherwise: str, **conditions: pd.Series) -> np.ndarray:
    return np.select(list(conditions.values()), list(conditions), otherwise)


def normally_conducted() -> pd.DataFrame:
    return ecg_exams().query("rhythm != 'paced' and bundle_branch_block == 'none'")


def hypertrophy() -> pd.DataFrame:
    echos = read_resting_echos().dropna(subset=["lvedd", "septal_thickness", "inf_lat_thickness"])
    echos = echos[known_diagnosis(echos, ECHO_ID, "echo_time", "hypertension")]
    pairs = nearest_ecg(echos, ECHO_ID, "echo_time", normally_conducted(), 30 * DAY_HOURS)
    ecgs = pick_first(pairs, "subject_id", "echo_time", ECHO_ID).merge(read_patients()[["subject_id", "sex"]])
    ecgs = with_waveform(with_body_surface(ecgs, ECG_ID, "echo_time"))
    outer = ecgs["lvedd"] + ecgs["septal_thickness"] + ecgs["inf_lat_thickness"]
    mass_index = (0.832 * (outer**3 - ecgs["lvedd"] ** 3) + 0.6) / ecgs["bsa_m2"]
    excess = ecgs["cornell_mv"] - ecgs["sex"].map({"M": 2.8, "F": 2.0})
    return ecgs.assign(
        mass_index=mass_index,
        echo_hypertrophy=exceeds(mass_index, ecgs["sex"].map({"M": 115, "F": 95})),
        meets_sokolow=exceeds(ecgs["sokolow_mv"], 3.5),
        cornell_excess_mv=excess,
        meets_cornell=exceeds(excess, 0),
    )


def low_voltage() -> pd.DataFrame:
    near = rows_in_window(ecg_exams().query("rhythm != 'paced'"), xray_studies(), "study_time", "ecg_time", (-24, 24))
    near = xray_interpret(xray_reports(near)).rename(columns=XRAY_NAMES)
    definite = near[near["effusion"].isin(["present", "absent"])]
    ecgs = pick_first(pick_nearest(definite, ECG_ID, XRAY_ID), "subject_id", "ecg_time", ECG_ID)
    ecgs = with_waveform(with_clinic_values(ecgs, ECG_ID, "ecg_time", "bmi"))
    ecgs["known_copd"] = known_diagnosis(ecgs, ECG_ID, "ecg_time", "copd")
    cause = first_that_holds(
        "unexplained",
        effusion=ecgs["effusion"] == "present",
        copd=ecgs["known_copd"],
        obesity=ecgs["bmi"].round(6) >= 30,
    )
    return ecgs.assign(damping=cause, has_low_voltage=is_under(ecgs["limb_voltage_mv"], 0.5))


def qt_on_a_new_drug() -> pd.DataFrame:
    doses = read_doses(*QT_DRUGS).sort_values("given")
    since_last = doses.groupby(["subject_id", "drug"])["given"].diff()
    courses = doses[~(since_last <= 72 * ONE_HOUR)].dropna(subset="hadm_id").rename(columns={"given": "course_start"})
    fit = inpatient_exams(read_ecgs_fit_for_qt().rename(columns={"study_id": ECG_ID}), "ecg_time")
    after = rows_in_window(courses, fit, "ecg_time", "course_start", (0, 72), by="hadm_id", inclusive="right")
    ecgs = pick_last(pick_first(after, "emar_id", "ecg_time", ECG_ID), ECG_ID, "course_start", "drug")
    taken = rows_between(ecgs, doses, "given", "course_start", "ecg_time", inclusive="left")
    ecgs["doses_taken"] = count_for(ecgs, taken[taken["drug"] == taken["drug_row"]], ECG_ID)
    ecgs = with_waveform(with_known_labs(ecgs, ECG_ID, "ecg_time", 48, "potassium", "magnesium"))
    qtc = ecgs["signal_qt_ms"] * (ecgs["signal_rate"] / 60) ** (1 / 3)
    is_short_of_ions = (ecgs["potassium"] < 4) | (ecgs["magnesium"] < 2)
    return ecgs.assign(signal_qtc_ms=qtc, is_prolonged=exceeds(qtc, 470), needs_repletion=is_short_of_ions)


def ectopy_in_heart_failure() -> pd.DataFrame:
    ecgs = ecg_exams().query("rhythm in ['sinus', 'paced']")
    ecgs = ecgs[known_diagnosis(ecgs, ECG_ID, "ecg_time", "heart_failure")]
    ecgs = with_recent_lvef(keep_spaced(ecgs, "subject_id", "ecg_time", 180 * DAY_HOURS), ECG_ID, "ecg_time")
    ecgs = with_waveform(with_known_labs(ecgs, ECG_ID, "ecg_time", 7 * DAY_HOURS, "potassium"))
    has_ectopy = ecgs["ectopic_count"] > 0
    had_ectopy = has_ectopy.groupby(ecgs["subject_id"]).cumsum() - has_ectopy > 0
    return ecgs.assign(ectopy=first_that_holds("free", recurrent=has_ectopy & had_ectopy, first=has_ectopy))


def rate_control() -> pd.DataFrame:
    ecgs = assign_admission(ecg_exams().query("rhythm == 'fibrillation' and not is_hedged"), "ecg_time")
    ecgs = keep_spaced(ecgs[ecgs["hadm_id"].isna() | has_dose_record(ecgs)], "subject_id", "ecg_time", 7 * DAY_HOURS)
    doses = rows_in_window(ecgs, read_doses("metoprolol", "amiodarone"), "given", "ecg_time", (-24, 0))
    summarised = read_admissions().merge(read_discharge_summaries()[["hadm_id"]])
    summarised = summarised.rename(columns={"hadm_id": "summary_hadm_id"})
    earlier = rows_in_window(ecgs[ecgs["hadm_id"].isna()], summarised, "end", "ecg_time", (-2 * YEAR_HOURS, 0))
    ecgs = with_picked(ecgs, latest_of(earlier, ECG_ID, "end", "summary_hadm_id"), ECG_ID, "summary_hadm_id")
    listed = read_discharge_medications(ecgs["summary_hadm_id"].dropna())
    listed = listed[listed["drug"].isin(["metoprolol", "carvedilol", "amiodarone"])]
    treatment = first_that_holds(
        "untreated",
        treated=ecgs[ECG_ID].isin(doses[ECG_ID]) & ecgs["hadm_id"].notna()
        | ecgs["summary_hadm_id"].isin(listed["hadm_id"]),
        unknown=ecgs["hadm_id"].isna() & ecgs["summary_hadm_id"].isna(),
    )
    ecgs = with_waveform(ecgs.assign(treatment=treatment))
    return ecgs.assign(is_rapid=exceeds(ecgs["signal_rate"], 110), has_pause=exceeds(ecgs["longest_rr_ms"], 2000))


def wide_complexes() -> pd.DataFrame:
    echos = read_lvef()
    is_low = echos["lvef"].round(6) < 50
    run = (~is_low).groupby(echos["subject_id"]).cumsum()
    echos["low_since"] = echos["echo_time"].where(is_low).groupby([echos["subject_id"], run]).transform("min")
    ecgs = with_recent_lvef(ecg_exams().query("qrs_ms >= 120"), ECG_ID, "ecg_time")
    ecgs = with_waveform(ecgs.merge(echos.loc[is_low, [ECHO_ID, "low_since"]]))
    side = ecgs["bundle_branch_block"]
    return ecgs.assign(
        known_pacemaker=known_diagnosis(ecgs, ECG_ID, "ecg_time", "pacemaker"),
        conduction=first_that_holds("other", paced=ecgs["paced_count"] > 0, left=side == "left", right=side == "right"),
    )


def technical_faults() -> pd.DataFrame:
    raised = read_labs("troponin").query("value >= 0.05")
    ecgs = ecg_exams().merge(raised.groupby("subject_id")["available"].min().rename("injury_known"), on="subject_id")
    ecgs = with_waveform(ecgs[ecgs["ecg_time"] >= ecgs["injury_known"]])
    ecgs["quality"] = first_that_holds(
        "adequate",
        reversed=ecgs["arms_reversed"],
        lead_off=ecgs["unusable_leads"] > 0,
        warned=ecgs["has_quality_warning"],
    )
    comparable = ecgs[(ecgs["quality"] == "adequate") & (ecgs["paced_count"] == 0)]
    earlier = rows_in_window(ecgs, comparable, "ecg_time", "ecg_time", EVER_BEFORE, inclusive="left")
    latest = latest_of(earlier, ECG_ID, "ecg_time_row", f"{ECG_ID}_row")
    return ecgs.assign(comparison_study_id=value_for(ecgs, latest, ECG_ID, f"{ECG_ID}_row"))


def st_and_troponin() -> pd.DataFrame:
    ecgs = pick_first(inpatient_exams(ecg_exams(), "ecg_time"), "hadm_id", "ecg_time", ECG_ID)
    ecgs = ecgs.query("rhythm == 'sinus' and bundle_branch_block == 'none'").merge(read_admissions())
    ecgs = ecgs[ecgs["ecg_time"] - ecgs["arrival"] <= 6 * ONE_HOUR]
    series = rows_in_window(ecgs, read_labs("troponin"), "drawn", "arrival", (0, 24), by="hadm_id").groupby(ECG_ID)
    troponins = series.agg(draws=("drawn", "nunique"), lowest=("value", "min"), peak_troponin=("value", "max"))
    ecgs = ecgs.merge(troponins.query("draws >= 2"), on=ECG_ID)
    heparin = rows_in_window(ecgs, read_doses("heparin"), "given", "arrival", (0, 48), by="hadm_id")
    ecgs["heparin_time"] = value_for(ecgs, pick_first(heparin, ECG_ID, "given", "emar_id"), ECG_ID, "given")
    is_raised, has_moved = ecgs["peak_troponin"] > 0.01, (ecgs["peak_troponin"] / ecgs["lowest"]).round(6) > 1.2
    ecgs = with_waveform(ecgs.assign(injury=first_that_holds("normal", acute=is_raised & has_moved, chronic=is_raised)))
    return ecgs.assign(
        has_elevation=exceeds(ecgs["st_elevation_mv"], 0.1), has_depression=exceeds(ecgs["st_depression_mv"], 0.1)
    )


def variability_in_shock() -> pd.DataFrame:
    ecgs = assign_icu_stay(ecg_exams().query("rhythm == 'sinus' and not is_hedged"), "ecg_time")
    ecgs = keep_spaced(ecgs.dropna(subset="stay_id"), "stay_id", "ecg_time", 6)
    ecgs = with_waveform(with_known_labs(ecgs, ECG_ID, "ecg_time", 24, "lactate"))
    dose = vasopressor_dose_at(ecgs, ECG_ID, "ecg_time")
    is_supported, is_acidotic = dose > 0, ecgs["lactate"] > 2
    return ecgs.assign(
        vasopressor_dose=dose,
        is_ventilated=is_ventilated_at(ecgs, ECG_ID, "ecg_time"),
        circulation=first_that_holds("stable", shock=is_supported & is_acidotic, strained=is_supported | is_acidotic),
        has_low_variability=is_under(ecgs["rr_sd_ms"], 20),
    )


def voltage_over_years() -> pd.DataFrame:
    ecgs = assign_admission(normally_conducted(), "ecg_time")
    ecgs = ecgs[ecgs["hadm_id"].isna()]
    first = pick_first(ecgs, "subject_id", "ecg_time", ECG_ID)
    baselines = first[["subject_id"]].assign(baseline_study_id=first[ECG_ID], baseline_time=first["ecg_time"])
    last = latest_of(ecgs, "subject_id", "ecg_time", ECG_ID).merge(baselines)
    last = last[last["ecg_time"] - last["baseline_time"] >= YEAR_HOURS * ONE_HOUR]
    pressures = read_clinic_values("systolic_pressure", "diastolic_pressure")
    visits = pressures.pivot_table("value", ["subject_id", "date"], "measure").round(6).reset_index()
    visits["is_raised"] = (visits["systolic_pressure"] >= 140) | (visits["diastolic_pressure"] >= 90)
    last["baseline_date"] = last["baseline_time"].dt.normalize()
    visits = rows_between(last, visits, "date", "baseline_date", "ecg_time").sort_values("date")
    repeats = visits[visits["is_raised"] & visits.groupby(ECG_ID)["is_raised"].shift(fill_value=False)]
    last["raised_visits"] = count_for(last, visits[visits["is_raised"]], ECG_ID)
    last["sustained_from"] = value_for(last, repeats.drop_duplicates(ECG_ID), ECG_ID, "date").dt.date
    last["pressure"] = first_that_holds(
        "controlled", sustained=last["sustained_from"].notna(), intermittent=last["raised_visits"] > 0
    )
    last = with_waveform(last[count_for(last, visits, ECG_ID) >= 2])
    before = with_waveform(first[first[ECG_ID].isin(last["baseline_study_id"])])
    last["baseline_cornell_mv"] = value_for(last, before, "subject_id", "cornell_mv")
    change = last["cornell_mv"] - last["baseline_cornell_mv"]
    return last.assign(cornell_change_mv=change, has_risen=exceeds(change, 0.3))


def analyse(design: Design) -> None:
    ecgs = design.label()
    main, (name, value) = design.label_columns[0], design.counted
    write_results(
        {
            "ecgs": len(ecgs),
            "patients": ecgs["subject_id"].nunique(),
            f"mean_{main}": ecgs[main].mean(),
            "ecgs_counted": (ecgs[name] == value).sum(),
        },
        cohort=ecgs[[ECG_ID, *design.cohort_columns]],
        labels=ecgs[[ECG_ID, *design.label_columns]],
    )
