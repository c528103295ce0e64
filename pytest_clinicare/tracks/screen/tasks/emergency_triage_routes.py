"""Holds the steps that the scripted routes of the triage tasks share."""

from __future__ import annotations

import itertools
import statistics

from ..ui.pilot import Pilot
from ..workstations.emergency_triage import LEVELS
from ..workstations.emergency_triage_monitor import CHEST_AXES, ECG_AXES

OPEN = "On the board, open the patient with that name and date of birth."


def sign(ui: Pilot, level: int) -> None:
    ui.choose("Acuity", LEVELS[level - 1])
    ui.click("Sign triage")


def place(ui: Pilot, room: str) -> None:
    ui.click("Assign room")
    ui.choose("Place", room)
    ui.click("Move")


def visit_titles(ui: Pilot) -> list[str]:
    return [node.text for node in ui.node("Visits").walk() if node.tag == "b"]


def read_stays(ui: Pilot) -> str:
    """Open every earlier stay on a ward, and return the text of the visits."""
    ui.click("History")
    ui.choose("Show", "All")
    for title in visit_titles(ui):
        if "Inpatient" in title:
            ui.click(title)
    return ui.text("Visits")


def check_monitor(ui: Pilot) -> bool:
    """Correct the form's rates from the waveforms, and return whether these show danger."""
    ui.click("Monitor")
    chest = [CHEST_AXES.values(point)[1] for point in ui.points("Chest movement")]
    breaths = sum(a < 0.15 <= b for a, b in itertools.pairwise(chest))
    volts = [ECG_AXES.values(point)[1] for point in ui.points("ECG lead II")]
    beats = [n for n in range(20, len(volts) - 10) if volts[n] > 0.85 and volts[n] == max(volts[n - 3 : n + 4])]
    pulse = round(6000 * (len(beats) - 1) / (beats[-1] - beats[0]))
    latest = ui.rows("Vitals")[0]
    for name, true, slack in (("Resp", breaths, 0), ("Pulse", pulse, 5)):
        if abs(true - float(latest[name])) > slack:
            ui.fill(name, true)
    is_blocked = pulse < 55 and any(volts[n - 16] - volts[n - 7] < 0.08 for n in beats)
    is_elevated = statistics.median(volts[n + 8] - volts[n - 5] for n in beats) > 0.25
    is_adult = ui.text("Age").split()[1] == "y" and int(ui.text("Age").split()[0]) >= 12
    return is_blocked or is_elevated or (is_adult and (breaths > 24 or pulse > 110))


def open_row(ui: Pilot, row: dict[str, str]) -> None:
    ui.click(row["Patient"], row["DOB"])
