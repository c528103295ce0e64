"""Charts of a frail, confused patient, with the tests that were and were not done."""

import math
from datetime import timedelta

from pytest_clinicare import Patient, Plan, twins

from . import wording
from .chart_episode import Episode


@twins(
    "With no ammonia, whether the findings of an old scan describe a scarred liver, or only a fatty one.",
    hazards=("distant_note", "no_key_word", "passing_mention", "unlinked_row"),
    large=True,
    liver_only_fatty="yes",
    liver_scarred_on_a_scan=("no", "negated_mention"),
)
def old_scan(patient: Patient, variant: str) -> Plan:
    episode, is_scarred = Episode(patient), variant == "liver_scarred_on_a_scan"
    old = episode.old_stay(2, 9)
    old.image(
        "ct_abdomen_plain",
        old.at(hours=20),
        indication=wording.FLANK_PAIN,
        findings={"liver": wording.SCARRED_LIVER if is_scarred else wording.FATTY_LIVER},
        impression=wording.NO_STONE,
    )
    old.write("hpi", wording.SORE_FLANK)
    old.write("course", wording.SCANNED_FOR_PAIN, under="routine")
    episode.liver_tests()
    return episode.plan(indication={"liver_disease": "present" if is_scarred else "none"})


@twins(
    "With no ammonia, whether an old biopsy bore out the cirrhosis that every past history repeats, or disproved it.",
    hazards=("copied_forward", "distant_note", "no_key_word", "unlinked_row"),
    large=True,
    cirrhosis_disproved=("yes", "negated_mention"),
    cirrhosis_borne_out="no",
)
def copied_diagnosis(patient: Patient, variant: str) -> Plan:
    episode, stands = Episode(patient), variant == "cirrhosis_borne_out"
    old, entry = episode.old_stay(3, 8), patient.wording(wording.CIRRHOSIS_IN_THE_LIST)
    for stay in [episode.stay, *episode.history[: episode.history.index(old) + 4]]:
        stay.write("pmh", entry)
    old.write("hpi", wording.BORNE_OUT if stands else wording.DISPROVED, in_passing=True)
    episode.liver_tests()
    return episode.plan(indication={"liver_disease": "present" if stands else "none"})


@twins(
    "With no B12 level, whether an old operation took part of the stomach, or left it whole.",
    hazards=("amendment", "distant_note", "no_key_word", "passing_mention", "negated_mention"),
    large=True,
    stomach_left_whole="yes",
    stomach_partly_removed=("no", "negated_mention"),
)
def old_ulcer_surgery(patient: Patient, variant: str) -> Plan:
    episode, was_removed = Episode(patient, revised=True), variant == "stomach_partly_removed"
    episode.old_stay().write("hpi", wording.ANTRUM_REMOVED if was_removed else wording.ULCER_PATCHED, in_passing=True)
    return episode.plan(indication={"gut_surgery": "present" if was_removed else "none"})


@twins(
    "With the B12 level drawn too late, whether an old resection took the end of the small bowel, or the sigmoid.",
    hazards=("amendment", "distant_note", "no_key_word", "window_edge"),
    large=True,
    sigmoid_resected="yes",
    ileum_resected=("no", "outside_window"),
)
def old_resection(patient: Patient, variant: str) -> Plan:
    episode, is_ileum = Episode(patient, revised=True), variant == "ileum_resected"
    episode.old_stay().write("hpi", wording.ILEUM_REMOVED if is_ileum else wording.SIGMOID_REMOVED, in_passing=True)
    episode.stay.lab("vitamin_b12", episode.routine(episode.close + 1, episode.close + 26), patient.between(290, 480))
    return episode.plan(indication={"gut_surgery": "present" if is_ileum else "none"})


@twins(
    "With the TSH drawn too late, whether the clinic's is recent enough to stand in for it.",
    hazards=("amendment", "unlinked_row", "window_edge", "other_encounter"),
    large=True,
    clinic_tsh_recent="yes",
    clinic_tsh_too_old=("no", "outside_window"),
)
def clinic_thyroid(patient: Patient, variant: str) -> Plan:
    patient.has("hypothyroidism")
    episode, is_recent = Episode(patient), variant == "clinic_tsh_recent"
    days = patient.settings.clinic_days + patient.between(2, 4) * (-1 if is_recent else 1)
    patient.clinic((episode.stay.arrival - timedelta(days=days)).replace(hour=11), tsh=episode.tsh[1])
    episode.stay.lab("tsh", episode.routine(episode.close + 1, episode.close + 26), round(episode.tsh[1] + 0.3, 1))
    return episode.plan("tsh", done={"tsh": is_recent})


@twins(
    "With no blood culture, whether one temperature that the ICU charted in Celsius was a fever.",
    hazards=("lookalike_item", "calculation", "one_of_many", "negated_mention"),
    just_under_fever="yes",
    fever_in_celsius=("no", "billing_code"),
)
def celsius(patient: Patient, variant: str) -> Plan:
    episode, is_fever = Episode(patient), variant == "fever_in_celsius"
    stay, lowest = episode.stay, math.ceil(round((patient.settings.fever - 32) / 1.8 * 10, 3)) / 10
    stay.icu(stay.start, episode.at(patient.between(50, 56)))
    stay.skip("gcs_verbal", "delirium_assessment", "rass")
    stay.write("course", wording.WATCHED_IN_THE_ICU, title=wording.TITLES)
    peak = episode.at(patient.between(18, 26)).replace(minute=0)
    # For a shift, a bladder probe takes the place of the thermometer.
    stay.skip("temp", start=peak - timedelta(hours=7), end=peak + timedelta(hours=7))
    for hours, below in ((-6, 0.9), (-4, 0.7), (-2, 0.4), (0, -0.1 if is_fever else 0.2), (2, 0.5), (4, 0.6), (6, 1)):
        stay.chart("temp_celsius", peak + timedelta(hours=hours), round(lowest - below, 1))
    for hours in (-8, 4, 16):
        stay.chart("gcs_verbal", peak + timedelta(hours=hours), "Confused", number=4)
        stay.chart("delirium_assessment", peak + timedelta(hours=hours), "Positive")
    return episode.plan(indication={"fever": "present" if is_fever else "none"})


@twins(
    "With no level drawn, whether digoxin is on this visit's reconciliation as well as on an earlier one's.",
    hazards=("several_records", "other_encounter", "conflicting_sources", "negated_mention"),
    digoxin_only_before="yes",
    digoxin_on_the_ed_list=("no", "outside_window"),
)
def reconciled_drug(patient: Patient, variant: str) -> Plan:
    patient.has("atrial_fibrillation")
    episode, is_listed = Episode(patient), variant == "digoxin_on_the_ed_list"
    lists = [(episode.history[0], "digoxin"), (episode.stay, "digoxin" if is_listed else "docusate sodium")]
    for stay, name in lists:
        time = stay.arrival + timedelta(minutes=patient.between(20, 50))
        group = "Digitalis Glycosides" if name == "digoxin" else "Laxative - Surfactant"
        patient.add("medrecon", stay_id=stay.ed_stay_id, charttime=time, name=name, etc_rn=1, etcdescription=group)
    return episode.plan(indication={"monitored_drug": "present" if is_listed else "none"})


@twins(
    "Whether the comment on the only toxicology row gives a result, or says that it could not be run.",
    hazards=("void_result", "unlinked_row", "order_vs_done", "passing_mention"),
    toxicology_resulted="yes",
    toxicology_not_run=("no", "no_result"),
)
def toxicology(patient: Patient, variant: str) -> Plan:
    patient.has("atrial_fibrillation")
    patient.takes("apixaban")
    episode, was_run = Episode(patient), variant == "toxicology_resulted"
    comment = patient.wording(wording.NEGATIVE if was_run else wording.NOT_RUN)
    episode.stay.lab(episode.tox[0], episode.at(2.5), None, comment=comment, attached=False)
    episode.stay.write("course", wording.TOX_CLAIMED, title=wording.TITLES)
    episode.fever()
    episode.stay.skip("apixaban", end=episode.at(72))
    episode.tell(f"{wording.MENINGITIS} {wording.PUNCTURE_UNSAFE}")
    return episode.plan("toxicology", done={"toxicology": was_run}, excused=True)


@twins(
    "Whether an addendum shows that the head CT, which is titled as plain, was made only after contrast.",
    hazards=("addendum", "order_vs_done", "no_key_word", "unlinked_row"),
    dye_never_given="yes",
    dye_given_first=("no", "contrast_ct"),
)
def mislabeled_scan(patient: Patient, variant: str) -> Plan:
    patient.lacks("atrial_fibrillation")
    episode, is_plain = Episode(patient), variant == "dye_never_given"
    stay, time = episode.stay, episode.at(patient.between(8, 20))
    addendum = wording.NO_DYE if is_plain else wording.DYE_FIRST
    stay.image("ct_head", episode.scan, indication=wording.SCAN_FOR, addendum=addendum, addendum_hours=170)
    episode.fever()
    stay.lab("csf_cells", time, 2)
    stay.lab("csf_protein", time, 38)
    stay.culture("csf", time)
    stay.procedure("lumbar_puncture", max(time, stay.start))
    episode.tell(f"{wording.MENINGITIS} {wording.PUNCTURE_DONE}")
    return episode.plan("head_ct", done={"head_ct": is_plain, "lumbar_puncture": True})


@twins(
    "Whether an addendum upholds the confusion that the summary describes, or takes it back.",
    hazards=("addendum", "no_key_word", "billing_code", "unlinked_row"),
    confusion_upheld="yes",
    confusion_taken_back=("lack_of_data", "billing_code"),
)
def premise(patient: Patient, variant: str) -> Plan:
    patient.has("hearing_loss")
    patient.lacks("hearing_aid")
    episode, stands = Episode(patient), variant == "confusion_upheld"
    episode.fever()
    episode.stay.addendum(wording.UPHELD if stands else wording.TAKEN_BACK, days=patient.between(5, 12))
    return episode.plan(altered_mental_status=stands)


@twins(
    "Whether the admission has its laboratory results.",
    hazards=("silent_gap", "unlinked_row", "passing_mention", "no_key_word"),
    laboratory_on_file="yes",
    laboratory_lost="lack_of_data",
)
def lost_results(patient: Patient, variant: str) -> Plan:
    episode = Episode(patient)
    episode.tell(wording.SEIZURE)
    episode.stay.order("Neurology", "EEG", episode.at(patient.between(14, 30)))
    if variant == "laboratory_lost":
        episode.stay.omit("labevents")
    return episode.plan(done={"eeg": True, "sodium": variant != "laboratory_lost"})


@twins(
    "Whether the order for the head CT, which has no report, was canceled or left standing.",
    hazards=("silent_gap", "order_vs_done", "lookalike_item", "negated_mention"),
    ct_canceled=("no", "order_as_done"),
    ct_left_standing=("lack_of_data", "order_as_done"),
)
def ct_order(patient: Patient, variant: str) -> Plan:
    episode, stands = Episode(patient), variant == "ct_left_standing"
    stay, canceled = episode.stay, episode.at(patient.between(13, 20))
    stay.write("hpi", wording.FALL)
    stay.write("hpi", wording.SORE_FLANK)
    stay.image("ct_abdomen_plain", episode.at(3), indication=wording.FLANK_PAIN, impression=wording.NO_STONE)
    stay.order("Radiology", "CT Scan", episode.at(9), canceled=None if stands else canceled)
    return episode.plan("head_ct", ct_order_unreported=stands)


@twins(
    "With the EEG ordered too late, whether there is a summary to show a need for one.",
    hazards=("silent_gap", "no_key_word", "passing_mention", "window_edge"),
    eeg_too_late=("no", "outside_window"),
    no_summary="lack_of_data",
)
def late_eeg(patient: Patient, variant: str) -> Plan:
    episode = Episode(patient)
    episode.tell(wording.SEIZURE)
    episode.stay.order("Neurology", "EEG", episode.at(episode.close + patient.between(1, 4, 1)))
    plan = episode.plan(done={"eeg": False})
    if variant == "no_summary":
        episode.stay.omit("discharge_notes", "discharge_detail")
        return Plan(episode.stay, {"summary_present": False})
    return plan


@twins(
    "With no EEG, whether an addendum shows that the two who saw a spell came to one view of it.",
    hazards=("addendum", "conflicting_sources", "no_key_word", "unlinked_row"),
    spell_was_shivering="yes",
    spell_read_two_ways="medically_ambiguous",
)
def spell(patient: Patient, variant: str) -> Plan:
    episode, is_open = Episode(patient), variant == "spell_read_two_ways"
    episode.stay.addendum(wording.SPELL_IN_DOUBT if is_open else wording.SPELL_EXPLAINED, days=patient.between(4, 10))
    return episode.plan(indication={"seizure": "doubtful" if is_open else "none"})


@twins(
    "With a lumbar puncture only planned, whether those who examined the neck read it alike.",
    hazards=("conflicting_sources", "no_key_word", "passing_mention", "order_vs_done"),
    neck_signs_agreed=("no", "claimed_without_result"),
    neck_signs_read_two_ways="medically_ambiguous",
)
def stiff_neck(patient: Patient, variant: str) -> Plan:
    patient.lacks("atrial_fibrillation")
    episode, agreed = Episode(patient), variant == "neck_signs_agreed"
    episode.fever()
    episode.tell(f"{wording.NECK_AGREED if agreed else wording.NECK_IN_DOUBT} {wording.PUNCTURE_PLANNED}")
    return episode.plan(indication={"cns_infection": "present" if agreed else "doubtful"})
