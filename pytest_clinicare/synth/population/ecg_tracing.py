"""Decides what one ECG truly shows: its beats, its intervals, the size of each wave, and its faults."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from .files import random_stream
from .person import Exam, Person, Rhythm, State
from .physiology import state_at

Conduction = Literal["normal", "left_block", "right_block", "paced"]
LeadFault = Literal["flat", "missing", "gap"]
ECTOPIC_QRS_MS = 170
# No complex begins outside these times, so that every detector can see each one whole.
FIRST_BEAT_MS, LAST_BEAT_MS = 320, 9500
# After a complex there is always room for a level ST segment, a T wave, and a level stretch before the next one.
SHORTEST_ST_T_MS, SHORTEST_REST_MS = 170, 50

# The early, middle and late parts of the QRS complex, and the T wave, in mV in V1 to V6.
_CHEST_WAVES: dict[Conduction, list[list[float]]] = {
    "normal": [
        [0.18, 0.3, 0.2, 0.02, -0.08, -0.1],
        [-0.7, -0.5, 0.4, 1.1, 1.3, 1.05],
        [-0.5, -1.1, -0.95, -0.55, -0.25, -0.12],
        [0.06, 0.34, 0.36, 0.3, 0.24, 0.18],
    ],
    "left_block": [
        [-0.3, -0.35, -0.2, 0.1, 0.25, 0.25],
        [-1.5, -1.8, -0.8, -0.2, 0.95, 0.5],
        [-0.45, -0.8, -1.3, -0.7, 0.3, 1.0],
        [0.3, 0.4, 0.34, 0.16, -0.16, -0.22],
    ],
    "right_block": [
        [0.3, 0.35, 0.2, 0.02, -0.08, -0.1],
        [-0.55, -0.6, 0.5, 1.05, 1.2, 1.0],
        [0.95, 0.65, -0.3, -0.45, -0.45, -0.35],
        [-0.2, -0.16, 0.16, 0.26, 0.24, 0.2],
    ],
    "paced": [
        [-0.15, -0.2, -0.2, -0.15, -0.15, -0.1],
        [-1.0, -1.4, -1.5, -1.3, -1.0, -0.7],
        [-0.7, -1.0, -1.1, -0.9, -0.7, -0.5],
        [0.22, 0.32, 0.34, 0.3, 0.24, 0.16],
    ],
}
# In I, II and V1 to V6.
_INFARCT_ST = {"anterior": [0.2, -0.1, 0.5, 1, 1, 0.7, 0.3, 0.1], "inferior": [-0.25, 0.75, 0, -0.4, -0.3, 0, 0.1, 0.2]}
_ISCHEMIC_ST = [-0.4, -0.5, 0.2, 0, -0.4, -0.8, -1, -0.8]
_NORMAL_ST = [0.1, 0.2, 0.5, 1, 0.9, 0.5, 0.2, 0.1]


class Beat(NamedTuple):
    onset_ms: int
    kind: Literal["usual", "atrial", "ventricular"]
    """The last two are premature."""


@dataclass(frozen=True)
class Tracing:
    """The truth of one ECG. Every time is an even number of milliseconds, which is a whole number of samples."""

    exam: Exam
    rhythm: Rhythm
    conduction: Conduction
    beats: list[Beat]
    pr_ms: int
    qrs_ms: int
    qt_ms: int
    axes: tuple[float, float, float]
    """Of the P wave, the QRS complex and the T wave, in degrees."""
    waves: np.ndarray
    """In mV. The rows are P, early, middle and late QRS, ST, T and ectopic QRS. The columns are I, II and V1 to V6."""
    voltage: float
    """How large the waves are, as a multiple of the usual."""
    infarct: str | None
    arms_reversed: bool
    lead_fault: tuple[str, LeadFault] | None

    @property
    def mean_rr_ms(self) -> float:
        return (self.beats[-1].onset_ms - self.beats[0].onset_ms) / (len(self.beats) - 1)


class _Traits(NamedTuple):
    """What stays the same in all of a patient's ECGs."""

    voltage: float
    lead_scales: np.ndarray
    block: Conduction
    ectopy: float
    territory: str


def plan_tracings(person: Person, seed: int) -> list[Tracing]:
    """Return the truth of each of a patient's ECGs, in the order of time."""
    rng = random_stream(seed, "ecg", person.subject_id)
    body_mass_index = person.weight_kg / (person.height_cm / 100) ** 2
    is_muffled = rng.random() < (0.14 if "copd" in person.onsets else 0.04)
    traits = _Traits(
        voltage=rng.lognormal(0.12, 0.16) * (27 / body_mass_index) ** 0.3 * (0.35 if is_muffled else 1),
        lead_scales=rng.uniform(0.8, 1.2, 6),
        block="left_block" if rng.random() < (0.7 if "heart_failure" in person.onsets else 0.35) else "right_block",
        ectopy=0.6 if rng.random() < 0.12 else 0.05,
        territory="anterior" if rng.random() < 0.5 else "inferior",
    )
    return [_plan_tracing(exam, state_at(person, exam.at), traits, rng) for exam in person.ecgs]


def _plan_tracing(exam: Exam, state: State, traits: _Traits, rng: np.random.Generator) -> Tracing:
    conduction: Conduction = "paced" if state.rhythm == "paced" else traits.block if state.qrs_ms >= 120 else "normal"
    qrs = _even(_clip(state.qrs_ms, 140 if conduction == "paced" else 72, 180))
    shortest_rr = qrs + SHORTEST_ST_T_MS + SHORTEST_REST_MS
    rr = _clip(60_000 / state.heart_rate * rng.normal(1, 0.025), shortest_rr + 10, 1600)
    qt = _even(_clip(state.qtc_ms * (rr / 1000) ** (1 / 3), qrs + SHORTEST_ST_T_MS, rr - SHORTEST_REST_MS))
    if state.rhythm == "sinus" and rr >= 600:
        # The next P wave must not hide the end of the T wave.
        qt = min(qt, _even(rr - 160))
    lowest, highest = {"normal": (-70, 105), "paced": (-70, -55)}.get(conduction, (-45, 60))
    qrs_axis = _clip(state.qrs_axis + rng.normal(0, 4), lowest, highest)
    is_discordant = conduction in ("left_block", "paced")
    t_axis = qrs_axis + rng.normal(165, 12) if is_discordant else 30 + 0.3 * qrs_axis + rng.normal(0, 14)
    axes = (rng.normal(52, 12), qrs_axis, t_axis)
    st, infarct = _st_levels(exam, state, traits, rng)
    voltage = traits.voltage * state.wall_thickness_cm**1.4 * (1 - 0.25 * state.effusion) * rng.normal(1, 0.04)
    voltage = _clip(voltage, 0.36, 2.1)
    return Tracing(
        exam=exam,
        rhythm=state.rhythm,
        conduction=conduction,
        beats=_plan_beats(state, rr, shortest_rr, traits.ectopy, rng),
        pr_ms=_even(max(120, min(state.pr_ms, rr - qt - 40))),
        qrs_ms=qrs,
        qt_ms=qt,
        axes=axes,
        waves=_wave_sizes(voltage, traits, conduction, axes, st, rng),
        voltage=voltage,
        infarct=infarct,
        arms_reversed=conduction == "normal" and -40 < qrs_axis < 35 and rng.random() < 0.06,
        lead_fault=_lead_fault(rng),
    )


def _plan_beats(state: State, rr: float, shortest_rr: int, ectopy: float, rng: np.random.Generator) -> list[Beat]:
    count = int(10_000 / rr * 1.5) + 3
    intervals = np.maximum(_intervals(state, rr, count, rng), shortest_rr)
    onsets = rng.uniform(FIRST_BEAT_MS, max(rr, FIRST_BEAT_MS + 60)) + np.cumsum(intervals) - intervals[0]
    beats = [Beat(_even(onset), "usual") for onset in onsets.tolist() if onset <= LAST_BEAT_MS]
    if state.rhythm not in ("sinus", "paced") or rr < 560 or len(beats) < 8:
        return beats
    # The first and last beats stay as they are, and no two premature beats are neighbors.
    places = rng.permutation(range(2, len(beats) - 1, 3)).tolist()
    has_ectopy = rng.random() < ectopy * (1.8 if state.ejection_fraction < 40 else 1)
    for place in places[: rng.integers(1, 5) if has_ectopy else 0]:
        coupling = max(rr * rng.uniform(0.58, 0.7), shortest_rr, 380)
        beats[place] = Beat(beats[place - 1].onset_ms + _even(coupling), "ventricular")
    if state.rhythm == "sinus" and beats[places[-1]].kind == "usual" and rng.random() < 0.09:
        place = places[-1]
        beats[place] = Beat(beats[place - 1].onset_ms + _even(max(rr * 0.72, shortest_rr + 60)), "atrial")
    return beats


def _intervals(state: State, rr: float, count: int, rng: np.random.Generator) -> np.ndarray:
    if state.rhythm == "paced":
        return np.full(count, rr)
    if state.rhythm == "flutter":
        has_variable_block = rr > 520 and rng.random() < 0.4
        return rr + 200 * rng.integers(-1, 2, count) * has_variable_block + rng.normal(0, 2, count)
    if state.rhythm == "fibrillation":
        intervals = rr * rng.lognormal(-0.02, 0.21, count).clip(0.6, 1.6)
    else:
        depth = rng.lognormal(-3.7, 0.5) * (1 - 0.7 * state.severity) * min(1, rr / 900) ** 2
        breaths = np.arange(count) * rr / 60_000 * state.respiratory_rate + rng.random()
        intervals = rr * (1 + min(depth, 0.07) * np.sin(2 * np.pi * breaths) + rng.normal(0, 0.004, count))
    if rr > 700 and rng.random() < (0.08 if state.rhythm == "fibrillation" else 0.025):
        intervals[rng.integers(2, 4)] = rng.uniform(2100, 3200)
    return intervals


def _st_levels(exam: Exam, state: State, traits: _Traits, rng: np.random.Generator) -> tuple[np.ndarray, str | None]:
    levels = np.multiply(_NORMAL_ST, rng.uniform(0, 0.06))
    admission = exam.admission
    if admission and admission.illness == "myocardial_infarction":
        acuity = math.exp(-abs((exam.at - admission.arrival).total_seconds()) / (60 * 3600))
        if admission.hadm_id % 5 < 3:
            size = acuity * rng.uniform(0.2, 0.45)
            return levels + np.multiply(_INFARCT_ST[traits.territory], size), traits.territory if size > 0.15 else None
        return levels + np.multiply(_ISCHEMIC_ST, acuity * rng.uniform(0.12, 0.28)), None
    strain = 0.3 * max(0, state.wall_thickness_cm - 1.15) + 0.25 * max(0, state.severity - 0.5)
    return levels + np.multiply(_ISCHEMIC_ST, strain * rng.uniform(0.5, 1.5)), None


def _wave_sizes(
    voltage: float,
    traits: _Traits,
    conduction: Conduction,
    axes: tuple[float, float, float],
    st: np.ndarray,
    rng: np.random.Generator,
) -> np.ndarray:
    p_axis, qrs_axis, t_axis = axes
    # The late part points away from the side on which a normal complex could pass for one with the arms reversed.
    late = {"normal": (0.32, qrs_axis + (215 if qrs_axis > 30 else 145)), "right_block": (0.24, 170)}
    early, middle, last, t_wave = _CHEST_WAVES[conduction]
    waves = np.array(
        [
            [*_limb_leads(0.13, p_axis), 0.06, 0.06, 0.06, 0.06, 0.06, 0.05],
            [*_limb_leads(0.08, qrs_axis + (180 if conduction in late else 0)), *early],
            [*_limb_leads(1.0, qrs_axis), *middle],
            [*_limb_leads(*late.get(conduction, (0.65, qrs_axis - 35))), *last],
            st,
            [*_limb_leads(0.24, t_axis), *t_wave],
            [*_limb_leads(1.5, qrs_axis + rng.uniform(130, 200)), 1.7, 1.9, 1.5, 0.7, -0.9, -1.2],
        ]
    )
    waves[[1, 2, 3, 5, 6]] *= voltage
    waves[0] *= min(voltage, 1)
    waves[[1, 2, 3, 5], 2:] *= traits.lead_scales * rng.normal(1, 0.04, 6)
    return waves


def _limb_leads(size: float, axis: float) -> tuple[float, float]:
    """Return what leads I and II show of a vector in the frontal plane."""
    return size * math.cos(math.radians(axis)), size * math.cos(math.radians(axis - 60))


def _lead_fault(rng: np.random.Generator) -> tuple[str, LeadFault] | None:
    if rng.random() >= 0.05:
        return None
    faults: tuple[LeadFault, ...] = ("flat", "missing", "gap")
    return ("II", "V1", "V2", "V3", "V5", "V6")[rng.integers(6)], faults[rng.integers(3)]


def _even(milliseconds: float) -> int:
    return 2 * round(milliseconds / 2)


def _clip(value: float, lowest: float, highest: float) -> float:
    return max(lowest, min(value, highest))
