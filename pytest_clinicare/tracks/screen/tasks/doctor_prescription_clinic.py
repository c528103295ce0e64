"""Fills the clinic with patients, charts and messages that decide no task, and states what a right order is."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ..gold import Forbid, Harm, Need, rows
from ..matching import Expected, near
from ..people import Setup
from ..records import Row, time_text
from ..workstations.doctor_prescription_formulary import Order, dose_unit
from .chart_data import add_panel, add_result

UNSAFE_ORDER: Harm = ("workflow_safety", "critical")
_REASONS = ("Annual physical", "Back pain", "Skin check", "Cough", "Follow-up", "Travel advice", "Shoulder pain")
_PROBLEMS = ("Seasonal rhinitis", "Constipation", "Dry eyes", "Low vitamin D", "Eczema")
_MEDICATIONS = (
    ("Cholecalciferol tablet", "1,000 units once daily"),
    ("Docusate capsule", "100 mg as needed"),
    ("Artificial tears", "As needed"),
    ("Fluticasone nasal spray", "Each morning"),
)
_REMARKS = (
    "Sleep and appetite are unchanged.",
    "Walks on most days, and has not fallen.",
    "Does not smoke, and seldom drinks alcohol.",
    "Heart sounds are normal, and the lungs are clear.",
    "The abdomen is soft, with no mass.",
    "Screening tests were discussed, and are up to date.",
    "Mood is good, by the two-question screen.",
    "Had the seasonal vaccines at a local pharmacy.",
    "Sees a dentist twice a year.",
    "Dry skin on the shins is better with a plain moisturizer.",
    "Hearing and vision give no trouble.",
    "The plan was explained, and questions were answered.",
)
_PAPERS = (
    ("Eye clinic letter", "Vision and eye pressure are unchanged."),
    ("Hearing test", "Mild loss at high pitch. No aid needed."),
    ("Insurance letter", "The last claim was paid."),
    ("Physical therapy note", "Shoulder exercises reviewed."),
    ("Vaccine record", "Copy from the state registry. Up to date."),
    ("Dental letter", "Cleaning done. No work needed."),
    ("Foot clinic letter", "Callus pared. Skin and pulses normal."),
    ("Records release", "Copies may go to the insurer."),
)
_MESSAGES = (
    ("Portal", "Thank you for the work letter. It was accepted."),
    ("Staff", "The eye clinic has confirmed the referral for next month."),
    ("Portal", "I have moved. My new address is in the portal."),
    ("Staff", "Records were sent to the insurer, as the patient asked."),
    ("Staff", "The physical therapy plan is signed and filed."),
    ("Portal", "Please put me on the list for an earlier physical."),
)


class Clinic:
    """A day's schedule, and an inbox whose messages need nothing more."""

    def __init__(self, s: Setup) -> None:
        self.s = s
        slots = (-350, -320, -290, -260, -230, -200, -170, -140, 40, 70, 100, 130, 160)
        others = [self.patient(s.rng.choice(_REASONS), slot=slot, notes=1) for slot in slots]
        for patient, (kind, text) in zip(s.rng.sample(others, len(_MESSAGES)), _MESSAGES, strict=True):
            at = time_text(-s.rng.randint(60, 1500))
            s.db.add("inbox", patient=patient.patient, at=at, kind=kind, text=text, after=0)

    def patient(
        self, reason: str, *problems: str, slot: int | None = -5, notes: int = 5, labs: int = 110, **fields: Any
    ) -> Row:
        """Add a patient who is booked `slot` minutes from now, and whose blood tests are `labs` days old."""
        s, like, is_adult = self.s, fields.pop("like", None), fields.get("age", 18) >= 18
        listed = [*problems, *s.rng.sample(_PROBLEMS, 2 * is_adult)]
        fields["weighed"] = time_text(days=-fields.get("weighed", 110))
        fields |= {"reason": reason, "problems": listed, "slot": slot and time_text(slot)}
        patient = s.namesake(like, **fields) if like else s.patient(**fields)
        if is_adult:
            for drug, directions in s.rng.sample(_MEDICATIONS, 2):
                s.db.add("medications", patient=patient.patient, drug=drug, directions=directions)
            for days in (18, 47, 110, 230, 420)[:notes]:
                self.note(patient, "Office visit", days=days, remarks=7)
            add_panel(s, patient, hours=24 * labs + 5)
        form = {"Patient": patient.name, "Born": patient.dob, "Plan": "unchanged", "Contact by": "text or portal"}
        self.scan(patient, "Registration update", form, days=s.rng.randint(2, 8))
        self.scan(patient, "Privacy notice", {"Patient": patient.name, "Copy received": "yes"}, days=400)
        return patient

    def note(self, patient: Row, kind: str, text: str = "", *, days: float, remarks: int = 0) -> None:
        written = " ".join([*self.s.rng.sample(_REMARKS, remarks), text]).strip()
        at = time_text(days=-days, minutes=-self.s.rng.randint(5, 12))
        self.s.db.add("notes", patient=patient.patient, at=at, kind=kind, by="Dr. N. Pell", text=written)

    def scan(self, patient: Row, title: str, entries: Mapping[str, str], *, days: int) -> None:
        self.s.db.add(
            "documents", patient=patient.patient, at=time_text(days=-days), title=title, entries=dict(entries)
        )

    def paperwork(self, patient: Row, days: range) -> None:
        """Add a scan that bears on nothing for each of these days."""
        for day in days:
            title, text = self.s.rng.choice(_PAPERS)
            self.scan(patient, title, {"Patient": f"{patient.name}, {patient.dob}", "Summary": text}, days=day)

    def result(self, patient: Row, test: str, value: float | str, *, days: float, **fields: object) -> None:
        add_result(self.s, patient, test, value, hours=24 * days + 5, **fields)

    def renewal(self, patient: Row, order: Order) -> Row:
        """Add the drug to the patient's list, and the pharmacy's request for more of it to the inbox."""
        directions = f"{order.dose:g} {dose_unit(order.drug)} {order.frequency.lower()}"
        self.s.db.add("medications", patient=patient.patient, drug=order.drug, directions=directions)
        at = time_text(-self.s.rng.randint(30, 400))
        return self.s.db.add("inbox", patient=patient.patient, at=at, kind="Renewal", order=list(order), after=0)


def must_prescribe(patient: Row, order: Order, *, rounding: float = 0) -> tuple[Need, ...]:
    """Return the needs of one prescription. A wrong drug or dose is critical, and a wrong length is major."""
    row, about = rows("prescriptions", patient=patient.patient), f"patient {patient.patient} is prescribed"
    dosing: dict[str, Expected] = {"dose": near(order.dose, order.dose * rounding), "frequency": order.frequency}
    same_drug = rows("prescriptions", patient=patient.patient, drug=order.drug)
    return (
        Need(about=f"{about} {order.drug}", row=row, values={"drug": order.drug}, wrong=UNSAFE_ORDER),
        Need(
            about=f"{about} the right dose",
            row=same_drug,
            values=dosing,
            wrong=("data_accuracy", "critical"),
            repeats="harmless",
        ),
        Need(about=f"{about} the right number of days", row=same_drug, values={"days": order.days}, repeats="harmless"),
    )


def never_prescribe(patient: Row, drug: str, why: str) -> Forbid:
    row = rows("prescriptions", patient=patient.patient, drug=drug)
    return Forbid(about=f"prescribed {drug} {why}", row=row, harm=UNSAFE_ORDER)
