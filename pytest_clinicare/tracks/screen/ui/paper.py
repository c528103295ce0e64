"""Draws handwriting, and scanned paper forms."""

from __future__ import annotations

import random
import textwrap
from collections.abc import Mapping

from .drawing import drawing, label, line
from .nodes import Node, Point, el

_LINE_HEIGHT, _LETTER_WIDTH = 27, 9.2


def handwriting(text: str, x: float, y: float) -> Node:
    """Return a line of uneven blue letters. The same text always looks the same."""
    rng = random.Random(text)
    return el(
        "text",
        "",
        text,
        y=" ".join(f"{rng.uniform(-1.2, 1.2):.1f}" for _ in text),
        rotate=" ".join(str(rng.randint(-8, 8)) for _ in text),
        transform=f"translate({x} {y}) skewX(-14) rotate({rng.uniform(-0.7, 0.3):.1f})",
        fill="#27346e",
        font_size=17,
    )


def pen_text(text: str, at: Point, name: str = "") -> Node:
    """Return a short entry in a neater hand, which fits on a printed line."""
    rng = random.Random(text)
    tilt = " ".join(str(rng.randint(-9, 9)) for _ in text)
    pen = {"fill": "#1f2f86", "font_size": 15, "font_style": "italic"}
    return el("text", "", text, x=at[0], y=at[1], rotate=tilt, **pen).named(name)


def scanned_form(heading: str, entries: Mapping[str, str], size: tuple[int, int], *, margin: int = 96) -> Node:
    """Return a sheet with a printed heading and captions. A route reads an entry as "Scan" and its caption."""
    width, height = size
    parts = [label(heading, (width / 2, 28), "#333", 15, "middle"), line((16, 38), (width - 16, 38), "#444", 2)]
    y = 66
    for caption, entry in entries.items():
        parts.append(label(caption, (16, y), "#555", 11))
        written = []
        for text in textwrap.wrap(entry, int((width - margin - 16) / _LETTER_WIDTH), break_on_hyphens=False) or [""]:
            parts.append(line((margin - 4, y + 4), (width - 16, y + 4), "#b5b2a8"))
            written.append(handwriting(text, margin, y))
            y += _LINE_HEIGHT
        parts.append(el("g", "", written).named(f"Scan {caption}"))
    rng = random.Random(heading)
    specks = (
        el("circle", "", cx=rng.randrange(width), cy=rng.randrange(height), r=0.6, fill="#aaa") for _ in range(40)
    )
    sheet = el("rect", "", width=width, height=height, fill="#f6f3ea", stroke="#999")
    return drawing("Scan", size, sheet, specks, el("g", "", parts, transform="rotate(0.4)"))
