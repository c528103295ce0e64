"""Reads the list of ECGs, and the machine's measurements and statements."""

from __future__ import annotations

import pandas as pd

from .files import read_table

ECG_MACHINE_TABLE = "mimic-iv-ecg/machine_measurements.csv"
ECG_REPORT_COLUMNS = [f"report_{line}" for line in range(18)]
# In rising order of precedence.
ECG_RHYTHM_PATTERNS = {
    "sinus": r"sinus (?:rhythm|tachy|brady|arrhythmia)",
    "flutter": r"(?:atrial )?flutter",
    "fibrillation": r"(?:atrial fib|\ba[-. ]?fib)",
    "paced": r"(?:pacing|paced|pacemaker(?! detection))",
}
ECG_HEDGE = r"(?:possible|probable|cannot rule out) "


def read_ecg_records() -> pd.DataFrame:
    """Return subject_id, study_id, ecg_time and path of each ECG, in the order of patient, time and study_id."""
    records = read_table("mimic-iv-ecg/record_list.csv", "subject_id study_id", times="ecg_time", texts="path")
    return records.sort_values(["subject_id", "ecg_time", "study_id"], ignore_index=True)


def read_ecg_measurements() -> pd.DataFrame:
    """Return each ECG's rate, intervals and axes by the machine, in the order of patient, time and study_id."""
    numbers = "rr_interval p_onset p_end qrs_onset qrs_end t_end p_axis qrs_axis t_axis"
    table = read_table(ECG_MACHINE_TABLE, f"subject_id study_id {numbers}", times="ecg_time")
    stored = table[numbers.split()].astype(float)
    measured = stored.where(stored.abs() < 29999)
    spans = pd.DataFrame(
        {
            "rr_ms": measured["rr_interval"],
            "p_ms": measured["p_end"] - measured["p_onset"],
            "pr_ms": measured["qrs_onset"] - measured["p_onset"],
            "qrs_ms": measured["qrs_end"] - measured["qrs_onset"],
            "qt_ms": measured["t_end"] - measured["qrs_onset"],
        }
    )
    spans = spans.where(spans > 0)
    rr_seconds = spans["rr_ms"] / 1000
    ecgs = pd.concat([table[["subject_id", "study_id", "ecg_time"]], spans, measured.filter(like="_axis")], axis=1)
    return ecgs.assign(
        heart_rate=60_000 / spans["rr_ms"],
        qtc_bazett_ms=spans["qt_ms"] / rr_seconds**0.5,
        qtc_fridericia_ms=spans["qt_ms"] / rr_seconds ** (1 / 3),
    ).sort_values(["subject_id", "ecg_time", "study_id"], ignore_index=True)


def read_ecg_statements() -> pd.DataFrame:
    """Return what the machine states of each ECG, in the order of patient, time and study_id."""
    table = read_table(ECG_MACHINE_TABLE, "subject_id study_id", times="ecg_time", texts=" ".join(ECG_REPORT_COLUMNS))
    lines = table[ECG_REPORT_COLUMNS].stack().dropna().droplevel(1).astype("str")
    lines = lines.str.lower()  # Some carts write in capitals.
    lines = lines.str.replace(r"has replaced.*", "", regex=True)
    lines = lines[~lines.str.contains("no longer")]
    ecgs = table[["subject_id", "study_id", "ecg_time"]].assign(
        rhythm="other", is_hedged=False, bundle_branch_block="none"
    )

    def states(pattern: str, among: pd.Series = lines) -> pd.Series:
        return table.index.isin(among.index[among.str.contains(pattern)])

    for rhythm, pattern in ECG_RHYTHM_PATTERNS.items():
        ecgs.loc[states(pattern), ["rhythm", "is_hedged"]] = [rhythm, False]
        ecgs.loc[states(ECG_HEDGE + pattern), "is_hedged"] = True
    complete = lines.str.replace(r"incomplete \w+", "", regex=True)
    for side in ("right", "left"):
        ecgs.loc[states(rf"{side} bundle.branch block|\b{side[0]}bbb", complete), "bundle_branch_block"] = side
    ecgs["has_quality_warning"] = states("data quality")
    return ecgs.sort_values(["subject_id", "ecg_time", "study_id"], ignore_index=True)


def read_ecgs_fit_for_qt() -> pd.DataFrame:
    """Return the records that the machine reads as sinus rhythm at 90 a minute or less, where a T wave ends clearly."""
    records, measurements, statements = read_ecg_records(), read_ecg_measurements(), read_ecg_statements()
    is_slow = records["study_id"].isin(measurements.loc[measurements["heart_rate"] <= 90, "study_id"])
    is_sinus = records["study_id"].isin(statements.loc[statements["rhythm"] == "sinus", "study_id"])
    return records[is_slow & is_sinus].reset_index(drop=True)
