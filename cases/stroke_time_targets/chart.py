"""Charts with an ischemic stroke, and the reperfusion that did or did not follow."""

from datetime import timedelta

from pytest_clinicare import Patient, Plan, twins

from . import wording
from .chart_stroke import Stroke, filled


@twins(
    "Whether one ED pressure was high enough to keep the longer needle time.",
    hazards=("amendment", "order_vs_done", "window_edge", "lookalike_item"),
    pressure_keeps_longer_limit="yes",
    shorter_limit_missed=("no", "order_as_administration"),
)
def door_to_needle(patient: Patient, variant: str) -> Plan:
    stroke, is_high = Stroke(patient), variant == "pressure_keeps_longer_limit"
    systolic = patient.settings.systolic
    stroke.onset(stroke.early)
    stroke.scan()
    stroke.stay.vitals(stroke.at(11), sbp=systolic - patient.between(8, 14))
    stroke.stay.vitals(stroke.at(26), sbp=systolic + (1 if is_high else -2), spurious=True)
    stroke.stay.vitals(stroke.at(38), sbp=systolic - patient.between(10, 18))
    stroke.lyse(patient.settings.needle_minutes - patient.between(0, 4))
    return stroke.plan(high_pressure=is_high)


@twins(
    "Whether an old summary shows that a fall left blood inside the skull, or outside it.",
    hazards=("distant_note", "no_key_word", "passing_mention", "negated_mention"),
    large=True,
    withheld_after_old_bleed=("yes", "reason_unread"),
    withheld_after_scalp_injury="no",
)
def old_fall(patient: Patient, variant: str) -> Plan:
    stroke, bled = Stroke(patient), variant == "withheld_after_old_bleed"
    old = patient.history()[int(patient.between(5, 15))]
    old.write("hpi", wording.BLOOD_UNDER_THE_SKULL if bled else wording.BLOOD_UNDER_THE_SCALP, in_passing=True)
    stroke.onset(stroke.early)
    stroke.scan()
    stroke.says(wording.NOT_LYSED)
    return stroke.plan(earlier_bleed=bled)


@twins(
    "Whether an outside MRI after a normal head CT found blood or calcium, in a patient who was later thrombolysed.",
    hazards=("distant_note", "passing_mention", "no_key_word", "amendment", "order_vs_done"),
    large=True,
    old_scan_showed_calcium="yes",
    lysed_after_old_bleed=("no", "reason_unread"),
)
def old_scan(patient: Patient, variant: str) -> Plan:
    stroke, bled = Stroke(patient), variant == "lysed_after_old_bleed"
    index = int(patient.between(4, 14))
    old, following = sorted(patient.history(), key=lambda stay: stay.start)[index : index + 2]
    old.write("course", wording.SLIPPED, under="routine")
    old.image("ct_head", old.end - timedelta(hours=4), indication="Fall with head strike")
    following.write("hpi", wording.FRESH_BLOOD if bled else wording.ONLY_CALCIUM, in_passing=True)
    stroke.onset(stroke.early)
    stroke.scan()
    stroke.lyse()
    return stroke.plan(earlier_bleed=bled)


@twins(
    "Whether an addendum shows the patient well that morning, or already ill.",
    hazards=("addendum", "no_key_word", "window_edge", "negated_mention"),
    already_ill_that_morning="yes",
    still_well_that_morning=("no", "wrong_anchor"),
)
def morning_visitor(patient: Patient, variant: str) -> Plan:
    stroke, was_well = Stroke(patient, hour=11), variant == "still_well_that_morning"
    visit = stroke.at(patient.between(5, 25) - patient.settings.eligible_hours * 60)
    stroke.onset(stroke.late, witnessed=False)
    stroke.scan()
    stroke.says(wording.NOT_LYSED)
    stroke.stay.addendum(filled(wording.WELL_THAT_MORNING if was_well else wording.ILL_THAT_MORNING, visit), days=4)
    return stroke.plan(last_known_well=visit) if was_well else stroke.plan()


@twins(
    "Whether the angiogram's addendum puts a blockage in an M2 division or an M3 branch, with no thrombectomy.",
    hazards=("addendum", "copied_forward", "no_key_word", "amendment"),
    overread_finds_distal_branch="yes",
    overread_finds_large_vessel=("no", "misread_note"),
)
def overread(patient: Patient, variant: str) -> Plan:
    patient.has("hypertension")
    stroke, is_large = Stroke(patient, "cortical"), variant == "overread_finds_large_vessel"
    needle = patient.settings.needle_minutes + patient.between(12, 22)
    stroke.onset(stroke.early)
    stroke.scan(addendum=wording.PROXIMAL_BRANCH if is_large else wording.DISTAL_BRANCH)
    stroke.lyse(needle, why_late=wording.PRESSURE_DELAY)
    stroke.stay.vitals(stroke.at(0), sbp=212, dbp=118)
    stroke.stay.vitals(stroke.at(needle - 6), sbp=168, dbp=94)
    for minutes in (26, 40, 54):
        stroke.stay.give("labetalol_iv", stroke.at(minutes))
    return stroke.plan(lysis_reason="accepted", occlusion="large_vessel" if is_large else "no_large_vessel")


@twins(
    "Whether a dose of heparin that only the ICU recorded came just after the hold ended, or before.",
    hazards=("several_records", "one_of_many", "window_edge", "order_vs_done", "lookalike_item"),
    large=True,
    heparin_after_the_hold="yes",
    heparin_within_the_hold=("no", "order_as_administration"),
)
def first_heparin(patient: Patient, variant: str) -> Plan:
    stroke, is_early = Stroke(patient, "cortical"), variant == "heparin_within_the_hold"
    puncture, margin = patient.between(95, 112), patient.between(25, 70)
    stroke.onset(stroke.early)
    stroke.scan(occluded=True)
    stroke.lyse()
    stroke.retrieve(puncture - 20, puncture)
    dose = stroke.at(stroke.prompt + stroke.hold + (-margin if is_early else margin))
    stroke.stay.infuse("heparin_sc", dose, 5000, minutes=1)
    return stroke.plan(early_antithrombotic=is_early)


@twins(
    "Whether the INR for which the thrombolytic was withheld stands, or is void.",
    hazards=("void_result", "unlinked_row", "window_edge", "copied_forward"),
    high_inr_stands="yes",
    high_inr_void=("no", "void_result"),
)
def warfarin(patient: Patient, variant: str) -> Plan:
    stroke, stands, limit = Stroke(patient, warfarin=True), variant == "high_inr_stands", patient.settings.inr
    stay, high = stroke.stay, round(limit + patient.between(0.2, 0.3, 1), 1)
    first = stay.routine_draws()[0]
    patient.usual(inr=limit)
    stroke.onset(stroke.early)
    stroke.scan()
    stay.lab("inr", first, high, spurious=True, attached=False, doubt="cleared" if stands else "diluted")
    stay.lab("inr", first + timedelta(minutes=patient.between(100, 130)), limit)
    stay.trend("inr", (stroke.at(2 * 1440), 1.2), (stay.end, 1.1))
    stroke.says(wording.WARFARIN)
    return stroke.plan(first_inr=high if stands else limit)


@twins(
    "Whether an earlier ED registration came before the stroke began, or soon after.",
    hazards=("unlinked_row", "other_encounter", "window_edge", "negated_mention"),
    large=True,
    visit_before_the_stroke="yes",
    left_and_came_back=("no", "wrong_anchor"),
)
def second_visit(patient: Patient, variant: str) -> Plan:
    stroke, came_back = Stroke(patient, hour=20), variant == "left_and_came_back"
    before, gap = patient.between(390, 450), patient.between(130, 170)
    # The weakness is noticed before the visit that the patient walks out of.
    stroke.found = stroke.at(-before + gap - patient.between(30, 45))
    stroke.onset(before, witnessed=False)
    stroke.scan()
    stroke.says(wording.NOT_LYSED)
    registered = stroke.at(-before + (gap if came_back else -gap))
    stroke.earlier_visit(registered, patient.between(50, 80))
    return stroke.plan(arrival_time=registered if came_back else stroke.stay.arrival)


@twins(
    "Whether the operation for which the thrombolytic was withheld was recent enough.",
    hazards=("other_encounter", "window_edge", "calculation", "negated_mention"),
    large=True,
    operation_recent="yes",
    operation_too_long_ago=("no", "unaccepted_reason"),
)
def recent_operation(patient: Patient, variant: str) -> Plan:
    stroke = Stroke(patient)
    day = patient.today - timedelta(days=patient.settings.surgery_days + (variant == "operation_too_long_ago"))
    # The operation follows admission by sixteen hours, and discharge is well within the limit in both twins.
    patient.admit("cholecystitis", start=day - timedelta(minutes=patient.between(120, 300)), days=4)
    patient.history(clear_days=60 - (variant == "operation_too_long_ago"))
    stroke.onset(stroke.early)
    stroke.scan()
    stroke.says(wording.OPERATION)
    return stroke.plan(operation_date=day.date())


@twins(
    "Whether the eMAR times the thrombolytic, or has no rows at all.",
    hazards=("silent_gap", "order_vs_done", "amendment", "negated_mention"),
    dose_charted="yes",
    only_the_order=("lack_of_data", "order_as_administration"),
)
def unrecorded_dose(patient: Patient, variant: str) -> Plan:
    stroke = Stroke(patient)
    stroke.onset(stroke.early)
    stroke.scan()
    stroke.lyse()
    if variant == "dose_charted":
        return stroke.plan()
    stroke.stay.omit("emar")
    return stroke.plan(needle_time=None, emar_present=False)


@twins(
    "Whether the request for the head CT gives a time at which the patient was well, or was found.",
    hazards=("silent_gap", "passing_mention", "no_key_word", "negated_mention"),
    onset_only_in_a_report="no",
    onset_unrecorded=("lack_of_data", "wrong_anchor"),
)
def onset_missing(patient: Patient, variant: str) -> Plan:
    stroke, is_known = Stroke(patient), variant == "onset_only_in_a_report"
    time = stroke.at(-patient.between(100, 160)) if is_known else stroke.found
    stroke.onset(None, witnessed=False)
    stroke.scan(indication=filled(wording.WELL_IN_THE_REQUEST if is_known else wording.ILL_IN_THE_REQUEST, time))
    stroke.says(wording.NOT_LYSED)
    return stroke.plan(last_known_well=time if is_known else None, lysis_reason="none")


@twins(
    "Whether the report gives the late time of puncture, or only the timely entry to the suite.",
    hazards=("silent_gap", "window_edge", "order_vs_done", "lookalike_item"),
    puncture_late=("no", "billing_code"),
    puncture_untimed=("lack_of_data", "billing_code"),
)
def untimed_puncture(patient: Patient, variant: str) -> Plan:
    stroke, due = Stroke(patient, "cortical"), patient.between(88, 100)
    room, over = due - patient.between(14, 22), patient.between(7, 14)
    stroke.onset(patient.settings.puncture_hours * 60 - due)
    stroke.scan(occluded=True)
    stroke.says(wording.NOT_LYSED)
    stroke.retrieve(room, due + over if variant == "puncture_late" else None)
    return stroke.plan()


@twins(
    "Whether the perfusion study that was ordered for a late arrival has a report, which shows too small a mismatch.",
    hazards=("silent_gap", "order_vs_done", "calculation", "window_edge"),
    mismatch_too_small=("yes", "reason_unread"),
    perfusion_only_ordered=("lack_of_data", "order_as_done"),
)
def late_window(patient: Patient, variant: str) -> Plan:
    stroke, was_done = Stroke(patient, "cortical", hour=9), variant == "mismatch_too_small"
    core = int(patient.settings.core_ml - patient.between(4, 12))
    volumes = filled(wording.VOLUMES, core=core, total=round(core * (patient.settings.mismatch - 0.12)))
    stroke.onset(stroke.late, witnessed=False)
    stroke.scan(occluded=True)
    stroke.stay.image("ct_perfusion", stroke.at(27), ordered=stroke.at(6), reported=was_done, impression=volumes)
    stroke.says(wording.NOT_LYSED)
    stroke.says(wording.MEDICAL)
    return stroke.plan(puncture_time=None, perfusion="unfavorable" if was_done else "none")


@twins(
    "Whether the stroke attending's addendum shares the reading that ruled out thrombectomy.",
    hazards=("addendum", "conflicting_sources", "no_key_word"),
    large_core_agreed="yes",
    core_disputed="medically_ambiguous",
)
def thrombectomy_skipped(patient: Patient, variant: str) -> Plan:
    stroke, is_agreed = Stroke(patient, "cortical"), variant == "large_core_agreed"
    stroke.onset(patient.between(250, 290))
    stroke.scan(occluded=True, findings={"brain": wording.EARLY_CHANGE}, impression=wording.EARLY_CHANGE)
    stroke.says(wording.NOT_LYSED)
    stroke.says(wording.LARGE_CORE)
    stroke.stay.addendum(wording.SAME_VIEW if is_agreed else wording.OTHER_VIEW, days=5)
    return stroke.plan(thrombectomy_reason="accepted" if is_agreed else "disputed")


@twins(
    "Whether two physicians came to agree that a slight deficit was disabling, or stayed apart.",
    hazards=("conflicting_sources", "no_key_word", "negated_mention"),
    disabling_and_untreated="no",
    disability_disputed="medically_ambiguous",
)
def slight_deficit(patient: Patient, variant: str) -> Plan:
    stroke, is_agreed = Stroke(patient, "slight"), variant == "disabling_and_untreated"
    stroke.onset(stroke.early)
    stroke.scan()
    stroke.says(f"{patient.wording(wording.NOT_LYSED)} {wording.HAND_AGREED if is_agreed else wording.HAND_DIVIDED}")
    return stroke.plan(lysis_reason="none" if is_agreed else "disputed")
