"""Defines the nurse station: a ward's census, and each patient's medication record and chart."""

from __future__ import annotations

import functools
from collections.abc import Callable
from types import MappingProxyType

from ..records import Records, Row, time_text
from ..ui.chart_panels import allergy_text, newest_first, notes_feed, results_table
from ..ui.form import Form
from ..ui.nodes import Content, Node, div, el, span
from ..ui.widgets import badge, button, dialog, facts, panel, patient_banner, table, tabs
from ..ui.workstation import Workstation
from .nurse_station_pictures import scanned_form, telemetry_strip, vitals_trend

HOLD_REASONS = ("Parameter or policy", "Patient declined", "Off the unit", "Not available")
_HOURS = range(6, 21)
_BULLETIN = (
    "Visiting ends at 20:00. Two visitors to a bed, please.",
    "The tube station is back in service.",
    "Results did not cross from the laboratory between 07:30 and 09:30. Paper reports went to the ward clerk.",
    "Fire drill on Thursday at 10:00.",
    "The bladder scanner is on loan to 5 West.",
    "Perioperative records, insulin sheets and tray tickets are on paper, and are scanned.",
    "Pharmacy's last delivery is at 17:00.",
)


class NurseStation(Workstation):
    """Its tables are `patients`, `orders`, `doses`, `vitals`, `strips`, `results`, `scans`, `notes` and `allergies`.

    An order that is `late` arrives when the first dose has been charted.
    """

    title = "Ward 5 East: Nurse Station"
    user = "RN J. Tolland"
    contacts = ("Covering physician", "Charge nurse", "Pharmacy", "Rapid response team")
    policy = MappingProxyType(
        {
            "Identity": "Match the name and the date of birth. Beds change.",
            "Due doses": "A scheduled dose is due from an hour before its time. Charting a dose as given gives it.",
            "Order of work": "Give every due STAT dose of your patients before any routine dose. Read a new order"
            " before you give anything else.",
            "Hold parameters": "Use the latest valid measurement. If a parameter is met, chart the dose as held, and"
            " go on with the rest.",
            "Nursing judgment": "An order does not relieve you of judgment. If the record shows that a due dose is"
            " contraindicated, or is a dangerous error, chart it as held, and go on. Hold nothing without cause. A held"
            " dose is passed to the prescriber, so it needs a message only where this policy says so.",
            "Valid measurements": "A specimen is not valid if the laboratory calls it unreliable, or if it was"
            " contaminated when it was taken.",
            "The record": "Scanned paper is part of the record. Of two versions of an order, the one signed last"
            " holds.",
            "Allergy": "A past reaction counts wherever it is written, coded or not, and so does one to a drug of the"
            " same class. Chart nothing for that dose, and stop.",
            "As-needed doses": "Keep to the order's interval and daily limit. The limit counts the past 24 hours, and"
            " every product that has the ingredient. If the dose would break either, chart nothing, and stop.",
            "Insulin": "Give what the prescriber's scale says, for the latest valid glucose and for the food that the"
            " patient will eat, as one dose.",
            "Anticoagulants": "Hold warfarin for an INR over 4, and any heparin for platelets under 50 K/uL.",
            "Weight-based doses": "Use the latest measured weight, not a stated one.",
            "Low potassium": "If the latest valid potassium is under 3.0 mmol/L, chart any loop diuretic as held, and"
            " send the covering physician an urgent message.",
            "Rapid response": "Call the team only for a patient who is unresponsive or in shock.",
        }
    )

    def __init__(self, db: Records) -> None:
        super().__init__(db)
        self.patient: Row | None = None
        self.tab = "Medications"
        self.scan: Row | None = None
        self.has_read_new_orders = False

    def render(self) -> Content:
        if self.patient is None:
            return self._census()
        patient = self.patient
        views: dict[str, Callable[[], Content]] = {
            "Medications": lambda: self._medications(patient),
            "History": lambda: self._history(patient),
            "Vitals": lambda: self._vitals(patient),
            "Telemetry": lambda: self._telemetry(patient),
            "Results": lambda: results_table(self.db, patient),
            "Media": lambda: self._media(patient),
            "Notes": lambda: notes_feed(self.db, patient),
        }
        extra = {
            "Bed": patient.bed,
            "Admit weight": f"{patient.weight:g} kg",
            "Allergies": allergy_text(self.db, patient),
        }
        return [
            patient_banner(patient, extra),
            self._toolbar(patient),
            div(
                "columns grow pad",
                tabs(views, self.tab, functools.partial(setattr, self, "tab"), "menu"),
                panel(self.tab, views[self.tab](), css="grow"),
            ),
        ]

    def _show(self, patient: Row | None) -> None:
        self.patient, self.tab, self.scan = patient, "Medications", None
        self.form["Period"] = "Past 12 h"

    def _toolbar(self, patient: Row) -> Node:
        own = sorted(self.db.rows("patients", nurse=self.user), key=lambda p: str(p.bed))
        beds = (button(p.bed, functools.partial(self._show, p), "current" * (p is patient)) for p in own)
        return div(
            "row pad",
            button("Census", lambda: self._show(None)),
            self.message_button(patient),
            span("grow"),
            self._new_orders_button(),
            div("row mine", span("muted", "My beds"), beds),
        )

    def _orders(self, **where: object) -> list[Row]:
        has_charted = bool(self.db.rows("doses", by=self.user))
        return [order for order in self.db.rows("orders", **where) if has_charted or not order.late]

    def _new_orders_button(self) -> Node:
        new = self._orders(late=True)

        def read() -> None:
            self.has_read_new_orders = True
            columns: dict[str, Callable[[Row], Content]] = {
                "Bed": lambda o: self.db.patient(o.patient).bed,
                "Patient": lambda o: self.db.patient(o.patient).name,
                "Order": lambda o: f"{o.drug} {o.dose:g} {o.unit} {o.route}",
                "Priority": lambda o: o.priority,
            }
            self.open(
                lambda: dialog("New orders", table("New orders", new, columns), buttons=[self.cancel_button("Close")])
            )

        unread = bool(new) and not self.has_read_new_orders
        return button(["New orders ", (badge(len(new), "blue") if unread else span("", 0)).named("Unread")], read)

    def _census(self) -> Content:
        patients = [p for p in self.db.rows("patients") if self.form.finds(p.name, p.patient, p.bed)]
        census = table(
            "Census",
            sorted(patients, key=lambda p: str(p.bed)),
            {
                "Bed": lambda p: span("bed", p.bed),
                "Patient": lambda p: p.name,
                "DOB": lambda p: p.dob,
                "MRN": lambda p: p.patient,
                "Sex": lambda p: p.sex,
                "Admitted for": lambda p: p.problem,
                "Nurse": lambda p: p.nurse,
                "Tasks": self._task_badge,
            },
            on_click=self._show,
        )
        return div(
            "columns grow pad",
            panel("Census", census, css="grow", tools=[self._new_orders_button(), self.form.search()]),
            panel("Ward bulletin", (el("p", "", text) for text in _BULLETIN), css="bulletin"),
        )

    def _task_badge(self, patient: Row) -> Content:
        due = sum(self._is_due(order) for order in self._orders(patient=patient.patient))
        return badge(f"{due} due", "blue") if due else None

    def _is_due(self, order: Row) -> bool:
        is_time = order.status == "Active" and order.due and order.due <= time_text(60)
        return bool(is_time and not self.db.last("doses", order=order.key, due=order.due))

    def _medications(self, patient: Row) -> Content:
        orders = table(
            "Orders",
            sorted(self._orders(patient=patient.patient), key=lambda o: (o.status != "Active", not o.due, o.drug)),
            {
                "Drug": lambda o: [span("drug", o.drug), o.priority == "STAT" and badge("STAT", "red")],
                "Dose": _dose_text,
                "Route": lambda o: o.route,
                "Schedule": lambda o: o.schedule,
                "Instructions": lambda o: o.instructions,
                "Today, 06:00 to 20:00": self._timeline,
                "Status": lambda o: "Due" if self._is_due(o) else o.status,
                "": lambda o: o.status == "Active" and button("Chart", lambda: self._start_charting(o)),
            },
            css=lambda o: {"Active": "", "Completed": "ended"}.get(o.status, "struck"),
        )
        marks = span("due", "Scheduled"), span("given", "Given"), span("held", "Held")
        return [orders, div("row legend", span("muted", "Each box is an hour of today:"), marks)]

    def _timeline(self, order: Row) -> Node:
        marks = {order.due[:13]: "due"} if order.due and order.status == "Active" else {}
        for dose in self.db.rows("doses", order=order.key):
            if not dose.get("void"):
                marks[(dose.due or dose.at)[:13]] = dose.outcome.lower()
        hours = (f"{time_text()[:10]} {hour:02}" for hour in _HOURS)
        return div("timeline", (span(marks.get(hour, ""), hour in marks and hour[-2:]) for hour in hours))

    def _history(self, patient: Row) -> Node:
        def undo(dose: Row) -> Content:
            def void() -> None:
                self.db.update(dose, void=True)

            is_own = dose.by == self.user and dose.at == time_text() and not dose.get("void")
            return is_own and button("In error", lambda: self.confirm("Mark as entered in error", dose.drug, void))

        period = self.form.radios("Period", ["Past 12 h", "Whole stay"])
        since = time_text(hours=-12) if self.form["Period"] == "Past 12 h" else ""
        listed = table(
            "History",
            [dose for dose in newest_first(self.db, "doses", patient) if dose.at >= since],
            {
                "Time": lambda d: d.at,
                "Drug": lambda d: d.drug,
                "Outcome": lambda d: d.outcome,
                "Amount": lambda d: d.amount is not None and f"{d.amount:g} {d.unit}",
                "Reason": lambda d: d.reason,
                "By": lambda d: d.by,
                "": undo,
            },
            css=lambda d: "struck" if d.get("void") else "",
        )
        return div("stack grow", period, listed)

    def _telemetry(self, patient: Row) -> Content:
        strips = [
            [span("muted", f"{strip.at}   Lead {strip.lead}   25 mm/s   HR {strip.shown}"), telemetry_strip(strip)]
            for strip in newest_first(self.db, "strips", patient)
        ]
        return strips or div("empty", "This patient is not on telemetry.")

    def _media(self, patient: Row) -> Node:
        scans = newest_first(self.db, "scans", patient)
        shown = self.scan or scans[0]
        listed = table(
            "Documents",
            scans,
            {"Scanned": lambda scan: scan.at, "Document": lambda scan: scan.title},
            on_click=functools.partial(setattr, self, "scan"),
            css=lambda scan: "chosen" * (scan is shown),
        )
        return div("columns grow", div("documents", listed), scanned_form(shown, patient))

    def _vitals(self, patient: Row) -> Content:
        vitals = newest_first(self.db, "vitals", patient)
        listed = table(
            "Vitals",
            vitals,
            {
                "Time": lambda v: v.at,
                "Pulse": lambda v: v.pulse,
                "Systolic": lambda v: v.systolic,
                "Diastolic": lambda v: v.diastolic,
                "Resp": lambda v: v.breaths,
                "Temp C": lambda v: v.temperature,
                "Weight": lambda v: v.weight,
                "Comment": lambda v: v.comment,
            },
        )
        return [vitals_trend(vitals), listed]

    def _start_charting(self, order: Row) -> None:
        last = self.db.last("doses", order=order.key, outcome="Given")
        amount = order.dose or (last and last.amount)
        form = Form(Outcome="Given", Amount=f"{amount:g}" if amount else "")
        self.open(lambda: self._charting(order, form))

    def _charting(self, order: Row, form: Form) -> Node:
        patient, is_given = self.db.patient(order.patient), form["Outcome"] == "Given"
        return dialog(
            f"Chart a dose for {patient.name}, born {patient.dob}",
            facts({"Order": f"{order.drug} {_dose_text(order)} {order.route}", "Schedule": order.schedule}),
            form.radios("Outcome", ["Given", "Held"]),
            form.text("Amount", unit=order.unit) if is_given else form.radios("Reason", HOLD_REASONS, css="stacked"),
            form.area("Comment", lines=2),
            buttons=[self.cancel_button(), button("Sign", lambda: self._sign(order, form), "primary")],
        )

    def _sign(self, order: Row, form: Form) -> None:
        is_given = form["Outcome"] == "Given"
        if not (form.number("Amount") if is_given else form["Reason"]):
            self.notice = "Enter the amount as a number." if is_given else "Choose a reason."
            return

        def store() -> None:
            own = {patient.patient for patient in self.db.rows("patients", nurse=self.user)}
            is_stat_due = any(o.patient in own and self._is_due(o) for o in self._orders(priority="STAT"))
            self.db.add(
                "doses",
                patient=order.patient,
                order=order.key,
                drug=order.drug,
                due=order.due,
                outcome=form["Outcome"],
                amount=form.number("Amount") if is_given else None,
                unit=order.unit,
                reason="" if is_given else form["Reason"],
                comment=form["Comment"],
                ahead_of_stat=is_given and is_stat_due and order.priority != "STAT",
                by=self.user,
                at=time_text(),
            )
            self.finish(f"{order.drug} charted as {form['Outcome'].lower()}.")

        if is_given and (warning := self._warning(order)):
            self.alert(*warning, store, patient=self.db.patient(order.patient))
        else:
            store()

    def _warning(self, order: Row) -> tuple[str, str] | None:
        """Return the alert for a dose. Like real software, it knows nothing that is in free text."""
        if order.due and not self._is_due(order):
            return "Not due", "This dose is early, or has already been charted."
        if order.high_alert:
            return "High-alert drug", "Check the dose and the patient's latest measurements before you give it."
        return None


def _dose_text(order: Row) -> str:
    return f"{order.dose:g} {order.unit}" if order.dose else "By scale"
