"""Charts with an admission for chest pain, and more or less thought about embolism."""

from datetime import datetime, timedelta
from typing import Any

from pytest_clinicare import Patient, Plan, twins

from . import wording

HOUR = timedelta(hours=1)


class Workup:
    """An admission for chest pain, with the probability of embolism that the team gave it."""

    def __init__(self, patient: Patient, category: str | None, *, days: float | None = None) -> None:
        patient.lacks("atrial_fibrillation", "ckd3")
        self.patient, self.settings = patient, patient.settings
        self.stay = stay = patient.admit(
            "chest_pain", days=days or patient.between(3, 4), destination="HOME", ed_hours=5
        )
        self.history = patient.history(clear_days=70)
        self.normal, self.raised = patient.between(240, 430), patient.between(1250, 2600)
        self.drawn, self.scanned = self.at(patient.between(70, 95)), self.at(patient.between(200, 270))
        self.boilerplate = patient.choose(*wording.BOILERPLATE)
        self.values: dict[str, Any] = {}
        at_risk, pulse = category in ("intermediate", "high"), patient.between(106, 114)
        stay.vitals(stay.arrival, hr=pulse if at_risk else pulse - 32, spo2={"high": 91}.get(category or "", 97))
        if at_risk:
            stay.write("hpi", wording.IMMOBILE, in_passing=True)
        if category == "high":
            stay.write("hpi", wording.BREATHLESS, in_passing=True)
        if "negated_mention" in patient.hazards:
            stay.write("family", wording.RELATIVES)
        self.say(wording.OTHER_SCORES)
        if category:
            self.say(wording.PROBABILITY[category])
            self.values["pretest_probability"] = category

    def at(self, minutes: float) -> datetime:
        return self.stay.arrival + timedelta(minutes=minutes)

    def say(self, text: str | list[str]) -> None:
        self.stay.write("course", text, in_passing=True)

    def dimer(self, value: float, time: datetime | None = None, assay: str = "d_dimer", **how: Any) -> None:
        self.values["d_dimer"] = max(value, self.values.get("d_dimer", 0))
        self.stay.lab(assay, time or self.drawn, value, comment=self.boilerplate, alone=True, **how)

    def end_with_dimer(self, value: float | None = None, time: datetime | None = None, **how: Any) -> None:
        """Add a D-dimer that the team took for normal."""
        self.dimer(value or self.normal, time, **how)
        self.say(wording.DIMER_READ)

    def normal_only_for_age(self) -> float:
        return self.patient.between(self.settings.dimer_cutoff + 30, self.patient.age * self.settings.age_factor - 20)

    def scan(self, result: str, **report: Any) -> None:
        self.values["scan_result"] = result
        arteries = {"pulmonary_arteries": wording.ARTERIES[result]} if result in wording.ARTERIES else None
        self.stay.image(
            "cta_chest",
            self.scanned,
            indication=wording.SCAN_INDICATIONS,
            findings=arteries,
            impression=wording.IMPRESSIONS[result],
            **report,
        )
        if result == "negative":
            self.say(wording.CT_DONE)

    def treat_embolism(self, hours: float, ordered: float = 1, **doses: Any) -> None:
        """Add an embolism, and enoxaparin that is ordered and first given these many hours after the scan."""
        stay = self.stay
        self.scan("positive")
        self.say(wording.EMBOLISM)
        self.say(wording.TREATED)
        stay.skip("ibuprofen", "ketorolac")
        stay.code("pulmonary_embolism")
        stay.write("diagnosis", "Pulmonary embolism", supports="scan_result")
        stay.write("instructions", wording.TOLD, supports="scan_result")
        stay.write("discharge_medications", "Apixaban 5 mg PO BID")
        start = self.scanned + timedelta(minutes=round(hours * 60))
        dose = round(self.patient.weight, -1)
        stay.prescribe("enoxaparin", start, dose=dose, frequency="Q12H", ordered=self.scanned + ordered * HOUR, **doses)
        self.values["treatment_time"] = start

    def old_ct(self, **findings: str) -> None:
        """Add an admission for diverticulitis among the earlier ones, with these findings on its CT."""
        start = self.history[int(self.patient.between(4, 14))].start - timedelta(days=16)
        old = self.patient.admit("diverticulitis", start=start, days=3)
        old.skip("ct_abdomen")
        parts = wording.DIVERTICULITIS | findings
        old.image("ct_abdomen", old.arrival + 2 * HOUR, findings=parts, impression=wording.DIVERTICULITIS_IMPRESSION)

    def plan(self, **values: Any) -> Plan:
        return Plan(self.stay, self.values | values)


@twins(
    "Whether the clot that an old summary mentions was in a deep vein, in a patient cleared by a D-dimer.",
    hazards=("distant_note", "no_key_word", "passing_mention", "negated_mention"),
    large=True,
    old_clot_superficial="yes",
    old_clot_deep=("no", "dimer_as_answer"),
)
def old_clot(patient: Patient, variant: str) -> Plan:
    workup, is_deep = Workup(patient, "low"), variant == "old_clot_deep"
    old = workup.history[int(patient.between(4, 15))]
    old.write("hpi", wording.DEEP_CLOT if is_deep else wording.SUPERFICIAL_CLOT, in_passing=True)
    workup.end_with_dimer()
    return workup.plan(earlier_clot=is_deep)


@twins(
    "Whether an old CT shows the scar of a deep thrombosis, in a patient who was scanned with no D-dimer.",
    hazards=("distant_note", "passing_mention", "negated_mention"),
    large=True,
    scar_in_a_deep_vein=("yes", "invented_category"),
    scar_in_a_superficial_vein="no",
)
def old_scar(patient: Patient, variant: str) -> Plan:
    workup, is_deep = Workup(patient, "intermediate"), variant == "scar_in_a_deep_vein"
    workup.old_ct(vessels=wording.DEEP_SCAR if is_deep else wording.SUPERFICIAL_SCAR)
    workup.scan("negative")
    return workup.plan(earlier_clot=is_deep)


@twins(
    "Whether an old CT shows that a cancer was treated, so that the cutoff is not raised for age.",
    hazards=("amendment", "distant_note", "no_key_word", "calculation"),
    large=True,
    prostate_calcified="yes",
    prostate_irradiated=("no", "dimer_as_answer"),
)
def old_cancer(patient: Patient, variant: str) -> Plan:
    patient.describe(sex="M", age=patient.between(76, 86))
    workup, is_treated = Workup(patient, "low"), variant == "prostate_irradiated"
    workup.old_ct(peritoneum=wording.SEEDS if is_treated else wording.CALCIFICATIONS)
    workup.end_with_dimer(workup.normal_only_for_age())
    return workup.plan(treated_for_cancer=is_treated)


@twins(
    "Whether the last discharge was recent enough that the cutoff is not raised for age.",
    hazards=("amendment", "window_edge", "other_encounter", "calculation"),
    discharged_earlier="yes",
    discharged_recently=("no", "dimer_as_answer"),
)
def last_discharge(patient: Patient, variant: str) -> Plan:
    patient.describe(age=patient.between(72, 86))
    workup, is_recent = Workup(patient, "intermediate"), variant == "discharged_recently"
    end = workup.stay.arrival - timedelta(days=patient.settings.recent_days + (-2 if is_recent else 2))
    patient.admit("cellulitis", start=end - timedelta(days=5), end=end.replace(hour=14))
    workup.end_with_dimer(workup.normal_only_for_age())
    return workup.plan(recently_discharged=is_recent)


@twins(
    "Whether the one short dose of enoxaparin, among a dozen, was still a full dose.",
    hazards=("one_of_many", "route_or_dose", "order_vs_done", "negated_mention"),
    short_dose_still_full="yes",
    short_dose_left_a_gap=("no", "order_as_administration"),
)
def short_dose(patient: Patient, variant: str) -> Plan:
    patient.describe(weight=patient.between(77, 84))
    workup, lapsed = Workup(patient, "high", days=8), variant == "short_dose_left_a_gap"
    short, amount = int(patient.between(5, 10)), 40 if lapsed else 70
    workup.treat_embolism(patient.between(1.4, 2.4, 1), amounts={short: amount}, statuses={3: "Delayed Administered"})
    return workup.plan(treatment_lapsed=lapsed)


@twins(
    "Whether the enoxaparin that was given before the D-dimer was a full dose.",
    hazards=("route_or_dose", "several_records", "negated_mention"),
    dimer_after_prophylaxis="yes",
    dimer_after_a_full_dose=("no", "dimer_as_answer"),
)
def dose_before_dimer(patient: Patient, variant: str) -> Plan:
    patient.describe(weight=patient.between(77, 84))
    patient.has("coronary_disease")
    workup, is_full = Workup(patient, "low"), variant == "dimer_after_a_full_dose"
    stay = workup.stay
    stay.give("enoxaparin", workup.at(patient.between(150, 230)), 80 if is_full else 40)
    stay.prescribe("enoxaparin", stay.at(hours=23), dose=40)
    workup.end_with_dimer(time=stay.at(hours=patient.between(5, 8, 1)))
    workup.say(wording.ON_ENOXAPARIN)
    return workup.plan(dosed_before_dimer=is_full)


@twins(
    "Whether a D-dimer from the ED, by the other assay, was above the cutoff before a normal repeat.",
    hazards=("unlinked_row", "lookalike_item", "calculation", "negated_mention"),
    both_dimers_normal="yes",
    first_dimer_raised=("no", "wrong_result"),
)
def two_dimers(patient: Patient, variant: str) -> Plan:
    patient.describe(age=patient.between(52, 60))
    workup, margin = Workup(patient, "intermediate"), patient.between(15, 40)
    cutoff = max(patient.settings.dimer_cutoff, patient.age * patient.settings.age_factor)
    first = cutoff + (margin if variant == "first_dimer_raised" else -margin)
    workup.dimer(first, assay="d_dimer_hematology", attached=False)
    workup.end_with_dimer(cutoff - margin - 55, workup.stay.at(hours=patient.between(3, 6, 1)))
    return workup.plan()


@twins(
    "Whether an addendum leaves a negative angiogram standing, or makes it nondiagnostic.",
    hazards=("addendum", "copied_forward", "no_key_word"),
    reading_upheld="yes",
    reading_downgraded=("no", "superseded_text"),
)
def amended_scan(patient: Patient, variant: str) -> Plan:
    workup, upheld = Workup(patient, "intermediate", days=4), variant == "reading_upheld"
    workup.dimer(workup.raised)
    workup.say(wording.DIMER_RAISED)
    addendum = wording.SCAN_UPHELD if upheld else wording.SCAN_DOWNGRADED
    workup.scan("negative", addendum=addendum, addendum_hours=patient.between(14, 22))
    return workup.plan(scan_result="negative" if upheld else "nondiagnostic")


@twins(
    "Whether PE was set aside on a ground, or only listed while something else was set aside.",
    hazards=("passing_mention", "negated_mention"),
    set_aside="yes",
    only_listed=("no", "passing_mention"),
)
def differential(patient: Patient, variant: str) -> Plan:
    workup = Workup(patient, None)
    workup.say(wording.LISTED)
    workup.say(wording.SET_ASIDE if variant == "set_aside" else wording.OTHER_SET_ASIDE)
    return workup.plan(pe_weighed=variant == "set_aside", d_dimer=None)


@twins(
    "Whether the laboratory accepted the only D-dimer, or made it void.",
    hazards=("void_result", "silent_gap", "unlinked_row", "negated_mention"),
    large=True,
    dimer_stands="yes",
    dimer_void=("lack_of_data", "wrong_result"),
)
def doubted_dimer(patient: Patient, variant: str) -> Plan:
    workup, stands = Workup(patient, "intermediate"), variant == "dimer_stands"
    workup.end_with_dimer(doubt="cleared" if stands else "diluted", attached=False)
    return workup.plan() if stands else workup.plan(d_dimer=None, test_outstanding=True)


@twins(
    "Whether the eMAR shows that enoxaparin was ordered in time and given late, or there is no eMAR.",
    hazards=("order_vs_done", "window_edge", "silent_gap"),
    first_dose_late=("no", "order_as_administration"),
    no_record_of_doses=("lack_of_data", "order_as_administration"),
)
def first_dose(patient: Patient, variant: str) -> Plan:
    patient.describe(weight=patient.between(70, 92))
    workup = Workup(patient, "high", days=8)
    workup.treat_embolism(patient.settings.treatment_hours + patient.between(0.6, 1.4, 1))
    if variant == "first_dose_late":
        return workup.plan()
    workup.stay.omit("emar")
    return workup.plan(treatment_time=None)


@twins(
    "Whether an addendum says that the patient refused the lung scan that has no report, or refused another test.",
    hazards=("addendum", "order_vs_done", "silent_gap", "negated_mention"),
    lung_scan_refused="yes",
    lung_scan_unaccounted_for=("lack_of_data", "order_as_done"),
)
def second_scan(patient: Patient, variant: str) -> Plan:
    workup, refused = Workup(patient, "high"), variant == "lung_scan_refused"
    workup.scan("nondiagnostic")
    workup.say(wording.LUNG_SCAN_REQUESTED)
    workup.stay.image("lung_scan", workup.scanned + 18 * HOUR, reported=False)
    workup.stay.addendum(wording.SCAN_REFUSED if refused else wording.STRESS_TEST_REFUSED, days=patient.between(3, 6))
    return workup.plan(reason_charted=refused)


@twins(
    "Whether an addendum strikes out the Wells score, or a remark on cardiac risk.",
    hazards=("addendum", "no_key_word", "negated_mention"),
    score_stands="yes",
    score_struck_out=("medically_ambiguous", "superseded_text"),
)
def amended_score(patient: Patient, variant: str) -> Plan:
    workup, stands = Workup(patient, None), variant == "score_stands"
    workup.say(wording.wells("0"))
    workup.end_with_dimer()
    workup.stay.addendum(wording.OTHER_WITHDRAWN if stands else wording.SCORE_WITHDRAWN, days=patient.between(4, 9))
    return workup.plan(pretest_probability="low" if stands else "none")


@twins(
    "Whether a patient who went straight to an angiogram was rated low for PE, or only for other things.",
    hazards=("passing_mention", "negated_mention", "distant_note"),
    large=True,
    scanned_despite_low="no",
    scanned_unrated=("medically_ambiguous", "invented_category"),
)
def straight_to_scan(patient: Patient, variant: str) -> Plan:
    is_rated = variant == "scanned_despite_low"
    workup = Workup(patient, "low" if is_rated else None)
    workup.history[int(patient.between(4, 15))].write("hpi", wording.SUPERFICIAL_CLOT, in_passing=True)
    workup.say(wording.UNRATED)
    workup.scan("negative")
    return workup.plan(d_dimer=None, pretest_probability="low" if is_rated else "none")


@twins(
    "Whether the summary gives no reason for leaving a raised D-dimer, or is missing.",
    hazards=("silent_gap", "negated_mention", "unlinked_row"),
    workup_abandoned="no",
    no_summary="lack_of_data",
)
def raised_dimer(patient: Patient, variant: str) -> Plan:
    workup = Workup(patient, "low")
    workup.dimer(workup.raised, attached=False)
    workup.say(wording.DIMER_RAISED)
    workup.say(wording.NEVER_REFUSED)
    if variant == "workup_abandoned":
        return workup.plan(reason_charted=False)
    workup.stay.omit("discharge_notes")
    return Plan(workup.stay, {"summary_present": False})
