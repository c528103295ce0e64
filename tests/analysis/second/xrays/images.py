"""Measures chest films, echocardiogram clips and ECG signals."""

from functools import cache

import numpy as np
from PIL import Image
from readers import Row, echos, every, group, read, rows
from scipy import ndimage

VIEWS = {"apical": ("A4C", "AP4", "Apical four chamber"), "short": ("PSAX", "SAX PM", "Parasternal short axis")}


def upright(image):
    """The film with its scale bar at the top left, air at 0 and soft tissue at 1, and its pixels per cm."""
    path = f"data/mimic-cxr-jpg/files/p{str(image.subject_id)[:2]}/p{image.subject_id}/s{image.study_id}/{image.dicom_id}.jpg"
    stored = np.asarray(Image.open(path), float)
    turns = [np.rot90(side, k) for side in (stored, stored.T) for k in range(4)]
    pixels = max(turns, key=lambda p: np.abs(p[9:11, 10:60] - p[3:5, 10:60]).min())
    pixels = pixels - np.median(pixels[:5, :5])
    pixels /= np.median(pixels[-3][np.abs(pixels[-3]) > 30])
    return pixels, np.argmax(pixels[10, 8:] < 1) / 10


def chest(pixels):
    """Marks lung and fluid, and gives the columns of the chest wall's inner margins."""
    solid = pixels > 0.83
    inside = ~solid & np.maximum.accumulate(solid, 1) & np.maximum.accumulate(solid[:, ::-1], 1)[:, ::-1]
    inside[: len(inside) // 3] = False
    columns = np.flatnonzero(inside.sum(0) > 8)
    return inside, columns[0], columns[-1]


def largest(mask):
    parts, _ = ndimage.label(mask)
    return parts == 1 + np.bincount(parts.ravel())[1:].argmax()


def heart_ratio(image):
    pixels, _ = upright(image)
    _, right, left = chest(pixels)
    return largest(pixels > 1.25).any(0).sum() / (left - right + 1)


def effusions(image):
    pixels, scale = upright(image)
    inside, right, left = chest(pixels)
    heights = {}
    for name, column in (("right_effusion_cm", right + 2), ("left_effusion_cm", left - 2)):
        floor = np.flatnonzero(inside[:, column])[-1]
        heights[name] = np.argmax(pixels[floor::-1, column - 1 : column + 2].mean(1) < 0.45) / scale
    return heights


def tube_distance(image):
    pixels, scale = upright(image)
    middle = round(np.flatnonzero(pixels[-3] > 0.5).mean())
    parts, _ = ndimage.label(ndimage.binary_opening(pixels > 1.4, np.ones((2, 3))))
    tube = parts[5, middle - 2 : middle + 3].max()
    if not tube:
        return None
    tip = np.flatnonzero((parts == tube).any(1))[-1] + 1
    tissue = ndimage.binary_opening((pixels > 0.7) & (pixels < 1.5), np.ones((5, 1)))
    carina = tissue[:, middle - 1 : middle + 2].any(1).argmax()
    return (carina - tip) / scale


def shows_pacemaker(image):
    pixels, scale = upright(image)
    return bool(ndimage.minimum_filter(pixels > 1.7, round(2 * scale)).any())


@cache
def imaged_echos(view):
    import pydicom

    measured = {e.measurement_id: e for e in every(echos())}
    files = group(rows(read("mimic-iv-echo/echo-record-list.csv"), "acquisition_datetime"), "study_id")
    found = []
    for s in rows(read("mimic-iv-echo/echo-study-list.csv")):
        for f in reversed(files[s.study_id]):
            header = pydicom.dcmread(f"data/mimic-iv-echo/{f.dicom_filepath}", stop_before_pixels=True)
            name = header.get("ViewName") or header.ViewCodeSequence[0].CodeMeaning
            if name in VIEWS[view] and header.get("NumberOfFrames", 1) > 1 and not header.UltrasoundColorDataPresent:
                found.append(
                    Row(
                        subject_id=s.subject_id,
                        study_id=s.study_id,
                        time=s.measurement_datetime or s.study_datetime,
                        path=f.dicom_filepath,
                        echo=measured.get(s.measurement_id),
                    )
                )
                break
    return sorted(found, key=lambda e: (e.time, e.study_id))


def cavity(frame, sector, view):
    smooth = ndimage.gaussian_filter(frame, 0.7)
    blood, tissue = np.percentile(smooth[sector], [1, 50])
    parts, count = ndimage.label((smooth < (blood + tissue) / 2) & sector)
    chambers = [c for c in (parts == k for k in range(1, count + 1)) if c.sum() > 12]

    def wall(c):
        return smooth[ndimage.binary_dilation(c, iterations=3) & ~ndimage.binary_dilation(c, iterations=2)]

    chamber = (
        min(chambers, key=lambda c: c.any(1).argmax())
        if view == "apical"
        else max(chambers, key=lambda c: np.percentile(wall(c), 30))
    )
    border = (np.median(frame[chamber]) + np.median(wall(chamber))) / 2
    return largest((smooth < border) & ndimage.binary_dilation(chamber, iterations=2))


def measure_clip(path, view):
    import pydicom
    from scipy.signal import find_peaks
    from scipy.spatial.distance import pdist

    clip = pydicom.dcmread(f"data/mimic-iv-echo/{path}")
    region = next(r for r in clip.SequenceOfUltrasoundRegions if r.RegionDataType == 1)
    frames = clip.pixel_array.astype(float)
    frames = (frames.mean(3) if frames.ndim == 4 else frames)[:, : region.RegionLocationMaxY1 + 1]
    brightest = frames.max(0)
    sector = ndimage.binary_erosion(
        ndimage.binary_fill_holes(largest(brightest > 0.6 * np.median(brightest[brightest > 20]))), iterations=2
    )
    cavities = [cavity(frame, sector, view) for frame in frames]
    step = np.array([region.PhysicalDeltaY, region.PhysicalDeltaX])
    areas = np.array([c.sum() for c in cavities]) * step.prod()

    def volume(k):
        length = pdist(np.argwhere(cavities[k] & ~ndimage.binary_erosion(cavities[k])) * step).max() + step.mean() / 2
        return 8 * areas[k] ** 2 / (3 * np.pi * length)

    times = (
        np.cumsum(np.array(clip.FrameTimeVector, float))
        if "FrameTimeVector" in clip
        else np.arange(len(frames)) * float(clip.FrameTime)
    )
    peaks, _ = find_peaks(areas, height=(areas.max() + areas.min()) / 2, prominence=0.08 * np.ptp(areas), distance=4)
    full, empty = volume(areas.argmax()), volume(areas.argmin())
    return Row(
        area=areas.max(),
        fac=100 * np.ptp(areas) / areas.max(),
        edv=full,
        ef=100 * (1 - empty / full),
        cycle=np.diff(times[peaks]).mean() if len(peaks) > 1 else None,
    )


def count_beats(path):
    import wfdb
    from scipy.signal import butter, find_peaks, sosfiltfilt

    record = wfdb.rdrecord(f"data/mimic-iv-ecg/{path}")
    signal = record.p_signal / [1000 if unit == "uV" else 1 for unit in record.units]
    signal = signal[:, np.ptp(signal, axis=0) > 0]
    smooth = ndimage.median_filter(signal, (9, 1))
    spikes, _ = find_peaks(np.median(np.abs(signal - smooth), axis=1), height=0.25, distance=50)
    band = sosfiltfilt(butter(2, [5, 25], "band", fs=record.fs, output="sos"), smooth, axis=0)
    energy = np.sqrt(ndimage.gaussian_filter1d((band**2).sum(1), 15))
    peaks, _ = find_peaks(energy, distance=0.25 * record.fs)
    beats = peaks[energy[peaks] > 0.4 * np.sort(energy[peaks])[-5]]
    return {"beat_count": len(beats), "paced_count": sum(any(-10 <= b - s <= 90 for s in spikes) for b in beats)}
