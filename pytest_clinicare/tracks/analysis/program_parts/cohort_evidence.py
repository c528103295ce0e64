"""Adds evidence to the rows of a cohort, and labels them."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import pandas as pd

from .ehr import read_admissions
from .ehr_diagnoses import read_diagnoses
from .models import TooFewCases

ONE_DAY = pd.Timedelta(days=1)


def latest_row(rows: pd.DataFrame, per: str, time: str, tie: str) -> pd.DataFrame:
    """Return the latest row of each group. Of rows at the same time, the one with the highest `tie` is the latest."""
    return rows.sort_values([time, tie]).drop_duplicates(per, keep="last").reset_index(drop=True)


def with_columns(cohort: pd.DataFrame, rows: pd.DataFrame, key: str, *kept: str, **renamed: str) -> pd.DataFrame:
    """Return the cohort with these columns of `rows`, which has at most one row for each `key`."""
    indexed = rows.set_index(key, drop=False)
    names = {name: name for name in kept} | renamed
    return cohort.assign(**{new: indexed[old].reindex(cohort[key]).array for new, old in names.items()})


def first_true(otherwise: str, **conditions: pd.Series) -> pd.Series:
    """Return the name of the first condition that holds in each row."""
    holds = pd.DataFrame(conditions).assign(**{otherwise: True})
    return holds.astype(bool).idxmax(axis=1).astype("str")


def admissions_coded(*diagnoses: str, principal: bool = False) -> pd.DataFrame:
    """Return the rows of `read_admissions` for which any of these diagnoses is coded, or is the principal one."""
    admissions, codes = read_admissions(), read_diagnoses(*diagnoses)
    codes = codes[codes["is_principal"]] if principal else codes
    return admissions[admissions["hadm_id"].isin(codes["hadm_id"])].reset_index(drop=True)


def describe_patients(rows: pd.DataFrame, describe: Callable[[list[Any]], Mapping[str, Any] | None]) -> pd.DataFrame:
    """Return what `describe` makes of each patient's rows, in their order. It returns None to leave a patient out."""
    by_patient: dict[int, list[Any]] = {}
    for row in rows.itertuples(index=False):
        by_patient.setdefault(row.subject_id, []).append(row)
    found = [{"subject_id": patient, **facts} for patient, own in by_patient.items() if (facts := describe(own))]
    if not found:
        raise TooFewCases("no patient is in the cohort")
    return pd.DataFrame(found)


def count_labels(cohort: pd.DataFrame, labels: Sequence[str]) -> dict[str, float]:
    return {label: (cohort["label"] == label).sum() for label in labels}
