"""Reads the tables of the package into lists of records for each patient, in order of time."""

from collections import defaultdict
from datetime import timedelta
from functools import cache, wraps

import numpy as np
import pandas as pd

SECOND, HOUR, DAY = timedelta(seconds=1), timedelta(hours=1), timedelta(days=1)
ANALYTES = {
    "bicarbonate": "Bicarbonate|Calculated Bicarbonate, Whole Blood",
    "creatinine": "Creatinine(?:, Whole Blood)?",
    "hemoglobin": "Hemoglobin",
    "lactate": "Lactate",
    "nt_probnp": "NTproBNP",
    "potassium": "Potassium(?:, Whole Blood)?",
    "sodium": "Sodium(?:, Whole Blood)?",
    "troponin": "Troponin T",
    "urea": "Urea Nitrogen",
    "white_cells": "WBC Count|White Blood Cells",
}
UNIT_DIVISORS = {
    ("creatinine", "mg/L"): 10,
    ("urea", "mg/L"): 10,
    ("hemoglobin", "g/L"): 10,
    ("troponin", "ng/L"): 1000,
}
DIAGNOSES = {
    "heart_failure": (r"428|39891|402.1|404.[13]", r"I50|I0981|I110|I13[02]"),
    "kidney": (r"40[34]|585", r"I1[23]|N18"),
    "copd": (r"49[126]", r"J4[1-4]"),
    "cancer": (r"(?!173)(?:1[4-9]\d|20[0-8])", r"C(?!44|9[7-9])\d\d"),
    "fibrillation": (r"42731", r"I48(?:[012]|91)"),
    "pacemaker": (r"V4501", r"Z950"),
}
BRANDS = {"furosemide": "lasix", "apixaban": "eliquis", "warfarin": "coumadin"}
POUND = 0.45359237


def table(path, times=(), **options):
    return pd.read_csv(f"data/{path}", parse_dates=list(times), low_memory=False, **options)


def hosp(name, *times):
    return table(f"mimic-iv/hosp/{name}.csv.gz", times)


def icu(name, *times):
    return table(f"mimic-iv/icu/{name}.csv.gz", times)


def grouped(frame, key="subject_id"):
    """Records for each key, ordered by time and id, with None for what is missing."""
    frame = frame.sort_values([name for name in ("time", "id") if name in frame]).astype(object)
    groups = defaultdict(list)
    for row in frame.where(frame.notna(), None).itertuples(index=False):
        groups[getattr(row, key)].append(row)
    return groups


def per_patient(reader):
    return cache(wraps(reader)(lambda *args: grouped(reader(*args))))


def between(events, start, end):
    return [e for e in events if start <= e.time <= end]


def having(events, field):
    return [e for e in events if getattr(e, field) is not None]


def last_value(events, field):
    return next((getattr(e, field) for e in reversed(having(events, field))), None)


def latest_result(results):
    return max(results, key=lambda r: (r.time, -r.id), default=None)


def elapsed(start, end, unit):
    return None if start is None or end is None else (end - start) / unit


def day_end(time):
    return time.normalize() + DAY - SECOND


def merged(periods, gap=timedelta(0)):
    result = []
    for start, end in sorted(periods):
        if result and start <= result[-1][1] + gap:
            result[-1][1] = max(result[-1][1], end)
        else:
            result.append([start, end])
    return result


def clipped(periods, start, end):
    return merged((max(a, start), min(b, end)) for a, b in periods if max(a, start) < min(b, end))


def length(periods, unit):
    return sum((end - start) / unit for start, end in periods)


def longest_run(dates):
    return max(((b - a).days + 1 for a, b in merged([(d, d) for d in dates], DAY)), default=0)


@cache
def patients():
    return {subject: rows[0] for subject, rows in grouped(hosp("patients", "dod")).items()}


def age(subject, time):
    return patients()[subject].anchor_age + time.year - patients()[subject].anchor_year


@per_patient
def admissions():
    a = hosp("admissions", "admittime", "dischtime", "deathtime", "edregtime")
    return a.assign(
        id=a.hadm_id,
        time=a.admittime,
        arrival=a[["admittime", "edregtime"]].min(axis=1),
        end=a.deathtime.fillna(a.dischtime),
        elective=a.admission_type.str.contains("ELECTIVE|SAME DAY"),
        observation=a.admission_type.str.contains("OBSERVATION"),
        died=a.hospital_expire_flag == 1,
        home=a.discharge_location.isin(["HOME", "HOME HEALTH CARE"]),
    )


def all_admissions():
    return [a for rows in admissions().values() for a in rows]


def admission_at(subject, time):
    return max(
        (a for a in admissions()[subject] if a.arrival <= time <= a.end),
        key=lambda a: (a.arrival, a.time, a.id),
        default=None,
    )


def belonging(events, admission):
    return [
        e
        for e in between(events[admission.subject_id], admission.arrival, admission.end)
        if admission_at(e.subject_id, e.time) is admission
    ]


def hospital_time(subject, start, end, unit=DAY):
    return length(clipped([(a.arrival, a.end) for a in admissions()[subject]], start, end), unit)


def deaths_known_until(subject):
    return admissions()[subject][-1].end.normalize() + 365 * DAY


def death_date(subject):
    date = patients()[subject].dod
    return date if date and date <= deaths_known_until(subject) else None


def follow_up_end(subject):
    return death_date(subject) or deaths_known_until(subject)


@cache
def stays():
    """ICU stays for each admission."""
    s = icu("icustays", "intime", "outtime")
    ends = s.hadm_id.map({a.id: a.end for a in all_admissions()})
    return grouped(s.assign(id=s.stay_id, time=s.intime, end=s.outtime.clip(upper=ends)), "hadm_id")


@cache
def coded(disease, principal=False):
    d = hosp("diagnoses_icd")
    nine, ten = DIAGNOSES[disease]
    matches = np.where(d.icd_version == 9, d.icd_code.str.match(nine), d.icd_code.str.match(ten))
    return set(d.hadm_id[matches & ((d.seq_num == 1) | (not principal))])


@cache
def lab_table():
    return hosp("labevents", "charttime", "storetime").merge(hosp("d_labitems").query("fluid == 'Blood'"))


@per_patient
def labs(analyte):
    r = lab_table()[lab_table().label.str.fullmatch(ANALYTES[analyte])]
    remark = r.comments.fillna("").str.lower()
    limit = (
        r.value.fillna(remark).str.extract(r"(?i)^(?:[<>]|less than|greater than)\s*(\d+(?:\.\d+)?)")[0].astype(float)
    )
    value = r.valuenum.fillna(limit) / r.valueuom.map(lambda unit: UNIT_DIVISORS.get((analyte, unit), 1))
    hemolysed = remark.str.contains("hemoly") & ~remark.str.contains(r"not? hemoly|to verify")
    r = r[["subject_id"]].assign(
        id=r.labevent_id,
        time=r.charttime,
        known=r[["charttime", "storetime"]].max(axis=1),
        value=value,
        hemolysed=hemolysed,
    )
    return r.dropna(subset="value")


@per_patient
def medication_entries():
    e = hosp("emar", "charttime")
    orders = hosp("prescriptions").query("drug_type == 'MAIN'").drop_duplicates("poe_id").set_index("poe_id")
    drug = e.medication.fillna(e.poe_id.map(orders.drug)).str.lower()
    route = e.poe_id.map(orders.route).fillna("")
    local = drug.str.contains("flush|dwell|ophth|enema") | (
        drug.str.contains("vancomycin") & (drug.str.contains("oral") | route.str.match("PO|ORAL|PR|NG"))
    )
    given = e.event_txt.fillna("").str.match(r"(?:Delayed |Partial )?(?:Administered|Started|Restarted)")
    return e[["subject_id"]].assign(id=e.emar_id, time=e.charttime, drug=drug, dose=given & ~local)


def doses(subject, *drugs):
    names = drugs + tuple(BRANDS[drug] for drug in drugs if drug in BRANDS)
    return [e for e in medication_entries()[subject] if e.dose and e.drug.startswith(names)]


def has_medication_record(admission):
    return bool(between(medication_entries()[admission.subject_id], admission.arrival, admission.end))


@per_patient
def clinic_days():
    o = hosp("omr", "chartdate")
    number = o.result_value.str.split("/").str[0].astype(float)
    weight = (number * POUND).where(o.result_name.str.startswith("Weight"))
    o["weight"] = weight.where(weight.round(6).between(25, 300))
    o["systolic"] = number.where(o.result_name.str.startswith("Blood Pressure") & number.between(40, 280))
    o = o.groupby(["subject_id", "chartdate"])[["weight", "systolic"]].mean().dropna(how="all").reset_index()
    return o.assign(id=o.chartdate.dt.strftime("%Y-%m-%d"), time=o.chartdate)


@per_patient
def ecgs():
    m = table("mimic-iv-ecg/machine_measurements.csv", ["ecg_time"]).merge(
        table("mimic-iv-ecg/record_list.csv")[["study_id", "path"]]
    )
    text = m.filter(like="report_").astype(object).fillna("").agg("|".join, axis=1).str.lower()
    text = text.str.replace(r"has replaced[^|]*|[^|]*no longer present", "", regex=True)
    words = {
        "paced": "paced|pacing|pacemaker rhythm",
        "fibrillation": "atrial fib|a-fib",
        "flutter": "atrial flutter",
        "sinus": "sinus",
    }
    stated = [text.str.contains(w) for w in words.values()]
    doubted = [text.str.contains(rf"(?:possible|probable|cannot rule out) (?:{w})") for w in words.values()]
    points = m[["rr_interval", "qrs_onset", "qrs_end", "t_end"]].where(lambda x: x < 29999)
    rr, qrs, qt = (
        x.where(x > 0) for x in (points.rr_interval, points.qrs_end - points.qrs_onset, points.t_end - points.qrs_onset)
    )
    return m[["subject_id", "path"]].assign(
        id=m.study_id,
        time=m.ecg_time,
        rhythm=np.select(stated, list(words), "other"),
        hedged=np.select(stated, doubted, False),
        warning=text.str.contains("data quality"),
        left_block=text.str.contains(r"(?<!incomplete )(?:lbbb|left bundle branch block)"),
        rate=60000 / rr,
        qrs=qrs,
        qt=qt,
        qtc=qt / np.cbrt(rr / 1000),
    )


@per_patient
def xrays():
    m = table("mimic-cxr-jpg/mimic-cxr-2.0.0-metadata.csv.gz")
    m["time"] = pd.to_datetime(
        m.StudyDate.astype(str) + m.StudyTime.astype(int).astype(str).str.zfill(6), format="%Y%m%d%H%M%S"
    )
    m["view"] = m.ViewPosition.fillna(
        m.ViewCodeSequence_CodeMeaning.map({"antero-posterior": "AP", "postero-anterior": "PA"})
    )
    m = m.sort_values(["time", "dicom_id"])
    s = m.groupby("study_id")[["subject_id", "time"]].first()
    s["frontal"] = m[m.view.isin(["AP", "PA"])].groupby("study_id").dicom_id.first()
    s["pa"] = m[m.view == "PA"].groupby("study_id").dicom_id.first()
    for labeller, prefix in (("chexpert", ""), ("negbio", "negbio_")):
        labels = table(f"mimic-cxr-jpg/mimic-cxr-2.0.0-{labeller}.csv.gz").set_index("study_id")
        for name, column in (("edema", "Edema"), ("effusion", "Pleural Effusion"), ("cardiomegaly", "Cardiomegaly")):
            s[prefix + name] = labels[column].map({1: "present", 0: "absent", -1: "uncertain"}).fillna("unmentioned")
    return s.rename_axis("id").reset_index()


def xray_path(study):
    return f"data/mimic-cxr-jpg/files/p{str(study.subject_id)[:2]}/p{study.subject_id}/s{study.id}"


@per_patient
def echos():
    """Echocardiograms of every type; only resting transthoracic ones have values."""
    m = table("mimic-iv-echo/structured-measurement.csv.gz", ["measurement_datetime"], keep_default_na=False)
    s = m.groupby("measurement_id").agg(
        subject_id=("subject_id", "first"), time=("measurement_datetime", "first"), kind=("test_type", "first")
    )
    m = m[m.test_type == "tte"]

    def measured(name, low, high):
        rows = m[m.measurement == name]
        number = rows.result.str.extract(r"^[<>= ]*([\d.]+)(?:\s*-\s*([\d.]+))?").astype(float).mean(axis=1)
        number /= rows.unit.map({"mm": 10, "cm/s": 100}).fillna(1)
        return number.where(number.round(6).between(low, high)).groupby(rows.measurement_id).mean().reindex(s.index)

    lower = measured("lvef", 5, 90)
    visual = ((lower + measured("lvef_upper", 5, 90)) / 2).fillna(lower)
    regurgitation = m[m.measurement == "mitral_regurg"]
    grades = {"none": 0, "phys": 0, "triv": 0, "trac": 0, "mild": 1, "mode": 2, "mod-": 2, "seve": 3}
    s = s.assign(
        lvef=measured("biplane_lvef", 5, 90).fillna(measured("lvef_3d", 5, 90)).fillna(visual),
        atrium=measured("la_dimen", 1.5, 9),
        tapse=measured("tapse", 0.4, 4),
        tr_gradient=measured("tr_mmhg", 4, 150).fillna(4 * measured("tr_velocity", 1, 6) ** 2),
        mitral_regurg=regurgitation.result.str[:4].str.lower().map(grades).groupby(regurgitation.measurement_id).max(),
    )
    return s.rename_axis("id").reset_index()


def resting_echos(subject):
    return [e for e in echos()[subject] if e.kind == "tte"]


def lvefs(subject):
    return having(echos()[subject], "lvef")


@per_patient
def imaged_echos():
    s = table("mimic-iv-echo/echo-study-list.csv", ["study_datetime", "measurement_datetime"])
    files = table("mimic-iv-echo/echo-record-list.csv").groupby("study_id").dicom_filepath.agg(list)
    return s.assign(
        id=s.study_id, time=s.measurement_datetime.fillna(s.study_datetime), files=s.study_id.map(files)
    ).dropna(subset="files")


def notes(name):
    n = table(f"mimic-iv-note/note/{name}.csv.gz", ["charttime", "storetime"])
    return n.assign(id=n.note_id, time=n.charttime, known=n.storetime)


def with_addenda(originals, addenda, key):
    """Adds `notes`: the id, time of filing and text of the original and then of each addendum."""
    later = defaultdict(list)
    for note in addenda.sort_values("known").itertuples():
        later[getattr(note, key)].append((note.id, note.known, note.text))
    return originals.assign(
        notes=[[(note.id, note.known, note.text), *later[getattr(note, key)]] for note in originals.itertuples()]
    )


@per_patient
def reports():
    n = notes("radiology")
    detail = (
        table("mimic-iv-note/note/radiology_detail.csv.gz")
        .query("field_ordinal == 1")
        .pivot(index="note_id", columns="field_name", values="field_value")
    )
    exam = n.id.map(detail.exam_name)
    n["chest"] = exam.str.contains("CHEST") & ~exam.str.contains(r"\b(?:CTA?|MR[AI]?|PET|US|U\.S)\b")
    n["parent"] = n.id.map(detail.parent_note_id).fillna(n.id)
    return with_addenda(n[n.note_type == "RR"], n[n.note_type == "AR"], "parent")


def chest_reports(subject):
    return [r for r in reports()[subject] if r.chest]


@cache
def summaries():
    """The discharge summary of each admission that has one, timed by the end of the admission."""
    n = notes("discharge")
    n["time"] = n.hadm_id.map({a.id: a.end for a in all_admissions()})
    return {
        hadm_id: rows[0]
        for hadm_id, rows in grouped(
            with_addenda(n[n.note_type == "DS"], n[n.note_type == "AD"], "hadm_id"), "hadm_id"
        ).items()
    }


def patient_summaries(subject):
    return [summaries()[a.id] for a in admissions()[subject] if a.id in summaries()]


def icu_items(name, pattern, *times):
    items = icu("d_items")
    return icu(name, *times).merge(items.loc[items.label.str.fullmatch(pattern), ["itemid", "label"]])


def episodes(rows):
    return {
        stay: merged([(r.starttime, r.endtime) for r in periods], HOUR)
        for stay, periods in grouped(rows, "stay_id").items()
    }


@cache
def ventilation():
    return episodes(icu_items("procedureevents", "Invasive Ventilation", "starttime", "endtime"))


@cache
def vasopressors():
    return episodes(
        icu_items(
            "inputevents", "(?:Norepinephrine|Epinephrine|Phenylephrine|Dopamine|Vasopressin).*", "starttime", "endtime"
        ).query("rate > 0")
    )


def admission_episodes(by_stay, admission):
    return [period for stay in stays()[admission.id] for period in by_stay.get(stay.id, [])]


@cache
def vitals():
    """Temperatures and mean arterial pressures for each ICU stay."""
    c = icu_items(
        "chartevents",
        r"Temperature (?:Celsius|Fahrenheit)|Blood Temperature.*|.*Blood Pressure mean|ART BP Mean",
        "charttime",
        "storetime",
    )
    celsius = c.valuenum.where(c.valuenum <= 45, (c.valuenum - 32) / 1.8).round(2)
    is_temperature = c.label.str.contains("Temperature")
    c = c[["stay_id"]].assign(
        time=c.charttime,
        known=c[["charttime", "storetime"]].max(axis=1),
        temperature=celsius.where(is_temperature & celsius.between(25, 45)),
        pressure=c.valuenum.where(~is_temperature & c.valuenum.between(20, 200)),
    )
    return grouped(c, "stay_id")


@cache
def urine():
    """Volumes for each ICU stay, with irrigant that went in as negative."""
    o = icu_items(
        "outputevents",
        r"Foley|Void|.* Cath|Suprapubic|. Nephrostomy|. Ureteral Stent|Ileoconduit|.*GU Irrigant.*",
        "charttime",
    )
    return grouped(
        o[["stay_id"]].assign(time=o.charttime, volume=o.value.where(o.label != "GU Irrigant Volume In", -o.value)),
        "stay_id",
    )
