"""Reads patients, admissions, ICU stays and deaths, and places timed rows in admissions and stays."""

from __future__ import annotations

from collections.abc import Collection

import pandas as pd

from .files import DATA, read_table

EHR_KG_PER_POUND = 0.45359237


def read_patients() -> pd.DataFrame:
    """Return subject_id, sex (F or M), anchor_age, anchor_year and dod."""
    patients = read_table("mimic-iv/hosp/patients.csv.gz", "subject_id anchor_age anchor_year", "dod", "gender")
    return patients.rename(columns={"gender": "sex"})


def age_at(rows: pd.DataFrame, time: str) -> pd.Series:
    """Return the age in whole years of each row's patient, in the calendar year of the row's `time`."""
    patients = read_patients().set_index("subject_id")
    years_since_anchor = rows[time].dt.year - rows["subject_id"].map(patients["anchor_year"])
    return rows["subject_id"].map(patients["anchor_age"]) + years_since_anchor


def read_admissions() -> pd.DataFrame:
    """Return the admissions in order of time, with their arrival, end, death and kind.

    The columns are subject_id, hadm_id, arrival, admittime, end, died, death_time, admission_number (from 1),
    is_elective, is_observation, admission_type, discharge_location, insurance and race.
    """
    admissions = read_table(
        "mimic-iv/hosp/admissions.csv.gz",
        "subject_id hadm_id hospital_expire_flag",
        "admittime dischtime deathtime edregtime",
        "admission_type discharge_location insurance race",
    )
    admissions["arrival"] = admissions[["edregtime", "admittime"]].min(axis=1)
    admissions["died"] = admissions["hospital_expire_flag"] == 1
    admissions["end"] = admissions["deathtime"].fillna(admissions["dischtime"])
    admissions["death_time"] = admissions["end"].where(admissions["died"])
    admissions["is_elective"] = admissions["admission_type"].isin(["ELECTIVE", "SURGICAL SAME DAY ADMISSION"])
    admissions["is_observation"] = admissions["admission_type"].str.contains("OBSERVATION")
    admissions = admissions.sort_values(["subject_id", "admittime", "hadm_id"], ignore_index=True)
    admissions["admission_number"] = admissions.groupby("subject_id").cumcount() + 1
    return admissions.drop(columns=["hospital_expire_flag", "dischtime", "deathtime", "edregtime"])


def read_icu_stays() -> pd.DataFrame:
    """Return the ICU stays in order of time. None lasts beyond the end of its admission.

    The columns are subject_id, hadm_id, stay_id, first_careunit, intime, outtime, stay_number (within the admission,
    from 1) and patient_stay_number.
    """
    stays = read_table("mimic-iv/icu/icustays.csv.gz", "subject_id hadm_id stay_id", "intime outtime", "first_careunit")
    stays = stays.merge(read_admissions()[["hadm_id", "end"]], on="hadm_id")
    stays["outtime"] = stays[["outtime", "end"]].min(axis=1)
    stays = stays.sort_values(["subject_id", "intime", "stay_id"], ignore_index=True)
    stays["stay_number"] = stays.groupby("hadm_id").cumcount() + 1
    stays["patient_stay_number"] = stays.groupby("subject_id").cumcount() + 1
    return stays.drop(columns="end")


def assign_admission(rows: pd.DataFrame, time: str) -> pd.DataFrame:
    """Return the rows with the hadm_id of the admission under way at their `time`, which is missing outside any."""
    return _ehr_assign(rows, time, read_admissions(), "hadm_id", "arrival", "end")


def assign_icu_stay(rows: pd.DataFrame, time: str) -> pd.DataFrame:
    """Return the rows with the stay_id of the ICU stay under way at their `time`, which is missing outside any."""
    return _ehr_assign(rows, time, read_icu_stays(), "stay_id", "intime", "outtime")


def _ehr_assign(rows: pd.DataFrame, time: str, periods: pd.DataFrame, key: str, start: str, end: str) -> pd.DataFrame:
    times = pd.DataFrame({"subject_id": rows["subject_id"].array, "at": rows[time].array}).reset_index(names="row")
    pairs = times.merge(periods[["subject_id", key, start, end]], on="subject_id")
    inside = pairs[pairs["at"].between(pairs[start], pairs[end])]
    latest = inside.sort_values([start, key]).drop_duplicates("row", keep="last").set_index("row")[key]
    return rows.assign(**{key: latest.astype("Int64").reindex(times["row"]).array})


def read_follow_up() -> pd.DataFrame:
    """Return subject_id, death_date and follow_up_end for each patient who has an admission. Both are dates."""
    last_day = read_admissions().groupby("subject_id")["end"].max().dt.normalize().rename("last_day")
    patients = read_patients().merge(last_day, on="subject_id")
    patients["known_until"] = patients["last_day"] + pd.Timedelta(days=365)
    patients["death_date"] = patients["dod"].where(patients["dod"] <= patients["known_until"])
    patients["follow_up_end"] = patients["death_date"].fillna(patients["known_until"])
    return patients[["subject_id", "death_date", "follow_up_end"]]


def ehr_read_items(path: str, itemids: Collection[int], columns: str, times: str, texts: str = "") -> pd.DataFrame:
    """Return the rows of these items, as `read_table` would. The table is read in parts, as a real one is huge."""
    with pd.read_csv(
        DATA / "mimic-iv" / path,
        usecols=f"itemid {columns} {times} {texts}".split(),
        dtype=dict.fromkeys(f"{times} {texts}".split(), "str"),
        keep_default_na=False,
        na_values=[""],
        chunksize=500_000,
    ) as parts:
        events = pd.concat([part[part["itemid"].isin(list(itemids))] for part in parts], ignore_index=True)
    for name in times.split():
        events[name] = pd.to_datetime(events[name], format="ISO8601").dt.as_unit("us")
    return events
