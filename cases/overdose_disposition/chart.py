"""Charts of an admission for overdose, and of what was or was not done about it."""

from datetime import timedelta

from pytest_clinicare import Patient, Plan, twins

from . import wording
from .chart_overdose import HOUR, MINUTE, Overdose


def between_the_periods(patient: Patient) -> float:
    """Return a length of stay that is long enough after heroin, and too short after a long-acting opioid."""
    return float(patient.settings.long_watch_hours - patient.between(0.5, 2, 1))


@twins(
    "Whether the naloxone infusion, which only the ICU recorded, ended long enough before discharge.",
    hazards=("several_records", "window_edge", "order_vs_done", "amendment"),
    infusion_ended_in_time="yes",
    infusion_ended_late=("no", "wrong_anchor"),
)
def infusion(patient: Patient, variant: str) -> Plan:
    case, margin = Overdose(patient, hours=patient.between(29, 33, 1)).presents(), patient.between(20, 50) * MINUTE
    stay, due = case.stay, case.stay.end - patient.settings.watch_hours * HOUR
    stay.icu(stay.start, stay.end)
    case.naloxone(case.first_dose + patient.between(55, 80) * MINUTE)
    start, end = stay.at(minutes=25), due + (margin if variant == "infusion_ended_late" else -margin)
    minutes = (end - start) / MINUTE
    stay.prescribe("naloxone", start, start + 12 * HOUR, dose=2, route="IV DRIP", given=False)
    stay.infuse("naloxone", start, round(minutes / 300, 2), minutes, rate=(0.25, "mg/hour"), slows_after=600)
    stay.write("pmh", wording.PRIOR_OVERDOSE)
    stay.write("course", wording.DRIP)
    case.follows_through()
    return case.plan(last_naloxone_time=end)


@twins(
    "Whether the leftover tablets, from an earlier discharge, were extended-release.",
    hazards=("distant_note", "no_key_word", "lookalike_item", "window_edge"),
    large=True,
    leftovers_short_acting="yes",
    leftovers_long_acting=("no", "history_unread"),
)
def leftovers(patient: Patient, variant: str) -> Plan:
    case = Overdose(patient, hours=between_the_periods(patient), age=patient.between(58, 66))
    is_long = variant == "leftovers_long_acting"
    old = patient.admit(
        "hip_fracture", start=case.history[2].end + timedelta(days=12), days=4, destination="HOME HEALTH CARE"
    )
    old.write("discharge_medications", wording.LONG_SUPPLY if is_long else wording.SHORT_SUPPLY)
    case.presents(wording.LEFTOVERS, code="opioid_poisoning").follows_through()
    case.stay.write("course", wording.WENT_HOME)
    return case.plan(long_acting_opioid=is_long)


@twins(
    "Whether the ED's urine screen, which the summary does not quote, was positive for methadone or for cocaine.",
    hazards=("unlinked_row", "lookalike_item", "negated_mention", "window_edge", "amendment"),
    large=True,
    screen_shows_cocaine="yes",
    screen_shows_methadone=("no", "negated_mention"),
)
def urine_screen(patient: Patient, variant: str) -> Plan:
    case, is_long = Overdose(patient, hours=between_the_periods(patient)), variant == "screen_shows_methadone"
    case.presents(wording.HEROIN_ALONE, positive=("opiate", "methadone" if is_long else "cocaine")).follows_through()
    case.stay.write("pmh", wording.PRIOR_OVERDOSE)
    case.stay.write("course", wording.WENT_HOME)
    return case.plan(long_acting_opioid=is_long)


@twins(
    "Whether an old summary shows that the patient was once revived, or watched a friend be.",
    hazards=("amendment", "distant_note", "no_key_word", "passing_mention", "other_encounter"),
    large=True,
    saw_a_friend_revived="yes",
    once_revived=("no", "history_unread"),
)
def old_overdose(patient: Patient, variant: str) -> Plan:
    case, was_revived = Overdose(patient).presents(), variant == "once_revived"
    old = case.history[int(patient.between(5, 15))]
    old.write("course", wording.WAS_REVIVED if was_revived else wording.SAW_A_REVIVAL, under="routine")
    case.follows_through()
    return case.plan(earlier_overdose=was_revived)


@twins(
    "Whether an old ED visit, with no admission, was for poisoning by heroin or by a sedative.",
    hazards=("amendment", "unlinked_row", "lookalike_item", "negated_mention"),
    large=True,
    old_visit_for_a_sedative="yes",
    old_visit_for_heroin=("no", "history_unread"),
)
def old_visit(patient: Patient, variant: str) -> Plan:
    case, is_opioid = Overdose(patient).presents(), variant == "old_visit_for_heroin"
    case.earlier_visit(*(("96501", "POISONING-HEROIN") if is_opioid else ("9694", "POIS-BENZODIAZEPINE TRAN")))
    case.follows_through()
    return case.plan(earlier_overdose=is_opioid)


@twins(
    "Whether an addendum takes back the consultant's visit, or confirms it.",
    hazards=("addendum", "order_vs_done", "billing_code", "other_encounter"),
    consultant_came="yes",
    consultant_saw_the_neighbor=("no", "order_as_done"),
)
def consult(patient: Patient, variant: str) -> Plan:
    case, came = Overdose(patient).presents(), variant == "consultant_came"
    case.stay.order("Consults", "Social Work", case.stay.at(hours=50))
    case.says(wording.SEEN)
    case.stay.addendum(wording.WRONG_DAY if came else wording.WRONG_BED, days=patient.between(5, 9))
    return case.plan(addiction_contact="done" if came else "none")


@twins(
    "Whether one of a dozen scheduled doses of buprenorphine-naloxone was given.",
    hazards=("one_of_many", "order_vs_done", "lookalike_item", "other_encounter"),
    large=True,
    one_dose_given="yes",
    every_dose_held=("no", "order_as_administration"),
)
def held_doses(patient: Patient, variant: str) -> Plan:
    case = Overdose(patient).presents()
    case.buprenorphine_on_standby(given=variant == "one_dose_given")
    case.stay.write("transitional", wording.KIT_DEFERRED)
    return case.plan()


@twins(
    "Whether one respiratory rate was low enough to need the naloxone that was ordered and never given.",
    hazards=("one_of_many", "order_vs_done", "window_edge", "negated_mention"),
    naloxone_not_needed="yes",
    slow_breathing_untreated=("no", "order_as_administration"),
)
def naloxone_omitted(patient: Patient, variant: str) -> Plan:
    case = Overdose(patient).presents(field=wording.NO_FIELD_NALOXONE, in_ed=False)
    stay, lowest = case.stay, patient.settings.slow_rate - (variant == "slow_breathing_untreated")
    for minutes in (25, 95, 120):
        stay.vitals(stay.arrival + minutes * MINUTE)
    stay.vitals(stay.arrival + 50 * MINUTE, rr=lowest, spurious=True)
    stay.give("naloxone", stay.arrival + 62 * MINUTE, status="Not Given")
    case.follows_through()
    return case.plan(opioid_evidence="code_only", lowest_ed_respiratory_rate=lowest)


@twins(
    "Whether the recorded discharge location shows that it was the patient who cut observation short.",
    hazards=("window_edge", "several_records", "negated_mention", "amendment"),
    left_against_advice=("yes", "departure_unread"),
    discharged_early="no",
)
def early_departure(patient: Patient, variant: str) -> Plan:
    walked_out = variant == "left_against_advice"
    case = Overdose(patient, hours=patient.between(9, 11, 1), destination="AGAINST ADVICE" if walked_out else "HOME")
    case.presents().naloxone(case.stay.end - patient.settings.watch_hours * HOUR + patient.between(30, 70) * MINUTE)
    case.stay.write("course", wording.REDOSED)
    case.stay.write("course", wording.WENT_HOME)
    case.follows_through()
    return case.plan(departure="against_advice" if walked_out else "ordinary")


@twins(
    "Whether the eMAR times the last dose under a standing order for naloxone, or has no rows at all.",
    hazards=("silent_gap", "order_vs_done", "several_records", "negated_mention"),
    last_dose_charted="yes",
    last_dose_untimed=("lack_of_data", "order_as_administration"),
)
def untimed_dose(patient: Patient, variant: str) -> Plan:
    case = Overdose(patient, hours=patient.settings.long_watch_hours + patient.between(1, 2, 1)).presents()
    stay = case.stay
    stay.prescribe("naloxone", stay.at(minutes=30), frequency="PRN", given=False)
    case.naloxone(stay.at(minutes=patient.between(70, 130)))
    stay.write("course", wording.REDOSED)
    stay.write("course", wording.WENT_HOME)
    case.follows_through()
    if variant == "last_dose_charted":
        return case.plan()
    stay.omit("emar")
    return case.plan(last_naloxone_time=None, emar_present=False)


@twins(
    "Whether the eMAR shows that the buprenorphine which was ordered was held, or has no rows at all.",
    hazards=("silent_gap", "order_vs_done", "billing_code", "other_encounter"),
    ordered_and_held=("no", "billing_code"),
    ordered_with_no_emar=("lack_of_data", "order_as_administration"),
)
def unrecorded_medication(patient: Patient, variant: str) -> Plan:
    case = Overdose(patient).presents(in_ed=False)
    case.buprenorphine_on_standby(given=False)
    case.says(wording.ADVICE_ONLY)
    if variant == "ordered_with_no_emar":
        case.stay.omit("emar")
    return case.plan(emar_present=variant == "ordered_and_held")


@twins(
    "Whether a bystander used the antidote, with no opioid poisoning code.",
    hazards=("no_key_word", "silent_gap", "negated_mention", "lookalike_item"),
    reversed_by_a_bystander="yes",
    opioid_by_complaint_alone=("lack_of_data", "chief_complaint"),
)
def confirmation(patient: Patient, variant: str) -> Plan:
    case, was_used = Overdose(patient), variant == "reversed_by_a_bystander"
    field = wording.SPRAY_USED if was_used else wording.SPRAY_UNUSED
    positive = ("benzodiazepine", "opiate")
    case.presents(wording.SEDATIVE, field=field, in_ed=False, code="benzodiazepine_poisoning", positive=positive)
    case.says(wording.OFFERED, oud_medication="done")
    return case.plan(opioid_evidence="naloxone") if was_used else case.unaudited(opioid_evidence="none")


@twins(
    "Whether an addendum finds the memory loss lasting, or gone.",
    hazards=("addendum", "no_key_word", "order_vs_done", "other_encounter"),
    recovered_with_no_plan=("no", "order_as_done"),
    lasting_brain_injury="lack_of_data",
)
def brain_injury(patient: Patient, variant: str) -> Plan:
    case, is_lasting = Overdose(patient, destination="REHAB").presents(), variant == "lasting_brain_injury"
    stay, finding = case.stay, wording.MRI_INJURY
    stay.image("mri_brain", stay.at(hours=30), indication="Amnesia", findings={"brain": finding}, impression=finding)
    stay.write(
        "discharge_exam", "GENERAL: Awake, comfortable\nNEURO: Recalls 1 of 3 words, gait unsteady", replace=True
    )
    stay.write("condition", "Mental Status: Confused - sometimes.\nActivity Status: Ambulatory.", replace=True)
    stay.write("course", wording.AMNESIA)
    stay.order("Consults", "Social Work", stay.at(hours=70))
    case.says(wording.NOT_SEEN)
    stay.addendum(wording.LASTING if is_lasting else wording.PASSING, days=patient.between(18, 26))
    return case.unaudited(brain_injury=True) if is_lasting else case.plan(brain_injury=False)


@twins(
    "Whether both prescribers say that the buprenorphine was for pain, or one calls it treatment for dependence.",
    hazards=("conflicting_sources", "no_key_word", "billing_code", "passing_mention"),
    buprenorphine_for_pain=("no", "negated_mention"),
    purpose_left_open="medically_ambiguous",
)
def purpose(patient: Patient, variant: str) -> Plan:
    case, for_pain = Overdose(patient).presents(), variant == "buprenorphine_for_pain"
    case.stay.prescribe("buprenorphine", case.stay.at(hours=28), case.stay.at(hours=76))
    case.stay.write("course", wording.FOR_PAIN if for_pain else wording.TWO_PURPOSES, under="routine")
    return case.plan(oud_medication="none" if for_pain else "uncertain")


@twins(
    "Whether pharmacy's count, in an addendum, bears out the handover of a kit or contradicts it.",
    hazards=("addendum", "conflicting_sources", "negated_mention"),
    kit_confirmed="yes",
    kit_disputed="medically_ambiguous",
)
def kit(patient: Patient, variant: str) -> Plan:
    case, is_confirmed = Overdose(patient).presents(), variant == "kit_confirmed"
    case.says(wording.KIT)
    case.stay.addendum(wording.KIT_ONE_ACCOUNT if is_confirmed else wording.KIT_TWO_ACCOUNTS, days=6)
    return case.plan(take_home_naloxone="done" if is_confirmed else "uncertain")
