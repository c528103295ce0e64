"""Estimates how the QRS duration and bundle branch block are associated with a patient's survival."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..program_parts.discharge_medications import read_discharge_medications
from ..program_parts.discharge_notes import (
    DISCHARGE_FACT_TYPES,
    discharge_facts_of,
    read_discharge_facts,
    read_discharge_notes,
)
from ..program_parts.ecg import read_ecg_measurements, read_ecg_records, read_ecg_statements
from ..program_parts.ecg_signal import measure_ecg_signals
from ..program_parts.echo import read_lvef, read_resting_echos
from ..program_parts.ehr import age_at, assign_admission, read_admissions, read_follow_up, read_patients
from ..program_parts.ehr_clinic import read_clinic_values
from ..program_parts.ehr_drugs import read_doses
from ..program_parts.ehr_labs import read_labs
from ..program_parts.files import write_results
from ..program_parts.models import (
    TooFewCases,
    cumulative_incidence,
    fit_cox,
    fit_poisson,
    inverse_probability_weights,
    kaplan_meier,
)
from ..program_parts.survival_rows import (
    ONE_DAY,
    calendar_days,
    coded_admissions,
    cut_periods,
    discordant_pairs,
    is_diagnosis_known,
    join_periods,
    lab_records,
    latest_known,
    study_records,
)
from ..program_parts.windows import pick_first, pick_nearest, rows_between, rows_in_window
from ..program_parts.xray import xray_labels

Results = tuple[pd.DataFrame, pd.DataFrame, dict[str, float]]
ONE_TICK = pd.Timedelta(microseconds=1)


@dataclass(frozen=True)
class Design:
    run: Callable[[], Results]
    """A function of this module that returns the cohort, the rows of the analysis and the answer."""
    cohort_columns: tuple[str, ...]
    table_columns: tuple[str, ...]


def usable_ecgs() -> pd.DataFrame:
    ecgs = read_ecg_measurements().merge(read_ecg_statements())
    return ecgs[(ecgs["rhythm"] != "paced") & ~ecgs["has_quality_warning"] & ecgs["qrs_ms"].notna()]


def first_ecgs(ecgs: pd.DataFrame) -> pd.DataFrame:
    return pick_first(ecgs, "subject_id", "ecg_time", "study_id")


def followed(patients: pd.DataFrame, time_zero: str, limit: int) -> pd.DataFrame:
    """Return the patients who are followed beyond day 0, with their age, sex, days and death."""
    rows = patients.merge(read_follow_up()).merge(read_patients()[["subject_id", "sex"]])
    rows["time_zero"] = rows[time_zero]
    days = calendar_days(rows["time_zero"], rows["follow_up_end"])
    rows["death"] = rows["death_date"].notna() & (days <= limit)
    rows = rows.assign(days=days.clip(upper=limit), age=age_at(rows, "time_zero"), male=rows["sex"] == "M")
    return rows[days > 0].reset_index(drop=True)


def effect(fit: pd.DataFrame, term: str, unit: float = 1, name: str = "log_hazard_ratio") -> dict[str, float]:
    return {name: unit * fit.loc[term, "estimate"], "standard_error": unit * fit.loc[term, "se"]}


def counts(rows: pd.DataFrame) -> dict[str, float]:
    return {"patients": rows["subject_id"].nunique(), "deaths": rows["death"].sum()}


def lvef_records() -> pd.DataFrame:
    return study_records(read_lvef().round({"lvef": 6}), "echo_time", "lvef")


def delayed_entry() -> Results:
    rows = followed(first_ecgs(usable_ecgs()), "ecg_time", 1825)
    rows = rows.join(read_admissions().groupby("subject_id")["arrival"].min(), on="subject_id")
    rows["entry_day"] = calendar_days(rows["time_zero"], rows["arrival"]).clip(lower=0)
    rows = rows[rows["days"] > rows["entry_day"]]
    rows["heart_failure"] = is_diagnosis_known(rows, "time_zero", "heart_failure")
    creatinine = latest_known(rows, "time_zero", lab_records("creatinine"), rows["time_zero"] - 365 * ONE_DAY)
    rows["high_creatinine"] = creatinine >= 1.3
    covariates = ["qrs_ms", "age", "male", "heart_failure", "high_creatinine"]
    return (
        rows,
        rows,
        counts(rows) | effect(fit_cox(rows, "days", "death", covariates, entry="entry_day"), "qrs_ms", 10),
    )


def updated_qrs() -> Results:
    ecgs = usable_ecgs()
    rows = followed(first_ecgs(ecgs), "ecg_time", 1825)
    rows["start"] = rows["time_zero"].dt.normalize()
    rows["stop"] = rows["start"] + rows["days"] * ONE_DAY
    ecgs = ecgs.assign(date=ecgs["ecg_time"].dt.normalize(), expiry=lambda ecgs: ecgs["date"] + 365 * ONE_DAY)
    ends = read_admissions().assign(date=lambda admissions: admissions["end"].dt.normalize())
    periods = cut_periods(rows, "subject_id", (ecgs, "date"), (ecgs, "expiry"), (ends, "date"))
    periods["eve"] = periods["start"] + ONE_DAY - ONE_TICK
    widths = study_records(ecgs, "ecg_time", "qrs_ms")
    periods["qrs_ms"] = latest_known(periods, "eve", widths, periods["start"] - 364 * ONE_DAY)
    periods["heart_failure"] = is_diagnosis_known(periods, "eve", "heart_failure")
    variables = ["qrs_ms", "heart_failure", "age"]
    periods = join_periods(periods.dropna(subset="qrs_ms"), "subject_id", variables)
    periods["death"] = periods["stop"] == periods["death_date"]
    for name in ("start", "stop"):
        periods[f"{name}_day"] = calendar_days(periods["time_zero"], periods[name])
    fit = fit_cox(periods, "stop_day", "death", variables, entry="start_day")
    return rows, periods, counts(periods) | {"periods": len(periods)} | effect(fit, "qrs_ms", 10)


def block_with_low_lvef() -> Results:
    ecgs, lvefs = read_ecg_statements(), lvef_records()
    tracings = study_records(ecgs, "ecg_time", "study_id")
    moments = pd.concat([lvefs, tracings], ignore_index=True)[["subject_id", "taken"]]
    oldest = moments["taken"] - 365 * ONE_DAY
    moments["lvef"] = latest_known(moments, "taken", lvefs, oldest)
    moments["study_id"] = latest_known(moments, "taken", tracings, oldest)
    moments = moments.dropna().astype({"study_id": "int64"}).merge(ecgs)
    eligible = moments[(moments["lvef"] < 50) & (moments["rhythm"] != "paced")]
    rows = followed(pick_first(eligible, "subject_id", "taken", "study_id"), "taken", 1095)
    paced = rows[["subject_id", "time_zero"]].merge(ecgs[ecgs["rhythm"] == "paced"])
    paced["day"] = calendar_days(paced["time_zero"], paced["ecg_time"])
    pacing_day = rows["subject_id"].map(paced[paced["day"] > 0].groupby("subject_id")["day"].min())
    rows["death"] &= ~(pacing_day < rows["days"])
    rows["days"] = np.fmin(rows["days"], pacing_day)
    rows["left_block"] = rows["bundle_branch_block"] == "left"
    survival = {
        name: kaplan_meier(own["days"], own["death"], 540)
        for name, own in [("survival_with", rows[rows["left_block"]]), ("survival_without", rows[~rows["left_block"]])]
    }
    fit = fit_cox(rows, "days", "death", ["left_block", "lvef", "age"])
    return rows, rows, counts(rows) | survival | effect(fit, "left_block")


def noted_heart_failure(rows: pd.DataFrame) -> pd.Series:
    """Return whether a summary, as it stood at each patient's time zero, affirms heart failure."""
    notes = read_discharge_notes().merge(rows[["subject_id", "time_zero"]])
    notes = notes[notes["storetime"] <= notes["time_zero"]]
    notes = notes[notes["hadm_id"].isin(notes.loc[notes["note_type"] == "DS", "hadm_id"])]
    facts = pd.DataFrame(map(discharge_facts_of, notes["text"]), notes.index, list(DISCHARGE_FACT_TYPES))
    verdicts = facts["heart_failure"].astype(float).groupby([notes["subject_id"], notes["hadm_id"]]).last()
    return rows["subject_id"].isin(verdicts[verdicts == 1].index.get_level_values("subject_id"))


def incident_heart_failure() -> Results:
    rows = followed(
        first_ecgs(usable_ecgs()).assign(day_30=lambda ecgs: ecgs["ecg_time"] + 30 * ONE_DAY), "day_30", 1095
    )
    rows = assign_admission(rows, "time_zero")
    low_lvef = latest_known(rows, "time_zero", lvef_records().query("value < 40")).notna()
    is_prevalent = is_diagnosis_known(rows, "time_zero", "heart_failure") | noted_heart_failure(rows) | low_lvef
    rows = rows[rows["hadm_id"].isna() & ~is_prevalent]
    later = coded_admissions("heart_failure").merge(rows[["subject_id", "time_zero"]]).query("arrival > time_zero")
    rows = rows.join(later.groupby("subject_id")["arrival"].min(), on="subject_id")
    onset = calendar_days(rows["time_zero"], rows["arrival"])
    rows["admitted"] = onset <= rows["days"]
    rows["outcome"] = np.select([rows["admitted"], rows["death"]], ["heart_failure", "died"], "censored")
    rows["days"] = np.fmin(rows["days"], onset)
    is_long = rows["qrs_ms"] >= 100
    incidences = {
        name: cumulative_incidence(own["days"], own["admitted"], own["death"], 730)
        for name, own in [("incidence_long", rows[is_long]), ("incidence_short", rows[~is_long])]
    }
    return rows, rows, {"patients": len(rows), "events": rows["admitted"].sum()} | incidences


def after_discharge() -> Results:
    ecgs = assign_admission(usable_ecgs(), "ecg_time").dropna(subset="hadm_id").drop_duplicates("hadm_id", keep="last")
    admissions = read_admissions().query("not died").merge(ecgs)
    admissions = admissions.merge(read_discharge_facts(admissions["hadm_id"]))
    rows = pick_first(admissions, "subject_id", "admittime", "hadm_id")
    rows = followed(rows[rows["code_status"] != "comfort"], "end", 730)
    drugs = read_discharge_medications(rows["hadm_id"])
    rows["beta_blocker"] = rows["hadm_id"].isin(drugs.loc[drugs["drug"].isin(["metoprolol", "carvedilol"]), "hadm_id"])
    rows["ever_smoked"] = rows["smoking"].map({"never": 0, "former": 1, "current": 1}).astype(float)
    rows["wide"] = rows["qrs_ms"] >= 120
    fit = fit_cox(rows, "days", "death", ["wide", "age", "beta_blocker", "ever_smoked"], ties="breslow")
    return rows, rows, counts(rows) | effect(fit, "wide")


def presenting_waveform() -> Results:
    admissions = read_admissions().query("not is_elective")[["subject_id", "arrival"]]
    rows = first_ecgs(rows_in_window(admissions, read_ecg_measurements(), "ecg_time", "arrival", (0, 12)))
    rows = measure_ecg_signals(followed(rows, "ecg_time", 1095).merge(read_ecg_records()))
    rows = rows[(rows["paced_count"] == 0) & (rows["unusable_leads"] == 0)]
    potassium = read_labs("potassium").query("not is_hemolyzed")
    nearest = pick_nearest(rows_in_window(rows, potassium, "drawn", "time_zero", (-6, 6)), "subject_id", "labevent_id")
    rows["potassium"] = rows["subject_id"].map(nearest.set_index("subject_id")["value"])
    rows["dominant_beats"] = rows["beat_count"] - rows["ectopic_count"]
    fit = fit_cox(rows, "days", "death", ["qrs_ms", "age", "dominant_beats", "potassium"])
    return rows, rows, counts(rows) | {"with_ectopy": (rows["ectopic_count"] > 0).sum()} | effect(fit, "qrs_ms", 10)


def nested_case_control() -> Results:
    ecgs = usable_ecgs()
    rows = followed(first_ecgs(ecgs), "ecg_time", 1095).sort_values("subject_id", ignore_index=True)
    rows["low_lvef"] = latest_known(rows, "time_zero", lvef_records(), rows["time_zero"] - 730 * ONE_DAY) < 50
    stratum = rows.groupby(["male", "low_lvef"]).ngroup().to_numpy()
    days, died, age = (rows[name].to_numpy() for name in ("days", "death", "age"))
    members, is_free = [], np.ones(len(rows), bool)
    for case in rows[died].sort_values(["days", "subject_id"]).index:
        gap = np.abs(age - age[case])
        is_at_risk = (days > days[case]) | ((days == days[case]) & ~died)
        candidates = np.flatnonzero(is_free & is_at_risk & (stratum == stratum[case]) & (gap <= 5))
        if len(candidates):
            members += [case, candidates[gap[candidates].argmin()]]
            is_free[members[-1]] = False
    table = rows.loc[members, ["subject_id", "time_zero"]].reset_index(drop=True)
    cases = rows.loc[np.repeat(members[::2], 2)].reset_index(drop=True)
    table["case_subject_id"] = cases["subject_id"]
    table["eve"] = table["time_zero"].dt.normalize() + cases["days"] * ONE_DAY - ONE_TICK
    table["study_id"] = latest_known(table, "eve", study_records(ecgs, "ecg_time", "study_id"))
    table = table.merge(ecgs, how="left")
    table["block"] = table["bundle_branch_block"] != "none"
    answer = discordant_pairs(table["block"][::2], table["block"][1::2])
    names = "pairs", "case_only", "control_only", "log_odds_ratio"
    return rows, table, dict(zip(names, (len(table) // 2, *answer), strict=True))


def qrs_change() -> Results:
    ecgs = usable_ecgs()
    potassium = rows_in_window(ecgs, read_labs("potassium").query("not is_hemolyzed"), "drawn", "ecg_time", (-12, 12))
    potassium = pick_nearest(potassium, "study_id", "labevent_id")
    dosed = rows_in_window(ecgs, read_doses("amiodarone"), "given", "ecg_time", (-72, 0))
    ecgs = ecgs[~ecgs["study_id"].isin([*potassium.loc[potassium["value"] > 5, "study_id"], *dosed["study_id"]])]
    earlier = ecgs[["subject_id", "study_id", "ecg_time", "qrs_ms"]]
    pairs = rows_in_window(ecgs, earlier, "ecg_time", "ecg_time", (-1095 * 24, -90 * 24))
    pairs = pairs.sort_values(["ecg_time", "study_id", "ecg_time_row", "study_id_row"], ascending=[1, 1, 0, 0])
    rows = followed(pairs.drop_duplicates("subject_id"), "ecg_time", 1095)
    rows = rows.rename(columns={"study_id_row": "earlier_study_id", "qrs_ms_row": "earlier_qrs_ms"})
    rows["change_ms"] = rows["qrs_ms"] - rows["earlier_qrs_ms"]
    fit = fit_cox(rows, "days", "death", ["change_ms", "earlier_qrs_ms", "age"])
    return rows, rows, counts(rows) | effect(fit, "change_ms", 10)


def spells_at_home() -> Results:
    spells = read_admissions().merge(read_follow_up())
    spells = spells.join(spells.groupby("subject_id")[["arrival", "is_elective"]].shift(-1).add_prefix("next_"))
    spells = spells[~spells["died"] & ~(spells["next_arrival"] <= spells["end"] + ONE_DAY)]
    oldest = spells["end"] - 730 * ONE_DAY
    spells["qrs_ms"] = latest_known(spells, "end", study_records(usable_ecgs(), "ecg_time", "qrs_ms"), oldest)
    films = xray_labels()
    films = study_records(films[films["cardiomegaly"].isin(["present", "absent"])], "study_time", "cardiomegaly")
    spells["cardiomegaly"] = latest_known(spells, "end", films, oldest) == "present"
    back, dead = (calendar_days(spells["end"], spells[name]) for name in ("next_arrival", "death_date"))
    spells["days"] = np.fmin(np.fmin(back, dead), 365)
    spells["event"] = (dead == spells["days"]) | ((back == spells["days"]) & spells["next_is_elective"].eq(False))
    spells = spells[spells["qrs_ms"].notna() & (spells["days"] > 0)]
    spells["age"] = age_at(spells, "end")
    fit = fit_poisson(spells, "event", ["qrs_ms", "age", "cardiomegaly"], exposure="days", cluster="subject_id")
    cohort = spells.groupby("subject_id").size().reset_index(name="spells")
    answer = {"patients": len(cohort), "events": spells["event"].sum(), "days_at_risk": spells["days"].sum()}
    return cohort, spells, answer | effect(fit, "qrs_ms", 10, "log_rate_ratio")


def restricted_mean(rows: pd.DataFrame, limit: int) -> float:
    """Return the area under the weighted Kaplan-Meier curve from day 0 to the limit."""
    if not (rows["days"] >= limit).any():
        raise TooFewCases("nobody is followed for that long")
    leaving = np.bincount(rows["days"], rows["weight"])
    deaths = np.bincount(rows["days"], rows["weight"] * rows["death"])
    return float(np.cumprod(1 - deaths / np.cumsum(leaving[::-1])[::-1])[:limit].sum())


def weighted_restricted_mean() -> Results:
    echos = read_resting_echos().dropna(subset=["septal_thickness", "lvedd"])
    widths = study_records(usable_ecgs(), "ecg_time", "qrs_ms")
    echos["qrs_ms"] = latest_known(echos, "echo_time", widths, echos["echo_time"] - 365 * ONE_DAY)
    rows = pick_first(echos.dropna(subset="qrs_ms"), "subject_id", "echo_time", "measurement_id")
    rows = followed(rows, "echo_time", 730)
    rows["eve"] = rows["time_zero"].dt.normalize() - ONE_DAY
    rows["first_date"] = rows["eve"] - 729 * ONE_DAY
    pressures = rows_between(rows, read_clinic_values("systolic_pressure"), "date", "first_date", "eve")
    daily = pressures.groupby(["subject_id", "date"])["value"].mean()
    rows["systolic"] = rows["subject_id"].map(daily.groupby("subject_id").mean())
    rows["prolonged"] = rows["qrs_ms"] >= 110
    rows["weight"] = inverse_probability_weights(rows, "prolonged", ["age", "septal_thickness", "lvedd", "systolic"])
    weighted = rows.dropna(subset="weight")
    means = {
        "mean_days_prolonged": restricted_mean(weighted[weighted["prolonged"]], 730),
        "mean_days_normal": restricted_mean(weighted[~weighted["prolonged"]], 730),
    }
    return rows, rows, counts(rows) | means


def analyse(design: Design) -> None:
    cohort, table, answer = design.run()
    write_results(answer, cohort=cohort[list(design.cohort_columns)], table=table[list(design.table_columns)])
