"""Computes prognostic features from ECGs, echocardiograms and X-ray labels, as known at each row's prediction time."""

from __future__ import annotations

import pandas as pd

from .ecg import read_ecg_measurements, read_ecg_statements
from .echo import read_resting_echos
from .prognosis import days_back, known_since, latest_values, zero_if_none
from .xray import xray_labels


def latest_ecg_values(rows: pd.DataFrame, start: pd.Series, *measures: str) -> dict[str, pd.Series]:
    ecgs = read_ecg_measurements().merge(read_ecg_statements()).query("rhythm != 'paced'")
    latest = latest_values(known_since(rows, ecgs, "ecg_time", start), "ecg_time", "study_id")
    return {measure: latest[measure] for measure in measures}


def fibrillation_onsets(rows: pd.DataFrame) -> dict[str, pd.Series]:
    """Return the number of runs of fibrillation, each of which only an ECG in sinus rhythm ends."""
    ecgs = read_ecg_statements().query("rhythm == 'sinus' or (rhythm == 'fibrillation' and not is_hedged)")
    ecgs = known_since(rows, ecgs, "ecg_time").sort_values(["ecg_time", "study_id"])
    is_onset = (ecgs["rhythm"] == "fibrillation") & (ecgs.groupby("row")["rhythm"].shift() != "fibrillation")
    return {"fibrillation_episodes": zero_if_none(rows, is_onset.groupby(ecgs["row"]).sum())}


def latest_echo_values(rows: pd.DataFrame, *measures: str) -> dict[str, pd.Series]:
    echos = known_since(rows, read_resting_echos(), "echo_time", days_back(rows, 730))
    latest = latest_values(echos, "echo_time", "measurement_id")
    return {measure: latest[measure] for measure in measures}


def film_congestion(rows: pd.DataFrame, start: pd.Series) -> dict[str, pd.Series]:
    films = known_since(rows, xray_labels().query("is_labelled"), "study_time", start)
    is_congested = (films["edema"] == "present") | (films["pleural_effusion"] == "present")
    definite = films.assign(edema=films["edema"].map({"present": 1.0, "absent": 0.0}))
    return {
        "film_edema": latest_values(definite, "study_time", "study_id")["edema"],
        "congested_share": is_congested.groupby(films["row"]).mean(),
    }
