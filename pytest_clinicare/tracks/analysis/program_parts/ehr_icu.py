"""Reads what is charted in the ICU: vital signs, weight, organ support and urine."""

from __future__ import annotations

import pandas as pd

from .ehr import EHR_KG_PER_POUND, ehr_read_items, read_icu_stays
from .windows import merge_periods

VITAL_ITEMS = {
    "heart_rate": (220045,),
    "systolic_pressure": (220179, 220050, 225309),
    "diastolic_pressure": (220180, 220051, 225310),
    "mean_pressure": (220181, 220052, 225312),
    "respiratory_rate": (220210, 224690),
    "oxygen_saturation": (220277,),
    "temperature": (223761, 223762, 226329),
}
VITAL_RANGES = {
    "heart_rate": (20, 250),
    "systolic_pressure": (40, 280),
    "diastolic_pressure": (10, 180),
    "mean_pressure": (20, 200),
    "respiratory_rate": (4, 70),
    "oxygen_saturation": (50, 100),
    "temperature": (25, 45),
}
ICU_SUPPORT_ITEMS = {
    "invasive_ventilation": (225792,),
    "noninvasive_ventilation": (225794,),
    "dialysis": (225802, 225441, 225803, 225805, 225809, 225955),
}
VASOPRESSOR_ITEMS = {
    221906: "norepinephrine",
    221289: "epinephrine",
    229617: "epinephrine",
    221662: "dopamine",
    222315: "vasopressin",
    **dict.fromkeys((221749, 229630, 229631, 229632), "phenylephrine"),
}
VASOPRESSOR_POTENCY = {
    "norepinephrine": 1,
    "epinephrine": 1,
    "phenylephrine": 0.1,
    "dopamine": 0.01,
    "vasopressin": 2.5,
}
URINE_ITEMS = (226559, 226560, 226561, 226563, 226564, 226565, 226567, 226557, 226558, 226584, 226566, 227489)
URINE_IRRIGANT_IN = 227488


def read_vitals(*vitals: str) -> pd.DataFrame:
    """Return subject_id, stay_id, vital, charttime, available and value, for these keys of `VITAL_ITEMS`."""
    names = {itemid: vital for vital in vitals for itemid in VITAL_ITEMS[vital]}
    readings = ehr_read_items("icu/chartevents.csv.gz", names, "subject_id stay_id valuenum", "charttime storetime")
    readings["vital"] = readings["itemid"].map(names).astype("str")
    readings["available"] = readings[["charttime", "storetime"]].max(axis=1)
    number = readings["valuenum"].astype(float)
    is_fahrenheit = (readings["vital"] == "temperature") & (number > 60)
    readings["value"] = number.mask(is_fahrenheit, ((number - 32) / 1.8).round(2))
    low, high = (readings["vital"].map({name: VITAL_RANGES[name][side] for name in vitals}) for side in (0, 1))
    readings = readings[readings["value"].between(low.astype(float), high.astype(float))]
    readings = _icu_during_stay(readings)
    return readings[["subject_id", "stay_id", "vital", "charttime", "available", "value"]]


def _icu_during_stay(events: pd.DataFrame) -> pd.DataFrame:
    events = events.merge(read_icu_stays()[["stay_id", "intime", "outtime"]], on="stay_id")
    return events[events["charttime"].between(events["intime"], events["outtime"])].reset_index(drop=True)


def read_icu_weights() -> pd.DataFrame:
    """Return subject_id, stay_id, charttime and weight_kg: the first weight of each ICU stay that has one."""
    weights = ehr_read_items(
        "icu/chartevents.csv.gz", (226512, 224639, 226531), "subject_id stay_id valuenum", "charttime"
    )
    weights["in_pounds"] = weights["itemid"] == 226531
    weights["weight_kg"] = weights["valuenum"].mask(weights["in_pounds"], weights["valuenum"] * EHR_KG_PER_POUND)
    weights = weights[weights["weight_kg"].between(25, 300)]
    first = weights.sort_values(["charttime", "in_pounds", "weight_kg"]).drop_duplicates("stay_id")
    return first[["subject_id", "stay_id", "charttime", "weight_kg"]].reset_index(drop=True)


def read_support_episodes(kind: str = "invasive_ventilation") -> pd.DataFrame:
    """Return subject_id, stay_id, start and end of each episode of this key of `ICU_SUPPORT_ITEMS`."""
    records = ehr_read_items(
        "icu/procedureevents.csv.gz", ICU_SUPPORT_ITEMS[kind], "subject_id stay_id", "starttime endtime"
    ).rename(columns={"starttime": "start", "endtime": "end"})
    return merge_periods(records, ["subject_id", "stay_id"], gap_hours=1)


def read_vasopressor_rates() -> pd.DataFrame:
    """Return subject_id, stay_id, drug, start, end, rate and norepinephrine_equivalent, for each rate of infusion.

    The rate is in mcg/kg/min, but in units/min for vasopressin.
    """
    infusions = ehr_read_items(
        "icu/inputevents.csv.gz",
        VASOPRESSOR_ITEMS,
        "subject_id stay_id rate patientweight",
        "starttime endtime",
        "rateuom",
    ).rename(columns={"starttime": "start", "endtime": "end"})
    infusions = infusions[infusions["rate"] > 0].astype({"rate": float}).reset_index(drop=True)
    infusions["drug"] = infusions["itemid"].map(VASOPRESSOR_ITEMS).astype("str")
    factor = infusions["rateuom"].map({"mg/kg/min": 1000, "units/hour": 1 / 60}).astype(float).fillna(1)
    factor = factor.mask(infusions["rateuom"] == "mcg/min", 1 / infusions["patientweight"])
    infusions["rate"] = infusions["rate"] * factor
    infusions["norepinephrine_equivalent"] = infusions["rate"] * infusions["drug"].map(VASOPRESSOR_POTENCY).astype(
        float
    )
    return infusions[["subject_id", "stay_id", "drug", "start", "end", "rate", "norepinephrine_equivalent"]]


def read_vasopressor_episodes() -> pd.DataFrame:
    """Return subject_id, stay_id, start and end of each episode on one or more vasopressors."""
    return merge_periods(read_vasopressor_rates(), ["subject_id", "stay_id"], gap_hours=1)


def read_urine() -> pd.DataFrame:
    """Return subject_id, stay_id, charttime and urine_ml, with one row for each time at which urine was charted."""
    outputs = ehr_read_items(
        "icu/outputevents.csv.gz", (*URINE_ITEMS, URINE_IRRIGANT_IN), "subject_id stay_id value", "charttime"
    )
    outputs["urine_ml"] = outputs["value"].mask(outputs["itemid"] == URINE_IRRIGANT_IN, -outputs["value"])
    outputs = _icu_during_stay(outputs)
    return outputs.groupby(["subject_id", "stay_id", "charttime"], as_index=False)["urine_ml"].sum()
