"""Reads the measurements that were made at clinic visits."""

from __future__ import annotations

import pandas as pd

from .ehr import EHR_KG_PER_POUND
from .files import read_table

# The start of the result's name, which number of the result it is, the factor to our unit, and the plausible range.
CLINIC_MEASURES = {
    "weight_kg": ("Weight", 0, EHR_KG_PER_POUND, 25, 300),
    "height_cm": ("Height", 0, 2.54, 120, 230),
    "bmi": ("BMI", 0, 1, 10, 100),
    "systolic_pressure": ("Blood Pressure", 0, 1, 40, 280),
    "diastolic_pressure": ("Blood Pressure", 1, 1, 10, 180),
}


def read_clinic_values(*measures: str) -> pd.DataFrame:
    """Return subject_id, date, seq_num, measure and value, for one or more keys of `CLINIC_MEASURES`."""
    results = read_table("mimic-iv/hosp/omr.csv.gz", "subject_id seq_num", "chartdate", "result_name result_value")
    found = []
    for measure in measures:
        label, place, factor, low, high = CLINIC_MEASURES[measure]
        chosen = results[results["result_name"].str.startswith(label)]
        number = pd.to_numeric(chosen["result_value"].str.split("/").str[place], errors="coerce")
        found.append(chosen.assign(measure=measure, value=number * factor).query(f"{low} <= value <= {high}"))
    values = pd.concat(found, ignore_index=True).rename(columns={"chartdate": "date"})
    return values[["subject_id", "date", "seq_num", "measure", "value"]]
