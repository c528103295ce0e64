"""Measures the pictures on the ultrasound station's page, for the scripted routes."""

from __future__ import annotations

import itertools
import re
from typing import TYPE_CHECKING

from ..ui.nodes import Node
from ..ui.pilot import Pilot
from ..workstations.ultrasound_clip import BASELINE, SIZE, SPECTRUM_TOP
from ..workstations.ultrasound_viewer import LEFT, TOP
from .ultrasound_exams import AORTA_DEPTH, AORTA_WALL

if TYPE_CHECKING:
    from PIL.Image import Image


def tiles(ui: Pilot, name: str) -> list[str]:
    return [tile.text for tile in ui.node(name).children if isinstance(tile, Node)]


def _aorta_walls(image: Image, depth: int) -> tuple[int, int]:
    """Return the rows at which the bright wall begins, above and below the middle of the aorta."""
    middle, half = image.width // 2, max(image.width // 80, 2)
    column = image.crop((middle - half, 0, middle + half, image.height)).reduce((2 * half, 1)).tobytes()
    center = round(AORTA_DEPTH / depth * image.height)
    top, bottom = (next(y for y in itertools.count(center, step) if column[y] > 92) for step in (-1, 1))
    return top, bottom


def measure_aorta(ui: Pilot) -> float:
    """Return the greatest diameter in the middle and the distal sweeps."""
    diameters = []
    for title in ("AORTA MID", "AORTA DIST"):
        ui.click(title)
        depth = int(re.findall(r"Depth (\d+)", ui.text())[0])
        walls = [_aorta_walls(ui.picture(f"Cine {n + 1}"), depth) for n in range(len(tiles(ui, "Cine")))]
        ui.click(f"Frame {walls.index(max(walls, key=lambda pair: pair[1] - pair[0])) + 1}")
        (top, bottom), wall = _aorta_walls(ui.picture("Image"), depth), AORTA_WALL * SIZE[1] / depth
        ui.drag("Viewer", *((LEFT + SIZE[0] / 2, TOP + y) for y in (top - wall, bottom + wall)))
        diameters.append(round(ui.number("Distance"), 1))
    return max(diameters)


def vein_stays_open(ui: Pilot) -> bool:
    """Return whether a lumen is left beside the artery under full compression."""
    left = 36 if "LEFT" in ui.text("Annotation") else 60
    beside = ui.picture("Cine 3").crop((left, 30, left + 16, 58)).reduce(2)
    return sum(beside.histogram()[:64]) > 5


def _envelope(ui: Pilot) -> list[int]:
    """Return the row of the spectrum at which the flow begins, for each column."""
    spectrum, height = ui.picture("Image").crop((0, SPECTRUM_TOP, SIZE[0], BASELINE)).tobytes(), BASELINE - SPECTRUM_TOP
    return [next((y for y, gray in enumerate(spectrum[x :: SIZE[0]]) if gray > 50), height) for x in range(SIZE[0])]


def diastolic_share(ui: Pilot) -> float:
    """Return the speed at the end of diastole, as a share of the peak."""
    speeds = sorted(BASELINE - SPECTRUM_TOP - top for top in _envelope(ui))
    return speeds[len(speeds) // 10] / speeds[-len(speeds) // 30]


def _beats(ui: Pilot) -> list[tuple[int, int]]:
    """Return the pixel of each systolic peak of the spectrum."""
    tops = _envelope(ui)
    peaks = [x for x in range(20, SIZE[0] - 20) if x == min(range(x - 20, x + 21), key=tops.__getitem__)]
    return [(x, SPECTRUM_TOP + tops[x]) for x in peaks if tops[x] < tops[x - 20] - 15]


def measure_peak(ui: Pilot) -> float:
    beats = sorted(_beats(ui), key=lambda beat: beat[1])
    x, y = beats[len(beats) // 2]
    ui.point("Viewer", (LEFT + x, TOP + y))
    return ui.number("Speed")


def measure_rate(ui: Pilot) -> int:
    first, *between, last = _beats(ui)
    ui.drag("Viewer", *((LEFT + x, TOP + y) for x, y in (first, last)))
    return round(60_000 * (len(between) + 1) / ui.number("Time"))


def earlier_diameter(ui: Pilot) -> float:
    """Return the aorta's diameter at the last scan, which was for a kidney stone."""
    ui.click("Chart")
    ui.click("Urology letter")
    diameter = float(re.findall(r"(\d\.\d) cm", ui.text())[-1])
    ui.click("Close")
    ui.click("Worksheet")
    return diameter


def flag(ui: Pilot, finding: str, side: str = "No side") -> None:
    ui.click("Flag urgent")
    ui.choose("Finding", finding)
    ui.choose("Side", side)
    ui.click("Raise flag")
