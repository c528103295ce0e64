"""Defines `Recovery`, the admission for a colectomy that every pair of charts starts from."""

from datetime import datetime, timedelta
from typing import Any

from pytest_clinicare import Patient, Plan, Stay

from . import wording

CHEMISTRY = ("sodium", "potassium", "chloride", "bicarbonate", "anion_gap", "bun", "creatinine", "glucose")
OPERATIONS = {"sigmoid_cancer": "sigmoidectomy", "right_colon_cancer": "right_colectomy", "perforation": "hartmann"}


class Recovery:
    """An admission with an operation at `began`, in a patient whose creatinine is usually `level`.

    Routine creatinines stay within `drift` above that. The pair's hazards that change no verdict are planted here.
    """

    def __init__(
        self,
        patient: Patient,
        problem: str | None = None,
        *,
        icu: bool = False,
        drift: float = 0.1,
        flatus: int | None = None,
    ) -> None:
        self.patient, self.settings = patient, patient.settings
        days = patient.between(20, 900) * (1 if "amendment" in patient.hazards else -1)
        patient.describe(today=self.settings.revised_from + timedelta(days=days))
        patient.lacks("atrial_fibrillation", "coronary_disease", "ckd3", "iron_deficiency", "sleep_apnea")
        self.level = patient.between(0.9, 1.1, 1)
        patient.usual(creatinine=self.level)
        problem = problem or patient.choose("sigmoid_cancer", "right_colon_cancer")
        self.stay = stay = patient.admit(problem, days=patient.between(9, 10))
        self.history = patient.history()
        self.began = stay.at(minutes=patient.between(130, 200))
        stay.procedure(OPERATIONS[problem], self.began)
        if icu:
            stay.icu(self.at(4), self.at(100))
        patient.clinic(patient.today - timedelta(days=patient.between(7, 20), hours=-10), creatinine=self.level)
        stay.give("cefazolin", self.at(-0.5))
        stay.give("metronidazole", self.at(-0.6))
        stay.skip("heparin_sc", start=self.at(-1), end=self.at(8))
        stay.skip("ibuprofen", "lisinopril", "losartan", "metformin")
        stay.trend("wbc", (self.at(20), 11.5), (self.at(70), 8.5))
        stay.keep("creatinine", self.level, self.level, end=self.began)
        stay.keep("creatinine", self.level - 0.1, self.level + drift, start=self.began)
        day = flatus or int(patient.between(2, 3))
        self.says((wording.STOMA_GAS if problem == "perforation" else wording.FLATUS).replace("$day", str(day)))
        self.values: dict[str, Any] = {"baseline_creatinine": self.level}
        self._plant_distractions()

    def _plant_distractions(self) -> None:
        patient, stay = self.patient, self.stay
        if "negated_mention" in patient.hazards:
            stay.write(*patient.choose(*wording.ELSEWHERE), decoy="negated_mention")
        if "lookalike_item" in patient.hazards:
            stay.lab("urine_creatinine", self.at(patient.between(10, 30, 1)), patient.between(40, 140))
        if "order_vs_done" in patient.hazards:
            stay.order("Blood Bank", "Red Cell Product Order", self.at(-1))

    def at(self, hours: float) -> datetime:
        return self.began + timedelta(minutes=round(hours * 60))

    def on(self, day: int, hour: float = 13.25) -> datetime:
        """Return a time on a postoperative day."""
        return self.began.replace(hour=0, minute=0) + timedelta(days=day, hours=hour)

    def says(self, text: str | list[str]) -> None:
        self.stay.write("course", text, in_passing=True)

    def second_morning(self) -> datetime:
        """Return the last routine draw of the period in which a small rise in creatinine counts."""
        return self.stay.routine_draws(self.at(6), self.at(self.settings.early_hours - 0.5))[-1]

    def readmit(self, problem: str, days: float) -> Stay:
        """Add an admission that begins that many days after the operation."""
        return self.patient.admit(problem, start=self.at(days * 24 + 4), days=3, ed_hours=4)

    def scan(self, impression: str | list[str], fluid: str, **more: Any) -> None:
        """Add a CT of the abdomen on the fifth day."""
        findings = {"bowel": "Changes of recent colectomy. No obstruction.", "peritoneum": fluid}
        indication = "Abdominal pain after colectomy"
        self.stay.image(
            "ct_abdomen", self.on(5, 10.5), indication=indication, findings=findings, impression=impression, **more
        )

    def fibrillates(self, *, given: bool) -> None:
        """Add an arrhythmia on the second day, with an intravenous dose that may not have been given."""
        drug = self.patient.choose("metoprolol_iv", "diltiazem_iv")
        self.stay.order("Cardiology", "ECG", self.on(2, 20.1))
        self.stay.give(drug, self.on(2, 20.6), status="Administered" if given else "Not Given")
        self.says(wording.FIBRILLATION)

    def plan(self, **values: Any) -> Plan:
        return Plan(self.stay, self.values | values, {"procedure_time": self.began})
