"""The studies that predict a low or falling LVEF, with one ECG or chest X-ray as the unit."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from ..definitions import discharge_notes as notes
from ..definitions import ecg, ecg_signal, echo, ehr, ehr_mistakes, models, xray, xray_mistakes
from ..definitions import known_by_then as known
from ..definitions import low_ef_mistakes as own
from ..definitions import prediction_rows as shared
from ..definitions.prediction_rows import LATER_ECHO_USED, REST_OF_DAY_USED, UNAVAILABLE_VALUES_USED, failing_time
from ..mistakes import Mistake
from ..outputs import Column, column, timed
from ..programs import low_ef as program
from ..study import Study

_ECHO = "Unless a feature names another measurement, an echo means an echocardiogram that has an LVEF."
_LABS = f"{ehr.LABS} {ehr.LAB_AVAILABLE}"
_DOSES = f"{known.GIVEN_DOSES} An entry is known from its time, whenever it was filed."
_MACHINE = f"{ecg.ECG_RECORDS} {ecg.ECG_INTERVALS}"
_LABELS = f"{xray.XRAY_LABEL} {shared.LABEL_DELAY} {shared.STATUS_SCORE}"
_BILLED = f"{known.BILLED} {ehr.DIAGNOSES['heart_failure']}"
_BILLED_STEPS = f"{ehr.CODED_STEPS} {ehr.HEART_FAILURE_STEPS} {ehr.ADMISSION_STEPS} Use only admissions that had ended."
_NEXT = (timed("next_measurement_id", "integer", "the echo that gives the outcome"), timed("next_lvef", "number"))
_ECG = column("study_id", "integer", "of the ECG")
_FILM = column("study_id", "integer", "of the chest X-ray")
_MEASURED = {"cardiothoracic_ratio": column("cardiothoracic_ratio", "number", tolerance=xray.RATIO_TOLERANCE)}


def _next_echo(days: int) -> str:
    return f"The next echo is the patient's first strictly after the prediction time, if within {days} days of it."


def _lab_steps(*analytes: str) -> str:
    return f"{ehr.lab_steps(*analytes)} {ehr.LAB_AVAILABLE_STEPS} Join by subject_id and time, not by hadm_id."


def _study(
    build: Callable[[], Any],
    key: Column,
    *,
    question: str,
    cohort: str,
    features: Mapping[str, str],
    definitions: Sequence[str],
    steps: Sequence[str],
    sources: str,
    mistakes: Sequence[Mistake],
    evidence: Sequence[Column] = _NEXT,
    split: str = models.PATIENT_SPLIT,
    penalty: float = 1.0,
    tolerances: tuple[float, float] = (0.002, 0.005),
    interprets_text: bool = False,
) -> Study:
    columns = [_MEASURED.get(name) or shared.feature_column(name) for name in features]
    row = f"{key.meaning.removeprefix('of the ')} of the cohort"
    return Study(
        question=question,
        protocol=[
            cohort,
            f"{known.STUDY_LVEF} {echo.ECHO_TIES} {_ECHO}",
            shared.ONLY_WHAT_WAS_KNOWN,
            shared.features_text(features),
            *definitions,
            shared.model_text(split, penalty),
        ],
        steps=[known.STUDY_LVEF_STEPS, *steps, shared.MODEL_STEPS],
        outputs=shared.prediction_outputs(row, (key,), evidence, columns, tolerances),
        design=program.Design(build, key.name, tuple(each.name for each in evidence), tuple(features), penalty),
        sources=["echo_measurements", *sources.split()],
        mistakes=mistakes,
        interprets_text=interprets_text,
    )


STUDIES = [
    _study(
        program.incident_low_ef,
        _ECG,
        question="In patients never known to have a reduced LVEF, how well does an ECG predict one within 30 days?",
        cohort=f"The prediction time is that of an ECG. {_next_echo(30)} Take each patient's first ECG whose rhythm is "
        "not paced, that has a next echo, and by whose time no LVEF of 40 or less was known. The outcome is an LVEF of "
        "40 or less on the next echo.",
        features={
            "age": "at the ECG",
            "qrs_ms": "this ECG's QRS",
            "qtc_ms": "this ECG's QTc",
            "has_block": "whether this ECG has a bundle branch block on either side",
            "nt_probnp": "the latest NT-proBNP of the last 365 days, in pg/mL",
            "has_heart_failure": "whether it was known to be coded for any of the patient's admissions",
        },
        definitions=[
            f"{_MACHINE} {ecg.ECG_QTC_FRIDERICIA} {ecg.ECG_RHYTHM} {ecg.ECG_BUNDLE_BRANCH_BLOCK}",
            f"{_LABS} {ehr.LAB_TIES} {_BILLED} {ehr.ADMISSION} {ehr.AGE}",
        ],
        steps=[
            f"{ecg.ECG_INTERVALS_STEPS} {ecg.ECG_RHYTHM_STEPS} {ecg.ECG_BUNDLE_BRANCH_BLOCK_STEPS}",
            f"Apply all three conditions to every ECG, and only then keep each patient's first. {ehr.AGE_STEPS}",
            _lab_steps("nt_probnp"),
            _BILLED_STEPS,
        ],
        sources="ecg_measurements patients admissions labevents diagnoses_icd",
        mistakes=[
            own.PREVALENT_CASES_KEPT,
            own.EARLIER_ECHO_AS_OUTCOME,
            REST_OF_DAY_USED,
            known.CODES_KNOWN_ON_ARRIVAL,
            echo.OTHER_ECHO_TYPES_KEPT,
        ],
    ),
    _study(
        program.matched_to_echos,
        _ECG,
        question="With each echo matched to an earlier ECG of its own, how well do serial ECGs predict a low LVEF?",
        cohort="Go through each patient's echos in order. Match each to the latest ECG that is strictly before it, by "
        "at most 180 days, has no quality warning, and is not yet matched. The cohort is the matched ECGs, and the "
        "prediction time is the ECG's. The outcome is an LVEF under 50 on its matched echo.",
        features={
            "heart_rate": "this ECG's",
            "qrs_change_ms": "this ECG's QRS, minus the latest QRS that was measured at least 30 days before it, on "
            "an ECG of any quality",
            "qrs_t_angle": "the angle between this ECG's QRS and T axes, from 0 to 180",
            "arrhythmia_share": "the share, from 0 to 1, of the ECGs of the last 365 days whose rhythm is fibrillation "
            "or flutter, counting this one and those of any quality",
            "known_lvef": "that of the latest echo, however old",
        },
        definitions=[f"{_MACHINE} {ecg.ECG_AXES}", f"{ecg.ECG_RHYTHM} {ecg.ECG_QUALITY_WARNING}"],
        steps=[
            f"{ecg.ECG_INTERVALS_STEPS} {ecg.ECG_AXES_STEPS}",
            f"{ecg.ECG_RHYTHM_STEPS} {ecg.ECG_QUALITY_WARNING_STEPS}",
            "Walk through the echos by time and measurement_id, and keep a set of the ECGs that are taken.",
        ],
        sources="ecg_measurements",
        mistakes=[
            own.TAKEN_ECG_NOT_REPLACED,
            own.ANGLE_NOT_WRAPPED,
            LATER_ECHO_USED,
            models.SPLIT_BY_ROW,
            ecg.ECG_REPLACED_RHYTHM_COUNTED.failing("time"),
        ],
    ),
    _study(
        program.between_two_echos,
        _ECG,
        question="At a follow-up ECG, how well can a fall in LVEF since the last echo be predicted?",
        cohort="The prediction time is that of an ECG, and its baseline is the latest echo known then. For each echo "
        "with an LVEF of 30 or more, take the first ECG that has it as its baseline and comes at least 14 days after "
        f"it. Then leave that ECG out if it has no next echo. {_next_echo(365)} The outcome is an LVEF on the next "
        "echo that is at least 5 points below the baseline's.",
        features={
            "known_lvef": "the baseline's",
            "days_since_echo": "the days since the baseline, with their fraction",
            "qrs_ms": "this ECG's QRS",
            "heart_rate": "this ECG's",
            "troponin": "the highest troponin T since the baseline",
            "furosemide_days": "the count of dates with a dose of furosemide since the baseline's time",
        },
        definitions=[_MACHINE, _LABS, _DOSES],
        steps=[
            f"{ecg.ECG_INTERVALS_STEPS} Give each ECG its baseline, pick the first, and then look for the next echo.",
            _lab_steps("troponin"),
            known.GIVEN_DOSES_STEPS,
        ],
        evidence=[timed("baseline_measurement_id", "integer", "the baseline echo"), *_NEXT],
        sources="ecg_measurements admissions labevents emar prescriptions",
        penalty=4.0,
        mistakes=[
            own.RELATIVE_FALL,
            REST_OF_DAY_USED,
            *failing_time(echo.LVEF_LOWER_END, ehr_mistakes.LAB_LIMITS_DROPPED, ehr_mistakes.DOSES_NOT_GIVEN_COUNTED),
        ],
    ),
    _study(
        program.admission_film,
        _FILM,
        question="Before any echo of an admission, how well does its first chest X-ray predict a low LVEF?",
        cohort="Take each admission's first chest X-ray study that has a frontal image. The prediction time is 6 hours "
        "after that study's, whether or not the admission has ended. Leave it out if there was an echo from arrival to "
        "the prediction time. Its later echos are those strictly after the prediction time, up to 30 days after the "
        "admission's end. Leave it out if it has none. The outcome is an LVEF under 50 on any of them.",
        features={
            **dict.fromkeys(("cardiomegaly", "edema"), "the score of this study's CheXpert label"),
            "is_ap": "whether its frontal image is AP",
            "furosemide_doses": "the count of doses since arrival",
            "sodium": "the latest since arrival",
            "urea": "the highest urea nitrogen since arrival",
        },
        definitions=[
            f"{xray.XRAY_STUDY} {xray.XRAY_FRONTAL_IMAGE} {_LABELS}",
            known.ADMISSIONS,
            f"{_LABS} {ehr.LAB_TIES} {_DOSES}",
        ],
        steps=[
            f"{xray.XRAY_STUDY_STEPS} {xray.XRAY_VIEW_STEPS} {xray.XRAY_LABEL_STEPS}",
            known.ADMISSIONS_STEPS,
            _lab_steps("sodium", "urea"),
            known.GIVEN_DOSES_STEPS,
        ],
        evidence=[timed("lowest_lvef", "number", "of the later echos")],
        sources="cxr_metadata cxr_chexpert admissions labevents emar prescriptions",
        mistakes=[
            UNAVAILABLE_VALUES_USED,
            ehr_mistakes.ED_HOURS_LOST.failing("cohort"),
            xray_mistakes.XRAY_TIME_UNPADDED,
            *failing_time(xray_mistakes.XRAY_UNCERTAIN_AS_PRESENT, ehr_mistakes.ONE_LAB_ITEM_ONLY),
        ],
    ),
    _study(
        program.outpatient_strip,
        _ECG,
        question="How well do the beats on an outpatient's ECG, with the clinic's record, predict a low LVEF?",
        cohort=f"The prediction time is that of an ECG. {_next_echo(365)} Take each patient's first ECG that belongs "
        "to no admission and has a next echo. The outcome is an LVEF under 50 on the next echo.",
        features={
            "unpaced_beats": "the number of beats in this ECG's signal that are not paced, ectopic ones included",
            "ectopic_count": "the number of its ventricular ectopic beats",
            "systolic_pressure": "the mean of the clinic's values on the latest date that has one, however old",
            "weight_kg": "the same for weight",
            "known_lvef": "that of the latest echo, however old",
        },
        definitions=[
            f"{ecg.ECG_RECORDS} {ecg_signal.ECG_SIGNAL} {ecg_signal.ECG_PACING} {ecg_signal.ECG_ECTOPIC_BEATS}",
            f"{ehr.CLINIC_VALUES} A clinic measurement is available from the midnight that ends its date.",
            known.ADMISSIONS,
        ],
        steps=[
            f"{ecg.ECG_RECORDS_STEPS} {known.ADMISSIONS_STEPS}",
            f"{ecg_signal.ECG_SIGNAL_STEPS} {ecg_signal.ECG_PACING_STEPS} {ecg_signal.ECG_ECTOPIC_BEATS_STEPS}",
            ehr.CLINIC_VALUES_STEPS,
        ],
        sources="ecg_records ecg_waveforms admissions omr",
        mistakes=[
            own.SAME_DAY_CLINIC_VALUES_USED,
            LATER_ECHO_USED,
            *failing_time(ecg_signal.ECG_EARLY_BEATS_AS_ECTOPIC, ehr_mistakes.CLINIC_NAME_VARIANTS_MISSED),
            models.GAPS_FILLED_WITH_ZERO,
        ],
    ),
    _study(
        program.heart_on_the_film,
        _FILM,
        question="How well does the heart's size on a film, before anyone has reported it, predict a reduced LVEF?",
        cohort="The prediction time of a chest X-ray study is the acquisition time of its frontal image, with any "
        f"fraction of a second dropped. {_next_echo(180)} Of each patient's studies that have a frontal image and a "
        "next echo, take the first by prediction time. The outcome is an LVEF of 40 or less on the next echo.",
        features={
            "cardiothoracic_ratio": "measured on that image",
            "is_ap": "whether that image is AP",
            "has_pacemaker": "whether that image shows one",
            "qrs_ms": "the latest QRS that was measured in the last 730 days on an ECG whose rhythm is not paced",
            "known_lvef": "that of the latest echo, however old",
        },
        definitions=[
            f"{xray.XRAY_STUDY} {xray.XRAY_FRONTAL_IMAGE}",
            f"{xray.XRAY_FILM} {xray.XRAY_RATIO} {xray.XRAY_PACEMAKER}",
            f"{_MACHINE} {ecg.ECG_RHYTHM}",
        ],
        steps=[
            f"{xray.XRAY_STUDY_STEPS} {xray.XRAY_FRONTAL_IMAGE_STEPS}",
            f"{xray.XRAY_FILM_STEPS} {xray.XRAY_RATIO_STEPS} {xray.XRAY_PACEMAKER_STEPS}",
            f"{ecg.ECG_INTERVALS_STEPS} {ecg.ECG_RHYTHM_STEPS}",
        ],
        sources="cxr_metadata cxr_images ecg_measurements",
        penalty=10.0,
        # A ratio that is anywhere within its own tolerance moves the predictions by up to this much.
        tolerances=(0.15, 0.04),
        mistakes=[
            LATER_ECHO_USED,
            xray_mistakes.XRAY_ROTATION_NOT_RESTORED,
            xray_mistakes.XRAY_RATIO_OF_WHOLE_BODY,
            xray_mistakes.XRAY_CODED_VIEW_IGNORED,
        ],
    ),
    _study(
        program.after_discharge,
        _ECG,
        question="At an ECG in the clinic after a hospital stay, how well does the summary predict a low LVEF?",
        cohort=f"The prediction time is that of an ECG. {_next_echo(730)} Take each patient's first ECG that belongs "
        "to no admission, comes at most 365 days after the end of one, and has a next echo. The outcome is an LVEF "
        "under 50 on the next echo. The first four features are from the last summary, and missing if there is none.",
        features={
            "has_heart_failure": "whether it affirms heart failure",
            "nyha_class": "its NYHA class, as a number",
            "quoted_lvef": "its quoted LVEF",
            "pack_years": "its pack-years, but 0 if its smoking status is `never`",
            "qtc_ms": "this ECG's QTc",
        },
        definitions=[
            f"{shared.LATEST_SUMMARY} {notes.DISCHARGE_SUMMARY} {known.NOTES_FILED}",
            f"{notes.NOTED_HEART_FAILURE} {notes.NYHA_CLASS} {notes.NOTED_LVEF} {notes.SMOKING} {notes.PACK_YEARS}",
            f"{known.ADMISSIONS} {_MACHINE} {ecg.ECG_QTC_BAZETT}",
        ],
        steps=[
            f"{known.ADMISSIONS_STEPS} {ecg.ECG_INTERVALS_STEPS}",
            notes.DISCHARGE_SUMMARY_STEPS,
            f"{notes.NOTED_HEART_FAILURE_STEPS} {notes.NYHA_CLASS_STEPS} {notes.NOTED_LVEF_STEPS}",
            f"{notes.SMOKING_STEPS} {notes.PACK_YEARS_STEPS}",
        ],
        evidence=[*_NEXT, timed("summary_note_id", "text", "the last summary, or missing")],
        sources="ecg_measurements admissions discharge",
        interprets_text=True,
        mistakes=[
            own.EARLIER_ECHO_AS_OUTCOME,
            *failing_time(notes.NYHA_ON_ADMISSION_TAKEN, notes.NOTED_LVEF_OLDER_TAKEN, notes.PACK_YEARS_NOT_COMPUTED),
            models.FITTED_ON_ALL_ROWS,
        ],
    ),
    _study(
        program.low_ef_or_death,
        _ECG,
        question="Two hours after the first ECG of an unplanned admission, can a low LVEF or death be predicted?",
        cohort="Take the first ECG of each admission that is not elective. The prediction time is 2 hours after it. "
        "Leave it out unless the admission ends strictly later, and also if the latest echo known then has an LVEF "
        "under 50. Of the rest, keep each patient's first, and then each that is at least 365 days after the last one "
        "kept. The outcome is an LVEF under 50 on any echo strictly after the prediction time and within 365 days of "
        "it, or a recorded date of death at most 365 calendar days after the prediction's date. Last, leave out the "
        "rows with neither such a death nor any echo in that window.",
        features={
            "age": "at the prediction time",
            "qrs_ms": "this ECG's QRS",
            "heart_rate": "this ECG's",
            "troponin": "the highest troponin T since arrival",
            "potassium": "the latest since arrival that is not haemolysed",
            "has_coronary_disease": "whether it was known to be coded for any of the patient's admissions",
        },
        definitions=[
            f"{known.ADMISSIONS} {ehr.ELECTIVE} {ehr.AGE} {known.BILLED} {ehr.DIAGNOSES['coronary_disease']}",
            _MACHINE,
            f"{_LABS} {ehr.LAB_TIES} {ehr.HEMOLYSIS}",
        ],
        steps=[
            f"{known.ADMISSIONS_STEPS} {ehr.ELECTIVE_STEPS} {ecg.ECG_INTERVALS_STEPS}",
            f"Thin the rows before you look at outcomes. The date of death is patients.dod. {ehr.AGE_STEPS}",
            f"{_lab_steps('troponin', 'potassium')} {ehr.HEMOLYSIS_STEPS}",
            f"{ehr.CODED_STEPS} Use only admissions that had ended.",
        ],
        evidence=[timed("lowest_lvef", "number", "of the echos in the outcome's window, or missing")],
        sources="ecg_measurements admissions patients labevents diagnoses_icd",
        mistakes=[
            own.SPACED_FROM_ANY_ROW,
            own.DEATHS_WITHOUT_ECHO_DROPPED,
            UNAVAILABLE_VALUES_USED,
            known.CODES_KNOWN_ON_ARRIVAL,
            known.HEMOLYZED_POTASSIUM_KEPT,
        ],
    ),
    _study(
        program.when_report_is_filed,
        column("note_id", "text", "of the chest X-ray report"),
        question="At the moment that a chest X-ray is reported, how well can a reduced LVEF be predicted?",
        cohort="The prediction time of the radiology report of a chest X-ray is when it could first be read. "
        f"{_next_echo(90)} Order the reports that have a next echo by prediction time, then by note_id as text. Keep "
        "each patient's first, and then each that is at least 180 days after the last one kept. The outcome is an "
        "LVEF of 40 or less on the next echo.",
        features={
            **dict.fromkeys(("cardiomegaly", "edema", "effusion"), "its score in this report"),
            "has_dyssynchrony": "whether any ECG, however old, was known with a paced rhythm or a left bundle branch "
            "block",
            "lvef_nadir": "the lowest LVEF of any echo, however old",
        },
        definitions=[
            xray.XRAY_RADIOLOGY_NOTE,
            f"{xray.XRAY_REPORT_FINDING} {shared.STATUS_SCORE}",
            f"{ecg.ECG_RECORDS} {ecg.ECG_RHYTHM} {ecg.ECG_BUNDLE_BRANCH_BLOCK}",
        ],
        steps=[
            f"{xray.XRAY_RADIOLOGY_NOTE_STEPS} The prediction time is storetime.",
            "Join a report's wrapped lines, drop what comes before FINDINGS or IMPRESSION, and classify each distinct "
            "sentence that names a finding. Leave out an addendum that was filed later.",
            f"{ecg.ECG_RHYTHM_STEPS} {ecg.ECG_BUNDLE_BRANCH_BLOCK_STEPS}",
        ],
        sources="radiology radiology_detail ecg_measurements",
        interprets_text=True,
        mistakes=[
            own.LATER_ADDENDUM_READ,
            REST_OF_DAY_USED,
            xray_mistakes.XRAY_CHEST_CT_AS_XRAY,
            *failing_time(xray_mistakes.XRAY_INDICATION_READ, ecg.ECG_ABBREVIATED_BLOCK_MISSED),
        ],
    ),
    _study(
        program.persistent_low_ef,
        _FILM,
        question="How well do a film, an ECG and the chambers' known sizes predict an LVEF that stays low?",
        cohort=f"The prediction time of a chest X-ray study is when its labels are available. {_next_echo(730)} Take "
        "each patient's first study that both CheXpert and NegBio labelled, that has a next echo, and for which "
        "`qrs_ms` is not missing. The outcome is an LVEF under 50 on every echo strictly after the prediction time and "
        "within 730 days of it.",
        features={
            "cardiomegaly": "the mean of the scores of this study's two labels for it",
            "qrs_ms": "the latest QRS that was measured in the last 90 days",
            "lvedd": "the latest end-diastolic diameter from any echocardiogram that has one, however old",
            "la_dimen": "the same for the left atrium's dimension",
            "mitral_regurg": "the same for the grade of mitral regurgitation, as a number",
        },
        definitions=[
            f"{xray.XRAY_STUDY} {_LABELS}",
            _MACHINE,
            f"{echo.LV_DIAMETERS} {echo.LEFT_ATRIUM} {echo.VALVE_GRADES}",
        ],
        steps=[
            f"{xray.XRAY_STUDY_STEPS} {xray.XRAY_LABEL_STEPS} {xray.XRAY_SPLIT_STEPS}",
            ecg.ECG_INTERVALS_STEPS,
            f"{echo.LV_DIAMETERS_STEPS} {echo.LEFT_ATRIUM_STEPS} {echo.VALVE_GRADES_STEPS}",
        ],
        evidence=[timed("next_measurement_id", "integer", "the next echo"), _NEXT[1]],
        split=f"{xray.XRAY_SPLIT} The training set is the rows in train, and the test set is all the others.",
        sources="cxr_metadata cxr_chexpert cxr_negbio cxr_split ecg_measurements",
        mistakes=[
            own.RECOVERY_IGNORED,
            own.LATEST_STUDY_EVEN_IF_BLANK,
            REST_OF_DAY_USED,
            *failing_time(echo.ECHO_UNITS_IGNORED, echo.GRADE_NONE_READ_AS_MISSING),
        ],
    ),
]
