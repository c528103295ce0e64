"""Computes prognostic features from the hospital's tables, as they were known at each row's prediction time."""

from __future__ import annotations

from collections.abc import Sequence

import pandas as pd

from .ehr import read_admissions, read_icu_stays
from .ehr_clinic import read_clinic_values
from .ehr_diagnoses import read_diagnoses
from .ehr_drugs import read_doses
from .ehr_icu import read_support_episodes, read_vasopressor_episodes
from .ehr_labs import read_labs
from .prognosis import PROGNOSIS_DAY, days_back, known_since, latest_values, zero_if_none
from .windows import ONE_HOUR, merge_periods, pick_last

PROGNOSIS_ANTIBIOTICS = ("azithromycin", "levofloxacin", "vancomycin")


def time_in_hospital() -> pd.DataFrame:
    """Return subject_id, start and end of the periods in hospital, with overlapping admissions joined."""
    return merge_periods(read_admissions().rename(columns={"arrival": "start"}), ["subject_id"])


def hospital_use(rows: pd.DataFrame) -> dict[str, pd.Series]:
    arrivals = known_since(rows, read_admissions().query("not is_elective"), "arrival", days_back(rows, 365))
    stays = known_since(rows, time_in_hospital(), "start")
    until = stays[["end", "prediction_time"]].min(axis=1)
    days = ((until - stays["start"].clip(lower=days_back(stays, 365))) / PROGNOSIS_DAY).clip(lower=0)
    return {
        "unplanned_admissions": zero_if_none(rows, arrivals.groupby("row").size()),
        "hospital_days": zero_if_none(rows, days.groupby(stays["row"]).sum()),
    }


def known_diseases(rows: pd.DataFrame) -> dict[str, pd.Series]:
    codes = read_diagnoses("heart_failure", "chronic_kidney_disease", "copd", "cancer")
    codes = codes.merge(read_admissions()[["hadm_id", "arrival", "end"]])
    known = known_since(rows, codes.assign(billed=codes["end"] + 7 * PROGNOSIS_DAY), "billed")
    return {"known_diseases": zero_if_none(rows, known.groupby("row")["diagnosis"].nunique())}


def latest_labs(rows: pd.DataFrame, start: pd.Series, *analytes: str) -> dict[str, pd.Series]:
    results = known_since(rows, read_labs(*analytes), "drawn", start)
    last = pick_last(results, ["row", "analyte"], "drawn", "labevent_id").set_index("row")
    return {analyte: last.loc[last["analyte"] == analyte, "value"] for analyte in analytes}


def highest_potassium(rows: pd.DataFrame, start: pd.Series) -> dict[str, pd.Series]:
    results = known_since(rows, read_labs("potassium").query("not is_hemolyzed"), "drawn", start)
    return {"highest_potassium": results.groupby("row")["value"].max()}


def kidney_injury(rows: pd.DataFrame) -> dict[str, pd.Series]:
    """Return whether a creatinine from `arrival` to `end` shows injury, and the highest ratio to its week's lowest."""
    results = known_since(rows, read_labs("creatinine"), "drawn", rows["arrival"] - 7 * PROGNOSIS_DAY)
    results = results[["row", "drawn", "value"]]
    own = results.join(rows[["arrival", "end"]], on="row")
    pairs = own[own["drawn"].between(own["arrival"], own["end"])].merge(results, on="row", suffixes=("", "_before"))
    pairs["hours"] = (pairs["drawn"] - pairs["drawn_before"]) / ONE_HOUR
    pairs = pairs[pairs["hours"].between(0, 168, inclusive="right")]
    ratio = pairs["value"] / pairs["value_before"].where(pairs["value_before"] > 0)
    has_risen = ((pairs["value"] - pairs["value_before"]).round(6) >= 0.3) & (pairs["hours"] <= 48)
    return {
        "kidney_injury": zero_if_none(rows, (has_risen | (ratio.round(6) >= 1.5)).groupby(pairs["row"]).any()),
        "creatinine_ratio": ratio.groupby(pairs["row"]).max(),
    }


def clinic_weight(rows: pd.DataFrame) -> dict[str, pd.Series]:
    days = read_clinic_values("weight_kg").groupby(["subject_id", "date"], as_index=False)["value"].mean()
    days = known_since(rows, days.assign(available=days["date"] + PROGNOSIS_DAY), "date")
    latest = latest_values(days, "date", "value")
    earlier = days[days["date"] <= latest["date"].loc[days["row"]].array - 180 * PROGNOSIS_DAY]
    return {
        "clinic_weight": latest["value"],
        "weight_change": latest["value"] - latest_values(earlier, "date", "value")["value"],
    }


def dose_count(rows: pd.DataFrame, start: pd.Series, drugs: Sequence[str]) -> pd.Series:
    return zero_if_none(rows, known_since(rows, read_doses(*drugs), "given", start).groupby("row").size())


def longest_antibiotic_course(rows: pd.DataFrame) -> pd.Series:
    """Return the most consecutive dates with a dose of an antibiotic, since `arrival`."""
    doses = known_since(rows, read_doses(*PROGNOSIS_ANTIBIOTICS), "given", rows["arrival"])
    dates = doses["given"].dt.normalize()
    courses = merge_periods(doses.assign(start=dates, end=dates), ["row"], gap_hours=24)
    return zero_if_none(rows, ((courses["end"] - courses["start"]).dt.days + 1).groupby(courses["row"]).max())


def organ_support(rows: pd.DataFrame) -> dict[str, pd.Series]:
    """Return the hours of ventilation and of vasopressors in the ICU stays of each row's hadm_id."""
    stays = rows[["hadm_id", "prediction_time"]].assign(row=rows.index).merge(read_icu_stays()[["hadm_id", "stay_id"]])

    def hours(episodes: pd.DataFrame) -> pd.Series:
        own = stays.merge(episodes, on="stay_id")
        lengths = (own[["end", "prediction_time"]].min(axis=1) - own["start"]) / ONE_HOUR
        return zero_if_none(rows, lengths.clip(lower=0).groupby(own["row"]).sum())

    return {"ventilator_hours": hours(read_support_episodes()), "vasopressor_hours": hours(read_vasopressor_episodes())}


def with_last_icu_stay(rows: pd.DataFrame) -> pd.DataFrame:
    """Return the admissions that have an ICU stay, each with the stay_id and outtime of its last."""
    return rows.merge(read_icu_stays().drop_duplicates("hadm_id", keep="last")[["hadm_id", "stay_id", "outtime"]])


def in_last_icu_day(rows: pd.DataFrame, charted: pd.DataFrame) -> pd.DataFrame:
    """Return what was charted in the last 24 hours of each row's stay_id, and was known."""
    known = known_since(rows, charted, "charttime", rows["outtime"] - PROGNOSIS_DAY)
    return known[known["stay_id"] == rows["stay_id"].loc[known["row"]].array]
