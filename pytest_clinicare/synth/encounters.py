"""Writes the rows for a patient's demographics, clinic visits, admissions, transfers, services and billing codes."""

from __future__ import annotations

import itertools
from datetime import datetime, timedelta

from .clinical_catalog import Code
from .patient_draft import ClinicVisit, PatientDraft
from .patient_profile import PatientProfile
from .row_collector import AdmissionWriter, RowCollector
from .schedule import seconds

_SOURCES = {
    "ed": "EMERGENCY ROOM",
    "elective": "PHYSICIAN REFERRAL",
    "direct": "CLINIC REFERRAL",
    "transfer": "TRANSFER FROM HOSPITAL",
}
_MARITAL_STATUSES = ("MARRIED", "MARRIED", "SINGLE", "WIDOWED", "DIVORCED")
_RACES = ("WHITE", "WHITE", "WHITE", "BLACK/AFRICAN AMERICAN", "HISPANIC OR LATINO", "ASIAN", "OTHER", "UNKNOWN")
SERVICES = {
    "MED": "MEDICINE",
    "CMED": "MEDICINE",
    "OMED": "MEDICINE",
    "NMED": "NEUROLOGY",
    "SURG": "SURGERY",
    "ORTHO": "ORTHOPAEDICS",
    "CSURG": "CARDIOTHORACIC",
}


def write_patient(collector: RowCollector, patient: PatientDraft) -> None:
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
    collector.add("patients", **row)


def write_clinic_visit(
    collector: RowCollector, patient: PatientDraft, profile: PatientProfile, visit: ClinicVisit
) -> None:
    rng, usual = patient.rng.child("clinic", visit.time), profile.usual
    inches = patient.rng.randint("height", 61, 67) + (5 if patient.sex == "M" else 0)
    pounds = round(patient.weight * 2.2046 + rng.uniform("weight", -4, 4), 1)
    pressure = f"{usual['sbp'] + rng.uniform('sbp', -8, 8):.0f}/{usual['dbp'] + rng.uniform('dbp', -5, 5):.0f}"
    results = {"Blood Pressure": pressure, "Weight (Lbs)": pounds, "Height (Inches)": inches}
    results["BMI (kg/m2)"] = round(703 * pounds / inches**2, 1)
    for name, value in results.items():
        collector.add("omr", chartdate=visit.time.date(), seq_num=1, result_name=name, result_value=str(value))


def write_admission(writer: AdmissionWriter) -> None:
    stay, patient = writer.stay, writer.patient
    race = patient.rng.choice("race", _RACES)
    left_ed = stay.start + timedelta(minutes=stay.rng.randint("left ed", 0, 8))
    writer.add(
        "admissions",
        admittime=stay.start,
        dischtime=stay.end,
        deathtime=stay.end if stay.died else None,
        admission_type=stay.kind,
        admit_provider_id=writer.provider(seconds(stay.start)),
        admission_location=_SOURCES[stay.route],
        discharge_location=stay.destination,
        insurance="Medicare" if patient.age >= 70 else patient.rng.choice("insurance", ("Medicaid", "Other")),
        language=patient.rng.choice("language", ("ENGLISH",) * 9 + ("?",)),
        marital_status=patient.marital_status or patient.rng.choice("marital", _MARITAL_STATUSES),
        race=race,
        edregtime=stay.arrival if stay.ed_stay_id else None,
        edouttime=left_ed if stay.ed_stay_id else None,
        hospital_expire_flag=int(stay.died),
    )
    previous = None
    for time, service in sorted(({stay.start: stay.problem.service} | dict(stay.services)).items()):
        writer.add("services", transfertime=time, prev_service=previous, curr_service=service)
        previous = service
    if stay.ed_stay_id:
        visit = {"stay_id": stay.ed_stay_id, "intime": stay.arrival, "outtime": left_ed, "disposition": "ADMITTED"}
        transport = "AMBULANCE" if writer.came_by_ambulance else "WALK IN"
        writer.add("edstays", **visit, gender=patient.sex, race=race, arrival_transport=transport)
    _write_transfers(writer)
    _write_billing(writer)


def _write_transfers(writer: AdmissionWriter) -> None:
    stay = writer.stay
    places = [(stay.start, stay.end, stay.problem.unit), *stay.units, *((i.start, i.end, i.unit) for i in stay.icu)]
    times = sorted({time for start, end, _ in places for time in (start, end)})
    moves: list[tuple[str, str | None, datetime, datetime | None]] = []
    if stay.ed_stay_id:
        moves.append(("ED", "Emergency Department", stay.arrival, stay.start))
    for start, end in itertools.pairwise(times):
        place = next(unit for first, last, unit in reversed(places) if first <= start < last)
        if start > stay.start and moves[-1][1] == place:
            moves[-1] = (*moves[-1][:3], end)
        else:
            moves.append(("admit" if start == stay.start else "transfer", place, start, end))
    for kind, unit, start, finish in [*moves, ("discharge", None, stay.end, None)]:
        transfer_id = next(writer.ids)
        writer.add("transfers", transfer_id=transfer_id, eventtype=kind, careunit=unit, intime=start, outtime=finish)


def _write_billing(writer: AdmissionWriter) -> None:
    stay, version = writer.stay, writer.patient.icd_version
    others: list[Code] = [*writer.profile.conditions.values(), *stay.codes]
    principal = stay.problem.icd(version)
    codes = dict.fromkeys([principal, *stay.rng.shuffled("codes", [code.icd(version) for code in others])])
    billed = writer.rows("diagnoses_icd", "seq_num icd_code icd_version")
    billed += [(number, code, version) for number, (code, _) in enumerate(codes, 1)]
    if stay.ed_stay_id:
        diagnosis = {"icd_code": principal[0], "icd_version": version, "icd_title": principal[1]}
        writer.add("ed_diagnosis", stay_id=stay.ed_stay_id, seq_num=1, **diagnosis)
    for number, (procedure, time) in enumerate(sorted(stay.procedures, key=lambda done: done[1]), 1):
        code = procedure.icd(version)[0]
        writer.add("procedures_icd", seq_num=number, chartdate=time.date(), icd_code=code, icd_version=version)
    writer.add("drgcodes", drg_type="HCFA", drg_code=stay.problem.drg[0], description=stay.problem.drg[1])
