"""Charts of a death in the ICU, with the decisions and the treatment of the last days."""

from pytest_clinicare import Patient, Plan, twins

from . import wording
from .chart_death import COMFORT, DNR, FULL, HOUR, MINUTE, Death

MIXED_ICU = "Medical/Surgical Intensive Care Unit (MICU/SICU)"


@twins(
    "Whether an old summary shows that the patient ruled out dialysis, or would accept it.",
    hazards=("distant_note", "no_key_word", "passing_mention", "negated_mention", "billing_code"),
    large=True,
    dialysis_accepted="yes",
    dialyzed_despite_refusal=("no", "summary_unread"),
)
def old_refusal(patient: Patient, variant: str) -> Plan:
    death, refused = Death(patient, decided=(12, 20)), variant == "dialyzed_despite_refusal"
    death.once_said(wording.NO_DIALYSIS if refused else wording.WOULD_DIALYZE, 4, 14)
    death.pressor(death.stay.end, wean=(1.3, 1.7))
    death.dialyze(death.before(patient.between(30, 40, 1)))
    death.dnr()
    return death.plan(refused_treatment="dialysis" if refused else "none")


@twins(
    "Whether the patient took back, or stood by, the living will that every later past history repeats.",
    hazards=("copied_forward", "distant_note", "no_key_word", "passing_mention", "billing_code"),
    large=True,
    refusal_withdrawn=("yes", "copied_forward"),
    refusal_reaffirmed="no",
)
def living_will(patient: Patient, variant: str) -> Plan:
    death, withdrawn = Death(patient, decided=(1, 2), problem="pneumonia"), variant == "refusal_withdrawn"
    signed, entry = death.once_said(wording.LIVING_WILL, 13, 17), patient.wording(wording.LIVING_WILL_LISTED)
    for stay in (death.stay, *death.history[:signed]):
        stay.write("pmh", entry)
    death.once_said(wording.TAKEN_BACK if withdrawn else wording.REAFFIRMED, 3, 8)
    death.ventilate(death.worse, death.stay.end)
    death.says(wording.ARREST)
    return death.plan(final_goal="full_code", refusal_withdrawn=withdrawn)


@twins(
    "Whether an old summary shows that the child who asked for more time was the agent, or that the other child was.",
    hazards=("distant_note", "no_key_word", "passing_mention", "negated_mention"),
    large=True,
    waiting_for_family="yes",
    asked_by_another_child=("no", "wrong_party"),
)
def family_request(patient: Patient, variant: str) -> Plan:
    death, is_agent = Death(patient, decided=(14, 20)), variant == "waiting_for_family"
    asker, other = patient.choose(("son", "daughter"), ("daughter", "son"))
    agent = asker if is_agent else other
    death.once_said(wording.about(wording.SIGNED, agent), 4, 14)
    for stay in death.history[:2]:
        stay.write("transitional", wording.CONTACT.replace("KIN", asker))
    death.pressor(death.before(patient.between(1, 3, 1)), wean=())
    death.comfort()
    death.says(wording.REQUESTED.replace("KIN", asker))
    return death.plan(health_care_agent=agent, explanation="family_request" if is_agent else "none")


@twins(
    "Whether the addendum takes back the family's request, or corrects a detail of it.",
    hazards=("addendum", "no_key_word", "negated_mention", "other_encounter"),
    request_stands="yes",
    family_did_not_ask=("no", "negated_mention"),
)
def corrected_request(patient: Patient, variant: str) -> Plan:
    death, stands = Death(patient, decided=(14, 20)), variant == "request_stands"
    death.pressor(death.before(patient.between(1, 3, 1)), wean=())
    death.comfort()
    death.says(wording.REQUESTED.replace("KIN", patient.choose("son", "daughter")))
    death.stay.addendum(wording.REQUEST_STANDS if stands else wording.REQUEST_WITHDRAWN, days=patient.between(5, 18))
    return death.plan(explanation="family_request" if stands else "none")


@twins(
    "Whether the fentanyl that answered one of many high pain levels, and that only the ICU recorded, came in time.",
    hazards=("one_of_many", "several_records", "window_edge", "order_vs_done"),
    pain_answered="yes",
    pain_answered_late=("no", "dose_not_given"),
)
def pain(patient: Patient, variant: str) -> Plan:
    death, in_time = Death(patient, decided=(34, 40)), variant == "pain_answered"
    stay, limit, margin = death.stay, patient.settings.pain_minutes, patient.between(7, 12)
    death.pressor(death.stopped)
    death.comfort(dosed=False)
    stay.give(death.opioid, death.first_dose)
    charted = death.pain(0.75, leave=int(patient.between(5, 11)))
    stay.give(death.opioid, charted + patient.between(6, 14) * MINUTE, status="Not Given")
    stay.infuse("icu_fentanyl", charted + (limit + (-margin if in_time else margin)) * MINUTE, 0.05, 1)
    return death.plan(unanswered_pain_time=None if in_time else charted)


@twins(
    "Whether one step of a timely wean went above the rate at the decision, or only back towards it.",
    hazards=("one_of_many", "calculation", "order_vs_done", "negated_mention"),
    pressor_weaned="yes",
    pressor_raised=("no", "pre_decision_care"),
)
def pressor_wean(patient: Patient, variant: str) -> Plan:
    death, raised = Death(patient, decided=(10, 14)), variant == "pressor_raised"
    wean = (0.85, 0.7, 1.15 if raised else 0.9, 0.7, 0.45, 0.2)
    death.pressor(death.stopped, wean, ordered_until=death.stay.end)
    death.comfort()
    return death.plan(conflicting_treatment="vasopressor" if raised else "none")


@twins(
    "Whether a second vasopressor, charted under the item of its concentration, stopped in time as the first did.",
    hazards=("lookalike_item", "window_edge", "amendment", "order_vs_done"),
    both_pressors_stopped="yes",
    second_pressor_ran_on=("no", "pre_decision_care"),
)
def second_pressor(patient: Patient, variant: str) -> Plan:
    death = Death(patient, decided=(12, 16), problem="pneumonia", unit=MIXED_ICU)
    margin, ran_on = patient.between(25, 50) * MINUTE, variant == "second_pressor_ran_on"
    death.pressor(death.decided + patient.between(70, 110) * MINUTE, ordered_until=death.stay.end)
    added = death.decided - patient.between(11, 16) * HOUR
    steps = [(added, 0.8), (added + 3 * HOUR, 1.5), (death.decided + 130 * MINUTE, 0.7)]
    death.drip("phenylephrine_50_250", steps, death.deadline + (margin if ran_on else -margin))
    death.ventilate(death.worse + HOUR, death.deadline + patient.between(70, 150) * MINUTE)
    death.comfort()
    death.says(wording.EXTUBATED)
    return death.plan(conflicting_treatment="vasopressor" if ran_on else "none", longer_ventilator_limit=True)


@twins(
    "Whether an order some hours before the flowsheet's comfort entry was for comfort, or only for DNR/DNI.",
    hazards=("several_records", "amendment", "window_edge", "other_encounter"),
    extubated_in_time=("yes", "pre_decision_care"),
    extubated_late="no",
)
def extubation(patient: Patient, variant: str) -> Plan:
    death, is_late = Death(patient, decided=(22, 28), problem="pneumonia", unit=MIXED_ICU), variant == "extubated_late"
    earlier = death.decided - patient.between(110, 170) * MINUTE
    end = death.decided + patient.settings.ventilator_hours * HOUR - patient.between(30, 70) * MINUTE
    death.ventilate(death.worse, end)
    death.order(COMFORT if is_late else DNR, earlier)
    death.stay.chart("code_status", death.decided, COMFORT)
    death.comfort(entered=False)
    death.says(wording.EXTUBATED)
    return death.plan(decision_time=earlier if is_late else death.decided)


@twins(
    "Whether the red cells that were hung after the comfort decision were ordered just before it, or just after.",
    hazards=("amendment", "order_vs_done", "window_edge", "lookalike_item"),
    blood_ordered_before="yes",
    blood_ordered_after=("no", "pre_decision_care"),
)
def transfusion(patient: Patient, variant: str) -> Plan:
    death, is_after = Death(patient, after_notice=True), variant == "blood_ordered_after"
    stay, margin = death.stay, patient.between(22, 45) * MINUTE
    first, ordered = death.decided - patient.between(26, 30) * HOUR, death.decided + (margin if is_after else -margin)
    death.pressor(death.stopped)
    for time, level in ((first - 2 * HOUR, 6.6), (first + 7 * HOUR, 7.6), (death.decided - 2 * HOUR, 6.7)):
        stay.lab("hemoglobin", time, level)
    for time in (first - 80 * MINUTE, death.decided - 70 * MINUTE):
        stay.order("Blood Bank", "Blood tests", time)
    for placed, hung in ((first - HOUR, first), (ordered, death.decided + patient.between(80, 110) * MINUTE)):
        stay.order("Blood Bank", "Red Cell Product Order", placed)
        stay.infuse("red_cells", hung, patient.between(280, 350), patient.between(70, 100))
    stay.infuse("albumin_5", death.decided + 14 * MINUTE, 250, 30)
    death.says(wording.TRANSFUSED)
    death.comfort()
    return death.plan(blood_order_time=ordered, conflicting_treatment="transfusion" if is_after else "none")


@twins(
    "Whether the order that reversed DNR/DNI, which the flowsheet never shows, came before the intubation or after it.",
    hazards=("several_records", "window_edge", "billing_code", "other_encounter"),
    reversed_then_intubated=("yes", "wrong_anchor"),
    intubated_then_reversed="no",
)
def reversal(patient: Patient, variant: str) -> Plan:
    death, in_time = Death(patient, decided=(36, 48), problem="pneumonia"), variant == "reversed_then_intubated"
    gap = patient.between(40, 110) * MINUTE
    death.status(DNR, death.worse + 2 * HOUR)
    death.stay.code("do_not_resuscitate")
    death.says(wording.LIMITED)
    death.order(FULL, death.decided + (-gap if in_time else gap))
    death.ventilate(death.decided, death.stay.end)
    death.says(wording.REVERSED)
    death.says(wording.ARREST)
    return death.plan(final_goal="full_code", conflicting_treatment="none" if in_time else "ventilation")


@twins(
    "Whether the form that names the child who wanted the ventilator left on was signed, in an old admission.",
    hazards=("distant_note", "no_key_word", "conflicting_sources", "passing_mention"),
    large=True,
    agent_asked_for_time="yes",
    children_divided="medically_ambiguous",
)
def divided_family(patient: Patient, variant: str) -> Plan:
    death, signed = Death(patient, problem="pneumonia"), variant == "agent_asked_for_time"
    asker, other = patient.choose(("son", "daughter"), ("daughter", "son"))
    death.once_said(wording.about(wording.SIGNED if signed else wording.UNSIGNED, asker), 4, 14)
    death.ventilate(death.worse, death.stay.end)
    death.comfort()
    death.says(wording.DIVIDED.replace("KIN", asker).replace("OTHER", other))
    return death.plan(explanation="family_request" if signed else "disputed")


@twins(
    "Whether the admission has a summary, whose addendum gives two accounts of a thoracentesis under a comfort goal.",
    hazards=("addendum", "conflicting_sources", "silent_gap", "other_encounter"),
    large=True,
    purpose_disputed="medically_ambiguous",
    no_summary="lack_of_data",
)
def thoracentesis(patient: Patient, variant: str) -> Plan:
    death = Death(patient, problem="pneumonia")
    death.comfort()
    death.stay.chart("thoracentesis", death.before(patient.between(7, 11, 1)))
    death.stay.write("procedures", "Thoracentesis")
    death.says(f"{wording.EFFUSION} {wording.FOR_RELIEF}")
    death.stay.addendum(wording.PURPOSE_DISPUTED, days=patient.between(5, 18))
    if variant == "no_summary":
        death.stay.omit("discharge_notes", "discharge_detail")
        return Plan(death.stay, {"summary_present": False})
    return death.plan(conflicting_treatment="procedure", explanation="disputed")


@twins(
    "Whether the vasopressor stopped just before the review period or just within it. Only DNR/DNI was ever entered.",
    hazards=("silent_gap", "window_edge", "order_vs_done", "negated_mention"),
    untimed_with_nothing_to_order="yes",
    untimed_with_pressor=("lack_of_data", "wrong_anchor"),
)
def untimed_decision(patient: Patient, variant: str) -> Plan:
    window, is_within = patient.settings.window_hours, variant == "untimed_with_pressor"
    death, margin = Death(patient, worse=(window + 22, window + 28)), patient.between(0.7, 2, 1)
    death.pressor(death.before(window + (-margin if is_within else margin)), ordered_until=death.before(window - 9))
    death.says(wording.SHOCK_RESOLVED)
    death.status(DNR, death.decided - 20 * MINUTE)
    death.comfort(entered=False)
    return death.plan(decision_time=None, treatment_in_window=is_within)


@twins(
    "Whether the ICU's inputs, which show the vasopressor running on, are on file. Its order ran on either way.",
    hazards=("silent_gap", "order_vs_done", "several_records", "negated_mention"),
    pressor_on_record="no",
    no_icu_record=("lack_of_data", "order_as_administration"),
)
def treatment_record(patient: Patient, variant: str) -> Plan:
    death = Death(patient, problem="pneumonia")
    death.pressor(death.deadline + patient.between(2, 5) * HOUR)
    death.ventilate(death.worse + HOUR, death.stopped)
    death.comfort()
    death.says(wording.EXTUBATED)
    if variant == "pressor_on_record":
        return death.plan(conflicting_treatment="vasopressor")
    death.stay.omit("inputevents", "ingredientevents")
    return death.plan(icu_inputs_present=False)


@twins(
    "Whether emar shows the opioid as not given, or has rows only for other admissions.",
    hazards=("silent_gap", "order_vs_done", "several_records", "other_encounter"),
    doses_not_given=("no", "dose_not_given"),
    no_emar=("lack_of_data", "order_as_administration"),
)
def unrecorded_doses(patient: Patient, variant: str) -> Plan:
    death = Death(patient, decided=(9, 11))
    death.pressor(death.stopped)
    death.stay.give(death.opioid, death.decided - patient.between(2, 4, 1) * HOUR)
    death.comfort(dosed=False)
    withheld = dict.fromkeys(range(2), "Not Given")
    death.stay.prescribe(
        death.opioid, death.first_dose, death.first_dose + 7 * HOUR, frequency="Q4H", statuses=withheld
    )
    death.pain(0)
    death.says(wording.DISTRESS)
    if variant == "no_emar":
        death.stay.omit("emar")
    return death.plan(symptom_drug_time=None, emar_present=variant != "no_emar")
