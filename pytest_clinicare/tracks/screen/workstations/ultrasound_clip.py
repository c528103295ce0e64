"""Describes a stored ultrasound clip, and the geometry of the screen that shows it."""

from __future__ import annotations

from typing import NamedTuple

from ..records import Row

SIZE = (640, 480)
THUMBNAIL = (112, 84)
SPECTRUM_TOP, BASELINE = 200, 440
SWEEP_MS = 4000
Ellipse = tuple[float, ...]
"""The center's distance from the midline and its depth, the two radii, all in cm, and a gray level."""


class Flow(NamedTuple):
    """A Doppler spectrum. Speeds are in cm/s, and `diastolic` is a share of the peak."""

    peak: float
    rate: int
    scale: int
    diastolic: float = 0.3
    premature: int = 0
    """The number of a beat that comes early, if any."""
    tapped: bool = False
    """Whether taps on the temple ripple the flow, as they do in the external carotid."""


class Clip(NamedTuple):
    seed: int
    is_curved: bool
    depth: int
    frames: tuple[tuple[Ellipse, ...], ...]
    flow: Flow | None


def clip_of(row: Row) -> Clip:
    frames = tuple(tuple(map(tuple, frame)) for frame in row.frames)
    return Clip(row.seed, row.is_curved, row.depth, frames, Flow(**row.flow) if row.flow else None)
