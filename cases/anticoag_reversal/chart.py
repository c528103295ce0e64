"""Charts of a patient who arrives bleeding on an anticoagulant, and the reversal that did or did not follow."""

from datetime import timedelta

from pytest_clinicare import Patient, Plan, twins

from . import wording
from .chart_bleed import BLOOD_COUNT, COAGULATION, DRAWN, Bleed


@twins(
    "Whether an old summary shows that heparin once caused the patient's low platelets, or was cleared of it.",
    hazards=("amendment", "distant_note", "no_key_word", "passing_mention"),
    large=True,
    heparin_was_cleared="yes",
    heparin_was_the_cause=("no", "negated_mention"),
)
def old_platelet_fall(patient: Patient, variant: str) -> Plan:
    bleed, had_it = Bleed(patient, "warfarin", head=True, revised=True), variant == "heparin_was_the_cause"
    for stay in bleed.history:
        stay.skip("heparin_sc", "enoxaparin")
    old = bleed.history[int(patient.between(4, 16))]
    old.write("hpi", wording.HIT if had_it else wording.NOT_HIT, in_passing=True)
    bleed.takes()
    bleed.subdural()
    bleed.inr()
    bleed.pcc()
    return bleed.plan(prior_hit=had_it)


@twins(
    "Whether an old summary records the patient's own refusal of blood products, or only a spouse's.",
    hazards=("distant_note", "no_key_word", "passing_mention", "billing_code"),
    large=True,
    own_standing_refusal="yes",
    only_a_spouse_refuses=("no", "vitamin_k_alone"),
)
def old_refusal(patient: Patient, variant: str) -> Plan:
    patient.describe(marital_status="MARRIED")
    bleed, is_own = Bleed(patient, "warfarin"), variant == "own_standing_refusal"
    old = bleed.history[int(patient.between(4, 16))]
    old.write("hpi", wording.REFUSES if is_own else wording.SPOUSE_REFUSES, in_passing=True)
    bleed.takes()
    bleed.vitamin_k_alone()
    return bleed.plan(reason="accepted" if is_own else "none")


@twins(
    "Whether a later summary shows that the patient gave up a refusal which past histories go on repeating.",
    hazards=("copied_forward", "distant_note", "no_key_word", "billing_code"),
    large=True,
    refusal_kept="yes",
    refusal_given_up=("no", "vitamin_k_alone"),
)
def lapsed_refusal(patient: Patient, variant: str) -> Plan:
    bleed, is_kept = Bleed(patient, "warfarin"), variant == "refusal_kept"
    place, entry = int(patient.between(3, 7)), patient.wording(wording.REFUSAL_IN_THE_LIST)
    for stay in bleed.history[place + 1 : place + 7]:
        stay.write("pmh", entry)
    bleed.history[place].write("hpi", wording.STILL_REFUSES if is_kept else wording.NOW_ACCEPTS, in_passing=True)
    bleed.takes()
    bleed.vitamin_k_alone()
    return bleed.plan(reason="accepted" if is_kept else "none")


@twins(
    "Whether nearly all of a rightly ordered dose of PCC went in, or only part of it.",
    hazards=("route_or_dose", "order_vs_done", "calculation", "negated_mention"),
    nearly_all_given="yes",
    only_part_given=("no", "order_as_administration"),
)
def amount_given(patient: Patient, variant: str) -> Plan:
    bleed = Bleed(patient, "warfarin", head=True)
    bleed.takes()
    bleed.subdural()
    bleed.inr()
    share = 0.95 if variant == "nearly_all_given" else 0.92 - patient.settings.tolerance_percent / 100
    bleed.pcc(amount=round(bleed.pcc_dose() * share / 10) * 10)
    return bleed.plan()


@twins(
    "Whether the higher INR, by which PCC was dosed, stands or is void.",
    hazards=("void_result", "calculation", "unlinked_row", "billing_code"),
    first_inr_stands="yes",
    first_inr_void=("no", "void_result"),
)
def doubted_inr(patient: Patient, variant: str) -> Plan:
    bleed, stands = Bleed(patient, "warfarin"), variant == "first_inr_stands"
    first = bleed.level = round(patient.settings.middle_inr + patient.between(0.1, 0.3, 1), 1)
    bleed.takes()
    bleed.hemoglobin(bleed.large_fall)
    bleed.inr(doubt="cleared" if stands else "diluted", attached=False)
    bleed.pcc()
    bleed.level = round(patient.settings.middle_inr - patient.between(0.2, 0.4, 1), 1)
    bleed.inr(bleed.treated - 11, attached=False)
    return bleed.plan(pretreatment_inr=first if stands else bleed.level)


@twins(
    "Whether the vitamin K that went with the plasma was given by vein, or by mouth.",
    hazards=("route_or_dose", "several_records", "calculation", "billing_code"),
    vitamin_k_by_vein="yes",
    vitamin_k_by_mouth=("no", "wrong_route"),
)
def route_of_vitamin_k(patient: Patient, variant: str) -> Plan:
    bleed = Bleed(patient, "warfarin", icu=True)
    bleed.takes()
    bleed.hemoglobin(bleed.large_fall)
    bleed.inr()
    bleed.vitamin_k("IV" if variant == "vitamin_k_by_vein" else "PO")
    bleed.stay.lab("inr", bleed.at(480), 1.8)
    bleed.stay.order("Blood Bank", "Frozen Plasma Product Order", bleed.at(70))
    bleed.stay.write("course", wording.PLASMA, title=wording.TITLES)
    units, first = round(12.5 * patient.weight / 280), patient.between(98, 118)
    volume = round(12.5 * patient.weight / units)
    for unit in range(units):
        bleed.stay.infuse("plasma", bleed.at(first + 45 * unit), volume, 40)
    return bleed.plan(antidote="plasma", antidote_dose=units * volume)


@twins(
    "Whether one pressure in the ED, hours before the hemoglobin fell, was low enough to start the clock.",
    hazards=("one_of_many", "several_records", "window_edge", "passing_mention"),
    early_pressure_at_the_limit=("yes", "order_as_administration"),
    early_pressure_below_the_limit="no",
)
def early_pressure(patient: Patient, variant: str) -> Plan:
    bleed, is_low = Bleed(patient, "dabigatran"), variant == "early_pressure_below_the_limit"
    stay, limit, again = bleed.stay, patient.settings.low_pressure, patient.between(185, 205)
    bleed.takes()
    bleed.hemoglobin(bleed.small_fall)
    stay.skip(*BLOOD_COUNT, start=bleed.at(DRAWN + 1), end=bleed.at(again - 1))
    stay.lab("hemoglobin", bleed.at(again), round(bleed.baseline - bleed.large_fall, 1), reported=bleed.at(again + 25))
    dip = int(patient.between(46, 66))
    for minute in (dip - 24, dip, dip + 22, dip + 50, dip + 83, dip + 140):
        pressure = limit - is_low if minute == dip else limit + patient.between(5, 16)
        stay.vitals(bleed.at(minute), sbp=pressure)
    bleed.treated = again + patient.between(48, 62)
    bleed.give("pcc", patient.settings.stand_in_units)
    stay.write("course", wording.UNOBTAINABLE, title=wording.TITLES)
    return bleed.plan(major_criterion="instability" if is_low else "hemoglobin_fall")


@twins(
    "Whether an addendum finds that the pleural fluid, which the summary calls an effusion, is blood.",
    hazards=("addendum", "no_key_word", "copied_forward", "negated_mention"),
    fluid_is_simple="yes",
    fluid_is_blood=("no", "negated_mention"),
)
def pleural_fluid(patient: Patient, variant: str) -> Plan:
    bleed, is_blood = Bleed(patient, patient.choose("apixaban", "dabigatran"), head=True), variant == "fluid_is_blood"
    bleed.takes()
    bleed.hemoglobin(bleed.small_fall + 0.4)
    bleed.scan(wording.SCALP_ONLY)
    bleed.stay.image(
        "ct_chest",
        bleed.at(bleed.scanned + 12),
        indication=wording.CHEST_SCAN_FOR,
        findings={"pleura": wording.EFFUSION},
        impression=wording.CHEST_IMPRESSION,
        addendum=wording.FLUID_IS_BLOOD if is_blood else wording.FLUID_IS_SIMPLE,
        addendum_hours=patient.between(9, 14),
    )
    bleed.stay.write("course", wording.SCALP_COURSE, title=wording.NEURO)
    bleed.stay.write("course", wording.CHEST_COURSE, under="routine")
    return bleed.plan(major_criterion="critical_site" if is_blood else "none")


@twins(
    "Whether the scan of the head was made just before the patient left the ED, or just after.",
    hazards=("amendment", "window_edge", "passing_mention", "route_or_dose"),
    scanned_after_leaving_the_ed="yes",
    scanned_in_the_ed=("no", "order_as_administration"),
)
def place_of_the_scan(patient: Patient, variant: str) -> Plan:
    bleed, settings = Bleed(patient, "rivaroxaban", head=True, icu=True), patient.settings
    left, minutes = (bleed.stay.start - bleed.stay.arrival) / timedelta(minutes=1), patient.between(6, 9)
    bleed.scanned = left + (-minutes if variant == "scanned_in_the_ed" else minutes)
    bleed.treated = left + (settings.deadline_minutes + settings.head_deadline_minutes) // 2
    bleed.takes()
    hours = settings.recent_hours + patient.between(3, 7)
    bleed.stay.write("hpi", wording.LAST_TABLET.replace("HOURS", f"{hours:g}"))
    bleed.subdural()
    bleed.give("andexanet", settings.andexanet_low)
    bleed.stay.give("andexanet", bleed.at(bleed.treated + 18), settings.andexanet_low * 1.2, status="Started")
    return bleed.plan(left_ed=bleed.stay.start)


@twins(
    "Whether the last hemoglobin before a scalp bleed is recent enough to be its baseline.",
    hazards=("silent_gap", "unlinked_row", "window_edge", "negated_mention"),
    large=True,
    baseline_recent_enough="yes",
    baseline_too_old="lack_of_data",
)
def old_baseline(patient: Patient, variant: str) -> Plan:
    days, is_known = patient.settings.baseline_days, variant == "baseline_recent_enough"
    bleed = Bleed(patient, patient.choose("apixaban", "rivaroxaban"), head=True, clear_days=days + 30)
    for before in (patient.between(20, 50), patient.between(60, 100)):
        visit = patient.today - timedelta(days=before, hours=-11)
        patient.clinic(visit, routine_labs=False, creatinine=1.0, potassium=4.2, sodium=139, a1c=5.9)
    bleed.visit_days = days + patient.between(4, 12) * (-1 if is_known else 1)
    bleed.takes()
    bleed.hemoglobin(bleed.small_fall + 0.4)
    bleed.scan(wording.SCALP_ONLY)
    bleed.stay.write("course", wording.SCALP_COURSE, title=wording.NEURO)
    return bleed.plan(major_criterion="none", baseline_hemoglobin=bleed.baseline if is_known else None)


@twins(
    "Whether the first INR, which came back after the PCC, was drawn just before it or just after.",
    hazards=("draw_vs_result", "window_edge", "silent_gap", "unlinked_row"),
    inr_drawn_before_pcc="yes",
    inr_drawn_after_pcc=("lack_of_data", "outside_window"),
)
def late_inr(patient: Patient, variant: str) -> Plan:
    bleed, is_before = Bleed(patient, "warfarin", head=True), variant == "inr_drawn_before_pcc"
    bleed.level, minutes = patient.between(2.3, 2.9, 1), patient.between(4, 8)
    bleed.takes()
    bleed.subdural()
    bleed.stay.skip(*COAGULATION, end=bleed.at(bleed.treated - 10))
    bleed.inr(bleed.treated + (-minutes if is_before else minutes), attached=False)
    bleed.pcc()
    return bleed.plan() if is_before else Plan(bleed.stay, {"pretreatment_inr": None})


@twins(
    "Whether an earlier admission ended the apixaban that both lists still carry.",
    hazards=("copied_forward", "distant_note", "no_key_word", "order_vs_done"),
    large=True,
    drug_kept_on=("no", "order_as_administration"),
    drug_ended_earlier=("lack_of_data", "copied_forward"),
)
def stale_list(patient: Patient, variant: str) -> Plan:
    bleed, was_ended = Bleed(patient, "apixaban"), variant == "drug_ended_earlier"
    for number, stay in enumerate(bleed.history[:4]):
        stay.write("home_medications", wording.listed("apixaban"))
        stay.prescribe("apixaban", stay.at(hours=5), stay.at(hours=30) if was_ended and not number else None)
        if number or not was_ended:
            stay.write("discharge_medications", wording.listed("apixaban", "discharge"))
    last = bleed.history[0]
    told = wording.ENDED.replace("DAYS", str((bleed.stay.arrival - last.end).days)) if was_ended else wording.KEPT_ON
    last.write("course", told, under="fibrillation")
    bleed.takes(None)
    bleed.hemoglobin(bleed.large_fall)
    bleed.stay.give("andexanet", bleed.at(bleed.treated), patient.settings.andexanet_low, status="Not Given")
    return Plan(bleed.stay, {"anticoagulant": "stopped"}) if was_ended else bleed.plan()


@twins(
    "Whether the admission has a medication record, when PCC was ordered and taken from the ED's cabinet.",
    hazards=("silent_gap", "order_vs_done", "several_records", "billing_code"),
    pcc_never_charted=("no", "order_as_administration"),
    no_medication_record=("lack_of_data", "order_as_administration"),
)
def only_dispensed(patient: Patient, variant: str) -> Plan:
    bleed = Bleed(patient, "warfarin")
    bleed.takes()
    bleed.vitamin_k_alone()
    bleed.stay.prescribe("pcc", bleed.at(bleed.treated - 14), dose=bleed.pcc_dose(), given=False)
    bleed.stay.dispense("pcc", bleed.at(bleed.treated - 4))
    if variant == "pcc_never_charted":
        return bleed.plan(emar_present=True)
    bleed.stay.omit("emar", "emar_detail")
    return Plan(bleed.stay, {"emar_present": False})


@twins(
    "Whether an addendum shows that the endoscopist came round to withholding an antidote, or never did.",
    hazards=("addendum", "conflicting_sources", "no_key_word", "billing_code"),
    both_teams_came_round="yes",
    one_team_held_out="medically_ambiguous",
)
def thrombotic_risk(patient: Patient, variant: str) -> Plan:
    bleed, agreed = Bleed(patient, "warfarin", fibrillation=False), variant == "both_teams_came_round"
    bleed.visit_days = 8
    bleed.takes(wording.FOR_AN_EMBOLISM)
    bleed.stay.write("pmh", wording.RECENT_CLOT)
    bleed.vitamin_k_alone()
    bleed.stay.write("course", wording.RISK_TOO_HIGH, title=wording.TITLES)
    bleed.stay.write("transitional", "Hematology to see {him} within the week about [an IVC filter|treating the PE].")
    bleed.stay.addendum(wording.CAME_ROUND if agreed else wording.HELD_OUT, days=patient.between(4, 11))
    return bleed.plan(reason="accepted" if agreed else "disputed")


@twins(
    "Whether an addendum upholds the subdural that the summary quotes, or can no longer tell.",
    hazards=("addendum", "copied_forward", "no_key_word", "negated_mention"),
    subdural_upheld="no",
    subdural_put_in_doubt="medically_ambiguous",
)
def second_reading(patient: Patient, variant: str) -> Plan:
    bleed, stands = Bleed(patient, patient.choose("apixaban", "dabigatran"), head=True), variant == "subdural_upheld"
    bleed.takes()
    bleed.hemoglobin(bleed.small_fall)
    addendum = wording.UPHELD if stands else wording.IN_DOUBT
    bleed.scan(wording.THIN_SUBDURAL, wording.THIN_FINDING, addendum=addendum, addendum_hours=patient.between(170, 220))
    bleed.stay.write("course", wording.OBSERVED, title=wording.NEURO)
    return bleed.plan(major_criterion="critical_site" if stands else "doubtful_site")
