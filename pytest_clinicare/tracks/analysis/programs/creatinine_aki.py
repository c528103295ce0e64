"""Labels ICU stays with acute kidney injury, by KDIGO and its variants, and gives the evidence for each label."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..program_parts.discharge_medications import read_discharge_medications
from ..program_parts.discharge_notes import read_discharge_summaries
from ..program_parts.echo import read_resting_echos
from ..program_parts.ehr import age_at, read_admissions, read_icu_stays, read_patients
from ..program_parts.ehr_drugs import read_doses
from ..program_parts.ehr_icu import read_icu_weights, read_support_episodes, read_vasopressor_rates
from ..program_parts.ehr_labs import read_labs
from ..program_parts.files import write_results
from ..program_parts.icu_course import add_by_stay, urine_collections, urine_rate, without_known_kidney_failure
from ..program_parts.known_by_then import unhemolyzed_potassium
from ..program_parts.models import TooFewCases
from ..program_parts.windows import (
    ONE_HOUR,
    merge_periods,
    pick_first,
    pick_last,
    pick_nearest,
    rows_between,
    rows_in_window,
)
from ..program_parts.xray import xray_studies
from ..program_parts.xray_text import xray_interpret, xray_radiology_notes, xray_reports

KIDNEY_RISK_DRUGS = ("lisinopril", "losartan", "spironolactone", "metformin")


@dataclass(frozen=True)
class Design:
    label: Callable[[], pd.DataFrame]
    """A function of this module that returns the cohort's stays, each with its `label`."""
    cohort: tuple[str, ...]
    """The columns of the cohort, beside stay_id."""
    evidence: tuple[str, ...]
    counted: tuple[str, ...]
    """The labels whose stays the answer counts."""


def eligible_stays() -> pd.DataFrame:
    admissions = read_admissions()[["hadm_id", "arrival", "end", "died"]].rename(columns={"end": "discharge"})
    return without_known_kidney_failure(read_icu_stays().merge(admissions))


def first_stays() -> pd.DataFrame:
    return eligible_stays().query("stay_number == 1")


def creatinines() -> pd.DataFrame:
    return read_labs("creatinine")[["subject_id", "labevent_id", "hadm_id", "drawn", "available", "value"]]


def is_raised(value: pd.Series, baseline: pd.Series) -> pd.Series:
    return ((value - baseline).round(6) >= 0.3) | ((value / baseline).round(6) >= 1.5)


def stage_of(is_injured: pd.Series, value: pd.Series, ratio: pd.Series) -> pd.Series:
    return is_injured * np.select([(ratio.round(6) >= 3) | (value >= 4), ratio.round(6) >= 2], [3, 2], 1)


def staged_creatinines(stays: pd.DataFrame) -> pd.DataFrame:
    """Return the results of these stays' patients, each with its KDIGO stage and its reference result."""
    results = creatinines()
    results = results[results["subject_id"].isin(stays["subject_id"])].drop(columns="hadm_id")
    week = rows_in_window(results, results, "drawn", "drawn", (-168, 0), inclusive="left")
    week = week.sort_values(["value_row", "drawn_row", "labevent_id_row"], ascending=[True, False, True])
    lowest = week.drop_duplicates("labevent_id").set_index("labevent_id")
    results["reference"] = results["labevent_id"].map(lowest["value_row"])
    results["reference_labevent_id"] = results["labevent_id"].map(lowest["labevent_id_row"])
    recent = results["labevent_id"].map(week[week["hours"] >= -48].groupby("labevent_id")["value_row"].min())
    ratio = results["value"] / results["reference"]
    meets = ((results["value"] - recent).round(6) >= 0.3) | (ratio.round(6) >= 1.5)
    return results.assign(stage=stage_of(meets, results["value"], ratio))


def earliest(results: pd.DataFrame) -> pd.DataFrame:
    return pick_first(results, "stay_id", "drawn", "labevent_id").set_index("stay_id")


def latest(results: pd.DataFrame) -> pd.DataFrame:
    return pick_last(results, "stay_id", "drawn", "labevent_id").set_index("stay_id")


def with_onset(stays: pd.DataFrame, results: pd.DataFrame, start: str, end: str) -> pd.DataFrame:
    """Return the stays with the first result that meets KDIGO between two of their times, and the highest stage."""
    drawn = rows_between(stays, results, "drawn", start, end)
    onset = earliest(drawn[drawn["stage"] > 0])
    return add_by_stay(
        stays,
        onset_time=onset["drawn"],
        onset_labevent_id=onset["labevent_id"],
        baseline=onset["reference"],
        baseline_labevent_id=onset["reference_labevent_id"],
        creatinine_stage=drawn.groupby("stay_id")["stage"].max(),
    )


def dialysis_of(stays: pd.DataFrame) -> pd.DataFrame:
    """Return each stay joined to the start and end of its patient's episodes of dialysis, in any ICU stay."""
    return stays.merge(read_support_episodes("dialysis").drop(columns="stay_id"), on="subject_id")


def among(stays: pd.DataFrame, rows: pd.DataFrame) -> pd.Series:
    return stays["stay_id"].isin(rows["stay_id"])


def label_by_rules(stays: pd.DataFrame, otherwise: str, **rules: pd.Series) -> pd.DataFrame:
    """Return the stays, each with the label of the first rule that it meets."""
    return stays.assign(label=np.select(list(rules.values()), list(rules), otherwise))


def label_by_stage(stays: pd.DataFrame, stage: pd.Series) -> pd.DataFrame:
    return label_by_rules(stays, "no_aki", stage_3=stage == 3, stage_2=stage == 2, stage_1=stage == 1)


def incident_in_first_week() -> pd.DataFrame:
    stays = eligible_stays()
    stays["watch_end"] = (stays["intime"] + 168 * ONE_HOUR).clip(upper=stays["discharge"])
    results = staged_creatinines(stays)
    prevalent = rows_between(stays, results[results["stage"] > 0], "drawn", "arrival", "intime", inclusive="left")
    dialysis = dialysis_of(stays)
    stays = stays[~among(stays, prevalent) & ~among(stays, dialysis.query("arrival <= start < intime"))]
    started = dialysis.query("intime <= start <= watch_end").groupby("stay_id")["start"].min()
    stays = add_by_stay(with_onset(stays, results, "intime", "watch_end"), dialysis_time=started)
    stays = stays.dropna(subset="creatinine_stage")
    return label_by_stage(stays, stays["creatinine_stage"].mask(stays["dialysis_time"].notna(), 3))


def creatinine_at_75(stays: pd.DataFrame) -> pd.Series:
    """Return the creatinine at which the CKD-EPI equation of 2021 gives each stay's patient an eGFR of 75."""
    is_female = stays["subject_id"].map(read_patients().set_index("subject_id")["sex"]) == "F"
    share = 75 / (142 * 0.9938 ** age_at(stays, "arrival") * np.where(is_female, 1.012, 1))
    exponent = np.where(share <= 1, -1.2, np.where(is_female, -0.241, -0.302))
    return np.where(is_female, 0.7, 0.9) * share ** (1 / exponent)


def place_of_onset() -> pd.DataFrame:
    stays, results = first_stays(), creatinines()
    year = rows_in_window(stays, results, "drawn", "arrival", (-365 * 24, -7 * 24))
    is_outpatient = year["hadm_id_row"].isna()
    stays = add_by_stay(
        stays,
        outpatient=year[is_outpatient].groupby("stay_id")["value"].median(),
        inpatient=latest(year[~is_outpatient])["value"],
    )
    choices = stays[["outpatient", "inpatient"]].assign(estimated=creatinine_at_75(stays))
    stays = stays.assign(baseline=choices.bfill(axis=1).iloc[:, 0], baseline_source=choices.notna().idxmax(axis=1))
    drawn = rows_between(stays, results, "drawn", "arrival", "outtime")
    drawn["ratio"] = drawn["value"] / drawn["baseline"]
    onset = earliest(drawn[drawn["ratio"].round(6) >= 1.5])
    stays = add_by_stay(
        stays,
        first_labevent_id=earliest(drawn)["labevent_id"],
        onset_labevent_id=onset["labevent_id"],
        onset_time=onset["drawn"],
        peak_ratio=drawn.groupby("stay_id")["ratio"].max(),
    ).dropna(subset="peak_ratio")
    return label_by_rules(
        stays,
        "icu",
        no_aki=stays["onset_time"].isna(),
        community=stays["onset_labevent_id"] == stays["first_labevent_id"],
        before_icu=stays["onset_time"] < stays["intime"],
    )


def urine_against_creatinine() -> pd.DataFrame:
    stays = eligible_stays().merge(read_icu_weights()[["stay_id", "weight_kg"]])
    stays = add_by_stay(stays, dialysis_time=read_support_episodes("dialysis").groupby("stay_id")["start"].min())
    stays["watch_end"] = stays[["outtime", "dialysis_time"]].min(axis=1)
    urine = urine_collections()
    checks = rows_between(stays, urine[["stay_id", "charttime"]], "charttime", "intime", "watch_end", by="stay_id")
    at = checks["charttime"]
    rate = {hours: urine_rate(urine, checks, at - hours * ONE_HOUR, at).round(6) for hours in (6, 12, 24)}
    checks["stage"] = np.select([rate[24] < 0.3, rate[12] < 0.5, rate[6] < 0.5], [3, 2, 1], 0)
    stays = add_by_stay(
        with_onset(stays[among(stays, checks[rate[6].notna()])], staged_creatinines(stays), "intime", "watch_end"),
        urine_stage=checks.groupby("stay_id")["stage"].max(),
        oliguria_time=checks[checks["stage"] > 0].groupby("stay_id")["charttime"].min(),
        lowest_rate=rate[6].groupby(checks["stay_id"]).min(),
    )
    by_urine, by_blood = stays["oliguria_time"].notna(), stays["onset_time"].notna()
    return label_by_rules(
        stays,
        "no_aki",
        urine_first=stays["oliguria_time"] < stays["onset_time"],
        creatinine_first=by_urine & by_blood,
        urine_only=by_urine,
        creatinine_only=by_blood,
    )


def unsuppressed(alerts: pd.DataFrame) -> pd.DataFrame:
    """Return the alerts that are sent, in order: those that come 48 hours after the last sent, or outrank it."""
    sent = []
    for _, own in alerts.sort_values(["available", "labevent_id"]).groupby("stay_id"):
        last = None
        for alert in own.itertuples():
            if last is None or alert.available - last.available >= 48 * ONE_HOUR or alert.stage > last.stage:
                sent.append(alert.Index)
                last = alert
    return alerts.loc[sent]


def electronic_alerts() -> pd.DataFrame:
    stays, results = eligible_stays(), creatinines()
    checked = rows_between(
        stays[["subject_id", "stay_id", "intime", "outtime"]], results, "available", "intime", "outtime"
    )
    earlier = rows_in_window(checked, results, "drawn", "drawn", (-365 * 24, 0), inclusive="left")
    earlier = earlier[earlier["available_row"] <= earlier["available"]]

    def summary(is_chosen: pd.Series, statistic: str) -> pd.Series:
        return checked["labevent_id"].map(earlier[is_chosen].groupby("labevent_id")["value_row"].agg(statistic))

    in_week = earlier["hours"] >= -168
    checked["ratio"] = checked["value"] / np.fmin(summary(in_week, "min"), summary(~in_week, "median"))
    has_risen = (checked["value"] - summary(earlier["hours"] >= -48, "min")).round(6) >= 0.3
    checked["stage"] = stage_of(has_risen | (checked["ratio"].round(6) >= 1.5), checked["value"], checked["ratio"])
    sent = unsuppressed(checked[checked["stage"] > 0]).groupby("stay_id")
    stays = add_by_stay(
        stays,
        results_checked=checked.groupby("stay_id").size(),
        alerts=sent.size(),
        first_alert_time=sent["available"].first(),
        first_alert_ratio=sent["ratio"].first(),
        first_labevent_id=sent["labevent_id"].first(),
        last_labevent_id=sent["labevent_id"].last(),
        stage=sent["stage"].max(),
    ).dropna(subset="results_checked")
    return label_by_stage(stays.fillna({"alerts": 0}), stays["stage"])


def course_of_injury() -> pd.DataFrame:
    stays = eligible_stays()
    results = staged_creatinines(stays)
    stays = with_onset(stays, results, "intime", "outtime").dropna(subset="onset_time")
    stays = pick_first(stays, "hadm_id", "intime", "stay_id")
    later = rows_between(stays, results, "drawn", "onset_time", "discharge", inclusive="right")
    has_failed = is_raised(later["value"], later["baseline"])
    raised, normal = later.loc[has_failed, ["stay_id", "labevent_id", "drawn"]], later[~has_failed]
    unsustained = rows_in_window(normal, raised, "drawn", "drawn", (0, 48), by="stay_id")
    dialysed = dialysis_of(normal)
    dialysed = dialysed[dialysed["drawn"].between(dialysed["start"], dialysed["end"] + 48 * ONE_HOUR)]
    reversal = earliest(normal[~normal["labevent_id"].isin(pd.concat([unsustained, dialysed])["labevent_id"])])
    stays = add_by_stay(stays, reversal_time=reversal["drawn"], reversal_labevent_id=reversal["labevent_id"])
    relapses = rows_between(stays, raised, "drawn", "reversal_time", "discharge", by="stay_id")
    stays = add_by_stay(stays, relapse_labevent_id=earliest(relapses)["labevent_id"])
    hours = (stays["reversal_time"] - stays["onset_time"]) / ONE_HOUR
    stayed = stays["discharge"] - stays["onset_time"] > 168 * ONE_HOUR
    return label_by_rules(
        stays, "discharged", transient=hours <= 48, persistent=hours <= 168, kidney_disease=stayed, died=stays["died"]
    )


def at_risk_from(stays: pd.DataFrame, results: pd.DataFrame, time: str) -> pd.DataFrame:
    """Return the stays that have a baseline, and no known injury or dialysis, at this time, with that baseline."""
    drawn = rows_in_window(stays, results, "drawn", time, (-48, 0))
    known = drawn[drawn["available"] <= drawn[time]]
    dialysis = dialysis_of(stays)
    dialysed = dialysis[dialysis["start"].between(dialysis["arrival"], dialysis[time])]
    stays = stays[among(stays, known) & ~among(stays, known[known["stage"] > 0]) & ~among(stays, dialysed)]
    return add_by_stay(stays, baseline=latest(known)["value"], baseline_labevent_id=latest(known)["labevent_id"])


def with_rise(stays: pd.DataFrame, results: pd.DataFrame, time: str) -> pd.DataFrame:
    """Return the stays with the first result that is raised over their baseline, after `time` and by watch_end."""
    drawn = rows_between(stays, results, "drawn", time, "watch_end", inclusive="right")
    onset = earliest(drawn[is_raised(drawn["value"], drawn["baseline"])])
    peak = drawn.groupby("stay_id")["value"].max()
    return add_by_stay(stays, onset_time=onset["drawn"], onset_labevent_id=onset["labevent_id"], peak=peak)


def after_vancomycin() -> pd.DataFrame:
    stays, doses = first_stays(), read_doses("vancomycin").dropna(subset="hadm_id").astype({"hadm_id": "int64"})
    courses = merge_periods(doses.assign(start=doses["given"], end=doses["given"]), ["hadm_id"], gap_hours=30)
    stays = stays.merge(courses.drop_duplicates("hadm_id").rename(columns={"start": "first_dose", "end": "last_dose"}))
    stays = stays[stays["first_dose"].between(stays["intime"] - 24 * ONE_HOUR, stays["outtime"])]
    results = staged_creatinines(stays)
    stays = at_risk_from(stays, results, "first_dose")
    stays["watch_end"] = (stays["last_dose"] + 48 * ONE_HOUR).clip(upper=stays["discharge"])
    stays = with_rise(stays, results, "first_dose")
    infusions = stays.merge(read_vasopressor_rates().drop(columns="stay_id"), on="subject_id")
    shocked = infusions[infusions["onset_time"].between(infusions["start"], infusions["end"] + 24 * ONE_HOUR)]
    return label_by_rules(
        stays,
        "no_aki",
        too_early=stays["onset_time"] < stays["first_dose"] + 24 * ONE_HOUR,
        with_shock=among(stays, shocked),
        associated=stays["onset_time"].notna(),
        died=stays["died"] & (stays["watch_end"] == stays["discharge"]),
        untested=stays["peak"].isna(),
    )


def cardiorenal() -> pd.DataFrame:
    stays = first_stays()
    doses = rows_between(stays, read_doses("furosemide"), "given", "arrival", "outtime")
    stays = add_by_stay(stays, first_dose=doses.groupby("stay_id")["given"].min()).dropna(subset="first_dose")
    echos = read_resting_echos().dropna(subset="lvef")
    echos = pick_nearest(
        rows_in_window(stays, echos, "echo_time", "first_dose", (-365 * 24, 72)), "stay_id", "measurement_id"
    )
    stays = stays.merge(echos[["stay_id", "measurement_id", "lvef", "tr_gradient", "tricuspid_regurg"]])
    results = staged_creatinines(stays)
    stays = at_risk_from(stays, results, "first_dose")
    stays["watch_end"] = (stays["first_dose"] + 120 * ONE_HOUR).clip(upper=stays["discharge"])
    stays = with_rise(stays, results, "first_dose").dropna(subset="peak")
    is_congested = (stays["tr_gradient"].round(6) >= 35) | (stays["tricuspid_regurg"] >= 2)
    return label_by_rules(
        stays, "other", stable=stays["onset_time"].isna(), low_output=stays["lvef"] < 40, congestive=is_congested
    )


def after_ct() -> pd.DataFrame:
    stays, reports = first_stays(), xray_radiology_notes()
    scans = reports.loc[
        reports["exam_name"].str.contains(r"\bCTA?\b"), ["subject_id", "note_id", "charttime", "exam_name"]
    ]
    scans["is_contrast"] = scans["exam_name"].str.contains(r"\bCTA\b|\bWITH\b|\bW/(?! ?O)|\bW ?&")
    first = pick_first(
        rows_between(stays, scans, "charttime", "arrival", "discharge"), "stay_id", "charttime", "note_id"
    )
    stays = stays.merge(
        first[["stay_id", "note_id", "charttime", "is_contrast"]].rename(columns={"charttime": "ct_time"})
    )
    results = staged_creatinines(stays)
    stays = at_risk_from(stays, results, "ct_time")
    stays["watch_end"] = (stays["ct_time"] + 72 * ONE_HOUR).clip(upper=stays["discharge"])
    stays = with_rise(stays, results, "ct_time")
    is_injured = stays["onset_time"].notna()
    return label_by_rules(
        stays,
        "no_aki",
        contrast_aki=is_injured & stays["is_contrast"],
        other_aki=is_injured,
        untested=stays["peak"].isna(),
    )


def with_fluid_overload() -> pd.DataFrame:
    stays = first_stays()
    stays = with_onset(stays, staged_creatinines(stays), "arrival", "outtime").dropna(subset="onset_time")
    films = rows_in_window(stays, xray_studies(), "study_time", "onset_time", (-48, 48))
    films = xray_interpret(xray_reports(films))
    films["is_wet"] = (films["edema"] == "present") | (films["effusion"] == "present")
    films = films[films["is_wet"] | (films["edema"] == "absent")].sort_values(["study_time", "study_id"])
    before = films[films["hours"] <= 0].drop_duplicates("stay_id", keep="last")
    after = films[(films["hours"] > 0) & films["is_wet"]].drop_duplicates("stay_id")
    stays = add_by_stay(
        stays[among(stays, films)],
        before_study_id=before.set_index("stay_id")["study_id"],
        wet_study_id=after.set_index("stay_id")["study_id"],
        weight_kg=read_icu_weights().set_index("stay_id")["weight_kg"],
    )
    onset = stays["onset_time"]
    stays["urine_rate"] = urine_rate(urine_collections(), stays, onset, onset + 6 * ONE_HOUR)
    is_wet_after = among(stays, after)
    return label_by_rules(
        stays,
        "dry",
        already_wet=among(stays, before[before["is_wet"]]),
        newly_wet=is_wet_after & among(stays, before),
        wet_undated=is_wet_after,
    )


def last_known(stays: pd.DataFrame, results: pd.DataFrame) -> pd.DataFrame:
    drawn = rows_between(stays, results, "drawn", "arrival", "discharge")
    return latest(drawn[drawn["available"] <= drawn["discharge"]])


def recovery_at_discharge() -> pd.DataFrame:
    stays = first_stays().query("not died")
    stays = stays[stays["hadm_id"].isin(read_discharge_summaries()["hadm_id"])]
    results = staged_creatinines(stays)
    stays = with_onset(stays, results, "arrival", "discharge").dropna(subset="onset_time")
    drugs = stays.merge(read_discharge_medications(stays["hadm_id"]))
    creatinine = last_known(stays, results)
    stays = add_by_stay(
        stays,
        last_labevent_id=creatinine["labevent_id"],
        last_creatinine=creatinine["value"],
        last_potassium=last_known(stays, unhemolyzed_potassium())["value"],
        risk_drugs=drugs[drugs["drug"].isin(KIDNEY_RISK_DRUGS)].groupby("stay_id").size(),
        furosemide_mg=drugs[drugs["drug"] == "furosemide"].set_index("stay_id")["daily_mg"],
    ).fillna({"risk_drugs": 0})
    is_unsafe = is_raised(stays["last_creatinine"], stays["baseline"]) | (stays["last_potassium"] > 5)
    is_exposed = stays["risk_drugs"] > 0
    return label_by_rules(
        stays,
        "recovered",
        unrecovered_exposed=is_unsafe & is_exposed,
        unrecovered=is_unsafe,
        recovered_exposed=is_exposed,
    )


def analyse(design: Design) -> None:
    stays = design.label()
    if stays.empty:
        raise TooFewCases("No ICU stay is in the cohort.")
    write_results(
        {"stays": len(stays), **{label: (stays["label"] == label).sum() for label in design.counted}},
        cohort=stays[["stay_id", *design.cohort]],
        labels=stays[["stay_id", "label", *design.evidence]],
    )
