"""Draws what is scanned into the flowsheet's media: handwritten sheets, printouts, and photographs of containers."""

from __future__ import annotations

import random
from collections.abc import Sequence

from ..records import Row
from ..ui.drawing import drawing, label, line, trace
from ..ui.nodes import Content, Node, Point, el

_SIZE = (800, 480)
_INK, _PRINT = "#1d2f86", "#333"
_STROKES = {
    "0": "M5 0C0 0-1 16 4 16C10 16 11 0 5 0",
    "1": "M2.5 3L5.5 0L4.5 16M2 16L7.5 15.7",
    "2": "M1 4C2-2 10-1 8 5C7 9 3 13 0 16L10 15.5",
    "3": "M1 2C8-3 11 6 4 7.5C12 8 9 19 0 14.5",
    "4": "M3 0L0 10L10 9.5M7.5 1L7 17",
    "5": "M9 0L2 .5L1 7C11 3 12 19 0 15",
    "6": "M8 0C0 3-2 16 5 16C11 16 11 6 1 10",
    "7": "M0 .5L9 0L3 17",
    "8": "M8 2C4-4-3 4 5 8C13 13 5 19 1 14C-1 10 10 6 8 2",
    "9": "M9 2C2-4-3 9 4 8C7 7.5 8.5 5 9 2L7.5 17",
    "/": "M9-4L1 20",
    ".": "M3.5 15L4.5 16",
    '"': "M22 2L20 11M29 2L27 11",
    ":": "M4 5L5 6M4 12L5 13",
}


def _handwriting(text: str, at: Point) -> Node:
    """Return text in a slanted hand. Figures are pen strokes, and words are tilted letters."""
    rng = random.Random(f"{text}{at}")
    if not set(text) <= set(_STROKES):
        return el("text", "pen", text, x=at[0], y=at[1], rotate=" ".join(str(rng.randint(-8, 8)) for _ in text))
    strokes, x = [], at[0]
    for character in text:
        place = f"translate({x:.1f} {at[1] - 14 + rng.uniform(-1.2, 1.2):.1f})"
        shape = f"skewX({rng.randint(-11, -6)}) scale({rng.uniform(0.85, 1):.2f})"
        strokes.append(el("path", "", d=_STROKES[character], transform=f"{place} {shape}"))
        x += (9 if character in ".:" else 12) + rng.uniform(0, 0.8)
    return el("g", "strokes", strokes)


def _cell(text: str, at: Point) -> list[Node]:
    """Return a handwritten cell. In "86>68", the first value is crossed out and the second is written beside it."""
    struck, _, value = text.rpartition(">")
    if not struck:
        return [_handwriting(value, at)]
    (x, y), width = at, 12 * len(struck)
    crossing = line((x - 3, y - 4), (x + width + 2, y - 10), _INK, 1.6)
    initials = el("text", "pen initials", "err. DS", x=x, y=y + 14)
    return [_handwriting(struck, at), crossing, _handwriting(value, (x + width + 10, y - 5)), initials]


def _sheet(document: Row) -> list[Content]:
    edges = (16, 88, 268, 372, 452, 536, 644, 716, 784)
    heads = ("Time", "Name", "MRN", "Temp", "Pulse", "BP", "Resp", "SpO2")
    parts: list[Content] = [
        label("DOWNTIME VITAL SIGNS RECORD", (16, 34), _PRINT, 17),
        label(document.title, (784, 34), _PRINT, 12, "end"),
        label("Night shift beginning", (16, 62), _PRINT),
        _handwriting(document.date, (146, 62)),
        label("One line for each set. Enter in the record when the system is back.", (784, 62), _PRINT, 11, "end"),
        [label(head, (x + 6, 95), _PRINT) for head, x in zip(heads, edges, strict=False)],
        [line((x, 76), (x, 456), "#666") for x in edges],
        [line((16, y), (784, y), "#666") for y in (76, *range(104, 457, 44))],
    ]
    for number, cells in enumerate(document.lines):
        written = (_cell(text, (x + 8, 132 + 44 * number)) for text, x in zip(cells, edges, strict=False))
        parts.append(el("g", "paper-line", written).named("|".join(cells)))
    return parts


def _printout(document: Row) -> list[Content]:
    edges = (130, 196, 306, 380, 450, 550, 614)
    heads = ("TIME", "BAND SCAN", "TEMP C", "PULSE", "NIBP", "RESP", "SPO2")
    parts: list[Content] = [
        el("rect", "", x=106, y=6, width=588, height=468, fill="#fdfdfb", stroke="#bbb"),
        label(f"SPOT MONITOR 2    STORED READINGS    {document.date}", (400, 36), _PRINT, 14, "middle"),
        line((122, 78), (678, 78), _PRINT, stroke_dasharray="5 3"),
        [label(head, (x, 70), _PRINT, 13) for head, x in zip(heads, edges, strict=True)],
    ]
    for number, cells in enumerate(document.lines):
        printed = (label(text, (x, 98 + 20 * number), "#555", 14) for text, x in zip(cells, edges, strict=True))
        parts.append(el("g", "paper-line", printed).named("|".join(cells)))
    return parts


def _container(name: str, left: int, capacity: int, volume: int, steps: Sequence[int], color: str) -> list[Content]:
    def height(amount: float) -> float:
        return 420 - amount / capacity * 340

    level, is_bag = height(volume), name == "Irrigation bag"
    parts: list[Content] = [
        el("rect", "", x=left, y=56, width=190, height=364, rx=16 if is_bag else 3, fill="#f4f7f8", stroke="#67747a"),
        el("rect", "", x=left + 1, y=level, width=188, height=419 - level, fill=color),
        trace(f"{name} level", [(left + 1, level), (left + 189, level)], "#4d6670", 1.4),
        el("rect", "", x=left + 164, y=70, width=9, height=336, rx=4, fill="#fff", opacity=0.55),
        label(name, (left + 95, 466), "#111", 14, "middle"),
        label("mL remaining" if is_bag else "mL", (left + 14, 72), "#111", 11),
    ]
    if is_bag:
        parts += [
            el("circle", "", cx=left + 95, cy=42, r=13, fill="none", stroke="#67747a", stroke_width=3),
            line((left + 95, 420), (left + 95, 448), "#8fa4ad", 8),
        ]
    for amount in range(steps[0], capacity + 1, steps[0]):
        y, is_major = height(amount), amount % steps[1] == 0
        parts.append(line((left + 60, y), (left + (108 if is_major else 76 if amount % 100 else 88), y), "#111"))
        parts.append(is_major and label(amount, (left + 112, y + 4), "#111", 12).named(f"{name} mark"))
    return parts


def _photograph(document: Row) -> list[Content]:
    return [
        el("rect", "", x=-20, y=-20, width=840, height=520, fill="#cfd6cc"),
        el("rect", "", x=-20, y=421, width=840, height=80, fill="#b9ad98"),
        _container("Irrigation bag", 130, 3000, document.remaining, (100, 1000), "#bfe0ee"),
        _container("Drainage, emptied into jug", 470, 2000, document.drained, (50, 500), "#f0bfae"),
    ]


def scan(document: Row) -> Node:
    draw = {"Downtime sheet": _sheet, "Printout": _printout, "Photograph": _photograph}[document.kind]
    return drawing("Scan", _SIZE, el("g", "", draw(document), transform="rotate(-0.5 400 240)"), css="scan")
