"""Draws what CT images and slides have in common: the outlines of shapes, and captions."""

from __future__ import annotations

import math
import random
from collections.abc import Sequence

from PIL import Image, ImageDraw, ImageFont

from .archive import Point, Shape

CORNERS = 96


def outline(shape: Shape, scale: float) -> list[Point]:
    """Return a shape's corners in pixels, clockwise from one end of its long axis. `scale` is pixels in a millimeter.

    The outline passes through the ends of both axes, so a rough shape keeps its stated size.
    """
    rng = random.Random(f"{shape.x:.0f} {shape.y:.0f}")
    waves = [(cycles, rng.uniform(0, math.tau)) for cycles in (3, 7, 13)]
    cos, sin = math.cos(math.radians(shape.angle)), math.sin(math.radians(shape.angle))
    corners = []
    for step in range(CORNERS):
        turn = math.tau * step / CORNERS
        dent = sum(1 + math.sin(cycles * turn + phase) for cycles, phase in waves) / 4
        radius = (abs(math.cos(turn)) ** shape.square + abs(math.sin(turn)) ** shape.square) ** (-1 / shape.square)
        radius *= 1 - shape.rough * dent * math.sin(2 * turn) ** 2
        along, across = radius * shape.long / 2 * math.cos(turn), radius * shape.short / 2 * math.sin(turn)
        corners.append(((shape.x + along * cos - across * sin) * scale, (shape.y + along * sin + across * cos) * scale))
    return corners


def caption_mask(lines: Sequence[str], size: tuple[int, int], font_size: int) -> Image.Image:
    """Return a mask of this size with the lines in its center."""
    mask = Image.new("L", size)
    ImageDraw.Draw(mask).multiline_text(
        (size[0] / 2, size[1] / 2), "\n".join(lines), 255, ImageFont.load_default(font_size), "mm", align="center"
    )
    return mask
