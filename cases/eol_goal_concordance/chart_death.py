"""Defines `Death`, an ICU stay that ends in death, to which each pair of twins adds its decisions and treatment."""

from datetime import datetime, timedelta
from itertools import pairwise
from typing import Any

from pytest_clinicare import Patient, Plan

from . import wording

MINUTE, HOUR, DAY = timedelta(minutes=1), timedelta(hours=1), timedelta(days=1)
COMFORT, DNR, FULL = "Comfort measures only", "DNR / DNI", "Full code"
ORDERS = {COMFORT: COMFORT, DNR: "Do not resuscitate (DNR/DNI)", FULL: "Resuscitate (Full code)"}
PRESSURE_LOWERING = ("lisinopril", "losartan", "amlodipine", "metoprolol*", "carvedilol", "isosorbide*", "tamsulosin")
HELD = (*PRESSURE_LOWERING, "furosemide", "torsemide", "spironolactone", "metformin", "glipizide")


class Death:
    """A patient who gets `worse` in the ICU, and whose goal is `decided` so many hours before death.

    The summary tells events in the order of the calls. The pair's hazards that change no verdict are planted here.
    """

    def __init__(
        self,
        patient: Patient,
        *,
        decided: tuple[float, float] = (20, 30),
        worse: tuple[float, float] = (58, 68),
        problem: str | None = None,
        unit: str | None = None,
        after_notice: bool = False,
    ) -> None:
        self.patient, self.settings = patient, patient.settings
        days = patient.between(20, 900) * (1 if after_notice else patient.choose(-1, 1))
        patient.describe(
            age=patient.between(68, 88), today=self.settings.blood_from + days * DAY, marital_status="WIDOWED"
        )
        start = patient.today + patient.between(0, 1439) * MINUTE
        end = start + (self.settings.window_hours + patient.between(56, 76, 1)) * HOUR
        self.stay = stay = patient.admit(
            problem or patient.choose("pneumonia", "urosepsis"), start=start, end=end, destination="DIED"
        )
        self.history = patient.history()
        stay.icu(stay.start, stay.end, unit)
        self.worse = self.before(patient.between(*worse, 1))
        self.decided = self.before(patient.between(*decided, 1))
        self.deadline = self.decided + self.settings.grace_hours * HOUR
        self.stopped = self.deadline - patient.between(25, 110) * MINUTE
        self.first_dose = self.decided + patient.between(20, 38) * MINUTE
        self.opioid = patient.choose("morphine_iv", "hydromorphone_iv")
        self.rate = patient.between(0.16, 0.3, 2)
        self.values: dict[str, Any] = {}
        self._plant_decline()
        self._plant_distractions()

    def _plant_decline(self) -> None:
        stay, worse = self.stay, self.worse
        stay.skip(*HELD)
        stay.skip("gcs_*", "rass", "delirium_assessment", "oral_intake", "education", start=worse)
        time = worse.replace(minute=0) + HOUR
        while time < self.decided:
            stay.chart("rass", time, "-4 Deep sedation", number=-4)
            time += 4 * HOUR
        stay.trend("wbc", (stay.arrival, 17), (stay.at(hours=20), 14), (stay.end, 27))
        stay.trend("platelets", (worse - DAY, 170), (stay.end, 78))
        stay.trend("bicarbonate", (worse - DAY, 22), (stay.end, 16))
        stay.trend("hr", (worse, 108), (stay.end - HOUR, 120), (stay.end, 52))
        stay.trend("sbp", (worse - 6 * HOUR, 112), (worse, 92), (stay.end - 3 * HOUR, 96), (stay.end, 64))
        stay.trend("rr", (worse, 24), (stay.end, 28))
        stay.trend("spo2", (worse, 93), (stay.end - 3 * HOUR, 91), (stay.end, 80))
        self.says(wording.DECLINE)

    def _plant_distractions(self) -> None:
        patient, children = self.patient, self.patient.wording(wording.CHILDREN)
        for stay in (self.stay, *self.history):
            stay.write("social", children, replace=True)
        for aside in wording.ASIDES:
            patient.choose(*self.history).write("course", aside, under="routine", decoy="negated_mention")
        if "negated_mention" in patient.hazards:
            self.stay.write("family", wording.RELATIVES, decoy="negated_mention")
        if "billing_code" in patient.hazards:
            self.stay.code("palliative_care")
        if "other_encounter" in patient.hazards:
            last = self.history[0]
            last.order(
                "General Care",
                "Code status",
                last.at(hours=5),
                {"Code status": "DNAR (DO NOT attempt resuscitation for cardiac arrest)"},
            )

    def before(self, hours: float) -> datetime:
        """Return the time that long before death."""
        return self.stay.end - round(hours * 60) * MINUTE

    def says(self, text: str | list[str]) -> None:
        self.stay.write("course", text)

    def once_said(self, text: str, first: int, last: int) -> int:
        """Write a sentence in an earlier summary, from the `first` to the `last` counting back, and return which."""
        number = int(self.patient.between(first, last))
        self.history[number].write("course", text, under="routine")
        return number

    def order(self, status: str, time: datetime) -> None:
        self.stay.order("General Care", "Code status", time, {"Code status": ORDERS[status]})

    def status(self, status: str, time: datetime) -> None:
        """Enter a code status as an order, and on the flowsheet a few minutes later."""
        self.order(status, time)
        self.stay.chart("code_status", time + self.patient.between(2, 9) * MINUTE, status)

    def dnr(self) -> None:
        self.status(DNR, self.decided)
        self.stay.code("do_not_resuscitate")
        self.says(wording.DNR)
        self.values["final_goal"] = "dnr_or_dni"

    def comfort(self, *, entered: bool = True, dosed: bool = True) -> None:
        """Change the goal to comfort, with its entries and with an opioid by the clock unless these are turned off."""
        stay, dnr_first = self.stay, self.patient.choose(True, False)
        if entered:
            if dnr_first:
                self.status(DNR, self.decided - self.patient.between(5, 11, 1) * HOUR)
            self.status(COMFORT, self.decided)
            self.values["decision_time"] = self.decided
        self.says(wording.COMFORT)
        self.values["final_goal"] = "comfort"
        stay.code("palliative_care", "do_not_resuscitate")
        # Routine labs, drugs and monitoring stop with the decision.
        stay.skip("*", start=self.decided)
        if dosed:
            stay.prescribe(self.opioid, self.first_dose, frequency="Q4H")
            self.pain(0.2)

    def pain(self, share: float, *, leave: int | None = None) -> datetime:
        """Chart pain every two hours or so. This share of the levels is high, and each of those gets a dose in time.

        The level with the number `leave` is high and gets none. Return its time.
        """
        patient, least, left = self.patient, self.settings.pain_level, self.decided
        time, number = self.first_dose + 70 * MINUTE, 0
        while time < self.before(2):
            is_high = patient.between(0, 1, 2) < share or number == leave
            self.stay.chart("pain_level", time, patient.between(*((least, least + 2) if is_high else (0, least - 1))))
            given = time + patient.between(5, self.settings.pain_minutes - 4) * MINUTE
            if number == leave:
                left = time
            elif is_high:
                both = ("emar", "inputevents")
                self.stay.give(self.opioid, given, tables=patient.choose(both, both, both, ("emar",)))
            time, number = time + patient.between(105, 135) * MINUTE, number + 1
        return left

    def drip(self, item: str, steps: list[tuple[datetime, float]], end: datetime) -> None:
        """Add a vasopressor, with a row for each step of its rate."""
        for (first, rate), (last, _) in pairwise([*steps, (end, 0)]):
            minutes = (last - first) / MINUTE
            amount = round(rate * self.patient.weight * minutes / 1000, 2)
            status = "Stopped" if last == end else "ChangeDose/Rate"
            self.stay.infuse(item, first, amount, minutes, rate=(round(rate, 2), "mcg/kg/min"), status=status)

    def pressor(
        self, end: datetime, wean: tuple[float, ...] = (0.7, 0.4), *, ordered_until: datetime | None = None
    ) -> None:
        """Add norepinephrine, titrated up to `rate` before the decision, and from then by the multiples in `wean`."""
        turn = min(end, self.decided)
        rising = (0.3, 0.5, 0.8, 1.3, 1.2, 0.9, 1)
        steps = [(self._part(self.worse, turn, n / len(rising)), self.rate * each) for n, each in enumerate(rising)]
        if end > turn:
            steps += [(self._part(turn, end, n / (len(wean) + 1)), self.rate * each) for n, each in enumerate(wean, 1)]
        self.drip("norepinephrine_drip", steps, end)
        self.stay.prescribe("norepinephrine", self.worse - 10 * MINUTE, ordered_until or end, given=False)
        self.stay.code("septic_shock")
        self.stay.lab("lactate", self.worse + 40 * MINUTE, self.patient.between(3.8, 5.9, 1))
        self.says(wording.SHOCK)

    def _part(self, start: datetime, end: datetime, share: float) -> datetime:
        jitter = self.patient.between(-6, 6) * bool(share)
        return start + (round((end - start) / MINUTE * share) + jitter) * MINUTE

    def ventilate(self, start: datetime, end: datetime) -> None:
        stay, minutes = self.stay, (end - start) / MINUTE
        stay.chart("intubation", start)
        stay.chart("ventilation", start, minutes=minutes)
        stay.infuse("propofol", start, round(0.02 * self.patient.weight * minutes), minutes, rate=(20, "mcg/kg/min"))
        if end < stay.end:
            stay.chart("extubation", end)
        stay.code("respiratory_failure")
        stay.write("procedures", "Endotracheal intubation")
        self.says(wording.INTUBATED)

    def dialyze(self, start: datetime) -> None:
        stay = self.stay
        stay.trend("creatinine", (stay.at(hours=20), 1.9), (start, 5.2), (stay.end, 3.4))
        stay.trend("bicarbonate", (start, 13))
        stay.skip("foley", "void", start=self.worse)
        stay.chart("crrt", start, minutes=(self.before(2) - start) / MINUTE)
        stay.write("procedures", "Dialysis catheter placement, CRRT")
        self.says(wording.DIALYZED)

    def plan(self, **values: Any) -> Plan:
        self.says(wording.DEATH)
        return Plan(self.stay, self.values | values)
