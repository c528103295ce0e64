"""Measures ECG waveforms, chest films and echocardiogram clips."""

from functools import cache

import numpy as np
from readers import xray_path


def usable_leads(ecg):
    import wfdb

    record = wfdb.rdrecord(f"data/mimic-iv-ecg/{ecg.path}")
    signal = record.p_signal / np.where(np.array(record.units) == "uV", 1000, 1)
    return signal[:, np.ptp(signal, axis=0) > 0]


def pacing_spikes(signal):
    from scipy.signal import find_peaks

    sharpness = np.abs(signal[4:-4] - (signal[:-8] + signal[8:]) / 2)
    steps = np.abs(np.diff(signal, axis=0))[3:-4]
    return find_peaks(np.median(np.minimum(sharpness, steps), axis=1), height=0.25, distance=50)[0] + 4


def beat_counts(ecg):
    """The numbers of all, of ventricular ectopic and of paced beats."""
    from scipy.ndimage import median_filter, uniform_filter1d
    from scipy.signal import butter, find_peaks, sosfiltfilt

    signal = usable_leads(ecg)
    spikes = pacing_spikes(signal)
    signal = sosfiltfilt(butter(2, [0.7, 30], "band", fs=500, output="sos"), median_filter(signal, (9, 1)), axis=0)
    slope = uniform_filter1d(np.linalg.norm(np.gradient(signal, axis=0), axis=1), 50)
    beats = find_peaks(slope, height=0.45 * np.quantile(slope, 0.97), distance=120)[0]
    padded = np.pad(signal, ((50, 50), (0, 0)))
    energy = (padded**2).sum(axis=1)
    for _ in range(3):
        beats = [round(np.average(np.arange(b - 50, b + 50), weights=energy[b : b + 100])) for b in beats]
    shapes = np.array([padded[b : b + 100] - padded[b : b + 100].mean(axis=0) for b in beats]).reshape(len(beats), -1)
    typical = np.median(shapes, axis=0)
    unlike = np.linalg.norm(shapes - typical, axis=1) > 0.9 * np.linalg.norm(typical)
    paced = np.array([np.any(np.abs(spikes - b) < 80) for b in beats])
    return len(beats), int((unlike & ~paced).sum()), int(paced.sum())


def film_shows_pacemaker(study):
    from PIL import Image
    from scipy.ndimage import minimum_filter

    pixels = np.asarray(Image.open(f"{xray_path(study)}/{study.frontal}.jpg").convert("L"), float)
    return bool(minimum_filter(pixels, 17).max() > 0.86 * minimum_filter(pixels, 2).max())


@cache
def clip_kind(path):
    """Whether a file is a plain clip, and whether it is labelled as the apical four-chamber view."""
    import pydicom

    d = pydicom.dcmread(f"data/mimic-iv-echo/{path}", stop_before_pixels=True)
    regions = [(r.RegionSpatialFormat, r.RegionDataType) for r in d.SequenceOfUltrasoundRegions]
    plain = d.get("NumberOfFrames", 1) > 1 and (1, 1) in regions and not d.get("UltrasoundColorDataPresent")
    views = {d.get("ViewName"), *(code.CodeMeaning for code in d.get("ViewCodeSequence", []))}
    return plain, bool(views & {"A4C", "AP4", "Apical four chamber"})
