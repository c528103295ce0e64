"""Makes the rows of chartevents and outputevents."""

from __future__ import annotations

from datetime import datetime

from .ehr_chart import DAY, HOUR, Chart, midnight, whole_hour, whole_minute
from .ehr_items import ICU_UNITS
from .ehr_visits import POUNDS_PER_KG
from .person import Admission, IcuStay, State
from .physiology import state_at

_CUFF = (220179, 220180, 220181)
_ARTERIAL = (220050, 220051, 220052)
_SECOND_ARTERIAL = (225309, 225310, 225312)
_ALARM_LIMITS = {
    220046: (120, 130),
    220047: (50, 60),
    223751: (160, 180),
    223752: (85, 90),
    223770: (88, 92),
    224161: (30, 35),
}
_ARTEFACTS: dict[int, tuple[float, ...]] = {
    220045: (0, 0, 8, 880),
    220210: (0, 0, 180),
    220277: (0, 9, 999),
    220179: (0, 12, 1150),
    220180: (0, 680),
    220181: (0, 7, 999999),
    220052: (-23, 0, 262, 311, 801),
    223761: (0, 9.8, 986),
}


class _Flowsheet:
    def __init__(self, chart: Chart, admission: Admission, stay: IcuStay) -> None:
        self.chart, self.admission, self.stay = chart, admission, stay
        self.rows = chart.rows["chartevents"]
        self.key = (chart.person.subject_id, admission.hadm_id, stay.stay_id)
        self.entry: tuple[object, ...] = ()
        has_line = chart.chance(0.85 if stay.vasopressors else 0.15)
        self.line = (_SECOND_ARTERIAL if chart.chance(0.12) else _ARTERIAL) if has_line else None
        self.line_removed = stay.period.start + (stay.period.end - stay.period.start) * chart.random.uniform(0.5, 1.3)
        self.thermometer = chart.pick({223761: 84, 223762: 12, 226329: 4})

    def begin(self, at: datetime) -> None:
        """Set the nurse and the times of the values that are added next."""
        chart = self.chart
        delay = chart.minutes(120, 480) if chart.chance(0.08) else chart.minutes(-8, 55)
        self.entry = (*self.key, chart.caregiver(), str(at), None if chart.chance(0.015) else str(at + delay))

    def add(self, itemid: int, number: float) -> None:
        if itemid in _ARTEFACTS and self.chart.random.random() < 0.006:
            number = self.chart.random.choice(_ARTEFACTS[itemid])
        self.rows.append([*self.entry, itemid, number, number, ICU_UNITS[itemid], 0])

    def add_vitals(self, at: datetime, with_temperature: bool) -> None:
        chart, gauss = self.chart, self.chart.random.gauss
        state = state_at(chart.person, at)
        self.begin(at)
        self.add(220045, round(gauss(state.heart_rate, 3)))
        self.add(220277, min(100, round(gauss(state.oxygen_saturation, 1))))
        breaths = max(6, round(gauss(state.respiratory_rate, 2)))
        if state.intubated and chart.chance(0.25):
            self.add(224690, breaths)
            self.add(224688, min(breaths, 14))
            self.add(224689, max(0, breaths - 14))
        else:
            self.add(220210, breaths)
        line = self.line if at < self.line_removed else None
        if line:
            self._add_pressures(line, state)
        if not line or chart.chance(0.12):
            self._add_pressures(_CUFF, state)
        if with_temperature:
            self._add_temperature(gauss(state.temperature_c, 0.15))

    def _add_pressures(self, itemids: tuple[int, int, int], state: State) -> None:
        mean = self.chart.random.gauss(state.mean_pressure, 4)
        pulse_pressure = mean * self.chart.random.uniform(0.5, 0.75)
        for itemid, share in zip(itemids, (2 / 3, -1 / 3, 0), strict=True):
            self.add(itemid, round(mean + share * pulse_pressure))

    def _add_temperature(self, celsius: float) -> None:
        itemid = self.thermometer if self.chart.chance(0.93) else 223761
        is_on_wrong_row = itemid != 226329 and self.chart.chance(0.04 if itemid == 223762 else 0.008)
        is_fahrenheit = (itemid == 223761) != is_on_wrong_row
        self.add(itemid, round(celsius * 1.8 + 32 if is_fahrenheit else celsius, 1))

    def add_alarm_limits(self, at: datetime) -> None:
        self.begin(at)
        for itemid, limits in _ALARM_LIMITS.items():
            self.add(itemid, self.chart.random.choice(limits))
        if self.line:
            self.add(220056, 60)

    def add_body_size(self) -> None:
        chart, period = self.chart, self.stay.period
        weight = round(chart.person.weight_kg * chart.random.gauss(1, 0.02), 1)
        self.begin(whole_minute(period.start))
        units = chart.pick({"both": 55, "kg": 15, "lb": 18, "": 12})
        if units in ("both", "kg"):
            self.add(226512, chart.pick({1: 1.5, round(weight * 10): 1.5, weight: 97}))
        if units in ("both", "lb"):
            self.add(226531, round(weight * POUNDS_PER_KG, 1))
        if chart.chance(0.5):
            self.add(226730, round(chart.person.height_cm))
            self.add(226707, round(chart.person.height_cm / 2.54))
        if chart.chance(0.1):
            self.add(226846, round(22 * (chart.person.height_cm / 100) ** 2))
        at = midnight(period.start) + DAY + 6 * HOUR
        while at < period.end:
            if chart.chance(0.4):
                self.begin(at)
                self.add(224639, round(weight + chart.random.gauss(1, 1.5), 1))
            at += DAY


def add_flowsheet(chart: Chart) -> None:
    for admission in chart.person.admissions:
        for stay in admission.icu_stays:
            # A few stays have no flowsheet at all.
            if chart.chance(0.985):
                _add_observations(chart, _Flowsheet(chart, admission, stay))
            if chart.chance(0.96):
                _add_outputs(chart, admission, stay)


def _add_observations(chart: Chart, sheet: _Flowsheet) -> None:
    start, end = sheet.stay.period.start, sheet.stay.period.end
    if chart.chance(0.2):
        sheet.add_vitals(max(whole_minute(start) - chart.minutes(5, 90), whole_minute(sheet.admission.arrival)), True)
    if chart.chance(0.15) and end + 2 * HOUR < sheet.admission.period.end:
        sheet.add_vitals(whole_minute(end) + chart.minutes(5, 100), True)
    at = whole_minute(start) + chart.minutes(1, 40)
    sheet.add_alarm_limits(at)
    sheet.add_body_size()
    number = 0
    while at < end:
        sheet.add_vitals(at, number % 2 == 0 or at > start + DAY)
        hours = 1 if at < start + 6 * HOUR else 2 if at < start + 28 * HOUR else 4 if at < start + 3 * DAY else 8
        at = whole_hour(at) + hours * HOUR
        if chart.chance(0.15):
            at += chart.minutes(1, 45)
        number += 1


def _add_outputs(chart: Chart, admission: Admission, stay: IcuStay) -> None:
    person, start = chart.person, stay.period.start
    caregiver = chart.caregiver()

    def add(at: datetime, itemid: int, ml: float) -> None:
        stored = at + chart.minutes(0, 70)
        chart.add(
            "outputevents", admission.hadm_id, stay.stay_id, caregiver, at, stored, itemid, 5 * round(ml / 5), "ml"
        )

    route = chart.pick({226559: 66, 226560: 18, 226561: 4, 226567: 3, 226563: 2, 226564: 2, 226584: 2, 227489: 3})
    if admission.illness == "surgery":
        add(
            whole_minute(start) + chart.minutes(1, 30),
            chart.pick({226627: 3, 226631: 1}),
            chart.random.uniform(200, 1200),
        )
    if chart.chance(0.1):
        add(whole_minute(start) - chart.minutes(5, 60), 226559, chart.random.uniform(100, 600))
    drain = chart.pick({0: 75, 226588: 8, 226575: 9, 226579: 8})
    usual_rate = person.weight_kg * chart.random.lognormvariate(0, 0.25)
    if person.has("end_stage_kidney_disease", start):
        usual_rate *= 0.08
    at = whole_hour(start)
    while True:
        hours = chart.random.choice((2, 3, 4) if at < start + 2 * DAY else (6, 8))
        at += hours * HOUR
        if at >= stay.period.end:
            return
        # Output falls some hours before the creatinine peaks.
        injury = (admission.kidney_injury - 1) / (1 + ((at - admission.peak) / (36 * HOUR)) ** 2)
        ml = hours * usual_rate / (1 + 1.6 * injury) * chart.random.lognormvariate(0, 0.3)
        if route == 227489:
            irrigant = chart.random.choice((500, 1000, 1500, 3000))
            add(at, 227488, irrigant)
            add(at, route, ml + irrigant)
        elif route == 226564:
            add(at, route, ml * 0.4)
            add(at, 226559, ml * 0.6)
        else:
            add(at, route, ml)
        if drain and chart.chance(0.3):
            add(at, drain, chart.random.uniform(20, 300))
