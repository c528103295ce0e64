"""Draws the bed board's pictures: a unit's floor plan, its pressure trend, and a faxed transfer form."""

from __future__ import annotations

import itertools
import math
import random
from collections.abc import Callable, Sequence

from ..records import Row
from ..ui.drawing import Axes, drawing, label, line, trace
from ..ui.nodes import Content, Node, Point, el

SINGLE_ROOMS = (1, 6, 7, 10)
ISOLATION_ROOMS = (1, 6, 10)
"""On the medical unit, these rooms have an anteroom and negative pressure."""
ANTENNA_ROOMS = ((1, 2, 7, 8), (3, 4), (5, 6, 9, 10))
ORGANISMS = ("MRSA", "VRE", "C. difficile", "Carbapenem-resistant Enterobacterales", "Candida auris", "Scabies or lice")
ANTIBIOTICS = (
    *("Amikacin", "Ampicillin", "Aztreonam", "Cefazolin", "Cefepime", "Ceftazidime", "Ceftriaxone", "Ciprofloxacin"),
    *("Ertapenem", "Gentamicin", "Levofloxacin", "Meropenem", "Nitrofurantoin", "Pip-tazo", "TMP-SMX", "Tobramycin"),
)
_FINDINGS = ("Infected", "Colonized", "Negative", "Not tested")
_WIDTH, _DEPTH, _CORRIDOR = 154, 138, 46
_WALL, _FAX_INK = "#475069", "#2b2b2b"


def _box(at: Point, size: Point, css: str = "", **attributes: object) -> Node:
    return el("rect", css, x=at[0], y=at[1], width=size[0], height=size[1], **attributes)


def _corner(place: int) -> Point:
    column = place - 1 if place <= 6 else (0, 1, 4, 5)[place - 7]
    return 4 + column * _WIDTH, 4 + (place > 6) * (_DEPTH + _CORRIDOR)


def bed_tile(bed: str, css: str, lines: tuple[str, str], flag: str) -> Node:
    return el(
        "g",
        f"tile {css}",
        _box((0, 0), (138, 44), rx=5),
        _box((4, 8), (7, 28), "pillow", rx=3),
        label(f"{bed}  {lines[0]}", (16, 18), size=12),
        label(lines[1], (16, 35), size=12),
        flag and label(flag, (133, 18), "#a3161b", 10, "end"),
    ).named(f"Bed {bed}")


def floor_plan(rooms: Sequence[Row], tiles: Callable[[Row], list[Node]], antennas: Sequence[Row]) -> Node:
    parts: list[Content] = [_box((4, 4), (6 * _WIDTH, 2 * _DEPTH + _CORRIDOR), fill="#eceef4", stroke=_WALL)]
    for room in rooms:
        x, y = _corner(room.place)
        door = y + _DEPTH * (room.place <= 6)
        parts += [
            _box((x, y), (_WIDTH, _DEPTH), fill="#fff", stroke=_WALL, stroke_width=3),
            line((x + 100, door), (x + 136, door), "#eceef4", 5),
            label(room.room, (x + 9, y + 20), _WALL, 14),
        ]
        if room.has_anteroom:
            parts += [
                _box((x + 8, y + 86), (138, 38), fill="#f3f0fa", stroke=_WALL, stroke_dasharray="3 2"),
                label("Anteroom, neg. pressure", (x + 77, y + 109), _WALL, 11, "middle"),
            ]
        for number, tile in enumerate(tiles(room)):
            parts.append(el("g", "", tile, transform=f"translate({x + 8} {y + 30 + 50 * number})"))
    left, top = 4 + 2 * _WIDTH, 4 + _DEPTH + _CORRIDOR
    parts += [
        _box((left + 14, top + 4), (2 * _WIDTH - 28, 52), fill="#d9d2c0", stroke=_WALL, rx=20),
        label("Nurses' station", (left + _WIDTH, top + 35), _WALL, 14, "middle"),
    ]
    for number, name in enumerate(("Medications", "Clean supply", "Soiled utility")):
        at = left + number * 2 * _WIDTH / 3
        parts += [
            _box((at, top + 76), (2 * _WIDTH / 3, 62), fill="#dfe2ea", stroke=_WALL, stroke_width=2),
            label(name, (at + _WIDTH / 3, top + 111), _WALL, 11, "middle"),
        ]
    parts += [label("Stairs", (14, top - 19), _WALL, 11), label("Elevators", (918, top - 19), _WALL, 11, "end")]
    for antenna in antennas:
        x, color = 4 + antenna.zone * 2 * _WIDTH, ("#0b8a8f", "#b4570b", "#8a2fb0")[antenna.zone]
        area = _box((x + 4, 8), (2 * _WIDTH - 8, 314), "zone", rx=26, fill=color, stroke=color)
        parts += [
            area.named(f"{antenna.antenna} zone {antenna.zone}"),
            el("circle", "", cx=x + 122, cy=top - 23, r=6, fill=color),
            label(antenna.antenna, (x + 134, top - 18), color, 13),
        ]
    return drawing("Floor plan", (932, 330), parts)


def pressure_trend(trend: Row) -> Node:
    """Return a day of each room's pressure. A curve has a level for every third hour, and its name at its start."""
    axes, parts = Axes((820, 440), (-28, 0), (-10, 0)), []
    for name, levels in sorted(trend.curves.items()):
        points = [
            axes.at(3 * (n + step / 24) - 24, start + (end - start) * (1 - math.cos(math.pi * step / 24)) / 2)
            for n, (start, end) in enumerate(itertools.pairwise(levels))
            for step in range(25)
        ]
        x, y = points[0]
        parts += [trace(f"Pressure of {name}", points, "#4338a8", 1.6), label(name, (x - 6, y + 4), _WALL, 13, "end")]
    hours = {float(hour): f"{hour} h" if hour else "now" for hour in range(-24, 1, 4)}
    return drawing("Pressure curves", (820, 440), axes.frame(hours, range(-10, 1), "#8883"), parts)


def _cultures(fax: Row) -> list[Content]:
    parts: list[Content] = [label("Urine cultures", (40, 226), _FAX_INK, 13), line((40, 234), (770, 234), _FAX_INK)]
    for number, drug in enumerate(ANTIBIOTICS):
        x = 270 + 31 * number
        parts.append(el("g", "", label(drug, (0, 0), _FAX_INK, 12), transform=f"translate({x + 4} 229) rotate(-90)"))
    for number, (date, organism, results) in enumerate(fax.cultures):
        y = 251 + 19 * number
        cells = [label(result, (270 + 31 * n, y), _FAX_INK, 12, "middle") for n, result in enumerate(results)]
        row = el("g", "culture", label(f"{date}   {organism}", (40, y), _FAX_INK, 12), cells)
        parts.append(row.named(f"{date} {results}"))
    return parts


def fax_page(patient: Row, fax: Row, page: int) -> Node:
    def written(text: str, at: Point) -> Node:
        rng = random.Random(text)
        tilts = " ".join(str(rng.randint(-7, 9)) for _ in text)
        return el("text", "pen", text, x=at[0], y=at[1], rotate=tilts)

    parts: list[Content] = [
        label(f"FROM: LINDEN COURT CARE CENTER     {fax.at}     P. {page} OF 3", (20, 20), _FAX_INK, 11),
        label("INTERFACILITY TRANSFER FORM", (400, 54), _FAX_INK, 18, "middle"),
    ]
    answers = {"Resident": patient.name, "Date of birth": patient.dob}
    if page == 1:
        answers |= {
            "Reason for transfer": patient.problem,
            "Mental state": "alert, oriented, uses call bell",
            "Mobility": "walks with a cane",
            "Diet": "regular, thin liquids",
            "Room at our facility": "private, by own choice",
            "Sent with resident": "glasses, upper denture, medication list",
        }
    for number, (question, answer) in enumerate(answers.items()):
        y = 96 + 42 * number
        parts += [label(question, (40, y), _FAX_INK, 13), line((200, y + 5), (750, y + 5), "#777")]
        parts.append(written(answer, (214, y)))
    if page == 2:
        parts.append(label("Screening tests, past 12 months", (40, 186), _FAX_INK, 13))
        parts += [label(name, (400 + 100 * n, 186), _FAX_INK, 12, "middle") for n, name in enumerate(_FINDINGS)]
        for number, (organism, finding) in enumerate(zip(ORGANISMS, fax.findings, strict=True)):
            y, x = 216 + 33 * number, 400 + 100 * _FINDINGS.index(finding)
            parts.append(label(organism, (40, y), _FAX_INK, 13))
            parts += [_box((393 + 100 * n, y - 12), (14, 14), fill="none", stroke=_FAX_INK) for n in range(4)]
            parts.append(trace(f"{organism}: {finding}", [(x - 7, y - 7), (x - 1, y + 1), (x + 12, y - 17)], "#111", 2))
    if page == 3:
        parts += _cultures(fax)
    rng = random.Random(page)
    specks = "".join(f"M{rng.randint(0, 800)} {rng.randint(0, 430)}h{rng.randint(1, 3)}" for _ in range(260))
    sheet = el("g", "", parts, el("path", "", d=specks, stroke="#666"), transform="rotate(-0.7 400 200)")
    return drawing("Fax", (800, 430), sheet, css="fax")
