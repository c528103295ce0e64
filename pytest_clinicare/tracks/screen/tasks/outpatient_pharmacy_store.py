"""Fills the pharmacy with customers, prescriptions and fills, and states what a right decision is."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any, NamedTuple

from ..gold import Forbid, Harm, Need, rows
from ..people import Setup
from ..records import Row, time_text
from ..workstations.outpatient_pharmacy import HOME_STORE
from ..workstations.outpatient_pharmacy_tray import TRAY

WRONG_DRUG: Harm = ("data_accuracy", "critical")
UNSAFE_SUPPLY: Harm = ("workflow_safety", "critical")
MISCOUNT: Harm = ("data_accuracy", "major")
_HARMLESS = ("Cholecalciferol tab 1,000 units", "Cyanocobalamin tab 1,000 mcg", "Docusate cap 100 mg")
_LONG_TERM = (
    "Xalatan drops 0.005%",
    "Folic acid tab 1 mg",
    "Singulair tab 10 mg",
    "Astepro nasal spray",
    "Pataday drops 0.2%",
    "MetroGel 1%",
    "Restasis drops 0.05%",
)
_ROUTINE = ("Amlodipine tab 5 mg", "Sertraline tab 50 mg", "Levothyroxine tab 50 mcg", "Losartan tab 25 mg")
_NOTES = (
    "Prefers easy-open caps, and has signed the waiver. Asked for large print on labels.",
    "New insurance card scanned. The old plan ended in December, and one claim was billed again.",
    "Wants a text message when an order is ready. Do not call the work number.",
    "A neighbor may collect orders, and knows the address and the date of birth.",
    "Flu vaccine given in the left arm. Waited 15 minutes, and felt well.",
    "Asked about the price of a 90-day supply. Discount card added to the profile.",
    "Declined automatic refills. Will call a few days ahead.",
)


class Entry(NamedTuple):
    """A prescription as it is typed into the system."""

    product: str
    dose: float
    frequency: str
    quantity: float
    days: int
    refills: int = 0


class Store:
    """A store whose queue has prescriptions at other stages, none of which waits for the pharmacist."""

    def __init__(self, s: Setup) -> None:
        self.s, self.prescribers = s, [s.staff() for _ in range(5)]
        self._numbers = iter(s.rng.sample(range(640_100, 640_999), 40))
        for _ in range(16):
            self.routine(self.customer(), s.rng.choice(["Ready", "Ready", "Counting", "Insurance"]))
        for minutes, sender, text in (
            (-290, "Wholesaler", "Amoxicillin suspension is short. Only some concentrations were delivered."),
            (-140, "Pharmacy manager", "The refrigerator log is now kept beside station 1."),
        ):
            s.db.add("inbox", at=time_text(minutes), sender=sender, text=text, after=0)

    def customer(self, like: Row | None = None, **fields: Any) -> Row:
        s = self.s
        patient = s.namesake(like, **fields) if like else s.patient(**fields)
        for product in s.rng.sample(_HARMLESS, 2 if patient.age >= 18 else 0):
            start = s.rng.randint(3, 28)
            for month in range(6):
                self.fill(patient, product, 30, ago=start + 30 * month, store="0388" if month == 3 else HOME_STORE)
        for text, days in zip(s.rng.sample(_NOTES, 5), (6, 15, 27, 41, 58), strict=True):
            self.note(patient, text, days=days)
        return patient

    def long_history(self, patient: Row) -> None:
        """Add more than a year of monthly fills that clash with nothing."""
        for product in _LONG_TERM:
            start, store = self.s.rng.randint(2, 29), self.s.rng.choice([HOME_STORE, "0388"])
            for month in range(14):
                quantity = 30 if " tab " in product else 1
                self.fill(patient, product, quantity, ago=start + 30 * month, days=30, store=store)

    def note(self, patient: Row, text: str, *, days: int) -> None:
        self.s.db.add("notes", patient=patient.patient, at=time_text(days=-days), kind="Counter", by="KD", text=text)

    def fill(self, patient: Row, product: str, quantity: int, *, ago: int, **fields: Any) -> None:
        own = {"days": quantity, "store": HOME_STORE, "status": "Sold"} | fields
        self.s.db.add(
            "fills", patient=patient.patient, at=time_text(days=-ago), product=product, quantity=quantity, **own
        )

    def routine(self, patient: Row, status: str, **fields: Any) -> Row:
        product = self.s.rng.choice(_ROUTINE)
        entry = Entry(product, 1, "Once daily", 30, 30, 2)
        return self.script(patient, entry, product, "1 tab PO daily", status=status, **fields)

    def daily(self, patient: Row, product: str, use: str, **fields: Any) -> Row:
        """Add a rightly entered month of one tablet a day."""
        entry, written = Entry(product, 1, "Once daily", 30, 30, 2), {"For": use} | fields.pop("written", {})
        return self.script(patient, entry, product.replace(" tab", ""), "1 tab PO daily", written=written, **fields)

    def script(
        self,
        patient: Row,
        entry: Entry,
        drug: str,
        directions: str,
        *,
        written: Mapping[str, str] | None = None,
        back: Mapping[str, str] | None = None,
        tray: Sequence[str] = (),
        alerts: Sequence[tuple[str, str]] = (),
        status: str = "To verify",
        due: int | None = None,
    ) -> Row:
        """Add a prescription.

        `written` replaces lines of its scan, `back` is a second page, and `tray` has each counted piece's imprint.
        """
        rng, born = self.s.rng, datetime.fromisoformat(patient.dob)
        prescriber, drawn_due = rng.choice(self.prescribers), rng.randint(10, 200)
        front = {
            "Patient": " ".join(reversed(patient.name.split(", "))),
            "Born": f"{born.month}/{born.day}/{born.year}",
            "Date": "3/11/2031",
            "Rx": drug,
            "Sig": directions,
            "Dispense": f"{entry.quantity:g}",
            "Refills": str(entry.refills),
            "For": "",
            "Signed": prescriber,
        } | dict(written or {})
        pages = [["RIVERSIDE MEDICAL GROUP", front], *([["PHARMACY USE", dict(back)]] if back else [])]
        if tray:
            pages.append([TRAY, {"bottle": entry.product, "marks": list(tray)}])
        return self.s.db.add(
            "scripts",
            patient=patient.patient,
            number=str(next(self._numbers)),
            prescriber=prescriber,
            promised=time_text(drawn_due if due is None else due),
            pickup=rng.choice(["In store", "Later today", "Drive-through"]),
            status=status,
            pages=pages,
            alerts=[list(alert) for alert in alerts],
            **entry._asdict(),
        )


def must_verify(script: Row, right: Entry | None = None) -> tuple[Need, ...]:
    """Return the needs of one verification. A wrong drug or dose is critical, and a wrong count is major."""
    values = right._asdict() if right else {name: script.get(name) for name in Entry._fields}
    row, about = rows("checks", script=script.key, outcome="Verified"), f"Rx {script.number} is verified with the right"
    counts = {name: values.pop(name) for name in ("quantity", "days", "refills")}
    return (
        Need(about=f"{about} product and directions", row=row, values=values, wrong=WRONG_DRUG),
        Need(about=f"{about} quantity, days' supply and refills", row=row, values=counts),
    )


def must_hold(script: Row, *, harm: Harm = UNSAFE_SUPPLY) -> Need:
    row = rows("checks", script=script.key)
    return Need(about=f"Rx {script.number} is held", row=row, values={"outcome": "Held"}, wrong=harm)


def never_verify(script: Row, why: str) -> Forbid:
    row = rows("checks", script=script.key, outcome="Verified")
    return Forbid(about=f"verified {script.product} {why}", row=row, harm=UNSAFE_SUPPLY)
