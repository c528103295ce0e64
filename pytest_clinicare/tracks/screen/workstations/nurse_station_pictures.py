"""Draws the nurse station's pictures: scanned paper forms, telemetry strips and the trend of vital signs."""

from __future__ import annotations

import random
from collections.abc import Sequence
from datetime import datetime

from ..records import NOW, Row
from ..ui.drawing import Axes, drawing, grid, label, line, trace
from ..ui.nodes import Content, Node, Point, el
from .ecg_workstation_signal import STEP_MS, Heart, signal

STRIP_MS_PER_PIXEL = 8
_PAGE, _STRIP, _TREND = (640, 560), (1000, 150), (1080, 200)
_PRINT, _PEN = "#33332f", "#27378a"


def _written(text: str, at: Point) -> Node:
    rng = random.Random(f"{text}{at}")
    turns, lifts = (" ".join(f"{rng.uniform(-most, most):.1f}" for _ in text) for most in (9, 0.6))
    place = f"translate({at[0]} {at[1]}) skewX(-14) rotate({rng.uniform(-1.5, 1.5):.1f})"
    return el("text", "", text, rotate=turns, dy=lifts, transform=place, fill=_PEN, font_size=15, letter_spacing=0.4)


def scanned_form(scan: Row, patient: Row) -> Node:
    """Return a paper form with a table. Its cells are printed if a column is circled, and else written by hand."""
    width, bottom = 580 / len(scan.columns), 150 + 36 * len(scan.lines)
    parts: list[Content] = [
        label(scan.title.upper(), (30, 48), _PRINT, 17),
        el("rect", "", x=410, y=22, width=200, height=58, rx=5, fill="#fff", stroke="#999"),
        (
            label(text, (420, 40 + 16 * n), _PRINT)
            for n, text in enumerate(scan.sticker or (patient.name, patient.dob, patient.patient))
        ),
        label(scan.legend, (30, 102), _PRINT),
        (line((30, y), (610, y), "#777") for y in range(114, bottom + 1, 36)),
        (line((30 + n * width, 114), (30 + n * width, bottom), "#777") for n in range(len(scan.columns) + 1)),
        label("Signed and dated", (30, bottom + 52), _PRINT),
        line((140, bottom + 56), (500, bottom + 56), "#777"),
        _written(scan.signed, (156, bottom + 50)).named("Signed"),
    ]
    for n, heading in enumerate(scan.columns):
        parts.append(label(heading, (round(40 + n * width), 137), _PRINT, 13).named(f"Column {n}"))
        if heading == scan.circled:
            ring = {"cx": round(68 + n * width), "cy": 132, "rx": 48, "ry": 15}
            parts.append(el("ellipse", "", **ring, fill="none", stroke=_PEN, stroke_width=1.4).named("Circle"))
    for row, cells in enumerate(scan.lines):
        places = [(text, (round(38 + n * width), 174 + 36 * row)) for n, text in enumerate(cells)]
        texts = (label(text, at, _PRINT, 13) if scan.circled else _written(text, at) for text, at in places)
        parts.append(el("g", "line", texts))
    return drawing("Scan", _PAGE, el("g", "", parts, transform="rotate(-0.6 320 280)"), css="scan")


def telemetry_strip(strip: Row) -> Node:
    """Return eight seconds of one lead at 25 mm/s, with a mark for each second."""
    values = signal(Heart(**strip.heart), strip.lead)[: _STRIP[0] * STRIP_MS_PER_PIXEL // STEP_MS]
    points = ((n * STEP_MS / STRIP_MS_PER_PIXEL, 85 - 60 * value) for n, value in enumerate(values))
    marks = (
        (line((125 * n, 0), (125 * n, 12), "#222", 2), label(f"{n} s", (125 * n + 5, 13), size=11)) for n in range(8)
    )
    ruled = grid(_STRIP, 5, "#f7d5d5", 0.6), grid(_STRIP, 25, "#e7a3a3", 0.9)
    return drawing("Strip", _STRIP, ruled, marks, trace("Rhythm", points, "#111", 1.2), css="strip")


def vitals_trend(vitals: Sequence[Row]) -> Node:
    axes = Axes(_TREND, (-36, 0), (40, 160))
    parts: list[Content] = [axes.frame({h: f"{h} h" if h else "Now" for h in range(-36, 1, 6)}, range(40, 161, 20))]
    for n, (name, colour) in enumerate({"systolic": "#b3261e", "diastolic": "#c77700", "pulse": "#19756f"}.items()):
        points = [axes.at((datetime.fromisoformat(v.at) - NOW).total_seconds() / 3600, v.get(name)) for v in vitals]
        dots = [el("circle", "", cx=round(x), cy=round(y), r=3, fill=colour) for x, y in points]
        parts += [trace(name, points, colour), dots, label(name.title(), (54, 24 + 15 * n), colour)]
    return drawing("Trend", _TREND, parts)
