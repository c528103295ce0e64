"""Draws the endoscopy suite's pictures: captured images, the colon, jars, consent forms and washer printouts."""

from __future__ import annotations

import functools
import itertools
import math
import random
from collections.abc import Callable, Mapping

from ..records import Row
from ..ui.drawing import Axes, drawing, encoded, label, line, picture, trace
from ..ui.nodes import Node, Point, el
from ..ui.paper import pen_text

SEGMENTS: dict[str, list[Point]] = {
    "Rectum": [(200, 400), (200, 372), (200, 340)],
    "Sigmoid": [(200, 340), (222, 306), (272, 322), (312, 304), (326, 262)],
    "Descending": [(326, 262), (332, 170), (326, 62)],
    "Transverse": [(326, 62), (284, 74), (200, 102), (120, 92), (80, 84)],
    "Ascending": [(80, 84), (70, 168), (74, 252)],
    "Cecum": [(74, 252), (78, 280), (88, 298)],
}
"""The center line of each segment, from the anus inward, as seen from the front."""
PROCEDURES = ("Upper endoscopy", "Flexible sigmoidoscopy", "Colonoscopy")
FORCEPS_MM = 7
PRINTOUT = Axes((470, 230), (0, 24), (15, 35))
_FRAME = (330, 270)
_ROUND = {"stroke_linecap": "round"}


def middle(segment: str) -> Point:
    return SEGMENTS[segment][len(SEGMENTS[segment]) // 2]


def segment_at(point: Point) -> str | None:
    """Return the segment at a point of the diagram, if there is one."""
    distance, name = min(
        (math.dist(point, (a[0] + (b[0] - a[0]) * n / 10, a[1] + (b[1] - a[1]) * n / 10)), name)
        for name, path in SEGMENTS.items()
        for a, b in itertools.pairwise(path)
        for n in range(1, 10)
    )
    return name if distance < 34 else None


def colon_diagram(sites: Mapping[str, str], on_point: Callable[[Point], object]) -> Node:
    """Return the diagram, with each jar's letter at its site."""
    parts = [trace("", path, "#b8696b", 44, **_ROUND) for path in SEGMENTS.values()]
    parts += [trace("", path, ("#f3c2bc", "#eaaaa6")[n % 2], 40, **_ROUND) for n, path in enumerate(SEGMENTS.values())]
    names = [(228, 392), (262, 364), (236, 190), (168, 62), (98, 190), (58, 338)]
    parts += [label(name, at, size=13) for name, at in zip(SEGMENTS, names, strict=True)]
    for place, (jar, site) in enumerate(sites.items()):
        if site:
            x, y = middle(site)[0], middle(site)[1] + 16 * list(sites.values())[:place].count(site)
            parts += [el("circle", "", cx=x, cy=y, r=10, fill="#5b3fa8"), label(jar, (x, y + 4), "#fff", 12, "middle")]
    return drawing("Colon", (400, 430), parts, on_point=on_point)


@functools.cache
def _mucosa(variant: int) -> str:
    from PIL import Image, ImageDraw, ImageFilter

    rng, image = random.Random(variant), Image.new("RGB", (165, 135), (222, 140, 118))
    draw, x, y = ImageDraw.Draw(image), rng.randint(92, 120), rng.randint(34, 52)
    for reach in range(130, 4, -2):
        light = min(1, 0.16 + reach / 95) * (0.8 + 0.2 * (math.log(reach) * 2.4 % 1))
        color = (round(240 * light), round(150 * light**1.3), round(126 * light**1.4))
        draw.ellipse((x - reach * 1.1, y - reach * 0.8, x + reach, y + reach), color)
    for _ in range(26):
        at = [(rng.randint(0, 165), rng.randint(80, 135))]
        for _ in range(4):
            at.append((at[-1][0] + rng.randint(-7, 7), at[-1][1] + rng.randint(-6, 3)))
        draw.line(at, (188, 84, 78))
        draw.point((rng.randint(0, 165), rng.randint(0, 135)), (255, 244, 236))
    return encoded(image.filter(ImageFilter.GaussianBlur(0.6)))


def _field(image: Row) -> list[Node]:
    """Return a wide view's small polyps, which are raised and pink, and its diverticula, which are dark pockets."""
    rng = random.Random(f"{image.patient} {image.number}")
    parts: list[Node] = []
    cells = [(34 + 42 * column, 118 + 41 * row) for column in range(5) for row in range(4)]
    cells += [(34 + 42 * column, y) for column in range(3) for y in (36, 77)]
    for place, (x, y) in enumerate(rng.sample(cells, image.small + image.pockets)):
        x, y, r = x + rng.randint(-7, 7), y + rng.randint(-7, 7), rng.uniform(7.5, 11)
        if place < image.small:
            body = el("ellipse", "", cx=x, cy=y, rx=r, ry=r * 0.84, fill="#cf625c", stroke="#8f3535")
            shine = el("ellipse", "", cx=x - r / 4, cy=y - r / 4, rx=r / 2.6, ry=r / 4, fill="#eb9a8e")
            parts += [body.named("Small polyp"), shine]
        else:
            parts.append(
                el("ellipse", "", cx=x, cy=y, rx=r, ry=r * 0.8, fill="#2a0d0d", stroke="#a85a50", stroke_width=3)
            )
    return parts


def captured_image(image: Row) -> Node:
    """Return a frame, with the scope's position beside it. Beside a polyp lie the open forceps."""
    parts = [picture("", _mucosa(image.number % 5), _FRAME), *_field(image)]
    if image.size:
        radius, half = image.size * image.zoom / 2, FORCEPS_MM * image.zoom / 2
        turns = (n * math.tau / 24 for n in range(25))
        edge = [(130 + radius * math.cos(turn), 150 + radius * 0.84 * math.sin(turn)) for turn in turns]
        below = 154 + radius * 0.84
        parts += [
            trace("Polyp", edge, "#8f3535", fill="#cf625c"),
            el("ellipse", "", cx=130 - radius / 4, cy=150 - radius / 4, rx=radius / 2.6, ry=radius / 4, fill="#eb9a8e"),
            line((130, below + half), (150, 270), "#7c858c", half / 2),
            trace("Forceps", [(130 - half, below), (130, below + half), (130 + half, below)], "#eef2f5", 3),
        ]
    path = [point for points in SEGMENTS.values() for point in points]
    tip = middle(image.segment)
    inset = [
        trace("", path, "#39434d", 44),
        trace("Scope position", path[: path.index(tip) + 1], "#7fd4ff", 12),
        el("circle", "", cx=tip[0], cy=tip[1], r=17, fill="#ffe14d"),
    ]
    turned = el("g", "", inset, transform=f"rotate({image.turn} 200 215)")
    backing = el("rect", "", x=-15, width=430, height=430, fill="#10161c")
    parts.append(el("g", "", backing, turned, transform="translate(235 171) scale(0.23)"))
    return drawing("", _FRAME, parts)


def jar_picture(jar: Row, owner: Row) -> Node:
    """Return a jar with its printed label, which names `owner`."""
    lines = [f"Jar {jar.letter}, formalin", owner.name, f"DOB {owner.dob}", f"MRN {owner.patient}"]
    return drawing(
        f"Label {jar.letter} {owner.patient}",
        (170, 130),
        el("rect", "", x=8, y=18, width=154, height=108, rx=10, fill="#e3eef2", stroke="#9fb2ba"),
        el("rect", "", x=3, y=4, width=164, height=20, rx=4, fill="#e08a2e"),
        el("rect", "", x=14, y=36, width=142, height=74, fill="#fff", stroke="#ccc"),
        (label(text, (20, 53 + 16 * n), "#111") for n, text in enumerate(lines)),
    )


def consent_form(patient: Row, case: Row) -> Node:
    terms = (
        "The doctor has told me what the test is for, and what else could be done in its place.",
        "I agree that tissue may be sampled or removed, and that pictures may be kept in my record.",
        "I understand that bleeding, a tear in the bowel wall or a missed growth can occur.",
        "I agree to sedation, and I will not drive or sign papers until tomorrow.",
        "I may change my mind at any time, and I have had the chance to ask questions.",
    )
    parts = [
        label("CONSENT TO AN ENDOSCOPIC PROCEDURE", (50, 50), size=18),
        label(f"{patient.name}; born {patient.dob}; MRN {patient.patient}", (50, 80), size=13),
        label("I agree to have:", (50, 124), size=14),
    ]
    for n, name in enumerate(PROCEDURES):
        y = 154 + 28 * n
        parts += [
            el("rect", "", x=70, y=y - 13, width=15, height=15, fill="none", stroke="#444"),
            label(name, (96, y), size=14),
        ]
        parts += [trace(f"Tick {name}", [(71, y - 7), (77, y), (90, y - 18)], "#1f2f86", 2)] * (name == case.consent_to)
    parts += [label(text, (50, 262 + 28 * n), size=14) for n, text in enumerate(terms)]
    signers = {"Patient": " ".join(patient.name.split(", ")[::-1]), "Physician": case.endoscopist}
    for n, (who, name) in enumerate(signers.items()):
        y = 450 + 64 * n
        parts += [
            line((50, y), (700, y), "#666"),
            label(who, (50, y + 16)),
            label("Date (month/day/year)", (520, y + 16)),
        ]
        if who != case.unsigned_by:
            parts += [pen_text(name, (70, y - 6), f"Signature of {who}")]
        parts += [pen_text(case.consented, (530, y - 6), "Consent date")]
    return drawing("Consent form", (760, 570), parts, css="paper")


def washer_printout(cycle: Row) -> Node:
    """Return two temperatures through a cycle. The basin passes 25 C at `warm_at`, and `dip` names one that sags."""
    warm = cycle.warm_at
    basin: list[Point] = [(0, 19), (2, 22), (5, 22.5), (7, 20), (warm - 1.5, 22), (warm, 25), (warm + 0.6, 27.6)]
    supply: list[Point] = [(0, 23), (3, 18), (6, 24), (8, 19), (9.6, 26), (11, 29.5), (12, 26.5)]
    sag = [(12.4, 27.4), (13, 22.6), (14.4, 22.4), (15, 27.2)]
    basin += [*sag * (cycle.dip == "Basin"), (16, 28), (17, 27.6), (18.5, 21), (22, 20), (24, 19.5)]
    supply += [*sag * (cycle.dip == "Supply"), (15.6, 30), (17, 26), (19, 24), (21, 18), (24, 22)]
    (left, top), (right, bottom) = PRINTOUT.at(10, 35), PRINTOUT.at(16.5, 15)
    return drawing(
        "Printout",
        (470, 230),
        el("rect", "", x=left, y=top, width=right - left, height=bottom - top, fill="#cfe3f5"),
        PRINTOUT.frame({minute: str(minute) for minute in range(0, 25, 2)}, range(15, 36, 5)),
        label("Disinfectant", ((left + right) / 2, 26), anchor="middle"),
        trace("Temperature", (PRINTOUT.at(*point) for point in basin), "#222", 1.6, stroke_dasharray="5 3"),
        trace("", (PRINTOUT.at(*point) for point in supply), "#222", 1.6),
        line((52, 22), (84, 22), "#222", 1.6),
        label("Water supply", (90, 26)),
        line((52, 40), (84, 40), "#222", 1.6, stroke_dasharray="5 3"),
        label("Basin", (90, 44)),
        css="paper",
    )
