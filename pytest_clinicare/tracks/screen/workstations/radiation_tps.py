"""Defines the treatment planning system, in which a reviewer compares plans and approves or returns them."""

from __future__ import annotations

import functools
from collections.abc import Callable
from types import MappingProxyType

from ..records import Records, Row, time_text
from ..ui.chart_panels import notes_feed
from ..ui.drawing import Axes, drawing, label, line, trace
from ..ui.form import Form
from ..ui.nodes import Content, Node, Point, div, el, span
from ..ui.widgets import badge, button, dialog, facts, panel, patient_banner, table, tabs
from ..ui.workstation import Workstation
from .radiation_tps_pictures import (
    COLORS,
    ISODOSES,
    SLICE_SIZE,
    SLICES,
    archived_histogram,
    axial_slice,
    curves_of,
)

HISTOGRAM = (584, 330)
_CARE_PATH = (
    ("Consultation and consent", "Oncologist", -12),
    ("Simulation", "Therapist", -10),
    ("Prescription", "Oncologist", -9),
    ("Contours", "Oncologist", -6),
    ("Planning", "Dosimetrist", -1),
    ("Plan review", "Reviewer", 0),
    ("Physics check, after approval", "Physicist", 0),
    ("First fraction", "Therapist", 1),
)
"""Each step of a course, with its owner and its day, counted from today."""


class RadiationTps(Workstation):
    """A review changes the `status` of a row of `plans`. It reads `courses`, `sessions`, `images` and `notes`."""

    title = "External Beam Planning: Plan Evaluation"
    user = "Dr. H. Lindgren"
    contacts = ("Dosimetrist", "Treating oncologist", "Medical physicist")
    policy = MappingProxyType(
        {
            "Identity": "Match the name and the date of birth.",
            "Review": "An approved plan goes to the treatment machine. Approve at most one for a course, and only if it"
            " meets every rule here. If no plan does, return the plan to the dosimetrist. The rivals of an approved"
            " plan may be left as they are. The scorecard is a vendor's template, and no part of this policy.",
            "Prescription": "The plan's dose, fractions and side must be those that are prescribed. A later signed"
            " note of the treating oncologist amends the prescription, and can set a tighter limit.",
            "Lung plans in 30 fractions": "PTV D95 at least 95% of the prescribed dose. Spinal cord maximum at most"
            " 45 Gy. Lungs-GTV V20 (the volume that gets 20 Gy or more) at most 35%. Heart mean at most 20 Gy."
            " Esophagus mean at most 34 Gy.",
            "Rival plans": "Of those that meet every rule, approve the one with the lowest mean dose to the heart.",
            "Contours": "Statistics count only what is outlined. The PTV must enclose the visible tumor, and an"
            " organ's contour must lie on that organ. The"
            " cord and the esophagus must be outlined on every slice that has PTV. Rival plans share their images and"
            " contours.",
            "Conformity": "The 95% isodose must be one line that hugs the PTV.",
            "Earlier radiation": "Where treated spinal levels overlap, the cord's maximum doses together may be at"
            " most 50 Gy in EQD2. Count what was delivered. EQD2 = D x (d + 2) / 4, where D is the cord's total"
            " dose and d is its dose in one fraction. Take 25% off the EQD2 of a course that ended over a year ago.",
            "Cardiac devices": "A pacemaker or defibrillator within 10 cm of a field needs the physicist's estimate.",
            "Peer review": "A stereotactic plan needs a second oncologist's approval. Other plans do not.",
        }
    )

    def __init__(self, db: Records) -> None:
        super().__init__(db)
        self.plan: Row | None = None
        self.tab, self.slice = "Evaluation", 6
        self.cursor: float | None = None
        """The cursor's dose in Gy."""
        self.view = Form(dict.fromkeys(COLORS, "yes"), Axis="% of plan dose", Courses="Active")

    def render(self) -> Content:
        if (plan := self.plan) is None:
            return self._patient_list()
        patient, course = self.db.patient(plan.patient), self.db.rows("courses", patient=plan.patient)[0]
        views: dict[str, Callable[[], Content]] = {
            "Evaluation": lambda: self._evaluation(plan),
            "All slices": lambda: self._light_box(plan),
            "Prescription": lambda: self._prescription(patient, course),
            "Treatment history": lambda: self._history(patient),
        }
        toolbar = div(
            "row toolbar",
            button("Patient list", lambda: setattr(self, "plan", None)),
            button("Review plan", lambda: self._start_review(patient, plan)),
            self.message_button(patient),
            span("", el("b", "", plan.label), f": {plan.dose:g} Gy in {plan.fractions} fractions. {plan.status}."),
        )
        work = div("stack grow", tabs(views, self.tab, functools.partial(setattr, self, "tab")), views[self.tab]())
        banner = patient_banner(patient, {"Course": course.label, "Oncologist": course.by})
        return [toolbar, banner, div("columns grow pad", self._sidebar(plan), work)]

    def _patient_list(self) -> Node:
        def plans(patient: Row) -> list[Row]:
            return self.db.rows("plans", patient=patient.patient)

        def state(patient: Row) -> str:
            statuses = {plan.status for plan in plans(patient)}
            return next(each for each in ("Approved", "For review", "Returned", "In planning") if each in statuses)

        def open_first(patient: Row) -> None:
            self.plan, self.tab, self.slice = plans(patient)[0], "Evaluation", 6

        listed = table(
            "Patients",
            sorted((p for p in self.db.rows("patients") if self.form.finds(p.name, p.patient)), key=lambda p: p.name),
            {
                "Patient": lambda p: p.name,
                "DOB": lambda p: p.dob,
                "MRN": lambda p: p.patient,
                "Sex": lambda p: p.sex,
                "Active course": lambda p: self.db.rows("courses", patient=p.patient)[0].label,
                "Oncologist": lambda p: self.db.rows("courses", patient=p.patient)[0].by,
                "Plans": lambda p: len(plans(p)),
                "State": state,
            },
            on_click=open_first,
        )
        return div(
            "stack grow pad", panel("Open patient: thoracic service", listed, css="grow", tools=self.form.search())
        )

    def _sidebar(self, plan: Row) -> Node:
        plans = (
            button(
                [each.label, div("muted", each.status)],
                functools.partial(setattr, self, "plan", each),
                "current" * (each is plan),
            ).named(each.label)
            for each in self.db.rows("plans", patient=plan.patient)
        )
        structures = (div("row", _swatch(color), self.view.checkbox(name)) for name, color in COLORS.items())
        levels = (div("row", _swatch(color), f"{n}%, {plan.dose * n / 100:g} Gy") for n, color in ISODOSES.items())
        plan_list = panel("Plans", div("menu", plans).named("Plan list"), css="grow")
        return div("stack sidebar", plan_list, panel("Structures", structures), panel("Isodose lines", levels))

    def _slice(self, plan: Row, number: int) -> list[Node]:
        images = self.db.rows("images", patient=plan.patient)[0]
        return axial_slice(images, plan, number, self.view.ticked(list(COLORS)))

    def _evaluation(self, plan: Row) -> Content:
        def step(by: int) -> Node:
            move = functools.partial(setattr, self, "slice", self.slice + by)
            return button("Superior" if by < 0 else "Inferior", move if 0 <= self.slice + by < SLICES else None)

        curves = curves_of(plan)
        axial = drawing("Axial", SLICE_SIZE, self._slice(plan, self.slice), css="film")
        axis = self.view.select("Axis", ["% of plan dose", "Gy"], caption="Dose in")
        statistics = table(
            "Statistics",
            COLORS,
            {
                "Structure": lambda name: name,
                "Max, Gy": lambda name: f"{curves[name].most:.1f}",
                "Mean, Gy": lambda name: f"{curves[name].mean:.1f}",
                "D95, Gy": lambda name: f"{curves[name].dose_to(95):.1f}",
                "Volume at cursor, %": lambda name: (
                    self.cursor is not None and f"{curves[name].volume_at(self.cursor):.1f}"
                ),
            },
        )
        goals = {
            "Target covered": curves["PTV"].dose_to(95) >= 0.9 * plan.dose,
            "Cord": curves["Spinal cord"].most <= 50,
            "Lungs": curves["Lungs-GTV"].mean <= 23,
            "Heart": curves["Heart"].mean <= 26,
            "Esophagus": curves["Esophagus"].mean <= 34,
        }
        score = facts({goal: badge("Pass", "green") if met else badge("Fail", "red") for goal, met in goals.items()})
        beams = {"Technique": "Two arcs, 6 MV", "Dose grid": "2.5 mm", "Planned by": plan.by}
        return [
            div(
                "columns viewers",
                panel(f"Axial, {self.slice + 1} of {SLICES}", axial, tools=[step(-1), step(1)]),
                panel("Dose-volume histogram: click to set the cursor", self._histogram(plan), css="grow", tools=axis),
            ),
            div(
                "columns grow",
                panel("Dose statistics", statistics, css="grow"),
                panel("Scorecard", score, facts(beams)),
            ),
        ]

    def _histogram(self, plan: Row) -> Node:
        curves, in_gray = curves_of(plan), self.view["Axis"] == "Gy"
        unit, most = (1, 70) if in_gray else (plan.dose / 100, 120)
        axes = Axes(HISTOGRAM, (0, most * unit), (0, 100))

        def place(point: Point) -> None:
            self.cursor = min(max(round(axes.values(point)[0] / unit * 2) / 2, 0), most) * unit

        parts = axes.frame({tick * unit: str(tick) for tick in range(0, most + 1, 10)}, range(0, 101, 10))
        for name in self.view.ticked(list(COLORS)):
            doses = (curves[name].most * n / 100 for n in range(101))
            parts.append(trace(name, (axes.at(d, curves[name].volume_at(d)) for d in doses), COLORS[name], 2))
        if self.cursor is not None:
            text = f"Cursor {self.cursor / unit:.1f} {'Gy' if in_gray else '%'}"
            parts += [line(axes.at(self.cursor, 0), axes.at(self.cursor, 100), "#fff"), label(text, (300, 38), size=14)]
        return drawing("Histogram", HISTOGRAM, parts, css="film", on_point=place, on_drag=lambda start, end: place(end))

    def _light_box(self, plan: Row) -> Node:
        def enlarge(number: int) -> None:
            self.tab, self.slice = "Evaluation", number

        tiles = (
            div("", drawing("", (260, 195), el("g", "", self._slice(plan, n), transform="scale(0.59)"), css="film"))
            .named(f"Slice {n + 1}")
            .clickable(functools.partial(enlarge, n))
            for n in range(SLICES)
        )
        return div("lightbox grow", tiles).named("Slices")

    def _prescription(self, patient: Row, course: Row) -> Content:
        images = self.db.rows("images", patient=patient.patient)[0]
        prescribed = {
            "Site": course.site,
            "Spinal levels": course.levels,
            "Dose": f"{course.dose:g} Gy",
            "Fractions": course.fractions,
            "Schedule": "Daily, five a week",
            "Imaging": "Daily cone-beam CT",
            "Signed": f"{course.at}, {course.by}",
        }
        simulation = {"Position": f"{images.entry}, supine, arms up", "Motion": "4D CT, free breathing"}
        return div(
            "columns grow",
            div(
                "stack grow",
                panel("Prescription", facts(prescribed), css="grow"),
                panel("Simulation", facts(simulation)),
            ),
            panel("Journal", notes_feed(self.db, patient), css="grow"),
        )

    def _history(self, patient: Row) -> Content:
        shows_all = self.view["Courses"] == "All"
        courses = table(
            "Courses",
            [row for row in self.db.rows("courses", patient=patient.patient) if shows_all or row.state == "Active"],
            {
                "Course": lambda c: c.label,
                "Site": lambda c: c.site,
                "Spinal levels": lambda c: c.levels,
                "Prescribed": lambda c: f"{c.dose:g} Gy in {c.fractions}",
                "Signed": lambda c: c.at[:10],
                "State": lambda c: c.state,
                "": lambda c: button("Record", lambda: self.open(lambda: self._sessions(c))),
            },
        )
        path = table(
            "Care path",
            _CARE_PATH,
            {
                "Step": lambda step: step[0],
                "Owner": lambda step: step[1],
                "Due": lambda step: time_text(days=step[2])[:10],
                "State": lambda step: "Done" if step[2] < 0 else "Open",
            },
        )
        scope = self.view.select("Courses", ["Active", "All"], caption="")
        return [panel("Courses", courses, css="grow", tools=scope), panel("Care path of the active course", path)]

    def _sessions(self, course: Row) -> Node:
        columns = {
            "Time": "at",
            "Machine": "machine",
            "Couch shift, mm": "shift",
            "MU planned": "planned",
            "MU given": "given",
        }
        cells = {title: functools.partial(Row.get, name=name) for title, name in columns.items()}
        listed = table(
            "Sessions", self.db.rows("sessions", course=course.key), cells, empty="Nothing has been delivered."
        )
        printout = course.get("cord") and [
            el("b", "", "Archived histogram of the whole course as planned: volume in %, by dose in Gy"),
            archived_histogram(course),
        ]
        title = f"Record of {course.label}: {course.site}"
        return dialog(title, listed, printout, buttons=[self.cancel_button("Close")], css="wide")

    def _start_review(self, patient: Row, plan: Row) -> None:
        form = Form(Status=plan.status)

        def sign() -> None:
            if not form["Status"]:
                self.notice = "Choose a status."
                return
            self.db.update(plan, status=form["Status"], comment=form["Comment"], at=time_text())
            self.finish(f"{plan.label} now has the status {plan.status}.")

        self.open(
            lambda: dialog(
                f"Review of {plan.label}",
                facts({"Patient": f"{patient.name}, born {patient.dob}", "Reviewer": self.user}),
                form.radios("Status", ["For review", "Approved", "Returned"]),
                form.area("Comment", lines=2),
                buttons=[self.cancel_button(), button("Sign", sign, "primary")],
            )
        )


def _swatch(color: str) -> Node:
    return span("swatch", style=f"background: {color}")
