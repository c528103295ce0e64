"""Finds lesions and checks captions in the pixels that a viewport shows, for the scripted routes."""

from __future__ import annotations

import io
import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from PIL import Image, ImageFilter, ImageStat

from . import ct, slides
from .archive import CT_PIXELS, SLIDE_PIXELS, Point

_GRID = 340
"""Images are searched at this many cells across, which is one for each millimeter of a CT image."""
_MOST_CAPTION_ERROR = 0.25


class Patch:
    """A connected region of an image."""

    def __init__(self, cells: Sequence[tuple[int, int]], cell_mm: float, image: int) -> None:
        self.image, self._cell, self._cells = image, cell_mm, cells
        self._points = (np.array(cells) + 0.5) * cell_mm
        self.area: float = len(cells) * cell_mm**2
        self.center: Point = tuple(self._points.mean(axis=0).tolist())

    @property
    def size(self) -> float:
        return math.dist(*self.long_axis())

    def long_axis(self) -> tuple[Point, Point]:
        _, axes = np.linalg.eigh(np.cov(self._points.T))
        return self._span(axes[:, -1])

    def vertical_axis(self) -> tuple[Point, Point]:
        """Return the top and the bottom."""
        return self._span(np.array([0.0, 1.0]))

    def lowest(self) -> Point:
        bottom = self.vertical_axis()[1][1]
        return float(self._points[self._points[:, 1] > bottom - 2 * self._cell, 0].mean()), bottom

    def joined(self, others: Sequence[Patch]) -> Patch:
        return Patch([cell for patch in (self, *others) for cell in patch._cells], self._cell, self.image)

    def crossing(self, x: float) -> Point:
        """Return the middle of the patch on the vertical line at `x`."""
        return x, float(self._points[abs(self._points[:, 0] - x) <= self._cell, 1].mean())

    def _span(self, direction: Any) -> tuple[Point, Point]:
        along = (self._points - self.center) @ direction
        ends = (along.min() - self._cell / 2, along.max() + self._cell / 2)
        first, last = (tuple((self.center + end * direction).tolist()) for end in ends)
        return first, last


class View:
    """The image in a viewport, cut out of the viewport's canvas."""

    def __init__(self, picture: Image.Image, width_mm: float, image: int) -> None:
        self._picture, self._cell, self._image = picture, width_mm / _GRID, image

    def with_density(self, kind: str, low: float, high: float) -> list[Patch]:
        """Return the regions of a CT image whose gray stands for this range of Hounsfield units."""
        level, width = ct.WINDOWS[kind]
        gray = self._picture.convert("L").resize((_GRID, _GRID), Image.Resampling.BOX)
        units = level + (np.asarray(gray.filter(ImageFilter.MedianFilter(3))) / 255 - 0.5) * width
        return self._patches((low <= units) & (units <= high), 5)

    def with_tissue(self, tissue: str, among: Sequence[str]) -> list[Patch]:
        """Return the regions of a slide whose color is nearer to this tissue's than to any of the others."""
        colors = [ImageStat.Stat(slides.texture(name)).mean for name in (tissue, *among)]
        small = self._picture.resize((_GRID, _GRID), Image.Resampling.BOX).filter(ImageFilter.GaussianBlur(1.5))
        pixels = np.asarray(small, dtype=float)
        distances = [((pixels - color) ** 2).sum(axis=2) for color in (*colors, slides.GLASS, *slides.INKS.values())]
        return self._patches(np.argmin(distances, axis=0) == 0, 7)

    def sections(self) -> list[Patch]:
        """Return the regions of a slide that are not bare glass."""
        small = self._picture.resize((_GRID, _GRID), Image.Resampling.BOX).filter(ImageFilter.GaussianBlur(1))
        return self._patches(np.asarray(small)[:, :, 1] < slides.GLASS[1] - 25, 7)

    def with_ink(self, ink: str) -> Patch:
        pixels = np.asarray(self._picture.resize((_GRID, _GRID), Image.Resampling.NEAREST), dtype=float)
        patches = self._patches(((pixels - slides.INKS[ink]) ** 2).sum(axis=2) < 45**2, 1)
        return max(patches, key=lambda patch: patch.area)

    def has_caption(self, lines: Sequence[str], *, on_slide: bool) -> bool:
        """Return whether the burned-in text or the slide's label reads exactly so."""
        if on_slide:
            pixels, box, expected = SLIDE_PIXELS, slides.CAPTION_BOX, slides.slide_caption(lines)
        else:
            pixels, box, expected = CT_PIXELS, ct.CAPTION_BOX, ct.ct_caption(lines)
        shown = self._picture.convert("L").resize((pixels, pixels), Image.Resampling.BILINEAR).crop(box)
        blur = ImageFilter.GaussianBlur(1.6 if on_slide else 0.8)
        seen, wanted = (np.asarray(each.filter(blur), dtype=float)[:, 12:-12] / 255 for each in (shown, expected))
        seen = 1 - seen if on_slide else seen
        margin = slice(8, -8) if on_slide else slice(2, -2)
        ground = np.median(seen)
        error = ((seen - ground) / (1 - ground) - wanted)[margin]
        return bool(abs(error).max() < _MOST_CAPTION_ERROR)

    def _patches(self, mask: Any, narrowest: int) -> list[Patch]:
        """Return the connected regions of a mask, without the parts that are narrower than so many cells."""
        if narrowest > 1:
            core = Image.fromarray(mask).convert("L").filter(ImageFilter.MinFilter(narrowest))
            mask = mask & (np.asarray(core.filter(ImageFilter.MaxFilter(narrowest + 2))) > 0)
        return [Patch(cells, self._cell, self._image) for cells in _connected(mask)]


def cut_out(canvas_png: bytes, corner: Point, pixels: float, width_mm: float, image: int) -> View:
    """Return the square image that has this top left corner and this many pixels across on a viewport's canvas."""
    canvas, box = Image.open(io.BytesIO(canvas_png)).convert("RGB"), (*corner, corner[0] + pixels, corner[1] + pixels)
    picture = canvas.transform((round(pixels),) * 2, Image.Transform.EXTENT, box, Image.Resampling.BILINEAR)
    return View(picture, width_mm, image)


def _connected(mask: Any) -> Iterator[list[tuple[int, int]]]:
    left = {(x, y) for y, x in np.argwhere(mask).tolist()}
    while left:
        cells = [left.pop()]
        for x, y in cells:
            for near in ((x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1)):
                if near in left:
                    left.remove(near)
                    cells.append(near)
        yield cells
