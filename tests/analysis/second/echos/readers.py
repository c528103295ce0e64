"""Reads the package's tables into lists of records for each patient, in order of time."""

import json
import re
from collections import defaultdict
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

NAN = float("nan")
HOUR = pd.Timedelta(hours=1)
DAY = 24 * HOUR
YEAR = 365.25 * DAY
POUND = 0.45359237
CODES = {
    "heart_failure": (r"428|39891|402.1|404.[13]", r"I50|I110|I13[02]|I0981"),
    "systolic": (r"428[24]", r"I50[24]"),
    "diastolic": (r"428[34]", r"I50[34]"),
    "fibrillation": (r"42731", r"I48([012]|91)"),
    "flutter": (r"42732", r"I48([34]|92)"),
    "kidney_failure": (r"5856|V4511", r"N186|Z992"),
    "pacemaker": (r"V4501", r"Z950"),
    "infarction": (r"410", r"I2[12]"),
    "sepsis": (r"038|78552|9959[12]", r"A4[01]|R652"),
    "coronary": (r"41[0-4]", r"I2[0-5]"),
    "hypertension": (r"40[1-5]", r"I1[0-5]"),
    "diabetes": (r"249|250", r"E0[89]|E1[0-3]"),
    "stroke": (r"43[01]|43[34].1", r"I6[013]"),
    "bleeding": (r"578|53[1-4][0246]", r"K92[012]|K2[5-8][0246]"),
}
ECHO_RANGES = {
    "biplane_lvef": (5, 90),
    "lvef_3d": (5, 90),
    "lvef": (5, 90),
    "lvef_upper": (5, 90),
    "lvedd": (2, 10),
    "tapse": (0.4, 4),
    "av_pk_vel": (0.5, 7),
    "av_mean_grad": (1, 150),
    "la_dimen": (1.5, 9),
    "la_vol": (10, 400),
    "tr_mmhg": (4, 150),
    "tr_velocity": (1, 6),
}
GRADES = {"none": 0, "trivial": 0, "trace": 0, "physiologic": 0, "mild": 1, "mod": 2, "severe": 3}
DRUGS = {
    "furosemide": "furosemide|lasix",
    "torsemide": "torsemide|demadex",
    "amiodarone": "amiodarone|cordarone|pacerone",
    "metoprolol": "metoprolol|toprol|lopressor",
    "carvedilol": "carvedilol|coreg",
    "lisinopril": "lisinopril|zestril|prinivil",
    "losartan": "losartan|cozaar",
    "spironolactone": "spironolactone|aldactone",
    "apixaban": "apixaban|eliquis",
    "warfarin": "warfarin|coumadin|jantoven",
}


class Nothing:
    """A record that does not exist: it is false, and each of its fields is missing."""

    def __bool__(self):
        return False

    def __getattr__(self, name):
        return NAN


NOTHING = Nothing()


def first(items):
    return next(iter(items), NOTHING)


def last(items):
    return first(reversed(list(items)))


def has(value):
    return not pd.isna(value)


def either(*values):
    return next(filter(has, values), NAN)


def rounded(value):
    return round(value, 6)


def within(records, start, end):
    return [r for r in records if start <= r.time <= end]


def until(records, end):
    return [r for r in records if r.time <= end]


def during(records, admission):
    return [r for r in records if r.hadm_id == admission.hadm_id]


def nearest(records, time, days):
    return min(within(records, time - days * DAY, time + days * DAY), key=lambda r: abs(r.time - time), default=NOTHING)


def spaced(records, gap):
    kept = []
    for record in records:
        if not kept or record.time - kept[-1].time >= gap:
            kept.append(record)
    return kept


def read(path, dates=(), **options):
    table = pd.read_csv(f"data/{path}", **options)
    return table.assign(**{name: pd.to_datetime(table[name]) for name in dates})


def hosp(name, dates=(), **options):
    return read(f"mimic-iv/hosp/{name}.csv.gz", dates, **options)


def grouped(table, *order):
    groups = defaultdict(list)
    for row in table.sort_values(list(order)).itertuples(index=False):
        groups[row.subject_id].append(row)
    return groups


def placed(table):
    """Sets hadm_id to the admission that was under way at each row's time."""
    table = table.drop(columns="hadm_id", errors="ignore").reset_index(drop=True)
    pairs = table[["subject_id", "time"]].reset_index().merge(admission_table())
    pairs = pairs[pairs.time.between(pairs.arrival, pairs.end)].sort_values(["arrival", "admittime", "hadm_id"])
    return table.assign(hadm_id=pairs.groupby("index").hadm_id.last())


def write(name, rows):
    pd.DataFrame(rows).convert_dtypes().to_csv(f"{name}.csv", index=False, date_format="%Y-%m-%d %H:%M:%S")


def answer(**values):
    Path("answer.json").write_text(json.dumps({k: v if has(v) else None for k, v in values.items()}, default=int))


def write_labels(rows, unit, labels, **extra):
    table = pd.DataFrame(rows)
    write("cohort", table[["hadm_id", "arrival"] if unit == "admissions" else ["subject_id", "entry"]])
    write("labels", table)
    answer(**{unit: len(table)}, **{label: (table.label == label).sum() for label in labels.split()}, **extra)


def first_true(**conditions):
    return next(name for name, holds in conditions.items() if holds)


@cache
def patients():
    return {p.subject_id: p for p in hosp("patients", ["dod"]).itertuples()}


def age(subject, time):
    patient = patients()[subject]
    return patient.anchor_age + time.year - patient.anchor_year


def is_woman(subject):
    return patients()[subject].gender == "F"


def follow_up(subject):
    """Returns the last date of follow-up, and whether it is the date of death."""
    limit = admissions()[subject][-1].end.normalize() + 365 * DAY
    death = patients()[subject].dod
    return (death, True) if death <= limit else (limit, False)


@cache
def admission_table():
    table = hosp("admissions", ["admittime", "dischtime", "deathtime", "edregtime"])
    table = table.assign(
        arrival=table[["admittime", "edregtime"]].min(axis=1),
        end=table.deathtime.fillna(table.dischtime),
        died=table.hospital_expire_flag == 1,
        elective=table.admission_type.isin(["ELECTIVE", "SURGICAL SAME DAY ADMISSION"]),
    )
    return table[["subject_id", "hadm_id", "admittime", "arrival", "end", "died", "elective", "discharge_location"]]


@cache
def admissions():
    return grouped(admission_table(), "admittime", "hadm_id")


def each_admission():
    """Yields each admission with its patient and the patient's earlier admissions."""
    for subject, stays in list(admissions().items()):
        for i, admission in enumerate(stays):
            yield subject, admission, stays[:i]


@cache
def diagnoses():
    return hosp("diagnoses_icd", dtype={"icd_code": str})


@cache
def coded(*diseases, principal=False):
    table = diagnoses()
    if principal:
        table = table.sort_values("seq_num").drop_duplicates("hadm_id")
    return {
        hadm_id
        for disease in diseases
        for version, pattern in zip((9, 10), CODES[disease], strict=False)
        for hadm_id in table.hadm_id[(table.icd_version == version) & table.icd_code.str.match(pattern)]
    }


def is_coded(stays, *diseases):
    return any(a.hadm_id in coded(*diseases) for a in stays)


@cache
def icu_stays():
    table = read("mimic-iv/icu/icustays.csv.gz", ["intime", "outtime"]).merge(admission_table())
    return grouped(table.assign(stop=table[["outtime", "end"]].min(axis=1)), "intime")


@cache
def vasopressors():
    items = read("mimic-iv/icu/d_items.csv.gz")
    items = items.itemid[items.label.str.contains("epinephrine|phenylephrine|dopamine|vasopressin", case=False)]
    table = read("mimic-iv/icu/inputevents.csv.gz", ["starttime", "endtime"])
    table = table[table.itemid.isin(items) & (table.rate > 0)].sort_values(["stay_id", "starttime"])
    reach = table.groupby("stay_id").endtime.cummax().groupby(table.stay_id).shift()
    episode = (~(table.starttime <= reach + HOUR)).cumsum()
    return grouped(
        table.groupby(episode).agg(
            subject_id=("subject_id", "first"), start=("starttime", "min"), end=("endtime", "max")
        ),
        "start",
    )


@cache
def echo_table():
    rows = read("mimic-iv-echo/structured-measurement.csv.gz", dtype={"result": str}, keep_default_na=False)
    rows = rows[rows.test_type == "tte"]
    table = rows.groupby("measurement_id").agg(
        subject_id=("subject_id", "first"), time=("measurement_datetime", "first")
    )
    for name, limits in ECHO_RANGES.items():
        part = rows[rows.measurement == name]
        ends = part.result.str.extract(r"^[<>= ]*([\d.]+)(?: *- *([\d.]+))?").astype(float)
        value = ends.mean(axis=1) / part.unit.map({"mm": 10, "cm/s": 100}).fillna(1)
        table[name] = value.where(value.round(6).between(*limits)).groupby(part.measurement_id).mean()
    for name in ("aortic_stenosis", "mitral_regurg"):
        part = rows[rows.measurement == name]
        table[name] = (
            part.result.str.lower()
            .str.extract(f"^({'|'.join(GRADES)})")[0]
            .map(GRADES)
            .groupby(part.measurement_id)
            .max()
        )
    visual = (table.lvef + table.lvef_upper.fillna(table.lvef)) / 2
    table = table.assign(
        time=pd.to_datetime(table.time),
        lvef=table.biplane_lvef.fillna(table.lvef_3d).fillna(visual).round(6),
        tr_mmhg=table.tr_mmhg.fillna(4 * table.tr_velocity**2),
    )
    return placed(table.reset_index())


@cache
def echos(measure="lvef"):
    return grouped(echo_table().dropna(subset=measure), "time", "measurement_id")


def recent_echo(subject, time):
    return last(within(echos()[subject], time - 365 * DAY, time))


def rhythm_of(statements):
    """Returns the rhythm that the machine gives for the tracing, and whether it is hedged."""
    statements = [re.sub(r"has replaced.*|.*no longer.*", "", s) for s in statements]
    for rhythm, pattern in {
        "paced": "paced|pacing|pacemaker rhythm",
        "fibrillation": "atrial fib|a-fib",
        "flutter": "atrial flutter",
        "sinus": "sinus",
    }.items():
        found = [s for s in statements if re.search(pattern, s)]
        if found:
            return rhythm, all(re.search(f"(possible|probable|rule out).*({pattern})", s) for s in found)
    return "other", False


def block_of(statements):
    text = "|".join(s for s in statements if "incomplete" not in s)
    return first_true(left=re.search("left bundle|lbbb", text), right=re.search("right bundle|rbbb", text), none=True)


@cache
def ecgs():
    raw = read("mimic-iv-ecg/machine_measurements.csv", ["ecg_time"], low_memory=False).merge(
        read("mimic-iv-ecg/record_list.csv", usecols=["study_id", "path"])
    )
    statements = [[s.lower() for s in row if isinstance(s, str)] for row in raw.filter(like="report_").to_numpy()]
    points = raw[["rr_interval", "qrs_onset", "qrs_end", "t_end", "qrs_axis", "t_axis"]].where(
        lambda x: x.abs() < 29999
    )
    intervals = pd.DataFrame(
        {"rr": points.rr_interval, "qrs": points.qrs_end - points.qrs_onset, "qt": points.t_end - points.qrs_onset}
    ).where(lambda x: x > 0)
    table = (
        raw[["subject_id", "study_id", "path"]]
        .join(intervals)
        .join(pd.DataFrame(map(rhythm_of, statements), columns=["rhythm", "hedged"]))
    )
    table = table.assign(
        time=raw.ecg_time,
        rate=60000 / table.rr,
        angle=((points.qrs_axis - points.t_axis + 180) % 360 - 180).abs(),
        block=list(map(block_of, statements)),
        poor=["data quality" in " ".join(s) for s in statements],
    )
    return grouped(placed(table), "time", "study_id")


@cache
def lab_table():
    return hosp(
        "labevents",
        usecols=[
            "labevent_id",
            "subject_id",
            "itemid",
            "charttime",
            "storetime",
            "value",
            "valuenum",
            "valueuom",
            "comments",
        ],
        dtype={"value": str, "comments": str},
    )


@cache
def labs(analyte):
    """Of results drawn at one time, the one with the lowest labevent_id is last in the list."""
    items = hosp("d_labitems")
    items = items.itemid[(items.fluid == "Blood") & (items.label.str.removesuffix(", Whole Blood") == analyte)]
    table = lab_table()[lab_table().itemid.isin(items)]
    remark = table.comments.fillna("").str.lower()
    limit = (
        (table.value.fillna("") + remark)
        .str.extract(r"^(?:[<>]|less than|greater than) *(\d+(?:\.\d+)?)")[0]
        .astype(float)
    )
    divisor = table.valueuom.map({"mg/L": 10, "g/L": 10, "ng/L": 1000 if analyte == "Troponin T" else 1}).fillna(1)
    time = pd.to_datetime(table.charttime)
    known = pd.to_datetime(table.storetime).fillna(time).clip(lower=time)
    hemolysed = remark.str.contains("hemoly") & ~remark.str.contains("not? hemoly|to verify")
    table = table[["subject_id", "labevent_id"]].assign(
        time=time,
        known=known,
        value=table.valuenum.fillna(limit) / divisor,
        hemolysed=hemolysed,
        order=-table.labevent_id,
    )
    return grouped(placed(table.dropna(subset="value")), "time", "order")


def known_labs(analyte, subject, time, start=pd.Timestamp.min):
    return [r for r in labs(analyte)[subject] if r.known <= time and r.time >= start]


def discharge_lab(analyte, admission):
    results = during(known_labs(analyte, admission.subject_id, admission.end), admission)
    return last(r for r in results if not (analyte == "Potassium" and r.hemolysed)).value


@cache
def administrations():
    table = hosp("emar", ["charttime"]).rename(columns={"charttime": "time"})
    orders = hosp("prescriptions").query("drug_type == 'MAIN'")
    for key in ("pharmacy_id", "poe_id"):
        table["medication"] = table.medication.fillna(table[key].map(orders.groupby(key).drug.first()))
    return placed(table[["subject_id", "time", "medication", "event_txt"]])


@cache
def charted():
    return set(administrations().hadm_id.dropna())


@cache
def doses(*drugs):
    table = administrations()
    given = table.event_txt.str.match(r"(Delayed |Partial )?(Administered|Started|Restarted)", na=False)
    return grouped(
        table[given & table.medication.str.contains("|".join(DRUGS[d] for d in drugs), case=False, na=False)], "time"
    )


def count_dates(records):
    return len({r.time.date() for r in records})


@cache
def clinic_values(name):
    factor, low, high = {
        "Weight": (POUND, 25, 300),
        "Height": (2.54, 120, 230),
        "BMI": (1, 10, 100),
        "Blood Pressure": (1, 40, 280),
    }[name]
    table = hosp("omr", ["chartdate"])
    table = table[table.result_name.str.startswith(name)]
    table = table.assign(
        time=table.chartdate, value=table.result_value.str.extract(r"([\d.]+)")[0].astype(float) * factor
    )
    return table[table.value.round(6).between(low, high)]


@cache
def clinic(name):
    """The mean of each date's values."""
    return grouped(clinic_values(name).groupby(["subject_id", "time"], as_index=False).value.mean(), "time")


@cache
def xrays():
    prefix = "mimic-cxr-jpg/mimic-cxr-2.0.0-"
    images = read(f"{prefix}metadata.csv.gz").merge(read(f"{prefix}split.csv.gz"))
    images["time"] = pd.to_datetime(
        images.StudyDate.astype(str) + np.floor(images.StudyTime).astype(int).astype(str).str.zfill(6),
        format="%Y%m%d%H%M%S",
    )
    images["view"] = images.ViewPosition.fillna(
        images.ViewCodeSequence_CodeMeaning.map({"antero-posterior": "AP", "postero-anterior": "PA"})
    )
    images = images.sort_values(["time", "dicom_id"])
    table = images.drop_duplicates("study_id").set_index("study_id")[["subject_id", "time", "split"]]
    frontal = images[images.view.isin(["AP", "PA"])].drop_duplicates("study_id").set_index("study_id")
    table = table.assign(view=frontal.view, dicom_id=frontal.dicom_id, frontal_time=frontal.time)
    for labeller in ("chexpert", "negbio"):
        labels = read(f"{prefix}{labeller}.csv.gz", index_col="study_id")
        for finding in ("Cardiomegaly", "Edema"):
            table[f"{labeller}_{finding.lower()}"] = labels[finding].fillna(0).replace(-1, 0.5)
    table = table.reset_index()
    table["folder"] = [
        f"data/mimic-cxr-jpg/files/p{str(s)[:2]}/p{s}/s{study}"
        for s, study in zip(table.subject_id, table.study_id, strict=False)
    ]
    return grouped(placed(table), "time", "study_id")
