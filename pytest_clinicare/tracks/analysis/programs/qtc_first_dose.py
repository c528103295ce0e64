"""Aligns the doses that start a QT-prolonging drug with the ECGs before and after them."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..program_parts.discharge_medications import read_discharge_medications
from ..program_parts.discharge_notes import read_discharge_summaries
from ..program_parts.ecg import read_ecg_measurements, read_ecg_records, read_ecg_statements, read_ecgs_fit_for_qt
from ..program_parts.ecg_signal import measure_ecg_signals
from ..program_parts.echo import read_lvef
from ..program_parts.ehr import age_at, read_admissions, read_patients
from ..program_parts.ehr_drugs import read_doses, read_orders
from ..program_parts.ehr_labs import read_labs
from ..program_parts.files import write_results
from ..program_parts.known_by_then import (
    billed_admissions,
    chest_report_known_by,
    count_for,
    labs_known_by,
    latest_of,
    unhemolyzed_potassium,
    value_for,
)
from ..program_parts.windows import ONE_HOUR, pick_first, pick_last, pick_nearest, rows_between, rows_in_window

QT_DRUGS = ("amiodarone", "azithromycin", "haloperidol", "levofloxacin", "ondansetron", "quetiapine")
YEAR_HOURS = 365 * 24


@dataclass(frozen=True)
class Design:
    align: Callable[[], pd.DataFrame]
    """A function of this module that returns the index doses, each with its ECGs."""
    columns: tuple[str, ...]
    """Those of pairs.csv, besides emar_id."""
    measure: str
    """The column whose mean is in the answer."""


def doses_of(*drugs: str) -> pd.DataFrame:
    """Return the doses in order, each with the arrival and the end of its admission."""
    doses = read_doses(*drugs).rename(columns={"given": "dose_time"})
    doses = doses.merge(read_admissions()[["hadm_id", "arrival", "end"]], how="left")
    return doses.sort_values(["dose_time", "drug", "emar_id"], ignore_index=True)


def first_doses(doses: pd.DataFrame, per: str = "hadm_id") -> pd.DataFrame:
    return doses.dropna(subset="hadm_id").drop_duplicates(per)


def exposures(doses: pd.DataFrame) -> pd.DataFrame:
    return doses[["subject_id"]].assign(exposed=doses["dose_time"], exposure=doses["drug"])


def washed_out(index: pd.DataFrame, doses: pd.DataFrame, hours: float) -> pd.DataFrame:
    earlier = rows_in_window(index, exposures(doses), "exposed", "dose_time", (-hours, 0), inclusive="left")
    return index[~index["emar_id"].isin(earlier["emar_id"])]


def off_drug(ecgs: pd.DataFrame, doses: pd.DataFrame, hours: float) -> pd.DataFrame:
    recent = rows_in_window(ecgs, exposures(doses), "exposed", "ecg_time", (-hours, 0), inclusive="left")
    return ecgs[~ecgs["study_id"].isin(recent["study_id"])]


def readable_ecgs(formula: str = "fridericia") -> pd.DataFrame:
    ecgs = read_ecg_measurements().merge(read_ecg_statements())
    ecgs["qtc"] = ecgs[f"qtc_{formula}_ms"]
    return ecgs[ecgs["qtc"].notna() & (ecgs["rhythm"] != "paced")]


def ecgs_before(index: pd.DataFrame, ecgs: pd.DataFrame, hours: float, anchor: str = "dose_time") -> pd.DataFrame:
    return rows_in_window(index, ecgs, "ecg_time", anchor, (-hours, 0), inclusive="left")


def ecgs_after(index: pd.DataFrame, ecgs: pd.DataFrame, hours: float) -> pd.DataFrame:
    later = rows_in_window(index, ecgs, "ecg_time", "dose_time", (0, hours), inclusive="right")
    return later[later["ecg_time"] <= later["end"]]


def first_ecg(pairs: pd.DataFrame) -> pd.DataFrame:
    return pick_first(pairs, "emar_id", "ecg_time", "study_id")


def last_ecg(pairs: pd.DataFrame) -> pd.DataFrame:
    return latest_of(pairs, "emar_id", "ecg_time", "study_id")


def with_ecgs(index: pd.DataFrame, names: str = "qtc", **sides: pd.DataFrame) -> pd.DataFrame:
    """Return the doses with the id, the time and these columns of the ECG that was picked for each side."""
    index = index.copy()
    for side, picked in sides.items():
        for name in ["study_id", "ecg_time", *names.split()]:
            index[f"{side}_{name}"] = value_for(index, picked, "emar_id", name)
    if "after_qtc" in index:
        index["qtc_change"] = index["after_qtc"] - index["before_qtc"]
    return index


def known_result(index: pd.DataFrame, labs: pd.DataFrame, hours: float) -> pd.Series:
    known = labs_known_by(index, labs, "dose_time", hours)
    return value_for(index, pick_last(known, "emar_id", "drawn", "labevent_id"), "emar_id", "value")


def known_lvef(index: pd.DataFrame) -> pd.Series:
    echos = rows_in_window(index, read_lvef(), "echo_time", "dose_time", (-YEAR_HOURS, 0))
    return value_for(index, latest_of(echos, "emar_id", "echo_time", "measurement_id"), "emar_id", "lvef")


def courses(doses: pd.DataFrame, per: list[str], gap_hours: float) -> pd.DataFrame:
    """Return the first dose of each course that starts in an admission, with its last_dose_time and doses."""
    ordered = doses.sort_values([*per, "dose_time", "drug", "emar_id"])
    gap = ordered.groupby(per)["dose_time"].diff()
    is_start = ~(gap <= gap_hours * ONE_HOUR)
    times = ordered.groupby(is_start.cumsum())["dose_time"]
    starts = ordered.assign(last_dose_time=times.transform("max"), doses=times.transform("size"))[is_start]
    return starts.dropna(subset="hadm_id")


def after_washout() -> pd.DataFrame:
    doses, ecgs = doses_of(*QT_DRUGS), readable_ecgs()
    index, ecgs = washed_out(first_doses(doses), doses, 30 * 24), ecgs[~ecgs["has_quality_warning"]]
    after = ecgs_after(index, ecgs, 72).query("hours >= 1")
    index = with_ecgs(index, before=last_ecg(ecgs_before(index, ecgs, 7 * 24)), after=first_ecg(after))
    return index.assign(
        potassium=known_result(index, unhemolyzed_potassium(), 48),
        magnesium=known_result(index, read_labs("magnesium"), 48),
    )


def peak_of_each_course() -> pd.DataFrame:
    doses, ecgs = doses_of(*QT_DRUGS), readable_ecgs("bazett")
    index = courses(doses, ["subject_id", "drug"], 36)
    others = rows_in_window(index, exposures(doses), "exposed", "dose_time", (0, np.inf), inclusive="right")
    others = pick_first(others[others["exposure"] != others["drug"]], "emar_id", "exposed", "exposure")
    index = index.assign(
        worn_off=index["last_dose_time"] + 24 * ONE_HOUR, switched=value_for(index, others, "emar_id", "exposed")
    )
    index["watch_end"] = index[["worn_off", "switched", "end"]].min(axis=1)
    watched = rows_between(index, ecgs, "ecg_time", "dose_time", "watch_end", inclusive="right")
    peaks = watched.assign(rounded=watched["qtc"].round(6))
    peaks = peaks.sort_values(["rounded", "ecg_time", "study_id"], ascending=[False, True, True])
    before = last_ecg(ecgs_before(index, off_drug(ecgs, doses, 72), YEAR_HOURS))
    index = with_ecgs(index, before=before, after=peaks.drop_duplicates("emar_id"))
    return index.assign(watched_ecgs=count_for(index, watched, "emar_id"))


def second_drug_added() -> pd.DataFrame:
    doses, ecgs = doses_of(*QT_DRUGS), readable_ecgs()
    recent = rows_in_window(doses, exposures(doses), "exposed", "dose_time", (-48, 0), inclusive="left")
    is_same = recent["exposure"] == recent["drug"]
    is_added = doses["emar_id"].isin(recent.loc[~is_same, "emar_id"])
    index = first_doses(doses[is_added & ~doses["emar_id"].isin(recent.loc[is_same, "emar_id"])])
    partner = pick_last(recent[~is_same], "emar_id", "exposed", "exposure")
    index = index.assign(partner=value_for(index, partner, "emar_id", "exposure"))
    active = rows_in_window(ecgs, exposures(doses), "exposed", "ecg_time", (-48, 0), inclusive="left")
    ecgs = ecgs.assign(drugs=count_for(ecgs, active.drop_duplicates(["study_id", "exposure"]), "study_id"))
    before = last_ecg(ecgs_before(index, ecgs[ecgs["drugs"] <= 1], YEAR_HOURS))
    index = with_ecgs(index, "qtc drugs", before=before, after=first_ecg(ecgs_after(index, ecgs, 96)))
    diuretics = rows_in_window(index, exposures(doses_of("furosemide")), "exposed", "dose_time", (-48, 0))
    return index.assign(
        furosemide_doses=count_for(index, diuretics, "emar_id"),
        potassium=known_result(index, unhemolyzed_potassium(), 24),
    )


def new_amiodarone() -> pd.DataFrame:
    doses, ecgs = doses_of("amiodarone"), readable_ecgs()
    index = washed_out(first_doses(doses), doses, 90 * 24)
    lists = read_discharge_summaries().merge(read_admissions()[["hadm_id", "end"]])
    lists = lists[lists["subject_id"].isin(index["subject_id"])]
    taken = read_discharge_medications(lists["hadm_id"]).query("drug == 'amiodarone'")
    lists = lists[["subject_id"]].assign(
        left=lists["end"], listed_id=lists["hadm_id"], is_listed=lists["hadm_id"].isin(taken["hadm_id"])
    )
    earlier = rows_in_window(index, lists, "left", "arrival", (-np.inf, 0), inclusive="left")
    latest = latest_of(earlier, "emar_id", "left", "listed_id")
    index = index[~index["emar_id"].isin(latest.loc[latest["is_listed"], "emar_id"])]
    after = ecgs_after(index, ecgs, np.inf)
    after = pick_nearest(after.assign(hours=(after["hours"] - 24).round(9)), "emar_id", "study_id")
    index = with_ecgs(index, "qtc rhythm", before=last_ecg(ecgs_before(index, ecgs, 30 * 24)), after=after)
    return index.assign(lvef=known_lvef(index))


def risk_score_at_first_dose() -> pd.DataFrame:
    doses, ecgs = doses_of(*QT_DRUGS, "furosemide"), readable_ecgs("bazett")
    index = first_doses(doses[doses["drug"] != "furosemide"])
    before = last_ecg(ecgs_before(index, ecgs, 30 * 24))
    after = ecgs_after(index, ecgs, 96)
    rise = after["qtc"] - value_for(after, before, "emar_id", "qtc")
    after["is_prolonged"] = (after["qtc"].round(6) >= 500) | (rise.round(6) >= 30)
    is_chosen = after["emar_id"].isin(after.loc[after["is_prolonged"], "emar_id"])
    picked = pd.concat([first_ecg(after[after["is_prolonged"]]), last_ecg(after[~is_chosen])])
    index = with_ecgs(index, before=before, after=picked)
    diuretics = rows_in_window(index, exposures(doses[doses["drug"] == "furosemide"]), "exposed", "dose_time", (-24, 0))
    troponins = labs_known_by(index, read_labs("troponin"), "dose_time", 72).query("value >= 0.1")
    points = [
        (1, age_at(index, "dose_time") >= 68),
        (1, value_for(index, read_patients(), "subject_id", "sex") == "F"),
        (1, index["emar_id"].isin(diuretics["emar_id"])),
        (2, known_result(index, read_labs("potassium"), 48) <= 3.5),
        (2, index["before_qtc"].round(6) >= 450),
        (2, index["emar_id"].isin(troponins["emar_id"])),
        (3, known_lvef(index).round(6) < 40),
    ]
    return index.assign(score=sum(weight * applies for weight, applies in points))


def antibiotic_at_matched_rates() -> pd.DataFrame:
    doses, ecgs = doses_of("azithromycin", "levofloxacin"), readable_ecgs()
    index = first_doses(doses)
    before = ecgs_before(index, off_drug(ecgs, doses, 7 * 24), YEAR_HOURS)
    pairs = before.merge(ecgs_after(index, ecgs, 96), on=["emar_id", "rhythm"], suffixes=("", "_after"))
    pairs["mismatch"] = (pairs["rr_ms"] - pairs["rr_ms_after"]).abs()
    pairs = pairs.sort_values(
        ["mismatch", "ecg_time", "study_id", "ecg_time_after", "study_id_after"],
        ascending=[True, False, False, True, True],
    ).drop_duplicates("emar_id")
    after = pairs[["emar_id", "study_id_after"]].merge(ecgs, left_on="study_id_after", right_on="study_id")
    reports = chest_report_known_by(index, "emar_id", "dose_time", 72)
    return with_ecgs(index, before=pairs, after=after).assign(
        note_id=value_for(index, reports, "emar_id", "note_id"),
        consolidation=value_for(index, reports, "emar_id", "consolidation").fillna("no_report"),
    )


def waveform_qt_around_order() -> pd.DataFrame:
    doses, ecgs = doses_of(*QT_DRUGS), read_ecgs_fit_for_qt()
    index = first_doses(doses, "subject_id")
    orders = index.merge(read_orders(*QT_DRUGS), on=["hadm_id", "drug"])
    index = index.assign(
        order_time=value_for(index, pick_first(orders, "emar_id", "start", "route"), "emar_id", "start")
    )
    index["decided"] = index[["order_time", "dose_time"]].min(axis=1)
    before = measure_ecg_signals(last_ecg(ecgs_before(index, ecgs, YEAR_HOURS, "decided")))
    after = measure_ecg_signals(first_ecg(ecgs_after(index, ecgs, 96)))
    index = with_ecgs(index, "signal_qt_ms signal_rate", before=before, after=after)
    return index.assign(delay_hours=(index["dose_time"] - index["order_time"]) / ONE_HOUR)


def ectopy_around_first_dose() -> pd.DataFrame:
    doses, records = doses_of("haloperidol", "ondansetron", "quetiapine"), read_ecg_records()
    index = washed_out(first_doses(doses), doses_of(*QT_DRUGS), 72)
    before, after = (
        measure_ecg_signals(near).query("unusable_leads == 0 and paced_count == 0")
        for near in (ecgs_before(index, records, 7 * 24), ecgs_after(index, records, 72))
    )
    index = with_ecgs(index, "beat_count ectopic_count longest_rr_ms", before=last_ecg(before), after=first_ecg(after))
    labs = rows_in_window(index, unhemolyzed_potassium(), "drawn", "after_ecg_time", (-12, 12))
    return index.assign(
        ectopic_change=index["after_ectopic_count"] - index["before_ectopic_count"],
        potassium=value_for(index, pick_nearest(labs, "emar_id", "labevent_id"), "emar_id", "value"),
    )


def dechallenge() -> pd.DataFrame:
    doses, ecgs = doses_of(*QT_DRUGS), readable_ecgs()
    ecgs = ecgs[ecgs["bundle_branch_block"] == "none"]
    index = courses(doses, ["subject_id"], 72)
    next_start = rows_in_window(index, exposures(doses), "exposed", "last_dose_time", (0, np.inf), inclusive="right")
    index["next_start"] = value_for(
        index, pick_first(next_start, "emar_id", "exposed", "exposure"), "emar_id", "exposed"
    )
    index["worn_off"] = index["last_dose_time"] + 24 * ONE_HOUR
    on_drug = rows_between(index, ecgs, "ecg_time", "dose_time", "worn_off", inclusive="right")
    later = rows_in_window(index, ecgs, "ecg_time", "last_dose_time", (72, YEAR_HOURS), inclusive="right")
    later = later[~(later["ecg_time"] > later["next_start"])]
    before = last_ecg(ecgs_before(index, off_drug(ecgs, doses, 72), YEAR_HOURS))
    index = with_ecgs(index, before=before, after=last_ecg(on_drug), recovery=first_ecg(later))
    known = rows_in_window(index, billed_admissions("heart_failure"), "billed", "dose_time", (-np.inf, 0))
    return index.assign(
        recovery_change=index["recovery_qtc"] - index["after_qtc"],
        known_heart_failure=index["emar_id"].isin(known["emar_id"]),
    )


def matched_with_comparators() -> pd.DataFrame:
    doses, ecgs = doses_of(*QT_DRUGS), readable_ecgs()
    others = first_doses(doses_of("furosemide", "heparin", "metoprolol", "vancomycin"))
    index = pd.concat([first_doses(doses), others[~others["hadm_id"].isin(doses["hadm_id"])]], ignore_index=True)
    before = last_ecg(ecgs_before(index, off_drug(ecgs, doses, 72), YEAR_HOURS))
    index = with_ecgs(index, before=before, after=first_ecg(ecgs_after(index, ecgs, 96))).dropna(subset="qtc_change")
    index["sex"] = value_for(index, read_patients(), "subject_id", "sex")
    is_treated = index["drug"].isin(QT_DRUGS)
    treated, free, matches = index[is_treated].sort_values("hadm_id"), index[~is_treated], {}
    for case in treated.itertuples():
        able = free[(free["sex"] == case.sex) & (free["subject_id"] != case.subject_id)]
        able = able.assign(distance=(able["before_qtc"] - case.before_qtc).abs().round(6)).query("distance <= 15")
        if len(able):
            matches[case.emar_id] = able.sort_values(["distance", "hadm_id"])["hadm_id"].iloc[0]
            free = free[free["hadm_id"] != matches[case.emar_id]]
    treated["control_hadm_id"] = treated["emar_id"].map(matches).astype("Int64")
    changes = index[["hadm_id", "qtc_change"]].rename(columns={"hadm_id": "control_hadm_id"})
    treated["control_change"] = value_for(treated, changes, "control_hadm_id", "qtc_change")
    return treated.assign(excess_change=treated["qtc_change"] - treated["control_change"])


def analyse(design: Design) -> None:
    index = design.align()
    write_results(
        {
            "index_doses": len(index),
            "patients": index["subject_id"].nunique(),
            "with_both_ecgs": index[["before_study_id", "after_study_id"]].notna().all(axis=1).sum(),
            f"mean_{design.measure}": index[design.measure].mean(),
        },
        cohort=index[["emar_id", "hadm_id", "drug", "dose_time"]],
        pairs=index[["emar_id", *design.columns]],
    )
