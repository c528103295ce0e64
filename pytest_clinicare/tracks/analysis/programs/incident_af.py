"""Labels patients by when and how atrial fibrillation first appears, and by what follows."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import pandas as pd

from ..program_parts.cohort_evidence import (
    ONE_DAY,
    admissions_coded,
    count_labels,
    describe_patients,
    first_true,
    latest_row,
    with_columns,
)
from ..program_parts.discharge_medications import read_discharge_medications
from ..program_parts.discharge_notes import read_discharge_facts, read_discharge_notes, read_discharge_summaries
from ..program_parts.ecg import read_ecg_records, read_ecg_statements
from ..program_parts.ecg_signal import measure_ecg_signals
from ..program_parts.echo import read_resting_echos
from ..program_parts.ehr import (
    age_at,
    assign_admission,
    read_admissions,
    read_follow_up,
    read_icu_stays,
    read_patients,
)
from ..program_parts.ehr_drugs import has_dose_record, read_doses
from ..program_parts.ehr_icu import read_vasopressor_episodes
from ..program_parts.ehr_labs import read_labs
from ..program_parts.files import write_results
from ..program_parts.models import cumulative_incidence
from ..program_parts.windows import merge_periods, pick_first, pick_last, pick_nearest, rows_between, rows_in_window

STROKE_RISK_POINTS = {"hypertension": 1, "diabetes": 1, "coronary_disease": 1, "stroke": 2}
ANTICOAGULANTS = ("apixaban", "warfarin")


@dataclass(frozen=True)
class Design:
    label: Callable[[], pd.DataFrame]
    """A function of this module that returns the cohort's patients, each with an `entry`, a `label` and evidence."""
    labels: tuple[str, ...]
    evidence: tuple[str, ...]
    estimate: Callable[[pd.DataFrame], float] | None = None
    """A function of this module that gives one more number of the answer, which has its name."""


def ecgs_in(*rhythms: str, hedged: bool = False) -> pd.DataFrame:
    ecgs = read_ecg_statements()
    return ecgs[ecgs["rhythm"].isin(rhythms) & (hedged | ~ecgs["is_hedged"])]


def af_records(*sources: str) -> pd.DataFrame:
    """Return subject_id, hadm_id, source, record_id and time of the records of fibrillation, in their order."""
    found = []
    if "ecg" in sources:
        ecgs = assign_admission(ecgs_in("fibrillation"), "ecg_time")
        found.append(ecgs.assign(source="ecg", record_id=ecgs["study_id"], time=ecgs["ecg_time"]))
    if "code" in sources:
        coded = admissions_coded("atrial_fibrillation")
        found.append(coded.assign(source="code", record_id=coded["hadm_id"], time=coded["end"]))
    if "summary" in sources:
        notes = read_discharge_notes()
        notes = notes[(notes["note_type"] == "DS") & notes["text"].str.contains(r"(?i)atrial\s+fibrillation")]
        found.append(notes.assign(source="summary", record_id=notes["hadm_id"], time=notes["storetime"]))
    records = pd.concat([each.sort_values("record_id") for each in found]).astype({"hadm_id": float})
    return records[["subject_id", "hadm_id", "source", "record_id", "time"]].sort_values(
        "time", kind="stable", ignore_index=True
    )


def with_first_record(cohort: pd.DataFrame, records: pd.DataFrame) -> pd.DataFrame:
    return with_columns(cohort, records.drop_duplicates("subject_id"), "subject_id", "source", "record_id", "time")


def first_time(cohort: pd.DataFrame, rows: pd.DataFrame, time: str) -> pd.Series:
    """Return the earliest `time` among the rows of each row's patient."""
    return rows.groupby("subject_id")[time].min().reindex(cohort["subject_id"]).set_axis(cohort.index)


def contacts() -> pd.DataFrame:
    arrivals, ecgs = read_admissions(), read_ecg_statements()
    both = [arrivals.assign(start=arrivals["arrival"]), ecgs.assign(start=ecgs["ecg_time"])]
    return pd.concat(both, ignore_index=True)[["subject_id", "start"]]


def anticoagulated(hadm_ids: pd.Series) -> pd.Series:
    medications = read_discharge_medications(hadm_ids.dropna())
    return hadm_ids.isin(medications.loc[medications["drug"].isin(ANTICOAGULANTS), "hadm_id"])


def after_sinus_rhythm() -> pd.DataFrame:
    cohort = assign_admission(ecgs_in("sinus").drop_duplicates("subject_id"), "ecg_time").merge(read_follow_up())
    cohort = with_first_record(cohort.assign(entry=cohort["ecg_time"]), af_records("ecg", "code"))
    suspected = first_time(cohort, ecgs_in("fibrillation", "flutter", hedged=True), "ecg_time")
    is_prevalent = (cohort["time"] <= cohort["entry"]) | (suspected <= cohort["entry"])
    is_prevalent |= cohort["hadm_id"].isin(admissions_coded("atrial_fibrillation")["hadm_id"])
    is_followed = cohort["entry"].dt.normalize() < cohort["follow_up_end"]
    cohort = cohort[~is_prevalent & is_followed & (age_at(cohort, "entry") >= 45)]
    onset = cohort["time"].dt.normalize()
    is_incident = onset <= cohort["follow_up_end"]
    return cohort.assign(
        label=first_true("censored", incident=is_incident, died=cohort["death_date"].notna()),
        source=cohort["source"].where(is_incident),
        record_id=cohort["record_id"].where(is_incident),
        days=(onset.where(is_incident, cohort["follow_up_end"]) - cohort["entry"].dt.normalize()) / ONE_DAY,
    )


def two_year_risk(cohort: pd.DataFrame) -> float:
    return cumulative_incidence(cohort["days"], cohort["label"] == "incident", cohort["label"] == "died", 730)


def confirmation_of(records: list[Any]) -> dict[str, Any]:
    for record in records:
        for earlier in records:
            if 7 <= (record.time - earlier.time) / ONE_DAY <= 365 and earlier.hadm_id != record.hadm_id:
                return {"onset": earlier.time, "confirmed_at": record.time, "confirmed_by": record.source}
    return {"onset": pd.NaT, "confirmed_at": pd.NaT, "confirmed_by": None}


def confirmed_after_washout() -> pd.DataFrame:
    cohort = contacts().groupby("subject_id", as_index=False)["start"].agg(["min", "max"])
    records = af_records("ecg", "code", "summary")
    cohort = with_first_record(cohort.assign(entry=cohort["min"] + 180 * ONE_DAY), records)
    cohort = cohort[(cohort["max"] > cohort["entry"]) & ~(cohort["time"] <= cohort["entry"])]
    cohort = cohort.merge(describe_patients(records, confirmation_of), how="left")
    return cohort.assign(
        label=first_true("no_record", confirmed=cohort["onset"].notna(), unconfirmed=cohort["time"].notna())
    )


def new_in_icu() -> pd.DataFrame:
    cohort = read_icu_stays().drop_duplicates("subject_id").merge(read_admissions())
    cohort = cohort.assign(entry=cohort["intime"], stop=cohort["end"].clip(upper=cohort["intime"] + 7 * ONE_DAY))
    ecgs, doses = ecgs_in("fibrillation", "flutter", hedged=True), read_doses("amiodarone")
    history = {"time": af_records("code", "summary"), "ecg_time": ecgs, "given": doses}
    known = pd.concat([first_time(cohort, rows, time) for time, rows in history.items()], axis=1).min(axis=1)
    cohort = cohort[has_dose_record(cohort) & ~(known < cohort["entry"])]
    shown = pick_first(rows_between(cohort, ecgs, "ecg_time", "entry", "stop"), "subject_id", "ecg_time", "study_id")
    cohort = with_columns(cohort, shown, "subject_id", "study_id", "ecg_time")
    cohort["first_dose"] = first_time(cohort, rows_between(cohort, doses, "given", "entry", "stop"), "given")
    cohort["moment"] = cohort[["ecg_time", "first_dose"]].min(axis=1).fillna(cohort["entry"] + ONE_DAY / 2)
    labs = rows_in_window(cohort, read_labs("potassium"), "drawn", "moment", (-24, 0))
    labs = labs[(labs["available"] <= labs["moment"]) & ~labs["is_hemolyzed"]]
    cohort = with_columns(
        cohort, pick_last(labs, "subject_id", "drawn", "labevent_id"), "subject_id", potassium="value"
    )
    pressors = cohort[["subject_id", "moment"]].merge(read_vasopressor_episodes())
    running = pressors[pressors["moment"].between(pressors["start"], pressors["end"])]
    is_shown, is_treated = cohort["study_id"].notna(), cohort["first_dose"].notna()
    is_coded = cohort["hadm_id"].isin(admissions_coded("atrial_fibrillation", "atrial_flutter")["hadm_id"])
    return cohort.assign(
        on_vasopressor=cohort["subject_id"].isin(running["subject_id"]),
        label=first_true(
            "no_record", both=is_shown & is_treated, ecg_only=is_shown, drug_only=is_treated, code_only=is_coded
        ),
    )


def pattern_of(ecgs: list[Any]) -> dict[str, Any] | None:
    episodes: list[list[Any]] = []
    is_open, conversions = False, []
    for ecg in ecgs:
        if ecg.rhythm == "sinus":
            if is_open and not ecg.is_hedged:
                is_open = False
                conversions.append(ecg.study_id)
        elif is_open and ecg.ecg_time - episodes[-1][-1] <= 365 * ONE_DAY:
            episodes[-1].append(ecg.ecg_time)
        elif is_open := (ecg.rhythm == "fibrillation" and not ecg.is_hedged):
            episodes.append([ecg.ecg_time])
    if not episodes:
        return None
    longest = max(times[-1] - times[0] for times in episodes) / ONE_DAY
    return {
        "entry": episodes[0][0],
        "episodes": len(episodes),
        "longest_days": longest,
        "conversions": len(conversions),
    }


def patterns() -> pd.DataFrame:
    ecgs = ecgs_in("sinus", "fibrillation", "flutter", hedged=True)
    cohort = describe_patients(ecgs[~ecgs["has_quality_warning"]], pattern_of)
    cohort = cohort[~(first_time(cohort, af_records("code"), "time") < cohort["entry"] - 30 * ONE_DAY)]
    echos = read_resting_echos().dropna(subset="la_vol")
    near = rows_in_window(cohort, echos, "echo_time", "entry", (-180 * 24, 180 * 24))
    return with_columns(cohort, pick_nearest(near, "subject_id", "measurement_id"), "subject_id", "la_vol").assign(
        label=first_true(
            "single",
            persistent=cohort["longest_days"] > 7,
            recurrent=cohort["episodes"] > 1,
            terminated=cohort["conversions"] > 0,
        )
    )


def recurrence() -> pd.DataFrame:
    sinus, arrhythmic = ecgs_in("sinus"), ecgs_in("fibrillation", "flutter")
    converted = sinus[sinus["ecg_time"] > first_time(sinus, af_records("ecg", "code"), "time")]
    cohort = converted.drop_duplicates("subject_id").rename(columns={"ecg_time": "entry"})[["subject_id", "entry"]]
    admitted = admissions_coded("atrial_fibrillation", "atrial_flutter", principal=True)
    events = [
        arrhythmic.assign(source="ecg", record_id=arrhythmic["study_id"], time=arrhythmic["ecg_time"]),
        admitted.assign(source="admission", record_id=admitted["hadm_id"], time=admitted["arrival"]),
    ]
    after = rows_in_window(cohort, pd.concat(events), "time", "entry", (0, 730 * 24), inclusive="right")
    is_blanked = after["hours"] <= 30 * 24
    cohort = with_first_record(cohort, after[~is_blanked].sort_values(["time", "source", "record_id"]))
    cohort["stop"] = cohort["time"].fillna(cohort["entry"] + 730 * ONE_DAY)
    doses = rows_between(cohort, read_doses("amiodarone", "metoprolol"), "given", "entry", "stop", inclusive="left")
    dates = doses["given"].dt.normalize().groupby(doses["subject_id"]).nunique()
    checks = rows_in_window(cohort, sinus, "ecg_time", "entry", (30 * 24, 730 * 24), inclusive="right")
    return cohort.assign(
        treated_days=cohort["subject_id"].map(dates).fillna(0),
        label=first_true(
            "unobserved",
            recurred=cohort["time"].notna(),
            early_only=cohort["subject_id"].isin(after["subject_id"]),
            maintained=cohort["subject_id"].isin(checks["subject_id"]),
        ),
    )


def anticoagulation() -> pd.DataFrame:
    admissions, records = read_admissions(), af_records("ecg", "code", "summary")
    found = records.loc[records["source"] != "summary", "hadm_id"]
    cohort = admissions[admissions["hadm_id"].isin(found)].drop_duplicates("subject_id")
    cohort = cohort[~(first_time(cohort, records, "time") < cohort["arrival"]) & ~cohort["died"]]
    cohort = (
        cohort.merge(read_discharge_facts(cohort["hadm_id"]))
        .merge(read_patients())
        .assign(entry=lambda rows: rows["end"])
    )

    def was_coded(diagnosis: str) -> pd.Series:
        return first_time(cohort, admissions_coded(diagnosis), "end") <= cohort["entry"]

    age = age_at(cohort, "entry")
    score = sum(points * was_coded(diagnosis) for diagnosis, points in STROKE_RISK_POINTS.items())
    score = score + (was_coded("heart_failure") | (cohort["heart_failure"] == 1)) + (age >= 65) + (age >= 75)
    labs = cohort[["hadm_id", "entry"]].merge(read_labs("hemoglobin").dropna(subset="hadm_id"))
    last = pick_last(labs[labs["available"] <= labs["entry"]], "hadm_id", "drawn", "labevent_id")
    cohort = with_columns(cohort, last, "hadm_id", hemoglobin="value")
    bleeds = rows_in_window(cohort, admissions_coded("gi_bleed"), "end", "entry", (-365 * 24, 0))
    return cohort.assign(
        score=score + (cohort["sex"] == "F"),
        label=first_true(
            "untreated",
            treated=anticoagulated(cohort["hadm_id"]),
            low_risk=score < 2,
            bleeding_risk=cohort["subject_id"].isin(bleeds["subject_id"]) | (cohort["hemoglobin"] < 9),
        ),
    )


def around_stroke() -> pd.DataFrame:
    cohort = admissions_coded("stroke", principal=True).drop_duplicates("subject_id").merge(read_follow_up())
    cohort = cohort.assign(entry=cohort["arrival"], horizon=cohort["end"] + 365 * ONE_DAY)
    records = cohort.merge(af_records("ecg", "code", "summary"), on="subject_id", suffixes=("_index", ""))
    timing = first_true(
        "too_late",
        known=records["time"] < records["entry"],
        in_hospital=records["hadm_id"] == records["hadm_id_index"],
        later=(records["time"] > records["end"]) & (records["time"] <= records["horizon"]),
    )
    records = records.assign(label=timing, rank=timing.map({"known": 0, "in_hospital": 1, "later": 2}))
    records = records.dropna(subset="rank").sort_values("rank", kind="stable").drop_duplicates("subject_id")
    cohort = with_columns(with_first_record(cohort, records), records, "subject_id", "label")
    summaries = cohort[["subject_id", "entry"]].merge(read_discharge_summaries()).merge(read_admissions())
    earlier = summaries[(summaries["end"] < summaries["entry"]) & (summaries["storetime"] < summaries["entry"])]
    cohort = with_columns(cohort, latest_row(earlier, "subject_id", "end", "hadm_id"), "subject_id", prior="hadm_id")
    return cohort.assign(
        label=cohort["label"].fillna(first_true("not_found", died=cohort["death_date"] <= cohort["horizon"])),
        was_anticoagulated=anticoagulated(cohort["prior"]).astype(float).where(cohort["prior"].notna()),
    )


def first_tracing() -> pd.DataFrame:
    ecgs = read_ecg_statements().merge(read_ecg_records())
    cohort = ecgs[ecgs["rhythm"] == "fibrillation"].drop_duplicates("subject_id").rename(columns={"ecg_time": "entry"})
    cohort = cohort[~(first_time(cohort, af_records("code"), "time") < cohort["entry"])]
    sinus = rows_in_window(
        cohort[["subject_id", "entry"]],
        ecgs[ecgs["rhythm"] == "sinus"],
        "ecg_time",
        "entry",
        (-730 * 24, 0),
        inclusive="left",
    )
    before = measure_ecg_signals(latest_row(sinus, "subject_id", "ecg_time", "study_id"))
    cohort = with_columns(
        measure_ecg_signals(cohort),
        before,
        "subject_id",
        sinus_study_id="study_id",
        sinus_rmssd_ms="rmssd_ms",
        sinus_ectopics="ectopic_count",
    )
    later = rows_in_window(cohort, af_records("ecg", "code"), "time", "entry", (1, 90 * 24))
    is_ecg = later["source"] == "ecg"
    return cohort.assign(
        is_rapid=cohort["signal_rate"] > 110,
        label=first_true(
            "isolated",
            repeated=cohort["subject_id"].isin(later.loc[is_ecg, "subject_id"]),
            coded=cohort["subject_id"].isin(later["subject_id"]),
        ),
    )


def first_code_checked() -> pd.DataFrame:
    admissions = read_admissions()
    cohort = admissions_coded("atrial_fibrillation").drop_duplicates("subject_id")
    cohort = cohort.assign(entry=cohort["arrival"], stop=cohort["end"] + 30 * ONE_DAY)
    seen = rows_in_window(cohort, contacts(), "start", "entry", (-1095 * 24, -30 * 24))
    cohort = cohort[cohort["subject_id"].isin(seen["subject_id"])]
    earlier = cohort[["subject_id", "entry"]].merge(admissions)
    earlier = earlier[earlier["end"] < earlier["entry"]]
    doses = read_doses("amiodarone", *ANTICOAGULANTS)
    is_treated = anticoagulated(earlier["hadm_id"]) | earlier["hadm_id"].isin(doses["hadm_id"].dropna())
    treated = earlier[is_treated].drop_duplicates("subject_id")
    cohort = with_columns(cohort, treated, "subject_id", treated_hadm_id="hadm_id")
    cohort["recorded"] = first_time(cohort, af_records("ecg", "summary"), "time")
    ecgs = rows_between(cohort, read_ecg_statements(), "ecg_time", "entry", "stop")
    shown = ecgs[(ecgs["rhythm"] == "fibrillation") & ~ecgs["is_hedged"]].drop_duplicates("subject_id")
    cohort = with_columns(cohort, shown, "subject_id", "study_id")
    return cohort.assign(
        label=first_true(
            "no_ecg",
            prevalent=cohort["recorded"] < cohort["entry"],
            pretreated=cohort["treated_hadm_id"].notna(),
            confirmed=cohort["study_id"].notna(),
            not_confirmed=cohort["subject_id"].isin(ecgs["subject_id"]),
        )
    )


def while_under_care() -> pd.DataFrame:
    echos = read_resting_echos()
    cohort = echos.dropna(subset="la_vol").drop_duplicates("subject_id").merge(read_follow_up())
    cohort["entry"] = cohort["echo_time"] + 30 * ONE_DAY
    cohort = with_first_record(cohort, af_records("ecg", "code"))
    visits = pd.concat([contacts(), echos.assign(start=echos["echo_time"])[["subject_id", "start"]]])
    spells = merge_periods(visits.assign(end=visits["start"] + 365 * ONE_DAY), ["subject_id"])
    spells = spells.merge(cohort[["subject_id", "entry"]])
    cohort = with_columns(
        cohort, spells[spells["entry"].between(spells["start"], spells["end"])], "subject_id", lapse="end"
    )
    cohort["last_moment"] = cohort["follow_up_end"] + ONE_DAY
    cohort["exit"] = cohort[["time", "lapse", "last_moment"]].min(axis=1)
    cohort = cohort[cohort["exit"] > cohort["entry"]]
    is_last = cohort["exit"] == cohort["last_moment"]
    return cohort.assign(
        days=(cohort["exit"] - cohort["entry"]) / ONE_DAY,
        label=first_true(
            "lapsed",
            incident=cohort["exit"] == cohort["time"],
            died=is_last & cohort["death_date"].notna(),
            censored=is_last,
        ),
    )


def rate_with_large_atrium(cohort: pd.DataFrame) -> float:
    large = cohort[cohort["la_vol"] >= 60]
    return float(100 * 365.25 * (large["label"] == "incident").sum() / large["days"].sum())


def analyse(design: Design) -> None:
    cohort = design.label()
    estimates = {design.estimate.__name__: design.estimate(cohort)} if design.estimate else {}
    write_results(
        {"patients": len(cohort), **count_labels(cohort, design.labels), **estimates},
        cohort=cohort[["subject_id", "entry"]],
        labels=cohort[["subject_id", "label", *design.evidence]],
    )
