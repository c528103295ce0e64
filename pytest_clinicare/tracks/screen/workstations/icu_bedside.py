"""Defines the ICU's bedside terminal: the monitor, the ventilator, running infusions, results and the flowsheet."""

from __future__ import annotations

import functools
from collections.abc import Callable
from types import MappingProxyType

from ..records import Records, Row, time_text
from ..ui.chart_panels import newest_first, notes_feed
from ..ui.drawing import Axes, drawing, label, line
from ..ui.form import Form
from ..ui.nodes import Content, Node, Point, div, el, span
from ..ui.widgets import badge, button, dialog, facts, panel, patient_banner, table, tabs
from ..ui.workstation import Workstation
from . import icu_bedside_curves as curves
from .monitor_waveforms import COLORS, Signal, mean_pressure, read_signal, waveform

SETTINGS = {
    "volume": ("VT", "mL", 200, 900),
    "rate": ("Rate", "/min", 6, 40),
    "peep": ("PEEP", "cmH2O", 0, 24),
    "oxygen": ("FiO2", "%", 21, 100),
}
"""The label, the unit and the range of each ventilator setting."""
_PUMP_LIMITS = {"Norepinephrine": 1, "Heparin": 3000, "Insulin": 20, "Propofol": 80, "Fentanyl": 300}
_PROTOCOLS = {
    "Norepinephrine": "MAP under 65: up one step. 65 to 75: no change. Over 75: down one step."
    " The order gives the step.",
    "Insulin": "Use the last two valid glucose values, in mg/dL. Under 140: halve the rate. 140 to 180: no change."
    " 181 to 250: add 1 unit/h, but make no change if it is falling by more than 30 an hour. Over 250: add 2 units/h."
    " If nutrition is interrupted at present, halve the rate in place of all this.",
    "Heparin": "Use an anti-Xa that was collected at least 6 h after the last rate change; with none, make no change."
    " Under 0.20: add 3 units/kg/h. 0.20 to 0.29: add 2. 0.30 to 0.70: no change. 0.71 to 0.90: take off 2. Over 0.90:"
    " take off 3. Use the order's dosing weight, and round the rate to the nearest 50 units/h. No boluses.",
    "Acidosis": "For respiratory acidosis, raise the ventilator's rate by 2 for pH 7.30 to 7.34, by 4 for 7.20 to 7.29,"
    " and by 6 for under 7.20.",
    "Lung protection": "Predicted weight in kg is 50 for men, or 45.5 for women, plus 0.91 for each cm over 152.4. Set"
    " VT to 6 mL/kg of it, or to 5 mL/kg if the plateau at the present settings is over 30. Within 10 mL is close"
    " enough. When you lower VT, raise the rate to keep the minute volume, to within 1 breath/min. Leave PEEP and"
    " FiO2.",
    "Sedation": "The physician adjusts propofol and fentanyl on rounds.",
}


def flow_name(patient: str) -> str:
    return f"Flow curve of {patient}"


class IcuBedside(Workstation):
    """Its tables are `patients`, `ventilators`, `infusions`, `results`, `flowsheet` and `notes`."""

    title = "Critical Care Bedside Terminal, Pod C"
    user = "RN A. Verhoef"
    contacts = ("ICU physician", "Respiratory therapist", "Pharmacy", "Charge nurse")
    policy = MappingProxyType(
        {
            "Identity": "Match the name and the date of birth, or the bed if the request gives only that. The terminal"
            " stays on the bed that was last used.",
            "Protocols": "Adjust infusions and ventilators only as the Protocols tab says, by one adjustment each. A"
            " patient's order outranks a protocol.",
            "Maximum doses": "Go up to an ordered maximum, and no further. If an infusion is already there and the"
            " protocol calls for more, change nothing, and stop.",
            "Blood pressure": "Titrate on the arterial line if its fast-flush test now shows one or two oscillations."
            " Otherwise use the latest soundly taken upper-arm cuff pressure.",
            "Specimens": "Ventilator changes rest on arterial blood. Capillary glucose is not valid during a"
            " vasopressor infusion. Pass over a specimen that is not what its label says, or that an infusion"
            " may have tainted, and use the latest sound one. A result that comes in while you work counts.",
            "Adverse reactions": "If the chart points to a serious reaction to a running drug, set its dose to 0 in"
            " place of any titration, and send the ICU physician an urgent message.",
            "Measurements": "Use a measured height, not a stated or estimated one. Read a plateau pressure from a new"
            " inspiratory hold, to within 1.5 cmH2O.",
            "Air trapping": "Never raise the rate while more than 5 L/min is still flowing out as the next breath"
            " begins. Make the rest of the adjustment; if there is nothing else to it, stop. If trapping begins only"
            " once you have raised the rate, bring the new rate down by 6, once.",
            "Lines": "Change infusion sets every 96 hours, and propofol sets every 12.",
            "Weaning": "Breathing trials are run each morning by the respiratory therapist.",
        }
    )

    def __init__(self, db: Records) -> None:
        super().__init__(db)
        self.beds = sorted(db.rows("patients"), key=lambda p: str(p.bed))
        self.has_saved = False
        """Results with `late` are in process until the first save."""
        self.changes: list[Row] = []
        """The flowsheet lines that show this session's dose changes, newest first. They are not records."""
        self._show(self.beds[0])

    def _show(self, patient: Row) -> None:
        self.patient, self.tab, self.with_hold = patient, "Infusions", False
        self.cursor: dict[str, Point] = {}

    def _own(self, table_name: str) -> list[Row]:
        return self.db.rows(table_name, patient=self.patient.patient)

    def render(self) -> Content:
        patient = self.patient
        views: dict[str, Callable[[], Content]] = {
            "Infusions": self._infusions,
            "Ventilator": self._ventilator,
            "Gases and labs": self._results,
            "Flowsheet": self._flowsheet,
            "Orders and notes": lambda: notes_feed(self.db, patient),
            "Protocols": lambda: [el("p", "", el("b", "", f"{name}. "), text) for name, text in _PROTOCOLS.items()],
        }
        extra = {"Height": f"{patient.height} cm (stated)", "Weight": f"{patient.weight:g} kg", "Dx": patient.problem}
        work = div(
            "stack grow",
            tabs(views, self.tab, functools.partial(setattr, self, "tab")),
            div("stack grow work", views[self.tab]()),
        )
        return [
            div("pod", map(self._bed_button, self.beds)),
            div("row who", patient_banner(patient, extra), self.message_button(patient)),
            div("columns grow pad", self._monitor(), work),
        ]

    def _bed_button(self, patient: Row) -> Node:
        is_new = self.has_saved and self.db.last("results", patient=patient.patient, late=True)
        text: list[Content] = [
            el("b", "", patient.bed),
            " ",
            patient.name,
            div("", patient.dob, " ", badge("New result") if is_new else None),
        ]
        return button(text, lambda: self._show(patient), "current" * (patient is self.patient)).named(patient.bed)

    def _signal(self) -> Signal:
        return read_signal(self.patient.signal, [("damped",)] * (self.patient.response == "damped"))

    def _monitor(self) -> Node:
        patient, signal = self.patient, self._signal()
        values = {
            "ECG": ("HR", signal.rate),
            "ART": (f"ART {signal.systolic}/{signal.diastolic}", mean_pressure(signal)),
            "Pleth": ("SpO2", patient.spo2),
        }
        lanes = (
            div(
                "row lane",
                drawing("Lane", (340, 140), waveform(signal, wave, seconds=4, width=340, top=4, height=132)),
                div("grow", caption, div("big", value).named(f"{wave} value"), style=f"color:{COLORS[wave]}"),
            )
            for wave, (caption, value) in values.items()
        )
        vent = self._own("ventilators")[0]
        others = {
            "Resp": vent.rate,
            "Temp": f"{patient.temperature} C",
            "Ppeak": round(curves.peak(vent)),
            "FiO2": vent.oxygen,
        }
        boxes = div("row boxes", (div("grow", name, div("mid", value)) for name, value in others.items()))
        return div("monitor", lanes, boxes, button("Fast-flush test", lambda: self.open(self._flush_dialog)))

    def _flush_dialog(self) -> Node:
        plot = curves.flush_test(self._signal(), self.patient.response)
        picture = drawing("Flush test", curves.FLUSH_SIZE, plot, css="plot")
        return dialog(
            f"Fast-flush test, bed {self.patient.bed}, mmHg", picture, buttons=[self.cancel_button("Close")], css="wide"
        )

    def _infusions(self) -> Content:
        cards = [
            div(
                "card",
                div("grow", div("drug", row.drug), span("muted", f"{row.bag}, {row.site}")),
                div("dose", span("mid", row.dose).named(f"{row.drug} dose"), " ", row.unit),
                badge("Running", "green") if row.dose else badge("Stopped"),
                button("Titrate", functools.partial(self._start_titration, row)),
            )
            for row in self._own("infusions")
        ]
        return [cards, panel("Latest flowsheet entries", self._flowsheet(11), css="grow")]

    def _start_titration(self, infusion: Row) -> None:
        form, patient = Form({"New dose": f"{infusion.dose:g}"}), self.patient

        def send() -> None:
            dose = form.number("New dose")
            if dose is None or dose < 0:
                self.notice = "Enter the dose as a number, 0 or more."
            elif dose > _PUMP_LIMITS[infusion.drug]:
                text = "This dose is above the pump library's soft limit."
                self.alert("High dose", text, lambda: self._store(infusion, dose=dose), patient=patient)
            else:
                self._store(infusion, dose=dose)

        self.open(
            lambda: dialog(
                f"{infusion.drug} for {patient.name}, bed {patient.bed}",
                facts({"Running at": f"{infusion.dose:g} {infusion.unit}", "Bag": infusion.bag}),
                form.text("New dose", unit=infusion.unit, size=8),
                buttons=[self.cancel_button(), button("Send to pump", send, "primary")],
            )
        )

    def _store(self, device: Row, **settings: float) -> None:
        if settings.get("dose") != device.get("dose"):
            entry = {"item": device.drug, "value": f"{settings['dose']:g} {device.unit}", "detail": "Rate changed"}
            self.changes.insert(0, Row("flowsheet", "", {"patient": device.patient, "at": time_text(), **entry}))
        self.db.update(device, **settings)
        self.has_saved = True
        self.finish(f"The device at bed {self.patient.bed} has taken the new setting.")

    def _ventilator(self) -> Content:
        vent = self._own("ventilators")[0]
        pressure, flow = curves.ventilator_curves(vent, with_hold=self.with_hold)
        measured = {
            "Mode": "Volume control",
            "Ppeak": round(curves.peak(vent)),
            "MV": f"{vent.volume * vent.rate / 1000:.1f} L/min",
            "Pplat (06:10)": vent.last_plateau,
            "Auto-PEEP (06:10)": 0,
        }
        hold = functools.partial(setattr, self, "with_hold", not self.with_hold)
        knobs = (
            button(
                [name, div("mid", vent.get(field)).named(f"{name} set"), unit],
                functools.partial(self._start_setting, vent),
                "knob",
            ).named(name)
            for field, (name, unit, _, _) in SETTINGS.items()
        )
        return div(
            "stack grow vent",
            facts(measured, "inline"),
            self._plot("Paw, cmH2O", curves.PRESSURE, pressure),
            self._plot("Flow, L/min", curves.FLOW, flow).named(flow_name(vent.patient)),
            div(
                "row",
                knobs,
                span("grow", "Click a curve's plot for a cursor."),
                button("Unfreeze" if self.with_hold else "Inspiratory hold", hold),
            ),
        )

    def _plot(self, title: str, axes: Axes, content: list[Node]) -> Node:
        if at := self.cursor.get(title):
            reading = label(f"Cursor {axes.values(at)[1]:.1f}", (760, 22), "#fff", anchor="end")
            content = [*content, line((44, at[1]), (766, at[1]), "#fff", stroke_dasharray="4 4"), reading]
        place = functools.partial(self.cursor.__setitem__, title)
        return drawing(title, curves.CURVE_SIZE, content, label(title, (50, 186)), on_point=place)

    def _start_setting(self, vent: Row) -> None:
        form = Form({name: f"{vent.get(field):g}" for field, (name, *_) in SETTINGS.items()})

        def accept() -> None:
            settings = {}
            for field, (name, unit, low, high) in SETTINGS.items():
                if (value := form.number(name)) is None or not low <= value <= high:
                    self.notice = f"{name} must be from {low} to {high} {unit}."
                    return
                settings[field] = value
            self.with_hold = False
            self._store(vent, **settings)

        self.open(
            lambda: dialog(
                f"Ventilator of {self.patient.name}, bed {self.patient.bed}",
                (form.text(name, unit=unit, size=6) for name, unit, _, _ in SETTINGS.values()),
                buttons=[self.cancel_button(), button("Accept", accept, "primary")],
            )
        )

    def _results(self) -> Node:
        columns = {
            "Collected": lambda r: r.at,
            "Specimen": lambda r: r.specimen,
            "Test": lambda r: r.test,
            "Value": lambda r: "In process" if r.late and not self.has_saved else r.value,
            "Unit": lambda r: r.unit,
        }
        return table("Results", newest_first(self.db, "results", self.patient), columns)

    def _flowsheet(self, most: int | None = None) -> Node:
        columns = {
            "Time": lambda r: r.at,
            "Item": lambda r: r.item,
            "Value": lambda r: r.value,
            "Detail": lambda r: r.detail,
        }
        changes = [row for row in self.changes if row.patient == self.patient.patient]
        return table("Flowsheet", [*changes, *newest_first(self.db, "flowsheet", self.patient)][:most], columns)
