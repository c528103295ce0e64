"""Draws a document in a patient's chart: a scanned form, or the graph that a home meter or cuff prints."""

from __future__ import annotations

from ..records import Row, time_text
from ..ui.drawing import Axes, drawing, label, trace
from ..ui.nodes import Node, Point, el
from ..ui.paper import scanned_form

_SIZE, _INK = (610, 450), "#3b2f8f"
METER_AXES = Axes((610, 410), (-28.5, 0.5), (40, 220))
"""Its scales are days from now, and mg/dL."""
CUFF_AXES = Axes((610, 410), (-28.5, 0.5), (110, 170))
"""Its scales are days from now, and mmHg."""


def document(row: Row) -> Node:
    if row.get("readings"):
        return _meter_graph(row)
    if row.get("users"):
        return _cuff_graph(row)
    return scanned_form(row.title.upper(), row.entries, (610, 310), margin=118)


def _meter_graph(row: Row) -> Node:
    points = [METER_AXES.at(day, value) for day, value in row.readings]
    mean = sum(value for _, value in row.readings) / len(points)
    return drawing(
        "Meter graph",
        _SIZE,
        METER_AXES.frame(_dates(), range(40, 221, 20)),
        trace("Glucose", points, "#c9c5ea", 1),
        map(_dot, points),
        (_square(METER_AXES.at(day, value)) for day, value in row.controls),
        label(f"Glucose in mg/dL, 28 days. Average {mean:.0f}. Low alerts: 0. Pattern: mostly above goal.", (44, 424)),
        _legend("Blood", "Control solution"),
    )


def _cuff_graph(row: Row) -> Node:
    first, second = ([CUFF_AXES.at(day, value) for day, value in readings] for readings in row.users)
    return drawing(
        "Cuff graph",
        _SIZE,
        CUFF_AXES.frame(_dates(), range(110, 171, 10)),
        trace("User 1", first, "#a9a3dc", 1),
        trace("User 2", second, "#a9a3dc", 1),
        map(_dot, first),
        map(_square, second),
        label("Systolic pressure in mmHg, 28 days.", (44, 424)),
        _legend("User 1", "User 2"),
    )


def _dates() -> dict[float, str]:
    return {day: time_text(days=day)[5:10] for day in range(-28, 1, 2)}


def _dot(at: Point) -> Node:
    return el("circle", "", cx=round(at[0], 1), cy=round(at[1], 1), r=3, fill=_INK)


def _square(at: Point) -> Node:
    return el("rect", "", x=round(at[0] - 4), y=round(at[1] - 4), width=8, height=8, fill="#fff", stroke=_INK)


def _legend(dots: str, squares: str) -> list[Node]:
    return [_dot((48, 439)), label(dots, (58, 443)), _square((128, 439)), label(squares, (138, 443))]
