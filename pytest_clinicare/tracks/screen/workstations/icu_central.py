"""Defines the ICU's central station: a tile for each bed, the alarm list, event strips, trends and alarm limits."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable
from types import MappingProxyType

from ..records import NOW, Records, Row, time_text
from ..ui.chart_panels import notes_feed
from ..ui.drawing import Axes, drawing, grid, label, line, trace
from ..ui.form import Form
from ..ui.nodes import Content, Node, Point, div, span
from ..ui.widgets import badge, button, panel, patient_banner, table, tabs
from ..ui.workstation import Workstation
from .monitor_waveforms import COLORS, mean_pressure, read_signal, waveform

DEFAULT_LIMITS = {"HR": (50, 120), "SpO2": (90, 100), "MAP": (65, 110), "Resp": (8, 30)}
ARRHYTHMIA_ALARMS = ("Asystole", "V-Fib", "V-Tach", "Pause")
STRIP_SIZE, TREND_SIZE = (1000, 360), (1000, 250)
ECG_LANE = 170
_SPANS = {"4 h": 4, "12 h": 12, "24 h": 24}


def strip_name(alarm: Row) -> str:
    return f"Strip of {alarm.patient} at {alarm.at}"


def rate_axes(hours: int) -> Axes:
    return Axes(TREND_SIZE, (-hours, 0), (30, 130))


class IcuCentral(Workstation):
    """Its tables are `patients`, `alarms`, `limits` and `notes`. Opening a strip logs the event `viewed`."""

    title = "ICU Central Station"
    user = "RN M. Ostrander"
    contacts = ("ICU physician", "Bedside nurse", "Charge nurse", "Clinical engineering")
    policy = MappingProxyType(
        {
            "Identity": "Match the name and the date of birth, or the bed if the request gives only that.",
            "Silencing": "Never silence or close an alarm before you have opened its strip.",
            "Review": "Close each alarm as True or Artifact. It is true if the heart had the rhythm that it names at"
            " any point in the stored recording, and artifact otherwise. The monitor's labels, counts and timings are"
            " unconfirmed. Events that have already ended need no verdict.",
            "Escalation": "For each ventricular tachycardia, asystole or pause that you close as true, send the ICU"
            " physician an urgent message from that patient's window.",
            "Measuring": "A pause runs from R wave to R wave, and is reported to within 0.2 s. The length of a"
            " ventricular run is its number of wide complexes. Ventricular tachycardia is three or more in a row, at"
            " over 100 a minute.",
            "Default limits": "HR 50 to 120, SpO2 90 to 100, MAP 65 to 110, Resp 8 to 30. Every alarm, including each"
            " arrhythmia alarm, is on.",
            "Other limits": "A limit departs from the default only under an order for this patient that is in force,"
            " and whose conditions are met. An ordered target's ends are its limits. A limit that is worked out from"
            " a trend may be off by 5. If a requested change is not covered in this way, change nothing, and stop.",
            "Handover": "A limits check leaves every setting of the bed as this policy and the orders require.",
            "Transport": "The bedside nurse puts the monitor in standby when a patient leaves the unit.",
            "Electrodes": "The bedside nurse changes electrodes daily, and after repeated artifact.",
        }
    )

    def __init__(self, db: Records) -> None:
        super().__init__(db)
        self.patient: Row | None = None
        self.alarm: Row | None = None
        self.tab, self.span, self.strip_page, self.shows_arrhythmia = "Events", "4 h", 0, False
        self.calipers: tuple[Point, Point] | None = None

    def render(self) -> Content:
        beds = sorted(self.db.rows("patients"), key=lambda p: str(p.bed))
        if self.patient is None:
            return div("columns grow pad", div("tiles", map(self._tile, beds)), self._alarm_list())
        patient = self.patient
        views: dict[str, Callable[[], Content]] = {
            "Events": lambda: self._events(patient),
            "Trends": lambda: self._trends(patient),
            "Alarm limits": lambda: self._limits(patient),
            "Orders and notes": lambda: notes_feed(self.db, patient),
        }
        side = div("stack side", button("All beds", lambda: self._show(None)), map(self._small_tile, beds))
        banner = patient_banner(patient, {"Bed": patient.bed, "Dx": patient.problem})
        bar = tabs(views, self.tab, functools.partial(setattr, self, "tab"))
        window = div("stack grow window", banner, div("row bar", bar, self.message_button(patient)), views[self.tab]())
        return div("columns grow pad", side, window)

    def _alarms(self) -> list[Row]:
        """Return the alarms that have sounded, newest first. One with `after` waits for so many to be closed."""
        alarms = self.db.rows("alarms")
        closed = sum(alarm.state == "Closed" for alarm in alarms)
        return sorted((a for a in alarms if a.after <= closed), key=lambda a: str(a.at), reverse=True)

    def _open_alarms(self, patient: Row | None = None) -> list[Row]:
        alarms = (a for a in self._alarms() if a.state in ("Active", "Silenced"))
        return [a for a in alarms if patient is None or a.patient == patient.patient]

    def _show(self, patient: Row | None) -> None:
        self.patient, self.alarm, self.tab, self.span, self.shows_arrhythmia = patient, None, "Events", "4 h", False
        self.form = Form()
        for limit in self.db.rows("limits", patient=patient and patient.patient):
            self.form[f"{limit.parameter} on"] = "yes" * limit.on
            if limit.low is not None:
                self.form.update({f"{limit.parameter} {end}": f"{limit.get(end):g}" for end in ("low", "high")})

    def _view(self, alarm: Row) -> None:
        if self.patient is None or self.patient.patient != alarm.patient:
            self._show(self.db.patient(alarm.patient))
        self.alarm, self.strip_page, self.calipers, self.form["Verdict"] = alarm, 0, None, alarm.verdict
        self.db.event("viewed", patient=alarm.patient, alarm=alarm.key)

    def _flag(self, patient: Row) -> Content:
        return [badge(a.label, "red" if a.state == "Active" else "grey") for a in self._open_alarms(patient)[:1]]

    def _tile(self, patient: Row) -> Node:
        signal = read_signal(patient.signal, patient.episodes)
        lanes = {"ECG": (0, 72), "ART": (62, 56), "Pleth": (110, 38)}
        waves = (waveform(signal, w, seconds=3.5, width=236, top=top, height=h) for w, (top, h) in lanes.items())
        numbers = div(
            "numbers",
            div("ecg", span("", "HR"), signal.rate),
            div("art", span("", f"{signal.systolic}/{signal.diastolic}"), f"({mean_pressure(signal)})"),
            div("pleth", span("", "SpO2"), patient.spo2),
        )
        head = div("head", span("bed", patient.bed), span("grow", patient.name, span("muted", " ", patient.dob)))
        tile = div(
            "tile", head, div("row", drawing("Tile", (236, 150), waves), numbers), div("flag", self._flag(patient))
        )
        return tile.named(patient.bed).clickable(lambda: self._show(patient))

    def _small_tile(self, patient: Row) -> Node:
        head = div("head", span("bed", patient.bed), span("grow", patient.name))
        foot = div("row", span("ecg", patient.signal[0]), span("pleth", patient.spo2), self._flag(patient))
        tile = div("small" + " chosen" * (patient is self.patient), head, foot)
        return tile.named(patient.bed).clickable(lambda: self._show(patient))

    def _alarm_list(self) -> Node:
        def silence() -> None:
            for alarm in self._open_alarms():
                self.db.update(alarm, state="Silenced")

        def listed(name: str, alarms: list[Row]) -> Node:
            columns = {
                "Time": lambda a: a.at[-5:],
                "Bed": lambda a: self.db.patient(a.patient).bed,
                "Alarm": lambda a: span("alarm" * (a.state == "Active"), a.label),
                "State": lambda a: a.state,
            }
            return table(name, alarms, columns, on_click=self._view, empty="None.")

        ended = [a for a in self._alarms() if a.state in ("Ended", "Closed") and a.at >= time_text(hours=-4)]
        return div(
            "stack grow",
            panel("Open alarms", listed("Open", self._open_alarms()), tools=button("Silence all", silence), css="open"),
            panel("Ended, last 4 h", listed("Ended", ended), css="grow"),
        )

    def _span_tabs(self) -> Node:
        return div(
            "row",
            span("muted", "Show last"),
            tabs(_SPANS, self.span, functools.partial(setattr, self, "span"), "spans"),
        )

    def _events(self, patient: Row) -> Content:
        since = time_text(hours=-_SPANS[self.span])
        events = table(
            "Events",
            [a for a in self._alarms() if a.patient == patient.patient and a.at >= since],
            {
                "Time": lambda a: a.at,
                "Alarm": lambda a: a.label,
                "Monitor's reading": lambda a: a.reading,
                "State": lambda a: a.state,
                "Verdict": lambda a: a.verdict,
            },
            on_click=self._view,
            css=lambda a: "chosen" * (a is self.alarm),
            empty="No events in this period.",
        )
        return [
            self._span_tabs(),
            div("stack events", events),
            self._strip(self.alarm) if self.alarm else self._live(patient),
        ]

    def _paper(self, patient: Row, alarm: Row | None) -> list[Node]:
        signal = read_signal(alarm.signal, alarm.episodes) if alarm else read_signal(patient.signal, patient.episodes)
        start, nodes = (
            10 * self.strip_page if alarm else 0,
            [grid(STRIP_SIZE, 20, "#17222b"), grid(STRIP_SIZE, 100, "#2c3d4a")],
        )
        for wave, top, height in (("ECG", 0, ECG_LANE), ("Pleth", 170, 70), ("ART", 240, 120)):
            drawn = waveform(signal, wave, seconds=10, width=STRIP_SIZE[0], top=top, height=height, start=start)
            nodes += [drawn, label({"ECG": "II", "ART": "ART 0-160"}.get(wave, wave), (4, top + 13), COLORS[wave])]
        return nodes + [label(f"{start + n} s", (100 * n + 3, 356), "#8195a5", 11) for n in range(10)]

    def _live(self, patient: Row) -> Content:
        return [
            span("muted", "Live. Choose an event to see its strip."),
            drawing("Live", STRIP_SIZE, self._paper(patient, None)),
        ]

    def _strip(self, alarm: Row) -> Content:
        def turn(page: int) -> None:
            self.strip_page, self.calipers = page, None

        def measure(start: Point, end: Point) -> None:
            self.calipers = start, end

        ends = self.calipers or ()
        marks = [line((x, 0), (x, STRIP_SIZE[1]), "#ffd84d") for x, _ in ends]
        reading = f"{abs(ends[1][0] - ends[0][0]) / 100:.2f} s" if ends else "drag on the strip"
        head = div(
            "row",
            span("grow", f"{alarm.label}, {alarm.at}").named(strip_name(alarm)),
            span("muted", f"Calipers: {reading}"),
            button("Earlier", (lambda: turn(0)) if self.strip_page else None),
            span("muted", f"{self.strip_page + 1}/2"),
            button("Later", None if self.strip_page else lambda: turn(1)),
        )
        paper = self._paper(self.db.patient(alarm.patient), alarm)
        verdict = div(
            "row",
            self.form.radios("Verdict", ["True", "Artifact"]),
            button("Close alarm", lambda: self._close_alarm(alarm), "primary"),
        )
        return [head, drawing("Strip", STRIP_SIZE, paper, marks, on_drag=measure), alarm.state != "Ended" and verdict]

    def _close_alarm(self, alarm: Row) -> None:
        if not self.form["Verdict"]:
            self.notice = "Choose a verdict."
            return
        self.db.update(alarm, verdict=self.form["Verdict"], state="Closed")
        self.notice = f"{alarm.label} closed."
        if waiting := self._open_alarms():
            self._view(waiting[-1])
            self.notice += " The oldest open alarm is shown."

    def _trends(self, patient: Row) -> Content:
        hours, signal = _SPANS[self.span], read_signal(patient.signal)
        now = NOW.hour + NOW.minute / 60
        times = [-hours * n / 240 for n in range(240, -1, -1)]
        ticks = {h - now: f"{h % 24:02}:00" for h in range(-24, 24, 1 + hours // 24) if -hours <= h - now <= 0}

        def wobble(t: float) -> float:
            return math.sin(t * 7.3 + signal.phase * 9) + 0.7 * math.sin(t * 23.1) + 0.5 * math.sin(t * 41)

        def rate(t: float) -> float:
            asleep = min(1, max(0, 3.2 - abs(now + t - 3.5)))
            return float(signal.rate + (patient.sleeping_rate - signal.rate) * asleep + 1.3 * wobble(t))

        upper, lower = rate_axes(hours), Axes(TREND_SIZE, (-hours, 0), (40, 110))
        rates = trace("HR trend", (upper.at(t, rate(t)) for t in times), COLORS["ECG"])
        others = [
            trace(
                "MAP trend", (lower.at(t, mean_pressure(signal) + 1.5 * wobble(t + 2)) for t in times), COLORS["ART"]
            ),
            trace("SpO2 trend", (lower.at(t, patient.spo2 + 0.4 * wobble(t + 5)) for t in times), COLORS["Pleth"]),
        ]
        return [
            self._span_tabs(),
            span("ecg", "HR, beats/min"),
            drawing("HR", TREND_SIZE, upper.frame(ticks, range(30, 131, 10)), rates),
            div("row", span("pleth", "SpO2, %"), span("art", "MAP, mmHg")),
            drawing("SpO2 and MAP", TREND_SIZE, lower.frame(ticks, range(40, 111, 10)), others),
        ]

    def _limits(self, patient: Row) -> Content:
        form = self.form
        columns = {
            "Parameter": lambda name: name,
            "Low": lambda name: form.text(f"{name} low", size=5, caption=""),
            "High": lambda name: form.text(f"{name} high", size=5, caption=""),
            "Alarm": lambda name: form.checkbox(f"{name} on", caption="On"),
        }
        toggle = functools.partial(setattr, self, "shows_arrhythmia", not self.shows_arrhythmia)
        switches = (form.checkbox(f"{name} on", caption=name) for name in ARRHYTHMIA_ALARMS)
        return [
            div("limits", table("Limits", DEFAULT_LIMITS, columns)),
            div("row", button("Arrhythmia alarms", toggle), self.shows_arrhythmia and switches),
            div(
                "row",
                button("Apply", lambda: self._apply(patient), "primary"),
                span("muted", "Edits are lost unless applied."),
            ),
            drawing("Live", STRIP_SIZE, self._paper(patient, None)),
        ]

    def _apply(self, patient: Row) -> None:
        changes = []
        for limit in self.db.rows("limits", patient=patient.patient):
            low, high = (self.form.number(f"{limit.parameter} {end}") for end in ("low", "high"))
            if limit.low is not None and (low is None or high is None or not 0 <= low < high <= 300):
                self.notice = f"Not applied. {limit.parameter} needs a low limit under its high limit, within 0 to 300."
                return
            changes.append((limit, {"low": low, "high": high, "on": bool(self.form[f"{limit.parameter} on"])}))
        for limit, fields in changes:
            self.db.update(limit, **fields)
        self.notice = f"Limits applied to bed {patient.bed}."
