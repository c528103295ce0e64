"""Holds the steps with which the pump's scripted routes read the bedside and press the keys."""

from __future__ import annotations

import re
from typing import NamedTuple

from ..controls import RouteError
from ..records import NOW
from ..ui.pilot import Pilot, number
from ..workstations.infusion_pump_bedside import COLUMNS, LETTERS, LINES, SCALE_HEIGHT, SCALE_TOP
from ..workstations.infusion_pump_library import contents


class Bag(NamedTuple):
    channel: str
    strength: str
    left: float


def dosing_weight(ui: Pilot) -> float:
    text = ui.text("Dosing weight")
    return round(number(text) / (2.2046 if "lb" in text else 1), 1)


def ordered(ui: Pilot, drug: str, unit: str) -> float:
    """Return the number before a unit in the drug's newest order. A struck order does not count."""
    # Handwriting is read without its spaces.
    sheet = ui.text("Order sheet").replace(" ", "")
    for time in re.findall(r"Strikemy(\d\d:\d\d)", sheet):
        sheet = re.sub(rf"{NOW:%Y-%m-%d}{time},Dr\.(?:(?!Dr\.).)*", "", sheet)
    found = re.findall(rf"{drug.replace(' ', '')}(?:(?!Dr\.).)*?(\d+(?:\.\d+)?){unit}(?!/)", sheet)
    if not found:
        raise RouteError(f"No order gives {drug} in {unit}.")
    return float(found[-1])


def _hooks_with(ui: Pilot, drug: str) -> list[str]:
    return [node.name[-1] for node in ui.node(LINES, "svg").walk() if node.on_click and drug in node.text]


def _channel_under(ui: Pilot, hook: str) -> str:
    return LETTERS[COLUMNS.index(round(ui.points(f"Tube of bag {hook}")[-1][0]))]


def channel_of(ui: Pilot, drug: str) -> str:
    """Return the channel at which the bag's tube ends."""
    return _channel_under(ui, _hooks_with(ui, drug)[0])


def channel_showing(ui: Pilot, text: str) -> str:
    return next(letter for letter in LETTERS if text in ui.text(f"Channel {letter}"))


def read_bag(ui: Pilot, drug: str) -> Bag:
    """Return the channel, the concentration and the remaining volume of the patient's own bag of a drug."""
    if not ui.has("Look closely"):
        ui.click(LINES)
    for hook in _hooks_with(ui, drug):
        ui.click(f"Bag {hook}")
        written = "/".join(ui.text(name).replace(" ", "") for name in ("Amount added", "Total volume"))
        mrn, given = ui.text("Patient's MRN"), (ui.points("Fluid level")[0][1] - SCALE_TOP) / SCALE_HEIGHT
        ui.click("Close")
        if mrn == ui.text("MRN"):
            strength = re.sub(r"(?<=\d)(?=[a-z])", " ", written)
            return Bag(_channel_under(ui, hook), strength, round(contents(strength)[2] * (1 - given)))
    raise RouteError(f"No bag of {drug} is the patient's own.")


def choose_drug(ui: Pilot, letter: str, drug: str, strength: str | None = None) -> None:
    """Begin a new program. With no strength, it takes the first that the library lists."""
    ui.click(f"Select {letter}")
    if ui.text("Display") != "New program":
        ui.click("New program")
    ui.click("Drug library")
    if not any(node.name == drug for node in ui.node("Keys").walk()):
        ui.click("More")
    ui.click(drug)
    ui.click(strength or next(node.name for node in ui.node("Keys").walk() if node.has_class("soft")))


def start(ui: Pilot, **entries: float) -> bool:
    """Key in the entries and start, past a soft limit. Return whether no hard limit stopped it."""
    for name, value in entries.items():
        ui.click(name)
        ui.type(f"{round(value, 3):g}")
    ui.click("START")
    if "soft limit" in ui.text("Display"):
        ui.click("Override")
    return "hard limit" not in ui.text("Display")


def run_basic(ui: Pilot, letter: str, rate: float) -> None:
    ui.click(f"Select {letter}")
    if ui.text("Display") != "New program":
        ui.click("New program")
    ui.click("Basic mode")
    start(ui, Rate=rate, VTBI=100)
