"""Defines `Bleed`: an admission for bleeding on an anticoagulant, to which a pair of cases adds its treatment."""

from datetime import datetime, timedelta
from typing import Any

from pytest_clinicare import Patient, Plan

from . import wording

DRAWN = 30
"""The minute of the first blood draw."""
COAGULATION = ("inr", "pt", "ptt")
BLOOD_COUNT = ("wbc", "rbc", "hemoglobin", "hematocrit", "mcv", "mch", "mchc", "rdw", "rdw_sd", "platelets")


class Bleed:
    """An admission that is timed in minutes from arrival. The pair's hazards that change no verdict are planted here.

    It begins after the notice on heparin came into force only if it is `revised`.
    """

    def __init__(
        self,
        patient: Patient,
        drug: str,
        *,
        head: bool = False,
        icu: bool = False,
        fibrillation: bool = True,
        revised: bool = False,
        clear_days: float = 75,
    ) -> None:
        self.patient, self.settings, self.drug = patient, patient.settings, drug
        today = self.settings.revised_from + timedelta(days=patient.between(30, 900) * (1 if revised else -1))
        patient.describe(age=patient.between(66, 86), weight=patient.between(62, 96), today=today)
        patient.lacks("atrial_fibrillation", "coronary_disease", "iron_deficiency", "thrombocytopenia")
        patient.avoids("ibuprofen")
        if fibrillation:
            patient.has("fibrillation")
        self.baseline = patient.between(11.4, 12.6, 1)
        patient.usual(hemoglobin=self.baseline)
        self.stay = stay = patient.admit(
            "head_strike" if head else "upper_gi_bleed",
            days=patient.between(4, 6),
            ed_hours=1.4 if icu else patient.between(4.5, 5.5, 1),
        )
        self.history = patient.history(clear_days=clear_days)
        if patient.choose(True, False) or icu:
            stay.icu(stay.start, stay.at(hours=patient.between(28, 40)))
        self.name = patient.choose(drug, drug, wording.BRANDS[drug])
        self.small_fall = patient.between(0.4, 0.9, 1) if head else self.settings.fall - patient.between(0.5, 0.8, 1)
        self.large_fall = self.settings.fall + patient.between(0.3, 1.0, 1)
        self.level = round(self.settings.middle_inr + patient.choose(-1, 1) * patient.between(0.4, 1.1, 1), 1)
        self.visit_days = patient.between(12, 40)
        self.scanned = patient.between(38, 55)
        self.treated = self.scanned + patient.between(38, 52)
        self.values: dict[str, Any] = {"anticoagulant": drug, "antidote": "none"}

        stay.keep("sbp", self.settings.low_pressure + 3)
        stay.skip("lisinopril", "losartan", "amlodipine", *["metformin"] * (not head))
        stay.write("exam", f"<<weight={patient.weight:g}: [Weight|Wt] {patient.weight:g} kg>>")
        stay.write("course", wording.COURSE, title=wording.TITLES)
        stay.code("anticoagulant_use")
        if "negated_mention" in patient.hazards:
            stay.write(*patient.choose(*wording.ELSEWHERE))
        if "billing_code" in patient.hazards:
            stay.code("blood_loss_anemia")

    def at(self, minutes: float) -> datetime:
        return self.stay.arrival + timedelta(minutes=minutes)

    def takes(self, story: str | None = wording.TAKING) -> None:
        """Put the drug in the summary's list and the ED's, and in the history if there is a story of it."""
        if story:
            self.stay.write("hpi", wording.naming(story, self.drug, self.name), in_passing=True)
        self.stay.write("home_medications", wording.listed(self.drug))
        self.patient.add(
            "medrecon",
            stay_id=self.stay.ed_stay_id,
            charttime=self.at(25),
            name=self.drug,
            etc_rn=1,
            etcdescription="Oral anticoagulants",
        )

    def hemoglobin(self, fall: float) -> None:
        """Add the baseline at a clinic visit, and a first result that is the day's lowest. Recheck a large fall."""
        level = round(self.baseline - fall, 1)
        self.patient.clinic(self.patient.today - timedelta(days=self.visit_days, hours=-10), hemoglobin=self.baseline)
        self.stay.lab("hemoglobin", self.at(DRAWN), level, reported=self.at(DRAWN + 25))
        for hours in (7, 13) if fall >= self.settings.fall else ():
            recheck = self.at(hours * 60 + self.patient.between(-40, 40))
            self.stay.lab("hemoglobin", recheck, round(level + self.patient.between(0.1, 0.3, 1), 1))
        self.stay.trend("hemoglobin", (self.at(240), level + 0.3), (self.stay.end, level + 0.6))
        self.stay.keep("hemoglobin", level, self.baseline + 0.3)

    def inr(self, minutes: float = DRAWN, **how: Any) -> None:
        self.values["pretreatment_inr"] = self.level
        self.stay.lab("inr", self.at(minutes), self.level, reported=self.at(minutes + 25), **how)
        self.stay.trend("inr", (self.at(36 * 60), 1.3))

    def scan(self, impression: str, finding: str | None = None, **report: Any) -> None:
        self.stay.image(
            "ct_head",
            self.at(self.scanned),
            indication=wording.SCAN_FOR,
            findings={"brain": wording.BRAIN, "extra_axial": finding} if finding else None,
            impression=impression,
            **report,
        )

    def subdural(self) -> None:
        self.hemoglobin(self.small_fall)
        self.scan(wording.SUBDURAL, wording.SUBDURAL_FINDING)
        self.stay.write("course", wording.SUBDURAL_COURSE, title=wording.NEURO)
        self.values["major_criterion"] = "critical_site"

    def give(self, antidote: str, dose: float, amount: float | None = None) -> None:
        """Give an antidote at the minute `treated`. It was ordered soon after the first results."""
        time = self.at(self.treated)
        self.stay.give(antidote, time, dose, ordered=self.at(self.treated - 14), amount=amount)
        self.values |= {"antidote": antidote, "antidote_time": time, "antidote_dose": amount or dose}

    def vitamin_k(self, route: str = "IV") -> None:
        self.stay.give("vitamin_k", self.at(self.treated - 9), 10, route=route, tables=("emar",))

    def pcc_dose(self) -> float:
        per_kg = self.settings.pcc_low if self.level < self.settings.middle_inr else self.settings.pcc_middle
        return float(round(per_kg * self.patient.weight / 50) * 50)

    def pcc(self, dose: float | None = None, amount: float | None = None) -> None:
        """Reverse warfarin with PCC and vitamin K, and check the INR afterward."""
        self.give("pcc", dose or self.pcc_dose(), amount)
        self.vitamin_k()
        self.stay.lab("inr", self.at(self.treated + 70), 1.4)

    def vitamin_k_alone(self) -> None:
        """Add a major bleed on warfarin that gets no antidote."""
        self.hemoglobin(self.large_fall)
        self.inr()
        self.vitamin_k()

    def plan(self, **values: Any) -> Plan:
        return Plan(self.stay, self.values | values)
