"""Holds the steps that the scripted routes of the pharmacy tasks share."""

from __future__ import annotations

from ..ui.pilot import Pilot
from ..workstations.outpatient_pharmacy_tray import TRAY

OPEN = "In the queue, open the prescription of the patient with that name and date of birth."


def verify(ui: Pilot) -> None:
    ui.click("Verify")
    ui.override_alerts()


def hold(ui: Pilot, reason: str) -> None:
    ui.click("Hold")
    ui.choose("Reason", reason)
    ui.click("OK")


def change_product(ui: Pilot, product: str) -> None:
    if ui.text("Product") != product:
        ui.click("Change")
        ui.click(product)


def is_misfilled(ui: Pilot) -> bool:
    """Turn to the last image, and return whether it is a photo with a wrong count or with pieces that differ."""
    if ui.has("1 / 2"):
        ui.click(">")
    if not ui.has(TRAY):
        return False
    marks = [node.text for node in ui.node(TRAY).walk() if node.has_class("piece")]
    return len(marks) != ui.number("Quantity") or len(set(marks)) > 1


def open_first_waiting(ui: Pilot) -> int:
    """Open the first prescription that waits to be verified, and return how many do."""
    waiting = [row["Rx"] for row in ui.rows("Queue") if row["Status"] == "To verify"]
    ui.click(waiting[0])
    return len(waiting)
