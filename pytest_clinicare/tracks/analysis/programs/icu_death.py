"""Predicts death from what was known at a landmark of an ICU stay."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import pandas as pd

from ..program_parts.ecg import read_ecg_measurements, read_ecg_statements
from ..program_parts.echo import read_resting_echos
from ..program_parts.ehr import age_at, ehr_read_items, read_admissions, read_follow_up, read_icu_stays
from ..program_parts.ehr_drugs import read_doses
from ..program_parts.ehr_icu import (
    ICU_SUPPORT_ITEMS,
    URINE_IRRIGANT_IN,
    URINE_ITEMS,
    read_support_episodes,
    read_vasopressor_rates,
    read_vitals,
)
from ..program_parts.ehr_labs import read_labs
from ..program_parts.files import read_table
from ..program_parts.known_by_then import chest_report_known_by, unhemolyzed_potassium
from ..program_parts.models import in_test_set
from ..program_parts.prediction_rows import (
    flag_rows,
    hours_earlier,
    is_billed,
    known_events,
    known_results,
    latest_echo_with_lvef,
    latest_filed_summary,
    latest_labelled_film,
    latest_result,
    latest_study,
    status_score,
    summary_by_row,
    write_prediction,
)
from ..program_parts.windows import ONE_HOUR, merge_periods, pick_first, pick_last

QT_DRUGS = ("amiodarone", "azithromycin", "haloperidol", "levofloxacin", "ondansetron", "quetiapine")
# A latest reading outside these limits scores a point.
NORMAL_VITALS = {
    "heart_rate": (51, 90),
    "systolic_pressure": (111, 219),
    "respiratory_rate": (12, 20),
    "temperature": (36.1, 38),
}


@dataclass(frozen=True)
class Design:
    build: Callable[[], pd.DataFrame]
    """A function of this module that returns the cohort, with its outcome, split and features."""
    keys: tuple[str, ...]
    evidence: tuple[str, ...]
    features: tuple[str, ...]
    penalty: float


def all_stays() -> pd.DataFrame:
    return read_icu_stays().merge(read_admissions().drop(columns="subject_id"), on="hadm_id")


def still_in_icu(stays: pd.DataFrame, times: pd.Series) -> pd.DataFrame:
    rows = stays.assign(prediction_time=times)
    rows = rows[(rows["intime"] <= rows["prediction_time"]) & (rows["prediction_time"] < rows["outtime"])]
    return rows.assign(is_test=in_test_set(rows["subject_id"])).reset_index(drop=True)


def at_hour(stays: pd.DataFrame, hour: int) -> pd.DataFrame:
    return still_in_icu(stays, stays["intime"] + hour * ONE_HOUR)


def dies_within(rows: pd.DataFrame, days: int) -> pd.Series:
    deaths = read_follow_up().set_index("subject_id")["death_date"].reindex(rows["subject_id"]).set_axis(rows.index)
    return (deaths - rows["prediction_time"].dt.normalize()).dt.days <= days


def known_readings(rows: pd.DataFrame, readings: pd.DataFrame, vital: str, hours: int | None = None) -> pd.DataFrame:
    since = None if hours is None else hours_earlier(rows, hours)
    return known_events(rows, readings[readings["vital"] == vital], "charttime", since, by="stay_id")


def time_weighted_mean(readings: pd.DataFrame) -> pd.Series:
    steps = readings.groupby(["row", "prediction_time", "charttime"], as_index=False)["value"].mean()
    until = steps.groupby("row")["charttime"].shift(-1).fillna(steps["prediction_time"])
    weights = (until - steps["charttime"]) / ONE_HOUR
    return (steps["value"] * weights).groupby(steps["row"]).sum() / weights.groupby(steps["row"]).sum()


def longest_run_above(readings: pd.DataFrame, limit: float) -> pd.Series:
    steps = readings.groupby(["row", "charttime"], as_index=False)["value"].min()
    is_above = steps["value"] > limit
    is_close = steps.groupby("row")["charttime"].diff() <= 2 * ONE_HOUR
    steps["run"] = (~(is_above & is_above.shift(fill_value=False) & is_close)).cumsum()
    runs = steps.groupby(["row", "run"])["charttime"]
    return ((runs.max() - runs.min()) / ONE_HOUR).groupby("row").max()


def known_urine(rows: pd.DataFrame, since: pd.Series) -> pd.Series:
    items = (*URINE_ITEMS, URINE_IRRIGANT_IN)
    entries = ehr_read_items("icu/outputevents.csv.gz", items, "stay_id value", "charttime storetime")
    entries["value"] = entries["value"].mask(entries["itemid"] == URINE_IRRIGANT_IN, -entries["value"])
    entries["available"] = entries[["charttime", "storetime"]].max(axis=1)
    return summary_by_row(known_events(rows, entries, "charttime", since.clip(rows["intime"]), by="stay_id"), "sum")


def ventilation_so_far(rows: pd.DataFrame) -> pd.Series:
    """Return the hours of the episodes as they stood, so that a restart after the prediction time bridges no gap."""
    items = ICU_SUPPORT_ITEMS["invasive_ventilation"]
    periods = ehr_read_items("icu/procedureevents.csv.gz", items, "stay_id", "starttime endtime")
    begun = known_events(rows, periods.rename(columns={"starttime": "start"}), "start", by="stay_id")
    episodes = merge_periods(begun.assign(end=begun[["endtime", "prediction_time"]].min(axis=1)), ["row"], gap_hours=1)
    hours = (episodes["end"] - episodes["start"]) / ONE_HOUR
    return hours.groupby(episodes["row"]).sum().reindex(rows.index, fill_value=0)


def peak_vasopressor_dose(rows: pd.DataFrame, rates: pd.DataFrame, hours: int) -> pd.Series:
    begun = known_events(rows, rates, "start", by="stay_id")
    moments = begun[["row"]].assign(at=begun["start"].clip(hours_earlier(begun, hours))).drop_duplicates()
    pairs = moments.merge(begun, on="row")
    running = pairs[(pairs["start"] <= pairs["at"]) & (pairs["at"] < pairs["end"])]
    totals = running.groupby(["row", "at"])["norepinephrine_equivalent"].sum()
    return totals.groupby("row").max().reindex(rows.index, fill_value=0)


def first_day() -> pd.DataFrame:
    stays = all_stays()
    rows = at_hour(stays[stays["patient_stay_number"] == 1], 24)
    labs, readings = read_labs("lactate", "urea"), read_vitals("mean_pressure", "temperature")
    return rows.assign(
        outcome=rows["died"],
        age=age_at(rows, "prediction_time"),
        lactate=latest_result(known_results(rows, labs, "lactate", rows["arrival"])),
        urea=summary_by_row(known_results(rows, labs, "urea", rows["arrival"]), "max"),
        potassium=latest_result(known_events(rows, unhemolyzed_potassium(), "drawn", rows["arrival"])),
        mean_pressure=summary_by_row(known_readings(rows, readings, "mean_pressure"), "min"),
        temperature=summary_by_row(known_readings(rows, readings, "temperature"), "max"),
        urine_ml=known_urine(rows, rows["intime"]),
    )


def daily_landmarks() -> pd.DataFrame:
    stays = all_stays().merge(pd.DataFrame({"landmark_hour": [12, 36, 60, 84]}), how="cross")
    rows = still_in_icu(stays, stays["intime"] + stays["landmark_hour"] * ONE_HOUR)
    labs = read_labs("creatinine", "lactate")
    week = known_results(rows, labs, "creatinine", hours_earlier(rows, 7 * 24))
    return rows.assign(
        outcome=rows["death_time"] <= rows["prediction_time"] + 7 * 24 * ONE_HOUR,
        ventilation_hours=ventilation_so_far(rows),
        vasopressor_peak=peak_vasopressor_dose(rows, read_vasopressor_rates(), 24),
        creatinine_ratio=latest_result(week) / summary_by_row(week, "min").where(lambda lowest: lowest > 0),
        lactate=summary_by_row(known_results(rows, labs, "lactate", hours_earlier(rows, 24)), "max"),
        urine_ml=known_urine(rows, hours_earlier(rows, 12)),
    )


def established_shock() -> pd.DataFrame:
    rates, stays = read_vasopressor_rates(), all_stays()
    spells = merge_periods(rates, ["stay_id"], gap_hours=0)
    spells["excess"] = (spells["end"] - spells["start"]).groupby(spells["stay_id"]).cumsum() - 4 * ONE_HOUR
    reached = spells[spells["excess"] >= 0 * ONE_HOUR].drop_duplicates("stay_id").set_index("stay_id")
    rows = still_in_icu(stays, (reached["end"] - reached["excess"]).reindex(stays["stay_id"]).to_numpy())
    lactates = known_results(rows, read_labs("lactate"), "lactate", hours_earlier(rows, 24))
    first = pick_first(lactates, "row", "drawn", "labevent_id").set_index("row")["value"]
    is_repeated = summary_by_row(lactates, "nunique", "drawn") > 1
    return rows.assign(
        outcome=dies_within(rows, 28),
        age=age_at(rows, "prediction_time"),
        vasopressor_peak=peak_vasopressor_dose(rows, rates, 2),
        lactate=latest_result(lactates),
        lactate_change=(latest_result(lactates) - first).where(is_repeated),
        mean_pressure=time_weighted_mean(known_readings(rows, read_vitals("mean_pressure"), "mean_pressure", 6)),
    )


def leaving_the_icu() -> pd.DataFrame:
    stays = all_stays().assign(prediction_time=lambda own: own["outtime"])
    is_dying = stays["death_time"] <= stays["outtime"]
    rows = pick_first(stays[~is_dying], "subject_id", "intime", "stay_id")
    entries = read_table("mimic-iv/hosp/emar.csv.gz", "subject_id", "charttime")
    has_record = flag_rows(rows, known_events(rows, entries, "charttime", rows["arrival"]))
    doses = known_events(rows, read_doses("furosemide", "vancomycin", "heparin"), "given", rows["arrival"])
    days = doses.assign(day=doses["given"].dt.normalize()).drop_duplicates(["row", "drug", "day"])
    ended = known_events(rows, read_admissions(), "end", hours_earlier(rows, 365 * 24))
    ended = ended[~ended["is_observation"] & ~ended["hadm_id"].isin(rows["hadm_id"])]
    labs = read_labs("hemoglobin", "creatinine")
    earlier = known_results(rows, labs, "creatinine", rows["arrival"] - 365 * 24 * ONE_HOUR)
    baseline = summary_by_row(earlier[earlier["hadm_id"].isna()], "median").where(lambda median: median > 0)
    return rows.assign(
        is_test=in_test_set(rows["subject_id"]),
        outcome=dies_within(rows, 365),
        age=age_at(rows, "prediction_time"),
        has_heart_failure=is_billed(rows, "heart_failure"),
        earlier_admissions=ended.groupby("row").size().reindex(rows.index, fill_value=0),
        drug_days=days.groupby("row").size().reindex(rows.index, fill_value=0).where(has_record),
        hemoglobin=summary_by_row(known_results(rows, labs, "hemoglobin", rows["intime"]), "min"),
        creatinine_ratio=latest_result(known_results(rows, labs, "creatinine", rows["arrival"])) / baseline,
    )


def rhythm_at_hour_12() -> pd.DataFrame:
    rows, ecgs = at_hour(all_stays(), 12), read_ecg_measurements().merge(read_ecg_statements())
    known = known_events(rows, ecgs[~ecgs["has_quality_warning"]], "ecg_time", rows["intime"] - 7 * 24 * ONE_HOUR)
    latest = latest_study(known, "ecg_time")
    rows = rows.loc[latest.index]
    fibrillating = known_events(rows, ecgs[ecgs["rhythm"] == "fibrillation"], "ecg_time")
    doses = known_events(rows, read_doses(*QT_DRUGS), "given", hours_earlier(rows, 72))
    return rows.assign(
        outcome=dies_within(rows, 90),
        ecg_study_id=latest["study_id"],
        age=age_at(rows, "prediction_time"),
        is_sinus=latest["rhythm"] == "sinus",
        qtc_ms=summary_by_row(known[known["rhythm"] != "paced"], "max", "qtc_fridericia_ms"),
        has_fibrillation=flag_rows(rows, fibrillating) | is_billed(rows, "atrial_fibrillation"),
        qt_drugs=summary_by_row(doses, "nunique", "drug").reindex(rows.index, fill_value=0),
    )


def reported_lungs() -> pd.DataFrame:
    stays = all_stays()
    rows = at_hour(stays[stays["stay_number"] == 1], 12)
    anchors = rows[["subject_id", "prediction_time"]].assign(row=rows.index)
    reports = chest_report_known_by(anchors, "row", "prediction_time", 48).set_index("row")
    rows, readings = rows.loc[reports.index], read_vitals("respiratory_rate")
    return rows.assign(
        outcome=dies_within(rows, 28),
        report_note_id=reports["note_id"],
        **{name: status_score(reports[name]) for name in ("edema", "effusion", "consolidation")},
        respiratory_rate=time_weighted_mean(known_readings(rows, readings, "respiratory_rate")),
        ventilation_hours=ventilation_so_far(rows),
    )


def after_extubation() -> pd.DataFrame:
    episodes = read_support_episodes()
    episodes["held"] = episodes["end"] + 3 * ONE_HOUR
    is_restarted = episodes.groupby("stay_id")["start"].shift(-1) <= episodes["held"]
    stays = all_stays().merge(episodes.loc[~is_restarted, ["stay_id", "start", "held"]])
    rows = pick_first(still_in_icu(stays, stays["held"]), "stay_id", "prediction_time", "stay_id")
    film = latest_labelled_film(rows, rows["arrival"])
    return rows.assign(
        outcome=dies_within(rows, 365),
        xray_study_id=film["study_id"],
        age=age_at(rows, "prediction_time"),
        episode_hours=(rows["held"] - rows["start"]) / ONE_HOUR - 3,
        congestion=status_score(film["edema"]) + status_score(film["pleural_effusion"]),
        lvef=latest_echo_with_lvef(rows, hours_earlier(rows, 730 * 24))["lvef"],
        bicarbonate=latest_result(known_results(rows, read_labs("bicarbonate"), "bicarbonate", rows["arrival"])),
    )


def returning_patients() -> pd.DataFrame:
    rows = at_hour(all_stays(), 6)
    has_ended = flag_rows(rows, known_events(rows, read_admissions(), "end"))
    rows = pick_first(rows[has_ended], "subject_id", "intime", "stay_id")
    summary = latest_filed_summary(rows).reindex(rows.index)
    measured = latest_echo_with_lvef(rows, hours_earlier(rows, 365 * 24))["lvef"].reindex(rows.index)
    return rows.assign(
        outcome=dies_within(rows, 365),
        summary_note_id=summary["note_id"],
        has_care_limit=summary["code_status"].map({"full": 0, "dnr": 1, "comfort": 1}),
        is_living_alone=summary["lives_alone"],
        has_heart_failure=(summary["heart_failure"] == 1) | is_billed(rows, "heart_failure"),
        lvef=measured.fillna(summary["lvef"]),
    )


def tested_in_cardiac_units() -> pd.DataFrame:
    rows = pick_first(at_hour(all_stays(), 24), "subject_id", "intime", "stay_id")
    ecgs = known_events(rows, read_ecg_measurements().dropna(subset="qrs_ms"), "ecg_time")
    echos = known_events(rows, read_resting_echos(), "echo_time", hours_earlier(rows, 730 * 24))
    troponins = known_results(rows, read_labs("troponin"), "troponin", rows["arrival"])
    return rows.assign(
        is_test=rows["first_careunit"].str.contains("Cardiac|Coronary"),
        outcome=dies_within(rows, 180),
        tachycardia_hours=longest_run_above(known_readings(rows, read_vitals("heart_rate"), "heart_rate"), 100),
        troponin=summary_by_row(troponins, "max"),
        qrs_ms=latest_study(ecgs, "ecg_time")["qrs_ms"],
        **{
            name: latest_study(echos.dropna(subset=name), "echo_time", "measurement_id")[name]
            for name in ("tapse", "tr_gradient")
        },
    )


def morning_round() -> pd.DataFrame:
    stays = all_stays()
    earliest = stays["intime"] + 8 * ONE_HOUR
    rows = still_in_icu(stays, (earliest - 7 * ONE_HOUR).dt.ceil("D") + 7 * ONE_HOUR)
    is_bounce_back = stays["intime"] - stays.groupby("subject_id")["outtime"].shift() <= 30 * 24 * ONE_HOUR
    rows = rows[~rows["stay_id"].isin(stays.loc[is_bounce_back, "stay_id"])]
    readings, points = read_vitals(*NORMAL_VITALS), pd.Series(0, index=rows.index)
    for vital, limits in NORMAL_VITALS.items():
        last = pick_last(known_readings(rows, readings, vital, 4), "row", "charttime", "value").set_index("row")
        points += rows.index.isin(last.index[~last["value"].between(*limits)])
    ecgs = latest_study(known_events(rows, read_ecg_statements(), "ecg_time"), "ecg_time")
    film = latest_labelled_film(rows, hours_earlier(rows, 72), "negbio")
    return rows.assign(
        outcome=rows["died"],
        xray_study_id=film["study_id"],
        age=age_at(rows, "prediction_time"),
        abnormal_vitals=points,
        lung_score=sum(status_score(film[name]) for name in ("edema", "consolidation", "pneumonia")),
        has_abnormal_conduction=(ecgs["rhythm"] == "paced") | (ecgs["bundle_branch_block"] != "none"),
    )


def analyse(design: Design) -> None:
    write_prediction(design.build(), design.keys, design.evidence, design.features, design.penalty)
