"""Reads the results of blood tests."""

from __future__ import annotations

import pandas as pd

from .ehr import assign_admission, ehr_read_items

# Each analyte has its usual item first.
LAB_ITEMS = {
    "creatinine": (50912, 52546, 52024),
    "urea": (51006, 52647),
    "potassium": (50971, 52610, 50822, 52452),
    "sodium": (50983, 52623, 50824, 52455),
    "bicarbonate": (50882, 50803),
    "magnesium": (50960,),
    "hemoglobin": (51222, 51640, 50811),
    "white_cells": (51301, 51300, 51755, 51756),
    "platelets": (51265, 51704),
    "lactate": (50813, 52442, 53154),
    "troponin": (51003,),
    "nt_probnp": (50963,),
}
# How many of another unit make one of the analyte's usual unit.
LAB_OTHER_UNITS = {
    "creatinine mg/L": 10,
    "urea mg/L": 10,
    "magnesium mg/L": 10,
    "hemoglobin g/L": 10,
    "troponin ng/L": 1000,
}
LAB_LIMIT_PATTERN = r"(?i)^\s*(?:[<>]|less than|greater than)\s*(\d*\.?\d+)"


def read_labs(*analytes: str) -> pd.DataFrame:
    """Return the blood results of these analytes, which are keys of `LAB_ITEMS`.

    The columns are labevent_id, subject_id, hadm_id (by the time of the draw), analyte, drawn, available, value,
    is_limit (the result lay beyond the assay's range) and is_hemolyzed.
    """
    names = {itemid: analyte for analyte in analytes for itemid in LAB_ITEMS[analyte]}
    labs = ehr_read_items(
        "hosp/labevents.csv.gz",
        names,
        "labevent_id subject_id hadm_id valuenum",
        "charttime storetime",
        "value valueuom comments",
    )
    labs["analyte"] = labs["itemid"].map(names).astype("str")
    labs["drawn"] = labs["charttime"]
    labs["available"] = labs[["charttime", "storetime"]].max(axis=1)
    measured = labs["valuenum"].astype(float)
    limit = _lab_limits(labs.loc[measured.isna()])
    labs["value"] = measured.fillna(limit)
    labs["value"] /= (labs["analyte"] + " " + labs["valueuom"]).map(LAB_OTHER_UNITS).astype(float).fillna(1)
    labs["is_limit"] = measured.isna()
    labs["is_hemolyzed"] = _lab_is_hemolyzed(labs["comments"].fillna("").str.lower())
    labs = assign_admission(labs, "drawn")
    columns = "labevent_id subject_id hadm_id analyte drawn available value is_limit is_hemolyzed"
    return labs.dropna(subset=["value"])[columns.split()].reset_index(drop=True)


def _lab_limits(labs: pd.DataFrame) -> pd.Series:
    in_value = labs["value"].str.extract(LAB_LIMIT_PATTERN, expand=False).astype(float)
    return in_value.fillna(labs["comments"].str.extract(LAB_LIMIT_PATTERN, expand=False).astype(float))


def _lab_is_hemolyzed(comments: pd.Series) -> pd.Series:
    is_denied = comments.str.contains(r"\b(?:not|non|no|verify|check for|checked for)[ -]?hemoly")
    return comments.str.contains("hemoly") & ~is_denied
