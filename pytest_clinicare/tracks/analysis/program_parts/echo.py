"""Reads the structured measurements of echocardiograms, and the list of the studies that have clips."""

from __future__ import annotations

import pandas as pd

from .files import read_table

ECHO_RANGES = {
    "lvedd": (2, 10),
    "lvesd": (1, 9),
    "septal_thickness": (0.4, 3),
    "inf_lat_thickness": (0.4, 3),
    "la_dimen": (1.5, 9),
    "la_vol": (10, 400),
    "tapse": (0.4, 4),
    "av_pk_vel": (0.5, 7),
    "av_mean_grad": (1, 150),
    "mv_peak_e": (0.2, 3),
    "tr_velocity": (1, 6),
    "tr_mmhg": (4, 150),
    **dict.fromkeys(["biplane_lvef", "lvef_3d", "lvef", "lvef_upper"], (5, 90)),
}
ECHO_UNIT_DIVISORS = {"mm": 10, "cm/s": 100, "cm/sec": 100}
ECHO_VALVES = ["aortic_stenosis", "aortic_regurg", "mitral_regurg", "tricuspid_regurg"]
ECHO_GRADES = {
    **dict.fromkeys(["none", "no", "trace", "trivial", "physiologic", "minimal"], 0),
    "mild": 1,
    "mod": 2,
    "moderate": 2,
    "severe": 3,
}
ECHO_NUMBER = r"^\s*[<>]?=?\s*(\d*\.?\d+)\s*(?:-\s*(\d*\.?\d+))?\s*%?\s*$"


def _echo_numbers(rows: pd.DataFrame) -> pd.DataFrame:
    """Return a column for each numeric measurement, in cm, m/s, mL, mmHg or per cent, by measurement_id."""
    rows = rows[rows["measurement"].isin(ECHO_RANGES)]
    codes, results = pd.factorize(rows["result"].fillna(""))
    ends = pd.Series(results, dtype="str").str.extract(ECHO_NUMBER).astype(float)
    values = pd.Series(ends.mean(axis=1).to_numpy()[codes], index=rows.index)
    values = values / rows["unit"].str.lower().map(ECHO_UNIT_DIVISORS).astype(float).fillna(1)
    limits = pd.DataFrame(ECHO_RANGES, index=["low", "high"]).T.loc[rows["measurement"]].set_axis(rows.index)
    values = values.where(values.between(limits["low"], limits["high"]))
    means = values.groupby([rows["measurement_id"], rows["measurement"]]).mean()
    # Rounding keeps a mean such as that of 1.1 and 1.3 from falling just beside a threshold.
    return means.round(9).unstack().reindex(columns=list(ECHO_RANGES))


def _echo_grades(rows: pd.DataFrame) -> pd.DataFrame:
    """Return a column for each valve lesion, from 0 to 3, by measurement_id."""
    rows = rows[rows["measurement"].isin(ECHO_VALVES)]
    codes, results = pd.factorize(rows["result"].fillna(""))
    words = pd.Series(results, dtype="str").str.lower().str.findall(rf"\b(?:{'|'.join(ECHO_GRADES)})\b")
    grades = pd.Series([ECHO_GRADES[found[0]] if found else None for found in words], dtype=float).to_numpy()[codes]
    worst = pd.Series(grades, index=rows.index).groupby([rows["measurement_id"], rows["measurement"]]).max()
    return worst.unstack().reindex(columns=ECHO_VALVES)


def read_all_echos() -> pd.DataFrame:
    """Return a row for each study of any type, in the order of patient, time and measurement_id.

    The columns are subject_id, measurement_id, echo_time, test_type, lvef, lvef_method ("biplane", "3d" or "visual"),
    visual_lvef, tr_gradient, the other names of `ECHO_RANGES` but lvef_upper, and those of `ECHO_VALVES`.
    """
    rows = read_table(
        "mimic-iv-echo/structured-measurement.csv.gz",
        "subject_id measurement_id",
        texts="measurement_datetime test_type measurement result unit",
    )
    echos = rows[["subject_id", "measurement_id", "measurement_datetime", "test_type"]].drop_duplicates(
        "measurement_id"
    )
    echos.insert(2, "echo_time", pd.to_datetime(echos.pop("measurement_datetime"), format="ISO8601").dt.as_unit("us"))
    echos = echos.dropna(subset="echo_time").join(
        _echo_numbers(rows).join(_echo_grades(rows), how="outer"), on="measurement_id"
    )
    visual = (echos["lvef"] + echos.pop("lvef_upper").fillna(echos["lvef"])) / 2
    methods = pd.DataFrame({"biplane": echos["biplane_lvef"], "3d": echos["lvef_3d"], "visual": visual})
    echos = echos.assign(
        lvef=methods.bfill(axis=1).iloc[:, 0],
        lvef_method=methods.dropna(how="all").notna().idxmax(axis=1),
        visual_lvef=visual,
        tr_gradient=echos["tr_mmhg"].fillna(4 * echos["tr_velocity"] ** 2),
    )
    return echos.sort_values(["subject_id", "echo_time", "measurement_id"], ignore_index=True)


def read_resting_echos() -> pd.DataFrame:
    """Return the rows of `read_all_echos` that are resting transthoracic studies."""
    echos = read_all_echos()
    return echos[echos["test_type"].str.lower() == "tte"].reset_index(drop=True)


def read_lvef() -> pd.DataFrame:
    """Return the resting studies that have an LVEF: subject_id, measurement_id, echo_time, lvef and lvef_method."""
    echos = read_resting_echos().dropna(subset="lvef", ignore_index=True)
    return echos[["subject_id", "measurement_id", "echo_time", "lvef", "lvef_method"]]


def read_imaged_echos() -> pd.DataFrame:
    """Return the studies that have clips: subject_id, study_id, measurement_id (it can be missing) and echo_time."""
    studies = read_table(
        "mimic-iv-echo/echo-study-list.csv",
        "subject_id study_id measurement_id",
        times="study_datetime measurement_datetime",
    )
    studies = studies.assign(
        measurement_id=studies["measurement_id"].astype("Int64"),
        echo_time=studies["measurement_datetime"].fillna(studies["study_datetime"]),
    )
    studies = studies[["subject_id", "study_id", "measurement_id", "echo_time"]]
    return studies.sort_values(["subject_id", "echo_time", "study_id"], ignore_index=True)
