"""Builds the store of synthetic patients from which the query track generates questions by default."""

from __future__ import annotations

from collections import defaultdict
from datetime import timedelta
from pathlib import Path

import pyarrow as pa

from ....ehr.schema import Row
from ....ehr.writer import write_synthetic
from ....synth.clinical_catalog import ClinicalCatalog, Code, load_catalog
from ....synth.dictionaries import dictionary_tables
from ....synth.garbage_collection import gc_paused
from ....synth.ids import IdGenerator
from ....synth.keyed_random import KeyedRandom
from ....synth.patient import Patient
from ....synth.render import render
from ....synth.stay import Stay

PATIENTS = 200
_APR_DRGS = {
    "pneumonia": ("139", "OTHER PNEUMONIA"),
    "heart_failure": ("194", "HEART FAILURE"),
    "pyelonephritis": ("463", "KIDNEY & URINARY TRACT INFECTIONS"),
    "cellulitis": ("383", "CELLULITIS & OTHER SKIN INFECTIONS"),
    "copd_exacerbation": ("140", "CHRONIC OBSTRUCTIVE PULMONARY DISEASE"),
    "afib_rvr": ("201", "CARDIAC ARRHYTHMIA & CONDUCTION DISORDERS"),
    "pancreatitis": ("282", "DISORDERS OF PANCREAS EXCEPT MALIGNANCY"),
    "diverticulitis": ("244", "DIVERTICULITIS & DIVERTICULOSIS"),
    "syncope": ("204", "SYNCOPE & COLLAPSE"),
    "urosepsis": ("720", "SEPTICEMIA & DISSEMINATED INFECTIONS"),
    "upper_gi_bleed": ("241", "PEPTIC ULCER & GASTRITIS"),
    "nstemi": ("174", "PERCUTANEOUS CORONARY INTERVENTION W AMI"),
    "cholecystitis": ("263", "CHOLECYSTECTOMY"),
    "knee_replacement": ("302", "KNEE JOINT REPLACEMENT"),
    "cabg": ("166", "CORONARY BYPASS W/O AMI OR COMPLEX PDX"),
}
_VARIED = ("patients", "diagnoses_icd", "procedures_icd", "ed_diagnosis", "drgcodes", "icustays")
_OPERATIONS = ("cholecystitis", "knee_replacement", "cabg")
_LEVELS = ("drg_severity", "drg_mortality")
_AKI = Code(icd10=("N179", "Acute kidney failure, unspecified"), icd9=("5849", "Acute kidney failure, unspecified"))
_LOOKALIKES = {"potassium_gas": (3.2, 5.6), "glucose_gas": (80, 240), "hemoglobin_gas": (8, 14), "lactate": (0.8, 4)}


@gc_paused()
def build_population(seed: int, path: Path) -> None:
    # No question is about nursing documentation, which would be most of the store.
    catalog = load_catalog().model_copy(update={"codes": {"aki": _AKI}, "flowsheet": {}})
    rows: dict[str, list[Row]] = defaultdict(list, dictionary_tables(catalog))
    parts: dict[str, list[pa.Table]] = defaultdict(list)
    for number in range(PATIENTS):
        rng = KeyedRandom(f"{seed}/population/{number}")
        patient = Patient(catalog, rng, IdGenerator(rng, number, PATIENTS))
        stays = _add_admissions(patient, rng.child("life"))
        rendered = render(patient)
        tables = {
            name: pa.table(own).append_column("subject_id", pa.repeat(rendered.subject_id, len(own)))
            for name, own in rendered.tables.items()
        }
        chart = {name: tables.pop(name).to_pylist() for name in _VARIED if name in tables}
        _vary_billing(chart, catalog, stays, rng.child("coding"))
        if chart["patients"][0]["dod"] is None and rng.chance("dies later", 0.25):
            chart["patients"][0]["dod"] = (stays[-1].end + timedelta(days=rng.randint("survives", 3, 360))).date()
        for table, own in chart.items():
            rows[table] += own
        for table, arrow in tables.items():
            parts[table].append(arrow)
    write_synthetic(
        path, rows | {name: pa.concat_tables(own, promote_options="default") for name, own in parts.items()}
    )


def _add_admissions(patient: Patient, rng: KeyedRandom) -> list[Stay]:
    patient.describe(age=rng.randint("age", 38, 84))
    patient.has(*(key for key in ("ckd4", "cirrhosis") if rng.chance(key, 0.05)))
    count = rng.choice("admissions", (1, 1, 1, 2, 2, 2, 3, 3, 4, 5, 6))
    day, problems = patient.today, list(_APR_DRGS)
    stays: list[Stay] = []
    for number in range(count):
        stay_rng = rng.child(number)
        problem = stay_rng.choice("problem", problems)
        # A patient has each operation only once, but is often readmitted for the same illness.
        problems = (
            [key for key in problems if key != problem] if problem in _OPERATIONS else [*problems, *[problem] * 3]
        )
        elective = problem in ("knee_replacement", "cabg")
        dies = number == count - 1 and not elective and stay_rng.chance("dies", 0.12)
        stay = patient.admit(
            problem,
            start=day + timedelta(minutes=stay_rng.randint("start", *((360, 600) if elective else (0, 1439)))),
            days=stay_rng.choice("days", (3, 3, 3, 4, 4, 4, 5, 5, 6, 8, 11)),
            route=None if elective else stay_rng.choice("route", ("ed", "ed", "ed", "ed", "direct", "transfer")),
            destination="DIED" if dies else None,
        )
        _add_hospital_course(stay, stay_rng, critical=dies or problem in ("urosepsis", "cabg"))
        stays.append(stay)
        gap = stay_rng.randint("gap", *stay_rng.choice("returns", ((3, 30), (31, 200), (100, 700))))
        day = stay.end.replace(hour=0, minute=0) + timedelta(days=gap)
    patient.history(admissions=0, visits=rng.randint("visits", 0, 2), clear_days=10)
    return stays


def _add_hospital_course(stay: Stay, rng: KeyedRandom, *, critical: bool) -> None:
    hours = (stay.end - stay.start) / timedelta(hours=1)
    if critical or rng.chance("icu", 0.25):
        enters = rng.choice("enters", (0, rng.uniform("late", 1, 12)))
        leaves = min(hours - 2, enters + rng.uniform("icu hours", 14, 50))
        stay.icu(stay.at(hours=enters), stay.at(hours=leaves))
        if hours - leaves > 40 and rng.chance("returns to icu", 0.3):
            stay.icu(stay.at(hours=leaves + 14), stay.at(hours=leaves + rng.uniform("again", 26, 38)))
        for key, span in _LOOKALIKES.items():
            time = stay.at(hours=rng.uniform(f"{key} time", enters, leaves))
            stay.lab(key, time, round(rng.uniform(key, *span), 1), alone=True, spurious=True)
        stay.trend("hr", (stay.at(hours=rng.uniform("fast", enters, leaves)), rng.randint("hr", 55, 135)))
        stay.trend("sbp", (stay.at(hours=rng.uniform("low", enters, leaves)), rng.randint("sbp", 82, 165)))
    if rng.chance("aki", 0.35 if critical else 0.12):
        stay.code("aki")
        stay.trend("creatinine", (stay.at(hours=hours / 3), rng.uniform("creatinine", 1.8, 4)))
        stay.trend("potassium", (stay.at(hours=hours / 3), rng.uniform("potassium", 4.6, 5.9)))
    if rng.chance("no emar", 0.12):
        stay.omit("emar")


def _vary_billing(chart: dict[str, list[Row]], catalog: ClinicalCatalog, stays: list[Stay], rng: KeyedRandom) -> None:
    """Make billing as uneven as MIMIC's: use ICD-9 in early admissions, drop some codes, and add APR-DRG rows."""
    codes = [*catalog.side_problems.values(), *catalog.diagnoses.values()]
    codes += [problem.procedure for problem in catalog.problems.values() if problem.procedure]
    older = {code.icd10[0]: code.icd9 for code in codes}
    early = {stay.hadm_id for stay in stays[: rng.randint("changeover", 0, len(stays) - 1)]}
    visits = {stay.ed_stay_id for stay in stays if stay.hadm_id in early}
    for row in [*chart["diagnoses_icd"], *chart.get("procedures_icd", ()), *chart.get("ed_diagnosis", ())]:
        if row["icd_version"] == 10 and (row["stay_id"] in visits if "icd_title" in row else row["hadm_id"] in early):
            code, title = older[row["icd_code"]]
            row |= {"icd_code": code, "icd_version": 9, "icd_title": title}

    billed: dict[int, dict[str, Row]] = defaultdict(dict)
    for row in chart["diagnoses_icd"]:
        if row["seq_num"] == 1 or rng.chance(f"{row['hadm_id']} {row['icd_code']}", 0.8):
            own = billed[row["hadm_id"]]
            own.setdefault(row["icd_code"], row | {"seq_num": len(own) + 1})
    chart["diagnoses_icd"] = [row for own in billed.values() for row in own.values()]

    apr = {catalog.problems[key].drg[0]: drg for key, drg in _APR_DRGS.items()}
    in_icu = {row["hadm_id"] for row in chart.get("icustays", ())}
    for row in list(chart["drgcodes"]):
        drg_rng = rng.child(row["hadm_id"])
        if drg_rng.chance("apr", 0.9):
            code, description = apr[row["drg_code"]]
            levels = {name: drg_rng.randint(name, 1, 3) + (row["hadm_id"] in in_icu) for name in _LEVELS}
            chart["drgcodes"].append(row | {"drg_type": "APR", "drg_code": code, "description": description} | levels)
