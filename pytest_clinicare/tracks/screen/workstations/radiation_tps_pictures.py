"""Draws the planning system's pictures: axial slices with contours and isodose lines, and dose-volume curves."""

from __future__ import annotations

import functools
import math
from collections.abc import Collection
from typing import NamedTuple

from ..records import Row
from ..ui.drawing import Axes, drawing, encoded, label, line, picture, trace
from ..ui.nodes import Node, Point, el

COLORS = {
    "PTV": "#ff4d4d",
    "Lungs-GTV": "#4da6ff",
    "Spinal cord": "#5dff7a",
    "Heart": "#ff8ad8",
    "Esophagus": "#e0b070",
}
ISODOSES = {95: "#ffe92e", 75: "#ff9a2e", 50: "#38e1e1", 25: "#8f86ff"}
"""The color of each line, by its percentage of the plan's dose."""
SLICES = 12
TARGET_SLICES = range(3, 10)
SLICE_SIZE = (440, 330)
ARCHIVED = Axes((640, 300), (0, 32), (0, 100))
_CORD = (220, 243)
_DASHES = {"Lungs": "none", "Esophagus": "14 5", "Spinal cord": "12 4 2 4", "Heart": "2 4", "Skin": "6 4"}


def position(number: int) -> str:
    return f"z {9 - 1.5 * number:+.1f} cm"


class Curve(NamedTuple):
    """A structure's dose-volume curve, given by its highest dose and by one point that it passes through."""

    structure: str
    most: float
    known_dose: float
    known_volume: float

    @property
    def _exponents(self) -> tuple[float, float]:
        power = {"PTV": 30.0, "Lungs-GTV": 0.6, "Heart": 0.5}.get(self.structure, 1.0)
        return power, math.log(self.known_volume / 100) / math.log(1 - math.pow(self.known_dose / self.most, power))

    @property
    def mean(self) -> float:
        """The area under the curve, which is a beta function."""
        power, steepness = self._exponents
        return self.most * math.gamma(1 + 1 / power) * math.gamma(1 + steepness) / math.gamma(1 + steepness + 1 / power)

    def volume_at(self, dose: float) -> float:
        """Return the percentage of the structure that gets at least this dose."""
        power, steepness = self._exponents
        return 100 * math.pow(1 - math.pow(min(dose / self.most, 1), power), steepness)

    def dose_to(self, volume: float) -> float:
        """Return the dose that this percentage of the structure gets at least."""
        power, steepness = self._exponents
        return self.most * math.pow(1 - math.pow(volume / 100, 1 / steepness), 1 / power)


def curves_of(plan: Row) -> dict[str, Curve]:
    return {structure: Curve(structure, *stored) for structure, stored in plan.curves.items()}


@functools.lru_cache(maxsize=512)
def _oval(center: Point, across: float, down: float, wobble: float = 0, phase: float = 0) -> list[Point]:
    turns = [n * math.tau / 32 for n in range(33)]
    reaches = [1 + wobble * math.sin(5 * turn + phase) + wobble * math.sin(2 * turn + phase) for turn in turns]
    return [
        (center[0] + across * reach * math.cos(turn), center[1] + down * reach * math.sin(turn))
        for turn, reach in zip(turns, reaches, strict=True)
    ]


def _within_body(point: Point, depth: float) -> Point:
    """Return the point, moved inward if it lies beyond this share of the way from the center to the skin."""
    x, y = point[0] - 220, point[1] - 168
    beyond = max(1, math.hypot(x / 198, y / 132) / depth)
    return 220 + x / beyond, 168 + y / beyond


def _organs(number: int, left: int) -> dict[str, list[list[Point]]]:
    """Return the outlines on a slice. `left` is 1 if the patient's left is on the screen's right, and otherwise -1."""
    size = min(1, 0.66 + number * 0.05)
    lungs = [_oval((220 + side * 92, 168), 66 * size, 92 * size, 0.02, side) for side in (-1, 1)]
    heart = [_oval((220 + left * 14, 118), 10 + 3.4 * number, 8 + 3 * number, 0.02)] if number >= 6 else []
    return {
        "Lungs-GTV": lungs,
        "Heart": heart,
        "Esophagus": [_oval((220 + left * 5, 181), 8, 6)],
        "Spinal cord": [_oval(_CORD, 7, 7)],
    }


def _target(number: int, side: int) -> tuple[Point, float]:
    """Return the target's center, and its radius on this slice. `side` is 1 for the screen's right."""
    return (220 + side * 76, 192), 31 - 1.3 * (number - 6) ** 2


@functools.lru_cache(maxsize=48)
def _ct_image(number: int, left: int, side: int, has_lobule: bool) -> str:
    from PIL import Image, ImageDraw, ImageFilter

    image = Image.new("L", SLICE_SIZE)
    draw, organs = ImageDraw.Draw(image), _organs(number, left)
    draw.polygon(_oval((220, 168), 198, 132, 0.008), 82)
    draw.polygon(_oval((220, 168), 186, 121, 0.008), 118)
    for x, y in _oval((220, 168), 173, 108)[number % 2 :: 2]:
        draw.ellipse((x - 6, y - 4, x + 6, y + 4), 226)
    for lung in organs["Lungs-GTV"]:
        draw.polygon(lung, 18)
        for n, (x, y) in enumerate(lung):
            depth = 0.15 + (n * 7 + number * 3) % 10 / 14
            x, y = x + (sum(p[0] for p in lung) / len(lung) - x) * depth, y + (168 - y) * depth
            draw.ellipse((x - 1, y - 1, x + 1, y + 1), 96)
    draw.polygon((organs["Heart"] or [_oval((220, 124), 22, 20)])[0], 142)
    shapes = [((220 + left * 27, 194), 12, 150), ((220, 212), 21, 205), (_CORD, 16, 222), (_CORD, 11, 100)]
    shapes += [((220 + left * 5, 181), 6, 88), ((220, 160), 8 * (number < 6), 8)]
    center, radius = _target(number, side)
    for at, reach, shade in [*shapes, (center, (radius - 10) * (number in TARGET_SLICES), 132)]:
        if reach > 0:
            draw.polygon(_oval(at, reach, reach, 0.03), shade)
    if has_lobule:
        draw.polygon(_oval((center[0], center[1] - 29), 12, 19, 0.04), 132)
    draw.rectangle((216, 258, 224, 280), 215)
    draw.line((30, 310, 410, 310), 150, 4)
    return encoded(image.filter(ImageFilter.GaussianBlur(1.1)))


def axial_slice(images: Row, plan: Row, number: int, shown: Collection[str]) -> list[Node]:
    """Return a slice as it was scanned: a scan that went in feet first has the patient's right on the right."""
    left = -1 if images.entry == "Feet first" else 1
    side = left if images.target_side == "Left" else -left
    center, radius = _target(number, side)
    outlines = _organs(number, left) | {"PTV": [_oval(center, radius, radius, 0.04)] * (number in TARGET_SLICES)}
    for structure, numbers in images.skipped.items():
        if number in numbers:
            del outlines[structure]
    if number == images.cord_on_bone:
        outlines["Spinal cord"] = [_oval((220, 215), 7, 7)]
    parts = [picture(f"CT {number}", _ct_image(number, left, side, number == images.lobule), SLICE_SIZE)]
    if number == plan.island:
        parts.append(trace(f"Isodose 95 {number}", _oval((center[0] + side * 8, 239), 11, 6, 0.05), ISODOSES[95], 1.5))
    for (level, color), margin in zip(ISODOSES.items(), (5, 28, 60, 88), strict=True):
        if (reach := radius + margin) > 14 and (level < 95 or number in TARGET_SLICES):
            curve = _oval(center, reach, reach * 1.04, margin / 1600, len(plan.label))
            inside = (_within_body(point, 1 - level / 900) for point in curve)
            parts.append(trace(f"Isodose {level} {number}", inside, color, 1.5 if level == 95 else 1))
    for structure in (name for name in outlines if name in shown):
        parts += [trace(f"{structure} {number}", each, COLORS[structure], 2) for each in outlines[structure]]
    letters = {(8, 172): "RL"[left < 0], (424, 172): "LR"[left < 0], (215, 20): "A"}
    parts += [label(letter, at, "#ddd", 15).named(f"Marker {at[0]}") for at, letter in letters.items()]
    return [el("g", "", parts, label(position(number), (8, 20), "#ddd", 15))]


def archived_histogram(course: Row) -> Node:
    """Return the black-and-white printout of a closed course's planned dose-volume curves."""
    ends = {
        "Lungs": (course.dose * 0.88, 0.42),
        "Esophagus": (course.cord * 0.72, 2.6),
        "Heart": (course.cord * 0.55, 1.1),
    }
    ends |= {"Spinal cord": (course.cord, 1.0), "Skin": (course.dose * 0.78, 0.7)}
    parts = ARCHIVED.frame({dose: str(dose) for dose in range(0, 33, 4)}, range(0, 101, 20))
    parts.append(el("rect", "", x=470, y=14, width=154, height=110, fill="#fff", stroke="#888"))
    for place, (structure, dashes) in enumerate(_DASHES.items()):
        (most, power), y = ends[structure], 30 + 20 * place
        points = (ARCHIVED.at(most * n / 50, 100 * (1 - math.pow(n / 50, power))) for n in range(51))
        parts.append(trace(f"Archived {structure}", points, "#111", 1.6, stroke_dasharray=dashes))
        parts += [line((478, y), (538, y), "#111", 1.6, stroke_dasharray=dashes), label(structure, (546, y + 4))]
    return drawing("Archived histogram", (640, 300), parts)
