"""Predicts a low or falling LVEF on a later echocardiogram, from what was known at an ECG or a chest X-ray."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import pandas as pd

from ..program_parts.ecg import read_ecg_measurements, read_ecg_records, read_ecg_statements
from ..program_parts.ecg_signal import measure_ecg_signals
from ..program_parts.echo import read_lvef, read_resting_echos
from ..program_parts.ehr import age_at, assign_admission, read_admissions, read_patients
from ..program_parts.ehr_clinic import read_clinic_values
from ..program_parts.ehr_drugs import read_doses
from ..program_parts.ehr_labs import read_labs
from ..program_parts.known_by_then import chest_reports, unhemolyzed_potassium
from ..program_parts.models import in_test_set
from ..program_parts.prediction_rows import (
    LABEL_DELAY_HOURS,
    flag_rows,
    hours_earlier,
    is_billed,
    known_events,
    known_results,
    latest_echo_with_lvef,
    latest_filed_summary,
    latest_result,
    latest_study,
    status_score,
    summary_by_row,
    write_prediction,
)
from ..program_parts.windows import ONE_HOUR, pick_first, rows_in_window
from ..program_parts.xray import xray_frontal_images, xray_labels, xray_splits
from ..program_parts.xray_pixels import xray_measurements
from ..program_parts.xray_text import xray_interpret

WHOLE_DAY = pd.Timedelta(days=1)


@dataclass(frozen=True)
class Design:
    build: Callable[[], pd.DataFrame]
    """A function of this module that returns the cohort, with its outcome and features, and any split of its own."""
    key: str
    evidence: tuple[str, ...]
    features: tuple[str, ...]
    penalty: float


def machine_ecgs() -> pd.DataFrame:
    ecgs = read_ecg_measurements().merge(read_ecg_statements())
    return ecgs.assign(prediction_time=ecgs["ecg_time"])


def later_echos(rows: pd.DataFrame, days: float) -> pd.DataFrame:
    anchors = rows[["subject_id", "prediction_time"]].assign(row=rows.index)
    return rows_in_window(anchors, read_lvef(), "echo_time", "prediction_time", (0, 24 * days), inclusive="right")


def with_next_echo(rows: pd.DataFrame, days: float) -> pd.DataFrame:
    """Return the rows that have a next echocardiogram within these days, with its id and LVEF."""
    first = pick_first(later_echos(rows, days), "row", "echo_time", "measurement_id").set_index("row")
    names = {"measurement_id": "next_measurement_id", "lvef": "next_lvef"}
    return rows.join(first[list(names)].rename(columns=names), how="inner")


def first_of_patient(rows: pd.DataFrame) -> pd.DataFrame:
    return pick_first(rows, "subject_id", "prediction_time", "study_id")


def spaced_apart(rows: pd.DataFrame, days: int, tie: str) -> pd.DataFrame:
    kept = []
    last_kept: dict[int, pd.Timestamp] = {}
    for row in rows.sort_values(["prediction_time", tie])[["subject_id", "prediction_time"]].itertuples():
        if row.subject_id not in last_kept or row.prediction_time - last_kept[row.subject_id] >= days * WHOLE_DAY:
            kept.append(row.Index)
            last_kept[row.subject_id] = row.prediction_time
    return rows.loc[kept]


def latest_measured(known: pd.DataFrame, name: str, time: str = "ecg_time", tie: str = "study_id") -> pd.Series:
    return latest_study(known.dropna(subset=name), time, tie)[name]


def incident_low_ef() -> pd.DataFrame:
    ecgs = machine_ecgs()
    earlier = known_events(ecgs, read_lvef(), "echo_time")
    is_at_risk = ~flag_rows(ecgs, earlier[earlier["lvef"] <= 40])
    rows = first_of_patient(with_next_echo(ecgs[is_at_risk & (ecgs["rhythm"] != "paced")], 30))
    since = hours_earlier(rows, 365 * 24)
    return rows.assign(
        outcome=rows["next_lvef"] <= 40,
        age=age_at(rows, "prediction_time"),
        qtc_ms=rows["qtc_fridericia_ms"],
        has_block=rows["bundle_branch_block"] != "none",
        nt_probnp=latest_result(known_results(rows, read_labs("nt_probnp"), "nt_probnp", since)),
        has_heart_failure=is_billed(rows, "heart_failure"),
    )


def matched_to_echos() -> pd.DataFrame:
    ecgs = machine_ecgs()
    pairs = later_echos(ecgs[~ecgs["has_quality_warning"]], 180)
    matches: dict[int, int] = {}
    served = set()
    # The ECGs are in order of time, so the highest row is the latest.
    for pair in pairs.sort_values(["echo_time", "measurement_id", "row"], ascending=[True, True, False]).itertuples():
        if pair.measurement_id not in served and pair.row not in matches:
            matches[pair.row] = pair.measurement_id
            served.add(pair.measurement_id)
    rows = ecgs.loc[list(matches)].assign(next_measurement_id=list(matches.values()))
    rows["next_lvef"] = rows["next_measurement_id"].map(read_lvef().set_index("measurement_id")["lvef"])
    known = known_events(rows, ecgs.drop(columns="prediction_time"), "ecg_time")
    age = known["prediction_time"] - known["ecg_time"]
    year = known[age <= 365 * WHOLE_DAY].assign(value=known["rhythm"].isin(["fibrillation", "flutter"]))
    return rows.assign(
        outcome=rows["next_lvef"] < 50,
        qrs_change_ms=rows["qrs_ms"] - latest_measured(known[age >= 30 * WHOLE_DAY], "qrs_ms"),
        qrs_t_angle=((rows["qrs_axis"] - rows["t_axis"] + 180) % 360 - 180).abs(),
        arrhythmia_share=summary_by_row(year, "mean"),
        known_lvef=latest_echo_with_lvef(rows)["lvef"],
    )


def between_two_echos() -> pd.DataFrame:
    ecgs = machine_ecgs()
    baseline = latest_echo_with_lvef(ecgs)
    rows = ecgs.assign(
        baseline_measurement_id=baseline["measurement_id"], since=baseline["echo_time"], known_lvef=baseline["lvef"]
    )
    rows["days_since_echo"] = (rows["prediction_time"] - rows["since"]) / WHOLE_DAY
    rows = rows[(rows["days_since_echo"] >= 14) & (rows["known_lvef"] >= 30)]
    rows = with_next_echo(pick_first(rows, "baseline_measurement_id", "prediction_time", "study_id"), 365)
    doses = known_events(rows, read_doses("furosemide"), "given", rows["since"])
    days = summary_by_row(doses.assign(value=doses["given"].dt.normalize()), "nunique")
    return rows.assign(
        outcome=(rows["known_lvef"] - rows["next_lvef"]).round(6) >= 5,
        troponin=summary_by_row(known_results(rows, read_labs("troponin"), "troponin", rows["since"]), "max"),
        furosemide_days=days.reindex(rows.index, fill_value=0),
    )


def admission_film() -> pd.DataFrame:
    films = xray_labels().merge(xray_frontal_images()[["study_id", "view"]])
    films = assign_admission(films, "study_time").merge(read_admissions().drop(columns="subject_id"), on="hadm_id")
    rows = pick_first(films, "hadm_id", "study_time", "study_id")
    rows["prediction_time"] = rows["study_time"] + LABEL_DELAY_HOURS * ONE_HOUR
    rows = rows[~flag_rows(rows, known_events(rows, read_lvef(), "echo_time", rows["arrival"]))]
    later = later_echos(rows, float("inf"))
    later = later[later["echo_time"] <= rows["end"].reindex(later["row"]).to_numpy() + 30 * WHOLE_DAY]
    rows = rows.assign(lowest_lvef=summary_by_row(later, "min", "lvef")).dropna(subset="lowest_lvef")
    labs, doses = read_labs("sodium", "urea"), known_events(rows, read_doses("furosemide"), "given", rows["arrival"])
    return rows.assign(
        outcome=rows["lowest_lvef"] < 50,
        cardiomegaly=status_score(rows["cardiomegaly"]),
        edema=status_score(rows["edema"]),
        is_ap=rows["view"] == "AP",
        furosemide_doses=doses.groupby("row").size().reindex(rows.index, fill_value=0),
        sodium=latest_result(known_results(rows, labs, "sodium", rows["arrival"])),
        urea=summary_by_row(known_results(rows, labs, "urea", rows["arrival"]), "max"),
    )


def outpatient_strip() -> pd.DataFrame:
    ecgs = assign_admission(read_ecg_records(), "ecg_time")
    ecgs = ecgs[ecgs["hadm_id"].isna()].assign(prediction_time=ecgs["ecg_time"])
    rows = measure_ecg_signals(first_of_patient(with_next_echo(ecgs, 365)))
    visits = read_clinic_values("systolic_pressure", "weight_kg")
    visits = visits.groupby(["subject_id", "measure", "date"], as_index=False)["value"].mean()
    known = known_events(rows, visits.assign(available=visits["date"] + WHOLE_DAY), "date")
    return rows.assign(
        outcome=rows["next_lvef"] < 50,
        unpaced_beats=rows["beat_count"] - rows["paced_count"],
        **{
            name: latest_study(known[known["measure"] == name], "date", "value")["value"]
            for name in ("systolic_pressure", "weight_kg")
        },
        known_lvef=latest_echo_with_lvef(rows)["lvef"],
    )


def heart_on_the_film() -> pd.DataFrame:
    films = xray_frontal_images()
    rows = xray_measurements(first_of_patient(with_next_echo(films.assign(prediction_time=films["image_time"]), 180)))
    ecgs = read_ecg_measurements().merge(read_ecg_statements())
    known = known_events(rows, ecgs[ecgs["rhythm"] != "paced"], "ecg_time", hours_earlier(rows, 730 * 24))
    return rows.assign(
        outcome=rows["next_lvef"] <= 40,
        is_ap=rows["view"] == "AP",
        qrs_ms=latest_measured(known, "qrs_ms"),
        known_lvef=latest_echo_with_lvef(rows)["lvef"],
    )


def after_discharge() -> pd.DataFrame:
    ecgs = assign_admission(machine_ecgs(), "ecg_time")
    is_recent = flag_rows(ecgs, known_events(ecgs, read_admissions(), "end", hours_earlier(ecgs, 365 * 24)))
    rows = first_of_patient(with_next_echo(ecgs[is_recent & ecgs["hadm_id"].isna()], 730))
    summary = latest_filed_summary(rows)
    return rows.assign(
        outcome=rows["next_lvef"] < 50,
        summary_note_id=summary["note_id"],
        has_heart_failure=summary["heart_failure"],
        nyha_class=summary["nyha_class"],
        quoted_lvef=summary["lvef"],
        pack_years=summary["pack_years"].mask(summary["smoking"] == "never", 0),
        qtc_ms=rows["qtc_bazett_ms"],
    )


def low_ef_or_death() -> pd.DataFrame:
    ecgs = assign_admission(machine_ecgs(), "ecg_time").merge(
        read_admissions().drop(columns="subject_id"), on="hadm_id"
    )
    rows = pick_first(ecgs, "hadm_id", "ecg_time", "study_id")
    rows["prediction_time"] = rows["ecg_time"] + 2 * ONE_HOUR
    is_low = latest_echo_with_lvef(rows)["lvef"].reindex(rows.index) < 50
    rows = spaced_apart(rows[~is_low & ~rows["is_elective"] & (rows["prediction_time"] < rows["end"])], 365, "study_id")
    deaths = read_patients().set_index("subject_id")["dod"].reindex(rows["subject_id"]).set_axis(rows.index)
    rows["dies"] = deaths - rows["prediction_time"].dt.normalize() <= 365 * WHOLE_DAY
    rows["lowest_lvef"] = summary_by_row(later_echos(rows, 365), "min", "lvef")
    rows = rows[rows["dies"] | rows["lowest_lvef"].notna()]
    return rows.assign(
        outcome=rows["dies"] | (rows["lowest_lvef"] < 50),
        age=age_at(rows, "prediction_time"),
        troponin=summary_by_row(known_results(rows, read_labs("troponin"), "troponin", rows["arrival"]), "max"),
        potassium=latest_result(known_events(rows, unhemolyzed_potassium(), "drawn", rows["arrival"])),
        has_coronary_disease=is_billed(rows, "coronary_disease"),
    )


def when_report_is_filed() -> pd.DataFrame:
    reports = chest_reports().dropna(subset="storetime")
    rows = spaced_apart(with_next_echo(reports.assign(prediction_time=reports["storetime"]), 90), 180, "note_id")
    is_amended = rows["addendum_storetime"] <= rows["prediction_time"]
    rows = xray_interpret(rows.assign(addendum=rows["addendum"].where(is_amended, "")))
    ecgs = known_events(rows, read_ecg_statements(), "ecg_time")
    is_wide = (ecgs["bundle_branch_block"] == "left") | (ecgs["rhythm"] == "paced")
    return rows.assign(
        outcome=rows["next_lvef"] <= 40,
        **{name: status_score(rows[name]) for name in ("cardiomegaly", "edema", "effusion")},
        has_dyssynchrony=flag_rows(rows, ecgs[is_wide]),
        lvef_nadir=summary_by_row(known_events(rows, read_lvef(), "echo_time"), "min", "lvef"),
    )


def persistent_low_ef() -> pd.DataFrame:
    films = xray_labels().merge(xray_labels("negbio")[["study_id", "is_labelled", "cardiomegaly"]], on="study_id")
    films = films[films["is_labelled_x"] & films["is_labelled_y"]].merge(xray_splits())
    films["prediction_time"] = films["study_time"] + LABEL_DELAY_HOURS * ONE_HOUR
    ecgs = known_events(films, read_ecg_measurements(), "ecg_time", hours_earlier(films, 90 * 24))
    films["qrs_ms"] = latest_measured(ecgs, "qrs_ms")
    rows = first_of_patient(with_next_echo(films.dropna(subset="qrs_ms"), 730))
    echos = known_events(rows, read_resting_echos(), "echo_time")
    return rows.assign(
        is_test=rows["split"] != "train",
        outcome=summary_by_row(later_echos(rows, 730), "max", "lvef") < 50,
        cardiomegaly=(status_score(rows["cardiomegaly_x"]) + status_score(rows["cardiomegaly_y"])) / 2,
        **{
            name: latest_measured(echos, name, "echo_time", "measurement_id")
            for name in ("lvedd", "la_dimen", "mitral_regurg")
        },
    )


def analyse(design: Design) -> None:
    rows = design.build()
    rows["is_test"] = rows.get("is_test", in_test_set(rows["subject_id"]))
    write_prediction(rows, [design.key], design.evidence, design.features, design.penalty)
