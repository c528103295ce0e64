"""Writes an ICU stay whose neurological flowsheet, and care after a positive screen, keep the policy."""

from datetime import datetime, timedelta
from typing import Any

from pytest_clinicare import Patient, Plan

from . import wording

HOUR = timedelta(hours=1)
DAY = 24 * HOUR
RASS = {
    1: "+1 Anxious, apprehensive, but not aggressive",
    0: " 0  Alert and calm",
    -1: "-1 Awakens to voice (eye opening/contact) > 10 sec",
    -2: "-2 Light sedation, briefly awakens to voice (eye opening/contact) < 10 sec",
    -3: "-3 Moderate sedation, movement or eye opening; No eye contact",
    -4: "-4 Deep sedation, no response to voice, but movement or eye opening to physical stimulation",
}
MOBILITY = {
    1: "1 - Bedrest - Only lying",
    2: "2b - Turning in bed",
    3: "3 - Bed - Sit at edge of bed",
    4: "4 - Chair - Transfer to chair/bed",
}
PAIN = (("None", 0), ("None", 0), ("Mild ", 2), ("None to Mild", 1), ("Mild to Moderate", 3))


class Unit:
    """An ICU stay that keeps the policy. A pair changes the flowsheet, and `plan` writes it."""

    def __init__(
        self,
        patient: Patient,
        *,
        delirious: bool = True,
        ventilated: bool = False,
        hours: float | None = None,
        twice_daily: bool = False,
    ) -> None:
        self.patient, self.settings = patient, patient.settings
        patient.describe(today=self.settings.promethazine_from + patient.between(5, 1500) * DAY)
        patient.lacks("hfpef")
        patient.avoids("lisinopril", "losartan", "metformin")
        problem = "pneumonia" if ventilated else patient.choose("pneumonia", "urosepsis", "cholangitis")
        self.stay = stay = patient.admit(problem, days=patient.between(8, 9) + 3 * ((hours or 0) > 100))
        self.history = patient.history()
        # Off the hour, so that no entry falls on the boundary between two ICU days.
        self.start = stay.start + (timedelta(minutes=12) if not 5 < stay.start.minute < 55 else timedelta(0))
        self.end = self.start + timedelta(minutes=round(60 * (hours or patient.between(80, 90))))
        self.stay_id = stay.icu(self.start, self.end)
        self.days = range(1, (self.end - self.start) // DAY + 1)
        hourly = (self.start.replace(minute=0) + n * HOUR for n in range(1, (self.end - self.start) // HOUR + 1))
        self.rounds = [time for time in hourly if time.hour % 4 == 0]
        self.screens = {
            time: "Negative" for time in self.rounds if time.hour in ((8, 20) if twice_daily else (0, 8, 16))
        }
        self.rass = dict.fromkeys(self.rounds, 0)
        self.goal = dict.fromkeys(self.rounds, 0)
        self.mobility: dict[datetime, int] = {}
        """JH-HLM scores, which are charted only where a pair gives them."""
        self.positive = next((time for time in self.screens if time > self.start + DAY), self.end)
        self.delirious = delirious
        self.grace, self.response = self.settings.grace_hours, self.settings.response_hours
        self.clears = self.after(self.response + 4)
        self.extubated = (
            (self.end - 30 * HOUR if hours else self.after(self.response + 6)) if ventilated else self.start
        )
        self.bed_rest_until = self.start + 8 * HOUR
        contact = patient.choose("family_update", "family_update_md", "family_meeting")
        self.told = self.after(patient.between(2, self.response - 2, 1))
        self.family = {self.after(-20.5): "family_update", self.told: contact, self.after(self.response + 5.4): contact}
        self.dose_time = self.after(patient.between(self.grace + 2, self.response - 5, 1))
        self.values: dict[str, Any] = {}

        if ventilated:
            self.ventilate()
        else:
            stay.trend("sbp", (stay.arrival, 88), (self.start, 94), (self.start + 8 * HOUR, 116))
            stay.write("course", wording.SOFT_PRESSURES, title=wording.UNIT_TITLES)
        if delirious:
            confused = [time for time in self.rounds if self.positive <= time <= self.clears]
            self.screens |= {time: "Positive" for time in confused if time in self.screens}
            self.rass |= {time: patient.choose(-2, -1) if ventilated else patient.choose(-1, 0, 1) for time in confused}
            self.rass[self.after(12)] = -1
            stay.write("course", wording.DELIRIUM, title=wording.TITLES)
        if delirious and not ventilated:
            stay.prescribe("ramelteon", self.positive.replace(hour=22, minute=10), self.end)
        self._plant_distractions()

    def _plant_distractions(self) -> None:
        patient, stay, hazards = self.patient, self.stay, self.patient.hazards
        if "billing_code" in hazards:
            stay.code("delirium")
            if not self.delirious:
                stay.write("course", wording.ON_THE_WARD, title=wording.TITLES)
        elif not self.delirious:
            stay.write("course", wording.CLEAR, under="routine")
        if "window_edge" in hazards and self.delirious:
            stay.give("lorazepam_iv", self.after(self.grace - patient.between(0.3, 0.9, 1)), ordered=self.after(-1))
        if "order_vs_done" in hazards:
            stay.give("lorazepam_iv", self.dose_time + 1.5 * HOUR, ordered=self.after(-2), status="Not Given")
        if "negated_mention" in hazards:
            stay.write(*patient.choose(*wording.NOT_THIS_TIME))
        if "distant_note" in hazards:
            for number, old in enumerate(self.history[1::3]):
                old.write(*wording.ABOUT_THE_MIND[number % len(wording.ABOUT_THE_MIND)])

    def after(self, hours: float) -> datetime:
        """Return the time this long after the first positive screen, or the one that would have been."""
        return self.positive + timedelta(minutes=round(hours * 60))

    def on_day(self, day: int, times: dict[datetime, Any]) -> list[datetime]:
        return [time for time in times if (time - self.start) // DAY + 1 == day]

    def ventilate(self) -> None:
        stay, tubed = self.stay, self.start + timedelta(minutes=3)
        minutes = (self.extubated - tubed) / timedelta(minutes=1)
        stay.chart("intubation", tubed)
        stay.chart("ventilation", tubed, minutes=minutes)
        stay.chart("extubation", self.extubated)
        stay.infuse("propofol", tubed, round(minutes * 1.8), minutes - 40, slows_after=900)
        stay.skip("oral_intake", end=self.extubated + 4 * HOUR)
        stay.code("respiratory_failure")
        stay.write("course", wording.VENTILATED, title=wording.AIRWAY_TITLES)
        sedated = {time: -1 for time in self.rounds if time < self.extubated}
        self.rass |= sedated
        self.goal |= sedated

    def give(self, drug: str) -> None:
        """Give a listed drug when it may not be given."""
        self.values["deliriogenic_dose"] = self.dose_time
        self.stay.give(drug, self.dose_time)

    def write_round(self, number: int, time: datetime) -> None:
        stay, level = self.stay, self.rass.get(time, 0)
        if time in self.rass:
            stay.chart("rass", time, RASS[level], number=level)
        # MIMIC stores the goal without its sign.
        stay.chart("goal_rass", time, RASS[self.goal[time]], number=abs(self.goal[time]))
        if time in self.screens:
            stay.chart("delirium_assessment", time, self.screens[time])
        if time < self.extubated:
            stay.chart("cpot_face", time, "Relaxed, Neutral", number=0)
            verbal = "No Response-ETT", 1
        else:
            pain, score = PAIN[number % len(PAIN)]
            stay.chart("pain_level", time, pain, number=score)
            confused = self.delirious and self.positive <= time <= self.clears
            verbal = ("Confused", 4) if confused else ("Oriented", 5)
        eye = ("To Pain", 2) if level <= -4 else ("To Speech", 3) if level < 0 else ("Spontaneously", 4)
        motor = ("Localizes Pain", 5) if level <= -3 else ("Obeys Commands", 6)
        for item, (text, points) in {"gcs_eye": eye, "gcs_verbal": verbal, "gcs_motor": motor}.items():
            stay.chart(item, time, text, number=points)
        up = time.hour in (12, 16) and time > self.bed_rest_until and level > -4
        stay.chart("activity", time, "Bedrest" if not up else "Bed as Chair" if time < self.extubated else "Chair")
        if time in self.mobility:
            stay.chart("mobility_score", time + HOUR / 2, MOBILITY[self.mobility[time]], number=self.mobility[time])

    def plan(self, **values: Any) -> Plan:
        self.stay.skip("rass", "delirium_assessment", "gcs_*")
        for number, time in enumerate(self.rounds):
            self.write_round(number, time)
        for time, contact in self.family.items():
            if self.start < time < self.end:
                self.stay.chart(contact, time)
        if self.delirious:
            self.values = {"first_positive": self.positive, "deliriogenic_dose": None} | self.values
        return Plan(self.stay, self.values | values, {"stay_id": self.stay_id})
