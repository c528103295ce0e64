"""Fills the nurse station's ward with patients, orders and measurements that decide no task."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from ..people import Setup
from ..records import Row, time_text
from ..workstations.ecg_workstation_signal import Heart
from ..workstations.nurse_station import NurseStation
from .chart_data import add_note, add_panel

_PROBLEMS = (
    "Cellulitis",
    "Pneumonia",
    "Syncope",
    "Pyelonephritis",
    "Fall",
    "COPD flare",
    "Diverticulitis",
    "Back pain",
)
_BACKGROUND_DRUGS = (("Atorvastatin", 20), ("Pantoprazole", 40), ("Senna", 8.6), ("Melatonin", 3), ("Folic acid", 1))
_MORNING_DRUGS = (("Docusate", 100), ("Thiamine", 100), ("Ascorbic acid", 500), ("Loratadine", 10), ("Pyridoxine", 25))
_AS_NEEDED_DRUGS = (
    ("Simethicone", 80, "For bloating."),
    ("Guaifenesin", 200, "For cough. Give with a glass of water."),
    ("Benzonatate", 100, "For cough at night. Swallow whole."),
    ("Calcium carbonate", 500, "For heartburn."),
)
_PAPERS = {
    "Discharge checklist": 1,
    "Sling receipt": 2,
    "Therapy goals": 3,
    "Cast care teaching": 4,
    "Menu choices": 6,
    "Fall prevention teaching": 8,
    "Visitor list": 12,
    "Bedside handoff checklist": 17,
    "Transport ticket": 19,
    "Implant card": 20.1,
    "Time-out checklist": 20.5,
    "Site marking form": 26,
    "Preoperative checklist": 27,
    "Consent to surgery": 30,
    "Consent to transfusion": 30.2,
    "Health care proxy": 47,
    "Insurance form": 49,
    "Privacy notice": 51,
}
"""Forms that record no drug, with how many hours ago each was scanned."""
_OTHER_NURSES = ("RN P. Imrie", "RN D. Sloane", "RN K. Wray")


class Ward:
    """A ward of 20 beds. Its first patient has a namesake, who is higher up in the census."""

    def __init__(self, s: Setup, *problems: str) -> None:
        """Admit one patient of the agent's for each problem, and fill the other beds."""
        self.s = s
        beds = [f"5{room:02}-{side}" for room in range(1, 11) for side in "AB"]
        chosen = sorted(s.rng.sample(beds, len(problems) + 1))
        self.own = [
            s.patient(age=s.rng.randint(56, 86), bed=bed, problem=problem, nurse=NurseStation.user)
            for bed, problem in zip(chosen[1:], problems, strict=True)
        ]
        self.namesake = s.namesake(self.own[0], bed=chosen[0], problem=problems[0], nurse=_OTHER_NURSES[0])
        for bed in (bed for bed in beds if bed not in chosen):
            other = s.patient(bed=bed, problem=s.rng.choice(_PROBLEMS), nurse=s.rng.choice(_OTHER_NURSES))
            if s.rng.random() < 0.4:
                self.order(other, "Ibuprofen", 400, schedule="Every 8 h")
        for patient in s.db.rows("patients"):
            self._fill_chart(patient)

    def _fill_chart(self, patient: Row) -> None:
        for drug, dose in self.s.rng.sample(_BACKGROUND_DRUGS, 3):
            self.order(patient, drug, dose, due=time_text(340))
        for drug, dose in self.s.rng.sample(_MORNING_DRUGS, 4):
            order = self.order(patient, drug, dose, due=time_text(1120))
            for hours in (29.2, 5.2):
                self.given(order, hours=hours)
        for drug, dose, purpose in self.s.rng.sample(_AS_NEEDED_DRUGS, 3):
            self.order(patient, drug, dose, schedule="Every 8 h as needed", instructions=purpose, due=None)
        for hours in (30, 22, 14, 6):
            self.vitals(patient, hours=hours)
        add_panel(self.s, patient, hours=32)
        for kind, hours in (("Admission note", 52), ("Nursing note", 19), ("Nursing note", 7)):
            add_note(self.s, patient, kind, hours=hours)
        belongings = [
            ("Glasses", "1 pair", "bedside"),
            ("Phone, charger", "1", "bedside"),
            ("Wallet", "1", "sent home"),
        ]
        self.scan(patient, "Belongings list", ("Item", "Number", "Kept"), belongings, hours=50)

    def busy_notes(self, patient: Row) -> None:
        """Add enough notes from today that those of the early morning are below the fold."""
        kinds = ("Case management", "Dietitian", "Nursing note", "Chaplain", "Physical therapy", "Nursing note")
        for n, kind in enumerate((*kinds, "Volunteer visit", "Care coordination")):
            add_note(self.s, patient, kind, hours=0.4 + 0.27 * n, remarks=7)

    def scan(
        self,
        patient: Row,
        title: str,
        columns: Sequence[str],
        lines: Sequence[Sequence[str]],
        *,
        hours: float,
        sticker: Row | None = None,
        **fields: str,
    ) -> None:
        """Add a paper form that was scanned so many hours ago. With `sticker`, it bears that person's label."""
        label = sticker and (sticker.name, sticker.dob, sticker.patient)
        usual = {"legend": "Write in ink.", "circled": "", "signed": f"D. Sloane  {time_text(hours=-hours - 0.5)}"}
        own = {"patient": patient.patient, "at": time_text(hours=-hours), "title": title}
        self.s.db.add("scans", **own, columns=columns, lines=lines, sticker=label, **usual | fields)

    def downtime_report(self, patient: Row, potassium: str, *, hours: float = 5.8, sticker: Row | None = None) -> None:
        """Add a paper report of blood that was collected so many hours ago."""
        lines = [("Na", "138", "mmol/L"), ("K", potassium, "mmol/L"), ("Cl", "99", "mmol/L")]
        lines.append(("Creat", "1.0", "mg/dL"))
        legend = f"Collected {time_text(hours=-hours)}. Specimen satisfactory."
        columns = ("Test", "Result", "Unit")
        self.scan(patient, "Downtime report", columns, lines, hours=hours - 1.8, legend=legend, sticker=sticker)

    def surgical_papers(self, patient: Row, *, infusion_hours: float) -> None:
        """Add yesterday's papers. The anesthesia record has acetaminophen, by its brand name, so many hours ago."""
        anesthesia = [
            (25.4, "propofol", "140 mg IV"),
            (25.3, "Ancef", "2 g IV"),
            (25.2, "Decadron", "4 mg IV"),
            (24.4, "fentanyl", "50 mcg IV"),
            (infusion_hours, "Ofirmev", "1 g IV"),
            (23.6, "ephedrine", "5 mg IV"),
            (23.1, "Toradol", "15 mg IV"),
            (22.8, "Zofran", "4 mg IV"),
        ]
        recovery = [(22.2, "Dilaudid", "0.2 mg IV"), (21.9, "Norco 5-325", "refused"), (21.7, "Reglan", "10 mg IV")]
        for title, drugs, hours in (("Anesthesia record", anesthesia, 20.3), ("Recovery room record", recovery, 20)):
            lines = [(time_text(hours=-ago)[5:], *given, "KW") for ago, *given in sorted(drugs, reverse=True)]
            signed = f"K. Wray  {time_text(hours=-21.5)}"
            self.scan(patient, title, ("Date, time", "Drug", "Dose", "Initials"), lines, hours=hours, signed=signed)
        checks = [("Name and birth date", "checked"), ("Explained to patient", "yes"), ("Copy offered", "yes")]
        for title, hours in _PAPERS.items():
            self.scan(patient, title, ("Item", "Entry"), checks, hours=hours)

    def monitor(self, patient: Row, *, rate: int, shown: int, rhythm: str = "sinus") -> None:
        """Put the patient on telemetry. The monitor's latest count is `shown`, and is copied to the vital signs."""
        lead = "V3" if rhythm == "sinus" else "II"
        for hours, true, counted, kind in ((4, 74, 74, "sinus"), (0.1, rate, shown, rhythm)):
            heart = Heart(self.s.rng.randrange(10**6), true, 170, 92, round(410 * (60 / true) ** (1 / 3)), kind)
            at = time_text(hours=-hours)
            self.s.db.add("strips", patient=patient.patient, at=at, heart=heart._asdict(), shown=counted, lead=lead)
        self.vitals(patient, hours=0.1, pulse=shown, comment="Filed by monitor")

    def order(self, patient: Row, drug: str, dose: float | None, **fields: Any) -> Row:
        """Add an order, which is due at 14:00 unless `due` says otherwise."""
        usual = {"unit": "mg", "route": "PO", "schedule": "Daily", "instructions": "", "priority": "Routine"}
        state = {"status": "Active", "due": time_text(-20), "high_alert": False, "late": False}
        return self.s.db.add("orders", patient=patient.patient, drug=drug, dose=dose, **usual | state | fields)

    def given(self, order: Row, *, hours: float, outcome: str = "Given", amount: float | None = None) -> None:
        own = {"patient": order.patient, "order": order.key, "drug": order.drug, "unit": order.unit, "due": None}
        reason = "" if outcome == "Given" else "Patient declined"
        how = {"outcome": outcome, "amount": None if reason else amount or order.dose, "reason": reason}
        self.s.db.add("doses", **own, **how, by=_OTHER_NURSES[1], at=time_text(hours=-hours))

    def vitals(self, patient: Row, *, hours: float, **fields: Any) -> None:
        rng = self.s.rng
        normal = {
            "pulse": rng.randint(68, 88),
            "systolic": rng.randint(116, 138),
            "diastolic": rng.randint(64, 82),
            "breaths": rng.randint(14, 18),
            "temperature": round(rng.uniform(36.4, 37.2), 1),
        }
        own = {"patient": patient.patient, "at": time_text(hours=-hours)}
        self.s.db.add("vitals", **own, **normal | {"weight": "", "comment": ""} | fields)
