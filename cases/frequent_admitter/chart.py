"""Charts with a run of admissions, and what the record says of life in between."""

from datetime import timedelta

from pytest_clinicare import Patient, Plan, twins

from . import wording
from .chart_returns import HEART, LUNGS, PANCREAS, SKIN, Returns, many


@twins(
    "Whether one of many summaries shows, under calluses, that the patient has no home now, or once had none.",
    hazards=("one_of_many", "passing_mention", "no_key_word", "negated_mention"),
    large=True,
    living_in_a_car=("yes", "unread_summary"),
    once_lived_in_a_car="no",
)
def housing(patient: Patient, variant: str) -> Plan:
    returns, is_now = Returns(patient, many(SKIN)), variant == "living_in_a_car"
    stay = returns.stays[patient.choose(5, 6, 9, 10, 13)]
    stay.write("course", wording.IN_THE_CAR if is_now else wording.ONCE_IN_THE_CAR, under="callus")
    returns.shows(stay, "housing", when=is_now)
    return returns.plan()


@twins(
    "Whether the indication of one chest film shows that the diuretic was being rationed.",
    hazards=("one_of_many", "passing_mention", "no_key_word", "negated_mention"),
    large=True,
    diuretic_rationed=("yes", "unread_summary"),
    diuretic_taken="no",
)
def film_request(patient: Patient, variant: str) -> Plan:
    returns, is_rationed = Returns(patient, many(HEART)), variant == "diuretic_rationed"
    stay = returns.stays[patient.choose(5, 6, 9, 10, 13)]
    indication = wording.STRETCHING_PILLS if is_rationed else wording.TAKING_PILLS
    stay.image("cxr", stay.at(hours=patient.between(44, 60)), indication=indication)
    returns.shows(stay, "non_adherence", when=is_rationed)
    return returns.plan()


@twins(
    "Whether the one raised blood alcohol, which no note mentions, stands or is void.",
    hazards=("one_of_many", "unlinked_row", "void_result", "negated_mention"),
    large=True,
    alcohol_level_stands=("yes", "unread_summary"),
    alcohol_level_void="no",
)
def blood_alcohol(patient: Patient, variant: str) -> Plan:
    returns, stands = Returns(patient, many(SKIN)), variant == "alcohol_level_stands"
    raised, level = patient.choose(5, 9, 13), patient.settings.ethanol + patient.between(8, 45)
    for number in (1, 5, 9, 13, 16):
        stay = returns.stays[number]
        time = stay.arrival + timedelta(minutes=patient.between(100, 140))
        if number == raised:
            stay.lab("ethanol", time, level, alone=True, attached=False, doubt="cleared" if stands else "mislabeled")
            returns.shows(stay, "substance_use", when=stands)
        else:
            stay.lab("ethanol", time, "NEG", alone=True, attached=False)
    return returns.plan()


@twins(
    "Whether the first summary after the period places a lapse before the last counted admission, or after it.",
    hazards=("distant_note", "other_encounter", "passing_mention", "no_key_word"),
    lapse_before_last_admission=("yes", "unread_summary"),
    lapse_after_last_admission="no",
)
def told_later(patient: Patient, variant: str) -> Plan:
    returns = Returns(patient, [LUNGS, LUNGS, "diverticulitis", LUNGS, LUNGS, "pneumonia"], denials=False)
    is_before = variant == "lapse_before_last_admission"
    returns.stays[-1].write("course", wording.LAPSE_BEFORE if is_before else wording.LAPSE_AFTER, under="routine")
    returns.leave_out(returns.stays[-1])
    returns.shows(returns.stays[-2], "non_adherence", when=is_before)
    return returns.plan(through=-2)


@twins(
    "Whether an addendum shows that help at home had ended, or had been replaced.",
    hazards=("addendum", "no_key_word", "negated_mention"),
    help_gone=("yes", "unread_summary"),
    help_replaced="no",
)
def caregiver(patient: Patient, variant: str) -> Plan:
    patient.describe(age=patient.between(78, 88))
    returns, is_gone = Returns(patient, [HEART, HEART, "pyelonephritis", HEART, HEART, HEART]), variant == "help_gone"
    returns.social = dict.fromkeys(returns.social, wording.NEEDS_HELP)
    stay = returns.stays[patient.choose(1, 3)]
    stay.addendum(wording.HELP_GONE if is_gone else wording.HELP_REPLACED, days=patient.between(4, 9))
    returns.shows(stay, "caregiver", when=is_gone)
    return returns.plan()


@twins(
    "Whether the homelessness that every summary repeats had ended years before.",
    hazards=("copied_forward", "passing_mention", "no_key_word"),
    still_without_a_home="yes",
    housed_for_years=("no", "negated_mention"),
)
def stale_history(patient: Patient, variant: str) -> Plan:
    returns = Returns(patient, [SKIN, SKIN, "pneumonia", SKIN, SKIN, SKIN], earlier=4)
    is_homeless = variant == "still_without_a_home"
    returns.social = dict.fromkeys(returns.social, patient.wording(wording.LISTED_HOMELESS))
    text = wording.WAITS_FOR_A_HOME if is_homeless else wording.HAS_A_HOME
    returns.stays[-1].write("course", text, under="skin_tear")
    for stay in returns.stays:
        returns.shows(stay, "housing", when=is_homeless)
    return returns.plan()


@twins(
    "Whether an addendum moves one admission from pneumonia to the airways, which makes four of six.",
    hazards=("addendum", "billing_code", "calculation"),
    fourth_by_addendum=("yes", "billing_code"),
    three_of_six="no",
)
def corrected_reason(patient: Patient, variant: str) -> Plan:
    returns = Returns(patient, [LUNGS, "pneumonia", "diverticulitis", LUNGS, SKIN, LUNGS], denials=False)
    stay, is_changed = returns.stays[1], variant == "fourth_by_addendum"
    for drug in ("prednisone", "ipratropium_albuterol"):
        stay.prescribe(drug, stay.at(hours=2), stay.at(hours=90))
    stay.write("course", wording.ALSO_WHEEZED)
    stay.addendum(wording.COPD_AFTER_ALL if is_changed else wording.PNEUMONIA_STANDS, days=patient.between(8, 16))
    returns.reasons[stay.hadm_id] = "airways" if is_changed else "pneumonia"
    returns.stays[3].write("hpi", wording.POOR_ADHERENCE, in_passing=True)
    returns.shows(returns.stays[3], "non_adherence")
    return returns.plan()


@twins(
    "Whether an old summary shows past military service, so that the brief stay with the only driver counts.",
    hazards=("amendment", "distant_note", "no_key_word", "passing_mention"),
    large=True,
    patient_served="yes",
    relative_served=("no", "outside_window"),
)
def veteran(patient: Patient, variant: str) -> Plan:
    patient.describe(sex="M", age=patient.between(68, 82))
    hours, served = patient.settings.brief_hours - patient.between(2, 4), variant == "patient_served"
    returns = Returns(patient, [HEART] * 5, era="after", observed={2: hours}, earlier=19, denials=False)
    text = wording.SERVED if served else wording.BROTHER_SERVED
    returns.history[int(patient.between(5, 15))].write("course", text, under="cerumen")
    returns.stays[2].write("hpi", wording.POOR_ADHERENCE, in_passing=True)
    returns.shows(returns.stays[2], "non_adherence")
    if not served:
        returns.leave_out(returns.stays[2])
    return returns.plan(veteran=served)


@twins(
    "Whether an addendum bears out the unfilled prescriptions that the summary and the bill record, or corrects them.",
    hazards=("addendum", "billing_code", "no_key_word"),
    never_filled="yes",
    filled_by_mail=("no", "billing_code"),
)
def refills(patient: Patient, variant: str) -> Plan:
    returns, stands = Returns(patient, [HEART, SKIN, HEART, HEART, HEART], denials=False), variant == "never_filled"
    stay = returns.stays[patient.choose(2, 3)]
    stay.write("hpi", wording.NOT_FILLED, in_passing=True)
    stay.code("noncompliance")
    stay.addendum(wording.NOT_FILLED_BY_MAIL if stands else wording.FILLED_BY_MAIL, days=patient.between(8, 16))
    returns.shows(stay, "non_adherence", when=stands)
    return returns.plan()


@twins(
    "Whether the patient agrees that pills are left in the organizer.",
    hazards=("conflicting_sources", "no_key_word", "passing_mention"),
    lapse_admitted=("yes", "unread_summary"),
    lapse_contested="medically_ambiguous",
)
def contested_adherence(patient: Patient, variant: str) -> Plan:
    returns = Returns(patient, [HEART, "pyelonephritis", HEART, HEART, HEART, HEART], denials=False)
    stay, is_admitted = returns.stays[patient.choose(2, 3)], variant == "lapse_admitted"
    stay.write("course", wording.LAPSE_ADMITTED if is_admitted else wording.LAPSE_CONTESTED, under="routine")
    returns.shows(stay, "non_adherence" if is_admitted else "disputed")
    return returns.plan()


@twins(
    "Whether an observation stay, timed from arrival, was long enough to make up the number.",
    hazards=("amendment", "window_edge", "calculation"),
    observed_long_enough="yes",
    observed_too_briefly=("lack_of_data", "outside_window"),
)
def brief_stay(patient: Patient, variant: str) -> Plan:
    settings, margin, counts = patient.settings, patient.between(0.5, 2, 1), variant == "observed_long_enough"
    hours = settings.brief_hours + (margin if counts else -margin)
    returns = Returns(patient, [LUNGS] * settings.least_admissions, era="after", observed={1: hours}, denials=False)
    returns.stays[-1].write("hpi", wording.POOR_ADHERENCE, in_passing=True)
    returns.shows(returns.stays[-1], "non_adherence")
    if not counts:
        returns.leave_out(returns.stays[1])
    return returns.plan()


@twins(
    "Whether the next summary shows a driver behind the admission that has none.",
    hazards=("silent_gap", "distant_note", "passing_mention", "no_key_word"),
    driver_despite_gap=("yes", "unread_summary"),
    gap_could_hide_driver=("lack_of_data", "unread_summary"),
)
def missing_summary(patient: Patient, variant: str) -> Plan:
    returns = Returns(patient, [LUNGS, SKIN, LUNGS, LUNGS, LUNGS, LUNGS], denials=False)
    is_shown, lost = variant == "driver_despite_gap", returns.stays[3]
    returns.lose_summary(lost)
    returns.stays[4].write("course", wording.LAPSE_BEFORE if is_shown else wording.NO_LAPSE, under="routine")
    returns.shows(lost, "non_adherence", when=is_shown)
    return returns.plan()


@twins(
    "Whether the one admission of many that has no summary was booked surgery, or one that counts.",
    hazards=("silent_gap", "one_of_many", "negated_mention"),
    large=True,
    gap_in_booked_surgery="no",
    gap_in_counted_admission=("lack_of_data", "unread_summary"),
)
def one_gap(patient: Patient, variant: str) -> Plan:
    problems, counted = many(LUNGS), patient.choose(5, 9, 13)
    problems[7] = "knee_replacement"
    returns = Returns(patient, problems)
    returns.leave_out(returns.stays[7])
    returns.lose_summary(returns.stays[7 if variant == "gap_in_booked_surgery" else counted])
    return returns.plan()


@twins(
    "Whether heart failure was a fourth admission's reason or only a secondary code, with one summary missing.",
    hazards=("silent_gap", "billing_code", "calculation"),
    gap_without_theme="no",
    gap_with_theme=("lack_of_data", "unread_summary"),
)
def harmless_gap(patient: Patient, variant: str) -> Plan:
    fourth = HEART if variant == "gap_with_theme" else "afib_rvr"
    patient.has("atrial_fibrillation")
    returns = Returns(patient, [HEART, fourth, "pneumonia", HEART, SKIN, HEART])
    returns.lose_summary(returns.stays[2])
    return returns.plan()


@twins(
    "Whether a relative's report of drinking, in an addendum, was taken back.",
    hazards=("addendum", "conflicting_sources", "no_key_word"),
    report_taken_back="no",
    drinking_contested="medically_ambiguous",
)
def contested_drinking(patient: Patient, variant: str) -> Plan:
    returns = Returns(patient, [PANCREAS, PANCREAS, "pneumonia", PANCREAS, PANCREAS], denials=False)
    stay, is_contested = returns.stays[patient.choose(1, 3)], variant == "drinking_contested"
    stay.addendum(
        wording.DRINKING_CONTESTED if is_contested else wording.DRINKING_WITHDRAWN, days=patient.between(5, 10)
    )
    returns.shows(stay, "disputed", when=is_contested)
    return returns.plan()
