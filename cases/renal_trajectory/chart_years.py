"""Defines `Years`: a run of admissions and clinic visits, and the level at which creatinine settled in each."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Any, Literal

from pytest_clinicare import Patient, Plan, Stay

from . import wording
from .readings import egfr

PROBLEMS = ("pneumonia", "cellulitis", "gastroenteritis", "syncope")
LARGE = 23


class Years:
    """Admissions, earliest first, of which the last begins before the revision or after it."""

    def __init__(
        self,
        patient: Patient,
        count: int = 6,
        *,
        era: Literal["before", "after"] = "before",
        last_gap: float | None = None,
        is_last_brief: bool = False,
    ) -> None:
        self.patient, self.settings = patient, patient.settings
        days = patient.between(1, 900) if era == "after" else -patient.between(700, 1500)
        patient.describe(today=self.settings.revised_from + timedelta(days=days))
        patient.lacks("ckd3", "obesity", "diabetes", "atrial_fibrillation", "gout", "neuropathy")
        patient.has("hypertension")
        patient.avoids("lisinopril", "losartan")
        patient.takes("amlodipine")
        gaps = [patient.between(*((45, 100) if count == LARGE else (160, 230))) for _ in range(count - 1)]
        gaps[-1] = last_gap or gaps[-1]
        self.stays: list[Stay] = []
        for number in range(count):
            start = patient.today + timedelta(days=-sum(gaps[number:]), minutes=patient.between(600, 1300))
            problem, length = patient.choose(*PROBLEMS), patient.between(*((3, 5) if count == LARGE else (5, 8)))
            is_brief = is_last_brief and number == count - 1
            stay = patient.admit("syncope" if is_brief else problem, start=start, days=1 if is_brief else length)
            if stay.problem == "pneumonia" and number % 3 == 1:
                stay.icu(stay.start, stay.at(hours=patient.between(26, 44)))
            stay.skip("ketorolac", "ibuprofen")
            stay.write("course", wording.ROUTINE, under="routine")
            self.stays.append(stay)
        patient.history(admissions=0, visits=0)
        patient.choose(*self.stays).write("family", wording.IN_THE_FAMILY)
        self.baselines: dict[int, float | None] = {}

    def egfr(self, creatinine: float, time: datetime) -> int:
        return egfr(creatinine, self.patient.age + time.year - self.patient.today.year, self.patient.sex)

    def level(self, at_most: float, number: int = 0) -> float:
        """Return the lowest creatinine that gives no more than this eGFR, in one of the admissions."""
        time = self.stays[number].start
        return next(tenths / 10 for tenths in range(5, 140) if self.egfr(tenths / 10, time) <= at_most)

    def just_low(self, reference: float, number: int) -> float:
        """Return the lowest creatinine that is low, and in G3, beside a reference level."""
        limit = self.egfr(reference, self.stays[0].start) * (100 - self.settings.fall_percent) / 100
        return self.level(min(59, limit), number)

    def step(self, before: float, after: float, at: int) -> list[float]:
        """Return a level for each admission, which changes at one of them."""
        return [before] * at + [after] * (len(self.stays) - at)

    def settle(self, levels: Sequence[float], *, injured: Sequence[int] = ()) -> None:
        """Make each admission's lowest creatinine its level, and repeat some of the levels in clinic."""
        self.patient.usual(creatinine=levels[0])
        for number, (stay, level) in enumerate(zip(self.stays, levels, strict=False)):
            is_injured, draws = number in injured, stay.routine_draws(stay.start)
            peak = level * (1.9 if is_injured else 1.12)
            stay.trend("creatinine", (stay.arrival, peak))
            stay.keep("creatinine", level, round(peak + 0.1, 1))
            stay.lab("creatinine", draws[-2], level)
            self.baselines[stay.hadm_id] = level
            if is_injured:
                stay.code("aki")
                stay.write("course", wording.AKI, title=wording.AKI_TITLES)
            if number % 3 == 0 and number < len(levels) - 2:
                self.patient.clinic(self.after(number, 14 + number % 11), creatinine=level)

    def after(self, number: int, days: float) -> datetime:
        """Return a time in clinic hours, some days after one of the discharges."""
        return (self.stays[number].end + timedelta(days=days)).replace(hour=9 + int(days) % 6)

    def ed_visit(self, time: datetime) -> None:
        """Add a visit for vomiting, which ends at home."""
        patient, stay_id = self.patient, self.patient.new_id()
        visit = {"gender": patient.sex, "arrival_transport": "WALK IN", "disposition": "HOME"}
        patient.add("edstays", stay_id=stay_id, intime=time, outtime=time + timedelta(minutes=340), **visit)
        vitals = {"temperature": 98.4, "heartrate": patient.between(88, 102), "resprate": 16, "o2sat": 97}
        vitals |= {"sbp": patient.between(108, 126), "dbp": patient.between(62, 74)}
        patient.add("ed_triage", stay_id=stay_id, acuity=3, chiefcomplaint="N/V", **vitals)
        patient.add("ed_vitalsign", stay_id=stay_id, charttime=time + timedelta(minutes=10), **vitals)

    def plan(self, **values: Any) -> Plan:
        return Plan(None, {"baseline_creatinine": self.baselines} | values)
