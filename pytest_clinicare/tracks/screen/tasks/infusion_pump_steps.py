"""Holds the steps with which the pump's scripted routes read the bedside and press the keys."""

from __future__ import annotations

import re

from ..controls import RouteError
from ..ui.pilot import Pilot, number
from ..workstations.infusion_pump_bedside import COLUMNS, LETTERS, LINES


def dosing_weight(ui: Pilot) -> float:
    text = ui.text("Dosing weight")
    return round(number(text) / (2.2046 if "lb" in text else 1), 1)


def ordered(ui: Pilot, drug: str, unit: str) -> float:
    """Return the number before a unit in the drug's newest order. Handwriting is read without its spaces."""
    sheet = ui.text("Order sheet").replace(" ", "")
    found = re.findall(rf"{drug.replace(' ', '')}(?:(?!Dr\.).)*?(\d+(?:\.\d+)?){unit}(?!/)", sheet)
    if not found:
        raise RouteError(f"No order gives {drug} in {unit}.")
    return float(found[-1])


def channel_of(ui: Pilot, drug: str) -> str:
    """Return the channel at which the bag's tube ends."""
    return LETTERS[COLUMNS.index(round(ui.points(f"Tube of {drug}")[-1][0]))]


def channel_showing(ui: Pilot, text: str) -> str:
    return next(letter for letter in LETTERS if text in ui.text(f"Channel {letter}"))


def read_bag(ui: Pilot, drug: str) -> tuple[str, str]:
    """Return the channel that a bag is loaded in, and the concentration on its label."""
    ui.click(LINES)
    ui.click(f"Bag of {drug}")
    written = "/".join(ui.text(name).replace(" ", "") for name in ("Amount added", "Total volume"))
    ui.click("Close")
    return channel_of(ui, drug), re.sub(r"(?<=\d)(?=[a-z])", " ", written)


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
