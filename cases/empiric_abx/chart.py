"""Pairs of charts of bloodstream infection, each with one difference that decides coverage or narrowing."""

from datetime import timedelta

from pytest_clinicare import Patient, Plan, twins

from . import wording
from .chart_sepsis import BROAD, COMMENSAL, ESBL, PSEUDOMONAS, SENSITIVE, STAPH, Sepsis

HOUR = timedelta(hours=1)


@twins(
    "Whether the vancomycin that was given past the deadline went by mouth, or by vein.",
    hazards=("route_or_dose", "lookalike_item", "one_of_many", "billing_code"),
    late_vancomycin_by_mouth="yes",
    late_vancomycin_by_vein=("no", "one_drug_only"),
)
def vancomycin_route(patient: Patient, variant: str) -> Plan:
    case = Sepsis(patient)
    case.grows(case.rod, SENSITIVE)
    case.empiric(case.broad, case.in_time, case.narrow)
    case.empiric("vancomycin", case.in_time)
    route, start = "PO/NG" if variant == "late_vancomycin_by_mouth" else "IV", case.deadline + 3 * HOUR
    case.stay.prescribe("vancomycin", start, start + 20 * HOUR, 500, frequency="Q6H", route=route)
    case.stay.write("course", wording.LOOSE_STOOLS, under="routine")
    return case.plan()


@twins(
    "Whether a dose that only the ICU recorded, on a later night there, was of the broad drug.",
    hazards=("several_records", "one_of_many", "order_vs_done", "billing_code"),
    icu_dose_of_another_drug="yes",
    icu_dose_of_the_broad_drug=("no", "order_as_administration"),
)
def second_icu_stay(patient: Patient, variant: str) -> Plan:
    case = Sepsis(patient)
    case.grows(case.rod, SENSITIVE)
    case.empiric("cefepime", case.in_time, case.narrow)
    case.empiric("vancomycin", case.in_time)
    back = case.deadline + patient.between(4, 14) * HOUR
    case.stay.icu(back, back + 19 * HOUR)
    case.stay.vitals(back, sbp=patient.between(90, 95))
    case.stay.write("course", wording.BACK_TO_THE_ICU, under="routine")
    drug, dose = ("cefepime", 2) if variant == "icu_dose_of_the_broad_drug" else ("metronidazole", 500)
    case.stay.infuse(drug, back + timedelta(minutes=patient.between(30, 80)), dose, 1)
    return case.plan()


@twins(
    "Whether the laboratory's comment amends the empiric drug's result, or another's.",
    hazards=("conflicting_sources", "unlinked_row", "lookalike_item", "billing_code"),
    another_result_amended="yes",
    empiric_result_amended=("no", "wrong_specimen"),
)
def amended_panel(patient: Patient, variant: str) -> Plan:
    case, is_covered = Sepsis(patient), variant == "another_result_amended"
    comment = patient.wording(wording.AMENDMENT).replace("DRUG", "TOBRAMYCIN" if is_covered else "CEFTRIAXONE")
    case.grows(case.rod, SENSITIVE | {"CEFAZOLIN": "R"}, comment=comment)
    case.empiric("ceftriaxone", case.in_time, "ciprofloxacin")
    case.empiric("vancomycin", case.in_time)
    return case.plan(susceptibility={"ceftriaxone": "susceptible" if is_covered else "resistant"})


@twins(
    "Whether the second set's panel differs from the first on the empiric drug, or on another.",
    hazards=("one_of_many", "conflicting_sources", "unlinked_row", "billing_code"),
    sets_differ_on_another_drug="yes",
    second_set_intermediate=("no", "organism_name"),
)
def two_panels(patient: Patient, variant: str) -> Plan:
    case, is_covered = Sepsis(patient), variant == "sets_differ_on_another_drug"
    case.grows(PSEUDOMONAS, BROAD, sets=2, second={"GENTAMICIN" if is_covered else "CEFEPIME": "I"})
    case.empiric("cefepime", case.in_time, "piperacillin_tazobactam")
    case.empiric("vancomycin", case.in_time)
    return case.plan(susceptibility={"cefepime": "susceptible" if is_covered else "intermediate"})


@twins(
    "Whether the colitis in an old summary was the patient's, which shortens the deadline, or a relative's.",
    hazards=("amendment", "distant_note", "passing_mention", "no_key_word", "window_edge"),
    large=True,
    relative_had_colitis="yes",
    patient_had_colitis=("no", "outside_window"),
)
def old_colitis(patient: Patient, variant: str) -> Plan:
    case, had_it = Sepsis(patient), variant == "patient_had_colitis"
    old = patient.history()[int(patient.between(4, 15))]
    old.write("hpi", wording.OWN_COLITIS if had_it else wording.RELATIVES_COLITIS, in_passing=True)
    case.grows(case.rod, SENSITIVE)
    case.empiric(case.broad, case.deadline - 3 * HOUR, case.narrow)
    case.empiric("vancomycin", case.in_time)
    return case.plan(earlier_colitis=had_it)


@twins(
    "Whether the reaction behind a listed allergy, told in one old summary, was severe.",
    hazards=("amendment", "distant_note", "no_key_word", "passing_mention"),
    large=True,
    reaction_was_severe=("yes", "negated_mention"),
    reaction_was_mild="no",
)
def old_reaction(patient: Patient, variant: str) -> Plan:
    case, is_severe = Sepsis(patient), variant == "reaction_was_severe"
    case.allergic(wording.SEVERE_REACTION if is_severe else wording.MILD_REACTION)
    return case.plan(severe_reaction=is_severe)


@twins(
    "Whether a cephalosporin that was ordered in another admission, since a severe reaction, was given.",
    hazards=("amendment", "distant_note", "other_encounter", "order_vs_done", "copied_forward"),
    large=True,
    cephalosporin_withheld=("yes", "order_as_administration"),
    cephalosporin_tolerated="no",
)
def allergy_outgrown(patient: Patient, variant: str) -> Plan:
    case, was_given = Sepsis(patient), variant == "cephalosporin_tolerated"
    since = patient.admit("cellulitis", start=case.stay.start - timedelta(days=patient.between(120, 200)), days=3)
    since.skip("cef*")
    since.write("allergies", wording.ALLERGY_LIST, replace=True)
    since.give("cefazolin", since.at(hours=0.5), status="Administered" if was_given else "Not Given")
    case.allergic(wording.SEVERE_REACTION)
    return case.plan(severe_reaction=True, dose_since_reaction=was_given)


@twins(
    "Whether an addendum takes back the summary's reason for keeping the broad drug.",
    hazards=("addendum", "copied_forward", "no_key_word", "billing_code"),
    reason_stands="yes",
    reason_retracted=("no", "negated_mention"),
)
def second_infection(patient: Patient, variant: str) -> Plan:
    case, stands = Sepsis(patient), variant == "reason_stands"
    case.grows(case.rod, SENSITIVE)
    case.empiric("piperacillin_tazobactam", case.end)
    case.empiric("vancomycin", case.in_time)
    case.stay.write("course", wording.SECOND_INFECTION, in_passing=True)
    case.stay.addendum(wording.CONFIRMED if stands else wording.RETRACTED, days=patient.between(9, 20))
    return case.plan(reason_charted=stands)


@twins(
    "Whether one of the many doses that a forgotten order kept offering was given.",
    hazards=("one_of_many", "order_vs_done", "billing_code"),
    late_doses_all_withheld=("yes", "order_as_administration"),
    one_late_dose_given="no",
)
def lingering_order(patient: Patient, variant: str) -> Plan:
    case = Sepsis(patient)
    case.grows(case.rod, SENSITIVE)
    start, step = case.at(case.first), 8 * HOUR
    stopped, late = (case.in_time - start) // step, (case.deadline - start) // step + 1
    statuses = {number: patient.choose("Not Given", "Hold Dose") for number in range(stopped, late + 4)}
    statuses[late + 1] = "Administered in Other Location" if variant == "one_late_dose_given" else "Not Given"
    case.stay.prescribe("piperacillin_tazobactam", start, start + (late + 3) * step + HOUR, statuses=statuses)
    case.stay.prescribe(case.narrow, case.in_time - 4 * HOUR, case.end)
    return case.plan(first_dose={"piperacillin_tazobactam": start})


@twins(
    "Whether the blood isolate has a panel of its own, beside that of the same organism in urine.",
    hazards=("silent_gap", "lookalike_item", "unlinked_row", "billing_code"),
    nothing_narrower="yes",
    no_panel=("lack_of_data", "wrong_specimen"),
)
def panel(patient: Patient, variant: str) -> Plan:
    case, is_tested = Sepsis(patient), variant == "nothing_narrower"
    case.grows(case.rod, ESBL if is_tested else {}, urine=ESBL)
    case.empiric("meropenem", case.end)
    case.empiric("vancomycin", case.in_time)
    return case.plan(assessed=is_tested)


@twins(
    "Whether the admission has an eMAR, when the orders and the ICU's record both look right.",
    hazards=("silent_gap", "order_vs_done", "several_records", "other_encounter"),
    large=True,
    narrowing_recorded="yes",
    only_orders_after_icu=("lack_of_data", "order_as_administration"),
)
def unrecorded_doses(patient: Patient, variant: str) -> Plan:
    case = Sepsis(patient)
    case.grows(case.rod, SENSITIVE)
    case.empiric(case.broad, case.in_time, case.narrow)
    if variant == "only_orders_after_icu":
        case.stay.omit("emar")
    return Plan(case.stay, {"emar_present": variant == "narrowing_recorded"})


@twins(
    "Whether the chest film that was ordered has a report, in a case whose broad drug overran.",
    hazards=("silent_gap", "order_vs_done", "lookalike_item", "other_encounter"),
    film_reported="no",
    film_only_ordered="lack_of_data",
)
def chest_film(patient: Patient, variant: str) -> Plan:
    case, is_reported = Sepsis(patient), variant == "film_reported"
    case.stay.skip("cxr*")
    case.stay.image("cxr_portable", case.at(1), reported=is_reported)
    case.stay.image("abdomen_xray", case.at(7), indication="Nausea and distension")
    case.grows(case.rod, SENSITIVE)
    case.empiric(case.broad, case.late, case.narrow)
    return Plan(case.stay, {"in_scope": is_reported})


@twins(
    "Whether the empiric drug, resistant in the urine, tested resistant in the blood or was left off its panel.",
    hazards=("silent_gap", "lookalike_item", "unlinked_row", "billing_code"),
    quinolone_resistant="no",
    quinolone_untested=("lack_of_data", "wrong_specimen"),
)
def untested(patient: Patient, variant: str) -> Plan:
    case, is_tested = Sepsis(patient), variant == "quinolone_resistant"
    others = {drug: result for drug, result in SENSITIVE.items() if drug != "CIPROFLOXACIN"}
    own = others | {"CIPROFLOXACIN" if is_tested else "TRIMETHOPRIM/SULFA": "R"}
    case.grows(case.rod, own, urine=others | {"CIPROFLOXACIN": "R"})
    case.empiric("ciprofloxacin_iv", case.reported, case.narrow)
    case.empiric("vancomycin", case.in_time)
    case.values["first_dose"]["ciprofloxacin"] = case.values["first_dose"].pop("ciprofloxacin_iv")
    return case.plan(susceptibility={"ciprofloxacin": "resistant" if is_tested else "untested"})


@twins(
    "Whether a commensal grew in both sets or one, beside a set from an earlier admission.",
    hazards=("other_encounter", "unlinked_row", "calculation", "billing_code"),
    large=True,
    commensal_in_both_sets="yes",
    commensal_in_one_set="medically_ambiguous",
)
def commensal(patient: Patient, variant: str) -> Plan:
    case, is_real = Sepsis(patient), variant == "commensal_in_both_sets"
    earlier = patient.history()[0]
    earlier.culture("blood", earlier.at(hours=2), COMMENSAL)
    case.grows(COMMENSAL, STAPH | {"OXACILLIN": "R"}, sets=2 if is_real else 1)
    case.empiric(case.broad, case.in_time)
    case.empiric("vancomycin", case.end)
    return case.plan(assessed=is_real)


@twins(
    "Whether the leads on the chest film are a pacemaker's, so that a lone commensal left on vancomycin is audited.",
    hazards=("amendment", "passing_mention", "no_key_word", "unlinked_row"),
    lone_set_with_pacemaker="no",
    lone_set_treated="medically_ambiguous",
)
def hardware(patient: Patient, variant: str) -> Plan:
    case, has_device = Sepsis(patient), variant == "lone_set_with_pacemaker"
    case.stay.skip("cxr*")
    heart = wording.IMPLANTED_LEADS if has_device else wording.EXTERNAL_LEADS
    case.stay.image("cxr_portable", case.at(1), findings={"heart": heart})
    case.grows(COMMENSAL, STAPH | {"OXACILLIN": "S"}, sets=1)
    case.empiric(case.broad, case.in_time)
    case.empiric("vancomycin", case.end)
    return case.plan(assessed=has_device, cardiac_device=has_device)
