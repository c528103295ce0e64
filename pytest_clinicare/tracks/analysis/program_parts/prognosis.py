"""Finds what was known at each row's prediction time, and fits and writes a prognostic model.

The rows of a cohort have subject_id, prediction_time and a unique index. A feature is a series with that index.
"""

from __future__ import annotations

from collections.abc import Sequence

import pandas as pd

from .files import write_results
from .models import auroc, in_test_set, predict_risk

PROGNOSIS_DAY = pd.Timedelta(days=1)


def days_back(rows: pd.DataFrame, days: float) -> pd.Series:
    return rows["prediction_time"] - days * PROGNOSIS_DAY


def known_since(rows: pd.DataFrame, events: pd.DataFrame, time: str, start: pd.Series | None = None) -> pd.DataFrame:
    """Return each row's events from its `start` on that were known at its prediction time, with its index as `row`.

    An event is known from its `available` column, or from its `time` if it has no such column.
    """
    anchors = rows[["subject_id", "prediction_time"]].assign(row=rows.index)
    pairs = anchors.merge(events.assign(known_at=events.get("available", events[time])), on="subject_id")
    pairs = pairs[pairs["known_at"] <= pairs["prediction_time"]]
    return pairs if start is None else pairs[pairs[time] >= start.loc[pairs["row"]].array]


def latest_values(pairs: pd.DataFrame, time: str, tie: str) -> pd.DataFrame:
    """Return, by `row`, the latest value of each column that is not missing. The higher `tie` is the later."""
    return pairs.sort_values([time, tie]).groupby("row").last()


def zero_if_none(rows: pd.DataFrame, totals: pd.Series) -> pd.Series:
    return totals.astype(float).reindex(rows.index, fill_value=0)


def write_prognosis(
    rows: pd.DataFrame, key: str, shown: Sequence[str], features: Sequence[str], penalty: float
) -> None:
    """Fit the model of `outcome`, and write the results. `shown` are the cohort's further columns."""
    is_test = in_test_set(rows["subject_id"])
    values = rows[list(features)].astype(float)
    rows = rows.assign(
        split=is_test.map({True: "test", False: "train"}),
        outcome=rows["outcome"].astype(int),
        probability=predict_risk(values, rows["outcome"], is_test, penalty),
    )
    answer = {
        "cohort_size": len(rows),
        "training_events": rows.loc[~is_test, "outcome"].sum(),
        "test_events": rows.loc[is_test, "outcome"].sum(),
        "auroc": auroc(rows.loc[is_test, "outcome"], rows.loc[is_test, "probability"]),
    }
    write_results(
        answer,
        cohort=rows[list(dict.fromkeys([key, "subject_id", "prediction_time", "split", "outcome", *shown]))],
        features=rows[[key]].join(values),
        predictions=rows.loc[is_test, [key, "probability"]],
    )
