"""Defines the flowsheet: a grid of values by time, with device data, fluid totals, a graph and scanned media."""

from __future__ import annotations

import functools
from collections.abc import Callable

from ..records import Records, Row, time_text
from ..ui.chart_panels import newest_first, notes_feed
from ..ui.form import Form
from ..ui.nodes import Content, Node, div, el, span
from ..ui.widgets import button, dialog, facts, panel, patient_banner, table, tabs
from ..ui.workstation import Workstation
from .nursing_documentation_charts import graphic_chart, strip
from .nursing_documentation_paper import scan
from .nursing_documentation_rules import GROUPS, POLICY, UNITS, VITALS, clock_time, is_well_formed

_RANGES = {"8 hours": 8, "24 hours": 24, "3 days": 72}
_DECISIONS = {"Accept": "Filed", "Reject": "Rejected"}


def entry_name(entry: Row) -> str:
    """Return the name of the node that shows an entry's value."""
    return f"{entry.item} at {entry.at} for {entry.patient}"


class NursingDocumentation(Workstation):
    """It stores only `entries`, whose `status` is Pending, Filed, Rejected or In error.

    An entry that was there at the start has a `ref`. One that the user adds has none, and is void once marked in error.
    """

    title = "Clinical Flowsheets - 6 North"
    user = "RN A. Renshaw"
    contacts = ("Covering physician", "Charge nurse", "Biomedical engineering", "Rapid response team")
    policy = POLICY

    def __init__(self, db: Records) -> None:
        super().__init__(db)
        self.patient: Row | None = None
        self.tab = "Flowsheet"
        self.form.update(Show="8 hours")
        self.column = self._empty_column()
        self.decisions = Form()
        self.capture: Row | None = None
        self.document: Row | None = None

    @staticmethod
    def _empty_column() -> Form:
        return Form(Date=time_text()[:10], Time=time_text()[-5:])

    def render(self) -> Content:
        listed = panel("Patient list", self._patient_list(), css="patients")
        if (patient := self.patient) is None:
            return div("columns grow pad", listed, panel("Unit worklist", self._worklist(), css="grow"))
        views: dict[str, Callable[[Row], Content]] = {
            "Flowsheet": self._flowsheet,
            "Device data": self._devices,
            "Intake/Output": self._fluids,
            "Graphic": lambda each: graphic_chart(self._valid(each)),
            "Media": self._media,
            "Notes": lambda each: notes_feed(self.db, each),
        }
        has_column = self.tab in ("Flowsheet", "Media")
        chart = div(
            "stack grow",
            patient_banner(patient, {"Bed": patient.bed, "Problem": patient.problem}),
            div(
                "row",
                tabs(views, self.tab, functools.partial(setattr, self, "tab"), "tabs grow"),
                self.message_button(patient),
            ),
            div("columns grow", div("stack grow sunken", views[self.tab](patient)), has_column and self._new(patient)),
        )
        return div("columns grow pad", listed, chart)

    def _open(self, patient: Row) -> None:
        self.patient, self.capture, self.column = patient, None, self._empty_column()
        if self.document and self.document.patient:
            self.document = None

    def _patient_list(self) -> Content:
        return (
            div(
                "person" + " current" * (patient is self.patient),
                el("b", "", patient.name),
                div("", f"{patient.dob}, MRN {patient.patient}"),
            ).clickable(functools.partial(self._open, patient))
            for patient in self.db.rows("patients")
        )

    def _worklist(self) -> Node:
        return table(
            "Worklist",
            self.db.rows("patients"),
            {
                "Bed": lambda p: p.bed,
                "Patient": lambda p: p.name,
                "Age": lambda p: p.age,
                "Sex": lambda p: p.sex,
                "Problem": lambda p: p.problem,
                **{item: functools.partial(self._latest, item) for item in VITALS},
                "Last charted": lambda p: max((entry.at for entry in self._valid(p)), default=""),
                "Device values waiting": lambda p: len(self.db.rows("entries", patient=p.patient, status="Pending")),
            },
            on_click=self._open,
        )

    def _latest(self, item: str, patient: Row) -> str:
        entries = [entry for entry in self._valid(patient) if entry.item == item]
        return str(max(entries, key=lambda entry: str(entry.at)).value) if entries else ""

    def _valid(self, patient: Row) -> list[Row]:
        return self.db.rows("entries", patient=patient.patient, status="Filed")

    def _flowsheet(self, patient: Row) -> Content:
        since = time_text(hours=-_RANGES[self.form["Show"]])
        entries = self.db.rows("entries", patient=patient.patient)
        shown = [entry for entry in entries if entry.status in ("Filed", "In error") and entry.at >= since]
        times = sorted({entry.at for entry in shown})
        head = el("tr", "", el("th", "", "Row"), (el("th", "", span("muted", at[5:10]), at[-5:]) for at in times))
        lines = []
        for group, items in GROUPS.items():
            lines.append(el("tr", "group", el("td", "", group, colspan=len(times) + 1)))
            for item in items:
                cells = (el("td", "", (self._value(e) for e in shown if (e.item, e.at) == (item, at))) for at in times)
                lines.append(el("tr", "", el("td", "", item, span("unit", f" {UNITS[item]}")), cells))
        grid = el("table", "grid", el("thead", "", head), el("tbody", "", lines)).named("Grid")
        hint = span("muted", "Click a value for its details, or to correct it. * has a comment.")
        return [div("row", self.form.radios("Show", list(_RANGES)), span("grow"), hint), div("scroll", grid)]

    def _value(self, entry: Row) -> Node:
        node = div("value" + " error" * (entry.status == "In error"), entry.value + "*" * bool(entry.comment))
        return node.named(entry_name(entry)).clickable(functools.partial(self._show_entry, entry))

    def _new(self, patient: Row) -> Node:
        form = self.column
        return panel(
            "New column",
            form.select("Date", [time_text(days=-days)[:10] for days in range(3)]),
            form.text("Time", size=6),
            (form.text(item, unit=UNITS[item], size=6) for group in GROUPS.values() for item in group),
            form.text("Comment", size=11),
            button("File", lambda: self._file(patient), "primary"),
            css="new-column",
        )

    def _file(self, patient: Row) -> None:
        form, clock = self.column, clock_time(self.column["Time"])
        values = {item: text for item in UNITS if (text := form[item].replace(" ", ""))}
        at = f"{form['Date']} {clock}"
        if clock is None or at > time_text():
            self.notice = "Enter the time as HH:MM. It cannot be in the future."
        elif not values:
            self.notice = "There is no value to file."
        elif malformed := [item for item, text in values.items() if not is_well_formed(item, text)]:
            self.notice = f"Nothing was filed. {malformed[0]} must be a number, and BP must be like 120/80."
        else:
            for item, text in values.items():
                self._add(patient.patient, at, item, text, form["Comment"])
            self.column = self._empty_column()
            self.notice = f"Filed for {patient.name} at {at}: {', '.join(values)}."

    def _add(self, mrn: str, at: str, item: str, value: str, comment: str) -> None:
        own = {"value": value, "status": "Filed", "comment": comment, "by": self.user}
        self.db.add("entries", patient=mrn, at=at, item=item, **own)

    def _mark(self, entries: list[Row], status: str) -> None:
        for entry in entries:
            self.db.update(entry, status=status, **{} if entry.get("ref") else {"void": status == "In error"})
        self.finish(f"Values marked as {status.lower()}: {len(entries)}.")

    def _show_entry(self, entry: Row) -> None:
        form, patient = Form(), self.db.patient(entry.patient)
        column = self.db.rows("entries", patient=entry.patient, at=entry.at, status=entry.status)

        def correct() -> None:
            if not is_well_formed(entry.item, text := form["Right value"].replace(" ", "")):
                self.notice = "Enter the right value as a number, or BP like 120/80."
                return
            self._mark([entry], "In error")
            self._add(entry.patient, entry.at, entry.item, text, f"Corrected from {entry.value}")
            self.notice = f"{entry.item} corrected."

        is_filed = entry.status == "Filed"
        status, verb = ("In error", "in error") if is_filed else ("Filed", "restored")
        buttons = [
            button(f"Mark column {verb}", lambda: self._mark(column, status)),
            button(f"Mark value {verb}", lambda: self._mark([entry], status)),
            is_filed and button("Correct", correct, "primary"),
            self.cancel_button("Close"),
        ]
        about = {"Value": entry.value, "Taken": entry.at, "Status": entry.status, "By": entry.by}
        self.open(
            lambda: dialog(
                f"{entry.item} of {patient.name}, born {patient.dob}",
                facts(about | {"Comment": entry.comment}),
                is_filed and form.text("Right value", unit=UNITS[entry.item]),
                buttons=buttons,
            )
        )

    def _readings(self, capture: Row) -> list[Row]:
        return self.db.rows("entries", patient=capture.patient, at=capture.at, by="Monitor")

    def _devices(self, patient: Row) -> Content:
        def choose(capture: Row) -> None:
            self.capture, readings = capture, self._readings(capture)
            self.decisions = Form(
                {e.item: "Accept" if e.status in ("Pending", "Filed") else "Reject" for e in readings}
            )

        def validate(capture: Row) -> None:
            for entry in self._readings(capture):
                self.db.update(entry, status=_DECISIONS[self.decisions[entry.item]])
            self.notice = f"The values of {capture.at} are validated."

        listed = table(
            "Captures",
            self.db.rows("captures", patient=patient.patient),
            {
                "Captured": lambda c: c.at,
                "Values": lambda c: ", ".join(f"{e.item} {e.value} ({e.status.lower()})" for e in self._readings(c)),
                "Signal check": lambda c: "Passed",
            },
            on_click=choose,
            css=lambda c: "chosen" * (c is self.capture),
            empty="No monitor is linked to this patient.",
        )
        if (capture := self.capture) is None:
            return [div("captures", listed), self._flowsheet(patient)]
        choices = (
            self.decisions.radios(e.item, list(_DECISIONS), caption=f"{e.item} {e.value}")
            for e in self._readings(capture)
        )
        is_stored = all(e.status == _DECISIONS[self.decisions[e.item]] for e in self._readings(capture))
        save = button("Validated", None) if is_stored else button("Validate", lambda: validate(capture), "primary")
        return [
            div("captures", listed),
            div("columns review", strip(capture), panel("Decide", choices, save, css="grow decide")),
            self._flowsheet(patient),
        ]

    def _fluids(self, patient: Row) -> Node:
        entries = self._valid(patient)

        def total(end: int, *items: str) -> float:
            first, last = time_text(hours=end - 8, minutes=40), time_text(hours=end, minutes=40)
            return sum(float(e.value) for e in entries if e.item in items and first <= e.at < last)

        intake, output = GROUPS["Intake"], GROUPS["Output"]
        return table(
            "Totals",
            range(0, -33, -8),
            {"Shift beginning": lambda end: time_text(hours=end - 8, minutes=40)}
            | {f"{item}, mL": functools.partial(lambda item, end: total(end, item), item) for item in intake + output}
            | {"Net, mL": lambda end: f"{total(end, *intake) - total(end, *output):+g}"},
        )

    def _media(self, patient: Row) -> Content:
        documents = [row for row in self.db.rows("documents") if row.patient is None]
        documents += newest_first(self.db, "documents", patient)
        titles = {row.title: row for row in documents}
        current = self.document.title if self.document else None
        return [
            tabs(titles, current, lambda title: setattr(self, "document", titles[title]), "row wrap files"),
            scan(self.document) if self.document else div("empty", f"Scans to choose from: {len(titles)}."),
        ]
