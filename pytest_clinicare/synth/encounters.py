"""Writes the rows for a patient's demographics, clinic visits, admissions, transfers, billing codes and orders."""

from __future__ import annotations

import itertools
from datetime import datetime, timedelta

from .clinical_catalog import Code
from .patient_draft import ClinicVisit
from .row_collector import AdmissionWriter, RowCollector

_SOURCES = {
    "ed": "EMERGENCY ROOM",
    "elective": "PHYSICIAN REFERRAL",
    "direct": "CLINIC REFERRAL",
    "transfer": "TRANSFER FROM HOSPITAL",
}
_RACES = ("WHITE", "WHITE", "WHITE", "BLACK/AFRICAN AMERICAN", "HISPANIC OR LATINO", "ASIAN", "OTHER", "UNKNOWN")
_ROUTINE_ORDERS = (
    ("General Care", "Vitals/Monitoring"),
    ("General Care", "Activity"),
    ("General Care", "Telemetry"),
    ("General Care", "Other"),
    ("Nutrition", "Diet Order"),
    ("IV therapy", "IV access"),
)
SERVICES = {
    "MED": "MEDICINE",
    "CMED": "MEDICINE",
    "OMED": "MEDICINE",
    "NMED": "NEUROLOGY",
    "SURG": "SURGERY",
    "ORTHO": "ORTHOPAEDICS",
    "CSURG": "CARDIOTHORACIC",
}


def write_patient(collector: RowCollector) -> None:
    patient = collector.patient
    year = min((stay.start.year for stay in patient.stays), default=patient.today.year)
    groups = ("2008 - 2010", "2011 - 2013") if patient.icd_version == 9 else ("2014 - 2016", "2017 - 2019")
    age = patient.age - (patient.today.year - year)
    row = {
        "gender": patient.sex,
        "anchor_age": age if age < 90 else 91,
        "anchor_year": year,
        "anchor_year_group": patient.rng.choice("era", groups),
        "dod": next((stay.end.date() for stay in patient.stays if stay.died), None),
    }
    collector.add("patients", row)


def write_clinic_visit(collector: RowCollector, visit: ClinicVisit) -> None:
    patient, usual = collector.patient, collector.profile.usual
    rng = patient.rng.child("clinic", visit.time)
    inches = patient.rng.randint("height", 61, 67) + (5 if patient.sex == "M" else 0)
    pounds = round(patient.weight * 2.2046 + rng.uniform("weight", -4, 4), 1)
    pressure = f"{usual['sbp'] + rng.uniform('sbp', -8, 8):.0f}/{usual['dbp'] + rng.uniform('dbp', -5, 5):.0f}"
    results = {"Blood Pressure": pressure, "Weight (Lbs)": pounds, "Height (Inches)": inches}
    results["BMI (kg/m2)"] = round(703 * pounds / inches**2, 1)
    for name, value in results.items():
        collector.add(
            "omr", {"chartdate": visit.time.date(), "seq_num": 1, "result_name": name, "result_value": str(value)}
        )


def write_admission(writer: AdmissionWriter) -> None:
    stay, patient = writer.stay, writer.collector.patient
    race = patient.rng.choice("race", _RACES)
    left_ed = stay.start + timedelta(minutes=stay.rng.randint("left ed", 0, 8))
    writer.add(
        "admissions",
        admittime=stay.start,
        dischtime=stay.end,
        deathtime=stay.end if stay.died else None,
        admission_type=stay.kind,
        admit_provider_id=writer.provider(stay.start),
        admission_location=_SOURCES[stay.route],
        discharge_location=stay.destination,
        insurance="Medicare" if patient.age >= 70 else patient.rng.choice("insurance", ("Medicaid", "Other")),
        language=patient.rng.choice("language", ("ENGLISH",) * 9 + ("?",)),
        marital_status=patient.rng.choice("marital", ("MARRIED", "MARRIED", "SINGLE", "WIDOWED", "DIVORCED")),
        race=race,
        edregtime=stay.arrival if stay.ed_stay_id else None,
        edouttime=left_ed if stay.ed_stay_id else None,
        hospital_expire_flag=int(stay.died),
    )
    writer.add("services", transfertime=stay.start, curr_service=stay.problem.service)
    if stay.ed_stay_id:
        visit = {"stay_id": stay.ed_stay_id, "intime": stay.arrival, "outtime": left_ed, "disposition": "ADMITTED"}
        transport = stay.rng.choice("transport", ("AMBULANCE", "WALK IN"))
        writer.ed_visit = writer.add("edstays", **visit, gender=patient.sex, race=race, arrival_transport=transport)
    _write_transfers(writer)
    _write_billing(writer)
    _write_orders(writer)


def _write_transfers(writer: AdmissionWriter) -> None:
    stay = writer.stay
    times = sorted({stay.start, stay.end, *(time for icu in stay.icu for time in (icu.start, icu.end))})
    moves: list[tuple[str, str | None, datetime, datetime | None]] = []
    if stay.ed_stay_id:
        moves.append(("ED", "Emergency Department", stay.arrival, stay.start))
    for start, end in itertools.pairwise(times):
        icu = stay.icu_at(start + (end - start) / 2)
        moves.append(
            ("admit" if start == stay.start else "transfer", icu.unit if icu else stay.problem.unit, start, end)
        )
    for kind, unit, start, finish in [*moves, ("discharge", None, stay.end, None)]:
        transfer_id = writer.collector.patient.ids.new(30_000_000, 40_000_000)
        writer.add("transfers", transfer_id=transfer_id, eventtype=kind, careunit=unit, intime=start, outtime=finish)


def _write_billing(writer: AdmissionWriter) -> None:
    stay, version = writer.stay, writer.collector.patient.icd_version
    others: list[Code] = [*writer.collector.profile.conditions.values(), *stay.codes]
    principal = stay.problem.icd(version)
    codes = dict.fromkeys([principal, *stay.rng.shuffled("codes", [code.icd(version) for code in others])])
    for number, (code, _) in enumerate(codes, 1):
        writer.add("diagnoses_icd", seq_num=number, icd_code=code, icd_version=version)
    if stay.ed_stay_id:
        diagnosis = {"icd_code": principal[0], "icd_version": version, "icd_title": principal[1]}
        writer.add("ed_diagnosis", stay_id=stay.ed_stay_id, seq_num=1, **diagnosis)
    for number, (procedure, time) in enumerate(sorted(stay.procedures, key=lambda done: done[1]), 1):
        code = procedure.icd(version)[0]
        writer.add("procedures_icd", seq_num=number, chartdate=time.date(), icd_code=code, icd_version=version)
    writer.add("drgcodes", drg_type="HCFA", drg_code=stay.problem.drg[0], description=stay.problem.drg[1])


def _write_orders(writer: AdmissionWriter) -> None:
    stay = writer.stay
    admitted = stay.start + timedelta(minutes=stay.rng.randint("orders", 2, 30))
    writer.order(admitted, "ADT orders", "Admit", {"Admit to": SERVICES.get(stay.problem.service, "MEDICINE").title()})
    for kind, subtype in _ROUTINE_ORDERS:
        writer.order(admitted, kind, subtype)
    if not stay.skipped("code_status", admitted):
        writer.order(admitted, "General Care", "Code status", {"Code status": "Resuscitate (Full code)"})
    if stay.rng.chance("therapy", 0.6):
        writer.order(
            stay.start + (stay.end - stay.start) // timedelta(minutes=2) * timedelta(minutes=1),
            "Consults",
            "Physical Therapy",
        )
    if not stay.died:
        leaving = max(admitted, stay.end - timedelta(minutes=stay.rng.randint("leaving", 40, 150)))
        writer.order(leaving, "ADT orders", "Discharge", {"Discharge When": "Discharge Now"})
    for order in stay.orders:
        writer.order(order.time, order.kind, order.subtype, order.details)
