"""Draws the ECG, arterial pressure and pleth of a patient monitor, from one list of heartbeats."""

from __future__ import annotations

import functools
import math
import random
from collections.abc import Sequence
from typing import Any, NamedTuple

from ..ui.nodes import Node, el

COLORS = {"ECG": "#3fe26b", "ART": "#ff6262", "Pleth": "#45d3f2"}
_VT_INTERVAL = 0.36
_Waves = tuple[tuple[float, float, float], ...]
_P_WAVE = (-0.17, 0.026, 0.17)
_NORMAL_BEAT = ((-0.025, 0.009, -0.1), (0, 0.013, 1), (0.03, 0.01, -0.22), (0.25, 0.045, 0.32))
_WIDE_BEAT = ((0, 0.045, -0.85), (0.17, 0.055, 0.6))
"""Each wave of a beat has a time and a width in seconds, and a height in mV."""


class Episode(NamedTuple):
    """Something that happens in a recording. `start` and `size` are in seconds, but the size of `run` is in beats.

    A ventricular `run`, a sinus `pause` and a `dropped` beat (a P wave alone) are in the heart. `motion` and `dropout`
    are only in the ECG leads. These last throughout: `af`, `early` (sinus rhythm with premature atrial beats),
    `tremor` in the leads, and a `damped` arterial line.
    """

    kind: str
    start: float = 0
    size: float = 0
    pace: float = _VT_INTERVAL
    """The usual time between the beats of a run."""


class Signal(NamedTuple):
    rate: float
    systolic: float = 120
    diastolic: float = 62
    phase: float = 0
    episodes: tuple[Episode, ...] = ()


def read_signal(stored: list[float], episodes: Sequence[Sequence[Any]] = ()) -> Signal:
    """Return the signal that a row stores as lists."""
    rate, systolic, diastolic, phase = stored
    return Signal(rate, systolic, diastolic, phase, tuple(Episode(*each) for each in episodes))


class Beat(NamedTuple):
    at: float
    waves: _Waves
    force: float
    """The size of its pulse, which is 1 for a normal beat."""


@functools.lru_cache(256)
def heartbeats(signal: Signal) -> list[Beat]:
    waiting = [each for each in signal.episodes if each.kind in ("run", "pause", "dropped")]
    is_af, rng = Episode("af") in signal.episodes, random.Random(signal.phase)
    beats, time = [], signal.phase - 3
    while time < 22:
        beats.append(Beat(time, _NORMAL_BEAT if is_af else (*_NORMAL_BEAT, _P_WAVE), 1))
        interval = 60 / signal.rate * (1 + 0.012 * math.sin(time * 1.7))
        if is_af:
            interval *= rng.uniform(0.65, 1.35)
        elif Episode("early") in signal.episodes:
            interval *= (1.05, 0.72, 1.2, 1.03, 0.75, 1.22, 0.7, 1.18, 1.02, 1.05, 0.74, 1.2)[len(beats) % 12]
        if waiting and time >= waiting[0].start:
            kind, _, size, pace = waiting.pop(0)
            if kind == "pause":
                interval = size
            elif kind == "dropped":
                beats.append(Beat(time + interval, (_P_WAVE,), 0))
                interval *= 2
            else:
                time += max(0.5, pace)
                for n in range(int(size)):
                    beats.append(Beat(time, _WIDE_BEAT, 0.2 if pace < 0.6 else 0.9))
                    time += pace * (1 + 0.08 * math.sin(n * 0.3))
                interval = 0.6 if pace < 0.6 else 0.1
        time += interval
    return beats


def _bump(time: float, width: float) -> float:
    return math.exp(-0.5 * (time / width) ** 2)


def _during(signal: Signal, kind: str, time: float) -> float:
    """Return how fully an episode of this kind is under way, from 0 to 1."""
    edges = (min(time - e.start, e.start + e.size - time) for e in signal.episodes if e.kind == kind)
    return min(1, max(0, 8 * max(edges, default=0)))


def _ecg(signal: Signal, time: float, beats: list[Beat]) -> float:
    level = sum(height * _bump(time - at - when, width) for at, waves, _ in beats for when, width, height in waves)
    if Episode("af") in signal.episodes:
        level += 0.03 * math.sin(time * 41 + 2 * math.sin(time * 5.3)) + 0.015 * math.sin(time * 29)
    if Episode("tremor") in signal.episodes:
        level += 0.07 * math.sin(time * 37 + 2 * math.sin(time * 4.1)) + 0.04 * math.sin(time * 59)
    motion = _during(signal, "motion", time)
    turn = time * math.tau / _VT_INTERVAL
    swing = (0.7 + 0.07 * math.sin(time * 3.1)) * math.sin(turn) + 0.12 * math.sin(2 * turn) - 0.1
    level *= (1 - 0.97 * _during(signal, "dropout", time)) * (1 - 0.8 * motion)
    return level + motion * swing + 0.015 * math.sin(time * 1.3) + 0.007 * math.sin(time * 97)


def _pulse(time: float, beats: list[Beat], delay: float) -> float:
    """Return the pulse wave, which is about 0 between normal beats and 1 at their peaks."""
    level = 0.0
    for at, _, force in beats:
        if (since := time - at - delay) > 0:
            wave = 0.75 * _bump(since - 0.13, 0.055) + 0.13 * _bump(since - 0.38, 0.05)
            level += (wave + 0.55 * (1 - math.exp(-since / 0.06)) * math.exp(-since / 0.55)) * force
    return (level - 0.2) / 1.1


def wave_height(signal: Signal, wave: str, time: float) -> float:
    """Return the wave's place in its lane, from 0 at the foot to 1 at the top. The ECG's lane spans 2.4 mV."""
    beats = [beat for beat in heartbeats(signal) if -0.35 < time - beat.at < (1.1 if wave == "ECG" else 3)]
    if wave == "ECG":
        return 0.45 + _ecg(signal, time, beats) / 2.4
    if wave == "ART":
        delays = [0.1 + 0.03 * n for n in range(9 if Episode("damped") in signal.episodes else 1)]
        pulse = sum(_pulse(time, beats, delay) for delay in delays) / len(delays)
        return (signal.diastolic + (signal.systolic - signal.diastolic) * pulse) / 160
    shaken = _during(signal, "motion", time)
    noise = 0.17 * math.sin(time * 9.1) + 0.12 * math.sin(time * 17.3)
    return 0.28 + 0.55 * _pulse(time, beats, 0.22) * (1 - 0.75 * shaken) + shaken * (0.12 + noise)


@functools.lru_cache(256)
def _points(signal: Signal, wave: str, start: float, seconds: float, width: int, top: int, height: int) -> str:
    xs = [n / 2 for n in range(2 * width)] if wave == "ECG" and width < 90 * seconds else range(width)
    xs = xs if wave == "ECG" else xs[::2]
    levels = (wave_height(signal, wave, start + x * seconds / width) for x in xs)
    return " ".join(f"{x:g},{top + height * (1 - level):.1f}" for x, level in zip(xs, levels, strict=True))


def waveform(signal: Signal, wave: str, *, seconds: float, width: int, top: int, height: int, start: float = 0) -> Node:
    """Return the trace of `ECG`, `ART` or `Pleth` in a lane of a drawing. ART's lane spans 0 to 160 mmHg."""
    points = _points(signal, wave, start, seconds, width, top, height)
    own = {"fill": "none", "stroke": COLORS[wave], "stroke_width": 1.4, "stroke_linejoin": "round"}
    return el("polyline", "", points=points, **own).named(wave)


def mean_pressure(signal: Signal) -> int:
    return round((signal.systolic + 2 * signal.diastolic) / 3)
