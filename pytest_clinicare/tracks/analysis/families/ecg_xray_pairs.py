"""The studies that pair ECGs with chest X-rays."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from ..definitions import (
    discharge_notes,
    ecg,
    ecg_signal,
    echo,
    ehr,
    ehr_icu_mistakes,
    ehr_mistakes,
    xray,
    xray_mistakes,
)
from ..definitions import exam_context as context
from ..definitions import known_by_then as known
from ..mistakes import Mistake
from ..outputs import Outputs, Table, column, timed
from ..programs import ecg_xray_pairs as program
from ..study import Study

_COLUMNS = context.by_name(
    timed("is_paired", "flag", "whether it has a row in pairs.csv"),
    timed("gap_hours", "number", "ecg_time minus xray_time"),
    column("edema", "text", "CheXpert's label: `present`, `absent`, `uncertain` or `unmentioned`"),
    column("cardiomegaly", "text", "`present`, `absent`, `uncertain`, `unmentioned` or `disputed`"),
    column("split", "text"),
    column("bundle_branch_block", "text"),
    timed("ecg_study_id_before", "integer", "the study_id of the ECG before"),
    timed("ecg_time_before", "time", "of the ECG before"),
    timed("qt_doses", "integer"),
    column("qtc_change_ms", "number", "the QTc after minus the QTc before"),
    column("mitral_regurg", "integer", "the grade of mitral regurgitation"),
    column("view", "text", "of the frontal image: `PA` or `AP`"),
    timed("span_hours", "number"),
    timed("reports_awaited", "integer"),
    timed("note_id", "text", "of the report"),
    *(
        column(name, "text", "`present`, `absent`, `uncertain` or `unmentioned`")
        for name in ("reported_edema", "effusion", "consolidation")
    ),
    timed("report_age_hours", "number", "from the filing of the original report to the ECG"),
    timed("known_fibrillation", "flag", "whether a code for atrial fibrillation was known at the X-ray"),
    timed("rhythm_since", "time", "of the run's first ECG"),
    timed("ecgs_in_run", "integer", "up to and including the ECG in force"),
    timed("mean_pressure", "number"),
    column("heart_rate", "number", "the ECG machine's"),
    column("has_pacemaker", "flag", "whether the frontal image shows one"),
    timed("device_since", "time"),
    column("beat_count", "integer", "beats in the ECG's signal"),
    column("paced_count", "integer", "paced beats in the ECG's signal"),
    timed("start", "time", "of the work-up's first exam"),
    timed("end", "time", "of its last exam"),
    timed("ecgs", "integer", "in the work-up"),
    timed("xrays", "integer", "X-ray studies in the work-up"),
    column("noted_heart_failure", "flag", "whether the summary affirms it; missing if there is no summary"),
    column("noted_lvef", "number", "the summary's quoted LVEF"),
    timed("clear_study_id", "integer", "the study_id of that last definite study"),
    timed("furosemide_doses", "integer"),
)


def _study(
    align: Callable[[], Any],
    unit: str,
    columns: str,
    *,
    question: str,
    protocol: Sequence[str],
    steps: Sequence[str],
    sources: str,
    mistakes: Sequence[Mistake],
    interprets_text: bool = False,
) -> Study:
    """Return a study. `columns` has the keys, the cohort's other columns and those of the pairs, with bars between."""
    keys, of_cohort, of_pairs = (tuple(part.split()) for part in columns.split("|"))
    key_columns = tuple(_COLUMNS[name] for name in keys)
    pair_columns = tuple(_COLUMNS[name] for name in (*program.PAIR_COLUMNS, *of_pairs) if name not in keys)
    cohort_columns = tuple(_COLUMNS[name] for name in ("is_paired", *of_cohort))
    return Study(
        question=question,
        protocol=[*protocol, f"{ecg.ECG_RECORDS} {context.WINDOWS}"],
        steps=steps,
        outputs=Outputs(
            tables=(
                Table(file="cohort.csv", row=f"{unit} of the cohort", keys=key_columns, columns=cohort_columns),
                Table(
                    file="pairs.csv", row=f"paired {unit}", keys=key_columns, columns=pair_columns, rows_check="time"
                ),
            ),
            answer=(
                column("cohort_size", "integer", "rows of cohort.csv"),
                column("pairs", "integer", "rows of pairs.csv"),
                column("median_hours_apart", "number", "the median of the absolute gap_hours"),
                column(f"mean_{of_pairs[-1]}", "number", "over pairs.csv"),
            ),
        ),
        design=program.Design(align, keys, of_cohort, of_pairs),
        sources=["ecg_measurements", "cxr_metadata", *sources.split()],
        mistakes=mistakes,
        interprets_text=interprets_text,
    )


_BRACKET_REUSED = Mistake(
    "bracket_reused",
    "It counts the same two ECGs again for each X-ray between them.",
    "time",
    'pick_first(pairs, [ECG_ID, f"{ECG_ID}_before"], "xray_time", XRAY_ID)',
    "pairs",
)
_SPAN_NOT_MINIMISED = Mistake(
    "span_not_minimised",
    "It takes the earliest ECG and X-ray that fit, and not those with the shortest span.",
    "time",
    'ECHO_ID, "span_hours", "ecg_time"',
    'ECHO_ID, "ecg_time"',
)
_HEDGED_ECG_IN_FORCE = Mistake(
    "hedged_ecg_in_force",
    "It lets a rhythm that the machine doubts stay in force.",
    "time",
    '.query("not is_hedged")',
    "",
)
_RUN_UNBROKEN = Mistake(
    "run_unbroken",
    "It dates a rhythm from its first ECG ever, though another rhythm came between.",
    "time",
    'ecgs.groupby(run)["ecg_time"]',
    'ecgs.groupby(["subject_id", "rhythm"])["ecg_time"]',
)
_ENDS_OF_SUPPORT_IGNORED = Mistake(
    "ends_of_support_ignored",
    "It treats the start of organ support as a change, but not its end.",
    "time",
    '["start", "end"], value_name',
    '["start"], value_name',
)
_WORK_UP_BY_DATE = Mistake(
    "work_up_by_date",
    "It groups exams by calendar date, and not by the gaps between them.",
    "cohort",
    'merge_periods(exams, ["subject_id"], gap_hours=12)',
    'merge_periods(exams.assign(day=exams["start"].dt.date), ["subject_id", "day"], gap_hours=24)',
)
_INDEFINITE_REPORT_BREAKS_HISTORY = Mistake(
    "indefinite_report_breaks_history",
    "It compares a report only with the one just before it, even if that says nothing definite.",
    "cohort",
    'reports[reports["effusion"].isin(["present", "absent"])]',
    "reports",
)

STUDIES = [
    _study(
        program.presenting_films,
        "film",
        "xray_study_id | hadm_id known_heart_failure edema | rhythm nt_probnp troponin",
        question="When a patient's presenting chest film and ECG are reviewed together, what else is known by then?",
        protocol=[
            "The cohort is the first film of each admission that is not elective, if it was taken at most 12 hours "
            "after arrival. Record whether a code for heart failure was known at the film. Pair the film with the "
            "nearest ECG of the same admission that has no quality warning, at most 6 hours away. A pair is reviewed "
            "one hour after the later of its two exams. Give the NT-proBNP and the troponin T known at the review, "
            "from the 24 hours up to it.",
            f"{known.ADMISSIONS} {ehr.ELECTIVE} {context.known_code('heart_failure')}",
            f"{context.FILMS} {xray.XRAY_LABEL}",
            f"{ecg.ECG_RHYTHM} {ecg.ECG_QUALITY_WARNING}",
            context.KNOWN_LABS,
        ],
        steps=[
            f"{context.FILMS_STEPS} {xray.XRAY_LABEL_STEPS}",
            f"{known.ADMISSIONS_STEPS} {ehr.ELECTIVE_STEPS} {ehr.CODED_STEPS} {ehr.HEART_FAILURE_STEPS}",
            f"{ecg.ECG_RHYTHM_STEPS} {ecg.ECG_QUALITY_WARNING_STEPS} Drop the warned ECGs before you pick the nearest.",
            context.known_lab_steps("troponin", "nt_probnp"),
        ],
        sources="admissions diagnoses_icd labevents cxr_chexpert",
        mistakes=[
            xray_mistakes.XRAY_TIME_UNPADDED.failing("cohort"),
            ehr_mistakes.ED_HOURS_LOST.failing("cohort"),
            known.CODES_KNOWN_ON_ARRIVAL,
            known.UNREPORTED_LABS_USED,
            ehr_mistakes.LAB_LIMITS_DROPPED.failing("time"),
        ],
    ),
    _study(
        program.one_to_one,
        "film",
        "xray_study_id | split cardiomegaly | bundle_branch_block qrs_ms",
        question="Which ECG goes with which film in a data set on cardiomegaly in which no exam may appear twice?",
        protocol=[
            "The cohort is every film that both CheXpert and NegBio processed. Its cardiomegaly is their label if they "
            "agree, and otherwise `disputed`. A candidate pair is such a film and an ECG of the same patient and "
            "setting, at most 7 days apart, where the ECG has a QRS duration and no quality warning. "
            f"{context.closest_first('film', 'ECG')}",
            f"{known.ADMISSIONS} {context.SAME_SETTING}",
            f"{context.FILMS} {xray.XRAY_LABEL} {xray.XRAY_SPLIT}",
            f"{ecg.ECG_INTERVALS} {ecg.ECG_BUNDLE_BRANCH_BLOCK} {ecg.ECG_QUALITY_WARNING}",
        ],
        steps=[
            f"{context.FILMS_STEPS} {xray.XRAY_LABEL_STEPS} {xray.XRAY_SPLIT_STEPS}",
            f"{ecg.ECG_INTERVALS_STEPS} {ecg.ECG_BUNDLE_BRANCH_BLOCK_STEPS} {ecg.ECG_QUALITY_WARNING_STEPS}",
            known.ADMISSIONS_STEPS,
            "Sort all candidates by absolute gap and the ties, and accept each whose two exams are still free.",
        ],
        sources="admissions cxr_chexpert cxr_negbio cxr_split",
        mistakes=[
            context.EXAMS_REUSED,
            context.MATCHED_IN_ORDER_OF_TIME,
            context.SETTING_IGNORED,
            xray_mistakes.XRAY_CODED_VIEW_IGNORED,
            ecg.ECG_INCOMPLETE_BLOCK_COUNTED,
        ],
    ),
    _study(
        program.before_and_after,
        "X-ray study",
        "xray_study_id | hadm_id | ecg_study_id_before ecg_time_before qt_doses potassium qtc_change_ms",
        question="How does the QTc change between the ECGs on either side of an inpatient chest X-ray?",
        protocol=[
            "The cohort is every X-ray study of an admission that has a medication administration record. Consider "
            "that admission's ECGs that have a QTc, whose rhythm is not paced, and that are at most 96 hours from the "
            "study. The ECG before is the last that is strictly earlier than the study, and the ECG after is the first "
            "of the rest. A study is paired if it has both, unless an earlier study has the same two. `ecg_study_id` "
            "and `ecg_time` are those of the ECG after.",
            f"Count the patient's doses of {context.QT_DRUGS}, from the ECG before until the ECG after, which end is "
            "left out. Give the potassium known at the ECG after, from the 24 hours up to it.",
            f"{known.ADMISSIONS} {xray.XRAY_STUDY}",
            f"{known.GIVEN_DOSES} {ehr.DOSE_RECORD}",
            f"{context.KNOWN_LABS} {context.SOUND_POTASSIUM}",
            f"{ecg.ECG_INTERVALS} {ecg.ECG_QTC_FRIDERICIA} {ecg.ECG_RHYTHM}",
        ],
        steps=[
            f"{xray.XRAY_STUDY_STEPS} {known.ADMISSIONS_STEPS} {ehr.DOSE_RECORD_STEPS}",
            f"{ecg.ECG_INTERVALS_STEPS} {ecg.ECG_RHYTHM_STEPS}",
            "Find each study's two ECGs, and keep the first study of each distinct two.",
            f"{known.GIVEN_DOSES_STEPS} {context.known_lab_steps('potassium')}",
        ],
        sources="admissions emar prescriptions labevents",
        mistakes=[
            _BRACKET_REUSED,
            ehr_mistakes.NO_RECORD_AS_NO_DOSE,
            ehr_mistakes.ONLY_ADMINISTERED_COUNTED,
            known.UNREPORTED_LABS_USED,
        ],
    ),
    _study(
        program.triplets,
        "echocardiogram",
        "measurement_id | lvef mitral_regurg | view rhythm span_hours",
        question="Which echocardiograms can be joined with an ECG and a chest film into a snapshot of one week?",
        protocol=[
            "The cohort is every echocardiogram that has an LVEF. A triplet is one of them, an ECG whose rhythm is not "
            "paced, and a film, all of one patient. Its span runs from the earliest of the three to the latest, and "
            "must be at most 7 days. Go through the echocardiograms in order of time. Give each the triplet with the "
            "shortest span whose ECG and film no earlier echocardiogram has taken; of equal spans, take that with the "
            "earlier ECG, then the earlier film. An echocardiogram is paired if it gets a triplet.",
            f"{context.ECHO_LVEF} {echo.VALVE_GRADES}",
            context.FILMS,
            ecg.ECG_RHYTHM,
        ],
        steps=[
            f"{known.STUDY_LVEF_STEPS} {echo.VALVE_GRADES_STEPS}",
            f"{context.FILMS_STEPS} {ecg.ECG_RHYTHM_STEPS}",
            "List all triplets within the span, sort them by echocardiogram, span and the ties, and accept each whose "
            "three exams are still free.",
        ],
        sources="echo_measurements",
        mistakes=[
            _SPAN_NOT_MINIMISED,
            context.EXAMS_REUSED,
            echo.OTHER_ECHO_TYPES_KEPT,
            echo.LVEF_LOWER_END,
            echo.GRADE_NONE_READ_AS_MISSING,
        ],
    ),
    _study(
        program.report_at_hand,
        "ECG",
        "ecg_study_id | reports_awaited | note_id reported_edema effusion consolidation report_age_hours",
        question="What could the reader of an inpatient ECG have learnt from the patient's chest X-ray reports?",
        protocol=[
            "The cohort is every ECG that belongs to an admission. Consider the patient's chest X-ray reports on exams "
            "of the 365 days up to the ECG. Those that could not yet be read at the ECG are awaited. Of the others, "
            "take the one on the latest exam, and give its findings as a reader would have found them at the ECG. The "
            "ECG is paired with the patient's X-ray study that is nearest to that report's exam, at most 15 minutes "
            "away, and is unpaired if there is no such report or study.",
            known.ADMISSIONS,
            f"{xray.XRAY_RADIOLOGY_NOTE} {known.REPORT_TIES} {xray.XRAY_STUDY}",
            xray.XRAY_REPORT_FINDING,
        ],
        steps=[
            f"{ecg.ECG_RECORDS_STEPS} {known.ADMISSIONS_STEPS}",
            f"{xray.XRAY_RADIOLOGY_NOTE_STEPS} Use a report or an addendum only if its storetime is by the ECG.",
            "Join the note's wrapped lines, drop what comes before FINDINGS or IMPRESSION, and classify each distinct "
            "sentence that names a finding. Apply a filed addendum last.",
            f"{xray.XRAY_STUDY_STEPS} Link a report to a study by subject_id and time.",
        ],
        sources="admissions radiology radiology_detail",
        mistakes=[
            known.UNFILED_REPORT_READ,
            xray_mistakes.XRAY_CHEST_CT_AS_XRAY.failing("time"),
            xray_mistakes.XRAY_INDICATION_READ,
            xray_mistakes.XRAY_HEDGE_IGNORED,
        ],
        interprets_text=True,
    ),
    _study(
        program.rhythm_in_force,
        "X-ray study",
        "xray_study_id | known_fibrillation | rhythm rhythm_since ecgs_in_run",
        question="In patients with an atrial arrhythmia, which ECG still describes the rhythm at each chest X-ray?",
        protocol=[
            "The cohort is every X-ray study of the patients who have an ECG in fibrillation or flutter, hedged or "
            "not, at any time. Pair each study with the ECG that was in force, if one was. An ECG is in force for 90 "
            "days from its own time, but lapses at the moment of the patient's next ECG of any kind, and at the moment "
            "of any strictly later arrival for an admission or dose of amiodarone. An ECG with a hedged rhythm is "
            "never in force. A run is a series of a patient's consecutive ECGs with the same rhythm, hedged or not, "
            "however far apart. Describe the run of the ECG in force.",
            ecg.ECG_RHYTHM,
            f"{ehr.ADMISSION} {context.known_code('atrial_fibrillation')}",
            f"{known.GIVEN_DOSES} {xray.XRAY_STUDY}",
        ],
        steps=[
            f"{ecg.ECG_RHYTHM_STEPS} Number the runs over all of a patient's ECGs.",
            f"{xray.XRAY_STUDY_STEPS} Take each study's latest ECG, and only then test whether it is in force.",
            f"{ehr.ADMISSION_STEPS} {known.GIVEN_DOSES_STEPS}",
            f"{ehr.CODED_STEPS} {ehr.ATRIAL_FIBRILLATION_STEPS}",
        ],
        sources="admissions diagnoses_icd emar prescriptions",
        mistakes=[
            _HEDGED_ECG_IN_FORCE,
            _RUN_UNBROKEN,
            known.CODES_KNOWN_ON_ARRIVAL,
            ecg.ECG_ABBREVIATED_FIBRILLATION_MISSED.failing("cohort"),
        ],
    ),
    _study(
        program.same_support,
        "film",
        "xray_study_id | is_ventilated vasopressor_dose mean_pressure | heart_rate",
        question="Which ICU films have an ECG that was made under the same organ support?",
        protocol=[
            "The cohort is every film that belongs to an admission and was taken during an ICU stay. Give the "
            "ventilation and the vasopressor dose at the film, and the stay's latest mean arterial pressure of the 4 "
            "hours up to it that was available by then. Pair the film with the nearest ECG, at most 24 hours away and "
            "of the same admission, among those made under the same support. That means that no episode of invasive "
            "ventilation or of vasopressors began or ended strictly after the earlier exam and by the later one.",
            f"{known.ADMISSIONS} {ehr.ICU_STAY} {context.FILMS}",
            f"{context.VENTILATED} {ehr.VASOPRESSOR_EPISODES} {context.VASOPRESSOR_DOSE}",
            f"{ehr.vitals('mean_pressure')} {ehr.VITAL_AVAILABLE} {ehr.VITAL_TIES}",
            ecg.ECG_INTERVALS,
        ],
        steps=[
            f"{context.FILMS_STEPS} {known.ADMISSIONS_STEPS} {ehr.ICU_STAY_STEPS}",
            f"{ehr.SUPPORT_STEPS} {ehr.VASOPRESSOR_STEPS}",
            f"{ehr.vital_steps('mean_pressure')} {ehr.VITAL_AVAILABLE_STEPS}",
            f"{ecg.ECG_INTERVALS_STEPS} Drop the candidates across a change of support, and then take the nearest.",
        ],
        sources="admissions icustays procedureevents inputevents chartevents",
        mistakes=[
            _ENDS_OF_SUPPORT_IGNORED,
            ehr_icu_mistakes.RATE_UNITS_IGNORED,
            ehr_icu_mistakes.VITALS_AVAILABLE_WHEN_TAKEN,
            ehr_icu_mistakes.NONINVASIVE_COUNTED.failing("time"),
        ],
    ),
    _study(
        program.pacemaker_evidence,
        "film",
        "xray_study_id | has_pacemaker device_since | beat_count paced_count",
        question="In patients with a pacemaker or left bundle branch block, do film and ECG both show a device?",
        protocol=[
            "The cohort is every film of the patients who, at any time, have a pacemaker coded, or an ECG with a paced "
            "rhythm or left bundle branch block. `device_since` is the earliest time, up to the film, at which a "
            "pacemaker was documented: by a code that was known, an ECG with a paced rhythm, or a film whose frontal "
            "image shows one, this film included. It is missing if there is none. A candidate pair is a film of the "
            f"cohort and any ECG of the patient at most 365 days away. {context.closest_first('film', 'ECG')}",
            f"{ehr.ADMISSION} {context.known_code('pacemaker')}",
            f"{context.FILMS} {xray.XRAY_PACEMAKER}",
            context.RHYTHM_AND_BLOCK,
            f"{ecg_signal.ECG_SIGNAL} {ecg_signal.ECG_PACING}",
        ],
        steps=[
            f"{context.RHYTHM_AND_BLOCK_STEPS} {ehr.CODED_STEPS} {ehr.ADMISSION_STEPS}",
            f"{context.FILMS_STEPS} {xray.XRAY_FILM_STEPS} {xray.XRAY_PACEMAKER_STEPS}",
            "Sort all candidates by absolute gap and the ties, and accept each whose two exams are still free.",
            f"{ecg_signal.ECG_SIGNAL_STEPS} {ecg_signal.ECG_PACING_STEPS}",
        ],
        sources="admissions diagnoses_icd cxr_images ecg_records ecg_waveforms",
        mistakes=[
            known.CODES_KNOWN_ON_ARRIVAL,
            context.MATCHED_IN_ORDER_OF_TIME,
            ecg.ECG_PACEMAKER_NOTICE_COUNTED.failing("cohort"),
            ecg.ECG_ABBREVIATED_BLOCK_MISSED.failing("cohort"),
        ],
    ),
    _study(
        program.work_ups,
        "work-up",
        "subject_id start | end summary_hadm_id noted_heart_failure noted_lvef | xrays ecgs",
        question="Which work-ups with a chest X-ray include an ECG, and what did the last discharge summary say?",
        protocol=[
            "Put each patient's ECGs and X-ray studies together in order of time. An exam starts a new work-up unless "
            "it comes at most 12 hours after the one before. The cohort is every work-up that has an X-ray study. One "
            "that also has an ECG is paired: take its first ECG and its first X-ray study. For every work-up of the "
            "cohort, read the summary on file at its start.",
            xray.XRAY_STUDY,
            f"{context.FILED_SUMMARY} {discharge_notes.NOTED_LVEF}",
        ],
        steps=[
            f"{xray.XRAY_STUDY_STEPS} {ecg.ECG_RECORDS_STEPS}",
            "Stack both kinds of exam, and cut where the gap from the previous one is over 12 hours.",
            f"{context.FILED_SUMMARY_STEPS} {discharge_notes.NOTED_LVEF_STEPS}",
        ],
        sources="discharge",
        mistakes=[
            _WORK_UP_BY_DATE,
            xray_mistakes.XRAY_TIME_OF_LAST_IMAGE,
            discharge_notes.NOTED_HEART_FAILURE_NEGATION_MISSED,
            discharge_notes.NOTED_LVEF_OLDER_TAKEN,
        ],
        interprets_text=True,
    ),
    _study(
        program.new_effusions,
        "X-ray study",
        "xray_study_id | clear_study_id furosemide_doses measurement_id lvef | heart_rate",
        question="When a pleural effusion newly appears on a chest X-ray, is there an ECG, and is a diuretic given?",
        protocol=[
            "An X-ray study is definite if its report has effusion as present or as absent. The cohort is every study "
            "with effusion present where the patient's last definite study before it had effusion absent. Pair it with "
            "the nearest ECG at most 7 days away. Give the recent LVEF at the study, and count the patient's doses of "
            "furosemide in the 48 hours from it. The count is missing unless the study belongs to an admission that "
            "has a medication administration record.",
            f"{xray.XRAY_STUDY} {xray.XRAY_REPORT_FINDING}",
            f"{known.ADMISSIONS} {known.GIVEN_DOSES} {ehr.DOSE_RECORD}",
            context.RECENT_LVEF,
            ecg.ECG_INTERVALS,
        ],
        steps=[
            f"{xray.XRAY_STUDY_STEPS} {xray.XRAY_REPORT_FINDING_STEPS}",
            "Keep the definite studies, and compare each with the patient's previous one.",
            f"{known.ADMISSIONS_STEPS} {ehr.DOSE_RECORD_STEPS} {known.GIVEN_DOSES_STEPS}",
            f"{known.STUDY_LVEF_STEPS} {ecg.ECG_INTERVALS_STEPS}",
        ],
        sources="admissions emar prescriptions cxr_reports echo_measurements",
        mistakes=[
            _INDEFINITE_REPORT_BREAKS_HISTORY,
            xray_mistakes.XRAY_NO_CHANGE_AS_DENIAL.failing("cohort"),
            context.LATER_ECHO_USED,
            ehr_mistakes.DOSES_NOT_GIVEN_COUNTED,
        ],
        interprets_text=True,
    ),
]
