"""The studies that align the start of a QT-prolonging drug in an admission with the ECGs around it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from ..definitions import discharge_notes, ecg, ecg_signal, echo, ehr, ehr_mistakes, xray, xray_mistakes
from ..definitions import known_by_then as known
from ..mistakes import Mistake
from ..outputs import Check, Column, Outputs, Table, column, timed
from ..programs import qtc_first_dose as program
from ..study import Study

_QT_DRUGS = "The QT drugs are amiodarone, azithromycin, haloperidol, levofloxacin, ondansetron and quetiapine."
_RULES = (
    "An index dose must belong to an admission. Doses at the same time are ordered by generic name, then by emar_id as "
    "text. Looking back takes in all of the patient's records, and an ECG or a dose 'before' or 'after' a time is "
    "strictly so. Otherwise, a window includes its ends. What is not found is missing."
)
_READABLE = "Only ECGs with a QTc and a rhythm that is not paced count."
_FRIDERICIA = f"{_READABLE} {ecg.ECG_INTERVALS} {ecg.ECG_QTC_FRIDERICIA} {ecg.ECG_RHYTHM}"
_BAZETT = f"{_READABLE} {ecg.ECG_INTERVALS} {ecg.ECG_QTC_BAZETT} {ecg.ECG_RHYTHM}"
_ECG_STEPS = f"{ecg.ECG_INTERVALS_STEPS} {ecg.ECG_RHYTHM_STEPS}"
_KNOWN_LABS = f"{ehr.LABS} {ehr.LAB_AVAILABLE} {ehr.LAB_TIES}"
_LVEF = f"{known.STUDY_LVEF} {echo.ECHO_TIES}"
_QTC = timed("qtc", "number")
_CHANGE = timed("qtc_change", "number", "after_qtc minus before_qtc")


def _ecgs(*values: Column, sides: Sequence[str] = ("before", "after")) -> list[Column]:
    own = (timed("study_id", "integer"), timed("ecg_time", "time"), *values)
    return [each.model_copy(update={"name": f"{side}_{each.name}"}) for side in sides for each in own]


def _signal(name: str, meaning: str) -> Column:
    return column(name, "number", meaning, tolerance=ecg_signal.ECG_SIGNAL_TOLERANCES[name])


def _study(
    align: Callable[[], Any],
    columns: Sequence[Column],
    *,
    question: str,
    protocol: Sequence[str],
    steps: Sequence[str],
    sources: str,
    mistakes: Sequence[Mistake],
    measure: str = "qtc_change",
    interprets_text: bool = False,
) -> Study:
    key = (column("emar_id", "text", "of the index dose"),)
    dose = (column("hadm_id", "integer"), column("drug", "text", "the generic name"), timed("dose_time", "time"))
    return Study(
        question=question,
        protocol=[*protocol, f"{known.ADMISSIONS} {known.GIVEN_DOSES}", f"{ecg.ECG_RECORDS} {_RULES}"],
        steps=[known.ADMISSIONS_STEPS, known.GIVEN_DOSES_STEPS, *steps],
        outputs=Outputs(
            tables=(
                Table(file="cohort.csv", row="index dose of the cohort", keys=key, columns=dose),
                Table(file="pairs.csv", row="row of cohort.csv", keys=key, columns=tuple(columns)),
            ),
            answer=(
                column("index_doses", "integer", "in the cohort"),
                column("patients", "integer", "in the cohort"),
                column("with_both_ecgs", "integer", "index doses with a before ECG and an after ECG"),
                column(f"mean_{measure}", "number"),
            ),
        ),
        design=program.Design(align, tuple(each.name for each in columns), measure),
        sources=["admissions", "emar", "prescriptions", *sources.split()],
        mistakes=mistakes,
        interprets_text=interprets_text,
    )


def _mistake(name: str, about: str, old: str, new: str, check: Check = "time") -> Mistake:
    return Mistake(name, about, check, old, new)


_WASHOUT_IN_ADMISSION = _mistake(
    "washout_within_admission",
    "It looks for earlier doses only in the index admission.",
    'isin(earlier["emar_id"])',
    'isin(earlier.loc[earlier["exposed"] >= earlier["arrival"], "emar_id"])',
    "cohort",
)
_BASELINE_ON_DRUG = _mistake(
    "baseline_on_drug",
    "It takes an ECG that was made soon after a dose as a baseline.",
    'ecgs[~ecgs["study_id"].isin(recent["study_id"])]',
    "ecgs",
)
_SWITCH_IGNORED = _mistake(
    "switch_ignored",
    "It goes on watching a course after another QT drug was given.",
    '["worn_off", "switched", "end"]',
    '["worn_off", "end"]',
)
_DOSES_AS_DRUGS = _mistake(
    "doses_counted_as_drugs",
    "It counts the doses before an ECG, and not the different drugs.",
    'active.drop_duplicates(["study_id", "exposure"])',
    "active",
)
_HOME_DRUG_MISSED = _mistake(
    "home_drug_missed",
    "It takes a patient who was last sent home on amiodarone for a new user.",
    'latest.loc[latest["is_listed"], "emar_id"]',
    "[]",
    "cohort",
)
_LATER_ECHO = _mistake(
    "later_echo_used", "It uses an LVEF from after the dose.", "(-YEAR_HOURS, 0))", "(-YEAR_HOURS, 7 * 24))"
)
_NEAREST_BASELINE = _mistake(
    "rates_not_matched",
    "It takes the ECGs nearest to the dose, whatever their rates.",
    '(pairs["rr_ms"] - pairs["rr_ms_after"]).abs()',
    "0",
)
_ORDER_AS_DOSE = _mistake(
    "order_time_as_dose",
    "It takes the time of the order for that of the first dose.",
    '    index["decided"] =',
    '    index["dose_time"] = index["order_time"].fillna(index["dose_time"])\n    index["decided"] =',
)
_RECOVERY_ON_DRUG = _mistake(
    "recovery_after_new_course",
    "It takes an ECG from a later course as the recovery ECG.",
    'later[~(later["ecg_time"] > later["next_start"])]',
    "later.copy()",
)
_CONTROLS_REUSED = _mistake(
    "controls_reused",
    "It matches one control with several treated admissions.",
    'free = free[free["hadm_id"] != matches[case.emar_id]]',
    "pass",
)

STUDIES = [
    _study(
        program.after_washout,
        [*_ecgs(_QTC), _CHANGE, timed("potassium", "number"), timed("magnesium", "number")],
        question="How does the QTc change after a first QT-prolonging dose, and which electrolytes were known?",
        protocol=[
            f"{_QT_DRUGS} The index dose is an admission's first dose of any of them. Leave it out if the patient had "
            "a dose of one in the 30 days before it. The before ECG is the last in the 7 days before the dose. The "
            "after ECG is the first from 1 to 72 hours after it, and by the end of the admission. Neither may have a "
            "quality warning.",
            "Give the potassium, not haemolysed, and the magnesium that the nurse could have seen when giving the "
            "dose: of each, the most recently drawn, if it was drawn at most 48 hours earlier.",
            f"{_FRIDERICIA} {ecg.ECG_QUALITY_WARNING}",
            f"{_KNOWN_LABS} {ehr.HEMOLYSIS}",
        ],
        steps=[
            "Take each admission's first dose, and then apply the washout by subject_id.",
            f"{_ECG_STEPS} {ecg.ECG_QUALITY_WARNING_STEPS}",
            f"{ehr.lab_steps('potassium', 'magnesium')} {ehr.LAB_AVAILABLE_STEPS} {ehr.HEMOLYSIS_STEPS}",
        ],
        sources="ecg_measurements labevents",
        mistakes=[
            _WASHOUT_IN_ADMISSION,
            known.UNREPORTED_LABS_USED,
            ehr_mistakes.ONLY_ADMINISTERED_COUNTED.failing("cohort"),
            ehr_mistakes.SCHEDULED_TIME_AS_DOSE,
            ecg.ECG_PLACEHOLDERS_KEPT,
        ],
    ),
    _study(
        program.peak_of_each_course,
        [
            timed("doses", "integer", "in the course"),
            timed("watch_end", "time"),
            timed("watched_ecgs", "integer", "ECGs that count, in the watch"),
            *_ecgs(_QTC),
            _CHANGE,
        ],
        question="How high does the QTc rise during each course of a QT-prolonging drug, until another is given?",
        protocol=[
            f"{_QT_DRUGS} A course is a patient's run of doses of one of them, with at most 36 hours from each to the "
            "next. The first dose of each course is an index dose. The course's watch starts after that dose, and ends "
            "at the earliest of: 24 hours after its last dose, the patient's first dose of a different QT drug after "
            "the index dose, and the end of the admission.",
            "The after ECG is the one in the watch with the highest QTc, and the earliest of equal ones. The before "
            "ECG is the last in the 365 days before the index dose for which the patient had no dose of a QT drug in "
            "the 72 hours before the ECG.",
            _BAZETT,
        ],
        steps=[
            "Sort by patient, drug and time, and start a course after each long gap. Then find each watch's end.",
            _ECG_STEPS,
            "Mark the ECGs that follow a recent dose, and pick each course's baseline among the others.",
        ],
        sources="ecg_measurements",
        mistakes=[
            _SWITCH_IGNORED,
            _BASELINE_ON_DRUG,
            ehr_mistakes.UNNAMED_DOSES_MISSED.failing("cohort"),
            ehr_mistakes.LOCAL_PRODUCTS_COUNTED,
            ecg.ECG_ONLY_29999_REMOVED,
        ],
    ),
    _study(
        program.second_drug_added,
        [
            timed("partner", "text", "its generic name"),
            *_ecgs(_QTC, timed("drugs", "integer", "different QT drugs that were active")),
            _CHANGE,
            timed("furosemide_doses", "integer", "in the 48 hours up to the index dose"),
            timed("potassium", "number"),
        ],
        question="What happens to the QTc when a second QT-prolonging drug is added to one that is still active?",
        protocol=[
            f"{_QT_DRUGS} One is active at a moment if the patient had a dose of it in the 48 hours before. The index "
            "dose is an admission's first dose of a QT drug that was not active, given while another was. Its partner "
            "is the active drug that was given most recently, and of several the first by name.",
            "The before ECG is the last in the 365 days before the dose at which at most one QT drug was active. The "
            "after ECG is the first in the 96 hours after the dose, and by the end of the admission. The potassium is "
            "the most recently drawn, at most 24 hours earlier and not haemolysed, that was known at the dose.",
            _FRIDERICIA,
            f"{_KNOWN_LABS} {ehr.HEMOLYSIS}",
        ],
        steps=[
            "Join each dose, and each ECG, to the patient's doses of the 48 hours before it.",
            _ECG_STEPS,
            f"{ehr.lab_steps('potassium')} {ehr.LAB_AVAILABLE_STEPS} {ehr.HEMOLYSIS_STEPS}",
        ],
        sources="ecg_measurements labevents",
        mistakes=[
            _DOSES_AS_DRUGS,
            ehr_mistakes.DOSES_NOT_GIVEN_COUNTED.failing("cohort"),
            ehr_mistakes.BRAND_NAMES_MISSED.failing("cohort"),
            ehr_mistakes.LABS_AVAILABLE_WHEN_DRAWN,
        ],
    ),
    _study(
        program.new_amiodarone,
        [
            *_ecgs(_QTC, timed("rhythm", "text")),
            _CHANGE,
            timed("lvef", "number", "the last in the 365 days up to the dose"),
        ],
        interprets_text=True,
        question="How do rhythm and QTc change in the first day of amiodarone, in patients who were not taking it?",
        protocol=[
            "The index dose is an admission's first dose of amiodarone. Leave it out if the patient had a dose of it "
            "in the 90 days before. Also leave it out if amiodarone is a discharge medication of the patient's latest "
            "admission that ended before this one's arrival and has a summary, whenever that or its addenda were "
            "filed. The before ECG is the last in the 30 days before the dose. Of the ECGs after the dose and by the "
            "end of the admission, the after ECG is the nearest to 24 hours after the dose, or the earlier of two.",
            f"{discharge_notes.DISCHARGE_SUMMARY} {discharge_notes.DISCHARGE_MEDICATIONS}",
            _FRIDERICIA,
            _LVEF,
        ],
        steps=[
            f"{discharge_notes.DISCHARGE_SUMMARY_STEPS} {discharge_notes.DISCHARGE_MEDICATIONS_STEPS}",
            _ECG_STEPS,
            known.STUDY_LVEF_STEPS,
        ],
        sources="ecg_measurements discharge echo_measurements",
        mistakes=[
            _HOME_DRUG_MISSED,
            _LATER_ECHO,
            ehr_mistakes.ONLY_ADMINISTERED_COUNTED.failing("cohort"),
            ecg.ECG_FIRST_LINE_ONLY.failing("time"),
        ],
    ),
    _study(
        program.risk_score_at_first_dose,
        [timed("score", "integer"), *_ecgs(_QTC), _CHANGE],
        measure="score",
        question="What is a bedside risk score at a first QT-prolonging dose, and does the QTc then lengthen?",
        protocol=[
            f"{_QT_DRUGS} The index dose is an admission's first of any. The before ECG is the last in the 30 days "
            "before it. Of the ECGs in the 96 hours after it and by the admission's end, the after ECG is the first "
            "with a QTc of at least 500, or at least 30 above the before ECG's; failing that, the last.",
            "The score uses only what was known at the dose, and an unknown adds nothing. Add 1 each for age 68 or "
            "more, female sex, and a furosemide dose in the last 24 hours. Add 2 each if the most recently drawn "
            "potassium of the last 48 hours is at most 3.5, if the before QTc is at least 450, and if any troponin T "
            "of the last 72 hours is at least 0.1. Add 3 if the latest LVEF of the last 365 days is under 40. An "
            "echocardiogram is known at once.",
            _BAZETT,
            f"{_KNOWN_LABS} {ehr.AGE} {_LVEF}",
        ],
        steps=[
            _ECG_STEPS,
            f"{ehr.lab_steps('potassium', 'troponin')} {ehr.LAB_AVAILABLE_STEPS} {ehr.AGE_STEPS}",
            known.STUDY_LVEF_STEPS,
        ],
        sources="ecg_measurements labevents patients echo_measurements",
        mistakes=[
            known.UNREPORTED_LABS_USED,
            _LATER_ECHO,
            ehr_mistakes.ANCHOR_AGE_AS_AGE,
            ehr_mistakes.DOSES_JOINED_BY_HADM_ID.failing("cohort"),
        ],
    ),
    _study(
        program.antibiotic_at_matched_rates,
        [
            *_ecgs(_QTC),
            _CHANGE,
            timed("note_id", "text", "of the chest X-ray's report"),
            timed("consolidation", "text", "its status, or `no_report`"),
        ],
        interprets_text=True,
        question="How does the QTc change at like rates after a respiratory antibiotic, and what had the film shown?",
        protocol=[
            "The index dose is an admission's first of azithromycin or levofloxacin. A before ECG lies in the 365 days "
            "before it, with no dose of either drug in the 7 days before that ECG. An after ECG lies in the 96 hours "
            "after the dose, and by the admission's end. Of the pairs with the same rhythm, take the one whose RR "
            "intervals differ least; then the latest before ECG; then the earliest after ECG. With no pair, both are "
            "missing.",
            "Of the chest X-rays in the 72 hours up to the dose whose radiology report could be read at the dose, take "
            f"the latest. Give the status of consolidation as a reader would then have found it. {known.REPORT_TIES}",
            _FRIDERICIA,
            f"{xray.XRAY_RADIOLOGY_NOTE} {xray.XRAY_REPORT_FINDING}",
        ],
        steps=[
            f"{_ECG_STEPS} Form all pairs of each dose, and sort them.",
            xray.XRAY_RADIOLOGY_NOTE_STEPS,
            "Join the report's wrapped lines, drop what comes before FINDINGS or IMPRESSION, and classify each "
            "clause that names or refers to the finding. Apply an addendum only if its storetime is by the dose.",
        ],
        sources="ecg_measurements radiology radiology_detail",
        mistakes=[
            _NEAREST_BASELINE,
            known.UNFILED_REPORT_READ,
            ehr_mistakes.LOCAL_PRODUCTS_COUNTED,
            xray_mistakes.XRAY_HEDGE_IGNORED.failing("time"),
        ],
    ),
    _study(
        program.waveform_qt_around_order,
        [
            timed("order_time", "time"),
            timed("delay_hours", "number", "dose_time minus order_time"),
            *_ecgs(_signal("signal_qt_ms", "QT on the waveform"), _signal("signal_rate", "ventricular rate")),
        ],
        measure="delay_hours",
        question="What is the waveform's QT before a first QT-prolonging drug is ordered, and after it is given?",
        protocol=[
            f"{_QT_DRUGS} A patient has at most one index dose: the first of any that belongs to an admission. "
            "Its order is the admission's earliest order of that drug. "
            "Only ECGs that are fit for measuring QT count. The before ECG is the last "
            "in the 365 days before the order, or before the dose if that is earlier or has no order. The after ECG is "
            f"the first in the 96 hours after the dose, and by the admission's end. {ehr.ORDERS}",
            f"{ecg.ECG_INTERVALS} {ecg.ECG_RHYTHM} {ecg.ECG_FIT_FOR_QT}",
            f"{ecg_signal.ECG_SIGNAL} {ecg_signal.ECG_SIGNAL_RATE} {ecg_signal.ECG_ECTOPIC_BEATS} "
            f"{ecg_signal.ECG_PACING}",
            f"{ecg_signal.ECG_DOMINANT_BEAT} {ecg_signal.ECG_SIGNAL_INTERVALS}",
        ],
        steps=[
            ehr.ORDERS_STEPS,
            f"{ecg.ECG_RHYTHM_STEPS} {ecg.ECG_FIT_FOR_QT_STEPS}",
            f"{ecg_signal.ECG_SIGNAL_STEPS} {ecg_signal.ECG_SIGNAL_RATE_STEPS}",
            f"{ecg_signal.ECG_DOMINANT_BEAT_STEPS} {ecg_signal.ECG_SIGNAL_INTERVALS_STEPS}",
        ],
        sources="ecg_measurements ecg_records ecg_waveforms",
        mistakes=[
            _ORDER_AS_DOSE,
            ehr_mistakes.CANCELLED_ORDERS_COUNTED,
            ecg_signal.ECG_RATE_FROM_COUNT,
            ehr_mistakes.DRUG_CASE_MATTERS.failing("cohort"),
        ],
    ),
    _study(
        program.ectopy_around_first_dose,
        [
            *_ecgs(
                column("beat_count", "integer"),
                column("ectopic_count", "integer", "ventricular ectopic beats"),
                _signal("longest_rr_ms", "longest RR interval"),
            ),
            column("ectopic_change", "integer", "after_ectopic_count minus before_ectopic_count"),
            timed("potassium", "number"),
        ],
        measure="ectopic_change",
        question="Do ventricular ectopic beats and pauses increase after a first antipsychotic or antiemetic dose?",
        protocol=[
            f"{_QT_DRUGS} The index dose is an admission's first of haloperidol, ondansetron or quetiapine. Leave it "
            "out if the patient had a dose of any QT drug in the 72 hours before it. Only ECGs whose record is not "
            "paced and has no unusable lead count. The before ECG is the last in the 7 days before the dose. The after "
            "ECG is the first in the 72 hours after it, and by the admission's end. The potassium is the one, not "
            "haemolysed, that was drawn nearest to the after ECG and at most 12 hours from it, or the earlier of two.",
            f"{ecg_signal.ECG_SIGNAL} {ecg_signal.ECG_PACING}",
            f"{ecg_signal.ECG_ECTOPIC_BEATS} {ecg_signal.ECG_LONGEST_RR}",
            f"{ehr.LABS} {ehr.LAB_TIES} {ehr.HEMOLYSIS}",
        ],
        steps=[
            f"{ecg.ECG_RECORDS_STEPS} Open every record in a window before you pick one.",
            f"{ecg_signal.ECG_SIGNAL_STEPS} {ecg_signal.ECG_PACING_STEPS}",
            f"{ecg_signal.ECG_ECTOPIC_BEATS_STEPS} {ecg_signal.ECG_LONGEST_RR_STEPS}",
            f"{ehr.lab_steps('potassium')} {ehr.HEMOLYSIS_STEPS}",
        ],
        sources="ecg_records ecg_waveforms labevents",
        mistakes=[
            ecg_signal.ECG_EARLY_BEATS_AS_ECTOPIC,
            ecg_signal.ECG_FLAT_LEAD_USED.failing("time"),
            ecg_signal.ECG_ECTOPIC_INTERVALS_KEPT,
            ehr_mistakes.BRAND_NAMES_MISSED.failing("cohort"),
        ],
    ),
    _study(
        program.dechallenge,
        [
            timed("last_dose_time", "time", "of the spell"),
            *_ecgs(_QTC, sides=("before", "after", "recovery")),
            _CHANGE,
            timed("recovery_change", "number", "recovery_qtc minus after_qtc"),
            timed("known_heart_failure", "flag", "whether a code for it was known at the index dose"),
        ],
        measure="recovery_change",
        question="Does the QTc return to its baseline once a spell of QT-prolonging drugs is over?",
        protocol=[
            f"{_QT_DRUGS} A spell is a patient's run of doses of any of them, with at most 72 hours from each to the "
            "next. The first dose of each spell is an index dose. ECGs with a bundle branch block do not count.",
            "The before ECG is the last in the 365 days before the index dose for which the patient had no dose of a "
            "QT drug in the 72 hours before the ECG. The after ECG is the last that came after the index dose and at "
            "most 24 hours after the spell's last dose. The recovery ECG is the first that came over 72 hours and at "
            "most 365 days after that last dose, and not after the start of the patient's next spell. Each may be from "
            "any setting.",
            f"{_FRIDERICIA} {ecg.ECG_BUNDLE_BRANCH_BLOCK}",
            f"{known.BILLED} {ehr.DIAGNOSES['heart_failure']}",
        ],
        steps=[
            "Sort each patient's doses of all six drugs by time, and start a spell after each long gap.",
            f"{_ECG_STEPS} {ecg.ECG_BUNDLE_BRANCH_BLOCK_STEPS}",
            f"{ehr.CODED_STEPS} {ehr.HEART_FAILURE_STEPS}",
        ],
        sources="ecg_measurements diagnoses_icd",
        mistakes=[
            _RECOVERY_ON_DRUG,
            _BASELINE_ON_DRUG,
            known.CODES_KNOWN_ON_ARRIVAL,
            ecg.ECG_INCOMPLETE_BLOCK_COUNTED.failing("time"),
        ],
    ),
    _study(
        program.matched_with_comparators,
        [
            *_ecgs(_QTC),
            _CHANGE,
            timed("control_hadm_id", "integer"),
            timed("control_change", "number", "the control's change in QTc"),
            timed("excess_change", "number", "qtc_change minus control_change"),
        ],
        measure="excess_change",
        question="Does the QTc rise more after a QT-prolonging drug than after another drug, in matched admissions?",
        protocol=[
            f"{_QT_DRUGS} An admission with a dose of one is treated, and its first is its index dose. Any other "
            "admission with a dose of furosemide, heparin, metoprolol or vancomycin is a control, and its first of "
            "those is its index dose. The before ECG is the last in the 365 days before the index dose for which the "
            "patient had no dose of a QT drug in the 72 hours before the ECG. The after ECG is the first in the 96 "
            "hours after the index dose, and by the admission's end. Keep only admissions with both.",
            "The cohort is the treated ones, matched or not. In rising order of hadm_id, match each with the unused "
            "control, of another patient of the same sex, whose before QTc is nearest to its own and at most 15 ms "
            "from it. Of controls as near, take the lowest hadm_id.",
            _FRIDERICIA,
        ],
        steps=[
            f"{_ECG_STEPS} Pick the ECGs of treated admissions and controls alike.",
            "Take sex from patients.gender. Walk through the treated admissions, and remove each control that is used.",
        ],
        sources="ecg_measurements patients",
        mistakes=[
            _CONTROLS_REUSED,
            _BASELINE_ON_DRUG,
            ehr_mistakes.LOCAL_PRODUCTS_COUNTED.failing("time"),
            ehr_mistakes.DOSES_NOT_GIVEN_COUNTED.failing("cohort"),
        ],
    ),
]
