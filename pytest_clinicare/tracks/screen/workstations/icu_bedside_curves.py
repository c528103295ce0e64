"""Draws a ventilator's pressure and flow curves, and the fast-flush test of an arterial line."""

from __future__ import annotations

import math

from ..records import Row
from ..ui.drawing import Axes, line, trace
from ..ui.nodes import Node
from .monitor_waveforms import Signal, heartbeats, wave_height

CURVE_SIZE = (780, 215)
PRESSURE = Axes(CURVE_SIZE, (0, 9), (0, 50))
FLOW = Axes(CURVE_SIZE, (0, 9), (-80, 40))
FLUSH_SIZE = (840, 340)
FLUSH = Axes(FLUSH_SIZE, (0, 2.4), (-40, 320))
RELEASE = 1.2
_INSPIRATION, _HOLD = 0.9, 2.4
_SECONDS = {float(n): f"{n} s" for n in range(10)}


def plateau(vent: Row) -> float:
    return float(vent.peep + vent.volume / vent.compliance)


def peak(vent: Row) -> float:
    return plateau(vent) + float(vent.resistance * vent.volume / 1000 / _INSPIRATION)


def _breath(vent: Row, time: float, hold: float) -> tuple[float, float]:
    """Return the pressure in cmH2O and the flow in L/min, so long after a breath began."""
    liters, rest, top = vent.volume / 1000, plateau(vent), peak(vent)
    if time < _INSPIRATION:
        return top - (rest - vent.peep) * (1 - time / _INSPIRATION), 60 * liters / _INSPIRATION
    if (held := time - _INSPIRATION) < hold:
        return rest + (top - rest) * (0.25 * math.exp(-held / 0.2) + 0.75 * math.exp(-held / 0.02)), 0
    out, tau = held - hold, vent.emptying
    first = 60 * liters / tau / (1 - math.exp(-(60 / vent.rate - _INSPIRATION) / tau))
    spike = max(0, 52 - first) * math.exp(-out / 0.1)
    return vent.peep + (rest - vent.peep) * math.exp(-out / 0.07), -first * math.exp(-out / tau) - spike


def ventilator_curves(vent: Row, *, with_hold: bool) -> tuple[list[Node], list[Node]]:
    """Return the pressure plot and the flow plot. A hold follows the first whole breath."""
    period, samples = 60 / vent.rate, []
    for time in (n / 60 for n in range(541)):
        since = time - 0.3
        is_held = with_hold and period <= since < 2 * period + _HOLD
        since = since - period if is_held else (since - _HOLD * (with_hold and since > period)) % period
        samples.append((time, *_breath(vent, since, _HOLD * is_held)))
    pressure = trace("Paw", (PRESSURE.at(t, min(max(p, 0), 50)) for t, p, _ in samples), "#ffd54a", 1.8)
    flow = trace("Flow", (FLOW.at(t, min(max(f, -80), 40)) for t, _, f in samples), "#62e0a8", 1.8)
    return (
        [*PRESSURE.frame(_SECONDS, range(0, 51, 10)), pressure],
        [*FLOW.frame(_SECONDS, range(-80, 41, 20)), line(FLOW.at(0, 0), FLOW.at(9, 0), "#aab6c4"), flow],
    )


def flush_test(signal: Signal, response: str) -> list[Node]:
    """Return the test of a line whose response is `crisp`, `damped` or `ringing`."""
    # The release is timed for diastole, so that no upstroke hides the oscillations.
    start = next(beat.at for beat in heartbeats(signal) if beat.at > 2) - RELEASE - 0.12
    heights = [wave_height(signal, "ART", start + n / 300) for n in range(721)]
    foot, scale = min(heights), (signal.systolic - signal.diastolic) / (max(heights) - min(heights))

    def pressure(time: float, pulse: float) -> float:
        if time < RELEASE:
            return 300 if time > 0.6 else pulse
        since = time - RELEASE
        left = {
            "damped": math.exp(-since / 0.05),
            "crisp": math.exp(-since / 0.027) * math.cos(since * 85),
            "ringing": (0.6 * math.exp(-since / 0.012) + 0.4 * math.exp(-since / 0.14)) * math.cos(since * 85),
        }
        return max(-40, pulse + (300 - pulse) * left[response])

    pulses = ((n / 300, signal.diastolic + scale * (height - foot)) for n, height in enumerate(heights))
    curve = trace("Flush", (FLUSH.at(time, pressure(time, pulse)) for time, pulse in pulses), "#ff6262")
    return [*FLUSH.frame({n * 0.4: f"{n * 0.4:.1f} s" for n in range(7)}, range(0, 301, 50)), curve]
