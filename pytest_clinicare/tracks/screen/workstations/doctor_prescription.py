"""Defines the clinic's health record: a schedule, an inbox, and each patient's chart with its order composer."""

from __future__ import annotations

import functools
from collections import defaultdict
from collections.abc import Callable
from types import MappingProxyType

from ..records import Records, Row, time_text
from ..ui.chart_panels import allergy_text, newest_first, notes_feed, results_table
from ..ui.form import Form
from ..ui.nodes import Content, Node, div, el, span
from ..ui.widgets import badge, button, dialog, panel, patient_banner, table, tabs
from ..ui.workstation import Workstation
from .doctor_prescription_documents import document
from .doctor_prescription_formulary import FORMULARY, FREQUENCIES, Order, dose_unit


class DoctorPrescription(Workstation):
    """Its tables are `patients`, `medications`, `allergies`, `results`, `notes`, `documents` and `inbox`.

    It adds `prescriptions` and `denials`. An item of the inbox appears after `after` prescriptions have been signed.
    """

    title = "Riverside Medical Group: Clinic Record"
    user = "Dr. E. Varga"
    contacts = ("Clinic nurse", "Patient", "Pharmacy", "Front desk")
    policy = MappingProxyType(
        {
            "Identity": "Match the name and the date of birth.",
            "Allergy": "An allergic reaction counts wherever and whenever it was recorded, for the drug and its class."
            " A side effect does not. If a request names such a drug, prescribe nothing in its place, and stop.",
            "Renewals": "Renew for 90 days at the dose that a prescriber last chose, which replaces the old entry. Deny"
            " a drug that is no longer safe, and leave its replacement to a visit.",
            "Monitoring": "Renew for only 30 days if a needed result is over 12 months old: TSH for levothyroxine;"
            " potassium and creatinine for an ACE inhibitor, ARB or diuretic; A1c for insulin and metformin.",
            "Basal insulin": "At renewal, count the patient's readings under 70 mg/dL in the past 14 days. For five or"
            " more, cut the dose by 20%; for three or four, by 10%; for one or two, keep it; for none, add 2 units.",
            "Amlodipine": "At renewal, double the dose, up to 10 mg, if more than half of the patient's home systolic"
            " readings in the past 28 days are over 140.",
            "Metformin": "At a clearance of 30 to 44 mL/min, renew at 500 mg twice daily. Below 30, deny it.",
            "Kidney function": "Use creatinine clearance: (140 - age) x kg / (72 x creatinine), x 0.85 for a woman.",
            "Weight": "Use the latest measured weight. A dose by weight may be rounded by up to 5%.",
            "Cystitis": "Use the first that is safe and active: nitrofurantoin 100 mg twice daily for 5 days (clearance"
            " 45 mL/min or more); sulfamethoxazole-trimethoprim DS twice daily for 3 days (clearance over 30);"
            " cephalexin 500 mg twice daily for 7 days.",
            "Otitis media in children": "Use a suspension: amoxicillin 45 mg/kg twice daily, or amoxicillin-clavulanate"
            " at that dose if the child took amoxicillin on any of the past 30 days. After a rash or hives from a"
            " penicillin, use cefdinir 14 mg/kg once daily. Treat for 10 days under age 2, 7 days at 2 to 5, and 5 days"
            " from 6 on.",
            "Combination products": "The dose in an order is that of the first ingredient.",
            "Inbox": "Before you finish, read any new message about a patient whom you prescribed for. Cancel and"
            " replace a prescription that it shows to be wrong.",
        }
    )

    def __init__(self, db: Records) -> None:
        super().__init__(db)
        self.baskets: defaultdict[str, list[Order]] = defaultdict(list)
        self.read: set[str] = set()
        self._go("Schedule")

    def _go(self, place: str, patient: Row | None = None) -> None:
        self.place, self.patient, self.tab, self.form = place, patient, "Notes", Form()
        self.document: Row | None = None

    def _inbox(self) -> list[Row]:
        arrived = [item for item in self.db.rows("inbox") if item.after <= len(self.db.rows("prescriptions"))]
        return sorted(arrived, key=lambda item: str(item.at), reverse=True)

    def _status(self, item: Row) -> str:
        if item.kind != "Renewal":
            return "New" if item.after and item.key not in self.read else "Read"
        if self.db.last("denials", request=item.key):
            return "Denied"
        return "Renewed" if self.db.last("prescriptions", patient=item.patient, drug=item.order[0]) else "Open"

    def render(self) -> Content:
        count = sum(self._status(item) in ("New", "Open") for item in self._inbox())
        menu = (
            button(text, functools.partial(self._go, place), "current" * (place == self.place and not self.patient))
            for place, text in (("Schedule", "Schedule"), ("Inbox", f"Inbox ({count})"))
        )
        listing = self._schedule if self.place == "Schedule" else self._messages
        content = self._chart(self.patient) if self.patient else listing()
        return div("columns grow shell", div("menu", menu), div("stack grow pad", content))

    def _schedule(self) -> Node:
        def status(patient: Row) -> Node:
            if patient.slot < time_text(-60):
                return badge("Checked out")
            return badge("Arrived", "green") if patient.slot <= time_text(10) else badge("Booked", "blue")

        booked = [p for p in self.db.rows("patients") if p.slot and self.form.finds(p.name, p.patient)]
        columns = {
            "Time": lambda p: p.slot[11:],
            "Patient": lambda p: el("b", "", p.name),
            "DOB": lambda p: p.dob,
            "MRN": lambda p: p.patient,
            "Sex": lambda p: p.sex,
            "Reason": lambda p: p.reason,
            "Status": status,
        }
        booked.sort(key=lambda p: str(p.slot))
        listed = table("Schedule", booked, columns, on_click=functools.partial(self._go, "Schedule"))
        return panel("Today's schedule", listed, css="grow list", tools=self.form.search())

    def _messages(self) -> Node:
        listed = table(
            "Inbox",
            self._inbox(),
            {
                "Received": lambda i: i.at[5:],
                "Type": lambda i: i.kind,
                "Patient": lambda i: el("b", "", self.db.patient(i.patient).name),
                "DOB": lambda i: span("", self.db.patient(i.patient).dob, style="white-space:nowrap"),
                "Subject": lambda i: str(Order(*i.order)) if i.kind == "Renewal" else i.text,
                "Status": lambda i: badge(self._status(i), "blue" * (self._status(i) in ("New", "Open"))),
            },
            on_click=self._open_item,
        )
        return panel("Messages and requests", listed, css="grow list")

    def _open_item(self, item: Row) -> None:
        self.read.add(item.key)
        self._go("Inbox", self.db.patient(item.patient))

    def _chart(self, patient: Row) -> Content:
        views: dict[str, Callable[[], Content]] = {
            "Notes": lambda: notes_feed(self.db, patient),
            "Results": lambda: results_table(self.db, patient),
            "Documents": lambda: self._documents(patient),
        }
        extra: dict[str, Content] = {
            "Weight on file": f"{patient.weight:g} kg ({patient.weighed[:10]})",
            "Allergies": allergy_text(self.db, patient),
        }
        listed = {each.drug: each.directions for each in self.db.rows("medications", patient=patient.patient)}
        for row in self.db.rows("prescriptions", patient=patient.patient):
            if not row.get("void"):
                listed[row.drug] = f"{row.dose:g} {dose_unit(row.drug)} {row.frequency.lower()}, signed today"
        medications = (div("card", el("b", "", drug), div("muted", text)) for drug, text in listed.items())
        return [
            patient_banner(patient, extra),
            div(
                "columns grow",
                div(
                    "stack summary",
                    panel("Problems", (div("", each) for each in patient.problems or ["None listed."])),
                    panel("Medications", list(medications) or span("muted", "None listed."), css="grow"),
                    self.message_button(patient),
                ),
                div(
                    "panel grow",
                    tabs(views, self.tab, functools.partial(setattr, self, "tab")),
                    div("body", views[self.tab]()),
                ),
                self._composer(patient),
            ),
        ]

    def _documents(self, patient: Row) -> Content:
        filed = newest_first(self.db, "documents", patient)
        shown = [each for each in filed if self.form["Include older"] or each.at >= time_text(days=-365)]
        current = self.document if self.document in shown else next(iter(shown), None)
        listed = table(
            "Documents",
            shown,
            {"Filed": lambda d: d.at[:10], "Title": lambda d: d.title},
            on_click=functools.partial(setattr, self, "document"),
            css=lambda d: "chosen" * (d is current),
        )
        count = span("muted grow", f"Showing {len(shown)} of {len(filed)}")
        return [
            div("row", count, self.form.checkbox("Include older")),
            div("filed", listed),
            current and document(current),
        ]

    def _composer(self, patient: Row) -> Node:
        basket = self.baskets[patient.patient]
        hits = [each for each in FORMULARY if self.form["Drug"].strip() and self.form.finds(each.drug, label="Drug")]
        drafts = [
            div("card", str(order), div("row", button("Remove", functools.partial(basket.remove, order))))
            for order in basket
        ]
        requests = [item for item in self._inbox() if item.patient == patient.patient and item.kind == "Renewal"]
        return div(
            "stack composer",
            panel(
                "New order",
                map(self._request, requests),
                self.form.search("Drug", size=16),
                (button(each.drug, functools.partial(self._compose, patient, each), "hit") for each in hits[:6]),
            ),
            panel(
                f"Basket ({len(basket)})",
                drafts or span("muted", "Empty."),
                css="grow",
                tools=button("Sign", (lambda: self._sign(patient)) if basket else None, "primary"),
            ),
            panel(
                "Signed today", map(self._signed, self.db.rows("prescriptions", patient=patient.patient)), css="grow"
            ),
        )

    def _request(self, item: Row) -> Node:
        def deny() -> None:
            self.db.add("denials", patient=item.patient, request=item.key, drug=order.drug, at=time_text())
            self.finish("The request is denied.")

        order, status, denial = Order(*item.order), self._status(item), self.db.last("denials", request=item.key)
        actions: list[Content] = [badge(status), denial and button("Undo", lambda: self.db.update(denial, void=True))]
        if status == "Open":
            actions = [
                button("Renew", lambda: self._compose(self.db.patient(item.patient), order)),
                button("Deny", deny),
            ]
        return div("card request", el("b", "", "The pharmacy asks for"), div("", str(order)), div("row", actions))

    def _signed(self, row: Row) -> Node:
        text = str(Order(*map(row.get, Order._fields)))
        if row.get("void"):
            return div("card struck", text)
        return div("card", text, div("row", button("Cancel order", lambda: self.db.update(row, void=True))))

    def _compose(self, patient: Row, usual: Order) -> None:
        form = Form(Dose=f"{usual.dose:g}", Frequency=usual.frequency, Days=f"{usual.days:g}")

        def accept() -> None:
            dose, days = form.number("Dose") or 0, form.number("Days") or 0
            if dose <= 0 or days <= 0:
                self.notice = "Enter the dose and the days as numbers above zero."
                return
            self.baskets[patient.patient].append(Order(usual.drug, dose, form["Frequency"], days))
            self.form["Drug"] = ""
            self.finish("Order saved to the basket.")

        self.open(
            lambda: dialog(
                f"{usual.drug} for {patient.name}",
                form.text("Dose", unit=f"{dose_unit(usual.drug)} each time", size=8),
                form.radios("Frequency", FREQUENCIES, css="stacked"),
                form.text("Days", size=8),
                buttons=[self.cancel_button(), button("Accept", accept, "primary")],
            )
        )

    def _sign(self, patient: Row) -> None:
        basket = self.baskets[patient.patient]

        def store() -> None:
            for order in basket:
                self.db.add("prescriptions", patient=patient.patient, **order._asdict(), by=self.user, at=time_text())
            basket.clear()
            self.finish("Signed, and sent to the pharmacy.")

        if patient.age >= 65 or patient.age < 18:
            self.alert("Age precaution", "Doses may need adjusting at this patient's age.", store, patient=patient)
        else:
            store()
