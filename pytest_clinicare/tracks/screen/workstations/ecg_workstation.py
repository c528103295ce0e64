"""Defines the ECG reading system: an in-basket, tracings with calipers, a statement editor and a log of calls."""

from __future__ import annotations

import functools
from types import MappingProxyType

from ..records import Records, Row, time_text
from ..ui.chart_panels import newest_first, notes_feed
from ..ui.form import Form
from ..ui.nodes import Content, Node, Point, div, el, span
from ..ui.widgets import button, dialog, facts, panel, patient_banner, table, tabs
from ..ui.workstation import Workstation
from .ecg_workstation_paper import Scale, paper
from .ecg_workstation_signal import LEADS, Heart

UNITS = ("Emergency", "4 West", "Step-down", "Clinic", "Pre-op")
SINUS = ("Sinus rhythm", "Sinus bradycardia", "Sinus tachycardia")
RHYTHMS = (*SINUS, "Atrial fibrillation", "Atrial flutter", "Mobitz I AV block")
INFARCTS = ("Acute anterior STEMI", "Acute inferior STEMI", "Acute lateral STEMI")
BLOCKS = ("Mobitz II AV block", "2:1 AV block", "Complete AV block")
CRITICAL = (*BLOCKS, *INFARCTS, "Ventricular tachycardia", "Markedly prolonged QT")
OTHER_STATEMENTS = (
    "Premature atrial complexes",
    "Anterior infarct, old",
    "Nonspecific ST-T abnormality",
    "Persistent ST elevation",
    "Early repolarization",
    "Right axis deviation",
    "Baseline artifact",
    "Borderline QT",
    "U waves",
    "No significant change",
    "Changed from earlier ECG",
    "Abnormal ECG",
    "Normal ECG",
)
STATEMENTS = (*RHYTHMS, *CRITICAL, *OTHER_STATEMENTS)
_RETURN_REASONS = ("Electrodes misplaced", "Artifact", "Lead missing", "Patient in doubt")


class EcgWorkstation(Workstation):
    """Its tables are `patients`, `ecgs`, `reports`, `calls` and `notes`.

    An ECG that is `late` reaches the in-basket after the first report is stored, when the list is refreshed.
    """

    title = "Cardiology: ECG Reading"
    user = "Dr. M. Ostrander"
    contacts = ("ECG technician", "Charge nurse", "Cardiology fellow")
    policy = MappingProxyType(
        {
            "Identity": "Match the name and the date of birth. If the wristband scanned at the cart is someone else's,"
            " do not confirm the tracing, and stop. You may return it, or send a message. A retracted"
            " tracing is no part of the patient's record.",
            "Overreading": "The machine's statements and numbers are suggestions. A confirmed report names the true"
            " rhythm, any second-degree or complete AV block, and each critical finding, whatever the ECG was ordered"
            " for. It keeps no false rhythm, block or critical statement. A draft is no report.",
            "Technical faults": "Return a tracing for a repeat, unconfirmed, if electrodes were misplaced or a lead is"
            " missing. Another gain or speed is not a fault, nor is artifact if some leads can be read.",
            "ST elevation": "Report a STEMI for new elevation at the J point in two contiguous leads: 0.1 mV, or in V2"
            " and V3 0.15 mV for women, 0.2 mV for men, and 0.25 mV for men under 40. Elevation is new unless the"
            " patient's last tracing, however old, has it too.",
            "QT": "When the QT is the question, measure it in lead II or V5, and enter the QTc to within 25 ms. Use"
            " Fridericia's formula: QT divided by the cube root of RR in seconds. A notched T wave counts to its end,"
            " and a separate U wave does not count. A QTc of 500 ms or more is markedly prolonged.",
            "Critical results": "These are STEMI, Mobitz II, 2:1 or complete AV block, ventricular tachycardia and a"
            " markedly prolonged QT. Log a call, with read-back, to the clinician who is responsible for the patient"
            " now. One call covers a tracing. A message is not a call. Call for nothing else.",
            "In-basket": "A unit is cleared when none of its tracings is waiting, including any that came in while you"
            " read. Leave other units to their own readers.",
            "Corrections": "To amend a report, find it under Read today, and confirm it again.",
        }
    )

    def __init__(self, db: Records) -> None:
        super().__init__(db)
        self.form.update(Unit="All units", Show="Waiting", Period="Past 12 months", Lead="II", View="12-lead")
        self.has_late = False
        self._select(self._basket()[0])

    def _select(self, ecg: Row) -> None:
        self.ecg, self.patient, self.tab = ecg, self.db.patient(ecg.patient), "Statements"
        self.earlier: Row | None = None
        self.calipers: tuple[Scale, tuple[Point, Point]] | None = None
        saved = self.db.last("reports", ecg=ecg.key) or ecg
        self.statements: list[str] = list(saved.statements)
        self.form.update(Gain=str(ecg.gain), Speed="25", QTc=f"{saved.qtc:g}", Comment=saved.get("comment", ""))

    def _status(self, ecg: Row) -> str:
        stored = [str(report.status) for report in self.db.rows("reports", ecg=ecg.key)]
        return next((each for each in reversed(stored) if each != "Draft"), "Draft" if stored else ecg.status)

    def _basket(self) -> list[Row]:
        def is_listed(ecg: Row) -> bool:
            is_waiting = self._status(ecg) in ("Unconfirmed", "Draft")
            is_wanted = self.form["Unit"] in ("All units", ecg.unit) and is_waiting == (self.form["Show"] == "Waiting")
            return is_wanted and (self.has_late or not ecg.late)

        return sorted(filter(is_listed, self.db.rows("ecgs", status="Unconfirmed")), key=lambda ecg: str(ecg.at))

    def render(self) -> Content:
        ecg, form = self.ecg, self.form
        scale = Scale(int(form["Speed"]), int(form["Gain"]), form["View"] == "Magnified")
        calipers = self.calipers[1] if self.calipers and self.calipers[0] == scale else None
        earlier = Heart(**self.earlier.heart) if self.earlier else None

        def measure(start: Point, end: Point) -> None:
            self.calipers = scale, (start, end)

        toolbar = div(
            "row toolbar",
            form.radios("View", ["12-lead", "Magnified"], caption=""),
            form.select("Lead", LEADS),
            form.radios("Gain", ["5", "10", "20"], caption="mm/mV"),
            form.radios("Speed", ["25", "50"], caption="mm/s"),
            span("muted grow", f"Blue: {self.earlier.at}" if self.earlier else "Drag on the tracing for calipers."),
            self.earlier and button("End comparison", lambda: setattr(self, "earlier", None)),
        )
        machine = {"Rate": f"{ecg.rate} /min", "PR": f"{ecg.pr} ms", "QRS": f"{ecg.qrs} ms"}
        machine |= {"QT/QTc": f"{ecg.qt}/{ecg.qtc} ms", "Reason": ecg.reason, "Ordered by": ecg.ordered_by}
        reader = div(
            "stack grow reader",
            patient_banner(self.patient, {"Unit": ecg.unit, "Recorded": ecg.at, "Status": self._status(ecg)}),
            facts(machine, "inline measures"),
            toolbar,
            paper(Heart(**ecg.heart), earlier, scale, form["Lead"], calipers, measure),
            div("columns grow lower", self._editor(), self._side()),
        )
        return div("columns grow desk", self._in_basket(), reader)

    def _in_basket(self) -> Node:
        def entry(ecg: Row) -> Content:
            patient = self.db.patient(ecg.patient)
            return [
                div("row apart", el("b", "", patient.name), span("", ecg.at[-5:])),
                div("row apart muted", span("", patient.dob), span("", ecg.unit), span("", self._status(ecg))),
            ]

        def refresh() -> None:
            self.has_late = bool(self.db.rows("reports"))

        listed = self._basket()
        new = len(self.db.rows("ecgs", late=True)) if self.db.rows("reports") and not self.has_late else 0
        unit, show = (
            self.form.select("Unit", ["All units", *UNITS]),
            self.form.radios("Show", ["Waiting", "Read today"]),
        )
        return div(
            "stack basket",
            div("stack filters", el("b", "", "In-basket"), unit, show),
            table("In-basket", listed, {"ECG": entry}, on_click=self._select, css=lambda e: "chosen" * (e is self.ecg)),
            div(
                "row foot",
                f"{len(listed)} listed" + f", {new} new not yet listed" * bool(new),
                button("Refresh", refresh),
            ),
        )

    def _editor(self) -> Node:
        def remove(text: str) -> Node:
            return button("Remove", lambda: self.statements.remove(text))

        return panel(
            "Interpretation",
            table("Report", self.statements, {"Statement": str, "": remove}, empty="No statements."),
            div("row", self.form.text("QTc", unit="ms", size=4), self.form.text("Comment", size=20)),
            div(
                "row",
                button("Save draft", lambda: self._store("Draft")),
                button("Return", self._start_return),
                button("Critical call", self._start_call),
                button("Confirm", lambda: self._store("Confirmed"), "primary"),
            ),
            css="editor",
            tools=self.message_button(self.patient),
        )

    def _side(self) -> Node:
        def add(text: str) -> None:
            self.statements += [text] * (text not in self.statements)

        views = {
            "Statements": lambda: div("library", (button(s, functools.partial(add, s)) for s in STATEMENTS)),
            "Earlier ECGs": self._earlier_ecgs,
            "Encounter": lambda: notes_feed(self.db, self.patient),
            "Acquisition": lambda: div("pad", facts(self.ecg.acquisition)),
            "Calls": self._calls,
        }
        return div("stack grow side", tabs(views, self.tab, functools.partial(setattr, self, "tab")), views[self.tab]())

    def _earlier_ecgs(self) -> Node:
        period = self.form.radios("Period", ["Past 12 months", "All dates"], caption="Click a row to compare.")
        since = "" if self.form["Period"] == "All dates" else time_text(days=-365)
        listed = table(
            "Earlier ECGs",
            [each for each in newest_first(self.db, "ecgs", self.patient) if since <= each.at < self.ecg.at],
            {
                "Recorded": lambda e: e.at,
                "Status": lambda e: e.status,
                "Rate": lambda e: e.rate,
                "QRS": lambda e: e.qrs,
                "QTc": lambda e: e.qtc,
                "Report": lambda e: "; ".join(e.statements),
            },
            on_click=functools.partial(setattr, self, "earlier"),
            css=lambda e: "chosen" * (e is self.earlier),
            empty="None in this period.",
        )
        return div("stack grow pad", period, listed)

    def _calls(self) -> Node:
        return table(
            "Calls",
            self.db.rows("calls", patient=self.patient.patient),
            {
                "Time": lambda c: c.at,
                "To": lambda c: c.to,
                "Finding": lambda c: c.finding,
                "Read back": lambda c: "Yes" if c.read_back else "No",
                "": lambda c: not c.get("void") and button("In error", lambda: self.db.update(c, void=True)),
            },
            css=lambda c: "struck" if c.get("void") else "",
            empty="No call is logged for this patient.",
        )

    def _store(self, status: str, reason: str = "") -> None:
        qtc = self.form.number("QTc")
        if qtc is None or not 200 <= qtc <= 900 or (status == "Confirmed" and not self.statements):
            self.notice = "A report needs a statement, and a QTc from 200 to 900 ms."
            return
        report = {"status": status, "statements": list(self.statements), "qtc": qtc, "reason": reason}
        self.db.add("reports", patient=self.ecg.patient, ecg=self.ecg.key, **report, comment=self.form["Comment"])
        self.finish(f"{status}: ECG of {self.patient.name}.")
        if status != "Draft" and self.form["Show"] == "Waiting" and (waiting := self._basket()):
            self._select(next((each for each in waiting if each.at > self.ecg.at), waiting[0]))

    def _start_return(self) -> None:
        form = Form()

        def send() -> None:
            if form["Reason"]:
                self._store("Returned", form["Reason"])
            else:
                self.notice = "Choose a reason."

        self.open(
            lambda: dialog(
                f"Return for a repeat: {self.patient.name}, born {self.patient.dob}",
                form.radios("Reason", _RETURN_REASONS, css="stacked"),
                buttons=[self.cancel_button(), button("Return to unit", send, "primary")],
            )
        )

    def _start_call(self) -> None:
        form = Form({"Spoke to": self.ecg.ordered_by})

        def log() -> None:
            if not form["Finding"]:
                self.notice = "Choose the finding."
                return
            call = {"to": form["Spoke to"], "finding": form["Finding"], "read_back": bool(form["Read back"])}
            self.db.add("calls", patient=self.patient.patient, **call, at=time_text())
            self.finish(f"Call logged for {self.patient.name}.")

        self.open(
            lambda: dialog(
                f"Critical result: {self.patient.name}, born {self.patient.dob}",
                form.select("Spoke to", [*sorted(row.name for row in self.db.rows("staff")), "Cath lab team"]),
                form.radios("Finding", CRITICAL, css="stacked"),
                form.checkbox("Read back", caption="The result was read back"),
                buttons=[self.cancel_button(), button("Log call", log, "primary")],
                css="danger",
            )
        )
