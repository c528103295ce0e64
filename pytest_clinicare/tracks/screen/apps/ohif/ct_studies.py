"""Adds CT studies with known findings to a case's archive."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal

from ...people import Setup
from ...records import Row
from .archive import AORTA_BACK, KIDNEYS, Series, Shape, Target, add_series
from .worklist import add_study

Region = Literal["chest", "abdomen"]
_LUNG_SPOTS = ((82, 128), (78, 205), (112, 228), (262, 140), (258, 205))
_WIDEST_IMAGES = (1, 2, 3, 5, 6)
"""A series opens on its first image and its thumbnail shows the fifth, so no finding is widest on those."""


def burned_in(name: str, mrn: str) -> tuple[str, str]:
    return name.upper(), f"ID {mrn}"


def add_ct(
    s: Setup,
    patient: Row,
    region: Region,
    shapes: Sequence[Shape] = (),
    targets: Sequence[Target] = (),
    *,
    days_ago: int = 0,
    scanned: Row | None = None,
    note: str = "with contrast",
) -> Series:
    """Add a study with one axial series. `scanned` is the person in the images, if they are filed under another."""
    study, scanned = add_study(s, patient, f"CT {region} {note}", "R", days_ago=days_ago), scanned or patient
    caption = burned_in(scanned.name, scanned.patient)
    return add_series(s.db, study, "Axial 5 mm", kind=region, shapes=shapes, targets=targets, caption=caption)


def add_other_patients(s: Setup) -> None:
    for days_ago in (0, 0, 0, 1, 1, 2, 4):
        add_ct(s, s.patient(), s.rng.choice(["chest", "abdomen"]), days_ago=days_ago)


def widest_images(s: Setup, count: int) -> list[int]:
    return s.rng.sample(_WIDEST_IMAGES, count)


def lung_nodules(s: Setup) -> tuple[Shape, Shape]:
    """Return a nodule and a clearly smaller one, which are widest on different images."""
    sizes = (s.rng.uniform(26, 30), s.rng.uniform(15, 17))
    large, small = (
        Shape("nodule", x, y, round(size, 1), round(size * 0.66, 1), s.rng.randrange(180), image, rough=0.14)
        for (x, y), size, image in zip(s.rng.sample(_LUNG_SPOTS, 2), sizes, widest_images(s, 2), strict=True)
    )
    return large, small


def resized(shape: Shape, long: float) -> Shape:
    return shape._replace(long=long, short=round(shape.short * long / shape.long, 1))


def aneurysm(size: float, image: int) -> Shape:
    """Return a sac whose outer diameter from front to back is `size`."""
    return Shape("thrombus", AORTA_BACK[0], AORTA_BACK[1] - size / 2, size, size * 0.92, 90, image)


def kidney_lesion(s: Setup, tissue: str, side: str, size: float, image: int) -> Shape:
    (x, y), outward = KIDNEYS[side], 1 if side == "left" else -1
    return Shape(tissue, x + 20 * outward, y + 10, size, size * 0.72, 90 + outward * s.rng.randint(15, 50), image)
