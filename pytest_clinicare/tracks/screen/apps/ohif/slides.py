"""Draws low-power views of stained tissue sections, with the label of the glass slide above them."""

from __future__ import annotations

import functools
import random
from collections.abc import Sequence
from typing import NamedTuple

from PIL import Image, ImageChops, ImageDraw, ImageFilter

from .archive import SLIDE_PIXELS, Series
from .outlines import CORNERS, caption_mask, outline

Color = tuple[int, int, int]


class Stain(NamedTuple):
    """How a tissue looks: cells of one form on a ground, with nuclei among them."""

    ground: Color
    cell: Color
    cells: int
    cell_size: tuple[float, float]
    """The half width and half height of a cell, in pixels."""
    nucleus: Color
    nuclei: int


GLASS: Color = (244, 243, 246)
INKS: dict[str, Color] = {
    "black": (25, 22, 28),
    "blue": (25, 80, 215),
    "green": (20, 150, 70),
    "orange": (245, 140, 25),
}
STAINS = {
    "stroma": Stain((238, 168, 200), (248, 208, 226), 2600, (7, 0.9), (140, 85, 160), 1300),
    "fat": Stain((232, 165, 198), (249, 242, 247), 5200, (4.2, 3.8), (150, 95, 165), 200),
    "tumor": Stain((160, 92, 170), (205, 150, 200), 900, (2.6, 2.2), (84, 38, 124), 9000),
    "epidermis": Stain((200, 96, 150), (215, 125, 170), 1500, (2, 1), (125, 55, 130), 4000),
    "lymphoid": Stain((66, 66, 152), (102, 100, 178), 60, (10, 9), (30, 32, 110), 14000),
    "deposit": Stain((214, 132, 182), (238, 195, 218), 900, (2.6, 2.2), (128, 62, 146), 4500),
    "counterstain": Stain((214, 219, 234), (232, 234, 243), 2600, (7, 0.9), (125, 138, 192), 1300),
    "unstained": Stain((168, 178, 216), (205, 210, 232), 900, (2.6, 2.2), (92, 108, 176), 9000),
    "stained": Stain((176, 140, 112), (208, 196, 192), 900, (2.6, 2.2), (104, 56, 22), 11000),
}
SECTIONS = ("stroma", "counterstain")
"""The tissues that make up a section. Any other is drawn only where one of these lies."""
CAPTION_BOX = (270, 14, 730, 134)
_TILE = 500
_INK_PIXELS = 6


def draw_slide(series: Series) -> Image.Image:
    size, scale, rng = (SLIDE_PIXELS,) * 2, SLIDE_PIXELS / series.width, random.Random(series.uid)
    slide, section = Image.new("RGB", size, GLASS), Image.new("L", size)
    for shape in series.shapes:
        mask = Image.new("L", size)
        ImageDraw.Draw(mask).polygon(outline(shape, scale), 255)
        if shape.tissue in SECTIONS:
            section = ImageChops.lighter(section, mask)
        mask = ImageChops.darker(mask, section)
        if box := mask.getbbox():
            left, top = rng.randrange(_TILE), rng.randrange(_TILE)
            part = _tiled(shape.tissue).crop((left, top, left + box[2] - box[0], top + box[3] - box[1]))
            slide.paste(part, box, mask.crop(box))
    draw = ImageDraw.Draw(slide)
    for quarter, ink in enumerate(series.inks):
        corners, middle = outline(series.shapes[0], scale), quarter * CORNERS // 4
        edge = [corners[(middle + step) % CORNERS] for step in range(-CORNERS // 8, CORNERS // 8 + 1)]
        draw.line(edge, INKS[ink], _INK_PIXELS, "curve")
    draw.rounded_rectangle(CAPTION_BOX, 8, (255, 253, 240), (170, 170, 165), 2)
    slide.paste((20, 20, 20), CAPTION_BOX, slide_caption(series.caption))
    return slide


def slide_caption(lines: Sequence[str]) -> Image.Image:
    left, top, right, bottom = CAPTION_BOX
    return caption_mask(lines, (right - left, bottom - top), 28)


@functools.cache
def texture(tissue: str) -> Image.Image:
    """Return a square of the tissue."""
    stain, rng = STAINS[tissue], random.Random(tissue)
    tile = Image.new("RGB", (_TILE, _TILE), stain.ground)
    draw = ImageDraw.Draw(tile)
    for _ in range(stain.cells):
        x, y = rng.uniform(0, _TILE), rng.uniform(0, _TILE)
        across, down = (half * rng.uniform(0.6, 1.4) for half in stain.cell_size)
        rim = stain.ground if tissue == "fat" else None
        draw.ellipse((x - across, y - down, x + across, y + down), stain.cell, rim)
    for _ in range(stain.nuclei):
        x, y = rng.randrange(_TILE), rng.randrange(_TILE)
        draw.ellipse((x, y, x + rng.randint(1, 2), y + rng.randint(1, 2)), stain.nucleus)
    return tile.filter(ImageFilter.GaussianBlur(0.5))


def _tiled(tissue: str) -> Image.Image:
    sheet = Image.new("RGB", (SLIDE_PIXELS + _TILE,) * 2)
    for left in range(0, sheet.width, _TILE):
        for top in range(0, sheet.height, _TILE):
            sheet.paste(texture(tissue), (left, top))
    return sheet
