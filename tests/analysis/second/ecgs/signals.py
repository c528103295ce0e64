"""Beats, voltages and intervals measured on the ten-second ECG signal."""

from functools import cache

import numpy as np
import pandas as pd

MS = 2
BEFORE, AFTER = 90, 300
LIMB = ["I", "II", "III", "aVR", "aVL", "aVF"]
COLUMNS = [
    "unusable_leads",
    "beat_count",
    "paced_count",
    "ectopic_count",
    "signal_rate",
    "longest_rr_ms",
    "rr_sd_ms",
    "rmssd_ms",
    "sokolow_mv",
    "cornell_mv",
    "limb_voltage_mv",
    "arms_reversed",
    "st_elevation_mv",
    "st_depression_mv",
    "signal_qt_ms",
]


def load(path):
    import wfdb

    record = wfdb.rdrecord(f"data/mimic-iv-ecg/{path}")
    signal = record.p_signal / np.where(np.array(record.units) == "uV", 1000, 1)
    usable = np.ptp(signal, axis=0) > 0
    return signal[:, usable], list(np.array(record.sig_name)[usable])


def remove_spikes(signal):
    from scipy.signal import find_peaks

    spikes = find_peaks(np.median(np.abs(np.diff(signal, 2, axis=0)), axis=1), height=0.25, distance=50)[0] + 1
    signal = signal.copy()
    for spike in spikes:
        signal[spike - 5 : spike + 6] = np.linspace(signal[spike - 5], signal[spike + 5], 11)
    return signal, spikes


def find_beats(signal):
    """The aligned position of each beat, and whether it is ventricular ectopic."""
    from scipy.ndimage import gaussian_filter1d, uniform_filter1d
    from scipy.signal import find_peaks

    slope = gaussian_filter1d(signal, 3, axis=0, order=1)
    energy = gaussian_filter1d(uniform_filter1d(np.linalg.norm(slope, axis=1), 40), 8)
    energy -= np.percentile(energy, 10)
    peaks = find_peaks(energy, distance=120)[0]
    peaks = peaks[(peaks > 50) & (peaks < len(signal) - 50)]
    beats = peaks[energy[peaks] > 0.45 * np.sort(energy[peaks])[-5]]
    slope = np.pad(slope, ((100, 100), (0, 0)))
    offsets, shifts = np.arange(-40, 41) + 100, np.arange(-20, 21)
    shapes = slope[beats[:, None] + offsets].reshape(len(beats), -1)
    template = shapes[np.corrcoef(shapes).sum(axis=1).argmax()]
    shifted = slope[beats[:, None, None] + shifts[:, None] + offsets].reshape(len(beats), len(shifts), -1)
    likeness = shifted @ template / np.linalg.norm(shifted, axis=2) / np.linalg.norm(template)
    ectopic = likeness.max(axis=1) < 0.85
    return np.where(ectopic, beats, beats + shifts[likeness.argmax(axis=1)]), ectopic


def dominant_beat(signal, beats):
    """The median beat above its baseline, with the onset and the end of its QRS complex."""
    from scipy.interpolate import CubicSpline
    from scipy.ndimage import gaussian_filter1d

    def aligned(values):
        return np.pad(values, ((BEFORE, AFTER), (0, 0)), mode="edge")[beats[:, None] + np.arange(BEFORE + AFTER)]

    speed = np.linalg.norm(gaussian_filter1d(aligned(signal).mean(axis=0), 1.5, axis=0, order=1), axis=1)
    middle = speed[BEFORE - 55 : BEFORE + 55]
    fast = np.flatnonzero(middle > 0.25 * middle.max()) + BEFORE - 55
    onset, end = fast[0], fast[-1]
    while onset > 12 and speed[onset - 4 : onset].max() > 0.08 * middle.max():
        onset -= 1
    while end < BEFORE + 60 and speed[end + 1 : end + 5].max() > 0.08 * middle.max():
        end += 1
    levels = aligned(signal)[:, onset - 10 : onset - 1].mean(axis=1)
    knots = beats - BEFORE + onset - 5
    wander = CubicSpline(knots, levels, bc_type="natural")(np.clip(np.arange(len(signal)), knots[0], knots[-1]))
    return np.median(aligned(signal - wander), axis=0), onset, end


def t_end(beat, end, rr):
    from scipy.ndimage import gaussian_filter1d

    smooth = gaussian_filter1d(beat, 4, axis=0)
    start, stop = end + 35, min(len(beat) - 1, BEFORE + int(0.7 * rr))
    peak = start + np.linalg.norm(smooth[start:stop], axis=1).argmax()
    wave = smooth @ smooth[peak]
    slope = np.gradient(wave)
    steepest = peak + slope[peak : peak + 60].argmin()
    return steepest - wave[steepest] / slope[steepest]


def waves(signal, leads, beats, rr):
    beat, onset, end = dominant_beat(signal, beats)
    qrs = pd.DataFrame(beat[onset : end + 1], columns=leads)
    r, s = (values.clip(lower=0).reindex([*LIMB, "V1", "V3", "V5", "V6"]) for values in (qrs.max(), -qrs.min()))
    level = beat[end + 28 : end + 33, np.array(leads) != "aVR"].mean(axis=0)
    return {
        "sokolow_mv": s["V1"] + np.maximum(r["V5"], r["V6"]),
        "cornell_mv": r["aVL"] + s["V3"],
        "limb_voltage_mv": (r + s)[LIMB].max(),
        "arms_reversed": int(s["I"] > r["I"] and r["aVR"] > s["aVR"]),
        "st_elevation_mv": max(level.max(), 0),
        "st_depression_mv": max(-level.min(), 0),
        "signal_qt_ms": (t_end(beat, end, rr) - onset) * MS,
    }


@cache
def measure_record(path):
    signal, leads = load(path)
    signal, spikes = remove_spikes(signal)
    beats, ectopic = find_beats(signal)
    delay = beats[:, None] - spikes
    paced = ((delay > -20) & (delay < 80)).any(axis=1)
    ectopic &= ~paced
    rr = np.diff(beats) * MS
    normal = pd.Series(rr).mask(ectopic[1:] | ectopic[:-1])
    return {
        "unusable_leads": 12 - len(leads),
        "beat_count": len(beats),
        "paced_count": paced.sum(),
        "ectopic_count": ectopic.sum(),
        "signal_rate": 60000 / rr.mean(),
        "longest_rr_ms": normal.max(),
        "rr_sd_ms": normal.std(),
        "rmssd_ms": (normal.diff() ** 2).mean() ** 0.5,
        **({"arms_reversed": 0} if len(spikes) else waves(signal, leads, beats[~ectopic], rr.mean() / MS)),
    }


def measured(rows):
    values = [measure_record(path) if isinstance(path, str) else {} for path in rows.path]
    return rows.join(pd.DataFrame(values, index=rows.index, columns=COLUMNS))
