"""Tables of the data package, read as the protocols define them, and lookups in time."""

import json
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

HOUR = pd.Timedelta(hours=1)
DAY = pd.Timedelta(days=1)
QT_DRUGS = ["amiodarone", "azithromycin", "haloperidol", "levofloxacin", "ondansetron", "quetiapine"]
BRANDS = {
    "haldol": "haloperidol",
    "zofran": "ondansetron",
    "seroquel": "quetiapine",
    "lasix": "furosemide",
    "toprol": "metoprolol",
    "lopressor": "metoprolol",
    "coreg": "carvedilol",
    "pacerone": "amiodarone",
    "cordarone": "amiodarone",
}
CODES = {
    "heart_failure": ("428|39891|402.1|404.[13]", "I50|I0981|I110|I13[02]"),
    "hypertension": ("40[1-5]", "I1[0-5]"),
    "copd": ("49[126]", "J4[1-4]"),
    "pacemaker": ("V4501", "Z950"),
}


def read(name, **options):
    table = pd.read_csv(next(Path("data").glob(name + ".csv*")), low_memory=False, **options)
    for column in table:
        if column.endswith("time") or column in ("dod", "chartdate"):
            table[column] = pd.to_datetime(table[column]).astype("datetime64[ns]")
    return table


def write(answer, **tables):
    for name, table in tables.items():
        table = table.convert_dtypes()
        flags = table.select_dtypes("boolean").columns
        table.astype(dict.fromkeys(flags, "Int64")).to_csv(f"{name}.csv", index=False, date_format="%Y-%m-%d %H:%M:%S")
    Path("answer.json").write_text(
        json.dumps({key: None if pd.isna(value) else np.asarray(value).item() for key, value in answer.items()})
    )


def pairs(rows, events, start=None, end=None, ends="both", at="time"):
    """Each row's events from start to end, which are offsets from the row's time or a time for each row, in order."""
    left = pd.DataFrame({"row": rows.index, "subject_id": rows.subject_id, "anchor": rows[at]})
    for name, limit, default in (("low", start, pd.Timestamp.min), ("high", end, pd.Timestamp.max)):
        left[name] = (
            default if limit is None else limit if isinstance(limit, pd.Series) else rows[at] + pd.Timedelta(limit)
        )
    found = left.merge(events.assign(order=range(len(events))), on="subject_id")
    found = found[found.time.between(found.low, found.high, inclusive=ends)]
    return found.assign(distance=(found.time - found.anchor).abs()).sort_values(["time", "order"])


def choose(rows, found, keep="first"):
    return found.drop_duplicates("row", keep=keep).set_index("row").reindex(rows.index)


def first(rows, *window, **options):
    return choose(rows, pairs(rows, *window, **options))


def last(rows, *window, **options):
    return choose(rows, pairs(rows, *window, **options), "last")


def nearest(rows, *window, **options):
    return choose(rows, pairs(rows, *window, **options).sort_values("distance", kind="stable"))


def count(rows, *window, distinct="order", **options):
    return pairs(rows, *window, **options).groupby("row")[distinct].nunique().reindex(rows.index, fill_value=0)


def thin(rows, by, gap):
    kept, latest = [], {}
    for index, key, time in zip(rows.index, rows[by], rows.time, strict=True):
        if key not in latest or time - latest[key] >= gap:
            kept.append(index)
            latest[key] = time
    return rows.loc[kept]


@cache
def patients():
    return read("mimic-iv/hosp/patients").set_index("subject_id")


def age(rows):
    return rows.time.dt.year + rows.subject_id.map(patients().anchor_age - patients().anchor_year)


def sex(rows):
    return rows.subject_id.map(patients().gender)


@cache
def admissions():
    table = read("mimic-iv/hosp/admissions").sort_values(["admittime", "hadm_id"])
    table["arrival"] = table[["edregtime", "admittime"]].min(axis=1)
    table["end"] = table.deathtime.fillna(table.dischtime)
    table["elective"] = table.admission_type.isin(["ELECTIVE", "SURGICAL SAME DAY ADMISSION"])
    return table[["subject_id", "hadm_id", "arrival", "end", "elective", "hospital_expire_flag"]]


def endings():
    return admissions().assign(time=admissions().end)


def arrivals():
    return admissions().assign(time=admissions().arrival)


def with_admission(rows):
    found = pairs(rows, arrivals(), None, 0)
    found = choose(rows, found[found.anchor <= found.end], "last")
    return rows.assign(hadm_id=found.hadm_id, arrival=found.arrival, end=found.end, elective=found.elective.eq(True))


def in_icu(rows):
    stays = read("mimic-iv/icu/icustays").merge(admissions()[["hadm_id", "end"]])
    found = pairs(rows, stays.assign(time=stays.intime), None, 0)
    found = found[found.anchor <= found[["outtime", "end"]].min(axis=1)]
    return rows.assign(stay_id=choose(rows, found, "last").stay_id).dropna(subset="stay_id")


def coded(condition):
    codes = read("mimic-iv/hosp/diagnoses_icd", dtype={"icd_code": str})
    nine, ten = CODES[condition]
    codes = codes[np.where(codes.icd_version == 9, codes.icd_code.str.match(nine), codes.icd_code.str.match(ten))]
    return endings()[endings().hadm_id.isin(codes.hadm_id)]


def known_code(rows, condition):
    return count(rows, coded(condition), None, 0) > 0


@cache
def ecgs():
    machine = read("mimic-iv-ecg/machine_measurements")
    table = read("mimic-iv-ecg/record_list").rename(columns={"ecg_time": "time"})
    statements = machine.filter(like="report_").astype("string").fillna("")
    text = pd.Series(["|".join(row).lower() for row in statements.to_numpy()]).str.replace(
        r"has replaced[^|]*|[^|]*no longer[^|]*", "", regex=True
    )
    rhythms = {
        "paced": "paced|pacing|pacemaker rhythm",
        "fibrillation": "atrial fib|a-fib",
        "flutter": "atrial flutter",
        "sinus": "sinus",
    }
    has = text.str.contains
    values = machine.loc[:, "rr_interval":"t_axis"]
    values = values.where(values.abs() < 29999)
    intervals = pd.DataFrame(
        {
            "rr_ms": values.rr_interval,
            "p_ms": values.p_end - values.p_onset,
            "pr_ms": values.qrs_onset - values.p_onset,
            "qrs_ms": values.qrs_end - values.qrs_onset,
            "qt_ms": values.t_end - values.qrs_onset,
        }
    )
    reading = intervals.where(intervals > 0).join(values.filter(like="_axis"))
    reading = reading.assign(
        study_id=machine.study_id,
        heart_rate=60000 / reading.rr_ms,
        qtc_bazett_ms=reading.qt_ms / np.sqrt(reading.rr_ms / 1000),
        qtc_fridericia_ms=reading.qt_ms / np.cbrt(reading.rr_ms / 1000),
        rhythm=np.select([has(pattern) for pattern in rhythms.values()], list(rhythms), "other"),
        hedged=has("(?:possible|probable|rule out) (?:atrial f|sinus)"),
        warned=has("data quality"),
        block=np.select(
            [has("(?<!incomplete )(?:lbbb|left bundle)"), has("(?<!incomplete )(?:rbbb|right bundle)")],
            ["left", "right"],
            "none",
        ),
    )
    return with_admission(table.merge(reading, on="study_id").sort_values(["time", "study_id"], ignore_index=True))


def unpaced():
    return ecgs().query("rhythm != 'paced'")


def fit_for_qt():
    return ecgs().query("rhythm == 'sinus' and heart_rate <= 90")


@cache
def lab_events():
    return read(
        "mimic-iv/hosp/labevents",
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
    )


def labs(analyte, haemolysed=False):
    items = read("mimic-iv/hosp/d_labitems")
    items = items[(items.fluid == "Blood") & (items.label.str.lower().str.removesuffix(", whole blood") == analyte)]
    table = lab_events()[lab_events().itemid.isin(items.itemid)]
    remark = table.comments.fillna("").str.lower()
    limit = table.value.fillna(remark).str.extract(r"^(?:[<>]|less than|greater than)\s*(\d*\.?\d+)")[0].astype(float)
    value = table.valuenum.fillna(limit) / table.valueuom.map({"mg/L": 10, "ng/L": 1000}).fillna(1)
    table = table.assign(
        time=table.charttime, available=table[["charttime", "storetime"]].max(axis=1), value=value.round(6)
    )
    if analyte == "potassium" and not haemolysed:
        table = table[~remark.str.contains("hemolysis falsely|(?<!not )hemolyzed")]
    return table.dropna(subset="value").sort_values("labevent_id")[["subject_id", "time", "available", "value"]]


def known_lab(rows, analyte, window, **options):
    found = pairs(rows, labs(analyte, **options), -window, 0)
    return choose(
        rows, found[found.available <= found.anchor].sort_values(["time", "order"], ascending=[False, True])
    ).value


@cache
def orders():
    table = read("mimic-iv/hosp/prescriptions").query("drug_type == 'MAIN'")
    name = table.drug.str.lower()
    table["drug"] = name.str.extract("([a-z]+)")[0].replace(BRANDS)
    table["systemic"] = ~(
        name.str.contains("flush|dwell|ophth") | ((table.drug == "vancomycin") & ~table.route.str.startswith("IV"))
    )
    return table


@cache
def emar():
    table = read("mimic-iv/hosp/emar").rename(columns={"charttime": "time"})
    return table[["subject_id", "emar_id", "poe_id", "time", "event_txt"]]


def has_emar(rows):
    return rows.hadm_id.isin(pairs(arrivals(), emar(), 0, arrivals().end).row.map(admissions().hadm_id))


def doses(drugs):
    table = emar().merge(orders().loc[orders().systemic & orders().drug.isin(drugs), ["poe_id", "drug"]])
    table = table[table.event_txt.fillna("").str.match("(?:Delayed |Partial )?(?:Administered|Started|Restarted)")]
    return with_admission(table.sort_values(["time", "drug", "emar_id"], ignore_index=True))


@cache
def echos():
    table = read("mimic-iv-echo/structured-measurement", dtype={"result": str}).query("test_type == 'tte'")
    studies = (
        table.rename(columns={"measurement_datetime": "time"}).groupby("measurement_id")[["subject_id", "time"]].first()
    )

    def measure(name, low, high):
        rows = table[table.measurement == name]
        value = rows.result.str.extract(r"^[<>= ]*([\d.]+)(?:\s*-\s*([\d.]+))?").astype(float).mean(axis=1) / np.where(
            rows.unit == "mm", 10, 1
        )
        return value.where(value.between(low, high)).groupby(rows.measurement_id).mean().reindex(studies.index)

    lower = measure("lvef", 5, 90)
    visual = (lower + measure("lvef_upper", 5, 90).fillna(lower)) / 2
    return (
        studies.assign(
            lvef=measure("biplane_lvef", 5, 90).fillna(measure("lvef_3d", 5, 90)).fillna(visual),
            lvedd=measure("lvedd", 2, 10),
            septal_thickness=measure("septal_thickness", 0.4, 3),
            inferolateral_thickness=measure("inf_lat_thickness", 0.4, 3),
        )
        .reset_index()
        .sort_values(["time", "measurement_id"])
    )


def lvefs():
    return echos().dropna(subset="lvef")


def clinic(measurement):
    """The daily means of one clinic measurement."""
    name, part, factor, low, high = {
        "weight": ("Weight", 0, 0.45359237, 25, 300),
        "height": ("Height", 0, 2.54, 120, 230),
        "bmi": ("BMI", 0, 1, 10, 100),
        "systolic": ("Blood Pressure", 0, 1, 40, 280),
        "diastolic": ("Blood Pressure", 1, 1, 10, 180),
    }[measurement]
    table = read("mimic-iv/hosp/omr").rename(columns={"chartdate": "time"})
    table = table[table.result_name.str.startswith(name)]
    table["value"] = pd.to_numeric(table.result_value.str.split("/").str[part], errors="coerce") * factor
    return table[table.value.round(6).between(low, high)].groupby(["subject_id", "time"], as_index=False).value.mean()


def clinic_value(rows, measurement):
    return last(rows, clinic(measurement), None, 0).value


def xrays():
    images = read("mimic-cxr-jpg/mimic-cxr-2.0.0-metadata")
    images["time"] = pd.to_datetime(
        images.StudyDate.astype(str) + images.StudyTime.astype(int).astype(str).str.zfill(6), format="%Y%m%d%H%M%S"
    ).astype("datetime64[ns]")
    return images.groupby(["subject_id", "study_id"], as_index=False).time.min().sort_values(["time", "study_id"])


def labelled_xrays():
    return xrays().merge(read("mimic-cxr-jpg/mimic-cxr-2.0.0-chexpert"))


def is_ventilated(rows):
    periods = read("mimic-iv/icu/procedureevents").query("itemid == 225792").sort_values(["stay_id", "starttime"])
    reached = periods.groupby("stay_id").endtime.cummax().groupby(periods.stay_id).shift()
    episode = (~(periods.starttime - reached <= HOUR)).cumsum()
    episodes = periods.groupby(episode).agg(
        subject_id=("subject_id", "first"), time=("starttime", "min"), endtime=("endtime", "max")
    )
    return pd.Series(rows.index.isin(pairs(rows, episodes, None, 0).query("anchor < endtime").row), rows.index)


def vasopressor_dose(rows):
    table = read("mimic-iv/icu/inputevents").merge(read("mimic-iv/icu/d_items")[["itemid", "label"]]).query("rate > 0")
    factor = (
        table.label.str.lower()
        .str.extract("([a-z]+)")[0]
        .map({"norepinephrine": 1, "epinephrine": 1, "phenylephrine": 0.1, "dopamine": 0.01, "vasopressin": 2.5})
    )
    unit = table.rateuom.map({"mg/kg/min": 1000, "units/hour": 1 / 60}).fillna(1) / table.patientweight.where(
        table.rateuom == "mcg/min", 1
    )
    table = table.assign(time=table.starttime, dose=table.rate * unit * factor)
    return (
        pairs(rows, table, None, 0)
        .query("anchor < endtime")
        .groupby("row")
        .dose.sum()
        .reindex(rows.index, fill_value=0)
    )
