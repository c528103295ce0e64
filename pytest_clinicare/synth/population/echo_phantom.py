"""Draws ultrasound phantoms: a sector of speckled tissue with a beating, elliptical left ventricle of known size."""

from __future__ import annotations

import math
from dataclasses import dataclass
from random import Random
from typing import Literal

import numpy as np

from .person import State

View = Literal["four_chamber", "short_axis"]
CONTRACTIONS = (0.0, 0.25, 0.4, 0.6, 0.85, 1.0)
"""The pictures of a beat, from end-diastole to end-systole. A clip is a sequence of indices of these."""
TRACE_ROWS = 10
APEX_DEPTH_CM = 2.7


@dataclass(frozen=True)
class Ventricle:
    """The cavity's full axes in cm. They shorten by the given shares at end-systole."""

    length: float
    width: float
    long_shortening: float
    short_shortening: float
    wall: float

    def axes(self, contraction: float) -> tuple[float, float]:
        return (
            self.length * (1 - self.long_shortening * contraction),
            self.width * (1 - self.short_shortening * contraction),
        )


@dataclass(frozen=True)
class Screen:
    rows: int
    columns: int
    cm_per_row: float
    cm_per_column: float
    has_trace: bool
    """Whether the last `TRACE_ROWS` rows hold an ECG trace."""

    @property
    def sector_rows(self) -> int:
        return self.rows - TRACE_ROWS * self.has_trace


@dataclass(frozen=True)
class Beats:
    pictures: list[int]
    """For each frame, its index in `CONTRACTIONS`."""
    times_ms: list[float]

    @property
    def end_diastoles_ms(self) -> list[float]:
        return [time for picture, time in zip(self.pictures, self.times_ms, strict=True) if picture == 0]


def make_ventricle(state: State, random: Random) -> Ventricle:
    """Return a ventricle near the latent one. It differs enough that no table gives its measurements away."""
    fraction = min(max(random.gauss(state.ejection_fraction, 4), 14), 76) / 100
    width = min(max(random.gauss(state.lv_diameter_cm, 0.25), 3.8), 7.0)
    length = min(max(random.gauss(5.2 + 0.65 * width, 0.5), width + 2.2), 10.2)
    long_shortening = fraction * random.uniform(0.2, 0.32)
    short_shortening = 1 - math.sqrt((1 - fraction) / (1 - long_shortening))
    return Ventricle(length, width, long_shortening, short_shortening, max(state.wall_thickness_cm, 0.8))


def make_beats(cycle_ms: float, count: int, is_irregular: bool, drops_frames: bool, random: Random) -> Beats:
    """Return `count` whole beats, with part of a beat before them and after them."""
    pause = random.randint(1, 4)

    def beat() -> list[int]:
        diastasis = random.randint(1, 6) if is_irregular else pause
        return [0, 1, 3, 4, 5, 4, 3, *[2] * diastasis, 1]

    pictures = beat()[-random.randint(3, 7) :] + [picture for _ in range(count) for picture in beat()]
    pictures += beat()[: random.randint(4, 6)]
    frame_ms = round(cycle_ms / (8 + (3.5 if is_irregular else pause)), 1)
    # Only frames far from both ends of a beat are dropped, so its extremes stay sharp.
    kept = [
        i for i, picture in enumerate(pictures) if not (drops_frames and i and picture == 3 and random.random() < 0.6)
    ]
    return Beats([pictures[i] for i in kept], [i * frame_ms for i in kept])


class Phantom:
    """One placement of the probe, with its own gain, tilt and speckle."""

    def __init__(self, view: View, ventricle: Ventricle, screen: Screen, random: Random) -> None:
        self.view, self.ventricle, self.screen = view, ventricle, screen
        down = ((np.arange(screen.rows, dtype=np.float32) + 0.5) * screen.cm_per_row)[:, None]
        across = ((np.arange(screen.columns, dtype=np.float32) + 0.5 - screen.columns / 2) * screen.cm_per_column)[None]
        inside = np.minimum(
            np.minimum(
                (down - np.abs(across)) * 0.707, screen.sector_rows * screen.cm_per_row - np.hypot(down, across)
            ),
            screen.columns / 2 * screen.cm_per_column - np.abs(across),
        )
        self.pixel_cm = (screen.cm_per_row + screen.cm_per_column) / 2
        self.sector = np.clip(inside / self.pixel_cm, 0, 1)
        # A rim of tissue keeps a chamber that the sector cuts from opening into the black surround.
        self.within_rim = np.clip((inside - 0.5) / self.pixel_cm, 0, 1)
        tilt = random.uniform(-0.26, 0.26)
        down = down - (APEX_DEPTH_CM + ventricle.length / 2 if view == "four_chamber" else 9.5)
        across = across - random.uniform(0, 0.4)
        self.along = down * math.cos(tilt) + across * math.sin(tilt)
        self.aside = across * math.cos(tilt) - down * math.sin(tilt)
        muscle = random.uniform(75, 205)
        noise = np.random.default_rng(random.getrandbits(32)).standard_normal(inside.shape, dtype=np.float32)
        speckle = (noise + np.roll(noise, 1, axis=1) + np.roll(noise, 2, axis=1)) * 0.577
        self.tissue = muscle * (1 + 0.05 * speckle) * self.sector
        self.blood = muscle * (random.uniform(0.05, 0.24) + 0.015 * speckle) * self.sector
        self.atrium = random.uniform(1.7, 2.3)

    def _ellipse(self, along: float, aside: float, half_length: float, half_width: float) -> np.ndarray:
        """Return the signed distance in cm to an ellipse, to first order. It is negative inside."""
        u, v = (self.along - along) / half_length, (self.aside - aside) / half_width
        u, v = u * u, v * v
        radius = np.sqrt(u + v)
        return (radius - 1) * (radius + 1e-6) / np.sqrt(u / half_length**2 + v / half_width**2 + 1e-12)

    def _cover(self, distance: np.ndarray) -> np.ndarray:
        return (0.5 - distance / self.pixel_cm).clip(0, 1)

    def draw(self, contraction: float) -> np.ndarray:
        """Return the grey picture at a contraction from 0 (end-diastole) to 1 (end-systole)."""
        length, width = self.ventricle.axes(contraction)
        wall = self.ventricle.wall * (1 + self.ventricle.short_shortening * contraction)
        if self.view == "short_axis":
            left = self._ellipse(0, 0, width / 2, width / 2)
            others = self._ellipse(-width / 2 - 0.4, -1.6, 2.7 - 0.4 * contraction, 3.0 - 0.4 * contraction)
        else:
            # The apex stays still, and the base moves towards it.
            centre = (length - self.ventricle.length) / 2
            base, atrium = centre + length / 2, self.atrium * (1 + 0.12 * contraction)
            left = self._ellipse(centre, 0, length / 2, width / 2)
            right_side = -width / 2 - wall - 1.1
            right = self._ellipse(base - 0.3 * length, right_side, 0.3 * length, 1.5 - 0.4 * contraction)
            left_atrium = self._ellipse(base + 0.7 + atrium, 0.2, atrium, 0.95 * atrium)
            right_atrium = self._ellipse(base + 0.6 + 0.9 * atrium, -1.7 * atrium - 0.6, 0.9 * atrium, 0.72 * atrium)
            others = np.minimum(right, np.minimum(left_atrium, right_atrium))
        muscle = self._cover(left - wall)
        blood = self._cover(left) + self._cover(np.maximum(others, min(wall, 0.9) - left)) * self.within_rim
        tissue = self.tissue * (0.72 + 0.28 * muscle)
        return (tissue + (self.blood - tissue) * blood).clip(0, 255).astype(np.uint8)

    def with_flow(self, picture: np.ndarray, contraction: float) -> np.ndarray:
        """Return a grey picture in RGB, with a colour Doppler jet through the mitral valve."""
        jet = self._ellipse(self.ventricle.length * (0.25 + 0.3 * contraction), 0, 2.6, 1.1) < 0
        coloured = np.repeat(picture[:, :, None], 3, axis=2)
        coloured[jet] = (40, 110, 240) if contraction > 0.5 else (235, 90, 30)
        return coloured


def draw_trace(screen: Screen, beats: Beats) -> np.ndarray:
    """Return the rows of an ECG trace that spans the clip, with a spike at each end-diastole."""
    trace: np.ndarray = np.zeros((TRACE_ROWS, screen.columns), np.uint8)
    trace[-3] = 140
    for time in beats.end_diastoles_ms:
        trace[2:-1, round(time / (beats.times_ms[-1] or 1) * (screen.columns - 1))] = 140
    return trace
