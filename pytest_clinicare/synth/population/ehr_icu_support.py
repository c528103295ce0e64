"""Makes the rows of procedureevents and inputevents."""

from __future__ import annotations

import itertools
from datetime import datetime
from typing import NamedTuple

from .ehr_chart import DAY, HOUR, MINUTE, Chart, whole_minute
from .person import Admission, IcuStay, Period


class _Infusion(NamedTuple):
    itemid: int
    rate: float
    """A usual rate."""
    unit: str


_NOREPINEPHRINE = _Infusion(221906, 0.12, "mcg/kg/min")
_PHENYLEPHRINE = _Infusion(221749, 1.0, "mcg/kg/min")
_VASOPRESSIN = _Infusion(222315, 2.4, "units/hour")
_EPINEPHRINE = _Infusion(221289, 0.04, "mcg/kg/min")
_FIRST_VASOPRESSORS = {
    _NOREPINEPHRINE: 60,
    _PHENYLEPHRINE: 14,
    _PHENYLEPHRINE._replace(itemid=229630): 7,
    _PHENYLEPHRINE._replace(itemid=229632): 6,
    _Infusion(221662, 6, "mcg/kg/min"): 7,
    _EPINEPHRINE: 6,
}
_INOTROPES = (_Infusion(221653, 4, "mcg/kg/min"), _Infusion(221986, 0.3, "mcg/kg/min"))
_PROPOFOL = _Infusion(222168, 30, "mcg/kg/min")
_DURATION_UNITS = {"min": MINUTE, "hour": HOUR, "day": DAY}


class _Support:
    def __init__(self, chart: Chart, admission: Admission, stay: IcuStay) -> None:
        self.chart = chart
        self.key = (admission.hadm_id, stay.stay_id, chart.caregiver())
        self.weight = round(chart.person.weight_kg, 1)

    def add_procedure(self, itemid: int, category: str, start: datetime, end: datetime | None = None) -> None:
        """Add a process, or a task of one minute if there is no end."""
        chart = self.chart
        unit = chart.pick({"min": 90, "hour": 5, "day": 5}) if end else "None"
        value = round((end - start) / _DURATION_UNITS[unit], 4) if end else 1
        finish, order = end or start + MINUTE, chart.new_id(1)
        chart.add(
            "procedureevents",
            *(*self.key, start, finish, finish + chart.minutes(0, 200), itemid, value, unit, None, None, order, order),
            *(category, "ContinuousProcess" if end else "Task", self.weight, int(end is not None), 0),
            *("FinishedRunning", value, int(end is not None)),
        )

    def add_split_process(self, itemid: int, category: str, period: Period) -> None:
        """Add a process as one row, or as rows that abut, overlap, leave a short gap or lie within each other."""
        chart = self.chart
        start = period.start
        if period.end - start > 8 * HOUR:
            for cut in _cuts(chart, period, chart.pick({0: 55, 1: 30, 2: 15})):
                shift = chart.pick({0 * MINUTE: 4, chart.minutes(5, 90): 3, -chart.minutes(1, 40): 3})
                self.add_procedure(itemid, category, start, min(cut + shift, period.end))
                start = cut
            if chart.chance(0.15):
                inner = period.start + chart.minutes(5, 30)
                self.add_procedure(itemid, category, inner, inner + chart.minutes(10, 40))
        self.add_procedure(itemid, category, start, period.end)

    def add_infusion(self, infusion: _Infusion, period: Period, strength: float = 1) -> None:
        """Add a row for each rate of an infusion, and one for the fluid that carries it."""
        chart = self.chart
        changes = 0 if infusion is _VASOPRESSIN else min(7, int((period.end - period.start) / (3 * HOUR)))
        times = [period.start, *_cuts(chart, period, changes), period.end]
        unit, factor = self._charted_unit(infusion)
        link = order = chart.new_id(1)
        for number, (start, end) in enumerate(itertools.pairwise(times)):
            status = "FinishedRunning" if end == period.end else "ChangeDose/Rate"
            if end != period.end and end - start > HOUR and chart.chance(0.1):
                end, status = end - chart.minutes(5, 45), "Paused"
            taper = 1.3 - number / len(times)
            rate = infusion.rate * (
                1 if infusion is _VASOPRESSIN else strength * taper * chart.random.uniform(0.6, 1.4)
            )
            hours = (end - start) / HOUR
            amount = (rate * hours, "units") if infusion is _VASOPRESSIN else (rate * self.weight * hours * 0.06, "mg")
            drug = (infusion.itemid, round(amount[0], 4), amount[1], round(rate * factor, 9), unit)
            fluid = (225158, round(12 * hours, 2), "ml", 12, "mL/hour")
            for cells, component in ((drug, "Main order parameter"), (fluid, "Mixed solution")):
                chart.add(
                    "inputevents",
                    *(*self.key, start, end, start + chart.minutes(0, 60), *cells, order, link),
                    *("01-Drips", "02-Fluids (Crystalloids)", component, "Continuous Med", self.weight),
                    *(250, "ml", 0, 0, status, cells[1], cells[3]),
                )
            order = chart.new_id(1)

    def _charted_unit(self, infusion: _Infusion) -> tuple[str, float]:
        if infusion is _VASOPRESSIN and self.chart.chance(0.3):
            return "units/min", 1 / 60
        if infusion is _NOREPINEPHRINE and self.chart.chance(0.08):
            return "mg/kg/min", 0.001
        if infusion in (_NOREPINEPHRINE, _PHENYLEPHRINE) and self.chart.chance(
            0.4 if infusion is _PHENYLEPHRINE else 0.12
        ):
            return "mcg/min", self.weight
        return infusion.unit, 1

    def add_push(self, at: datetime) -> None:
        itemid, order = self.chart.random.choice((221749, 229617)), self.chart.new_id(1)
        self.chart.add(
            "inputevents",
            *(*self.key, at, at + MINUTE, at + self.chart.minutes(1, 60), itemid, 0.1, "mg", None, None, order, order),
            *("05-Med Bolus", None, "Main order parameter", "Drug Push", self.weight),
            *(None, None, 0, 0, "FinishedRunning", 0.1, 0.1),
        )


def _cuts(chart: Chart, period: Period, count: int) -> list[datetime]:
    """Return this many times, spread through a period."""
    step = (period.end - period.start) / (count + 1)
    return [whole_minute(period.start + step * (n + chart.random.uniform(0.7, 1.3))) for n in range(count)]


def add_icu_support(chart: Chart) -> None:
    for admission in chart.person.admissions:
        for stay in admission.icu_stays:
            support = _Support(chart, admission, stay)
            _add_procedures(chart, support, stay)
            _add_inputs(chart, support, admission, stay)


def _add_procedures(chart: Chart, support: _Support, stay: IcuStay) -> None:
    support.add_procedure(
        224275, "Peripheral Lines", whole_minute(stay.period.start) + MINUTE, whole_minute(stay.period.end)
    )
    for period in stay.invasive_ventilation:
        support.add_split_process(225792, "Ventilation", period)
        # The tasks of intubation and extubation are often not charted.
        if chart.chance(0.3):
            support.add_procedure(224385, "Intubation/Extubation", period.start - chart.minutes(0, 15))
        if period.end < stay.period.end and chart.chance(0.75):
            support.add_procedure(227194, "Intubation/Extubation", period.end)
    for period in stay.noninvasive_ventilation:
        support.add_split_process(225794, "Ventilation", period)
    for period in stay.dialysis:
        is_continuous = period.end - period.start > 6 * HOUR
        support.add_split_process(225802 if is_continuous else 225441, "Dialysis", period)


def _add_inputs(chart: Chart, support: _Support, admission: Admission, stay: IcuStay) -> None:
    for period in stay.vasopressors:
        support.add_infusion(chart.pick(_FIRST_VASOPRESSORS), period, 0.3 + 1.5 * admission.severity**2)
        if period.end - period.start > 6 * HOUR and chart.chance(0.55 * admission.severity):
            support.add_infusion(_VASOPRESSIN, Period(*_cuts(chart, period, 2)))
    for period in stay.invasive_ventilation:
        support.add_infusion(_PROPOFOL, Period(period.start, min(period.end, period.start + 8 * HOUR)))
    if stay.period.end - stay.period.start > 6 * HOUR:
        if admission.illness in ("heart_failure", "myocardial_infarction") and chart.chance(0.2):
            support.add_infusion(chart.random.choice(_INOTROPES), Period(*_cuts(chart, stay.period, 2)))
        if chart.chance(0.06):
            support.add_push(_cuts(chart, stay.period, 3)[0])
