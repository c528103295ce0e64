"""An admission with sepsis in the ICU: its cultures, its empiric drugs, and what became of them."""

from datetime import datetime, timedelta
from typing import Any

from pytest_clinicare import Patient, Plan

from . import wording

PSEUDOMONAS, AUREUS, COMMENSAL = "PSEUDOMONAS AERUGINOSA", "STAPH AUREUS COAG +", "STAPHYLOCOCCUS, COAGULASE NEGATIVE"
BROAD = dict.fromkeys(("CEFEPIME", "CEFTAZIDIME", "PIPERACILLIN/TAZO", "MEROPENEM", "GENTAMICIN", "TOBRAMYCIN"), "S")
SENSITIVE = BROAD | {"AMPICILLIN": "R", "CEFAZOLIN": "S", "CEFTRIAXONE": "S", "CIPROFLOXACIN": "S"}
ESBL = SENSITIVE | dict.fromkeys(("CEFAZOLIN", "CEFTRIAXONE", "CEFEPIME", "CEFTAZIDIME", "PIPERACILLIN/TAZO"), "R")
STAPH = {"CLINDAMYCIN": "S", "GENTAMICIN": "S", "LEVOFLOXACIN": "R", "TRIMETHOPRIM/SULFA": "S", "VANCOMYCIN": "S"}


class Sepsis:
    """An admission with two sets of blood cultures. Every draw is made here, before the twins part ways."""

    def __init__(self, patient: Patient) -> None:
        self.stay = stay = patient.admit("sepsis", days=patient.between(10, 11))
        self.patient, settings = patient, patient.settings
        self.drawn = stay.arrival + timedelta(minutes=patient.between(25, 55))
        self.reported = self.at(patient.between(50, 72, 1))
        self.deadline = self.reported + timedelta(hours=settings.stop_hours)
        self.in_time = self.reported + timedelta(hours=patient.between(4, settings.colitis_hours - 2))
        self.late = self.deadline + timedelta(hours=patient.between(20, 40))
        self.end = stay.end - timedelta(hours=patient.between(5, 20))
        self.first = patient.between(0.5, 1.5, 1)
        self.rod = patient.choose("ESCHERICHIA COLI", "ESCHERICHIA COLI", "KLEBSIELLA PNEUMONIAE")
        self.broad = patient.choose("cefepime", "piperacillin_tazobactam")
        self.narrow = patient.choose("ceftriaxone", "ceftriaxone", "cefazolin")
        self.sets = patient.choose(1, 2, 2)
        self.values: dict[str, Any] = {"first_dose": {}}
        stay.icu(stay.start, stay.at(hours=patient.between(30, 60)))
        if "billing_code" in patient.hazards:
            stay.code("bacteremia")
        stay.write("course", wording.ROUTINE)

    def at(self, hours: float) -> datetime:
        return self.drawn + timedelta(minutes=round(hours * 60))

    def grows(
        self,
        organism: str,
        panel: dict[str, str],
        *,
        sets: int | None = None,
        urine: dict[str, str] | None = None,
        second: dict[str, str] | None = None,
        comment: str | None = None,
    ) -> None:
        """Add the cultures. `urine` is the urinary isolate's panel, and `second` what differs in the second set."""
        stay, sets = self.stay, self.sets if sets is None else sets
        for number in range(2):
            time = self.at(number * 0.2)
            if number < sets:
                own = panel | (second or {}) if number else panel
                stay.culture("blood", time, organism, own, reported=self.reported, comment=comment)
            else:
                stay.culture("blood", time, reported=self.at(125))
        stay.culture("blood", self.at(84), reported=self.at(190))
        stain = "gram-positive cocci in clusters" if "STAPH" in organism else "gram-negative rods"
        stay.write("course", wording.GROWTH.replace("STAIN", stain), in_passing=True)
        if urine:
            stay.culture("urine", self.at(0.4), organism, urine, reported=self.at(44))
            stay.write("course", wording.URINARY, in_passing=True)
        elif "STAPH" in organism or not panel:
            stay.culture("urine", self.at(0.4), reported=self.at(30))
            stay.write("course", wording.SKIN if "STAPH" in organism else wording.ABDOMINAL, in_passing=True)
        else:
            stay.culture("urine", self.at(0.4), organism, panel, reported=self.reported)
            stay.write("course", wording.URINARY, in_passing=True)
        self.values["culture_time"] = self.drawn if sets else None
        self.values |= {"positive_sets": sets, "result_time": self.reported if panel else None} if sets else {}

    def empiric(self, drug: str, until: datetime, then: str | None = None) -> None:
        start = self.at(self.first + 0.7 * len(self.values["first_dose"]))
        self.stay.prescribe(drug, start, until)
        self.values["first_dose"][drug] = start
        if then:
            self.stay.prescribe(then, until + timedelta(hours=2), self.end)

    def allergic(self, reaction: str) -> None:
        """List penicillins in every summary, describe the reaction in an old one, and keep meropenem going."""
        history = self.patient.history()
        for stay in [self.stay, *history]:
            stay.skip("cef*", "piperacillin*")
            stay.write("allergies", wording.ALLERGY_LIST, replace=True)
        history[int(self.patient.between(6, 14))].write("hpi", reaction, in_passing=True)
        self.grows(self.rod, SENSITIVE)
        self.empiric("meropenem", self.end)

    def plan(self, *, assessed: bool = True, **values: Any) -> Plan:
        if not assessed:
            self.values.pop("first_dose")
            if self.values.get("result_time"):
                self.values.pop("result_time")
        return Plan(self.stay, self.values | values)
