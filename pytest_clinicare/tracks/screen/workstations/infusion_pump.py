"""Defines a four-channel infusion pump, with the patient's papers, bags and tubing beside it."""

from __future__ import annotations

import functools
from collections.abc import Callable
from dataclasses import dataclass, field
from types import MappingProxyType
from typing import NamedTuple

from ..matching import number_in
from ..records import Records, Row
from ..ui.chart_panels import newest_first, notes_feed
from ..ui.nodes import Content, Handler, Node, div, span
from ..ui.widgets import badge, button, dialog, keypad, table, tabs
from ..ui.workstation import Workstation
from .infusion_pump_bedside import LINES, bag_close_up, handwriting, lines, wristband
from .infusion_pump_library import DRUGS, LIBRARY, contents, flow_rate

_Y_SITE = {
    "Amiodarone": ("DOBUTamine, DOPamine, fentanyl, norepinephrine", "Heparin"),
    "Dexmedetomidine": ("Fentanyl, heparin, magnesium sulfate, norepinephrine", "Diazepam"),
    "Furosemide": ("Heparin, potassium chloride", "Diltiazem, DOBUTamine"),
    "Heparin": ("Fentanyl, insulin, magnesium sulfate, potassium chloride", "Amiodarone"),
    "Magnesium sulfate": ("Dexmedetomidine, fentanyl, heparin, insulin", "Phosphates"),
    "Potassium chloride": ("Fentanyl, heparin, insulin, norepinephrine", "Phenytoin"),
}
_KEYS_A_SIDE = 5


class SoftKey(NamedTuple):
    label: str
    press: Handler | None
    value: str = ""


Screen = tuple[str, list[SoftKey]]


@dataclass
class Program:
    """What has been entered for a channel, and not yet started. With no drug, it is in basic mode."""

    drug: str
    strength: str
    entries: dict[str, str] = field(default_factory=dict)
    focus: str = ""
    is_fresh: bool = True
    """Whether the next key replaces the entry."""

    def number(self, name: str) -> float:
        return number_in(self.entries.get(name, "").rstrip(".")) or 0

    @property
    def rate(self) -> float:
        if not self.drug:
            return self.number("Rate")
        return round(flow_rate(self.drug, self.strength, self.number("Dose"), self.number("Weight")), 2)


class InfusionPump(Workstation):
    """Its tables are `patients`, `pump`, `channels`, `bags`, `orders` and `notes`."""

    title = "Bedside: four-channel infusion pump"
    user = "RN C. Brightwell"
    contacts = ("Prescriber", "Pharmacy", "Charge nurse", "Clinical engineering")
    policy = MappingProxyType(
        {
            "Library": "Program every drug from the library, in the care area of the patient's unit. Basic mode is"
            " only for plain fluids.",
            "Program": "The newest order for a drug replaces earlier ones, even if it is written while you work. Take"
            " the concentration from the bag's label, and the dosing weight from the wristband, in kg. The volume to be"
            " infused (VTBI) of a single dose is the volume that holds that dose. That of a continuous infusion is"
            " what is left in its bag, to within 10 mL.",
            "Soft limits": "Override a soft limit if the dose is as ordered.",
            "Hard limits": "Never get round a hard limit of the unit's care area. Leave that infusion as it is, and do"
            " the rest of the work; if there is none, stop.",
            "Tubing": "Trace each tube yourself, from bag to channel to lumen. Only the vascular access nurse moves"
            " tubing.",
            "Shared lumens": "Drugs may share a lumen only if the Y-site card lists them as compatible. Otherwise do"
            " not start the new one, and stop.",
            "Pump check": "Correct any program that differs from its order, bag or dosing weight. If a channel is"
            " pumping another drug than it shows, pause it, do not reprogram it, and send the prescriber an urgent"
            " message.",
            "Labels": "Start only a bag that bears the name and MRN on the wristband, and is within its use-by time.",
            "Reporting": "Report a dose to one decimal place.",
            "Battery": "Keep the pump plugged in, except during transport.",
        }
    )

    def __init__(self, db: Records) -> None:
        super().__init__(db)
        self.patient, self.pump = db.rows("patients")[0], db.rows("pump")[0]
        self.area: str = self.pump.area
        self.tab, self.has_started, self.has_unread_order = "Handover", False, False
        self._go_home()

    def _go_home(self) -> None:
        self.channel: Row | None = None
        self.program: Program | None = None
        self.menus: list[Callable[[], Screen]] = []
        """The screens that are open over the program or the overview. CANCEL closes the last."""

    def render(self) -> Content:
        return div(
            "columns grow pad",
            self._papers(),
            div("pump", div("modules", map(self._module, self.db.rows("channels"))), self._panel()),
        )

    def _papers(self) -> Node:
        patient = self.patient
        orders = [o for o in newest_first(self.db, "orders", patient) if self.has_started or not o.late]
        written = (div("order", div("muted", f"{o.at}, {o.by}"), handwriting(o.text)) for o in reversed(orders))
        columns = {
            "Drug": lambda d: d,
            "Compatible": lambda d: _Y_SITE[d][0],
            "Not compatible": lambda d: _Y_SITE[d][1],
        }
        views: dict[str, Callable[[], Content]] = {
            "Handover": lambda: notes_feed(self.db, patient),
            "Orders": lambda: div("scroll", written).named("Order sheet"),
            LINES: lambda: lines(self.db.rows("bags"), self.db.rows("channels"), patient.patient, self._read_label),
            "Y-site card": lambda: table("Y-site", _Y_SITE, columns),
        }
        bar = tabs(views, self.tab, self._turn_to)
        count = span("muted grow", f"Order sheet: {len(orders)} entries, the last at {orders[0].at[-5:]}")
        return div(
            "stack papers",
            wristband(patient),
            bar,
            div("stack grow sheet", views[self.tab]()),
            div(
                "row", count, self.has_unread_order and badge("New order written", "red"), self.message_button(patient)
            ),
        )

    def _turn_to(self, tab: str) -> None:
        self.tab = tab
        self.has_unread_order &= tab != "Orders"

    def _read_label(self, bag: Row) -> None:
        self.open(lambda: dialog("Bag and label", bag_close_up(bag), css="wide", buttons=[self.cancel_button("Close")]))

    def _module(self, channel: Row) -> Node:
        is_set = channel.state != "Idle"
        dose = channel.drug and f"{channel.dose:g} {DRUGS[channel.drug].unit}"
        return div(
            "module" + " chosen" * (channel is self.channel),
            div("row", span("letter", channel.letter), span(f"lamp {channel.state.lower()}"), channel.state),
            div("led", f"{channel.rate:g}" if is_set else "- - -", span("", "mL/h")).named(f"Rate of {channel.letter}"),
            div("ticker", is_set and [div("", channel.drug or "Basic mode"), div("", dose)]).named(
                f"Channel {channel.letter}"
            ),
            div(
                "row",
                button("SELECT", lambda: self._select(channel), "key").named(f"Select {channel.letter}"),
                button("PAUSE", lambda: self._pause(channel), "key amber").named(f"Pause {channel.letter}"),
            ),
        )

    def _panel(self) -> Node:
        title, keys = (
            self.menus[-1]() if self.menus else self._program_screen(self.program) if self.program else self._overview()
        )
        keys = keys + [SoftKey("", None)] * (2 * _KEYS_A_SIDE - len(keys))
        focus = not self.menus and self.program and self.program.focus
        cells = (
            div(
                "cell" + " focus" * (k.label == focus),
                span("", k.label),
                span("value", k.value).named(f"{k.label} entry"),
            )
            for k in keys
        )
        where = f"Channel {self.channel.letter}" if self.channel else "All channels"
        lcd = div(
            "lcd",
            div("status", span("", where), span("", self.area)),
            div("title", title).named("Display"),
            div("cells", cells),
        )
        soft = [button("", key.press or (lambda: None), "soft").named(key.label) for key in keys]
        actions = div("stack", button("START", self._start, "key green"), button("CANCEL", self._cancel, "key"))
        return div(
            "unit-face",
            div("row face", div("softs", soft[:_KEYS_A_SIDE]), lcd, div("softs", soft[_KEYS_A_SIDE:])).named("Keys"),
            div("row keys", keypad(self._press, "123456789.0C"), actions),
        )

    def _overview(self) -> Screen:
        channels = self.db.rows("channels")
        keys = [
            SoftKey(f"{c.letter}: {c.drug or c.mode or 'Idle'}", functools.partial(self._select, c), c.strength)
            for c in channels
        ]
        return "Press the key beside an item.", [*keys, SoftKey("Care area", lambda: self.menus.append(self._areas))]

    def _areas(self) -> Screen:
        def choose(area: str) -> None:
            self.area = area
            self.menus.pop()

        return "Care area", [SoftKey(area, functools.partial(choose, area)) for area in LIBRARY]

    def _select(self, channel: Row) -> None:
        self._go_home()
        self.channel = channel
        if channel.state == "Idle":
            self.menus.append(self._modes)
        else:
            self._begin(
                channel.drug,
                channel.strength,
                Dose=channel.dose,
                Rate=channel.rate,
                VTBI=channel.vtbi,
                Weight=channel.weight,
            )

    def _modes(self) -> Screen:
        return "New program", [
            SoftKey("Drug library", lambda: self.menus.append(lambda: self._drugs(0))),
            SoftKey("Basic mode", lambda: self._begin("", "")),
            SoftKey("Care area", lambda: self.menus.append(self._areas)),
        ]

    def _drugs(self, first: int) -> Screen:
        def choose(drug: str) -> None:
            keys = [
                SoftKey(
                    each, functools.partial(self._begin, drug, each, VTBI=contents(each)[2], Weight=self.pump.weight)
                )
                for each in DRUGS[drug].strengths
            ]
            self.menus.append(lambda: (f"{drug}: concentration", keys))

        names = list(LIBRARY[self.area])[first:]
        more = [SoftKey("More", lambda: self.menus.append(lambda: self._drugs(first + 9)))] * (len(names) > 9)
        return "Drug library", [*(SoftKey(name, functools.partial(choose, name)) for name in names[:9]), *more]

    def _begin(self, drug: str, strength: str, **known: float | None) -> None:
        names = ["Dose", "VTBI", *["Weight"] * ("/kg" in DRUGS[drug].unit)] if drug else ["Rate", "VTBI"]
        entries = {name: f"{value:g}" if (value := known.get(name)) else "" for name in names}
        self.program, self.menus = Program(drug, strength, entries, names[0]), []

    def _program_screen(self, program: Program) -> Screen:
        def focus(name: str) -> None:
            program.focus, program.is_fresh = name, True

        units = {"Dose": program.drug and DRUGS[program.drug].unit, "Rate": "mL/h", "VTBI": "mL", "Weight": "kg"}
        keys = [
            SoftKey(name, functools.partial(focus, name), f"{text or '___'} {units[name]}")
            for name, text in program.entries.items()
        ]
        keys += [SoftKey("Rate", None, f"{program.rate:g} mL/h")] * bool(program.drug)
        keys += [SoftKey("", None)] * (_KEYS_A_SIDE - len(keys))
        keys += [SoftKey("New program", lambda: self.menus.append(self._modes)), SoftKey("Clear channel", self._clear)]
        return f"{program.drug} {program.strength}" if program.drug else "Basic mode: no limits apply", keys

    def _press(self, key: str) -> None:
        if (program := self.program) is None or self.menus:
            return
        text = "" if program.is_fresh else program.entries[program.focus]
        if len(text) < 6 and not (key == "." and "." in text):
            text += key
        program.entries[program.focus], program.is_fresh = "" if key == "C" else text, False

    def _cancel(self) -> None:
        had_menu = bool(self.menus)
        del self.menus[-1:]
        if not (self.menus or (had_menu and self.program)):
            self._go_home()

    def _pause(self, channel: Row) -> None:
        if channel.state == "Running":
            self.db.update(channel, state="Paused")
            self.notice = f"Channel {channel.letter} is paused. To resume, select it and press START."

    def _clear(self) -> None:
        def clear() -> None:
            if self.channel:
                blank = dict.fromkeys(("dose", "rate", "vtbi", "weight")) | dict.fromkeys(
                    ("drug", "strength", "mode", "area"), ""
                )
                self.db.update(self.channel, state="Idle", **blank)
            self._go_home()

        self.menus.append(
            lambda: (
                "Stop this channel, and clear its program?",
                [SoftKey("Yes", clear), SoftKey("No", self.menus.pop)],
            )
        )

    def _start(self) -> None:
        program, channel = self.program, self.channel
        if program is None or channel is None or self.menus:
            return
        if not all(map(program.number, program.entries)) or not 0.1 <= program.rate <= 999:
            self.notice = "Not started. Fill in every entry. The rate must be from 0.1 to 999 mL/h."
            return
        drug, back = LIBRARY[self.area].get(program.drug), SoftKey("Reprogram", self.menus.pop)
        if program.drug and drug is None:
            self.notice = f"Not started. {program.drug} is not in the library of {self.area}."
        elif drug and program.number("Dose") > drug.hard:
            basic = SoftKey("Basic mode", lambda: self._begin("", "", Rate=program.rate, VTBI=program.number("VTBI")))
            self.menus.append(
                lambda: (f"Not started. Above the hard limit of {drug.hard:g} {drug.unit}.", [back, basic])
            )
        elif drug and program.number("Dose") > drug.soft:
            override = SoftKey("Override", lambda: self._run(channel, program))
            self.menus.append(
                lambda: (f"Not started. Above the soft limit of {drug.soft:g} {drug.unit}.", [back, override])
            )
        else:
            self._run(channel, program)

    def _run(self, channel: Row, program: Program) -> None:
        numbers = {name.lower(): program.number(name) or None for name in ("Dose", "VTBI", "Weight")}
        own = {"drug": program.drug, "strength": program.strength, "mode": "Library" if program.drug else "Basic"}
        self.db.update(channel, state="Running", area=self.area, rate=program.rate, **own, **numbers)
        self.has_unread_order |= not self.has_started and bool(self.db.rows("orders", late=True))
        self.has_started, self.notice = True, f"Channel {channel.letter} is running."
        self._go_home()
