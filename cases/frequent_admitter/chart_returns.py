"""Defines `Returns`: a run of admissions, the period under review, and what lay behind each."""

from collections.abc import Mapping, Sequence
from datetime import timedelta
from typing import Any, Literal

from pytest_clinicare import Patient, Plan, Stay

from . import wording

HEART, LUNGS, PANCREAS, SKIN = "heart_failure", "copd_exacerbation", "pancreatitis", "cellulitis"
GROUPS = {
    HEART: "heart_failure",
    LUNGS: "airways",
    PANCREAS: "pancreas_liver",
    SKIN: "skin_infection",
    "pyelonephritis": "urinary_infection",
    "pneumonia": "pneumonia",
}


def many(theme: str) -> list[str]:
    """Return the problems of a large chart's period: 14 of 18 are on one theme."""
    others = {2: "gastroenteritis", 7: "pneumonia", 11: "pyelonephritis", 15: "diverticulitis"}
    return [others.get(number, theme) for number in range(18)]


class Returns:
    """One admission for each problem, weeks apart. The period ends before the revision or after it."""

    def __init__(
        self,
        patient: Patient,
        problems: Sequence[str],
        *,
        era: Literal["before", "after"] = "before",
        observed: Mapping[int, float] | None = None,
        earlier: int | None = None,
        denials: bool = True,
    ) -> None:
        """`observed` gives the hours, from arrival, of those that were registered as observation."""
        days = patient.between(1, 900) if era == "after" else -patient.between(1100, 1800)
        patient.describe(today=patient.settings.revised_from + timedelta(days=days))
        patient.has("hypertension")
        self.stays: list[Stay] = []
        day, is_large = patient.today, len(problems) > 8
        for number, problem in enumerate(problems):
            day += timedelta(days=patient.between(24, 48) if is_large else patient.between(35, 65))
            length, how = (
                patient.between(4, 6),
                dict[str, Any](start=day + timedelta(minutes=patient.between(420, 1300))),
            )
            if hours := (observed or {}).get(number):
                end = day + timedelta(days=2, hours=15)
                how = {"start": end - timedelta(minutes=round(60 * (hours - 5))), "end": end, "ed_hours": 5}
                how["kind"] = "OBSERVATION ADMIT"
            elif problem == "knee_replacement":
                how["start"] = day + timedelta(hours=7)
            stay = patient.admit(problem, days=length, destination="HOME", **how)
            if denials and number % 4 == 0:
                stay.write("hpi", wording.DENIED, in_passing=True)
            self.stays.append(stay)
        self.history = patient.history(admissions=earlier or (5 if is_large else 2), clear_days=120)
        self.margin = timedelta(days=patient.between(2, 12))
        self.reasons = {stay.hadm_id: GROUPS.get(stay.problem, "other") for stay in self.stays}
        self.drivers = dict.fromkeys(self.reasons, "none")
        self.social = dict.fromkeys([*self.stays, *self.history], patient.wording(wording.SOCIAL))

    def shows(self, stay: Stay, driver: str, *, when: bool = True) -> None:
        """Note the driver that the chart was written to show behind an admission."""
        if when:
            self.drivers[stay.hadm_id] = driver

    def leave_out(self, stay: Stay) -> None:
        """Note that an admission does not count."""
        del self.reasons[stay.hadm_id], self.drivers[stay.hadm_id]

    def lose_summary(self, stay: Stay) -> None:
        stay.omit("discharge_notes")
        self.drivers.pop(stay.hadm_id, None)

    def plan(self, through: int = -1, **values: Any) -> Plan:
        for stay, text in self.social.items():
            stay.write("social", text, replace=True)
        values |= {"admission_count": len(self.reasons), "reason": self.reasons, "driver": self.drivers}
        first, last = self.stays[0].arrival - self.margin, self.stays[through].end + self.margin
        return Plan(None, values, {"window_start": first.date(), "window_end": last.date()})
