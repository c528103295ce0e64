"""Defines the assessment workstation: a patient's chart, beside the scored forms and care plans that rest on it."""

from __future__ import annotations

import functools
import math

from ..records import Records, Row, time_text
from ..ui.chart_panels import newest_first
from ..ui.form import Form
from ..ui.nodes import Content, Node, Point, div, el, span
from ..ui.widgets import badge, button, facts, panel, patient_banner, table, tabs
from ..ui.workstation import Workstation
from .nursing_assessment_drawings import body_map, meal_trays, wound_photo
from .nursing_assessment_tools import PLANS, POLICY, TOOLS, score

WOUND = "Wound measurement"
SITES = ("Left buttock", "Right buttock", "Sacrum", "Left heel", "Right heel", "Left elbow", "Right elbow")
STATUSES = {"assessments": "Signed", "drafts": "Draft"}
_ENCOUNTERS = ("This stay", "All encounters")


class NursingAssessment(Workstation):
    """It stores `assessments`, `drafts`, `measurements` and `plans`. What the user has stored can be retracted."""

    title = "Bedside Assessment and Care Planning"
    user = "RN S. Whitcombe"
    contacts = ("Covering physician", "Charge nurse", "Wound nurse", "Speech therapist", "Dietitian")
    policy = POLICY

    def __init__(self, db: Records) -> None:
        super().__init__(db)
        self.patient: Row | None = None
        self.tab = "Summary"
        self.sheet: str | None = None
        """The name of the assessment or the care plan that is being filled in."""
        self.answers = Form()
        self.wound: Row | None = None
        self.caliper: tuple[Point, ...] = ()

    def render(self) -> Content:
        rail = div("rail", div("heading", "Juniper unit"), map(self._rail_item, self.db.rows("patients")))
        if (patient := self.patient) is None:
            return div("columns grow", rail, div("cards grow", map(self._card, self.db.rows("patients"))))
        views = {
            "Summary": self._summary,
            "Notes": self._notes,
            "Care log": self._care_log,
            "Meals": self._meals,
            "Skin": self._skin,
            "Interview": self._interview,
        }
        switch = tabs(views, self.tab, functools.partial(setattr, self, "tab"))
        chart = div("stack grow chart", switch, div("stack grow pad", views[self.tab](patient)))
        head = div("row head", patient_banner(patient, {"Room": patient.bed}), self.message_button(patient))
        return div("columns grow", rail, div("stack grow pad", head, div("columns grow", chart, self._side(patient))))

    def _open(self, patient: Row) -> None:
        self.patient, self.sheet, self.wound, self.caliper = patient, None, None, ()
        self.form["Show"] = _ENCOUNTERS[0]

    def _rail_item(self, patient: Row) -> Node:
        content = el("b", "", patient.name), div("", f"{patient.bed}, born {patient.dob}")
        item = div("person" + " current" * (patient is self.patient), content).named(f"{patient.name} {patient.dob}")
        return item.clickable(functools.partial(self._open, patient))

    def _card(self, patient: Row) -> Node:
        signed = (self.db.last("assessments", patient=patient.patient, tool=tool) for tool in TOOLS)
        return div(
            "card",
            div("row", el("b", "grow", patient.name), badge(patient.bed)),
            div("muted", f"{patient.sex}, {patient.age} y. {patient.problems[0]}"),
            (div("row", span("grow", row.tool), span("muted", f"signed {row.at[5:]}")) for row in signed if row),
        ).clickable(functools.partial(self._open, patient))

    def _summary(self, patient: Row) -> Content:
        orders = table(
            "Orders",
            newest_first(self.db, "orders", patient),
            {"Ordered": lambda row: row.at[5:], "Order": lambda row: row.text, "Status": lambda row: row.status},
        )
        history = [*newest_first(self.db, "assessments", patient), *newest_first(self.db, "drafts", patient)]
        assessed = table(
            "Assessments",
            sorted(history, key=lambda row: str(row.at), reverse=True),
            {
                "Time": lambda row: row.at[5:],
                "Assessment": lambda row: row.tool,
                "Score": lambda row: row.score,
                "Status": lambda row: row.status,
                "By": lambda row: row.by,
                "": self._retract_button,
            },
            css=lambda row: "struck" * bool(row.get("void")),
        )
        return div("scroll summary", facts({"Active problems": "; ".join(patient.problems)}), orders, assessed)

    def _retract_button(self, row: Row) -> Content:
        is_own = row.by == self.user and not row.get("void")
        return is_own and button("Retract", functools.partial(self.db.update, row, void=True))

    def _notes(self, patient: Row) -> Content:
        notes = newest_first(self.db, "notes", patient)
        shown = [note for note in notes if self.form["Show"] != _ENCOUNTERS[0] or not note.get("is_earlier")]
        tools = div("row", self.form.radios("Show", _ENCOUNTERS), span("muted", f"{len(shown)} of {len(notes)} notes"))
        feed = (div("note", div("muted", f"{note.at}  {note.kind}, {note.by}"), note.text) for note in shown)
        return [tools, div("scroll", feed).named("Notes")]

    def _care_log(self, patient: Row) -> Node:
        entries = newest_first(self.db, "care", patient)
        return table("Care log", entries, {"Time": lambda row: row.at[5:], "Care given": lambda row: row.text})

    def _meals(self, patient: Row) -> Content:
        if not (meals := self.db.rows("meals", patient=patient.patient)):
            return div("empty", "No meal has been served.")
        hint = div("muted", "Plates as they came back to the kitchen. Each was served full.")
        return [hint, meal_trays(meals)]

    def _interview(self, patient: Row) -> Node:
        if (interview := self.db.last("interviews", patient=patient.patient)) is None:
            return div("empty", "No bedside interview is on record.")
        turns = ([div("asked", asked), div("said", said).named(asked)] for asked, said in interview.turns)
        return div("scroll", div("muted", f"Bedside interview of {interview.at}, as transcribed"), turns)

    def _skin(self, patient: Row) -> Content:
        def choose(wound: Row) -> None:
            self.wound, self.caliper = wound, ()

        wounds = self.db.rows("wounds", patient=patient.patient)
        photo: Content = div("empty", "Select a marker to see its photograph." if wounds else "No wound is on record.")
        if wound := self.wound:
            span_px = f"{math.dist(*self.caliper):.0f} px" if self.caliper else "drag on the photograph"
            photo = div(
                "stack",
                div("row", el("b", "grow", f"{wound.site}, today at 13:50"), f"Caliper: {span_px}"),
                wound_photo(wound, self.caliper, lambda *ends: setattr(self, "caliper", ends)),
                div(
                    "row",
                    f"Automatic size: {wound.automatic[0]} by {wound.automatic[1]} cm",
                    badge("98% sure", "green"),
                ),
            )
        measured = table(
            "Measurements",
            newest_first(self.db, "measurements", patient),
            {
                "Measured": lambda row: row.at,
                "Site": lambda row: row.site,
                "Length, cm": lambda row: row.length,
                "Width, cm": lambda row: row.width,
                "": self._retract_button,
            },
            css=lambda row: "struck" * bool(row.get("void")),
        )
        return [div("columns figure", body_map(wounds, self.wound, choose), photo), measured]

    def _side(self, patient: Row) -> Node:
        if self.sheet is None:
            plans = [plan for plan in self.db.rows("plans", patient=patient.patient) if not plan.get("void")]
            active = (
                div("plan", div("row", el("b", "grow", p.plan), self._retract_button(p)), "; ".join(p.interventions))
                for p in plans
            )
            content: Content = [
                div("heading", "New assessment"),
                div("tiles", (button(name, functools.partial(self._start, patient, name)) for name in (*TOOLS, WOUND))),
                div("heading", "Start or revise a care plan"),
                div("tiles", (button(name, functools.partial(self._start, patient, name)) for name in PLANS)),
                div("heading", "Active care plans"),
                active if plans else div("empty", "None."),
            ]
            return panel("Assess and plan", content, css="side")
        forms = self._plan_form if self.sheet in PLANS else self._wound_form if self.sheet == WOUND else self._tool_form
        discard = button("Discard", functools.partial(setattr, self, "sheet", None))
        return panel(self.sheet, forms(patient, self.sheet), css="side", tools=discard)

    def _start(self, patient: Row, name: str) -> None:
        self.sheet, self.answers = name, Form()
        if name in PLANS:
            plan = self.db.last("plans", patient=patient.patient, plan=name)
            ticked = plan.interventions if plan else [each for each, is_ticked in PLANS[name].items() if is_ticked]
            self.answers.update(dict.fromkeys(ticked, "yes"))
        elif name == WOUND and self.wound:
            length, width = map(str, self.wound.automatic)
            self.answers.update(Site=self.wound.site, Length=length, Width=width)
        elif last := self.db.last("assessments", patient=patient.patient, tool=name):
            self.answers.update({item: last.get(item) for item in TOOLS[name]})

    def _store(self, table_name: str, patient: Row, **fields: object) -> None:
        self.db.add(table_name, patient=patient.patient, by=self.user, at=time_text(), **fields)
        self.notice = f"{self.sheet} of {patient.name} is {'saved' if table_name == 'drafts' else 'signed'}."
        self.sheet = None

    def _tool_form(self, patient: Row, tool: str) -> Content:
        def store(table_name: str, *, move_on: bool = False) -> None:
            answers = {name: self.answers[name] for name in TOOLS[tool]}
            if not all(answers.values()):
                self.notice = "Answer every item first."
                return
            status = STATUSES[table_name]
            self._store(table_name, patient, tool=tool, status=status, score=score(tool, answers), **answers)
            if move_on:
                patients = self.db.rows("patients")
                self._open(patients[(patients.index(patient) + 1) % len(patients)])

        items = (
            div(
                "item",
                el("b", "", name),
                div("muted", item.guide),
                self.answers.radios(name, list(item.points), caption=""),
            )
            for name, item in TOOLS[tool].items()
        )
        buttons = div(
            "row",
            button("Save", lambda: store("drafts")),
            button("Sign", lambda: store("assessments")),
            button("Sign and next patient", lambda: store("assessments", move_on=True), "primary"),
        )
        return [items, div("total", "Score ", span("", score(tool, self.answers)).named("Score")), buttons]

    def _wound_form(self, patient: Row, name: str) -> Content:
        def sign() -> None:
            length, width = self.answers.number("Length"), self.answers.number("Width")
            if self.answers["Site"] and length and width and min(length, width) > 0:
                self._store("measurements", patient, site=self.answers["Site"], length=length, width=width)
            else:
                self.notice = "Choose the site, and enter the length and the width as numbers."

        sizes = (self.answers.text(side, unit="cm", size=6) for side in ("Length", "Width"))
        return div("stack form", self.answers.select("Site", SITES), sizes, button("Sign", sign, "primary"))

    def _plan_form(self, patient: Row, name: str) -> Content:
        def sign() -> None:
            if not (chosen := self.answers.ticked(list(PLANS[name]))):
                self.notice = "Tick at least one intervention."
                return
            if earlier := self.db.last("plans", patient=patient.patient, plan=name):
                self.db.update(earlier, void=True)
            self._store("plans", patient, plan=name, interventions=chosen)

        return [
            div("heading", "Interventions"),
            map(self.answers.checkbox, PLANS[name]),
            button("Sign", sign, "primary"),
        ]
