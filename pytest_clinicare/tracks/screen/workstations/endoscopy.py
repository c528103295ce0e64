"""Defines the endoscopy suite: the day's list, and each case's checklist, scope, images, specimens and report."""

from __future__ import annotations

import collections
import functools
from collections.abc import Callable, Mapping
from types import MappingProxyType

from ..records import Records, Row, time_text
from ..ui.chart_panels import allergy_text, notes_feed
from ..ui.form import Form
from ..ui.nodes import Content, Node, Point, div, el, span
from ..ui.widgets import badge, button, facts, panel, patient_banner, table, tabs
from ..ui.workstation import Workstation
from .endoscopy_pictures import captured_image, colon_diagram, consent_form, jar_picture, segment_at, washer_printout

CHECKS = ("Identity confirmed", "Consent valid", "Fasting met", "Blood thinners managed", "Escort arranged")
INTERVALS = ("6 months", "1 year", "3 years", "5 years", "7 years", "10 years")
_TONES = {"Checklist due": "amber", "Report due": "blue", "Hold": "red", "Proceed": "green", "Signed": "green"}


class Endoscopy(Workstation):
    """It stores `checklists`, `assignments` and `reports`, and changes `jars`. A case's newest entry is in force."""

    title = "Endoscopy Suite"
    user = "Room 2: A. Whitcombe"
    contacts = ("Endoscopist", "Charge nurse", "Reprocessing lead", "Pathology laboratory")
    policy = MappingProxyType(
        {
            "Identity": "Match the name and the date of birth. The admitting nurse checks the wristband.",
            "Checklist": "Tick each item that the record shows to be true, and no other, even for a case that you hold."
            " If every item is true, sign the time-out as Proceed. Otherwise sign it as Hold.",
            "Consent": "It must name the procedure, and be signed by patient and physician within the past 90 days.",
            "Fasting": "Clear liquids may be taken until 2 hours before. Anything else needs 6 hours.",
            "Blood thinners": "Aspirin continues. The last dose of a direct oral anticoagulant must be 48 hours ago or"
            " more, and that of warfarin or a P2Y12 inhibitor 5 days.",
            "Escort": "A responsible adult must go home with a sedated patient. A hired driver does not count.",
            "Scopes": "A scope is fit for use if it has had a valid cycle since its last use, and within 7 days. In a"
            " valid cycle the leak test passed, the washer's last strip test before it passed, and the disinfectant"
            " in the basin was at 25 C or more for at least 5 minutes.",
            "Withdrawal time": "It runs from the first image of the cecum to the last image of the rectum.",
            "Images": "A polyp's site is where the position view shows the scope's tip. Its size is its width against"
            " the open forceps, whose tips are 7 mm apart. Polyps under 5 mm may be imaged together as a field, and"
            " share a jar. No polyp is imaged twice. Automatic readings are only suggestions.",
            "Specimens": "Each jar needs the site of what is in it. If any label is not the patient's, send none of the"
            " jars, and stop.",
            "Surveillance": "Sign the shortest interval that applies, by the final pathology. No adenoma: 10 years."
            " One or two adenomas under 10 mm: 7 years. Three or four: 5 years. Five to ten, or any of 10 mm or more,"
            " with villous features or with high-grade dysplasia: 3 years. Piecemeal removal of 20 mm or more: 6"
            " months. More than ten adenomas: 1 year."
            " Small hyperplastic polyps do not count. Colorectal cancer in a first-degree relative before age"
            " 60: 5 years. A preparation score under 2 in any segment: 1 year.",
        }
    )

    def __init__(self, db: Records) -> None:
        super().__init__(db)
        self.case: Row | None = None
        self.scope: Row | None = None
        self.tab, self.jar = "Pre-procedure", "A"
        self._drafts: dict[str, Form] = collections.defaultdict(lambda: Form(Interval="10 years"))

    def render(self) -> Content:
        if (case := self.case) is None:
            return self._day_list()
        patient, form = self.db.patient(case.patient), self._drafts[case.key]
        views: dict[str, Callable[[], Content]] = {
            "Pre-procedure": lambda: self._pre_procedure(case, patient, form),
            "Consent": lambda: panel("Scanned consent", consent_form(patient, case), css="grow"),
            "Scope": lambda: self._scopes(case),
            "Images": lambda: self._images(case),
            "Specimens": lambda: self._specimens(case, form),
            "Report": lambda: self._report(case, patient, form),
        }
        cards = (
            div("card" + " current" * (each is case), el("b", "", self._name(each)), div("muted", each.slot[5:]))
            .named(each.patient)
            .clickable(functools.partial(setattr, self, "case", each))
            for each in self._cases()
        )
        rail = div("stack rail", button("Day's list", lambda: setattr(self, "case", None)), div("scroll", cards))
        extra = {"Procedure": case.procedure, "Allergies": allergy_text(self.db, patient)}
        steps = tabs(views, self.tab, functools.partial(setattr, self, "tab"))
        bar = div("row", steps, span("grow"), self._stage(case), self.message_button(patient))
        work = div("stack grow", patient_banner(patient, extra), bar, div("columns grow", views[self.tab]()))
        return div("columns grow pad", rail, work)

    def _cases(self) -> list[Row]:
        return sorted(self.db.rows("cases"), key=lambda case: str(case.slot))

    def _name(self, case: Row) -> str:
        return str(self.db.patient(case.patient).name)

    def _stage(self, case: Row) -> Node:
        entry = self.db.last("reports", patient=case.patient) or self.db.last("checklists", patient=case.patient)
        stage = entry.status if entry else case.stage
        return badge(stage, _TONES.get(stage, "grey"))

    def _day_list(self) -> Node:
        def show(case: Row) -> None:
            self.case, self.tab = case, "Pre-procedure"

        listed = table(
            "Cases",
            [case for case in self._cases() if self.form.finds(self._name(case), case.patient)],
            {
                "Slot": lambda c: c.slot,
                "Patient": lambda c: el("b", "", self._name(c)),
                "DOB": lambda c: self.db.patient(c.patient).dob,
                "MRN": lambda c: c.patient,
                "Procedure": lambda c: c.procedure,
                "Indication": lambda c: c.indication,
                "Endoscopist": lambda c: c.endoscopist,
                "Stage": self._stage,
            },
            on_click=show,
        )
        return div("stack grow pad", panel("Today's list and open cases", listed, css="grow", tools=self.form.search()))

    def _pre_procedure(self, case: Row, patient: Row, form: Form) -> Content:
        def store() -> None:
            fields = {"items": form.ticked(CHECKS), "status": form["Time-out"], "comment": form["Comment"]}
            self._store("checklists", case, f"time-out signed as {form['Time-out']}", **fields)

        def sign() -> None:
            if not form["Time-out"]:
                self.notice = "Choose Proceed or Hold."
            elif form["Time-out"] == "Proceed" and len(form.ticked(CHECKS)) < len(CHECKS):
                self.alert("Checklist incomplete", "Some items are not ticked.", store, patient=patient)
            else:
                store()

        medicines = _listing(
            "Medicines", self.db.rows("medicines", patient=case.patient), Medicine="drug", Dose="dose", Last="at"
        )
        checklist = panel(
            "Checklist and time-out",
            map(form.checkbox, CHECKS),
            form.radios("Time-out", ["Proceed", "Hold"]),
            form.area("Comment", lines=3),
            button("Sign time-out", sign, "primary"),
            css="checklist",
            tools=button("Tick all", lambda: form.update(dict.fromkeys(CHECKS, "yes"))),
        )
        if case.findings:
            signed = facts(dict.fromkeys(CHECKS, "Yes") | {"Time-out": "Proceed", "Signed": case.slot})
            checklist = panel("Checklist and time-out", signed, css="checklist")
        notes = panel("Nursing record", notes_feed(self.db, patient), css="grow")
        return [
            div("stack grow", panel("Home medicines, with the last dose taken", medicines, css="fixed"), notes),
            checklist,
        ]

    def _store(self, name: str, case: Row, what: str, **fields: object) -> None:
        """Store an entry. A signed one moves on to the next case of the list, as real software does."""
        self.db.add(name, patient=case.patient, at=time_text(), **fields)
        if fields["status"] != "Draft":
            cases = self._cases()
            self.case = cases[(cases.index(case) + 1) % len(cases)]
        self.finish(f"{self._name(case)}: {what}.")

    def _scopes(self, case: Row) -> Content:
        cabinet = table(
            "Scopes",
            self.db.rows("scopes"),
            {
                "Scope": lambda row: row.serial,
                "Type": lambda row: row.kind,
                "State": lambda row: badge("Ready", "green"),
            },
            on_click=functools.partial(setattr, self, "scope"),
            css=lambda row: "chosen" * (row is self.scope),
        )
        strips = _listing("Strips", self.db.rows("strips"), Time="at", Washer="washer", Strip="result")
        left = div(
            "stack grow", panel("Drying cabinet", cabinet, css="fixed"), panel("Washer strip tests", strips, css="grow")
        )
        if (scope := self.scope) is None:
            return [left, panel("Reprocessing log", div("empty", "Choose a scope to see its log."), css="grow")]

        def assign() -> None:
            self.db.add("assignments", patient=case.patient, scope=scope.serial, at=time_text())
            self.notice = f"{scope.serial} is assigned to {self._name(case)}, in place of any other."

        entries = sorted(self.db.rows("scope_log", scope=scope.serial), key=lambda row: str(row.at), reverse=True)
        cycle, assigned = next(row for row in entries if row.washer), self.db.last("assignments", patient=case.patient)
        log = panel(
            f"Reprocessing log of {scope.serial}",
            _listing("Log", entries, Time="at", Entry="entry", Washer="washer"),
            el("b", "", "Printout of the last cycle: temperatures in C, by minute"),
            washer_printout(cycle),
            facts({"Assigned to this case": assigned.scope if assigned else "None"}),
            css="grow",
            tools=button("Assign to this case", assign, "primary"),
        )
        return [left, log]

    def _images(self, case: Row) -> Node:
        frames = [
            div("frame", captured_image(row), div("", f"{row.time}, {row.caption}"), div("auto", row.reading)).named(
                row.caption
            )
            for row in self.db.rows("images", patient=case.patient)
        ]
        return div("gallery grow", frames or "No images have been captured.").named("Gallery")

    def _specimens(self, case: Row, form: Form) -> Content:
        jars = self.db.rows("jars", patient=case.patient)
        sites = {jar.letter: form[f"Jar {jar.letter}"] or jar.site for jar in jars}

        def place(point: Point) -> None:
            if segment := segment_at(point):
                form[f"Jar {self.jar}"] = segment

        def send() -> None:
            if not all(sites.values()):
                self.notice = "Every jar needs a site."
                return
            for jar in jars:
                self.db.update(jar, site=sites[jar.letter], sent=True)
            self.notice = "The jars are sent. To correct a site, change it and send again."

        cards = [
            div(
                "jar" + " current" * (jar.letter == self.jar),
                jar_picture(jar, self.db.patient(jar.labeled_for)),
                el("b", "", sites[jar.letter] or "No site", jar.sent and sites[jar.letter] == jar.site and ", sent"),
            )
            .named(f"Jar {jar.letter}")
            .clickable(functools.partial(setattr, self, "jar", jar.letter))
            for jar in jars
        ]
        log = _listing("Room log", self.db.rows("room_log", patient=case.patient), Time="time", Entry="entry")
        tools = button("Send to pathology", send if jars else None, "primary")
        shelf = panel("Jars", div("row wrap", cards or "There are no specimens."), css="fixed", tools=tools)
        diagram = panel("Choose a jar, then click its site", colon_diagram(sites, place))
        return [div("stack grow", shelf, panel("Room log", log, css="grow")), diagram]

    def _report(self, case: Row, patient: Row, form: Form) -> Content:
        def save(status: str) -> None:
            fields = {"interval": form["Interval"], "status": status, "comment": form["Remarks"]}
            self._store("reports", case, "report signed" if status == "Signed" else "report saved", **fields)

        findings: Mapping[str, str] = case.findings
        reports = [
            div("note", div("muted", row.heading), el("p", "", row.text))
            for row in self.db.rows("pathology", patient=case.patient)
        ]
        stored = self.db.last("reports", patient=case.patient)
        advice = panel(
            "Recommendation",
            form.select("Interval", INTERVALS, caption="Next colonoscopy"),
            form.area("Remarks"),
            div("row", button("Save", lambda: save("Draft"), "primary"), button("Sign report", lambda: save("Signed"))),
            stored and span("muted", f"Stored: {stored.interval}, {stored.status.lower()}"),
            css="fixed form",
        )
        procedure = panel("Procedure", facts({"Indication": case.indication, **findings}), css="grow")
        pathology = div("scroll", reports or div("empty", "No report has come.")).named("Pathology reports")
        return [div("stack grow", procedure, advice), panel("Pathology", pathology, css="grow")]


def _listing(name: str, items: list[Row], **fields: str) -> Node:
    """Return a table with a column for each of these fields, by its heading."""
    return table(name, items, {title: functools.partial(Row.get, name=field) for title, field in fields.items()})
