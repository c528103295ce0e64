"""Draws axial CT images of the chest and the upper abdomen, in Hounsfield units."""

from __future__ import annotations

import math
import random
from collections.abc import Sequence
from typing import Any

import numpy as np
from PIL import Image, ImageDraw

from .archive import AORTA_BACK, CT_PIXELS, CT_WIDTH_MM, KIDNEYS, Series, Shape
from .outlines import caption_mask, outline

AIR = -1024
WINDOWS = {"chest": (-600, 1500), "abdomen": (50, 400)}
"""The center and width of the gray scale with which a series opens."""
UNITS = {
    "lung": -850,
    "gas": -1000,
    "fat": -95,
    "cyst": -5,
    "metastasis": 35,
    "nodule": 40,
    "muscle": 62,
    "thrombus": 62,
    "mass": 95,
    "liver": 130,
    "blood": 235,
    "kidney": 190,
    "marrow": 210,
    "bone": 750,
}
CAPTION_BOX = (60, 358, 340, 398)
_SIDE_MARKS = {"R": (6, 62), "L": (370, 62)}
_FINER = 2
_SCALE = _FINER * CT_PIXELS / CT_WIDTH_MM


def draw_ct(series: Series, image: int) -> Any:
    """Return an image of the series as an array."""
    canvas = Image.new("F", (_FINER * CT_PIXELS,) * 2, UNITS["gas"])
    pen = _Pen(ImageDraw.Draw(canvas))
    _body_wall(pen, image)
    if series.kind == "chest":
        _chest(pen, image, random.Random(f"{series.patient} {image}"))
    else:
        _abdomen(pen, image, random.Random(series.patient))
    _spine(pen, image)
    for shape in series.shapes:
        if shape.tissue == "thrombus":
            _aneurysm(pen, shape, image)
        elif section := shape.on_image(image):
            pen.fill(section)
    noise = np.random.default_rng(int(series.image_uid(image)[-12:])).normal(0, 1, (CT_PIXELS + 1,) * 2)
    grain = noise[1:, 1:] + noise[:-1, 1:] + noise[1:, :-1] + noise[:-1, :-1]
    units = np.asarray(canvas.reduce(_FINER)) + grain * (9 if series.kind == "chest" else 3.5)
    level, width = WINDOWS[series.kind]
    black, white = max(UNITS["gas"], level - width / 2), level + width / 2
    marks = [(corner, caption_mask([side], (24, 24), 18)) for side, corner in _SIDE_MARKS.items()]
    for (left, top), mask in [(CAPTION_BOX[:2], ct_caption(series.caption)), *marks]:
        units[top : top + mask.height, left : left + mask.width] = black + np.asarray(mask) / 255 * (white - black)
    return units


def ct_caption(lines: Sequence[str]) -> Image.Image:
    left, top, right, bottom = CAPTION_BOX
    return caption_mask(lines, (right - left, bottom - top), 13)


class _Pen:
    def __init__(self, draw: ImageDraw.ImageDraw) -> None:
        self.draw = draw

    def fill(self, shape: Shape) -> None:
        self.draw.polygon(outline(shape, _SCALE), UNITS[shape.tissue])

    def oval(self, tissue: str, x: float, y: float, long: float, short: float, angle: float = 0, **form: float) -> None:
        self.fill(Shape(tissue, x, y, long, short, angle, square=form.get("square", 2), rough=form.get("rough", 0.03)))


def _body_wall(pen: _Pen, image: int) -> None:
    for tissue, inset in (("muscle", 0), ("fat", 3), ("muscle", 20), ("fat", 48)):
        pen.oval(tissue, 170, 168, 330 - inset, 256 - inset, square=2.5, rough=0.01)
    for rib in range(5):
        turn = math.radians(-48 + 27 * rib - 2.5 * image)
        radius = (abs(math.cos(turn)) ** 2.5 + abs(math.sin(turn)) ** 2.5) ** -0.4
        for side in (-1, 1):
            x, y = 170 + side * 148 * radius * math.cos(turn), 168 + 111 * radius * math.sin(turn)
            for tissue, long, short in (("bone", 17, 8), ("marrow", 13.5, 4.5)):
                pen.oval(tissue, x, y, long, short, side * (90 + math.degrees(turn)))


def _spine(pen: _Pen, image: int) -> None:
    for side in (-1, 1):
        pen.oval("muscle", 170 + side * 25, 260, 46, 34, side * 12)
        pen.oval("bone", 170 + side * 19, 241, 28 - 3 * (image % 3), 7, side * 18)
    pen.oval("bone", 170, 256, 30, 7, 90)
    pen.oval("bone", 170, 237, 26, 24)
    pen.oval("bone", 170, 214, 40, 33, square=2.4)
    pen.oval("marrow", 170, 214, 36, 29, square=2.4)
    pen.oval("muscle", 170, 238, 16, 14)


def _chest(pen: _Pen, image: int, rng: random.Random) -> None:
    pen.oval("muscle", 170, 168, 284, 210, square=2.5, rough=0.01)
    for side in (-1, 1):
        pen.oval("lung", 170 + side * 73, 170, 182 + image, 116 + image, 90 - side * 7, square=2.3, rough=0.05)
        for _ in range(7):
            _vessel(pen, rng, (170 + side * 28, 168), math.radians(90 - side * rng.uniform(20, 160)), 2.6)
        for _ in range(45):
            turn, radius = rng.uniform(0, math.tau), math.sqrt(rng.random())
            x, y = 170 + side * 73 + 52 * radius * math.cos(turn), 170 + 84 * radius * math.sin(turn)
            size = rng.uniform(0.4, 1.5 - 0.7 * radius) * _SCALE
            pen.draw.circle((x * _SCALE, y * _SCALE), size, rng.uniform(-500, -100))
    pen.oval("fat", 176 + image, 135, 96 + 3 * image, 62 + 4 * image, 70)
    pen.oval("muscle", 177 + image, 136, 84 + 3 * image, 52 + 4 * image, 70)
    pen.oval("blood", 164, 118, 31, 30)
    pen.oval("blood", 191 + image, 136, 34 + image, 25 + image, 70)
    pen.oval("muscle", 193, 196, 31, 30)
    pen.oval("blood", 193, 196, 25, 24)
    for side in (-1, 1):
        pen.oval("gas", 168 + side * (7 + 2 * image), 174, 15 - image, 11 - image / 2)
    pen.oval("bone", 170, 60, 30, 10, square=3)


def _vessel(pen: _Pen, rng: random.Random, start: tuple[float, float], heading: float, width: float) -> None:
    length = rng.uniform(11, 19)
    end = start[0] + length * math.cos(heading), start[1] + length * math.sin(heading)
    if rng.random() < 0.8 and 80 < end[1] < 255:
        line = [(x * _SCALE, y * _SCALE) for x, y in (start, end)]
        pen.draw.line(line, round(-680 + 190 * width), round(width * _SCALE))
    if width > 1.1:
        for _ in range(rng.randint(1, 2)):
            _vessel(pen, rng, end, heading + rng.uniform(-0.55, 0.55), width * 0.72)


def _abdomen(pen: _Pen, image: int, rng: random.Random) -> None:
    pen.oval("liver", 92, 140, 152 - image, 104 - image, 122, square=2.3, rough=0.04)
    pen.oval("liver", 150, 92, 112 - 3 * image, 44, -4)
    pen.oval("liver", 290, 184, 52 - 2 * image, 26 - image, 100, rough=0.1)
    for _ in range(7):
        x, y = rng.uniform(62, 120) + image * rng.uniform(-1, 1), rng.uniform(105, 175) + image * rng.uniform(-1, 1)
        pen.oval("kidney", x, y, rng.uniform(3, 9), 2.6, rng.uniform(0, 180))
    for x, y in ((226, 96), (252, 104), (236, 124), (272, 126), (256, 146), (286, 148)):
        long, angle = rng.uniform(17, 23) + 2 * math.sin(image + x), rng.uniform(0, 180)
        pen.oval("muscle", x, y, long, 16, angle, rough=0.2)
        pen.oval("gas", x, y - 1, long * rng.uniform(0.3, 0.7), 8, angle / 6, rough=0.3)
    for side, (x, y) in zip((-1, 1), KIDNEYS.values(), strict=True):
        grown = 5 * math.sin(math.pi * (image + 1) / 9)
        pen.oval("kidney", x, y, 52 + grown, 41 + grown, side * 40)
        pen.oval("fat", x - side * 13, y - 11, 34, 12, side * 40, rough=0.35)
        pen.oval("muscle", 170 + side * 28, 222, 20, 13, 90)
    pen.oval("liver", 141, 184, 21, 15, -20)
    pen.oval("blood", AORTA_BACK[0], AORTA_BACK[1] - 10, 20, 20)


def _aneurysm(pen: _Pen, widest: Shape, image: int) -> None:
    """Draw a spindle-shaped sac, with its lumen at the back and thrombus in front."""
    size = max(26.0, widest.long * (1 - 0.17 * abs(image - widest.image)))
    y = widest.y + (widest.long - size) / 2
    pen.oval("thrombus", widest.x, y, size, size * widest.short / widest.long, 90, rough=0)
    lumen = 13 + size * 0.3
    pen.oval("blood", widest.x, y + (size - lumen) / 2 - 2, lumen, lumen, rough=0.08)
