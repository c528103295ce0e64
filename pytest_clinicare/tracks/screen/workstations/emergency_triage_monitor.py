"""Draws the triage monitor's capture: its own readings, and the waveforms that it recorded."""

from __future__ import annotations

import itertools
import math
import random

from ..records import Row
from ..ui.drawing import Axes, drawing, label, trace
from ..ui.nodes import Content, Node, Point, div, el, span

_SIZE = (706, 250)
ECG_AXES = Axes(_SIZE, (0, 6), (-0.5, 1.5))
"""Its scales are seconds and millivolts."""
CHEST_AXES = Axes(_SIZE, (0, 60), (-0.1, 1.2))
_ATRIAL_INTERVAL = 0.62


def monitor_capture(vitals: Row) -> Content:
    readings = (("PR", vitals.pulse, "#5fd7ff"), ("SpO2", vitals.spo2, "#5fd7ff"), ("RR", vitals.resp, "#ffe066"))
    return [
        div("muted", f"Capture of {vitals.at}. PR and SpO2 come from the finger probe."),
        div("row numerics", (span("", name, el("b", "", n), style=f"color:{ink}") for name, n, ink in readings)),
        _strip("ECG lead II", ECG_AXES, range(7), _ecg(vitals), "#6fe88a"),
        _strip("Chest movement", CHEST_AXES, range(0, 61, 10), _breaths(vitals), "#ffe066"),
    ]


def _bump(time: float, centre: float, width: float) -> float:
    return math.exp(-(((time - centre) / width) ** 2) / 2)


def _ecg(vitals: Row) -> list[Point]:
    """Return six seconds of the `rhythm`, which is "sinus", "complete block" or "ST elevation"."""
    rng, interval = random.Random(vitals.patient), 60 / vitals.heart
    scale, drift = min(1, math.sqrt(interval)), rng.uniform(0, 6)
    beats = [round((n + 0.5) * interval, 2) for n in range(-1, int(6 / interval) + 1)]
    atrial = [beat - 0.16 * scale for beat in beats]
    if vitals.rhythm == "complete block":
        atrial = [0.27 + n * _ATRIAL_INTERVAL for n in range(10)]
    points = []
    for time in (step / 100 for step in range(601)):
        volts = 0.05 * math.sin(1.4 * time + drift) + rng.uniform(-0.012, 0.012)
        volts += sum(0.17 * _bump(time, each, 0.024 * scale) for each in atrial if abs(time - each) < 0.1)
        for since in (time - beat for beat in beats if -0.1 < time - beat < 0.6):
            volts += _bump(since, 0, 0.011) - 0.18 * _bump(since, 0.03, 0.01)
            volts += 0.28 * _bump(since, 0.3 * scale, 0.05 * scale)
            if vitals.rhythm == "ST elevation" and since > 0:
                volts += 0.4 * min(1, since / 0.03) / (1 + math.exp((since - 0.3 * scale) / 0.025))
        points.append((time, volts))
    return points


def _breaths(vitals: Row) -> list[Point]:
    """Return a minute of breaths that differ in length and depth."""
    rng = random.Random(vitals.patient)
    ends = list(itertools.accumulate((rng.uniform(0.65, 1.45) for _ in range(vitals.breathing)), initial=0))
    points = []
    for start, end in itertools.pairwise(ends):
        depth = rng.uniform(0.3, 1)
        for phase in (step / 16 for step in range(17)):
            time = 60 * (start + phase * (end - start)) / ends[-1]
            points.append((time, depth * math.sin(math.pi * phase**0.8) ** 2))
    return points


def _strip(name: str, axes: Axes, seconds: range, values: list[Point], colour: str) -> Node:
    return drawing(
        f"{name} strip",
        _SIZE,
        el("rect", "", width=_SIZE[0], height=_SIZE[1], fill="#000"),
        axes.frame({second: f"{second} s" for second in seconds}, []),
        label(name, (50, 22), colour),
        trace(name, itertools.starmap(axes.at, values), colour),
    )
