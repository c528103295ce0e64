"""Puts each patient's events from several sources on one ordered timeline."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..program_parts.discharge_medications import read_discharge_medications
from ..program_parts.discharge_notes import read_discharge_facts, read_discharge_summaries
from ..program_parts.ecg import read_ecg_records, read_ecg_statements
from ..program_parts.ecg_signal import measure_ecg_signals
from ..program_parts.echo import read_all_echos, read_lvef, read_resting_echos
from ..program_parts.ehr import (
    age_at,
    assign_admission,
    assign_icu_stay,
    read_admissions,
    read_follow_up,
    read_icu_stays,
)
from ..program_parts.ehr_clinic import read_clinic_values
from ..program_parts.ehr_drugs import has_dose_record, read_doses
from ..program_parts.ehr_labs import read_labs
from ..program_parts.files import write_results
from ..program_parts.known_by_then import (
    billed_admissions,
    chest_report_known_by,
    count_for,
    discharge_facts_known_by,
    facts_of_each_note,
    labs_known_by,
    unhemolyzed_potassium,
    value_for,
)
from ..program_parts.windows import ONE_HOUR, pick_last, rows_between, rows_in_window
from ..program_parts.xray import xray_frontal_images, xray_labels, xray_studies
from ..program_parts.xray_pixels import xray_measurements
from ..program_parts.xray_text import xray_radiology_notes

ONE_DAY = pd.Timedelta(days=1)
LAST_SECOND = pd.Timedelta(hours=23, minutes=59, seconds=59)
Timeline = tuple[pd.DataFrame, pd.DataFrame]


@dataclass(frozen=True)
class Design:
    build: Callable[[], Timeline]
    """A function of this module that returns the cohort's patients, and their events."""
    patient_columns: tuple[str, ...]
    """The answer has the mean of the first."""
    event_columns: tuple[str, ...]


def events_of(source: str, rows: pd.DataFrame, key: str, time: str, **kept: str) -> pd.DataFrame:
    """Return the rows as events. `kept` gives the new name of each other column, and `rank` orders the ids."""
    rows = rows.dropna(subset=time).sort_values(key, ignore_index=True)
    named = {name: rows[old] for name, old in kept.items()}
    return rows[["subject_id"]].assign(
        source=source, source_id=rows[key].astype("str"), time=rows[time], rank=rows.index, **named
    )


def in_order(*parts: pd.DataFrame, time: str = "time") -> pd.DataFrame:
    return pd.concat(parts).sort_values(["subject_id", time, "source", "rank"], ignore_index=True)


def first_events(events: pd.DataFrame) -> pd.DataFrame:
    return in_order(events).drop_duplicates(["subject_id", "source"])


def last_events(events: pd.DataFrame) -> pd.DataFrame:
    return in_order(events).drop_duplicates(["subject_id", "source"], keep="last")


def per_patient(rows: pd.DataFrame, events: pd.DataFrame, name: str, statistic: str) -> pd.Series:
    return value_for(rows, events.groupby("subject_id", as_index=False)[name].agg(statistic), "subject_id", name)


def tests_of(echos: pd.DataFrame) -> pd.DataFrame:
    """Return the events of all ECGs and chest X-ray studies, and of these echocardiograms."""
    return in_order(
        events_of("ecg", read_ecg_records(), "study_id", "ecg_time"),
        events_of("xray", xray_studies(), "study_id", "study_time"),
        events_of("echo", echos, "measurement_id", "echo_time"),
    )


def clinic_dates() -> pd.DataFrame:
    visits = read_clinic_values("weight_kg", "systolic_pressure").drop_duplicates(["subject_id", "date"])
    return visits.assign(day=visits["date"].dt.strftime("%Y-%m-%d"), day_end=visits["date"] + LAST_SECOND)


def around_first_emergency() -> Timeline:
    admissions, summaries = read_admissions(), read_discharge_summaries()
    patients = admissions[~admissions["is_elective"]].drop_duplicates("subject_id")
    patients = patients[~patients["died"] & (age_at(patients, "arrival") >= 65)]
    patients = patients.assign(opens=patients["arrival"] - 90 * ONE_DAY, closes=patients["end"] + 90 * ONE_DAY)
    events = in_order(
        events_of("arrival", admissions, "hadm_id", "arrival"),
        events_of("departure", admissions, "hadm_id", "end"),
        events_of("summary", summaries.assign(dated=summaries["charttime"] + LAST_SECOND), "note_id", "dated"),
        events_of("clinic", clinic_dates(), "day", "day_end"),
        tests_of(read_all_echos()),
    )
    events = in_order(rows_between(patients[["subject_id", "opens", "closes"]], events, "time", "opens", "closes"))
    previous = events.groupby("subject_id")[["source", "time"]].shift()
    is_change = events["source"] != previous["source"]
    other_time = previous["time"].where(is_change).groupby(events["subject_id"]).ffill()
    events = assign_admission(events.assign(hours_since_other=(events["time"] - other_time) / ONE_HOUR), "time")
    return patients.assign(sources=per_patient(patients, events, "source", "nunique")), events


def done_against_known() -> Timeline:
    stays = read_icu_stays().query("patient_stay_number == 1").merge(read_admissions()[["hadm_id", "arrival"]])
    patients = stays.assign(closes=stays["outtime"].clip(upper=stays["intime"] + 24 * ONE_HOUR))
    echos = read_resting_echos()
    echos["signed"] = echos["echo_time"] + 4 * ONE_HOUR
    events = in_order(
        events_of("lab", read_labs("lactate", "nt_probnp", "troponin"), "labevent_id", "drawn", known="available"),
        events_of("report", xray_radiology_notes(), "note_id", "charttime", known="storetime"),
        events_of("ecg", read_ecg_records(), "study_id", "ecg_time", known="ecg_time"),
        events_of("echo", echos, "measurement_id", "echo_time", known="signed"),
        events_of("dose", read_doses("furosemide", "heparin", "vancomycin"), "emar_id", "given", known="given"),
    )
    events = rows_between(patients[["subject_id", "arrival", "closes"]], events, "time", "arrival", "closes")
    events = in_order(events, time="known").reset_index(names="row")
    events["known_position"] = events.groupby("subject_id").cumcount() + 1
    pairs = events.merge(events[["subject_id", "time", "known"]], on="subject_id", suffixes=("", "_other"))
    is_pending = (pairs["time_other"] < pairs["time"]) & (pairs["known_other"] > pairs["time"])
    events["pending"] = count_for(events, pairs[is_pending], "row")
    blind = events[(events["source"] == "dose") & (events["pending"] > 0)]
    return patients.assign(doses_with_pending=count_for(patients, blind, "subject_id")), events


def evidence_of_heart_failure() -> Timeline:
    notes, films = facts_of_each_note(), xray_labels()
    is_affirmed = notes.groupby("hadm_id")["heart_failure"].transform("last") == 1
    evidence = in_order(
        events_of("code", billed_admissions("heart_failure"), "hadm_id", "billed"),
        events_of("lab", read_labs("nt_probnp").query("value >= 1800"), "labevent_id", "available"),
        events_of("echo", read_lvef().query("lvef < 40"), "measurement_id", "echo_time"),
        events_of("xray", films.query("edema == 'present' and cardiomegaly == 'present'"), "study_id", "study_time"),
        events_of("ecg", read_ecg_statements().query("bundle_branch_block == 'left'"), "study_id", "ecg_time"),
        events_of("summary", notes[is_affirmed & (notes["heart_failure"] == 1)], "note_id", "storetime"),
    )
    events = first_events(evidence)
    patients = events[["subject_id"]].drop_duplicates()
    pairs = rows_in_window(evidence, evidence, "time", "time", (-30 * 24, 0))
    recent = pairs.groupby(["subject_id", "time"], as_index=False)["source_row"].nunique()
    return patients.assign(
        sources=count_for(patients, events, "subject_id"),
        confirmed=per_patient(patients, recent[recent["source_row"] >= 3], "time", "min"),
    ), events


def after_new_fibrillation() -> Timeline:
    ecgs = read_ecg_statements().query("not is_hedged")
    ecgs = events_of("ecg", ecgs, "study_id", "ecg_time", rhythm="rhythm")
    fibrillation = ecgs[ecgs["rhythm"] == "fibrillation"]
    onsets = first_events(fibrillation).assign(source="onset")
    patients = onsets[["subject_id"]].assign(onset=onsets["time"])
    summaries = read_discharge_summaries().merge(patients).merge(read_admissions()[["hadm_id", "end"]])
    listed = read_discharge_medications(summaries["hadm_id"]).query("drug in ('apixaban', 'warfarin')")
    history = in_order(
        events_of("code", billed_admissions("atrial_fibrillation"), "hadm_id", "billed"),
        events_of("dose", read_doses("apixaban", "warfarin"), "emar_id", "given"),
        events_of("summary", summaries[summaries["hadm_id"].isin(listed["hadm_id"])], "note_id", "end"),
    )
    patients = patients[~(per_patient(patients, history, "time", "min") <= patients["onset"])]
    echos = events_of("echo", read_resting_echos().dropna(subset="la_dimen"), "measurement_id", "echo_time")
    sinus = ecgs[ecgs["rhythm"] == "sinus"].assign(source="sinus")
    later = in_order(history, echos, sinus, fibrillation.assign(source="recurrence"))
    later = rows_in_window(patients, later, "time", "onset", (0, 365 * 24), inclusive="right")
    converted = per_patient(later, later[later["source"] == "sinus"], "time", "min")
    later = first_events(later[(later["source"] != "recurrence") | (later["time"] > converted)])
    treated = per_patient(patients, later[later["source"].isin(["dose", "summary"])], "time", "min")
    events = in_order(onsets.merge(patients), later)
    return patients.assign(days_to_anticoagulant=(treated - patients["onset"]) / ONE_DAY), events


def episodes_of_care() -> Timeline:
    admissions = read_admissions()
    patients = admissions.loc[admissions["admission_number"] == 2, ["subject_id"]]
    labs = events_of("lab", read_labs("nt_probnp"), "labevent_id", "drawn")
    tests = in_order(tests_of(read_lvef()), labs)
    admissions["reach"] = admissions["end"] + 30 * ONE_DAY
    stays = events_of("admission", admissions, "hadm_id", "arrival", reach="reach")
    events = in_order(in_order(stays, tests.assign(reach=tests["time"] + 14 * ONE_DAY)).merge(patients))
    numbers, patient, number, open_until = [], None, 0, pd.Timestamp.min
    for event in events.itertuples():
        if event.subject_id != patient:
            patient, number, open_until = event.subject_id, 0, pd.Timestamp.min
        if event.time > open_until and event.source == "admission":
            number, open_until = number + 1, event.reach
        elif event.time <= open_until:
            open_until = max(open_until, event.reach)
        numbers.append(number if event.time <= open_until else np.nan)
    events["episode"] = numbers
    kinds = events.groupby(["subject_id", "episode"], as_index=False)["source"].nunique()
    return patients.assign(
        episodes=count_for(patients, kinds, "subject_id"),
        full_episodes=count_for(patients, kinds[kinds["source"] >= 4], "subject_id"),
    ), events


def chart_at_second_arrival() -> Timeline:
    admissions = read_admissions()
    patients = admissions[~admissions["is_elective"] & (admissions["admission_number"] > 1)]
    patients = patients.drop_duplicates("subject_id").assign(snapshot=lambda rows: rows["arrival"] + 4 * ONE_HOUR)
    patients = patients.loc[patients["snapshot"] < patients["end"], ["subject_id", "hadm_id", "snapshot"]]
    anchors, year = patients[["subject_id", "snapshot"]], 365 * 24
    labs = labs_known_by(anchors, read_labs("creatinine"), "snapshot", year)
    echos = rows_in_window(anchors, read_lvef(), "echo_time", "snapshot", (-year, -24))
    reports = chest_report_known_by(anchors, "subject_id", "snapshot", year)
    facts = discharge_facts_known_by(admissions.merge(anchors), "snapshot").dropna(subset="code_status")
    facts = rows_in_window(anchors, facts.merge(admissions[["hadm_id", "end"]]), "end", "snapshot", (-year, 0))
    labs = pick_last(labs, "subject_id", "drawn", "labevent_id")
    events = last_events(
        in_order(
            events_of("lab", labs, "labevent_id", "drawn", value="value"),
            events_of("echo", echos, "measurement_id", "echo_time", value="lvef"),
            events_of("report", reports, "note_id", "charttime", finding="effusion"),
            events_of("summary", facts, "note_id", "end", finding="code_status"),
        )
    )
    return patients.assign(sources=count_for(patients, events, "subject_id")), events


def lapses_in_follow_up() -> Timeline:
    admissions = read_admissions()
    index = first_events(events_of("echo", read_lvef().query("lvef < 50"), "measurement_id", "echo_time"))
    patients = index[["subject_id"]].assign(opens=index["time"]).merge(read_follow_up())
    patients["closes"] = (patients["follow_up_end"] + LAST_SECOND).clip(upper=patients["opens"] + 730 * ONE_DAY)
    patients = patients[patients["closes"] > patients["opens"]]
    contacts = in_order(
        tests_of(read_all_echos()),
        events_of("lab", read_labs("creatinine"), "labevent_id", "drawn"),
        events_of("admission", admissions, "hadm_id", "arrival", until="end"),
        events_of("clinic", clinic_dates(), "day", "date", until="day_end"),
    )
    contacts = in_order(contacts.merge(patients[["subject_id", "opens", "closes"]]).query("time <= closes"))
    contacts["reached"] = contacts["until"].fillna(contacts["time"]).groupby(contacts["subject_id"]).cummax()
    contacts["lapse_start"] = contacts.groupby("subject_id")["reached"].shift()
    contacts["lapse_days"] = (contacts["time"] - contacts["lapse_start"]) / ONE_DAY
    events = contacts[(contacts["time"] > contacts["opens"]) & (contacts["lapse_days"] > 90)]
    last = per_patient(patients, contacts, "reached", "max")
    open_days = ((patients["closes"] - last) / ONE_DAY).clip(lower=0)
    lapsed = per_patient(patients, events, "lapse_days", "sum").fillna(0) + open_days.where(open_days > 90, 0)
    return patients.assign(days_lapsed=lapsed, is_lost=open_days > 90), events


def last_months_of_life() -> Timeline:
    admissions, patients = read_admissions(), read_follow_up().dropna(subset="death_date")
    patients["death"] = per_patient(patients, admissions, "death_time", "min")
    patients["death"] = patients["death"].fillna(patients["death_date"] + LAST_SECOND)
    anchors, window = patients[["subject_id", "death"]], (-180 * 24, 0)
    ended = rows_in_window(anchors, admissions, "end", "death", window)
    limited = read_discharge_facts(ended["hadm_id"]).query("code_status in ('dnr', 'comfort')")
    summaries = read_discharge_summaries().merge(ended[["hadm_id", "end"]]).merge(limited[["hadm_id"]])
    limits = first_events(events_of("summary", summaries, "note_id", "end"))
    care = in_order(
        tests_of(read_all_echos()),
        events_of("lab", read_labs("creatinine"), "labevent_id", "drawn"),
        events_of("dose", read_doses("furosemide", "heparin", "vancomycin"), "emar_id", "given"),
    )
    care = rows_in_window(anchors, care, "time", "death", window)
    events = assign_icu_stay(assign_admission(in_order(last_events(care), limits), "time"), "time")
    events["setting"] = np.select([events["stay_id"].notna(), events["hadm_id"].notna()], ["icu", "ward"], "outside")
    after_limit = care[care["time"] > per_patient(care, limits, "time", "min")]
    stays = admissions.merge(anchors)
    start = stays["arrival"].clip(lower=stays["death"] - 180 * ONE_DAY)
    stays["days"] = ((stays[["end", "death"]].min(axis=1) - start) / ONE_DAY).clip(lower=0)
    return patients.assign(
        hospital_days=per_patient(patients, stays, "days", "sum"),
        events_after_limit=count_for(patients, after_limit, "subject_id"),
    ), events


def edema_pathways() -> Timeline:
    films = assign_admission(xray_labels().query("edema == 'present'"), "study_time")
    films = events_of("xray", films[has_dose_record(films)], "study_id", "study_time")
    patients, deadlines = films[["subject_id"]].drop_duplicates(), {"dose": 24, "lab": 36, "echo": 30 * 24}
    candidates = in_order(
        films,
        events_of("dose", read_doses("furosemide"), "emar_id", "given"),
        events_of("lab", unhemolyzed_potassium(), "labevent_id", "drawn", known="available"),
        events_of("echo", read_lvef(), "measurement_id", "echo_time"),
    ).merge(patients)
    candidates["known"] = candidates["known"].fillna(candidates["time"])
    attempts = {}
    for _, own in in_order(candidates).reset_index(names="row").groupby("subject_id"):
        events, number, busy_until = list(own.itertuples()), 0, pd.Timestamp.min
        for film in events:
            if film.source != "xray" or film.time <= busy_until:
                continue
            number, step = number + 1, film
            attempts[film.row] = number
            for source, hours in deadlines.items():
                busy_until = step.known + hours * ONE_HOUR
                able = (each for each in events if each.source == source and each.time > step.known)
                if (found := next((each for each in able if each.known <= busy_until), None)) is None:
                    break
                step, busy_until, attempts[found.row] = found, found.known, number
    steps = in_order(candidates).assign(attempt=pd.Series(attempts, dtype=float)).dropna(subset="attempt")
    return patients.assign(
        attempts=per_patient(patients, steps, "attempt", "max"),
        completed=count_for(patients, steps[steps["source"] == "echo"], "subject_id"),
    ), steps


def evidence_of_a_pacemaker() -> Timeline:
    admissions, ecgs = read_admissions(), read_ecg_statements()
    admissions["is_coded"] = admissions["hadm_id"].isin(billed_admissions("pacemaker")["hadm_id"])
    suspected = pd.concat([admissions[admissions["is_coded"]], ecgs[ecgs["rhythm"] == "paced"]])
    patients = suspected[["subject_id"]].drop_duplicates()
    records = measure_ecg_signals(read_ecg_records().merge(patients))
    films = xray_measurements(xray_frontal_images().merge(patients))
    events = in_order(
        events_of("code", admissions.merge(patients), "hadm_id", "end", shows="is_coded"),
        events_of("ecg", records.assign(spiked=records["paced_count"] > 0), "study_id", "ecg_time", shows="spiked"),
        events_of("xray", films, "study_id", "study_time", shows="has_pacemaker"),
    )
    firsts = first_events(events[events["shows"]])
    is_first = events.index.isin(events[events["shows"]].drop_duplicates(["subject_id", "source"]).index)
    events["sources_so_far"] = pd.Series(is_first).groupby(events["subject_id"]).cumsum()
    is_missed = (events["source"] == "code") & ~events["shows"] & (events["sources_so_far"] > 0)
    return patients.assign(
        uncoded_admissions=count_for(patients, events[is_missed], "subject_id"),
        first_evidence=per_patient(patients, firsts, "time", "min"),
    ), events


def analyse(design: Design) -> None:
    patients, events = design.build()
    events = in_order(events)
    events["position"] = events.groupby("subject_id").cumcount() + 1
    main = design.patient_columns[0]
    write_results(
        {"patients": len(patients), "events": len(events), f"mean_{main}": patients[main].mean()},
        cohort=patients[["subject_id", *design.patient_columns]],
        pairs=events[["subject_id", "source", "source_id", "time", "position", *design.event_columns]],
    )
