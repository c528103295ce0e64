"""Profiles which kinds of data the admissions of a cohort have, how soon, and how usable they are."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..program_parts.discharge_notes import read_discharge_summaries
from ..program_parts.ecg import read_ecg_measurements, read_ecg_records, read_ecg_statements
from ..program_parts.ecg_signal import measure_ecg_signals
from ..program_parts.echo import read_all_echos, read_imaged_echos, read_lvef, read_resting_echos
from ..program_parts.echo_clips import read_echo_files
from ..program_parts.ehr import age_at, assign_admission, read_admissions, read_icu_stays, read_patients
from ..program_parts.ehr_clinic import read_clinic_values
from ..program_parts.ehr_diagnoses import read_diagnoses
from ..program_parts.ehr_drugs import read_doses
from ..program_parts.ehr_icu import read_support_episodes, read_vasopressor_rates
from ..program_parts.ehr_labs import read_labs
from ..program_parts.files import write_results
from ..program_parts.known_by_then import (
    billed_admissions,
    chest_reports,
    count_for,
    discharge_facts_known_by,
    latest_of,
    unhemolyzed_potassium,
    value_for,
)
from ..program_parts.windows import ONE_HOUR, merge_periods, pick_first, rows_between, rows_in_window
from ..program_parts.xray import xray_frontal_images, xray_labels, xray_studies
from ..program_parts.xray_text import xray_interpret, xray_radiology_notes, xray_reports

ONE_DAY = pd.Timedelta(days=1)


@dataclass(frozen=True)
class Design:
    select: Callable[[], pd.DataFrame]
    """A function of this module that returns the cohort's rows, each with its hadm_id, subject_id and `group`."""
    measures: tuple[str, ...]
    """The answer is about the first."""


def during(admissions: pd.DataFrame, rows: pd.DataFrame, time: str) -> pd.DataFrame:
    """Return the rows that belong to these admissions, with their hadm_id and with their `time` as `at`."""
    placed = assign_admission(rows.assign(at=rows[time]), "at").dropna(subset="hadm_id").astype({"hadm_id": "int64"})
    return placed[placed["hadm_id"].isin(admissions["hadm_id"])].reset_index(drop=True)


def per_admission(admissions: pd.DataFrame, rows: pd.DataFrame, name: str, statistic: str) -> pd.Series:
    return value_for(admissions, rows.groupby("hadm_id", as_index=False)[name].agg(statistic), "hadm_id", name)


def ecgs_without_warning() -> pd.DataFrame:
    ecgs = read_ecg_statements()
    return ecgs[~ecgs["has_quality_warning"]]


def with_phase(rows: pd.DataFrame, admissions: pd.DataFrame, stays: pd.DataFrame) -> pd.DataFrame:
    pairs = rows[["hadm_id", "at"]].reset_index(names="row").merge(stays)
    in_icu = rows.index.isin(pairs.loc[pairs["at"].between(pairs["intime"], pairs["outtime"]), "row"])
    after_icu = rows.index.isin(pairs.loc[pairs["at"] > pairs["outtime"], "row"])
    is_waiting = rows["at"] < value_for(rows, admissions, "hadm_id", "admittime")
    return rows.assign(group=np.select([in_icu, is_waiting, after_icu], ["icu", "waiting", "after_icu"], "ward"))


def phases_of_stay() -> pd.DataFrame:
    admissions, stays = read_admissions(), read_icu_stays()
    admissions = admissions[~admissions["is_elective"] & ~admissions["is_observation"]]
    limits = admissions[["hadm_id", "arrival", "end"]]
    edges = pd.concat(
        [admissions.melt("hadm_id", ["arrival", "admittime", "end"]), stays.melt("hadm_id", ["intime", "outtime"])]
    ).merge(limits)
    edges = edges[edges["value"].between(edges["arrival"], edges["end"])].sort_values(["hadm_id", "value"])
    length = edges.groupby("hadm_id")["value"].diff()
    parts = edges.assign(at=edges["value"] - length / 2, hours=length / ONE_HOUR).query("hours > 0")
    phases = with_phase(parts, admissions, stays).groupby(["hadm_id", "group"])[["hours"]].sum()
    reports = xray_radiology_notes()
    for name, rows, time in [
        ("ecgs", read_ecg_records(), "ecg_time"),
        ("xrays", xray_studies(), "study_time"),
        ("echos", read_all_echos(), "echo_time"),
        ("other_exams", reports[~reports["is_chest_xray"]], "charttime"),
        ("potassium_draws", read_labs("potassium").drop_duplicates(["subject_id", "drawn"]), "drawn"),
    ]:
        counts = with_phase(during(admissions, rows, time), admissions, stays).groupby(["hadm_id", "group"]).size()
        phases[name] = counts.reindex(phases.index, fill_value=0)
    return phases.reset_index().merge(admissions[["hadm_id", "subject_id"]])


def work_up_at_first_diuretic() -> pd.DataFrame:
    admissions = read_admissions()
    admissions["dosed"] = per_admission(admissions, read_doses("furosemide"), "given", "min")
    admissions = admissions[admissions["dosed"] <= admissions["arrival"] + 48 * ONE_HOUR].copy()
    admissions["year_before"] = admissions["arrival"] - 365 * ONE_DAY
    items = {
        "peptide_hours": (during(admissions, read_labs("nt_probnp"), "drawn"), "available"),
        "potassium_hours": (during(admissions, unhemolyzed_potassium(), "drawn"), "available"),
        "ecg_hours": (during(admissions, ecgs_without_warning(), "ecg_time"), "ecg_time"),
        "report_hours": (during(admissions, chest_reports(), "charttime"), "storetime"),
        "lvef_hours": (rows_between(admissions, read_lvef(), "echo_time", "year_before", "end"), "echo_time"),
    }
    for name, (rows, known) in items.items():
        first = per_admission(admissions, rows, known, "min")
        admissions[name] = (first.where(first <= admissions["end"]) - admissions["dosed"]) / ONE_HOUR
    waits = admissions[list(items)]
    known = rows_in_window(admissions, billed_admissions("heart_failure"), "billed", "dosed", (-np.inf, 0))
    return admissions.assign(
        items_at_dose=(waits <= 0).sum(axis=1),
        fourth_item_hours=np.sort(waits.to_numpy(float), axis=1)[:, 3],
        group=np.where(admissions["hadm_id"].isin(known["hadm_id"]), "known", "not_known"),
    )


def troponin_series(index: pd.DataFrame, troponins: pd.DataFrame) -> pd.DataFrame:
    """Return subject_id, hadm_id and the time of each sample in the series that starts with an index result."""
    draws, series = troponins.sort_values("drawn").groupby("hadm_id")["drawn"].agg(list), []
    for subject_id, hadm_id, last in zip(index["subject_id"], index["hadm_id"], index["drawn"], strict=True):
        series.append((subject_id, hadm_id, last))
        for drawn in draws[hadm_id]:
            if 3 * ONE_HOUR <= drawn - last <= 12 * ONE_HOUR:
                series.append((subject_id, hadm_id, drawn))
                last = drawn
    return pd.DataFrame(series, columns=["subject_id", "hadm_id", "sampled"]).astype({"sampled": "datetime64[us]"})


def troponin_rule_out() -> pd.DataFrame:
    admissions = read_admissions().query("not is_elective")
    troponins = during(admissions, read_labs("troponin"), "drawn")
    early = troponins[troponins["drawn"] <= value_for(troponins, admissions, "hadm_id", "arrival") + 12 * ONE_HOUR]
    index = pick_first(early, "hadm_id", "available", "labevent_id")
    admissions = admissions.merge(index[["hadm_id", "value", "available"]])
    series, ecgs = troponin_series(index, troponins), ecgs_without_warning()
    with_ecg = rows_in_window(series, ecgs, "ecg_time", "sampled", (-2, 2)).drop_duplicates(["hadm_id", "sampled"])
    first_ecg = per_admission(admissions, during(admissions, ecgs, "ecg_time"), "at", "min")
    first_film = per_admission(admissions, during(admissions, xray_frontal_images(), "study_time"), "at", "min")
    admissions["raised"] = per_admission(admissions, troponins[troponins["value"] >= 0.1], "available", "min")
    echos = rows_between(admissions, read_resting_echos(), "echo_time", "raised", "end")
    return admissions.assign(
        samples=count_for(admissions, series, "hadm_id"),
        samples_with_ecg=count_for(admissions, with_ecg, "hadm_id"),
        result_hours=(admissions["available"] - admissions["arrival"]) / ONE_HOUR,
        ecg_hours=(first_ecg - admissions["arrival"]) / ONE_HOUR,
        xray_hours=(first_film - admissions["arrival"]) / ONE_HOUR,
        echo_hours=(per_admission(admissions, echos, "echo_time", "min") - admissions["raised"]) / ONE_HOUR,
        group=np.select([admissions["value"] >= 0.1, admissions["value"] > 0.01], ["raised", "detected"], "negative"),
    )


def current_periods(admissions: pd.DataFrame, rows: pd.DataFrame, done: str, known: str, hours: float) -> pd.DataFrame:
    """Return hadm_id, start and end of the separate periods in which one of the rows is current."""
    spans = rows[["subject_id"]].assign(opens=rows[known], closes=rows[done] + hours * ONE_HOUR).dropna()
    spans = admissions[["subject_id", "hadm_id", "arrival", "end"]].merge(spans)
    spans = spans.assign(start=spans[["opens", "arrival"]].max(axis=1), end=spans[["closes", "end"]].min(axis=1))
    return merge_periods(spans[spans["start"] < spans["end"]], ["hadm_id"])


def hours_with_current_data() -> pd.DataFrame:
    admissions = read_admissions()
    admissions["stay_hours"] = (admissions["end"] - admissions["arrival"]) / ONE_HOUR
    is_coded = admissions["hadm_id"].isin(read_diagnoses("heart_failure")["hadm_id"])
    admissions = admissions[is_coded & (admissions["stay_hours"] >= 48)].copy()
    periods = {
        "creatinine_share": current_periods(admissions, read_labs("creatinine"), "drawn", "available", 24),
        "qt_share": current_periods(
            admissions, read_ecg_measurements().dropna(subset="qt_ms"), "ecg_time", "ecg_time", 48
        ),
        "report_share": current_periods(admissions, chest_reports(), "charttime", "storetime", 72),
        "lvef_share": current_periods(admissions, read_lvef(), "echo_time", "echo_time", 180 * 24),
    }
    for name, own in periods.items():
        covered = own.assign(hours=(own["end"] - own["start"]) / ONE_HOUR)
        admissions[name] = per_admission(admissions, covered, "hours", "sum").fillna(0) / admissions["stay_hours"]
    edges = pd.concat(periods.values()).melt("hadm_id").sort_values(["hadm_id", "value"])
    current = edges["variable"].map({"start": 1, "end": -1}).cumsum()
    edges["hours"] = -edges.groupby("hadm_id")["value"].diff(-1) / ONE_HOUR
    return admissions.assign(
        hours_with_three=per_admission(admissions, edges[current >= 3], "hours", "sum").fillna(0),
        creatinine_periods=count_for(admissions, periods["creatinine_share"], "hadm_id"),
        group=np.where(admissions["hadm_id"].isin(read_icu_stays()["hadm_id"]), "icu", "no_icu"),
    )


def usable_signals() -> pd.DataFrame:
    admissions = read_admissions()
    admissions["opens"] = admissions["arrival"] - 180 * ONE_DAY
    imaged = rows_between(admissions, read_imaged_echos(), "echo_time", "opens", "end")
    admissions = latest_of(imaged, "hadm_id", "echo_time", "study_id")
    clips = read_echo_files(admissions["study_id"]).query("mode == 'cine'")
    ecgs = measure_ecg_signals(during(admissions, read_ecg_records(), "ecg_time"))
    films = during(admissions, xray_labels(), "study_time")
    is_usable = films["study_id"].isin(xray_frontal_images()["study_id"])
    second = xray_labels("negbio")
    for label in ("edema", "pleural_effusion"):
        is_usable &= films[label].isin(["present", "absent", "unmentioned"])
        is_usable &= films[label] == value_for(films, second, "study_id", label)
    admissions = admissions.assign(
        plain_clips=count_for(admissions, clips, "study_id"),
        usable_clips=count_for(admissions, clips[clips["view"] == "four_chamber"], "study_id"),
        ecgs=count_for(admissions, ecgs, "hadm_id"),
        usable_ecgs=count_for(admissions, ecgs.query("unusable_leads == 0 and paced_count == 0"), "hadm_id"),
        xrays=count_for(admissions, films, "hadm_id"),
        usable_xrays=count_for(admissions, films[is_usable], "hadm_id"),
        group=np.where(admissions["echo_time"] >= admissions["arrival"], "inpatient_echo", "earlier_echo"),
    )
    return admissions.assign(usable_kinds=(admissions.filter(like="usable_") > 0).sum(axis=1))


def handover_after_discharge() -> pd.DataFrame:
    admissions = read_admissions().query("not died").merge(read_diagnoses("heart_failure")[["hadm_id"]])
    admissions["visit"] = admissions["end"] + 96 * ONE_HOUR
    back = rows_between(
        admissions, read_admissions()[["subject_id", "arrival"]], "arrival", "end", "visit", inclusive="right"
    )
    admissions = admissions[~admissions["hadm_id"].isin(back["hadm_id"])]
    facts = discharge_facts_known_by(admissions, "visit")
    stated = pd.DataFrame(
        {name: value_for(admissions, facts, "hadm_id", name) for name in ("lvef", "weight_kg", "nyha_class")}
    )
    echos = rows_in_window(admissions, read_lvef(), "echo_time", "end", (-365 * 24, 0))
    labs = during(admissions, read_labs("creatinine", "potassium", "hemoglobin"), "drawn")
    labs = labs[labs["available"] > value_for(labs, admissions, "hadm_id", "end")]
    has_summary = admissions["hadm_id"].isin(read_discharge_summaries()["hadm_id"])
    return admissions.assign(
        facts_stated=stated.count(axis=1),
        quoted_lvef=stated["lvef"],
        weight_kg=stated["weight_kg"],
        nyha_class=stated["nyha_class"],
        echo_lvef=value_for(admissions, latest_of(echos, "hadm_id", "echo_time", "measurement_id"), "hadm_id", "lvef"),
        pending_results=count_for(admissions, labs, "hadm_id"),
        group=np.select([admissions["hadm_id"].isin(facts["hadm_id"]), has_summary], ["filed", "late"], "never"),
    )


def tests_after_going_home() -> pd.DataFrame:
    admissions = read_admissions()
    endings = pd.DataFrame(
        {
            "readmitted": admissions.groupby("subject_id")["arrival"].shift(-1),
            "died": value_for(admissions, read_patients(), "subject_id", "dod") + ONE_DAY,
            "completed": admissions["end"] + 90 * ONE_DAY,
        }
    )
    admissions = admissions.assign(closes=endings.min(axis=1), group=endings.idxmin(axis=1))
    is_home = admissions["discharge_location"].isin(["HOME", "HOME HEALTH CARE"]) & ~admissions["died"]
    admissions = admissions[is_home & (admissions["closes"] > admissions["end"])].copy()
    tests = []
    for name, rows, time in [
        ("ecgs", read_ecg_records(), "ecg_time"),
        ("xrays", xray_studies(), "study_time"),
        ("lvef_echos", read_lvef(), "echo_time"),
        ("creatinine_draws", read_labs("creatinine").drop_duplicates(["subject_id", "drawn"]), "drawn"),
    ]:
        tests.append(rows_between(admissions, rows.assign(at=rows[time]), "at", "end", "closes", inclusive="neither"))
        admissions[name] = count_for(admissions, tests[-1], "hadm_id")
    visits = read_clinic_values("weight_kg", "systolic_pressure").drop_duplicates(["subject_id", "date"])
    admissions["last_whole_day"] = admissions["closes"] - ONE_DAY
    visits = rows_between(admissions, visits, "date", "end", "last_whole_day")
    return admissions.assign(
        days_at_home=(admissions["closes"] - admissions["end"]) / ONE_DAY,
        clinic_days=count_for(admissions, visits, "hadm_id"),
        first_test_days=(per_admission(admissions, pd.concat(tests), "at", "min") - admissions["end"]) / ONE_DAY,
    )


def baselines_on_arrival() -> pd.DataFrame:
    every = read_admissions()
    admissions = every[every["is_elective"] | every["hadm_id"].isin(read_icu_stays()["hadm_id"])].copy()
    every["recovered"] = every["end"] + 14 * ONE_DAY
    weights = read_clinic_values("weight_kg")
    sources = {
        "creatinine_days": (read_labs("creatinine"), "drawn"),
        "ecg_days": (read_ecg_statements().query("rhythm == 'sinus' and not is_hedged"), "ecg_time"),
        "xray_days": (xray_frontal_images(("PA",)), "study_time"),
        "lvef_days": (read_lvef(), "echo_time"),
        "weight_days": (weights.assign(noon=weights["date"] + 12 * ONE_HOUR), "noon"),
    }
    for name, (rows, time) in sources.items():
        tests = rows[["subject_id"]].assign(at=rows[time], test=range(len(rows)))
        tests = tests[~tests["test"].isin(rows_between(every, tests, "at", "arrival", "recovered")["test"])]
        earlier = rows_in_window(admissions, tests, "at", "arrival", (-730 * 24, -7 * 24))
        admissions[name] = -per_admission(admissions, earlier, "hours", "max") / 24
    filed = rows_in_window(admissions, read_discharge_summaries(), "storetime", "arrival", (-730 * 24, 0))
    return admissions.assign(
        baselines=admissions[list(sources)].count(axis=1),
        summary_days=-per_admission(admissions, filed, "hours", "max") / 24,
        group=np.where(admissions["is_elective"], "elective", "unplanned_icu"),
    )


def ventilated_dates(stays: pd.DataFrame) -> pd.DataFrame:
    """Return subject_id, hadm_id and date of each calendar day with enough hours of invasive ventilation."""
    episodes = merge_periods(read_support_episodes().merge(stays), ["subject_id", "hadm_id"])
    offsets = (episodes["end"].dt.normalize() - episodes["start"].dt.normalize()).dt.days.clip(lower=0) + 1
    days = episodes.loc[episodes.index.repeat(offsets)]
    days = days.assign(date=days["start"].dt.normalize() + days.groupby(level=0).cumcount() * ONE_DAY)
    days = days.reset_index(drop=True).assign(midnight=lambda rows: rows["date"] + ONE_DAY)
    days["time"] = days[["end", "midnight"]].min(axis=1) - days[["start", "date"]].max(axis=1)
    days = days.groupby(["subject_id", "hadm_id", "date"], as_index=False)["time"].sum()
    return days[days["time"] >= 6 * ONE_HOUR].drop(columns="time")


def days_on_a_ventilator() -> pd.DataFrame:
    stays = read_icu_stays()[["stay_id", "hadm_id"]]
    days = ventilated_dates(stays)
    admissions = days[["subject_id", "hadm_id"]].drop_duplicates()

    def on_those_days(rows: pd.DataFrame, time: str) -> pd.DataFrame:
        return days.merge(rows.drop(columns="hadm_id", errors="ignore").assign(date=rows[time].dt.normalize()))

    films = xray_interpret(xray_reports(on_those_days(xray_studies(), "study_time")))
    for name, rows in {
        "ventilated_days": days,
        "xray_days": films,
        "tube_days": films.dropna(subset="reported_tube_cm"),
        "lactate_days": on_those_days(read_labs("lactate"), "drawn"),
        "ecg_days": on_those_days(read_ecg_records(), "ecg_time"),
    }.items():
        admissions[name] = count_for(admissions, rows.drop_duplicates(["hadm_id", "date"]), "hadm_id")
    bare = days.merge(films[["hadm_id", "date"]], how="left", indicator="found").query("found == 'left_only'")
    run = (bare.groupby("hadm_id")["date"].diff() != ONE_DAY).cumsum()
    runs = bare.assign(length=bare.groupby(run).cumcount() + 1)
    in_shock = admissions["hadm_id"].isin(read_vasopressor_rates().merge(stays)["hadm_id"])
    return admissions.assign(
        longest_run=per_admission(admissions, runs, "length", "max").fillna(0),
        group=np.where(in_shock, "vasopressor", "no_vasopressor"),
    )


def nearest_first(films: pd.DataFrame, rows: pd.DataFrame, key: str, hours: float) -> dict[int, list[int]]:
    """Return the ids of the same admission's rows within these hours of each film, from the nearest on."""
    near = rows_in_window(films, rows[["hadm_id", "at", key]], "at", "study_time", (-hours, hours), by="hadm_id")
    near = near.assign(distance=near["hours"].abs()).sort_values(["distance", "hours", key])
    return dict(near.groupby("film_id")[key].agg(list))


def complete_sets() -> pd.DataFrame:
    admissions = read_admissions()
    films = during(admissions, xray_frontal_images(), "study_time").rename(columns={"study_id": "film_id"})
    ecgs = read_ecg_measurements().merge(read_ecg_statements()).dropna(subset="qt_ms").query("rhythm != 'paced'")
    near_ecgs = nearest_first(films, during(admissions, ecgs, "ecg_time"), "study_id", 48)
    near_labs = nearest_first(films, during(admissions, unhemolyzed_potassium(), "drawn"), "labevent_id", 6)
    used_ecgs, used_labs, chosen = set(), set(), []
    for film in films["film_id"]:
        ecg = next((each for each in near_ecgs.get(film, []) if each not in used_ecgs), None)
        lab = next((each for each in near_labs.get(film, []) if each not in used_labs), None)
        if ecg is not None and lab is not None:
            used_ecgs.add(ecg)
            used_labs.add(lab)
            chosen.append(film)
    sets = films[films["film_id"].isin(chosen)]
    with_lvef = rows_in_window(sets, read_lvef(), "echo_time", "study_time", (-30 * 24, 7 * 24))
    admissions = admissions[admissions["hadm_id"].isin(films["hadm_id"])]
    return admissions.assign(
        sets=count_for(admissions, sets, "hadm_id"),
        xrays=count_for(admissions, films, "hadm_id"),
        sets_with_lvef=count_for(admissions, with_lvef.drop_duplicates("film_id"), "hadm_id"),
        last_set_hours=(per_admission(admissions, sets, "study_time", "max") - admissions["arrival"]) / ONE_HOUR,
        group=np.where(age_at(admissions, "arrival") >= 70, "70_plus", "under_70"),
    )


def analyse(design: Design) -> None:
    rows = design.select()
    values = rows[["group", *design.measures]].melt("group", var_name="measure").astype({"value": float})
    summary = values.groupby(["group", "measure"])["value"].agg(n="count", mean="mean", median="median")
    main = design.measures[0]
    write_results(
        {
            "admissions": rows["hadm_id"].nunique(),
            "patients": rows["subject_id"].nunique(),
            f"mean_{main}": rows[main].mean(),
        },
        cohort=rows[["hadm_id", "group", *design.measures]],
        summary=summary.reset_index(),
    )
