"""Profiles the first day of ICU stays: vital signs, organ support and urine, summarised for each group."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..program_parts.ecg import read_ecg_statements
from ..program_parts.echo import read_lvef
from ..program_parts.ehr import read_admissions, read_icu_stays
from ..program_parts.ehr_drugs import has_dose_record, read_doses
from ..program_parts.ehr_icu import (
    read_icu_weights,
    read_support_episodes,
    read_vasopressor_episodes,
    read_vasopressor_rates,
    read_vitals,
)
from ..program_parts.ehr_labs import read_labs
from ..program_parts.files import write_results
from ..program_parts.icu_course import add_by_stay, urine_collections, urine_rate, without_known_kidney_failure
from ..program_parts.known_by_then import billed_admissions, chest_report_known_by, discharge_facts_known_by, latest_of
from ..program_parts.models import TooFewCases
from ..program_parts.windows import ONE_HOUR, merge_periods, pick_first, pick_last, rows_between, rows_in_window

# The upper limit of each band but the last, and the points of each band.
WARNING_POINTS = {
    "respiratory_rate": ((8, 11, 20, 24), (3, 1, 0, 2, 3)),
    "oxygen_saturation": ((91, 93, 95), (3, 2, 1, 0)),
    "systolic_pressure": ((90, 100, 110, 219), (3, 2, 1, 0, 3)),
    "heart_rate": ((40, 50, 90, 110, 130), (3, 1, 0, 1, 2, 3)),
    "temperature": ((35, 36, 38, 39), (3, 1, 0, 1, 2)),
}
STABLE_RANGES = {
    "heart_rate": (0, 100),
    "systolic_pressure": (90, 280),
    "respiratory_rate": (0, 24),
    "oxygen_saturation": (90, 100),
    "temperature": (0, 37.8),
}


@dataclass(frozen=True)
class Design:
    select: Callable[[], pd.DataFrame]
    """A function of this module that returns the cohort's stays, each with its `group`."""
    measures: tuple[str, ...]
    """The numbers to summarise. The answer is about the first."""
    evidence: tuple[str, ...]
    """Further columns of the cohort."""


def first_days() -> pd.DataFrame:
    stays = read_icu_stays()
    stays["hour_24"] = stays["intime"] + 24 * ONE_HOUR
    return stays.assign(day_end=stays[["hour_24", "outtime"]].min(axis=1))


def whole_days() -> pd.DataFrame:
    stays = first_days()
    return stays[stays["outtime"] >= stays["hour_24"]]


def in_first_day(stays: pd.DataFrame, rows: pd.DataFrame, time: str, by: str = "stay_id") -> pd.DataFrame:
    return rows_between(stays[["subject_id", "stay_id", "intime", "day_end"]], rows, time, "intime", "day_end", by=by)


def standing_values(stays: pd.DataFrame, *vitals: str) -> dict[str, pd.DataFrame]:
    """Return, for each vital sign, the periods for which its values stand."""
    readings = in_first_day(stays, read_vitals(*vitals), "charttime").rename(columns={"charttime": "start"})
    values = readings.groupby(["vital", "stay_id", "start"], as_index=False)["value"].mean()
    values["lapses"] = values["start"] + np.where(values["vital"] == "temperature", 6, 3) * ONE_HOUR
    values["replaced"] = values.groupby(["vital", "stay_id"])["start"].shift(-1)
    values["end"] = values[["lapses", "replaced"]].min(axis=1)
    return {vital: values[values["vital"] == vital] for vital in vitals}


def support(kind: str) -> pd.DataFrame:
    return read_support_episodes(kind).assign(value=1.0)


def vasopressor_doses() -> pd.DataFrame:
    return read_vasopressor_rates().rename(columns={"norepinephrine_equivalent": "value"})


def pieces_of(stays: pd.DataFrame, **tracks: pd.DataFrame) -> pd.DataFrame:
    """Cut the first days wherever a period starts or ends, and give each piece the sum of each track's values in it."""
    days = stays[["stay_id", "intime", "day_end"]]
    tracks = {name: days.merge(track[["stay_id", "start", "end", "value"]]) for name, track in tracks.items()}
    limits = [days.assign(start=days["intime"], end=days["day_end"]), *tracks.values()]
    cuts = pd.concat([each.assign(start=each[side]) for each in limits for side in ("start", "end")])
    cuts = cuts.loc[cuts["start"].between(cuts["intime"], cuts["day_end"]), ["stay_id", "start"]].drop_duplicates()
    pieces = cuts.sort_values(["stay_id", "start"], ignore_index=True)
    pieces = pieces.assign(end=pieces.groupby("stay_id")["start"].shift(-1)).dropna()
    moments = pieces[["stay_id", "start"]].rename(columns={"start": "at"}).reset_index(names="piece")
    for name, track in tracks.items():
        pairs = moments.merge(track[["stay_id", "start", "end", "value"]])
        under_way = pairs[pairs["at"].between(pairs["start"], pairs["end"], inclusive="left")]
        pieces[name] = under_way.groupby("piece")["value"].sum()
    return pieces.assign(hours=(pieces["end"] - pieces["start"]) / ONE_HOUR)


def hours_when(pieces: pd.DataFrame, holds: pd.Series) -> pd.Series:
    return pieces["hours"].where(holds, 0).groupby(pieces["stay_id"]).sum()


def mean_over_time(pieces: pd.DataFrame, values: pd.Series) -> pd.Series:
    return (values * pieces["hours"]).groupby(pieces["stay_id"]).sum(min_count=1) / hours_when(pieces, values.notna())


def spells_when(pieces: pd.DataFrame, holds: pd.Series) -> pd.DataFrame:
    spells = merge_periods(pieces[holds], ["stay_id"])
    return spells.assign(hours=(spells["end"] - spells["start"]) / ONE_HOUR)


def group_by_rules(stays: pd.DataFrame, otherwise: str, **rules: pd.Series) -> pd.DataFrame:
    """Return the stays, each in the group of the first rule that it meets."""
    return stays.assign(group=np.select(list(rules.values()), list(rules), otherwise))


def worst_values() -> pd.DataFrame:
    stays = first_days().query("patient_stay_number == 1")
    vitals = ("mean_pressure", "heart_rate", "respiratory_rate", "temperature")
    readings = in_first_day(stays, read_vitals(*vitals), "charttime")
    of = {vital: readings[readings["vital"] == vital] for vital in vitals}
    lowest = pick_first(of["mean_pressure"], "stay_id", "value", "charttime").set_index("stay_id")
    lactates = rows_in_window(stays, read_labs("lactate"), "drawn", "intime", (-6, 24))
    pieces = pieces_of(stays, tube=support("invasive_ventilation"), mask=support("noninvasive_ventilation"))
    stays = add_by_stay(
        stays,
        lowest_map=lowest["value"],
        lowest_map_time=lowest["charttime"],
        **{f"highest_{vital}": of[vital].groupby("stay_id")["value"].max() for vital in vitals[1:]},
        highest_lactate=lactates[lactates["available"] <= lactates["day_end"]].groupby("stay_id")["value"].max(),
        invasive_hours=hours_when(pieces, pieces["tube"].notna()),
        mask_hours=hours_when(pieces, pieces["mask"].notna()),
    ).dropna(subset="lowest_map")
    return group_by_rules(
        stays, "unsupported", invasive=stays["invasive_hours"] > 0, noninvasive=stays["mask_hours"] > 0
    )


def hypotension() -> pd.DataFrame:
    stays = whole_days()
    pieces = pieces_of(stays, **standing_values(stays, "mean_pressure"), dose=vasopressor_doses())
    pressure = pieces["mean_pressure"]
    is_low = pressure.round(6) < 65
    spells = spells_when(pieces, is_low)
    stays = add_by_stay(
        stays,
        covered=hours_when(pieces, pressure.notna()),
        treated=hours_when(pieces, pieces["dose"].notna()),
        mean_map=mean_over_time(pieces, pressure),
        low_hours=hours_when(pieces, is_low),
        untreated_low_hours=hours_when(pieces, is_low & pieces["dose"].isna()),
        deficit=((65 - pressure).clip(lower=0) * pieces["hours"]).groupby(pieces["stay_id"]).sum(),
        longest_spell_hours=spells.groupby("stay_id")["hours"].max(),
        first_low_time=spells.groupby("stay_id")["start"].min(),
    ).fillna({"longest_spell_hours": 0})
    stays = stays[stays["covered"].round(6) >= 22]
    return group_by_rules(stays, "no_vasopressor", vasopressor=stays["treated"] > 0)


def vasopressor_load() -> pd.DataFrame:
    stays, doses = first_days(), vasopressor_doses()
    drugs = merge_periods(doses, ["stay_id", "drug"]).assign(value=1.0)
    pieces = pieces_of(stays, **standing_values(stays, "mean_pressure"), dose=doses, drugs=drugs)
    running = pieces.dropna(subset="dose")
    peak = pick_first(running.assign(rank=-running["dose"].round(6)), "stay_id", "rank", "start").set_index("stay_id")
    stays = add_by_stay(
        stays,
        peak_dose=peak["dose"],
        peak_time=peak["start"],
        mean_dose=mean_over_time(pieces, pieces["dose"].fillna(0)),
        combined_hours=hours_when(pieces, pieces["drugs"] >= 2),
        treated_map=mean_over_time(running, running["mean_pressure"]),
    ).dropna(subset="peak_dose")
    at_peak = stays.merge(read_vasopressor_episodes())
    at_peak = at_peak[at_peak["peak_time"].between(at_peak["start"], at_peak["end"])].set_index("stay_id")
    stays = add_by_stay(stays, hours_to_weaning=(at_peak["end"] - at_peak["peak_time"]) / ONE_HOUR)
    dose = stays["peak_dose"].round(6)
    return group_by_rules(stays, "high", low=dose < 0.1, medium=dose < 0.2)


def urine_and_furosemide() -> pd.DataFrame:
    stays = without_known_kidney_failure(whole_days()).merge(read_icu_weights()[["stay_id", "weight_kg"]])
    dialysed = stays.merge(read_support_episodes("dialysis")).query("start <= day_end")
    stays = stays[has_dose_record(stays) & ~stays["stay_id"].isin(dialysed["stay_id"])]
    doses, urine = read_doses("furosemide"), urine_collections()
    before = rows_in_window(stays, doses, "given", "intime", (-24, 0), inclusive="left")
    stays = add_by_stay(
        stays, dose_time=in_first_day(stays, doses, "given", "subject_id").groupby("stay_id")["given"].min()
    )
    entry, dosed = stays["intime"], stays["dose_time"]
    blocks = [
        urine_rate(urine, stays, entry + hour * ONE_HOUR, entry + (hour + 6) * ONE_HOUR) for hour in (0, 6, 12, 18)
    ]
    stays = stays.assign(
        day_rate=urine_rate(urine, stays, entry, stays["day_end"]),
        lowest_block_rate=pd.concat(blocks, axis=1).min(axis=1),
        rate_before_dose=urine_rate(urine, stays, dosed - 3 * ONE_HOUR, dosed),
        rate_after_dose=urine_rate(urine, stays, dosed, dosed + 6 * ONE_HOUR),
    ).dropna(subset="day_rate")
    was_treated = stays["stay_id"].isin(before["stay_id"])
    return group_by_rules(stays, "started", not_given=stays["dose_time"].isna(), continued=was_treated)


def warning_scores(candidates: pd.DataFrame) -> pd.Series:
    """Return the score of each stay and round that has every vital sign among these readings."""
    latest = pick_last(candidates, ["stay_id", "round_time", "vital"], "charttime", "value")
    points = latest.groupby(["stay_id", "round_time"])["points"]
    return points.sum(min_count=len(WARNING_POINTS)).dropna()


def live_warning_score() -> pd.DataFrame:
    stays = first_days().merge(read_admissions()[["hadm_id", "arrival"]])
    readings = in_first_day(stays, read_vitals(*WARNING_POINTS), "charttime").assign(points=0)
    for vital, (limits, points) in WARNING_POINTS.items():
        is_vital = readings["vital"] == vital
        readings.loc[is_vital, "points"] = np.take(points, np.searchsorted(limits, readings.loc[is_vital, "value"]))
    rounds = pd.concat([stays.assign(round_time=stays["intime"] + hour * ONE_HOUR) for hour in range(4, 25, 4)])
    rounds = rounds.loc[rounds["round_time"] <= rounds["day_end"], ["stay_id", "round_time"]]
    readings = readings[["stay_id", "vital", "charttime", "available", "value", "points"]]
    taken = rows_in_window(rounds, readings, "charttime", "round_time", (-6, 0), by="stay_id")
    live = warning_scores(taken[taken["available"] <= taken["round_time"]])
    is_revised = warning_scores(taken).reindex(live.index) != live
    stays = add_by_stay(
        stays,
        highest_score=live.groupby("stay_id").max(),
        mean_score=live.groupby("stay_id").mean(),
        scored_rounds=live.groupby("stay_id").size(),
        revised_rounds=is_revised.groupby("stay_id").sum(),
        first_alert_time=live[live >= 5].reset_index().groupby("stay_id")["round_time"].min(),
    ).dropna(subset="highest_score")
    is_early = stays["intime"] - stays["arrival"] <= 12 * ONE_HOUR
    return group_by_rules(stays, "late", readmitted=stays["stay_number"] > 1, early=is_early)


def time_to_stability() -> pd.DataFrame:
    stays = first_days().query("stay_number == 1")
    ventilation = pd.concat([support("invasive_ventilation"), support("noninvasive_ventilation")])
    pieces = pieces_of(
        stays, **standing_values(stays, *STABLE_RANGES), dose=vasopressor_doses(), ventilated=ventilation
    )
    is_known = pieces[list(STABLE_RANGES)].notna().all(axis=1)
    in_range = pd.concat([pieces[name].round(6).between(*limits) for name, limits in STABLE_RANGES.items()], axis=1)
    is_stable = in_range.all(axis=1) & pieces["dose"].isna() & pieces["ventilated"].isna()
    first_known = pieces[is_known].drop_duplicates("stay_id")
    stays = stays[stays["stay_id"].isin(first_known.loc[~is_stable[first_known.index], "stay_id"])]
    spells = spells_when(pieces, is_stable)
    lasting = spells[spells["hours"].round(6) >= 4].drop_duplicates("stay_id").set_index("stay_id")
    stays = add_by_stay(stays, stable_hours=hours_when(pieces, is_stable), stable_from=lasting["start"])
    unstable = pieces[is_known & ~is_stable].merge(stays[["stay_id", "stable_from"]]).query("start > stable_from")
    stays = add_by_stay(stays, relapse_time=unstable.groupby("stay_id")["start"].min())
    stays = stays.merge(read_admissions()[["hadm_id", "death_time"]])
    return group_by_rules(
        stays.assign(hours_to_stability=(stays["stable_from"] - stays["intime"]) / ONE_HOUR),
        "unstable",
        died=stays["death_time"] <= stays["hour_24"],
        relapsed=stays["relapse_time"].notna(),
        stabilised=stays["stable_from"].notna(),
        left=stays["outtime"] < stays["hour_24"],
    )


def rate_in_fibrillation() -> pd.DataFrame:
    stays = first_days().merge(read_admissions()[["hadm_id", "arrival"]])
    stays, ecgs = stays[has_dose_record(stays)], read_ecg_statements()
    ecgs = ecgs[~ecgs["has_quality_warning"]].rename(columns={"ecg_time": "start"})
    ecgs = ecgs.assign(next_ecg=ecgs.groupby("subject_id")["start"].shift(-1), stale=ecgs["start"] + 24 * ONE_HOUR)
    ecgs = ecgs.assign(end=ecgs[["next_ecg", "stale"]].min(axis=1), value=1.0).query("rhythm == 'fibrillation'")
    own = stays.merge(ecgs, on="subject_id")
    pieces = pieces_of(stays, **standing_values(stays, "heart_rate"), fibrillation=own).dropna(subset="fibrillation")
    stays = add_by_stay(
        stays,
        af_from=pieces.groupby("stay_id")["start"].min(),
        af_hours=pieces.groupby("stay_id")["hours"].sum(),
        af_heart_rate=mean_over_time(pieces, pieces["heart_rate"]),
        rapid_hours=hours_when(pieces, pieces["heart_rate"].round(6) > 110),
    ).dropna(subset="af_from")
    doses = rows_between(stays, read_doses("metoprolol", "amiodarone"), "given", "af_from", "day_end")
    coded = stays.merge(billed_admissions("atrial_fibrillation"), on="subject_id").query("billed < arrival")
    known = pd.concat([coded["stay_id"], own.loc[own["start"] < own["arrival"], "stay_id"]])
    stays = add_by_stay(stays, dose_time=doses.groupby("stay_id")["given"].min())
    return group_by_rules(stays, "new", known=stays["stay_id"].isin(known))


def latest_lvef(stays: pd.DataFrame, days: float) -> pd.DataFrame:
    echos = rows_in_window(stays, read_lvef(), "echo_time", "intime", (-days * 24, 0))
    return latest_of(echos, "stay_id", "echo_time", "measurement_id").set_index("stay_id")


def shock_index_by_lvef() -> pd.DataFrame:
    stays = first_days()
    echos = latest_lvef(stays, 730)
    stays = add_by_stay(stays, lvef=echos["lvef"], measurement_id=echos["measurement_id"]).dropna(subset="lvef")
    stays = pick_first(stays, "subject_id", "intime", "stay_id")
    pieces = pieces_of(stays, **standing_values(stays, "heart_rate", "systolic_pressure"), dose=vasopressor_doses())
    index = pieces["heart_rate"] / pieces["systolic_pressure"]
    spells = spells_when(pieces, (index.round(6) >= 1) | (pieces["dose"].round(6) >= 0.1))
    stays = add_by_stay(
        stays,
        mean_shock_index=mean_over_time(pieces, index),
        unsupported_shock_index=mean_over_time(pieces, index.where(pieces["dose"].isna())),
        shock_time=spells[spells["hours"].round(6) >= 3].groupby("stay_id")["start"].min(),
    )
    lactates = rows_in_window(stays, read_labs("lactate"), "drawn", "shock_time", (-3, 6))
    stays = add_by_stay(stays, shock_lactate=lactates.groupby("stay_id")["value"].max())
    return group_by_rules(stays, "preserved", reduced=stays["lvef"] < 40, mildly_reduced=stays["lvef"] < 50)


def breathing_by_report() -> pd.DataFrame:
    stays = first_days().query("stay_number == 1")
    stays["hour_6"] = stays["intime"] + 6 * ONE_HOUR
    stays = stays[stays["outtime"] >= stays["hour_6"]]
    reports = chest_report_known_by(stays, "stay_id", "hour_6", 30)
    stays = stays.merge(reports[["stay_id", "note_id", "edema", "consolidation"]])
    vitals = standing_values(stays, "oxygen_saturation", "respiratory_rate")
    pieces = pieces_of(stays, **vitals, tube=support("invasive_ventilation"), mask=support("noninvasive_ventilation"))
    is_unaided = pieces["tube"].isna() & pieces["mask"].isna()
    stays = add_by_stay(
        stays,
        unaided_respiratory_rate=mean_over_time(pieces, pieces["respiratory_rate"].where(is_unaided)),
        unaided_hypoxic_hours=hours_when(pieces, is_unaided & (pieces["oxygen_saturation"].round(6) < 92)),
        invasive_hours=hours_when(pieces, pieces["tube"].notna()),
        noninvasive_hours=hours_when(pieces, pieces["tube"].isna() & pieces["mask"].notna()),
    )
    wet, dense = stays["edema"] == "present", stays["consolidation"] == "present"
    is_doubtful = (stays[["edema", "consolidation"]] == "uncertain").any(axis=1)
    return group_by_rules(stays, "neither", both=wet & dense, edema=wet, consolidation=dense, uncertain=is_doubtful)


def weight_since_discharge() -> pd.DataFrame:
    admissions = read_admissions()
    admissions["previous_id"] = admissions.groupby("subject_id")["hadm_id"].shift()
    stays = first_days().query("stay_number == 1").merge(admissions[["hadm_id", "previous_id"]].dropna())
    previous = stays[["stay_id", "intime"]].assign(hadm_id=stays["previous_id"].astype("int64"))
    facts = previous.merge(discharge_facts_known_by(previous, "intime")).dropna(subset="weight_kg")
    facts = facts.rename(columns={"lvef": "quoted_lvef"})
    stays = stays.merge(facts[["stay_id", "note_id", "weight_kg", "quoted_lvef", "heart_failure"]])
    stays = add_by_stay(
        stays,
        icu_weight=read_icu_weights().set_index("stay_id")["weight_kg"],
        measured_lvef=latest_lvef(stays, 365)["lvef"],
    )
    stays = stays.assign(
        weight_gain_kg=stays["icu_weight"] - stays["weight_kg"],
        lvef=stays["measured_lvef"].fillna(stays["quoted_lvef"]),
        early_urine_rate=urine_rate(urine_collections(), stays, stays["intime"], stays["intime"] + 12 * ONE_HOUR),
    )
    return group_by_rules(stays, "other_hf", no_hf=stays["heart_failure"] != 1, reduced_hf=stays["lvef"] <= 40)


def analyse(design: Design) -> None:
    stays = design.select()
    if stays.empty:
        raise TooFewCases("No ICU stay is in the cohort.")
    values = stays[["group", *design.measures]].melt("group", var_name="measure").groupby(["group", "measure"])["value"]
    summary = values.agg(["count", "mean", "median"]).assign(q1=values.quantile(0.25), q3=values.quantile(0.75))
    main = design.measures[0]
    write_results(
        {"stays": len(stays), "patients": stays["subject_id"].nunique(), f"median_{main}": stays[main].median()},
        cohort=stays[["stay_id", "group", *design.measures, *design.evidence]],
        summary=summary.rename(columns={"count": "n"}).reset_index(),
    )
