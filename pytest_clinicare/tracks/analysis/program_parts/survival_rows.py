"""Builds the rows of a survival analysis: what was known at a time, periods at risk, and matched pairs."""

from __future__ import annotations

import math
from collections.abc import Sequence

import pandas as pd

from .ehr import read_admissions
from .ehr_diagnoses import read_diagnoses
from .ehr_labs import read_labs
from .models import TooFewCases

ONE_DAY = pd.Timedelta(days=1)


def calendar_days(start: pd.Series, stop: pd.Series) -> pd.Series:
    return (stop.dt.normalize() - start.dt.normalize()).dt.days


def study_records(studies: pd.DataFrame, time: str, value: str) -> pd.DataFrame:
    """Return ECGs, X-rays or echocardiograms, which must be in order, as records for `latest_known`."""
    return studies[["subject_id"]].assign(taken=studies[time], known=studies[time], value=studies[value])


def lab_records(*analytes: str) -> pd.DataFrame:
    """Return laboratory results as records for `latest_known`."""
    labs = read_labs(*analytes).sort_values(["drawn", "labevent_id"], ascending=[True, False])
    return labs.rename(columns={"drawn": "taken", "available": "known"})


def records_known(rows: pd.DataFrame, time: str, records: pd.DataFrame, since: pd.Series | None) -> pd.DataFrame:
    """Return, in order, the records known at each row's `time` and taken from `since` on. `row` is the row's index."""
    moments = rows[["subject_id"]].assign(moment=rows[time], since=pd.NaT if since is None else since)
    pairs = records[["subject_id", "taken", "known", "value"]].reset_index(drop=True).reset_index(names="place")
    pairs = pairs.merge(moments.reset_index(names="row")).sort_values("place")
    return pairs[(pairs["known"] <= pairs["moment"]) & ~(pairs["taken"] < pairs["since"])]


def latest_known(rows: pd.DataFrame, time: str, records: pd.DataFrame, since: pd.Series | None = None) -> pd.Series:
    """Return the value of the last of each row's `records_known`."""
    latest = records_known(rows, time, records, since).drop_duplicates("row", keep="last")
    return latest.set_index("row")["value"].reindex(rows.index)


def coded_admissions(diagnosis: str) -> pd.DataFrame:
    return read_admissions().merge(read_diagnoses(diagnosis)[["hadm_id"]])


def is_diagnosis_known(rows: pd.DataFrame, time: str, diagnosis: str) -> pd.Series:
    billed = coded_admissions(diagnosis).groupby("subject_id")["end"].min()
    return billed.reindex(rows["subject_id"]).set_axis(rows.index) <= rows[time]


def cut_periods(rows: pd.DataFrame, key: str, *cuts: tuple[pd.DataFrame, str]) -> pd.DataFrame:
    """Split each row, from its `start` to its `stop`, at its patient's times in these tables and columns."""
    times = pd.concat([table[["subject_id"]].assign(cut=table[column]) for table, column in cuts])
    inside = rows.merge(times.drop_duplicates(), on="subject_id")
    inside = inside[inside["cut"].between(inside["start"], inside["stop"], inclusive="neither")]
    periods = pd.concat([rows, inside.assign(start=inside["cut"]).drop(columns="cut")])
    periods = periods.sort_values([key, "start"], ignore_index=True)
    return periods.assign(stop=periods.groupby(key)["start"].shift(-1).fillna(periods["stop"]))


def join_periods(periods: pd.DataFrame, key: str, variables: Sequence[str]) -> pd.DataFrame:
    """Join the periods that follow each other with the same variables, and number the result from 1 in `period`."""
    state = periods[[key, *variables]]
    is_first = (state != state.shift()).any(axis=1) | (periods["start"] != periods["stop"].shift())
    joined = periods.assign(stop=periods.groupby(is_first.cumsum())["stop"].transform("max"))[is_first]
    return joined.assign(period=joined.groupby(key).cumcount() + 1).reset_index(drop=True)


def discordant_pairs(cases: pd.Series, controls: pd.Series) -> tuple[int, int, float]:
    """Return how many pairs have the flag in the case alone and in the control alone, and the log of their ratio."""
    case, control = cases.to_numpy(bool), controls.to_numpy(bool)
    case_only, control_only = int((case & ~control).sum()), int((control & ~case).sum())
    if not case_only or not control_only:
        raise TooFewCases("one kind of discordant pair does not occur")
    return case_only, control_only, math.log(case_only / control_only)
