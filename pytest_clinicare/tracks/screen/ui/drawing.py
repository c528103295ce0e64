"""Draws waveforms, curves and pictures. One unit is one pixel of the screen."""

from __future__ import annotations

import base64
import io
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING

from .nodes import Content, Node, Point, el

if TYPE_CHECKING:
    from PIL.Image import Image


def drawing(
    name: str,
    size: tuple[int, int],
    *content: Content,
    css: str = "",
    on_point: Callable[[Point], object] | None = None,
    on_drag: Callable[[Point, Point], object] | None = None,
) -> Node:
    """Return an SVG drawing. `on_point` takes a click in it, and `on_drag` the two ends of a drag."""
    node = el("svg", css, content, width=size[0], height=size[1]).named(name)
    node.on_point, node.on_drag = on_point, on_drag
    return node


def trace(name: str, points: Iterable[Point], colour: str, width: float = 1.5, **attributes: object) -> Node:
    path = " ".join(f"{x:.1f},{y:.1f}" for x, y in points)
    own = {"fill": "none", "stroke": colour, "stroke_width": width, "stroke_linejoin": "round"}
    return el("polyline", "", points=path, **own | attributes).named(name)


def line(start: Point, end: Point, colour: str, width: float = 1, **attributes: object) -> Node:
    ends = {"x1": round(start[0], 1), "y1": round(start[1], 1), "x2": round(end[0], 1), "y2": round(end[1], 1)}
    return el("line", "", **ends, stroke=colour, stroke_width=width, **attributes)


def label(text: Content, at: Point, colour: str = "currentColor", size: int = 12, anchor: str = "start") -> Node:
    return el("text", "", text, x=round(at[0], 1), y=round(at[1], 1), fill=colour, font_size=size, text_anchor=anchor)


def grid(size: tuple[int, int], step: float, colour: str, width: float = 1) -> Node:
    across = "".join(f"M{n * step:g} 0V{size[1]}" for n in range(int(size[0] / step) + 1))
    down = "".join(f"M0 {n * step:g}H{size[0]}" for n in range(int(size[1] / step) + 1))
    return el("path", "", d=across + down, stroke=colour, stroke_width=width, fill="none")


def encoded(image: Image) -> str:
    """Return a picture as the address that `picture` takes. Cache it, since a page is drawn again at each action."""
    saved = io.BytesIO()
    image.save(saved, "PNG", compress_level=1)
    return f"data:image/png;base64,{base64.b64encode(saved.getvalue()).decode()}"


def picture(name: str, address: str, size: tuple[int, int], at: Point = (0, 0)) -> Node:
    """Return a picture for use inside a drawing."""
    own = {"x": at[0], "y": at[1], "width": size[0], "height": size[1]}
    return el("image", "", href=address, decoding="sync", preserveAspectRatio="none", **own).named(name)


class Axes:
    """A plot's frame, with its scales."""

    def __init__(self, size: tuple[int, int], x: tuple[float, float], y: tuple[float, float]) -> None:
        self._left, self._right, self._top, self._bottom = 44, size[0] - 14, 10, size[1] - 24
        self._x, self._y = x, y

    def at(self, x: float, y: float) -> Point:
        """Return the pixel of a pair of values."""
        across, up = (x - self._x[0]) / (self._x[1] - self._x[0]), (y - self._y[0]) / (self._y[1] - self._y[0])
        return self._left + across * (self._right - self._left), self._bottom - up * (self._bottom - self._top)

    def values(self, point: Point) -> Point:
        """Return the pair of values at a pixel."""
        across = (point[0] - self._left) / (self._right - self._left)
        up = (self._bottom - point[1]) / (self._bottom - self._top)
        return self._x[0] + across * (self._x[1] - self._x[0]), self._y[0] + up * (self._y[1] - self._y[0])

    def frame(self, x_ticks: Mapping[float, str], y_ticks: Sequence[float], colour: str = "#8885") -> list[Node]:
        """Return the grid lines and their labels."""
        nodes = []
        for value, text in x_ticks.items():
            x = self.at(value, 0)[0]
            below = label(text, (x, self._bottom + 15), size=11, anchor="middle")
            nodes += [line((x, self._top), (x, self._bottom), colour), below]
        for value in y_ticks:
            y = self.at(0, value)[1]
            beside = label(f"{value:g}", (self._left - 5, y + 4), size=11, anchor="end")
            nodes += [line((self._left, y), (self._right, y), colour), beside]
        return nodes
