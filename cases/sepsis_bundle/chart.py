"""Pairs of charts of sepsis, each with one difference that decides whether the bundles were met."""

import math

from pytest_clinicare import Patient, Plan, twins

from . import wording
from .chart_episode import Episode


@twins(
    "Whether enough of the first bag went in, for a weight that was later corrected.",
    hazards=("route_or_dose", "several_records", "calculation", "one_of_many"),
    bags_just_enough="yes",
    one_bag_cut_short=("no", "order_as_administration"),
)
def partial_bag(patient: Patient, variant: str) -> Plan:
    episode = Episode(patient, lactate=patient.settings.overriding_lactate + 0.3)
    stay, dose = episode.stay, patient.settings.fluid_dose
    stay.skip("admission_weight")
    stay.chart("admission_weight", stay.at(minutes=20), patient.weight - patient.between(9, 13))
    stay.chart("admission_weight", stay.at(hours=patient.between(9, 15, 1)), patient.weight)
    episode.volume = episode.enough(dose, spare=60)
    given = math.ceil(dose * patient.weight / 50) * 50 - 150 * (variant == "one_bag_cut_short")
    episode.left_in_bag = episode.volume - given
    return episode.plan(fluid_volume=given)


@twins(
    "Whether an addendum gives a clinical reason for stopping at one liter, or a lapse.",
    hazards=("addendum", "no_key_word", "negated_mention", "order_vs_done"),
    fluids_excused=("yes", "superseded_note"),
    fluids_lapsed="no",
)
def fluids_limited(patient: Patient, variant: str) -> Plan:
    episode = Episode(patient, lactate=patient.settings.overriding_lactate + 0.2)
    episode.volume, is_excused = 1000, variant == "fluids_excused"
    episode.stay.addendum(wording.REASON if is_excused else wording.NO_REASON, days=patient.between(6, 12))
    return episode.plan(fluid_volume=1000, reason_charted=is_excused)


@twins(
    "Whether an old summary shows that an injured spleen was removed, or saved.",
    hazards=("amendment", "distant_note", "passing_mention", "window_edge"),
    large=True,
    spleen_saved="yes",
    spleen_removed=("no", "outside_window"),
)
def old_injury(patient: Patient, variant: str) -> Plan:
    episode, is_lost = Episode(patient), variant == "spleen_removed"
    episode.antibiotic_at = patient.settings.asplenic_minutes + patient.between(12, 35)
    for stay in episode.history:
        stay.skip("ct_abdomen*", "ct_chest", "us_abdomen")
    old = episode.history[int(patient.between(5, 15))]
    old.write("hpi", wording.SPLEEN_LOST if is_lost else wording.SPLEEN_KEPT, in_passing=True)
    return episode.plan(no_spleen=is_lost)


@twins(
    "Whether the ejection fraction that every problem list repeats had since recovered.",
    hazards=("amendment", "copied_forward", "distant_note", "no_key_word"),
    large=True,
    heart_still_weak="yes",
    heart_recovered=("no", "superseded_note"),
)
def listed_ejection_fraction(patient: Patient, variant: str) -> Plan:
    patient.lacks("coronary_disease")
    patient.takes("metoprolol_succinate")
    patient.takes("lisinopril")
    patient.avoids("losartan")
    episode, limit = Episode(patient), patient.settings.low_ejection
    episode.volume, before = episode.enough(patient.settings.reduced_dose), patient.choose(20, 25)
    entry = patient.wording(wording.ejection_in_the_list(before))
    for stay in [episode.stay, *episode.history[:12]]:
        stay.write("pmh", entry)
    low, high = limit - patient.between(2, 7), limit + patient.between(8, 16)
    now = low if variant == "heart_still_weak" else high
    later = episode.history[int(patient.between(2, 6))]
    later.write("course", wording.ejection_measured_again(before, now), under="routine")
    return episode.plan(ejection_fraction=now)


@twins(
    "Whether the lactate was high enough to undo the lower volume for a weak heart, which one old note records.",
    hazards=("amendment", "distant_note", "no_key_word", "passing_mention", "calculation"),
    large=True,
    lower_volume_applies=("yes", "superseded_note"),
    lactate_restores_volume="no",
)
def unlisted_weak_heart(patient: Patient, variant: str) -> Plan:
    patient.lacks("coronary_disease")
    applies, settings = variant == "lower_volume_applies", patient.settings
    episode = Episode(patient, lactate=round(settings.overriding_lactate - 0.2 * applies, 1))
    episode.volume, percent = episode.enough(settings.reduced_dose), settings.low_ejection - patient.between(1, 4)
    episode.history[int(patient.between(1, 4))].write("course", wording.ejection_in_passing(percent), under="routine")
    return episode.plan(first_lactate=episode.lactate, **({"ejection_fraction": percent} if applies else {}))


@twins(
    "Whether the levofloxacin that came before the cultures was swallowed, or infused.",
    hazards=("route_or_dose", "lookalike_item", "several_records", "billing_code"),
    first_drug_by_mouth="yes",
    first_drug_by_vein=("no", "does_not_count"),
)
def culture_order(patient: Patient, variant: str) -> Plan:
    episode = Episode(patient, problem="urosepsis")
    episode.culture_at, route = patient.between(56, 60), "PO" if variant == "first_drug_by_mouth" else "IV"
    time = episode.at(patient.between(28, 40))
    episode.stay.give("levofloxacin", time, route=route, status="Administered in Other Location", dispensed=False)
    return episode.plan()


@twins(
    "Whether the laboratory cleared the only repeat lactate, or made it void.",
    hazards=("void_result", "draw_vs_result", "several_records", "order_vs_done"),
    repeat_stands="yes",
    repeat_void=("no", "does_not_count"),
)
def doubted_repeat(patient: Patient, variant: str) -> Plan:
    episode, stands = Episode(patient), variant == "repeat_stands"
    episode.repeat_at = minutes = episode.full - patient.between(4, 12)
    episode.repeat_how = {"doubt": "cleared" if stands else "diluted", "reported": episode.at(episode.full + 14)}
    return episode.plan(step_times={"repeat_lactate": episode.at(minutes) if stands else None})


@twins(
    "Whether the arterial line showed one low mean pressure or two, while the cuff showed none.",
    hazards=("conflicting_sources", "one_of_many", "lookalike_item", "order_vs_done"),
    one_low_mean="yes",
    two_low_means=("no", "billing_code"),
)
def arterial_line(patient: Patient, variant: str) -> Plan:
    episode, persists = Episode(patient), variant == "two_low_means"
    stay, limit, placed = episode.stay, patient.settings.low_mean, episode.early + patient.between(5, 12)
    stay.chart("arterial_line", episode.at(placed), minutes=1500)
    stay.write("course", wording.ARTERIAL_LINE, in_passing=True)
    stay.keep("sbp", high=108, start=episode.at(episode.early), end=episode.at(episode.full))
    stay.keep("dbp", high=58, start=episode.at(episode.early), end=episode.at(episode.full))
    first, second = patient.choose(1, 2, 3), patient.choose(6, 7, 8)
    for number, minutes in enumerate([*range(10, 240, 15), *range(240, 1500, 60)]):
        mean, systolic = limit + patient.between(1, 6) + minutes // 200, patient.between(97, 105) + minutes // 150
        if number in (first, second):
            mean = limit - 2 if number == first or persists else limit + 1
        stay.chart("arterial_map", episode.at(placed + minutes), mean)
        stay.chart("arterial_sbp", episode.at(placed + minutes), systolic)
    return episode.plan(persistent_hypotension=persists)


@twins(
    "Whether an addendum confirms the ambulance's liter, or corrects it.",
    hazards=("addendum", "calculation", "several_records", "passing_mention"),
    crew_gave_a_liter=("yes", "superseded_note"),
    crew_gave_less="no",
)
def ambulance(patient: Patient, variant: str) -> Plan:
    episode = Episode(patient, lactate=patient.settings.overriding_lactate + 0.4)
    less = patient.choose(250, 300, 350, 400)
    volume = 1000 if variant == "crew_gave_a_liter" else less
    episode.volume -= 1000
    episode.stay.write("hpi", wording.CREW_GAVE, in_passing=True)
    episode.stay.addendum(wording.run_sheet(volume), days=patient.between(8, 16))
    return episode.plan(ambulance_fluid=volume, fluid_volume=episode.volume)


@twins(
    "Whether the chest film's history shows that another hospital had given a dose.",
    hazards=("passing_mention", "no_key_word", "unlinked_row", "negated_mention"),
    treatment_began_here="yes",
    treatment_began_elsewhere=("lack_of_data", "negated_mention"),
)
def outside_hospital(patient: Patient, variant: str) -> Plan:
    episode, is_here = Episode(patient, problem="urosepsis"), variant == "treatment_began_here"
    episode.stay.skip("cxr*")
    history = wording.UNTREATED_ELSEWHERE if is_here else wording.TREATED_ELSEWHERE
    episode.stay.image("cxr_portable", episode.at(patient.between(80, 120)), indication=history)
    return episode.plan(earlier_care="none" if is_here else "outside_hospital")


@twins(
    "Whether the one possible sign, a raised creatinine, was far enough above the clinic's last result.",
    hazards=("unlinked_row", "other_encounter", "billing_code", "calculation"),
    large=True,
    creatinine_newly_raised="yes",
    creatinine_as_in_clinic=("lack_of_data", "billing_code"),
)
def severity(patient: Patient, variant: str) -> Plan:
    settings, is_new = patient.settings, variant == "creatinine_newly_raised"
    patient.has("ckd3")
    patient.avoids("metformin", "ibuprofen")
    patient.usual(creatinine=settings.high_creatinine - 0.5)
    episode = Episode(patient, hypotensive=False, lactate=patient.between(1.4, 1.9, 1))
    episode.creatinine, episode.repeat_at = round(settings.high_creatinine + 0.3, 1), None
    clinic = round(episode.creatinine - settings.creatinine_rise + (0 if is_new else 0.2), 1)
    episode.stay.keep("creatinine", low=settings.high_creatinine - 0.2)
    patient.clinic(episode.at(-1440 * patient.between(15, 40)).replace(hour=10), creatinine=clinic)
    return episode.plan(clinic_creatinine=clinic, organ_dysfunction="creatinine" if is_new else "none")


@twins(
    "Whether the eMAR shows that the antibiotic drawn from the ED's cabinet was not given, or has no rows at all.",
    hazards=("silent_gap", "order_vs_done", "several_records"),
    antibiotic_given_late=("no", "order_as_administration"),
    no_emar=("lack_of_data", "order_as_administration"),
)
def antibiotic_record(patient: Patient, variant: str) -> Plan:
    episode = Episode(patient, hypotensive=False)
    episode.stay.dispense(episode.drug, episode.at(episode.antibiotic_at - 6))
    episode.stay.give(episode.drug, episode.at(episode.antibiotic_at), status="Not Given")
    episode.antibiotic_at, episode.volume = episode.early + patient.between(35, 100), 1000
    if variant == "no_emar":
        episode.stay.omit("emar")
    return episode.plan(emar_present=variant != "no_emar")


@twins(
    "Whether microbiology shows that blood was first cultured the next day, or has no rows for the admission.",
    hazards=("silent_gap", "other_encounter", "order_vs_done", "billing_code"),
    cultured_next_day="no",
    no_microbiology="lack_of_data",
)
def culture_record(patient: Patient, variant: str) -> Plan:
    episode = Episode(patient, problem="pneumonia")
    episode.history[0].culture("blood", episode.history[0].at(hours=3))
    episode.culture_at = patient.between(900, 1200)
    if variant == "no_microbiology":
        episode.stay.omit("microbiologyevents")
        return episode.plan(microbiology_present=False)
    return episode.plan(step_times={"blood_culture": None})


@twins(
    "Whether a fever was recorded partway through an ED visit the day before, which the summary omits.",
    hazards=("other_encounter", "unlinked_row", "one_of_many", "window_edge"),
    large=True,
    earlier_visit_afebrile="yes",
    sent_home_after_a_fever="medically_ambiguous",
)
def earlier_visit(patient: Patient, variant: str) -> Plan:
    episode, is_febrile = Episode(patient), variant == "sent_home_after_a_fever"
    episode.earlier_visit(patient.settings.fever + (0.4 if is_febrile else -0.5))
    return episode.plan(earlier_care="earlier_ed_visit" if is_febrile else "none")


@twins(
    "Whether the norepinephrine that was ordered in time was started in time, after a febrile visit the day before.",
    hazards=("order_vs_done", "window_edge", "other_encounter", "unlinked_row"),
    pressor_late_on_both_clocks=("no", "order_as_administration"),
    pressor_in_time_on_later_clock="medically_ambiguous",
)
def two_clocks(patient: Patient, variant: str) -> Plan:
    episode, margin = Episode(patient), patient.between(14, 28)
    episode.earlier_visit(patient.settings.fever + 0.7)
    episode.pressor_at = episode.low_until = episode.full + (margin if variant.endswith("both_clocks") else -margin)
    return episode.plan(persistent_hypotension=True)
