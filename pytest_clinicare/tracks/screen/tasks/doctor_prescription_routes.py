"""Holds the steps that the scripted routes of the prescribing tasks share."""

from __future__ import annotations

from ..ui.pilot import Pilot

OPEN = "In the schedule, open the patient with that name and date of birth."


def read_document(ui: Pilot, title: str, *, older: bool = False) -> str:
    """Return the text of the newest document with this title, or empty text if the chart has none."""
    ui.click("Documents")
    ui.tick("Include older", older)
    if not ui.has(title):
        return ""
    ui.click(title, first=True)
    return ui.text("Scan")


def accept_and_sign(ui: Pilot, *, dose: float | None = None, frequency: str = "", days: float | None = None) -> None:
    """Finish the order whose dialog is open. What is not given keeps its default."""
    for name, value in (("Dose", dose), ("Days", days)):
        if value is not None and value != ui.number(name):
            ui.fill(name, value)
    if frequency:
        ui.choose("Frequency", frequency)
    ui.click("Accept")
    ui.click("Sign")
    ui.override_alerts()


def find_drug(ui: Pilot, drug: str) -> None:
    ui.fill("Drug", drug[:5], enter=True)
    ui.click(drug)
