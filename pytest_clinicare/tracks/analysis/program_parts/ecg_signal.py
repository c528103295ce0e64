"""Reads ECG waveforms of 500 samples a second, finds their beats, and measures them."""

from __future__ import annotations

import math
import re
from pathlib import Path

import numpy as np
import pandas as pd

from .files import DATA

ECG_LEADS = ["I", "II", "III", "aVR", "aVL", "aVF", "V1", "V2", "V3", "V4", "V5", "V6"]
ECG_SAMPLE_MS = 2
ECG_SIGNAL_LINE = re.compile(r"^\S+ 16 ([\d.e+-]+)\((-?\d+)\)/(\w+) .* (\S+)$", re.MULTILINE)
ECG_SIGNAL_COLUMNS = {
    **dict.fromkeys(["unusable_leads", "beat_count", "ectopic_count", "paced_count"], "int64"),
    **dict.fromkeys(["signal_rate", "longest_rr_ms", "rr_sd_ms", "rmssd_ms", "signal_qrs_ms", "signal_qt_ms"], "float"),
    **dict.fromkeys(["sokolow_mv", "cornell_mv", "limb_voltage_mv", "st_elevation_mv", "st_depression_mv"], "float"),
    "arms_reversed": "bool",
}
# An average beat holds this many samples before and after the tallest deflection of its complex.
ECG_BEFORE, ECG_AFTER = 120, 340


def read_ecg_signal(record: Path) -> np.ndarray:
    """Return a WFDB record of format 16 in mV, with a row for each of `ECG_LEADS`. A missing sample is NaN."""
    gains, zeros, units, names = zip(*ECG_SIGNAL_LINE.findall(Path(f"{record}.hea").read_text()), strict=True)
    stored = np.fromfile(f"{record}.dat", "<i2").reshape(-1, len(names)).T.astype(np.float32, order="C")
    stored[stored == -32768] = np.nan
    steps_per_mv = np.array(gains, np.float32) * [1000 if unit == "uV" else 1 for unit in units]
    stored -= np.array(zeros, np.float32)[:, None]
    stored /= steps_per_mv.astype(np.float32)[:, None]
    return stored[[names.index(lead) for lead in ECG_LEADS]]


def measure_ecg_signals(ecgs: pd.DataFrame) -> pd.DataFrame:
    """Return these rows, which need a `path`, with each of `ECG_SIGNAL_COLUMNS` added."""
    measured = {path: measure_ecg_signal(read_ecg_signal(DATA / "mimic-iv-ecg" / path)) for path in set(ecgs["path"])}
    table = pd.DataFrame([measured[path] for path in ecgs["path"]], index=ecgs.index, columns=list(ECG_SIGNAL_COLUMNS))
    return pd.concat([ecgs, table.astype(ECG_SIGNAL_COLUMNS)], axis=1)


def measure_ecg_signal(signal: np.ndarray) -> dict[str, float]:
    """Return the measurements of one signal. Those of the shape of a beat are left out if it is paced."""
    is_usable = np.ptp(signal, axis=1) > 0
    signal = signal.copy()
    signal[~is_usable] = 0
    paced_count = ecg_remove_spikes(signal)
    padded = np.pad(signal, ((0, 0), (ECG_AFTER, ECG_AFTER)), mode="edge")
    beats, is_ectopic = ecg_align_beats(padded, ecg_find_beats(signal) + ECG_AFTER)
    intervals = np.diff(beats) * float(ECG_SAMPLE_MS)
    normal_intervals = np.where(is_ectopic[1:] | is_ectopic[:-1], np.nan, intervals)
    steps = np.diff(normal_intervals)
    steps = steps[~np.isnan(steps)]
    values = {
        "unusable_leads": int((~is_usable).sum()),
        "beat_count": len(beats),
        "ectopic_count": int(is_ectopic.sum()),
        "paced_count": paced_count,
        "signal_rate": 60_000 / intervals.mean(),
        "longest_rr_ms": np.nanmax(normal_intervals),
        "rr_sd_ms": normal_intervals[~np.isnan(normal_intervals)].std(ddof=1),
        "rmssd_ms": np.sqrt(np.mean(steps**2)) if len(steps) else np.nan,
        "arms_reversed": False,
    }
    if paced_count:
        return values
    # A premature beat would fall on the T wave of the beat before it.
    is_undisturbed = np.append(intervals >= 0.85 * np.median(intervals), True)
    chosen = beats[~is_ectopic & is_undisturbed]
    average = sum(padded[:, beat - ECG_BEFORE : beat + ECG_AFTER] for beat in chosen) / np.float32(len(chosen))
    return values | ecg_measure_beat(average, is_usable, int(np.median(intervals)) // ECG_SAMPLE_MS)


def ecg_remove_spikes(signal: np.ndarray) -> int:
    """Erase the pacing spikes, which rise and fall within two samples, and return their number."""
    steps = np.diff(signal, axis=1)
    starts = np.flatnonzero((steps[:, :-2] * steps[:, 2:] < -0.25).sum(axis=0) >= 4)
    for start in starts:
        signal[:, start + 1 : start + 3] = signal[:, start, None]
    return len(starts)


def ecg_find_beats(signal: np.ndarray) -> np.ndarray:
    """Return a sample near the middle of each QRS complex, where the leads together change fastest."""
    speed = np.abs(signal[:, 8:] - signal[:, :-8]).sum(axis=0)
    energy = np.convolve(speed - np.median(speed), np.hanning(61), mode="same")
    threshold = 0.4 * energy.max()
    beats = []
    while energy[peak := int(energy.argmax())] > threshold:
        # A wide complex can peak at either of its ends, so its center of weight is taken.
        near = np.arange(max(peak - 75, 0), min(peak + 75, len(speed)))
        beats.append(round(float(near @ speed[near] ** 2 / (speed[near] @ speed[near]))) + 4)
        energy[max(peak - 110, 0) : peak + 110] = 0
    return np.sort(beats)


def ecg_align_beats(signal: np.ndarray, beats: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Move each beat to the same point of its complex, and say which ones are unlike the dominant beat."""
    complexes = np.stack([signal[:, beat - 50 : beat + 50] for beat in beats])
    complexes -= complexes.mean(axis=2, keepdims=True)
    flat = complexes.reshape(len(beats), -1)
    flat = flat / np.linalg.norm(flat, axis=1, keepdims=True)
    likeness = flat @ flat.T
    typical = likeness.sum(axis=1).argmax()
    slopes = complexes[:, :, 4:] - complexes[:, :, :-4]
    windows = np.lib.stride_tricks.sliding_window_view(slopes, 72, axis=2)
    shifts = np.einsum("blsw,lw->bs", windows, slopes[typical, :, 12:84]).argmax(axis=1) - 12
    is_ectopic = likeness[typical] < 0.5
    tallest = (complexes[typical] ** 2).sum(axis=0).argmax() - 50
    return beats + np.where(is_ectopic, 0, shifts + tallest), is_ectopic


def ecg_measure_beat(beat: np.ndarray, is_usable: np.ndarray, rr: int) -> dict[str, float]:
    """Return the intervals, voltages and ST levels of an average beat, of a rhythm with `rr` samples between beats."""
    onset, end = ecg_qrs_limits(beat)
    beat = beat - beat[:, onset - 14 : onset - 4].mean(axis=1, keepdims=True)
    t_end = ecg_t_end(beat, end + 35, min(onset + rr - 70, beat.shape[1]))
    beat[~is_usable] = np.nan
    r_wave = dict(zip(ECG_LEADS, beat[:, onset:end].max(axis=1).clip(0).tolist(), strict=True))
    s_wave = dict(zip(ECG_LEADS, (-beat[:, onset:end].min(axis=1)).clip(0).tolist(), strict=True))
    st_levels = np.delete(beat[:, end + 26 : end + 33].mean(axis=1), ECG_LEADS.index("aVR"))
    return {
        "signal_qrs_ms": (end - onset) * ECG_SAMPLE_MS,
        "signal_qt_ms": (t_end - onset) * ECG_SAMPLE_MS,
        "sokolow_mv": s_wave["V1"] + np.maximum(r_wave["V5"], r_wave["V6"]),
        "cornell_mv": r_wave["aVL"] + s_wave["V3"],
        "limb_voltage_mv": np.nanmax([r_wave[lead] + s_wave[lead] for lead in ECG_LEADS[:6]]),
        "st_elevation_mv": max(0, np.nanmax(st_levels)),
        "st_depression_mv": max(0, -np.nanmin(st_levels)),
        "arms_reversed": s_wave["I"] > r_wave["I"] and r_wave["aVR"] > s_wave["aVR"],
    }


def ecg_qrs_limits(beat: np.ndarray) -> tuple[int, int]:
    """Return the first sample of the QRS complex and the first after it. Around it, the leads rest for 24 ms."""
    speed = np.linalg.norm(beat[:, 3:] - beat[:, :-3], axis=0) / 3
    is_moving = speed > max(0.016, 0.05 * speed[ECG_BEFORE - 40 : ECG_BEFORE + 40].max())
    rests = np.flatnonzero(np.convolve(is_moving, np.ones(12), mode="valid") == 0)
    before, after = rests[rests < ECG_BEFORE - 14].max(initial=0), rests[rests > ECG_BEFORE].min(initial=2 * ECG_BEFORE)
    return int(before) + 14, int(after) + 1


def ecg_t_end(beat: np.ndarray, first: int, last: int) -> float:
    """Return where the tangent to the T wave's steepest fall meets the baseline, in the size of all leads together."""
    if last - first < 30:
        return math.nan
    size = np.linalg.norm(beat[:, first:last], axis=0)
    falls = (size[:-10] - size[10:]) / 10
    steepest = falls.argmax()
    return float(first + steepest + 5 + size[steepest + 5] / falls[steepest]) if falls[steepest] > 0 else math.nan
