"""Fills the bed board's hospital, in which no bed on the task's unit is ready until the task opens it."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ..people import Setup
from ..records import Row, time_text
from ..workstations.bed_management import UNITS
from ..workstations.bed_management_drawings import ISOLATION_ROOMS, SINGLE_ROOMS
from .chart_data import add_note

SHARED_ROOMS = (2, 3, 4, 5, 8, 9)
EXHAUSTED_SPACES = ("Soiled utility", "Janitor closet")
PRESSURES = (-3.3, -4.7, -6.3, -7.7, -9.3)
_PROBLEMS = {
    "Alder": ("Cellulitis", "Pyelonephritis", "Pancreatitis", "Anemia", "Back pain", "Low sodium"),
    "Birch": ("Heart failure", "Syncope", "Chest pain", "Hypertension", "Anemia"),
    "Cedar": ("Hip repair", "Hernia repair", "Gallstones", "Ankle fracture", "Appendectomy"),
}
_ORDERS = (
    "Regular diet",
    "Vital signs every 4 hours",
    "Acetaminophen 650 mg as needed",
    "Daily weight",
    "Up with help",
)
_WORK_ORDERS = (
    ("Elevator 2", "Door sensor replaced.", "Closed"),
    ("Alder pantry", "Ice machine leaks. Part ordered.", "Open"),
    ("Birch station", "Label printer jams. Spare in use.", "Open"),
    ("Cedar corridor", "Ceiling light flickers.", "Open"),
    ("Tube station 4", "Carrier stuck, and freed.", "Closed"),
    ("Birch pantry", "Refrigerator thermometer recalibrated.", "Closed"),
)
_ACTIVITY = (
    "Emergency department: 31 in the department.",
    "Bed huddle moved to 15:30.",
    "Transport: two porters on duty until 19:00.",
    "Recovery room: last case expected at 17:00.",
    "Housekeeping: shift change at 15:00.",
)


def bed_name(unit: str, place: int, side: str = "B") -> str:
    return f"{list(UNITS).index(unit) + 3}{place:02}" + ("" if place in SINGLE_ROOMS else f"-{side}")


class Hospital:
    """Three units of ten rooms each."""

    def __init__(self, s: Setup, unit: str, ready: Mapping[int, str]) -> None:
        """Make one bed ready in each room of `ready`, whose value is the sex of the roommate, if there is one."""
        self.s, self.unit = s, unit
        self.ready: list[str] = []
        self.occupants: dict[str, Row] = {}
        for name in UNITS:
            own = ready if name == unit else {s.rng.choice(SHARED_ROOMS): s.rng.choice("FM")}
            spare = [place for place in SHARED_ROOMS if place not in own]
            states = dict(zip(s.rng.sample(spare, len(spare)), ("Dirty", "Cleaning", "Blocked"), strict=False))
            for place in range(1, 11):
                self._room(name, place, "Ready" if place in own else states.get(place), own.get(place))
        spaces = [*(bed_name("Alder", place) for place in ISOLATION_ROOMS), *EXHAUSTED_SPACES]
        steady = {name: [level] * 9 for name, level in zip(spaces, PRESSURES, strict=True)}
        self.trend = s.db.add("trends", curves=steady)
        for hours, (asset, text, status) in enumerate(_WORK_ORDERS):
            s.db.add("work_orders", at=time_text(hours=-3.3 * hours - 1), asset=asset, text=text, status=status)
        for number, text in enumerate(s.rng.sample(_ACTIVITY, len(_ACTIVITY))):
            s.db.add("activity", at=time_text(-9 - 17 * number), text=text)
        self.antennas = [f"ANT-{number}" for number in s.rng.sample(range(21, 30), 3)]
        for zone, antenna in enumerate(self.antennas):
            s.db.add("antennas", unit="Birch", zone=zone, antenna=antenna)
        for _ in range(3):
            self.request(s.rng.choice(_PROBLEMS["Cedar"]), unit="Cedar", source="Recovery")

    def _room(self, unit: str, place: int, state: str | None, sex: str | None) -> None:
        s, last = self.s, bed_name(unit, place)
        drawn_sex, room = s.rng.choice("FM"), last[:3]
        has_anteroom = unit == "Alder" and place in ISOLATION_ROOMS
        s.db.add("rooms", unit=unit, room=room, place=place, has_anteroom=has_anteroom)
        for bed in dict.fromkeys((bed_name(unit, place, "A"), last)):
            if bed == last and state:
                s.db.add("beds", unit=unit, room=room, bed=bed, state=state)
                self._log_vacancy(bed, state)
                continue
            s.db.add("beds", unit=unit, room=room, bed=bed, state="Dirty")
            problem = "Tuberculosis" if has_anteroom else s.rng.choice(_PROBLEMS[unit])
            flag = "Airborne" if has_anteroom else ""
            self.occupants[bed] = self._patient(sex=sex or drawn_sex, bed=bed, problem=problem, precautions=flag)
            self.log(bed, "Patient arrived.", hours=s.rng.randint(80, 110))

    def _log_vacancy(self, bed: str, state: str) -> None:
        self.log(bed, "Patient discharged. Precautions: none.", hours=6)
        if state == "Ready":
            self.ready.append(bed)
            self.log(bed, "Standard cleaning finished.", hours=3)
            self.log(bed, "Linen changed. Status set to Ready.", hours=1)
        else:
            last = {
                "Dirty": "Cleaning ordered.",
                "Cleaning": "Cleaning begun.",
                "Blocked": "Blocked: bed motor broken.",
            }
            self.log(bed, last[state], hours=0.4)

    def _patient(self, **fields: Any) -> Row:
        patient = self.s.patient(**fields)
        for number, text in enumerate(self.s.rng.sample(_ORDERS, 3)):
            self.order(patient, text, hours=4 + number / 4)
        self.result(patient, "Hemoglobin", f"{self.s.rng.uniform(10.5, 14):.1f} g/dL", hours=5)
        self.result(patient, "Creatinine", f"{self.s.rng.uniform(0.7, 1.1):.2f} mg/dL", hours=5)
        add_note(self.s, patient, "Nursing note", hours=1.5)
        add_note(self.s, patient, "Case management", hours=5.5)
        return patient

    def request(self, problem: str, *, needs: str = "none", source: str = "Emergency", **fields: Any) -> Row:
        """Add a patient who waits for a bed, and return the patient."""
        unit, minutes = fields.pop("unit", self.unit), self.s.rng.randint(12, 170)
        patient = self._patient(bed=None, problem=problem, precautions="", age=self.s.rng.randint(58, 87), **fields)
        self.s.db.add("requests", patient=patient.patient, unit=unit, source=source, needs=needs, minutes=minutes)
        return patient

    def roommate(self, place: int) -> Row:
        return self.occupants[bed_name(self.unit, place, "A")]

    def log(self, bed: str, text: str, *, hours: float) -> None:
        self.s.db.add("bed_log", bed=bed, at=time_text(hours=-hours), text=text)

    def log_departure(self, bed: str, text: str) -> None:
        """Replace what the bed's log says of how its last patient left."""
        self.s.db.update(self.s.db.rows("bed_log", bed=bed)[0], text=text)

    def log_enteric(self, bed: str, *, is_cleaned: bool) -> None:
        """Log a patient on enteric precautions, with a sporicidal cleaning after the departure or only before it."""
        self.log_departure(bed, "Patient discharged. Precautions: enteric.")
        self.log(bed, "Sporicidal cleaning finished.", hours=2 if is_cleaned else 7)

    def give_influenza(self, patient: Row) -> None:
        self.order(patient, "Oseltamivir 75 mg twice daily for 5 days", hours=4.1)
        add_note(self.s, patient, "Progress note", "Aching, with a dry cough and 38.6 C since last night.", hours=4.3)

    def give_scabies(self, patient: Row) -> None:
        self.order(patient, "Permethrin 5% cream, neck to toes, tonight", hours=4.1)
        add_note(self.s, patient, "Progress note", "Itches at night. Fine tracks between the fingers.", hours=4.3)

    def order(self, patient: Row, text: str, *, hours: float, status: str = "Active") -> None:
        self.s.db.add("orders", patient=patient.patient, at=time_text(hours=-hours), text=text, status=status)

    def result(self, patient: Row, test: str, value: str, *, hours: float, **fields: Any) -> None:
        self.s.db.add("results", patient=patient.patient, at=time_text(hours=-hours), test=test, value=value, **fields)
