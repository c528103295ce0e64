"""Profiles the ECGs of one setting: their measurements, summarised for each group."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import pandas as pd

from ..program_parts.ecg import read_ecg_measurements, read_ecg_records, read_ecg_statements
from ..program_parts.ecg_signal import measure_ecg_signals
from ..program_parts.echo import read_lvef
from ..program_parts.ehr import age_at, assign_admission, assign_icu_stay, read_admissions, read_patients
from ..program_parts.ehr_diagnoses import read_diagnoses
from ..program_parts.ehr_drugs import has_dose_record, read_doses
from ..program_parts.ehr_labs import read_labs
from ..program_parts.files import write_results
from ..program_parts.windows import pick_first, pick_last, pick_nearest, rows_in_window
from ..program_parts.xray import xray_labels

QT_DRUGS = ("amiodarone", "azithromycin", "haloperidol", "levofloxacin", "ondansetron", "quetiapine")


@dataclass(frozen=True)
class Design:
    select: Callable[[], pd.DataFrame]
    """A function of this module that returns the cohort's ECGs, each with its `group`."""
    measures: tuple[str, ...]
    """The answer is about the first."""


def all_ecgs() -> pd.DataFrame:
    return read_ecg_measurements().merge(read_ecg_statements())


def unpaced(ecgs: pd.DataFrame) -> pd.DataFrame:
    return ecgs[ecgs["rhythm"] != "paced"]


def inpatient_ecgs() -> pd.DataFrame:
    return assign_admission(all_ecgs(), "ecg_time").dropna(subset="hadm_id")


def sex_of(ecgs: pd.DataFrame) -> pd.Series:
    return ecgs["subject_id"].map(read_patients().set_index("subject_id")["sex"])


def band(values: pd.Series, lower_limits: dict[str, float]) -> pd.Series:
    limits = [*lower_limits.values(), float("inf")]
    return pd.cut(values.round(6), limits, right=False, labels=list(lower_limits)).astype("str")


def first_of_admission() -> pd.DataFrame:
    ecgs = unpaced(pick_first(inpatient_ecgs(), "hadm_id", "ecg_time", "study_id"))
    is_older = age_at(ecgs, "ecg_time") >= 70
    return ecgs.assign(group=sex_of(ecgs) + is_older.map({True: "_70_plus", False: "_under_70"}))


def spaced_in_icu() -> pd.DataFrame:
    ecgs = assign_icu_stay(all_ecgs(), "ecg_time").dropna(subset="stay_id")
    ecgs, kept = ecgs[~ecgs["has_quality_warning"]], []
    for _, own in ecgs.groupby("stay_id"):
        last = None
        for row, at in own["ecg_time"].items():
            if last is None or at - last >= pd.Timedelta(hours=12):
                kept.append(row)
                last = at
    return ecgs.loc[kept].assign(group=ecgs["rhythm"])


def last_in_clinic() -> pd.DataFrame:
    ecgs = assign_admission(all_ecgs(), "ecg_time")
    ecgs = ecgs[ecgs["hadm_id"].isna()]
    recent = rows_in_window(ecgs, read_admissions(), "end", "ecg_time", (-14 * 24, 0))
    ecgs = ecgs[~ecgs["study_id"].isin(recent["study_id"])]
    ecgs = ecgs.sort_values(["ecg_time", "study_id"]).drop_duplicates("subject_id", keep="last")
    return ecgs.assign(group=band(age_at(ecgs, "ecg_time"), {"under_60": 0, "60_to_74": 60, "75_plus": 75}))


def by_potassium() -> pd.DataFrame:
    labs = read_labs("potassium")
    pairs = rows_in_window(unpaced(all_ecgs()), labs[~labs["is_hemolyzed"]], "drawn", "ecg_time", (-4, 2))
    ecgs = pick_nearest(pairs, "study_id", "labevent_id")
    return ecgs.assign(group=band(ecgs["value"], {"low": 0, "normal": 3.7, "high": 4.8}))


def by_qt_drugs() -> pd.DataFrame:
    ecgs = inpatient_ecgs()
    ecgs = ecgs[has_dose_record(ecgs) & (ecgs["rhythm"] == "sinus") & (ecgs["bundle_branch_block"] == "none")]
    doses = rows_in_window(ecgs, read_doses(*QT_DRUGS), "given", "ecg_time", (-24, 0), inclusive="left")
    drugs = ecgs["study_id"].map(doses.groupby("study_id")["drug"].nunique()).fillna(0)
    return ecgs.assign(group=band(drugs, {"no_drug": 0, "one_drug": 1, "several_drugs": 2}))


def by_known_heart_failure() -> pd.DataFrame:
    admissions = read_admissions()
    admissions["is_coded"] = admissions["hadm_id"].isin(read_diagnoses("heart_failure")["hadm_id"])
    earlier = rows_in_window(unpaced(all_ecgs()), admissions, "end", "ecg_time", (-730 * 24, 0), inclusive="left")
    earlier["is_coded"] = earlier.groupby("study_id")["is_coded"].transform("any")
    ecgs = pick_first(earlier, "subject_id", "ecg_time", "study_id")
    return ecgs.assign(group=ecgs["is_coded"].map({True: "heart_failure", False: "no_heart_failure"}))


def by_lvef() -> pd.DataFrame:
    pairs = rows_in_window(read_lvef(), unpaced(all_ecgs()), "ecg_time", "echo_time", (-7 * 24, 7 * 24))
    pairs = pick_nearest(pairs, "measurement_id", "study_id")
    ecgs = pick_first(pairs, "subject_id", "echo_time", "measurement_id")
    ecgs = ecgs[age_at(ecgs, "ecg_time") >= 40]
    return ecgs.assign(group=band(ecgs["lvef"], {"reduced": 0, "mildly_reduced": 40, "preserved": 50}))


def by_edema() -> pd.DataFrame:
    films = xray_labels().rename(columns={"study_id": "film_id"})
    films = assign_admission(films[films["is_labelled"]], "study_time")
    pairs = rows_in_window(inpatient_ecgs(), films, "study_time", "ecg_time", (-24, 0), by="hadm_id")
    pairs["later_first"] = -pairs["film_id"]
    ecgs = pick_first(pick_last(pairs, "study_id", "study_time", "later_first"), "hadm_id", "ecg_time", "study_id")
    return ecgs.assign(group=ecgs["edema"])


def voltages_of_elective_patients() -> pd.DataFrame:
    admissions = read_admissions()
    ecgs = inpatient_ecgs().merge(admissions.loc[admissions["is_elective"], ["hadm_id"]])
    ecgs = measure_ecg_signals(pick_first(ecgs, "subject_id", "ecg_time", "study_id").merge(read_ecg_records()))
    ecgs = ecgs[(ecgs["paced_count"] == 0) & (ecgs["unusable_leads"] == 0)]
    return ecgs.assign(group=sex_of(ecgs))


def rhythm_strips_in_icu() -> pd.DataFrame:
    ecgs = assign_icu_stay(all_ecgs(), "ecg_time").dropna(subset="stay_id")
    ecgs = pick_first(ecgs, "subject_id", "ecg_time", "study_id")
    ecgs = measure_ecg_signals(ecgs[ecgs["rhythm"].isin(["sinus", "fibrillation"])].merge(read_ecg_records()))
    return ecgs.assign(group=ecgs["rhythm"])


def analyse(design: Design) -> None:
    ecgs = design.select()
    values = ecgs[["group", *design.measures]].melt("group", var_name="measure").groupby(["group", "measure"])["value"]
    summary = values.agg(["count", "mean", "median"]).assign(q1=values.quantile(0.25), q3=values.quantile(0.75))
    main = design.measures[0]
    write_results(
        {"ecgs": len(ecgs), "patients": ecgs["subject_id"].nunique(), f"median_{main}": ecgs[main].median()},
        cohort=ecgs[["study_id", "group", *design.measures]],
        summary=summary.rename(columns={"count": "n"}).reset_index(),
    )
