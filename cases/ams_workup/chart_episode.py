"""Defines `Episode`: the admission of a frail, confused patient, from which a pair of cases leaves tests out."""

from datetime import datetime, timedelta
from typing import Any

from pytest_clinicare import Patient, Plan, Stay

from . import wording


class Episode:
    """An admission that is timed in hours from arrival. The pair's hazards that change no verdict are planted here.

    It begins after the notice on vitamin B12 came into force only if it is `revised`.
    """

    def __init__(self, patient: Patient, *, revised: bool = False) -> None:
        self.patient, self.settings = patient, patient.settings
        today = self.settings.revised_from + timedelta(days=patient.between(30, 900) * (1 if revised else -1))
        patient.describe(age=patient.between(62, 88), today=today)
        patient.lacks("dementia", "low_folate")
        patient.avoids("lisinopril", "losartan", "lorazepam")
        self.stay = stay = patient.admit("decline", days=patient.between(6, 7))
        self.history = patient.history()
        self.close: float = self.settings.workup_hours
        self.tsh = self.routine(8, self.close - 2), patient.between(0.9, 3.8, 1)
        self.scan = self.at(patient.between(1, 6, 1))
        self.tox = patient.choose(("ethanol",), ("opiates",), ("ethanol", "opiates"))
        stay.skip("furosemide", "torsemide", "gabapentin", "pregabalin", "oxycodone", end=self.at(72))
        # Tests that nobody had to order, so that the amount of testing says little.
        extra = patient.choose("lactate", "troponin", "crp")
        stay.lab(extra, self.at(3), {"lactate": 1.6, "troponin": 0.001, "crp": 4.0}[extra])
        if "billing_code" in patient.hazards:
            stay.code("altered", "fever")
        if "negated_mention" in patient.hazards:
            stay.write("hpi", wording.ASIDES, in_passing=True)
            stay.write("family", wording.RELATIVES_LIVER, in_passing=True)

    def at(self, hours: float) -> datetime:
        return self.stay.arrival + timedelta(minutes=round(hours * 60))

    def routine(self, first: float, last: float) -> datetime:
        """Return the time of one of the routine draws between these hours."""
        return self.patient.choose(*self.stay.routine_draws(self.at(first), self.at(last)) or [self.at(first)])

    def old_stay(self, first: int = 4, last: int = 16) -> Stay:
        """Return an earlier admission. The others get no scan of the abdomen, which could contradict its notes."""
        for stay in self.history:
            stay.skip("ct_abdomen*", "us_abdomen")
        return self.history[int(self.patient.between(first, last))]

    def liver_tests(self) -> None:
        self.stay.lab("alt", self.stay.routine_draws()[0], self.patient.between(26, 40))

    def tell(self, text: str | list[str]) -> None:
        self.stay.write("course", text, in_passing=True)

    def fever(self) -> None:
        """Add a fever at triage, a blood culture and an antibiotic."""
        self.stay.vitals(self.stay.arrival, temp=round(self.settings.fever + self.patient.between(0.3, 1.2, 1), 1))
        self.stay.trend("temp", (self.at(1), 99.6))
        self.stay.culture("blood", self.at(0.7))
        self.stay.prescribe("ceftriaxone", self.at(2), self.at(60))
        self.stay.write("course", wording.FEVER, title=["Fever", "ID"])

    def plan(self, *without: str, **values: Any) -> Plan:
        """Write the routine workup, less the tests named."""
        stay = self.stay
        stay.lab("urine_ph", self.at(2.5), 6.0, attached=False)
        stay.culture("urine", self.at(2.5))
        stay.order("Cardiology", "ECG", self.at(0.3))
        stay.lab("ph", self.at(1.4), 7.39, attached=False)
        if "tsh" not in without:
            stay.lab("tsh", *self.tsh)
        if "head_ct" not in without:
            stay.image("ct_head", self.scan, indication=wording.SCAN_FOR)
        for test in self.tox if "toxicology" not in without else ():
            stay.lab(test, self.at(2.5), "NEG", attached=False)
        stay.write("hpi", wording.ONSET)
        stay.write("exam", wording.EXAM)
        stay.write("course", wording.COURSE, title=wording.TITLES)
        return Plan(stay, values)
