"""Defines `Stroke`, the admission that every pair of charts starts from."""

from datetime import datetime, timedelta
from string import Template
from typing import Any

from pytest_clinicare import Patient, Plan

from . import wording


def filled(text: str | list[str], time: datetime | None = None, **blanks: object) -> list[str]:
    """Return the wordings with their blanks filled in. A time fills both $clock and the $stamp of its mark."""
    blanks |= {"clock": f"{time:%H:%M}", "stamp": time.isoformat()} if time else {}
    return [Template(each).substitute(blanks) for each in ([text] if isinstance(text, str) else text)]


class Stroke:
    """An admission for stroke. Minutes count from ED arrival, and `limit` is the needle time in force.

    The pair's hazards that change no verdict are planted here.
    """

    def __init__(self, patient: Patient, deficit: str = "lacunar", *, hour: float = 16, warfarin: bool = False) -> None:
        self.patient, self.settings, self.deficit = patient, patient.settings, deficit
        is_revised, days = "amendment" in patient.hazards, patient.between(20, 900)
        patient.describe(today=self.settings.revised_from + timedelta(days=days if is_revised else -days))
        self.limit = self.settings.revised_minutes if is_revised else self.settings.needle_minutes
        patient.avoids("aspirin", "clopidogrel", "apixaban")
        patient.lacks("prior_stroke", "coronary_disease")
        (patient.has if warfarin else patient.lacks)("atrial_fibrillation")
        self.stay = stay = patient.admit(
            "ischemic_stroke",
            start=patient.today + timedelta(hours=hour, minutes=patient.between(0, 120)),
            days=patient.between(5, 7),
            ed_hours=patient.between(1.9, 2.3, 1),
            destination="HOME" if deficit == "slight" else "REHAB",
        )
        self.early, self.late = patient.between(55, 120), patient.between(11 * 60, 13 * 60)
        self.prompt, self.found = self.limit - patient.between(0, 5), self.at(-patient.between(35, 50))
        self.hold = self.settings.hold_hours * 60
        if deficit != "slight":
            stay.icu(stay.start, stay.at(hours=patient.between(38, 46)))
        stay.keep("sbp", high=self.settings.systolic - 6)
        stay.write("hpi", filled(wording.OPENING, deficit=wording.DEFICITS[deficit]), replace=True)
        stay.write("exam", wording.EXAMS[deficit])
        stay.write("discharge_exam", wording.DISCHARGE_EXAM, replace=True)
        infarct = wording.INFARCTS[deficit]
        stay.image("mri_brain", self.at(self.hold + 30), findings={"brain": infarct}, impression=infarct)
        self.resumed = self.at(self.hold + patient.between(220, 300))
        stay.skip("heparin_sc")
        stay.prescribe("heparin_sc", self.resumed, ordered=stay.start if "order_vs_done" in patient.hazards else None)
        stay.prescribe("aspirin", self.resumed + timedelta(minutes=4), dose=81)
        if not warfarin:
            stay.write("discharge_medications", "Aspirin 81 mg PO DAILY")
        if "negated_mention" in patient.hazards:
            stay.write("family", wording.FAMILY, in_passing=True)
        if "lookalike_item" in patient.hazards:
            stay.give("catheter_alteplase", self.at(self.hold + patient.between(900, 1500)))
        self.values: dict[str, Any] = {"arrival_time": stay.arrival, "needle_time": None}

    def at(self, minutes: float) -> datetime:
        return self.stay.arrival + timedelta(minutes=minutes)

    def onset(self, before: float | None, *, witnessed: bool = True) -> None:
        """Write the history of a patient who was last well that many minutes before arrival."""
        self.values["last_known_well"] = well = None if before is None else self.at(-before)
        if well:
            self.says(filled(wording.WITNESSED if witnessed else wording.SEEN_WELL, well), "hpi")
        if not witnessed:
            self.says(filled(wording.FOUND, self.found), "hpi")
        self.says(wording.BACKGROUND, "hpi")

    def says(self, text: str | list[str], section: str = "course") -> None:
        self.stay.write(section, text, in_passing=section == "course")

    def scan(self, *, occluded: bool = False, addendum: str | None = None, **plain: Any) -> None:
        """Add the plain CT and the angiogram. The keywords are for the plain CT, and the addendum for the angiogram."""
        self.stay.image("ct_head", self.at(14), ordered=self.at(4), **plain)
        self.values["occlusion"] = "large_vessel" if occluded else "no_large_vessel"
        self.stay.image(
            "cta_head",
            self.at(20),
            ordered=self.at(5),
            findings={"head": wording.CLOT} if occluded else None,
            impression=wording.LARGE_VESSEL if occluded else wording.OPEN_VESSELS,
            read=self.at(34),
            addendum=addendum,
            addendum_hours=1.2,
        )

    def lyse(self, minutes: float | None = None, *, why_late: str | None = None) -> None:
        self.values["needle_time"] = time = self.at(minutes or self.prompt)
        drug, per_kg, most = self.patient.choose(
            ("alteplase", 0.9, 90), ("alteplase", 0.9, 90), ("tenecteplase", 0.25, 25)
        )
        self.stay.give(drug, time, min(most, round(per_kg * self.patient.weight)), ordered=self.at(24))
        self.stay.procedure("thrombolysis", time)
        self.says([f"{each} {why_late}" for each in wording.LYSED] if why_late else wording.LYSED)

    def retrieve(self, room: float, puncture: float | None) -> None:
        """Add a thrombectomy, whose report gives no time of puncture if that is None."""
        self.values["puncture_time"] = time = None if puncture is None else self.at(puncture)
        access = filled(wording.PUNCTURE if time else wording.PUNCTURE_UNTIMED, time, room=f"{self.at(room):%H:%M}")
        findings = {"access": access, "retrieval": [wording.RETRIEVAL]}
        self.stay.image("thrombectomy", self.at(room), ordered=self.at(58), findings=findings)
        self.stay.procedure("thrombectomy", self.at(room))
        self.stay.write("course", wording.RETRIEVED)

    def earlier_visit(self, start: datetime, minutes: float) -> None:
        """Add an ED visit from which the patient left unseen."""
        patient, end = self.patient, start + timedelta(minutes=minutes)
        stay_id, times = patient.new_id(), {"intime": start, "outtime": end}
        how = {"arrival_transport": "WALK IN", "disposition": "LEFT WITHOUT BEING SEEN"}
        patient.add("edstays", stay_id=stay_id, gender=patient.sex, race="UNKNOWN", **times, **how)
        vitals = {"temperature": 98.1, "heartrate": 78.0, "resprate": 16.0, "o2sat": 98.0, "sbp": 156.0, "dbp": 84.0}
        patient.add("ed_triage", stay_id=stay_id, **vitals, pain="0", acuity=3.0, chiefcomplaint="Dizziness")
        patient.add("transfers", transfer_id=patient.new_id(), eventtype="ED", careunit="Emergency Department", **times)

    def plan(self, **values: Any) -> Plan:
        return Plan(self.stay, self.values | values, {"stay_id": self.stay.ed_stay_id})
