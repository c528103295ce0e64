"""Draws a planned ECG as ten seconds of twelve leads, and encodes it as a WFDB record."""

from __future__ import annotations

from functools import cache

import numpy as np

from .ecg_tracing import ECTOPIC_QRS_MS, SHORTEST_REST_MS, Tracing

LEADS = ("I", "II", "III", "aVR", "aVF", "aVL", "V1", "V2", "V3", "V4", "V5", "V6")
SAMPLES = 5000
MISSING_SAMPLE = -32768
_MS_PER_SAMPLE = 2
_LEVEL_ST_SAMPLES = 40
_SECONDS = np.arange(SAMPLES, dtype=np.float32) * _MS_PER_SAMPLE / 1000
# Einthoven's and Goldberger's relations give the twelve leads from I, II and V1 to V6.
_TWELVE_LEADS = np.zeros((8, 12), np.float32)
_TWELVE_LEADS[:2, :6] = [[1, 0, -1, -0.5, -0.5, 1], [0, 1, 1, -0.5, 1, -0.5]]
_TWELVE_LEADS[2:, 6:] = np.eye(6)
_ATRIAL_WAVES = {
    "fibrillation": [0.015, 0.035, 0.05, 0.035, 0.02, 0.015, 0.01, 0.01],
    "flutter": [0.01, -0.11, 0.07, 0.04, 0.02, -0.01, -0.02, -0.02],
}
_PACING_SPIKE = [0.8, -1.2, -1.3, -1.8, -2.0, -1.8, -1.4, -1.0]
# Each is a share of records, with the steps in a unit, the unit, and the stored value that stands for zero.
_ENCODINGS = ((0.012, 1000, "mV", 0), (0.012, 400, "mV", 0), (0.01, 1, "uV", 0), (0.012, 200, "mV", 1024))
_OTHER_LEAD_ORDERS = ((0.02, (0, 1, 2, 3, 5, 4, 6, 7, 8, 9, 10, 11)), (0.012, (6, 7, 8, 9, 10, 11, 0, 1, 2, 3, 5, 4)))


def make_noise(rng: np.random.Generator) -> np.ndarray:
    """Return a long stretch of twelve-lead noise in mV, of which each record takes a part."""
    independent = 0.006 * rng.standard_normal((8 * SAMPLES, 8), dtype=np.float32)
    return np.einsum("si,il->sl", independent, _TWELVE_LEADS)


def clean_complex(tracing: Tracing) -> np.ndarray:
    """Return the usual QRS complex and the first 60 ms of its ST segment in mV, with a column for each lead."""
    shapes = _beat_shapes(tracing.qrs_ms // _MS_PER_SAMPLE, tracing.qt_ms // _MS_PER_SAMPLE)
    return shapes[:, : (tracing.qrs_ms + 60) // _MS_PER_SAMPLE].T @ _as_recorded(tracing, tracing.waves[1:6])


def draw(tracing: Tracing, noise: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Return the signal in mV, with a column for each of `LEADS`."""
    shapes = np.zeros((12, SAMPLES + 500), np.float32)
    _draw_beats(tracing, shapes)
    shapes = shapes[:, :SAMPLES]
    shapes[8] = (1 - shapes[8].clip(0, 1)) * _atrial_activity(tracing, rng) * min(tracing.voltage, 1)
    shapes[9] = np.sin(rng.uniform(0.9, 1.9) * _SECONDS + rng.uniform(0, 6.3))
    shapes[10] = np.sin(rng.uniform(0.3, 0.7) * _SECONDS + rng.uniform(0, 6.3))
    shapes[11] = 1
    wander = rng.uniform(-1, 1, (3, 8)) * [[0.04], [0.08], [0.12]]
    sizes = np.vstack([tracing.waves, _PACING_SPIKE, _ATRIAL_WAVES.get(tracing.rhythm, [0] * 8), wander])
    sizes = _as_recorded(tracing, sizes).astype(np.float32)
    # Products of this size stay on one thread. A larger one makes BLAS spin its others, which doubles the CPU time.
    signal = (np.ascontiguousarray(shapes.T).reshape(5, -1, 12) @ sizes).reshape(SAMPLES, 12)
    start = rng.integers(len(noise) - SAMPLES)
    signal += noise[start : start + SAMPLES]
    return signal


def encode(tracing: Tracing, signal: np.ndarray, subject_id: int, rng: np.random.Generator) -> tuple[str, bytes]:
    """Return the contents of the record's .hea and .dat files."""
    gain, unit, baseline = next((form[1:] for form in _ENCODINGS if rng.random() < form[0]), (200, "mV", 0))
    samples = np.rint(signal * (gain * 1000 if unit == "uV" else gain) + baseline).astype("<i2")
    if tracing.lead_fault:
        lead, fault = tracing.lead_fault
        start = rng.integers(SAMPLES - 400)
        rows = slice(start, start + rng.integers(10, 400)) if fault == "gap" else slice(None)
        samples[rows, LEADS.index(lead)] = baseline if fault == "flat" else MISSING_SAMPLE
    leads = list(LEADS)
    if order := next((order for share, order in _OTHER_LEAD_ORDERS if rng.random() < share), None):
        samples, leads = samples[:, order], [LEADS[place] for place in order]
    # A sum of 16-bit numbers wraps around just as the checksum does.
    checksums = np.einsum("sl->l", samples.view("<u2")).tolist()
    name = tracing.exam.study_id
    lines = [
        f"{name} 12 500 {SAMPLES} {tracing.exam.at:%H:%M:00 %d/%m/%Y}",
        *(
            f"{name}.dat 16 {gain:.1f}({baseline})/{unit} 16 0 {first} {checksum} 0 {lead}"
            for lead, first, checksum in zip(leads, samples[0].tolist(), checksums, strict=True)
        ),
        f"# <subject_id>: {subject_id}\n",
    ]
    return "\n".join(lines), samples.tobytes()


def _as_recorded(tracing: Tracing, sizes: np.ndarray) -> np.ndarray:
    twelve = sizes @ _TWELVE_LEADS
    if tracing.arms_reversed:
        twelve[:, :6] = twelve[:, [0, 2, 1, 5, 4, 3]] * [-1, 1, 1, 1, 1, 1]
    return twelve


def _draw_beats(tracing: Tracing, shapes: np.ndarray) -> None:
    """Fill the rows of `Tracing.waves`, then a row of pacing spikes, then a row that is 1 around each complex."""
    qrs, qt, pr = (span // _MS_PER_SAMPLE for span in (tracing.qrs_ms, tracing.qt_ms, tracing.pr_ms))
    onsets = [beat.onset_ms // _MS_PER_SAMPLE for beat in tracing.beats]
    p_wave = _arch(min(52, pr - 22), 1.5)
    for beat, onset, following in zip(tracing.beats, onsets, [*onsets[1:], 2 * SAMPLES], strict=True):
        if beat.kind == "ventricular":
            shapes[6, onset : onset + len(_ectopic_shape())] = _ectopic_shape()
            continue
        length = min(qt, following - onset - SHORTEST_REST_MS // _MS_PER_SAMPLE)
        shapes[1:6, onset : onset + length] = _beat_shapes(qrs, length)
        if tracing.rhythm == "sinus":
            start = onset - min(pr, onset)
            shapes[0, start : start + len(p_wave)] = p_wave * (-0.7 if beat.kind == "atrial" else 1)
        elif tracing.rhythm == "paced":
            shapes[7, onset - 3 : onset - 1] = 1
        else:
            # Atrial waves fade out around a complex, or its baseline and ST level would depend on the method.
            shapes[8, onset - 35 : onset + qrs + 50] += _plateau(qrs + 85)


def _atrial_activity(tracing: Tracing, rng: np.random.Generator) -> np.ndarray | float:
    if tracing.rhythm == "flutter":
        phase = 2 * np.pi * rng.uniform(4.6, 5.2) * _SECONDS
        return np.sin(phase) + 0.3 * np.sin(2 * phase)
    if tracing.rhythm == "fibrillation":
        phase = 2 * np.pi * rng.uniform(5.5, 7.5) * _SECONDS + 2.5 * np.sin(rng.uniform(4, 7) * _SECONDS)
        return np.sin(phase) * (0.75 + 0.25 * np.sin(rng.uniform(8, 12) * _SECONDS))
    return 0.0


def _beat_shapes(qrs: int, qt: int) -> np.ndarray:
    """Return the early, middle and late QRS, the ST segment and the T wave of a beat with these lengths in samples."""
    shapes = np.empty((5, qt), np.float32)
    shapes[:4, :qrs] = _qrs_shapes(qrs)
    shapes[4, :qrs] = 0
    shapes[:3, qrs:] = 0
    shapes[3:, qrs:] = _st_t_shapes(qt - qrs)
    return shapes


@cache
def _qrs_shapes(length: int) -> np.ndarray:
    shapes = np.zeros((4, length), np.float32)
    for row, (start, end, power) in enumerate([(0, 0.3, 1.0), (0.1, 0.74, 2.0), (0.44, 1, 1.3)]):
        first, last = round(start * length), round(end * length)
        shapes[row, first:last] = _arch(last - first, power)
    shapes[3] = np.interp(np.arange(length), [0.75 * length, length], [0, 1])
    return shapes


@cache
def _st_t_shapes(length: int) -> np.ndarray:
    width = min(length - _LEVEL_ST_SAMPLES, 120)
    progress = (np.arange(length) - (length - width) + 0.5).clip(0) / width
    # The T wave ends steeply, so that a tangent and a threshold find the same end. A short one is low, unlike a QRS.
    return np.array([1 - progress**2, np.sin(np.pi * progress**1.5) ** 1.2 * min(1, width / 95)], np.float32)


@cache
def _ectopic_shape() -> np.ndarray:
    length = ECTOPIC_QRS_MS // _MS_PER_SAMPLE
    progress = (np.arange(length) + 0.5) / length
    return np.concatenate([np.sin(np.pi * progress**0.75) ** 1.6, np.zeros(10), -0.2 * _arch(125, 1.5)])


@cache
def _arch(length: int, power: float) -> np.ndarray:
    return np.sin(np.pi * (np.arange(length) + 0.5) / length) ** power


@cache
def _plateau(length: int) -> np.ndarray:
    return np.interp(np.arange(length), [0, 15, length - 15, length], [0, 1, 1, 0])
