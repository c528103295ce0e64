"""Defines `Hospital`, which fills a case's records with wards, staff and inpatients, and adds to their charts."""

from __future__ import annotations

from typing import Any

from ...apps.gnu_health.seed import row_id
from ...people import Setup
from ...records import Row, time_text
from .catalogues import BLOOD_COUNT, DIAGNOSES, DRUGS, PANELS, RENAL, form_and_route, product
from .policies import POLICIES

USER = "Ashworth, Robin"
_WARDS = {"F": ("4 East", "women"), "M": ("4 West", "men")}
_BEDS_IN_WARD = 10
_ACUTE = {
    "J18.9": "Ceftriaxone",
    "L03.1": "Cephalexin",
    "I50.9": "Furosemide",
    "J44.1": "Prednisone",
    "N10": "Ceftriaxone",
    "K85.9": "Acetaminophen",
    "R55": "Senna",
}
_CHRONIC = {"I10": "Amlodipine", "E78.5": "Atorvastatin", "K21.9": "Pantoprazole", "M10.9": "Allopurinol"}


def kidney_values(patient: Row, egfr: float) -> dict[str, float]:
    """Return an eGFR with the creatinine from which the CKD-EPI equation of 2021 gives it."""
    knee, power, factor = (0.7, -0.241, 1.012) if patient.sex == "F" else (0.9, -0.302, 1.0)
    ratio = egfr / (142 * 0.9938**patient.age * factor)
    return {"eGFR": egfr, "Creatinine": round(knee * ratio ** (1 / (-1.2 if ratio < 1 else power)), 2)}


class Hospital:
    """Rows have the tables and columns that `apps.gnu_health.schema` describes."""

    def __init__(self, s: Setup) -> None:
        self.s, self.db, self.rng = s, s.db, s.rng
        self.attending, self.nurse, self.scientist = (", ".join(s.staff("").split()[::-1]) for _ in range(3))
        for name in (USER, self.attending, self.nurse, self.scientist):
            self.db.add("staff", name=name)
        self._add_catalogues()
        self._free: dict[str, list[Row]] = {}
        for sex, (ward, gender) in _WARDS.items():
            self.db.add("wards", name=ward, number_of_beds=_BEDS_IN_WARD, gender=gender)
            names = (f"4{ward[2]}-{number:02}" for number in range(1, _BEDS_IN_WARD + 1))
            beds = [self.db.add("beds", name=name, ward=ward, bed_type="electric", state="free") for name in names]
            self._free[sex] = self.rng.sample(beds, len(beds))

    def patient(self, *, like: Row | None = None, **fields: Any) -> Row:
        """Add a patient who is past childbearing age, or a namesake of another."""
        fields = {"active": True, "crit_allergic": False} | fields
        if like:
            return self.s.namesake(like, **fields)
        return self.s.patient(age=fields.pop("age", self.rng.randint(60, 85)), **fields)

    def others(self, count: int) -> list[Row]:
        """Add inpatients whom no request is about."""
        return [self.inpatient(self.patient(sex="FM"[len(self.db.rows("patients")) % 2])) for _ in range(count)]

    def inpatient(self, patient: Row, reason: str | None = None, *, labs: bool = True, **admission: Any) -> Row:
        """Admit the patient with ordinary conditions, orders, vital signs and results, and return the patient."""
        reason = reason or self.rng.choice(list(_ACUTE))
        self.admit(patient, reason, **admission)
        self.condition(patient, reason, days=-3, status="a")
        self.order(patient, _ACUTE.get(reason, "Acetaminophen"), indication=reason)
        for code in self.rng.sample(list(_CHRONIC), 2):
            self.condition(patient, code, days=-self.rng.randint(300, 4000), status="c")
            self.order(patient, _CHRONIC[code], indication=code)
        self.rounding(patient, hours=-6)
        if labs:
            self.result(patient, RENAL, hours=-8)
            self.result(patient, BLOOD_COUNT, hours=-8)
        return patient

    def admit(self, patient: Row, reason: str, **fields: Any) -> Row:
        bed = self._free[patient.sex].pop()
        self.db.update(bed, state="occupied")
        usual = {
            "bed": bed.name,
            "name": f"ADM{40100 + 3 * len(self.db.rows('admissions'))}",
            "hospitalization_date": time_text(-self.rng.randint(30, 300), days=-3),
            "discharge_date": time_text(days=self.rng.randint(1, 4)),
            "admission_type": self.rng.choice(["urgent", "emergency"]),
            "attending_physician": self.attending,
            "state": "hospitalized",
        }
        return self.db.add("admissions", patient=patient.patient, admission_reason=reason, **usual | fields)

    def admission(self, patient: Row) -> Row:
        return self.db.rows("admissions", patient=patient.patient)[-1]

    def condition(self, patient: Row, code: str, *, days: int, **fields: Any) -> Row:
        own = {"diagnosed_date": time_text(days=days)[:10], "is_active": True, "healthprof": self.attending}
        return self.db.add("conditions", patient=patient.patient, pathology=code, **own | fields)

    def order(self, patient: Row, drug: str, **fields: Any) -> Row:
        """Add a line to the Medication Plan of the patient's admission."""
        admission = self.admission(patient)
        own = self._dosage(drug) | {"start_treatment": admission.hospitalization_date, "is_active": True}
        return self.db.add("inpatient_orders", patient=patient.patient, registration=row_id(admission), **own | fields)

    def past_drug(self, patient: Row, drug: str, *, days: int, **fields: Any) -> Row:
        """Add a drug that the patient took for a few days to the Medication tab of the chart."""
        times = {"start_treatment": time_text(days=days), "end_treatment": time_text(days=days + 5)}
        own = self._dosage(drug) | times | {"healthprof": self.attending}
        return self.db.add("medication_history", patient=patient.patient, **own | fields)

    def rounding(self, patient: Row, *, hours: float, **fields: Any) -> Row:
        rng = self.rng
        start = 60 * hours - rng.randint(0, 25)
        usual = {
            "code": f"ROUND {7000 + len(self.db.rows('roundings'))}",
            "registration": row_id(self.admission(patient)),
            "evaluation_start": time_text(start),
            "evaluation_end": time_text(start + 10),
            "health_professional": self.nurse,
            "signed_by": self.nurse,
            "state": "done",
            "evolution": "n",
            "temperature": rng.randint(364, 373) / 10,
            "systolic": rng.randint(112, 146),
            "diastolic": rng.randint(64, 86),
            "bpm": rng.randint(62, 88),
            "respiratory_rate": rng.randint(14, 18),
            "osat": rng.randint(95, 99),
            "weight": round(patient.weight),
            "round_summary": "Seen at the bedside. Call bell in reach.",
        }
        return self.db.add("roundings", patient=patient.patient, **usual | fields)

    def request(self, patient: Row, test: str, *, minutes: float, **fields: Any) -> Row:
        # The web client misreads a request number that has a thousands separator, and then marks its form as changed.
        own = {"request": 200 + len(self.db.rows("lab_requests")), "doctor_id": self.attending, "state": "ordered"}
        fields = own | {"date": time_text(minutes), "source_type": "patient"} | fields
        return self.db.add("lab_requests", patient=patient.patient, test_type=test, **fields)

    def result(
        self,
        patient: Row,
        test: str,
        *,
        hours: float,
        values: dict[str, float] | None = None,
        text: str = "",
        **fields: Any,
    ) -> Row:
        """Add a result with its request. An analyte that `values` lacks is normal. `text` is a finding in words."""
        minutes = 60 * hours - self.rng.randint(0, 40)
        request = self.request(patient, test, minutes=minutes - 55, state="tested")
        usual = {
            "name": f"LAB{request.request + 80000}",
            "request_order": request.request,
            "date_requested": request.date,
            "date_analysis": time_text(minutes),
            "done_date": time_text(minutes),
            "done_by": self.scientist,
            "requestor": self.attending,
            "source_type": "patient",
            "state": "done",
        }
        result = self.db.add("lab_results", patient=patient.patient, test=test, **usual | fields)
        own = {"patient": patient.patient, "gnuhealth_lab_id": row_id(result), "limits_verified": True}
        normal = kidney_values(patient, self.rng.randint(64, 84))
        for sequence, (name, (unit, low, high, digits)) in enumerate(PANELS[test].items()):
            drawn = round(low + (high - low) * self.rng.uniform(0.2, 0.8), digits)
            value = float((normal | (values or {})).get(name, drawn))
            limits = {"lower_limit": low, "upper_limit": high, "warning": not low <= value <= high}
            self.db.add("analytes", name=name, result=value, units=unit, sequence=sequence, **limits, **own)
        if not PANELS[test]:
            self.db.add("analytes", name="Finding", result_text=text, sequence=0, **own)
        return result

    def _dosage(self, drug: str) -> dict[str, Any]:
        name = product(drug)
        dose, frequency = DRUGS[name]
        usual = {"medicament": name, "dose": dose, "dose_unit": "mg", "qty": 1, "common_dosage": frequency}
        return usual | form_and_route(name)

    def _add_catalogues(self) -> None:
        for code, (title, text) in POLICIES.items():
            paragraphs = "".join(f"<div>{line}</div><div><br></div>" for line in text)
            self.db.add("policies", name=code, description=title, category="Local policy", documentation=paragraphs)
        for code, name in DIAGNOSES.items():
            self.db.add("diagnoses", code=code, name=name)
        for name in DRUGS:
            drug, strength, unit, _ = name.rsplit(maxsplit=3)
            fields = {"strength": float(strength), "unit": "mg"} if unit == "mg" else {}
            self.db.add("drugs", name=name, active_component=drug, **fields, **form_and_route(name))
        for number, name in enumerate(PANELS, 1):
            self.db.add("lab_tests", name=name, code=f"L{number:02}", min_age=0, max_age=150)
        for unit in dict.fromkeys(analyte.unit for panel in PANELS.values() for analyte in panel.values()):
            self.db.add("lab_units", name=unit)
