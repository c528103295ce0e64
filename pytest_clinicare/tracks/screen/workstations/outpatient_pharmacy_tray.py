"""Draws the technician's photo of the tablets or capsules that were counted for a prescription."""

from __future__ import annotations

import math
import random
from collections.abc import Sequence

from ..ui.drawing import drawing, label
from ..ui.nodes import Node, Point, el

TRAY = "Fill photo"
_GAP = 39


def tray_photo(bottle: str, marks: Sequence[str], size: tuple[int, int], seed: str) -> Node:
    """Return a tray with one piece for each imprint in `marks`. No piece touches another."""
    rng, (width, height) = random.Random(seed), size
    places: list[Point] = []
    while len(places) < len(marks):
        place = rng.uniform(46, width - 46), rng.uniform(64, height - 38)
        if all(math.dist(place, other) >= _GAP for other in places):
            places.append(place)
    half = 10 if " cap " in bottle else 15
    pieces = (
        el(
            "g",
            "piece",
            el("rect", "", x=-17, y=-half, width=34, height=2 * half, rx=half, fill="#f5f2e8", stroke="#8d8a7e"),
            label(mark, (0, 5), "#4a473f", 14, "middle"),
            transform=f"translate({x:.0f} {y:.0f}) rotate({rng.randint(-80, 80)})",
        )
        for mark, (x, y) in zip(marks, places, strict=True)
    )
    return drawing(
        TRAY,
        size,
        el("rect", "", width=width, height=height, fill="#23262b"),
        label(f"{TRAY}. Bottle scanned: {bottle}", (14, 23), "#fff", 13),
        el("rect", "", x=14, y=36, width=width - 28, height=height - 46, rx=14, fill="#3d6fa8"),
        pieces,
    )
