"""Follows ICU stays over time: the urine that had formed by a given moment, and who had kidney failure on entry."""

from __future__ import annotations

import pandas as pd

from .ehr import read_icu_stays
from .ehr_icu import read_urine
from .known_by_then import billed_admissions
from .windows import ONE_HOUR, rows_in_window


def add_by_stay(stays: pd.DataFrame, **values: pd.Series) -> pd.DataFrame:
    """Return the stays with a column for each of these series, whose index is stay_id."""
    return stays.assign(**{name: each.reindex(stays["stay_id"]).array for name, each in values.items()})


def without_known_kidney_failure(stays: pd.DataFrame) -> pd.DataFrame:
    coded = billed_admissions("end_stage_kidney_disease")
    known = rows_in_window(stays, coded, "billed", "intime", (-float("inf"), 0))
    return stays[~stays["stay_id"].isin(known["stay_id"])]


def urine_collections() -> pd.DataFrame:
    """Return stay_id, intime, charttime, ml_an_hour and total_ml (since entry) of each collection of urine."""
    urine = read_urine().merge(read_icu_stays()[["stay_id", "intime"]])
    urine = urine[urine["charttime"] > urine["intime"]].sort_values("charttime")
    began = urine.groupby("stay_id")["charttime"].shift().fillna(urine["intime"])
    urine["ml_an_hour"] = urine["urine_ml"] / ((urine["charttime"] - began) / ONE_HOUR)
    urine["total_ml"] = urine.groupby("stay_id")["urine_ml"].cumsum()
    return urine[["stay_id", "intime", "charttime", "ml_an_hour", "total_ml"]]


def urine_rate(urine: pd.DataFrame, rows: pd.DataFrame, start: pd.Series, end: pd.Series) -> pd.Series:
    """Return the mL/kg/h of each row's stay and weight_kg, or nothing unless collections cover `start` to `end`."""
    formed = _urine_formed_by(urine, rows, end) - _urine_formed_by(urine, rows, start)
    return formed / ((end - start) / ONE_HOUR) / rows["weight_kg"]


def _urine_formed_by(urine: pd.DataFrame, rows: pd.DataFrame, times: pd.Series) -> pd.Series:
    asked = rows[["stay_id"]].assign(at=times.dt.as_unit("us")).dropna().sort_values("at")
    found = pd.merge_asof(asked, urine, left_on="at", right_on="charttime", by="stay_id", direction="forward")
    still_to_form = found["ml_an_hour"] * ((found["charttime"] - found["at"]) / ONE_HOUR)
    formed = (found["total_ml"] - still_to_form).where(found["at"] >= found["intime"])
    return formed.set_axis(asked.index).reindex(rows.index)
