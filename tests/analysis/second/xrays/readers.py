"""Reads the package's tables as rows in order of time, grouped by patient or stay."""

import re
from datetime import timedelta
from functools import cache
from types import SimpleNamespace as Row

import pandas as pd

HOUR, DAY = timedelta(hours=1), timedelta(days=1)
POUND = 0.45359237
ANALYTES = {
    "bicarbonate": [50803, 50882],
    "lactate": [50813, 52442, 53154],
    "potassium": [50822, 50971, 52452, 52610],
    "creatinine": [50912, 52024, 52546],
    "nt_probnp": [50963],
    "troponin": [51003],
    "urea": [51006, 52647],
}
VITALS = {
    "pressure": ([220052, 220181, 225312], 20, 200),
    "breaths": ([220210, 224690], 4, 70),
    "saturation": ([220277], 50, 100),
}
EQUIVALENTS = {
    221906: 1,
    221289: 1,
    229617: 1,
    221749: 0.1,
    229630: 0.1,
    229631: 0.1,
    229632: 0.1,
    221662: 0.01,
    222315: 2.5,
}
CODES = {
    "heart_failure": r"9:(428|39891|402.1|404.[13])|10:(I50|I110|I130|I132|I0981)",
    "fibrillation": r"9:42731|10:I48([012]|91)",
    "pacemaker": r"9:V4501|10:Z950",
}
ECHO_RANGES = {
    "biplane_lvef": (5, 90),
    "lvef_3d": (5, 90),
    "lvef": (5, 90),
    "lvef_upper": (5, 90),
    "lvedd": (2, 10),
    "lvesd": (1, 9),
    "tr_mmhg": (4, 150),
    "tr_velocity": (1, 6),
}


@cache
def read(path):
    table = pd.read_csv(
        f"data/{path}", low_memory=False, dtype={"icd_code": str}, keep_default_na=False, na_values=[""]
    )
    for name in table:
        if name.endswith("time") or name in ("dod", "chartdate"):
            table[name] = pd.to_datetime(table[name])
    return table


def hosp(name):
    return read(f"mimic-iv/hosp/{name}.csv.gz")


def icu(name):
    return read(f"mimic-iv/icu/{name}.csv.gz")


def cxr(name):
    return read(f"mimic-cxr-jpg/mimic-cxr-2.0.0-{name}.csv.gz")


def rows(table, *order):
    table = table.sort_values(list(order)) if order else table
    return [Row(**row) for row in table.astype(object).where(table.notna(), None).to_dict("records")]


class Groups(dict):
    def __missing__(self, key):
        return []


def group(items, key="subject_id"):
    groups = Groups()
    for item in items:
        groups.setdefault(getattr(item, key), []).append(item)
    return groups


def every(groups):
    return [item for items in groups.values() for item in items]


def first(items):
    return next(iter(items), None)


def last(items):
    return first(reversed(list(items)))


def get(item, name):
    return None if item is None else getattr(item, name)


def minus(a, b):
    return None if a is None or b is None else a - b


def between(items, start, end):
    return [item for item in items if start <= item.time <= end]


def nearest(items, time, limit):
    return min(between(items, time - limit, time + limit), key=lambda item: abs(item.time - time), default=None)


def spaced(items, gap):
    kept = []
    for item in items:
        if not kept or item.time - kept[-1].time >= gap:
            kept.append(item)
    return kept


def match(lefts, rights, limit, allowed=lambda a, b: True):
    """Pairs the closest first, and breaks ties by the order of the two lists."""
    candidates = sorted(
        (abs(a.time - b.time), i, j)
        for i, a in enumerate(lefts)
        for j, b in enumerate(rights)
        if abs(a.time - b.time) <= limit and allowed(a, b)
    )
    taken = {}
    for _, i, j in candidates:
        if i not in taken and j not in taken.values():
            taken[i] = j
    return [(lefts[i], rights[j]) for i, j in taken.items()]


@cache
def patients():
    return {p.subject_id: p for p in rows(hosp("patients"))}


def age(subject, time):
    return patients()[subject].anchor_age + time.year - patients()[subject].anchor_year


def sex(subject):
    return patients()[subject].gender


@cache
def admissions():
    a = hosp("admissions")
    a = a.assign(
        start=a[["edregtime", "admittime"]].min(axis=1),
        end=a.deathtime.fillna(a.dischtime),
        elective=a.admission_type.str.contains("ELECTIVE|SAME DAY"),
    )
    return group(rows(a, "admittime", "hadm_id"))


@cache
def admission_by_id():
    return {a.hadm_id: a for a in every(admissions())}


def place(items):
    """Gives each event the hadm_id of the admission that was under way."""
    for item in items:
        under_way = [a for a in admissions()[item.subject_id] if a.start <= item.time <= a.end]
        item.hadm_id = get(max(under_way, key=lambda a: a.start, default=None), "hadm_id")
    return items


def of_admission(groups, owner):
    return [item for item in groups[owner.subject_id] if item.hadm_id == owner.hadm_id]


@cache
def coded(disease):
    """When each patient's first code for the disease became known."""
    d = hosp("diagnoses_icd")
    d = d[(d.icd_version.astype(str) + ":" + d.icd_code).str.match(CODES[disease])]
    return {subject: min(admission_by_id()[h].end for h in ids) for subject, ids in d.groupby("subject_id").hadm_id}


def is_coded(disease, subject, time):
    return subject in coded(disease) and coded(disease)[subject] <= time


@cache
def stays():
    found = rows(icu("icustays"), "intime", "stay_id")
    for s in found:
        s.start, s.end = s.intime, min(s.outtime, admission_by_id()[s.hadm_id].end)
    return group(found)


@cache
def stay_by_id():
    return {s.stay_id: s for s in every(stays())}


def stay_at(subject, time):
    return last(s for s in stays()[subject] if s.start <= time <= s.end)


@cache
def infusions():
    i = icu("inputevents")
    i = i[i.itemid.isin(EQUIVALENTS) & (i.rate > 0)]
    rate = (
        i.rate
        * i.rateuom.map({"mg/kg/min": 1000, "units/hour": 1 / 60}).fillna(1)
        / i.patientweight.where(i.rateuom == "mcg/min", 1)
    )
    return group(rows(i.assign(start=i.starttime, end=i.endtime, dose=rate * i.itemid.map(EQUIVALENTS)), "start"))


def under_way(periods, time):
    return [p for p in periods if p.start <= time < p.end]


def of_stay(groups, owner):
    return [item for item in groups[owner.subject_id] if item.stay_id == owner.stay_id]


def dose_at(periods, time):
    return sum(p.dose for p in under_way(periods, time))


@cache
def episodes(kind="invasive"):
    if kind == "vasopressor":
        periods = every(infusions())
    else:
        p = icu("procedureevents")
        periods = rows(p[p.itemid == {"invasive": 225792, "noninvasive": 225794}[kind]], "starttime")
    found = []
    for stay_id, parts in group(periods, "stay_id").items():
        stay, number = stay_by_id()[stay_id], 0
        for p in parts:
            if number and p.starttime - found[-1].end <= HOUR:
                found[-1].end = max(found[-1].end, p.endtime)
            else:
                number += 1
                found.append(
                    Row(
                        subject_id=stay.subject_id,
                        hadm_id=stay.hadm_id,
                        stay_id=stay_id,
                        stay=stay,
                        number=number,
                        start=p.starttime,
                        end=p.endtime,
                    )
                )
    return group(sorted(found, key=lambda e: e.start))


def is_ventilated(exam):
    return bool(under_way(episodes()[exam.subject_id], exam.time))


def time_within(periods, start, end):
    total, reached = timedelta(), start
    for p in sorted(periods, key=lambda p: p.start):
        a, b = max(p.start, reached), min(p.end, end)
        if b > a:
            total, reached = total + (b - a), b
    return total


def timed(table):
    return table.assign(time=table.charttime, available=table[["charttime", "storetime"]].max(axis=1))


def in_stay(table):
    ends = {k: s.end for k, s in stay_by_id().items()}
    starts = {k: s.start for k, s in stay_by_id().items()}
    return table[table.charttime.between(table.stay_id.map(starts), table.stay_id.map(ends))]


@cache
def vitals(name):
    items, low, high = VITALS[name]
    c = icu("chartevents")
    c = timed(in_stay(c[c.itemid.isin(items) & c.valuenum.between(low, high)]))
    return group(
        rows(c.assign(value=c.valuenum)[["stay_id", "time", "available", "value"]], "time", "value"), "stay_id"
    )


@cache
def weights():
    c = icu("chartevents")
    c = c[c.itemid.isin([224639, 226512, 226531])]
    c = c.assign(pounds=c.itemid == 226531, kg=c.valuenum.where(c.itemid != 226531, c.valuenum * POUND))
    return c[c.kg.between(25, 300)].sort_values(["charttime", "pounds", "kg"]).groupby("stay_id").kg.first().to_dict()


@cache
def urine():
    o = icu("outputevents")
    o = in_stay(
        o[
            o.itemid.isin(
                [226557, 226558, 226559, 226560, 226561, 226563, 226564, 226565, 226566, 226567, 226584, 227488, 227489]
            )
        ]
    )
    return group(
        rows(
            o.assign(time=o.charttime, value=o.value.where(o.itemid != 227488, -o.value))[["stay_id", "time", "value"]]
        ),
        "stay_id",
    )


@cache
def labs(analyte):
    t = hosp("labevents")
    t = timed(t[t.itemid.isin(ANALYTES[analyte])])
    remark = t.comments.fillna("").str.lower()
    limit = (
        (t.value.fillna("") + " " + remark)
        .str.extract(r"^[_ ]*(?:[<>]|less than|greater than) *(\d+(?:\.\d+)?)")[0]
        .astype(float)
    )
    unit = {"troponin": {"ng/L": 1000}}.get(analyte, {"mg/L": 10})
    t["value"] = t.valuenum.fillna(limit) / t.valueuom.map(unit).fillna(1)
    if analyte == "potassium":
        t = t[~remark.str.contains("hemoly") | remark.str.contains("not? hemoly|verify hemoly")]
    return group(
        rows(
            t.dropna(subset="value")[["subject_id", "labevent_id", "time", "available", "value"]], "time", "labevent_id"
        )
    )


def latest(readings):
    return max(readings, key=lambda r: r.time, default=None)


def known(readings, time):
    return [r for r in readings if r.available <= time]


def known_lab(analyte, subject, time, hours):
    return latest(known(between(labs(analyte)[subject], time - hours * HOUR, time), time))


def lab_value(analyte, subject, time, hours):
    return get(known_lab(analyte, subject, time, hours), "value")


@cache
def recorded_admissions():
    e = hosp("emar")
    entries = e[["subject_id", "charttime"]].drop_duplicates().rename(columns={"charttime": "time"})
    return {entry.hadm_id for entry in place(rows(entries))} - {None}


@cache
def doses(names):
    e, p = hosp("emar"), hosp("prescriptions")
    orders = p[p.drug_type == "MAIN"].drop_duplicates("poe_id").set_index("poe_id")
    drug, route = e.medication.fillna(e.poe_id.map(orders.drug)), e.poe_id.map(orders.route)
    local = drug.str.contains("ophth", case=False, na=False) | route.str.contains("EYE", na=False)
    given = e.event_txt.str.match("(Delayed |Partial )?(Administered|Started|Restarted)", na=False)
    return group(
        rows(timed(e[given & ~local & drug.str.contains(names, case=False, na=False)])[["subject_id", "time"]], "time")
    )


def furosemide(subject):
    return doses("furosemide|lasix")[subject]


@cache
def clinic(name, factor, low, high):
    o = hosp("omr")
    o = o[o.result_name.str.startswith(name)]
    o = o.assign(value=o.result_value.astype(float) * factor, time=o.chartdate)
    return group(rows(o[o.value.between(low, high)].groupby(["subject_id", "time"], as_index=False).value.mean()))


def surface_area(exam):
    height, weight = (
        last(m for m in clinic(*kind)[exam.subject_id] if m.time <= exam.time)
        for kind in [("Height", 2.54, 120, 230), ("Weight", POUND, 25, 300)]
    )
    return (height.value * weight.value / 3600) ** 0.5 if height and weight else None


@cache
def xrays():
    m = cxr("metadata")
    clock = m.StudyTime.astype(int).astype(str).str.zfill(6)
    view = m.ViewPosition.fillna(
        m.ViewCodeSequence_CodeMeaning.map({"antero-posterior": "AP", "postero-anterior": "PA"})
    )
    m = m.assign(time=pd.to_datetime(m.StudyDate.astype(str) + clock, format="%Y%m%d%H%M%S"), view=view)
    found = []
    for study, images in group(
        rows(m[["subject_id", "study_id", "dicom_id", "time", "view"]], "time", "dicom_id"), "study_id"
    ).items():
        frontal, pa = (first(i for i in images if i.view in views) for views in (["AP", "PA"], ["PA"]))
        found.append(Row(subject_id=images[0].subject_id, study_id=study, time=images[0].time, frontal=frontal, pa=pa))
    return group(place(sorted(found, key=lambda x: (x.time, x.study_id))))


@cache
def films():
    return group(x for x in every(xrays()) if x.frontal)


@cache
def labels(labeller, finding):
    return (
        cxr(labeller)
        .set_index("study_id")[finding]
        .map({1: "present", 0: "absent", -1: "uncertain"})
        .fillna("unmentioned")
        .to_dict()
    )


def label(xray, labeller, finding):
    return labels(labeller, finding).get(xray.study_id)


def labelled(studies, *labellers):
    return [x for x in studies if all(label(x, name, "Edema") for name in labellers)]


@cache
def ecgs():
    m = read("mimic-iv-ecg/machine_measurements.csv").merge(read("mimic-iv-ecg/record_list.csv")[["study_id", "path"]])
    found = []
    patterns = {
        "paced": "paced|pacing|pacemaker rhythm",
        "fibrillation": "atrial fib|a-fib",
        "flutter": "flutter",
        "sinus": "sinus",
    }
    for r in rows(m, "ecg_time", "study_id"):
        lines = [
            re.sub("has replaced.*|.*no longer.*", "", v.lower())
            for k, v in vars(r).items()
            if k.startswith("report_") and v
        ]
        rhythm = (
            first(name for name, words in patterns.items() if any(re.search(words, line) for line in lines)) or "other"
        )
        stated = [line for line in lines if rhythm != "other" and re.search(patterns[rhythm], line)]
        hedged = bool(stated) and all(
            re.search(f"(possible|probable|rule out).*({patterns[rhythm]})", line) for line in stated
        )
        block = (
            first(
                side
                for side in ("left", "right")
                if any(re.match(f"{side} bundle|{side[0]}bbb", line) for line in lines)
            )
            or "none"
        )
        rr = r.rr_interval if 0 < r.rr_interval < 29999 else None
        qrs, qt = (end - r.qrs_onset if r.qrs_onset < end < 29999 else None for end in (r.qrs_end, r.t_end))
        found.append(
            Row(
                subject_id=r.subject_id,
                study_id=r.study_id,
                time=r.ecg_time,
                path=r.path,
                rhythm=rhythm,
                hedged=hedged,
                block=block,
                warned=any("quality" in line for line in lines),
                rr=rr,
                rate=rr and 60000 / rr,
                qrs=qrs,
                qtc=rr and qt and qt / (rr / 1000) ** (1 / 3),
            )
        )
    return group(place(found))


def is_atrial(ecg):
    return get(ecg, "rhythm") in ("fibrillation", "flutter")


@cache
def echos():
    s = read("mimic-iv-echo/structured-measurement.csv.gz")
    s = s[s.test_type == "tte"]
    n = s[s.measurement.isin(ECHO_RANGES)]
    value = n.result.str.extract(r"^[<>= ]*([\d.]+)(?: *- *([\d.]+))?").astype(float).mean(axis=1) / n.unit.map(
        {"mm": 10, "cm/s": 100}
    ).fillna(1)
    plausible = value.between(*(n.measurement.map({k: v[i] for k, v in ECHO_RANGES.items()}) for i in (0, 1)))
    w = value.where(plausible).groupby([n.measurement_id, n.measurement]).mean().unstack()
    visual = (w.lvef + w.lvef_upper.fillna(w.lvef)) / 2
    valve = s[s.measurement == "mitral_regurg"]
    grades = {"none": 0, "trace": 0, "trivial": 0, "physiologic": 0, "mild": 1, "mod": 2, "severe": 3}
    grade = (
        valve.result.str.lower()
        .str.extract(f"^({'|'.join(grades)})")[0]
        .map(grades)
        .groupby(valve.measurement_id)
        .max()
    )
    e = s.groupby("measurement_id").agg(subject_id=("subject_id", "first"), time=("measurement_datetime", "first"))
    e = e.assign(
        lvef=w.biplane_lvef.fillna(w.lvef_3d).fillna(visual),
        lvedd=w.lvedd,
        lvesd=w.lvesd,
        gradient=w.tr_mmhg.fillna(4 * w.tr_velocity**2),
        mitral=grade,
    )
    return group(place(rows(e.reset_index(), "time", "measurement_id")))


def lvef_echos(subject):
    return [e for e in echos()[subject] if e.lvef]


def recent_echo(subject, time, days):
    return last(between(lvef_echos(subject), time - days * DAY, time))
