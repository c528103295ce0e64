"""Defines `Course`: an anemic patient's ICU stay, to which a pair of cases adds counts and units."""

from datetime import datetime, timedelta
from typing import Any

from pytest_clinicare import Patient, Plan

from . import wording

BLOOD_COUNT = ("wbc", "rbc", "hemoglobin", "hematocrit", "mcv", "mch", "mchc", "rdw", "rdw_sd", "platelets")
ANTIHYPERTENSIVES = ("lisinopril", "losartan", "amlodipine")
MINUTE, HOUR = timedelta(minutes=1), timedelta(hours=1)


class Course:
    """An admission that lasts `icu_days` in the ICU. The pair's hazards that change no verdict are planted here.

    It begins after the notice on reactions came into force only if it is `revised`.
    """

    def __init__(
        self,
        patient: Patient,
        problem: str | None = None,
        *,
        icu_days: int = 5,
        revised: bool = False,
        cause: str | None = None,
        in_icu: bool = True,
    ) -> None:
        self.patient, self.settings = patient, patient.settings
        self.limit: float = self.settings.limit
        days = patient.between(40, 900)
        patient.describe(today=self.settings.revised_from + timedelta(days=days if revised else -days))
        is_surgical = problem in ("cabg", "hip_fracture")
        patient.lacks("hfpef", "atrial_fibrillation", "hemorrhoids", *["coronary_disease"] * (problem != "cabg"))
        patient.avoids("ibuprofen")
        if not is_surgical:
            patient.has(cause or patient.choose("iron_deficiency", "ckd4", "lymphoma"))
        usual = self.limit + (patient.between(3.6, 4.4, 1) if is_surgical else patient.between(2.2, 2.7, 1))
        patient.usual(hemoglobin=usual)
        problem = problem or patient.choose("pneumonia", "urosepsis", "cholangitis")
        self.stay = stay = patient.admit(problem, days=icu_days + patient.between(3, 4))
        self.history = patient.history()
        self.icu_end = self.morning(icu_days) + patient.between(9, 13) * HOUR
        if in_icu:
            stay.icu(stay.at(hours={"cabg": 6, "hip_fracture": 22}.get(problem, 0)), self.icu_end)
        if problem in wording.WHY_THE_ICU:
            stay.write("course", wording.WHY_THE_ICU[problem])
        stay.trend("hemoglobin", (stay.arrival, usual - 0.4), (stay.end, self.limit + patient.between(1.7, 2.1, 1)))
        stay.keep("hemoglobin", self.limit + 0.1)
        for old in self.history:
            old.keep("hemoglobin", self.limit + 0.6)
        self.title = patient.choose(*(wording.SURGICAL_TITLES if is_surgical else wording.TITLES))
        self.pre: dict[datetime, float | None] = {}
        self.say(wording.SURGICAL if is_surgical else wording.MEDICAL)
        stay.order("Blood Bank", "Blood tests", stay.at(hours=8))
        self._plant_distractions()

    def _plant_distractions(self) -> None:
        hazards, stay = self.patient.hazards, self.stay
        stay.code("blood_loss_anemia" if "billing_code" in hazards else "anemia")
        if "negated_mention" in hazards:
            self.say(self.patient.choose(wording.NO_BLEEDING, wording.NO_SYMPTOMS))
            stay.write("pmh", wording.OLD_BLEED)
            stay.write("family", wording.RELATIVE, in_passing=True)
        if "order_vs_done" in hazards:
            ordered = self.icu_end - 5 * HOUR
            stay.order("Blood Bank", "Red Cell Product Order", ordered, canceled=ordered + 2 * HOUR)

    def say(self, text: str | list[str]) -> None:
        self.stay.write("course", text, title=self.title)

    def morning(self, day: int) -> datetime:
        """Return the time of the first routine draw from 04:00 on a day of the admission, which begins on day 0."""
        opens = self.stay.start.replace(hour=4, minute=0) + timedelta(days=day)
        return next(iter(self.stay.routine_draws(opens, opens + 4 * HOUR)), opens + 70 * MINUTE)

    def near(self, limit: float, low: float, high: float) -> float:
        """Return a hemoglobin that is from `low` to `high` above a limit."""
        return round(limit + self.patient.between(low, high, 1), 1)

    def no_counts(self, after: datetime, before: datetime) -> None:
        self.stay.skip(*BLOOD_COUNT, start=after + MINUTE, end=before - MINUTE)

    def start_after(self, drawn: datetime) -> datetime:
        return drawn + self.patient.between(170, 280) * MINUTE

    def unit(self, start: datetime, before: float | None) -> datetime:
        """Order and give a unit, and return its end. `before` is the hemoglobin that an audit should pair with it."""
        patient = self.patient
        self.stay.order("Blood Bank", "Red Cell Product Order", start - patient.between(25, 55) * MINUTE)
        volume, minutes = patient.choose(282, 300, 350, 350, 375), patient.between(70, 125)
        self.stay.infuse("red_cells", start, volume, minutes, slows_after=patient.choose(None, None, 15, 30))
        self.pre[start] = before
        return start + minutes * MINUTE

    def recheck(self, drawn: datetime, end: datetime, value: float) -> None:
        """Make the next count after `drawn` one that follows the end of a unit, and shows its effect."""
        time = next(iter(self.stay.routine_draws(end + HOUR, end + 8 * HOUR)), end + 3 * HOUR)
        self.no_counts(drawn, time)
        self.stay.lab("hemoglobin", time, self.near(value, 0.9, 1.2))

    def transfuse(self, day: int, before: float, *, units: int = 1, start: datetime | None = None) -> datetime:
        """Add a morning's count, units back to back, and a recheck. Return when the first unit started."""
        drawn = self.morning(day)
        self.stay.lab("hemoglobin", drawn, before)
        start = start or self.start_after(drawn)
        ends = [self.unit(start + number * 150 * MINUTE, before) for number in range(units)]
        self.recheck(drawn, ends[-1], before + 0.8 * (units - 1))
        return start

    def transfuse_when_low(self, *days: int) -> None:
        """Add a unit on each of these days, at a count that is below the general limit."""
        for day in days:
            self.transfuse(day, self.near(self.limit, -0.5, -0.1))

    def infuse_before(self, drawn: datetime, *bags: tuple[str, float, float]) -> None:
        """Add infusions, each an item, a volume, and the share of the window for dilution by which it leads a draw."""
        window = self.settings.dilution_hours * HOUR
        self.stay.skip("saline", start=drawn - 2 * window, end=drawn + 6 * HOUR)
        for item, volume, share in bags:
            start = drawn - round(share * window / MINUTE) * MINUTE
            self.stay.infuse(item, start, volume, self.patient.between(30, 50))

    def plan(self, **values: Any) -> Plan:
        self.say(wording.TRANSFUSED)
        return Plan(self.stay, {"units_given": bool(self.pre), "pre_hemoglobin": self.pre, **values})
