"""Finds the readings of NEP-311 in a chart, and works out how they have moved."""

from dataclasses import dataclass
from datetime import date
from itertools import groupby, takewhile

from pytest_clinicare import Auditor, Event, Events

CATEGORY_FLOORS = (90, 60, 45, 30, 15)


@dataclass(frozen=True)
class Reading:
    """The results of one admission, or with no admission, of one day in clinic."""

    day: date
    results: Events
    egfr: int
    admission: Event | None = None

    @property
    def category(self) -> int:
        """Return a number from 0 for G1 to 5 for G5."""
        return sum(self.egfr < floor for floor in CATEGORY_FLOORS)


@dataclass(frozen=True)
class Trend:
    """Readings in order of date, with the limits that say whether they show a lasting fall."""

    readings: list[Reading]
    percent: float
    days: float

    def is_below(self, reading: Reading, percent: float) -> bool:
        """Return whether a reading is this far below the reference. One in G1 is normal, however high that was."""
        return reading.category > 0 and 100 * reading.egfr <= (100 - percent) * self.readings[0].egfr

    @property
    def run(self) -> list[Reading]:
        """Return the unbroken run of low readings that ends with the latest, which comes first."""
        return list(takewhile(lambda reading: self.is_below(reading, self.percent), reversed(self.readings[1:])))

    @property
    def recent(self) -> list[Reading]:
        """Return the part of the run that is too recent to make the fall lasting."""
        return [reading for reading in self.run if (self.readings[-1].day - reading.day).days < self.days]

    @property
    def is_lasting(self) -> bool:
        return len(self.recent) < len(self.run)

    @property
    def compared(self) -> list[Reading]:
        """Return the reference, and the readings from the one that makes the fall lasting or breaks its run."""
        return [*self.readings[:1], *self.readings[-len(self.recent) - 1 :]]


def egfr(creatinine: float, age: int, sex: str) -> int:
    knee, power, scale = (0.7, -0.241, 1.012) if sex == "F" else (0.9, -0.302, 1)
    ratio = creatinine / knee
    return round(float(142 * min(ratio, 1) ** power * max(ratio, 1) ** -1.2 * 0.9938**age * scale))


def find_readings(audit: Auditor, creatinine: Events) -> tuple[list[Reading], dict[int, Events]]:
    """Return the readings in order of date, and the results of each admission that has too few for one."""
    patient = audit.patient()

    def reading(day: date, results: Events, admission: Event | None = None) -> Reading:
        age = patient["anchor_age"] + day.year - patient["anchor_year"]
        return Reading(day, results, egfr(results.lowest().value or 0, age, patient["gender"]), admission)

    readings, unmeasured = [], {}
    for admission in audit.admissions():
        results = creatinine.between(audit.arrival(admission), admission.end)
        if len(results) < 2:
            unmeasured[admission["hadm_id"]] = results
        else:
            readings.append(reading(admission.time.date(), results, admission))
    in_clinic = audit.in_clinic(creatinine)
    for day, group in groupby(in_clinic, key=lambda result: result.time.date()):
        times = [result.time for result in group]
        readings.append(reading(day, in_clinic.between(times[0], times[-1])))
    return sorted(readings, key=lambda each: (each.day, each.results[0].time)), unmeasured
