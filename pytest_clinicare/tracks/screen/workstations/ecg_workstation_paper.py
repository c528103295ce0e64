"""Draws ECG tracings on grid paper, with their calibration pulses and a pair of calipers."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterator
from typing import NamedTuple

from ..ui.drawing import drawing, grid, label, line, trace
from ..ui.nodes import Node, Point, el
from .ecg_workstation_signal import LEADS, STEP_MS, Heart, signal

SIZE = (1040, 440)
MARGIN = 40
_WIDTH = SIZE[0] - MARGIN
_INK, _EARLIER_INK, _CALIPER = "#16161a", "#1746b0", "#00753a"


class Scale(NamedTuple):
    speed: int
    gain: int
    is_magnified: bool

    @property
    def per_mm(self) -> int:
        return 12 if self.is_magnified else 4

    @property
    def per_ms(self) -> float:
        return self.per_mm * self.speed / 1000

    @property
    def per_mv(self) -> int:
        return self.per_mm * self.gain


def paper(
    heart: Heart,
    earlier: Heart | None,
    scale: Scale,
    lead: str,
    calipers: tuple[Point, Point] | None,
    on_drag: Callable[[Point, Point], object],
) -> Node:
    """Return twelve leads over a rhythm strip of `lead`, or that lead alone if the scale is magnified."""
    strips: list[Iterator[Node]] = []
    if scale.is_magnified:
        strips.append(_strip(heart, [lead], 180 if earlier else 240, scale, _INK, "Strip "))
        if earlier:
            strips.append(_strip(earlier, [lead], 360, scale, _EARLIER_INK, "Earlier "))
    else:
        for row in range(3):
            y = 60 + row * (140 if earlier else 100)
            strips.append(_strip(heart, list(LEADS[row::3]), y, scale, _INK, ""))
            if earlier:
                strips.append(_strip(earlier, list(LEADS[row::3]), y + 60, scale, _EARLIER_INK, "Earlier "))
        if not earlier:
            strips.append(_strip(heart, [lead], 380, scale, _INK, "Strip "))
    ruled = grid(SIZE, scale.per_mm, "#f7cfd2", 0.7), grid(SIZE, 5 * scale.per_mm, "#e8959c", 0.9)
    footer = label(f"{scale.speed} mm/s   {scale.gain} mm/mV   0.05-150 Hz", (8, SIZE[1] - 5), _INK, 11)
    marks = calipers and _calipers(*calipers, scale)
    return drawing("Tracing", SIZE, ruled, strips, footer, marks, css="paper", on_drag=on_drag)


def _strip(heart: Heart, leads: list[str], y: int, scale: Scale, ink: str, prefix: str) -> Iterator[Node]:
    right = MARGIN - 4 if scale.is_magnified else MARGIN - 10
    left, top = max(right - 200 * scale.per_ms, 3), y - scale.per_mv
    pulse = [(0, y), (left, y), (left, top), (right, top), (right, y), (MARGIN - 2, y)]
    yield trace("Calibration", pulse, ink, 1.1)
    width = _WIDTH // len(leads)
    for column, lead in enumerate(leads):
        x = MARGIN + column * width
        path = _path(heart, lead, scale, (x, y), width)
        yield el("polyline", "", points=path, fill="none", stroke=ink, stroke_width=1.15).named(prefix + lead)
        yield label(lead, (x + 4, y - 24), ink, 13)
        if column:
            yield line((x, y - 10), (x, y + 10), ink)


@functools.lru_cache(maxsize=128)
def _path(heart: Heart, lead: str, scale: Scale, start: tuple[int, int], width: int) -> str:
    step, height, values = STEP_MS * scale.per_ms, scale.per_mv, signal(heart, lead)
    first = round((start[0] - MARGIN) / step)
    shown = enumerate(values[first : first + round(width / step)])
    return " ".join(f"{start[0] + n * step:.1f},{start[1] - value * height:.1f}" for n, value in shown)


def _calipers(start: Point, end: Point, scale: Scale) -> list[Node]:
    middle, top = (start[0] + end[0]) / 2, max(min(start[1], end[1]) - 46, 20)
    x = min(max(middle, 70), SIZE[0] - 70)
    time, height = abs(end[0] - start[0]) / scale.per_ms, abs(end[1] - start[1]) / scale.per_mv
    return [
        *(line((at[0], top), (at[0], at[1] + 24), _CALIPER) for at in (start, end)),
        *(line((at[0] - 8, at[1]), (at[0] + 8, at[1]), _CALIPER) for at in (start, end)),
        line((start[0], top), (end[0], top), _CALIPER),
        el("rect", "", x=x - 64, y=top - 19, width=128, height=17, fill=_CALIPER),
        label(f"{time:.0f} ms", (x - 58, top - 6), "#fff").named("Interval"),
        label(f"{height:.2f} mV", (x + 58, top - 6), "#fff", anchor="end"),
    ]
