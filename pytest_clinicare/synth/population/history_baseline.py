"""Draws who a patient is: age, build, habits, chronic conditions, and the course of the heart over the years."""

from __future__ import annotations

import math
from dataclasses import replace
from datetime import datetime

from .chance import DAY, YEAR, Chance, clamp
from .person import Condition, Curve, Period, Person, Traits


def make_baseline(chance: Chance, subject_id: int, record: Period) -> Person:
    """Return a patient with no events yet."""
    age = chance.uniform(18.1, 50) if chance.happens(0.1) else chance.triangular(42, 98, 70)
    is_male = chance.happens(0.55)
    height = clamp(chance.gauss(176 if is_male else 162, 7), 145, 200)
    born = (record.start - round(age * 365.25) * DAY).replace(hour=0, minute=0)
    years_to_anchor = chance.weighted({0: 70, 1: 14, 2: 9, 3: 7})
    person = Person(
        subject_id=subject_id,
        sex="M" if is_male else "F",
        born=born,
        anchor_year=min(record.start.year + years_to_anchor, record.end.year, born.year + 99),
        death=None,
        height_cm=round(height, 1),
        weight_kg=round(clamp(chance.around(28, 0.18), 17.5, 48) * (height / 100) ** 2, 1),
        frailty=0.4 * (age - 66) / 16 + 0.92 * chance.gauss(0, 1),
        smoking=chance.weighted({"current": 20, "former": 38, "never": 42}),
        lives_alone=chance.happens(0.2 + 0.003 * age),
    )
    _add_conditions(chance, person, record)
    ejection_fraction = _ejection_fraction(chance, person, record)
    person.traits = replace(_traits(chance, person, record), ejection_fraction=ejection_fraction)
    _add_arrhythmia(chance, person, record)
    return person


def _onset(chance: Chance, record: Period, share_in_record: float) -> datetime:
    if chance.happens(share_in_record):
        return chance.between(record.start, record.end, 0.08, 0.7)
    return record.start - chance.days(60, 3000)


def _add_conditions(chance: Chance, person: Person, record: Period) -> None:
    onsets = person.onsets
    decades = (person.age(record.start) - 68) / 10
    smoked = person.smoking != "never"

    def add(condition: Condition, log_odds: float, share_in_record: float = 0.15) -> None:
        if chance.happens_at_odds(log_odds + 0.3 * person.frailty):
            onsets[condition] = _onset(chance, record, share_in_record)

    add("hypertension", 0.6 + 0.45 * decades)
    add("diabetes", -0.9 + 0.1 * decades + 0.025 * (person.weight_kg - 82))
    add("coronary_disease", -1.2 + 0.35 * decades + 0.5 * smoked + 0.5 * ("diabetes" in onsets))
    add("chronic_kidney_disease", -1.7 + 0.3 * decades + 0.7 * ("diabetes" in onsets), 0.25)
    if "chronic_kidney_disease" in onsets and chance.happens(0.16):
        onsets["end_stage_kidney_disease"] = onsets["chronic_kidney_disease"] + chance.days(365, 1200)
    add("copd", -3.3 + 0.2 * decades + 2.2 * smoked)
    add("cancer", -2.2 + 0.2 * decades + 0.3 * smoked, 0.4)
    add("aortic_stenosis", -2.6 + 0.6 * decades)
    add("heart_failure", -0.6 + 0.2 * decades + 0.9 * ("coronary_disease" in onsets), 0.25)
    add("pacemaker", -3.4 + 0.4 * decades + 0.8 * ("heart_failure" in onsets), 0.3)


def _ejection_fraction(chance: Chance, person: Person, record: Period) -> Curve:
    healthy = clamp(chance.gauss(61, 4.5), 50, 74)
    onset = person.onsets.get("heart_failure")
    is_weak = chance.happens(0.05 if onset is None else 0.74 if "coronary_disease" in person.onsets else 0.58)
    if not is_weak:
        return Curve.through([(record.start, healthy), (record.start + 8 * YEAR, healthy + chance.gauss(-2, 4))])
    low = clamp(chance.gauss(32 if onset else 43, 8.5 if onset else 5), 14, 50)
    onset = onset or _onset(chance, record, 0.3)
    change = chance.weighted({chance.uniform(12, 26): 28, chance.uniform(-16, -7): 27, chance.gauss(0, 2.5): 45})
    turn = max(onset, record.start) + chance.days(20, 300)
    return Curve.through(
        [
            (onset - chance.days(200, 700), healthy),
            (onset, low),
            (turn, low),
            (turn + chance.days(300, 1300), clamp(low + change, 12, 64)),
        ]
    )


def _traits(chance: Chance, person: Person, record: Period) -> Traits:
    onsets, is_male = person.onsets, person.sex == "M"
    decades = (person.age(record.start) - 68) / 10
    has_failure, has_hypertension = "heart_failure" in onsets, "hypertension" in onsets
    has_bundle_block = chance.happens_at_odds(-2.7 + 1.1 * has_failure + 0.2 * decades + 0.4 * person.frailty)
    wall = chance.gauss(0.88, 0.09) + 0.12 * has_hypertension + 0.22 * ("aortic_stenosis" in onsets)
    return Traits(
        lv_diameter_cm=clamp(chance.gauss(4.8 if is_male else 4.4, 0.35), 3.6, 5.8),
        cardiothoracic_ratio=chance.gauss(0.465, 0.038) + 0.006 * decades + 0.02 * has_failure,
        qrs_ms=clamp(chance.gauss(90 if is_male else 85, 8), 70, 112) + has_bundle_block * chance.uniform(32, 54),
        wall_thickness_cm=max(0.6, wall + 0.08 * has_failure),
        heart_rate=chance.gauss(70, 8.5),
        pr_ms=clamp(chance.around(160, 0.13) + 4 * decades, 118, 260),
        qtc_ms=chance.gauss(408 if is_male else 418, 15),
        qrs_axis=clamp(chance.gauss(35, 28) - 5 * decades - 30 * has_bundle_block, -55, 115),
        mean_pressure=chance.gauss(86, 6.5) + 6 * has_hypertension,
        creatinine=chance.around(0.98 if is_male else 0.78, 0.17),
        potassium=chance.gauss(4.15, 0.25),
        sodium=chance.gauss(139.5, 2),
        hemoglobin=chance.gauss(13.7 if is_male else 12.4, 1.1) - 0.5 * person.frailty - ("cancer" in onsets),
        white_cells=chance.around(7, 0.23),
        platelets=chance.around(230, 0.26),
        nt_probnp=chance.around(130, 0.65) * math.exp(0.25 * decades + 0.8 * has_failure + 0.2 * person.frailty),
        drug_sensitivity=chance.around(1, 0.4),
        has_flutter=chance.happens(0.09),
        phase=chance.uniform(0, 2 * math.pi),
    )


def _add_arrhythmia(chance: Chance, person: Person, record: Period) -> None:
    weakness = max(0.0, 58 - person.traits.ejection_fraction.at(record.start + YEAR))
    log_odds = -1.15 + 0.04 * (person.age(record.start) - 68) + 0.025 * weakness + 0.012 * (person.traits.pr_ms - 160)
    if not chance.happens_at_odds(log_odds + 0.5 * ("heart_failure" in person.onsets)):
        return
    at = person.onsets["atrial_fibrillation"] = _onset(chance, record, 0.68)
    permanent_from = at + chance.weighted({0 * DAY: 50, chance.days(200, 1500): 20, 100 * YEAR: 30})
    while at < min(permanent_from, record.end):
        episode = Period(at, at + chance.days(2, 50))
        if episode.end > record.start:
            person.arrhythmia.append(episode)
        at = episode.end + chance.days(20, 130)
    if permanent_from < record.end:
        person.arrhythmia.append(Period(permanent_from, datetime.max))
