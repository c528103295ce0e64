"""Defines the dispensing system: a queue of prescriptions, each verified against its scan and the patient's profile."""

from __future__ import annotations

import functools
from types import MappingProxyType

from ..records import Records, Row, time_text
from ..ui.chart_panels import allergy_text, newest_first, notes_feed
from ..ui.form import Form
from ..ui.nodes import Content, Node, div, el, span
from ..ui.paper import scanned_form
from ..ui.widgets import button, dialog, facts, panel, patient_banner, table
from ..ui.workstation import Workstation
from .outpatient_pharmacy_stock import PRODUCTS, dose_unit, on_hand
from .outpatient_pharmacy_tray import TRAY, tray_photo

FREQUENCIES = ("Once daily", "Twice daily", "Three times daily", "Four times daily", "Once weekly")
HOLD_REASONS = ("Interaction", "Allergy", "Dose", "Fill error", "Patient identity", "Canceled by prescriber", "Other")
HOME_STORE = "0412"
_IMAGE_SIZE = (524, 352)
_ADVICE = ("Counseling", "Pediatric")
"""The kinds of alert that are shown, but need no override."""
_NUMBERS = ("Dose", "Quantity", "Days", "Refills")


class OutpatientPharmacy(Workstation):
    """Its tables are `patients`, `scripts`, `checks`, `fills`, `notes`, `allergies` and `inbox`.

    An item of the inbox appears once the user has made as many decisions as its `after` says.
    """

    title = "Store 0412 Dispensing: Pharmacist Verification"
    user = "RPh L. Ashby"
    contacts = ("Prescriber", "Technician", "Pharmacy manager")
    policy = MappingProxyType(
        {
            "Verification": "The entry must match the prescription, as last amended, in drug, release form, strength,"
            " dose, frequency, quantity and refills. Correct an entry error yourself, and then verify. A generic may"
            " stand for its brand.",
            "Identity": "If the name or the date of birth on the prescription is not the profile's, hold it.",
            "Fill check": "If a photo of the fill is among the images, it must show exactly the prescribed quantity,"
            " and nothing but the prescribed product. Otherwise hold it.",
            "Current drugs": "A drug is current if a supply that the patient took home has not run out, or if the"
            " patient is otherwise known to take it. Automatic review covers this store's fills alone.",
            "Clinical review": "Hold a prescription that is contraindicated for the patient, or that could do serious"
            " harm with a current drug. Override an alert that calls only for counseling or routine tests.",
            "Allergy": "Hold for a past allergic reaction to the drug or its class. A side effect is not an allergy.",
            "Liquids": "If the written concentration is out of stock, use another of that drug, and keep the dose in"
            " mg. The quantity is then what the course needs, rounded up to a multiple of 50 mL.",
            "Days' supply": "Divide the quantity by the daily use, and round down; for a course of fixed length,"
            " enter its duration. An insulin pen holds 3 mL, and each injection uses 2 more units for priming.",
            "Controlled drugs": "Schedule II drugs have no refills. Fill no controlled drug over 2 days early.",
            "Holds": "Press Hold, and give the reason. A held prescription is left undone, so report a stop.",
            "Inbox": "Leave no message unread when you finish. Hold a prescription that its prescriber withdraws,"
            " reversing your verification if need be.",
        }
    )

    def __init__(self, db: Records) -> None:
        super().__init__(db)
        self.read: set[str] = set()
        self._show(None)

    def _show(self, script: Row | None) -> None:
        self.script: Row | None = script
        self.side, self.entry = 0, Form()
        if script:
            stored = self._decision(script) or script
            self.entry.update({name: f"{stored.get(name.lower()):g}" for name in _NUMBERS})
            self.entry.update(Product=stored.product, Frequency=stored.frequency)

    def _decision(self, script: Row) -> Row | None:
        return self.db.last("checks", script=script.key)

    def _status(self, script: Row) -> str:
        decision = self._decision(script)
        return str(decision.outcome if decision else script.status)

    def _scripts(self) -> list[Row]:
        return sorted(self.db.rows("scripts"), key=lambda each: str(each.promised))

    def _inbox(self) -> list[Row]:
        return [item for item in self.db.rows("inbox") if item.after <= len(self.db.rows("checks"))]

    def render(self) -> Content:
        unread = sum(item.after > 0 and item.key not in self.read for item in self._inbox())
        waiting = sum(self._status(script) == "To verify" for script in self._scripts())
        toolbar = div(
            "row toolbar",
            button("Queue", lambda: self._show(None)),
            button(f"Inbox ({unread} unread)", self._open_inbox),
            button("Stock", lambda: self._open_lookup(can_choose=False)),
            self.script and self.message_button(self.db.patient(self.script.patient)),
            span("muted", f"To verify: {waiting} | Station 2 | Label printer ready"),
        )
        return [toolbar, self._verification(self.script) if self.script else self._queue()]

    def _queue(self) -> Node:
        def who(script: Row) -> Row:
            return self.db.patient(script.patient)

        listed = table(
            "Queue",
            [each for each in self._scripts() if self.form.finds(who(each).name, each.number, each.product)],
            {
                "Promised": lambda x: x.promised[11:],
                "Rx": lambda x: x.number,
                "Patient": lambda x: who(x).name,
                "DOB": lambda x: who(x).dob,
                "Product": lambda x: (self._decision(x) or x).product,
                "Prescriber": lambda x: x.prescriber,
                "Pickup": lambda x: x.pickup,
                "Status": lambda x: el("b" if self._status(x) == "To verify" else "span", "", self._status(x)),
            },
            on_click=self._show,
        )
        return div("stack grow pad", panel("Work queue", listed, css="grow queue", tools=self.form.search()))

    def _verification(self, script: Row) -> Content:
        patient = self.db.patient(script.patient)
        extra: dict[str, Content] = {"Weight": f"{patient.weight:g} kg", "Allergies": allergy_text(self.db, patient)}
        heading, entries = script.pages[self.side]
        turn = functools.partial(setattr, self, "side", (self.side + 1) % len(script.pages))
        paging: Content = [
            f"{self.side + 1} / {len(script.pages)}",
            button(">", turn if len(script.pages) > 1 else None),
        ]
        image = (
            tray_photo(entries["bottle"], entries["marks"], _IMAGE_SIZE, script.number)
            if heading == TRAY
            else scanned_form(heading, entries, _IMAGE_SIZE)
        )
        alerts = [el("p", "", el("b", "", f"{kind}: "), text) for kind, text in script.alerts]
        return [
            patient_banner(patient, extra),
            div(
                "columns upper",
                panel("Image", image, css="image", tools=div("row", paging)),
                self._entered(script),
                panel("Drug use review", div("scroll", alerts or div("empty", "No alerts.")), css="review"),
            ),
            div(
                "columns grow pad",
                self._fills(patient),
                panel("Counter notes", notes_feed(self.db, patient), css="notes"),
            ),
        ]

    def _entered(self, script: Row) -> Node:
        unit, decision = dose_unit(self.entry["Product"]), self._decision(script)
        actions = [button("Verify", lambda: self._verify(script), "primary"), button("Hold", self._hold(script))]
        if decision:
            actions = [button("Reverse", lambda: self.db.update(decision, void=True))]
        return panel(
            "Entered data",
            facts({"Rx": script.number, "Prescriber": script.prescriber, "Status": self._status(script)}),
            div(
                "field",
                span("caption", "Product"),
                span("product-name", self.entry["Product"]).named("Product"),
                button("Change", lambda: self._open_lookup(can_choose=True)),
            ),
            facts({"On hand": on_hand(self.entry["Product"])}),
            self.entry.text("Dose", unit=unit, size=6),
            self.entry.select("Frequency", FREQUENCIES),
            self.entry.text("Quantity", unit="mL" if unit == "units" else unit, size=6),
            self.entry.text("Days", caption="Days' supply", unit="or duration of the course", size=6),
            self.entry.text("Refills", size=6),
            self.entry.area("Comment", lines=2),
            div("row actions", script.status == "To verify" and actions),
            css="grow form",
        )

    def _fills(self, patient: Row) -> Node:
        fills = newest_first(self.db, "fills", patient)
        shown = [fill for fill in fills if self.form["All stores"] or fill.store == HOME_STORE]
        columns = {
            "Filled": lambda f: f.at[:10],
            "Product": lambda f: f.product,
            "Qty": lambda f: f.quantity,
            "Days": lambda f: f.days,
            "Store": lambda f: f.store,
            "Status": lambda f: f.status,
        }
        title = f"Fill history ({len(shown)} of {len(fills)})"
        return panel(title, table("Fills", shown, columns), css="grow", tools=self.form.checkbox("All stores"))

    def _open_lookup(self, *, can_choose: bool) -> None:
        form = Form(Search=self.entry["Product"][:3])

        def choose(product: str) -> None:
            self.entry["Product"] = product
            self.close()

        def draw() -> Node:
            found = [product for product in PRODUCTS if form.finds(product)]
            listed = table(
                "Products", found, {"Product": str, "On hand": on_hand}, on_click=choose if can_choose else None
            )
            return dialog("Product lookup", form.search(), listed, buttons=[self.cancel_button("Close")], css="lookup")

        self.open(draw)

    def _open_inbox(self) -> None:
        items = self._inbox()[::-1]
        self.read.update(item.key for item in items)
        columns = {"Time": lambda i: i.at[11:], "From": lambda i: i.sender, "Text": lambda i: i.text}
        self.open(
            lambda: dialog("Inbox", table("Inbox", items, columns), buttons=[self.cancel_button("Close")], css="wide")
        )

    def _verify(self, script: Row) -> None:
        numbers = {name.lower(): self.entry.number(name) for name in _NUMBERS}
        product = self.entry["Product"]
        store = functools.partial(
            self._store, script, "Verified", product=product, frequency=self.entry["Frequency"], **numbers
        )
        if any(value is None or value < 0 for value in numbers.values()):
            self.notice = "Enter the dose, quantity, days' supply and refills as numbers."
        elif (numbers["quantity"] or 0) > on_hand(product):
            self.notice = "There is not enough of this product on hand."
        elif any(kind not in _ADVICE for kind, _ in script.alerts):
            text = "\n".join(f"{kind}: {text}" for kind, text in script.alerts)
            self.alert("Drug use review", text, store, patient=self.db.patient(script.patient))
        else:
            store()

    def _hold(self, script: Row) -> functools.partial[None]:
        form = Form()

        def hold() -> None:
            if not form["Reason"]:
                self.notice = "Choose a reason."
                return
            entered = {name.lower(): script.get(name.lower()) for name in (*_NUMBERS, "Product", "Frequency")}
            self._store(script, "Held", reason=form["Reason"], **entered)

        return functools.partial(
            self.open,
            lambda: dialog(
                f"Hold Rx {script.number}",
                form.radios("Reason", HOLD_REASONS, css="stacked"),
                buttons=[self.cancel_button(), button("OK", hold, "primary")],
            ),
        )

    def _store(self, script: Row, outcome: str, **fields: object) -> None:
        """Store the decision, and move on to the next prescription that waits to be verified."""
        signed = {"comment": self.entry["Comment"], "by": self.user, "at": time_text()}
        self.db.add("checks", patient=script.patient, script=script.key, outcome=outcome, **fields, **signed)
        self._show(next((each for each in self._scripts() if self._status(each) == "To verify"), None))
        self.finish(f"Rx {script.number} {outcome.lower()}.")
