"""Adds pathology cases, whose slides have known findings, to a case's archive."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

from ...people import Setup
from ...records import Row
from .archive import Series, Shape, Target, add_series
from .worklist import add_study

CONTROL_AT = (17.6, 17.8)
"""The center of the control tissue on an immunostained slide."""
SKIN_WIDTH_MM = 10.0
_SKIN_SURFACE = 2.4
_MIDDLE = (10.0, 11.2)
_DUCT_SPOTS = ((3.4, 9.4), (3.6, 11.6), (15.8, 10.2))
_NODE_SPOTS = ((5.2, 7.6), (14.4, 8.4), (9.2, 15.4))


def slide_label(name: str, mrn: str, accession: str, block: str) -> tuple[str, str, str]:
    return name.upper(), f"MRN {mrn}", f"{accession}   Block {block}"


def add_case(s: Setup, patient: Row, specimen: str, *, days_ago: int = 0) -> Row:
    return add_study(s, patient, specimen, "S", days_ago=days_ago)


def add_slide(
    s: Setup,
    case: Row,
    block: str,
    shapes: Sequence[Shape],
    *targets: Target,
    stain: str = "H&E",
    cut_from: tuple[Row, str] | None = None,
    **fields: Any,
) -> Series:
    """Add a slide. `cut_from` is the case and the block on its label, if it was filed under another."""
    source, own_block = cut_from or (case, block)
    label = slide_label(s.db.patient(source.patient).name, source.patient, source.accession, own_block)
    return add_series(
        s.db, case, f"{block} {stain}", kind="slide", shapes=shapes, targets=targets, caption=label, **fields
    )


def add_other_patients(s: Setup) -> None:
    for days_ago in (0, 0, 0, 1, 1, 2, 4):
        specimen = s.rng.choice(["Soft tissue, excision", "Neck mass, excision", "Chest wall, excision"])
        add_slide(s, add_case(s, s.patient(), specimen, days_ago=days_ago), "A1", excision(s, s.rng.uniform(4, 8)))


def excision(s: Setup, size: float) -> list[Shape]:
    """Return a section of fibrous and fatty tissue. The last shape is a tumor of this greatest dimension."""
    x, y = _MIDDLE[0] + s.rng.uniform(-1.2, 0.6), _MIDDLE[1] + s.rng.uniform(-0.9, 0.3)
    tumor = Shape("tumor", x, y, round(size, 1), round(size * 0.62, 1), s.rng.randint(-50, 50), rough=0.16)
    return [Shape("stroma", *_MIDDLE, 17.5, 14, s.rng.randint(-8, 8), square=2.6, rough=0.14), *_fat(s), tumor]


def _fat(s: Setup) -> list[Shape]:
    return [
        Shape("fat", x + s.rng.uniform(-1, 1), y + s.rng.uniform(-1, 1), 4.2, 2.4, s.rng.randrange(180), rough=0.35)
        for x, y in ((4.4, 8.4), (15.4, 8.6), (5, 14), (15, 14.2))
    ]


def immunostain(section: Sequence[Shape], share: float, *, control_works: bool) -> list[Shape]:
    """Return an excision as it looks when immunostained, with this share of its tumor positive, and with controls."""
    control, tumor = "stained" if control_works else "unstained", section[-1]
    shapes = [
        section[0]._replace(tissue="counterstain", x=section[0].x - 0.7, y=section[0].y - 0.7, long=16.5, short=13),
        Shape("counterstain", *CONTROL_AT, 2.8, 2.8, rough=0.04),
        Shape(control, *CONTROL_AT, 2.3, 2.1),
        *(Shape(control, x, y, 1.1, 0.8, tumor.angle + 40 * x) for x, y in _DUCT_SPOTS),
        tumor._replace(tissue="unstained"),
    ]
    scale = math.sqrt(share)
    positive = tumor._replace(tissue="stained", long=tumor.long * scale, short=tumor.short * scale)
    return [*shapes, positive] if share and control_works else shapes


def lymph_nodes(s: Setup, involved: Sequence[bool]) -> list[Shape]:
    """Return up to three cross-sections of lymph nodes, with a deposit in each that is involved."""
    shapes = []
    for (x, y), has_deposit in zip(s.rng.sample(_NODE_SPOTS, 3), involved, strict=False):
        node = Shape("lymphoid", x, y, s.rng.uniform(6, 6.8), s.rng.uniform(4.6, 5.2), s.rng.randrange(180))
        deposit = Shape("deposit", x + s.rng.uniform(-0.7, 0.7), y + s.rng.uniform(-0.7, 0.7), 2.2, 1.5, node.angle)
        capsule = node._replace(tissue="stroma", long=node.long + 0.5, short=node.short + 0.5)
        shapes += [capsule, node, deposit] if has_deposit else [capsule, node]
    return shapes


def skin(x: float, bulk: float, tongue: float, thickness: float) -> tuple[list[Shape], Target]:
    """Return a piece of skin with a tumor whose bulk and whose narrow tongue grew to these depths.

    The target is the depth of the tongue, as far as the piece is thick.
    """
    top, tongue_x = _SKIN_SURFACE, x + (1 if x < 5 else -1)
    shapes = [
        Shape("stroma", 5, top + thickness / 2, 9.2, thickness, square=6, rough=0.01),
        Shape("fat", 5, top + 5.6, 12, 2.6, square=4, rough=0.2),
        Shape("lymphoid", 2 * x - tongue_x, top + thickness - 0.15, 0.9, 0.6, rough=0.3),
        Shape("tumor", x, top + bulk / 2, 4.6, bulk, rough=0.07),
        Shape("tumor", tongue_x, top + tongue / 2, tongue, 0.55, 90, square=3),
        Shape("epidermis", 5, top - 0.25, 14, 1, square=6, rough=0),
    ]
    return shapes, Target("tumor's depth", 0, (tongue_x, top), (tongue_x, top + min(tongue, thickness)), 1.5)


def inked_section(
    s: Setup, clearances: dict[str, float], focus_near: str | None = None
) -> tuple[list[Shape], list[Target], tuple[str, ...]]:
    """Return a section whose main tumor is so far from two inks, which lie above and below it in either order.

    The target is the gap from a small separate focus to the ink `focus_near`. Lymphocytes lie nearer to the other ink.
    """
    (upper, lower), (x, y), half = s.rng.sample(list(clearances), 2), _MIDDLE, 5.6
    first, last = y - half + clearances[upper], y + half - clearances[lower]
    side, gap, down = s.rng.choice([-4.2, 4.2]), round(s.rng.uniform(1.0, 1.4), 2), 1 if focus_near == lower else -1
    edge = half * (1 - (side / 9) ** 4) ** 0.25
    shapes = [
        Shape("stroma", x, y, 18, 2 * half, square=4, rough=0),
        *_fat(s),
        Shape("tumor", x, (first + last) / 2, 7, last - first, rough=0.14),
        Shape("lymphoid", x - side, y - down * (edge - 0.9), 1.1, 0.8, rough=0.2),
    ]
    inks = ("green", lower, "orange", upper)
    if focus_near is None:
        return shapes, [], inks
    focus = Shape("tumor", x + side, y + down * (edge - gap - 0.45), 1.2, 0.9)
    ends = (focus.x, y + down * edge), (focus.x, y + down * (edge - gap))
    return [*shapes, focus], [Target(f"gap to the {focus_near} ink", 0, *ends, 1.2)], inks


def needle_core(s: Setup, span: float, *, has_gap: bool = False) -> tuple[list[Shape], list[Target]]:
    """Return a needle core whose tumor spans this length, which may be zero. With a gap, it ends in a small focus."""
    core = Shape("stroma", *_MIDDLE, 17, 1.4, s.rng.randint(-14, 14), square=6, rough=0.05)
    start, way = s.rng.uniform(-1.2, 1.2) - span / 2, s.rng.choice([-1, 1])

    def stretch(tissue: str, begin: float, length: float) -> Shape:
        along, turn = way * (begin + length / 2), math.radians(core.angle)
        x, y = core.x + along * math.cos(turn), core.y + along * math.sin(turn)
        return Shape(tissue, x, y, length, 3, core.angle, square=6, rough=0)

    shapes = [core, stretch("lymphoid", start - 1.9, 0.8)._replace(short=0.8, square=2)]
    if not span:
        return shapes, []
    parts = [(start, span - 3.2), (start + span - 0.8, 0.8)] if has_gap else [(start, span)]
    target = stretch("tumor", start, span).long_axis("tumor")._replace(reach=1.2)
    return [*shapes, *(stretch("tumor", *part) for part in parts)], [target]
