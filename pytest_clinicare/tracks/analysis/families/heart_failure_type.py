"""The studies that label admissions by the type, the course or the treatment of heart failure."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from ..definitions import cohort_evidence as shared
from ..definitions import discharge_notes as notes
from ..definitions import ecg, echo, ehr, ehr_mistakes, xray, xray_mistakes
from ..mistakes import Mistake
from ..outputs import Column, column, timed
from ..programs import heart_failure_type as program
from ..study import Study

_TYPES = (
    "The type is `reduced` for an LVEF of 40 or less, `preserved` from 50, `mildly_reduced` between, and `unknown` "
    "with no LVEF."
)
_RECENT = "The recent echocardiogram at a time is the patient's latest with an LVEF in the 365 days up to that time."
_NOTED = f"{notes.DISCHARGE_SUMMARY} {notes.NOTED_HEART_FAILURE}"
_NOTED_STEPS = f"{notes.DISCHARGE_SUMMARY_STEPS} {notes.NOTED_HEART_FAILURE_STEPS}"
_DOSES = f"{ehr.DRUGS} {ehr.DOSES}"
_DOSES_STEPS = f"{ehr.DOSES_STEPS} {ehr.DRUGS_STEPS}"
_LABS = f"{ehr.LABS} {ehr.LAB_AVAILABLE} {ehr.LAB_TIES}"
_MEDICATIONS = f"{notes.DISCHARGE_MEDICATIONS} {notes.DISCHARGE_DAILY_DOSE}"
_MEDICATIONS_STEPS = f"{notes.DISCHARGE_MEDICATIONS_STEPS} {notes.DISCHARGE_DAILY_DOSE_STEPS}"
_RECENT_ECHO = timed("measurement_id", "integer", "of the recent echocardiogram"), timed("lvef", "number", "its LVEF")


def _study(
    label: Callable[[], Any],
    labels: str,
    *evidence: Column,
    question: str,
    protocol: Sequence[str],
    steps: Sequence[str],
    sources: str,
    mistakes: Sequence[Mistake],
) -> Study:
    return Study(
        question=question,
        protocol=[*protocol, shared.ADMISSIONS, shared.LIMITS],
        steps=[shared.ADMISSIONS_STEPS, *steps],
        outputs=shared.labelled_outputs("admission", "hadm_id", timed("arrival", "time"), labels.split(), evidence),
        design=program.Design(label, tuple(labels.split()), tuple(each.name for each in evidence)),
        sources=["admissions", *sources.split()],
        mistakes=mistakes,
        interprets_text=bool({"discharge", "cxr_reports"} & set(sources.split())),
    )


def _film(when: str) -> tuple[Column, ...]:
    return (
        timed(f"{when}_study_id", "integer", f"of the {when} X-ray study"),
        column(f"{when}_cardiothoracic_ratio", "number", "on its frontal image", tolerance=xray.RATIO_TOLERANCE),
        column(
            f"{when}_fluid_cm",
            "number",
            "the sum of that image's two effusion heights",
            tolerance=2 * xray.LENGTH_TOLERANCE_CM,
        ),
    )


STUDIES = [
    _study(
        program.type_by_echo,
        "reduced mildly_reduced preserved improved unknown",
        timed("measurement_id", "integer", "of the admission's echocardiogram"),
        timed("lvef", "number", "its LVEF"),
        timed("earlier_nadir", "number"),
        column("coded_type", "text"),
        question="Which type of heart failure does echocardiography show in the admissions that are billed for it, "
        "and which type do the codes state?",
        protocol=[
            "The cohort is every admission for which heart failure is coded. Only echocardiograms with an LVEF count. "
            "An admission's echocardiogram is the patient's latest from 365 days before arrival to the admission's "
            "end. Failing that, it is the first in the 90 days after the end, provided that the patient had not yet "
            "arrived for another admission, of whatever kind.",
            "The earlier nadir is the patient's lowest LVEF from 90 days or more before that echocardiogram. The "
            "label is `improved` if the LVEF is above 40, the earlier nadir is 40 or less, and they differ by 10 "
            f"points or more. Otherwise it is the type. {_TYPES}",
            "The coded type is what the admission's codes, taken together, state of the heart failure: `systolic`, "
            "`diastolic`, `both` or `unspecified`.",
            shared.HEART_FAILURE,
            shared.ECHO_LVEF,
        ],
        steps=[
            f"{shared.HEART_FAILURE_STEPS} After 428 or I50, a 2 is systolic, a 3 diastolic and a 4 both.",
            shared.ECHO_LVEF_STEPS,
            "Find each next arrival among all admissions. Choose the echocardiogram, then look back from it for the "
            "nadir.",
        ],
        sources="diagnoses_icd echo_measurements",
        mistakes=[
            Mistake(
                "echo_of_next_admission",
                "It uses an echocardiogram from after the patient's next arrival.",
                "time",
                ' & ~(time >= pairs["next_arrival"])',
                "",
            ),
            Mistake(
                "nadir_without_gap",
                "It takes the nadir from echocardiograms of the last 90 days too.",
                "time",
                '"inf"), -90 * 24)',
                '"inf"), 0)',
            ),
            ehr_mistakes.HYPERTENSIVE_HEART_FAILURE_MISSED.failing("cohort"),
            echo.LVEF_LOWER_END.failing("time"),
        ],
    ),
    _study(
        program.known_on_first_day,
        "no_history reduced mildly_reduced preserved unknown",
        timed("coded_hadm_id", "integer", "the latest earlier admission that was known to be coded for heart failure"),
        timed("noted_hadm_id", "integer", "the latest earlier admission whose summary, as then known, affirmed it"),
        timed("lvef", "number", "the working LVEF"),
        timed("lvef_source", "text", "`echo` or `summary`"),
        timed("nt_probnp", "number", "the last drawn during the admission, of the results that were known"),
        question="One day into an unplanned readmission, what could the team have known of the patient's heart "
        "failure and its type?",
        protocol=[
            "The cutoff is 24 hours after arrival. The cohort is every admission that is not elective, is not the "
            "patient's first, and ends after its cutoff. Describe each by what was known at its cutoff, that moment "
            "included. An admission's codes become known 7 days after its end, a note when it is filed, an "
            "echocardiogram at its time, and a laboratory result when it is available. Codes and summaries count only "
            "from the patient's earlier admissions.",
            "The working LVEF is the latest that is dated in the 365 days up to the cutoff, whether measured by an "
            "echocardiogram or quoted in a summary. A quoted one is dated at the end of its admission, and yields to "
            "an echocardiogram of the same time.",
            "The label is `no_history` if no code and no summary, however old, showed heart failure. Otherwise it is "
            f"the type by the working LVEF. {_TYPES} The other columns are filled in whatever the label.",
            f"{ehr.ELECTIVE} {shared.HEART_FAILURE}",
            f"{_NOTED} {notes.NOTED_LVEF}",
            shared.ECHO_LVEF,
            _LABS,
        ],
        steps=[
            f"{ehr.ELECTIVE_STEPS} {shared.HEART_FAILURE_STEPS}",
            f"{_NOTED_STEPS} {notes.NOTED_LVEF_STEPS}",
            "For each cutoff, drop the summaries and addenda with a later storetime, and only then apply the addenda.",
            shared.ECHO_LVEF_STEPS,
            f"{ehr.lab_steps('nt_probnp')} {ehr.LAB_AVAILABLE_STEPS}",
        ],
        sources="diagnoses_icd discharge echo_measurements labevents",
        mistakes=[
            Mistake(
                "codes_known_at_discharge",
                "It uses an admission's codes from its end, before they were known.",
                "time",
                ' + 7 * ONE_DAY <= earlier["cutoff"]',
                ' <= earlier["cutoff"]',
            ),
            Mistake(
                "notes_known_before_filing",
                "It uses a note from the day of discharge, before it was filed.",
                "time",
                'filed=notes["storetime"]',
                'filed=notes["charttime"]',
            ),
            notes.NOTED_HEART_FAILURE_NEGATION_MISSED.failing("time"),
            notes.NOTED_LVEF_OLDER_TAKEN.failing("time"),
        ],
    ),
    _study(
        program.adjudicated,
        "definite probable unlikely",
        timed("labevent_id", "integer", "of the first NT-proBNP"),
        timed("threshold", "number", "for NT-proBNP"),
        timed("study_id", "integer", "of the first X-ray study that shows congestion"),
        timed("treated", "time", "when the criterion of treatment was first met"),
        timed("lvef", "number", "of the recent echocardiogram at the admission's end"),
        question="Without looking at billing codes, which unplanned admissions with an early NT-proBNP were for acute "
        "heart failure?",
        protocol=[
            "The cohort is every admission that is not elective, has a medication administration record, and has an "
            "NT-proBNP drawn within 24 hours of arrival. It is `definite` if it meets all three criteria, `probable` "
            "with two, and otherwise `unlikely`. The results, X-rays and doses must belong to the admission.",
            "Peptide: the first NT-proBNP is above the threshold, which by age at arrival is 450 pg/mL under 50, 900 "
            "from 50 to 75, and 1,800 above 75. It is halved for a BMI of 35 or more: the mean of those on the latest "
            "date that has a clinic BMI, from 365 days to 1 day before the date of arrival. Congestion: a chest X-ray "
            "study within 48 hours of arrival whose report has edema or effusion present. Treatment: any two doses of "
            "furosemide that are 4 to 24 hours apart, both within 72 hours of arrival.",
            f"{ehr.ELECTIVE} {ehr.AGE} {ehr.LABS} {ehr.LAB_TIES} A clinic BMI is one in the outpatient record, as "
            "recorded, from 10 to 100.",
            f"{_DOSES} {ehr.DOSE_RECORD}",
            f"{xray.XRAY_STUDY} {xray.XRAY_REPORT_FINDING}",
            f"{_RECENT} {shared.ECHO_LVEF}",
        ],
        steps=[
            f"{ehr.ELECTIVE_STEPS} {ehr.DOSE_RECORD_STEPS} {ehr.lab_steps('nt_probnp')}",
            f"{ehr.AGE_STEPS} {ehr.CLINIC_VALUES_STEPS}",
            f"{xray.XRAY_STUDY_STEPS} {xray.XRAY_REPORT_FINDING_STEPS}",
            f"{_DOSES_STEPS} Treatment is met at the earliest dose that has another 4 to 24 hours before it.",
            shared.ECHO_LVEF_STEPS,
        ],
        sources="patients labevents omr emar prescriptions cxr_metadata cxr_reports echo_measurements",
        mistakes=[
            ehr_mistakes.LAB_LIMITS_DROPPED.failing("cohort"),
            ehr_mistakes.DOSES_NOT_GIVEN_COUNTED,
            xray_mistakes.XRAY_HEDGE_IGNORED.failing("time"),
            ehr_mistakes.ANCHOR_AGE_AS_AGE.failing("time"),
        ],
    ),
    _study(
        program.therapy_at_discharge,
        "unsafe complete partial untreated",
        timed("measurement_id", "integer", "of the recent echocardiogram"),
        timed("lvef", "number", "the one that admits to the cohort"),
        timed("potassium", "number", "at discharge"),
        timed("creatinine", "number", "at discharge"),
        *(
            column(name, "number", "the share of the target dose, in per cent; 0 if not taken")
            for name in program.TARGET_DOSES
        ),
        question="How complete, and how safe, is the drug treatment with which patients with reduced ejection "
        "fraction leave the hospital?",
        protocol=[
            "The cohort is every admission that ends neither in hospital death nor in discharge to hospice, whose "
            "summary affirms heart failure, and whose LVEF is 40 or less. The LVEF is that of the recent "
            f"echocardiogram at the admission's end or, only if there is none, the quoted one. {_RECENT}",
            "Three classes of discharge medication count, with these daily targets: beta blockers (metoprolol 200 mg, "
            "carvedilol 50), RAS inhibitors (lisinopril 40, losartan 150) and the MRA (spironolactone 50). A class's "
            "share is the sum over its drugs of the daily dose over the target, with no cap.",
            "The potassium and the creatinine at discharge are each the last drawn during the admission, of the "
            "results that were available by its end. Haemolysed potassium results are passed over. RAS inhibitors and "
            "the MRA are barred by a potassium above 5.0, or a creatinine above 2.0 in a woman or 2.5 in a man. A "
            "missing value bars nothing. The label is the first that fits: `unsafe` (takes a barred class), "
            "`complete` (takes every class that is not barred), `partial` (takes some class), `untreated`.",
            f"{ehr.HOSPITAL_DEATH} {_NOTED} {notes.NOTED_LVEF} {_MEDICATIONS}",
            shared.ECHO_LVEF,
            f"{_LABS} {ehr.HEMOLYSIS}",
        ],
        steps=[
            f"{ehr.HOSPITAL_DEATH_STEPS} Hospice is in discharge_location. {_NOTED_STEPS} {notes.NOTED_LVEF_STEPS}",
            shared.ECHO_LVEF_STEPS,
            f"{ehr.lab_steps('potassium', 'creatinine')} {ehr.LAB_AVAILABLE_STEPS} {ehr.HEMOLYSIS_STEPS}",
            _MEDICATIONS_STEPS,
        ],
        sources="patients discharge echo_measurements labevents",
        mistakes=[
            notes.DISCHARGE_HELD_DRUGS_COUNTED,
            notes.DISCHARGE_TABLET_COUNT_IGNORED,
            ehr_mistakes.LABS_AVAILABLE_WHEN_DRAWN,
            Mistake(
                "quoted_lvef_preferred",
                "It prefers the summary's LVEF to that of the echocardiogram.",
                "cohort",
                'cohort["lvef"].fillna(cohort["quoted_lvef"])',
                'cohort["quoted_lvef"].fillna(cohort["lvef"])',
            ),
        ],
    ),
    _study(
        program.diuretic_change,
        "no_diuretic started raised lowered unchanged",
        timed("previous_hadm_id", "integer"),
        column("loop_mg", "number", "the loop dose"),
        timed("previous_loop_mg", "number", "that of the previous admission"),
        timed("weight_change_kg", "number", "the discharge weight minus the reference weight", tolerance=0.05),
        timed("nyha_change", "integer", "the NYHA class minus that of the previous admission"),
        column(
            "furosemide_days",
            "integer",
            "calendar dates with a dose of furosemide during the admission; missing if it has no medication "
            "administration record",
        ),
        question="From one discharge to the next, how do the loop diuretic, the weight and the symptoms of patients "
        "with heart failure change?",
        protocol=[
            "The cohort is every admission that has a summary, is not a hospital death, and has heart failure coded "
            "or affirmed by its summary, if the patient's previous admission (the one just before it, whatever it was "
            "for) also has a summary and ended at most 365 days before this arrival.",
            "The loop dose is the daily dose of furosemide plus twice that of torsemide among the discharge "
            "medications, and 0 with neither. Compared with the previous admission's, the label is `no_diuretic` (0 "
            "both times), `started` (from 0), or else `raised`, `lowered` (also to 0) or `unchanged`.",
            "The reference weight is the mean clinic weight on the latest date that has one and lies strictly between "
            "the date on which the previous admission ended and the date of this arrival. Failing that, it is the "
            "previous discharge weight. A clinic weight is one in the outpatient record, in kg, from 25 to 300.",
            f"{ehr.HOSPITAL_DEATH} {shared.HEART_FAILURE}",
            f"{_NOTED} {_MEDICATIONS} {notes.DISCHARGE_WEIGHT} {notes.NYHA_CLASS}",
            f"{_DOSES} {ehr.DOSE_RECORD}",
        ],
        steps=[
            f"Find the previous admission before any exclusion. {ehr.HOSPITAL_DEATH_STEPS} "
            f"{shared.HEART_FAILURE_STEPS}",
            f"{_NOTED_STEPS} {notes.DISCHARGE_WEIGHT_STEPS} {notes.NYHA_CLASS_STEPS}",
            _MEDICATIONS_STEPS,
            ehr.CLINIC_VALUES_STEPS,
            f"{_DOSES_STEPS} {ehr.DOSE_RECORD_STEPS}",
        ],
        sources="diagnoses_icd discharge omr emar prescriptions",
        mistakes=[
            Mistake(
                "torsemide_not_converted",
                "It counts a milligram of torsemide as one of furosemide.",
                "answer",
                '"torsemide": 2}',
                '"torsemide": 1}',
            ),
            notes.DISCHARGE_OTHER_WEIGHT_TAKEN.failing("time"),
            notes.NYHA_ON_ADMISSION_TAKEN.failing("time"),
            notes.DISCHARGE_BRANDS_MISSED,
            ehr_mistakes.NO_RECORD_AS_NO_DOSE.failing("answer"),
        ],
    ),
    _study(
        program.kidneys_during_diuresis,
        "unassessed stable transient persistent",
        timed("course_start", "time", "the course's first dose"),
        timed("course_end", "time", "its last dose"),
        timed("baseline", "number", "creatinine"),
        timed("labevent_id", "integer", "of the first watched result that is raised"),
        *_RECENT_ECHO,
        question="How often does kidney function worsen during the first course of furosemide in heart failure, and "
        "does it recover before discharge?",
        protocol=[
            "The cohort is every admission that has heart failure coded and not end-stage kidney disease, and whose "
            "first dose of furosemide was within 48 hours of arrival. The course starts with that dose, and goes on "
            "for as long as each next dose of the admission comes within 24 hours of the one before. Report the "
            f"recent echocardiogram at the start of the course. {_RECENT}",
            "Of a patient's creatinine results that were drawn at the same time, only the one with the lowest "
            "labevent_id is used at all. The baseline is the last drawn during the admission, of those that were "
            "available when the course started. Failing that, it is the median of those drawn outside any admission "
            "in the 365 days up to arrival. A result is watched if it was drawn during the admission, after the "
            "course started and at most 48 hours after it ended. It is raised if it exceeds the baseline by 0.3 mg/dL "
            "or more.",
            "The label is `unassessed` with no baseline or no watched result, and `stable` if no watched result is "
            "raised. Otherwise it is `persistent` if the admission's last result, watched or not, is raised, and "
            "`transient` if not.",
            f"{shared.HEART_FAILURE} {ehr.DIAGNOSES['end_stage_kidney_disease']}",
            _DOSES,
            f"{ehr.LABS} {ehr.LAB_AVAILABLE}",
            shared.ECHO_LVEF,
        ],
        steps=[
            shared.HEART_FAILURE_STEPS,
            f"{_DOSES_STEPS} Walk through each admission's doses until the first gap of over 24 hours.",
            f"{ehr.lab_steps('creatinine')} {ehr.LAB_AVAILABLE_STEPS}",
            shared.ECHO_LVEF_STEPS,
        ],
        sources="diagnoses_icd emar prescriptions labevents echo_measurements",
        mistakes=[
            Mistake(
                "course_never_ends",
                "It lets a course run on to the admission's last dose, across any gap.",
                "time",
                "gap_hours=24)",
                "gap_hours=24_000)",
            ),
            ehr_mistakes.LABS_AVAILABLE_WHEN_DRAWN,
            ehr_mistakes.LABS_JOINED_BY_HADM_ID,
            ehr_mistakes.ONLY_ADMINISTERED_COUNTED,
        ],
    ),
    _study(
        program.resynchronisation,
        "has_device no_ecg narrow candidate deferred",
        timed("measurement_id", "integer", "of the recent echocardiogram"),
        timed("low_since", "time", "since when the LVEF has been low"),
        timed("study_id", "integer", "of the admission's ECG"),
        timed("qrs_ms", "number", "its QRS"),
        timed("bundle_branch_block", "text", "on that ECG"),
        column("nyha_class", "integer"),
        question="At discharge, which patients with a severely reduced ejection fraction are candidates for cardiac "
        "resynchronisation?",
        protocol=[
            "The cohort is every admission that has a summary, is not a hospital death, and whose recent "
            f"echocardiogram at its end has an LVEF of 35 or less. {_RECENT} The LVEF has been low since the first of "
            "the unbroken run of LVEFs of 35 or less that leads up to that echocardiogram, however far back it goes. "
            "An echocardiogram with no LVEF neither starts nor breaks a run.",
            "The admission's ECG is the patient's latest in the 365 days up to its end that has a QRS duration and no "
            "quality warning. The QRS is wide from 150 ms, or from 120 ms with left bundle branch block.",
            "The label is the first that fits: `has_device` (a pacemaker is coded for this or an earlier admission, "
            "or that ECG's rhythm is paced), `no_ecg`, `narrow` (not wide), `candidate` (at the admission's end the "
            "LVEF had been low for 90 days or more, and its summary gives an NYHA class of 2 or more), `deferred`.",
            f"{ehr.HOSPITAL_DEATH} {ehr.CODED} {ehr.DIAGNOSES['pacemaker']} {notes.DISCHARGE_SUMMARY} "
            f"{notes.NYHA_CLASS}",
            shared.ECHO_LVEF,
            f"{ecg.ECG_RECORDS} {ecg.ECG_INTERVALS} {ecg.ECG_RHYTHM} {ecg.ECG_BUNDLE_BRANCH_BLOCK} "
            f"{ecg.ECG_QUALITY_WARNING}",
        ],
        steps=[
            f"{shared.ECHO_LVEF_STEPS} Start a new run after each LVEF above 35.",
            f"{ehr.HOSPITAL_DEATH_STEPS} {ehr.CODED_STEPS} {notes.DISCHARGE_SUMMARY_STEPS} {notes.NYHA_CLASS_STEPS}",
            f"{ecg.ECG_INTERVALS_STEPS} {ecg.ECG_QUALITY_WARNING_STEPS}",
            f"{ecg.ECG_RHYTHM_STEPS} {ecg.ECG_BUNDLE_BRANCH_BLOCK_STEPS}",
        ],
        sources="diagnoses_icd discharge echo_measurements ecg_measurements",
        mistakes=[
            Mistake(
                "low_since_first_low",
                "It dates a low LVEF from the first ever, although it had recovered since.",
                "time",
                'low.groupby(["subject_id", "run"])',
                'low.groupby("subject_id")',
            ),
            echo.VISUAL_LVEF_ONLY.failing("cohort"),
            notes.NYHA_ON_ADMISSION_TAKEN,
            ecg.ECG_ANY_WARNING_COUNTED.failing("time"),
        ],
    ),
    _study(
        program.decompensations,
        "de_novo chronic relapse",
        timed(
            "study_id",
            "integer",
            "of the first X-ray study that shows treated oedema, whatever the principal diagnosis",
        ),
        timed("index_hadm_id", "integer", "the decompensation that opened its episode, which can be itself"),
        timed("hospital_days", "number", "the time spent in admissions of any kind in the 180 days up to arrival"),
        question="Which decompensations of heart failure are a first presentation, a worsening of known disease, or "
        "an early relapse?",
        protocol=[
            "The cohort is the decompensations: admissions that are not elective and have heart failure coded, either "
            "as the principal diagnosis or together with treated oedema. That is a chest X-ray study within 48 hours "
            "of arrival whose CheXpert label for edema is present, with a dose of furosemide in the 12 hours from "
            "that study, both during the admission.",
            "A decompensation is a `relapse` if the patient arrives at most 90 days after the end of their previous "
            "decompensation, whatever other admissions lie between. It then belongs to that one's episode, and any "
            "other opens an episode. One that opens an episode is `chronic` if heart failure is coded for any earlier "
            "admission or an echocardiogram before arrival had an LVEF of 40 or less, and otherwise `de_novo`.",
            f"{ehr.ELECTIVE} {shared.HEART_FAILURE} {ehr.PRINCIPAL}",
            f"{xray.XRAY_STUDY} {xray.XRAY_LABEL}",
            _DOSES,
            shared.ECHO_LVEF,
        ],
        steps=[
            f"{ehr.ELECTIVE_STEPS} {shared.HEART_FAILURE_STEPS}",
            f"{xray.XRAY_STUDY_STEPS} {xray.XRAY_LABEL_STEPS}",
            _DOSES_STEPS,
            shared.ECHO_LVEF_STEPS,
            "Walk through each patient's decompensations in order. For the hospital days, cut each admission to the "
            "window.",
        ],
        sources="diagnoses_icd cxr_metadata cxr_chexpert emar prescriptions echo_measurements",
        mistakes=[
            shared.ANY_POSITION_AS_PRINCIPAL,
            Mistake(
                "relapse_from_arrival",
                "It counts the days to a relapse from the previous arrival, and not from its end.",
                "time",
                'cohort.groupby("subject_id")["end"].shift()',
                'cohort.groupby("subject_id")["arrival"].shift()',
            ),
            Mistake(
                "own_echo_as_history",
                "It takes an echocardiogram of the admission itself for a history of heart failure.",
                "time",
                'echos["echo_time"] < echos["arrival"]',
                'echos["echo_time"] < echos["end"]',
            ),
            xray_mistakes.XRAY_TIME_UNPADDED,
        ],
    ),
    _study(
        program.type_by_clip,
        "reduced mildly_reduced preserved unknown",
        timed("study_id", "integer", "of the imaged echocardiogram"),
        timed("lvef", "number", "of its structured measurements"),
        column("quoted_lvef", "number"),
        *(
            column(name, "number", meaning, tolerance=echo.CLIP_TOLERANCES[name])
            for name, meaning in {
                "edv_ml": "end-diastolic volume",
                "esv_ml": "end-systolic volume",
                "clip_ef": "area-length ejection fraction",
            }.items()
        ),
        Column(name="clip_reduced", kind="flag", meaning="whether clip_ef is 40 or less", borderline=("clip_ef", 40)),
        question="When the stored clips of patients with heart failure are measured again, do they bear out the "
        "reported type?",
        protocol=[
            "Take every admission that has heart failure coded, or affirmed by its summary. Of the patient's imaged "
            "echocardiograms from 365 days before arrival to 90 days after arrival that have an apical four-chamber "
            "clip, choose the nearest to arrival; of two as near, the earlier, and then the lower study_id. A study "
            "counts even if it has no structured measurements, and can serve several admissions. An admission with "
            "none is left out.",
            "Measure that clip. The label is the type by the LVEF of that study's own structured measurements or, "
            f"failing that, by the LVEF quoted in the admission's summary. {_TYPES}",
            f"{shared.HEART_FAILURE} {_NOTED} {notes.NOTED_LVEF}",
            f"{echo.IMAGED_ECHO} {echo.FOUR_CHAMBER_CLIP} {echo.CAVITY} {echo.AREA_LENGTH}",
            f"{echo.RESTING_ECHO} {echo.ECHO_VALUES} {echo.LVEF}",
        ],
        steps=[
            f"{shared.HEART_FAILURE_STEPS} {_NOTED_STEPS} {notes.NOTED_LVEF_STEPS}",
            f"{echo.IMAGED_ECHO_STEPS} {echo.CLIP_STEPS} Drop the studies with no such clip before choosing the "
            "nearest.",
            f"{echo.CAVITY_STEPS} {echo.AREA_LENGTH_STEPS}",
            shared.ECHO_LVEF_STEPS,
        ],
        sources="diagnoses_icd discharge echo_studies echo_records echo_clips echo_measurements",
        mistakes=[
            echo.ONE_VIEW_LABEL,
            echo.FIRST_FRAME_AS_END_DIASTOLE,
            echo.TINTED_CLIPS_DROPPED,
            notes.NOTED_HEART_FAILURE_NEGATION_MISSED.failing("cohort"),
        ],
    ),
    _study(
        program.congestion_on_films,
        "persistent cleared unresolved developed not_shown",
        *_film("first"),
        *_film("last"),
        timed(
            "doses",
            "integer",
            "of furosemide from the first study to the last; missing if the admission has no medication "
            "administration record",
        ),
        question="How does congestion change from the first chest film to the last, in admissions with heart failure?",
        protocol=[
            "Only chest X-ray studies that have a frontal image and belong to the admission count. The cohort is "
            "every admission with heart failure coded whose first study is within 48 hours of arrival, and whose last "
            "is 24 hours or more after the first. Measure the frontal image of both.",
            "The label rests on edema in the two reports. If it is present in the first, the label is `persistent` if "
            "it is present in the last, `cleared` if it is absent there, and otherwise `unresolved`. If it is not "
            "present in the first, the label is `developed` if it is present in the last, and otherwise `not_shown`.",
            shared.HEART_FAILURE,
            f"{xray.XRAY_STUDY} {xray.XRAY_FRONTAL_IMAGE} {xray.XRAY_REPORT_FINDING}",
            f"{xray.XRAY_FILM} {xray.XRAY_RATIO} {xray.XRAY_EFFUSION_HEIGHT}",
            f"{_DOSES} {ehr.DOSE_RECORD}",
        ],
        steps=[
            shared.HEART_FAILURE_STEPS,
            f"{xray.XRAY_STUDY_STEPS} {xray.XRAY_FRONTAL_IMAGE_STEPS}",
            xray.XRAY_REPORT_FINDING_STEPS,
            f"{xray.XRAY_FILM_STEPS} {xray.XRAY_RATIO_STEPS} {xray.XRAY_EFFUSION_HEIGHT_STEPS}",
            f"{_DOSES_STEPS} {ehr.DOSE_RECORD_STEPS}",
        ],
        sources="diagnoses_icd cxr_metadata cxr_reports cxr_images emar prescriptions",
        mistakes=[
            xray_mistakes.XRAY_RATIO_OF_WHOLE_BODY,
            xray_mistakes.XRAY_CODED_VIEW_IGNORED,
            xray_mistakes.XRAY_HEDGE_IGNORED.failing("time"),
            ehr_mistakes.DOSES_NOT_GIVEN_COUNTED,
        ],
    ),
]
