"""Gives the cart's own reading of an ECG: its measurements and its statements, with their errors."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from .ecg_tracing import Tracing
from .ecg_waveform import LEADS, clean_complex
from .person import Rhythm

REPORT_LINES = 18
MEASUREMENTS = ("rr_interval", "p_onset", "p_end", "qrs_onset", "qrs_end", "t_end", "p_axis", "qrs_axis", "t_axis")
_NO_TIME, _NO_RR = 29999, 65535
_NO_AXIS = (29999, 32767, -32767, -32768)
_POOR_QUALITY = (
    "--- Warning: Data quality may affect interpretation ---",
    "*** Poor data quality, interpretation may be adversely affected ***",
)
_OTHER_NOTICES = (
    "--- Age not entered, assumed to be 50 years for interpretation ---",
    "--- Warning: Sex not entered, assumed to be male ---",
    "Pacemaker detection is off",
)
_ARM_REVERSAL = "--- Suspect arm lead reversal - only aVF, V1-V6 analyzed ---"
_HEDGED_FIBRILLATION = (
    "Probable atrial fibrillation",
    "Possible atrial fibrillation",
    "Irregular rhythm - cannot rule out atrial fibrillation",
)
_BLOCKS = {
    "left_block": ("Left bundle branch block", "Left bundle branch block", "LBBB"),
    "right_block": ("Right bundle branch block", "Right bundle branch block", "RBBB"),
}
_INCIDENTAL = (
    "Possible left atrial abnormality",
    "Poor R wave progression - probable normal variant",
    "Nonspecific T wave changes",
    "Possible old inferior infarct",
    "Cannot rule out old septal infarct",
)


def measure(tracing: Tracing, rng: np.random.Generator) -> dict[str, int]:
    """Return the cart's value for each of `MEASUREMENTS`. Times count from the start of its average beat."""
    errors = rng.standard_normal(8).tolist()
    chances = rng.random(8).tolist()
    rr = tracing.mean_rr_ms * (1 + 0.012 * errors[0])
    if chances[0] < 0.025 and rr > 640:
        rr /= 2
    has_p_wave = tracing.rhythm == "sinus" and chances[1] > 0.02
    qrs_onset = 40 + round(tracing.pr_ms + 4 * errors[1]) if has_p_wave else 200
    qt_error = 8 * errors[2] + (rng.uniform(50, 110) * (1 if errors[2] > -0.5 else -1) if chances[2] < 0.05 else 0)
    p_axis, qrs_axis, t_axis = (
        (round((180 - axis if tracing.arms_reversed else axis) + 4 * error) + 180) % 360 - 180
        for axis, error in zip(tracing.axes, errors[5:], strict=True)
    )
    no_axis = _NO_AXIS[rng.integers(len(_NO_AXIS))]
    values = {
        "rr_interval": round(rr) if chances[3] > 0.008 else _NO_RR,
        "p_onset": 40 if has_p_wave else _NO_TIME,
        "p_end": 40 + round(min(104, tracing.pr_ms - 44) + 5 * errors[3]) if has_p_wave else _NO_TIME,
        "qrs_onset": qrs_onset,
        "qrs_end": qrs_onset + round(tracing.qrs_ms + 4 * errors[4]),
        "t_end": qrs_onset + round(tracing.qt_ms + qt_error),
        "p_axis": p_axis if has_p_wave else no_axis,
        "qrs_axis": qrs_axis if chances[4] > 0.025 else no_axis,
        "t_axis": t_axis if chances[5] > 0.025 else no_axis,
    }
    if chances[6] < 0.16:
        values["p_end"] = _NO_TIME
    if chances[7] < 0.025:
        values.update(t_end=_NO_TIME, t_axis=no_axis)
    if chances[7] < 0.008:
        values["qrs_end"] = _NO_TIME
    elif chances[7] > 0.992:
        values.update(qrs_onset=_NO_TIME, qrs_end=_NO_TIME, t_end=_NO_TIME)
    return values


def report(
    tracing: Tracing, previous: Rhythm | None, values: dict[str, int], rng: np.random.Generator
) -> list[str | None]:
    """Return the cart's `REPORT_LINES` lines of statements, of which most are empty. `previous` is the last rhythm."""
    rr = tracing.mean_rr_ms if values["rr_interval"] == _NO_RR else values["rr_interval"]
    rhythm = _rhythm_statement(tracing, 60_000 / rr, rng)
    findings = _findings(tracing, values, rr, rng)
    is_plain = rhythm in ("Sinus rhythm", "Normal sinus rhythm")
    summary = (
        "Abnormal ECG" if findings or tracing.rhythm != "sinus" else "Normal ECG" if is_plain else "Borderline ECG"
    )
    statements = [*_notices(tracing, rng), rhythm, *findings, summary, *_comparison(tracing, previous, rhythm, rng)]
    is_capitals = rng.random() < 0.08
    lines: list[str | None] = []
    for statement in statements:
        punctuated = statement + ("." if statement[-1].isalpha() and rng.random() < 0.25 else "")
        lines.append(punctuated.upper() if is_capitals else punctuated)
        if rng.random() < 0.15:
            lines.append(None)
    if len(lines) > REPORT_LINES:
        lines = [line for line in lines if line]
    return lines + [None] * (REPORT_LINES - len(lines))


def _pick(options: Sequence[str], rng: np.random.Generator) -> str:
    return options[int(rng.random() * len(options))]


def _notices(tracing: Tracing, rng: np.random.Generator) -> list[str]:
    notices = []
    if rng.random() < (0.5 if tracing.lead_fault else 0.03):
        notices.append(_pick(_POOR_QUALITY, rng))
    if rng.random() < (0.5 if tracing.arms_reversed else 0.004):
        notices.append(_ARM_REVERSAL)
    if rng.random() < 0.05:
        notices.append(_pick(_OTHER_NOTICES, rng))
    return notices


def _rhythm_statement(tracing: Tracing, rate: float, rng: np.random.Generator) -> str:
    """Return the statement of rhythm. It is sometimes wrong, but it never calls another rhythm sinus."""
    chance = rng.random()
    if chance < {"sinus": 0.01, "paced": 0.15}.get(tracing.rhythm, 0.04):
        return "Undetermined rhythm"
    if tracing.rhythm == "paced":
        return _pick(("Ventricular pacing", "Ventricular-paced rhythm", "Pacemaker rhythm - no further analysis"), rng)
    if tracing.rhythm == "flutter":
        return "Possible atrial flutter" if chance > 0.6 else "Atrial flutter"
    if tracing.rhythm == "fibrillation":
        if chance > 0.8:
            return _pick(_HEDGED_FIBRILLATION, rng)
        if chance > 0.68:
            return _pick(("A-fib", "Atrial fib"), rng)
        return "Atrial fibrillation" + (" with rapid ventricular response" if rate > 100 else "")
    kinds = {beat.kind for beat in tracing.beats}
    if "atrial" in kinds and chance > 0.85:
        return _pick(_HEDGED_FIBRILLATION, rng)
    if chance > 0.98:
        return "Probable sinus rhythm"
    name = "Sinus tachycardia" if rate > 100 else "Sinus bradycardia" if rate < 60 else "Sinus rhythm"
    if name != "Sinus rhythm":
        return name
    if len(kinds) > 1 and chance < 0.6:
        return name + (" with PVC(s)" if "ventricular" in kinds else " with possible PAC(s)")
    return "Normal sinus rhythm" if chance > 0.8 else name


def _findings(tracing: Tracing, values: dict[str, int], rr: float, rng: np.random.Generator) -> list[str]:
    if tracing.conduction == "paced":
        return []
    beat = clean_complex(tracing)
    highest, lowest = beat.max(axis=0).tolist(), beat.min(axis=0).tolist()
    sokolow = max(highest[-2:]) - lowest[LEADS.index("V1")]
    limb_voltage = max(high - low for high, low in zip(highest[:6], lowest[:6], strict=True))
    pr, qt = values["qrs_onset"] - values["p_onset"], values["t_end"] - values["qrs_onset"]
    applies = {
        "First degree A-V block": 205 < pr < 500,
        "Left axis deviation": -120 < values["qrs_axis"] < -30,
        "Right axis deviation": 95 < values["qrs_axis"] <= 180,
        _pick(("Incomplete right bundle branch block", "Incomplete LBBB"), rng): 104 <= tracing.qrs_ms < 118,
        "Left ventricular hypertrophy by voltage": sokolow * rng.normal(1, 0.12) > 3.6,
        "Low QRS voltages in limb leads": limb_voltage * rng.normal(1, 0.15) < 0.48,
        "Prolonged QT interval": 485 < qt / (rr / 1000) ** 0.5 < 1000,
        f"ST elevation, consider acute {tracing.infarct} infarct": bool(tracing.infarct) and rng.random() < 0.75,
        "Lateral ST depression, consider ischemia": beat[-1, -2] + rng.normal(0, 0.025) < -0.09,
        _pick(_INCIDENTAL[tracing.rhythm != "sinus" :], rng): rng.random() < 0.25,
    }
    block = [_pick(_BLOCKS[tracing.conduction], rng)] if tracing.conduction in _BLOCKS else []
    return block + [statement for statement, is_true in applies.items() if is_true]


def _comparison(tracing: Tracing, previous: Rhythm | None, rhythm: str, rng: np.random.Generator) -> list[str]:
    change = (previous, tracing.rhythm)
    if change == ("fibrillation", "sinus") and rhythm.startswith(("Sinus", "Normal")):
        news = _pick(("Sinus rhythm has replaced atrial fibrillation", "Atrial fibrillation is no longer present"), rng)
    elif change == ("sinus", "fibrillation") and rhythm.startswith("A"):
        news = "Atrial fibrillation has replaced sinus rhythm"
    elif previous == tracing.rhythm and rng.random() < 0.2:
        news = "No change in rhythm was found"
    else:
        return []
    return ["When compared with the previous ECG,", news]
