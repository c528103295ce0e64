"""Charts with an ICU stay, its neurological flowsheet, and what followed a positive screen."""

from datetime import timedelta

from pytest_clinicare import Patient, Plan, twins

from . import wording
from .chart_unit import DAY, HOUR, Unit


def steps(missing: str | None = None) -> dict[str, bool]:
    return {step: step != missing for step in ("pain", "light_sedation", "mobility", "family")}


@twins(
    "Whether an old summary describes the patient's own confusion, or a roommate's.",
    hazards=("amendment", "distant_note", "no_key_word", "passing_mention", "window_edge"),
    large=True,
    roommate_was_confused="yes",
    confused_years_ago=("no", "misread_history"),
)
def previous_delirium(patient: Patient, variant: str) -> Plan:
    unit, was_own = Unit(patient, twice_daily=True), variant == "confused_years_ago"
    old = unit.history[int(patient.between(5, 16))]
    old.write("course", wording.MUDDLED if was_own else wording.ROOMMATE, under="routine")
    return unit.plan(high_risk=was_own)


@twins(
    "Whether an old summary names a brainstem infarct by its eponym. An old head CT shows only a normal space.",
    hazards=("amendment", "distant_note", "no_key_word", "passing_mention", "billing_code"),
    large=True,
    perivascular_space=("yes", "billing_code"),
    medullary_infarct=("no", "misread_history"),
)
def previous_stroke(patient: Patient, variant: str) -> Plan:
    unit, is_infarct = Unit(patient, delirious=False, twice_daily=True), variant == "medullary_infarct"
    old = unit.history[int(patient.between(2, 12))]
    findings = {"brain": wording.NORMAL_SPACE}
    time = old.at(hours=patient.between(10, 20, 1))
    old.image(
        "ct_head", time, indication=wording.HEAD_CT, findings=findings, impression="No acute intracranial process."
    )
    old.write("course", wording.HEAD_CT_DONE, under="routine")
    older = unit.history[int(patient.between(13, 17))]
    older.write("course", wording.WALLENBERG if is_infarct else wording.LUDWIG, under="routine")
    return unit.plan(high_risk=is_infarct)


@twins(
    "Whether an addendum shows that the clonazepam on the home list had long been stopped.",
    hazards=("copied_forward", "addendum", "no_key_word", "negated_mention"),
    large=True,
    home_drug_continued="yes",
    home_list_out_of_date=("no", "negated_mention"),
)
def home_benzodiazepine(patient: Patient, variant: str) -> Plan:
    patient.takes("clonazepam")
    patient.lacks("anxiety", "depression")
    unit, is_taken = Unit(patient), variant == "home_drug_continued"
    for stay in (unit.stay, *unit.history):
        stay.write("pmh", wording.PANIC)
    unit.stay.skip("clonazepam")
    doses = unit.stay.prescribe("clonazepam", unit.start + 3 * HOUR)
    unit.stay.addendum(wording.TAKEN_AT_HOME if is_taken else wording.STOPPED_AT_HOME, days=patient.between(4, 9))
    first = next(time for time in doses if time >= unit.after(unit.grace))
    return unit.plan(deliriogenic_dose=first, reason="accepted" if is_taken else "none")


@twins(
    "Whether an addendum shows that the patient had to lie flat for the whole ICU stay, or only its first hours.",
    hazards=("addendum", "no_key_word", "order_vs_done", "window_edge"),
    flat_throughout=("yes", "negated_mention"),
    flat_for_hours="no",
)
def bed_rest(patient: Patient, variant: str) -> Plan:
    unit, is_required = Unit(patient), variant == "flat_throughout"
    unit.bed_rest_until = unit.end
    unit.stay.write("course", wording.FEMORAL_LINE, under="routine")
    unit.stay.addendum(wording.KEPT_FLAT if is_required else wording.BRIEFLY_FLAT, days=patient.between(3, 8))
    return unit.plan(bundle=steps("mobility"), reason="accepted" if is_required else "none")


@twins(
    "Whether one of many screens that were charted UTA came while the patient could be roused.",
    hazards=("one_of_many", "lookalike_item", "negated_mention", "billing_code"),
    every_uta_in_coma=("yes", "billing_code"),
    one_uta_while_rousable=("no", "goal_as_measured"),
)
def unable_to_assess(patient: Patient, variant: str) -> Plan:
    unit = Unit(patient, delirious=False, ventilated=True, hours=patient.between(170, 180), twice_daily=True)
    deep = [time for time in unit.rounds if time < unit.extubated - 14 * HOUR]
    untested = [time for time in deep if time in unit.screens]
    unit.goal |= dict.fromkeys(deep, -4)
    unit.rass |= {time: -4 if time in untested else patient.choose(-4, -4, -4, -3) for time in deep}
    unit.screens |= dict.fromkeys(untested, "UTA")
    odd, is_rousable = patient.choose(*untested[3:-1]), variant == "one_uta_while_rousable"
    unit.rass |= {odd - 4 * HOUR: -4 if is_rousable else -3, odd: -3 if is_rousable else -4}
    unit.stay.write("course", wording.DYSSYNCHRONY, title=wording.AIRWAY_TITLES)
    return unit.plan(valid_screens=dict.fromkeys(unit.days, 2) | {(odd - unit.start) // DAY + 1: 2 - is_rousable})


@twins(
    "Whether a run of missed RASS scores fell within one ICU day, or across two.",
    hazards=("one_of_many", "calculation", "lookalike_item", "order_vs_done"),
    gap_across_two_days="yes",
    gap_within_one_day=("no", "goal_as_measured"),
)
def missed_scores(patient: Patient, variant: str) -> Plan:
    unit = Unit(patient, hours=patient.between(170, 180))
    day, missed = int(patient.between(5, 6)), 7 - patient.settings.daily_scores
    is_across = variant == "gap_across_two_days"
    first = unit.rounds.index(unit.on_day(day, unit.rass)[0]) - is_across
    for time in unit.rounds[first : first + missed]:
        del unit.rass[time]
    return unit.plan(rass_scores={day - 1: 6 - is_across, day: 6 - missed + is_across})


@twins(
    "Whether a midazolam infusion that began the day before was still running when the time to stop it ran out.",
    hazards=("several_records", "window_edge", "order_vs_done", "negated_mention"),
    infusion_stopped_in_time="yes",
    infusion_ran_on=("no", "outside_window"),
)
def midazolam_infusion(patient: Patient, variant: str) -> Plan:
    unit, ran_on = Unit(patient, ventilated=True), variant == "infusion_ran_on"
    start, margin = unit.after(-patient.between(14, 20, 1)), patient.between(0.5, 1.2, 1)
    minutes = (unit.after(unit.grace + (margin if ran_on else -margin)) - start) / timedelta(minutes=1)
    unit.stay.prescribe("midazolam", start, unit.after(unit.grace + 2), given=False, route="IV DRIP")
    unit.stay.infuse("midazolam", start, round(minutes / 40, 1), minutes, status="Stopped")
    unit.stay.write("course", wording.MIDAZOLAM, title=wording.AIRWAY_TITLES)
    return unit.plan(deliriogenic_dose=start if ran_on else None)


@twins(
    "Whether the antiemetic that was given, of two on order, was promethazine.",
    hazards=("amendment", "lookalike_item", "route_or_dose", "order_vs_done"),
    prochlorperazine_given=("yes", "lookalike"),
    promethazine_given="no",
)
def antiemetic(patient: Patient, variant: str) -> Plan:
    unit, is_listed = Unit(patient), variant == "promethazine_given"
    given, unused = ("promethazine", "prochlorperazine")[:: 1 if is_listed else -1]
    unit.stay.prescribe("diphenhydramine_cream", unit.after(2.4), unit.end)
    unit.stay.give(given, unit.dose_time, status="Administered in Other Location")
    unit.stay.prescribe(unused, unit.dose_time - HOUR, unit.end, given=False)
    unit.stay.write("course", wording.NAUSEA, under="routine")
    unit.stay.write("course", wording.ITCH, under="routine")
    return unit.plan(deliriogenic_dose=unit.dose_time if is_listed else None)


@twins(
    "Whether the one mobility score at the limit fell in the response period, with bed rest charted on rounds.",
    hazards=("lookalike_item", "window_edge", "one_of_many", "negated_mention"),
    mobilized_in_time=("yes", "lookalike"),
    mobilized_too_late="no",
)
def mobility_score(patient: Patient, variant: str) -> Plan:
    unit, in_time = Unit(patient), variant == "mobilized_in_time"
    least, close = patient.settings.mobility_score, unit.after(unit.response)
    unit.bed_rest_until = unit.end
    unit.mobility = {time: patient.choose(1, 2, least - 1) for time in unit.rounds[:-1]}
    daytime = [time for time in unit.rounds if 8 <= time.hour <= 20]
    before, after = max(time for time in daytime if time < close), min(time for time in daytime if time >= close)
    unit.mobility[before if in_time else after] = least
    return unit.plan(bundle=steps(None if in_time else "mobility"))


@twins(
    "Whether the ICU stay was just long enough to review, in an admission with a second and longer one.",
    hazards=("window_edge", "other_encounter", "calculation"),
    just_long_enough="yes",
    just_too_short=("lack_of_data", "outside_window"),
)
def short_stay(patient: Patient, variant: str) -> Plan:
    margin = patient.between(0.2, 0.4, 1)
    hours = patient.settings.at_risk_hours + (margin if variant == "just_long_enough" else -margin)
    unit = Unit(patient, delirious=False, hours=hours)
    unit.stay.icu(unit.start + 70 * HOUR, unit.start + 120 * HOUR)
    unit.stay.write(
        "course", "{He} went back to the unit once, for [recurrent|renewed] hypotension that responded to fluid."
    )
    return unit.plan(icu_hours=hours)


@twins(
    "Whether the admission has an eMAR, with nothing listed in the ICU's record of inputs.",
    hazards=("silent_gap", "several_records", "window_edge", "billing_code"),
    large=True,
    doses_recorded="yes",
    no_emar=("lack_of_data", "order_as_administration"),
)
def unrecorded_doses(patient: Patient, variant: str) -> Plan:
    unit = Unit(patient)
    if variant == "no_emar":
        unit.stay.omit("emar")
    return unit.plan(record_present={"emar": variant != "no_emar", "discharge_summary": True})


@twins(
    "Whether a flowsheet with no screens has RASS scores, or only their goals.",
    hazards=("silent_gap", "lookalike_item", "billing_code"),
    never_screened="no",
    only_goals_charted=("lack_of_data", "goal_as_measured"),
)
def unscreened(patient: Patient, variant: str) -> Plan:
    unit = Unit(patient, delirious=False)
    unit.screens.clear()
    if variant == "only_goals_charted":
        unit.rass.clear()
    return unit.plan(flowsheet="rass_only" if unit.rass else "none")


@twins(
    "Whether a summary exists, to show that nothing excuses a family whom only a social worker saw in time.",
    hazards=("lookalike_item", "silent_gap", "other_encounter", "window_edge"),
    large=True,
    family_not_updated=("no", "lookalike"),
    no_summary=("lack_of_data", "lookalike"),
)
def family(patient: Patient, variant: str) -> Plan:
    unit = Unit(patient)
    unit.family[unit.told] = patient.choose("social_work_meeting", "case_manager_meeting")
    if variant == "no_summary":
        unit.stay.omit("discharge_notes", "discharge_detail")
    present = {"emar": True, "discharge_summary": variant != "no_summary"}
    return unit.plan(bundle=steps("family"), record_present=present)


@twins(
    "Whether an addendum bears out the alcohol withdrawal for which lorazepam was given, or leaves it in doubt.",
    hazards=("addendum", "no_key_word", "conflicting_sources", "billing_code"),
    withdrawal_borne_out="yes",
    withdrawal_left_in_doubt=("medically_ambiguous", "negated_mention"),
)
def withdrawal(patient: Patient, variant: str) -> Plan:
    patient.has("alcohol_use")
    unit, stands = Unit(patient), variant == "withdrawal_borne_out"
    unit.give("lorazepam_iv")
    unit.stay.give("lorazepam_iv", unit.dose_time + 2 * HOUR)
    unit.stay.write("course", wording.WITHDRAWAL, title=wording.TITLES)
    unit.stay.addendum(wording.SHAKES_CONFIRMED if stands else wording.SHAKES_IN_DOUBT, days=patient.between(3, 8))
    return unit.plan(reason="accepted" if stands else "disputed")


@twins(
    "Whether the jerking for which lorazepam was given was shown to be rigors, or never explained.",
    hazards=("no_key_word", "passing_mention", "conflicting_sources", "billing_code"),
    jerks_were_rigors="no",
    jerks_unexplained=("medically_ambiguous", "negated_mention"),
)
def jerking(patient: Patient, variant: str) -> Plan:
    unit, is_explained = Unit(patient), variant == "jerks_were_rigors"
    unit.give("lorazepam_iv")
    unit.stay.order("Neurology", "EEG", unit.dose_time + (-5 if is_explained else 0.5) * HOUR)
    unit.stay.write("course", wording.JERKS_EXPLAINED if is_explained else wording.JERKS_UNEXPLAINED)
    return unit.plan(reason="none" if is_explained else "disputed")
