"""Draws an ultrasound frame with its scales, annotations and calipers."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator

from ..records import Row
from ..ui.drawing import drawing, label, line, picture
from ..ui.nodes import Content, Node, Point, el
from .ultrasound_clip import BASELINE, SIZE, SPECTRUM_TOP, SWEEP_MS, THUMBNAIL, Flow, clip_of

LEFT, TOP = 24, 8
_TEXT, _CALIPER, _MACHINE = "#d5dde4", "#ffe14d", "#5fd7e8"


def _address(row: Row, frame: int, *, small: bool) -> str:
    # NumPy and Pillow are loaded at the first picture, since every task is drawn at collection.
    from .ultrasound_echoes import frame_address

    return frame_address(clip_of(row), frame, small=small)


def thumbnail(name: str, row: Row, frame: int) -> Node:
    return drawing("", THUMBNAIL, picture(name, _address(row, frame, small=True), THUMBNAIL))


def viewer(row: Row, frame: int, marks: tuple[Point, ...], on_marks: Callable[..., object]) -> Node:
    """Return the frame. A click or a drag on it calls `on_marks` with one point or two."""
    flow = clip_of(row).flow
    settings = ["3.5 MHz" if row.is_curved else "9 MHz", f"Depth {row.depth} cm", "Gain 54", "MI 0.9"]
    per_cm = SIZE[1] / row.depth
    inside: list[Content] = [
        picture("Image", _address(row, frame, small=False), SIZE),
        _speed_scale(flow) if flow else _depth_scale(row.depth),
        (label(text, (-18, 12 + 15 * n), _TEXT, 11) for n, text in enumerate(settings)),
        flow and label(f"PW angle {row.angle} deg", (-18, 72), _TEXT, 11).named("Angle"),
        label(row.title, (SIZE[0] / 2, SIZE[1] + 12), _CALIPER, 15, "middle").named("Annotation"),
        label(row.readout, (-18, SIZE[1] + 12), _MACHINE, 13).named("Readout"),
        (
            label(text, (SIZE[0] / 2 + x * per_cm, y * per_cm), _CALIPER, 14, "middle")
            for text, x, y in row.labels[frame]
        ),
        _calipers([(x - LEFT, y - TOP) for x, y in marks], flow, per_cm),
    ]
    group = el("g", "", inside, transform=f"translate({LEFT} {TOP})")
    return drawing("Viewer", (SIZE[0] + 76, SIZE[1] + 28), group, on_point=on_marks, on_drag=on_marks)


def _depth_scale(depth: int) -> Iterator[Node]:
    for half in range(2 * depth + 1):
        y = half / 2 * SIZE[1] / depth
        yield line((SIZE[0] + 4, y), (SIZE[0] + (8 if half % 2 else 13), y), _TEXT)
        if half % 2 == 0:
            yield label(f"{half // 2}{' cm' * (not half)}", (SIZE[0] + 17, y + 4), _TEXT, 11)


def _speed_scale(flow: Flow) -> Iterator[Node]:
    yield line((0, BASELINE), (SIZE[0], BASELINE), _TEXT)
    yield line((296, 20), (338, 160), _MACHINE, stroke_dasharray="2 4")
    yield from (line((310, y), (324, y), _MACHINE, 2) for y in (86, 96))
    yield label("cm/s", (SIZE[0] + 12, SPECTRUM_TOP - 12), _TEXT, 11)
    for n in range(6):
        y = BASELINE - n * (BASELINE - SPECTRUM_TOP) / 5
        yield line((SIZE[0] + 2, y), (SIZE[0] + 9, y), _TEXT)
        yield label(flow.scale * n // 5, (SIZE[0] + 12, y + 4), _TEXT, 11).named(f"Speed {n}")
    for ms in range(0, SWEEP_MS + 1, 200):
        x = ms * SIZE[0] / SWEEP_MS
        yield line((x, BASELINE), (x, BASELINE + (4 if ms % 1000 else 9)), _TEXT)
        if ms % 1000 == 0:
            yield label(f"{ms // 1000} s", (x, BASELINE + 22), _TEXT, 11, "middle")


def _calipers(marks: list[Point], flow: Flow | None, per_cm: float) -> Iterator[Node]:
    for x, y in marks:
        yield from (line((x - 6, y), (x + 6, y), _CALIPER, 1.5), line((x, y - 6), (x, y + 6), _CALIPER, 1.5))
    readings = {}
    if flow and marks:
        readings["Speed"] = f"{(BASELINE - marks[-1][1]) / (BASELINE - SPECTRUM_TOP) * flow.scale:.0f} cm/s"
    if len(marks) == 2:
        start, end = marks
        yield line(start, end, _CALIPER, stroke_dasharray="2 4")
        if flow:
            readings["Time"] = f"{abs(end[0] - start[0]) * SWEEP_MS / SIZE[0]:.0f} ms"
        else:
            readings["Distance"] = f"{math.dist(start, end) / per_cm:.2f} cm"
    for n, (name, text) in enumerate(readings.items()):
        yield el("rect", "", x=SIZE[0] - 134, y=2 + 20 * n, width=134, height=20, fill="#000")
        yield label(f"{name} {text}", (SIZE[0] - 6, 17 + 20 * n), _CALIPER, 14, "end").named(name)
