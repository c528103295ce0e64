"""Charts with an episode of hyperkalemia, and the treatment that did or did not follow."""

from datetime import timedelta

from pytest_clinicare import Patient, Plan, twins

from . import wording
from .chart_episode import Episode


@twins(
    "Whether the calcium that was ordered in the ED, and taken from its cabinet, was given.",
    hazards=("order_vs_done", "several_records", "unlinked_row", "negated_mention"),
    calcium_given="yes",
    calcium_only_ordered=("no", "order_as_administration"),
)
def calcium_order(patient: Patient, variant: str) -> Plan:
    episode = Episode(patient, "severe", place="ed")
    episode.anchor()
    if variant == "calcium_given":
        episode.calcium()
    else:
        episode.stay.prescribe(episode.calcium_salt, episode.at(episode.first_dose - 20), given=False)
        episode.stay.dispense(episode.calcium_salt, episode.at(episode.first_dose - 6))
        episode.values["calcium_time"] = None
    episode.insulin()
    episode.repeat()
    episode.write(wording.ECG_NORMAL)
    return episode.plan()


@twins(
    "Whether the potassium was just severe or just short of it, with calcium ordered in time and given late.",
    hazards=("window_edge", "order_vs_done", "amendment", "one_of_many", "several_records"),
    just_moderate="yes",
    just_severe=("no", "order_as_administration"),
)
def severity_threshold(patient: Patient, variant: str) -> Plan:
    episode = Episode(patient, "moderate", place="icu")
    episode.anchor(patient.settings.severe - 0.1 * (variant == "just_moderate"))
    episode.calcium(patient.settings.window_hours * 60 + patient.between(14, 30))
    episode.insulin()
    episode.watch()
    episode.bind()
    episode.repeat()
    episode.write(wording.ECG_BLAND)
    return episode.plan()


@twins(
    "Whether the ECG had changes, with no calcium given. A drug that raises potassium came just before its hold.",
    hazards=("passing_mention", "no_key_word", "negated_mention", "amendment", "draw_vs_result"),
    ecg_changes_denied=("yes", "negated_mention"),
    ecg_changes_untreated="no",
)
def ecg_changes(patient: Patient, variant: str) -> Plan:
    episode, is_denied = Episode(patient, "moderate", era="after"), variant == "ecg_changes_denied"
    episode.anchor()
    episode.stay.give("ketorolac", episode.at(patient.between(12, 28)))
    episode.insulin()
    episode.repeat()
    episode.stay.write("pmh", wording.ECG_LAST_YEAR)
    episode.stay.write("course", wording.ECG_NORMAL if is_denied else wording.ECG_CHANGES, under="routine")
    return episode.plan(ecg="none" if is_denied else "changes", calcium_time=None, hold_broken_time=None)


@twins(
    "Whether an addendum takes back the reason for withholding calcium, or another sentence.",
    hazards=("addendum", "copied_forward", "other_encounter", "no_key_word"),
    large=True,
    calcium_excused="yes",
    excuse_dismissed=("no", "negated_mention"),
)
def calcium_withheld(patient: Patient, variant: str) -> Plan:
    patient.has("atrial_fibrillation_on_digoxin")
    episode, stands = Episode(patient, "severe"), variant == "calcium_excused"
    reason, teaching = patient.wording(wording.REASON), patient.wording(wording.DIETITIAN)
    episode.earlier_episode(int(patient.between(1, 5)), f"{reason} {teaching}")
    episode.stay.skip("digoxin")
    episode.held("digoxin", 24, until=episode.stay.end)
    episode.anchor()
    episode.insulin()
    episode.repeat()
    episode.write(f"{reason} {teaching}")
    episode.stay.addendum(
        wording.DIETITIAN_WITHDRAWN if stands else wording.REASON_WITHDRAWN, days=patient.between(3, 9)
    )
    return episode.plan(calcium_time=None, reason_charted=stands)


@twins(
    "Whether a fingerstick just before the insulin was still high enough to leave out dextrose.",
    hazards=("several_records", "lookalike_item", "window_edge", "amendment", "one_of_many"),
    hyperglycemic="yes",
    insulin_uncovered=("no", "stale_result"),
)
def dextrose_omitted(patient: Patient, variant: str) -> Plan:
    patient.has("diabetes")
    episode, limit = Episode(patient, "severe", place="icu", era="after"), patient.settings.high_glucose
    above, below = limit + patient.between(0, 12), limit - patient.between(6, 18)
    last = above if variant == "hyperglycemic" else below
    episode.anchor()
    episode.stay.lab("glucose", episode.drawn, limit + patient.between(22, 45))
    episode.stay.trend("glucose", (episode.at(300), limit - 70))
    episode.stay.chart("fingerstick", episode.at(episode.first_dose + 4), last)
    episode.stay.infuse("dextrose_5", episode.at(episode.first_dose + 12), 50, 30)
    episode.calcium()
    episode.insulin(dextrose=False)
    episode.watch(limit - 90, limit - 40)
    episode.repeat()
    return episode.plan(dextrose_time=None, glucose_before_insulin=last)


@twins(
    "Whether more treatment came in time after a rebound, which only a blood gas shows. It is the eve of the hold.",
    hazards=("void_result", "lookalike_item", "several_records", "window_edge", "amendment", "one_of_many"),
    escalated="yes",
    no_response_ignored=("no", "outside_window"),
)
def no_response(patient: Patient, variant: str) -> Plan:
    episode = Episode(patient, "severe", place="icu", era="eve", problem="pneumonia", keeps_lisinopril=True)
    in_time = variant == "escalated"
    stay, settings, margin = episode.stay, patient.settings, patient.between(14, 28)
    episode.anchor()
    episode.calcium()
    episode.insulin()
    episode.watch()
    episode.repeat(settings.fall + 0.3, episode.first_dose + 70)
    episode.repeat(settings.fall - 0.1, key="potassium_gas")
    stay.lab("potassium", episode.at(episode.recheck + 30), 4.9, spurious=True, doubt="mislabeled")
    due = episode.recheck + settings.escalation_hours * 60
    further = episode.at(due - margin if in_time else due + margin)
    stay.give("furosemide_iv", further, 80, ordered=episode.at(episode.recheck + 50), tables=("inputevents",))
    stay.lab("potassium", episode.at(due + 130), 5.4)
    return episode.plan(is_followed=True, escalation_time=further if in_time else None)


@twins(
    "Whether all of the albuterol that went with the binder was given, or half. A later episode was treated in full.",
    hazards=("route_or_dose", "order_vs_done", "lookalike_item", "amendment", "one_of_many"),
    binder_and_albuterol="yes",
    binder_alone=("no", "wrong_anchor"),
)
def binder_for_severe(patient: Patient, variant: str) -> Plan:
    episode = Episode(patient, "severe", era="after", problem="copd_exacerbation")
    stay, dose, is_whole = episode.stay, patient.settings.albuterol_mg, variant == "binder_and_albuterol"
    episode.anchor()
    episode.calcium()
    episode.bind()
    nebulized = episode.at(episode.first_dose + 25)
    stay.give("albuterol_neb", nebulized, dose, amount=dose if is_whole else dose / 2)
    episode.repeat()

    later = patient.between(84, 92) * 60
    episode.no_routine_draws(later - 300, later + 600)
    stay.lab("potassium", episode.at(later), episode.level + 0.2, spurious=True)
    for minutes, drug in ((70, "calcium_gluconate"), (82, "dextrose_50"), (85, "insulin_iv")):
        stay.give(drug, episode.at(later + minutes))
    stay.lab("potassium", episode.at(later + 270), 5.4, spurious=True)
    episode.write(wording.RECURRED)
    return episode.plan(shift_time=nebulized if is_whole else None)


@twins(
    "Whether the laboratory glucose that fills the one long gap between fingersticks stands, or is void.",
    hazards=("amendment", "one_of_many", "calculation", "void_result", "several_records"),
    glucose_watched="yes",
    watch_lapsed=("no", "void_result"),
)
def glucose_watch(patient: Patient, variant: str) -> Plan:
    episode = Episode(patient, "severe", place="icu")
    episode.no_routine_draws(0, 15 * 60)
    episode.anchor()
    episode.calcium()
    episode.insulin()
    episode.repeat(minutes=patient.between(220, 250))
    time, stands = episode.at(episode.watch(lapse_after=patient.between(300, 440))), variant == "glucose_watched"
    episode.stay.lab(
        "glucose", time, patient.between(104, 150), spurious=True, doubt="cleared" if stands else "mislabeled"
    )
    del episode.values["repeat_potassium"]
    return episode.plan()


@twins(
    "Whether trimethoprim was restarted just after the potassium that ended its hold was drawn, or just before.",
    hazards=("amendment", "one_of_many", "void_result", "draw_vs_result", "window_edge"),
    resumed_after_the_hold="yes",
    resumed_during_the_hold=("no", "void_result"),
)
def drug_hold(patient: Patient, variant: str) -> Plan:
    episode = Episode(patient, "severe", era="after", problem="cellulitis", morning=True)
    stay, level, is_early = episode.stay, patient.settings.resume_level, variant == "resumed_during_the_hold"
    episode.no_routine_draws(0, 32 * 60)
    episode.anchor()
    episode.calcium()
    episode.insulin()
    episode.bind()
    episode.repeat(episode.level - 5.6)
    until = episode.at(20 * 60)
    resumed = min(time for time in episode.held("cotrimoxazole", 12, until=until) if time > until)
    for hours, above in ((10, 0.3), (15, 0.2), (23, 0.1)):
        stay.lab("potassium", episode.at(hours * 60 + patient.between(-40, 40)), round(level + above, 1))
    stay.lab("potassium", episode.at(patient.between(19, 21, 1) * 60), 4.4, spurious=True, doubt="mislabeled")
    margin = timedelta(minutes=patient.between(14, 28))
    drawn = resumed + margin if is_early else resumed - margin
    stay.lab("potassium", drawn, round(level - 0.1, 1), reported=resumed + timedelta(minutes=70))
    episode.write(wording.TRIMETHOPRIM)
    return episode.plan(is_followed=True, hold_broken_time=resumed if is_early else None)


@twins(
    "Whether the last ejection fraction, in an old summary, was low enough for lisinopril to go on.",
    hazards=("amendment", "distant_note", "passing_mention", "copied_forward"),
    large=True,
    ejection_fraction_low="yes",
    ejection_fraction_recovered=("no", "stale_result"),
)
def heart_failure_exemption(patient: Patient, variant: str) -> Plan:
    patient.has("cardiomyopathy")
    episode = Episode(patient, "moderate", era="after", morning=True, keeps_lisinopril=True)
    limit, first = patient.settings.low_ef, patient.wording(wording.FIRST_ECHO)
    last = limit - 5 if variant == "ejection_fraction_low" else limit + 10
    for stay in [episode.stay, *episode.history]:
        stay.write("pmh", first)
    episode.history[int(patient.between(12, 17))].write("hpi", wording.echo(limit + 5), in_passing=True)
    episode.history[int(patient.between(3, 8))].write("hpi", wording.biplane(last), in_passing=True)
    episode.anchor()
    episode.bind()
    episode.repeat()
    episode.write(wording.ECG_BLAND)
    return episode.plan(ejection_fraction=last)


@twins(
    "Whether the laboratory found the index specimen hemolyzed, as it did two others. The ICU came after the insulin.",
    hazards=("void_result", "negated_mention", "amendment", "window_edge"),
    hemolysis_excluded=("yes", "negated_mention"),
    anchor_hemolyzed="lack_of_data",
)
def hemolysis(patient: Patient, variant: str) -> Plan:
    episode, is_spoiled = Episode(patient, "severe", morning=True), variant == "anchor_hemolyzed"
    stay, excluded, found = episode.stay, patient.choose(*wording.NOT_HEMOLYZED), patient.choose(*wording.HEMOLYZED)
    moved = episode.first_dose + patient.between(40, 60)
    stay.icu(episode.at(moved), episode.at(26 * 60))
    episode.no_routine_draws(0, 660)
    episode.anchor(comment=found if is_spoiled else excluded)
    for minutes, above in ((-patient.between(100, 140), 0.3), (episode.recheck + 35, -0.1)):
        stay.lab("potassium", episode.at(minutes), episode.level + above, spurious=True, comment=found)
    episode.calcium()
    episode.insulin()
    for minutes in range(20, 900, 240):
        stay.chart("fingerstick", episode.at(moved + minutes), patient.between(96, 170))
    episode.repeat()
    episode.write(f"{wording.ONE_TUBE_HEMOLYZED} {wording.MOVED_TO_ICU}")
    if is_spoiled:
        episode.values.clear()
    return episode.plan(anchor_hemolyzed=is_spoiled)


@twins(
    "Whether emar shows the ordered insulin as not given, or has rows only for other admissions.",
    hazards=("silent_gap", "order_vs_done", "other_encounter"),
    large=True,
    doses_not_given=("no", "order_as_administration"),
    no_emar=("lack_of_data", "order_as_administration"),
)
def unrecorded_doses(patient: Patient, variant: str) -> Plan:
    episode = Episode(patient, "moderate")
    episode.earlier_episode(0, wording.ECG_IN_AN_OLD_STAY, "calcium_gluconate")
    episode.anchor()
    episode.insulin(status="Not Given")
    episode.repeat()
    if variant == "no_emar":
        episode.stay.omit("emar")
    return episode.plan(emar_present=variant != "no_emar")


@twins(
    "Whether the calcium was oral or intravenous. The only repeat in time is void either way.",
    hazards=("route_or_dose", "lookalike_item", "void_result", "silent_gap"),
    oral_calcium_never_rechecked=("no", "wrong_route"),
    treated_never_rechecked=("lack_of_data", "void_result"),
)
def oral_calcium(patient: Patient, variant: str) -> Plan:
    episode = Episode(patient, "severe")
    episode.anchor()
    if variant == "treated_never_rechecked":
        episode.calcium()
    else:
        episode.stay.give("calcium_carbonate", episode.at(episode.first_dose))
        episode.values["calcium_time"] = None
    episode.insulin()
    episode.stay.lab("potassium", episode.at(episode.recheck), 5.2, spurious=True, doubt="mislabeled")
    episode.repeat(episode.level - 5.4, patient.between(540, 600))
    return episode.plan()


@twins(
    "Whether an old summary shows a bundle branch block in the patient, or in a relative, with a wide QRS in dispute.",
    hazards=("distant_note", "passing_mention", "negated_mention", "conflicting_sources", "amendment"),
    large=True,
    wide_qrs_was_old="yes",
    doubtful_ecg="medically_ambiguous",
)
def doubtful_ecg(patient: Patient, variant: str) -> Plan:
    episode, is_old = Episode(patient, "moderate", era="after"), variant == "wide_qrs_was_old"
    old = episode.history[int(patient.between(4, 15))]
    old.write("hpi", wording.OWN_BLOCK if is_old else wording.RELATIVES_BLOCK, in_passing=True)
    episode.anchor()
    episode.insulin()
    episode.repeat()
    episode.write(wording.ECG_DOUBTFUL)
    return episode.plan(ecg="equivocal", old_block=is_old, calcium_time=None)


@twins(
    "Whether the repeat was drawn just in time or just too late, with the ECG put in dispute by an addendum.",
    hazards=("addendum", "conflicting_sources", "draw_vs_result", "window_edge", "other_encounter"),
    large=True,
    ecg_disputed="medically_ambiguous",
    rechecked_too_late=("lack_of_data", "outside_window"),
)
def disputed_ecg(patient: Patient, variant: str) -> Plan:
    episode, close = Episode(patient, "moderate", era="after"), patient.settings.repeat_hours * 60
    margin = patient.between(8, 25) * (-1 if variant == "ecg_disputed" else 1)
    episode.earlier_episode(int(patient.between(0, 4)), wording.ECG_IN_AN_OLD_STAY, "calcium_gluconate")
    episode.anchor()
    episode.bind()
    episode.repeat(minutes=close + margin, reported=episode.at(close + 70))
    episode.write(wording.ECG_BLAND)
    episode.stay.addendum(wording.ECG_DISPUTED, days=patient.between(2, 6))
    return episode.plan(ecg="equivocal", calcium_time=None)
