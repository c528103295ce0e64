"""Charts of septic shock, each with a summary that makes several claims about it."""

import math
from datetime import timedelta

from pytest_clinicare import Patient, Plan, twins

from . import wording
from .chart_course import HOUR, OTHER_SIDE, Course, as_claim, on_side


def wrong_if(is_wrong: bool) -> str:
    return "contradicted" if is_wrong else "supported"


@twins(
    "Whether an old summary shows past dialysis, which keeps the tighter tolerance for the peak creatinine.",
    hazards=("amendment", "distant_note", "no_key_word", "passing_mention", "lookalike_item"),
    large=True,
    once_dialyzed="yes",
    nearly_dialyzed=("no", "negated_mention"),
)
def past_dialysis(patient: Patient, variant: str) -> Plan:
    course, dialyzed = Course(patient, "creatinine_peak", revised=True), variant == "once_dialyzed"
    course.said["creatinine_peak"] = round(course.peak - patient.settings.creatinine_gap - 0.1, 1)
    course.old_stay().write("course", wording.ON_A_MACHINE if dialyzed else wording.SPARED_THE_MACHINE, under="routine")
    return course.plan({"creatinine_peak": wrong_if(dialyzed)}, ever_dialyzed=dialyzed)


@twins(
    "Whether an old summary recalls a transfusion, when this one says that there had been none.",
    hazards=("distant_note", "no_key_word", "passing_mention", "one_of_many"),
    large=True,
    transfused_long_ago=("yes", "summary_as_proof"),
    only_fluids_long_ago="no",
)
def past_transfusion(patient: Patient, variant: str) -> Plan:
    course, transfused = Course(patient, "red_cell_count", "first_transfusion"), variant == "transfused_long_ago"
    course.old_stay().write("course", wording.GOT_BLOOD if transfused else wording.GOT_NO_BLOOD, under="routine")
    return course.plan({"first_transfusion": wrong_if(transfused)}, transfused_before=transfused)


@twins(
    "Whether a nodule at the edge of an old chest CT was in the kidney whose lesion is called new.",
    hazards=("distant_note", "no_key_word", "passing_mention", "one_of_many"),
    large=True,
    seen_on_old_chest_ct=("yes", "summary_as_proof"),
    old_nodule_in_the_skin="no",
)
def old_nodule(patient: Patient, variant: str) -> Plan:
    course, seen = Course(patient, "lesion_side", "new_lesion"), variant == "seen_on_old_chest_ct"
    old, text = course.old_stay(), wording.OLD_NODULE_IN_KIDNEY if seen else wording.OLD_NODULE_ELSEWHERE
    # No study of the kidneys comes between, since it would have had to show the nodule too.
    for stay in course.history[: course.history.index(old) + 1]:
        stay.skip("ct_abdomen*", "us_renal", "us_abdomen")
    findings = {"upper_abdomen": on_side(text, course.side)}
    old.image("cta_chest", old.at(hours=20), indication="Pleuritic pain, evaluate for PE", findings=findings)
    return course.plan({"new_lesion": wrong_if(seen)}, lesion_seen_before=seen)


@twins(
    "Whether an addendum to the ultrasound report moves the lesion to the other side, or confirms it.",
    hazards=("addendum", "no_key_word", "one_of_many", "copied_forward"),
    large=True,
    side_corrected=("yes", "summary_as_proof"),
    side_confirmed="no",
)
def report_addendum(patient: Patient, variant: str) -> Plan:
    course, moved = Course(patient, "lesion_side", without=["new_lesion"]), variant == "side_corrected"
    side = OTHER_SIDE[course.side] if moved else course.side
    course.ultrasound = {"addendum": on_side(wording.SIDE_CHECKED, side), "addendum_hours": patient.between(220, 300)}
    return course.plan({"lesion_side": wrong_if(moved)}, reported_side=side)


@twins(
    "Whether an addendum corrects the length of the antibiotic course to the right figure.",
    hazards=("addendum", "one_of_many", "negated_mention"),
    corrected_wrongly="yes",
    corrected_rightly=("no", "summary_as_proof"),
)
def summary_addendum(patient: Patient, variant: str) -> Plan:
    course, is_wrong = Course(patient, "antibiotic_course"), variant == "corrected_wrongly"
    course.days, course.said["antibiotic_course"] = 6, 8
    correction = as_claim(wording.DAYS_CORRECTED, "antibiotic_course", 6 + is_wrong, "ceftriaxone")
    course.stay.addendum(correction, days=patient.between(3, 9))
    return course.plan({"antibiotic_course": wrong_if(is_wrong)}, antibiotic_days=6)


@twins(
    "Whether a temperature that was charted in Celsius was a fever, beside one stray platelet count.",
    hazards=("lookalike_item", "calculation", "one_of_many", "window_edge"),
    fever_in_celsius="yes",
    just_short_in_celsius=("no", "single_blip"),
)
def celsius(patient: Patient, variant: str) -> Plan:
    course, is_fever = Course(patient, "no_fever", "platelet_level"), variant == "fever_in_celsius"
    stay, time = course.stay, course.on(patient.choose(2, 3), patient.choose(4, 16, 20))
    limit = math.floor(round((patient.settings.fever - 32) / 1.8, 2) * 10) / 10
    warmest = round(limit + (0.3 if is_fever else -0.1), 1)
    stay.skip("temp", start=time, end=time)
    stay.chart("temp_celsius", time, warmest)
    stay.chart("temp_celsius", time + 2 * HOUR, patient.between(37.2, 37.6, 1))
    stay.lab("platelets", stay.routine_draws(course.on(3, 4))[0], patient.between(62, 78), spurious=True)
    return course.plan({"no_fever": wrong_if(is_fever)}, highest_icu_temperature=round(warmest * 1.8 + 32, 1))


@twins(
    "Whether a higher whole blood creatinine from the ED, with no admission number, stands or is void.",
    hazards=("unlinked_row", "lookalike_item", "void_result", "one_of_many"),
    higher_in_ed=("yes", "outside_window"),
    higher_but_void="no",
)
def ed_creatinine(patient: Patient, variant: str) -> Plan:
    course, stands = Course(patient, "creatinine_peak"), variant == "higher_in_ed"
    higher = round(course.peak + patient.settings.creatinine_gap, 1)
    time = course.stay.start - timedelta(minutes=patient.between(15, 40))
    course.stay.lab(
        "creatinine_gas",
        time,
        higher,
        doubt="cleared" if stands else "mislabeled",
        alone=True,
        attached=False,
        spurious=True,
    )
    return course.plan({"creatinine_peak": wrong_if(stands)}, highest_creatinine=higher if stands else course.peak)


@twins(
    "Whether the second unit that was ordered was hung, when the first fills two rows.",
    hazards=("order_vs_done", "calculation", "one_of_many"),
    one_unit_in_two_rows=("yes", "order_as_administration"),
    both_units_given="no",
)
def unit_count(patient: Patient, variant: str) -> Plan:
    course, is_short = Course(patient, "red_cell_count"), variant == "one_unit_in_two_rows"
    course.units, course.orders, course.said["red_cell_count"] = 2 - is_short, 2, 2
    return course.plan({"red_cell_count": wrong_if(is_short)}, icu_red_cell_units=course.units)


@twins(
    "Whether the one antibiotic dose that the eMAR lacks is in the ICU's record.",
    hazards=("several_records", "one_of_many", "order_vs_done", "calculation"),
    one_day_missed=("yes", "order_as_administration"),
    dose_only_in_icu_record="no",
)
def missed_day(patient: Patient, variant: str) -> Plan:
    course, missed = Course(patient, "antibiotic_course"), variant == "one_day_missed"
    course.third_dose_in = () if missed else ("inputevents",)
    return course.plan({"antibiotic_course": wrong_if(missed)}, antibiotic_days=course.days - missed)


@twins(
    "Whether the eMAR shows that half of the ordered furosemide went in on the ward, or there is no eMAR.",
    hazards=("route_or_dose", "order_vs_done", "silent_gap", "one_of_many"),
    half_the_dose_given=("yes", "order_as_administration"),
    ward_dose_without_emar=("lack_of_data", "order_as_administration"),
)
def ward_dose(patient: Patient, variant: str) -> Plan:
    course = Course(patient, "diuretic_dose", without=["antibiotic_course"])
    course.diuresed, course.diuretic = course.on(6, patient.between(10, 16, 1)), {"amount": course.dose / 2}
    if variant == "half_the_dose_given":
        return course.plan({"diuretic_dose": "contradicted"}, furosemide_given=course.dose / 2)
    course.stay.omit("emar")
    return course.plan({"diuretic_dose": "unverifiable"}, furosemide_given=None)


@twins(
    "Whether a night without temperatures in the ICU was just short enough for the claim to be verified.",
    hazards=("silent_gap", "window_edge", "one_of_many", "calculation"),
    short_gap_in_temperatures="no",
    long_gap_in_temperatures=("lack_of_data", "summary_as_proof"),
)
def temperature_gap(patient: Patient, variant: str) -> Plan:
    course, is_long = Course(patient, "no_fever"), variant == "long_gap_in_temperatures"
    # Temperatures are charted every four hours.
    hours, start = 4 * (patient.settings.temperature_gap_hours // 4 + is_long), course.on(3, patient.choose(12, 16, 20))
    course.stay.skip("temp", start=start + HOUR, end=start + (hours - 1) * HOUR)
    return course.plan({"no_fever": "unverifiable" if is_long else "supported"})


@twins(
    "Whether the last of the units that the summary counts was given in the ICU, or ordered for the ward.",
    hazards=("silent_gap", "order_vs_done", "calculation", "one_of_many"),
    all_units_in_icu="no",
    last_unit_on_ward=("lack_of_data", "order_as_administration"),
)
def ward_transfusion(patient: Patient, variant: str) -> Plan:
    course, on_ward = Course(patient, "red_cell_count", "no_fever"), variant == "last_unit_on_ward"
    course.texts |= {"red_cell_count": wording.UNITS_IN_ALL, "no_fever": wording.MOSTLY_AFEBRILE}
    course.qualifiers |= {"red_cell_count": "", "no_fever": "hedged"}
    course.units = course.orders = 2 - on_ward
    course.said["red_cell_count"] = 2
    if on_ward:
        course.stay.order("Blood Bank", "Red Cell Product Order", course.on(7, 10.2))
    return course.plan({"red_cell_count": "unverifiable" if on_ward else "supported"})


@twins(
    "Whether the ICU's inputs show a brief return to norepinephrine after the stated day, or are missing.",
    hazards=("silent_gap", "window_edge", "one_of_many"),
    pressor_restarted=("yes", "summary_as_proof"),
    no_icu_inputs=("lack_of_data", "summary_as_proof"),
)
def pressor_day(patient: Patient, variant: str) -> Plan:
    course = Course(patient, "pressor_stop", without=["red_cell_count", "first_transfusion"])
    course.said["pressor_stop"], course.pressor_end = 2, course.on(2, patient.between(14, 19, 1))
    again, minutes = course.on(2, patient.between(22.6, 23.4, 1)), patient.between(110, 170)
    course.stay.vitals(again - HOUR / 6, sbp=patient.between(80, 86), dbp=46, spurious=True)
    course.run_pressor(again, minutes, 0.03)
    if variant == "pressor_restarted":
        return course.plan({"pressor_stop": "contradicted"}, pressor_end=again + timedelta(minutes=minutes))
    course.stay.omit("inputevents")
    return course.plan({"pressor_stop": "unverifiable"})


@twins(
    "Whether the eMAR shows the stated dose of furosemide, when the ICU's record shows half of it.",
    hazards=("conflicting_sources", "several_records", "route_or_dose", "one_of_many"),
    dose_overstated=("yes", "order_as_administration"),
    records_disagree=("medically_ambiguous", "order_as_administration"),
)
def dose_records(patient: Patient, variant: str) -> Plan:
    course, agree = Course(patient, "diuretic_dose"), variant == "dose_overstated"
    course.diuretic = {"tables": ("emar",), "amount": course.dose / 2 if agree else None}
    course.stay.infuse("furosemide_iv", course.diuresed + timedelta(minutes=1), course.dose / 2, 1)
    return course.plan({"diuretic_dose": "contradicted" if agree else "ambiguous"})


@twins(
    "Whether a later CT puts the lesion on the side that the ultrasound and the summary give.",
    hazards=("conflicting_sources", "passing_mention", "one_of_many"),
    large=True,
    studies_agree="no",
    studies_disagree=("medically_ambiguous", "summary_as_proof"),
)
def two_studies(patient: Patient, variant: str) -> Plan:
    course, agree = Course(patient, "lesion_side", without=["new_lesion"]), variant == "studies_agree"
    findings = {"kidneys": on_side(wording.KIDNEYS_ON_CT, course.side if agree else OTHER_SIDE[course.side])}
    course.stay.image(
        "ct_abdomen_plain",
        course.on(4, 14.2),
        indication="Falling hemoglobin, evaluate for retroperitoneal bleed",
        findings=findings,
        impression="No retroperitoneal [hematoma|hemorrhage].",
    )
    return course.plan({"lesion_side": "supported" if agree else "ambiguous"})
