"""Charts with an admission for heart failure, and the drugs on which the patient did or did not go home."""

from datetime import timedelta

from pytest_clinicare import Patient, Plan, twins

from . import wording
from .chart_discharge import BETA, CHEMISTRY, MRA, RAS, SGLT2, Discharge, filled, with_figure

HOUR = timedelta(hours=1)


@twins(
    "Whether an old summary recalls a swollen tongue on an ACE inhibitor, or only a cough.",
    hazards=("distant_note", "no_key_word", "passing_mention", "negated_mention"),
    large=True,
    tongue_swelled_long_ago=("yes", "negated_mention"),
    coughed_long_ago="no",
)
def old_reaction(patient: Patient, variant: str) -> Plan:
    discharge, swelled = Discharge(patient, RAS), variant == "tongue_swelled_long_ago"
    discharge.takes_vasodilators()
    old = discharge.history[int(patient.between(5, 16))]
    old.write("hpi", wording.SWELLING_ON_THE_DRUG if swelled else wording.COUGH_ON_THE_DRUG, in_passing=True)
    return discharge.plan(intolerance={RAS: "established" if swelled else "none"})


@twins(
    "Whether an old crisis of diabetes was ketotic, in a patient who was started on an SGLT2 inhibitor.",
    hazards=("distant_note", "no_key_word", "passing_mention", "copied_forward"),
    large=True,
    old_crisis_not_ketotic="yes",
    started_despite_ketoacidosis=("no", "negated_mention"),
)
def old_crisis(patient: Patient, variant: str) -> Plan:
    patient.has("diabetes")
    discharge, ketotic = Discharge(patient, SGLT2), variant == "started_despite_ketoacidosis"
    discharge.start(discharge.drugs[SGLT2])
    old = discharge.history[int(patient.between(5, 16))]
    old.write("hpi", wording.KETOTIC if ketotic else wording.NOT_KETOTIC, in_passing=True)
    return discharge.plan(intolerance={SGLT2: "established" if ketotic else "none"})


@twins(
    "Whether an earlier admission confirmed the angioedema that every past history lists, or ruled it out.",
    hazards=("distant_note", "copied_forward", "no_key_word", "passing_mention"),
    large=True,
    label_confirmed="yes",
    label_outlived_its_truth=("no", "negated_mention"),
)
def copied_label(patient: Patient, variant: str) -> Plan:
    discharge, confirmed = Discharge(patient, RAS), variant == "label_confirmed"
    discharge.takes_vasodilators()
    entry = patient.wording(wording.LISTED_ANGIOEDEMA)
    for stay in [discharge.stay, *discharge.history]:
        stay.write("pmh", entry)
    old = discharge.history[int(patient.between(3, 9))]
    old.write("course", wording.LABEL_CONFIRMED if confirmed else wording.LABEL_DISPROVED, under="routine")
    return discharge.plan(intolerance={RAS: "established" if confirmed else "ruled_out"})


@twins(
    "Whether an addendum strikes half of the substitute from the list, or a supplement.",
    hazards=("addendum", "order_vs_done", "copied_forward"),
    supplement_struck="yes",
    nitrate_struck=("no", "order_as_done"),
)
def struck_line(patient: Patient, variant: str) -> Plan:
    discharge, whole = Discharge(patient, RAS), variant == "supplement_struck"
    discharge.say(wording.ANGIOEDEMA)
    for stay in [discharge.stay, *discharge.history]:
        stay.write("allergies", "ACE Inhibitors", replace=True)
    patient.takes("hydralazine")
    discharge.start("isosorbide_dinitrate")
    patient.usual(potassium=3.7)
    discharge.stay.prescribe("potassium_chloride", discharge.stay.at(hours=46), dose=20, frequency="DAILY")
    discharge.send_home("potassium_chloride")
    struck = "potassium_chloride" if whole else "isosorbide_dinitrate"
    discharge.stay.addendum(filled(wording.STRUCK, struck), days=patient.between(3, 9))
    return discharge.plan(alternative="substitute" if whole else "none")


@twins(
    "Whether an addendum corrects the listed metoprolol to the succinate, or leaves that to the clinic.",
    hazards=("addendum", "lookalike_item", "order_vs_done", "negated_mention"),
    corrected_to_succinate=("yes", "order_as_done"),
    left_on_tartrate="no",
)
def metoprolol_salt(patient: Patient, variant: str) -> Plan:
    discharge, corrected = Discharge(patient, BETA), variant == "corrected_to_succinate"
    discharge.start("metoprolol_tartrate")
    discharge.stay.addendum(wording.SALT_CORRECTED if corrected else wording.SALT_CONFIRMED, days=patient.between(3, 9))
    return discharge.plan(discharge_drug={BETA: "metoprolol_succinate" if corrected else "none"})


@twins(
    "Whether the one high potassium, for which the MRA is held, was hemolyzed.",
    hazards=("void_result", "one_of_many", "other_encounter", "order_vs_done"),
    high_potassium_stands="yes",
    high_potassium_hemolyzed=("no", "void_result"),
)
def hemolysis(patient: Patient, variant: str) -> Plan:
    discharge, stands = Discharge(patient, MRA), variant == "high_potassium_stands"
    stay, limit, drug = discharge.stay, patient.settings.potassium_limit, discharge.drugs[MRA]
    comments = patient.choose(*wording.NOT_HEMOLYZED), patient.choose(*wording.HEMOLYZED)
    high, near = round(limit + patient.between(0.2, 0.4, 1), 1), round(limit - 0.1, 1)
    discharge.blame_potassium(near - 0.1)
    time = discharge.draw_time(112)
    discharge.give(drug, time + 3 * HOUR)
    stay.write("discharge_medications", filled(wording.HELD, drug))
    stay.lab("potassium", discharge.draw_time(80), near, comment=comments[stands])
    stay.lab("potassium", time, high, comment=comments[not stands], spurious=True)
    return discharge.plan(peak_potassium=high if stands else near)


@twins(
    "Whether a whole blood potassium from the ED, with no admission number, reached the limit.",
    hazards=("unlinked_row", "lookalike_item", "other_encounter", "window_edge"),
    ed_potassium_at_limit="yes",
    ed_potassium_just_short=("no", "outside_window"),
)
def ed_potassium(patient: Patient, variant: str) -> Plan:
    discharge, limit = Discharge(patient, MRA), patient.settings.potassium_limit
    stay, peak = discharge.stay, round(limit - 0.1 * (variant == "ed_potassium_just_short"), 1)
    discharge.blame_potassium(limit - 0.2)
    stay.trend("potassium", (stay.arrival, limit - 0.3), (stay.at(hours=60), limit - 0.5))
    time = stay.arrival + timedelta(minutes=patient.between(95, 130))
    stay.lab("potassium_gas", time, peak, alone=True, attached=False, spurious=True)
    return discharge.plan(peak_potassium=peak)


@twins(
    "Whether a binder that was ordered was given, which decides between the old and the revised potassium limit.",
    hazards=("amendment", "order_vs_done", "other_encounter", "lookalike_item"),
    binder_given="yes",
    binder_only_ordered=("no", "order_as_done"),
)
def binder(patient: Patient, variant: str) -> Plan:
    discharge, given = Discharge(patient, MRA, revised=True), variant == "binder_given"
    stay, peak = discharge.stay, round(patient.settings.revised_potassium_limit - 0.1, 1)
    time, drug = discharge.draw_time(60), patient.choose("sodium_zirconium", "patiromer")
    discharge.blame_potassium(peak - 0.2)
    stay.lab("potassium", time, peak)
    stay.trend("potassium", (time + 40 * HOUR, 4.5))
    stay.give(drug, time + 4 * HOUR, status="Not Given")
    stay.give(drug, time + 9 * HOUR, status="Delayed Administered" if given else "Hold Dose")
    return discharge.plan(peak_potassium=peak, binder_given=given)


def with_poor_kidneys(patient: Patient) -> Discharge:
    """Return a discharge whose summary leaves out two classes for a creatinine that runs just above the limit."""
    limit = patient.settings.creatinine_limit
    patient.has("ckd4")
    discharge = Discharge(patient, RAS, MRA)
    patient.usual(creatinine=limit + 0.2)
    discharge.stay.keep("creatinine", limit + 0.1, limit + 0.5)
    discharge.stay.write("course", wording.KIDNEYS, under="ckd4")
    discharge.say(wording.NO_VASODILATOR)
    return discharge


@twins(
    "Whether the last creatinine, the only one below the limit, is void.",
    hazards=("void_result", "window_edge", "lookalike_item", "copied_forward"),
    last_creatinine_void="yes",
    last_creatinine_stands=("no", "outside_window"),
)
def last_creatinine(patient: Patient, variant: str) -> Plan:
    discharge, limit = with_poor_kidneys(patient), patient.settings.creatinine_limit
    stay, is_void = discharge.stay, variant == "last_creatinine_void"
    last = stay.routine_draws()[-1]
    before = stay.routine_draws(end=last - 8 * HOUR)[-1]
    stay.skip(*CHEMISTRY, start=before + HOUR / 60)
    stay.lab("creatinine", before, round(limit + 0.1, 1))
    stay.lab("creatinine", last, round(limit - 0.2, 1), spurious=True, doubt="diluted" if is_void else "cleared")
    return discharge.plan(last_creatinine=limit + 0.1 if is_void else limit - 0.2, alternative="reason_for_none")


@twins(
    "Whether the last creatinine was drawn just inside the hours before discharge, or just before them.",
    hazards=("silent_gap", "draw_vs_result", "window_edge", "lookalike_item"),
    creatinine_recent=("no", "outside_window"),
    creatinine_too_old=("lack_of_data", "outside_window"),
)
def stale_creatinine(patient: Patient, variant: str) -> Plan:
    discharge, settings = with_poor_kidneys(patient), patient.settings
    stay, is_recent = discharge.stay, variant == "creatinine_recent"
    opens, margin = stay.end - settings.creatinine_hours * HOUR, timedelta(minutes=patient.between(25, 50))
    value = round(settings.creatinine_limit - 0.1, 1)
    stay.skip(*CHEMISTRY, start=opens - 3 * HOUR)
    stay.lab("creatinine", opens + (margin if is_recent else -margin), value, reported=opens + margin + HOUR)
    return discharge.plan(last_creatinine=value if is_recent else None)


@twins(
    "Whether a gated CT, made after the echo that every summary repeats, still showed a weak ventricle.",
    hazards=("distant_note", "copied_forward", "no_key_word", "billing_code"),
    large=True,
    still_reduced_on_ct="yes",
    recovered_on_ct=("lack_of_data", "billing_code"),
)
def gated_scan(patient: Patient, variant: str) -> Plan:
    discharge = Discharge(patient, echo=False)
    recent, high = discharge.recent(), patient.settings.ef_limit + patient.between(10, 16)
    fraction = discharge.low if variant == "still_reduced_on_ct" else high
    scanned, earlier = recent[max(0, len(recent) - 2)], recent[-1]
    discharge.echo(earlier if earlier is not scanned else discharge.history[1], discharge.low - 1)
    discharge.stay.write("course", with_figure(wording.KNOWN_EF, discharge.low - 1), under="hfref")
    findings = {"heart": with_figure(wording.GATED_HEART, fraction)}
    scanned.image("cta_chest", scanned.at(hours=20), indication=wording.GATED_INDICATION, findings=findings)
    return discharge.plan(ejection_fraction=fraction)


@twins(
    "Whether the echo that the summary repeats was made recently enough, with a class put off either way.",
    hazards=("silent_gap", "distant_note", "copied_forward", "billing_code"),
    large=True,
    echo_recent_enough="no",
    echo_too_old=("lack_of_data", "billing_code"),
)
def old_echo(patient: Patient, variant: str) -> Plan:
    discharge, is_recent = Discharge(patient, MRA, echo=False), variant == "echo_recent_enough"
    inside = discharge.recent()[-1]
    outside = next(s for s in discharge.history if (discharge.stay.end - s.end).days > patient.settings.ef_days + 3)
    discharge.echo(inside if is_recent else outside, discharge.low, wording.ULTRASOUND)
    for stay in [discharge.stay, outside if is_recent else inside]:
        stay.write("course", with_figure(wording.KNOWN_EF, discharge.low), under="hfref")
    discharge.stay.write("transitional", filled(wording.DEFERRED, discharge.drugs[MRA]), decoy="held_drug")
    return discharge.plan(ejection_fraction=discharge.low if is_recent else None)


@twins(
    "Whether an addendum moves the ejection fraction to the limit, or past it.",
    hazards=("addendum", "no_key_word", "copied_forward", "billing_code"),
    corrected_to_the_limit="yes",
    corrected_past_the_limit=("lack_of_data", "outside_window"),
)
def corrected_echo(patient: Patient, variant: str) -> Plan:
    discharge, limit, over = Discharge(patient, echo=False), patient.settings.ef_limit, patient.between(3, 7)
    fraction = limit if variant == "corrected_to_the_limit" else limit + over
    discharge.echo(discharge.stay, limit - patient.between(4, 7))
    discharge.stay.addendum(with_figure(wording.EF_CORRECTED, fraction), days=patient.between(3, 9))
    return discharge.plan(ejection_fraction=fraction)


@twins(
    "Whether a second cardiologist read the pauses as the first did.",
    hazards=("conflicting_sources", "passing_mention", "no_key_word", "negated_mention"),
    slow_heart_agreed="yes",
    slow_heart_disputed="medically_ambiguous",
)
def slow_heart(patient: Patient, variant: str) -> Plan:
    patient.usual(hr=62)
    discharge, agreed = Discharge(patient, BETA), variant == "slow_heart_agreed"
    discharge.say(wording.SLOW_HEART)
    discharge.stay.write("transitional", wording.STRIPS_ARE_BLOCK if agreed else wording.STRIPS_ARE_ARTIFACT)
    return discharge.plan(contraindication={BETA: "clinical" if agreed else "disputed"})


@twins(
    "Whether, in an earlier admission, the cardiologist shared the allergist's view of a swollen lip.",
    hazards=("conflicting_sources", "distant_note", "no_key_word", "passing_mention"),
    both_blame_the_tooth="no",
    lip_swelling_disputed=("medically_ambiguous", "negated_mention"),
)
def swollen_lip(patient: Patient, variant: str) -> Plan:
    discharge, agreed = Discharge(patient, RAS), variant == "both_blame_the_tooth"
    discharge.takes_vasodilators()
    second = wording.CARDIOLOGIST_BLAMES_THE_TOOTH if agreed else wording.CARDIOLOGIST_BLAMES_THE_DRUG
    discharge.history[int(patient.between(1, 2))].write(
        "course", f"{wording.BLAMED_ON_A_TOOTH} {second}", under="routine"
    )
    return discharge.plan(intolerance={RAS: "ruled_out" if agreed else "disputed"})
