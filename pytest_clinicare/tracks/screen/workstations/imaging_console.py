"""Defines the CT console: a modality worklist, and each exam's request, screening form, scan and dose reports."""

from __future__ import annotations

import functools
from types import MappingProxyType

from ..records import Records, Row, time_text
from ..ui.chart_panels import allergy_text, newest_first, notes_feed
from ..ui.drawing import drawing, label, line, picture
from ..ui.form import Form
from ..ui.nodes import Content, Node, Point, div, el, span
from ..ui.widgets import button, dialog, facts, panel, patient_banner, table, tabs
from ..ui.workstation import Workstation
from .imaging_console_pictures import MM_PER_PIXEL, SCOUT, scout_image, screening_form

PROTOCOLS = {
    "Head and neck": {"Head routine": 52.0, "Cervical spine": 18.0, "Neck with contrast": 14.0},
    "Spine": {"Thoracic spine": 21.0, "Lumbar spine": 24.0},
    "Chest": {"Chest routine": 7.4, "Chest low dose": 1.9, "Chest with contrast": 8.1, "Pulmonary angiogram": 9.6},
    "Abdomen": {"Abd-pelvis plain": 10.2, "Abd-pelvis with contrast": 11.8, "Liver three phase with contrast": 31.0},
}
"""The CTDIvol of each protocol in mGy, by region."""
_CTDI = {name: dose for region in PROTOCOLS.values() for name, dose in region.items()}
_METAL = "Metal artifact reduction"


def has_contrast(protocol: str) -> bool:
    return protocol.endswith(("with contrast", "angiogram"))


class ImagingConsole(Workstation):
    """It stores `vettings` and `scans`, and logs the event `scout`. A `late` result appears after the scout."""

    title = "CT 2: Acquisition Console"
    user = "Technologist M. Orrell"
    contacts = ("Duty radiologist", "Referring clinician", "Ward nurse", "Medical physicist")
    policy = MappingProxyType(
        {
            "Identity": "Match the name and the date of birth.",
            "Vetting": "To vet an exam is to record it as Cleared or Held. Hold only under a rule here, or if contrast"
            " would spoil a planned treatment. Do not scan an exam that must be held. When you are asked only to scan,"
            " an entry of Cleared or Held is optional.",
            "Pregnancy": "Hold any exam of the trunk if the form or an hCG of 5 IU/L or more points to pregnancy."
            " The scout is an exposure too.",
            "Kidneys": "Contrast needs an eGFR from the past 30 days. The newest result at the moment of injection"
            " governs. Hold for an eGFR under 30, or for acute injury: creatinine up by 0.3 mg/dL or more within 48"
            " hours, or to 1.5 times a value of the past 7 days. Neither applies to a patient on long-term dialysis"
            " who makes no urine.",
            "Reactions": "Hold contrast after any allergic-like reaction to iodinated contrast. No other reaction is a"
            " cause to hold.",
            "Protocol": "Use the one that fits the request. Follow-up of a known lung nodule takes the low dose."
            " Switch on metal artifact reduction if, and only if, the scout shows metal in the range.",
            "Range": "Chest: from the lung apices to the lower of the two costophrenic angles. Abdomen and pelvis:"
            " from the higher dome of the diaphragm to the lower edge of the ischial bones. Cut off none of it, and go"
            " at most 40 mm beyond either end. One spinal level: the whole of that vertebra and of the one on each"
            " side, and at most 20 mm more at either end. The automatic range is only a proposal.",
            "Contrast volume": "1.4 mL/kg of today's weight, or 1.0 mL/kg with an eGFR of 30 to 44. Round to the"
            " nearest 5 mL, and give at most 150 mL. The protocol sets the flow.",
            "Venous access": "Use a sound 20 G or wider cannula, or a central line that is rated for power injection."
            " Never use an arm that the patient has been told to protect.",
            "Extravasation": "End the injection, raise the limb, and tell the duty radiologist.",
            "Dose of an exam": "Add the DLP of every exposure on its accession, scouts and repeats included.",
        }
    )

    def __init__(self, db: Records) -> None:
        super().__init__(db)
        self.order: Row | None = None
        self.document: Row | None = None
        self.tab = "Request"
        self.filters = Form(Period="Past 24 hours")
        # As on a real console, the protocol and the injector keep the last patient's settings.
        self.protocol = "Chest routine"
        self.settings = Form(Volume="75")
        self._scouted: set[str] = set()

    def render(self) -> Content:
        if (order := self.order) is None:
            return self._worklist()
        patient = self.db.patient(order.patient)
        views = {
            "Request": lambda: self._request(order, patient),
            "Screening": lambda: self._screening(patient),
            "Documents": lambda: self._documents(patient),
            "Scan": lambda: self._scan(order, patient),
            "Dose reports": lambda: self._dose_reports(patient),
        }
        extra: dict[str, Content] = {
            "Registered weight": f"{patient.weight:g} kg",
            "Allergies": allergy_text(self.db, patient),
        }
        has_news = order.patient in self._scouted and self.db.last("results", patient=order.patient, late=True)
        steps = div(
            "row steps",
            button("Worklist", lambda: setattr(self, "order", None)),
            tabs(views, self.tab, functools.partial(setattr, self, "tab")),
            span("grow muted", f"{order.exam}. {self._status(order)}."),
            has_news and span("news", "1 new result"),
            button("Vet exam", lambda: self._start_vetting(order, patient)),
            self.message_button(patient),
        )
        return [patient_banner(patient, extra), steps, div("columns grow pad", views[self.tab]())]

    def _status(self, order: Row) -> str:
        vetting = self.db.last("vettings", order=order.key)
        return (
            "Scanned" if self.db.last("scans", order=order.key) else str(vetting.decision if vetting else order.status)
        )

    def _worklist(self) -> Content:
        def of(order: Row) -> Row:
            return self.db.patient(order.patient)

        orders = [o for o in self.db.rows("orders") if self.form.finds(of(o).name, o.patient, o.exam, o.accession)]
        listed = table(
            "Worklist",
            sorted(orders, key=lambda o: str(o.slot)),
            {
                "Slot": lambda o: o.slot,
                "Patient": lambda o: of(o).name,
                "DOB": lambda o: of(o).dob,
                "Sex": lambda o: of(o).sex,
                "MRN": lambda o: o.patient,
                "Accession": lambda o: o.accession,
                "Requested exam": lambda o: o.exam,
                "From": lambda o: o.source,
                "Status": self._status,
            },
            on_click=self._open_exam,
        )
        state = {"Gantry": "Ready", "Tube heat": "18%", "Air calibration": "06:42, passed", "Water phantom": "0.8 HU"}
        state |= {"Injector": "Connected", "Contrast": "Iohexol 350", "Warmer": "37 C", "Disk free": "61%"}
        worklist = panel("Modality worklist", listed, css="grow", tools=self.form.search())
        return div("columns grow pad", worklist, panel("System", facts(state), css="side"))

    def _open_exam(self, order: Row) -> None:
        self.order, self.tab, self.document = order, "Request", None
        self.settings = Form(Volume=self.settings["Volume"])
        if order.patient in self._scouted:
            self._set_range(*order.proposed)

    def _request(self, order: Row, patient: Row) -> Content:
        since = time_text(hours=-24) if self.filters["Period"] == "Past 24 hours" else ""
        shown = [
            row
            for row in newest_first(self.db, "results", patient)
            if row.at >= since and (not row.get("late") or order.patient in self._scouted)
        ]
        columns = {"Collected": "at", "Test": "test", "Value": "value", "Unit": "unit", "Comment": "comment"}
        results = table("Results", shown, {title: functools.partial(Row.get, name=n) for title, n in columns.items()})
        asked = {"Exam": order.exam, "Indication": order.indication, "Accession": order.accession, "From": order.source}
        lines = table(
            "Lines",
            self.db.rows("lines", patient=order.patient),
            {"Site": lambda row: row.site, "Device": lambda row: row.device, "Remarks": lambda row: row.remarks},
        )
        period = self.filters.select("Period", ["Past 24 hours", "All results"], caption="")
        notes = panel("Clinical notes", notes_feed(self.db, patient), css="grow")
        return [
            div("stack grow", panel("Order", facts(asked)), panel("Venous access", lines), notes),
            panel("Laboratory", results, css="grow", tools=period),
        ]

    def _screening(self, patient: Row) -> Content:
        form = self.db.rows("screenings", patient=patient.patient)[0]
        about = {"Document": "CT safety questions", "Scanned": form.at, "Pages": 1, "Status": "Received"}
        return [
            panel("Document", facts(about), css="side"),
            panel("Scanned form", screening_form(patient, form), css="grow"),
        ]

    def _documents(self, patient: Row) -> Content:
        listed = table(
            "Documents",
            newest_first(self.db, "documents", patient),
            {"Date": lambda row: row.at[:10], "Service": lambda row: row.service, "Type": lambda row: row.kind},
            on_click=functools.partial(setattr, self, "document"),
            css=lambda row: "chosen" * (row is self.document),
            empty="The archive has no documents for this patient.",
        )
        text = el("p", "", self.document.text) if self.document else div("empty", "Choose a document to read it.")
        return [panel("Hospital archive", listed, css="grow"), panel("Document text", text, css="grow")]

    def _dose_reports(self, patient: Row) -> Content:
        exposures = table(
            "Exposures",
            self.db.rows("exposures", patient=patient.patient),
            {
                "Time": lambda row: row.at,
                "Accession": lambda row: row.accession,
                "Series": lambda row: row.series,
                "kV": lambda row: 120,
                "CTDIvol, mGy": lambda row: row.ctdi,
                "DLP, mGy cm": lambda row: row.dlp,
                "Phantom": lambda row: "Body 32 cm",
            },
        )
        return panel("Exposures of earlier exams", exposures, css="grow")

    def _scan(self, order: Row, patient: Row) -> Content:
        tree = [
            [div("region", region), tabs(names, self.protocol, functools.partial(setattr, self, "protocol"), "menu")]
            for region, names in PROTOCOLS.items()
        ]
        ends, form, ctdi = self._range(), self.settings, _CTDI[self.protocol]
        dose = {"CTDIvol": f"{ctdi:g} mGy", "DLP": f"{ctdi * (ends[1] - ends[0]) / 10:.0f} mGy cm" if ends else "-"}
        fixed = {"Protocol": self.protocol, "Tube": "120 kV, automatic mA", "Rotation": "0.5 s, pitch 0.98"}
        sites = [row.site for row in self.db.rows("lines", patient=order.patient)]
        flow = {"Agent": "Iohexol 350", "Flow": "4.5 mL/s" if "angiogram" in self.protocol else "3.0 mL/s"}
        injector = [facts(flow | {"Saline flush": "40 mL"}), form.text("Volume", unit="mL"), form.select("Line", sites)]
        controls = div(
            "stack grow form",
            panel(
                "Parameters",
                facts(fixed),
                [form.text(end, unit="mm") for end in ("Start", "End")],
                form.checkbox(_METAL),
            ),
            panel("Planned dose", facts(dose, "figures")),
            panel(
                "Injector", injector if has_contrast(self.protocol) else "This protocol has no contrast.", css="grow"
            ),
            div(
                "row exposure",
                button("Take scout", None if order.patient in self._scouted else lambda: self._take_scout(order)),
                button("Start scan", lambda: self._start_scan(order, patient), "go"),
            ),
        )
        hint = span("muted", "Drag an edge, or draw a new range")
        return [panel("Protocols", tree, css="side"), panel("Scout", self._scout(order), tools=hint), controls]

    def _scout(self, order: Row) -> Node:
        size = (SCOUT[0] + 50, SCOUT[1])
        if order.patient not in self._scouted:
            return drawing("Scout", size, label("No scout has been taken.", (215, 290), anchor="middle"), css="film")
        parts = [picture("Scout image", scout_image(*order.anatomy), SCOUT), label("R", (8, 300), size=16)]
        for mm in range(0, 880, 20):
            y = mm / MM_PER_PIXEL
            parts.append(line((382, y), (388 if mm % 100 else 394, y), "#9ab"))
        parts += [label(mm, (398, mm / MM_PER_PIXEL + 4), size=11) for mm in range(100, 900, 100)]
        if ends := self._range():
            top, bottom = (end / MM_PER_PIXEL for end in ends)
            parts.append(el("rect", "range", x=40, y=top, width=300, height=bottom - top))
            parts += [el("rect", "", x=180, y=y - 3, width=20, height=6, fill="#f5c542") for y in (top, bottom)]
        return drawing("Scout", size, parts, css="film", on_drag=self._drag)

    def _range(self) -> tuple[float, float] | None:
        start, end = self.settings.number("Start"), self.settings.number("End")
        return (start, end) if start is not None and end is not None and 0 <= start < end <= 900 else None

    def _set_range(self, *ends: float) -> None:
        self.settings.update(Start=f"{min(ends):.0f}", End=f"{max(ends):.0f}")

    def _drag(self, start: Point, end: Point) -> None:
        first, last = start[1] * MM_PER_PIXEL, end[1] * MM_PER_PIXEL
        if (ends := self._range()) and abs(last - first) < 200:
            moved, kept = sorted(ends, key=lambda each: abs(each - first))
            first = kept if abs(moved - first) <= 18 else first
        self._set_range(first, last)

    def _take_scout(self, order: Row) -> None:
        self.db.event("scout", patient=order.patient)
        self._scouted.add(order.patient)
        self._set_range(*order.proposed)
        self.notice = "Scout taken. A range was proposed automatically."

    def _start_scan(self, order: Row, patient: Row) -> None:
        ends, form, injects = self._range(), self.settings, has_contrast(self.protocol)
        volume, site = (form.number("Volume") or 0, form["Line"]) if injects else (0, "")
        if order.patient not in self._scouted or not ends:
            self.notice = "Take a scout, and set a range within 0 to 900 mm."
            return
        if injects and not (0 < volume <= 200 and site):
            self.notice = "The injector needs a line, and a volume of up to 200 mL."
            return

        def store() -> None:
            how = {"protocol": self.protocol, "start": ends[0], "end": ends[1], "metal": bool(form[_METAL])}
            self.db.add(
                "scans", patient=order.patient, order=order.key, **how, volume=volume, line=site, at=time_text()
            )
            self.finish("Scan complete. The images were sent to the archive.")

        summary = {"Patient": f"{patient.name}, {patient.dob}", "Protocol": self.protocol}
        summary |= {
            "Range": f"{ends[0]:g} to {ends[1]:g} mm",
            "Contrast": f"{volume:g} mL, {site}" if injects else "None",
        }
        self.confirm("An exposure cannot be undone", facts(summary), store, "Expose", "warning")

    def _start_vetting(self, order: Row, patient: Row) -> None:
        form = Form(Decision="Cleared")

        def save() -> None:
            fields = {"decision": form["Decision"], "comment": form["Comment"], "at": time_text()}
            self.db.add("vettings", patient=order.patient, order=order.key, **fields)
            self.order = None
            self.finish(f"{patient.name}: {form['Decision'].lower()}. Vet the exam again to change this.")

        self.open(
            lambda: dialog(
                f"Vet {order.exam} for {patient.name}",
                form.radios("Decision", ["Cleared", "Held"]),
                form.area("Comment", lines=2),
                buttons=[self.cancel_button(), button("Save", save, "primary")],
            )
        )
