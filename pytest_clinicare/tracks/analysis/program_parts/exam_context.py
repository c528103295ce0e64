"""Links ECGs, chest X-rays and echocardiograms to each other, and to what the record showed at their time.

A `with_*` function returns every anchor, with new columns that are missing where nothing was found. `key` names a
column that tells the anchors apart, and `at` names the anchors' time.
"""

from __future__ import annotations

import math

import pandas as pd

from .ecg import read_ecg_measurements, read_ecg_records, read_ecg_statements
from .ecg_signal import measure_ecg_signals
from .echo import read_lvef
from .ehr import assign_admission
from .ehr_clinic import read_clinic_values
from .ehr_icu import read_support_episodes, read_vasopressor_rates
from .ehr_labs import read_labs
from .known_by_then import billed_admissions, facts_of_each_note, labs_known_by, latest_of, value_for
from .windows import pick_last, pick_nearest, rows_in_window
from .xray import xray_frontal_images

ECG_ID, XRAY_ID, ECHO_ID = "ecg_study_id", "xray_study_id", "measurement_id"
XRAY_NAMES = {"study_id": XRAY_ID, "study_time": "xray_time"}
DAY_HOURS = 24
YEAR_HOURS = 365 * DAY_HOURS
EVER_BEFORE = (-math.inf, 0)


def ecg_exams() -> pd.DataFrame:
    """Return the machine's measurements and statements, in the order of patient, time and id."""
    return read_ecg_measurements().merge(read_ecg_statements()).rename(columns={"study_id": ECG_ID})


def frontal_exams(views: tuple[str, ...] = ("PA", "AP")) -> pd.DataFrame:
    """Return each X-ray study's image in one of these views, in the order of patient, time and id."""
    return xray_frontal_images(views).rename(columns=XRAY_NAMES)


def with_waveform(ecgs: pd.DataFrame) -> pd.DataFrame:
    paths = read_ecg_records().set_index("study_id")["path"]
    return measure_ecg_signals(ecgs.assign(path=ecgs[ECG_ID].map(paths)))


def inpatient_exams(exams: pd.DataFrame, at: str) -> pd.DataFrame:
    return assign_admission(exams, at).dropna(subset="hadm_id")


def with_setting(exams: pd.DataFrame, at: str) -> pd.DataFrame:
    """Add `setting`, which is shared by the exams of one admission, and by a patient's exams outside any."""
    exams = assign_admission(exams, at)
    return exams.assign(setting=exams["hadm_id"].fillna(-exams["subject_id"]))


def with_picked(anchors: pd.DataFrame, picked: pd.DataFrame, key: str, names: str) -> pd.DataFrame:
    return anchors.merge(picked[[key, *names.split()]], on=key, how="left")


def keep_spaced(rows: pd.DataFrame, per: str | list[str], at: str, hours: float) -> pd.DataFrame:
    """Keep each group's first row, and each that is at least this long after the last kept one. Rows are in order."""
    kept = []
    for _, own in rows.groupby(per):
        last_kept = None
        for row, time in own[at].items():
            if last_kept is None or time - last_kept >= pd.Timedelta(hours=hours):
                kept.append(row)
                last_kept = time
    return rows.loc[kept]


def match_in_order(candidates: pd.DataFrame, *keys: str) -> pd.DataFrame:
    """Go down the candidates, and accept each that shares none of these ids with one that was accepted."""
    used: set[tuple[str, int]] = set()
    accepted = []
    for place, ids in enumerate(candidates[list(keys)].itertuples(index=False)):
        members = set(zip(keys, ids, strict=True))
        if used.isdisjoint(members):
            used |= members
            accepted.append(place)
    return candidates.iloc[accepted]


def match_closest_first(candidates: pd.DataFrame, first: tuple[str, str], second: tuple[str, str]) -> pd.DataFrame:
    """Match one to one by `hours`. `first` and `second` name the time and the id of each side, which break ties."""
    ordered = candidates.assign(apart=candidates["hours"].abs()).sort_values(["apart", *first, *second])
    return match_in_order(ordered, first[1], second[1])


def known_diagnosis(anchors: pd.DataFrame, key: str, at: str, diagnosis: str) -> pd.Series:
    known = rows_in_window(anchors[["subject_id", key, at]], billed_admissions(diagnosis), "billed", at, EVER_BEFORE)
    return anchors[key].isin(known[key])


def with_known_labs(anchors: pd.DataFrame, key: str, at: str, hours: float, *analytes: str) -> pd.DataFrame:
    """Add a column for each analyte, with its latest result that was drawn in these hours and available by `at`."""
    labs = read_labs(*analytes)
    labs = labs[~(labs["is_hemolyzed"] & (labs["analyte"] == "potassium"))]
    known = labs_known_by(anchors[["subject_id", key, at]], labs, at, hours)
    latest = pick_last(known, [key, "analyte"], "drawn", "labevent_id")
    return anchors.assign(
        **{name: value_for(anchors, latest[latest["analyte"] == name], key, "value") for name in analytes}
    )


def with_recent_lvef(anchors: pd.DataFrame, key: str, at: str) -> pd.DataFrame:
    """Add measurement_id and lvef of the latest echocardiogram with an LVEF in the 365 days up to `at`."""
    recent = rows_in_window(anchors, read_lvef(), "echo_time", at, (-YEAR_HOURS, 0))
    return with_picked(anchors, latest_of(recent, key, "echo_time", ECHO_ID), key, f"{ECHO_ID} lvef")


def with_clinic_values(anchors: pd.DataFrame, key: str, at: str, *measures: str) -> pd.DataFrame:
    """Add a column for each measure, with its mean on the latest date that has one, up to the date of `at`."""
    days = read_clinic_values(*measures).groupby(["subject_id", "measure", "date"], as_index=False)["value"].mean()
    earlier = rows_in_window(anchors[["subject_id", key, at]], days, "date", at, EVER_BEFORE)
    latest = earlier.sort_values("date").drop_duplicates([key, "measure"], keep="last")
    return anchors.assign(
        **{name: value_for(anchors, latest[latest["measure"] == name], key, "value") for name in measures}
    )


def with_body_surface(anchors: pd.DataFrame, key: str, at: str) -> pd.DataFrame:
    sized = with_clinic_values(anchors, key, at, "height_cm", "weight_kg")
    return sized.assign(bsa_m2=(sized["height_cm"] * sized["weight_kg"] / 3600) ** 0.5)


def with_filed_summary(anchors: pd.DataFrame, key: str, at: str) -> pd.DataFrame:
    """Add summary_hadm_id, noted_heart_failure and noted_lvef of the last summary filed by `at`, as it then stood."""
    notes = facts_of_each_note().rename(columns={"hadm_id": "summary_hadm_id"}).reset_index(names="place")
    filed = rows_in_window(anchors[["subject_id", key, at]], notes, "storetime", at, EVER_BEFORE)
    latest = latest_of(filed[filed["note_type"] == "DS"], key, "storetime", "summary_hadm_id")
    own = filed.merge(latest[[key, "summary_hadm_id"]]).sort_values("place")
    facts = own.groupby(key, as_index=False)[["summary_hadm_id", "heart_failure", "lvef"]].last()
    facts = facts.assign(noted_heart_failure=facts["heart_failure"].fillna(0), noted_lvef=facts["lvef"])
    return with_picked(anchors, facts, key, "summary_hadm_id noted_heart_failure noted_lvef")


def periods_under_way(anchors: pd.DataFrame, key: str, at: str, periods: pd.DataFrame) -> pd.DataFrame:
    begun = rows_in_window(anchors[["subject_id", key, at]], periods, "start", at, EVER_BEFORE)
    return begun[begun[at] < begun["end"]]


def is_ventilated_at(anchors: pd.DataFrame, key: str, at: str) -> pd.Series:
    return anchors[key].isin(periods_under_way(anchors, key, at, read_support_episodes())[key])


def vasopressor_dose_at(anchors: pd.DataFrame, key: str, at: str) -> pd.Series:
    running = periods_under_way(anchors, key, at, read_vasopressor_rates())
    return anchors[key].map(running.groupby(key)["norepinephrine_equivalent"].sum()).fillna(0)


def nearest_ecg(anchors: pd.DataFrame, key: str, at: str, ecgs: pd.DataFrame, hours: float) -> pd.DataFrame:
    """Return the anchors that have one of these ECGs within these hours, each joined to the nearest."""
    return pick_nearest(rows_in_window(anchors, ecgs, "ecg_time", at, (-hours, hours)), key, ECG_ID)
