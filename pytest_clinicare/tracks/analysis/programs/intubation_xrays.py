"""Aligns chest films, their reports and other records with intubation, extubation and reintubation."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass

import pandas as pd

from ..program_parts.ecg import read_ecg_statements
from ..program_parts.echo import read_lvef
from ..program_parts.ehr import age_at, assign_icu_stay, read_patients
from ..program_parts.ehr_drugs import has_dose_record, read_doses
from ..program_parts.ehr_icu import read_vasopressor_episodes, read_vasopressor_rates, read_vitals
from ..program_parts.ehr_labs import read_labs
from ..program_parts.files import write_results
from ..program_parts.ventilation import (
    chest_note_versions,
    final_row,
    in_admissions,
    is_under_way,
    match_in_order,
    newest_when_readable,
    read_ventilation,
    stays_with_admission,
    studies_with_notes,
    with_columns,
)
from ..program_parts.windows import ONE_HOUR, pick_first, pick_last, pick_nearest, rows_between, rows_in_window
from ..program_parts.xray import xray_frontal_images, xray_labels, xray_studies
from ..program_parts.xray_pixels import xray_measurements
from ..program_parts.xray_text import XRAY_TUBE, xray_interpret, xray_reports

Aligned = tuple[pd.DataFrame, pd.DataFrame, dict[str, float]]
"""The cohort, the pairs and the answer."""


@dataclass(frozen=True)
class Design:
    align: Callable[[], Aligned]
    cohort_columns: tuple[str, ...]
    pair_columns: tuple[str, ...]


def with_reports(studies: pd.DataFrame) -> pd.DataFrame:
    return xray_interpret(xray_reports(studies))


def first_after_intubation(episodes: pd.DataFrame, studies: pd.DataFrame, hours: float) -> pd.DataFrame:
    films = rows_in_window(episodes, studies, "study_time", "start", (0, hours))
    return pick_first(films[films["study_time"] <= films["end"]], "episode", "study_time", "study_id")


def confirmation_films() -> Aligned:
    episodes = read_ventilation()
    episodes = episodes[episodes["start"] > episodes["intime"]].drop_duplicates("subject_id")
    films = with_reports(xray_measurements(first_after_intubation(episodes, xray_frontal_images(), 6)))
    films["is_low"] = films["tube_to_carina_cm"] < 3
    answer = {
        "intubations": len(episodes),
        "median_hours": films["hours"].median(),
        "in_bronchus": (films["tube_to_carina_cm"] < 0).sum(),
        "mean_reported_cm": films["reported_tube_cm"].mean(),
    }
    return episodes, films, answer


def matched_films() -> Aligned:
    episodes = read_ventilation()
    films = assign_icu_stay(xray_studies(), "study_time").merge(stays_with_admission())
    films["icu_hours"] = (films["study_time"] - films["intime"]) / ONE_HOUR
    films["age"] = age_at(films, "study_time")
    films = with_reports(films.merge(read_patients()[["subject_id", "sex"]]))
    cases = first_after_intubation(episodes.drop_duplicates("subject_id"), films.drop(columns="stay_id"), 6)
    cases = films[films["study_id"].isin(cases["study_id"])]
    intubated = films["hadm_id"].map(episodes.groupby("hadm_id")["start"].min()) <= films["study_time"]
    controls = films[
        ~intubated & ~is_under_way(films, read_ventilation("noninvasive_ventilation"), "stay_id", "study_time")
    ]
    controls = controls[~controls["subject_id"].isin(cases["subject_id"])]
    pairs = cases.merge(controls.add_prefix("control_"), left_on="sex", right_on="control_sex")
    pairs["gap"] = (pairs["icu_hours"] - pairs["control_icu_hours"]).abs().round(6)
    pairs = pairs[(pairs["gap"] <= 6) & ((pairs["age"] - pairs["control_age"]).abs() <= 5)]
    pairs = match_in_order(pairs.sort_values(["study_id", "gap", "control_study_id"]), "study_id", "control_subject_id")
    in_case, in_control = pairs["consolidation"] == "present", pairs["control_consolidation"] == "present"
    answer = {
        "matched": len(pairs),
        "case_only": (in_case & ~in_control).sum(),
        "control_only": (in_control & ~in_case).sum(),
    }
    return cases, pairs, answer


def known_at_intubation() -> Aligned:
    episodes = read_ventilation().drop_duplicates("hadm_id")
    episodes = episodes[~episodes["is_elective"]]
    exams = rows_in_window(episodes, chest_note_versions(), "exam_time", "start", (-48, 0))
    known = final_row(exams[exams["readable"] <= exams["start"]], "episode", "exam_order", "readable")
    unread = exams[exams["storetime"] > exams["start"]].groupby("episode")["note_id"].nunique()
    episodes["unread_exams"] = episodes["episode"].map(unread).fillna(0)
    labs = rows_in_window(episodes, read_labs("lactate"), "drawn", "start", (-24, 0))
    labs = pick_last(labs[labs["available"] <= labs["start"]], "episode", "drawn", "labevent_id")
    echos = rows_in_window(episodes, read_lvef(), "echo_time", "start", (-365 * 24, 0))
    echos = final_row(echos, "episode", "echo_time", "measurement_id")
    pairs = with_columns(episodes, known, "episode", note_id="note_id", edema="edema", consolidation="consolidation")
    pairs = with_columns(pairs, labs, "episode", labevent_id="labevent_id", lactate="value")
    pairs = with_columns(pairs, echos, "episode", measurement_id="measurement_id", lvef="lvef")
    answer = {
        "with_report": len(known),
        "known_edema": (known["edema"] == "present").sum(),
        "mean_lactate": pairs["lactate"].mean(),
        "mean_lvef": pairs["lvef"].mean(),
    }
    return episodes, pairs, answer


def report_turnaround() -> Aligned:
    films = rows_between(read_ventilation(), xray_studies(), "study_time", "start", "end")
    films = final_row(films, "study_id", "start")
    pairs = xray_interpret(films.merge(studies_with_notes()))
    first_said = xray_interpret(pairs[["text"]].assign(addendum=""))
    pairs["first_tube_cm"] = first_said["reported_tube_cm"]
    is_corrected = pairs["reported_tube_cm"].fillna(99) != pairs["first_tube_cm"].fillna(99)
    is_corrected |= pairs["pneumothorax"] != first_said["pneumothorax"]
    pairs["settled"] = pairs["addendum_storetime"].where(is_corrected, pairs["storetime"])
    pairs["is_too_late"] = pairs["settled"] > pairs["end"]
    answer = {
        "corrected": is_corrected.sum(),
        "too_late": pairs["is_too_late"].sum(),
        "mean_hours_to_settle": ((pairs["settled"] - pairs["study_time"]) / ONE_HOUR).mean(),
    }
    return films, pairs, answer


def films_before_extubation() -> Aligned:
    episodes = read_ventilation()
    episodes = episodes[episodes["is_extubated"] & (episodes["end"] - episodes["start"] >= 12 * ONE_HOUR)]
    episodes = episodes.drop_duplicates("hadm_id")
    episodes = episodes[has_dose_record(episodes)].reset_index(drop=True)
    rescue = rows_in_window(
        episodes, read_ventilation("noninvasive_ventilation"), "start", "end", (0, 72), by="hadm_id"
    )
    events = pd.concat(
        [
            episodes.assign(outcome="died", outcome_time=episodes["death_time"], precedence=0),
            episodes.assign(outcome="reintubated", outcome_time=episodes["next_start"], precedence=1),
            rescue.assign(outcome="noninvasive", outcome_time=rescue["start_row"], precedence=2),
        ]
    )
    events = events[events["outcome_time"] <= events["end"] + 72 * ONE_HOUR]
    events = pick_first(events, "episode", "outcome_time", "precedence")
    episodes = with_columns(episodes, events, "episode", outcome="outcome", outcome_time="outcome_time")
    episodes["outcome"] = episodes["outcome"].fillna("sustained")
    labels = xray_labels("negbio")
    films = rows_between(episodes, labels[labels["is_labelled"]], "study_time", "start", "end")
    films = final_row(films, "episode", "study_time", "study_id")
    doses = rows_between(films, read_doses("furosemide"), "given", "study_time", "end", inclusive="right")
    films["furosemide_doses"] = films["episode"].map(doses.groupby("episode").size()).fillna(0)
    answer = {
        "extubations": len(episodes),
        "failures": (episodes["outcome"] != "sustained").sum(),
        "median_film_age_hours": ((films["end"] - films["study_time"]) / ONE_HOUR).median(),
    }
    return episodes, films, answer


def tube_migration() -> Aligned:
    films = rows_between(read_ventilation(), xray_frontal_images(), "study_time", "start", "end")
    films, kept = films.sort_values(["episode", "study_time", "study_id"], ignore_index=True), []
    for _, own in films.groupby("episode"):
        last = None
        for row, at in own["study_time"].items():
            if last is None or at - last >= 2 * ONE_HOUR:
                kept.append(row)
                last = at
    films = films.loc[kept]
    films = with_reports(xray_measurements(films[films.duplicated("episode", keep=False)]))
    earlier = films.groupby("episode")[["study_id", "study_time", "tube_to_carina_cm", "reported_tube_cm"]].shift()
    pairs = films.join(earlier.add_prefix("earlier_")).dropna(subset="earlier_study_id")
    pairs["reported_change_cm"] = pairs["reported_tube_cm"] - pairs["earlier_reported_tube_cm"]
    answer = {
        "pairs": len(pairs),
        "reported_moves": (pairs["reported_change_cm"].abs().round(6) >= 2).sum(),
        "median_hours_apart": ((pairs["study_time"] - pairs["earlier_study_time"]) / ONE_HOUR).median(),
    }
    return films.drop_duplicates("episode"), pairs, answer


def effusion_across_intubation() -> Aligned:
    episodes = read_ventilation().drop_duplicates("subject_id")
    images = in_admissions(xray_frontal_images(), "study_time")
    before = rows_in_window(episodes, images, "study_time", "start", (-6, 0), by="hadm_id", inclusive="left")
    before = final_row(before, "episode", "study_time", "study_id")
    after = first_after_intubation(episodes, images, 3)
    episodes = episodes[episodes["episode"].isin(before["episode"]) & episodes["episode"].isin(after["episode"])]
    films = pd.concat([before.assign(phase="before"), after.assign(phase="after")], ignore_index=True)
    films = with_reports(xray_measurements(films[films["episode"].isin(episodes["episode"])]))
    echos = rows_in_window(episodes, read_lvef(), "echo_time", "start", (-7 * 24, 7 * 24))
    echos = pick_nearest(echos, "episode", "measurement_id")
    episodes = with_columns(episodes, echos, "episode", measurement_id="measurement_id", lvef="lvef")
    said = films.pivot(index="episode", columns="phase", values="effusion")
    answer = {
        "patients": len(episodes),
        "newly_reported": ((said["after"] == "present") & (said["before"] != "present")).sum(),
        "mean_lvef": episodes["lvef"].mean(),
    }
    return episodes, films, answer


def tube_statement(report: str) -> str:
    prose = " ".join(re.split(r"FINDINGS:|IMPRESSION:", report, maxsplit=1)[-1].lower().split())
    if re.search(rf"(?:{XRAY_TUBE}) has been removed", prose):
        return "removed"
    return "in_place" if re.search(f"{XRAY_TUBE}|intubated", prose) else "unmentioned"


def repeated_intubations() -> Aligned:
    episodes = read_ventilation()
    admissions = episodes.groupby("hadm_id", as_index=False).agg(episodes=("start", "size"), start=("start", "min"))
    admissions = admissions[admissions["episodes"] > 1]
    images = in_admissions(xray_frontal_images(), "study_time")
    films = rows_in_window(admissions, images, "study_time", "start", (-12, float("inf")), by="hadm_id")
    begun = rows_in_window(films, episodes, "start", "study_time", (-float("inf"), 0), by="hadm_id")
    films["intubations"] = films["study_id"].map(begun.groupby("study_id").size()).fillna(0)
    films["support"] = "unsupported"
    for support in ("noninvasive", "invasive"):
        periods = read_ventilation(f"{support}_ventilation")
        films.loc[is_under_way(films, periods, "hadm_id", "study_time"), "support"] = support
    films = xray_reports(xray_measurements(films))
    films["tube_in_report"] = films["text"].map(tube_statement)
    answer = {
        "films": len(films),
        "tubes_on_film": films["tube_to_carina_cm"].count(),
        "removals_reported": (films["tube_in_report"] == "removed").sum(),
    }
    return admissions, films, answer


def collapse_after_intubation() -> Aligned:
    episodes = read_ventilation().drop_duplicates("stay_id")
    pressures, vasopressors = read_vitals("mean_pressure"), read_vasopressor_episodes()
    before = rows_in_window(episodes, pressures, "charttime", "start", (-6, 0), by="stay_id", inclusive="left")
    episodes = with_columns(episodes, pick_last(before, "episode", "charttime", "value"), "episode", baseline="value")
    episodes = episodes[(episodes["baseline"] >= 65) & ~is_under_way(episodes, vasopressors, "stay_id", "start")]
    low = pressures[pressures["value"] < 65].rename(columns={"charttime": "onset"})
    signs = pd.concat([low, vasopressors.rename(columns={"start": "onset"})])[["stay_id", "onset"]]
    signs = rows_in_window(episodes, signs, "onset", "start", (0, 12), by="stay_id")
    episodes["collapse_time"] = episodes["episode"].map(signs.groupby("episode")["onset"].min())
    labels = xray_labels()
    films = first_after_intubation(episodes, labels[labels["is_labelled"]], 12)
    known = films.merge(pressures.drop(columns="subject_id"))
    known = pick_last(known[known["available"] <= known["study_time"]], "episode", "charttime", "value")
    films = with_columns(films, known, "episode", pressure_time="charttime", pressure="value")
    rates = films[["episode", "stay_id", "study_time"]].merge(read_vasopressor_rates())
    rates = rates[rates["study_time"].between(rates["start"], rates["end"], inclusive="left")]
    films["dose"] = films["episode"].map(rates.groupby("episode")["norepinephrine_equivalent"].sum()).fillna(0)
    ecgs = read_ecg_statements().rename(columns={"study_id": "ecg_id"})
    ecgs = pick_nearest(rows_in_window(films, ecgs, "ecg_time", "study_time", (-48, 48)), "episode", "ecg_id")
    films = with_columns(films, ecgs, "episode", ecg_study_id="ecg_id", rhythm="rhythm")
    answer = {
        "at_risk": len(episodes),
        "collapses": episodes["collapse_time"].count(),
        "films_after_collapse": (films["collapse_time"] <= films["study_time"]).sum(),
    }
    return episodes, films, answer


def known_tube_position() -> Aligned:
    episodes = read_ventilation()
    episodes = episodes[episodes["end"] - episodes["start"] >= 12 * ONE_HOUR]
    versions = chest_note_versions().dropna(subset="reported_tube_cm")
    versions = rows_between(episodes, versions, "exam_time", "start", "end")
    spells = newest_when_readable(versions[versions["readable"] < versions["end"]], "episode")
    spells = spells.drop_duplicates(["episode", "note_id", "reported_tube_cm"])
    spells["until"] = spells.groupby("episode")["readable"].shift(-1).fillna(spells["end"])
    hours = (spells["until"] - spells["readable"]) / ONE_HOUR
    misplaced = hours.where(~spells["reported_tube_cm"].between(3, 6), 0).groupby(spells["episode"]).sum()
    first_known = episodes["episode"].map(spells.groupby("episode")["readable"].min()).fillna(episodes["end"])
    episodes["hours_unknown"] = (first_known - episodes["start"]) / ONE_HOUR
    episodes["hours_misplaced"] = episodes["episode"].map(misplaced).fillna(0)
    answer = {
        "episodes": len(episodes),
        "ever_misplaced": (episodes["hours_misplaced"] > 0).sum(),
        "median_hours_unknown": episodes["hours_unknown"].median(),
    }
    return episodes, spells, answer


def analyse(design: Design) -> None:
    cohort, pairs, answer = design.align()
    write_results(answer, cohort=cohort[list(design.cohort_columns)], pairs=pairs[list(design.pair_columns)])
