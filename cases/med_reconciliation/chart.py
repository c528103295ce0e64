"""Charts with a home list, closing doses and a discharge list, which do not quite agree."""

from datetime import timedelta

from pytest_clinicare import Patient, Plan, twins

from . import wording
from .chart_discharge import DAY, HOUR, Discharge, filled, line


@twins(
    "Whether an old summary recalls harm from the drug that was started now, or only its use.",
    hazards=("distant_note", "no_key_word", "passing_mention", "negated_mention"),
    large=True,
    started_despite_old_harm=("yes", "summary_only"),
    taken_before_without_harm="no",
)
def old_harm(patient: Patient, variant: str) -> Plan:
    discharge, harmed = Discharge(patient), variant == "started_despite_old_harm"
    discharge.start_amlodipine()
    old = discharge.history[int(patient.between(5, 16))]
    old.write("hpi", wording.HARMED_BY_AMLODIPINE if harmed else wording.SPARED_BY_AMLODIPINE, in_passing=True)
    return discharge.plan(reaction="stands" if harmed else "none")


@twins(
    "Whether the discharge antibiotic once harmed the patient, or a sister.",
    hazards=("distant_note", "no_key_word", "passing_mention", "negated_mention"),
    large=True,
    own_reaction_to_antibiotic=("yes", "summary_only"),
    sisters_reaction="no",
)
def old_rash(patient: Patient, variant: str) -> Plan:
    discharge, own = Discharge(patient, problem="cellulitis"), variant == "own_reaction_to_antibiotic"
    older = discharge.history[4:]
    infections = [stay for stay in older if stay.problem in ("pneumonia", "pyelonephritis", "diverticulitis")]
    text, decoy = (wording.HARMED_BY_CEPHALEXIN, None) if own else (wording.RELATIVE_HARMED, "negated_mention")
    patient.choose(*infections or older).write("hpi", text, in_passing=True, decoy=decoy)
    return discharge.plan(reaction="stands" if own else "none")


@twins(
    "Whether an earlier admission confirmed the allergy that every summary lists, or disproved it.",
    hazards=("distant_note", "copied_forward", "no_key_word", "passing_mention"),
    large=True,
    allergy_confirmed=("yes", "summary_only"),
    allergy_outlived_its_truth="no",
)
def copied_allergy(patient: Patient, variant: str) -> Plan:
    discharge, confirmed = Discharge(patient), variant == "allergy_confirmed"
    discharge.start_amlodipine()
    for stay in [discharge.stay, *discharge.history]:
        stay.write("allergies", "<<allergy_entry=amlodipine: amlodipine>>", replace=True)
    old = discharge.history[int(patient.between(3, 10))]
    old.write("course", wording.AMLODIPINE_BLAMED if confirmed else wording.AMLODIPINE_CLEARED, under="routine")
    return discharge.plan(reaction="stands" if confirmed else "disproved")


@twins(
    "Whether an earlier admission stopped a drug that the ED still lists, or only questioned it.",
    hazards=("distant_note", "copied_forward", "several_records", "no_key_word"),
    large=True,
    only_questioned_before=("yes", "summary_only"),
    stopped_last_year="no",
)
def stale_entry(patient: Patient, variant: str) -> Plan:
    discharge, drug = Discharge(patient, "buspirone"), "buspirone"
    discharge.overlook(drug)
    old = discharge.recent()[-1]
    if variant == "stopped_last_year":
        discharge.stop_earlier(drug, old)
    else:
        text = filled(wording.QUESTIONED_THEN, drug, wording.DESCRIBED[drug])
        old.write("course", text, under="routine", decoy="negated_mention")
    discharge.differs(drug, "not_resumed", "deliberate" if variant == "stopped_last_year" else "none")
    return discharge.plan()


@twins(
    "Whether the earlier decision to stop a drug that the ED still lists is recent enough to stand.",
    hazards=("distant_note", "copied_forward", "window_edge", "no_key_word"),
    large=True,
    old_decision_lapsed=("yes", "summary_only"),
    old_decision_stands="no",
)
def old_decision(patient: Patient, variant: str) -> Plan:
    discharge, stands = Discharge(patient, "topiramate"), variant == "old_decision_stands"
    discharge.overlook("topiramate")
    limit = patient.settings.lookback_days + 2
    lapsed = next(stay for stay in discharge.history if (discharge.stay.arrival - stay.end).days > limit)
    discharge.stop_earlier("topiramate", discharge.recent()[-1] if stands else lapsed)
    discharge.differs("topiramate", "not_resumed", "deliberate" if stands else "none")
    return discharge.plan()


@twins(
    "Whether the doses that were halved at the bedside were the last two, or two earlier ones.",
    hazards=("route_or_dose", "one_of_many", "order_vs_done"),
    last_doses_halved=("yes", "order_as_administration"),
    earlier_doses_halved="no",
)
def halved_doses(patient: Patient, variant: str) -> Plan:
    discharge, drug = Discharge(patient, "metoprolol_succinate"), "metoprolol_succinate"
    is_last = variant == "last_doses_halved"
    discharge.stay.skip(drug, start=discharge.stay.at(minutes=30))
    discharge.stay.prescribe(
        drug, discharge.morning(5), dose=50, amounts=dict.fromkeys((4, 5) if is_last else (1, 2), 25)
    )
    if is_last:
        discharge.differs(drug, "changed")
    return discharge.plan()


@twins(
    "Whether the patient left for rehabilitation, whose longer closing period takes in a drug that lapsed.",
    hazards=("amendment", "window_edge", "order_vs_done", "one_of_many"),
    lapsed_before_rehab=("yes", "summary_only"),
    lapsed_before_long_term_care="no",
)
def facility(patient: Patient, variant: str) -> Plan:
    settings, is_rehab = patient.settings, variant == "lapsed_before_rehab"
    patient.describe(today=settings.extended_from + patient.between(1, 600) * DAY)
    discharge = Discharge(patient, destination="REHAB" if is_rehab else "CHRONIC/LONG TERM ACUTE CARE")
    stay = discharge.stay
    patient.usual(sbp=150)
    last = stay.end - settings.facility_hours * HOUR + timedelta(minutes=patient.between(40, 300))
    stay.prescribe("amlodipine", last - 2 * DAY, last + HOUR, 5, frequency="Q24H", statuses={2: "Delayed Administered"})
    if is_rehab:
        discharge.differs("amlodipine", "dropped")
    return discharge.plan()


@twins(
    "Whether an addendum strikes the anticoagulant from the list, or a laxative.",
    hazards=("addendum", "no_key_word", "negated_mention"),
    anticoagulant_struck=("yes", "summary_only"),
    laxative_struck="no",
)
def struck_line(patient: Patient, variant: str) -> Plan:
    discharge, is_major = Discharge(patient, "apixaban", "docusate"), variant == "anticoagulant_struck"
    discharge.listed["docusate"] = line("docusate")
    drug, brand = ("apixaban", "Eliquis") if is_major else ("docusate", "Colace")
    discharge.stay.addendum(filled(wording.STRUCK, drug, brand), days=patient.between(3, 9))
    if is_major:
        discharge.values["intent"]["apixaban"] = "none"
    return discharge.plan()


@twins(
    "Whether a drug that only the ED recorded is on the discharge list, under its brand name.",
    hazards=("several_records", "one_of_many", "lookalike_item"),
    caught_at_discharge="no",
    missed_throughout=("yes", "summary_only"),
)
def missed_on_admission(patient: Patient, variant: str) -> Plan:
    discharge = Discharge(patient, "levothyroxine")
    discharge.overlook("levothyroxine")
    if variant == "caught_at_discharge":
        discharge.stay.write("discharge_medications", line("levothyroxine", name="Synthroid"), decoy="brand_name")
    else:
        discharge.differs("levothyroxine", "not_resumed")
    return discharge.plan()


@twins(
    "Whether the ED recorded a home list at this visit, with a drug missing at discharge either way.",
    hazards=("silent_gap", "other_encounter", "negated_mention"),
    thyroid_not_resumed="yes",
    no_home_list=("lack_of_data", "summary_only"),
)
def home_list(patient: Patient, variant: str) -> Plan:
    discharge = Discharge(patient, "levothyroxine")
    discharge.hold("levothyroxine")
    discharge.differs("levothyroxine", "not_resumed")
    if variant == "no_home_list":
        discharge.stay.omit("medrecon")
    return discharge.plan(home_list_present=variant != "no_home_list")


@twins(
    "Whether the record that is missing is this visit's home list or an earlier one's, with all else in order.",
    hazards=("silent_gap", "other_encounter", "negated_mention"),
    earlier_list_missing="no",
    agreement_unproven=("lack_of_data", "summary_only"),
)
def missing_record(patient: Patient, variant: str) -> Plan:
    discharge, is_present = Discharge(patient), variant == "earlier_list_missing"
    (discharge.history[0] if is_present else discharge.stay).omit("medrecon")
    return discharge.plan(home_list_present=is_present)


@twins(
    "Whether the eMAR runs on into the closing period, or ends just before it.",
    hazards=("silent_gap", "window_edge", "order_vs_done"),
    charted_into_the_period="no",
    charting_ended_early=("lack_of_data", "order_as_administration"),
)
def charting_ends(patient: Patient, variant: str) -> Plan:
    discharge = Discharge(patient, changes=("omeprazole",), destination="HOME")
    stay, is_charted = discharge.stay, variant == "charted_into_the_period"
    opens = stay.end - patient.settings.closing_hours * HOUR
    moved = stay.end - 2 * HOUR if is_charted else opens - patient.between(1, 3, 1) * HOUR
    stay.transfer("Med/Surg", moved)
    # That unit has no eMAR. The minute of the last vital signs is spared, so that the summary has them.
    for start, end in [(moved, stay.end - 4 * HOUR - HOUR / 120), (stay.end - 4 * HOUR + HOUR / 120, stay.end)]:
        stay.skip("*", start=max(start, moved), end=end)
    return discharge.plan(closing_period_charted=is_charted)


@twins(
    "Whether the instructions say when the antibiotic ends, in an admission that has no eMAR.",
    hazards=("silent_gap", "passing_mention", "no_key_word", "order_vs_done"),
    open_ended_course="yes",
    course_ends_but_no_emar=("lack_of_data", "order_as_administration"),
)
def antibiotic_end(patient: Patient, variant: str) -> Plan:
    discharge = Discharge(patient)
    discharge.stay.omit("emar")
    discharge.end_stated_in, discharge.has_end = "instructions", variant == "course_ends_but_no_emar"
    return discharge.plan(closing_period_charted=False)


@twins(
    "Whether the hold on lisinopril reaches past discharge, beside a drug on which the summary says two things.",
    hazards=("conflicting_sources", "no_key_word", "passing_mention"),
    hold_never_lifted=("yes", "inpatient_hold"),
    summary_contradicts_itself="medically_ambiguous",
)
def held_for_kidneys(patient: Patient, variant: str) -> Plan:
    discharge = Discharge(patient, "allopurinol", without=("metformin", "furosemide"))
    stay, is_explained = discharge.stay, variant == "summary_contradicts_itself"
    stay.trend("creatinine", (stay.arrival, patient.between(1.7, 2.1, 1)), (stay.end - 2 * DAY, 1.0))
    stay.code("acute_kidney_injury")
    discharge.hold("lisinopril")
    text, decoy = (wording.HELD_AFTER, None) if is_explained else (wording.HELD_IN_HOUSE, "inpatient_hold")
    stay.write("course", text, title=wording.AKI_TITLES, decoy=decoy)
    discharge.differs("lisinopril", "not_resumed", "deliberate" if is_explained else "none")
    discharge.hold("allopurinol")
    stay.write("course", wording.GOUT_ENDED, under="gout")
    stay.write("instructions", wording.GOUT_KEPT)
    discharge.differs("allopurinol", "not_resumed", "unclear")
    return discharge.plan()


@twins(
    "Whether the instructions tell the patient to keep up a walk, or the antidepressant that was stopped.",
    hazards=("conflicting_sources", "no_key_word", "passing_mention"),
    antidepressant_stopped="no",
    told_to_carry_on="medically_ambiguous",
)
def antidepressant(patient: Patient, variant: str) -> Plan:
    discharge, stopped = Discharge(patient, "sertraline"), variant == "antidepressant_stopped"
    discharge.hold("sertraline")
    discharge.stay.write("course", wording.SSRI_ENDED, under="depression")
    discharge.stay.write("instructions", wording.MOOD_ADVICE if stopped else wording.SSRI_KEPT)
    discharge.differs("sertraline", "not_resumed", "deliberate" if stopped else "unclear")
    return discharge.plan()
