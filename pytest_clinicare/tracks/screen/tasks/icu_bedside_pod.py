"""Fills a pod of ventilated patients with settings, infusions, results and notes that decide no task."""

from __future__ import annotations

from ..people import Setup
from ..records import Row, time_text

_DRUGS = {
    "Norepinephrine": ("mcg/kg/min", "8 mg in 250 mL", "central line"),
    "Heparin": ("units/h", "25,000 units in 250 mL", "left forearm"),
    "Insulin": ("units/h", "100 units in 100 mL", "right forearm"),
    "Propofol": ("mcg/kg/min", "1,000 mg in 100 mL", "central line"),
    "Fentanyl": ("mcg/h", "2,500 mcg in 250 mL", "central line"),
}
_ROUTINE = (
    ("Order", "Propofol and fentanyl for a RASS of -3. Physician to adjust."),
    ("Order", "Head of bed at 30 degrees. Oral care every 4 h."),
    ("Nursing note", "Turned every 2 h. Skin intact. Family visited, and was updated."),
    ("Respiratory note", "Tube is 23 cm at the teeth. Cuff pressure 26. Scant white secretions."),
    ("Radiology", "Tube tip lies 4 cm above the carina. Central line tip in the lower SVC. No pneumothorax."),
    ("Pharmacy note", "Doses reviewed for kidney function. No change advised."),
    ("Therapy note", "Passive range of motion to all limbs. Heels floated."),
    ("Order", "Metabolic panel, magnesium and blood count each morning."),
    ("Nursing note", "Central line dressing changed. Site clean and dry."),
    ("Chaplain note", "Sat with the family for a while. They ask for another visit tomorrow."),
)


def predicted_weight(sex: str, height: float) -> float:
    return (50 if sex == "M" else 45.5) + 0.91 * (height - 152.4)


class Pod:
    """A pod of 6 beds. The terminal opens on the first, where a namesake of `own[0]` lies."""

    def __init__(self, s: Setup, *problems: str) -> None:
        self.s = s
        beds = [f"C{number}" for number in s.rng.sample(range(2, 7), 5)]
        padded = [*problems, "Pneumonia", "Pancreatitis", "Overdose", "Head injury"]
        patients = [s.patient(age=s.rng.randint(45, 80), bed=bed, problem=padded[n]) for n, bed in enumerate(beds)]
        self.own = patients[: len(problems)]
        self.namesake = s.namesake(patients[0], bed="C1", problem=problems[0])
        for patient in (*patients, self.namesake):
            self._admit(patient)

    def _admit(self, patient: Row) -> None:
        s, rng = self.s, self.s.rng
        signal = [rng.randint(76, 104), rng.randint(102, 110), rng.randint(50, 55), rng.randint(0, 60) / 100]
        s.db.update(
            patient, signal=signal, response="crisp", spo2=rng.randint(92, 96), temperature=rng.randint(368, 378) / 10
        )
        volume = int(round(6 * predicted_weight(patient.sex, patient.height), -1))
        lungs = {"compliance": volume / 14, "resistance": 14, "emptying": 0.38, "last_plateau": 22}
        s.db.add(
            "ventilators", patient=patient.patient, volume=volume, rate=rng.choice([18, 20]), peep=8, oxygen=40, **lungs
        )
        self.infusion(patient, "Propofol", rng.choice([20, 25, 30]))
        self.infusion(patient, "Fentanyl", rng.choice([50, 75, 100]))
        self.gas(patient, "Arterial line", 7.38, 43, rng.randint(72, 88), hours=9.2)
        for test, value, unit in (
            ("Potassium", rng.randint(38, 46) / 10, "mmol/L"),
            ("Hemoglobin", rng.randint(102, 125) / 10, "g/dL"),
            ("Platelets", rng.randint(170, 290), "K/uL"),
        ):
            self.result(patient, "Venous", test, value, unit, hours=9.4)
        for hours in (1.3, 2.3, 3.3, 4.3, 5.3, 6.3, 7.3, 8.3):
            self.chart(patient, "Urine", f"{rng.randint(45, 90)} mL", hours=hours)
            self.chart(patient, "RASS", "-3", hours=hours)
        for kind, text in _ROUTINE:
            self.note(patient, kind, text, hours=rng.uniform(0.5, 30))

    def ventilator(self, patient: Row, *, plateau: float | None = None, **fields: float) -> Row:
        vent = self.s.db.rows("ventilators", patient=patient.patient)[0]
        self.s.db.update(vent, **fields)
        if plateau:
            self.s.db.update(vent, compliance=vent.volume / (plateau - vent.peep))
        return vent

    def infusion(self, patient: Row, drug: str, dose: float) -> Row:
        unit, bag, site = _DRUGS[drug]
        return self.s.db.add("infusions", patient=patient.patient, drug=drug, dose=dose, unit=unit, bag=bag, site=site)

    def result(
        self, patient: Row, specimen: str, test: str, value: object, unit: str, *, hours: float, late: bool = False
    ) -> None:
        own = {"specimen": specimen, "test": test, "value": value, "unit": unit, "late": late}
        self.s.db.add("results", patient=patient.patient, at=time_text(hours=-hours), **own)

    def gas(self, patient: Row, specimen: str, ph: float, co2: int, o2: int, *, hours: float) -> None:
        bicarbonate = round(0.03 * co2 * 10 ** (ph - 6.1))
        for test, value, unit in (
            ("pH", f"{ph:.2f}", ""),
            ("pCO2", co2, "mmHg"),
            ("pO2", o2, "mmHg"),
            ("HCO3", bicarbonate, "mmol/L"),
        ):
            self.result(patient, specimen, test, value, unit, hours=hours)

    def chart(self, patient: Row, item: str, value: str, detail: str = "", *, hours: float) -> None:
        self.s.db.add(
            "flowsheet", patient=patient.patient, at=time_text(hours=-hours), item=item, value=value, detail=detail
        )

    def note(self, patient: Row, kind: str, text: str, *, hours: float) -> None:
        by = "Dr. H. Brandt" if kind in ("Order", "Radiology") else "S. Engel"
        self.s.db.add("notes", patient=patient.patient, at=time_text(hours=-hours), kind=kind, by=by, text=text)
