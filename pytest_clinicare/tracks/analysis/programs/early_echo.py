"""Estimates how an early echocardiogram is associated with the outcome of an admission, without immortal time."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..program_parts.discharge_medications import read_discharge_medications
from ..program_parts.discharge_notes import read_discharge_facts
from ..program_parts.ecg import read_ecg_measurements, read_ecg_statements
from ..program_parts.echo import read_lvef, read_resting_echos
from ..program_parts.ehr import age_at, read_admissions, read_follow_up, read_icu_stays, read_patients
from ..program_parts.ehr_drugs import has_dose_record, read_doses
from ..program_parts.ehr_icu import (
    read_support_episodes,
    read_vasopressor_episodes,
    read_vasopressor_rates,
    read_vitals,
)
from ..program_parts.ehr_labs import read_labs
from ..program_parts.files import write_results
from ..program_parts.models import (
    cumulative_incidence,
    fit_cox,
    fit_logistic,
    fit_ols,
    fit_poisson,
    inverse_probability_weights,
)
from ..program_parts.survival_rows import (
    ONE_DAY,
    calendar_days,
    cut_periods,
    discordant_pairs,
    is_diagnosis_known,
    join_periods,
    lab_records,
    latest_known,
    records_known,
    study_records,
)
from ..program_parts.windows import ONE_HOUR, merge_periods, pick_first, rows_between, rows_in_window
from ..program_parts.xray import xray_labels
from ..program_parts.xray_text import xray_interpret, xray_radiology_notes

Results = tuple[pd.DataFrame, pd.DataFrame, dict[str, float]]


@dataclass(frozen=True)
class Design:
    run: Callable[[], Results]
    """A function of this module that returns the cohort, the rows of the analysis and the answer."""
    cohort_columns: tuple[str, ...]
    table_columns: tuple[str, ...]


def unplanned_admissions() -> pd.DataFrame:
    """Return the admissions that are not elective, each with its age and the time of its first echocardiogram."""
    admissions = read_admissions().query("not is_elective")
    echos = rows_between(admissions, read_resting_echos(), "echo_time", "arrival", "end")
    admissions = admissions.join(echos.groupby("hadm_id")["echo_time"].min(), on="hadm_id")
    return admissions.assign(age=age_at(admissions, "arrival")).reset_index(drop=True)


def at_landmark(admissions: pd.DataFrame, origin: str, hours: float) -> pd.DataFrame:
    rows = admissions.assign(landmark=admissions[origin] + hours * ONE_HOUR)
    rows = rows[rows["end"] > rows["landmark"]].reset_index(drop=True)
    return rows.assign(early_echo=rows["echo_time"] <= rows["landmark"])


def death_dates(rows: pd.DataFrame) -> pd.Series:
    return rows[["subject_id"]].join(read_follow_up().set_index("subject_id"), on="subject_id")["death_date"]


def died_within(rows: pd.DataFrame, time: str, days: int) -> pd.Series:
    return calendar_days(rows[time], death_dates(rows)) <= days


def icu_entry(rows: pd.DataFrame) -> pd.Series:
    return rows[["hadm_id"]].join(read_icu_stays().groupby("hadm_id")["intime"].min(), on="hadm_id")["intime"]


def effect(fit: pd.DataFrame, name: str, term: str = "early_echo") -> dict[str, float]:
    return {name: fit.loc[term, "estimate"], "standard_error": fit.loc[term, "se"]}


def counts(rows: pd.DataFrame) -> dict[str, float]:
    return {"admissions": len(rows), "exposed": rows["early_echo"].sum()}


def has_echo_been_done(periods: pd.DataFrame) -> pd.Series:
    return periods["echo_time"] <= periods["start"]


def spaced_landmarks() -> Results:
    rows = at_landmark(unplanned_admissions().query("not is_observation"), "arrival", 48)
    kept = []
    last_day: dict[int, pd.Timestamp] = {}
    for row, patient, day in zip(rows.index, rows["subject_id"], rows["landmark"].dt.normalize(), strict=True):
        if patient not in last_day or day > last_day[patient]:
            kept.append(row)
            last_day[patient] = day + 90 * ONE_DAY
    rows = rows.loc[kept]
    rows["icu"] = icu_entry(rows) <= rows["landmark"]
    rows["heart_failure"] = is_diagnosis_known(rows, "landmark", "heart_failure")
    rows["creatinine"] = latest_known(rows, "landmark", lab_records("creatinine"), rows["arrival"])
    rows["death"] = died_within(rows, "landmark", 90)
    fit = fit_logistic(rows, "death", ["early_echo", "age", "icu", "heart_failure", "creatinine"], cluster="subject_id")
    return rows, rows, counts(rows) | effect(fit, "log_odds_ratio")


def time_varying_hospital_death() -> Results:
    rows = unplanned_admissions().query("end > arrival")
    rows["exit_time"] = rows["end"].clip(upper=rows["arrival"] + 14 * ONE_DAY)
    lactate, episodes = lab_records("lactate"), read_support_episodes()
    cuts = (rows, "echo_time"), (lactate, "known"), (episodes, "start"), (episodes, "end")
    periods = cut_periods(rows.assign(start=rows["arrival"], stop=rows["exit_time"]), "hadm_id", *cuts)
    periods["echo_done"] = has_echo_been_done(periods)
    periods["high_lactate"] = latest_known(periods, "start", lactate, periods["arrival"]) > 2
    during = rows_between(episodes, periods.reset_index(names="row"), "start", "start", "end", inclusive="left")
    periods["ventilated"] = periods.index.isin(during["row"])
    variables = ["echo_done", "high_lactate", "ventilated", "age"]
    periods = join_periods(periods, "hadm_id", variables)
    periods["death"] = periods["stop"] == periods["death_time"]
    hours = {f"{name}_hours": (periods[name] - periods["arrival"]) / ONE_HOUR for name in ("start", "stop")}
    fit = fit_cox(periods.assign(**hours), "stop_hours", "death", variables, entry="start_hours")
    answer = {"periods": len(periods), "deaths": periods["death"].sum()}
    return rows, periods, answer | effect(fit, "log_hazard_ratio", "echo_done")


def weighted_after_diuretic() -> Results:
    admissions = unplanned_admissions()
    doses = rows_in_window(admissions, read_doses("furosemide"), "given", "arrival", (0, 48))
    rows = admissions.join(doses.groupby("hadm_id")["given"].min().rename("time_zero"), on="hadm_id")
    rows = at_landmark(rows[~(rows["echo_time"] <= rows["time_zero"])], "time_zero", 36)
    films = study_records(xray_labels().query("is_labelled"), "study_time", "edema")
    rows["edema"] = latest_known(rows, "time_zero", films, rows["time_zero"] - 3 * ONE_DAY) == "present"
    lvefs = study_records(read_lvef(), "echo_time", "lvef")
    rows["low_lvef"] = latest_known(rows, "time_zero", lvefs, rows["time_zero"] - 730 * ONE_DAY).round(6) < 50
    rows["urea"] = latest_known(rows, "time_zero", lab_records("urea"), rows["arrival"])
    rows["death"] = died_within(rows, "landmark", 365)
    covariates = ["age", "edema", "low_lvef", "urea"]
    rows["weight"] = inverse_probability_weights(rows, "early_echo", covariates, stabilised=True)
    fit = fit_logistic(rows, "death", ["early_echo"], weights="weight")
    return rows, rows, counts(rows) | effect(fit, "log_odds_ratio")


def risk_set_matching() -> Results:
    rows = unplanned_admissions().merge(read_patients()[["subject_id", "sex"]]).sort_values("hadm_id")
    rows = rows.reset_index(drop=True)
    stratum = rows.groupby(["sex", is_diagnosis_known(rows, "arrival", "heart_failure")]).ngroup().to_numpy()
    echo, icu, end = (
        ((times - rows["arrival"]) / ONE_HOUR).fillna(np.inf).to_numpy()
        for times in (rows["echo_time"], icu_entry(rows), rows["end"])
    )
    age, patient, is_free = rows["age"].to_numpy(), rows["subject_id"].to_numpy(), np.ones(len(rows), bool)
    members = []
    for case in np.argsort(echo, kind="stable")[: (echo <= 72).sum()]:
        hour, gap = echo[case], np.abs(age - age[case])
        is_at_risk = (end > hour) & (echo > hour)
        is_alike = (stratum == stratum[case]) & ((icu <= hour) == (icu[case] <= hour)) & (gap <= 3)
        candidates = np.flatnonzero(is_free & is_at_risk & is_alike & (patient != patient[case]))
        if is_free[case] and len(candidates):
            members += [case, candidates[gap[candidates].argmin()]]
            is_free[members[-2:]] = False
    table = rows.loc[members].reset_index(drop=True)
    cases = rows.loc[np.repeat(members[::2], 2)].reset_index(drop=True)
    table["exposed_hadm_id"] = cases["hadm_id"]
    table["index_time"] = table["arrival"] + (cases["echo_time"] - cases["arrival"])
    table["creatinine"] = latest_known(table, "index_time", lab_records("creatinine"), table["arrival"])
    table["death"] = died_within(table, "index_time", 180)
    answer = discordant_pairs(table["death"][::2], table["death"][1::2])
    names = "pairs", "exposed_only", "control_only", "log_odds_ratio"
    return rows, table, dict(zip(names, (len(table) // 2, *answer), strict=True))


def discharge_after_troponin() -> Results:
    rows, troponin = unplanned_admissions(), lab_records("troponin")
    ecgs = read_ecg_measurements().merge(read_ecg_statements()).query("rhythm != 'paced'")
    ecgs = pick_first(rows_between(rows, ecgs, "ecg_time", "arrival", "end"), "hadm_id", "ecg_time", "study_id")
    raised = rows_between(ecgs, troponin[troponin["value"] > 0.01], "taken", "arrival", "end")
    rows = pick_first(raised, "hadm_id", "known", "labevent_id")
    rows["time_zero"] = rows[["known", "ecg_time"]].max(axis=1)
    rows = at_landmark(rows[rows["time_zero"] <= rows["arrival"] + 72 * ONE_HOUR], "time_zero", 24)
    rows["peak_troponin"] = records_known(rows, "landmark", troponin, rows["arrival"]).groupby("row")["value"].max()
    stay = (rows["end"] - rows["landmark"]) / ONE_HOUR
    is_competing = rows["died"] | (rows["discharge_location"] == "HOSPICE")
    rows["hours"] = stay.clip(upper=168)
    rows["outcome"] = np.select([stay > 168, is_competing], ["censored", "competing"], "discharged")
    rows = rows.assign(**{name: rows["outcome"] == name for name in ("discharged", "competing")})
    incidences = {
        name: cumulative_incidence(own["hours"], own["discharged"], own["competing"], 96)
        for name, own in [("with_echo", rows[rows["early_echo"]]), ("without_echo", rows[~rows["early_echo"]])]
    }
    fit = fit_cox(rows, "hours", "discharged", ["early_echo", "age", "heart_rate"])
    return rows, rows, counts(rows) | incidences | effect(fit, "log_hazard_ratio")


def readmission_in_heart_failure() -> Results:
    admissions = read_admissions()
    following = admissions.groupby("subject_id")[["arrival", "is_elective"]].shift(-1).add_prefix("next_")
    rows = at_landmark(unplanned_admissions().query("not died"), "arrival", 48)
    rows = rows.merge(following.assign(hadm_id=admissions["hadm_id"])).merge(read_discharge_facts(rows["hadm_id"]))
    rows = rows[(rows["heart_failure"] == 1) & (rows["code_status"] != "comfort")].reset_index(drop=True)
    drugs = read_discharge_medications(rows["hadm_id"])
    equivalents = drugs["daily_mg"] * drugs["drug"].map({"furosemide": 1, "torsemide": 2}).astype(float)
    rows["loop_mg"] = rows["hadm_id"].map(equivalents.groupby(drugs["hadm_id"]).sum()).fillna(0)
    rows["dnr"] = rows["code_status"] == "dnr"
    back, dead = calendar_days(rows["end"], rows["next_arrival"]), calendar_days(rows["end"], death_dates(rows))
    rows["days"] = np.fmin(np.fmin(back, dead), 90)
    rows["readmitted"] = (back == rows["days"]) & rows["next_is_elective"].eq(False)
    rows["competing"] = (dead == rows["days"]) & (back != rows["days"])
    rows["outcome"] = np.select([rows["readmitted"], rows["competing"]], ["readmitted", "died"], "censored")
    incidences = {
        name: cumulative_incidence(own["days"], own["readmitted"], own["competing"], 90)
        for name, own in [("with_echo", rows[rows["early_echo"]]), ("without_echo", rows[~rows["early_echo"]])]
    }
    fit = fit_cox(rows, "days", "readmitted", ["early_echo", "age", "dnr", "loop_mg"], ties="breslow")
    return rows, rows, counts(rows) | incidences | effect(fit, "log_hazard_ratio")


def sequential_trials() -> Results:
    rows = unplanned_admissions().merge(pd.DataFrame({"trial": [1, 2, 3]}), how="cross")
    rows["time_zero"] = rows["arrival"] + (24 * rows["trial"] - 12) * ONE_HOUR
    rows = at_landmark(rows, "time_zero", 24)
    echos = study_records(read_resting_echos(), "echo_time", "measurement_id")
    rows = rows[latest_known(rows, "time_zero", echos, rows["time_zero"] - 180 * ONE_DAY).isna()]
    rhythms = study_records(read_ecg_statements().query("not has_quality_warning"), "ecg_time", "rhythm")
    rhythm = latest_known(rows, "time_zero", rhythms, rows["time_zero"] - 365 * ONE_DAY)
    rows["atrial_arrhythmia"] = rhythm.isin(["fibrillation", "flutter"])
    for analyte, results in lab_records("hemoglobin", "sodium").groupby("analyte"):
        rows[analyte] = latest_known(rows, "time_zero", results, rows["time_zero"] - 36 * ONE_HOUR)
    rows["death"] = died_within(rows, "landmark", 60)
    covariates = ["early_echo", "trial", "age", "atrial_arrhythmia", "hemoglobin", "sodium"]
    fit = fit_logistic(rows, "death", covariates, cluster="subject_id")
    cohort = rows.groupby("hadm_id").size().reset_index(name="trials")
    answer = {"entries": len(rows), "exposed_entries": rows["early_echo"].sum()}
    return cohort, rows, answer | effect(fit, "log_odds_ratio")


def support_free_hours() -> Results:
    stays = read_icu_stays()[["stay_id", "hadm_id"]]
    pressors = read_vasopressor_episodes().merge(stays)
    rows = unplanned_admissions().join(pressors.groupby("hadm_id")["start"].min().rename("time_zero"), on="hadm_id")
    rows = at_landmark(rows, "time_zero", 24).set_index("hadm_id", drop=False).rename_axis(None)
    rates = read_vasopressor_rates().merge(stays)
    anchors = rows[["hadm_id", "time_zero"]]
    changes = rows_in_window(anchors, rates, "start", "time_zero", (0, 6), by="hadm_id", inclusive="left")
    changes = changes[["hadm_id"]].assign(change=changes["start"]).drop_duplicates()
    running = rows_between(rates, changes, "change", "start", "end", by="hadm_id", inclusive="left")
    totals = running.groupby(["hadm_id", "change"])["norepinephrine_equivalent"].sum()
    rows["peak_dose"] = totals.groupby("hadm_id").max()
    pressures = read_vitals("mean_pressure").merge(stays)
    pressures = rows_in_window(anchors, pressures, "charttime", "time_zero", (0, 6), by="hadm_id", inclusive="left")
    rows["lowest_map"] = pressures.groupby("hadm_id")["value"].min()
    last = rows["landmark"] + 120 * ONE_HOUR
    support = merge_periods(pd.concat([pressors, read_support_episodes().merge(stays)]), ["hadm_id"])
    support = support.merge(rows[["hadm_id", "landmark"]].assign(limit=last.clip(upper=rows["end"])))
    overlap = support[["end", "limit"]].min(axis=1) - support[["start", "landmark"]].max(axis=1)
    supported = (overlap / ONE_HOUR).clip(lower=0).groupby(support["hadm_id"]).sum()
    alive = (rows["death_time"].fillna(last).clip(upper=last) - rows["landmark"]) / ONE_HOUR
    rows["free_hours"] = alive - supported.reindex(rows.index, fill_value=0)
    fit = fit_ols(rows, "free_hours", ["early_echo", "age", "peak_dose", "lowest_map"], hc3=True)
    return rows, rows, counts(rows) | effect(fit, "difference")


def kidney_injury_rate() -> Results:
    creatinine = read_labs("creatinine")[["subject_id", "labevent_id", "drawn", "value"]]
    earlier = rows_in_window(creatinine, creatinine, "drawn", "drawn", (-48, 0), inclusive="left")
    risen = earlier[(earlier["value"] - earlier["value_row"]).round(6) >= 0.3]
    rows = at_landmark(unplanned_admissions(), "arrival", 24)
    rows = rows[has_dose_record(rows) & ~is_diagnosis_known(rows, "arrival", "end_stage_kidney_disease")]
    onsets = rows_between(rows, risen, "drawn", "arrival", "end").groupby("hadm_id")["drawn"].min()
    rows = rows.join(onsets.rename("onset"), on="hadm_id")
    rows = rows[~(rows["onset"] <= rows["landmark"])]
    rows["exit_time"] = rows[["onset", "end"]].min(axis=1).clip(upper=rows["arrival"] + 7 * ONE_DAY)
    doses = read_doses("furosemide").assign(wears_off=lambda doses: doses["given"] + ONE_DAY)
    cuts = (rows, "echo_time"), (doses, "given"), (doses, "wears_off")
    periods = cut_periods(rows.assign(start=rows["landmark"], stop=rows["exit_time"]), "hadm_id", *cuts)
    periods["echo_done"] = has_echo_been_done(periods)
    recent = rows_in_window(periods.reset_index(names="row"), doses, "given", "start", (-24, 0), inclusive="right")
    periods["diuretic"] = periods.index.isin(recent["row"])
    variables = ["echo_done", "diuretic", "age"]
    periods = join_periods(periods, "hadm_id", variables)
    periods["injury"] = periods["stop"] == periods["onset"]
    periods["days"] = (periods["stop"] - periods["start"]) / ONE_DAY
    fit = fit_poisson(periods, "injury", variables, exposure="days")
    answer = {"injuries": periods["injury"].sum(), "days_after_echo": periods.loc[periods["echo_done"], "days"].sum()}
    return rows, periods, answer | effect(fit, "log_rate_ratio", "echo_done")


def home_days_after_congestion() -> Results:
    rows = at_landmark(unplanned_admissions(), "arrival", 36)
    reports = xray_radiology_notes().query("is_chest_xray").drop(columns="hadm_id")
    reports = rows_in_window(rows, reports, "charttime", "arrival", (0, 36))
    rows = pick_first(reports[reports["storetime"] <= reports["landmark"]], "hadm_id", "charttime", "note_id")
    rows["addendum"] = rows["addendum"].where(rows["addendum_storetime"] <= rows["landmark"], "")
    rows = xray_interpret(rows)
    rows = rows[(rows["edema"] == "present") | (rows["effusion"] == "present")]
    rows["has_edema"] = rows["edema"] == "present"
    rows["sodium"] = latest_known(rows, "landmark", lab_records("sodium"), rows["arrival"])
    days = rows[["subject_id", "hadm_id", "landmark"]].assign(death_date=death_dates(rows))
    days = days.merge(pd.DataFrame({"number": range(1, 91)}), how="cross")
    days["date"] = days["landmark"].dt.normalize() + days["number"] * ONE_DAY
    stays = read_admissions()
    stays = stays[["subject_id", "end"]].assign(first_date=stays["arrival"].dt.normalize())
    in_hospital = rows_between(stays, days.reset_index(names="row"), "date", "first_date", "end")
    is_home = ~days.index.isin(in_hospital["row"]) & ~(days["death_date"] <= days["date"])
    rows["home_days"] = rows["hadm_id"].map(is_home.groupby(days["hadm_id"]).sum())
    fit = fit_ols(rows, "home_days", ["early_echo", "age", "has_edema", "sodium"], cluster="subject_id")
    return rows, rows, counts(rows) | effect(fit, "difference")


def analyse(design: Design) -> None:
    cohort, table, answer = design.run()
    write_results(answer, cohort=cohort[list(design.cohort_columns)], table=table[list(design.table_columns)])
