"""Schedules a patient's clinic visits, ECGs, chest X-rays and echocardiograms."""

from __future__ import annotations

from dataclasses import dataclass, field
from datetime import datetime, timedelta

from .chance import DAY, HOUR, MINUTE, Chance, Ids
from .person import Admission, Exam, Period, Person
from .physiology import QT_DRUGS

_CARDIAC = ("heart_failure", "atrial_fibrillation", "myocardial_infarction", "chest_pain")
_BREATHLESS = ("heart_failure", "pneumonia", "copd", "sepsis")


@dataclass
class _Times:
    ecgs: list[datetime] = field(default_factory=list)
    xrays: list[datetime] = field(default_factory=list)
    echos: list[datetime] = field(default_factory=list)


def add_exams(chance: Chance, ids: Ids, person: Person, record: Period) -> None:
    """Add the visits and the exams, of which none is after the patient's death."""
    times = _Times()
    _plan_clinic(chance, person, record, times)
    # Exams cluster in some patients, so that a small population still has enough that link up.
    intensity = chance.weighted({0.35: 35, 1.0: 35, 1.5: 30}) / max(1, len(person.admissions) / 3) ** 0.5
    for admission in person.admissions:
        planned = _Times()
        _plan_admission(chance, admission, intensity, planned)
        _plan_icu(chance, admission, planned)
        _plan_qt_checks(chance, admission, intensity, planned)
        stay = Period(admission.arrival, admission.period.end)
        times.ecgs += [at for at in planned.ecgs if at in stay]
        times.xrays += [at for at in planned.xrays if at in stay]
        times.echos += [at for at in planned.echos if at in stay]
    times.ecgs += [at for at in times.ecgs if chance.happens(0.012)]
    person.ecgs = _exams(ids, "ecg", person, times.ecgs)
    person.xrays = _exams(ids, "xray", person, times.xrays)
    person.echos = _exams(ids, "echo", person, times.echos)


def _exams(ids: Ids, kind: str, person: Person, times: list[datetime]) -> list[Exam]:
    exams = []
    for at in sorted(times):
        if person.death is None or at < person.death - 10 * MINUTE:
            admission = next((each for each in person.admissions if each.arrival <= at < each.period.end), None)
            in_icu = admission is not None and any(at in stay.period for stay in admission.icu_stays)
            exams.append(Exam(ids.new(kind), at, admission, in_icu))
    return exams


def _seconds(chance: Chance) -> timedelta:
    """Return seconds past the minute. They are often 0, so that times of different kinds can tie."""
    return timedelta(seconds=0 if chance.happens(0.3) else chance.randrange(60))


def _plan_clinic(chance: Chance, person: Person, record: Period, times: _Times) -> None:
    onsets = person.onsets
    sees_cardiologist = chance.happens(
        0.08 + 0.24 * ("heart_failure" in onsets) + 0.16 * ("atrial_fibrillation" in onsets)
    )
    count = chance.randint(3, 6) if sees_cardiologist else chance.randint(1, 3)
    last = min(record.end, person.death or record.end)
    days = [record.start]
    days += [
        chance.between(record.start, last, (step - 0.7) / (count - 1), step / (count - 1)) for step in range(1, count)
    ]
    days += [each.period.end + chance.days(6, 45) for each in person.admissions if chance.happens(0.2)]
    days += [each.arrival - chance.days(3, 200) for each in person.admissions if chance.happens(0.3)]

    def is_at_home(at: datetime) -> bool:
        is_in_record = record.start - DAY < at < last - DAY
        return is_in_record and not any(each.arrival - DAY < at < each.period.end + DAY for each in person.admissions)

    for number, day in enumerate(days):
        visit = chance.time_of_day(day, 8, 16)
        if not is_at_home(visit) or any(abs(visit - other) < 2 * DAY for other in person.clinic_visits):
            continue
        person.clinic_visits.append(visit)
        is_cardiology = sees_cardiologist and number < count
        has_echo = chance.happens(0.8 if is_cardiology else 0.07 if person.admissions else 0.2)
        if chance.happens(0.72 if is_cardiology else 0.5 if has_echo else 0.04):
            times.ecgs.append(visit + chance.hours(0.1, 0.7))
        if has_echo:
            wait = chance.weighted(
                {0: 45, chance.randint(1, 7): 27, chance.randint(8, 34): 22, -chance.randint(1, 5): 6}
            )
            echo = chance.time_of_day(visit + wait * DAY, 8, 17) + _seconds(chance)
            times.echos += [echo] * is_at_home(echo)
        if chance.happens(0.26 if has_echo else 0.015):
            near = echo if has_echo and chance.happens(0.7) else visit
            xray = chance.time_of_day(near + chance.choice((0, 0, 0, -1, 1, -2, 3, -6)) * DAY, 8, 17) + _seconds(chance)
            times.xrays += [xray] * is_at_home(xray)
    person.clinic_visits.sort()


def _plan_admission(chance: Chance, admission: Admission, intensity: float, times: _Times) -> None:
    arrival, start, end = admission.arrival, admission.period.start, admission.period.end
    is_cardiac, in_icu = admission.illness in _CARDIAC, bool(admission.icu_stays)
    has_echo = chance.happens((0.3 if is_cardiac else 0.12) * intensity + 0.75 * in_icu * admission.severity**1.5)
    if has_echo:
        echo = start + chance.hours_around(22, 0.9)
        if not 7 <= echo.hour < 19 and chance.happens(0.8):
            echo = chance.time_of_day(echo + 5 * HOUR, 8, 17)
        times.echos.append(echo + _seconds(chance))
        if chance.happens(0.1):
            times.echos.append(echo + chance.days(1, 5) + _seconds(chance))
    has_xray = chance.happens((0.12 if admission.illness in _BREATHLESS else 0.05) * intensity + 0.17 * has_echo)
    if has_xray:
        xray = arrival + chance.hours(0.4, 4)
        times.xrays.append(xray + _seconds(chance))
    if has_xray and chance.happens(0.08):
        gap = chance.hours(0.1, 0.4)
        times.xrays[-1] = xray
        times.ecgs += [xray - gap, xray + gap]
    elif chance.happens((0.1 if is_cardiac else 0.04) * intensity + 0.3 * has_echo + 0.3 * has_xray):
        times.ecgs.append(chance.weighted({arrival + chance.hours(0.05, 1.5): 94, start: 3, arrival: 3}))
    if chance.happens(0.025 * intensity):
        times.ecgs.append(chance.between(start, end))
    if chance.happens(0.03 * intensity):
        times.xrays.append(chance.between(start, end) + _seconds(chance))


def _plan_icu(chance: Chance, admission: Admission, times: _Times) -> None:
    for stay in admission.icu_stays:
        start = stay.period.start
        if chance.happens(0.5):
            times.xrays.append(start + chance.hours(0.2, 5.5) + _seconds(chance))
            if chance.happens(0.25):
                times.ecgs.append(start + chance.hours(0.1, 8))
        elif chance.happens(0.1):
            times.xrays.append(start + chance.hours(6, 30) + _seconds(chance))
        for period in stay.invasive_ventilation:
            if not chance.happens(0.62):
                continue
            if chance.happens(0.8):
                times.xrays.append(period.start - chance.hours_around(2.5, 0.8) + _seconds(chance))
            times.xrays.append(period.start + chance.hours_around(1.1, 0.9) * chance.happens(0.96) + _seconds(chance))
            if chance.happens(0.15):
                times.xrays.append(chance.time_of_day(period.start + DAY, 4, 7) + _seconds(chance))


def _plan_qt_checks(chance: Chance, admission: Admission, intensity: float, times: _Times) -> None:
    course = next((each for each in admission.drugs if each.drug in QT_DRUGS), None)
    if course is None or not chance.happens(0.25 * intensity * (1 if course.doses else 0.5)):
        return
    first = course.doses[0] if course.doses else course.ordered + HOUR
    if chance.happens(0.35):
        times.ecgs.append(chance.between(course.ordered, first))
    else:
        times.ecgs.append(max(admission.arrival + 5 * MINUTE, course.ordered - chance.hours_around(2.5, 0.9)))
    times.ecgs.append(first + chance.hours_around(6, 0.8))
    if chance.happens(0.2):
        times.ecgs.append(first + chance.weighted({chance.hours(12, 50): 75, 0 * HOUR: 25}))
