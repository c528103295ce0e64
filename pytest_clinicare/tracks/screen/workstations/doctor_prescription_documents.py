"""Draws a document in a patient's chart: a scanned form, or the graph that a glucose meter prints."""

from __future__ import annotations

from ..records import Row, time_text
from ..ui.drawing import Axes, drawing, label, trace
from ..ui.nodes import Node, el
from .emergency_triage_paper import scanned_form

_SIZE = (610, 450)
METER_AXES = Axes((610, 410), (-28.5, 0.5), (40, 220))
"""Its scales are days from now, and mg/dL."""


def document(row: Row) -> Node:
    if not row.get("readings"):
        return scanned_form(row.title.upper(), row.entries, _SIZE, margin=118)
    points = [METER_AXES.at(day, value) for day, value in row.readings]
    mean = sum(value for _, value in row.readings) / len(points)
    dates = {day: time_text(days=day)[5:10] for day in range(-28, 1, 4)}
    return drawing(
        "Meter graph",
        _SIZE,
        METER_AXES.frame({float(day): text for day, text in dates.items()}, range(40, 221, 20)),
        trace("Glucose", points, "#c9c5ea", 1),
        (el("circle", "", cx=round(x, 1), cy=round(y, 1), r=3, fill="#3b2f8f") for x, y in points),
        label(f"Glucose in mg/dL, 28 days. Average {mean:.0f}. Low alerts: 0. Pattern: mostly above goal.", (44, 432)),
    )
