"""The studies that profile a patient's serial echocardiograms."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from ..definitions import cohort_evidence as shared
from ..definitions import discharge_notes as notes
from ..definitions import ecg, echo, ehr, ehr_mistakes
from ..mistakes import Mistake
from ..outputs import Column, Outputs, Table, column, ids, timed
from ..programs import ef_trajectory as program
from ..study import Study

_WITH_LVEF = "Only echocardiograms with an LVEF count."
_YEARLY_CHANGE = (
    "A yearly change is the last value minus the first, over the years between them, among the echocardiograms that "
    "have that value. It is missing unless they are 180 days or more apart."
)
_ECGS = f"{ecg.ECG_RECORDS} {ecg.ECG_INTERVALS} {ecg.ECG_RHYTHM}"
_ECGS_STEPS = f"{ecg.ECG_INTERVALS_STEPS} {ecg.ECG_RHYTHM_STEPS}"


def _echo_id(name: str, which: str) -> Column:
    return timed(name, "integer", f"the measurement_id of {which}")


def _clip(name: str, meaning: str, measure: str) -> Column:
    return column(name, "number", meaning, tolerance=echo.CLIP_TOLERANCES[measure])


def _outputs(evidence: Sequence[Column], measures: Sequence[Column]) -> Outputs:
    main, names = measures[0], ", ".join(each.name for each in measures)
    widest = max(filter(None, (each.tolerance for each in measures)), default=None)
    group = timed("group", "text", "as the protocol names it")
    return Outputs(
        tables=(
            Table(
                file="cohort.csv",
                row="patient of the cohort",
                keys=ids("subject_id"),
                columns=(group, *evidence, *measures),
            ),
            Table(
                file="summary.csv",
                row="measure of each group that has a patient, even if no patient there has a value",
                keys=(
                    column("group", "text"),
                    column("measure", "text", f"one of these columns of cohort.csv: {names}"),
                ),
                columns=(
                    column("n", "integer", "patients with a value"),
                    *(column(name, "number", tolerance=widest) for name in ("mean", "median")),
                ),
                rows_check="answer",
            ),
        ),
        answer=(
            column("patients", "integer", "in the cohort"),
            column(f"with_{main.name}", "integer", "patients who have that value"),
            column(f"median_{main.name}", "number", "of the whole cohort", tolerance=main.tolerance),
        ),
    )


def _study(
    profile: Callable[[], Any],
    *,
    evidence: Sequence[Column],
    measures: Sequence[Column],
    question: str,
    protocol: Sequence[str],
    steps: Sequence[str],
    sources: str,
    mistakes: Sequence[Mistake],
) -> Study:
    return Study(
        question=question,
        protocol=[*protocol, shared.LIMITS],
        steps=[*steps, "Group the patients, and summarise each measure over those who have it."],
        outputs=_outputs(evidence, measures),
        design=program.Design(profile, tuple(each.name for each in evidence), tuple(each.name for each in measures)),
        sources=["echo_measurements", *sources.split()],
        mistakes=mistakes,
        interprets_text="discharge" in sources.split(),
    )


STUDIES = [
    _study(
        program.recovery,
        evidence=[_echo_id(f"{name}_id", f"the {name}") for name in ("index", "recovery", "relapse")],
        measures=[
            timed("net_change", "number", "the last LVEF minus that of the index"),
            timed("nadir", "number", "the lowest LVEF from the index to the recovery, or to the last with no recovery"),
            timed("days_to_recovery", "number", "from the index"),
        ],
        question="Outside acute illness, how often does a reduced ejection fraction recover, and does the recovery "
        "last?",
        protocol=[
            "Only stable echocardiograms with an LVEF count, throughout. One is not stable if it was made during an "
            "ICU stay, or in the 14 days from arrival for an admission whose principal diagnosis is acute myocardial "
            "infarction or sepsis, whether or not the patient was still in hospital. The index is the patient's first "
            "with an LVEF of 40 or less. The cohort is the patients who have another 30 days or more after it.",
            "The recovery is the first echocardiogram, 30 days or more after the index, whose LVEF is above 40 and at "
            "least 10 points above the lowest so far, counting from the index. The relapse is the first that follows "
            "the recovery with an LVEF of 40 or less, or at least 10 points below the highest so far, counting from "
            "the recovery. The group is `not_recovered`, `relapsed`, or else `sustained` if there is an "
            "echocardiogram 90 days or more after the recovery and `unconfirmed` if not.",
            shared.ECHO_LVEF,
            f"{ehr.ADMISSION} {ehr.ICU_STAY}",
            f"{ehr.PRINCIPAL} {ehr.DIAGNOSES['myocardial_infarction']} {ehr.DIAGNOSES['sepsis']}",
        ],
        steps=[
            shared.ECHO_LVEF_STEPS,
            f"{ehr.ADMISSION_STEPS} {ehr.ICU_STAY_STEPS} {ehr.CODED_STEPS}",
            "Drop the unstable studies, then walk through each patient's rest with a running minimum and maximum.",
        ],
        sources="admissions icustays diagnoses_icd",
        mistakes=[
            Mistake(
                "gain_from_index",
                "It keeps the index LVEF as the nadir, though a lower one follows.",
                "time",
                "nadir = min(nadir, echo.lvef)",
                "pass",
            ),
            Mistake(
                "icu_echos_kept",
                "It counts echocardiograms from the ICU as stable.",
                "time",
                'echos["stay_id"].isna() & ',
                "",
            ),
            echo.VISUAL_LVEF_ONLY.failing("time"),
            echo.OTHER_ECHO_TYPES_KEPT,
        ],
    ),
    _study(
        program.decline,
        evidence=[
            _echo_id("baseline_id", "the baseline"),
            _echo_id("decline_id", "the decline"),
            timed("comparisons", "integer", "echocardiograms that have a fall"),
        ],
        measures=[
            timed("largest_fall", "number", "of all the patient's falls"),
            timed("days_to_decline", "number", "from the baseline"),
        ],
        question="In patients with a normal ejection fraction and no known heart failure, how often does it decline, "
        "and is the decline confirmed?",
        protocol=[
            f"{_WITH_LVEF} The baseline is the patient's first. A patient is at risk if its LVEF is 50 or more and, "
            "by its time, there was no known sign of heart failure: neither a code for it, which is known from the "
            "end of its admission, nor an available NT-proBNP of 900 pg/mL or more, however old.",
            "An echocardiogram's fall is the highest LVEF from 730 days to 7 days before it, minus its own. It can be "
            "zero or negative, and there is none with no LVEF in that window. The cohort is the patients at risk who "
            "have a fall. The decline is the first echocardiogram with a fall of 10 or more and an LVEF under 55. The "
            "first one 14 days or more after the decline checks it: the group is `confirmed` if its LVEF is under 55 "
            "too, `reversed` if not, and `unchecked` if there is none. The other patients are `no_decline`.",
            shared.ECHO_LVEF,
            f"{ehr.ADMISSION} {shared.HEART_FAILURE}",
            f"{ehr.LABS} {ehr.LAB_AVAILABLE}",
        ],
        steps=[
            shared.ECHO_LVEF_STEPS,
            f"{ehr.ADMISSION_STEPS} {shared.HEART_FAILURE_STEPS} Use only the admissions that had ended by the "
            "baseline.",
            f"{ehr.lab_steps('nt_probnp')} {ehr.LAB_AVAILABLE_STEPS}",
        ],
        sources="admissions diagnoses_icd labevents",
        mistakes=[
            Mistake(
                "codes_of_open_admission",
                "It uses the diagnoses of an admission that had not yet ended, which are coded only afterwards.",
                "cohort",
                '.groupby("subject_id")["end"].min()',
                '.groupby("subject_id")["arrival"].min()',
            ),
            Mistake(
                "baseline_never_expires",
                "It compares an LVEF with all earlier ones, however old.",
                "cohort",
                "days_apart(each, echo) <= 730",
                "days_apart(each, echo)",
            ),
            echo.LVEF_LOWER_END.failing("time"),
            echo.ECHO_TEXT_VALUES_DROPPED.failing("cohort"),
        ],
    ),
    _study(
        program.slopes_by_therapy,
        evidence=[
            timed("hadm_id", "integer", "of the index"),
            timed("echos", "integer", "in the series"),
            _echo_id("last_id", "the last in the series"),
        ],
        measures=[
            timed("lvef_slope", "number", "points a year"),
            timed("lvedd_slope", "number", "of the end-diastolic diameter, in cm a year"),
            timed("tapse_slope", "number", "cm a year"),
        ],
        question="How fast do the ventricles change after a discharge with a low ejection fraction, by the drugs that "
        "were prescribed then?",
        protocol=[
            f"{_WITH_LVEF} Of those made during one admission, only the last counts. The index is then the patient's "
            "first that has an LVEF under 50 and belongs to an admission with a discharge summary. The series starts "
            "with it, and takes each later one, inpatient or not, that is 60 days or more after the last one taken "
            "and at most 1,095 days after the index. The cohort is the patients with two or more in their series.",
            "A slope is that of the patient's own least-squares line of the value on time in years, over the "
            "echocardiograms of the series that have the value. It is missing with fewer than two. Group by the "
            "discharge medications of the index's admission: `both` a beta blocker (metoprolol or carvedilol) and a "
            "RAS inhibitor (lisinopril or losartan), `one` of these classes, or `neither`.",
            f"{shared.ECHO_LVEF} {echo.LV_DIAMETERS} {echo.TAPSE}",
            shared.ADMISSIONS,
            f"{notes.DISCHARGE_SUMMARY} {notes.DISCHARGE_MEDICATIONS}",
        ],
        steps=[
            f"{shared.ECHO_LVEF_STEPS} {echo.LV_DIAMETERS_STEPS} {echo.TAPSE_STEPS}",
            f"{shared.ADMISSIONS_STEPS} Keep each admission's last study and every outpatient one, then thin them in "
            "order.",
            f"{notes.DISCHARGE_SUMMARY_STEPS} {notes.DISCHARGE_MEDICATIONS_STEPS}",
        ],
        sources="admissions discharge",
        mistakes=[
            Mistake(
                "spaced_from_index",
                "It measures the gap from the index, and not from the last echocardiogram that was taken.",
                "time",
                "days_apart(kept[-1], echo) >= 60",
                "days_apart(kept[0], echo) >= 60",
            ),
            Mistake(
                "outpatients_as_one_admission",
                "It treats all echocardiograms outside an admission as repeats of one.",
                "cohort",
                'echos["hadm_id"].isna() | ~echos',
                "~echos",
            ),
            echo.ECHO_UNITS_IGNORED.failing("time"),
            notes.DISCHARGE_BRANDS_MISSED.failing("time"),
        ],
    ),
    _study(
        program.aortic_stenosis,
        evidence=[
            _echo_id("baseline_id", "the baseline"),
            timed("baseline_stage", "integer"),
            _echo_id("progression_id", "the progression"),
        ],
        measures=[
            timed("velocity_change", "number", "yearly, of the peak velocity"),
            timed("gradient_change", "number", "yearly, of the mean gradient"),
            timed("egfr", "number", "at the baseline"),
        ],
        question="How fast does aortic stenosis progress, by the kidney function at its first detection?",
        protocol=[
            "An echocardiogram's stage, from 0 to 3, is the highest of those that it has of these three: its grade of "
            "aortic stenosis; that by peak velocity (1 from 2 m/s, 2 from 3, 3 from 4, and 0 below); and that by mean "
            "gradient (1 from 10 mmHg, 2 from 20, 3 from 40, and 0 below). One with none of them is ignored. The "
            "cohort is the patients who reach stage 1 or more, and the baseline is the first that does. Ignore those "
            "before it.",
            "The progression is the first echocardiogram from which the stage is above the baseline's for good: on "
            f"it and on every one that follows, if any does. {_YEARLY_CHANGE}",
            "The eGFR comes from the last creatinine drawn in the 365 days up to the baseline, of those that were "
            "available by then. With r the creatinine over 0.7 for a woman or 0.9 for a man, it is 142 * r^a * "
            "0.9938^age, times 1.012 for a woman. The power a is -1.2 if r is 1 or more, and otherwise -0.241 for a "
            "woman or -0.302 for a man. Age is that at the baseline. The groups are `reduced` (under 60), `normal` "
            "and `unknown`.",
            f"{shared.ECHOS} {echo.AORTIC_FLOW} {echo.VALVE_GRADES}",
            f"{ehr.LABS} {ehr.LAB_AVAILABLE} {ehr.LAB_TIES} {ehr.AGE}",
        ],
        steps=[
            f"{shared.ECHOS_STEPS} {echo.AORTIC_FLOW_STEPS}",
            echo.VALVE_GRADES_STEPS,
            f"{ehr.lab_steps('creatinine')} {ehr.LAB_AVAILABLE_STEPS} {ehr.AGE_STEPS}",
        ],
        sources="admissions patients labevents",
        mistakes=[
            Mistake(
                "stage_by_words_alone",
                "It stages the valve by the reported grade, and ignores the Doppler values.",
                "time",
                '[*stages, echos["aortic_stenosis"]]',
                '[echos["aortic_stenosis"]]',
            ),
            echo.ECHO_UNITS_IGNORED.failing("time"),
            ehr_mistakes.ANCHOR_AGE_AS_AGE.failing("time"),
            ehr_mistakes.LABS_AVAILABLE_WHEN_DRAWN,
        ],
    ),
    _study(
        program.time_at_home,
        evidence=[timed("hadm_id", "integer", "of the index admission")],
        measures=[
            timed("mean_lvef", "number", "over the covered time, weighted by time"),
            timed("days_covered", "number"),
            timed("days_reduced", "number", "covered time with an LVEF of 40 or less"),
        ],
        question="In the two years after a first discharge with heart failure, how much of their time at home do "
        "patients spend with a reduced ejection fraction?",
        protocol=[
            "The index admission is the patient's first that has heart failure coded and is not a hospital death. The "
            "horizon is 730 days after its end. Observation runs from that end to the horizon or to the end of "
            "follow-up, whichever is earlier. A date stands for the midnight at which it starts.",
            "The LVEF in force at any moment is the patient's latest so far, wherever and whenever it was measured, "
            "unless that is over 365 days old. Covered time is the time under observation, outside every admission, "
            "with an LVEF in force. The cohort is the patients who have any. The group is `died` for a known death by "
            "the horizon, otherwise `alive` if follow-up reaches the horizon, and otherwise `censored`.",
            shared.ECHO_LVEF,
            f"{ehr.ADMISSION} {ehr.HOSPITAL_DEATH} {ehr.FOLLOW_UP}",
            shared.HEART_FAILURE,
        ],
        steps=[
            f"{ehr.ADMISSION_STEPS} {ehr.HOSPITAL_DEATH_STEPS} {shared.HEART_FAILURE_STEPS} {ehr.FOLLOW_UP_STEPS}",
            shared.ECHO_LVEF_STEPS,
            "Give each LVEF a period, until the next or for 365 days. Cut it to the observation, and subtract its "
            "overlap with each admission.",
        ],
        sources="admissions patients diagnoses_icd",
        mistakes=[
            Mistake(
                "hospital_time_counted",
                "It counts the time of a readmission as time at home.",
                "time",
                ' - spans["start"] - away)',
                ' - spans["start"])',
            ),
            Mistake(
                "lvef_never_expires",
                "It carries an LVEF forward without a limit.",
                "time",
                '"replaced", "expires", ',
                '"replaced", ',
            ),
            ehr_mistakes.FOLLOW_UP_TOO_LONG,
            ehr_mistakes.HYPERTENSIVE_HEART_FAILURE_MISSED.failing("cohort"),
        ],
    ),
    _study(
        program.with_quoted_values,
        evidence=[
            timed("values", "integer", "in the series"),
            timed("quoted_values", "integer", "those of them that are from summaries"),
            timed("nadir_time", "time", "of the first value that equals the nadir"),
        ],
        measures=[
            timed("nadir", "number", "the lowest value"),
            timed("rebound", "number", "the last value minus the nadir"),
            timed("crossings", "integer", "how often consecutive values differ in whether they are reduced"),
        ],
        question="What course does the ejection fraction take, once values that are known only from discharge "
        "summaries are added to the echocardiograms?",
        protocol=[
            "A patient's series is built in order of time. Every echocardiogram's LVEF enters it. A summary's quoted "
            "LVEF is dated at the end of its admission, and enters unless an echocardiogram with an LVEF was made "
            "during that admission, or it looks copied. It looks copied if the latest value that has entered the "
            "series, of either kind, is at most 365 days older and differs from it by under 5 points.",
            "The cohort is the patients with three or more values in their series, of either kind. A value of 40 or "
            "less is reduced. By the first and the last value, the group is `stays_reduced` (both are), `improves` "
            "(only the first), `declines` (only the last) or `stays_above` (neither).",
            shared.ECHO_LVEF,
            shared.ADMISSIONS,
            f"{notes.DISCHARGE_SUMMARY} {notes.NOTED_LVEF}",
        ],
        steps=[
            shared.ECHO_LVEF_STEPS,
            shared.ADMISSIONS_STEPS,
            f"{notes.DISCHARGE_SUMMARY_STEPS} {notes.NOTED_LVEF_STEPS}",
            "Merge both kinds by time, and compare each quoted value with the last that was kept.",
        ],
        sources="admissions discharge",
        mistakes=[
            Mistake(
                "copied_values_kept",
                "It counts a quoted LVEF that repeats the previous value.",
                "cohort",
                'value.source == "echo" or not is_copy',
                "True",
            ),
            notes.NOTED_LVEF_OLDER_TAKEN.failing("time"),
            notes.NOTED_LVEF_RANGE_END_TAKEN.failing("time"),
            notes.DISCHARGE_ADDENDA_IGNORED.failing("time"),
        ],
    ),
    _study(
        program.by_rhythm,
        evidence=[
            timed("pairs", "integer"),
            *(timed(f"{when}_study_id", "integer", f"of the ECG of the {when} pair") for when in ("first", "last")),
        ],
        measures=[
            timed("lvef_change", "number"),
            timed("la_vol_change", "number", "of the left atrium's volume"),
            timed("heart_rate_change", "number", "on the ECGs"),
        ],
        question="How do the ejection fraction and the left atrium change over time, by the rhythm around each "
        "echocardiogram?",
        protocol=[
            "Pair a patient's echocardiograms that have an LVEF with their ECGs in sinus rhythm or fibrillation, not "
            "hedged, at most 90 days apart. Each echocardiogram and each ECG is used at most once: take the closest "
            "possible pair, then the closest among what is left, and so on. Of pairs that are as close, take that "
            "with the earlier echocardiogram, and then that with the earlier ECG.",
            "Order the pairs by their echocardiograms. The cohort is the patients whose first and last paired "
            "echocardiograms are 30 days or more apart. A change is the value in the last pair minus that in the "
            "first, and is missing if either is. The group is `sinus` or `fibrillation` if every pair has that "
            "rhythm, and otherwise `mixed`.",
            f"{shared.ECHO_LVEF} {echo.LEFT_ATRIUM}",
            _ECGS,
        ],
        steps=[
            f"{shared.ECHO_LVEF_STEPS} {echo.LEFT_ATRIUM_STEPS}",
            _ECGS_STEPS,
            "List every possible pair, sort by the gap, and accept each whose two members are still free.",
        ],
        sources="ecg_measurements",
        mistakes=[
            Mistake(
                "ecg_paired_twice",
                "It gives each echocardiogram its nearest ECG, even one that is already paired.",
                "cohort",
                " and candidate.study_id != each.study_id",
                "",
            ),
            ecg.ECG_FIRST_LINE_ONLY.failing("time"),
            ecg.ECG_ANY_DOUBT_HEDGES.failing("time"),
            echo.LVEF_LOWER_END.failing("time"),
        ],
    ),
    _study(
        program.mitral_regurgitation,
        evidence=[
            timed("final_grade", "integer", "the last confirmed grade"),
            _echo_id("change_id", "the echocardiogram at which the confirmed grade first changed"),
        ],
        measures=[
            timed("atrium_change", "number", "yearly, of the indexed volume of the left atrium"),
            timed("tr_change", "number", "yearly, of the tricuspid regurgitant gradient"),
        ],
        question="When mitral regurgitation changes for two studies running, what happens to the left atrium and the "
        "pulmonary pressure?",
        protocol=[
            "The cohort is the patients with three or more echocardiograms that grade mitral regurgitation. Going "
            "through those in order, the confirmed grade starts as the first one's. It changes at an echocardiogram "
            "if that one and the graded one just before it are both above the confirmed grade, or both below it, and "
            "becomes whichever of the two is nearer to it. The group is `worse`, `better` or `same`, by the last "
            "confirmed grade against the first.",
            f"{_YEARLY_CHANGE} Those echocardiograms need not grade the valve. The indexed volume is the left "
            "atrium's volume over the body surface area, which is the square root of height (cm) * weight (kg) / "
            "3600. Height is the median of all the patient's clinic heights. Weight is the mean clinic weight on the "
            "date nearest to the date of the echocardiogram, at most 365 days away; of two as near, the earlier.",
            f"{shared.ECHOS} {echo.VALVE_GRADES} {echo.LEFT_ATRIUM} {echo.TR_GRADIENT}",
            ehr.CLINIC_VALUES,
        ],
        steps=[
            f"{shared.ECHOS_STEPS} {echo.LEFT_ATRIUM_STEPS} {echo.TR_GRADIENT_STEPS}",
            echo.VALVE_GRADES_STEPS,
            ehr.CLINIC_VALUES_STEPS,
        ],
        sources="omr",
        mistakes=[
            echo.GRADE_NONE_READ_AS_MISSING.failing("cohort"),
            echo.HIGHER_VALVE_GRADE.failing("time"),
            echo.TR_VELOCITY_UNUSED.failing("time"),
            ehr_mistakes.CLINIC_NAME_VARIANTS_MISSED.failing("time"),
        ],
    ),
    _study(
        program.first_and_last_clip,
        evidence=[
            *(
                timed(f"{when}_study_id", "integer", f"of the {when} imaged echocardiogram")
                for when in ("first", "last")
            ),
            timed("later_nadir", "number"),
            *(_clip(f"{when}_edv", f"the {when} clip's end-diastolic volume", "edv_ml") for when in ("first", "last")),
        ],
        measures=[
            _clip(f"{when}_ef", f"the {when} clip's area-length ejection fraction", "clip_ef")
            for when in ("first", "last")
        ],
        question="In patients with heart disease, what do the first and the last stored clip show of the left "
        "ventricle's size and function?",
        protocol=[
            "The cohort is the patients who have heart failure or coronary disease coded for any admission, and an "
            "imaged echocardiogram with an apical four-chamber clip, with or without structured measurements. Measure "
            "the clip of the first such study, and that of the last if it is 30 days or more after the first. "
            "Otherwise there is no last. Of imaged studies at the same time, that with the lower study_id is the "
            "earlier.",
            "The later nadir is the lowest LVEF in the structured measurements of any echocardiogram after the time "
            "of the first study, imaged or not. The group is `after_diagnosis` if, by the time of the first study, "
            "the patient had arrived for an admission with one of those codes, and otherwise `before_diagnosis`.",
            f"{echo.IMAGED_ECHO} {echo.FOUR_CHAMBER_CLIP} {echo.CAVITY} {echo.AREA_LENGTH}",
            f"{echo.RESTING_ECHO} {echo.ECHO_VALUES} {echo.LVEF}",
            f"{ehr.ADMISSION} {shared.HEART_FAILURE} {ehr.DIAGNOSES['coronary_disease']}",
        ],
        steps=[
            f"{ehr.ADMISSION_STEPS} {shared.HEART_FAILURE_STEPS}",
            f"{echo.IMAGED_ECHO_STEPS} {echo.CLIP_STEPS}",
            f"{echo.CAVITY_STEPS} {echo.AREA_LENGTH_STEPS}",
            shared.ECHO_LVEF_STEPS,
        ],
        sources="admissions diagnoses_icd echo_studies echo_records echo_clips",
        mistakes=[
            echo.ONE_VIEW_LABEL,
            echo.LARGEST_CHAMBER_MEASURED,
            echo.SQUARE_PIXELS,
            echo.SCANNER_TIME_USED,
        ],
    ),
    _study(
        program.short_axis_at_nadir,
        evidence=[
            timed("study_id", "integer", "of the worst imaged echocardiogram"),
            _echo_id("next_id", "the first follow-up"),
            timed("best_gain", "number", "the highest LVEF of a follow-up, minus that of the worst study"),
            _clip("ed_area_cm2", "the end-diastolic area", "ed_area_cm2"),
            _clip("es_area_cm2", "the end-systolic area", "es_area_cm2"),
        ],
        measures=[column("fac", "number", "the fractional area change", tolerance=echo.SHORT_AXIS_FAC_TOLERANCE)],
        question="How does the ventricle contract in short axis on a patient's worst imaged study, and how far does "
        "the ejection fraction then recover, by the width of the QRS?",
        protocol=[
            "The cohort is the patients with an imaged echocardiogram that has both a parasternal short-axis clip and "
            "an LVEF in its structured measurements. The worst of these is that with the lowest LVEF, or the earliest "
            "of several. Measure its clip. A follow-up is any echocardiogram with an LVEF, imaged or not, from 30 to "
            "730 days after it.",
            "Take the patient's ECG nearest to the worst study, at most 180 days before or after it, of those that "
            "have a QRS duration and are not paced; of two as near, the earlier. The group is `wide` for a QRS of 110 "
            "ms or more, `narrow` for less, and `no_ecg` with none.",
            f"{echo.IMAGED_ECHO} {echo.SHORT_AXIS_CLIP} {echo.CAVITY}",
            shared.ECHO_LVEF,
            _ECGS,
        ],
        steps=[
            shared.ECHO_LVEF_STEPS,
            f"{echo.IMAGED_ECHO_STEPS} {echo.CLIP_STEPS} Drop the studies with no such clip before choosing the worst.",
            echo.CAVITY_STEPS,
            _ECGS_STEPS,
        ],
        sources="ecg_measurements echo_studies echo_records echo_clips",
        mistakes=[
            echo.ONE_VIEW_LABEL,
            echo.FIRST_FRAME_AS_END_DIASTOLE,
            echo.VISUAL_LVEF_ONLY.failing("time"),
            Mistake(
                "first_study_as_worst",
                "It measures a patient's first imaged study, and not the worst.",
                "time",
                '["lvef", "echo_time", "measurement_id"]',
                '["echo_time", "measurement_id"]',
            ),
        ],
    ),
]
