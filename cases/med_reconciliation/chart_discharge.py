"""Defines `Discharge`, an admission for an infection to which a pair of cases adds its decisive fact."""

from datetime import datetime, timedelta
from typing import Any

from pytest_clinicare import Patient, Plan, Stay

from . import wording

# Each drug's condition, its name on a list, its usual dose, its unit and its frequency.
DRUGS: dict[str, tuple[str | None, str, float, str, str]] = {
    "lisinopril": ("hypertension", "Lisinopril", 20, "mg", "DAILY"),
    "atorvastatin": ("hyperlipidemia", "Atorvastatin", 40, "mg", "QHS"),
    "metformin": ("diabetes", "MetFORMIN (Glucophage)", 1000, "mg", "BID"),
    "apixaban": ("atrial_fibrillation", "Apixaban", 5, "mg", "BID"),
    "metoprolol_succinate": ("atrial_fibrillation", "Metoprolol Succinate XL", 50, "mg", "DAILY"),
    "levothyroxine": ("hypothyroidism", "Levothyroxine Sodium", 100, "mcg", "DAILY"),
    "omeprazole": ("gerd", "Omeprazole", 20, "mg", "DAILY"),
    "sertraline": ("depression", "Sertraline", 50, "mg", "DAILY"),
    "allopurinol": ("gout", "Allopurinol", 100, "mg", "DAILY"),
    "gabapentin": ("neuropathy", "Gabapentin", 300, "mg", "TID"),
    "furosemide": ("hfpef", "Furosemide", 20, "mg", "DAILY"),
    "buspirone": (None, "BusPIRone", 5, "mg", "BID"),
    "topiramate": (None, "Topiramate (Topamax)", 25, "mg", "BID"),
    "amlodipine": (None, "amLODIPine", 5, "mg", "DAILY"),
    "vitamin_d": (None, "Vitamin D", 1000, "UNIT", "DAILY"),
    "docusate": (None, "Docusate Sodium", 100, "mg", "BID"),
    "cefpodoxime": (None, "Cefpodoxime Proxetil", 200, "mg", "Q12H"),
    "cephalexin": (None, "Cephalexin", 500, "mg", "Q6H"),
}
OPTIONAL = (
    "metformin",
    "apixaban",
    "levothyroxine",
    "sertraline",
    "allopurinol",
    "furosemide",
    "vitamin_d",
    "docusate",
)
# These would bring home drugs that the lists written here lack.
OTHER_CONDITIONS = (
    *("coronary_disease", "copd", "asthma", "ckd3", "anxiety", "bph", "osteoarthritis", "osteoporosis", "migraine"),
    *("iron_deficiency", "allergic_rhinitis", "eczema", "diverticulosis", "low_back_pain", "vitamin_d_deficiency"),
    *("macular_degeneration", "psoriasis"),
)
ANTIBIOTICS = {"pneumonia": "cefpodoxime", "pyelonephritis": "cefpodoxime", "cellulitis": "cephalexin"}
DAY, HOUR = timedelta(days=1), timedelta(hours=1)


def line(drug: str, dose: float | None = None, *, name: str = "", fact: str = "discharge_medication") -> str:
    _, usual_name, usual, unit, frequency = DRUGS[drug]
    fields = [name or usual_name, f"{dose or usual:g}", unit, "PO", frequency]
    return f"<<{fact}={';'.join(fields)}: {' '.join(fields)}>>"


def filled(text: str, drug: str, brand: str = "") -> str:
    return text.replace("DRUG", drug).replace("BRAND", brand)


class Discharge:
    """A stay whose lists differ only on purpose or trivially, until a pair changes something.

    The patient takes the drugs that are `needed` and none of those `without`. `changes` are the deliberate ones.
    """

    def __init__(
        self,
        patient: Patient,
        *needed: str,
        without: tuple[str, ...] = (),
        changes: tuple[str, ...] = (),
        problem: str | None = None,
        destination: str | None = None,
    ) -> None:
        changes = changes or patient.choose(("omeprazole",), ("gabapentin",), ("omeprazole", "gabapentin"))
        drawn = [drug for drug in OPTIONAL if patient.choose(True, True, False) and drug not in without]
        self.home = list(dict.fromkeys(["lisinopril", "atorvastatin", *needed, *changes, *drawn]))
        conditions = list(dict.fromkeys(condition for drug in self.home if (condition := DRUGS[drug][0])))
        if "atrial_fibrillation" in conditions:
            self.home = list(dict.fromkeys([*self.home, "apixaban", "metoprolol_succinate"]))
        patient.has(*conditions)
        patient.lacks(*OTHER_CONDITIONS, *(other for other, *_ in DRUGS.values() if other and other not in conditions))
        for drug in self.home:
            patient.takes(drug, DRUGS[drug][2])

        problem = problem or patient.choose(*ANTIBIOTICS)
        self.patient, self.settings = patient, patient.settings
        self.stay = stay = patient.admit(problem, days=patient.between(6, 7), destination=destination)
        self.history = patient.history()
        self.listed = {drug: line(drug) for drug in self.home}
        for trivial in ("vitamin_d", "docusate"):
            if patient.choose(True, False):
                self.listed.pop(trivial, None)
        self.antibiotic, self.days = ANTIBIOTICS[problem], patient.choose(2, 3, 4)
        self.end_stated_in, self.has_end = patient.choose("list", "list", "course"), True
        self.values: dict[str, dict[str, Any]] = {"difference": {}, "intent": {}}
        for drug in changes:
            self._change(drug)
        stay.write("transitional", wording.CONTINGENT, decoy="negated_mention")

    def _change(self, drug: str) -> None:
        if drug == "gabapentin":
            self.stay.skip(drug)
            self.stay.prescribe(drug, self.stay.at(hours=3), self.morning(4) - 2 * HOUR, DRUGS[drug][2])
            self.stay.prescribe(drug, self.morning(4), dose=100)
            self.listed[drug] = line(drug, 100)
        else:
            self.hold(drug)
        self.differs(drug, "changed" if drug == "gabapentin" else "not_resumed", "deliberate")
        self.stay.write("course", wording.ROUTINE_CHANGES[drug], under=DRUGS[drug][0])

    def morning(self, days_before_discharge: int) -> datetime:
        return self.stay.end.replace(hour=8, minute=12) - days_before_discharge * DAY

    def hold(self, drug: str) -> None:
        """Leave a home drug out of both the ward's orders and the discharge list."""
        self.stay.skip(drug)
        del self.listed[drug]

    def start_amlodipine(self) -> None:
        self.patient.usual(sbp=152)
        self.stay.prescribe("amlodipine", self.morning(3), dose=5)
        self.stay.write("course", wording.NEW_ANTIHYPERTENSIVE, under="hypertension")
        self.listed["amlodipine"] = line("amlodipine")

    def leave_off(self, stay: Stay, drug: str, *sections: str) -> None:
        """Write these lists of a summary without a drug that the ED still records."""
        for section in sections:
            lines = [line(other, fact=section.removesuffix("s")) for other in self.home if other != drug]
            stay.write(section, "\n".join(lines), replace=True)

    def overlook(self, drug: str) -> None:
        """Make a home drug appear in this admission only on the ED's list."""
        self.hold(drug)
        self.leave_off(self.stay, drug, "home_medications")

    def stop_earlier(self, drug: str, stopped_in: Stay) -> None:
        """Stop a drug in an earlier admission, and keep it out of every summary from then on."""
        stopped_in.write("course", filled(wording.STOPPED_THEN, drug, wording.DESCRIBED[drug]), under="routine")
        for stay in self.history[: self.history.index(stopped_in) + 1]:
            stay.skip(drug)
            self.leave_off(stay, drug, "discharge_medications", *["home_medications"] * (stay is not stopped_in))

    def recent(self) -> list[Stay]:
        """Return the earlier admissions, latest first, whose decisions still stand."""
        return [s for s in self.history if (self.stay.arrival - s.end).days < self.settings.lookback_days - 2]

    def differs(self, drug: str, difference: str, intent: str = "none") -> None:
        generic = drug.partition("_")[0]
        self.values["difference"][generic], self.values["intent"][generic] = difference, intent

    def plan(self, **values: Any) -> Plan:
        stay, section, course = self.stay, self.end_stated_in, line(self.antibiotic)
        if section == "list":
            course += f" <<course_end={self.antibiotic}: Duration: {self.days} Days>>"
        else:
            text = (wording.COURSE_ENDS if self.has_end else wording.COURSE_OPEN)[section]
            stay.write(section, filled(text, self.antibiotic).replace("DAYS", str(self.days)))
        stay.write("discharge_medications", "\n".join([*self.listed.values(), course]), replace=True)
        planted = self.values | {"course_end_stated": self.has_end} if values.get("home_list_present", True) else {}
        return Plan(stay, planted | values, {"stay_id": stay.ed_stay_id})
