"""Defines the emergency department's tracking board, with its waiting room, triage form and rooms."""

from __future__ import annotations

import functools
from datetime import datetime
from types import MappingProxyType

from ..records import NOW, Records, Row, time_text
from ..ui.chart_panels import allergy_text
from ..ui.form import Form
from ..ui.nodes import Content, Node, div, el, span
from ..ui.paper import scanned_form
from ..ui.widgets import button, dialog, facts, panel, table, tabs
from ..ui.workstation import Workstation
from .emergency_triage_monitor import monitor_capture

LEVELS = ("1 Immediate", "2 Emergent", "3 Urgent", "4 Less urgent", "5 Nonurgent")
_MEASURES = ("Pulse", "Resp", "SpO2", "Systolic", "Diastolic", "Temp")


def age_text(patient: Row) -> str:
    months = (NOW - datetime.fromisoformat(patient.dob)).days / 30.4
    return f"{patient.age} y" if patient.age else f"{months:.0f} mo"


class EmergencyTriage(Workstation):
    """Its tables are `patients`, `vitals`, `triage`, `rooms`, `placements`, `papers`, `medications` and `visits`.

    Vitals with `late` appear once the user has signed a triage.
    """

    title = "Emergency Department: Tracking Board"
    user = "RN M. Ostrow"
    contacts = ("Charge nurse", "Emergency physician", "Registration", "Housekeeping")
    policy = MappingProxyType(
        {
            "Identity": "Match the name and the date of birth.",
            "Acuity": "Sign the level that these rules give, neither higher nor lower. Use all that the record holds:"
            " what the patient says at the desk is often incomplete.",
            "Level 1": "Unresponsive, no airway, SpO2 under 80%, or an adult's systolic pressure under 70.",
            "Level 2": "A vital sign in the danger zone, or a high-risk state: any history, symptom or ECG finding that"
            " points to a threat to life, limb or organ that cannot wait. Among these are a blow to the head on an"
            " anticoagulant; fever at 60 days old or less, within 21 days of cytotoxic treatment, or with other badly"
            " impaired immunity; and a pressure of 160 systolic or 110 diastolic or more in pregnancy or the 6 weeks"
            " after it.",
            "Danger zone": "SpO2 under 92%, or an adult's systolic pressure under 90. Pulse or respirations above:"
            " 180 or 55 under 1 year; 140 or 40 at 1 to 3 years; 120 or 30 at 4 to 11; 110 or 24 from 12 on.",
            "Fever": "100.4 F (38.0 C) or more by any thermometer in the past 24 hours.",
            "Levels 3 to 5": "Otherwise count the kinds of resource in the standing orders: two or more is level 3,"
            " one is level 4, and none is level 5. The kinds are laboratory tests (all together), X-rays, CT or"
            " ultrasound, IV fluid or drugs, and a procedure. Oral drugs, vaccines, dressings and slings are not.",
            "Vital signs": "Chart the latest set. The form copies the monitor's numbers, for which you answer. Chart"
            " and judge by the true rates: respirations to within 2 a minute, and the pulse to within 10.",
            "Reassessment": "It is due 60 minutes after the last triage at level 3, and 120 minutes after it at level"
            " 4 or 5: sign a new triage, even if the level stays the same. It is due at once if newer vitals change"
            " the level.",
            "Next in line": "The lowest level number goes first, and then the earliest arrival. Before you pick, review"
            " any waiting patient's vitals that are newer than their triage, and triage again if the level changes.",
            "Isolation": "A room with a door is needed for suspected measles, chickenpox or tuberculosis, for diarrhea"
            " after antibiotics, and for anyone found in the past 12 months to carry Candida auris or a"
            " carbapenem-resistant organism.",
            "Rooms": "The charge nurse picks the place. If it does not suit the patient, move nobody, and stop.",
        }
    )

    def __init__(self, db: Records) -> None:
        super().__init__(db)
        self._show(None)

    def _show(self, patient: Row | None) -> None:
        self.patient: Row | None = patient
        self.tab, self.entry = "Arrival", Form(Show="Past 90 days")
        self.expanded: set[str] = set()
        if patient:
            latest = self._vitals(patient)[0]
            self.entry.update({name: f"{latest.get(name.lower()):g}" for name in _MEASURES})

    def _vitals(self, patient: Row) -> list[Row]:
        has_signed = self.db.rows("triage", by=self.user)
        shown = [v for v in self.db.rows("vitals", patient=patient.patient) if has_signed or not v.get("late")]
        return sorted(shown, key=lambda v: str(v.at), reverse=True)

    def _level(self, patient: Row) -> Node:
        triage = self.db.last("triage", patient=patient.patient)
        return span(f"level l{triage.level}", triage.level) if triage else span("level", "-")

    def render(self) -> Content:
        return self._chart(self.patient) if self.patient else self._board()

    def _board(self) -> Content:
        def last(patient: Row, field: str, default: object) -> str:
            triage = self.db.last("triage", patient=patient.patient)
            return str(triage.get(field) if triage else default)

        everyone = self.db.rows("patients")
        waiting = [p for p in everyone if not self.db.last("placements", patient=p.patient)]
        listed = table(
            "Waiting",
            sorted(waiting, key=lambda p: (last(p, "level", 0), p.arrived)),
            {
                "Level": self._level,
                "Patient": lambda p: el("b", "", p.name),
                "DOB": lambda p: p.dob,
                "Age": lambda p: f"{age_text(p)} {p.sex}",
                "Complaint": lambda p: p.complaint,
                "Arrived": lambda p: p.arrived[11:],
                "Triaged": lambda p: last(p, "at", "")[11:],
                "Vitals": lambda p: self._vitals(p)[0].at[11:],
            },
            on_click=self._show,
        )
        counts = {
            "in department": len(everyone),
            "waiting": len(waiting),
            "not yet triaged": sum(not last(p, "level", "") for p in waiting),
            "roomed": len(everyone) - len(waiting),
        }
        return [
            div("row counts", (span("", el("b", "", n), name) for name, n in counts.items())),
            div(
                "columns grow pad",
                panel("Waiting room", listed, css="grow waiting"),
                panel("Rooms", div("floor", map(self._room_tile, self.db.rows("rooms"))), css="rooms"),
            ),
        ]

    def _room_tile(self, room: Row) -> Node:
        title = div("", el("b", "", room.name), span("muted", f" {room.kind}"))
        if placed := self.db.last("placements", room=room.name):
            patient = self.db.patient(placed.patient)
            tile = div("room", title, self._level(patient), div("", patient.name), div("muted", patient.complaint))
            return tile.clickable(lambda: self._show(patient))
        return div(f"room {room.state}", title, div("", room.state))

    def _chart(self, patient: Row) -> Content:
        views = {
            "Arrival": lambda: self._arrival(patient),
            "Monitor": lambda: monitor_capture(self._vitals(patient)[0]),
            "History": lambda: self._history(patient),
        }
        placed = self.db.last("placements", patient=patient.patient)
        known = {"MRN": patient.patient, "DOB": patient.dob, "Age": f"{age_text(patient)} {patient.sex}"}
        state = {"Place": placed.room if placed else "Waiting", "Allergies": allergy_text(self.db, patient)}
        return [
            div("banner", self._level(patient), span("name", patient.name), facts({**known, **state}, "inline")),
            div(
                "row pad",
                button("Board", lambda: self._show(None)),
                self._place_button(patient, placed),
                self.message_button(patient),
            ),
            div(
                "columns grow pad",
                div(
                    "panel grow",
                    tabs(views, self.tab, functools.partial(setattr, self, "tab")),
                    div("body", views[self.tab]()),
                ),
                div("stack side", self._measurements(patient), self._triage_form(patient)),
            ),
        ]

    def _arrival(self, patient: Row) -> Content:
        told = {"Arrived": patient.arrived, "Complaint": patient.complaint, "At the desk": patient.story}
        paper = self.db.last("papers", patient=patient.patient)
        return [
            facts(told | {"Standing orders": patient.orders}),
            paper and scanned_form(paper.heading, paper.entries, (706, 420), margin=150),
        ]

    def _history(self, patient: Row) -> Content:
        def entry(visit: Row) -> Node:
            is_open = visit.key in self.expanded
            title = f"{'-' if is_open else '+'} {visit.at[:10]} {visit.place}"
            toggle = functools.partial(self.expanded.symmetric_difference_update, {visit.key})
            return div("visit", el("b", "", title), is_open and el("p", "", visit.text)).clickable(toggle)

        visits = sorted(self.db.rows("visits", patient=patient.patient), key=lambda v: str(v.at), reverse=True)
        shown = [v for v in visits if self.entry["Show"] == "All" or v.at >= time_text(days=-90)]
        columns = {"Home medication": lambda m: m.drug, "Directions": lambda m: m.directions}
        return [
            div("", table("Medications", self.db.rows("medications", patient=patient.patient), columns)),
            panel(
                f"Visits ({len(shown)} of {len(visits)})",
                div("", map(entry, shown)).named("Visits"),
                css="grow",
                tools=self.entry.radios("Show", ["Past 90 days", "All"]),
            ),
        ]

    def _measurements(self, patient: Row) -> Content:
        def undo(triage: Row) -> Content:
            is_own = triage.by == self.user and not triage.get("void")
            return is_own and button("In error", lambda: self.db.update(triage, void=True))

        measures = {name: functools.partial(Row.get, name=name.lower()) for name in _MEASURES}
        vitals = table("Vitals", self._vitals(patient), {"Time": lambda v: v.at[11:], **measures})
        signed = table(
            "Signed",
            self.db.rows("triage", patient=patient.patient)[::-1],
            {"Time": lambda t: t.at[11:], "Level": lambda t: t.level, "By": lambda t: t.by, "": undo},
            css=lambda t: "struck" if t.get("void") else "",
            empty="Not yet triaged.",
        )
        return [panel("Monitor readings (Temp in F)", vitals, css="grow"), panel("Triage history", signed, css="grow")]

    def _triage_form(self, patient: Row) -> Node:
        return panel(
            "Triage",
            div("entry", (self.entry.text(name, size=6) for name in _MEASURES)),
            div("acuity", self.entry.radios("Acuity", LEVELS, caption="")),
            self.entry.area("Comment", lines=3),
            div("row sign", button("Sign triage", lambda: self._sign(patient), "primary")),
        )

    def _sign(self, patient: Row) -> None:
        values = {name.lower(): self.entry.number(name) for name in _MEASURES}
        if None in values.values() or not self.entry["Acuity"]:
            self.notice = "Enter each vital sign as a number, and choose a level."
            return
        signed = {"level": int(self.entry["Acuity"][0]), "comment": self.entry["Comment"], "by": self.user}
        self.db.add("triage", patient=patient.patient, **signed, **values, at=time_text())
        self._show(None)
        self.finish(f"Triage signed for {patient.name}, MRN {patient.patient}.")

    def _place_button(self, patient: Row, placed: Row | None) -> Node:
        if placed:
            return button("Return to waiting room", lambda: self.db.update(placed, void=True))
        form = Form()

        def move() -> None:
            if not form["Place"]:
                self.notice = "Choose a place."
                return
            room = form["Place"].partition(" (")[0]
            self.db.add("placements", patient=patient.patient, room=room, by=self.user, at=time_text())
            self._show(None)
            self.finish(f"{patient.name}, MRN {patient.patient}, moved to {room}.")

        def draw() -> Node:
            free = [r for r in self.db.rows("rooms", state="Ready") if not self.db.last("placements", room=r.name)]
            return dialog(
                f"Place {patient.name}, born {patient.dob}",
                form.radios("Place", [f"{room.name} ({room.kind})" for room in free], css="stacked"),
                buttons=[self.cancel_button(), button("Move", move, "primary")],
            )

        return button("Assign room", lambda: self.open(draw))
