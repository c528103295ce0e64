"""Defines `Course`, an admission for septic shock whose summary makes several claims about it."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Any

from pytest_clinicare import Patient, Plan, Stay

from . import wording

ANTIBIOTICS = ("cef*", "vancomycin", "piperacillin*", "azithromycin", "doxycycline")
OTHER_SIDE = {"left": "right", "right": "left"}
DAY, HOUR = timedelta(days=1), timedelta(hours=1)


def on_side(text: str, side: str) -> str:
    return text.replace("SIDE", side).replace("OTHER", OTHER_SIDE[side])


def as_claim(texts: str | Sequence[str], kind: str, figure: object, qualifier: str = "") -> list[str]:
    """Return the wordings of a claim with its figure filled in, and marked for the rule."""
    shown = f"{figure} unit{'s' * (figure != 1)}" if kind == "red_cell_count" else str(figure)
    mark = f"<<claim={kind};{figure};{qualifier}: "
    return [
        text.replace("VALUE", shown).replace("<<claim: ", mark)
        for text in ([texts] if isinstance(texts, str) else texts)
    ]


class Course:
    """A stay whose summary makes the claims named, and some others but none of those `without`.

    All are true until a pair changes something.
    """

    def __init__(self, patient: Patient, *claims: str, without: Sequence[str] = (), revised: bool = False) -> None:
        days = patient.between(1, 900) if revised else -patient.between(20, 900)
        patient.describe(today=patient.settings.revised_from + days * DAY)
        # Nothing taken at home would have to be held in shock, so what the background says of home drugs stays true.
        patient.lacks("hypertension", "coronary_disease", "atrial_fibrillation", "hfpef", "ckd3", "diabetes", "bph")
        patient.lacks("anemia")
        patient.has("iron_deficiency", "hyperlipidemia", "gerd", "hearing_loss")
        patient.usual(hemoglobin=patient.between(9.0, 9.8, 1))
        self.patient = patient
        self.stay = stay = patient.admit(
            patient.choose("urosepsis", "urosepsis", "pneumonia", "cellulitis"),
            start=patient.today + timedelta(minutes=patient.between(12 * 60, 19 * 60)),
            ed_hours=patient.between(3.5, 5, 1),
            days=patient.between(8, 9),
        )
        self.history = patient.history()
        stay.icu(stay.start, self.on(5, patient.between(10, 15, 1)))
        stay.skip(*ANTIBIOTICS)
        stay.code("acute_kidney_injury")

        self.peak = patient.between(2.1, 3.2, 1)
        self.platelets = int(patient.between(12, 15)) * 10
        self.units = self.orders = patient.choose(1, 2, 2)
        self.days = patient.choose(6, 7, 7, 8)
        self.dose = patient.choose(20, 40)
        self.diuresed = self.on(4, patient.between(10, 16, 1))
        self.pressor_end = self.on(patient.choose(2, 3), patient.between(9, 20, 1))
        self.side = patient.choose("left", "right")
        self.texts: dict[str, str | list[str]] = dict(wording.CLAIMS)
        self.tells_patient = patient.choose(True, False, False)

        others = sorted(sorted(wording.CLAIMS.keys() - {*claims, *without}), key=lambda _: patient.between(0, 1, 6))
        chosen = [*claims, *others][: patient.choose(6, 7)]
        chosen = [kind for kind in chosen if wording.FOLLOWS.get(kind, kind) in chosen]
        self.status = dict.fromkeys(chosen, "supported")
        self.said: dict[str, object] = {
            "creatinine_peak": self.peak,
            "platelet_level": self.platelets,
            "red_cell_count": self.units,
            "antibiotic_course": self.days,
            "diuretic_dose": self.dose,
            "pressor_stop": (self.pressor_end - patient.today).days + 1,
            "lesion_side": self.side,
            "new_lesion": self.side,
        }
        self.qualifiers = {"red_cell_count": "icu", "antibiotic_course": "ceftriaxone"}
        self.diuretic: dict[str, Any] = {}
        self.ultrasound: dict[str, Any] = {}
        self.third_dose_in: tuple[str, ...] | None = None
        """The tables that have the third day's antibiotic, if it was ordered by itself."""

    def on(self, day: int, hour: float) -> datetime:
        """Return a time on a hospital day."""
        return self.patient.today + timedelta(days=day - 1, minutes=round(hour * 60))

    def old_stay(self) -> Stay:
        return self.history[int(self.patient.between(5, 16))]

    def _measure(self) -> None:
        stay, hazards = self.stay, self.patient.hazards
        worst = stay.routine_draws(self.on(2, 4))[0]
        stay.trend("creatinine", (stay.arrival, self.peak - 0.4), (self.on(4, 5), self.peak - 0.7), (stay.end, 1.0))
        stay.keep("creatinine", high=self.peak - 0.1)
        stay.lab("creatinine", worst, self.peak)
        stay.trend("platelets", (stay.arrival, self.platelets + 6), (stay.end, self.platelets - 4))
        stay.keep("platelets", self.platelets - 20, self.platelets + 20)
        stay.trend("temp", (stay.arrival, 101.6), (stay.start, 99.6), (self.on(3, 8), 98.7))
        stay.keep("temp", high=100.1, start=stay.start)
        stay.trend("sbp", (stay.arrival, 88), (stay.start, 84), (stay.at(hours=2), 104), (self.on(4, 8), 118))
        if "lookalike_item" in hazards:
            stay.lab("urine_creatinine", self.on(2, 10.4), self.patient.between(60, 140))
        if "lesion_side" in self.status:
            self.ultrasound |= {"findings": {"kidneys": on_side(wording.KIDNEYS, self.side)}}
            self.ultrasound |= {"impression": wording.IMPRESSION}
        stay.image("us_renal", self.on(2, 11.3), indication="Acute kidney injury", **self.ultrasound)

    def _treat(self) -> None:
        stay = self.stay
        first = stay.arrival + timedelta(minutes=85)
        last = first + (self.days - 1) * DAY + 2 * HOUR
        if self.third_dose_in is None:
            stay.prescribe("ceftriaxone", first, last)
        else:
            stay.prescribe("ceftriaxone", first, first + DAY + 2 * HOUR)
            stay.give("ceftriaxone", first + 2 * DAY + HOUR / 4, tables=self.third_dose_in)
            stay.prescribe("ceftriaxone", first + 3 * DAY, last)

        begun = stay.at(minutes=20)
        self.run_pressor(begun, (self.pressor_end - begun) / timedelta(minutes=1), 0.08)
        if "diuretic_dose" in self.status:
            stay.give("furosemide_iv", self.diuresed, self.dose, **self.diuretic)

        stay.trend("hemoglobin", (stay.arrival, 8.2), (self.on(2, 4), 6.6), (self.on(2, 8), 6.6))
        stay.trend("hemoglobin", (self.on(2, 20), 6.7 + self.units), (stay.end, 7.1 + self.units))
        for number in range(self.orders):
            hung = self.on(2, 9.2 + 3.4 * number)
            stay.order("Blood Bank", "Red Cell Product Order", hung - timedelta(minutes=50))
            if number < self.units:
                stay.infuse("red_cells", hung, 350, 120, slows_after=None if number else 60)

    def run_pressor(self, start: datetime, minutes: float, rate: float) -> None:
        amount = round(rate * self.patient.weight * minutes / 1000, 2)
        self.stay.infuse("norepinephrine", start, amount, minutes, rate=(rate, "mcg/kg/min"), slows_after=minutes // 2)

    def _narrate(self) -> None:
        stay = self.stay
        stay.write("course", wording.OPENING, replace=True)
        stay.write("course", wording.RECOVERY)
        for kind, texts in self.texts.items():
            title = wording.TITLES[wording.FOLLOWS.get(kind, kind)]
            if kind in self.status:
                to_patient = kind == "antibiotic_course" and self.tells_patient
                own = wording.DAYS_TO_PATIENT if to_patient else texts
                claim = as_claim(own, kind, self.said.get(kind, ""), self.qualifiers.get(kind, ""))
                stay.write("instructions" if to_patient else "course", claim, title=None if to_patient else title)
            elif kind in wording.IN_PASSING:
                stay.write("course", wording.IN_PASSING[kind], title=title)
        stay.write("transitional", wording.CONTINGENT, decoy="negated_mention")
        stay.write("pmh", wording.ELSEWHERE, decoy="negated_mention")

    def plan(self, statuses: dict[str, str] | None = None, **values: Any) -> Plan:
        self._measure()
        self._treat()
        self._narrate()
        return Plan(self.stay, {"claim_status": self.status | (statuses or {}), **values})
