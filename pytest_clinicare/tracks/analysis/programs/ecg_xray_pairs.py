"""Pairs ECGs with chest X-rays, and adds what the record says of each pair."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import pandas as pd

from ..program_parts.echo import read_resting_echos
from ..program_parts.ehr import assign_admission, assign_icu_stay, read_admissions
from ..program_parts.ehr_drugs import has_dose_record, read_doses
from ..program_parts.ehr_icu import read_support_episodes, read_vasopressor_episodes, read_vitals
from ..program_parts.exam_context import (
    DAY_HOURS,
    ECG_ID,
    ECHO_ID,
    EVER_BEFORE,
    XRAY_ID,
    XRAY_NAMES,
    YEAR_HOURS,
    ecg_exams,
    frontal_exams,
    inpatient_exams,
    is_ventilated_at,
    known_diagnosis,
    match_closest_first,
    match_in_order,
    nearest_ecg,
    vasopressor_dose_at,
    with_filed_summary,
    with_known_labs,
    with_picked,
    with_recent_lvef,
    with_setting,
    with_waveform,
)
from ..program_parts.files import write_results
from ..program_parts.known_by_then import (
    billed_admissions,
    chest_report_known_by,
    chest_reports,
    count_for,
    latest_of,
    value_for,
)
from ..program_parts.windows import (
    ONE_HOUR,
    merge_periods,
    pick_first,
    pick_last,
    pick_nearest,
    rows_between,
    rows_in_window,
)
from ..program_parts.xray import xray_labels, xray_splits, xray_studies
from ..program_parts.xray_pixels import xray_measurements
from ..program_parts.xray_text import xray_interpret, xray_reports

QT_DRUGS = ("amiodarone", "azithromycin", "haloperidol", "levofloxacin", "ondansetron", "quetiapine")
PAIR_COLUMNS = (ECG_ID, "ecg_time", XRAY_ID, "xray_time", "gap_hours")


@dataclass(frozen=True)
class Design:
    align: Callable[[], pd.DataFrame]
    """A function of this module that returns the cohort. A row is paired if it has both an ECG and an X-ray."""
    keys: tuple[str, ...]
    cohort_columns: tuple[str, ...]
    pair_columns: tuple[str, ...]
    """The answer has the mean of the last."""


def xray_exams() -> pd.DataFrame:
    return xray_studies().rename(columns=XRAY_NAMES)


def label_of(films: pd.DataFrame, finding: str, labeller: str = "chexpert") -> pd.Series:
    return value_for(films, xray_labels(labeller).rename(columns=XRAY_NAMES), XRAY_ID, finding)


def presenting_films() -> pd.DataFrame:
    admissions = read_admissions().query("not is_elective")
    films = inpatient_exams(frontal_exams(), "xray_time").merge(admissions[["hadm_id", "arrival"]])
    films = pick_first(films[films["xray_time"] - films["arrival"] <= 12 * ONE_HOUR], "hadm_id", "xray_time", XRAY_ID)
    films["known_heart_failure"] = known_diagnosis(films, XRAY_ID, "xray_time", "heart_failure")
    films["edema"] = label_of(films, "edema")
    ecgs = inpatient_exams(ecg_exams().query("not has_quality_warning"), "ecg_time")
    pairs = pick_nearest(rows_in_window(films, ecgs, "ecg_time", "xray_time", (-6, 6), by="hadm_id"), XRAY_ID, ECG_ID)
    pairs["review_time"] = pairs[["ecg_time", "xray_time"]].max(axis=1) + ONE_HOUR
    pairs = with_known_labs(pairs, XRAY_ID, "review_time", 24, "troponin", "nt_probnp")
    return with_picked(films, pairs, XRAY_ID, f"{ECG_ID} ecg_time rhythm troponin nt_probnp")


def one_to_one() -> pd.DataFrame:
    films = with_setting(frontal_exams(), "xray_time")
    first, second = label_of(films, "cardiomegaly"), label_of(films, "cardiomegaly", "negbio")
    films = films.assign(cardiomegaly=first.where(first == second, "disputed"))[first.notna() & second.notna()]
    films = with_picked(films, xray_splits().rename(columns=XRAY_NAMES), XRAY_ID, "split")
    ecgs = with_setting(ecg_exams().query("not has_quality_warning").dropna(subset="qrs_ms"), "ecg_time")
    candidates = rows_in_window(films, ecgs, "ecg_time", "xray_time", (-7 * DAY_HOURS, 7 * DAY_HOURS), by="setting")
    pairs = match_closest_first(candidates, ("xray_time", XRAY_ID), ("ecg_time", ECG_ID))
    return with_picked(films, pairs, XRAY_ID, f"{ECG_ID} ecg_time bundle_branch_block qrs_ms")


def before_and_after() -> pd.DataFrame:
    films = inpatient_exams(xray_exams(), "xray_time")
    films = films[has_dose_record(films)]
    ecgs = inpatient_exams(ecg_exams().query("rhythm != 'paced'").dropna(subset="qtc_fridericia_ms"), "ecg_time")
    near = rows_in_window(films, ecgs, "ecg_time", "xray_time", (-96, 96), by="hadm_id")
    before = latest_of(near[near["hours"] < 0], XRAY_ID, "ecg_time", ECG_ID)
    after = pick_first(near[near["hours"] >= 0], XRAY_ID, "ecg_time", ECG_ID)
    pairs = after.merge(
        before[[XRAY_ID, ECG_ID, "ecg_time", "qtc_fridericia_ms"]], on=XRAY_ID, suffixes=("", "_before")
    )
    pairs = pick_first(pairs, [ECG_ID, f"{ECG_ID}_before"], "xray_time", XRAY_ID)
    pairs["qtc_change_ms"] = pairs["qtc_fridericia_ms"] - pairs["qtc_fridericia_ms_before"]
    doses = rows_between(pairs, read_doses(*QT_DRUGS), "given", "ecg_time_before", "ecg_time", inclusive="left")
    pairs = with_known_labs(
        pairs.assign(qt_doses=count_for(pairs, doses, XRAY_ID)), XRAY_ID, "ecg_time", 24, "potassium"
    )
    names = f"{ECG_ID} ecg_time {ECG_ID}_before ecg_time_before qt_doses potassium qtc_change_ms"
    return with_picked(films, pairs, XRAY_ID, names)


def triplets() -> pd.DataFrame:
    echos, week = read_resting_echos().dropna(subset="lvef"), (-7 * DAY_HOURS, 7 * DAY_HOURS)
    found = rows_in_window(echos, ecg_exams().query("rhythm != 'paced'"), "ecg_time", "echo_time", week)
    found = rows_in_window(found, frontal_exams(), "xray_time", "echo_time", week)
    times = found[["echo_time", "ecg_time", "xray_time"]]
    found["span_hours"] = (times.max(axis=1) - times.min(axis=1)) / ONE_HOUR
    found = found[found["span_hours"] <= week[1]]
    ordered = found.sort_values(["echo_time", ECHO_ID, "span_hours", "ecg_time", ECG_ID, "xray_time", XRAY_ID])
    matched = match_in_order(ordered, ECHO_ID, ECG_ID, XRAY_ID)
    return with_picked(echos, matched, ECHO_ID, f"{ECG_ID} ecg_time {XRAY_ID} xray_time view rhythm span_hours")


def report_at_hand() -> pd.DataFrame:
    ecgs = inpatient_exams(ecg_exams(), "ecg_time")
    done = rows_in_window(ecgs, chest_reports(), "charttime", "ecg_time", (-YEAR_HOURS, 0))
    ecgs["reports_awaited"] = count_for(ecgs, done[done["storetime"] > done["ecg_time"]], ECG_ID)
    reports = chest_report_known_by(ecgs, ECG_ID, "ecg_time", YEAR_HOURS)
    reports["report_age_hours"] = (reports["ecg_time"] - reports["storetime"]) / ONE_HOUR
    linked = rows_in_window(reports, xray_exams(), "xray_time", "charttime", (-0.25, 0.25))
    pairs = pick_nearest(linked, ECG_ID, XRAY_ID).rename(columns={"edema": "reported_edema"})
    names = f"{XRAY_ID} xray_time note_id reported_edema effusion consolidation report_age_hours"
    return with_picked(ecgs, pairs, ECG_ID, names)


def rhythm_in_force() -> pd.DataFrame:
    ecgs, films = ecg_exams(), xray_exams()
    films = films[films["subject_id"].isin(ecgs.loc[ecgs["rhythm"].isin(["fibrillation", "flutter"]), "subject_id"])]
    films["known_fibrillation"] = known_diagnosis(films, XRAY_ID, "xray_time", "atrial_fibrillation")
    run = (ecgs["rhythm"] != ecgs.groupby("subject_id")["rhythm"].shift()).cumsum()
    ecgs["rhythm_since"] = ecgs.groupby(run)["ecg_time"].transform("min")
    ecgs["ecgs_in_run"] = ecgs.groupby(run).cumcount() + 1
    recent = rows_in_window(films, ecgs, "ecg_time", "xray_time", (-90 * DAY_HOURS, 0))
    pairs = latest_of(recent, XRAY_ID, "ecg_time", ECG_ID).query("not is_hedged")
    for events, time in ((read_admissions(), "arrival"), (read_doses("amiodarone"), "given")):
        ended = rows_between(pairs, events, time, "ecg_time", "xray_time", inclusive="right")
        pairs = pairs[~pairs[XRAY_ID].isin(ended[XRAY_ID])]
    return with_picked(films, pairs, XRAY_ID, f"{ECG_ID} ecg_time rhythm rhythm_since ecgs_in_run")


def same_support() -> pd.DataFrame:
    films = assign_icu_stay(inpatient_exams(frontal_exams(), "xray_time"), "xray_time").dropna(subset="stay_id")
    films["is_ventilated"] = is_ventilated_at(films, XRAY_ID, "xray_time")
    films["vasopressor_dose"] = vasopressor_dose_at(films, XRAY_ID, "xray_time")
    readings = rows_in_window(films, read_vitals("mean_pressure"), "charttime", "xray_time", (-4, 0), by="stay_id")
    latest = pick_last(readings[readings["available"] <= readings["xray_time"]], XRAY_ID, "charttime", "value")
    films["mean_pressure"] = value_for(films, latest, XRAY_ID, "value")
    ecgs = inpatient_exams(ecg_exams(), "ecg_time")
    near = rows_in_window(films, ecgs, "ecg_time", "xray_time", (-24, 24), by="hadm_id").reset_index(names="candidate")
    near["earlier"], near["later"] = (near[["ecg_time", "xray_time"]].agg(end, axis=1) for end in ("min", "max"))
    episodes = pd.concat([read_support_episodes(), read_vasopressor_episodes()])
    changes = episodes.melt("subject_id", ["start", "end"], value_name="changed")
    crossed = rows_between(near, changes, "changed", "earlier", "later", inclusive="right")
    pairs = pick_nearest(near[~near["candidate"].isin(crossed["candidate"])], XRAY_ID, ECG_ID)
    return with_picked(films, pairs, XRAY_ID, f"{ECG_ID} ecg_time heart_rate")


def pacemaker_evidence() -> pd.DataFrame:
    ecgs, billed, films = ecg_exams(), billed_admissions("pacemaker"), frontal_exams()
    paced = ecgs[ecgs["rhythm"] == "paced"]
    patients = pd.concat([billed, paced, ecgs[ecgs["bundle_branch_block"] == "left"]])["subject_id"]
    films = xray_measurements(films[films["subject_id"].isin(patients)])
    evidence = pd.concat(
        rows[["subject_id"]].assign(documented=rows[time])
        for rows, time in ((billed, "billed"), (paced, "ecg_time"), (films[films["has_pacemaker"]], "xray_time"))
    )
    known = rows_in_window(films, evidence, "documented", "xray_time", EVER_BEFORE)
    films["device_since"] = films[XRAY_ID].map(known.groupby(XRAY_ID)["documented"].min())
    candidates = rows_in_window(films, ecgs, "ecg_time", "xray_time", (-YEAR_HOURS, YEAR_HOURS))
    pairs = with_waveform(match_closest_first(candidates, ("xray_time", XRAY_ID), ("ecg_time", ECG_ID)))
    return with_picked(films, pairs, XRAY_ID, f"{ECG_ID} ecg_time beat_count paced_count")


def work_ups() -> pd.DataFrame:
    ecgs, films = ecg_exams(), xray_exams()
    exams = pd.concat(
        rows[["subject_id"]].assign(start=rows[time], end=rows[time])
        for rows, time in ((ecgs, "ecg_time"), (films, "xray_time"))
    )
    periods = merge_periods(exams, ["subject_id"], gap_hours=12).reset_index(names="work_up")
    for rows, time, key, count in ((ecgs, "ecg_time", ECG_ID, "ecgs"), (films, "xray_time", XRAY_ID, "xrays")):
        own = rows_between(periods, rows, time, "start", "end")
        periods[count] = count_for(periods, own, "work_up")
        periods = with_picked(periods, pick_first(own, "work_up", time, key), "work_up", f"{key} {time}")
    return with_filed_summary(periods[periods["xrays"] > 0], "work_up", "start")


def new_effusions() -> pd.DataFrame:
    reports = xray_interpret(xray_reports(xray_studies())).rename(columns=XRAY_NAMES)
    definite = reports[reports["effusion"].isin(["present", "absent"])]
    previous = definite.groupby("subject_id")[[XRAY_ID, "effusion"]].shift()
    films = definite.assign(clear_study_id=previous[XRAY_ID])
    films = assign_admission(films[(films["effusion"] == "present") & (previous["effusion"] == "absent")], "xray_time")
    doses = rows_in_window(films, read_doses("furosemide"), "given", "xray_time", (0, 48))
    films["furosemide_doses"] = count_for(films, doses, XRAY_ID).where(has_dose_record(films))
    pairs = nearest_ecg(films, XRAY_ID, "xray_time", ecg_exams(), 7 * DAY_HOURS)
    return with_picked(with_recent_lvef(films, XRAY_ID, "xray_time"), pairs, XRAY_ID, f"{ECG_ID} ecg_time heart_rate")


def analyse(design: Design) -> None:
    rows = design.align()
    rows["is_paired"] = rows[ECG_ID].notna() & rows[XRAY_ID].notna()
    rows["gap_hours"] = (rows["ecg_time"] - rows["xray_time"]) / ONE_HOUR
    pairs, main = rows[rows["is_paired"]], design.pair_columns[-1]
    write_results(
        {
            "cohort_size": len(rows),
            "pairs": len(pairs),
            "median_hours_apart": pairs["gap_hours"].abs().median(),
            f"mean_{main}": pairs[main].mean(),
        },
        cohort=rows[[*design.keys, "is_paired", *design.cohort_columns]],
        pairs=pairs[list(dict.fromkeys([*design.keys, *PAIR_COLUMNS, *design.pair_columns]))],
    )
