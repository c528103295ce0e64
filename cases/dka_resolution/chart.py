"""Charts with one ICU stay for ketoacidosis."""

from itertools import pairwise

from pytest_clinicare import Patient, Plan, twins

from . import wording
from .chart_course import LAST, Course

NEXT_DAY = LAST + 2


def slow_fall(patient: Patient) -> Course:
    """Return a course whose dextrose is in time for the usual level, and late for the guarded one."""
    course = Course(patient)
    course.lingers = 120
    return course


@twins(
    "Whether an old summary tells of a low that another person had to treat, or of one that the patient treated.",
    hazards=("amendment", "distant_note", "no_key_word", "passing_mention", "order_vs_done"),
    large=True,
    treated_own_low="yes",
    low_needed_help=("no", "misread_history"),
)
def old_low(patient: Patient, variant: str) -> Plan:
    course, needed_help = slow_fall(patient), variant == "low_needed_help"
    old = course.history[int(patient.between(5, 16))]
    old.write("course", wording.NEEDED_HELP if needed_help else wording.HELPED_SELF, under="routine")
    return course.plan(prone_to_lows=needed_help)


@twins(
    "Whether an old summary shows that lows had stopped giving warning.",
    hazards=("amendment", "distant_note", "no_key_word", "passing_mention", "negated_mention"),
    large=True,
    feels_lows="yes",
    no_longer_feels_lows=("no", "misread_history"),
)
def warning_symptoms(patient: Patient, variant: str) -> Plan:
    course, is_unaware = slow_fall(patient), variant == "no_longer_feels_lows"
    old = course.history[int(patient.between(3, 12))]
    old.write("course", wording.NO_WARNING if is_unaware else wording.FULL_WARNING, under="routine")
    return course.plan(prone_to_lows=is_unaware)


@twins(
    "Whether a later summary gives an old summary's hypoglycemic seizure to a relative, or only redates it.",
    hazards=("amendment", "distant_note", "passing_mention", "no_key_word"),
    large=True,
    seizure_was_a_relatives="yes",
    seizure_stands=("no", "misread_history"),
)
def corrected_history(patient: Patient, variant: str) -> Plan:
    course, stands = slow_fall(patient), variant == "seizure_stands"
    number = int(patient.between(6, 15))
    course.history[number].write("hpi", wording.SEIZURE_AT_HOME)
    later = course.history[number - int(patient.between(2, 4))]
    later.write("course", wording.WAS_EARLIER if stands else wording.WAS_A_RELATIVE, under="routine")
    return course.plan(prone_to_lows=stands)


@twins(
    "Whether the normal potassium on which insulin was resumed stands, or is void.",
    hazards=("void_result", "route_or_dose", "amendment", "order_vs_done"),
    recheck_stands=("yes", "order_as_administration"),
    recheck_void="no",
)
def potassium_recheck(patient: Patient, variant: str) -> Plan:
    course, stands = Course(patient, LAST, era="before"), variant == "recheck_stands"
    course.low_potassium(2, received=10, rechecked=3)
    course.doubts[course.panels[3]] = "cleared" if stands else "mislabeled"
    course.stay.write("course", wording.POTASSIUM)
    return course.plan(low_potassium="held_and_replaced" if stands else "insulin_continued")


@twins(
    "Whether enough of the dose for the second low potassium went in.",
    hazards=("route_or_dose", "amendment", "one_of_many", "lookalike_item"),
    enough_potassium_ran=("yes", "order_as_administration"),
    potassium_run_cut_short="no",
)
def potassium_dose(patient: Patient, variant: str) -> Plan:
    course, is_enough = Course(patient, LAST, era="after"), variant == "enough_potassium_ran"
    course.low_potassium(2)
    course.low_potassium(4, received=patient.settings.replace_meq - (0 if is_enough else 10))
    course.stay.write("course", wording.POTASSIUM)
    return course.plan(low_potassium="held_and_replaced" if is_enough else "not_replaced")


@twins(
    "Whether the insulin that only the ICU's record shows, when glargine was not given, was NPH or lispro.",
    hazards=("several_records", "lookalike_item", "order_vs_done"),
    bridged_with_nph=("yes", "dose_not_given"),
    bridged_with_lispro="no",
)
def other_insulin(patient: Patient, variant: str) -> Plan:
    course, is_basal = Course(patient), variant == "bridged_with_nph"
    course.basal_status, time = "Not Given", course.at(course.stop - course.overlap - patient.between(15, 40))
    course.stay.infuse("nph_insulin" if is_basal else "humalog", time, patient.between(8, 12), 1)
    course.stay.give("insulin_glargine", course.at(course.stop + patient.between(400, 520)))
    return course.plan(basal_time=time if is_basal else None)


@twins(
    "Whether one of a dozen entries of maintenance fluid had dextrose in it.",
    hazards=("one_of_many", "lookalike_item", "order_vs_done", "calculation"),
    every_bag_had_dextrose="yes",
    one_plain_bag=("no", "order_as_administration"),
)
def plain_bag(patient: Patient, variant: str) -> Plan:
    course, is_plain = Course(patient, LAST), variant == "one_plain_bag"
    changes, odd = [course.dextrose_start], int(patient.between(4, 6))
    while changes[-1] < course.stop - 110:
        is_long = len(changes) == odd + 1
        changes.append(changes[-1] + (patient.settings.dextrose_minutes + 25 if is_long else patient.between(55, 100)))
    fluids = {odd: "half_saline" if is_plain else "dextrose_10", odd + 3: "dextrose_10"}
    spans = pairwise([*changes, course.stop])
    course.bags = [(fluids.get(number, course.fluid), *span) for number, span in enumerate(spans)]
    return course.plan(dextrose_stop=course.at(changes[odd] if is_plain else course.stop))


@twins(
    "Whether glargine overlapped the drip that was restarted the next day.",
    hazards=("order_vs_done", "window_edge", "several_records", "negated_mention"),
    large=True,
    second_drip_overlapped="yes",
    second_drip_not_overlapped=("no", "order_as_administration"),
)
def restarted_drip(patient: Patient, variant: str) -> Plan:
    course, in_time = Course(patient, 3), variant == "second_drip_overlapped"
    stop = course.stop + patient.between(23 * 60, 24 * 60)
    course.rebound = stop - 620, stop - 100
    course.insulin.append((stop - 400, stop))
    due, margin = stop - patient.settings.overlap_minutes, patient.between(20, 35)
    time = course.at(due + (-margin if in_time else margin))
    course.stay.give("insulin_glargine", time, ordered=course.at(due - 70), tables=("emar",))
    course.stay.write("course", wording.LABILE)
    return course.plan(basal_time=time)


@twins(
    "Whether a ketone level that has no admission number had cleared, with the gap still open.",
    hazards=("unlinked_row", "window_edge", "calculation", "negated_mention"),
    ketones_cleared=("yes", "single_marker"),
    ketones_persist="no",
)
def ketones(patient: Patient, variant: str) -> Plan:
    course, cleared = Course(patient, NEXT_DAY), variant == "ketones_cleared"
    last, limit = course.panels[LAST], patient.settings.cleared_ketones
    for minute in (last, course.panels[LAST + 1]):
        course.results[minute] = {"bicarbonate": 17, "anion_gap": 14, "ph": 7.3}
    course.stay.lab("hydroxybutyrate", course.at(course.panels[3]), patient.between(2.1, 2.9, 1))
    level = round(limit + (-0.1 if cleared else 0.1), 1)
    course.stay.lab("hydroxybutyrate", course.at(last + patient.between(25, 40)), level, alone=True, attached=False)
    return course.plan(resolution_time=course.at(last) if cleared else None)


@twins(
    "Whether the period's last panel, the first to show resolution, stands or is void.",
    hazards=("void_result", "silent_gap", "window_edge", "order_vs_done"),
    last_panel_stands="yes",
    last_panel_void=("lack_of_data", "void_result"),
)
def doubted_panel(patient: Patient, variant: str) -> Plan:
    course, stands = Course(patient, LAST), variant == "last_panel_stands"
    course.doubts[course.resolves] = "cleared" if stands else "mislabeled"
    return course.plan() if stands else course.plan(resolution_time=None, last_panel_time=course.at(course.panels[4]))


@twins(
    "Whether a patient who was first treated elsewhere still met the criteria on arrival.",
    hazards=("other_encounter", "billing_code", "window_edge"),
    still_acidotic_on_arrival="yes",
    confirmed_only_elsewhere=("lack_of_data", "billing_code"),
)
def transferred(patient: Patient, variant: str) -> Plan:
    course, is_confirmed = Course(patient, 3, transferred=True), variant == "still_acidotic_on_arrival"
    course.first = {"bicarbonate": patient.settings.dka_bicarbonate - is_confirmed, "anion_gap": 19, "ph": 7.28}
    course.peak_glucose = patient.between(370, 420)
    course.stay.write("hpi", wording.FROM_ELSEWHERE)
    if is_confirmed:
        return course.plan()
    return course.plan(resolution_time=..., insulin_stop=..., basal_time=..., dextrose_start=...)


@twins(
    "Whether the ICU's record has the glargine, in an admission with no eMAR.",
    hazards=("silent_gap", "several_records", "order_vs_done"),
    basal_in_inputevents="yes",
    basal_unrecorded=("lack_of_data", "order_as_administration"),
)
def no_emar(patient: Patient, variant: str) -> Plan:
    course, is_recorded = Course(patient), variant == "basal_in_inputevents"
    course.stay.omit("emar")
    course.basal_tables = ("inputevents",) if is_recorded else ("emar",)
    return course.plan() if is_recorded else course.plan(basal_time=None)


@twins(
    "Whether the period's last draw, which was still acidotic, was a whole panel or only a blood gas.",
    hazards=("silent_gap", "lookalike_item", "negated_mention", "order_vs_done"),
    late_panel_unresolved=("no", "single_marker"),
    late_gas_alone=("lack_of_data", "single_marker"),
)
def late_draw(patient: Patient, variant: str) -> Plan:
    course, is_gas = Course(patient, NEXT_DAY), variant == "late_gas_alone"
    for number in (LAST - 1, LAST):
        course.results[course.panels[number]] = {"bicarbonate": 9 + number, "anion_gap": 12, "ph": 7.27}
    course.gas_only = course.panels[LAST] if is_gas else None
    return course.plan(last_panel_time=course.at(course.panels[LAST - is_gas]))


@twins(
    "Whether the addendum to a chest film finds fluid in the lungs, with the acidosis slow to clear.",
    hazards=("addendum", "no_key_word", "negated_mention"),
    large=True,
    film_shows_collapse="no",
    film_shows_fluid=("medically_ambiguous", "negated_mention"),
)
def chest_film(patient: Patient, variant: str) -> Plan:
    course, is_wet = Course(patient, NEXT_DAY), variant == "film_shows_fluid"
    stay, minute = course.stay, patient.between(680, 860)
    stay.image("cxr", course.at(course.first_draw + 40), indication="Hyperglycemia, evaluate for infection")
    stay.trend("spo2", (course.at(minute - 180), 96), (course.at(minute - 50), 90), (course.at(minute + 150), 94))
    stay.image(
        "cxr_portable",
        course.at(minute),
        indication=wording.FILM_INDICATION,
        findings={"lungs": "Lung volumes are lower, with new opacity at both bases."},
        impression=wording.HAZY_FILM,
        addendum=wording.WET_LUNGS if is_wet else wording.DRY_LUNGS,
        addendum_hours=patient.between(30, 50),
    )
    stay.write("course", wording.DESATURATED, under="routine")
    return course.plan(new_event="pulmonary_edema" if is_wet else "none")


@twins(
    "Whether a clot that only an addendum records came soon after the ICU stay began, or after it ended.",
    hazards=("addendum", "no_key_word", "window_edge", "order_vs_done"),
    clot_after_the_icu="no",
    clot_on_first_day=("medically_ambiguous", "negated_mention"),
)
def arm_clot(patient: Patient, variant: str) -> Plan:
    course, is_early = Course(patient, NEXT_DAY), variant == "clot_on_first_day"
    course.stay.write("course", wording.ACCESS, under="routine")
    course.stay.addendum(wording.EARLY_CLOT if is_early else wording.LATE_CLOT, days=patient.between(2, 4))
    return course.plan(new_event="thrombosis" if is_early else "none")
