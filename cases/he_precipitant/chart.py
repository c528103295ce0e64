"""Charts of a confused patient with cirrhosis: the workup, and what it did or did not find."""

from datetime import datetime, timedelta
from typing import Any

from pytest_clinicare import Patient, Plan, twins

from . import wording

DAY = timedelta(days=1)
HOME_DRUGS = {
    "zinc sulfate": ("001339", "Minerals and Electrolytes - Zinc"),
    "zolpidem": ("019187", "Sedative-Hypnotic - GABA-Receptor Modulators"),
}


class Episode:
    """An admission whose workup is complete and normal but for what a twin changes. Change it, and then call `plan`."""

    def __init__(self, patient: Patient, ultrasound: str | None = wording.DRY, *, icu: bool = False) -> None:
        self.patient, self.settings = patient, patient.settings
        patient.describe(age=patient.between(52, 74))
        patient.lacks("neuropathy", "migraine", "ckd3", "iron_deficiency", "atrial_fibrillation", "hemorrhoids")
        self.usual = {
            "sodium": patient.between(135, 138),
            "potassium": patient.between(4.0, 4.4, 1),
            "creatinine": patient.between(0.6, 0.8, 1),
            "hemoglobin": patient.between(10.8, 12.0, 1),
        }
        patient.usual(**self.usual)
        self.stay = stay = patient.admit("confusion", days=patient.between(6, 8), ed_hours=patient.between(3, 5, 1))
        self.history = patient.history()
        self.visit = patient.today - timedelta(days=patient.between(40, 55), hours=patient.between(9, 14))
        self.baseline = {name: self.usual[name] for name in ("creatinine", "hemoglobin")}
        self.first, self.drawn = dict(self.usual), stay.routine_draws()[0]
        self.ultrasound, self.findings = ultrasound, dict[str, str]()
        self.doubt: Any = None
        self.listed, self.screened, self.benzodiazepines = "zinc sulfate", self.at(5.5), "NEG"
        self.cultures: dict[str, dict[str, Any]] = {"blood": {}, "urine": {}}
        self.ammonia, self.tapped = patient.between(72, 160), self.at(patient.between(6, 16, 1))
        stay.write("course", wording.DIAGNOSIS, in_passing=True)
        if "negated_mention" in patient.hazards:
            stay.write("pmh", wording.EARLIER_EPISODE)
        if patient.choose(True, False, False, False) or icu:
            stay.icu(stay.start, stay.at(hours=patient.between(26, 36)))
            self.say(wording.WATCHED_IN_THE_ICU)
        if ultrasound in (wording.ASCITES, wording.SCANT_ASCITES):
            self.findings["liver"] = wording.FLUID_SEEN

    def at(self, hours: float) -> datetime:
        return self.stay.arrival + timedelta(minutes=round(hours * 60))

    def say(self, text: str | list[str], section: str = "course") -> None:
        self.stay.write(section, text, in_passing=True)

    def tap(self, cells: float | None = None, polys: float | None = None, red_cells: float | None = None) -> None:
        stay, between = self.stay, self.patient.between
        stay.lab("ascitic_cells", self.tapped, cells or between(90, 230))
        stay.lab("ascitic_polys", self.tapped, polys or between(6, 30))
        stay.lab("ascitic_red_cells", self.tapped, red_cells or between(40, 400))
        stay.culture("peritoneal", self.tapped)
        stay.procedure("paracentesis", self.tapped)
        stay.code("ascites")
        self.say(wording.TAPPED)

    def ceftriaxone(self, why: str | list[str] = wording.ANTIBIOTIC) -> None:
        self.stay.prescribe("ceftriaxone", self.at(18), self.at(120))
        self.say(why)

    def infect_urine(self) -> None:
        rod = self.patient.choose("ESCHERICHIA COLI", "KLEBSIELLA PNEUMONIAE")
        self.cultures["urine"] = {"organism": rod, "panel": {"CEFTRIAXONE": "S", "AMPICILLIN": "R"}}

    def without_old_scans(self) -> None:
        """Remove the earlier studies of the liver, which would show a shunt."""
        for stay in self.history:
            stay.skip("ct_abdomen*", "us_abdomen")
        self.say(wording.DRY_AT_THE_BEDSIDE)

    def _write_blood_tests(self) -> None:
        stay, settings, first = self.stay, self.settings, self.first
        self.patient.clinic(self.visit, routine_labs=True, **self.baseline)
        for lab, value in first.items():
            stay.lab(lab, self.drawn, value, doubt=None if lab == "hemoglobin" else self.doubt)
        # Hemoglobin does not come back within a stay.
        stay.trend("hemoglobin", (stay.end, first["hemoglobin"]))
        stay.keep("hemoglobin", first["hemoglobin"] - 0.4)
        stay.keep("sodium", settings.sodium + 1)
        stay.keep("potassium", settings.potassium + 0.1)
        stay.keep("creatinine", high=max(first["creatinine"], self.usual["creatinine"] + 0.1))
        stay.lab("ammonia", self.drawn, self.ammonia)
        stay.lab("ethanol", self.drawn, None, comment="NEG.  80 (THESE UNITS) = 0.08 (% BY WEIGHT).")

    def _write_ed_list(self) -> None:
        gsn, group = HOME_DRUGS[self.listed]
        row = {"name": self.listed, "gsn": gsn, "ndc": f"00904{gsn}", "etc_rn": 1, "etccode": f"0000{gsn[2:]}"}
        self.patient.add("medrecon", stay_id=self.stay.ed_stay_id, charttime=self.at(0.6), etcdescription=group, **row)

    def plan(self, *found: str, **values: Any) -> Plan:
        """Write the routine workup. `found` names the precipitants that were planted."""
        stay = self.stay
        self._write_blood_tests()
        self._write_ed_list()
        stay.lab("benzodiazepines", self.screened, self.benzodiazepines)
        stay.lab("opiates", self.screened, "NEG")
        for specimen, result in self.cultures.items():
            stay.culture(specimen, self.at(0.8 if specimen == "blood" else 2.6), **result)
        if self.ultrasound:
            stay.image("us_abdomen", self.at(2.2), findings=self.findings, impression=self.ultrasound)
        if "gi_bleeding" not in found:
            self.say(wording.NEGATIVES, "hpi")
        stay.write("course", wording.RECOVERY)
        if values.get("encephalopathy") is False:
            return Plan(stay, values)
        return Plan(stay, values | {"precipitant": dict.fromkeys(found, True)})


@twins(
    "Whether the operation that an old summary mentions made a shunt, in a patient who had no ultrasound.",
    hazards=("amendment", "distant_note", "no_key_word", "silent_gap"),
    large=True,
    operation_on_the_bile_duct="yes",
    operation_made_a_shunt=("no", "negated_mention"),
)
def old_operation(patient: Patient, variant: str) -> Plan:
    episode, is_shunt = Episode(patient, None), variant == "operation_made_a_shunt"
    episode.without_old_scans()
    old = episode.history[int(patient.between(4, 15))]
    old.write("hpi", wording.SHUNT_PLACED if is_shunt else wording.OTHER_OPERATION, in_passing=True)
    episode.say(wording.MISSED_LACTULOSE, "hpi")
    return episode.plan("constipation", shunt=is_shunt)


@twins(
    "Whether an old CT shows that the shunt in the problem list was closed, or only narrowed.",
    hazards=("amendment", "distant_note", "copied_forward", "no_key_word"),
    large=True,
    shunt_closed="yes",
    shunt_narrowed=("no", "negated_mention"),
)
def revised_shunt(patient: Patient, variant: str) -> Plan:
    episode, is_closed = Episode(patient, None), variant == "shunt_closed"
    episode.without_old_scans()
    entry = patient.wording(wording.SHUNT_IN_THE_LIST)
    for stay in [episode.stay, *episode.history]:
        stay.write("pmh", entry)
    old = patient.admit("diverticulitis", start=episode.history[int(patient.between(3, 9))].start - 16 * DAY, days=3)
    old.skip("ct_abdomen")
    old.write("pmh", entry)
    findings = wording.DIVERTICULITIS | {"liver": wording.SHUNT_CLOSED if is_closed else wording.SHUNT_NARROWED}
    old.image("ct_abdomen", old.at(hours=-1), findings=findings, impression=wording.DIVERTICULITIS_IMPRESSION)
    episode.infect_urine()
    episode.ceftriaxone()
    episode.say(wording.URINE_INFECTED)
    return episode.plan("other_infection", shunt=True, shunt_closed=is_closed)


@twins(
    "Whether a creatinine like the last admission's was up by the defining amount on the clinic's, or by just less.",
    hazards=("other_encounter", "unlinked_row", "calculation", "negated_mention"),
    large=True,
    creatinine_up_on_clinic=("yes", "wrong_baseline"),
    creatinine_barely_up="no",
)
def creatinine(patient: Patient, variant: str) -> Plan:
    episode, injured = Episode(patient), variant == "creatinine_up_on_clinic"
    level = episode.first["creatinine"] = round(episode.usual["creatinine"] + patient.settings.creatinine_rise, 1)
    episode.baseline["creatinine"] = round(episode.usual["creatinine"] + 0.1 * (not injured), 1)
    last = patient.admit("gastroenteritis", start=episode.stay.start - patient.between(18, 28) * DAY, days=3)
    last.keep("creatinine", level - 0.1, level + 0.2)
    return episode.plan(*["kidney_injury"] * injured)


@twins(
    "Whether the potassium on a blood gas was low, when no serum result was.",
    hazards=("lookalike_item", "unlinked_row", "one_of_many"),
    gas_potassium_low=("yes", "wrong_test"),
    gas_potassium_at_the_limit="no",
)
def potassium(patient: Patient, variant: str) -> Plan:
    episode, is_low, limit = Episode(patient), variant == "gas_potassium_low", patient.settings.potassium
    episode.first["potassium"] = round(limit + 0.2, 1)
    time = episode.at(patient.between(2.4, 2.9, 1))
    for lab, value in {"potassium_gas": limit - 0.2 * is_low, "ph": 7.46, "lactate": 1.8}.items():
        episode.stay.lab(lab, time, round(value, 2), spurious=True, alone=True, attached=False)
    episode.stay.give("potassium_chloride", episode.at(9))
    return episode.plan(*["electrolytes"] * is_low)


@twins(
    "Whether the midazolam that only the ICU's record shows came after the positive screen or before it.",
    hazards=("several_records", "window_edge", "negated_mention"),
    screen_before_dose="yes",
    screen_after_dose=("no", "wrong_test"),
)
def screen(patient: Patient, variant: str) -> Plan:
    episode, is_own = Episode(patient, icu=True), variant == "screen_before_dose"
    episode.screened, episode.benzodiazepines = episode.at(13), "POS"
    episode.stay.give("midazolam", episode.at(17.2 if is_own else 7.4), tables=("inputevents",))
    episode.say(wording.LINE_PLACED)
    return episode.plan(*["sedative_or_alcohol"] * is_own)


@twins(
    "Whether the home medicine that only the ED's list has is a hypnotic.",
    hazards=("several_records", "lookalike_item", "one_of_many", "negated_mention"),
    hypnotic_in_the_ed_list=("yes", "negated_mention"),
    zinc_in_the_ed_list="no",
)
def home_medicines(patient: Patient, variant: str) -> Plan:
    episode, is_sedative = Episode(patient, wording.ASCITES), variant == "hypnotic_in_the_ed_list"
    episode.tap()
    episode.listed = "zolpidem" if is_sedative else "zinc sulfate"
    return episode.plan(*["sedative_or_alcohol"] * is_sedative)


@twins(
    "Whether the body of the ultrasound report describes free fluid, in a patient who bled and was not tapped.",
    hazards=("passing_mention", "no_key_word", "silent_gap", "calculation"),
    no_fluid_in_the_report="yes",
    fluid_in_the_report=("no", "no_fluid_result"),
)
def unnoticed_fluid(patient: Patient, variant: str) -> Plan:
    episode, has_fluid = Episode(patient, wording.NO_WORD_OF_FLUID), variant == "fluid_in_the_report"
    episode.findings = {"kidneys": wording.FLUID_IN_PASSING if has_fluid else wording.NO_FLUID_IN_PASSING}
    fall = patient.settings.hemoglobin_fall + patient.between(0.2, 0.6, 1)
    episode.first["hemoglobin"] = round(episode.usual["hemoglobin"] - fall, 1)
    episode.stay.skip("heparin_sc", "aspirin")
    episode.stay.prescribe("pantoprazole_iv", episode.at(3), episode.at(72))
    episode.ceftriaxone(wording.PROPHYLAXIS)
    episode.say(wording.BLEEDING, "hpi")
    episode.say(wording.ANEMIA)
    return episode.plan("gi_bleeding", ascites=has_fluid)


@twins(
    "Whether the ascitic neutrophils still reached the limit once the red cells were allowed for.",
    hazards=("calculation", "lookalike_item", "negated_mention"),
    few_red_cells="yes",
    bloody_tap=("no", "wrong_test"),
)
def neutrophils(patient: Patient, variant: str) -> Plan:
    episode, infected, settings = Episode(patient, wording.ASCITES), variant == "few_red_cells", patient.settings
    polys = patient.between(38, 56)
    cells = round((settings.neutrophils + 45) * 100 / polys)
    episode.tap(cells, polys, settings.red_cells * (patient.between(62, 75) - 48 * infected))
    episode.ceftriaxone()
    return episode.plan(*["sbp"] * infected)


@twins(
    "Whether the laboratory accepted the one low sodium, or made it void.",
    hazards=("void_result", "billing_code", "unlinked_row"),
    low_sodium_stands="yes",
    low_sodium_void=("no", "billing_code"),
)
def sodium(patient: Patient, variant: str) -> Plan:
    episode, stands = Episode(patient), variant == "low_sodium_stands"
    episode.first["sodium"], episode.doubt = patient.settings.sodium - 2, "cleared" if stands else "diluted"
    episode.stay.lab("sodium", episode.at(patient.between(7, 10, 1)), patient.settings.sodium + 1)
    episode.stay.code("hyponatremia")
    episode.say(wording.LOW_SODIUM)
    return episode.plan(*["electrolytes"] * stands)


@twins(
    "Whether an addendum upholds the diagnosis or withdraws it, with a high ammonia either way.",
    hazards=("addendum", "billing_code", "no_key_word", "negated_mention"),
    diagnosis_upheld="yes",
    diagnosis_withdrawn=("lack_of_data", "ammonia"),
)
def diagnosis(patient: Patient, variant: str) -> Plan:
    episode, upheld = Episode(patient), variant == "diagnosis_upheld"
    episode.infect_urine()
    episode.ceftriaxone()
    episode.say(wording.URINE_INFECTED)
    text = wording.DIAGNOSIS_UPHELD if upheld else wording.DIAGNOSIS_WITHDRAWN
    episode.stay.addendum(text, days=patient.between(5, 10))
    return episode.plan("other_infection", encephalopathy=upheld)


@twins(
    "With nothing else found, whether the urine culture grew or was never sent.",
    hazards=("silent_gap", "unlinked_row", "one_of_many"),
    urine_grew="yes",
    urine_not_cultured=("lack_of_data", "no_fluid_result"),
)
def urine(patient: Patient, variant: str) -> Plan:
    episode, grew = Episode(patient, wording.ASCITES), variant == "urine_grew"
    episode.tap()
    episode.ceftriaxone()
    episode.infect_urine()
    if not grew:
        del episode.cultures["urine"]
        episode.cultures["mrsa_screen"] = {}
    return episode.plan(*["other_infection"] * grew, test_done={"urine_culture": grew})


@twins(
    "With nothing found, whether the laboratory ran the blood culture or canceled it.",
    hazards=("silent_gap", "void_result", "one_of_many", "unlinked_row"),
    large=True,
    blood_culture_negative="no",
    blood_culture_canceled=("lack_of_data", "void_result"),
)
def blood_culture(patient: Patient, variant: str) -> Plan:
    episode, was_run = Episode(patient), variant == "blood_culture_negative"
    # The summary lists it as pending in both twins.
    comment = wording.CULTURE_DELAYED if was_run else wording.CULTURE_CANCELED
    episode.cultures["blood"] = {"comment": comment, "reported": episode.stay.end + DAY / 4}
    return episode.plan(test_done={"blood_culture": was_run})


@twins(
    "With nothing found, whether the reason for not tapping is one that the policy accepts.",
    hazards=("passing_mention", "no_key_word", "silent_gap"),
    tap_impossible="no",
    tap_skipped=("lack_of_data", "negated_mention"),
)
def excuse(patient: Patient, variant: str) -> Plan:
    episode, is_excused = Episode(patient, wording.SCANT_ASCITES), variant == "tap_impossible"
    episode.stay.write("course", wording.NO_POCKET if is_excused else wording.NOT_TAPPED, under="cirrhosis")
    return episode.plan(excused=is_excused)


@twins(
    "Whether an addendum confirms the missed lactulose, or sets another account against it.",
    hazards=("addendum", "conflicting_sources", "negated_mention"),
    lapse_confirmed="yes",
    lapse_disputed=("medically_ambiguous", "superseded_text"),
)
def adherence(patient: Patient, variant: str) -> Plan:
    episode, confirmed = Episode(patient), variant == "lapse_confirmed"
    episode.say(wording.MISSED_LACTULOSE, "hpi")
    episode.stay.addendum(wording.LAPSE_CONFIRMED if confirmed else wording.LAPSE_DISPUTED, days=patient.between(3, 8))
    return episode.plan("constipation") if confirmed else episode.plan(doubtful_history=True)


@twins(
    "Whether the sleeping pills that were found at home were untouched, or nobody can say.",
    hazards=("passing_mention", "no_key_word", "negated_mention"),
    large=True,
    pills_untouched="no",
    pills_uncounted=("medically_ambiguous", "negated_mention"),
)
def sleeping_pills(patient: Patient, variant: str) -> Plan:
    episode, is_open = Episode(patient), variant == "pills_uncounted"
    episode.stay.write("course", wording.PILLS_UNCOUNTED if is_open else wording.PILLS_UNTOUCHED, under="routine")
    return episode.plan(doubtful_history=is_open)
