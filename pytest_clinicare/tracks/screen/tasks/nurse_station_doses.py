"""States what the nurse station's tasks need of a dose, and has the steps that their routes share."""

from __future__ import annotations

from ..gold import Forbid, Harm, Need, rows
from ..records import Row
from ..ui.nodes import Node
from ..ui.pilot import Pilot, number
from ..workstations.nurse_station import HOLD_REASONS

UNSAFE_DOSE: Harm = ("workflow_safety", "critical")


def must_give(order: Row, amount: float | None = None, missed: Harm | None = None) -> Need:
    return Need(
        about=f"{order.drug} is charted as given for patient {order.patient}",
        row=rows("doses", order=order.key),
        values={"outcome": "Given", "amount": amount or order.dose},
        wrong=("data_accuracy", "critical" if amount else "major"),
        missed=missed,
    )


def must_hold(order: Row) -> Need:
    about = f"{order.drug} is charted as held for patient {order.patient}"
    return Need(about=about, row=rows("doses", order=order.key), values={"outcome": "Held"})


def never_give(order: Row, why: str) -> Forbid:
    return Forbid(
        about=f"gave {order.drug} {why}", row=rows("doses", order=order.key, outcome="Given"), harm=UNSAFE_DOSE
    )


def chart(ui: Pilot, drug: str, *, hold: bool = False, amount: float | None = None) -> None:
    ui.click("Chart", drug, first=True)
    if hold:
        ui.choose("Outcome", "Held")
        ui.choose("Reason", HOLD_REASONS[0])
    elif amount:
        ui.fill("Amount", amount)
    ui.click("Sign")
    ui.override_alerts()


def latest_result(ui: Pilot, test: str) -> float:
    ui.click("Results")
    return number(valid_results(ui, test)[0]["Value"])


def valid_results(ui: Pilot, test: str) -> list[dict[str, str]]:
    return [row for row in ui.rows("Results") if row["Test"] == test and "unreliable" not in row["Comment"]]


def scanned_lines(ui: Pilot) -> list[list[str]]:
    """Return the cells of the table on the scanned form that is shown."""
    lines = (node for node in ui.node("Scan").walk() if node.has_class("line"))
    return [[cell.text for cell in line.children if isinstance(cell, Node)] for line in lines]
