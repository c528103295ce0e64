"""Defines `Episode`, an admission with a high potassium, to which each pair of twins adds its treatment."""

from datetime import datetime, timedelta
from typing import Any, Literal

from pytest_clinicare import Patient, Plan

from . import wording

CHEMISTRY = ("sodium", "potassium", "chloride", "bicarbonate", "anion_gap", "bun", "creatinine", "glucose")
DAY = timedelta(days=1)
HELD_IN_SEPSIS = ("glipizide", "amlodipine", "metoprolol*", "isosorbide*", "tamsulosin")


class Episode:
    """A high potassium at `drawn`, from which times are counted in minutes. `era` is relative to `hold_from`."""

    def __init__(
        self,
        patient: Patient,
        grade: Literal["moderate", "severe"],
        *,
        place: Literal["ed", "ward", "icu"] = "ward",
        era: Literal["before", "after", "eve"] = "before",
        problem: str | None = None,
        morning: bool = False,
        keeps_lisinopril: bool = False,
    ) -> None:
        self.patient, self.settings, self.place = patient, patient.settings, place
        days = {"before": -patient.between(20, 900), "after": patient.between(1, 900), "eve": -2}[era]
        patient.describe(today=self.settings.hold_from + days * DAY)
        patient.has(patient.choose("ckd3", "ckd4"), "hypertension")
        patient.lacks("hfpef", "hfref")
        patient.avoids("losartan", "metformin")
        patient.usual(potassium=patient.between(4.3, 4.6, 1))
        problems = ("pneumonia", "urosepsis") if place == "icu" else ("pneumonia", "cellulitis", "pyelonephritis")
        self.stay = stay = patient.admit(
            problem or patient.choose(*problems), days=patient.between(7, 8), ed_hours=9 if place == "ed" else None
        )
        self.history = patient.history()
        self.drawn = stay.at(hours=patient.between(26, 46, 1))
        if place == "ed":
            self.drawn = stay.routine_draws()[0]
        elif era == "eve":
            self.drawn = patient.today + 2 * DAY - timedelta(minutes=patient.between(8, 35))
        elif morning:
            self.drawn = patient.today + 2 * DAY + timedelta(minutes=patient.between(250, 380))
        if place == "icu":
            stay.icu(stay.start, self.at(patient.between(18, 26) * 60))

        severe = self.settings.severe
        low, high = (severe + 0.1, severe + 0.5) if grade == "severe" else (5.9, severe - 0.1)
        self.level = patient.between(low, high, 1)
        self.first_dose = patient.between(80, 110)
        self.recheck = self.settings.repeat_hours * 60 - patient.between(45, 70)
        # In the ICU a dose may be in either record, or in both.
        both = ("emar", "inputevents")
        self.tables = patient.choose(both, both, ("inputevents",), ("emar",)) if place == "icu" else both
        self.calcium_salt = patient.choose("calcium_gluconate", "calcium_gluconate", "calcium_chloride")
        self.title = patient.wording(wording.TITLES)
        self.values: dict[str, Any] = {}
        self._last_repeat: tuple[float, float] | None = None
        self._plant_background(keeps_lisinopril=keeps_lisinopril)

    def _plant_background(self, *, keeps_lisinopril: bool) -> None:
        stay = self.stay
        stay.skip("potassium_chloride", "neutra_phos", "ibuprofen", "ketorolac", "hemolysis")
        if self.place == "icu":
            stay.skip(*HELD_IN_SEPSIS)
        self.no_routine_draws(-300, 660)
        stay.keep("potassium", high=5.4)
        stay.keep("potassium", high=5.0, start=self.at(40 * 60))
        if keeps_lisinopril:
            due = self.drawn.replace(hour=8, minute=int(self.patient.between(10, 40))) + DAY * (self.drawn.hour > 6)
            stay.skip("lisinopril", start=due - DAY / 4, end=due + DAY / 4)
            stay.give("lisinopril", due)
        else:
            stay.skip("lisinopril")
            self.held("lisinopril", 24, until=self.at(56 * 60))
        self.write(wording.EPISODE)
        if self.patient.choose(True, True, False):
            stay.code("hyperkalemia")
        if self.patient.choose(True, False):
            stay.write("transitional", wording.FOLLOW_UP)

    def at(self, minutes: float) -> datetime:
        return self.drawn + timedelta(minutes=round(minutes))

    def write(self, text: str | list[str]) -> None:
        self.stay.write("course", text, title=self.title)

    def no_routine_draws(self, first: float, last: float) -> None:
        for time in self.stay.routine_draws(self.at(first), self.at(last)):
            if time != self.drawn:
                self.stay.skip(*CHEMISTRY, start=time, end=time)

    def held(self, drug: str, hours: int, *, until: datetime) -> list[datetime]:
        """Add a drug that is due every so many hours, and is not given from the draw until then. Return its times.

        For a patient in the ICU, it is held from the first dose.
        """
        start = self.stay.start.replace(hour=8, minute=5)
        start += DAY * (start < self.stay.start)
        due = (start + timedelta(hours=hours * number) for number in range(12))
        statuses = {
            number: self.patient.choose("Not Given", "Not Given", "Hold Dose")
            for number, time in enumerate(due)
            if self.at(-40) <= time < until
        }
        if self.place == "icu":
            statuses = dict.fromkeys(range(min(statuses)), "Hold Dose") | statuses
        return self.stay.prescribe(drug, start, statuses=statuses)

    def anchor(self, value: float | None = None, comment: str | None = None) -> None:
        self.level = self.values["anchor_potassium"] = round(value or self.level, 1)
        reported = self.at(self.patient.between(42, 55))
        self.stay.lab("potassium", self.drawn, self.level, comment=comment, reported=reported)
        self.stay.trend("potassium", (self.at(-600), 5.0), (self.at(36 * 60), 4.6))
        self.stay.order("Cardiology", "ECG", self.at(58))

    def calcium(self, minutes: float | None = None) -> None:
        time = self.at(minutes or self.first_dose)
        self.stay.give(self.calcium_salt, time, ordered=self.at(self.first_dose - 20), tables=self.tables)
        self.values["calcium_time"] = None if minutes else time

    def insulin(self, *, dextrose: bool = True, status: str = "Administered") -> None:
        time = self.at(self.first_dose + 18)
        self.stay.give("insulin_iv", time, 10, tables=self.tables, status=status)
        if dextrose:
            self.stay.give("dextrose_50", time - timedelta(minutes=3), 25, tables=self.tables, status=status)
        self.values["shift_time"] = time if status == "Administered" else None

    def watch(self, low: float = 96, high: float = 178, *, lapse_after: float | None = None) -> float:
        """Add the fingersticks that follow insulin. With `lapse_after`, one is late: return that gap's middle."""
        limit, minutes, middle = self.settings.check_minutes, self.first_dose + 18, 0.0
        end = minutes + self.settings.watch_hours * 60
        while minutes < end:
            step = self.patient.between(0.55 * limit, limit - 6)
            if lapse_after and minutes > lapse_after and not middle:
                step = limit + self.patient.between(14, 24)
                middle = minutes + step // 2
            minutes += step
            self.stay.chart("fingerstick", self.at(minutes), self.patient.between(low, high))
        return middle

    def bind(self) -> None:
        self.values["removal_time"] = self.at(self.first_dose + 45)
        binder = self.patient.choose("sodium_polystyrene", "sodium_zirconium", "patiromer")
        self.stay.give(binder, self.values["removal_time"])

    def repeat(self, fall: float | None = None, minutes: float | None = None, **how: Any) -> None:
        """Add a repeat, which by default shows a response."""
        value = round(self.level - (fall or self.settings.fall + self.patient.between(0, 0.1, 1)), 1)
        minutes = minutes or self.recheck
        self.stay.lab(how.pop("key", "potassium"), self.at(minutes), value, **how)
        self.values["repeat_potassium"] = value if minutes <= self.settings.repeat_hours * 60 else None
        self._last_repeat = minutes, value

    def _follow_until_safe(self, minutes: float, value: float) -> None:
        """Recheck a high repeat every few hours. Each result is too late to be the repeat, and ends no hold."""
        minutes = max(minutes + 200, self.settings.repeat_hours * 60 + 130)
        while value >= self.settings.moderate:
            value = round(max(5.2, value - self.patient.between(0.3, 0.5, 1)), 1)
            time = self.at(minutes + self.patient.between(0, 40))
            self.stay.lab("potassium", time, value, alone=True)
            minutes += 270

    def earlier_episode(self, number: int, text: str, *drugs: str) -> None:
        """Give an earlier admission a severe hyperkalemia of its own."""
        old = self.history[number]
        old.skip("potassium_chloride")
        old.skip("digoxin", "lisinopril", start=old.at(hours=14))
        old.lab("potassium", old.at(hours=14), 6.8)
        old.lab("potassium", old.at(hours=19), 5.3)
        old.trend("potassium", (old.at(hours=6), 5.0))
        for drug in (*drugs, "dextrose_50", "insulin_iv"):
            old.give(drug, old.at(hours=15.5))
        old.write("course", text, title=self.title)

    def plan(self, *, is_followed: bool = False, **values: Any) -> Plan:
        """Return the plan. If `is_followed`, the pair has added its own results after the repeat."""
        if self._last_repeat and not is_followed:
            self._follow_until_safe(*self._last_repeat)
        return Plan(self.stay, self.values | values, {"k_anchor_time": self.drawn})
