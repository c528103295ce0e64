"""Finds the rows in a window of time, picks one of them, and merges periods."""

from __future__ import annotations

from collections.abc import Sequence

import pandas as pd

ONE_HOUR = pd.Timedelta(hours=1)


def rows_between(
    anchors: pd.DataFrame,
    rows: pd.DataFrame,
    time: str,
    start: str,
    end: str,
    *,
    by: str = "subject_id",
    inclusive: str = "both",
) -> pd.DataFrame:
    """Return each anchor joined to its rows whose `time` is between the anchor's `start` and `end` columns.

    A column of `rows` that `anchors` also has gets the suffix `_row`. `inclusive` is both, left, right or neither.
    """
    pairs, row_time = _window_pairs(anchors, rows, time, by)
    return pairs[row_time.between(pairs[start], pairs[end], inclusive=inclusive)].reset_index(drop=True)


def rows_in_window(
    anchors: pd.DataFrame,
    rows: pd.DataFrame,
    time: str,
    anchor: str,
    hours: tuple[float, float],
    *,
    by: str = "subject_id",
    inclusive: str = "both",
) -> pd.DataFrame:
    """Return each anchor joined to its rows whose `time` is within these hours of the `anchor` column.

    The new column `hours` is negative before the anchor. A limit can be infinite. The rest is as in `rows_between`.
    """
    pairs, row_time = _window_pairs(anchors, rows, time, by)
    pairs["hours"] = (row_time - pairs[anchor]) / ONE_HOUR
    return pairs[pairs["hours"].between(*hours, inclusive=inclusive)].reset_index(drop=True)


def _window_pairs(anchors: pd.DataFrame, rows: pd.DataFrame, time: str, by: str) -> tuple[pd.DataFrame, pd.Series]:
    # pandas would join a missing key to a missing key.
    pairs = anchors.merge(rows.dropna(subset=[by]), on=by, suffixes=("", "_row"))
    return pairs, pairs[f"{time}_row" if time in anchors.columns else time]


def pick_first(rows: pd.DataFrame, per: str | Sequence[str], time: str, tie: str) -> pd.DataFrame:
    """Return the earliest row of each group. Of rows at the same time, the one with the lowest `tie` is taken."""
    return rows.sort_values([time, tie]).drop_duplicates(per).reset_index(drop=True)


def pick_last(rows: pd.DataFrame, per: str | Sequence[str], time: str, tie: str) -> pd.DataFrame:
    """Return the latest row of each group. Of rows at the same time, the one with the lowest `tie` is taken."""
    return rows.sort_values([time, tie], ascending=[False, True]).drop_duplicates(per).reset_index(drop=True)


def pick_nearest(rows: pd.DataFrame, per: str | Sequence[str], tie: str) -> pd.DataFrame:
    """Return the row of each group whose `hours` is nearest to 0, then the earlier, then that with the lowest `tie`."""
    ordered = rows.assign(window_distance=rows["hours"].abs()).sort_values(["window_distance", "hours", tie])
    return ordered.drop_duplicates(per).drop(columns="window_distance").reset_index(drop=True)


def merge_periods(periods: pd.DataFrame, per: Sequence[str], gap_hours: float = 0) -> pd.DataFrame:
    """Return `per`, start and end, with a group's periods joined where at most `gap_hours` lie between them."""
    ordered = periods.sort_values([*per, "start"]).reset_index(drop=True)
    ordered["reached"] = ordered.groupby(list(per))["end"].cummax()
    gap = ordered["start"] - ordered.groupby(list(per))["reached"].shift()
    number = (~(gap <= gap_hours * ONE_HOUR)).cumsum()
    merged = ordered.groupby(number).agg({**dict.fromkeys(per, "first"), "start": "min", "end": "max"})
    return merged.reset_index(drop=True)
