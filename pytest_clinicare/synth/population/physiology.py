"""Computes a patient's true physiology at any moment from the latent history."""

from __future__ import annotations

from datetime import datetime
from math import exp, sin

from .chance import DAY, HOUR, YEAR, clamp
from .person import Admission, Condition, Drug, Person, Rhythm, State

QT_DRUGS: dict[Drug, tuple[float, float]] = {
    "amiodarone": (34, 120),
    "haloperidol": (20, 24),
    "ondansetron": (11, 12),
    "quetiapine": (14, 20),
    "levofloxacin": (15, 24),
    "azithromycin": (13, 48),
}
"""The usual rise of QTc in milliseconds, and the hours that it takes to fade by a factor of e after the last dose."""
_EPOCH = datetime(2100, 1, 1)


def state_at(person: Person, at: datetime) -> State:
    """Return the patient's state. It moves smoothly, except when the rhythm changes or a tube goes in or out."""
    usual = person.traits
    severity = congestion = effusion = consolidation = infection = shock = bleeding = ischemia = 0.0
    injury = drug_effect = 0.0
    intubated = False
    for admission in person.admissions:
        course = admission.course
        if not course.times[0] < at < course.times[-1]:
            continue
        share, insult = course.at(at), admission.insult
        decline = 0.4 * exp(-abs(admission.period.end - at) / HOUR / 5) if admission.died else 0.0
        severity = max(severity, min(1.0, share * admission.severity + decline))
        shock = max(shock, share * insult.shock + decline)
        congestion = max(congestion, share * insult.congestion)
        effusion = max(effusion, share * (2 - share) * insult.effusion)
        consolidation = max(consolidation, share * (2 - share) * insult.consolidation)
        infection = max(infection, share * insult.infection)
        bleeding = max(bleeding, share * (2 - share) * insult.bleeding)
        ischemia = max(ischemia, share * insult.ischemia)
        injury = max(injury, admission.kidney_course.at(at) * (admission.kidney_injury - 1))
        drug_effect += _drug_effect(admission, at)
        for stay in admission.icu_stays:
            for period in stay.invasive_ventilation:
                intubated = intubated or period.start <= at < period.end

    hours, phase = (at - _EPOCH) / HOUR, usual.phase
    fast, daily = sin(hours * 0.83 + phase), sin(hours * 0.2618 + 2 * phase)
    slow, slower, monthly = sin(hours * 0.071 + 3 * phase), sin(hours * 0.029 + 5 * phase), sin(hours * 0.0023 + phase)

    ejection_fraction = clamp(usual.ejection_fraction.at(at) - 5 * ischemia - 3 * shock + 1.5 * monthly, 10, 78)
    weakness = max(0.0, 58 - ejection_fraction)
    rhythm = _rhythm(person, at)
    is_irregular = rhythm in ("fibrillation", "flutter")
    heart_rate = usual.heart_rate + 0.15 * weakness + 16 * severity + 12 * infection + 12 * shock + 3 * fast + 3 * daily
    if is_irregular:
        heart_rate += 10 + 22 * severity
    elif rhythm == "paced":
        heart_rate = 70 + 12 * severity
    qrs_ms = 150 + 0.4 * weakness + 4 * slower if rhythm == "paced" else usual.qrs_ms + 0.5 * weakness + 2 * slower

    kidney_failure = _progress(person, "end_stage_kidney_disease", at)
    chronic = 1 + 0.8 * _progress(person, "chronic_kidney_disease", at) + 3.6 * kidney_failure
    creatinine = usual.creatinine * chronic * (1 + injury) * (1 + 0.025 * slower + 0.02 * monthly)
    uremia = min(creatinine - 1, 5)
    potassium = usual.potassium + 0.16 * uremia + 0.25 * min(injury, 3) - 0.3 * congestion + 0.25 * slow
    qtc_ms = usual.qtc_ms + 0.45 * (qrs_ms - 90) + 0.25 * weakness + 12 * severity + 14 * (4.2 - potassium) + 4 * daily
    copd = person.has("copd", at)
    return State(
        severity=severity,
        ejection_fraction=ejection_fraction,
        lv_diameter_cm=usual.lv_diameter_cm + 0.045 * weakness,
        wall_thickness_cm=usual.wall_thickness_cm,
        cardiothoracic_ratio=clamp(usual.cardiothoracic_ratio + 0.0019 * weakness + 0.025 * congestion, 0.36, 0.7),
        rhythm=rhythm,
        heart_rate=clamp(heart_rate, 42, 165),
        pr_ms=usual.pr_ms + 0.3 * weakness - 10 * severity + 4 * slow,
        qrs_ms=min(qrs_ms, 190),
        qtc_ms=min(qtc_ms + min(drug_effect, 55) * usual.drug_sensitivity, 600),
        qrs_axis=-70 + 8 * monthly if rhythm == "paced" else usual.qrs_axis - 0.7 * weakness + 5 * slower,
        mean_pressure=max(38, usual.mean_pressure - 0.15 * weakness - 8 * severity - 22 * shock - 3 * fast + 3 * slow),
        respiratory_rate=15 + 5 * severity + 6 * congestion + 5 * consolidation + 2 * copd + fast + 1.3 * slower,
        temperature_c=36.7 + 2 * infection + 0.2 * daily + 0.15 * slower,
        oxygen_saturation=min(100, 98 - 2 * severity - 4 * congestion - 4 * consolidation - 2.5 * copd + 0.8 * slow),
        edema=min(1.0, congestion + 0.003 * weakness),
        effusion=min(1.0, effusion + 0.003 * weakness),
        consolidation=min(1.0, consolidation),
        intubated=intubated,
        creatinine=creatinine,
        urea=(7 + 11 * min(creatinine, 7)) * (1 + 0.4 * congestion + 0.7 * bleeding + 0.3 * severity + 0.1 * slow),
        potassium=potassium,
        sodium=usual.sodium - 4 * congestion - 2 * severity - 0.04 * weakness + 1.5 * slower,
        bicarbonate=25.5 + 3 * copd - 7 * shock - 0.8 * uremia + 1.3 * slow,
        magnesium=2 + 0.06 * uremia + 0.12 * slower + 0.1 * monthly,
        hemoglobin=max(5.0, usual.hemoglobin - 0.4 * (chronic - 1) - 1.5 * severity - 4.5 * bleeding + 0.3 * monthly),
        white_cells=usual.white_cells * (1 + 1.2 * infection + 0.4 * severity + 0.08 * slow),
        platelets=usual.platelets * exp(-0.5 * shock - 0.15 * severity + 0.07 * slower),
        lactate=exp(0.3 * severity + 1.6 * shock + 0.15 * slow + 0.1 * monthly),
        troponin=0.005 * exp(6 * ischemia + 1.4 * severity + 0.02 * weakness + 0.25 * uremia),
        nt_probnp=min(
            70_000,
            usual.nt_probnp * exp(0.055 * weakness + 2 * congestion + 0.5 * is_irregular + 0.25 * uremia),
        ),
    )


def _progress(person: Person, condition: Condition, at: datetime) -> float:
    """Return how far a condition has developed, from 0 a year before its onset to 1 at its onset."""
    onset = person.onsets.get(condition)
    return 0.0 if onset is None else clamp(1 + (at - onset) / YEAR, 0, 1)


def _rhythm(person: Person, at: datetime) -> Rhythm:
    for episode in person.arrhythmia:
        if episode.start <= at < episode.end:
            return "flutter" if person.traits.has_flutter else "fibrillation"
    return "paced" if person.has("pacemaker", at) else "sinus"


def _drug_effect(admission: Admission, at: datetime) -> float:
    """Return the milliseconds that the doses given so far add to the QTc of a patient of usual sensitivity."""
    effect = 0.0
    for course in admission.drugs:
        if course.doses and course.doses[0] < at and course.drug in QT_DRUGS:
            rise, fading_hours = QT_DRUGS[course.drug]
            hours_fading = max(0.0, (at - course.doses[-1]) / HOUR - 6)
            effect += rise * (1 - exp((course.doses[0] - at) / HOUR / 1.2)) * exp(-hours_fading / fading_hours)
    return effect * min(1.0, (admission.course.times[-1] - at) / (5 * DAY)) if effect else 0.0
