"""Defines `Discharge`: an index admission, and the returns, visits and later years that a pair adds to it."""

from datetime import datetime, timedelta
from typing import Any, Literal

from pytest_clinicare import Patient, Plan, Stay

from . import wording

ILLNESSES = ("cellulitis", "diverticulitis", "gastroenteritis", "pneumonia", "syncope", "bowel_obstruction")
# Each test's itemid, unit and normal range.
BLOOD_CHECK = (
    (50983, "mEq/L", 135, 145),
    (50971, "mEq/L", 3.5, 5.1),
    (50902, "mEq/L", 96, 108),
    (50882, "mEq/L", 22, 32),
    (51006, "mg/dL", 6, 20),
    (50912, "mg/dL", 0.5, 1.2),
)


class Discharge:
    """An admission with intensive care, which ends before the revision, after it, or on its eve."""

    def __init__(
        self,
        patient: Patient,
        problem: str | None = None,
        *,
        era: Literal["before", "after", "eve"] = "before",
        earlier: int | None = None,
    ) -> None:
        self.patient, self.settings = patient, patient.settings
        length = patient.between(6, 8)
        days = {"before": -patient.between(60, 900), "after": patient.between(1, 900), "eve": -length - 1}[era]
        patient.describe(today=self.settings.revised_from + timedelta(days=days), age=patient.between(56, 80))
        patient.lacks("ckd3")
        self.problem = problem or patient.choose("cholangitis", "nstemi", "upper_gi_bleed")
        self.stay = stay = patient.admit(
            self.problem, days=length, destination=patient.choose("HOME", "HOME HEALTH CARE")
        )
        stay.icu(stay.start, stay.at(hours=patient.between(30, 60)))
        if not problem and self.problem == "upper_gi_bleed":
            self.film()
        self.history = patient.history(admissions=earlier)
        self.illness = patient.choose("cellulitis", "diverticulitis", "pneumonia")
        self.soon = patient.between(9, 22)
        self.closes = self.after(self.settings.window_days)
        stay.write("transitional", wording.APPOINTMENT, decoy="follow_up_assumed")
        if patient.choose(True, False):
            stay.write("transitional", wording.RISK)
        self.returns: dict[int, str] = {}

    def after(self, days: float = 0, hours: float = 0) -> datetime:
        return self.stay.end + timedelta(minutes=round(days * 1440 + hours * 60))

    def morning(self, day: float) -> datetime:
        return self.after(round(day)).replace(hour=8)

    def about(self, text: str) -> str:
        """Return a wording that dates something by the index illness."""
        return text.replace("ILLNESS", wording.ANCHORS[self.problem])

    def film(self, **report: Any) -> None:
        time = self.stay.at(hours=self.patient.between(3, 9, 1))
        self.stay.image("cxr_portable", time, indication=wording.FILM_INDICATION, **report)

    def back(self, start: datetime, classed: str = "unplanned", problem: str | None = None, **how: Any) -> Stay:
        """Add a later admission, and note its class if it is a return."""
        stay = self.patient.admit(problem or self.illness, start=start, **how)
        if stay.arrival <= self.closes:
            self.returns[stay.hadm_id] = classed
        return stay

    def observe(self, day: float, hours: float, classed: str, problem: str = "syncope", *, drg: bool = False) -> Stay:
        """Add a return that was registered as observation, and lasted this long from arrival."""
        end, ed_hours = self.after(day + 1).replace(hour=15), self.patient.between(4.5, 6.5, 1)
        start = end - timedelta(minutes=round((hours - ed_hours) * 60))
        kind = self.patient.choose("OBSERVATION ADMIT", "EU OBSERVATION")
        stay = self.back(start, classed, problem, end=end, kind=kind, destination="HOME", ed_hours=ed_hours)
        if not drg:
            stay.omit("drgcodes")
        return stay

    def later_years(self, count: int, first_day: float | None = None) -> list[Stay]:
        """Add admissions after the window, earliest first. Some mention care elsewhere that does not count."""
        patient, stays = self.patient, []
        day = first_day or patient.between(100, 150)
        for _ in range(count):
            start = self.after(day).replace(hour=int(patient.between(0, 23)))
            stays.append(patient.admit(patient.choose(*ILLNESSES), start=start, days=patient.between(3, 5)))
            day += patient.between(45, 130)
        for stay in stays[::5]:
            stay.write("hpi", wording.OTHER_CARE, in_passing=True)
        return stays

    def ed_visit(self, time: datetime) -> None:
        """Add a visit for a minor complaint, which ends at home."""
        patient, stay_id = self.patient, self.patient.new_id()
        visit = {"gender": patient.sex, "arrival_transport": "WALK IN", "disposition": "HOME"}
        left = time + timedelta(minutes=patient.between(150, 330))
        patient.add("edstays", stay_id=stay_id, intime=time, outtime=left, **visit)
        vitals = {"temperature": patient.between(97.6, 98.8, 1), "heartrate": patient.between(68, 92), "resprate": 16}
        vitals |= {"o2sat": 97, "sbp": patient.between(118, 146), "dbp": patient.between(66, 84)}
        complaint = patient.choose("Lower back pain", "Ankle injury", "Epistaxis")
        patient.add("ed_triage", stay_id=stay_id, acuity=3, chiefcomplaint=complaint, **vitals)
        patient.add("ed_vitalsign", stay_id=stay_id, charttime=time + timedelta(minutes=10), **vitals)

    def blood_check(self, time: datetime, comment: str | None = None) -> None:
        """Add one tube from an outpatient drawing station, with normal results."""
        patient = self.patient
        reported = time + timedelta(minutes=patient.between(50, 140))
        tube = {"specimen_id": patient.new_id(), "charttime": time, "storetime": reported, "priority": "ROUTINE"}
        for itemid, unit, low, high in BLOOD_CHECK:
            value = round(low + (high - low) * patient.between(0.35, 0.65, 2), 1 if high < 6 else 0)
            result = {"value": f"{value:g}", "valuenum": value, "valueuom": unit, "comments": comment}
            patient.add("labevents", itemid=itemid, ref_range_lower=low, ref_range_upper=high, **result, **tube)

    def plan(self, **values: Any) -> Plan:
        return Plan(self.stay, {"index_discharge": self.stay.end, "returns": self.returns or None} | values)
