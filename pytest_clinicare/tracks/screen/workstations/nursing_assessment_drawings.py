"""Draws the assessment workstation's pictures: a body map, a wound photograph with its ruler, and meal trays."""

from __future__ import annotations

import functools
import math
import random
from collections.abc import Callable, Sequence

from ..records import Row
from ..ui.drawing import drawing, encoded, label, line, picture, trace
from ..ui.nodes import Content, Node, Point, el

PHOTO = (470, 400)
CENTER = (235, 185)
_SITES = {"Left buttock": (-17, 196), "Right buttock": (17, 196), "Left heel": (-17, 366), "Right elbow": (57, 146)}
_PIECES = ((0.6, 0.4), (0.2, 0.5, 0.3), (0.3, 0.15, 0.35, 0.2))
_HALF_BODY = (
    "M0 52L10 52L11 64L40 74Q50 78 52 96L63 146L72 200L74 222L63 222L58 200L48 152L38 112L32 160Q41 190 39 220"
    "L32 286L32 312L24 360L29 378L9 378L11 360L8 312L9 286L3 220L0 218"
)


def body_map(wounds: Sequence[Row], current: Row | None, on_choose: Callable[[Row], object]) -> Node:
    skin = {"fill": "#efe6dd", "stroke": "#8c7d70"}
    figure: list[Content] = [
        el("ellipse", "", cx=0, cy=32, rx=19, ry=24, fill="#7b6a5c"),
        [el("path", "", d=_HALF_BODY, transform=f"scale({side} 1)", **skin) for side in (1, -1)],
        el("path", "", d="M0 70V170M0 184V214M-32 212Q-14 222 0 212Q14 222 32 212", fill="none", stroke="#b5a698"),
    ]
    for wound in wounds:
        x, y = _SITES[wound.site]
        marker = el("circle", "marker" + " current" * (wound is current), cx=x, cy=y, r=10)
        figure.append(marker.named(wound.site).clickable(functools.partial(on_choose, wound)))
    parts = el("g", "", figure, transform="translate(80 0)"), label("Back view", (80, 396), anchor="middle")
    return drawing("Body map", (160, 400), parts)


def _outline(across: float, down: float) -> list[Point]:
    """Return an uneven oval with exactly this extent."""
    turns = [step * math.tau / 72 for step in range(72)]
    radii = [1 + 0.04 * math.sin(3 * turn + across) + 0.025 * math.sin(7 * turn + down) for turn in turns]
    xs, ys = ([r * wave(turn) for r, turn in zip(radii, turns, strict=True)] for wave in (math.cos, math.sin))
    wide, tall = max(xs) - min(xs), max(ys) - min(ys)
    return [(CENTER[0] + x * across / wide, CENTER[1] + y * down / tall) for x, y in zip(xs, ys, strict=True)]


@functools.cache
def _tissue(across: float, down: float, head: int) -> str:
    from PIL import Image, ImageDraw, ImageFilter

    rng, image = random.Random(f"{across}{down}"), Image.new("RGB", PHOTO, "#dfb79b")
    ImageDraw.Draw(image).polygon(_outline(across + 62, down + 62), fill="#d68f84")
    image = image.filter(ImageFilter.BoxBlur(9))
    bed, mask = Image.new("RGB", PHOTO, "#9e2226"), Image.new("L", PHOTO)
    pen = ImageDraw.Draw(bed)
    for _ in range(2600):
        x, y, r = rng.uniform(90, 380), rng.uniform(60, 310), rng.uniform(1, 4)
        pen.ellipse((x - r, y - r, x + r, y + r), fill=rng.choice(["#b53236", "#8a1a20", "#c04446", "#a5282b"]))
    for _ in range(50):
        x, y, r = rng.gauss(CENTER[0], across / 11), rng.gauss(CENTER[1], down / 11), rng.uniform(2, 6)
        pen.ellipse((x - r, y - r, x + r, y + r), fill=rng.choice(["#d9c27a", "#cbb064"]))
    ImageDraw.Draw(mask).polygon(_outline(across, down), fill=255)
    image.paste(bed, mask=mask)
    image = image.rotate(-head, Image.Resampling.BILINEAR, center=CENTER, fillcolor="#dfb79b")
    return encoded(image.filter(ImageFilter.BoxBlur(0.6)))


def wound_photo(wound: Row, caliper: Sequence[Point], on_drag: Callable[[Point, Point], object]) -> Node:
    """Return the photograph of a wound. The head lies `wound.head` degrees clockwise from the right."""
    across, down = wound.length * wound.scale, wound.width * wound.scale
    ruler: list[Content] = [el("rect", "", x=20, y=346, width=8 * wound.scale + 44, height=42, fill="#fafafa")]
    parts, marks, unit_cm = (4, 13, 2.54) if wound.ruler == "inch" else (2, 17, 1)
    for mark in range(marks):
        x = 32 + mark * wound.scale * unit_cm / parts
        ruler.append(line((x, 346), (x, 355 if mark % parts else 364), "#111").named(f"Ruler {mark / parts:g}"))
        ruler.append(not mark % parts and label(mark // parts, (x, 380), "#111", 12, "middle"))
    arrow = el("path", "", d="M-25 0H25M25 0l-10-6v12z", stroke="#111", stroke_width=2)
    return drawing(
        "Wound photograph",
        PHOTO,
        picture("Tissue", _tissue(across, down, wound.head), PHOTO),
        ruler,
        label(wound.ruler, (61 + 8 * wound.scale, 380), "#111", 12, "end").named("Ruler unit"),
        el("rect", "", x=16, y=12, width=70, height=78, fill="#fafafa", rx=4),
        label("HEAD", (51, 29), "#111", 12, "middle"),
        el("g", "", arrow, transform=f"translate(51 60) rotate({wound.head} 0 0)").named("Head"),
        bool(caliper) and trace("Caliper", caliper, "#00e5ff", 2),
        on_drag=on_drag,
    )


def meal_trays(meals: Sequence[Row]) -> Node:
    """Return a picture of each plate as it came back, with the food that was left on it."""
    parts: list[Content] = []
    for number, meal in enumerate(meals):
        x, y, turn = 82 + 158 * (number % 4), 80 + 190 * (number // 4), number * 1.9
        left, pieces = math.tau * (1 - meal.eaten), _PIECES[number % len(_PIECES)]
        food: list[Point] = [(x, y)]
        for share in pieces:
            arc = (turn + step / 20 * left * share for step in range(21))
            food += [*((x + 50 * math.cos(angle), y + 50 * math.sin(angle)) for angle in arc), (x, y)]
            turn += left * share + (math.tau - left) / len(pieces)
        color = ("#c98a3c", "#8c9f45", "#a85b38")[number % 3]
        parts += [
            el("rect", "", x=x - 74, y=y - 74, width=148, height=148, rx=12, fill="#6c7f8c"),
            el("circle", "", cx=x, cy=y, r=64, fill="#fbfbf8"),
            el("circle", "", cx=x, cy=y, r=53, fill="none", stroke="#dcdcd6"),
            trace(f"Food {meal.at}", food, color, 1, fill=color),
            label(meal.at[5:], (x, y + 92), anchor="middle"),
        ]
    return drawing("Trays", (640, 380), parts)
