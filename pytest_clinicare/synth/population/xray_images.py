"""Draws a chest film as a phantom whose geometry is known.

Lengths are in cm. x runs from the midline to the patient's left, and y runs down from the top of the lungs.
"""

from __future__ import annotations

import io
import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from random import Random

from PIL import Image, ImageDraw, ImageFont, ImageOps

Point = tuple[float, float]

# Brightness, with the air around the patient at 0 and soft tissue at 1.
LUNG, RIB, FLUID, TISSUE, SPINE, HEART, METAL = 0.18, 0.27, 0.68, 1.0, 1.1, 1.42, 1.95
SCALE_BAR_CM = 10
ABOVE_LUNGS_CM = 5.5
JPEG_QUALITY = 60
_TURNS = {90: Image.Transpose.ROTATE_90, 180: Image.Transpose.ROTATE_180, 270: Image.Transpose.ROTATE_270}
_QUARTER = [(math.sin(step * math.pi / 20), math.cos(step * math.pi / 20)) for step in range(11)]


@dataclass(frozen=True)
class Phantom:
    """What one film shows, and how it is stored."""

    is_lateral: bool
    chest_width: float
    lung_height: float
    ratio: float
    right_effusion: float
    left_effusion: float
    edema: float
    consolidation_side: int
    """It is -1 for the patient's right, 1 for the left and 0 for none."""
    tube_distance: float | None
    """How far the endotracheal tube's tip is above the carina. It is negative in the right main bronchus."""
    has_pacemaker: bool
    has_central_line: bool
    has_electrodes: bool
    is_inverted: bool
    turn: int
    """Degrees anticlockwise."""


class _Canvas:
    """An image with its own size, centring and exposure, which is drawn on in cm."""

    def __init__(self, phantom: Phantom, dice: Random) -> None:
        self.half_body = phantom.chest_width / 2 + dice.uniform(2.0, 3.2)
        width = 2 * self.half_body + dice.uniform(4.0, 6.5)
        height = ABOVE_LUNGS_CM + phantom.lung_height + dice.uniform(4.0, 6.5)
        self.scale = dice.uniform(325, 390) / max(width, height)
        self.midline = (width / 2 + dice.uniform(-0.9, 0.9)) * self.scale
        self.gain = dice.uniform(85, 122)
        self.black = dice.uniform(2, min(60, 252 - METAL * self.gain))
        self.image = Image.new("L", (round(width * self.scale), round(height * self.scale)), self.grey(0))
        self.draw = ImageDraw.Draw(self.image)

    def grey(self, level: float) -> int:
        return round(self.black + self.gain * level)

    def pixels(self, points: Iterable[Point]) -> list[tuple[int, int]]:
        return [(round(self.midline + x * self.scale), round((y + ABOVE_LUNGS_CM) * self.scale)) for x, y in points]

    def polygon(self, points: Iterable[Point], level: float) -> None:
        self.draw.polygon(self.pixels(points), fill=self.grey(level))

    def line(self, points: Iterable[Point], level: float, width: int) -> None:
        self.draw.line(self.pixels(points), fill=self.grey(level), width=width)

    def ellipse(self, x: float, y: float, half_width: float, half_height: float, level: float) -> None:
        corners = [(x - half_width, y - half_height), (x + half_width, y + half_height)]
        self.draw.ellipse(self.pixels(corners), fill=self.grey(level))


def draw_film(phantom: Phantom, dice: Random) -> tuple[bytes, int, int]:
    """Return a film's JPEG, with its numbers of rows and columns."""
    canvas = _Canvas(phantom, dice)
    if phantom.is_lateral:
        _draw_lateral(canvas, phantom)
    else:
        _draw_frontal(canvas, phantom, dice)
    canvas.draw.rectangle((8, 8, 7 + round(SCALE_BAR_CM * canvas.scale), 11), fill=canvas.grey(METAL))
    canvas.draw.bitmap((8, 13), _lettering(f"{SCALE_BAR_CM} cm"), fill=canvas.grey(METAL))
    canvas.draw.bitmap((canvas.image.width - 30, 10), _lettering("L"), fill=canvas.grey(METAL))
    image = ImageOps.invert(canvas.image) if phantom.is_inverted else canvas.image
    if phantom.turn:
        image = image.transpose(_TURNS[phantom.turn])
    file = io.BytesIO()
    image.save(file, "JPEG", quality=JPEG_QUALITY, optimize=True)
    return file.getvalue(), image.height, image.width


@cache
def _lettering(text: str) -> Image.Image:
    mask = Image.new("L", (44, 16))
    ImageDraw.Draw(mask).text((0, 0), text, fill=255, font=ImageFont.load_default(13))
    return mask


def _mirrored(points: list[Point]) -> list[Point]:
    return points + [(-x, y) for x, y in reversed(points)]


def _draw_frontal(canvas: _Canvas, phantom: Phantom, dice: Random) -> None:
    half, base, body = phantom.chest_width / 2, phantom.lung_height, canvas.half_body
    carina = base * dice.uniform(0.32, 0.37)
    outline = [(4.6, -6), (4.8, -3.2), (6.5, -2), (body - 3, -0.6), (body - 0.8, 0.8), (body, 3.5), (body, base + 8)]
    canvas.polygon(_mirrored(outline), TISSUE)
    _draw_lung(canvas, phantom, -1, phantom.right_effusion)
    _draw_lung(canvas, phantom, 1, phantom.left_effusion)
    if phantom.has_pacemaker:
        canvas.line([(half - 6, 4.6), (5, 3.4), (2, 4.4)], METAL, 1)
        canvas.ellipse(half - 5.6, 5.6, 2.2, 1.8, METAL)
    canvas.polygon(_mirrored([(2.2, 0), (2.9, 4), (3.2, carina), (3.2, base)]), TISSUE)
    canvas.ellipse(2.6, carina - 1.6, 1.6, 1.7, TISSUE)
    for top in range(-6, int(base) + 7, 3):
        canvas.polygon(_mirrored([(1.7, top), (1.7, top + 2.5)]), SPINE)
    # A shape covers the pixels at both of its ends, so it comes out one pixel larger than it is given.
    half_heart = phantom.ratio * half - (1 - phantom.ratio) / 2 / canvas.scale
    shift = min(dice.uniform(1.2, 2.2), half - half_heart - 1.8)
    canvas.ellipse(shift, base - 7, half_heart, 5.2, HEART)
    airway = [(0, carina), (2.6, carina + 2.6), (3.6, carina + 1.5), (1.1, carina - 1.3), (1.1, -6)]
    canvas.polygon(_mirrored(airway), LUNG)
    _draw_devices(canvas, phantom, carina)


def _draw_lung(canvas: _Canvas, phantom: Phantom, side: int, effusion: float) -> None:
    half, base = phantom.chest_width / 2, phantom.lung_height
    shoulder = 0.42 * base
    wall = [(4.5 + (half - 4.5) * sine, shoulder * (1 - cosine)) for sine, cosine in _QUARTER]
    dome = [(2 + (half - 3.6) * sine, base - (3.4 if side < 0 else 2.8) * cosine) for sine, cosine in _QUARTER]

    def sided(points: list[Point]) -> list[Point]:
        return [(side * x, y) for x, y in points]

    canvas.polygon(sided([(2, 1.5), *wall, (half, base), *reversed(dome)]), LUNG)
    for x, y in [wall[6], wall[8], wall[10], (half, shoulder + 3.2), (half, shoulder + 6.4)]:
        canvas.line(sided([(2, y - 1.2), (0.6 * x, y - 1.0), (x - 0.7, y + 0.6)]), RIB, 4)
    if phantom.edema:
        for size, share in ((1.0, 0.5), (0.72, 1.0)):
            haze = LUNG + share * (0.1 + 0.2 * phantom.edema)
            canvas.ellipse(side * 4.2, 0.5 * base, size * (half - 6.2), size * 0.3 * base, haze)
    if phantom.consolidation_side == side:
        canvas.ellipse(side * (half - 5.2), 0.43 * base, 2.5, 2.0, 0.52)
    if effusion:
        level = base - effusion + 1 / canvas.scale
        under = [(x, max(y, level)) for x, y in dome if y > level or effusion > 3.4]
        canvas.polygon(sided([(under[0][0], level), (half, level), (half, base), *reversed(under)]), FLUID)


def _draw_devices(canvas: _Canvas, phantom: Phantom, carina: float) -> None:
    if (distance := phantom.tube_distance) is not None:
        path = [(0.0, -6.0), (0.0, carina - distance)]
        if distance < 0:
            path[1:] = [(0.0, carina - 2.2), (-1.1, carina - 0.2), (distance - 1.0, carina - distance)]
        canvas.polygon([(x - 0.22, y) for x, y in path] + [(x + 0.22, y) for x, y in reversed(path)], METAL)
    if phantom.has_central_line:
        canvas.line([(-3.6, -5.5), (-2.6, 0), (-2.3, carina - 1.6)], METAL, 2)
    if phantom.has_pacemaker:
        base = phantom.lung_height
        canvas.line([(-1.4, base - 9.5), (-1.2, base - 6), (1, base - 4), (3.6, base - 3.8)], METAL, 1)
    if phantom.has_electrodes:
        for side in (-1, 1):
            canvas.ellipse(side * (canvas.half_body - 3.4), 1.2, 0.5, 0.5, METAL)


def _draw_lateral(canvas: _Canvas, phantom: Phantom) -> None:
    """Draw the chest from the side, facing the left of the image."""
    half, base = 0.36 * phantom.chest_width, phantom.lung_height
    front = [(-3.5, -6), (-4, -2), (-half, 3), (-half - 2.2, 11), (-half - 2, base + 8)]
    canvas.polygon([*front, (half + 3, base + 8), (half + 4, 9), (half + 2.5, 1), (5, -3), (4.5, -6)], TISSUE)
    floor = [(half, base), (half - 3, base - 2.6), (0, base - 4.4), (-half, base - 4)]
    canvas.polygon([(-half, 12), (-half + 2, 4), (-2, 0.4), (3, 0), (half - 1, 3), (half, 9), *floor], LUNG)
    if effusion := max(phantom.right_effusion, phantom.left_effusion):
        level = base - effusion
        canvas.polygon([(half, level), *((x, max(y, level)) for x, y in floor), (-half, level)], FLUID)
    depth = 0.85 * phantom.ratio * half
    canvas.ellipse(depth - half + 0.3, base - 8.4, depth, 5, HEART)
    for top in range(-6, int(base) + 7, 3):
        x = half - 0.5 - 0.018 * (top - 13) ** 2
        canvas.polygon([(x - 1.4, top), (x + 1.4, top), (x + 1.4, top + 2.5), (x - 1.4, top + 2.5)], SPINE)
    canvas.line([(-1.6, -6), (0.4, 8)], 0.08, 14)
    if phantom.has_pacemaker:
        canvas.ellipse(-half + 0.6, 5.6, 0.6, 1.8, METAL)
