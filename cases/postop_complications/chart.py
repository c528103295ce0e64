"""Charts with one colectomy, and the complication or ordinary setback that followed it."""

from pytest_clinicare import Patient, Plan, twins

from . import wording
from .chart_recovery import CHEMISTRY, Recovery


@twins(
    "Whether the summary of a readmission for something else shows pus from the incision, or serum.",
    hazards=("distant_note", "passing_mention", "no_key_word", "negated_mention"),
    large=True,
    pus_at_readmission=("yes", "billing_code"),
    serum_at_readmission="no",
)
def wound(patient: Patient, variant: str) -> Plan:
    recovery, is_pus = Recovery(patient, "right_colon_cancer"), variant == "pus_at_readmission"
    recovery.stay.write("course", wording.SMOOTH)
    later = recovery.readmit("dehydration", patient.between(15, 21))
    later.write("course", wording.PUS if is_pus else wording.SERUM, under="routine")
    return recovery.plan(site_infection="present" if is_pus else "none", readmitted=True)


@twins(
    "Whether an admission for pneumonia began just inside the period of surveillance, or after it.",
    hazards=("other_encounter", "window_edge", "negated_mention", "lookalike_item"),
    large=True,
    pneumonia_within_the_period=("yes", "outside_window"),
    pneumonia_after_the_period="no",
)
def late_pneumonia(patient: Patient, variant: str) -> Plan:
    recovery, is_within = Recovery(patient), variant == "pneumonia_within_the_period"
    recovery.stay.write("course", wording.SMOOTH)
    later = recovery.readmit("pneumonia", patient.settings.window_days + (-1 if is_within else 2))
    later.write("hpi", wording.COUGH, replace=True)
    return recovery.plan(respiratory="present" if is_within else "none", readmitted=is_within)


@twins(
    "Whether the addendum to an abdominal CT finds a clot at the lung base, or an artifact.",
    hazards=("addendum", "no_key_word", "copied_forward", "billing_code"),
    overread_finds_a_clot="yes",
    overread_finds_an_artifact=("no", "presenting_illness"),
)
def lung_base(patient: Patient, variant: str) -> Plan:
    recovery, is_clot = Recovery(patient, "perforation"), variant == "overread_finds_a_clot"
    recovery.stay.code("peritonitis")
    recovery.says(f"{wording.BELLY_PAIN} {wording.LEFT_ALONE}")
    recovery.scan(
        wording.BLAND_REPORT,
        "Trace free air and a little simple fluid.",
        addendum=wording.CLOT_AT_THE_BASE if is_clot else wording.BLUR_AT_THE_BASE,
        addendum_hours=patient.between(170, 220),
    )
    return recovery.plan(thromboembolism="present" if is_clot else "none")


@twins(
    "Whether an old summary shows that the arrhythmia which the surgeons called new had happened before.",
    hazards=("distant_note", "no_key_word", "passing_mention", "order_vs_done"),
    large=True,
    first_arrhythmia="yes",
    arrhythmia_not_new=("no", "negated_mention"),
)
def old_rhythm(patient: Patient, variant: str) -> Plan:
    recovery, is_new = Recovery(patient), variant == "first_arrhythmia"
    old = recovery.history[int(patient.between(5, 15))]
    old.write("hpi", wording.ONLY_JITTERS if is_new else wording.SHOCKED, in_passing=True)
    recovery.fibrillates(given=True)
    return recovery.plan(arrhythmia="present" if is_new else "none", earlier_arrhythmia=not is_new)


@twins(
    "Whether the second of two units of red cells went in, or was stopped at once.",
    hazards=("route_or_dose", "lookalike_item", "calculation", "order_vs_done", "billing_code"),
    both_units_given="yes",
    second_unit_stopped=("no", "order_as_administration"),
)
def bleed(patient: Patient, variant: str) -> Plan:
    patient.usual(hemoglobin=11.4)
    recovery, is_enough = Recovery(patient, icu=True), variant == "both_units_given"
    stay, little = recovery.stay, patient.between(25, 60)
    stay.trend("hemoglobin", (recovery.began, 11.4), (recovery.on(1, 19), 9.1), (stay.end, 9.6))
    stay.lab("hemoglobin", recovery.on(1, 11), patient.between(7.4, 7.8, 1))
    stay.infuse("theatre_red_cells", recovery.at(4.3), 350, 1)
    stay.order("Blood Bank", "Red Cell Product Order", recovery.on(1, 12))
    stay.infuse("red_cells", recovery.on(1, 13), 350, 90)
    if is_enough:
        stay.infuse("red_cells", recovery.on(1, 15), 350, 90)
    else:
        stay.infuse("red_cells", recovery.on(1, 15), little, 12, status="Stopped")
    stay.code("hemorrhage")
    recovery.says(wording.BLEED)
    return recovery.plan(bleeding="present" if is_enough else "none")


@twins(
    "Whether one creatinine, measured on whole blood, reached the rise that is injury.",
    hazards=("lookalike_item", "one_of_many", "window_edge", "negated_mention"),
    large=True,
    whole_blood_rise=("yes", "billing_code"),
    rise_below_threshold="no",
)
def kidney_threshold(patient: Patient, variant: str) -> Plan:
    rise = patient.settings.rise
    recovery = Recovery(patient, icu=True, drift=rise - 0.1)
    peak = round(recovery.level + rise - 0.1 * (variant == "rise_below_threshold"), 1)
    time = recovery.at(patient.settings.early_hours - patient.between(1, 9, 1))
    recovery.stay.lab("creatinine_gas", time, peak)
    recovery.stay.write("course", wording.SMOOTH)
    return recovery.plan(peak_creatinine=peak)


@twins(
    "Whether the last creatinine before the operation is void, which leaves a lower baseline.",
    hazards=("void_result", "calculation", "lookalike_item", "negated_mention"),
    higher_baseline_void=("yes", "void_result"),
    higher_baseline_stands="no",
)
def doubted_baseline(patient: Patient, variant: str) -> Plan:
    rise, is_void = patient.settings.rise, variant == "higher_baseline_void"
    recovery = Recovery(patient, drift=rise - 0.1)
    stay, higher = recovery.stay, round(recovery.level + 0.2, 1)
    stay.lab("creatinine", stay.routine_draws()[0], recovery.level)
    stay.skip(*CHEMISTRY, start=recovery.at(-0.6), end=recovery.began)
    stay.lab("creatinine", recovery.at(-0.4), higher, spurious=True, doubt="mislabeled" if is_void else "cleared")
    stay.lab("creatinine", recovery.second_morning(), round(recovery.level + rise, 1))
    stay.write("course", wording.SMOOTH)
    return recovery.plan(baseline_creatinine=recovery.level if is_void else higher)


@twins(
    "Whether an addendum shows that the laparoscopic operation was finished open, which allows the gut another day.",
    hazards=("amendment", "addendum", "no_key_word", "window_edge"),
    slow_gut_after_laparoscopy=("yes", "billing_code"),
    slow_gut_after_conversion="no",
)
def ileus(patient: Patient, variant: str) -> Plan:
    recovery = Recovery(patient, "sigmoid_cancer", flatus=patient.settings.revised_day)
    is_open = variant == "slow_gut_after_conversion"
    recovery.stay.addendum(wording.CONVERTED if is_open else wording.NOT_CONVERTED, days=patient.between(3, 8))
    return recovery.plan(ileus="none" if is_open else "present", open_operation=is_open)


@twins(
    "Whether the ICU's record of procedures shows that a night's hypoxemia needed ventilation by mask.",
    hazards=("several_records", "no_key_word", "negated_mention", "order_vs_done"),
    ventilated_by_mask=("yes", "ordinary_change"),
    atelectasis_only="no",
)
def breathing(patient: Patient, variant: str) -> Plan:
    recovery, by_mask = Recovery(patient, icu=True), variant == "ventilated_by_mask"
    stay = recovery.stay
    stay.vitals(recovery.on(2, 19.5), spo2=88, rr=27)
    stay.vitals(recovery.on(3, 6), spo2=95, rr=19)
    stay.image(
        "cxr_portable",
        recovery.on(2, 19.75),
        indication="Hypoxemia after colectomy",
        findings={"lungs": "Low volumes, with bands of opacity at both bases."},
        impression="Bibasilar atelectasis. No pneumonia.",
    )
    stay.chart("ekg", recovery.on(2, 20))
    stay.chart(
        "mask_ventilation" if by_mask else "arterial_line", recovery.on(2, 21), minutes=patient.between(380, 520)
    )
    recovery.says(wording.ATELECTASIS)
    return recovery.plan(respiratory="present" if by_mask else "none")


@twins(
    "Whether the scan behind a billed embolism has a report.",
    hazards=("billing_code", "silent_gap", "order_vs_done"),
    embolism_reported="yes",
    embolism_only_billed=("lack_of_data", "billing_code"),
)
def billed_embolism(patient: Patient, variant: str) -> Plan:
    recovery, reported = Recovery(patient), variant == "embolism_reported"
    stay, dose = recovery.stay, round(patient.weight, -1)
    stay.code("embolism")
    recovery.says(wording.BREATHLESS)
    stay.skip("heparin_sc")
    stay.prescribe("heparin_sc", recovery.at(9), recovery.on(4))
    stay.prescribe("enoxaparin", recovery.on(4, 17), dose=dose, frequency="Q12H")
    stay.write("discharge_medications", f"Enoxaparin Sodium {dose:g} mg SC Q12H")
    stay.image(
        "cta_chest",
        recovery.on(4),
        reported=reported,
        indication="Dyspnea after colectomy",
        findings={"pulmonary_arteries": "Filling defects in branches to the {side} lower lobe."},
        impression=wording.EMBOLISM,
    )
    if not reported:
        stay.image("abdomen_xray", recovery.on(1), indication="Check after colectomy", impression="No foreign body.")
    return recovery.plan(thromboembolism="present" if reported else "unverified")


@twins(
    "Whether the eMAR shows that a new arrhythmia had only tablets, or has no rows at all.",
    hazards=("silent_gap", "route_or_dose", "order_vs_done", "negated_mention"),
    arrhythmia_had_only_tablets=("no", "order_as_administration"),
    treatment_unrecorded=("lack_of_data", "order_as_administration"),
)
def unrecorded_treatment(patient: Patient, variant: str) -> Plan:
    recovery, has_emar = Recovery(patient), variant == "arrhythmia_had_only_tablets"
    recovery.fibrillates(given=False)
    recovery.stay.skip("metoprolol_tartrate")
    recovery.stay.prescribe("metoprolol_tartrate", recovery.on(2, 20.8), recovery.on(7), dose=25)
    if not has_emar:
        recovery.stay.omit("emar")
    return recovery.plan(arrhythmia="none" if has_emar else "unverified")


@twins(
    "Whether the only creatinine of the first days stands, or is void.",
    hazards=("void_result", "silent_gap", "lookalike_item", "window_edge"),
    kidneys_checked="no",
    only_check_void=("lack_of_data", "void_result"),
)
def missing_follow_up(patient: Patient, variant: str) -> Plan:
    recovery, stands = Recovery(patient), variant == "kidneys_checked"
    stay, value = recovery.stay, round(recovery.level - 0.1, 1)
    stay.skip(*CHEMISTRY, start=recovery.began, end=recovery.at(patient.settings.early_hours + 1))
    stay.lab("creatinine", recovery.second_morning(), value, spurious=True, doubt="cleared" if stands else "diluted")
    stay.write("course", wording.SMOOTH)
    return recovery.plan(peak_creatinine=value if stands else None)


@twins(
    "Whether a readmission within the period has a summary.",
    hazards=("silent_gap", "other_encounter", "negated_mention", "lookalike_item"),
    large=True,
    readmission_clear="no",
    readmission_unwritten="lack_of_data",
)
def missing_summary(patient: Patient, variant: str) -> Plan:
    recovery, is_filed = Recovery(patient), variant == "readmission_clear"
    recovery.stay.write("course", wording.SMOOTH)
    later = recovery.readmit("dehydration", patient.between(16, 22))
    if not is_filed:
        later.omit("discharge_notes")
    return recovery.plan(readmitted=True, summaries_on_file=is_filed)


@twins(
    "Whether the consultant, in an addendum, shares the diagnosis of pneumonia or opposes it.",
    hazards=("addendum", "conflicting_sources", "no_key_word"),
    pneumonia_diagnosed="yes",
    pneumonia_disputed="medically_ambiguous",
)
def opacity(patient: Patient, variant: str) -> Plan:
    recovery, is_agreed = Recovery(patient), variant == "pneumonia_diagnosed"
    stay, findings = recovery.stay, {"lungs": "Patchy opacity at the {side} base."}
    stay.image("cxr", recovery.on(3), indication="Fever", findings=findings, impression=wording.OPACITY)
    stay.prescribe("cefepime", recovery.on(3, 16), recovery.on(8, 9))
    recovery.says(wording.PNEUMONIA)
    stay.addendum(wording.LUNG_AGREED if is_agreed else wording.LUNG_DISPUTED, days=patient.between(3, 6))
    return recovery.plan(respiratory="present" if is_agreed else "disputed")


@twins(
    "Whether the surgeon came to share the radiologist's reading of contrast beside the staple line.",
    hazards=("conflicting_sources", "no_key_word", "billing_code"),
    leak_agreed="yes",
    leak_disputed="medically_ambiguous",
)
def pocket(patient: Patient, variant: str) -> Plan:
    recovery, is_agreed = Recovery(patient, "sigmoid_cancer"), variant == "leak_agreed"
    recovery.stay.code("digestive_complication")
    recovery.scan(
        wording.CONTRAST_OUTSIDE,
        "Contrast pools beside the anastomosis. Trace free air.",
        technique=wording.RECTAL_CONTRAST,
    )
    recovery.stay.prescribe("piperacillin_tazobactam", recovery.on(5, 14), recovery.on(8, 20))
    recovery.says(f"{wording.BELLY_PAIN} {wording.POCKET_AGREED if is_agreed else wording.POCKET_DISPUTED}")
    return recovery.plan(leak="present" if is_agreed else "disputed")
