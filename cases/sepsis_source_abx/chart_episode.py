"""An admission with severe sepsis, and the cultures, antibiotics and drainage that follow."""

from datetime import datetime, timedelta
from typing import Any

from pytest_clinicare import Patient, Plan

from . import wording
from .wording import ABSCESS, GALLBLADDER, LUNG, OBSTRUCTED_KIDNEY, Site

DRAINABLE = (OBSTRUCTED_KIDNEY, GALLBLADDER, ABSCESS)
TESTED = ("CEFAZOLIN", "CEFEPIME", "CEFTRIAXONE", "CIPROFLOXACIN", "PIPERACILLIN/TAZO")
SENSITIVE = {"AMPICILLIN": "R", **dict.fromkeys(TESTED, "S"), "GENTAMICIN": "S", "MEROPENEM": "S"}
RESISTANT = SENSITIVE | dict.fromkeys(TESTED, "R")
HELD = ("lisinopril", "losartan", "amlodipine", "metoprolol*", "carvedilol", "isosorbide*", "furosemide", "torsemide")


class Episode:
    """Times are hours from ED arrival. Set what differs from good care, then call `plan`."""

    def __init__(self, patient: Patient, *sites: Site, resistant: bool = False) -> None:
        self.site = patient.choose(*(sites or (*DRAINABLE, LUNG)))
        patient.lacks("atrial_fibrillation")
        self.stay = stay = patient.admit(
            self.site.problem, days=patient.between(9, 11), ed_hours=patient.between(3.2, 5, 1)
        )
        stay.icu(stay.start, stay.at(hours=patient.between(30, 42)))
        stay.skip("ct_*", "us_*", "cxr*", "urine", "blood", "procedure", "metformin", "ibuprofen", *HELD)
        stay.code("severe_sepsis", self.site.code)
        if "negated_mention" in patient.hazards:
            stay.write("pmh", wording.HISTORY)

        self.organism = patient.choose("ESCHERICHIA COLI", "KLEBSIELLA PNEUMONIAE")
        self.panel = RESISTANT if resistant else SENSITIVE
        self.bacteremic, self.urine_grows = True, self.site.source == "urinary"
        self.urine: tuple[str, dict[str, str]] | None = None
        self.concluded = True
        self.report: dict[str, Any] = {"findings": self.site.findings, "impression": self.site.impression}
        self.cultured, self.result = patient.between(0.3, 0.6, 2), patient.between(50, 62, 1)
        self.scanned = patient.between(1.8, 2.9, 1)
        self.drained: float | None = self.scanned + patient.between(4, patient.settings.shock_hours - 1, 1)

        self.empiric = patient.choose("cefepime", "piperacillin_tazobactam")
        self.ordered, self.started = patient.between(0.7, 1, 2), patient.between(1.2, 2.4, 2)
        self.second: str | None = "meropenem" if resistant else "ceftriaxone"
        self.changed = self.result + patient.between(3, 16, 1)
        self.second_given = True
        self.vancomycin_until = patient.choose(None, patient.between(28, 46))
        self.last = (stay.end - stay.arrival) / timedelta(hours=1) - 14
        self.values: dict[str, Any] = {"source": self.site.source}

    def at(self, hours: float) -> datetime:
        return self.stay.arrival + timedelta(minutes=round(hours * 60))

    def say(self, text: str | list[str]) -> None:
        self.stay.write("course", text)

    def request_drain(self) -> None:
        """Order a drain. The list of procedures is masked, since "None" there would say that none was placed."""
        self.stay.write("procedures", "___")
        self.drained = None
        self.stay.order("Radiology", "Interventional Radiology", self.at(self.scanned + 2))
        self.say(wording.DRAIN_REQUESTED)

    def plan(self, **values: Any) -> Plan:
        self._work_up()
        self._antibiotics()
        stay, site = self.stay, self.site
        if site.drain and self.drained:
            time = self.at(self.drained)
            stay.image(site.drain, time, ordered=self.at(self.scanned + 2), indication="Sepsis, for drainage")
            stay.procedure(site.drain, time)
            self.say(wording.DRAINED)
            self.values["control_time"] = time
        return Plan(stay, {"source": "several"} if values.get("source") == "several" else self.values | values)

    def _work_up(self) -> None:
        stay, site = self.stay, self.site
        stay.image(site.exam, self.at(self.scanned), **self.report)
        if self.concluded:
            stay.write("course", [f"<<presumed_source: {text}>>" for text in site.conclusion], in_passing=True)
        grown = self.organism, self.panel
        blood = grown if self.bacteremic else (None, None)
        stay.culture(
            "blood", self.at(self.cultured), *blood, reported=self.at(self.result + 70 * (not self.bacteremic))
        )
        urine = (self.urine or grown) if self.urine_grows else (None, None)
        stay.culture("urine", self.at(self.cultured + 0.1), *urine, reported=self.at(self.result))
        if self.bacteremic:
            self.values["susceptibility_time"] = self.at(self.result)

    def _antibiotics(self) -> None:
        stay, start = self.stay, self.at(self.started)
        until = self.changed - 0.5 if self.second else self.last
        stay.prescribe(self.empiric, start, self.at(until), ordered=self.at(self.ordered))
        if self.vancomycin_until:
            stay.prescribe("vancomycin", self.at(self.started + 0.7), self.at(self.vancomycin_until))
        if self.second:
            stay.prescribe(self.second, self.at(self.changed), self.at(self.last), given=self.second_given)
        if self.site.source in ("abdominal", "biliary") and self.second == "ceftriaxone":
            stay.prescribe("metronidazole", self.at(self.changed + 1), self.at(self.last))
        text = f"[Empiric therapy was|The initial regimen was built on] {self.empiric.replace('_', '-')}."
        if self.second:
            text += f" [Later in the stay|Subsequently], {self.second} was [ordered|chosen] in its place."
        stay.write("course", text)
