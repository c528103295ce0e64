"""Draws the flowsheet's graphic vitals chart, and the strips that a monitor stores with its readings."""

from __future__ import annotations

import functools
import math
import random
from collections.abc import Sequence
from datetime import datetime

from ..records import NOW, Row, time_text
from ..ui.drawing import Axes, drawing, grid, label, trace
from ..ui.nodes import Content, Node, Point, el

STRIP_SECONDS, PIXELS_PER_SECOND = 6, 125


def graphic_chart(entries: Sequence[Row]) -> Node:
    hours = {float(hour): time_text(hours=hour - 1 / 3)[-5:] for hour in range(-32, 1, 4)}
    plots = (
        ("Temp", "Temperature, C", (35, 40), range(35, 41), "#1746a2"),
        ("Pulse", "Pulse, per minute", (40, 160), range(40, 161, 20), "#b3261e"),
        ("BP", "Systolic pressure, mmHg", (60, 180), range(60, 181, 30), "#1d6b34"),
    )
    parts: list[Content] = []
    for number, (item, title, (low, high), ticks, color) in enumerate(plots):
        axes, points = Axes((1020, 180), (-32, 1), (low, high)), []
        for entry in sorted((entry for entry in entries if entry.item == item), key=lambda entry: str(entry.at)):
            hour = (datetime.fromisoformat(entry.at) - NOW).total_seconds() / 3600 + 1 / 3
            if hour >= -32:
                points.append(axes.at(hour, min(max(float(entry.value.partition("/")[0]), low), high)))
        dots = (el("circle", "", cx=round(x), cy=round(y), r=3.5, fill=color) for x, y in points)
        plot = axes.frame(hours, ticks), trace(title, points, color), dots, label(title, (52, 24), color)
        parts.append(el("g", "", plot, transform=f"translate(0 {number * 186 + 4})"))
    return drawing("Graphic chart", (1020, 565), parts)


def _bump(time: float, center: float, width: float) -> float:
    return math.exp(-(((time - center) / width) ** 2))


@functools.cache
def _waves(rate: int, lead: str, probe: str) -> tuple[list[Point], list[Point]]:
    rng, period = random.Random(rate), 60 / rate
    ecg: list[Point] = []
    pleth: list[Point] = []
    wander = 0.0
    for x in range(STRIP_SECONDS * PIXELS_PER_SECOND + 1):
        time = x / PIXELS_PER_SECOND
        phase = (time + 0.03) % period
        beat = 5 * _bump(phase, 0.05, 0.025) + 52 * _bump(phase, 0.18, 0.016) - 13 * _bump(phase, 0.212, 0.013)
        t_wave = (46 if lead == "tall T" else 12) * _bump(phase, 0.18 + 0.27 * math.sqrt(period), 0.045)
        shaking = (9 + 4 * math.sin(time * 2.3)) * (1 + math.sin(time * 31 + math.sin(time * 5))) * (lead == "tremor")
        ecg.append((x, 100 - beat - t_wave - shaking * (1 - _bump(phase, 0.2, 0.07)) + 2 * math.sin(time * 1.7)))
        # Tapping on the probe makes regular waves that have nothing to do with the heartbeat.
        turn = (time - 0.3) / (period * (0.68 if probe == "tapped" else 1)) % 1
        pulse = 46 * _bump(turn, 0.28, 0.14) + 19 * _bump(turn, 0.6, 0.16)
        wander = 0.94 * wander + rng.gauss(0, 2.6)
        pleth.append((x, 195 + wander if probe == "loose" else 220 - pulse))
    return ecg, pleth


def strip(capture: Row) -> Node:
    size = (STRIP_SECONDS * PIXELS_PER_SECOND, 250)
    ecg, pleth = _waves(capture.rate, capture.lead, capture.probe)
    return drawing(
        "Strip",
        size,
        grid(size, 25, "#f0c9c9"),
        grid(size, PIXELS_PER_SECOND, "#d99a9a"),
        trace("ECG", ecg, "#111", 1.3),
        trace("Pleth", pleth, "#14629e", 1.4),
        label("ECG II", (6, 16)),
        label(f"MRN {capture.band}", (70, 16)).named("Strip MRN"),
        label("Pleth", (6, 150)),
        label(f"{capture.at}, {STRIP_SECONDS} seconds, 0.2 s a square", (size[0] - 6, 16), anchor="end"),
        css="strip",
    )
