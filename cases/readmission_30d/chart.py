"""Charts with an index admission, and what did or did not follow its discharge."""

from datetime import timedelta

from pytest_clinicare import Patient, Plan, twins

from . import wording
from .chart_discharge import Discharge


def with_lymphoma(patient: Patient) -> Discharge:
    patient.has("lymphoma")
    index = Discharge(patient, "urosepsis")
    index.stay.write("transitional", wording.NEXT_CYCLE, decoy="plan_assumed")
    return index


@twins(
    "Whether a summary of years later recalls days on another hospital's ward, or hours in its emergency room.",
    hazards=("distant_note", "passing_mention", "no_key_word", "other_encounter"),
    large=True,
    on_a_ward_elsewhere=("yes", "misread_note"),
    in_an_ed_elsewhere="no",
)
def stay_elsewhere(patient: Patient, variant: str) -> Plan:
    index, was_admitted = Discharge(patient, earlier=6), variant == "on_a_ward_elsewhere"
    later = index.later_years(17)
    index.ed_visit(index.morning(patient.between(25, 28)))
    text = index.about(wording.ON_THEIR_WARD if was_admitted else wording.IN_THEIR_ED)
    later[int(patient.between(6, 13))].write("course", text, under="tape_dermatitis")
    return index.plan(stay_elsewhere=was_admitted)


@twins(
    "Whether the stay elsewhere in a later film's indication began weeks after the discharge, or months.",
    hazards=("distant_note", "passing_mention", "no_key_word", "other_encounter"),
    large=True,
    elsewhere_weeks_after=("yes", "misread_note"),
    elsewhere_months_after="no",
)
def film_request(patient: Patient, variant: str) -> Plan:
    index, is_soon = Discharge(patient, earlier=6), variant == "elsewhere_weeks_after"
    later = index.later_years(17, patient.between(125, 160))
    index.observe(26, patient.between(17, 22), "observation")
    stay = later[int(patient.between(2, 9))]
    indication = index.about(wording.COUGH_SOON_AFTER if is_soon else wording.COUGH_LONG_AFTER)
    stay.image("cxr", stay.at(hours=patient.between(40, 50)), indication=indication)
    return index.plan(stay_elsewhere=is_soon)


@twins(
    "Whether one summary bears out the stay elsewhere that later summaries list, or corrects it to an ED visit.",
    hazards=("copied_forward", "passing_mention", "distant_note", "no_key_word"),
    large=True,
    listed_stay_confirmed="yes",
    listed_stay_corrected=("no", "misread_note"),
)
def listed_stay(patient: Patient, variant: str) -> Plan:
    index, stands = Discharge(patient, earlier=8), variant == "listed_stay_confirmed"
    later, entry = index.later_years(15), patient.wording(index.about(wording.LISTED_STAY))
    for stay in later[:9]:
        stay.write("pmh", entry)
    text = wording.STAY_CONFIRMED if stands else wording.STAY_RETRACTED
    later[int(patient.between(3, 6))].write("course", text, under="routine")
    return index.plan(stay_elsewhere=stands)


@twins(
    "Whether an old summary shows an operation for weight loss, which exempts a long observation stay, or a diet.",
    hazards=("amendment", "distant_note", "no_key_word", "passing_mention"),
    large=True,
    lost_weight_by_diet=("yes", "not_a_new_inpatient_stay"),
    lost_weight_by_surgery="no",
)
def exempt_patient(patient: Patient, variant: str) -> Plan:
    index, is_exempt = Discharge(patient, "nstemi", era="after"), variant == "lost_weight_by_surgery"
    for stay in [*index.history, *index.later_years(2)]:
        stay.skip("ct_abdomen*")
    text = wording.OPERATED_ON if is_exempt else wording.DIETED_INSTEAD
    index.history[int(patient.between(5, 15))].write("course", text, under="routine")
    hours = patient.settings.revised_hours + patient.between(7, 9)
    index.observe(index.soon, hours, "observation" if is_exempt else "unplanned")
    return index.plan(weight_loss_surgery=is_exempt)


@twins(
    "Whether an observation stay reached the revised length, counting its hours in the ED.",
    hazards=("amendment", "window_edge", "calculation"),
    observed_long_enough=("yes", "not_a_new_inpatient_stay"),
    observed_just_less="no",
)
def revised_observation(patient: Patient, variant: str) -> Plan:
    index, margin = Discharge(patient, era="after"), patient.between(0.4, 1.2, 1)
    index.later_years(2)
    if variant == "observed_long_enough":
        index.observe(index.soon, patient.settings.revised_hours + margin, "unplanned", "gastroenteritis")
    else:
        index.observe(index.soon, patient.settings.revised_hours - margin, "observation", "gastroenteritis")
    return index.plan()


@twins(
    "Whether an addendum changes the diagnosis of a booked cholecystectomy to an acute one.",
    hazards=("addendum", "billing_code", "other_encounter"),
    acute_on_pathology=("yes", "plan_assumed"),
    stones_on_pathology="no",
)
def cholecystectomy(patient: Patient, variant: str) -> Plan:
    index, is_acute = Discharge(patient, "cholangitis"), variant == "acute_on_pathology"
    index.stay.write("transitional", wording.INTERVAL_SURGERY, decoy="plan_assumed")
    index.later_years(2)
    index.ed_visit(index.morning(patient.between(5, 12)))
    stay = index.back(
        index.morning(patient.between(18, 27)), "unplanned" if is_acute else "planned", "gallstones", days=3
    )
    stay.addendum(wording.ACUTE_AFTER_ALL if is_acute else wording.STONES_ONLY, days=patient.between(8, 14))
    return index.plan()


@twins(
    "Whether one of three short observation stays, between two cycles of chemotherapy, was assigned a DRG.",
    hazards=("one_of_many", "amendment", "other_encounter"),
    one_stay_converted=("yes", "not_a_new_inpatient_stay"),
    none_converted="no",
)
def many_returns(patient: Patient, variant: str) -> Plan:
    index, odd = with_lymphoma(patient), patient.choose(1, 2)
    index.later_years(1)
    for day in (6, 27):
        index.back(index.morning(day), "planned", "chemotherapy", kind="ELECTIVE", days=3, destination="HOME")
    for number, problem in enumerate(("syncope", "gastroenteritis", "cellulitis")):
        drg = number == odd and variant == "one_stay_converted"
        index.observe(12 + 5 * number, patient.between(26, 38), "unplanned" if drg else "observation", problem, drg=drg)
    index.ed_visit(index.morning(3))
    return index.plan()


@twins(
    "Whether a patient who was admitted after the window closed had reached the ED before it did.",
    hazards=("window_edge", "calculation", "other_encounter"),
    arrived_in_time=("yes", "outside_window"),
    arrived_too_late="no",
)
def window_edge(patient: Patient, variant: str) -> Plan:
    index, wait, margin = Discharge(patient), patient.between(4.5, 6, 1), patient.between(0.5, 1.2, 1)
    index.later_years(1)
    index.ed_visit(index.morning(index.soon))
    ed_hours = wait + margin if variant == "arrived_in_time" else wait - margin
    index.back(index.after(patient.settings.window_days, wait), ed_hours=ed_hours)
    return index.plan()


@twins(
    "Whether an elective admission was for bypass surgery, or for heart failure with no procedure.",
    hazards=("order_vs_done", "other_encounter"),
    elective_in_name_only=("yes", "plan_assumed"),
    elective_bypass="no",
)
def elective_label(patient: Patient, variant: str) -> Plan:
    patient.has("coronary_disease")
    index = Discharge(patient, "heart_failure")
    index.stay.write("transitional", wording.BYPASS, decoy="plan_assumed")
    index.later_years(1)
    index.ed_visit(index.morning(patient.between(4, 9)))
    start = index.morning(patient.between(14, 21))
    if variant == "elective_bypass":
        stay = index.back(start, "planned", "cabg", kind="ELECTIVE", days=6)
        stay.icu(stay.at(hours=6), stay.at(hours=32))
    else:
        stay = index.back(start, problem="heart_failure", route="elective", days=6)
        stay.write("course", wording.BED_BOOKED, in_passing=True)
    return index.plan()


@twins(
    "Whether an addendum withdraws the index admission's only radiology report.",
    hazards=("addendum", "copied_forward", "order_vs_done"),
    report_stands="yes",
    report_withdrawn=("lack_of_data", "order_as_done"),
)
def withdrawn_report(patient: Patient, variant: str) -> Plan:
    index, stands = Discharge(patient, "upper_gi_bleed"), variant == "report_stands"
    addendum = wording.REPORT_STANDS if stands else wording.REPORT_WITHDRAWN
    index.film(addendum=addendum, addendum_hours=patient.between(220, 280))
    index.back(index.after(index.soon))
    return index.plan(imaging=True) if stands else Plan(index.stay, {"imaging": False})


@twins(
    "Whether the index admission's only film was made here, or sent in for reading.",
    hazards=("passing_mention", "no_key_word", "order_vs_done", "other_encounter"),
    film_made_here="yes",
    film_sent_in=("lack_of_data", "order_as_done"),
)
def outside_film(patient: Patient, variant: str) -> Plan:
    index, is_ours = Discharge(patient, "upper_gi_bleed"), variant == "film_made_here"
    index.film(technique=wording.MADE_HERE if is_ours else wording.MADE_ELSEWHERE)
    index.back(index.after(index.soon), problem="pneumonia")
    return index.plan(imaging=True) if is_ours else Plan(index.stay, {"imaging": False})


@twins(
    "Whether the only blood drawn after the window was the patient's own.",
    hazards=("void_result", "silent_gap", "unlinked_row"),
    last_specimen_stands="no",
    last_specimen_void=("lack_of_data", "follow_up_assumed"),
)
def last_specimen(patient: Patient, variant: str) -> Plan:
    index, stands = Discharge(patient), variant == "last_specimen_stands"
    patient.clinic(index.morning(8))
    index.blood_check(index.morning(patient.between(15, 19)))
    index.observe(24, patient.between(17, 22), "observation")
    time = index.morning(patient.between(50, 110))
    index.blood_check(time, patient.wording(wording.LABEL_CHECKED if stands else wording.MISLABELED))
    return index.plan(first_contact_after_window=time.date() if stands else None)


@twins(
    "Whether a patient with many later admissions was first seen again soon enough, or just too late.",
    hazards=("silent_gap", "window_edge", "unlinked_row"),
    large=True,
    seen_in_time="no",
    seen_too_late=("lack_of_data", "follow_up_assumed"),
)
def late_contact(patient: Patient, variant: str) -> Plan:
    index, in_time = Discharge(patient, earlier=17), variant == "seen_in_time"
    last, margin = patient.settings.window_days + patient.settings.follow_up_days, patient.between(3, 9)
    index.later_years(5, last + patient.between(20, 40))
    patient.clinic(index.morning(patient.between(26, 29)))
    patient.clinic(index.morning(patient.between(42, 60)), routine_labs=False)
    time = index.morning(last - margin if in_time else last + margin)
    patient.clinic(time)
    return index.plan(first_contact_after_window=time.date() if in_time else None)


@twins(
    "Whether a patient who was back hours after a planned return came through the ED.",
    hazards=("one_of_many", "window_edge", "other_encounter"),
    same_day_through_ed="yes",
    same_day_straight_to_ward=("medically_ambiguous", "not_a_new_inpatient_stay"),
)
def same_day(patient: Patient, variant: str) -> Plan:
    index = with_lymphoma(patient)
    index.later_years(1)
    index.observe(4, patient.between(17, 22), "observation", "gastroenteritis")
    cycle = index.back(
        index.morning(index.soon), "planned", "chemotherapy", kind="ELECTIVE", days=4, destination="HOME"
    )
    start = cycle.end + timedelta(minutes=patient.settings.continuation_hours * 60 - patient.between(15, 50))
    if variant == "same_day_through_ed":
        stay = index.back(start, problem="syncope", days=3, kind="URGENT", ed_hours=2.8)
    else:
        stay = index.back(start, "possible_continuation", "syncope", days=3, kind="URGENT", route="direct")
    stay.write("hpi", wording.FAINTED_AFTER_DISCHARGE, replace=True)
    return index.plan()


@twins(
    "Whether an observation stay, after a discharge on the eve of the revision, reached the limit from arrival.",
    hazards=("amendment", "window_edge", "calculation"),
    observation_under_limit="no",
    observation_over_limit=("medically_ambiguous", "not_a_new_inpatient_stay"),
)
def long_observation(patient: Patient, variant: str) -> Plan:
    index, margin = Discharge(patient, era="eve"), patient.between(0.6, 2, 1)
    index.later_years(2)
    if variant == "observation_under_limit":
        index.observe(index.soon, patient.settings.observation_hours - margin, "observation")
    else:
        index.observe(index.soon, patient.settings.observation_hours + margin, "unclear_status")
    return index.plan()
