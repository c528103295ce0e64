"""Opens echocardiographic clips, and measures the left ventricle in them."""

from __future__ import annotations

import io

import numpy as np
import pandas as pd
import pydicom
from PIL import Image
from pydicom.encaps import generate_frames
from scipy import ndimage

from .files import DATA, read_table

ECHO_VIEWS = {
    "A4C": "four_chamber",
    "AP4": "four_chamber",
    "Apical four chamber": "four_chamber",
    "PSAX": "short_axis",
    "SAX PM": "short_axis",
    "Parasternal short axis": "short_axis",
}
ECHO_CLIP_MEASURES = "ed_area_cm2 es_area_cm2 fac ed_length_cm es_length_cm edv_ml esv_ml clip_ef cycle_ms"
ECHO_MIN_CHAMBER_CM2 = 1.0


def echo_view(dataset: pydicom.Dataset) -> str | None:
    """Return "four_chamber" or "short_axis", or None for any other view."""
    coded = [item.CodeMeaning for item in dataset.get("ViewCodeSequence", [])]
    return ECHO_VIEWS.get(coded[0] if coded else dataset.get("ViewName", ""))


def echo_mode(dataset: pydicom.Dataset) -> str:
    """Return "still", "colour" for a colour Doppler clip, or "cine" for a plain two-dimensional clip."""
    if int(dataset.get("NumberOfFrames", 1)) == 1:
        return "still"
    return "colour" if dataset.get("UltrasoundColorDataPresent") else "cine"


def load_echo_clip(dataset: pydicom.Dataset) -> tuple[np.ndarray, np.ndarray, float, float]:
    """Return a JPEG clip's grey frames, the time of each in ms, and the height and width of a pixel in cm."""
    count = int(dataset.get("NumberOfFrames", 1))
    frames = []
    for encoded in generate_frames(dataset.PixelData, number_of_frames=count):
        image = Image.open(io.BytesIO(encoded), formats=["JPEG"])
        # This decodes brightness alone, which is several times faster than converting from colour.
        image.draft("L", image.size)
        frames.append(np.asarray(image if image.mode == "L" else image.convert("L")))
    if "FrameTimeVector" in dataset:
        times = np.cumsum(np.array(dataset.FrameTimeVector, float))
    else:
        times = np.arange(count) * float(dataset.get("FrameTime", 0))
    region = next(region for region in dataset.SequenceOfUltrasoundRegions if region.RegionSpatialFormat == 1)
    return np.stack(frames), times, region.PhysicalDeltaY, region.PhysicalDeltaX


def _echo_cavity(is_dark: np.ndarray, view: str, pixel_cm2: float) -> np.ndarray:
    """Return the mask of the left ventricle: the shallowest chamber from the apex, and the deepest in short axis."""
    labels, _ = ndimage.label(is_dark)
    sizes = np.bincount(labels.ravel())
    sizes[np.r_[0, labels[0], labels[-1], labels[:, 0], labels[:, -1]]] = 0
    # Labels are numbered from the top of the picture down.
    chambers = np.flatnonzero(sizes * pixel_cm2 >= ECHO_MIN_CHAMBER_CM2)
    return labels == chambers[0 if view == "four_chamber" else -1]


def _echo_levels(frame: np.ndarray, view: str, pixel_cm2: float) -> tuple[float, float]:
    """Return the brightness of the cavity's blood, and that of the muscle around it."""
    cavity = _echo_cavity(frame < np.percentile(frame, 95) / 2, view, pixel_cm2)
    near = ndimage.binary_dilation(cavity, iterations=2)
    muscle = ndimage.binary_dilation(near, iterations=2) & ~near
    return float(np.median(frame[cavity])), float(np.median(frame[muscle]))


def _echo_fine_pixels(frame: np.ndarray, cavity: np.ndarray, blood: float, muscle: float) -> float:
    """Return the cavity's size in pixels, counting each one at its border by its share of blood."""
    core = ndimage.binary_erosion(cavity)
    border = ndimage.binary_dilation(cavity) & ~core
    return float(core.sum() + ((muscle - frame[border]) / (muscle - blood)).sum())


def _echo_long_axis(cavity: np.ndarray, height: float, width: float) -> float:
    """Return the long axis of the ellipse with the cavity's second moments, which is finer than a count of pixels."""
    rows, columns = np.nonzero(cavity)
    return float(4 * np.sqrt(np.linalg.eigvalsh(np.cov(rows * height, columns * width))[-1]))


def _echo_cycle(areas: np.ndarray, times: np.ndarray) -> float:
    """Return the mean time between end-diastoles, which are the peaks near the largest area."""
    inner = areas[1:-1]
    is_peak = (inner > areas[:-2]) & (inner >= areas[2:]) & (inner > areas.max() - 0.15 * np.ptp(areas))
    peaks = times[1:-1][is_peak]
    return float(np.diff(peaks).mean()) if len(peaks) > 1 else np.nan


def measure_echo_clip(dataset: pydicom.Dataset, view: str) -> dict[str, float]:
    """Return the measures of `ECHO_CLIP_MEASURES`. Lengths, volumes and EF mean something in the apical view alone."""
    frames, times, height, width = load_echo_clip(dataset)
    blood, muscle = _echo_levels(frames[0], view, height * width)
    cavities = [_echo_cavity(is_dark, view, height * width) for is_dark in frames < (blood + muscle) / 2]
    areas = np.array([np.count_nonzero(cavity) for cavity in cavities])
    extremes = [areas.argmax(), areas.argmin()]
    area = np.array([_echo_fine_pixels(frames[i], cavities[i], blood, muscle) for i in extremes]) * height * width
    length = np.array([_echo_long_axis(cavities[index], height, width) for index in extremes])
    volume = 8 * area**2 / (3 * np.pi * length)
    change, ejected = 100 * (1 - area[1] / area[0]), 100 * (1 - volume[1] / volume[0])
    values = [*area, change, *length, *volume, ejected, _echo_cycle(areas, times)]
    return dict(zip(ECHO_CLIP_MEASURES.split(), values, strict=True))


def _echo_open(path: str) -> pydicom.Dataset:
    return pydicom.dcmread(DATA / "mimic-iv-echo" / path)


def read_echo_files(study_ids: pd.Series) -> pd.DataFrame:
    """Return these studies' files: subject_id, study_id, acquisition_datetime, dicom_filepath, view and mode."""
    files = read_table(
        "mimic-iv-echo/echo-record-list.csv", "subject_id study_id", "acquisition_datetime", "dicom_filepath"
    )
    files = files[files["study_id"].isin(study_ids)].reset_index(drop=True)
    kinds = [(echo_view(dataset), echo_mode(dataset)) for dataset in map(_echo_open, files["dicom_filepath"])]
    return files.join(pd.DataFrame(kinds, columns=["view", "mode"], dtype="str"))


def measure_echo_clips(study_ids: pd.Series, view: str = "four_chamber") -> pd.DataFrame:
    """Return study_id, dicom_filepath and `ECHO_CLIP_MEASURES` for each study's last plain clip of the view, if any."""
    files = read_echo_files(study_ids)
    clips = files[(files["view"] == view) & (files["mode"] == "cine")]
    clips = clips.sort_values(["acquisition_datetime", "dicom_filepath"]).drop_duplicates("study_id", keep="last")
    clips = clips[["study_id", "dicom_filepath"]].sort_values("study_id", ignore_index=True)
    measures = [measure_echo_clip(_echo_open(path), view) for path in clips["dicom_filepath"]]
    return clips.join(pd.DataFrame(measures, columns=ECHO_CLIP_MEASURES.split(), dtype=float))
