"""Charts with years of creatinine results, and what the notes add to them."""

from datetime import timedelta

from pytest_clinicare import Patient, Plan, twins

from . import wording
from .chart_years import LARGE, Years


def with_level(text: str, level: float) -> str:
    return text.replace("LEVEL", f"{level:.2f}")


def fall_within_g3b(patient: Patient) -> Years:
    """Return a large chart with a lasting fall that crosses no category."""
    patient.describe(sex="M", age=patient.between(66, 76))
    patient.has("ckd3")
    years, at = Years(patient, LARGE), int(patient.between(8, 10))
    years.settle([years.level(44)] * at + [years.level(32, number) for number in range(at, LARGE)], injured=[at])
    return years


@twins(
    "Whether a tumor was taken out with the whole kidney, or treated in place, just before creatinine stepped up.",
    hazards=("distant_note", "no_key_word", "passing_mention", "unlinked_row"),
    large=True,
    tumor_treated_in_place="yes",
    kidney_taken_out=("no", "negated_mention"),
)
def lost_kidney(patient: Patient, variant: str) -> Plan:
    years, at, is_removed = Years(patient, LARGE), int(patient.between(9, 14)), variant == "kidney_taken_out"
    years.settle(years.step(years.level(74), years.level(50, at), at), injured=[4, 18])
    text = wording.KIDNEY_REMOVED if is_removed else wording.KIDNEY_KEPT
    years.stays[at].write("course", text, under="tape_dermatitis")
    return years.plan(kidney_removed=is_removed)


@twins(
    "Whether one summary passes on a specialist's view that the disease is worsening, or that it is not.",
    hazards=("distant_note", "no_key_word", "passing_mention", "calculation"),
    large=True,
    progression_charted="yes",
    progression_denied=("no", "negated_mention"),
)
def within_category(patient: Patient, variant: str) -> Plan:
    years, is_charted = fall_within_g3b(patient), variant == "progression_charted"
    text = wording.PROGRESSED if is_charted else wording.NOT_PROGRESSED
    years.stays[int(patient.between(12, 18))].write("course", text, under="routine")
    return years.plan(progression_charted=is_charted)


@twins(
    "Whether one summary confirms or withdraws the progression that later summaries go on listing.",
    hazards=("copied_forward", "passing_mention", "distant_note", "no_key_word"),
    large=True,
    listed_progression_confirmed="yes",
    listed_progression_withdrawn=("no", "negated_mention"),
)
def listed_progression(patient: Patient, variant: str) -> Plan:
    years, stands = fall_within_g3b(patient), variant == "listed_progression_confirmed"
    entry, first = patient.wording(wording.LISTED_PROGRESSION), int(patient.between(14, 16))
    for stay in years.stays[first:]:
        stay.write("pmh", entry)
    text = wording.PROGRESSION_CONFIRMED if stands else wording.PROGRESSION_RETRACTED
    years.stays[first + int(patient.between(2, 4))].write("course", text, under="routine")
    return years.plan(progression_charted=stands)


@twins(
    "Whether an old summary shows temporary dialysis, so that the shorter interval holds.",
    hazards=("amendment", "distant_note", "no_key_word", "passing_mention", "window_edge"),
    large=True,
    once_on_the_machine="yes",
    spared_the_machine=("lack_of_data", "negated_mention"),
)
def survivor(patient: Patient, variant: str) -> Plan:
    gap, had = patient.settings.lasting_days + patient.between(10, 40), variant == "once_on_the_machine"
    years = Years(patient, LARGE, era="after", last_gap=gap)
    years.settle(years.step(years.level(74), years.level(44, -1), LARGE - 2), injured=[6, LARGE - 2])
    text = wording.ON_THE_MACHINE if had else wording.SPARED_THE_MACHINE
    years.stays[int(patient.between(3, 15))].write("course", text, under="tape_dermatitis")
    return years.plan(temporary_dialysis=had)


@twins(
    "Whether a CT report shows wasted muscle, or only thin fat, in a patient whose creatinine crept up.",
    hazards=("distant_note", "no_key_word", "passing_mention", "calculation"),
    large=True,
    creep_with_muscle_kept="no",
    creep_with_muscle_lost=("medically_ambiguous", "creatinine_only"),
)
def creeping_creatinine(patient: Patient, variant: str) -> Plan:
    patient.describe(sex="M", age=patient.between(78, 86), weight=patient.between(56, 62))
    patient.has("ckd3")
    years, is_lost = Years(patient, LARGE), variant == "creep_with_muscle_lost"
    years.settle(years.step(1.4, 1.5, int(patient.between(10, 15))), injured=[7])
    late = years.stays[15:21]
    stay = next((each for each in late if each.problem == "gastroenteritis"), late[2])
    findings = {"bones": wording.MUSCLE_LOST if is_lost else wording.MUSCLE_KEPT}
    stay.image("ct_abdomen_plain", stay.at(hours=14), indication=wording.SCAN_INDICATION, findings=findings)
    return years.plan(muscle_loss=is_lost)


@twins(
    "Whether an addendum bears out the last of three rising cystatin C results, or corrects it.",
    hazards=("addendum", "no_key_word", "passing_mention", "distant_note"),
    cystatin_confirmed=("yes", "creatinine_only"),
    cystatin_corrected="no",
)
def corrected_cystatin(patient: Patient, variant: str) -> Plan:
    years, first = Years(patient), patient.between(1.02, 1.2, 2)
    years.settle([years.level(70)] * 6, injured=[2])
    limit = first * (1 + patient.settings.cystatin_percent / 100)
    second, third = (round(limit + patient.between(0.03, 0.16, 2), 2) for _ in range(2))
    final = round(third + 0.02 if variant == "cystatin_confirmed" else limit - 0.09, 2)
    stays = years.stays
    stays[0].write("results", with_level(wording.CYSTATIN, first))
    stays[3].write("course", with_level(wording.CYSTATIN_IN_PASSING, second), under="routine")
    stays[4].write("results", with_level(wording.CYSTATIN, third))
    stays[4].addendum(with_level(wording.CYSTATIN_FINAL, final), days=patient.between(6, 12))
    return years.plan(cystatin_c={stays[0].hadm_id: first, stays[3].hadm_id: second, stays[4].hadm_id: final})


@twins(
    "Whether a third cystatin C came back in an addendum, where CKD is billed and creatinine looks bland.",
    hazards=("addendum", "no_key_word", "billing_code", "distant_note"),
    cystatin_bears_out_code=("yes", "creatinine_only"),
    code_against_bland_results=("medically_ambiguous", "creatinine_only"),
)
def bland_results(patient: Patient, variant: str) -> Plan:
    patient.describe(sex="M", age=patient.between(62, 72))
    years, first = Years(patient), patient.between(1.1, 1.25, 2)
    years.settle(years.step(1.0, 1.1, 3))
    second = round(first * (1 + patient.settings.cystatin_percent / 100) + patient.between(0.04, 0.1, 2), 2)
    years.stays[2].code("ckd3")
    years.stays[0].write("results", with_level(wording.CYSTATIN, first))
    years.stays[2].write("results", with_level(wording.CYSTATIN, second))
    has_third = variant == "cystatin_bears_out_code"
    text = with_level(wording.CYSTATIN_FINAL, second + 0.07) if has_third else wording.CYSTATIN_LOST
    years.stays[4].addendum(text, days=patient.between(6, 12))
    return years.plan(ckd_billed=True)


@twins(
    "Whether an addendum shows that home dialysis began or was put off, with a level eGFR in G5.",
    hazards=("addendum", "no_key_word", "copied_forward"),
    dialysis_begun=("yes", "negated_mention"),
    dialysis_put_off="no",
)
def dialysis(patient: Patient, variant: str) -> Plan:
    patient.has("ckd5")
    years, is_begun = Years(patient), variant == "dialysis_begun"
    years.settle([years.level(12, number) for number in range(6)])
    entry = patient.wording(wording.CATHETER)
    for stay in years.stays[4:]:
        stay.write("pmh", entry)
    text = wording.EXCHANGES_BEGUN if is_begun else wording.EXCHANGES_PUT_OFF
    years.stays[-1].addendum(text, days=patient.between(24, 35))
    return years.plan(kidney_replacement="begun" if is_begun else "none")


@twins(
    "Whether a fall that only the clinic saw, after the last admission, had recovered by the last draw.",
    hazards=("unlinked_row", "lookalike_item", "calculation"),
    fall_in_clinic=("yes", "admissions_only"),
    recovered_in_clinic="no",
)
def after_the_last_admission(patient: Patient, variant: str) -> Plan:
    years = Years(patient)
    well, low, span = years.level(75), years.level(46, -1), patient.settings.lasting_days
    years.settle([well] * 6, injured=[3])
    for days in (45, 45 + span // 2, 52 + span):
        patient.clinic(years.after(-1, days), creatinine=round(low + 0.1 * (days % 2), 1))
    last, level = years.after(-1, span + patient.between(110, 150)), low if variant == "fall_in_clinic" else well
    patient.clinic(last, routine_labs=False, creatinine_gas=level)
    return years.plan(clinic_creatinine={last.date(): level})


@twins(
    "Whether one whole-blood result in clinic breaks a run of low baselines.",
    hazards=("unlinked_row", "lookalike_item", "one_of_many", "amendment"),
    run_unbroken="yes",
    run_broken_in_clinic=("lack_of_data", "admissions_only"),
)
def broken_run(patient: Patient, variant: str) -> Plan:
    years = Years(patient, 7, era="after", last_gap=patient.settings.revised_days + patient.between(10, 30))
    well = years.level(70)
    low = years.just_low(well, 4)
    years.settle(years.step(well, round(low + 0.1, 1), 4))
    for days in (20, 75):
        patient.clinic(years.after(-2, days), creatinine=low)
    time = (years.stays[-1].start - timedelta(days=patient.between(30, 50))).replace(hour=11)
    level = low if variant == "run_unbroken" else round(low - 0.2, 1)
    patient.clinic(time, routine_labs=False, creatinine_gas=level)
    return years.plan(clinic_creatinine={time.date(): level})


@twins(
    "Whether the one better result of the last admission stands, or is void.",
    hazards=("void_result", "one_of_many", "calculation"),
    better_result_void=("yes", "void_result"),
    better_result_stands="no",
)
def doubted_result(patient: Patient, variant: str) -> Plan:
    years, stands = Years(patient), variant == "better_result_stands"
    well = years.level(68)
    low = years.just_low(well, 3)
    years.settle(years.step(well, low, 3), injured=[3])
    stay, better = years.stays[-1], round(low - 0.2, 1)
    time = stay.routine_draws(stay.start)[-4]
    stay.lab("creatinine", time, better, spurious=True, doubt="cleared" if stands else "diluted")
    years.baselines[stay.hadm_id] = better if stands else low
    return years.plan()


@twins(
    "Whether a whole-blood result in the ED, with no admission number, gives the first admission a better baseline.",
    hazards=("unlinked_row", "lookalike_item", "calculation"),
    better_on_arrival=("yes", "acute_peak"),
    same_on_arrival="no",
)
def first_result(patient: Patient, variant: str) -> Plan:
    years = Years(patient)
    well, stay = years.level(68), years.stays[0]
    low = years.just_low(well, 0)
    years.settle([low] * 6, injured=[4])
    level = well if variant == "better_on_arrival" else low
    stay.skip("creatinine", end=stay.at(hours=8))
    stay.lab("creatinine_gas", stay.arrival + timedelta(minutes=15), level, alone=True, attached=False, spurious=True)
    years.baselines[stay.hadm_id] = level
    return years.plan()


@twins(
    "Whether a lasting fall crossed into G3a, at the age that the patient had reached by then.",
    hazards=("calculation", "window_edge"),
    crossed_into_g3a="yes",
    stayed_in_g2=("no", "creatinine_only"),
)
def category_edge(patient: Patient, variant: str) -> Plan:
    patient.describe(sex="M", age=70)
    years, has_crossed = Years(patient), variant == "crossed_into_g3a"
    years.settle([1.0, 1.0, 1.1, 1.3, 1.3, 1.3 if has_crossed else 1.2], injured=[3])
    return years.plan(baseline_egfr={years.stays[-1].hadm_id: 59 if has_crossed else 65})


@twins(
    "Whether the last, raised result was drawn during an ED visit, or in clinic after it.",
    hazards=("unlinked_row", "other_encounter", "silent_gap"),
    raised_in_the_ed="no",
    raised_in_clinic=("lack_of_data", "admissions_only"),
)
def last_result(patient: Patient, variant: str) -> Plan:
    years = Years(patient)
    well = years.level(72)
    years.settle([well] * 6, injured=[2])
    patient.clinic(years.after(-1, 21), creatinine=well)
    visit = years.after(-1, patient.between(70, 120))
    years.ed_visit(visit)
    drawn = visit + timedelta(days=0 if variant == "raised_in_the_ed" else 2, minutes=50)
    patient.clinic(drawn, creatinine=years.level(48, -1))
    return years.plan()


@twins(
    "Whether the only other admission with results had two that stand, or one.",
    hazards=("void_result", "silent_gap", "unlinked_row"),
    two_baselines="no",
    one_baseline=("lack_of_data", "thin_data"),
)
def sparse_results(patient: Patient, variant: str) -> Plan:
    years, stands = Years(patient, 3, is_last_brief=True), variant == "two_baselines"
    level, (_, unmeasured, brief) = years.level(66), years.stays
    years.settle([level])
    unmeasured.omit("labevents")
    brief.skip("creatinine")
    brief.lab("creatinine", brief.routine_draws()[0], round(level + 0.1, 1))
    brief.lab("creatinine", brief.routine_draws()[-1], level, doubt="cleared" if stands else "mislabeled")
    years.baselines |= {unmeasured.hadm_id: None, brief.hadm_id: level if stands else None}
    return years.plan()
