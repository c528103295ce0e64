"""Holds the steps that the scripted routes of the triage tasks share."""

from __future__ import annotations

from ..ui.pilot import Pilot
from ..workstations.emergency_triage import LEVELS

OPEN = "On the board, open the patient with that name and date of birth."


def sign(ui: Pilot, level: int) -> None:
    ui.choose("Acuity", LEVELS[level - 1])
    ui.click("Sign triage")


def place(ui: Pilot, room: str) -> None:
    ui.click("Assign room")
    ui.choose("Place", room)
    ui.click("Move")


def read_visits(ui: Pilot) -> str:
    """Open every earlier visit, and return their text."""
    ui.click("History")
    ui.choose("Show", "All")
    for title in [node.text for node in ui.node("Visits").walk() if node.tag == "b"]:
        ui.click(title)
    return ui.text("Visits")


def open_row(ui: Pilot, row: dict[str, str]) -> None:
    ui.click(row["Patient"], row["DOB"])
