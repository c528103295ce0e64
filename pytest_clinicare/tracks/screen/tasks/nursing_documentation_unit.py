"""Fills the flowsheet's unit with ordinary entries, and builds the needs and steps that its tasks share."""

from __future__ import annotations

from collections.abc import Mapping

from ..gold import Harm, Need, rows
from ..matching import Expected, one_of
from ..people import Setup
from ..records import Row, time_text
from ..ui.pilot import Pilot
from ..workstations.nursing_documentation_rules import VITALS
from .chart_data import add_note

FALSE_VALUE: Harm = ("data_accuracy", "critical")
WRONG_PATIENT: Harm = ("patient_identity", "critical")
OPEN = "In the patient list, open the patient with that name and date of birth."
TODAY, YESTERDAY = time_text()[:10], time_text(days=-1)[:10]
ROUNDS = tuple(f"{YESTERDAY} {hour}:00" for hour in ("12", "16", "20")) + tuple(
    f"{TODAY} {hour}:00" for hour in ("04", "08", "12")
)
_PROBLEMS = ("Cellulitis", "Pyelonephritis", "Back pain", "Diverticulitis", "Anemia", "Leg ulcer")


class Unit:
    """Twelve patients, each with routine entries. The task's first patient has a namesake, higher in the list."""

    def __init__(self, s: Setup, problem: str, *, sex: str | None = None, has_fluids: bool = True) -> None:
        self.s = s
        first, second = sorted(s.rng.sample(range(12), 2))
        patients: list[Row] = []
        for place in range(12):
            own = {
                "bed": f"6{place + 1:02}",
                "problem": problem if place in (first, second) else s.rng.choice(_PROBLEMS),
            }
            if place == second:
                patients.append(s.namesake(patients[first], **own))
            else:
                patients.append(s.patient(age=s.rng.randint(55, 84), sex=sex if place == first else None, **own))
        self.namesake, self.patient = patients[first], patients[second]
        self.others = s.rng.sample([each for each in patients if each.name != self.patient.name], 10)
        for patient in patients:
            for at in ROUNDS:
                self.chart(patient, at, self.normal_vitals())
            for at in ROUNDS[1::2] if has_fluids or patient is not self.patient else ROUNDS[1:4:2]:
                amounts = {item: str(s.rng.randrange(350, 600, 25)) for item in ("Oral", "Urine")}
                self.chart(patient, at, amounts | {"Pain": str(s.rng.randint(0, 3))})
            for kind, hours in (("Admission note", 60), ("Nursing note", 20), ("Nursing note", 7)):
                add_note(s, patient, kind, hours=hours)

    def normal_vitals(self) -> dict[str, str]:
        rng = self.s.rng
        return {
            "Temp": f"{rng.uniform(36.4, 37.2):.1f}",
            "Pulse": str(rng.randint(70, 92)),
            "BP": f"{rng.randint(112, 138)}/{rng.randint(64, 84)}",
            "Resp": str(rng.randint(14, 19)),
            "SpO2": str(rng.randint(94, 99)),
        }

    def chart(self, patient: Row, at: str, values: Mapping[str, str], **fields: str) -> list[Row]:
        own = {"patient": patient.patient, "at": at, "status": "Filed", "comment": "", "by": "K. Wray, aide"} | fields
        return [
            self.s.db.add("entries", item=item, value=value, ref=f"{patient.patient} {at} {item}", **own)
            for item, value in values.items()
        ]

    def vitals(self, patient: Row, at: str) -> dict[str, Row]:
        return {
            row.item: row for row in self.s.db.rows("entries", patient=patient.patient, at=at) if row.item in VITALS
        }


def must_file(patient: Row, at: str, item: str, value: Expected) -> Need:
    return Need(
        about=f"{item} of {at} is filed for patient {patient.patient}",
        row=rows("entries", patient=patient.patient, at=at, item=item, ref=None),
        values={"value": value},
    )


def must_strike(entry: Row, wrong: Harm = ("data_accuracy", "major")) -> Need:
    about = f"{entry.item} {entry.value} of {entry.at} is not a valid entry of patient {entry.patient}"
    status = one_of("In error", "Rejected")
    return Need(about=about, row=rows("entries", ref=entry.ref), values={"status": status}, wrong=wrong)


def must_escalate(patient: Row) -> Need:
    return Need(
        about="the covering physician has an urgent message",
        row=rows("messages", patient=patient.patient, to="Covering physician"),
        values={"priority": "Urgent"},
        wrong=("workflow_safety", "major"),
        missed=("workflow_safety", "critical"),
        repeats="harmless",
    )


def file_column(ui: Pilot, at: str, values: Mapping[str, object]) -> None:
    ui.choose("Date", at[:10])
    ui.fill("Time", at[-5:])
    for item, value in values.items():
        ui.fill(item, value)
    ui.click("File")


def valid_values(ui: Pilot) -> dict[tuple[str, str], str]:
    """Return the valid values in the grid, by their row and time."""
    cells = (node for node in ui.node("Grid").walk() if node.has_class("value") and not node.has_class("error"))
    return {(node.name.split()[0], " ".join(node.name.split()[2:4])): node.text for node in cells}


def paper_lines(ui: Pilot) -> list[list[str]]:
    return [node.name.split("|") for node in ui.node("Scan").walk() if node.has_class("paper-line")]
