"""Reads the tables of the data package into lists of records in order of time."""

import json
import re
from collections import defaultdict, namedtuple
from datetime import timedelta
from functools import cache
from math import nan
from pathlib import Path

import numpy as np
import pandas as pd

HOUR = timedelta(hours=1)
DAY = timedelta(days=1)
POUND = 0.45359237
Period = namedtuple("Period", "start end value", defaults=[1])

ANALYTES = {
    "creatinine": [50912, 52024, 52546],
    "lactate": [50813, 52442],
    "urea": [51006, 52647],
    "potassium": [50822, 50971, 52610],
    "sodium": [50824, 50983, 52623],
    "hemoglobin": [50811, 51222, 51640],
    "bicarbonate": [50803, 50882],
    "troponin": [51003],
}
VITALS = {
    "map": ([220052, 220181, 225312], 20, 200),
    "systolic": ([220050, 220179, 225309], 40, 280),
    "heart_rate": ([220045], 20, 250),
    "respiratory_rate": ([220210, 224690], 4, 70),
    "saturation": ([220277], 50, 100),
    "temperature": ([223761, 223762, 226329], 25, 45),
}
PROCEDURES = {
    "invasive": [225792],
    "noninvasive": [225794],
    "dialysis": [225441, 225802, 225803, 225805, 225809, 225955],
}
URINE = [226559, 226560, 226561, 226563, 226564, 226565, 226567, 226584, 227489]
IRRIGANT = 227488
EQUIVALENTS = {"norepinephrine": 1, "epinephrine": 1, "phenylephrine": 0.1, "dopamine": 0.01, "vasopressin": 2.5}
BRANDS = {
    "furosemide": "lasix",
    "metoprolol": "toprol|lopressor",
    "haloperidol": "haldol",
    "ondansetron": "zofran",
    "quetiapine": "seroquel",
    "torsemide": "demadex",
    "lisinopril": "zestril|prinivil",
    "losartan": "cozaar",
    "spironolactone": "aldactone",
    "metformin": "glucophage",
}
CODES = {
    "kidney_failure": r"9:(?:5856|V4511)|10:(?:N186|Z992)",
    "heart_failure": r"9:(?:428|39891|402.1|404.[13])|10:(?:I50|I110|I130|I132|I0981)",
    "fibrillation": r"9:42731|10:I48(?:[012]|91)",
}


@cache
def table(name):
    folder, stem = name.rsplit("/", 1)
    frame = pd.read_csv(
        next(Path("data", folder).glob(f"{stem}.csv*")),
        dtype={"icd_code": str, "result": str},
        keep_default_na=False,
        na_values=[""],
        low_memory=False,
    )
    for column in frame:
        if column.endswith("time") or column == "dod":
            frame[column] = pd.to_datetime(frame[column])
    return frame


def grouped(frame, key, order=None):
    groups = defaultdict(list)
    for row in (frame.sort_values(order) if order else frame).itertuples(index=False):
        groups[getattr(row, key)].append(row)
    return groups


def timed(frame):
    return frame.assign(
        time=frame.charttime, known=frame.storetime.where(frame.storetime > frame.charttime, frame.charttime)
    )


def between(rows, start=None, end=None):
    return [r for r in rows if (start is None or r.time >= start) and (end is None or r.time <= end)]


def known(rows, start, now):
    return [r for r in between(rows, start, now) if r.known <= now]


def first(rows):
    return next(iter(rows), None)


def last(rows):
    return rows[-1] if rows else None


def latest(rows):
    """The first listed of the records at the last time."""
    return max(rows, key=lambda r: r.time, default=None)


def field(row, name="value"):
    return None if row is None else getattr(row, name)


def highest(rows):
    return max((r.value for r in rows), default=None)


def lowest(rows):
    return min((r.value for r in rows), default=None)


def having(rows, name):
    return [r for r in rows if pd.notna(getattr(r, name))]


def rounded(value):
    return round(value, 6)


def age(row, time):
    return row.anchor_age + time.year - row.anchor_year


def dies_within(row, time, days):
    return int(pd.notna(row.dod) and (row.dod - time.normalize()).days <= days)


@cache
def admission_table():
    frame = table("mimic-iv/hosp/admissions").merge(table("mimic-iv/hosp/patients"))
    return frame.assign(
        arrival=frame[["edregtime", "admittime"]].min(axis=1),
        departure=frame.deathtime.fillna(frame.dischtime),
        died=frame.hospital_expire_flag == 1,
        elective=frame.admission_type.str.contains("ELECTIVE|SAME DAY"),
        observation=frame.admission_type.str.contains("OBSERVATION"),
    )


@cache
def admissions():
    return grouped(admission_table(), "subject_id", ["admittime", "hadm_id"])


def is_outpatient(row):
    return not any(a.arrival <= row.time <= a.departure for a in admissions()[row.subject_id])


@cache
def stay_table():
    frame = table("mimic-iv/icu/icustays").merge(admission_table()).sort_values(["intime", "stay_id"])
    frame["end"] = frame[["outtime", "departure"]].min(axis=1)
    frame["day_end"] = frame.end.clip(upper=frame.intime + DAY)
    return frame.assign(first_of_patient=~frame.subject_id.duplicated(), first_of_admission=~frame.hadm_id.duplicated())


@cache
def stays():
    return list(stay_table().itertuples(index=False))


@cache
def stays_by(key):
    return grouped(stay_table(), key)


def within_stay(frame):
    frame = frame.merge(stay_table()[["stay_id", "intime", "end"]])
    return frame[frame.charttime.between(frame.intime, frame.end)]


@cache
def coded_since(condition):
    frame = table("mimic-iv/hosp/diagnoses_icd")
    frame = frame[(frame.icd_version.astype(str) + ":" + frame.icd_code).str.match(CODES[condition])]
    return frame.merge(admission_table()).groupby("subject_id").departure.min().to_dict()


def is_coded(condition, subject, time):
    return coded_since(condition).get(subject, pd.Timestamp.max) <= time


@cache
def labs(analyte):
    frame = table("mimic-iv/hosp/labevents")
    frame = timed(frame[frame.itemid.isin(ANALYTES[analyte])])
    remark = frame.comments.fillna("").str.lower()
    bound = r"^(?:[<>]|less than|greater than)\s*(\d*\.?\d+)"
    value = frame.valuenum.fillna(frame.value.fillna("").str.extract(bound)[0].astype(float)).fillna(
        remark.str.extract(bound)[0].astype(float)
    )
    frame["value"] = value / frame.valueuom.map({"mg/L": 10, "g/L": 10, "ng/L": 1000}).fillna(1)
    frame["hemolysed"] = remark.str.contains("hemoly") & ~remark.str.contains("not hemoly|no hemoly|to verify")
    return grouped(
        frame[["subject_id", "labevent_id", "time", "known", "value", "hemolysed"]].dropna(),
        "subject_id",
        ["time", "labevent_id"],
    )


@cache
def vitals(sign):
    items, low, high = VITALS[sign]
    frame = table("mimic-iv/icu/chartevents")
    frame = timed(within_stay(frame[frame.itemid.isin(items)]))
    value = frame.valuenum
    frame["value"] = value.where(value <= high, (value - 32) / 1.8).round(2) if sign == "temperature" else value
    return grouped(
        frame.loc[frame.value.between(low, high), ["stay_id", "time", "known", "value"]], "stay_id", ["time", "value"]
    )


@cache
def weights():
    frame = table("mimic-iv/icu/chartevents")
    frame = frame[frame.itemid.isin([224639, 226512, 226531])]
    frame = frame.assign(pounds=frame.itemid == 226531, kg=frame.valuenum * np.where(frame.itemid == 226531, POUND, 1))
    return (
        frame[frame.kg.between(25, 300)]
        .sort_values(["charttime", "pounds", "kg"])
        .groupby("stay_id")
        .kg.first()
        .to_dict()
    )


@cache
def urine():
    frame = table("mimic-iv/icu/outputevents")
    frame = timed(within_stay(frame[frame.itemid.isin([*URINE, IRRIGANT])]))
    frame["value"] = frame.value.where(frame.itemid != IRRIGANT, -frame.value)
    return grouped(frame[["stay_id", "time", "known", "value"]], "stay_id", ["time"])


@cache
def procedures(kind):
    frame = table("mimic-iv/icu/procedureevents")
    frame = (
        frame[frame.itemid.isin(PROCEDURES[kind])]
        .rename(columns={"starttime": "start", "endtime": "end"})
        .assign(value=1)
    )
    return grouped(frame[["stay_id", "start", "end", "value"]], "stay_id", ["start"])


@cache
def vasopressors():
    frame = table("mimic-iv/icu/inputevents").merge(table("mimic-iv/icu/d_items")[["itemid", "label"]])
    frame["drug"] = frame.label.str.lower().str.extract("([a-z]+)")[0]
    frame = frame[frame.drug.isin(EQUIVALENTS) & (frame.rate > 0)].rename(
        columns={"starttime": "start", "endtime": "end"}
    )
    rate = (
        frame.rate
        * frame.rateuom.map({"mg/kg/min": 1000, "units/hour": 1 / 60}).fillna(1)
        / frame.patientweight.where(frame.rateuom == "mcg/min", 1)
    )
    frame["value"] = rate * frame.drug.map(EQUIVALENTS)
    return grouped(frame[["stay_id", "start", "end", "value", "drug"]], "stay_id", ["start"])


@cache
def medication_table():
    orders = (
        table("mimic-iv/hosp/prescriptions")
        .query("drug_type == 'MAIN'")[["poe_id", "drug", "route"]]
        .drop_duplicates("poe_id")
    )
    frame = table("mimic-iv/hosp/emar").merge(orders, how="left")
    return frame.assign(time=frame.charttime, name=frame.medication.fillna(frame.drug).fillna("").str.lower())


@cache
def medication_entries():
    return grouped(medication_table()[["subject_id", "time"]], "subject_id")


def has_medication_record(row):
    return bool(between(medication_entries()[row.subject_id], row.arrival, row.departure))


def drug_pattern(drug):
    return f"{drug}|{BRANDS.get(drug, drug)}"


@cache
def doses(drug):
    frame = medication_table()
    frame = frame[frame.name.str.contains(drug_pattern(drug))]
    given = frame.event_txt.fillna("").str.match("(?:Delayed |Partial )?(?:Administered|Started|Restarted)")
    local = frame.name.str.contains("flush|dwell|ophth|enema") | ((drug == "vancomycin") & (frame.route != "IV"))
    return grouped(frame.loc[given & ~local, ["subject_id", "time"]], "subject_id", ["time"])


def rhythm(statements):
    text = re.sub(r"has replaced[^|]*|[^|]*no longer present|pacemaker detection", "", statements)
    patterns = {"paced": "pace[dm]|pacing", "fibrillation": "atrial fib|a-fib", "flutter": "flutter", "sinus": "sinus"}
    return next((name for name, pattern in patterns.items() if re.search(pattern, text)), "other")


@cache
def ecgs():
    frame = table("mimic-iv-ecg/machine_measurements")
    text = pd.Series(
        ["|".join(row).lower() for row in frame.filter(like="report_").astype(object).fillna("").to_numpy()]
    )
    marks = frame[["rr_interval", "qrs_onset", "qrs_end", "t_end"]].where(lambda x: x < 29999)
    rr, qrs, qt = (
        x.where(x > 0) for x in (marks.rr_interval, marks.qrs_end - marks.qrs_onset, marks.t_end - marks.qrs_onset)
    )
    block = text.str.replace(r"incomplete[^|]*", "", regex=True).str.contains("bundle branch block|[lr]bbb")
    frame = frame[["subject_id", "study_id"]].assign(
        time=frame.ecg_time,
        rhythm=text.map(rhythm),
        warning=text.str.contains("data quality"),
        block=block,
        heart_rate=60000 / rr,
        qrs=qrs,
        qtc=qt / (rr / 1000) ** (1 / 3),
    )
    return grouped(frame, "subject_id", ["time", "study_id"])


@cache
def echos():
    frame = table("mimic-iv-echo/structured-measurement").query("test_type == 'tte'")
    ends = frame.result.str.extract(r"^[<>= ]*(\d*\.?\d+)(?:\s*-\s*(\d*\.?\d+))?").astype(float)
    value = ends.mean(axis=1) / frame.unit.map({"mm": 10, "cm/s": 100}).fillna(1)

    def measured(name, low, high):
        return value[(frame.measurement == name) & value.between(low, high)].groupby(frame.measurement_id).mean()

    studies = frame.groupby("measurement_id").agg(
        subject_id=("subject_id", "first"), time=("measurement_datetime", "first")
    )
    lower = measured("lvef", 5, 90)
    visual = ((lower + measured("lvef_upper", 5, 90)) / 2).combine_first(lower)
    studies["lvef"] = measured("biplane_lvef", 5, 90).combine_first(measured("lvef_3d", 5, 90)).combine_first(visual)
    studies["tapse"] = measured("tapse", 0.4, 4)
    studies["tr_gradient"] = measured("tr_mmhg", 4, 150).combine_first(4 * measured("tr_velocity", 1, 6) ** 2)
    words = frame.result[frame.measurement == "tricuspid_regurg"].str.lower().str[:3]
    studies["tricuspid_regurg"] = (
        words.map({"non": 0, "tri": 0, "tra": 0, "phy": 0, "mil": 1, "mod": 2, "sev": 3})
        .groupby(frame.measurement_id)
        .max()
    )
    return grouped(studies.reset_index(), "subject_id", ["time", "measurement_id"])


def latest_echo(subject, name, now, days):
    return last(having(between(echos()[subject], now - days * DAY, now), name))


@cache
def xray_table():
    frame = table("mimic-cxr-jpg/mimic-cxr-2.0.0-metadata")
    frame = frame.assign(
        time=pd.to_datetime(
            frame.StudyDate.astype(str) + frame.StudyTime.astype(int).astype(str).str.zfill(6), format="%Y%m%d%H%M%S"
        )
    )
    return frame.groupby(["subject_id", "study_id"], as_index=False).time.min()


@cache
def labelled_xrays(labeller):
    labels = (
        table(f"mimic-cxr-jpg/mimic-cxr-2.0.0-{labeller}")
        .set_index("study_id")
        .rename(columns=str.lower)
        .rename(columns={"pleural effusion": "effusion"})
    )
    scores = labels[["edema", "effusion", "consolidation", "pneumonia"]].replace(-1, 0.5).fillna(0)
    return grouped(xray_table().merge(scores.reset_index()), "subject_id", ["time", "study_id"])


@cache
def radiology_detail(name):
    frame = table("mimic-iv-note/note/radiology_detail")
    return frame[frame.field_name == name].sort_values("field_ordinal").groupby("note_id").field_value.first()


@cache
def radiology(kind):
    frame = table("mimic-iv-note/note/radiology").query("note_type == 'RR'")
    frame = frame.assign(
        time=frame.charttime, known=frame.storetime, exam=frame.note_id.map(radiology_detail("exam_name")).fillna("")
    )
    is_ct = frame.exam.str.contains(r"\bCTA?\b")
    is_xray = frame.exam.str.contains("CHEST") & ~is_ct & ~frame.exam.str.contains(r"\b(?:MR[AI]?|PET|US|U\.S)\b")
    return grouped(frame[is_ct if kind == "ct" else is_xray], "subject_id", ["time", "note_id"])


def frame_of(rows):
    """A table whose flags are 0 or 1 and whose missing values are NaN."""
    return pd.DataFrame(
        [
            {k: nan if v is None else int(v) if isinstance(v, bool | np.bool_) else v for k, v in row.items()}
            for row in rows
        ]
    )


def write(answer, **tables):
    for name, frame in tables.items():
        frame.convert_dtypes().to_csv(f"{name}.csv", index=False, date_format="%Y-%m-%d %H:%M:%S")
    Path("answer.json").write_text(json.dumps(answer, default=lambda value: value.item()))
