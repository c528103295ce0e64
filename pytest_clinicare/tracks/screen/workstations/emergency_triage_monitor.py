"""Draws the triage monitor's capture: its own readings, and the waveforms that it recorded."""

from __future__ import annotations

import math
import random

from ..records import Row
from ..ui.drawing import Axes, drawing, label, trace
from ..ui.nodes import Content, Node, div, el, span

STRIP_SECONDS = 20
_SIZE = (706, 250)


def monitor_capture(vitals: Row) -> Content:
    readings = (("PR", vitals.pulse, "#5fd7ff"), ("SpO2", vitals.spo2, "#5fd7ff"), ("RR", vitals.resp, "#ffe066"))
    return [
        div("muted", f"Capture of {vitals.at}"),
        div("row numerics", (span("", name, el("b", "", n), style=f"color:{ink}") for name, n, ink in readings)),
        _strip("Pleth", vitals.pulse, "#5fd7ff", vitals.patient, shallowest=0.85),
        _strip("Chest movement", vitals.breathing, "#ffe066", vitals.patient, shallowest=0.4),
    ]


def _strip(name: str, per_minute: float, colour: str, seed: str, *, shallowest: float) -> Node:
    rng, axes = random.Random(seed), Axes(_SIZE, (0, STRIP_SECONDS), (-0.1, 1.2))
    cycles = round(per_minute * STRIP_SECONDS / 60)
    heights = [rng.uniform(shallowest, 1) for _ in range(cycles + 1)]
    points = []
    for step in range(641):
        phase = cycles * (step / 640 + 0.005 * math.sin(step / 640 * 4 * math.pi))
        height = heights[int(phase)] * math.sin(math.pi * (phase % 1) ** 0.8) ** 2
        points.append(axes.at(step / 640 * STRIP_SECONDS, height))
    return drawing(
        f"{name} strip",
        _SIZE,
        el("rect", "", width=_SIZE[0], height=_SIZE[1], fill="#000"),
        axes.frame({second: f"{second} s" for second in range(0, STRIP_SECONDS + 1, 4)}, []),
        label(name, (50, 22), colour),
        trace(name, points, colour),
    )
