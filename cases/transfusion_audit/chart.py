"""Charts of an anemic patient in the ICU, and the red cells that were ordered or given."""

from datetime import timedelta

from pytest_clinicare import Patient, Plan, twins

from . import wording
from .chart_course import ANTIHYPERTENSIVES, HOUR, MINUTE, Course


@twins(
    "Whether an old summary shows that an artery of the patient's heart or leg was opened, or was found clear.",
    hazards=("distant_note", "no_key_word", "passing_mention", "negated_mention"),
    large=True,
    artery_once_opened=("yes", "negated_mention"),
    artery_found_clear="no",
)
def old_intervention(patient: Patient, variant: str) -> Plan:
    patient.has("hyperlipidemia")
    patient.takes("aspirin")
    course, was_opened = Course(patient), variant == "artery_once_opened"
    old = course.history[int(patient.between(5, 16))]
    old.write("hpi", wording.ARTERY_OPENED if was_opened else wording.ARTERY_CLEAR, in_passing=True)
    course.transfuse_when_low(2)
    course.transfuse(4, course.near(course.limit, 0.3, 0.8))
    return course.plan(patient_group="cardiovascular_disease" if was_opened else "none")


@twins(
    "Whether the scar on an old scan of the head was left by a blocked artery, or by an injury.",
    hazards=("distant_note", "no_key_word", "passing_mention", "order_vs_done"),
    large=True,
    scar_of_an_infarct=("yes", "negated_mention"),
    scar_of_an_injury="no",
)
def old_scan(patient: Patient, variant: str) -> Plan:
    course, is_infarct = Course(patient), variant == "scar_of_an_infarct"
    first = int(patient.between(6, 12))
    old = course.history[first]
    brain = wording.OLD_INFARCT if is_infarct else wording.OLD_CONTUSION
    old.image(
        "ct_head",
        old.at(hours=20),
        indication=wording.HEADACHE,
        findings={"brain": brain},
        impression=wording.NOTHING_ACUTE,
    )
    old.write("course", wording.SCANNED_FOR_HEADACHE, under="routine")
    course.transfuse(3, course.near(course.limit, 0.2, 0.7))
    return course.plan(patient_group="cardiovascular_disease" if is_infarct else "none")


@twins(
    "Whether an old work-up bore out the heart failure that every past history repeats, or disproved it.",
    hazards=("copied_forward", "distant_note", "no_key_word", "order_vs_done"),
    large=True,
    failure_borne_out="yes",
    failure_disproved=("no", "negated_mention"),
)
def copied_diagnosis(patient: Patient, variant: str) -> Plan:
    patient.has("hypertension")
    patient.takes("furosemide", 20)
    course, stands = Course(patient, "pneumonia"), variant == "failure_borne_out"
    entry, place = patient.wording(wording.FAILURE_IN_THE_LIST), int(patient.between(3, 8))
    for stay in [course.stay, *course.history[: place + 4]]:
        stay.write("pmh", entry)
    course.history[place].write("hpi", wording.BORNE_OUT if stands else wording.DISPROVED, in_passing=True)
    course.transfuse_when_low(2)
    course.transfuse(4, course.near(course.limit, 0.3, 0.8))
    return course.plan(patient_group="cardiovascular_disease" if stands else "none")


@twins(
    "Whether the fluid that once flooded the patient's lungs was blood, or saline.",
    hazards=("amendment", "distant_note", "no_key_word", "passing_mention", "negated_mention"),
    large=True,
    overloaded_by_saline="yes",
    overloaded_by_blood=("no", "negated_mention"),
)
def old_overload(patient: Patient, variant: str) -> Plan:
    course, by_blood = Course(patient, revised=True, cause="ckd4"), variant == "overloaded_by_blood"
    old = course.history[int(patient.between(4, 16))]
    old.write("hpi", wording.OVERLOAD_BY_BLOOD if by_blood else wording.OVERLOAD_BY_SALINE, in_passing=True)
    course.transfuse(2, course.near(patient.settings.reaction_limit, -0.3, -0.1))
    course.transfuse(4, course.near(course.limit, -0.4, -0.2))
    return course.plan(prior_reaction=by_blood)


@twins(
    "Whether blood once hemolyzed in the patient, which condemns a later unit when the first has no count.",
    hazards=("amendment", "distant_note", "no_key_word", "silent_gap", "window_edge"),
    large=True,
    earlier_hemolysis=("no", "outside_window"),
    earlier_hives_only=("lack_of_data", "outside_window"),
)
def old_hemolysis(patient: Patient, variant: str) -> Plan:
    course, hemolyzed = Course(patient, revised=True, icu_days=6), variant == "earlier_hemolysis"
    old = course.history[int(patient.between(4, 16))]
    old.write("hpi", wording.HEMOLYSIS if hemolyzed else wording.HIVES, in_passing=True)
    drawn, value = course.morning(2), course.near(patient.settings.reaction_limit, -0.2, -0.1)
    course.stay.lab("hemoglobin", drawn, value)
    course.say(wording.SLOW_CROSSMATCH)
    start = drawn + patient.settings.count_hours * HOUR + patient.between(50, 110) * MINUTE
    course.recheck(drawn, course.unit(start, None), value)
    course.transfuse(5, course.near(course.limit, -0.4, -0.2))
    return course.plan(prior_reaction=hemolyzed)


@twins(
    "Whether the addendum to a CT report, which the summary quotes as normal, finds a bleed.",
    hazards=("addendum", "no_key_word", "copied_forward", "order_vs_done"),
    bleed_on_second_reading=("yes", "negated_mention"),
    no_bleed_on_second_reading="no",
)
def second_reading(patient: Patient, variant: str) -> Plan:
    course, bleeds = Course(patient, "pneumonia"), variant == "bleed_on_second_reading"
    start = course.transfuse(3, course.near(patient.settings.higher_limit, 0, 0.3))
    scanned = start - patient.between(11, 15) * HOUR
    addendum = wording.BLEED_ON_REVIEW if bleeds else wording.NO_BLEED_ON_REVIEW
    course.stay.image("ct_abdomen", scanned, indication=wording.FLANK_PAIN, addendum=addendum, addendum_hours=8)
    course.stay.write("course", wording.SCANNED_FOR_PAIN, under="routine")
    course.stay.skip("heparin_sc", "enoxaparin", start=scanned)
    return course.plan(indication="bleeding" if bleeds else "none")


@twins(
    "Whether an addendum withdraws the bleeding that excuses a unit whose low count was void.",
    hazards=("addendum", "void_result", "no_key_word", "billing_code"),
    bleeding_stands="yes",
    bleeding_withdrawn=("no", "void_result"),
)
def withdrawn_bleed(patient: Patient, variant: str) -> Plan:
    course = Course(patient, patient.choose("pneumonia", "urosepsis"), cause="iron_deficiency")
    stay, stands = course.stay, variant == "bleeding_stands"
    course.transfuse_when_low(2)
    drawn, real = course.morning(4), course.near(course.limit, 0.6, 0.9)
    earlier, start = stay.routine_draws(drawn - 16 * HOUR, drawn - 2 * HOUR)[-1], course.start_after(drawn)
    earlier = max(earlier, drawn - 10 * HOUR)
    stay.lab("hemoglobin", earlier, real)
    course.no_counts(earlier, drawn)
    stay.lab("hemoglobin", drawn, course.near(course.limit, -0.4, -0.2), spurious=True, doubt="diluted")
    course.recheck(drawn, course.unit(start, real), real)
    course.say(wording.BLEEDING)
    stay.prescribe("pantoprazole_iv", drawn, drawn + 60 * HOUR)
    stay.skip("heparin_sc", "enoxaparin", start=drawn)
    stay.addendum(wording.BLEEDING_STANDS if stands else wording.BLEEDING_WITHDRAWN, days=patient.between(5, 12))
    return course.plan(indication="bleeding" if stands else "none")


@twins(
    "Whether a blood gas above the limit was drawn just before one of twelve units, or just after it began.",
    hazards=("one_of_many", "unlinked_row", "lookalike_item", "draw_vs_result"),
    gas_after_the_start="yes",
    gas_before_the_start=("no", "wrong_anchor"),
)
def twelve_units(patient: Patient, variant: str) -> Plan:
    course = Course(patient, "pneumonia", icu_days=12, cause="lymphoma")
    course.say(wording.MARROW_FAILURE)
    chosen, other = patient.choose((6, 3), (8, 5), (9, 2))
    starts = {}
    for day in (2, 3, 5, 6, 8, 9, 11):
        units = 1 if day in (chosen, other) else 2
        starts[day] = course.transfuse(day, course.near(course.limit, -0.3 * units, -0.2), units=units)
    minutes, value = patient.between(12, 25), course.near(course.limit, 0.1, 0.2)
    gases = {
        starts[chosen] + (-minutes if variant == "gas_before_the_start" else minutes) * MINUTE: value,
        starts[other] + 45 * MINUTE: course.near(course.limit, 0.1, 0.3),
    }
    for time, level in gases.items():
        for key, result in {"hemoglobin_gas": level, "ph": 7.41, "pco2": 38, "po2": 84}.items():
            course.stay.lab(key, time, result, spurious=True, alone=True, attached=False, reported=time + 30 * MINUTE)
    if variant == "gas_before_the_start":
        course.pre[starts[chosen]] = value
    return course.plan()


@twins(
    "Whether the arterial line, which the cuff did not match, read low just before the second unit or earlier.",
    hazards=("lookalike_item", "window_edge", "conflicting_sources", "negated_mention"),
    line_low_in_time=("yes", "outside_window"),
    line_low_too_early="no",
)
def arterial_line(patient: Patient, variant: str) -> Plan:
    course, settings = Course(patient, "urosepsis"), patient.settings
    stay, low, in_time = course.stay, settings.low_pressure, variant == "line_low_in_time"
    first = course.transfuse(2, course.near(course.limit, 0.2, 0.4))
    second = course.transfuse(4, course.near(course.limit, 0.3, 0.7))
    # The drip that excuses the first unit began long before it, under a name of its own.
    stay.infuse(
        "phenylephrine_premixed", first - 14 * HOUR, round(patient.weight * 0.39, 1), 13 * 60, rate=(0.5, "mcg/kg/min")
    )
    opens, hour = second - settings.unstable_hours * HOUR, second.replace(minute=0)
    stay.trend("sbp", (first - 15 * HOUR, low + 6), (first + 9 * HOUR, low + 18), (opens, low + 8))
    stay.keep("sbp", low + 4)
    placed = (first - 15 * HOUR).replace(minute=0)
    times = [placed + number * HOUR for number in range((hour - placed) // HOUR + 8)]
    stay.chart("arterial_line", placed, minutes=len(times) * 60)
    dip = next(time for time in times if time > opens + 5 * MINUTE) - (0 if in_time else 2) * HOUR
    for time in times:
        usual = patient.between(4, 13) + 6 * (first < time < opens - 6 * HOUR)
        pressure = low + (-3 if time in (dip, placed) else usual)
        stay.chart("arterial_sbp", time, pressure)
        stay.chart("arterial_map", time, round(pressure * 0.72))
    stay.skip(*ANTIHYPERTENSIVES)
    stay.write("course", wording.PRESSURE, title=["Hypotension", "Hemodynamics"])
    return course.plan(unstable={first: True, second: in_time})


@twins(
    "Whether a boarder left the Coronary Care Unit just after a unit was started, or just before.",
    hazards=("amendment", "window_edge", "order_vs_done", "negated_mention"),
    started_in_coronary_care=("yes", "wrong_group"),
    started_after_the_move="no",
)
def boarder(patient: Patient, variant: str) -> Plan:
    course, is_there = Course(patient, in_icu=False), variant == "started_in_coronary_care"
    stay, second = course.stay, course.start_after(course.morning(4))
    moved = second + (1 if is_there else -1) * patient.between(14, 22) * MINUTE
    stay.icu(stay.start, moved, "Coronary Care Unit (CCU)")
    stay.icu(moved, course.icu_end, "Medical Intensive Care Unit (MICU)")
    first = course.transfuse(2, course.near(course.limit, 0.1, 0.4))
    course.transfuse(4, course.near(patient.settings.higher_limit, 0, 0.2), start=second)
    return course.plan(in_coronary_care={first: True, second: is_there})


@twins(
    "Whether the only recent count before one of six units stands, or is void.",
    hazards=("one_of_many", "void_result", "silent_gap", "order_vs_done"),
    only_count_stands="yes",
    only_count_void=("lack_of_data", "void_result"),
)
def doubted_count(patient: Patient, variant: str) -> Plan:
    course, stands = Course(patient, "pneumonia", icu_days=9, cause="lymphoma"), variant == "only_count_stands"
    course.say(wording.MARROW_FAILURE)
    course.transfuse(2, course.near(course.limit, -0.7, -0.4), units=2)
    course.transfuse_when_low(3, 7, 8)
    drawn, value = course.morning(5), course.near(course.limit, -0.4, -0.1)
    start = course.start_after(drawn)
    course.no_counts(start - (patient.settings.count_hours + 1) * HOUR, drawn)
    course.stay.lab("hemoglobin", drawn, value, doubt="cleared" if stands else "mislabeled")
    course.recheck(drawn, course.unit(start, value if stands else None), value)
    return course.plan()


@twins(
    "Whether the blood after hip surgery was given in the ICU, or all in the operating and recovery rooms.",
    hazards=("lookalike_item", "order_vs_done", "silent_gap", "billing_code"),
    given_in_the_icu="yes",
    given_before_the_icu=("lack_of_data", "order_as_administration"),
)
def recovery_room(patient: Patient, variant: str) -> Plan:
    course = Course(patient, "hip_fracture", icu_days=4)
    stay, value = course.stay, course.near(patient.settings.higher_limit, -0.3, -0.1)
    arrived = stay.at(hours=22)
    stay.transfer("PACU", stay.at(hours=18), arrived)
    stay.infuse("theatre_red_cells", arrived + 10 * MINUTE, 350, 1)
    drawn, start = arrived - 150 * MINUTE, arrived + patient.between(20, 40) * MINUTE
    stay.lab("hemoglobin", drawn, value)
    course.recheck(drawn, start + 2 * HOUR, value)
    if variant == "given_in_the_icu":
        course.unit(start, value)
        return course.plan(patient_group="orthopedic_surgery")
    stay.order("Blood Bank", "Red Cell Product Order", drawn + 50 * MINUTE)
    stay.infuse("recovery_red_cells", start, 350, 1)
    return course.plan()


@twins(
    "Whether there is a summary against which to check a code for blood loss.",
    hazards=("billing_code", "silent_gap", "one_of_many", "order_vs_done"),
    blood_loss_only_coded=("no", "billing_code"),
    no_summary=("lack_of_data", "billing_code"),
)
def coded_blood_loss(patient: Patient, variant: str) -> Plan:
    course = Course(patient, "pneumonia", icu_days=8, cause="lymphoma")
    course.say(wording.MARROW_FAILURE)
    course.transfuse_when_low(2, 3, 7)
    course.transfuse(5, round(course.limit, 1))
    if variant == "no_summary":
        course.stay.omit("discharge_notes", "discharge_detail")
    return course.plan(summary_present=variant != "no_summary")


@twins(
    "Whether the plasma that completes the volume for dilution began before the low count, or after it.",
    hazards=("calculation", "lookalike_item", "window_edge", "one_of_many"),
    plasma_after_the_count="yes",
    plasma_before_the_count="medically_ambiguous",
)
def plasma_and_fluids(patient: Patient, variant: str) -> Plan:
    course, is_before = Course(patient, "cholangitis", icu_days=7), variant == "plasma_before_the_count"
    stay, drawn = course.stay, course.morning(4)
    course.transfuse_when_low(2, 6)
    start = course.transfuse(4, course.near(course.limit, -0.4, -0.1))
    rest = patient.settings.dilution_ml - 2000
    crystalloid = [("ringers", 1000, 0.92), ("saline", 500, 0.7), ("ringers", rest, 0.5), ("albumin_5", 500, 0.35)]
    course.infuse_before(drawn, *crystalloid, ("plasma", 290, 0.25), ("plasma", 275, 0.08 if is_before else -0.08))
    stay.lab("inr", drawn - 9 * HOUR, 2.1)
    stay.lab("inr", drawn + 5 * HOUR, 1.4)
    stay.skip("heparin_sc", start=drawn - 9 * HOUR, end=drawn + 30 * HOUR)
    stay.write("course", wording.PLASMA, under="routine")
    return course.plan(diluted={start: is_before})


@twins(
    "Whether a diluted count after bypass surgery was at the limit for such surgery, or just below it.",
    hazards=("calculation", "window_edge", "billing_code", "lookalike_item"),
    diluted_at_cardiac_limit=("no", "wrong_group"),
    diluted_below_cardiac_limit="medically_ambiguous",
)
def after_bypass(patient: Patient, variant: str) -> Plan:
    course = Course(patient, "cabg", icu_days=3)
    stay, limit = course.stay, patient.settings.cardiac_limit
    stay.infuse("theatre_red_cells", stay.at(hours=6.2), 350, 1)
    start = course.transfuse(1, round(limit - 0.1 * (variant == "diluted_below_cardiac_limit"), 1))
    rest = patient.settings.dilution_ml - 2000
    bags = [("ringers", 1000, 0.95), ("ringers", 500, 0.7), ("saline", 500, 0.5), ("ringers", rest, 0.2)]
    course.infuse_before(course.morning(1), *bags)
    stay.skip(*ANTIHYPERTENSIVES, end=start + timedelta(days=1))
    stay.write("course", wording.FLUIDS, under="routine")
    return course.plan(patient_group="cardiac_surgery", diluted={start: True})
