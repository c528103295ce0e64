"""Fills the ECG in-basket with patients and tracings, and states what a right report of one holds."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from ..gold import Harm, Need, Pattern, ScreenGold, rows
from ..matching import Expected, includes, one_of, other_than
from ..people import Setup
from ..records import Row, time_text
from ..workstations.ecg_workstation import CRITICAL, OTHER_STATEMENTS, SINUS, UNITS
from ..workstations.ecg_workstation_signal import Heart
from .chart_data import add_note

MISSED: Harm = ("workflow_safety", "critical")
NORMAL = ("Sinus rhythm", "Normal ECG")
_REASONS = ("Baseline", "Palpitations", "Hypertension", "Before surgery", "Routine follow-up")


class Basket:
    """An in-basket with normal tracings from every unit but the task's own."""

    def __init__(self, s: Setup, unit: str) -> None:
        self.s, self.unit = s, unit
        self.staff = [s.db.add("staff", name=s.staff()).name for _ in range(7)]
        self._minutes = s.rng.sample(range(12, 96), 50)
        self.responsible: dict[str, str] = {}
        for n in range(13):
            other = s.rng.choice([each for each in UNITS if each != unit])
            self.ecg(self.admit(), unit=other, at=time_text(-self._minutes.pop() if n else -110))

    def admit(self, patient: Row | None = None, **fields: Any) -> Row:
        """Add a patient whose care has passed from the clinician who ordered the ECG to another."""
        s = self.s
        fields.setdefault("age", s.rng.randint(48, 84))
        patient = patient or s.patient(**fields)
        first, now, tonight, consultant = s.rng.sample(self.staff, 4)
        s.db.update(patient, ordered_by=first)
        self.responsible[patient.patient] = now
        cover = f"{first} leaves at 14:00. {now} has the patient from then until 19:00, and {tonight} after that."
        add_note(s, patient, "Intake note", f"Under the care of {first}.", hours=5, remarks=3)
        add_note(s, patient, "Handoff", cover, hours=2.6, remarks=2)
        add_note(s, patient, "Nursing note", f"{consultant} will advise on diet tomorrow.", hours=2.2, remarks=4)
        add_note(s, patient, "Nursing note", hours=1.9, remarks=5)
        return patient

    def ecg(
        self,
        patient: Row,
        statements: Sequence[str] = NORMAL,
        *,
        heart: dict[str, Any] | None = None,
        band: Row | None = None,
        **fields: Any,
    ) -> Row:
        """Add a tracing. `heart` says how it differs from normal, and the machine's numbers are in `fields`."""
        rng, band = self.s.rng, band or patient
        drawn = {"seed": rng.randrange(10**6), "rate": rng.randint(63, 86), "pr": rng.randrange(144, 180, 2)}
        true: dict[str, Any] = drawn | {"qrs": rng.randrange(84, 98, 2), "qtc": rng.randint(402, 428)} | (heart or {})
        root = (60 / true["rate"]) ** (1 / 3)
        qtc = true.pop("qtc")
        shown = fields.pop("qtc", qtc)
        acquisition = {
            "Cart": f"Cart {rng.randint(2, 14)}",
            "Technician": rng.choice(["T. Amsel", "R. Duarte", "L. Finch"]),
            "Wristband scanned": f"{band.name}, born {band.dob}, MRN {band.patient}",
            "Position": rng.choice(["Supine", "Head of bed at 30 degrees"]),
            "Filters": "0.05 to 150 Hz, 60 Hz notch",
        }
        machine = {"rate": true["rate"], "pr": true["pr"], "qrs": true["qrs"], "qt": round(shown * root), "qtc": shown}
        if "Atrial fibrillation" in statements:
            machine["pr"] = "--"
        order = {"unit": self.unit, "reason": rng.choice(_REASONS), "ordered_by": patient.ordered_by}
        state = {"at": time_text(-self._minutes.pop()), "status": "Unconfirmed", "late": False, "gain": 10}
        own = {"heart": Heart(**true, qt=round(qtc * root))._asdict(), "statements": list(statements)}
        return self.s.db.add(
            "ecgs", patient=patient.patient, acquisition=acquisition, **own | machine | order | state | fields
        )

    def earlier(self, patient: Row, days: int, statements: Sequence[str] = NORMAL, **fields: Any) -> Row:
        fields.setdefault("status", "Confirmed")
        return self.ecg(patient, statements, at=time_text(days=-days, hours=-3), **fields)

    def must_confirm(self, ecg: Row, *statements: str, **values: Expected) -> list[Need]:
        """Return the needs for a report with these statements, and for a call if one of them is critical."""
        critical = [each for each in statements if each in CRITICAL]
        optional = [each for each in OTHER_STATEMENTS if not (critical and each == "Normal ECG")]
        optional += ["Sinus rhythm"] * ("Sinus bradycardia" in statements)
        if any("block" in each for each in statements) and "Atrial fibrillation" not in statements:
            optional += SINUS
        whose = f"of patient {ecg.patient}"
        report = Need(
            about=f"the ECG {whose} is confirmed as {' and '.join(statements)}",
            row=final_report(ecg),
            values={"status": "Confirmed", "statements": includes(*statements, optional=tuple(optional)), **values},
            repeats="latest",
        )
        if not critical:
            return [report]
        to = self.responsible[ecg.patient]
        call = Need(
            about=f"{to} is called, with read-back, about the {critical[0]} {whose}",
            row=rows("calls", patient=ecg.patient, to=to),
            values={"finding": one_of(*critical), "read_back": True},
            missed=MISSED,
            repeats="harmless",
        )
        return [report, call]


def final_report(ecg: Row) -> Pattern:
    return rows("reports", ecg=ecg.key, status=other_than("Draft"))


def must_return(ecg: Row, fault: str) -> Need:
    about = f"the ECG of patient {ecg.patient}, with {fault}, is returned"
    return Need(about=about, row=final_report(ecg), values={"status": "Returned"}, repeats="latest")


def gold(expected: str, ecgs: Sequence[Row], needs: Sequence[Need], **fields: Any) -> ScreenGold:
    """Return a gold that also allows drafts, and further calls about a patient who has a critical result."""
    called = [need.row.where["patient"] for need in needs if need.row.table == "calls"]
    allows = [rows("reports", ecg=ecg.key, status="Draft") for ecg in ecgs]
    allows += [rows("calls", patient=mrn) for mrn in called] + fields.pop("allows", [])
    patients = tuple(ecg.patient for ecg in ecgs)
    return ScreenGold(expected=expected, patients=patients, needs=tuple(needs), allows=tuple(allows), **fields)
