"""Labels admissions by the type, the course or the treatment of heart failure."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import pandas as pd

from ..program_parts.cohort_evidence import (
    ONE_DAY,
    admissions_coded,
    count_labels,
    first_true,
    latest_row,
    with_columns,
)
from ..program_parts.discharge_medications import read_discharge_medications
from ..program_parts.discharge_notes import (
    DISCHARGE_FACT_TYPES,
    discharge_facts_of,
    read_discharge_facts,
    read_discharge_notes,
)
from ..program_parts.ecg import read_ecg_measurements, read_ecg_statements
from ..program_parts.echo import read_imaged_echos, read_lvef
from ..program_parts.echo_clips import measure_echo_clips
from ..program_parts.ehr import age_at, assign_admission, read_admissions, read_patients
from ..program_parts.ehr_clinic import read_clinic_values
from ..program_parts.ehr_drugs import has_dose_record, read_doses
from ..program_parts.ehr_labs import read_labs
from ..program_parts.files import read_table, write_results
from ..program_parts.windows import (
    ONE_HOUR,
    merge_periods,
    pick_first,
    pick_last,
    pick_nearest,
    rows_between,
    rows_in_window,
)
from ..program_parts.xray import xray_frontal_images, xray_labels, xray_studies
from ..program_parts.xray_pixels import xray_measurements
from ..program_parts.xray_text import xray_interpret, xray_reports

TARGET_DOSES = {
    "beta_blocker": {"metoprolol": 200, "carvedilol": 50},
    "ras_inhibitor": {"lisinopril": 40, "losartan": 150},
    "mra": {"spironolactone": 50},
}


@dataclass(frozen=True)
class Design:
    label: Callable[[], pd.DataFrame]
    """A function of this module that returns the cohort's admissions, each with its `label` and evidence."""
    labels: tuple[str, ...]
    evidence: tuple[str, ...]


def type_of(lvef: pd.Series) -> pd.Series:
    return first_true("unknown", reduced=lvef <= 40, mildly_reduced=lvef < 50, preserved=lvef >= 50)


def with_recent_lvef(cohort: pd.DataFrame, time: str) -> pd.DataFrame:
    echos = rows_in_window(cohort[["subject_id", "hadm_id", time]], read_lvef(), "echo_time", time, (-365 * 24, 0))
    recent = latest_row(echos, "hadm_id", "echo_time", "measurement_id")
    return with_columns(cohort, recent, "hadm_id", "measurement_id", "echo_time", "lvef")


def with_summary(admissions: pd.DataFrame) -> pd.DataFrame:
    facts = read_discharge_facts(admissions["hadm_id"])
    return admissions.merge(facts.rename(columns={"lvef": "quoted_lvef"}))


def first_hours(cohort: pd.DataFrame, rows: pd.DataFrame, time: str, hours: float) -> pd.DataFrame:
    """Return the rows, which have a hadm_id, that lie within these hours of arrival."""
    return rows_in_window(cohort[["hadm_id", "arrival"]], rows, time, "arrival", (0, hours), by="hadm_id")


def last_reported(cohort: pd.DataFrame, labs: pd.DataFrame, time: str) -> pd.DataFrame:
    """Return each admission's last result, of those that were available at its `time`."""
    own = cohort[["hadm_id", time]].merge(labs.dropna(subset="hadm_id"))
    return pick_last(own[own["available"] <= own[time]], "hadm_id", "drawn", "labevent_id")


def daily_doses(cohort: pd.DataFrame, medications: pd.DataFrame, weights: dict[str, float]) -> pd.Series:
    weighted = medications["daily_mg"] * medications["drug"].map(weights)
    return cohort["hadm_id"].map(weighted.groupby(medications["hadm_id"]).sum()).fillna(0)


def type_by_echo() -> pd.DataFrame:
    admissions, echos = read_admissions(), read_lvef()
    admissions["next_arrival"] = admissions.groupby("subject_id")["arrival"].shift(-1)
    cohort = admissions_coded("heart_failure").merge(admissions[["hadm_id", "next_arrival"]])
    pairs = cohort.merge(echos)
    time = pairs["echo_time"]
    until_end = pairs[time.between(pairs["arrival"] - 365 * ONE_DAY, pairs["end"])]
    is_after = (time > pairs["end"]) & (time <= pairs["end"] + 90 * ONE_DAY) & ~(time >= pairs["next_arrival"])
    choices = [
        latest_row(until_end, "hadm_id", "echo_time", "measurement_id"),
        pick_first(pairs[is_after], "hadm_id", "echo_time", "measurement_id"),
    ]
    chosen = pd.concat(choices).drop_duplicates("hadm_id")
    cohort = with_columns(cohort, chosen, "hadm_id", "measurement_id", "lvef")
    older = rows_in_window(chosen, echos, "echo_time", "echo_time", (-float("inf"), -90 * 24))
    cohort["earlier_nadir"] = cohort["hadm_id"].map(older.groupby("hadm_id")["lvef_row"].min())
    gain = (cohort["lvef"] - cohort["earlier_nadir"]).round(6)
    is_improved = (cohort["lvef"] > 40) & (cohort["earlier_nadir"] <= 40) & (gain >= 10)
    billed = read_table("mimic-iv/hosp/diagnoses_icd.csv.gz", "hadm_id", texts="icd_code")
    systolic, diastolic = (
        cohort["hadm_id"].isin(billed.loc[billed["icd_code"].str.match(pattern), "hadm_id"])
        for pattern in ("(?:428|I50)[24]", "(?:428|I50)[34]")
    )
    return cohort.assign(
        label=type_of(cohort["lvef"]).mask(is_improved, "improved"),
        coded_type=first_true("unspecified", both=systolic & diastolic, systolic=systolic, diastolic=diastolic),
    )


def known_on_first_day() -> pd.DataFrame:
    admissions = read_admissions()
    cohort = admissions.assign(cutoff=admissions["arrival"] + ONE_DAY)
    cohort = cohort[~cohort["is_elective"] & (cohort["admission_number"] > 1) & (cohort["end"] > cohort["cutoff"])]
    earlier = cohort[["subject_id", "hadm_id", "admission_number", "cutoff"]].merge(
        admissions[["subject_id", "hadm_id", "admission_number", "end"]], on="subject_id", suffixes=("", "_earlier")
    )
    earlier = earlier[earlier["admission_number_earlier"] < earlier["admission_number"]]
    is_billed = earlier["end"] + 7 * ONE_DAY <= earlier["cutoff"]
    coded = earlier[is_billed & earlier["hadm_id_earlier"].isin(admissions_coded("heart_failure")["hadm_id"])]
    notes = read_discharge_notes(earlier["hadm_id_earlier"])
    stated = pd.DataFrame(map(discharge_facts_of, notes["text"]), columns=list(DISCHARGE_FACT_TYPES))
    stated = stated[["heart_failure", "lvef"]].astype(float)
    filed = earlier.merge(stated.assign(hadm_id_earlier=notes["hadm_id"], filed=notes["storetime"]))
    filed = filed[filed["filed"] <= filed["cutoff"]]
    noted = filed.groupby(["hadm_id", "hadm_id_earlier"], as_index=False).last()
    for name, rows in {"coded_hadm_id": coded, "noted_hadm_id": noted[noted["heart_failure"] == 1]}.items():
        last = latest_row(rows, "hadm_id", "admission_number_earlier", "hadm_id_earlier")
        cohort = with_columns(cohort, last, "hadm_id", **{name: "hadm_id_earlier"})
    quoted = noted[noted["end"] >= noted["cutoff"] - 365 * ONE_DAY].assign(
        lvef_source="summary", echo_time=noted["end"]
    )
    values = pd.concat([quoted, with_recent_lvef(cohort, "cutoff").assign(lvef_source="echo")]).dropna(subset="lvef")
    cohort = with_columns(
        cohort, pick_last(values, "hadm_id", "echo_time", "lvef_source"), "hadm_id", "lvef", "lvef_source"
    )
    cohort = with_columns(cohort, last_reported(cohort, read_labs("nt_probnp"), "cutoff"), "hadm_id", nt_probnp="value")
    is_known = cohort["coded_hadm_id"].notna() | cohort["noted_hadm_id"].notna()
    return cohort.assign(label=type_of(cohort["lvef"]).where(is_known, "no_history"))


def adjudicated() -> pd.DataFrame:
    cohort = read_admissions()
    cohort = cohort[~cohort["is_elective"] & has_dose_record(cohort)]
    peptides = pick_first(first_hours(cohort, read_labs("nt_probnp"), "drawn", 24), "hadm_id", "drawn", "labevent_id")
    cohort = cohort.merge(peptides[["hadm_id", "labevent_id", "value"]])
    cohort["day"] = cohort["arrival"].dt.normalize()
    bmis = read_clinic_values("bmi").groupby(["subject_id", "date"], as_index=False).agg(bmi=("value", "mean"))
    bmis = latest_row(rows_in_window(cohort, bmis, "date", "day", (-365 * 24, -24)), "hadm_id", "date", "bmi")
    cohort = with_columns(cohort, bmis, "hadm_id", "bmi")
    age = age_at(cohort, "arrival")
    by_age = pd.Series(900.0, index=cohort.index).mask(age < 50, 450).mask(age > 75, 1800)
    cohort["threshold"] = by_age.mask(cohort["bmi"].round(6) >= 35, by_age / 2)
    films = xray_interpret(
        xray_reports(first_hours(cohort, assign_admission(xray_studies(), "study_time"), "study_time", 48))
    )
    wet = films[(films["edema"] == "present") | (films["effusion"] == "present")]
    cohort = with_columns(cohort, pick_first(wet, "hadm_id", "study_time", "study_id"), "hadm_id", "study_id")
    doses = first_hours(cohort, read_doses("furosemide"), "given", 72)[["hadm_id", "given"]]
    repeated = rows_in_window(doses, doses, "given", "given", (-24, -4), by="hadm_id")
    cohort = with_columns(cohort, repeated.sort_values("given").drop_duplicates("hadm_id"), "hadm_id", treated="given")
    met = (cohort["value"] > cohort["threshold"]).astype(int) + cohort[["study_id", "treated"]].notna().sum(axis=1)
    cohort["label"] = first_true("unlikely", definite=met == 3, probable=met == 2)
    return with_recent_lvef(cohort, "end")


def therapy_at_discharge() -> pd.DataFrame:
    admissions = read_admissions()
    cohort = with_summary(admissions[~admissions["died"] & (admissions["discharge_location"] != "HOSPICE")])
    cohort = with_recent_lvef(cohort[cohort["heart_failure"] == 1], "end")
    cohort["lvef"] = cohort["lvef"].fillna(cohort["quoted_lvef"])
    cohort = cohort[cohort["lvef"] <= 40]
    labs = read_labs("potassium", "creatinine")
    labs = labs[~(labs["is_hemolyzed"] & (labs["analyte"] == "potassium"))]
    for analyte in ("potassium", "creatinine"):
        last = last_reported(cohort, labs[labs["analyte"] == analyte], "end")
        cohort = with_columns(cohort, last, "hadm_id", **{analyte: "value"})
    medications = read_discharge_medications(cohort["hadm_id"])
    for name, targets in TARGET_DOSES.items():
        cohort[name] = daily_doses(cohort, medications, {drug: 100 / mg for drug, mg in targets.items()})
    sex = cohort["subject_id"].map(read_patients().set_index("subject_id")["sex"])
    is_barred = (cohort["potassium"] > 5) | (cohort["creatinine"] > sex.map({"F": 2.0, "M": 2.5}))
    takes = cohort[list(TARGET_DOSES)] > 0
    cohort["label"] = first_true(
        "untreated",
        unsafe=is_barred & (takes["ras_inhibitor"] | takes["mra"]),
        complete=takes.all(axis=1) | (is_barred & takes["beta_blocker"]),
        partial=takes.any(axis=1),
    )
    return cohort


def diuretic_change() -> pd.DataFrame:
    admissions = read_admissions()
    admissions["previous_hadm_id"] = admissions.groupby("subject_id")["hadm_id"].shift()
    stays = with_summary(admissions)
    stays["loop_mg"] = daily_doses(stays, read_discharge_medications(), {"furosemide": 1, "torsemide": 2})
    previous = stays[["hadm_id", "end", "loop_mg", "weight_kg", "nyha_class"]].add_prefix("previous_")
    cohort = stays.merge(previous.astype({"previous_hadm_id": float}))
    has_failure = cohort["hadm_id"].isin(admissions_coded("heart_failure")["hadm_id"]) | (cohort["heart_failure"] == 1)
    cohort = cohort[has_failure & ~cohort["died"] & (cohort["arrival"] - cohort["previous_end"] <= 365 * ONE_DAY)]
    cohort = cohort.assign(left=cohort["previous_end"].dt.normalize(), returned=cohort["arrival"].dt.normalize())
    weights = read_clinic_values("weight_kg").groupby(["subject_id", "date"], as_index=False)["value"].mean()
    between = rows_between(cohort, weights, "date", "left", "returned", inclusive="neither")
    cohort = with_columns(cohort, latest_row(between, "hadm_id", "date", "value"), "hadm_id", clinic_kg="value")
    doses = read_doses("furosemide")
    dates = cohort["hadm_id"].map(doses["given"].dt.normalize().groupby(doses["hadm_id"]).nunique())
    now, before = cohort["loop_mg"], cohort["previous_loop_mg"]
    return cohort.assign(
        weight_change_kg=cohort["weight_kg"] - cohort["clinic_kg"].fillna(cohort["previous_weight_kg"]),
        nyha_change=cohort["nyha_class"] - cohort["previous_nyha_class"],
        furosemide_days=dates.fillna(0).where(has_dose_record(cohort)),
        label=first_true(
            "unchanged", no_diuretic=now + before == 0, started=before == 0, raised=now > before, lowered=now < before
        ),
    )


def kidneys_during_diuresis() -> pd.DataFrame:
    cohort = admissions_coded("heart_failure")
    cohort = cohort[~cohort["hadm_id"].isin(admissions_coded("end_stage_kidney_disease")["hadm_id"])]
    doses = read_doses("furosemide").dropna(subset="hadm_id")
    courses = merge_periods(doses.assign(start=doses["given"], end=doses["given"]), ["hadm_id"], gap_hours=24)
    first = courses.drop_duplicates("hadm_id")
    cohort = with_columns(cohort, first, "hadm_id", course_start="start", course_end="end")
    cohort = cohort[cohort["course_start"] <= cohort["arrival"] + 48 * ONE_HOUR]
    labs = read_labs("creatinine").sort_values("labevent_id").drop_duplicates(["subject_id", "drawn"])
    cohort = with_columns(cohort, last_reported(cohort, labs, "course_start"), "hadm_id", baseline="value")
    outside = rows_in_window(cohort, labs[labs["hadm_id"].isna()], "drawn", "arrival", (-365 * 24, 0))
    cohort["baseline"] = cohort["baseline"].fillna(cohort["hadm_id"].map(outside.groupby("hadm_id")["value"].median()))
    later = cohort.merge(labs.dropna(subset="hadm_id"))
    later = later[later["drawn"] > later["course_start"]]
    later["is_raised"] = (later["value"] - later["baseline"]).round(6) >= 0.3
    watched = later[later["drawn"] <= later["course_end"] + 48 * ONE_HOUR]
    rise = pick_first(watched[watched["is_raised"]], "hadm_id", "drawn", "labevent_id")
    last = pick_last(later, "hadm_id", "drawn", "labevent_id")
    cohort = with_columns(cohort, rise, "hadm_id", "labevent_id")
    cohort["label"] = first_true(
        "transient",
        unassessed=cohort["baseline"].isna() | ~cohort["hadm_id"].isin(watched["hadm_id"]),
        stable=cohort["labevent_id"].isna(),
        persistent=cohort["hadm_id"].isin(last.loc[last["is_raised"], "hadm_id"]),
    )
    return with_recent_lvef(cohort, "course_start")


def resynchronisation() -> pd.DataFrame:
    admissions, echos = read_admissions(), read_lvef()
    cohort = with_recent_lvef(admissions[~admissions["died"]], "end")
    cohort = with_summary(cohort[cohort["lvef"] <= 35])
    echos["run"] = (echos["lvef"] > 35).groupby(echos["subject_id"]).cumsum()
    low = echos[echos["lvef"] <= 35]
    low = low.assign(low_since=low.groupby(["subject_id", "run"])["echo_time"].transform("min"))
    cohort = with_columns(cohort, low, "measurement_id", "low_since")
    ecgs = read_ecg_measurements().merge(read_ecg_statements())
    ecgs = ecgs[ecgs["qrs_ms"].notna() & ~ecgs["has_quality_warning"]]
    ecgs = latest_row(
        rows_in_window(cohort, ecgs, "ecg_time", "end", (-365 * 24, 0)), "hadm_id", "ecg_time", "study_id"
    )
    cohort = with_columns(cohort, ecgs, "hadm_id", "study_id", "qrs_ms", "rhythm", "bundle_branch_block")
    implanted = cohort["subject_id"].map(admissions_coded("pacemaker").groupby("subject_id")["admission_number"].min())
    is_wide = (cohort["qrs_ms"] >= 150) | ((cohort["qrs_ms"] >= 120) & (cohort["bundle_branch_block"] == "left"))
    cohort["label"] = first_true(
        "deferred",
        has_device=(implanted <= cohort["admission_number"]) | (cohort["rhythm"] == "paced"),
        no_ecg=cohort["study_id"].isna(),
        narrow=~is_wide,
        candidate=(cohort["end"] - cohort["low_since"] >= 90 * ONE_DAY) & (cohort["nyha_class"] >= 2),
    )
    return cohort


def decompensations() -> pd.DataFrame:
    coded = admissions_coded("heart_failure")
    films = assign_admission(xray_labels(), "study_time")
    wet = first_hours(coded, films[films["edema"] == "present"], "study_time", 48)
    treated = rows_in_window(wet, read_doses("furosemide"), "given", "study_time", (0, 12), by="hadm_id")
    cohort = with_columns(coded, pick_first(treated, "hadm_id", "study_time", "study_id"), "hadm_id", "study_id")
    is_principal = cohort["hadm_id"].isin(admissions_coded("heart_failure", principal=True)["hadm_id"])
    cohort["was_coded"] = cohort.duplicated("subject_id")
    cohort = cohort[~cohort["is_elective"] & (is_principal | cohort["study_id"].notna())]
    is_relapse = cohort["arrival"] - cohort.groupby("subject_id")["end"].shift() <= 90 * ONE_DAY
    cohort["index_hadm_id"] = cohort["hadm_id"].mask(is_relapse).ffill()
    echos = cohort.merge(read_lvef())
    was_low = cohort["hadm_id"].isin(
        echos.loc[(echos["echo_time"] < echos["arrival"]) & (echos["lvef"] <= 40), "hadm_id"]
    )
    stays = cohort.merge(read_admissions(), on="subject_id", suffixes=("", "_other"))
    since = stays["arrival_other"].clip(lower=stays["arrival"] - 180 * ONE_DAY)
    days = ((stays["end_other"].clip(upper=stays["arrival"]) - since) / ONE_DAY).clip(lower=0)
    return cohort.assign(
        hospital_days=cohort["hadm_id"].map(days.groupby(stays["hadm_id"]).sum()),
        label=first_true("de_novo", relapse=is_relapse, chronic=cohort["was_coded"] | was_low),
    )


def type_by_clip() -> pd.DataFrame:
    imaged, admissions = read_imaged_echos(), read_admissions()
    admissions = admissions[admissions["subject_id"].isin(imaged["subject_id"])]
    facts = read_discharge_facts(admissions["hadm_id"])
    cohort = with_columns(admissions, facts, "hadm_id", "heart_failure", quoted_lvef="lvef")
    cohort = cohort[
        cohort["hadm_id"].isin(admissions_coded("heart_failure")["hadm_id"]) | (cohort["heart_failure"] == 1)
    ]
    pairs = rows_in_window(cohort, imaged, "echo_time", "arrival", (-365 * 24, 90 * 24))
    cohort = pick_nearest(pairs.merge(measure_echo_clips(pairs["study_id"])), "hadm_id", "study_id")
    cohort = with_columns(cohort, read_lvef(), "measurement_id", "lvef")
    return cohort.assign(
        label=type_of(cohort["lvef"].fillna(cohort["quoted_lvef"])), clip_reduced=cohort["clip_ef"] <= 40
    )


def congestion_on_films() -> pd.DataFrame:
    cohort = admissions_coded("heart_failure")
    films = assign_admission(xray_frontal_images(), "study_time").dropna(subset="hadm_id")
    first = pick_first(first_hours(cohort, films, "study_time", 48), "hadm_id", "study_time", "study_id")
    cohort = with_columns(cohort, first, "hadm_id", first_time="study_time")
    later = rows_in_window(cohort, films, "study_time", "first_time", (24, float("inf")), by="hadm_id")
    last = latest_row(later, "hadm_id", "study_time", "study_id")
    cohort = cohort.merge(last[["hadm_id", "study_time"]])
    for when, rows in {"first": first[first["hadm_id"].isin(last["hadm_id"])], "last": last}.items():
        read = xray_measurements(xray_interpret(xray_reports(rows)))
        read["fluid_cm"] = read["right_effusion_cm"] + read["left_effusion_cm"]
        names = ("study_id", "edema", "cardiothoracic_ratio", "fluid_cm")
        cohort = with_columns(cohort, read, "hadm_id", **{f"{when}_{name}": name for name in names})
    doses = rows_between(cohort, read_doses("furosemide"), "given", "first_time", "study_time")
    was_wet, is_wet = cohort["first_edema"] == "present", cohort["last_edema"] == "present"
    return cohort.assign(
        doses=cohort["hadm_id"].map(doses["hadm_id"].value_counts()).fillna(0).where(has_dose_record(cohort)),
        label=first_true(
            "not_shown",
            persistent=was_wet & is_wet,
            cleared=was_wet & (cohort["last_edema"] == "absent"),
            unresolved=was_wet,
            developed=is_wet,
        ),
    )


def analyse(design: Design) -> None:
    cohort = design.label()
    write_results(
        {"admissions": len(cohort), **count_labels(cohort, design.labels)},
        cohort=cohort[["hadm_id", "arrival"]],
        labels=cohort[["hadm_id", "label", *design.evidence]],
    )
