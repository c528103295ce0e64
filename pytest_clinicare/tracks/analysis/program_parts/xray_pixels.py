"""Measures the heart, pleural fluid and devices on the phantom frontal chest films."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from PIL import Image

from .files import DATA

XRAY_MEASUREMENTS = {
    "cardiothoracic_ratio": "float64",
    "right_effusion_cm": "float64",
    "left_effusion_cm": "float64",
    "tube_to_carina_cm": "float64",
    "has_pacemaker": "bool",
}
XRAY_UNREADABLE = (np.nan, np.nan, np.nan, np.nan, False)
XRAY_SCALE_BAR_CM = 10


def xray_load_image(path: Path) -> Any:
    """Return a frontal film's pixels with the head at the top and with dense tissue bright."""
    with Image.open(path) as image:
        pixels = np.asarray(image.convert("L"))
    rows, columns = pixels.shape
    mediastinum = pixels[rows * 9 // 20 : rows * 11 // 20, columns * 9 // 20 : columns * 11 // 20]
    chest = pixels[rows // 5 : rows * 4 // 5, columns // 5 : columns * 4 // 5]
    if mediastinum.mean() < chest.mean():
        pixels = 255 - pixels
    # The abdomen makes the lower edge the brightest of the four.
    turns = int(np.argmax([np.rot90(pixels, turn)[-rows // 12 :].mean() for turn in range(4)]))
    return np.rot90(pixels, turns)


def xray_measure_film(pixels: Any) -> tuple[float, float, float, float, bool]:
    """Return the values of `XRAY_MEASUREMENTS` for an upright frontal film, or NaN if it lacks the landmarks."""
    rows, columns = pixels.shape
    air = np.median(pixels[:6, -6:])
    tissue = np.median(pixels[-4:])
    # From here on the air around the patient is 0 and soft tissue is 1, whatever the exposure.
    film = (pixels.astype("float32") - float(air)) / max(1.0, float(tissue - air))
    per_cm = (film[:14, : columns * 2 // 5] > 1.4).sum(axis=1).max() / XRAY_SCALE_BAR_CM
    body = np.flatnonzero(film[-4:].mean(axis=0) > 0.5)
    inside = body[3:-3]
    chest = inside[film[rows * 9 // 20 : rows * 11 // 20, inside].mean(axis=0) < 0.6]
    if per_cm < 5 or len(chest) < 2:
        return XRAY_UNREADABLE
    right_wall, left_wall = chest[0], chest[-1]
    midline = (right_wall + left_wall + 1) // 2
    # The air column ends highest where the bronchi part.
    carina = min(_xray_last(film[:, column] < 0.62) for column in range(midline - 1, midline + 2))
    heart = np.flatnonzero((film[carina + round(3 * per_cm) :] > 1.24).sum(axis=0) >= 4)
    if not len(heart):
        return XRAY_UNREADABLE
    ratio = (heart[-1] - heart[0] + 1) / (left_wall - right_wall + 1)
    right, left = (_xray_fluid_height(film, column) / per_cm for column in (right_wall + 3, left_wall - 7))
    generator = film[round(7 * per_cm) : carina + round(2 * per_cm), midline + round(3 * per_cm) : left_wall] > 1.65
    tube = (carina - _xray_tube_tip(film, midline, carina, per_cm)) / per_cm
    return ratio, right, left, tube, generator.sum() > 5 * per_cm**2


def _xray_last(flags: Any) -> int:
    return int(np.flatnonzero(flags).max(initial=-1))


def _xray_fluid_height(film: Any, column: int) -> int:
    """Return the rows of fluid between aerated lung and the diaphragm, in a strip beside the chest wall."""
    strip = film[:, column : column + 5].mean(axis=1)
    height = _xray_last(strip < 0.84) - _xray_last(strip < 0.47)
    return height if height > 4 else 0


def _xray_tube_tip(film: Any, midline: int, carina: int, per_cm: float) -> float:
    """Return the row of the endotracheal tube's tip, or NaN if no tube runs down the trachea."""
    in_trachea = _xray_last((film[:carina, midline - 3 : midline + 4] > 1.5).any(axis=1))
    if in_trachea < 0:
        return float("nan")
    bronchus = film[carina : carina + round(2.6 * per_cm), midline - round(3.4 * per_cm) : midline] > 1.7
    return carina + _xray_last(bronchus.any(axis=1)) if bronchus.sum() > 10 else in_trachea


def xray_measurements(images: pd.DataFrame) -> pd.DataFrame:
    """Return these frontal images, which need a `path`, with the columns of `XRAY_MEASUREMENTS` added."""
    values = [xray_measure_film(xray_load_image(DATA / path)) for path in images["path"]]
    measured = pd.DataFrame(values, columns=list(XRAY_MEASUREMENTS), index=images.index).astype(XRAY_MEASUREMENTS)
    return pd.concat([images, measured], axis=1)
