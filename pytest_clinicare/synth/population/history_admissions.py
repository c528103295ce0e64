"""Draws one admission: the illness, the stays in the ICU with their organ support, and the outcome."""

from __future__ import annotations

from datetime import datetime, timedelta
from typing import Literal

from .chance import DAY, HOUR, MINUTE, Chance, Ids, clamp, logistic
from .person import Admission, Curve, IcuStay, Illness, Insult, Period, Person

_ILLNESSES: dict[Illness, tuple[float, Insult]] = {
    "heart_failure": (-0.2, Insult(congestion=0.62, effusion=0.45, shock=0.35, ischemia=0.1)),
    "atrial_fibrillation": (-0.9, Insult(congestion=0.15, effusion=0.1, shock=0.3)),
    "myocardial_infarction": (-0.1, Insult(congestion=0.22, effusion=0.1, shock=0.5, ischemia=0.8)),
    "sepsis": (0.6, Insult(congestion=0.16, effusion=0.18, consolidation=0.2, infection=0.75, shock=0.9)),
    "pneumonia": (-0.1, Insult(congestion=0.12, effusion=0.25, consolidation=0.68, infection=0.6, shock=0.45)),
    "copd": (-0.5, Insult(congestion=0.06, consolidation=0.15, infection=0.2, shock=0.2)),
    "gi_bleed": (-0.3, Insult(congestion=0.06, shock=0.7, bleeding=0.8)),
    "stroke": (-0.2, Insult(congestion=0.06, consolidation=0.1, shock=0.15)),
    "surgery": (-0.5, Insult(congestion=0.14, effusion=0.25, infection=0.15, shock=0.45, bleeding=0.4)),
    "chest_pain": (-2.2, Insult(congestion=0.03, shock=0.1, ischemia=0.08)),
}
"""The log odds of each illness's usual severity, and its usual insult."""
_MEDICAL_UNITS = ("Medical Intensive Care Unit (MICU)", "Medical/Surgical Intensive Care Unit (MICU/SICU)")
_CARDIAC_UNITS = ("Coronary Care Unit (CCU)", "Coronary Care Unit (CCU)", "Medical Intensive Care Unit (MICU)")
_UNITS: dict[Illness, tuple[str, ...]] = {
    "heart_failure": _CARDIAC_UNITS,
    "atrial_fibrillation": _CARDIAC_UNITS,
    "myocardial_infarction": ("Coronary Care Unit (CCU)", "Cardiac Vascular Intensive Care Unit (CVICU)"),
    "surgery": ("Cardiac Vascular Intensive Care Unit (CVICU)", "Surgical Intensive Care Unit (SICU)"),
    "stroke": ("Neuro Surgical Intensive Care Unit (Neuro SICU)", "Surgical Intensive Care Unit (SICU)"),
}


def chronic_risk(person: Person, at: datetime) -> float:
    """Return the log odds that age, frailty and chronic disease add to a bad outcome. The mean is near 0."""
    return (
        0.5 * person.frailty
        + 0.022 * (person.age(at) - 70)
        + 0.03 * max(0.0, 55 - person.traits.ejection_fraction.at(at))
        + 0.011 * (person.traits.qrs_ms - 95)
        + 0.25 * person.has("heart_failure", at)
        + 0.4 * person.has("chronic_kidney_disease", at)
        + 0.2 * person.has("atrial_fibrillation", at)
        + 0.6 * person.has("cancer", at)
        + 0.3 * (person.smoking == "current")
        - 0.65
    )


def make_admission(chance: Chance, ids: Ids, person: Person, arrival: datetime, is_planned: bool) -> Admission:
    """Return an admission with no drugs yet."""
    illness: Illness = "surgery" if is_planned else _illness(chance, person, arrival)
    risk = chronic_risk(person, arrival)
    severity = logistic(_ILLNESSES[illness][0] + 0.25 * risk + chance.gauss(0, 0.85))
    insult = _insult(chance, person, arrival, illness, severity)
    kind = _kind(chance, severity, is_planned)
    by_ed = kind in ("emergency", "observation") and chance.happens(0.95)
    start = arrival + chance.hours(1.5, 9) if by_ed else arrival
    needs_icu = kind != "observation" and chance.happens_at_odds(-3.3 + 5.2 * severity + 0.9 * is_planned)
    died = kind != "observation" and chance.happens_at_odds(
        -6.25 + 4 * severity + 1.7 * insult.shock + 0.55 * risk + 1.1 * needs_icu - 0.8 * is_planned
    )
    admission = Admission(
        hadm_id=ids.new("admission"),
        period=Period(start, start),
        ed_arrival=arrival if by_ed else None,
        kind=kind,
        illness=illness,
        severity=severity,
        peak=start,
        kidney_injury=_kidney_injury(chance, person, arrival, severity),
        died=died,
        insult=insult,
    )
    end = _add_icu_stays(chance, ids, person, admission) if needs_icu else _end_on_ward(chance, admission, start)
    admission.period = Period(start, end)
    _add_courses(chance, admission)
    return admission


def _illness(chance: Chance, person: Person, at: datetime) -> Illness:
    weakness = max(0.0, 55 - person.traits.ejection_fraction.at(at))
    weights: dict[Illness, float] = {
        "heart_failure": (36 + weakness) * person.has("heart_failure", at),
        "atrial_fibrillation": 17 * person.has("atrial_fibrillation", at),
        "myocardial_infarction": 18 * person.has("coronary_disease", at),
        "sepsis": 12,
        "pneumonia": 10,
        "copd": 22 * person.has("copd", at),
        "gi_bleed": 6,
        "stroke": 4 + 3 * person.has("atrial_fibrillation", at),
        "surgery": 3,
        "chest_pain": 9,
    }
    return chance.weighted(weights)


def _kind(
    chance: Chance, severity: float, is_planned: bool
) -> Literal["emergency", "urgent", "elective", "observation"]:
    if is_planned:
        return "elective"
    if chance.happens_at_odds(1.5 - 10 * severity):
        return "observation"
    return "urgent" if chance.happens(0.15) else "emergency"


def _insult(chance: Chance, person: Person, at: datetime, illness: Illness, severity: float) -> Insult:
    usual = _ILLNESSES[illness][1]
    overload = 0.005 * max(0.0, 55 - person.traits.ejection_fraction.at(at)) + 0.07 * person.has("heart_failure", at)

    def vary(size: float, spread: float = 0.25) -> float:
        return min(1.0, chance.around(size * (0.65 + 0.7 * severity), spread))

    return Insult(
        congestion=vary(usual.congestion + overload * (0.4 if illness == "heart_failure" else 1), 0.35),
        effusion=vary(usual.effusion + 0.5 * overload, 0.45),
        consolidation=vary(usual.consolidation, 0.25 if illness == "pneumonia" else 0.6),
        infection=vary(usual.infection),
        shock=min(1.1, chance.around(usual.shock * severity * 1.15, 0.35)),
        bleeding=vary(usual.bleeding),
        ischemia=vary(usual.ischemia),
    )


def _kidney_injury(chance: Chance, person: Person, at: datetime, severity: float) -> float:
    if person.has("end_stage_kidney_disease", at + 365 * DAY):
        return 1.0
    if not chance.happens_at_odds(-3 + 4.4 * severity + 0.7 * person.has("chronic_kidney_disease", at)):
        return 1.0
    return 1 + min(3.8, chance.around(0.3 + 0.9 * severity, 0.65))


def _end_on_ward(chance: Chance, admission: Admission, since: datetime) -> datetime:
    """Return the time of death or discharge of a patient who came to the ward at `since`."""
    if admission.died:
        return since + 3 * HOUR + chance.hours_around(70, 0.8)
    median = 20 if admission.kind == "observation" else 45 + 80 * admission.severity
    end = chance.time_of_day(since + chance.hours_around(median, 0.5), 10, 19.5)
    return end if end > since + 5 * HOUR else end + DAY


def _add_icu_stays(chance: Chance, ids: Ids, person: Person, admission: Admission) -> datetime:
    """Add the stays, and return the end of the admission."""
    if admission.kind == "elective":
        at = admission.period.start + chance.hours(4, 10)
    else:
        at = admission.period.start + (chance.hours(0.3, 2) if chance.happens(0.72) else chance.hours(5, 70))
    count = chance.weighted({1: 78, 2: 18, 3: 4} if admission.died else {1: 89, 2: 9.5, 3: 1.5})
    dies_in_icu = admission.died and chance.happens(0.75)
    for number in range(1, count + 1):
        stay = _icu_stay(chance, ids, person, admission, at, is_fatal=dies_in_icu and number == count)
        admission.icu_stays.append(stay)
        at = stay.period.end + chance.hours(5, 90)
    left = admission.icu_stays[-1].period.end
    return left if dies_in_icu else _end_on_ward(chance, admission, left)


def _icu_stay(
    chance: Chance, ids: Ids, person: Person, admission: Admission, start: datetime, is_fatal: bool
) -> IcuStay:
    severity, insult = admission.severity, admission.insult
    invasive, noninvasive = _ventilation(chance, admission, start)
    end = start + 3 * HOUR + chance.hours_around(17 + 30 * severity, 0.6)
    if invasive or noninvasive:
        end = max(end, max(period.end for period in invasive + noninvasive) + chance.hours(3, 22))
    if is_fatal and chance.happens(0.23):
        end = start + chance.hours(2.5, 23.9)
    elif is_fatal and invasive and chance.happens(0.7):
        end = invasive[-1].end
    elif is_fatal:
        end += chance.hours(8, 40)
    stay = IcuStay(ids.new("stay"), chance.choice(_UNITS.get(admission.illness, _MEDICAL_UNITS)), Period(start, end))
    stay.invasive_ventilation = _cut_at(invasive, end)
    stay.noninvasive_ventilation = _cut_at(noninvasive, end)
    if chance.happens_at_odds(-2.8 + 4.2 * insult.shock + 0.7 * bool(invasive)):
        stay.vasopressors = _cut_at([_period(start + chance.hours_around(2, 1), chance.hours_around(18, 0.7))], end)
    if person.has("end_stage_kidney_disease", start) or (admission.kidney_injury > 2.8 and chance.happens(0.6)):
        stay.dialysis = _cut_at([_period(start + chance.hours(6, 40), chance.hours_around(14, 0.8))], end)
    return stay


def _ventilation(chance: Chance, admission: Admission, start: datetime) -> tuple[list[Period], list[Period]]:
    """Return the periods of invasive and of non-invasive ventilation of a stay that begins at `start`."""
    insult = admission.insult
    need = 2 * admission.severity + 0.7 * admission.died
    breathless = insult.congestion > 0.4 or admission.illness in ("copd", "pneumonia")
    invasive, noninvasive = [], []
    if chance.happens_at_odds(-3 + need + 2 * (admission.illness == "surgery")):
        delay = chance.weighted({0 * HOUR: 25, chance.hours(0.1, 1): 45, chance.hours(1, 5.9): 30})
        invasive.append(_period(start + delay, 2 * HOUR + chance.hours_around(20, 0.75)))
    elif chance.happens_at_odds(-4.1 + need + 3.1 * insult.congestion + 0.9 * insult.consolidation):
        delay = min(6 * HOUR + chance.hours_around(16, 0.8), 72 * HOUR)
        invasive.append(_period(start + delay, 2 * HOUR + chance.hours_around(22, 0.65)))
        if chance.happens(0.55 if breathless else 0.2):
            noninvasive.append(Period(chance.between(start, start + delay, 0.05, 0.7), start + delay))
    elif chance.happens(0.35 if breathless else 0.04):
        noninvasive.append(_period(start + chance.hours(0.2, 8), chance.hours(2, 18)))
    if invasive and chance.happens(0.13):
        invasive.append(_period(invasive[0].end + chance.hours(2, 40), 2 * HOUR + chance.hours_around(22, 0.6)))
    elif invasive and chance.happens(0.12):
        noninvasive.append(_period(invasive[0].end + chance.hours(0.1, 2), chance.hours(2, 10)))
    return invasive, noninvasive


def _period(start: datetime, length: timedelta) -> Period:
    return Period(start, start + length)


def _cut_at(periods: list[Period], end: datetime) -> list[Period]:
    return [Period(period.start, min(period.end, end)) for period in periods if period.start < end - 30 * MINUTE]


def _add_courses(chance: Chance, admission: Admission) -> None:
    """Set the peak, and the rise and fall of the illness and of the kidney injury."""
    arrival, start, end = admission.arrival, admission.period.start, admission.period.end
    stays = admission.icu_stays
    points = []
    if stays:
        first = stays[0]
        peak = chance.between(first.period.start, min(first.period.end, first.period.start + DAY), 0.1, 0.6)
        if first.invasive_ventilation:
            peak = max(peak, first.invasive_ventilation[0].start)
        points.append((first.period.start, chance.uniform(0.8, 0.97)))
        for stay in stays:
            if stay is not first:
                points.append((stay.period.start, chance.uniform(0.75, 0.95)))
            if stay.period.end < end:
                points.append((stay.period.end, chance.uniform(0.4, 0.6)))
    else:
        peak = chance.between(start, min(end, start + 2 * DAY), 0.3 if admission.kind == "elective" else 0.05, 0.5)
    on_arrival = 0.0 if admission.kind == "elective" else clamp(0.95 - (peak - arrival) / DAY * 0.12, 0.5, 1)
    at_end = chance.uniform(0.85, 1) if admission.died else chance.uniform(0.08, 0.3)
    onset, recovered = arrival - chance.hours(12, 72), end + 12 * DAY
    admission.peak = peak
    admission.course = Curve.through(
        [(onset, 0), (arrival, on_arrival), *points, (peak, 1), (end, at_end), (recovered, 0)]
    )
    kidney_peak = min(peak + chance.hours(8, 50), chance.between(peak, end, 0.5, 0.8))
    began_at_home = admission.kind != "elective" and chance.happens(0.35)
    admission.kidney_course = Curve.through(
        [
            (onset, 0),
            (arrival, chance.uniform(0.5, 0.95) if began_at_home else 0),
            (kidney_peak, 1),
            (end, at_end),
            (recovered, 0),
        ]
    )
