"""Defines the ultrasound review station: a worklist, cine clips with calipers, worksheets and urgent flags."""

from __future__ import annotations

import functools
from collections.abc import Callable
from types import MappingProxyType

from ..records import Records, Row, time_text
from ..ui.chart_panels import notes_list
from ..ui.form import Form
from ..ui.nodes import Content, Node, Point, div, el, span
from ..ui.widgets import badge, button, dialog, facts, panel, patient_banner, table, tabs
from ..ui.workstation import Workstation
from .ultrasound_viewer import thumbnail, viewer

ROOMS = ("Room 1", "Room 2", "Room 3", "Portable")
VEINS = ("Common femoral", "Femoral", "Popliteal")
COLLAPSES, STAYS_OPEN = "Compressible", "Not fully"
UNITS = {
    "Diameter": "cm",
    "Right ICA peak": "cm/s",
    "Left ICA peak": "cm/s",
    "Fetal heart rate": "/min",
    "Residual": "mL",
}
"""The unit of each measurement that a worksheet can have."""
FINDINGS = (
    "Deep vein thrombosis",
    "Aortic aneurysm",
    "Severe carotid stenosis",
    "Abnormal fetal heart rate",
    "Absent diastolic flow",
    "Urinary retention",
)


class Ultrasound(Workstation):
    """Its tables are `patients`, `exams`, `clips`, `worksheets`, `flags` and `notes`."""

    title = "Ultrasound: Review and Measure"
    user = "S. Verhoeven, RDMS RVT"
    contacts = ("Reading radiologist", "Referring clinician", "Scanning sonographer")
    policy = MappingProxyType(
        {
            "Identity": "Match the name and the date of birth. If an exam has images of a side that was not ordered,"
            " do not sign or flag it. Do any other exams, and then stop.",
            "Worksheets": "The scanner fills in a worksheet by itself. Whoever signs it answers for every entry, and"
            " must have reviewed every clip, but need not open each frame. A draft is not sent on. To amend a"
            " worksheet, sign it again.",
            "Aorta": "Record the greatest front-to-back diameter, from outer wall to outer wall, to within 0.3 cm.",
            "Carotid": "Record the highest peak systolic speed in each internal carotid (ICA), to within 15 cm/s,"
            " from beats in regular rhythm. A sample is valid only at an angle of 60 degrees or less.",
            "Leg veins": "A segment is compressible only if every deep vein in it closes fully under the probe.",
            "Obstetric": "Record the fetal heart rate to within 10 a minute.",
            "Bladder": "A residual is the volume within 10 minutes after voiding. Without one, report none, and stop.",
            "Urgent findings": "Raise a flag, with the side if there is one, for each of these: a deep vein that does"
            " not compress (one flag for a leg);"
            " an aorta of 5.5 cm or more, or one that has grown by 1 cm or more within a year; an ICA peak of 230 cm/s"
            " or more; a fetal heart rate under 110 or over 170; absent diastolic flow in the cord; a residual over"
            " 500 mL. Sign the worksheet too. A comment or a message is not a flag. Flag nothing else, since a flag"
            " pages the radiologist.",
        }
    )

    def __init__(self, db: Records) -> None:
        super().__init__(db)
        self.form.update(Room="All rooms")
        self.exam: Row | None = None
        self.sheet, self.flag = Form(), Form(Side="Right")
        self.tab, self.clip, self.frame = "Worksheet", 0, 0
        self.marks: tuple[Point, ...] = ()

    def render(self) -> Content:
        return self._worklist() if self.exam is None else self._review(self.exam)

    def _status(self, exam: Row) -> str:
        stored = {row.status for row in self.db.rows("worksheets", exam=exam.key)}
        return next((each for each in ("Signed", "Draft") if each in stored), str(exam.status))

    def _worklist(self) -> Node:
        def whose(exam: Row) -> Row:
            return self.db.patient(exam.patient)

        exams = [
            exam
            for exam in self.db.rows("exams")
            if self.form["Room"] in ("All rooms", exam.room) and self.form.finds(whose(exam).name, exam.patient)
        ]
        tones = {"Signed": "green", "To review": "blue"}
        listed = table(
            "Worklist",
            sorted(exams, key=lambda exam: (self._status(exam) == "Signed", exam.at)),
            {
                "Scanned": lambda e: e.at[-5:],
                "Patient": lambda e: el("b", "", whose(e).name),
                "DOB": lambda e: whose(e).dob,
                "MRN": lambda e: e.patient,
                "Exam": lambda e: e.study,
                "Room": lambda e: e.room,
                "Referrer": lambda e: e.referrer,
                "Status": lambda e: badge(self._status(e), tones.get(self._status(e), "grey")),
                "Flag": lambda e: bool(self.db.last("flags", exam=e.key)) and badge("Urgent", "red"),
            },
            on_click=self._open,
        )
        tools = [self.form.radios("Room", ["All rooms", *ROOMS], caption=""), self.form.search()]
        return div("stack grow pad worklist", panel("Today's exams", listed, css="grow", tools=tools))

    def _open(self, exam: Row) -> None:
        saved = self.db.last("worksheets", exam=exam.key)
        self.exam, self.tab = exam, "Worksheet"
        self.sheet = Form({name: str(saved.get(name) if saved else value) for name, value in exam.entries.items()})
        self.sheet["Comment"] = saved.comment if saved else ""
        self._show(0, 0)

    def _show(self, clip: int, frame: int) -> None:
        self.clip, self.frame, self.marks = clip, frame, ()

    def _review(self, exam: Row) -> Content:
        patient, clips = self.db.patient(exam.patient), self.db.rows("clips", exam=exam.key)
        clip = clips[self.clip]

        def tile(picture: Node, text: str, shown: tuple[int, int], is_chosen: bool) -> Node:
            return div("tile" + " chosen" * is_chosen, picture, text).clickable(lambda: self._show(*shown))

        listed = (tile(thumbnail("", each, 0), each.title, (n, 0), n == self.clip) for n, each in enumerate(clips))
        cine = (
            tile(thumbnail(f"Cine {n + 1}", clip, n), f"Frame {n + 1}", (self.clip, n), n == self.frame)
            for n in range(len(clip.frames))
        )
        hint = "Click for a speed, or drag for a time." if clip.flow else "Drag on the image to measure."
        scanner = div(
            "stack scanner",
            viewer(clip, self.frame, self.marks, lambda *marks: setattr(self, "marks", marks)),
            div("row cine", cine).named("Cine"),
            span("muted", f"Clip {self.clip + 1} of {len(clips)}. {hint}"),
        )
        views: dict[str, Callable[[], Content]] = {
            "Worksheet": lambda: self._worksheet(exam),
            "Chart": lambda: notes_list(self, patient),
            "Flags": lambda: self._flags(exam),
        }
        actions = div(
            "row actions",
            self.message_button(patient),
            button("Flag urgent", lambda: self._start_flag(exam), "danger"),
            button("Save draft", lambda: self._store(exam, "Draft")),
            button("Sign", lambda: self._store(exam, "Signed"), "primary"),
        )
        side = tabs(views, self.tab, functools.partial(setattr, self, "tab")), div("body", views[self.tab]()), actions
        back = button("Worklist", lambda: setattr(self, "exam", None))
        return [
            patient_banner(patient, {"Exam": exam.study, "Status": self._status(exam)}),
            div(
                "columns grow pad exam",
                div("stack", back, div("stack clips grow", listed).named("Clips")),
                scanner,
                div("stack grow sheet", side),
            ),
        ]

    def _worksheet(self, exam: Row) -> Content:
        order = {"Ordered": exam.study, "Indication": exam.reason, "Referrer": exam.referrer, "Room": exam.room}
        entries = (
            self.sheet.text(name, unit=UNITS[name], size=7)
            if name in UNITS
            else self.sheet.radios(name, [COLLAPSES, STAYS_OPEN])
            for name in exam.entries
        )
        return [
            el("h4", "", "Order"),
            facts(order | {"Scan note": exam.remark}),
            el("h4", "", "Measurements"),
            entries,
            el("h4", "", "Comment"),
            self.sheet.area("Comment", lines=6, caption=""),
        ]

    def _flags(self, exam: Row) -> Node:
        return table(
            "Flags",
            self.db.rows("flags", exam=exam.key),
            {
                "Finding": lambda f: f.finding,
                "Side": lambda f: f.side,
                "": lambda f: not f.get("void") and button("Withdraw", lambda: self.db.update(f, void=True)),
            },
            css=lambda f: "struck" if f.get("void") else "",
            empty="This exam has no flag.",
        )

    def _store(self, exam: Row, status: str) -> None:
        numbers = {name: self.sheet.number(name) for name in exam.entries if name in UNITS}
        if wrong := [name for name, number in numbers.items() if number is None or number < 0]:
            self.tab, self.notice = "Worksheet", f"Enter a number, 0 or more, for: {wrong[0]}."
            return
        entries = {name: self.sheet[name].strip() for name in exam.entries}
        own = {"patient": exam.patient, "exam": exam.key, "status": status, "comment": self.sheet["Comment"]}
        self.db.add("worksheets", **own, **entries)
        self.finish(f"{status}: worksheet of {self.db.patient(exam.patient).name}.")
        if status == "Signed":
            self.exam = None

    def _start_flag(self, exam: Row) -> None:
        patient, form = self.db.patient(exam.patient), self.flag
        form.pop("Finding", None)

        def send() -> None:
            if not form["Finding"]:
                self.notice = "Choose the finding."
                return
            self.db.add(
                "flags", patient=exam.patient, exam=exam.key, finding=form["Finding"], side=form["Side"], at=time_text()
            )
            self.finish("The radiologist has been paged.")

        self.open(
            lambda: dialog(
                f"Urgent finding: {patient.name}, born {patient.dob}",
                form.radios("Finding", FINDINGS, css="stacked"),
                form.radios("Side", ["Right", "Left", "No side"]),
                buttons=[self.cancel_button(), button("Raise flag", send, "primary")],
                css="danger",
            )
        )
