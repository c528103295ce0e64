"""Defines `Overdose`, the ED visit and admission that every pair of charts starts from."""

from datetime import datetime, timedelta
from typing import Any

from pytest_clinicare import Patient, Plan

from . import wording

MINUTE, HOUR = timedelta(minutes=1), timedelta(hours=1)


class Overdose:
    """An admission of some days, or one that ends `hours` after arrival.

    The pair's hazards that change no verdict are planted here.
    """

    def __init__(
        self, patient: Patient, *, hours: float | None = None, destination: str = "HOME", age: float | None = None
    ) -> None:
        self.patient, self.settings = patient, patient.settings
        days = patient.between(20, 900) * (1 if "amendment" in patient.hazards else -1)
        patient.describe(age=age or patient.between(38, 63), today=self.settings.revised_from + timedelta(days=days))
        patient.has("opioid_use_disorder")
        start, wait = patient.today + patient.between(6 * 60, 9 * 60) * MINUTE, patient.between(2.2, 3, 1)
        self.stay = stay = patient.admit(
            "overdose",
            start=start,
            end=start + round((hours - wait) * 60) * MINUTE if hours else None,
            days=patient.between(4, 5),
            kind="EU OBSERVATION" if hours and hours < 24 else None,
            destination=destination,
            ed_hours=wait,
        )
        self.history = patient.history()
        self.first_dose = stay.arrival + patient.between(12, 30) * MINUTE
        self.item = patient.choose("take_home_naloxone", "addiction_contact")
        self.values: dict[str, Any] = {"last_naloxone_time": None}
        stay.keep("rr", low=self.settings.slow_rate + 1)
        if hours:
            # A stay of a few hours has none of the ward's routine, and ends with a last check of the blood.
            stay.write("course", wording.BRIEF_COURSE, replace=True)
            stay.lab("lactate", stay.end - patient.between(60, 100) * MINUTE, patient.between(0.8, 1.4, 1))
        if "negated_mention" in patient.hazards:
            stay.write("family", wording.RELATIVES, in_passing=True)
        if "billing_code" in patient.hazards:
            stay.code("drug_counseling")
        if "other_encounter" in patient.hazards:
            self.history[0].write("course", wording.OFFERED, under="opioid_use_disorder", decoy="outside_window")

    def presents(
        self,
        taken: str | list[str] = wording.HEROIN,
        *,
        field: str = wording.FIELD_NALOXONE,
        in_ed: bool = True,
        code: str = "heroin_poisoning",
        positive: tuple[str, ...] = ("opiate",),
    ) -> "Overdose":
        """Write what was taken and what rescuers did, and add the urine screen and any naloxone in the ED."""
        stay = self.stay
        stay.write("hpi", taken, in_passing=True)
        stay.write("hpi", field)
        stay.code(code)
        voided = stay.routine_draws()[0] + self.patient.between(25, 50) * MINUTE
        for drug in ("opiate", "methadone", "cocaine", "benzodiazepine"):
            stay.lab(f"{drug}_screen", voided, "POS" if drug in positive else "NEG", alone=True, attached=False)
        if in_ed:
            stay.vitals(stay.arrival, rr=self.settings.slow_rate - self.patient.between(1, 2), spo2=89)
            self.naloxone(self.first_dose)
            stay.trend("rr", (self.first_dose + 10 * MINUTE, 14))
        return self

    def naloxone(self, time: datetime, **how: Any) -> None:
        self.stay.give("naloxone", time, ordered=time - 4 * MINUTE, **how)
        self.values |= {"last_naloxone_time": time, "opioid_evidence": "naloxone"}

    def says(self, text: str | list[str], **shown: Any) -> None:
        """Write a sentence under the patient's opioid use. `shown` holds the findings that it bears out."""
        self.stay.write("course", text, under="opioid_use_disorder")
        self.values |= shown

    def follows_through(self) -> None:
        self.says(wording.KIT if self.item == "take_home_naloxone" else wording.SEEN, **{self.item: "done"})

    def buprenorphine_on_standby(self, *, given: bool) -> None:
        """Add a dozen scheduled doses that nurses held, but for one if `given`."""
        start, one = self.stay.at(hours=self.patient.between(14, 18)), int(self.patient.between(4, 8))
        statuses = dict.fromkeys(range(12), "Hold Dose") | ({one: "Delayed Administered"} if given else {})
        self.stay.prescribe("buprenorphine_naloxone", start, start + 69 * HOUR, statuses=statuses)
        self.says(wording.WITHDRAWAL, oud_medication="done" if given else "none")

    def earlier_visit(self, code: str, title: str) -> None:
        """Add an ED visit with this ICD-9 diagnosis and no admission, between two earlier admissions."""
        patient = self.patient
        start = self.history[int(patient.between(3, 12))].end + timedelta(days=patient.between(8, 16), hours=7)
        stay_id, times = patient.new_id(), {"intime": start, "outtime": start + patient.between(300, 420) * MINUTE}
        how = {"arrival_transport": "AMBULANCE", "disposition": "HOME"}
        patient.add("edstays", stay_id=stay_id, gender=patient.sex, race="UNKNOWN", **times, **how)
        vitals = {"temperature": 97.4, "heartrate": 72.0, "resprate": 12.0, "o2sat": 95.0, "sbp": 112.0, "dbp": 68.0}
        patient.add("ed_triage", stay_id=stay_id, **vitals, pain="UTA", acuity=2.0, chiefcomplaint="Lethargy")
        patient.add("transfers", transfer_id=patient.new_id(), eventtype="ED", careunit="Emergency Department", **times)
        patient.add("ed_diagnosis", stay_id=stay_id, seq_num=1, icd_code=code, icd_version=9, icd_title=title)

    def plan(self, **values: Any) -> Plan:
        return Plan(self.stay, self.values | values, {"stay_id": self.stay.ed_stay_id})

    def unaudited(self, **values: Any) -> Plan:
        self.values.clear()
        return self.plan(**values)
