"""Computes ten seconds of twelve leads from a description of the heart's rhythm and waves."""

from __future__ import annotations

import functools
import itertools
import math
import random
from typing import NamedTuple

STEP_MS = 5
SAMPLES = 10_000 // STEP_MS
LEADS = ("I", "II", "III", "aVR", "aVL", "aVF", "V1", "V2", "V3", "V4", "V5", "V6")
# The heights of P, Q, R, S and T, in mV.
_WAVES = {
    "I": (0.08, -0.05, 0.7, -0.1, 0.2),
    "II": (0.14, -0.06, 1.1, -0.15, 0.32),
    "V1": (0.07, 0, 0.2, -0.85, -0.07),
    "V2": (0.06, 0, 0.4, -1.1, 0.42),
    "V3": (0.06, 0, 0.7, -0.75, 0.42),
    "V4": (0.06, -0.04, 1.1, -0.45, 0.38),
    "V5": (0.06, -0.08, 1.15, -0.2, 0.31),
    "V6": (0.06, -0.08, 0.9, -0.08, 0.24),
}
_ST_LEVELS = {
    "level": {},
    "inferior": {"I": -0.05, "II": 0.17, "V2": -0.07, "V3": -0.04},
    "anterior": {"V1": 0.13, "V2": 0.32, "V3": 0.34, "V4": 0.2},
    "lateral": {"I": 0.18},
    "normal variant": {"V2": 0.11, "V3": 0.1, "V4": 0.03},
}
# Einthoven's and Goldberger's relations give the limb leads from I and II.
_LIMB = {"I": (1, 0), "II": (0, 1), "III": (-1, 1), "aVR": (-0.5, -0.5), "aVL": (1, -0.5), "aVF": (-0.5, 1)}
_ARMS_SWAPPED = {"II": "III", "III": "II", "aVR": "aVL", "aVL": "aVR"}
_CHEST_SWAPPED = {"V2": "V5", "V5": "V2"}
# How many ms each P wave of a repeating group adds to the PR interval. None is a P wave that is not conducted.
_CONDUCTION: dict[str, tuple[int | None, ...]] = {
    "Mobitz I": (0, 80, 125, 150, None),
    "Mobitz II": (0, 0, 0, 0, None, 0),
}
_FLUTTER = {"II": 0.18, "V1": -0.1}


class Heart(NamedTuple):
    """What a tracing truly shows. Intervals are in ms, and `rate` is that of the ventricles."""

    seed: int
    rate: int
    pr: int
    qrs: int
    qt: int
    rhythm: str = "sinus"
    """It is sinus, premature atrial, flutter, fibrillation, blocked fibrillation, Mobitz I, Mobitz II, 2:1 block or
    complete block."""
    st: str = "level"
    t_wave: str = "plain"
    """It is plain, notched or with U."""
    anterior_q: bool = False
    arms_swapped: bool = False
    chest_swapped: bool = False
    tremor: bool = False
    """Whether the right arm shakes, which spares lead III."""


@functools.lru_cache(maxsize=96)
def signal(heart: Heart, lead: str) -> list[float]:
    """Return the lead's voltage in mV at each step."""
    if lead not in _LIMB:
        return _recorded(heart, _CHEST_SWAPPED.get(lead, lead) if heart.chest_swapped else lead)
    one, two = _LIMB[_ARMS_SWAPPED.get(lead, lead) if heart.arms_swapped else lead]
    one *= -1 if heart.arms_swapped and lead == "I" else 1
    return [one * a + two * b for a, b in zip(_recorded(heart, "I"), _recorded(heart, "II"), strict=True)]


def _onsets(heart: Heart) -> tuple[list[float], list[float]]:
    """Return the times at which the P waves and the QRS complexes begin."""
    rng, cycle = random.Random(heart.seed), 60_000 / heart.rate
    beats = [rng.uniform(260, 420) - cycle]
    if group := _CONDUCTION.get(heart.rhythm):
        p_waves = [beats[0] + n * cycle * (len(group) - 1) / len(group) for n in range(20)]
        delays = zip(p_waves, itertools.cycle(group))
        return p_waves, [onset + heart.pr + delay for onset, delay in delays if delay is not None]
    while beats[-1] < 11_000:
        uneven = rng.uniform(*((0.7, 0.95), (0.95, 1.35))[rng.random() < 0.5])
        if heart.rhythm == "premature atrial":
            uneven = {3: 0.72, 4: 1.16, 6: 0.76, 7: 1.2, 10: 0.7, 11: 1.14}.get(len(beats), 1)
        is_uneven = heart.rhythm in ("fibrillation", "premature atrial")
        beats.append(beats[-1] + cycle * (uneven if is_uneven else rng.uniform(0.994, 1.006)))
    conducted = [beat - heart.pr for beat in beats]
    atrial = {
        "fibrillation": [],
        "blocked fibrillation": [],
        "flutter": [],
        "2:1 block": conducted + [each + cycle / 2 for each in conducted],
        "complete block": [conducted[1] + n * cycle / 2.27 for n in range(-1, 20)],
    }
    return atrial.get(heart.rhythm, conducted), beats


@functools.lru_cache(maxsize=64)
def _recorded(heart: Heart, lead: str) -> list[float]:
    rng = random.Random(f"{heart.seed}{lead}")
    phase, ripple = rng.uniform(0, 6), 0.0
    values, shaking, shake = [], random.Random(heart.seed), 0.0
    for n in range(SAMPLES):
        values.append(0.01 * math.sin(n / 170 + phase) + rng.uniform(-0.007, 0.007))
        if "fibrillation" in heart.rhythm:
            ripple += rng.uniform(0.02, 0.42)
            values[-1] += (0.07 if lead == "V1" else 0.025) * math.sin(ripple) * (1 + 0.5 * math.sin(n / 47))
        if heart.rhythm == "flutter":
            tooth = n * STEP_MS * heart.rate * 4 / 60_000 % 1
            values[-1] += _FLUTTER.get(lead, 0.02) * (0.5 - min(tooth / 0.7, (1 - tooth) / 0.3))
        if heart.tremor:
            shake += shaking.uniform(0.02, 0.5)
            values[-1] += (0.075 if lead in _LIMB else 0.012) * math.sin(shake) * (1 + 0.4 * math.sin(n / 61))
    p_wave = [_WAVES[lead][0] * _arch(t, 0, 95) for t in range(0, 100, STEP_MS)]
    for shape, onsets in zip((p_wave, _beat(heart, lead, rng.uniform(0.9, 1.1))), _onsets(heart), strict=True):
        for onset in onsets:
            for n, value in enumerate(shape, round(onset / STEP_MS)):
                if 0 <= n < SAMPLES:
                    values[n] += value
    return values


def _beat(heart: Heart, lead: str, size: float) -> list[float]:
    _, q, r, s, t_height = _WAVES[lead]
    # The last 10 ms of a T wave are too low to see, so it is drawn that much longer.
    qrs, qt, level = heart.qrs, heart.qt + 10, _ST_LEVELS[heart.st].get(lead, 0)
    has_q = heart.anterior_q and lead in ("V1", "V2", "V3")

    def at(t: float) -> float:
        x = t / qrs
        spikes = q * _spike(x, 0, 0.26) + r * _spike(x, 0.16, 0.66) + s * _spike(x, 0.5, 1)
        spikes = s * _spike(x, 0, 1) if has_q else spikes
        segment = level * min(max((x - 0.7) / 0.3, 0), 1) * min(max((qt - t) / 90, 0), 1)
        if heart.t_wave == "notched":
            wave = 0.75 * _arch(t, qt - 340, qt - 105) + 0.55 * _arch(t, qt - 175, qt)
        else:
            wave = _arch(t, qt - 230, qt, lean=1.5) + 0.3 * _arch(t, qt + 25, qt + 165) * (heart.t_wave == "with U")
        return size * spikes + segment + t_height * wave * (0.5 if has_q else 1)

    return [at(t) for t in range(0, qt + 170, STEP_MS)]


def _arch(t: float, start: float, end: float, lean: float = 1) -> float:
    return math.pow(math.sin(math.pi * ((t - start) / (end - start)) ** lean), 1.3) if start < t < end else 0


def _spike(x: float, start: float, end: float) -> float:
    return max(0, 1 - abs(2 * (x - start) / (end - start) - 1))
