"""Estimates how oedema or effusion on an early chest film relates to later ventilation, its length and its end."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..program_parts.discharge_notes import read_discharge_facts
from ..program_parts.ecg import read_ecg_statements
from ..program_parts.echo import read_lvef
from ..program_parts.ehr import age_at, read_admissions, read_follow_up, read_patients
from ..program_parts.ehr_diagnoses import read_diagnoses
from ..program_parts.ehr_icu import (
    read_icu_weights,
    read_urine,
    read_vasopressor_episodes,
    read_vasopressor_rates,
    read_vitals,
)
from ..program_parts.ehr_labs import read_labs
from ..program_parts.files import write_results
from ..program_parts.models import (
    cohens_kappa,
    cumulative_incidence,
    fit_cox,
    fit_logistic,
    fit_ols,
    fit_poisson,
    inverse_probability_weights,
)
from ..program_parts.ventilation import (
    chest_note_versions,
    final_row,
    hours_covered,
    in_admissions,
    is_under_way,
    match_in_order,
    newest_when_readable,
    read_ventilation,
    stays_with_admission,
    studies_with_notes,
    with_columns,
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
from ..program_parts.xray import xray_frontal_images, xray_labels, xray_studies
from ..program_parts.xray_pixels import xray_measurements
from ..program_parts.xray_text import xray_interpret, xray_reports

Analysed = tuple[pd.DataFrame, pd.DataFrame, dict[str, float]]
"""The cohort, the analysis rows and the answer."""


@dataclass(frozen=True)
class Design:
    estimate: Callable[[], Analysed]
    cohort_columns: tuple[str, ...]
    table_columns: tuple[str, ...]


def effect(fit: pd.DataFrame, term: str) -> dict[str, float]:
    return {"estimate": fit.loc[term, "estimate"], "standard_error": fit.loc[term, "se"]}


def labelled_studies(labeller: str) -> pd.DataFrame:
    labels = xray_labels(labeller)
    return labels[labels["is_labelled"]]


def films_near(rows: pd.DataFrame, studies: pd.DataFrame, anchor: str, hours: tuple[float, float]) -> pd.DataFrame:
    """Return each row joined to the studies of its admission within these hours of its `anchor`."""
    films = in_admissions(studies, "study_time").drop(columns="subject_id")
    return rows_in_window(rows, films, "study_time", anchor, hours, by="hadm_id")


def any_ventilation() -> pd.DataFrame:
    return pd.concat([read_ventilation(), read_ventilation("noninvasive_ventilation")], ignore_index=True)


def stays_at_landmark(hours: float, episodes: pd.DataFrame) -> pd.DataFrame:
    """Return the stays that go on beyond this hour, with the first_start of these episodes in their admission."""
    stays = stays_with_admission()
    stays["time_zero"] = stays["intime"] + hours * ONE_HOUR
    stays = with_columns(stays, pick_first(episodes, "hadm_id", "start", "stay_id"), "hadm_id", first_start="start")
    return stays[stays["outtime"] > stays["time_zero"]]


def not_yet_ventilated(stays: pd.DataFrame) -> pd.DataFrame:
    return stays[~(stays["first_start"] <= stays["time_zero"])]


def starts_within(stays: pd.DataFrame, hours: float) -> pd.Series:
    return stays["first_start"] <= stays["time_zero"] + hours * ONE_HOUR


def readings_known(stays: pd.DataFrame, vital: str) -> pd.DataFrame:
    readings = stays[["stay_id", "time_zero"]].merge(read_vitals(vital))
    return readings[readings["available"] <= readings["time_zero"]]


def with_latest_lab(rows: pd.DataFrame, analyte: str, hours: float) -> pd.DataFrame:
    labs = rows_in_window(rows, read_labs(analyte), "drawn", "time_zero", (-hours, 0))
    labs = pick_last(labs[labs["available"] <= labs["time_zero"]], "stay_id", "drawn", "labevent_id")
    return with_columns(rows, labs, "stay_id", **{analyte: "value"})


def with_latest_lvef(rows: pd.DataFrame, days: float) -> pd.DataFrame:
    echos = rows_in_window(rows, read_lvef(), "echo_time", "time_zero", (-days * 24, 0))
    rows = with_columns(rows, final_row(echos, "stay_id", "echo_time", "measurement_id"), "stay_id", lvef="lvef")
    return rows.assign(low_ef=rows["lvef"].round(6) < 50)


def label_at_landmark() -> Analysed:
    stays = not_yet_ventilated(stays_at_landmark(6, read_ventilation()))
    stays = final_row(
        films_near(stays, labelled_studies("chexpert"), "time_zero", (-24, 0)), "stay_id", "study_time", "study_id"
    )
    stays = stays[stays["edema"] != "uncertain"]
    stays = stays.assign(exposed=stays["edema"] == "present", outcome=starts_within(stays, 72))
    stays["age"] = age_at(stays, "time_zero")
    highest = readings_known(stays, "respiratory_rate").groupby("stay_id")["value"].max()
    stays["respiratory_rate"] = stays["stay_id"].map(highest)
    stays = with_latest_lab(stays, "bicarbonate", 48)
    fit = fit_logistic(stays, "outcome", ["exposed", "age", "respiratory_rate", "bicarbonate"], cluster="subject_id")
    return stays, stays, {"events": stays["outcome"].sum(), **effect(fit, "exposed")}


def edema_as_it_became_known() -> Analysed:
    stays = not_yet_ventilated(stays_at_landmark(1, read_ventilation()))
    stays = stays[stays["patient_stay_number"] == 1]
    stays["exit"] = stays.assign(limit=stays["intime"] + 72 * ONE_HOUR)[["first_start", "outtime", "limit"]].min(axis=1)
    stays["age"] = age_at(stays, "intime")
    versions = chest_note_versions()
    versions = rows_between(stays, versions[versions["edema"] != "unmentioned"], "exam_time", "arrival", "exit")
    news = newest_when_readable(versions, "stay_id").rename(columns={"readable": "start"})
    news["end"] = news.groupby("stay_id")["start"].shift(-1).fillna(news["exit"])
    states = {"exposed": news[news["edema"] == "present"], "vasopressor": read_vasopressor_episodes()}
    edges = [stays[["stay_id", "time_zero"]].rename(columns={"time_zero": "since"})]
    edges += [own[["stay_id"]].assign(since=own[edge]) for own in states.values() for edge in ("start", "end")]
    rows = stays.merge(pd.concat(edges).drop_duplicates()).sort_values(["stay_id", "since"], ignore_index=True)
    rows = rows[rows["since"].between(rows["time_zero"], rows["exit"], inclusive="left")]
    rows = rows.assign(**{name: is_under_way(rows, own, "stay_id", "since") for name, own in states.items()})
    state = rows[["stay_id", *states]]
    rows = rows[(state != state.shift()).any(axis=1)]
    rows["until"] = rows.groupby("stay_id")["since"].shift(-1).fillna(rows["exit"])
    rows["outcome"] = rows["until"] == rows["first_start"]
    hours = {f"{edge}_hour": (rows[edge] - rows["intime"]) / ONE_HOUR for edge in ("since", "until")}
    fit = fit_cox(rows.assign(**hours), "until_hour", "outcome", [*states, "age"], entry="since_hour")
    return stays, rows, {"events": rows["outcome"].sum(), **effect(fit, "exposed")}


def effusion_height_and_duration() -> Analysed:
    episodes = read_ventilation()
    is_last = ~(episodes["next_start"] - episodes["end"] <= 48 * ONE_HOUR)
    episodes["course"] = is_last.shift(fill_value=True).cumsum()
    courses = episodes.drop_duplicates("subject_id").rename(columns={"start": "time_zero"})
    courses = with_columns(courses, episodes[is_last], "course", course_end="end", is_weaned="is_extubated")
    courses = courses[courses["is_weaned"]]
    courses["ventilated_hours"] = hours_covered(courses, episodes, "course", "time_zero", "course_end")
    films = pick_nearest(films_near(courses, xray_frontal_images(), "time_zero", (-6, 6)), "stay_id", "study_id")
    films = with_columns(xray_measurements(films), read_icu_weights(), "stay_id", weight_kg="weight_kg")
    films["effusion_cm"] = films[["right_effusion_cm", "left_effusion_cm"]].max(axis=1)
    films["log_hours"] = np.log(films["ventilated_hours"])
    films["age"] = age_at(films, "time_zero")
    fit = fit_ols(films, "log_hours", ["effusion_cm", "age", "weight_kg"])
    return films, films, {"median_hours": films["ventilated_hours"].median(), **effect(fit, "effusion_cm")}


def ventilator_free_days() -> Analysed:
    episodes = read_ventilation()
    first = episodes[~episodes["is_elective"]].drop_duplicates("subject_id").rename(columns={"start": "time_zero"})
    films = xray_interpret(xray_reports(films_near(first, xray_studies(), "time_zero", (-12, 6))))
    rows = pick_nearest(films[films["edema"].isin(["present", "absent"])], "stay_id", "study_id")
    rows = with_latest_lvef(rows.merge(read_follow_up()), 730)
    rows["day_28"] = rows["time_zero"] + 28 * 24 * ONE_HOUR
    rows["ventilated_days"] = hours_covered(rows, episodes, "subject_id", "time_zero", "day_28") / 24
    rows["died"] = rows["death_date"] <= rows["day_28"]
    rows["free_days"] = (28 - rows["ventilated_days"]).mask(rows["died"], 0)
    rows = rows.assign(exposed=rows["edema"] == "present", age=age_at(rows, "time_zero"))
    fit = fit_ols(rows, "free_days", ["exposed", "age", "low_ef"], hc3=True)
    return rows, rows, {"deaths": rows["died"].sum(), **effect(fit, "exposed")}


def liberation_or_death() -> Analysed:
    episodes = read_ventilation()
    setback = episodes[["next_start", "death_time"]].min(axis=1)
    lasting = episodes[episodes["is_extubated"] & ~(setback <= episodes["end"] + 48 * ONE_HOUR)]
    first = episodes.drop_duplicates("hadm_id").rename(columns={"start": "time_zero"})
    first = with_columns(first, lasting.drop_duplicates("hadm_id"), "hadm_id", liberation="end")
    studies = labelled_studies("chexpert").merge(
        labelled_studies("negbio")[["study_id", "pleural_effusion"]], on="study_id"
    )
    rows = final_row(films_near(first, studies, "time_zero", (-24, 0)), "stay_id", "study_time", "study_id")
    labels = rows[["pleural_effusion_x", "pleural_effusion_y"]]
    rows["exposed"] = (labels == "present").any(axis=1)
    rows = rows[rows["exposed"] | (labels != "uncertain").all(axis=1)]
    exits = rows.assign(limit=rows["time_zero"] + 120 * ONE_HOUR)[["liberation", "admission_end", "limit"]].min(axis=1)
    rows["hours"] = (exits - rows["time_zero"]) / ONE_HOUR
    rows = rows.assign(liberated=exits == rows["liberation"], died=exits == rows["death_time"])
    rows = with_latest_lab(rows[rows["hours"] > 0], "creatinine", 48)
    rows["age"] = age_at(rows, "time_zero")
    answer = effect(fit_cox(rows, "hours", "liberated", ["exposed", "age", "creatinine"], ties="breslow"), "exposed")
    for name, own in {"exposed": rows[rows["exposed"]], "unexposed": rows[~rows["exposed"]]}.items():
        answer[f"liberated_{name}"] = cumulative_incidence(own["hours"], own["liberated"], own["died"], 72)
    return rows, rows, answer


def weighted_by_what_was_known() -> Analysed:
    stays = not_yet_ventilated(stays_at_landmark(8, any_ventilation()))
    exams = rows_between(stays, chest_note_versions(), "exam_time", "arrival", "time_zero")
    rows = final_row(exams[exams["readable"] <= exams["time_zero"]], "stay_id", "exam_order", "readable")
    rows = pick_first(rows, "subject_id", "intime", "stay_id")
    rows["exposed"] = (rows[["edema", "effusion"]] == "present").any(axis=1)
    coded = read_diagnoses("heart_failure").merge(read_admissions()).groupby("subject_id")["end"].min()
    rows["heart_failure"] = rows["subject_id"].map(coded) <= rows["time_zero"]
    ecgs = rows_in_window(rows, read_ecg_statements(), "ecg_time", "time_zero", (-730 * 24, 0))
    rows["fibrillation"] = rows["stay_id"].isin(ecgs.loc[ecgs["rhythm"].isin(["fibrillation", "flutter"]), "stay_id"])
    rows["saturation"] = rows["stay_id"].map(
        readings_known(rows, "oxygen_saturation").groupby("stay_id")["value"].min()
    )
    rows["outcome"] = starts_within(rows, 72)
    confounders = ["heart_failure", "fibrillation", "saturation"]
    rows["weight"] = inverse_probability_weights(rows, "exposed", confounders, stabilised=True)
    fit = fit_logistic(rows, "outcome", ["exposed"], weights="weight")
    return rows, rows, {"events": rows["outcome"].sum(), **effect(fit, "exposed")}


def intubation_rate() -> Analysed:
    episodes = read_ventilation()
    films = films_near(stays_at_landmark(6, episodes), labelled_studies("negbio"), "time_zero", (-18, 0))
    films["exposed"] = (films[["edema", "pleural_effusion"]] == "present").any(axis=1)
    films["exposed"] = films.groupby("stay_id")["exposed"].transform("any")
    rows = with_latest_lvef(pick_first(films, "stay_id", "study_time", "study_id"), 730)
    rows["exit"] = rows.assign(limit=rows["intime"] + 168 * ONE_HOUR)[["outtime", "limit"]].min(axis=1)
    followed = (rows["exit"] - rows["time_zero"]) / ONE_HOUR
    rows["hours_at_risk"] = (followed - hours_covered(rows, episodes, "stay_id", "time_zero", "exit")).round(9)
    starts = rows_between(rows, episodes, "start", "time_zero", "exit", by="stay_id", inclusive="right")
    rows["intubations"] = rows["stay_id"].map(starts.groupby("stay_id").size()).fillna(0)
    rows["vasopressor"] = is_under_way(rows, read_vasopressor_episodes(), "stay_id", "time_zero")
    table = rows[rows["hours_at_risk"] > 0]
    covariates = ["exposed", "low_ef", "vasopressor"]
    fit = fit_poisson(table, "intubations", covariates, exposure="hours_at_risk", cluster="subject_id")
    return rows, table, {"events": table["intubations"].sum(), **effect(fit, "exposed")}


def matched_hours_of_support() -> Analysed:
    episodes = any_ventilation()
    films = films_near(stays_at_landmark(6, episodes), xray_studies(), "time_zero", (-18, 0))
    rows = pick_first(pick_first(films, "stay_id", "study_time", "study_id"), "subject_id", "intime", "stay_id")
    rows = xray_interpret(xray_reports(rows)).merge(read_patients()[["subject_id", "sex"]])
    rows = rows[rows["edema"] != "uncertain"]
    rows = rows.assign(exposed=rows["edema"] == "present", age=age_at(rows, "time_zero"))
    earlier = rows_in_window(rows, read_admissions(), "end", "arrival", (-float("inf"), 0), inclusive="left")
    facts = read_discharge_facts(earlier["hadm_id_row"])
    rows["heart_failure"] = rows["subject_id"].isin(facts.loc[facts["heart_failure"] == 1, "subject_id"])
    rows["exit"] = rows["time_zero"] + 72 * ONE_HOUR
    rows["support_hours"] = hours_covered(rows, merge_periods(episodes, ["hadm_id"]), "hadm_id", "time_zero", "exit")
    strata = ["sex", "heart_failure"]
    controls = rows[~rows["exposed"]].set_index(strata).add_prefix("control_").reset_index()
    pairs = rows[rows["exposed"]].merge(controls, on=strata)
    pairs["gap"] = (pairs["age"] - pairs["control_age"]).abs()
    pairs = pairs[pairs["gap"] <= 3].sort_values(["stay_id", "gap", "control_stay_id"])
    pairs = match_in_order(pairs, "stay_id", "control_stay_id")
    pairs["difference"] = pairs["support_hours"] - pairs["control_support_hours"]
    return rows, pairs, {"pairs": len(pairs), **effect(fit_ols(pairs, "difference", []), "intercept")}


def still_ventilated_next_day() -> Analysed:
    episodes = read_ventilation()
    rows = episodes.drop_duplicates("stay_id").assign(time_zero=episodes["start"] + 12 * ONE_HOUR)
    rows = rows[rows[["end", "outtime"]].min(axis=1) > rows["time_zero"]].rename(columns={"start": "intubation"})
    films = films_near(rows.drop(columns="end"), labelled_studies("chexpert"), "time_zero", (-24, 0))
    rows = final_row(films, "stay_id", "study_time", "study_id")
    rows["exposed"] = rows["pleural_effusion"].isin(["present", "uncertain"])
    rows["review"] = rows["time_zero"] + 12 * ONE_HOUR
    rows["outcome"] = is_under_way(rows, episodes, "hadm_id", "review") | (rows["death_time"] <= rows["review"])
    urine = rows_between(rows, read_urine(), "charttime", "intubation", "time_zero", by="stay_id", inclusive="right")
    rows = with_columns(rows, read_icu_weights(), "stay_id", weight_kg="weight_kg")
    rows["urine_rate"] = rows["stay_id"].map(urine.groupby("stay_id")["urine_ml"].sum()) / rows["weight_kg"] / 12
    rates = rows[["stay_id", "intubation", "time_zero"]].merge(read_vasopressor_rates())
    rates["at"] = rates[["start", "intubation"]].max(axis=1)
    running = (
        rates.loc[rates["at"] < rates["time_zero"], ["stay_id", "at"]].drop_duplicates().merge(rates.drop(columns="at"))
    )
    running = running[running["at"].between(running["start"], running["end"], inclusive="left")]
    totals = running.groupby(["stay_id", "at"])["norepinephrine_equivalent"].sum()
    rows["peak_dose"] = rows["stay_id"].map(totals.groupby("stay_id").max()).fillna(0)
    fit = fit_logistic(rows, "outcome", ["exposed", "urine_rate", "peak_dose"])
    return rows, rows, {"events": rows["outcome"].sum(), **effect(fit, "exposed")}


def three_readings_of_one_film() -> Analysed:
    stays = stays_at_landmark(0, read_ventilation())
    films = films_near(stays[stays["stay_number"] == 1], xray_studies(), "intime", (-12, 12))
    rows = not_yet_ventilated(
        pick_first(films, "stay_id", "study_time", "study_id").assign(time_zero=lambda own: own["study_time"])
    )
    rows = xray_interpret(rows.merge(studies_with_notes()[["study_id", "note_id", "text", "addendum"]]))
    rows["by_note"] = rows["edema"] == "present"
    for labeller in ("chexpert", "negbio"):
        labels = labelled_studies(labeller)
        rows = rows.merge(labels[["study_id"]].assign(**{f"by_{labeller}": labels["edema"] == "present"}))
    rows["outcome"] = starts_within(rows, 48)
    rows = rows[rows["outcome"] | ~(rows["admission_end"] < rows["time_zero"] + 48 * ONE_HOUR)]
    rows = with_latest_lab(rows.assign(age=age_at(rows, "time_zero")), "urea", 48)
    answer = {"events": rows["outcome"].sum(), "kappa": cohens_kappa(rows["by_note"], rows["by_chexpert"])}
    for reading in ("by_note", "by_chexpert", "by_negbio"):
        answer[f"estimate_{reading}"] = fit_logistic(rows, "outcome", [reading, "age", "urea"]).loc[reading, "estimate"]
    return rows, rows, answer


def analyse(design: Design) -> None:
    cohort, table, answer = design.estimate()
    write_results(answer, cohort=cohort[list(design.cohort_columns)], table=table[list(design.table_columns)])
