"""Profiles how each patient's echocardiograms change over time, and summarises that for each group."""

from __future__ import annotations

import statistics
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from ..program_parts.cohort_evidence import (
    ONE_DAY,
    admissions_coded,
    describe_patients,
    first_true,
    latest_row,
    with_columns,
)
from ..program_parts.discharge_medications import read_discharge_medications
from ..program_parts.discharge_notes import read_discharge_facts, read_discharge_summaries
from ..program_parts.ecg import read_ecg_measurements, read_ecg_statements
from ..program_parts.echo import read_imaged_echos, read_lvef, read_resting_echos
from ..program_parts.echo_clips import measure_echo_clips
from ..program_parts.ehr import (
    age_at,
    assign_admission,
    assign_icu_stay,
    read_admissions,
    read_follow_up,
    read_patients,
)
from ..program_parts.ehr_clinic import read_clinic_values
from ..program_parts.ehr_labs import read_labs
from ..program_parts.files import write_results
from ..program_parts.windows import pick_first, pick_last, pick_nearest, rows_in_window

Facts = dict[str, Any] | None


@dataclass(frozen=True)
class Design:
    profile: Callable[[], pd.DataFrame]
    """A function of this module that returns the cohort's patients, each with a `group`."""
    evidence: tuple[str, ...]
    measures: tuple[str, ...]
    """They are summarised, and the answer is about the first."""


def days_apart(earlier: Any, later: Any) -> float:
    return float((later.echo_time - earlier.echo_time) / ONE_DAY)


def points_above(higher: float, lower: float) -> float:
    return round(higher - lower, 6)


def yearly_slope(echos: list[Any], name: str) -> float | None:
    points = [(days_apart(echos[0], echo) / 365.25, getattr(echo, name)) for echo in echos]
    points = [point for point in points if pd.notna(point[1])]
    return statistics.linear_regression(*zip(*points, strict=True)).slope if len(points) > 1 else None


def yearly_change(echos: list[Any], name: str) -> float | None:
    measured = [echo for echo in echos if pd.notna(getattr(echo, name))]
    if not measured or days_apart(measured[0], measured[-1]) < 180:
        return None
    return yearly_slope([measured[0], measured[-1]], name)


def recovery_of(echos: list[Any]) -> Facts:
    start = next((place for place, echo in enumerate(echos) if echo.lvef <= 40), None)
    if start is None or days_apart(echos[start], echos[-1]) < 30:
        return None
    index = echos[start]
    nadir, peak, recovery, relapse = index.lvef, 0, None, None
    for echo in echos[start + 1 :]:
        if recovery is None:
            nadir = min(nadir, echo.lvef)
            if days_apart(index, echo) >= 30 and echo.lvef > 40 and points_above(echo.lvef, nadir) >= 10:
                recovery, peak = echo, echo.lvef
        elif relapse is None:
            peak = max(peak, echo.lvef)
            if echo.lvef <= 40 or points_above(peak, echo.lvef) >= 10:
                relapse = echo
    facts = {"index_id": index.measurement_id, "nadir": nadir, "net_change": echos[-1].lvef - index.lvef}
    if recovery is None:
        return facts | {"group": "not_recovered"}
    facts |= {"recovery_id": recovery.measurement_id, "days_to_recovery": days_apart(index, recovery)}
    if relapse is not None:
        return facts | {"group": "relapsed", "relapse_id": relapse.measurement_id}
    return facts | {"group": "sustained" if days_apart(recovery, echos[-1]) >= 90 else "unconfirmed"}


def recovery() -> pd.DataFrame:
    echos = assign_icu_stay(read_lvef(), "echo_time")
    infarcts = admissions_coded("myocardial_infarction", "sepsis", principal=True)
    acute = rows_in_window(echos, infarcts, "arrival", "echo_time", (-14 * 24, 0))
    is_stable = echos["stay_id"].isna() & ~echos["measurement_id"].isin(acute["measurement_id"])
    return describe_patients(echos[is_stable], recovery_of)


def decline_of(echos: list[Any]) -> Facts:
    if echos[0].lvef < 50 or echos[0].was_known:
        return None
    falls = {}
    for place, echo in enumerate(echos):
        if recent := [each.lvef for each in echos[:place] if 7 <= days_apart(each, echo) <= 730]:
            falls[place] = points_above(max(recent), echo.lvef)
    if not falls:
        return None
    facts = {"baseline_id": echos[0].measurement_id, "largest_fall": max(falls.values()), "comparisons": len(falls)}
    decline = next((echos[place] for place, fall in falls.items() if fall >= 10 and echos[place].lvef < 55), None)
    if decline is None:
        return facts | {"group": "no_decline"}
    check = next((echo for echo in echos if days_apart(decline, echo) >= 14), None)
    group = "unchecked" if check is None else "confirmed" if check.lvef < 55 else "reversed"
    return facts | {
        "group": group,
        "decline_id": decline.measurement_id,
        "days_to_decline": days_apart(echos[0], decline),
    }


def decline() -> pd.DataFrame:
    echos, peptides = read_lvef(), read_labs("nt_probnp")
    coded = admissions_coded("heart_failure").groupby("subject_id")["end"].min()
    raised = peptides[peptides["value"] >= 900].groupby("subject_id")["available"].min()
    known = pd.concat([coded, raised]).groupby(level=0).min()
    echos["was_known"] = known.reindex(echos["subject_id"]).array <= echos["echo_time"]
    return describe_patients(echos, decline_of)


def slopes_of(echos: list[Any]) -> Facts:
    kept = echos[:1]
    for echo in echos[1:]:
        if days_apart(kept[-1], echo) >= 60 and days_apart(kept[0], echo) <= 1095:
            kept.append(echo)
    if len(kept) < 2:
        return None
    slopes = {f"{name}_slope": yearly_slope(kept, name) for name in ("lvef", "lvedd", "tapse")}
    return {"hadm_id": kept[0].hadm_id, "echos": len(kept), "last_id": kept[-1].measurement_id, **slopes}


def slopes_by_therapy() -> pd.DataFrame:
    echos = assign_admission(read_resting_echos().dropna(subset="lvef"), "echo_time")
    echos = echos[echos["hadm_id"].isna() | ~echos.duplicated("hadm_id", keep="last")]
    can_start = echos["hadm_id"].isin(read_discharge_summaries()["hadm_id"]) & (echos["lvef"] < 50)
    cohort = describe_patients(echos[can_start.groupby(echos["subject_id"]).cummax()], slopes_of)
    medications = read_discharge_medications(cohort["hadm_id"])
    blocked, inhibited = (
        cohort["hadm_id"].isin(medications.loc[medications["drug"].isin(drugs), "hadm_id"])
        for drugs in (["metoprolol", "carvedilol"], ["lisinopril", "losartan"])
    )
    return cohort.assign(group=first_true("neither", both=blocked & inhibited, one=blocked | inhibited))


def stenosis_of(echos: list[Any]) -> Facts:
    start = next((place for place, echo in enumerate(echos) if echo.stage >= 1), None)
    if start is None:
        return None
    baseline, *later = echos = echos[start:]
    facts = {
        "baseline_id": baseline.measurement_id,
        "echo_time": baseline.echo_time,
        "baseline_stage": baseline.stage,
        "velocity_change": yearly_change(echos, "av_pk_vel"),
        "gradient_change": yearly_change(echos, "av_mean_grad"),
    }
    for place, echo in enumerate(later):
        if all(each.stage > baseline.stage for each in later[place:]):
            return facts | {"progression_id": echo.measurement_id}
    return facts


def aortic_stenosis() -> pd.DataFrame:
    echos = read_resting_echos()
    stages = [
        pd.cut(echos[name], [0, *limits, np.inf], right=False, labels=False)
        for name, limits in {"av_pk_vel": (2, 3, 4), "av_mean_grad": (10, 20, 40)}.items()
    ]
    echos["stage"] = pd.concat([*stages, echos["aortic_stenosis"]], axis=1).max(axis=1)
    cohort = describe_patients(echos.dropna(subset="stage"), stenosis_of)
    labs = rows_in_window(cohort, read_labs("creatinine"), "drawn", "echo_time", (-365 * 24, 0))
    last = pick_last(labs[labs["available"] <= labs["echo_time"]], "subject_id", "drawn", "labevent_id")
    cohort = with_columns(with_columns(cohort, last, "subject_id", "value"), read_patients(), "subject_id", "sex")
    is_female = cohort["sex"] == "F"
    ratio = cohort["value"] / np.where(is_female, 0.7, 0.9)
    egfr = 142 * ratio ** np.where(ratio < 1, np.where(is_female, -0.241, -0.302), -1.2)
    egfr *= 0.9938 ** age_at(cohort, "echo_time") * np.where(is_female, 1.012, 1)
    return cohort.assign(egfr=egfr, group=first_true("unknown", reduced=egfr.round(6) < 60, normal=egfr.notna()))


def time_at_home() -> pd.DataFrame:
    coded = admissions_coded("heart_failure")
    cohort = coded[~coded["died"]].drop_duplicates("subject_id").merge(read_follow_up())
    cohort["horizon"] = cohort["end"] + 730 * ONE_DAY
    echos = read_lvef()
    echos["replaced"] = echos.groupby("subject_id")["echo_time"].shift(-1)
    echos["expires"] = echos["echo_time"] + 365 * ONE_DAY
    spans = cohort.merge(echos)
    spans["start"] = spans[["end", "echo_time"]].max(axis=1)
    spans["stop"] = spans[["replaced", "expires", "horizon", "follow_up_end"]].min(axis=1)
    spans = spans[spans["stop"] > spans["start"]]
    stays = spans[["subject_id", "measurement_id", "start", "stop"]].merge(read_admissions())
    away = (stays[["stop", "end"]].min(axis=1) - stays[["start", "arrival"]].max(axis=1)).clip(lower=0 * ONE_DAY)
    away = away.groupby(stays["measurement_id"]).sum().reindex(spans["measurement_id"]).array
    days = (spans["stop"] - spans["start"] - away) / ONE_DAY
    parts = {"days_covered": days, "days_reduced": days * (spans["lvef"] <= 40), "area": days * spans["lvef"]}
    totals = pd.DataFrame(parts).groupby(spans["subject_id"]).sum().reset_index()
    cohort = cohort.merge(totals[totals["days_covered"] > 0])
    return cohort.assign(
        mean_lvef=cohort["area"] / cohort["days_covered"],
        group=first_true(
            "censored",
            died=cohort["death_date"] <= cohort["horizon"],
            alive=cohort["follow_up_end"] >= cohort["horizon"],
        ),
    )


def merged_series_of(values: list[Any]) -> Facts:
    kept: list[Any] = []
    for value in values:
        is_copy = kept and days_apart(kept[-1], value) <= 365 and abs(points_above(value.lvef, kept[-1].lvef)) < 5
        if value.source == "echo" or not is_copy:
            kept.append(value)
    if len(kept) < 3:
        return None
    nadir, is_low = min(kept, key=lambda value: value.lvef), [value.lvef <= 40 for value in kept]
    return {
        "group": ["stays_above", "declines", "improves", "stays_reduced"][2 * is_low[0] + is_low[-1]],
        "values": len(kept),
        "quoted_values": sum(value.source == "summary" for value in kept),
        "nadir": nadir.lvef,
        "nadir_time": nadir.echo_time,
        "rebound": kept[-1].lvef - nadir.lvef,
        "crossings": sum(before != after for before, after in pairwise(is_low)),
    }


def with_quoted_values() -> pd.DataFrame:
    echos = assign_admission(read_lvef(), "echo_time")
    admissions = read_admissions()
    admissions = admissions[~admissions["hadm_id"].isin(echos["hadm_id"].dropna())]
    quoted = admissions.merge(read_discharge_facts(admissions["hadm_id"]).dropna(subset="lvef"))
    values = pd.concat([echos.assign(source="echo"), quoted.assign(source="summary", echo_time=quoted["end"])])
    return describe_patients(values.sort_values(["echo_time", "measurement_id"]), merged_series_of)


def rhythm_pairs_of(candidates: list[Any]) -> Facts:
    pairs: list[Any] = []
    for candidate in candidates:
        if all(
            candidate.measurement_id != each.measurement_id and candidate.study_id != each.study_id for each in pairs
        ):
            pairs.append(candidate)
    pairs.sort(key=lambda pair: (pair.echo_time, pair.measurement_id))
    first, last = pairs[0], pairs[-1]
    if days_apart(first, last) < 30:
        return None
    return {
        "group": first.rhythm if len({pair.rhythm for pair in pairs}) == 1 else "mixed",
        "pairs": len(pairs),
        "first_study_id": first.study_id,
        "last_study_id": last.study_id,
        **{f"{name}_change": getattr(last, name) - getattr(first, name) for name in ("lvef", "la_vol", "heart_rate")},
    }


def by_rhythm() -> pd.DataFrame:
    ecgs = read_ecg_statements().merge(read_ecg_measurements())
    ecgs = ecgs[ecgs["rhythm"].isin(["sinus", "fibrillation"]) & ~ecgs["is_hedged"]]
    pairs = rows_in_window(
        read_resting_echos().dropna(subset="lvef"), ecgs, "ecg_time", "echo_time", (-90 * 24, 90 * 24)
    )
    pairs["gap"] = pairs["hours"].abs()
    order = ["gap", "echo_time", "measurement_id", "ecg_time", "study_id"]
    return describe_patients(pairs.sort_values(order), rhythm_pairs_of)


def regurgitation_of(echos: list[Any]) -> Facts:
    graded = [echo for echo in echos if pd.notna(echo.mitral_regurg)]
    if len(graded) < 3:
        return None
    first = grade = graded[0].mitral_regurg
    changes = []
    for previous, echo in pairwise(graded):
        low, high = sorted([previous.mitral_regurg, echo.mitral_regurg])
        if not low <= grade <= high:
            grade = low if low > grade else high
            changes.append(echo.measurement_id)
    return {
        "group": "worse" if grade > first else "better" if grade < first else "same",
        "final_grade": grade,
        "change_id": changes[0] if changes else None,
        "atrium_change": yearly_change(echos, "indexed_volume"),
        "tr_change": yearly_change(echos, "tr_gradient"),
    }


def mitral_regurgitation() -> pd.DataFrame:
    echos, clinic = read_resting_echos(), read_clinic_values("weight_kg", "height_cm")
    echos["day"] = echos["echo_time"].dt.normalize()
    weights = clinic[clinic["measure"] == "weight_kg"].groupby(["subject_id", "date"], as_index=False)["value"].mean()
    near = pick_nearest(rows_in_window(echos, weights, "date", "day", (-365 * 24, 365 * 24)), "measurement_id", "date")
    echos = with_columns(echos, near, "measurement_id", weight_kg="value")
    height = echos["subject_id"].map(clinic[clinic["measure"] == "height_cm"].groupby("subject_id")["value"].median())
    echos["indexed_volume"] = echos["la_vol"] / (height * echos["weight_kg"] / 3600) ** 0.5
    return describe_patients(echos, regurgitation_of)


def first_and_last_clip() -> pd.DataFrame:
    imaged, echos = read_imaged_echos(), read_lvef()
    coded = admissions_coded("heart_failure", "coronary_disease").groupby("subject_id")["arrival"].min()
    imaged = imaged[imaged["subject_id"].isin(coded.index)]
    clips = imaged.merge(measure_echo_clips(imaged["study_id"]))
    cohort = clips.drop_duplicates("subject_id")
    later = rows_in_window(cohort[["subject_id", "echo_time"]], clips, "echo_time", "echo_time", (30 * 24, np.inf))
    last = latest_row(later, "subject_id", "echo_time_row", "study_id")
    cohort = with_columns(cohort, last, "subject_id", last_study_id="study_id", last_ef="clip_ef", last_edv="edv_ml")
    reported = cohort[["subject_id", "echo_time"]].merge(echos, on="subject_id", suffixes=("_clip", ""))
    reported = reported[reported["echo_time"] > reported["echo_time_clip"]]
    return cohort.assign(
        first_study_id=cohort["study_id"],
        first_ef=cohort["clip_ef"],
        first_edv=cohort["edv_ml"],
        later_nadir=cohort["subject_id"].map(reported.groupby("subject_id")["lvef"].min()),
        group=first_true("before_diagnosis", after_diagnosis=cohort["subject_id"].map(coded) <= cohort["echo_time"]),
    )


def short_axis_at_nadir() -> pd.DataFrame:
    echos = read_lvef()
    imaged = echos.merge(read_imaged_echos()[["measurement_id", "study_id"]].dropna())
    clips = imaged.merge(measure_echo_clips(imaged["study_id"], "short_axis"))
    cohort = clips.sort_values(["lvef", "echo_time", "measurement_id"]).drop_duplicates("subject_id")
    later = rows_in_window(cohort, echos, "echo_time", "echo_time", (30 * 24, 730 * 24))
    ecgs = read_ecg_measurements().merge(read_ecg_statements())
    ecgs = ecgs[ecgs["qrs_ms"].notna() & (ecgs["rhythm"] != "paced")]
    near = rows_in_window(cohort, ecgs, "ecg_time", "echo_time", (-180 * 24, 180 * 24))
    qrs = with_columns(cohort, pick_nearest(near, "subject_id", "study_id_row"), "subject_id", "qrs_ms")["qrs_ms"]
    following = pick_first(later, "subject_id", "echo_time_row", "measurement_id_row")
    return with_columns(cohort, following, "subject_id", next_id="measurement_id_row").assign(
        best_gain=cohort["subject_id"].map(later.groupby("subject_id")["lvef_row"].max()) - cohort["lvef"],
        group=first_true("no_ecg", wide=qrs >= 110, narrow=qrs < 110),
    )


def analyse(design: Design) -> None:
    cohort = design.profile().reindex(columns=["subject_id", "group", *design.evidence, *design.measures])
    values = cohort.melt("group", list(design.measures), "measure").astype({"value": float})
    summary = values.groupby(["group", "measure"])["value"].agg(n="count", mean="mean", median="median")
    main = cohort[design.measures[0]].astype(float)
    write_results(
        {"patients": len(cohort), f"with_{main.name}": main.count(), f"median_{main.name}": main.median()},
        cohort=cohort,
        summary=summary.reset_index(),
    )
