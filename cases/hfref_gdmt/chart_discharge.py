"""Defines `Discharge`, an admission for heart failure to which a pair of cases adds its decisive fact."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Any

from pytest_clinicare import Patient, Plan, Stay

from . import wording

RAS, BETA, MRA, SGLT2 = "ras_inhibitor", "beta_blocker", "mra", "sglt2_inhibitor"
CHEMISTRY = ("sodium", "potassium", "chloride", "bicarbonate", "anion_gap", "bun", "creatinine", "glucose")


def filled(texts: str | Sequence[str], drug: str) -> list[str]:
    name, dose, frequency = wording.LINES[drug]
    spoken = drug.replace("_", " ")
    texts = [texts] if isinstance(texts, str) else texts
    texts = [text.replace("LINE", f"{name} {dose:g} mg PO {frequency}").replace("NAME", name) for text in texts]
    return [(spoken.capitalize() + t[4:] if t.startswith("DRUG") else t).replace("DRUG", spoken) for t in texts]


def with_figure(texts: str | Sequence[str], fraction: float) -> list[str]:
    return [text.replace("NN", f"{fraction:g}") for text in ([texts] if isinstance(texts, str) else texts)]


class Discharge:
    """An admission of a patient who already takes every class but those `at_issue`.

    With `echo`, the ejection fraction is measured in it. The pair's hazards that change no verdict are planted here.
    """

    def __init__(self, patient: Patient, *at_issue: str, echo: bool = True, revised: bool = False) -> None:
        self.patient, self.settings = patient, patient.settings
        days = patient.between(1, 900) if revised else -patient.between(20, 900)
        patient.describe(today=self.settings.revised_from + timedelta(days=days))
        # These would bring drugs of their own, or reasons that no summary gives.
        patient.lacks("hypertension", "coronary_disease", "atrial_fibrillation", "hfpef", "ckd3", "asthma", "copd")
        patient.avoids("metformin")
        self.drugs = {
            RAS: patient.choose("lisinopril", "losartan", "sacubitril_valsartan"),
            BETA: patient.choose("carvedilol", "metoprolol_succinate"),
            MRA: patient.choose("spironolactone", "spironolactone", "eplerenone"),
            SGLT2: patient.choose("empagliflozin", "dapagliflozin"),
        }
        for pillar in [pillar for pillar in self.drugs if pillar not in at_issue]:
            patient.takes(self.drugs[pillar])
        patient.usual(potassium=patient.between(4.0, 4.3, 1), sbp=patient.between(108, 122))
        self.stay = patient.admit("heart_failure", days=patient.between(7, 8))
        self.history = patient.history()
        self.low = self.settings.ef_limit - patient.between(0, 14)
        self.stay.write("course", wording.REGIMEN, under="hfref")
        self.values: dict[str, Any] = {}
        if echo:
            self.echo(self.stay, self.low)
            self.values["ejection_fraction"] = self.low
        self._plant_distractions()

    def _plant_distractions(self) -> None:
        patient, stay = self.patient, self.stay
        if "negated_mention" in patient.hazards:
            stay.write("family", wording.IN_THE_FAMILY, in_passing=True, decoy="negated_mention")
        if "copied_forward" in patient.hazards:
            entry = patient.wording(with_figure(wording.LISTED_EF, self.low - patient.between(2, 5)))
            for each in [stay, *self.history]:
                each.write("pmh", entry)
        if "other_encounter" in patient.hazards:
            old = self.history[0]
            high = round(self.settings.revised_potassium_limit + 0.1, 1)
            old.lab("potassium", old.routine_draws()[1], high)
        if "lookalike_item" in patient.hazards:
            stay.lab("urine_potassium", stay.at(hours=30), patient.between(22, 48))
            stay.lab("urine_creatinine", stay.at(hours=30), patient.between(40, 110))

    def echo(self, stay: Stay, fraction: float, text: str | Sequence[str] = wording.ECHO) -> None:
        stay.order("Cardiology", "Echo", stay.at(hours=14))
        stay.write("course", with_figure(text, fraction), under="hfref")

    def recent(self) -> list[Stay]:
        """Return the earlier admissions, latest first, that are well within the age limit for a study."""
        return [stay for stay in self.history if (self.stay.end - stay.arrival).days < self.settings.ef_days - 3]

    def say(self, text: str | Sequence[str]) -> None:
        self.stay.write("course", text, under="hfref")

    def give(self, drug: str, end: datetime | None = None) -> None:
        """Give a drug on the ward, from the third day."""
        self.stay.prescribe(drug, self.stay.at(hours=46), end, wording.LINES[drug][1])

    def send_home(self, drug: str) -> None:
        name, dose, frequency = wording.LINES[drug]
        unit = "mEq" if drug == "potassium_chloride" else "mg"
        fields = [name, f"{dose:g}", unit, "PO", frequency]
        self.stay.write("discharge_medications", f"<<discharge_medication={';'.join(fields)}: {' '.join(fields)}>>")

    def start(self, drug: str) -> None:
        self.give(drug)
        self.say(filled(wording.STARTED, drug))
        self.send_home(drug)

    def takes_vasodilators(self) -> None:
        self.patient.takes("hydralazine")
        self.patient.takes("isosorbide_dinitrate")

    def blame_potassium(self, ceiling: float) -> None:
        """Give potassium as the reason for no MRA, and keep the routine results at or below the ceiling."""
        self.stay.skip("potassium_chloride")
        self.stay.keep("potassium", 3.8, ceiling)
        self.say(wording.POTASSIUM)

    def draw_time(self, hours: float) -> datetime:
        """Return the routine draw nearest to that many hours into the admission."""
        return min(self.stay.routine_draws(), key=lambda time: abs(time - self.stay.at(hours=hours)))

    def plan(self, **values: Any) -> Plan:
        return Plan(self.stay, self.values | values)
