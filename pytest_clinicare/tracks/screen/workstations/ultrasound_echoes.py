"""Paints speckled ultrasound frames and Doppler spectra from a description of the anatomy and the flow."""

from __future__ import annotations

import functools
import math
from typing import Any

import numpy as np
from PIL import Image, ImageDraw, ImageFilter

from ..ui.drawing import encoded
from .ultrasound_clip import BASELINE, SIZE, SPECTRUM_TOP, SWEEP_MS, THUMBNAIL, Clip, Flow

_APEX = 150
"""How many pixels above the picture the lines of a curved probe meet."""


@functools.lru_cache(maxsize=96)
def frame_address(clip: Clip, frame: int, *, small: bool = False) -> str:
    size = THUMBNAIL if small else SIZE
    if clip.flow is None:
        return encoded(_tissue(clip, frame, size))
    whole = Image.new("L", SIZE)
    whole.paste(_tissue(clip, frame, (224, 168)), (208, 8))
    whole.paste(_spectrum(clip.flow, clip.seed), (0, SPECTRUM_TOP))
    return encoded(whole.resize(size, Image.Resampling.BILINEAR))


@functools.cache
def _beam(is_curved: bool, size: tuple[int, int]) -> tuple[Any, Any, Any]:
    """Return each pixel's place across and along the beam, and whether the beam reaches it."""
    y, x = np.mgrid[: size[1], : size[0]].astype(np.float32) * (SIZE[0] / size[0])
    x -= SIZE[0] / 2
    if not is_curved:
        return (x / 1.7 + 256).astype(int), y.astype(int), abs(x) < 270
    angle, along = np.arctan2(x, y + _APEX), np.hypot(x, y + _APEX) - _APEX
    is_inside = (abs(angle) < 0.53) & (along > 22) & (along < SIZE[1] - 4)
    return (angle * 230 + 256).astype(int).clip(0, 511), along.astype(int).clip(0, 511), is_inside


@functools.cache
def _speckle() -> Any:
    rng = np.random.default_rng(0)

    def noise(width: int, height: int) -> Any:
        coarse = Image.fromarray(rng.standard_normal((height, width), dtype=np.float32))
        return np.asarray(coarse.resize((768, 768), Image.Resampling.BICUBIC))

    fine = np.hypot(noise(250, 400), noise(250, 400))
    return (0.55 + 0.41 * fine) * (1 + 0.07 * noise(14, 70) + 0.05 * noise(50, 130))


def _tissue(clip: Clip, frame: int, size: tuple[int, int]) -> Image.Image:
    per_cm, plain = size[1] / clip.depth, Image.new("L", size, 108)
    pen = ImageDraw.Draw(plain)
    for x, y, across, down, gray in clip.frames[frame]:
        left, top = size[0] / 2 + (x - across) * per_cm, (y - down) * per_cm
        pen.ellipse((left, top, left + 2 * across * per_cm, top + 2 * down * per_cm), fill=round(gray))
    soft = np.asarray(plain.filter(ImageFilter.BoxBlur(size[0] / 400)), dtype=np.float32)
    across, along, is_inside = _beam(clip.is_curved, size)
    grain = _speckle()[along + clip.seed % 200 + 3 * frame, across + clip.seed % 251]
    layers = 1 + 0.45 * np.sin(along / 4.5 + np.sin(across / 37 + clip.seed)) * np.exp(-along / 55)
    echoes = soft * grain * layers * (1.05 - along / 1900) * is_inside
    return Image.fromarray(echoes.clip(0, 255).astype(np.uint8))


def _spectrum(flow: Flow, seed: int) -> Image.Image:
    cycle, beats = 60_000 / flow.rate, []
    start = -(0.5 + seed % 30 / 100) * cycle
    for n in range(14):
        early = n - flow.premature if flow.premature else -1
        beats.append((start + (n - 0.36 * (early == 0)) * cycle, {0: 0.62, 1: 1.36}.get(early, 1)))
    speeds = []
    for x in range(SIZE[0]):
        t = x * SWEEP_MS / SIZE[0]
        onset, size = max(beat for beat in beats if beat[0] <= t)
        phase = (t - onset) / cycle
        pulse = math.sin(phase / 0.12 * math.pi / 2) if phase < 0.12 else math.exp(-(((phase - 0.12) / 0.26) ** 1.3))
        ripple = 0.06 * math.sin(t / 17) * (1 - pulse) * (flow.tapped and t > SWEEP_MS / 2)
        speeds.append(flow.peak * (flow.diastolic + (size - flow.diastolic) * pulse + ripple))
    rng, height = np.random.default_rng(seed), BASELINE - SPECTRUM_TOP
    envelope = np.array(speeds) / flow.scale * height + rng.uniform(-1.5, 1.5, SIZE[0])
    share = np.arange(height, 0, -1)[:, None] / envelope.clip(1)
    power = np.where(share <= 1, 45 + 150 * share**2, 7) * _speckle()[:height, : SIZE[0]]
    return Image.fromarray((power * rng.uniform(0.85, 1.15, SIZE[0])).clip(0, 255).astype(np.uint8))
