"""Defines the bed board: a queue of requests, each unit's floor plan, and the charts and logs behind them."""

from __future__ import annotations

import functools

from ..records import Records, Row, time_text
from ..ui.form import Form
from ..ui.nodes import Content, Node, div, el, span
from ..ui.widgets import badge, button, dialog, facts, panel, patient_banner, table, tabs
from ..ui.workstation import Workstation
from .bed_management_drawings import bed_tile, fax_page, floor_plan, pressure_trend
from .bed_management_policy import POLICY

UNITS = {"Alder": "Medicine", "Birch": "Telemetry", "Cedar": "Surgery"}
_CLEANINGS = ("Standard", "Sporicidal")
_LOGGED = {
    "departures": "Patient left {bed}. {cleaning} cleaning ordered.",
    "cleanings": "{cleaning} cleaning ordered for {bed}.",
}
_STATES = ("Occupied", "Ready", "Assigned", "Dirty", "Cleaning", "Blocked")


class BedManagement(Workstation):
    """It adds rows to `placements`, `departures`, `cleanings` and `blocks`, and changes no other table.

    A result or an item of activity with `after_placements` is shown only once so many beds have been assigned.
    """

    title = "Patient Flow Center"
    user = "M. Ashgrove, RN, bed coordinator"
    contacts = ("House supervisor", "Charge nurse", "Infection prevention", "Engineering", "Attending physician")
    policy = POLICY

    def __init__(self, db: Records) -> None:
        super().__init__(db)
        self.unit, self.view = "Alder", "Floor plan"
        self.request: Row | None = None
        self.bed: Row | None = None

    def render(self) -> Content:
        views = {"Floor plan": self._floor, "Census": self._census, "Work orders": self._work_orders}
        side = div("stack side", panel("Bed requests", self._queue(), css="grow"), self._activity())
        switch = tabs(views, self.view, functools.partial(setattr, self, "view"), "pills")
        tools = div("row", switch, span("grow"), self.form.checkbox("Antenna ranges"))
        units = div("row", map(self._unit_card, UNITS))
        board = div("stack grow", units, tools, div("stack board", views[self.view]()), self._bed_panel())
        return div("columns grow pad", side, board)

    def _occupant(self, bed: Row) -> Row | None:
        patient = self.db.last("patients", bed=bed.bed)
        return None if patient is None or self.db.last("departures", patient=patient.patient) else patient

    def _incoming(self, bed: Row) -> Row | None:
        placement = self.db.last("placements", bed=bed.bed)
        return self.db.patient(placement.patient) if placement else None

    def _state(self, bed: Row) -> str:
        if self._occupant(bed):
            return "Occupied"
        if self._incoming(bed):
            return "Assigned"
        if self.db.last("blocks", bed=bed.bed):
            return "Blocked"
        is_soiled = self.db.last("departures", bed=bed.bed) or self.db.last("cleanings", bed=bed.bed)
        return "Dirty" if is_soiled else str(bed.state)

    def _arrived(self, table_name: str, **where: str) -> list[Row]:
        """Return the rows that have come in so far, newest first."""
        count = len(self.db.rows("placements"))
        found = (row for row in self.db.rows(table_name, **where) if row.get("after_placements", 0) <= count)
        return sorted(found, key=lambda row: str(row.at), reverse=True)

    def _history(self, table_name: str, **where: str) -> list[tuple[str, str]]:
        """Return the time and the text of each entry, newest first, with what the user has stored."""
        stored = [
            (row.at, text.format(bed=row.bed, cleaning=row.get("cleaning")))
            for name, text in _LOGGED.items()
            for row in self.db.rows(name, **where)
            if not row.get("void")
        ]
        return stored[::-1] + [(row.at, row.text) for row in self._arrived(table_name, **where)]

    def _unit_card(self, unit: str) -> Node:
        states = [self._state(bed) for bed in self.db.rows("beds", unit=unit)]
        counts = ", ".join(f"{states.count(state)} {state.lower()}" for state in ("Occupied", "Ready", "Dirty"))
        content = el("b", "", f"{unit}: {UNITS[unit]}"), div("", f"{len(states)} beds: {counts}")
        card = div("unit-card grow" + " current" * (unit == self.unit), content).named(f"Unit {unit}")
        return card.clickable(functools.partial(setattr, self, "unit", unit))

    def _queue(self) -> Content:
        def card(request: Row) -> Node:
            patient = self.db.patient(request.patient)
            placement = self.db.last("placements", patient=request.patient)
            status = badge(placement.bed, "blue") if placement else badge(f"{request.minutes} min", "amber")
            return div(
                "request" + " current" * (request is self.request),
                div("row", el("b", "grow", patient.name), status),
                div("", f"{patient.sex}, born {patient.dob}. {patient.problem}"),
                div("muted", f"{request.source} to {request.unit}. Needs: {request.needs}"),
            ).clickable(functools.partial(setattr, self, "request", request))

        patient = self.db.patient(self.request.patient) if self.request else None
        placement = patient and self.db.last("placements", patient=patient.patient)
        return [
            div("scroll", map(card, sorted(self.db.rows("requests"), key=lambda request: -request.minutes))),
            div(
                "row",
                button("Request's chart", functools.partial(self._open_chart, patient) if patient else None),
                button("Unassign", functools.partial(self.db.update, placement, void=True) if placement else None),
                patient and self.message_button(patient),
            ),
        ]

    def _activity(self) -> Node:
        items = (
            div("event" + " new" * (at == time_text()), span("muted", at[-5:]), span("", text))
            for at, text in self._history("activity")
        )
        return panel("Activity", items, css="activity")

    def _floor(self) -> Content:
        def tile(bed: Row) -> Node:
            state, patient = self._state(bed), self._occupant(bed) or self._incoming(bed)
            lines = (f"{patient.sex} {patient.age}", patient.name[:19]) if patient else ("", state)
            css = state.lower() + " current" * (bed is self.bed)
            node = bed_tile(bed.bed, css, lines, patient.precautions.upper() if patient else "")
            return node.clickable(functools.partial(setattr, self, "bed", bed))

        antennas = self.db.rows("antennas", unit=self.unit) if self.form["Antenna ranges"] else []
        rooms = self.db.rows("rooms", unit=self.unit)
        plan = floor_plan(rooms, lambda room: [tile(bed) for bed in self.db.rows("beds", room=room.room)], antennas)
        return [plan, div("row legend", (span(state.lower(), state) for state in _STATES))]

    def _census(self) -> Content:
        held = [(bed, patient) for bed in self.db.rows("beds") if (patient := self._occupant(bed))]
        return [
            self.form.search(),
            table(
                "Census",
                [(bed, p) for bed, p in held if self.form.finds(p.name, p.patient, bed.bed)],
                {
                    "Unit": lambda each: each[0].unit,
                    "Bed": lambda each: each[0].bed,
                    "Patient": lambda each: each[1].name,
                    "DOB": lambda each: each[1].dob,
                    "Sex": lambda each: each[1].sex,
                    "Admitted for": lambda each: each[1].problem,
                    "Precautions": lambda each: each[1].precautions,
                },
                on_click=lambda each: setattr(self, "bed", each[0]),
                css=lambda each: "chosen" * (each[0] is self.bed),
            ),
        ]

    def _work_orders(self) -> Node:
        return table(
            "Work orders",
            self._arrived("work_orders"),
            {
                "Opened": lambda row: row.at,
                "Asset": lambda row: row.asset,
                "Detail": lambda row: row.text,
                "Status": lambda row: row.status,
            },
        )

    def _bed_panel(self) -> Node:
        if (bed := self.bed) is None:
            return panel("Bed", div("empty", "Select a bed to see its room and its log."), css="grow")
        (room,) = self.db.rows("rooms", room=bed.room)
        block, left = self.db.last("blocks", bed=bed.bed), self.db.last("departures", bed=bed.bed)
        occupant = self._occupant(bed)
        assign = functools.partial(self._start_placing, self.request, bed) if self.request else None
        tools = [
            occupant and button("Record departure", functools.partial(self._start_departure, bed, occupant)),
            left and button("Undo departure", functools.partial(self.db.update, left, void=True)),
            button("Order cleaning", lambda: self._start_cleaning(bed)),
            button("Unblock", functools.partial(self.db.update, block, void=True))
            if block
            else button("Block", lambda: self.db.add("blocks", bed=bed.bed)),
            button("Assign", assign, "primary"),
        ]
        entries = self._history("bed_log", bed=bed.bed)
        log = table("Bed log", entries, {"Time": lambda entry: entry[0][5:], "Bed log": lambda entry: entry[1]})
        own = div("stack grow", map(self._room_line, self.db.rows("beds", room=bed.room)), log)
        monitor = room.has_anteroom and div(
            "stack",
            div("row", "Room pressure, 24-hour median test:", badge("PASS", "green")),
            button("Pressure trend", self._open_trend),
        )
        title = f"{bed.unit} {bed.bed}: {self._state(bed)}"
        return panel(title, div("columns grow", own, monitor), css="grow", tools=tools)

    def _room_line(self, bed: Row) -> Node:
        if (patient := self._occupant(bed) or self._incoming(bed)) is None:
            return div("row mate", el("b", "", bed.bed), self._state(bed))
        about = f"{patient.name}, {patient.sex}, born {patient.dob}. {patient.problem}"
        chart = button("Open chart", functools.partial(self._open_chart, patient))
        return div("row mate", el("b", "", bed.bed), span("grow", about), chart)

    def _open_chart(self, patient: Row) -> None:
        def draw() -> Node:
            orders = table(
                "Orders",
                self._arrived("orders", patient=patient.patient),
                {"Ordered": lambda row: row.at[5:], "Order": lambda row: row.text, "Status": lambda row: row.status},
            )
            results = table(
                "Results",
                self._arrived("results", patient=patient.patient),
                {"Time": lambda row: row.at[5:], "Test": lambda row: row.test, "Result": lambda row: row.value},
            )
            notes = (
                div("note", div("muted", f"{row.at}  {row.kind}, {row.by}"), row.text)
                for row in self._arrived("notes", patient=patient.patient)
            )
            faxes = self.db.rows("faxes", patient=patient.patient)
            media = (button("Fax received", functools.partial(self._open_fax, patient, fax), "link") for fax in faxes)
            return dialog(
                "Chart summary",
                patient_banner(patient, {"Precautions flag": patient.precautions or "None"}),
                div("columns chart", div("stack grow", orders, results), div("scroll grow", notes).named("Notes")),
                div("row", span("muted", f"Media ({len(faxes)})"), media),
                buttons=[self.message_button(patient), self.cancel_button("Close")],
                css="wide",
            )

        self.open(draw)

    def _open_trend(self) -> None:
        trend, title = pressure_trend(self.db.rows("trends")[0]), "Alder exhaust system: room minus corridor, Pa"
        self.open(lambda: dialog(title, trend, buttons=[self.cancel_button("Close")], css="wide"))

    def _open_fax(self, patient: Row, fax: Row) -> None:
        form = Form(Page="1")
        self.open(
            lambda: dialog(
                "Fax viewer",
                form.radios("Page", ["1", "2", "3"]),
                fax_page(patient, fax, int(form["Page"])),
                buttons=[self.cancel_button("Close")],
                css="wide",
            )
        )

    def _start_placing(self, request: Row, bed: Row) -> None:
        patient, state = self.db.patient(request.patient), self._state(bed)

        def store() -> None:
            if earlier := self.db.last("placements", patient=patient.patient):
                self.db.update(earlier, void=True)
            self.db.add("placements", patient=patient.patient, bed=bed.bed, by=self.user, at=time_text())
            self.finish(f"{patient.name} is assigned to {bed.bed}.")

        if state == "Ready":
            about = {"Patient": f"{patient.name}, born {patient.dob}", "Bed": f"{bed.unit} {bed.bed}"}
            self.confirm("Assign a bed", facts(about), store)
        else:
            text = f"Bed {bed.bed} is {state.lower()}. Assign it to {patient.name} anyway?"
            self.alert("Bed not ready", text, store, patient=patient)

    def _start_departure(self, bed: Row, patient: Row) -> None:
        form = Form(Cleaning=_CLEANINGS[0])

        def store() -> None:
            self.db.add("departures", patient=patient.patient, bed=bed.bed, cleaning=form["Cleaning"], at=time_text())
            self.finish(f"{patient.name} is discharged, and {bed.bed} is queued for cleaning.")

        self._ask_cleaning(f"Departure of {patient.name}, born {patient.dob}", form, button("Save", store, "primary"))

    def _start_cleaning(self, bed: Row) -> None:
        form = Form(Cleaning=_CLEANINGS[0])

        def store() -> None:
            self.db.add("cleanings", bed=bed.bed, cleaning=form["Cleaning"], at=time_text())
            self.finish(f"Housekeeping has the order for {bed.bed}.")

        self._ask_cleaning(f"Cleaning of {bed.bed}", form, button("Save", store, "primary"))

    def _ask_cleaning(self, title: str, form: Form, save: Node) -> None:
        self.open(lambda: dialog(title, form.radios("Cleaning", _CLEANINGS), buttons=[self.cancel_button(), save]))
