"""Builds features from what was known at each row's `prediction_time`, and writes the files of a prediction.

A function that takes `rows` needs their index to be unique, and indexes its result by it.
"""

from __future__ import annotations

from collections.abc import Sequence

import pandas as pd

from .echo import read_lvef
from .ehr import read_admissions
from .files import write_results
from .known_by_then import billed_admissions, discharge_facts_known_by
from .models import auroc, predict_risk
from .windows import ONE_HOUR, pick_last
from .xray import xray_labels

LABEL_DELAY_HOURS = 6


def hours_earlier(rows: pd.DataFrame, hours: float) -> pd.Series:
    return rows["prediction_time"] - hours * ONE_HOUR


def known_events(
    rows: pd.DataFrame, events: pd.DataFrame, time: str, since: pd.Series | None = None, by: str = "subject_id"
) -> pd.DataFrame:
    """Return each `row` joined to its events from `since` on that were known. Without `available`, all are at once."""
    anchors = rows[[by, "prediction_time"]].assign(row=rows.index)
    pairs = anchors.merge(events.assign(available=events.get("available", events[time])), on=by)
    pairs = pairs[pairs["available"] <= pairs["prediction_time"]]
    return pairs if since is None else pairs[pairs[time] >= since.reindex(pairs["row"]).to_numpy()]


def known_results(rows: pd.DataFrame, labs: pd.DataFrame, analyte: str, since: pd.Series | None) -> pd.DataFrame:
    return known_events(rows, labs[labs["analyte"] == analyte], "drawn", since)


def latest_result(results: pd.DataFrame) -> pd.Series:
    return pick_last(results, "row", "drawn", "labevent_id").set_index("row")["value"]


def summary_by_row(known: pd.DataFrame, statistic: str, name: str = "value") -> pd.Series:
    return known.groupby("row")[name].agg(statistic)


def latest_study(known: pd.DataFrame, time: str, tie: str = "study_id") -> pd.DataFrame:
    """Return each row's latest study, where the one with the lower `tie` counts as the earlier."""
    return known.sort_values([time, tie]).drop_duplicates("row", keep="last").set_index("row")


def flag_rows(rows: pd.DataFrame, known: pd.DataFrame) -> pd.Series:
    """Return whether each row has one of the `known` events."""
    return pd.Series(rows.index.isin(known["row"]), index=rows.index)


def is_billed(rows: pd.DataFrame, diagnosis: str) -> pd.Series:
    return flag_rows(rows, known_events(rows, billed_admissions(diagnosis), "billed"))


def latest_echo_with_lvef(rows: pd.DataFrame, since: pd.Series | None = None) -> pd.DataFrame:
    return latest_study(known_events(rows, read_lvef(), "echo_time", since), "echo_time", "measurement_id")


def latest_labelled_film(rows: pd.DataFrame, since: pd.Series | None, labeller: str = "chexpert") -> pd.DataFrame:
    films = xray_labels(labeller)
    films = films[films["is_labelled"]].assign(available=films["study_time"] + LABEL_DELAY_HOURS * ONE_HOUR)
    return latest_study(known_events(rows, films, "study_time", since), "study_time")


def status_score(statuses: pd.Series) -> pd.Series:
    return statuses.map({"present": 1, "uncertain": 0.5, "absent": 0, "unmentioned": 0}).astype(float)


def latest_filed_summary(rows: pd.DataFrame) -> pd.DataFrame:
    """Return the facts of the last ended admission whose summary had been filed. A patient must have only one row."""
    ended = known_events(rows, read_admissions(), "end")
    facts = discharge_facts_known_by(ended, "prediction_time").merge(ended[["hadm_id", "row", "admission_number"]])
    return latest_study(facts.fillna({"heart_failure": 0}), "admission_number", "hadm_id")


def write_prediction(
    rows: pd.DataFrame, keys: Sequence[str], evidence: Sequence[str], features: Sequence[str], penalty: float
) -> None:
    """Fit the model and write every file. The rows also need `is_test` and `outcome`."""
    is_test, outcome = rows["is_test"], rows["outcome"].astype(int)
    values = rows[list(features)].astype(float)
    risk = predict_risk(values, outcome, is_test, penalty)
    rows = rows.assign(outcome=outcome, split=is_test.map({True: "test", False: "train"}), probability=risk)
    write_results(
        {
            "rows": len(rows),
            "cases": outcome.sum(),
            "test_rows": is_test.sum(),
            "auroc": auroc(outcome[is_test], risk[is_test]),
        },
        cohort=rows[list(dict.fromkeys([*keys, "subject_id", "prediction_time", "split", "outcome", *evidence]))],
        features=values.assign(**{key: rows[key] for key in keys}),
        predictions=rows.loc[is_test, [*keys, "probability"]],
    )
