"""Draws the latent histories of a population, each from the first visit to death or the end of the record."""

from __future__ import annotations

import math
from datetime import datetime, timedelta

from .chance import DAY, HOUR, YEAR, Chance, Ids
from .history_admissions import chronic_risk, make_admission
from .history_baseline import make_baseline
from .history_drugs import make_drug_courses
from .history_exams import add_exams
from .person import Admission, Period, Person

_MOST_ADMISSIONS = 18


def make_people(seed: int, count: int) -> list[Person]:
    """Return `count` patients. A smaller population of the same seed is the start of a larger one."""
    chance, ids = Chance.named(seed, "history"), Ids(seed)
    return [_make_person(chance, ids) for _ in range(count)]


def _make_person(chance: Chance, ids: Ids) -> Person:
    start = datetime(2110, 1, 3) + chance.days(0, 88 * 365)
    record = Period(start, start + chance.days(500, 7.8 * 365))
    person = make_baseline(chance, ids.new("subject"), record)
    if chance.happens_at_odds(2.8 + 0.5 * chronic_risk(person, start)):
        _add_admissions(chance, ids, person, record)
    else:
        person.death = _death_at_home(chance, person, start + 30 * DAY, None)
    if person.death:
        person.anchor_year = min(person.anchor_year, person.death.year)
        person.onsets = {condition: at for condition, at in person.onsets.items() if at < person.death}
    add_exams(chance, ids, person, record)
    return person


def _add_admissions(chance: Chance, ids: Ids, person: Person, record: Period) -> None:
    """Add admissions until the patient dies or the record ends, and set the time of death."""
    arrival = chance.between(record.start + 5 * DAY, record.end, 0, 0.45)
    is_planned = chance.happens(0.12)
    while True:
        if is_planned:
            arrival = chance.time_of_day(arrival + DAY, 6, 11)
        admission = make_admission(chance, ids, person, arrival, is_planned)
        person.admissions.append(admission)
        _add_acute_arrhythmia(chance, person, admission)
        admission.drugs = make_drug_courses(chance, person, admission)
        end = admission.period.end
        if admission.died:
            person.death = end
            return
        death = _death_at_home(chance, person, end, admission)
        gap, is_planned = _next_admission(chance, person, admission)
        arrival = end + gap
        is_past_record = arrival > record.end and (gap > 35 * DAY or arrival > record.end + 35 * DAY)
        if is_past_record or (death and death < arrival + 2 * DAY) or len(person.admissions) == _MOST_ADMISSIONS:
            person.death = death
            return


def _add_acute_arrhythmia(chance: Chance, person: Person, admission: Admission) -> None:
    start, end = admission.period.start, admission.period.end
    if admission.illness == "atrial_fibrillation":
        onset = max(person.onsets["atrial_fibrillation"], admission.arrival - chance.hours(2, 48))
        person.arrhythmia.append(Period(onset, chance.between(start, end, 0.3, 0.9)))
    elif admission.icu_stays and chance.happens(0.3 if person.has("atrial_fibrillation", start) else 0.06):
        onset = chance.between(admission.icu_stays[0].period.start, admission.peak)
        person.arrhythmia.append(Period(onset, onset + chance.hours(8, 90)))
        person.onsets["atrial_fibrillation"] = min(onset, person.onsets.get("atrial_fibrillation", onset))


def _death_at_home(chance: Chance, person: Person, since: datetime, last: Admission | None) -> datetime | None:
    """Return when the patient would die if never admitted again, or None if that is over eight years away."""
    risk = 1.15 * chronic_risk(person, since)
    if last:
        risk += 1.5 * (last.severity - 0.45)
        if chance.happens_at_odds(-3.9 + risk):
            return since + chance.days(1.5, 31)
        if chance.happens_at_odds(-2.5 + risk):
            return since + (31 + round(345 * math.pow(chance.random(), 1.4))) * DAY + chance.hours(0, 24)
    years = chance.expovariate(0.04 * math.exp(0.8 * risk))
    return since + chance.days(20, 21) + round(years * 365) * DAY if years < 8 else None


def _next_admission(chance: Chance, person: Person, last: Admission) -> tuple[timedelta, bool]:
    """Return the time from a discharge to the next arrival, and whether that admission is planned."""
    risk = chronic_risk(person, last.period.end)
    log_odds = (
        -2.5
        + 0.85 * risk
        + 1.8 * (last.severity - 0.45)
        + 0.5 * (last.illness == "heart_failure")
        + 0.6 * person.lives_alone
        + 0.13 * min(len(person.admissions) - 1, 5)
    )
    if chance.happens_at_odds(log_odds):
        early = {chance.hours(2, 20): 8, DAY + chance.hours(0, 648 * chance.random() ** 0.5): 78}
        return chance.weighted({**early, 30 * DAY + chance.hours(-40, 36): 14}), False
    if chance.happens(0.04):
        return chance.days(3, 32), True
    wait = chance.expovariate(0.31 * math.exp(0.45 * risk + 0.17 * min(len(person.admissions), 8)))
    return 30 * DAY + round(min(wait, 20) * (YEAR / HOUR)) * HOUR + chance.hours(0, 1), chance.happens(0.11)
