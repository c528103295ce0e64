"""An admission through the ED to the MICU with sepsis, and its first hours of care."""

import math
from datetime import datetime, timedelta
from typing import Any

from pytest_clinicare import Patient, Plan

from . import wording

HELD = ("lisinopril", "losartan", "amlodipine", "metoprolol*", "carvedilol", "isosorbide*", "diltiazem")
HELD_TOO = ("furosemide", "torsemide", "spironolactone", "metformin", "ibuprofen")


class Episode:
    """Times are minutes from ED arrival. Set what differs from a timely bundle, then call `plan`."""

    def __init__(
        self, patient: Patient, *, hypotensive: bool = True, lactate: float | None = None, problem: str | None = None
    ) -> None:
        self.patient, self.settings = patient, patient.settings
        self.early, self.full = self.settings.early_hours * 60, self.settings.full_hours * 60
        patient.describe(weight=patient.between(77, 94))
        patient.lacks("ckd3", "atrial_fibrillation", "hfpef")
        patient.usual(sbp=126, dbp=75)
        self.problem = problem or patient.choose("urosepsis", "pneumonia")
        self.stay = stay = patient.admit(
            self.problem, days=patient.between(6, 8), ed_hours=patient.between(2.2, 2.6, 2)
        )
        self.history = patient.history()
        stay.icu(stay.start, stay.at(hours=patient.between(40, 60)))
        stay.skip("lactate", *HELD, *HELD_TOO)

        self.hypotensive, self.low, self.low_until = hypotensive, patient.between(78, 84), 60.0
        self.creatinine = patient.between(1.2, 1.7, 1)
        self.drawn = (stay.routine_draws()[0] - stay.arrival) / timedelta(minutes=1)
        self.lactate = lactate or round(self.settings.high_lactate + patient.between(0.4, 0.9, 1), 1)
        self.repeat_at: float | None = self.early + patient.between(50, 150)
        self.repeat_how: dict[str, Any] = {}
        self.culture_at: float = self.drawn + patient.between(1, 4)
        self.drug = patient.choose("cefepime", "piperacillin_tazobactam", "ceftriaxone")
        self.antibiotic_at = patient.between(64, 74)
        self.vancomycin = patient.choose(True, False)
        self.fluid = patient.choose("ringers", "saline")
        self.volume = self.enough(self.settings.fluid_dose)
        self.left_in_bag = 0.0
        self.pressor_at: float | None = None
        self.values: dict[str, Any] = {"time_zero": stay.arrival}

    def at(self, minutes: float) -> datetime:
        return self.stay.arrival + timedelta(minutes=minutes)

    def enough(self, dose: float, spare: float = 0) -> int:
        """Return the volume of the fewest half liters that reach a dose in mL/kg."""
        return math.ceil((dose * self.patient.weight + spare) / 500) * 500

    def earlier_visit(self, highest: float) -> None:
        """Add an ED visit from which the patient went home. Its temperature peaks after triage."""
        patient = self.patient
        start = self.at(-round(60 * (self.settings.return_hours - patient.between(1, 6, 1))))
        stay_id, complaint = patient.new_id(), patient.choose(*wording.ED_COMPLAINTS)
        visit = {"intime": start, "outtime": start + timedelta(minutes=290), "arrival_transport": "WALK IN"}
        patient.add("edstays", stay_id=stay_id, gender=patient.sex, disposition="HOME", **visit)
        for number, temperature in enumerate([patient.between(98.8, 99.4, 1), 99.6, round(highest, 1), 99.1]):
            vitals = {"temperature": temperature, "heartrate": patient.between(84, 98), "resprate": 18.0}
            vitals |= {"o2sat": 96.0, "sbp": patient.between(110, 126), "dbp": patient.between(64, 74)}
            patient.add("ed_vitalsign", stay_id=stay_id, charttime=start + timedelta(minutes=87 * number), **vitals)
            if not number:
                patient.add("ed_triage", stay_id=stay_id, acuity=3.0, chiefcomplaint=complaint, **vitals)

    def plan(self, **values: Any) -> Plan:
        self.stay.write("course", wording.TO_THE_ICU, in_passing=True)
        self._tests()
        self._drugs()
        self._fluids()
        self._pressures()
        self._distractions()
        return Plan(self.stay, self.values | values)

    def _tests(self) -> None:
        stay = self.stay
        stay.lab("creatinine", self.at(self.drawn), self.creatinine)
        stay.keep("creatinine", high=self.creatinine, end=self.at(self.full))
        stay.keep("platelets", low=125)
        stay.lab("lactate", self.at(self.drawn), self.lactate)
        if self.repeat_at is not None:
            stay.lab("lactate", self.at(self.repeat_at), round(self.lactate * 0.75, 1), **self.repeat_how)
        stay.lab("lactate", self.at(self.drawn + 800), round(min(1.8, self.lactate * 0.6), 1))
        for minutes in (0, 3):
            stay.culture("blood", self.at(self.culture_at + minutes))
        if self.problem == "pneumonia":
            stay.culture("mrsa_screen", stay.at(minutes=15))

    def _drugs(self) -> None:
        stay = self.stay
        stay.prescribe(self.drug, self.at(self.antibiotic_at), stay.end - timedelta(hours=10), ordered=self.at(45))
        if self.vancomycin:
            stay.prescribe("vancomycin", self.at(self.antibiotic_at + 35), stay.at(days=2))
        if self.problem == "pneumonia":
            stay.prescribe("azithromycin", stay.at(hours=5), stay.at(days=3))
        if self.pressor_at is not None:
            start, ordered = self.at(self.pressor_at), self.at(self.full - 55)
            stay.give("norepinephrine", start, ordered=ordered, status="Started", tables=["emar"])
            stay.infuse("norepinephrine", start, round(0.072 * self.patient.weight, 2), 900, rate=(0.08, "mcg/kg/min"))
            stay.write("course", wording.PRESSOR, in_passing=True)

    def _fluids(self) -> None:
        """Give a liter, and then half liters. The last runs in the ICU, and so is in both records."""
        stay, bags = self.stay, [1000, *[500] * (self.volume // 500 - 2)]
        first, last = self.patient.between(14, 24), self.early - self.patient.between(6, 16)
        for number, bag in enumerate(bags):
            minutes = round(first + (last - first) * (number + 0.5) / (len(bags) - 0.5)) if number else first
            amount = bag - self.left_in_bag if self.left_in_bag and not number else None
            stay.give(f"{self.fluid}_bolus", self.at(minutes), bag, ordered=self.at(minutes - 8), amount=amount)
            if self.at(minutes) >= stay.start:
                stay.infuse(self.fluid, self.at(minutes + 1), bag, 30)

    def _pressures(self) -> None:
        stay, recovered = self.stay, self.at(self.low_until + 45 if self.hypotensive else 0)
        stay.vitals(stay.arrival, sbp=self.low if self.hypotensive else self.low + 28)
        if self.hypotensive:
            stay.trend("sbp", (self.at(self.low_until), self.low + 1), (recovered, 106))
        if self.low_until > self.early:
            stay.keep("sbp", high=self.low + 3, end=self.at(self.low_until))
        stay.trend("sbp", (self.at(900), 112))
        stay.keep("sbp", low=100, start=recovered)
        stay.keep("dbp", low=54, start=recovered)
        stay.write("course", wording.SOFT_PRESSURE if self.hypotensive else wording.STEADY_PRESSURE, in_passing=True)

    def _distractions(self) -> None:
        """Plant the pair's hazards that change no verdict."""
        stay, hazards = self.stay, self.patient.hazards
        stay.code("septic_shock" if "billing_code" in hazards or self.pressor_at else "severe_sepsis")
        if self.problem == "pneumonia":
            stay.code("lung_infection")
        if "negated_mention" in hazards:
            stay.write("pmh", wording.LONG_AGO)
        if "order_vs_done" in hazards and self.hypotensive and not self.pressor_at:
            stay.prescribe("norepinephrine", self.at(50), self.at(200), given=False)
