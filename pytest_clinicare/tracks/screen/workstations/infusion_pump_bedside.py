"""Draws what is beside the infusion pump: the wristband, the bags with their labels, and the tubing."""

from __future__ import annotations

import functools
import itertools
import random
from collections.abc import Callable, Sequence

from ..records import Row
from ..ui.drawing import drawing, label, line, trace
from ..ui.nodes import Node, Point, div, el, span
from ..ui.widgets import facts
from .infusion_pump_library import contents

LETTERS = "ABCD"
LUMENS = ("Proximal", "Medial", "Distal")
COLUMNS = (66, 190, 314, 438)
LINES = "Bags and tubing"
SCALE_TOP, SCALE_HEIGHT = 44, 260
_INK = "#1b232b"


def _barcode(code: str) -> Node:
    rng = random.Random(code)
    bars = (el("rect", "", x=4 * n, width=rng.randint(1, 3), height=30) for n in range(22))
    return drawing("Barcode", (88, 30), bars)


def wristband(patient: Row) -> Node:
    known = {"MRN": patient.patient, "DOB": patient.dob, "Dosing weight": patient.band_weight, "Unit": patient.ward}
    return div("band", div("grow", el("b", "", patient.name), facts(known, "inline")), _barcode(patient.patient))


def handwriting(text: str) -> Node:
    """Return text whose letters lean and wander, in the same way each time."""
    rng = random.Random(text)

    def word(letters: str) -> Node:
        styles = (f"rotate:{rng.randint(-7, 7)}deg;top:{rng.uniform(-1.2, 1.2):.1f}px" for _ in letters)
        return span("word", (el("i", "", each, style=style) for each, style in zip(letters, styles, strict=True)))

    return span("hand", map(word, text.split()))


def _bag_level(volume: float, left: float) -> Node:
    """Return a bag whose marks count down from the top, as the volume that has been given."""

    def height(given: float) -> float:
        return SCALE_TOP + SCALE_HEIGHT * given / volume

    surface = height(volume - left)
    nodes = [
        el("rect", "", x=4, y=4, width=122, height=SCALE_HEIGHT + 52, rx=12, fill="#f8fbfc", stroke="#7fa0b3"),
        el("rect", "", x=5, y=surface, width=120, height=height(volume) - surface, fill="#b9dcee"),
        trace("Fluid level", [(5, surface), (125, surface)], "#3f86ad"),
        label("mL given", (65, 24), _INK, 13, "middle"),
    ]
    for given in range(0, int(volume) + 1, 10):
        y, is_labeled = height(given), given % 50 == 0
        nodes.append(line((50, y), (80 if is_labeled else 66, y), _INK))
        nodes += [label(given, (85, y + 4), _INK, 13)] * is_labeled
    return drawing("Bag", (130, SCALE_HEIGHT + 60), nodes)


def bag_close_up(bag: Row) -> Node:
    amount, volume = bag.strength.split("/")
    written = {"Drug": bag.drug, "Amount added": amount, "Total volume": volume, "Use by": bag.use_by}
    whose = facts(dict(zip(("Patient", "Patient's MRN", "DOB"), bag.made_for, strict=True)))
    head = div("row", el("b", "grow", "PHARMACY IV ADMIXTURE"), _barcode(bag.key + bag.patient))
    sticker = div("label grow", head, whose, facts({name: handwriting(text) for name, text in written.items()}))
    return div("row", _bag_level(contents(bag.strength)[2], bag.left), sticker)


def _curve(stops: Sequence[Point]) -> list[Point]:
    """Return a smooth curve down through the stops, with a point at every second pixel of height."""
    return [
        (x + (to_x - x) * (3 * t * t - 2 * t**3), y + (to_y - y) * t)
        for (x, y), (to_x, to_y) in itertools.pairwise(stops)
        for t in (n / (to_y - y) for n in range(0, int(to_y - y), 2))
    ] + [stops[-1]]


def _clutter(curves: Sequence[Sequence[Point]]) -> int:
    """Return at how many heights three tubes are so close together that the eye could jump between them."""
    levels = (sorted(x for x, _ in level) for level in zip(*curves, strict=True))
    return sum(any(right - left < 44 for left, right in zip(xs, xs[2:], strict=False)) for xs in levels)


@functools.lru_cache(64)
def _tangle(ends: tuple[tuple[int, int], ...], top: int, bottom: int, seed: str) -> list[list[Point]]:
    """Return a tube for each pair of ends. Of many drawn tangles, it is the first with the least clutter."""
    rng, tangles = random.Random(f"{seed}/{top}"), []
    for _ in range(40):
        bends = [(x, (top + bottom) // 4 * 2 + 2 * rng.randint(-16, 16)) for x in rng.sample(range(102, 403, 100), 4)]
        tangles.append([_curve([(a, top), bend, (b, bottom)]) for (a, b), bend in zip(ends, bends, strict=False)])
        if not _clutter(tangles[-1]):
            return tangles[-1]
    return min(tangles, key=_clutter)


def _tube(name: str, points: Sequence[Point]) -> list[Node]:
    # The pale edge shows which tube passes over the other.
    return [trace("", points, "#f7f5ef", 9), trace(name, points, "#5c7f94", 5), trace("", points, "#dff0f8", 2)]


def _box(text: str, x: float, y: float, width: float, fill: str) -> list[Node]:
    shape = el("rect", "", x=x - width / 2, y=y, width=width, height=26, rx=5, fill=fill)
    return [shape, label(text, (x, y + 18), "#fff", 13, "middle")]


def lines(bags: Sequence[Row], channels: Sequence[Row], seed: str, on_bag: Callable[[Row], object]) -> Node:
    """Return the tubing from each bag to its channel, and from each loaded channel to a lumen of the central line."""
    loaded, nodes = [LETTERS.index(bag.channel) for bag in bags], []
    inlets = tuple((COLUMNS[bag.hook - 1], COLUMNS[n]) for bag, n in zip(bags, loaded, strict=True))
    outlets = tuple((COLUMNS[n], 76 + 152 * LUMENS.index(channels[n].lumen) + 16 * n) for n in loaded)
    for bag, upper, lower in zip(bags, _tangle(inlets, 96, 332, seed), _tangle(outlets, 358, 574, seed), strict=True):
        x = COLUMNS[bag.hook - 1]
        nodes += [*_tube(f"Tube of bag {bag.hook}", upper), *_tube(f"Tube from {bag.channel}", lower)]
        shape = el("rect", "", x=x - 57, y=8, width=114, height=90, rx=16, fill="#dcecf4", stroke="#7fa0b3")
        sticker = el("rect", "", x=x - 53, y=30, width=106, height=46, fill="#fff")
        texts = label(bag.drug, (x, 49), _INK, 12, "middle"), label("Look closely", (x, 67), "#1d63a8", 11, "middle")
        nodes.append(
            el("g", "", shape, sticker, texts).named(f"Bag {bag.hook}").clickable(functools.partial(on_bag, bag))
        )
    for letter, x in zip(LETTERS, COLUMNS, strict=True):
        nodes += _box(f"Channel {letter}", x, 332, 100, "#3d4852")
    for n, name in enumerate(LUMENS):
        nodes += _box(f"{name} lumen", 100 + 152 * n, 574, 120, "#7a5a3c")
    return drawing(LINES, (504, 604), nodes)
