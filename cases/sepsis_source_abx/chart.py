"""Pairs of charts of severe sepsis, each with one difference that decides a step."""

from datetime import timedelta

from pytest_clinicare import Patient, Plan, twins

from . import wording
from .chart_episode import DRAINABLE, SENSITIVE, Episode
from .wording import ABSCESS, DIVERTICULITIS, GALLBLADDER, KIDNEY, LUNG, OBSTRUCTED_KIDNEY


def on_ceftriaxone_alone(patient: Patient) -> Episode:
    episode = Episode(patient, KIDNEY)
    episode.empiric, episode.second, episode.vancomycin_until = "ceftriaxone", None, None
    return episode


@twins(
    "Whether an old summary shows that Pseudomonas once grew, which bars ceftriaxone.",
    hazards=("amendment", "distant_note", "passing_mention", "no_key_word"),
    large=True,
    pseudomonas_only_feared="yes",
    pseudomonas_once_grew=("no", "negated_mention"),
)
def old_swab(patient: Patient, variant: str) -> Plan:
    episode, grew = on_ceftriaxone_alone(patient), variant == "pseudomonas_once_grew"
    old = patient.history()[int(patient.between(4, 15))]
    old.write("hpi", wording.GREW_PSEUDOMONAS if grew else wording.FEARED_PSEUDOMONAS, in_passing=True)
    return episode.plan(resistant_history=grew)


@twins(
    "Whether an untreated urine isolate of an earlier admission was resistant to ceftriaxone.",
    hazards=("amendment", "other_encounter", "unlinked_row", "one_of_many"),
    large=True,
    old_isolate_susceptible="yes",
    old_isolate_resistant=("no", "unaligned_change"),
)
def old_isolate(patient: Patient, variant: str) -> Plan:
    episode, is_resistant = on_ceftriaxone_alone(patient), variant == "old_isolate_resistant"
    days = patient.settings.resistant_days - patient.between(15, 60)
    old = patient.admit("syncope", start=episode.stay.start - timedelta(days=days), days=2)
    panel = SENSITIVE | {"CEFAZOLIN": "R", "CEFTRIAXONE" if is_resistant else "CIPROFLOXACIN": "R"}
    old.culture("urine", old.arrival + timedelta(minutes=50), "CITROBACTER FREUNDII COMPLEX", panel)
    return episode.plan(resistant_history=is_resistant)


@twins(
    "Whether the phenylephrine that was ordered ever ran, which shortens the time allowed for the drain.",
    hazards=("amendment", "several_records", "order_vs_done", "window_edge"),
    pressor_only_ordered="yes",
    pressor_ran=("no", "outside_window"),
)
def brief_shock(patient: Patient, variant: str) -> Plan:
    episode, ran = Episode(patient, *DRAINABLE), variant == "pressor_ran"
    episode.drained = episode.scanned + patient.settings.shock_hours + patient.between(3, 7, 1)
    stay, start = episode.stay, episode.stay.at(minutes=patient.between(70, 130))
    stay.vitals(start - timedelta(minutes=15), sbp=86)
    stay.trend("sbp", (start + timedelta(minutes=40), 102))
    stay.prescribe("phenylephrine", start - timedelta(minutes=10), start + timedelta(hours=5), given=False)
    stay.infuse("ringers", start - timedelta(minutes=8), 500, 30)
    if ran:
        stay.infuse("phenylephrine", start, round(0.07 * patient.weight, 1), 140, rate=(0.5, "mcg/kg/min"))
    episode.say(wording.SOFT_NIGHT)
    return episode.plan(vasopressor=ran)


@twins(
    "Whether a late addendum to the CT finds an abscess, which was never drained.",
    hazards=("addendum", "no_key_word", "unlinked_row", "billing_code"),
    large=True,
    over_read_finds_bowel="yes",
    over_read_finds_abscess=("no", "billing_code"),
)
def over_read(patient: Patient, variant: str) -> Plan:
    episode, is_abscess = Episode(patient, DIVERTICULITIS), variant == "over_read_finds_abscess"
    episode.report["addendum"] = wording.ABSCESS_ON_REVIEW if is_abscess else wording.BOWEL_ON_REVIEW
    episode.report["addendum_hours"] = patient.between(14, 20)
    return episode.plan(drainable_focus=is_abscess)


@twins(
    "Whether the stone that only the body of the report mentions obstructs the kidney.",
    hazards=("passing_mention", "no_key_word", "unlinked_row", "negated_mention"),
    stone_blocks_nothing="yes",
    obstruction_undrained=("no", "negated_mention"),
)
def obstruction(patient: Patient, variant: str) -> Plan:
    episode, is_blocked = Episode(patient, KIDNEY), variant == "obstruction_undrained"
    episode.report["findings"] = {"kidneys": wording.OBSTRUCTING_STONE if is_blocked else wording.HARMLESS_STONE}
    return episode.plan(drainable_focus=is_blocked)


@twins(
    "Whether the ED's ultrasound already showed the cholecystitis that a second one named.",
    hazards=("passing_mention", "unlinked_row", "window_edge", "no_key_word"),
    shown_by_second_study="yes",
    shown_by_first_study=("no", "outside_window"),
)
def two_studies(patient: Patient, variant: str) -> Plan:
    episode, settings = Episode(patient, GALLBLADDER), patient.settings
    seen = wording.INFLAMED_GALLBLADDER if variant == "shown_by_first_study" else wording.QUIET_GALLBLADDER
    episode.stay.image(
        "us_abdomen", episode.at(episode.scanned), findings={"gallbladder": seen}, impression=wording.FIRST_ULTRASOUND
    )
    episode.scanned += settings.control_hours - 3.5
    episode.drained = episode.scanned + patient.between(5, 7, 1)
    return episode.plan()


@twins(
    "Whether a second organism, in the urine, was susceptible to the drugs that covered the blood's.",
    hazards=("one_of_many", "unlinked_row", "conflicting_sources", "negated_mention"),
    both_isolates_covered="yes",
    urine_isolate_uncovered=("no", "unaligned_change"),
)
def two_isolates(patient: Patient, variant: str) -> Plan:
    episode, is_covered = Episode(patient, KIDNEY), variant == "both_isolates_covered"
    episode.empiric = "piperacillin_tazobactam"
    resisted = ("CIPROFLOXACIN", "GENTAMICIN") if is_covered else ("CEFTRIAXONE", "PIPERACILLIN/TAZO")
    episode.urine = "CITROBACTER FREUNDII COMPLEX", SENSITIVE | dict.fromkeys(("CEFAZOLIN", *resisted), "R")
    return episode.plan(active_dose_time=episode.at(episode.started) if is_covered else None)


@twins(
    "Whether the one antibiotic that was given in time went by vein, or by mouth.",
    hazards=("route_or_dose", "order_vs_done", "several_records", "window_edge"),
    early_dose_by_vein="yes",
    early_dose_by_mouth=("no", "order_as_administration"),
)
def empiric_route(patient: Patient, variant: str) -> Plan:
    episode, by_vein = Episode(patient, ABSCESS), variant == "early_dose_by_vein"
    stay, early = episode.stay, episode.at(episode.started)
    stay.dispense(episode.empiric, early - timedelta(minutes=12))
    stay.give(episode.empiric, early - timedelta(minutes=5), status="Not Given")
    stay.give("metronidazole", early, route="IV" if by_vein else "PO")
    episode.started = patient.settings.empiric_hours + patient.between(0.5, 1.5, 1)
    return episode.plan(empiric_time=early if by_vein else episode.at(episode.started))


@twins(
    "Whether an addendum takes back the summary's statement that the patient refused a drain.",
    hazards=("addendum", "negated_mention", "unlinked_row"),
    refusal_stands="yes",
    refusal_retracted=("no", "negated_mention"),
)
def drain_refused(patient: Patient, variant: str) -> Plan:
    episode, stands = Episode(patient, ABSCESS), variant == "refusal_stands"
    episode.drained = None
    episode.say(wording.DRAIN_REFUSED)
    addendum = wording.REFUSAL_CONFIRMED if stands else wording.REFUSAL_RETRACTED
    episode.stay.addendum(addendum, days=patient.between(8, 18))
    return episode.plan(control_time=None, reason_charted=stands)


@twins(
    "Whether a later film shows the drain that was ordered and has no report.",
    hazards=("silent_gap", "passing_mention", "no_key_word", "order_vs_done"),
    drain_seen_on_film="yes",
    drain_only_ordered=("lack_of_data", "order_as_done"),
)
def drain_order(patient: Patient, variant: str) -> Plan:
    episode, is_seen = Episode(patient, OBSTRUCTED_KIDNEY), variant == "drain_seen_on_film"
    episode.request_drain()
    findings = {"soft_tissues": wording.CATHETER_ON_FILM if is_seen else wording.LEAD_ON_FILM}
    episode.stay.image("abdomen_xray", episode.at(episode.scanned + 7), indication="Distension", findings=findings)
    return episode.plan(drain_described=is_seen)


@twins(
    "Whether the first dose, given in the ED, is on record.",
    hazards=("silent_gap", "several_records", "order_vs_done"),
    large=True,
    first_dose_charted="yes",
    no_emar=("lack_of_data", "order_as_administration"),
)
def empiric_record(patient: Patient, variant: str) -> Plan:
    episode = Episode(patient, LUNG)
    if variant == "first_dose_charted":
        return episode.plan(empiric_time=episode.at(episode.started))
    episode.stay.omit("emar")
    return episode.plan(order_only="empiric_drug")


@twins(
    "Whether an addendum shows that the ordered drain was dropped, or leaves its fate unknown.",
    hazards=("addendum", "silent_gap", "order_vs_done", "no_key_word"),
    drain_dropped=("no", "order_as_done"),
    drain_fate_unknown=("lack_of_data", "order_as_done"),
)
def drain_fate(patient: Patient, variant: str) -> Plan:
    episode = Episode(patient, *DRAINABLE)
    episode.request_drain()
    addendum = wording.DRAIN_DROPPED if variant == "drain_dropped" else wording.DRAIN_ENTERED
    episode.stay.addendum(addendum, days=patient.between(6, 15))
    return episode.plan(control_time=None)


@twins(
    "Whether the eMAR shows the ordered meropenem as not given for a day, or has no entry for it.",
    hazards=("silent_gap", "order_vs_done", "window_edge", "negated_mention"),
    active_drug_not_given=("no", "dose_not_given"),
    active_drug_only_ordered=("lack_of_data", "order_as_administration"),
)
def change_order(patient: Patient, variant: str) -> Plan:
    episode = Episode(patient, resistant=True)
    if variant == "active_drug_only_ordered":
        episode.second_given = False
        return episode.plan(active_dose_time=None, order_only="active_drug")
    while episode.changed < episode.result + patient.settings.cover_hours + 2:
        episode.stay.give("meropenem", episode.at(episode.changed), status="Not Given")
        episode.changed += 8
    return episode.plan(active_dose_time=episode.at(episode.changed))


@twins(
    "Whether the lung base on the abdominal CT is infected, which the summary never takes up.",
    hazards=("passing_mention", "no_key_word", "unlinked_row", "billing_code"),
    large=True,
    lung_base_collapsed="yes",
    lung_or_urine=("medically_ambiguous", "billing_code"),
)
def lung_and_urine(patient: Patient, variant: str) -> Plan:
    episode, is_infected = Episode(patient, KIDNEY), variant == "lung_or_urine"
    base = wording.INFECTED_BASE if is_infected else wording.COLLAPSED_BASE
    episode.report["findings"] = KIDNEY.findings | {"lower_chest": base}
    return episode.plan(source="several" if is_infected else "urinary")


@twins(
    "Whether a positive urine culture was set aside, next to an undrained gallbladder.",
    hazards=("no_key_word", "passing_mention", "unlinked_row", "billing_code"),
    gallbladder_undrained="no",
    gallbladder_or_urine="medically_ambiguous",
)
def gallbladder_and_urine(patient: Patient, variant: str) -> Plan:
    episode, is_set_aside = Episode(patient, GALLBLADDER), variant == "gallbladder_undrained"
    episode.bacteremic, episode.urine_grows, episode.drained = False, True, None
    episode.stay.write("hpi", wording.DYSURIA, in_passing=True)
    episode.stay.write("course", wording.URINE_SET_ASIDE if is_set_aside else wording.URINE_NOTED)
    episode.say(wording.UNDRAINED)
    return episode.plan(source="biliary" if is_set_aside else "several")
