"""The studies that profile ECGs, with one ECG as the unit."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from ..definitions import ecg, ecg_signal, echo, ehr, ehr_mistakes, xray, xray_mistakes
from ..mistakes import Mistake
from ..outputs import Outputs, Table, column, ids, timed
from ..programs import ecg_intervals as program
from ..study import Study

_MEANINGS = {
    "heart_rate": "the machine's heart rate",
    "p_ms": "P duration",
    "pr_ms": "PR",
    "qrs_ms": "QRS",
    "qt_ms": "QT",
    "qtc_bazett_ms": "QTc",
    "qtc_fridericia_ms": "QTc",
    "p_axis": "P axis",
    "qrs_axis": "QRS axis",
    "t_axis": "T axis",
    "sokolow_mv": "Sokolow-Lyon voltage",
    "cornell_mv": "Cornell voltage",
    "signal_rate": "ventricular rate",
    "longest_rr_ms": "longest RR interval",
}


def _outputs(measures: Sequence[str]) -> Outputs:
    tolerances = {name: ecg_signal.ECG_SIGNAL_TOLERANCES.get(name) for name in measures}
    widest = max(filter(None, tolerances.values()), default=None)
    values = (column(name, "number", _MEANINGS[name], tolerance=tolerances[name]) for name in measures)
    statistics = {"mean": "", "median": "", "q1": "lower quartile", "q3": "upper quartile"}
    return Outputs(
        tables=(
            Table(
                file="cohort.csv",
                row="ECG of the cohort",
                keys=ids("study_id"),
                columns=(timed("group", "text", "as the protocol names it"), *values),
            ),
            Table(
                file="summary.csv",
                row="measure of each group that has an ECG",
                keys=(column("group", "text"), column("measure", "text", "the name of its column in cohort.csv")),
                columns=(
                    column("n", "integer", "ECGs with a value"),
                    *(column(name, "number", text, tolerance=widest) for name, text in statistics.items()),
                ),
                rows_check="answer",
            ),
        ),
        answer=(
            column("ecgs", "integer", "in the cohort"),
            column("patients", "integer", "in the cohort"),
            column(f"median_{measures[0]}", "number", "of the whole cohort", tolerance=tolerances[measures[0]]),
        ),
    )


def _study(
    select: Callable[[], Any],
    measures: str,
    *,
    question: str,
    protocol: Sequence[str],
    steps: Sequence[str],
    sources: str,
    mistakes: Sequence[Mistake],
) -> Study:
    return Study(
        question=question,
        protocol=[*protocol, ecg.ECG_RECORDS],
        steps=[*steps, "Group the cohort's ECGs, and summarise each measure over those that have it."],
        outputs=_outputs(measures.split()),
        design=program.Design(select, tuple(measures.split())),
        sources=["ecg_measurements", *sources.split()],
        mistakes=mistakes,
    )


_SPACED_FROM_ANY = Mistake(
    "spaced_from_any_ecg",
    "It measures the gap from the stay's previous ECG, and not from the previous one that was kept.",
    "cohort",
    "                last = at",
    "            last = at",
)
_CODES_OF_OPEN_ADMISSION = Mistake(
    "codes_of_open_admission",
    "It uses the diagnoses of an admission that had not yet ended, which are coded only afterwards.",
    "cohort",
    'admissions, "end", "ecg_time", (-730',
    'admissions, "arrival", "ecg_time", (-730',
)
_DOSES_AS_DRUGS = Mistake(
    "doses_counted_as_drugs",
    "It counts doses, and not different drugs.",
    "time",
    '["drug"].nunique()',
    '["drug"].size()',
)

STUDIES = [
    _study(
        program.first_of_admission,
        "qtc_fridericia_ms pr_ms qrs_ms heart_rate",
        question="What are the intervals on the first ECG of a hospital admission, by sex and age?",
        protocol=[
            "Take the first ECG of each admission, and leave it out if its rhythm is paced. Group by sex and by age at "
            "the ECG: `F_under_70`, `F_70_plus`, `M_under_70` and `M_70_plus`.",
            f"{ehr.ADMISSION} {ehr.DURING_ADMISSION} {ehr.AGE}",
            f"{ecg.ECG_INTERVALS} {ecg.ECG_QTC_FRIDERICIA}",
            ecg.ECG_RHYTHM,
        ],
        steps=[
            ecg.ECG_INTERVALS_STEPS,
            ecg.ECG_RHYTHM_STEPS,
            f"{ehr.ADMISSION_STEPS} {ehr.DURING_ADMISSION_STEPS}",
            f"Keep each admission's first ECG, and only then drop the paced ones. {ehr.AGE_STEPS}",
        ],
        sources="admissions patients",
        mistakes=[
            ehr_mistakes.ED_HOURS_LOST.failing("cohort"),
            ecg.ECG_PLACEHOLDERS_KEPT,
            ecg.ECG_T_END_AS_QT,
            ehr_mistakes.ANCHOR_AGE_AS_AGE.failing("time"),
            ecg.ECG_PACEMAKER_NOTICE_COUNTED.failing("cohort"),
        ],
    ),
    _study(
        program.spaced_in_icu,
        "qtc_bazett_ms qt_ms heart_rate",
        question="How do rate and QT differ between rhythms on ICU ECGs, once repeated tracings are thinned out?",
        protocol=[
            "Of the ECGs made during an ICU stay, leave out those with a quality warning. Of the rest, keep each "
            "stay's first, and then each that comes at least 12 hours after the stay's last kept one. The group is the "
            "rhythm.",
            f"{ehr.ICU_STAY} {ehr.ADMISSION}",
            f"{ecg.ECG_INTERVALS} {ecg.ECG_QTC_BAZETT}",
            f"{ecg.ECG_RHYTHM} {ecg.ECG_QUALITY_WARNING}",
        ],
        steps=[
            ecg.ECG_INTERVALS_STEPS,
            f"{ecg.ECG_RHYTHM_STEPS} {ecg.ECG_QUALITY_WARNING_STEPS}",
            f"{ehr.ICU_STAY_STEPS} Join ECGs by subject_id and time, and walk through each stay in order.",
        ],
        sources="admissions icustays",
        mistakes=[
            _SPACED_FROM_ANY,
            ecg.ECG_ANY_WARNING_COUNTED.failing("cohort"),
            ecg.ECG_FIRST_LINE_ONLY,
            ecg.ECG_ONLY_29999_REMOVED,
        ],
    ),
    _study(
        program.last_in_clinic,
        "qrs_axis p_axis t_axis p_ms",
        question="How do the axes and the P wave change with age on the ECGs of stable outpatients?",
        protocol=[
            "An ECG is that of a stable outpatient if it belongs to no admission, and none of the patient's admissions "
            "ended in the 14 days before it, that limit included. Take each patient's last such ECG. Group by age at "
            "the ECG: `under_60`, `60_to_74` and `75_plus`.",
            f"{ehr.ADMISSION} {ehr.DURING_ADMISSION} {ehr.AGE}",
            f"{ecg.ECG_INTERVALS} {ecg.ECG_P_DURATION} {ecg.ECG_AXES}",
        ],
        steps=[
            f"{ecg.ECG_AXES_STEPS} {ecg.ECG_P_DURATION_STEPS}",
            f"{ehr.ADMISSION_STEPS} Drop the ECGs from arrival to 14 days after the end of any admission.",
            f"Keep each patient's last. {ehr.AGE_STEPS}",
        ],
        sources="admissions patients",
        mistakes=[
            ecg.ECG_NEGATIVE_PLACEHOLDERS_KEPT,
            ehr_mistakes.ED_HOURS_LOST.failing("cohort"),
            ecg.ECG_INCOMPLETE_ROWS_BLANKED,
            ehr_mistakes.ANCHOR_AGE_AS_AGE.failing("time"),
        ],
    ),
    _study(
        program.by_potassium,
        "qrs_ms pr_ms qtc_fridericia_ms",
        question="How do conduction and repolarisation vary with the potassium at the time of the ECG?",
        protocol=[
            "Take every ECG whose rhythm is not paced and that has a potassium result, not haemolysed, drawn from 4 "
            "hours before it to 2 hours after it, both included. Use the result drawn nearest to the ECG, or the "
            "earlier of two as near. Group by it: `low` under 3.7 mEq/L, `high` from 4.8, and `normal` between.",
            f"{ehr.LABS} {ehr.LAB_TIES} {ehr.HEMOLYSIS}",
            f"{ecg.ECG_INTERVALS} {ecg.ECG_QTC_FRIDERICIA}",
            ecg.ECG_RHYTHM,
        ],
        steps=[
            ecg.ECG_INTERVALS_STEPS,
            ecg.ECG_RHYTHM_STEPS,
            f"{ehr.lab_steps('potassium')} {ehr.HEMOLYSIS_STEPS}",
            "Drop the haemolysed results, join the rest to ECGs by subject_id, and keep the nearest in the window.",
        ],
        sources="admissions labevents",
        mistakes=[
            ehr_mistakes.ONE_LAB_ITEM_ONLY.failing("cohort"),
            ehr_mistakes.DENIED_HEMOLYSIS_COUNTED.failing("cohort"),
            ehr_mistakes.LAB_TEXT_PARSED.failing("cohort"),
            ecg.ECG_PR_FROM_P_END,
        ],
    ),
    _study(
        program.by_qt_drugs,
        "qtc_fridericia_ms heart_rate",
        question="How long is the QTc of inpatients, by the number of QT-prolonging drugs given in the day before?",
        protocol=[
            "Take every ECG in sinus rhythm with no bundle branch block, made during an admission that has a "
            "medication administration record. Count how many of amiodarone, azithromycin, haloperidol, levofloxacin, "
            "ondansetron and quetiapine the patient had a dose of, from 24 hours before the ECG (included) until the "
            "ECG (not included). The groups are `no_drug`, `one_drug` and `several_drugs`.",
            f"{ehr.ADMISSION} {ehr.DURING_ADMISSION}",
            f"{ehr.DRUGS} {ehr.DOSES} {ehr.DOSE_RECORD}",
            f"{ecg.ECG_INTERVALS} {ecg.ECG_QTC_FRIDERICIA}",
            f"{ecg.ECG_RHYTHM} {ecg.ECG_BUNDLE_BRANCH_BLOCK}",
        ],
        steps=[
            ecg.ECG_INTERVALS_STEPS,
            f"{ecg.ECG_RHYTHM_STEPS} {ecg.ECG_BUNDLE_BRANCH_BLOCK_STEPS}",
            f"{ehr.ADMISSION_STEPS} {ehr.DOSE_RECORD_STEPS}",
            f"{ehr.DOSES_STEPS} {ehr.DRUGS_STEPS}",
        ],
        sources="admissions emar prescriptions",
        mistakes=[
            ehr_mistakes.DOSES_NOT_GIVEN_COUNTED.failing("time"),
            _DOSES_AS_DRUGS,
            ehr_mistakes.NO_RECORD_AS_NO_DOSE.failing("cohort"),
            ecg.ECG_INCOMPLETE_BLOCK_COUNTED.failing("cohort"),
        ],
    ),
    _study(
        program.by_known_heart_failure,
        "qrs_ms qtc_bazett_ms qrs_axis",
        question="Is the QRS wider on the ECGs of patients who were already known to have heart failure?",
        protocol=[
            "An ECG's earlier admissions are those of the patient that ended before it, by at most 730 days. Take "
            "each patient's first ECG that has an earlier admission and whose rhythm is not paced. Its group is "
            "`heart_failure` if that is coded for any of its earlier admissions, and otherwise `no_heart_failure`.",
            f"{ehr.ADMISSION} {ehr.CODED} {ehr.DIAGNOSES['heart_failure']}",
            f"{ecg.ECG_INTERVALS} {ecg.ECG_QTC_BAZETT} {ecg.ECG_AXES}",
            ecg.ECG_RHYTHM,
        ],
        steps=[
            f"{ecg.ECG_INTERVALS_STEPS} {ecg.ECG_AXES_STEPS}",
            ecg.ECG_RHYTHM_STEPS,
            f"{ehr.CODED_STEPS} {ehr.HEART_FAILURE_STEPS}",
            f"{ehr.ADMISSION_STEPS} Join each ECG to the admissions that ended in the 730 days before it.",
        ],
        sources="admissions diagnoses_icd",
        mistakes=[
            _CODES_OF_OPEN_ADMISSION,
            ehr_mistakes.ICD9_MISSED.failing("time"),
            ehr_mistakes.HYPERTENSIVE_HEART_FAILURE_MISSED.failing("time"),
            ecg.ECG_PLACEHOLDERS_KEPT,
        ],
    ),
    _study(
        program.by_lvef,
        "qrs_ms qtc_fridericia_ms pr_ms",
        question="How do ECG intervals vary with the ejection fraction of an echocardiogram from the same week?",
        protocol=[
            "Pair each echocardiogram that has an LVEF with the patient's nearest ECG that is not paced, at most 7 "
            "days before or after it; of two as near, take the earlier. Keep the pair of each patient's first paired "
            "echocardiogram, if the patient was 40 or older at its ECG. Group by LVEF: `reduced` under 40, `preserved` "
            "from 50, and `mildly_reduced` between.",
            f"{echo.RESTING_ECHO} {echo.ECHO_TIES} {echo.ECHO_VALUES} {echo.LVEF}",
            f"{ecg.ECG_INTERVALS} {ecg.ECG_QTC_FRIDERICIA} {ehr.AGE}",
            ecg.ECG_RHYTHM,
        ],
        steps=[
            f"{echo.RESTING_ECHO_STEPS} {echo.ECHO_VALUES_STEPS} {echo.LVEF_STEPS}",
            f"{ecg.ECG_INTERVALS_STEPS} {ecg.ECG_RHYTHM_STEPS}",
            f"Pair by subject_id and time, keep each patient's first pair, then apply the age. {ehr.AGE_STEPS}",
        ],
        sources="echo_measurements patients",
        mistakes=[
            echo.OTHER_ECHO_TYPES_KEPT.failing("cohort"),
            echo.VISUAL_LVEF_ONLY.failing("time"),
            echo.LVEF_LOWER_END.failing("time"),
            ecg.ECG_T_END_AS_QT,
        ],
    ),
    _study(
        program.by_edema,
        "heart_rate qrs_ms qtc_bazett_ms",
        question="How do the ECGs of inpatients differ by whether their latest chest X-ray showed oedema?",
        protocol=[
            "An inpatient ECG's film is the latest chest X-ray study that CheXpert labelled, of the same admission, "
            "from 24 hours before the ECG until the ECG, both included. Take each admission's first ECG that has a "
            "film. The group is that film's CheXpert label for edema: `present`, `absent`, `uncertain` or "
            "`unmentioned`.",
            f"{ehr.ADMISSION} {ehr.DURING_ADMISSION}",
            f"{xray.XRAY_STUDY} {xray.XRAY_LABEL}",
            f"{ecg.ECG_INTERVALS} {ecg.ECG_QTC_BAZETT}",
        ],
        steps=[
            f"{xray.XRAY_STUDY_STEPS} {xray.XRAY_LABEL_STEPS}",
            ecg.ECG_INTERVALS_STEPS,
            f"{ehr.ADMISSION_STEPS} Place both ECGs and X-rays in admissions by time, and join within each.",
        ],
        sources="admissions cxr_chexpert cxr_metadata",
        mistakes=[
            xray_mistakes.XRAY_TIME_UNPADDED.failing("cohort"),
            xray_mistakes.XRAY_UNCERTAIN_AS_PRESENT.failing("time"),
            xray_mistakes.XRAY_UNMENTIONED_AS_ABSENT.failing("time"),
            ehr_mistakes.ED_HOURS_LOST.failing("cohort"),
        ],
    ),
    _study(
        program.voltages_of_elective_patients,
        "sokolow_mv cornell_mv",
        question="What are the voltages of left ventricular hypertrophy in women and men who are admitted electively?",
        protocol=[
            "Take each patient's first ECG that was made during an elective admission. Leave it out if the record is "
            "paced or has an unusable lead. The group is the sex, `F` or `M`.",
            f"{ehr.ADMISSION} {ehr.DURING_ADMISSION} {ehr.ELECTIVE}",
            f"{ecg_signal.ECG_SIGNAL} {ecg_signal.ECG_PACING} {ecg_signal.ECG_ECTOPIC_BEATS}",
            f"{ecg_signal.ECG_DOMINANT_BEAT} {ecg_signal.ECG_SOKOLOW} {ecg_signal.ECG_CORNELL}",
        ],
        steps=[
            f"{ehr.ADMISSION_STEPS} {ehr.ELECTIVE_STEPS} {ecg.ECG_RECORDS_STEPS}",
            f"{ecg_signal.ECG_SIGNAL_STEPS} {ecg_signal.ECG_PACING_STEPS}",
            ecg_signal.ECG_DOMINANT_BEAT_STEPS,
            f"{ecg_signal.ECG_SOKOLOW_STEPS} {ecg_signal.ECG_CORNELL_STEPS}",
        ],
        sources="admissions patients ecg_records ecg_waveforms",
        mistakes=[
            ecg_signal.ECG_TEXTBOOK_LEAD_ORDER,
            ecg_signal.ECG_GAIN_ASSUMED,
            ecg_signal.ECG_FLAT_LEAD_USED.failing("cohort"),
            ehr_mistakes.SAME_DAY_SURGERY_NOT_ELECTIVE.failing("cohort"),
        ],
    ),
    _study(
        program.rhythm_strips_in_icu,
        "signal_rate longest_rr_ms",
        question="How fast is the ventricle, and how long does it pause, on a patient's first ECG in the ICU?",
        protocol=[
            "Take each patient's first ECG that was made during an ICU stay, if its rhythm is sinus or fibrillation. "
            "The group is the rhythm.",
            f"{ehr.ICU_STAY} {ehr.ADMISSION}",
            ecg.ECG_RHYTHM,
            f"{ecg_signal.ECG_SIGNAL} {ecg_signal.ECG_SIGNAL_RATE}",
            f"{ecg_signal.ECG_ECTOPIC_BEATS} {ecg_signal.ECG_LONGEST_RR}",
        ],
        steps=[
            f"{ehr.ICU_STAY_STEPS} {ecg.ECG_RECORDS_STEPS}",
            ecg.ECG_RHYTHM_STEPS,
            f"{ecg_signal.ECG_SIGNAL_STEPS} {ecg_signal.ECG_SIGNAL_RATE_STEPS}",
            f"{ecg_signal.ECG_ECTOPIC_BEATS_STEPS} {ecg_signal.ECG_LONGEST_RR_STEPS}",
        ],
        sources="admissions icustays ecg_records ecg_waveforms",
        mistakes=[
            ecg_signal.ECG_RATE_FROM_COUNT,
            ecg_signal.ECG_ECTOPIC_INTERVALS_KEPT,
            ecg.ECG_REPLACED_RHYTHM_COUNTED.failing("time"),
            ecg_signal.ECG_RATE_FROM_MEDIAN,
        ],
    ),
]
