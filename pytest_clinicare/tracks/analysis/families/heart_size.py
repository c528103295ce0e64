"""The studies that relate measurements of chest films and echocardiographic clips to the rest of the record."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from ..definitions import ecg, echo, ehr, ehr_icu_mistakes, ehr_mistakes, models, xray, xray_mistakes
from ..definitions import exam_context as context
from ..definitions import known_by_then as known
from ..mistakes import Mistake
from ..outputs import Outputs, Table, column, timed
from ..programs import heart_size as program
from ..study import Study

_RATIO = f"{xray.XRAY_FILM} {xray.XRAY_RATIO}"
_RATIO_STEPS = f"{xray.XRAY_FILM_STEPS} {xray.XRAY_RATIO_STEPS}"
_APICAL = f"{echo.IMAGED_ECHO} {echo.FOUR_CHAMBER_CLIP} {echo.CAVITY} {echo.AREA_LENGTH}"
_CLIP_STEPS = f"{echo.IMAGED_ECHO_STEPS} {echo.CLIP_STEPS} {echo.CAVITY_STEPS}"
_CLUSTERED = f"{models.OLS} {models.CLUSTERED_ERRORS}"
_ROBUST = f"{models.OLS} {models.HC3_ERRORS}"
_AS_FLAG = "1 if present, 0 if absent or unmentioned, and otherwise missing"

_COLUMNS = context.by_name(
    *(column(name, "number", tolerance=tolerance) for name, tolerance in echo.CLIP_TOLERANCES.items()),
    column("cardiothoracic_ratio", "number", "on the image named by dicom_id", tolerance=xray.RATIO_TOLERANCE),
    *(column(f"{name}_ratio", "number", tolerance=xray.RATIO_TOLERANCE) for name in ("pa", "previous")),
    *(column(f"{side}_effusion_cm", "number", tolerance=xray.LENGTH_TOLERANCE_CM) for side in ("right", "left")),
    column("fac", "number", "fractional area change", tolerance=echo.SHORT_AXIS_FAC_TOLERANCE),
    column("clip_ef", "number", "area-length ejection fraction", tolerance=echo.CLIP_TOLERANCES["clip_ef"]),
    column("echo_study_id", "integer", "the imaged echocardiogram's study_id"),
    timed("dicom_id", "text", "of the image that is measured for xray_study_id"),
    timed("dicom_filepath", "text", "of the clip, as the record list gives it"),
    timed("pa_study_id", "integer", "the PA film's study_id"),
    timed("previous_study_id", "integer", "the earlier film's study_id"),
    timed("note_id", "text", "of the report"),
    timed("furosemide_doses", "integer"),
    timed("days", "integer", "of follow-up"),
    *(timed(name, "flag") for name in ("has_event", "in_icu", "is_documented")),
    *(
        column(name, "flag")
        for name in ("is_male", "has_arrhythmia", "has_edema", "is_called_large", "is_labelled_large")
    ),
    column("is_ap", "flag", "whether the image is AP"),
    column("noted_heart_failure", "flag", "whether the summary affirms it; missing if there is no summary"),
    column("age", "integer"),
    column("mitral_regurg", "integer", "the grade of mitral regurgitation"),
    *(column(name, "number") for name in ("rr_ms", "tr_gradient", "lvef_change", "lvedd_change", "shortening")),
)
_ESTIMATES = {
    "coefficient": "of the first predictor that the protocol names for the model",
    "standard_error": "of that coefficient",
    "events": "rows with an event",
}


def _study(
    functions: tuple[Callable[[], Any], Callable[[Any], dict[str, float]]],
    columns: str,
    tolerances: Mapping[str, float | None],
    *,
    question: str,
    protocol: Sequence[str],
    steps: Sequence[str],
    sources: str,
    mistakes: Sequence[Mistake],
    interprets_text: bool = False,
) -> Study:
    """Return a study. `columns` has the key, the cohort's other columns and the table's, with bars between.

    Each estimate's tolerance is some five times its scatter when every measurement is biased by half of its own
    tolerance, with uniform noise for the other half.
    """
    (key,), of_cohort, of_table = (tuple(part.split()) for part in columns.split("|"))
    row = f"{'imaged echocardiogram' if key == program.CLIP_ID else 'film'} of the cohort, even with a missing value"
    estimates = (column(name, "number", _ESTIMATES.get(name, ""), tolerance=tolerances[name]) for name in tolerances)
    return Study(
        question=question,
        protocol=[*protocol, context.WINDOWS],
        steps=steps,
        outputs=Outputs(
            tables=tuple(
                Table(file=file, row=row, keys=(_COLUMNS[key],), columns=tuple(_COLUMNS[name] for name in names))
                for file, names in (("cohort.csv", of_cohort), ("table.csv", of_table))
            ),
            answer=(column("cohort_size", "integer", "rows of cohort.csv"), *estimates),
        ),
        design=program.Design(*functions, key, of_cohort, of_table),
        sources=sources.split(),
        mistakes=mistakes,
        interprets_text=interprets_text,
    )


_VENTILATED_FILMS_KEPT = Mistake(
    "ventilated_films_kept",
    "It keeps films that were taken during invasive ventilation.",
    "cohort",
    'films[~is_ventilated_at(films, XRAY_ID, "xray_time")]',
    "films",
)
_DEATH_NOT_AN_EVENT = Mistake(
    "death_not_an_event",
    "It follows a patient who died at home as if alive and free of events.",
    "time",
    'films[["returned", "death_date"]]',
    'films[["returned"]]',
)
_UNFILED_REPORT_USED = Mistake(
    "unfiled_report_used",
    "It uses a report that had not been filed by the deadline.",
    "cohort",
    'films[films["storetime"] <= deadline]',
    "films",
)
_PROJECTIONS_MIXED = Mistake(
    "projections_mixed",
    "It takes the change in the ratio between an AP film and a PA film.",
    "cohort",
    'films.groupby(["subject_id", "view"])',
    'films.groupby("subject_id")',
)

STUDIES = [
    _study(
        (program.pa_films_with_lvef, program.ratio_on_lvef),
        "xray_study_id | dicom_id measurement_id | cardiothoracic_ratio lvef age is_male known_heart_failure",
        {"coefficient": 0.002, "standard_error": 0.0005, "correlation": 0.04},
        question="Is the heart wider on a PA film when the ejection fraction is lower, beyond what is already known?",
        protocol=[
            "Pair each PA film with the nearest echocardiogram that has an LVEF, in the same setting and at most 14 "
            "days away. The cohort is each patient's first paired film. Regress the cardiothoracic ratio of its PA "
            "image on the LVEF (per 10 points), age at the film, male sex, and whether a code for heart failure was "
            "known at the film. Also correlate the ratio with the LVEF.",
            f"{context.PA_FILMS} {_RATIO}",
            context.ECHO_LVEF,
            f"{known.ADMISSIONS} {context.SAME_SETTING} {context.known_code('heart_failure')} {ehr.AGE}",
            f"{_ROBUST} {models.PEARSON}",
        ],
        steps=[
            context.FILMS_STEPS,
            f"{known.STUDY_LVEF_STEPS} {known.ADMISSIONS_STEPS}",
            f"{ehr.CODED_STEPS} {ehr.HEART_FAILURE_STEPS} {ehr.AGE_STEPS}",
            _RATIO_STEPS,
        ],
        sources="admissions patients diagnoses_icd cxr_metadata cxr_images echo_measurements",
        mistakes=[
            xray_mistakes.XRAY_AP_TAKEN_FOR_PA,
            context.SETTING_IGNORED.failing("cohort"),
            known.CODES_KNOWN_ON_ARRIVAL,
            xray_mistakes.XRAY_RATIO_OF_WHOLE_BODY,
            echo.LVEF_LOWER_END,
        ],
    ),
    _study(
        (program.films_with_peptide, program.ratio_on_peptide),
        "xray_study_id | hadm_id dicom_id ecg_study_id | cardiothoracic_ratio nt_probnp is_ap creatinine "
        "has_arrhythmia",
        {"coefficient": 0.002, "standard_error": 0.0005, "correlation": 0.04},
        question="Does the heart's width rise with NT-proBNP, allowing for kidney function and atrial arrhythmia?",
        protocol=[
            "Take each admission's first NT-proBNP. The cohort is the film nearest to its draw, at most 24 hours away, "
            "among that admission's films at which the patient was not ventilated. Give the creatinine known at the "
            "time when that NT-proBNP became available, from the 48 hours up to then. Take the patient's latest ECG "
            "of the 365 days up to the draw: there is an arrhythmia (1) if its rhythm is fibrillation or flutter, and "
            "none (0) otherwise or with no ECG. Regress the frontal image's cardiothoracic ratio on log2 NT-proBNP, "
            "AP projection, creatinine and arrhythmia. Also correlate the ratio with NT-proBNP.",
            f"{context.FILMS} {_RATIO}",
            f"{known.ADMISSIONS} {context.VENTILATED} {context.KNOWN_LABS}",
            f"{ecg.ECG_RECORDS} {ecg.ECG_RHYTHM}",
            f"{_CLUSTERED} {models.SPEARMAN}",
        ],
        steps=[
            f"{context.known_lab_steps('nt_probnp', 'creatinine')} {known.ADMISSIONS_STEPS}",
            f"{context.FILMS_STEPS} {ehr.SUPPORT_STEPS}",
            ecg.ECG_RHYTHM_STEPS,
            _RATIO_STEPS,
        ],
        sources="admissions labevents procedureevents cxr_metadata cxr_images ecg_measurements",
        mistakes=[
            _VENTILATED_FILMS_KEPT,
            ehr_mistakes.LABS_JOINED_BY_HADM_ID.failing("cohort"),
            ehr_mistakes.LAB_LIMITS_DROPPED.failing("cohort"),
            xray_mistakes.XRAY_ROTATION_NOT_RESTORED,
        ],
    ),
    _study(
        (program.both_projections, program.magnification),
        "xray_study_id | dicom_id pa_study_id | cardiothoracic_ratio pa_ratio has_edema in_icu",
        {"coefficient": 0.01, "standard_error": 0.002, "mean_difference": 0.01},
        question="How much wider is a patient's heart on an AP film than on a PA film, and does oedema add to it?",
        protocol=[
            "Use the films at which the patient was not ventilated, each in the projection of its frontal image. A "
            "candidate pair is an AP film and a PA film of one patient, at most 365 days apart. "
            f"{context.closest_first('AP film', 'PA film')} The cohort is the matched AP films. The difference is the "
            "AP film's cardiothoracic ratio minus the PA film's. Give its mean, and regress it on the AP film's "
            f"CheXpert label for edema ({_AS_FLAG}) and on whether that film was taken during an ICU stay.",
            f"{context.FILMS} {_RATIO} {xray.XRAY_LABEL}",
            f"{ehr.ADMISSION} {ehr.ICU_STAY} {context.VENTILATED}",
            _CLUSTERED,
        ],
        steps=[
            f"{context.FILMS_STEPS} {ehr.SUPPORT_STEPS}",
            "Sort all candidates by absolute gap and the ties, and accept each whose two films are still free.",
            f"{xray.XRAY_LABEL_STEPS} {ehr.ICU_STAY_STEPS}",
            _RATIO_STEPS,
        ],
        sources="admissions icustays procedureevents cxr_metadata cxr_images cxr_chexpert",
        mistakes=[
            context.MATCHED_IN_ORDER_OF_TIME.failing("cohort"),
            ehr_icu_mistakes.NONINVASIVE_COUNTED,
            xray_mistakes.XRAY_REPEAT_IMAGE_USED,
            xray_mistakes.XRAY_NEGATIVE_NOT_RESTORED,
            xray_mistakes.XRAY_UNCERTAIN_AS_PRESENT,
        ],
    ),
    _study(
        (program.clips_with_report, program.agreement),
        "echo_study_id | dicom_filepath ecg_study_id | clip_ef lvef cycle_ms rr_ms rhythm",
        {"coefficient": 0.1, "standard_error": 0.012, "mean_difference": 5, "correlation": 0.06},
        question="Do the ejection fraction and the cycle length of an apical clip agree with the report and the ECG?",
        protocol=[
            "The cohort is every imaged echocardiogram with an apical four-chamber clip. Its LVEF is that of its own "
            "structured measurements, if any. Regress the clip's area-length ejection fraction on the LVEF, and give "
            "the mean of the first minus the second. Its ECG is the nearest, at most 30 days away, of those with no "
            "quality warning for which the machine measured the RR interval (in ms). Over the rows whose ECG is in "
            "sinus rhythm, correlate the clip's cycle length with that interval.",
            f"{_APICAL} {echo.CYCLE_LENGTH}",
            known.STUDY_LVEF,
            f"{ecg.ECG_RECORDS} {ecg.ECG_RHYTHM} {ecg.ECG_QUALITY_WARNING}",
            f"{_CLUSTERED} {models.PEARSON}",
        ],
        steps=[
            f"{_CLIP_STEPS} {echo.AREA_LENGTH_STEPS} {echo.CYCLE_LENGTH_STEPS}",
            known.STUDY_LVEF_STEPS,
            f"{ecg.ECG_INTERVALS_STEPS} {ecg.ECG_RHYTHM_STEPS} {ecg.ECG_QUALITY_WARNING_STEPS}",
        ],
        sources="echo_studies echo_records echo_clips echo_measurements ecg_measurements",
        mistakes=[
            echo.ONE_VIEW_LABEL,
            echo.CLIP_CHOSEN_BY_NUMBER.failing("time"),
            echo.FIRST_FRAME_AS_END_DIASTOLE,
            echo.EVEN_FRAME_TIMES,
            echo.VISUAL_LVEF_ONLY,
        ],
    ),
    _study(
        (program.clips_with_films, program.ratio_on_volume),
        "echo_study_id | dicom_filepath xray_study_id dicom_id | cardiothoracic_ratio edv_ml bsa_m2 is_ap",
        {"coefficient": 0.005, "standard_error": 0.001, "correlation": 0.09},
        question="Does the heart's width on a chest film reflect the left ventricle's volume on an apical clip?",
        protocol=[
            "A candidate pair is an imaged echocardiogram with an apical four-chamber clip and a film of the same "
            f"patient, at most 730 days apart. {context.closest_first('echocardiogram', 'film')} The cohort is the "
            "matched echocardiograms. Divide the clip's end-diastolic volume by the body surface area at the "
            "echocardiogram. Regress the frontal image's cardiothoracic ratio on that index (per 10 mL/m²) and on AP "
            "projection. Also correlate the ratio with the volume itself.",
            _APICAL,
            f"{context.FILMS} {_RATIO}",
            context.BODY_SURFACE,
            f"{models.OLS} {models.CLASSICAL_ERRORS} {models.PEARSON}",
        ],
        steps=[
            f"{_CLIP_STEPS} {echo.AREA_LENGTH_STEPS}",
            f"{context.FILMS_STEPS} Sort all candidates by absolute gap, and accept each whose exams are still free.",
            _RATIO_STEPS,
            ehr.CLINIC_VALUES_STEPS,
        ],
        sources="omr cxr_metadata cxr_images echo_studies echo_records echo_clips",
        mistakes=[
            echo.TINTED_CLIPS_DROPPED,
            context.EXAMS_REUSED.failing("cohort"),
            echo.SQUARE_PIXELS,
            context.LATER_CLINIC_VALUE_USED,
        ],
    ),
    _study(
        (program.effusions_with_gradient, program.fluid_on_gradient),
        "xray_study_id | measurement_id dicom_id | right_effusion_cm left_effusion_cm tr_gradient mitral_regurg "
        "furosemide_doses",
        {"coefficient": 0.4, "standard_error": 0.08, "correlation": 0.04},
        question="Do inpatients with a higher tricuspid gradient have more pleural fluid on the chest film?",
        protocol=[
            "In each admission with a medication administration record, take the first echocardiogram that has a "
            "tricuspid regurgitant gradient. The cohort is that admission's film nearest to it, at most 48 hours away. "
            "Count the patient's doses of furosemide from arrival until strictly before the film. The fluid is the sum "
            "of the two effusion heights on the frontal image. Regress it on the gradient (per 10 mmHg), the grade of "
            "mitral regurgitation as a number, and the count of doses. Also correlate the fluid with the gradient.",
            f"{context.FILMS} {xray.XRAY_FILM} {xray.XRAY_EFFUSION_HEIGHT}",
            f"{context.ECHO_NUMBERS} {echo.TR_GRADIENT} {echo.VALVE_GRADES}",
            f"{known.ADMISSIONS} {known.GIVEN_DOSES} {ehr.DOSE_RECORD}",
            f"{_ROBUST} {models.PEARSON}",
        ],
        steps=[
            f"{context.ECHO_NUMBERS_STEPS} {echo.TR_GRADIENT_STEPS} {echo.VALVE_GRADES_STEPS}",
            f"{known.ADMISSIONS_STEPS} {ehr.DOSE_RECORD_STEPS} {known.GIVEN_DOSES_STEPS}",
            context.FILMS_STEPS,
            f"{xray.XRAY_FILM_STEPS} {xray.XRAY_EFFUSION_HEIGHT_STEPS}",
        ],
        sources="admissions emar prescriptions cxr_metadata cxr_images echo_measurements",
        mistakes=[
            echo.TR_VELOCITY_UNUSED.failing("cohort"),
            ehr_mistakes.DOSES_NOT_GIVEN_COUNTED,
            xray_mistakes.XRAY_SIDES_SWAPPED,
            xray_mistakes.XRAY_ONE_SCALE_FOR_ALL,
            echo.HIGHER_VALVE_GRADE,
        ],
    ),
    _study(
        (program.films_before_discharge, program.hazard_of_ratio),
        "xray_study_id | hadm_id dicom_id | cardiothoracic_ratio is_ap age creatinine days has_event",
        {"coefficient": 0.09, "standard_error": 0.015, "events": None},
        question="Does a wide heart on an older patient's last film foretell an unplanned return or death?",
        protocol=[
            "An admission is eligible if it was not elective, did not end in a hospital death, has a film at which the "
            "patient was not ventilated, and the patient was 65 or older at its end. The cohort is the last such film "
            "of each patient's first eligible admission. The event is the earlier of death and the first arrival, "
            "strictly after that admission's end, for an admission that is not elective. Count days between dates, "
            "from the date of that end. Whoever has no event by day 365 is censored on that day. Model the hazard on "
            "the frontal image's cardiothoracic ratio (per 0.1), AP projection, age at the end, and the creatinine "
            "(mg/dL) known at the end, from the 7 days up to it. The coefficient is a log hazard ratio.",
            f"{context.FILMS} {_RATIO}",
            f"{known.ADMISSIONS} {ehr.ELECTIVE} {ehr.HOSPITAL_DEATH} {ehr.FOLLOW_UP} {ehr.AGE}",
            f"{context.VENTILATED} {context.KNOWN_LABS}",
            f"{models.COX_EFRON} {models.MODEL_BASED_ERRORS}",
        ],
        steps=[
            f"{known.ADMISSIONS_STEPS} {ehr.ELECTIVE_STEPS} {ehr.HOSPITAL_DEATH_STEPS} {ehr.AGE_STEPS}",
            f"{context.FILMS_STEPS} {ehr.SUPPORT_STEPS}",
            f"{context.known_lab_steps('creatinine')} The date of death is patients.dod.",
            _RATIO_STEPS,
        ],
        sources="admissions patients labevents procedureevents cxr_metadata cxr_images",
        mistakes=[
            _DEATH_NOT_AN_EVENT,
            _VENTILATED_FILMS_KEPT,
            ehr_mistakes.ANCHOR_AGE_AS_AGE.failing("cohort"),
            xray_mistakes.XRAY_ROTATION_NOT_RESTORED,
        ],
    ),
    _study(
        (program.films_with_early_report, program.discrimination),
        "xray_study_id | dicom_id note_id | cardiothoracic_ratio is_called_large is_labelled_large",
        {"coefficient": 0.007, "standard_error": 0.001, "auroc": 0.02, "kappa": None},
        question="How well does the measured cardiothoracic ratio account for what a prompt report says of the heart?",
        protocol=[
            "A PA film's report is the patient's chest X-ray report whose exam is nearest to it, at most 15 minutes "
            "away. Read it as it stood 6 hours after the film. The cohort is each patient's first PA film whose report "
            "could be read by then and had cardiomegaly as present (called large, 1) or absent (0). Regress the PA "
            "image's cardiothoracic ratio on being called large, and give the AUROC of the ratio as a score for it. "
            f"Being labelled large is CheXpert's label for cardiomegaly: {_AS_FLAG}. Give its agreement with being "
            "called large.",
            f"{context.PA_FILMS} {_RATIO} {xray.XRAY_LABEL}",
            f"{xray.XRAY_RADIOLOGY_NOTE} {known.REPORT_TIES} {xray.XRAY_REPORT_FINDING}",
            f"{_ROBUST} {models.AUROC} {models.COHENS_KAPPA}",
        ],
        steps=[
            f"{context.FILMS_STEPS} {xray.XRAY_LABEL_STEPS}",
            f"{xray.XRAY_RADIOLOGY_NOTE_STEPS} Link by subject_id and time, and test each storetime against 6 hours.",
            "Join the note's wrapped lines, drop what comes before FINDINGS or IMPRESSION, and classify each distinct "
            "sentence about the heart's size. Apply a filed addendum last.",
            _RATIO_STEPS,
        ],
        sources="radiology radiology_detail cxr_metadata cxr_images cxr_chexpert",
        mistakes=[
            _UNFILED_REPORT_USED,
            xray_mistakes.XRAY_HEDGE_IGNORED.failing("cohort"),
            xray_mistakes.XRAY_CODED_VIEW_IGNORED,
            xray_mistakes.XRAY_REPEAT_IMAGE_USED,
        ],
        interprets_text=True,
    ),
    _study(
        (program.serial_films, program.change_on_change),
        "xray_study_id | dicom_id previous_study_id measurement_id | cardiothoracic_ratio previous_ratio "
        "lvef_change lvedd_change",
        {"coefficient": 0.006, "standard_error": 0.002, "correlation": 0.2},
        question="When a patient's ejection fraction changes, does the heart's width on the film change with it?",
        protocol=[
            "A film's echocardiogram is the nearest with an LVEF, at most 30 days away; leave out films with none. "
            "Within each patient and projection of the frontal image, keep the first film, and then each that comes at "
            "least 90 days after the last one kept. The cohort is every kept film but those first ones, each "
            "compared with the kept one before it in that projection. A change is the later value minus the earlier, "
            "of the frontal images or of their echocardiograms. Regress the change in the cardiothoracic ratio on the "
            "change in LVEF (per 10 points). Also correlate it with the change in the end-diastolic diameter.",
            f"{context.FILMS} {_RATIO}",
            f"{context.ECHO_LVEF} {echo.LV_DIAMETERS}",
            f"{_CLUSTERED} {models.PEARSON}",
        ],
        steps=[
            f"{known.STUDY_LVEF_STEPS} {echo.LV_DIAMETERS_STEPS}",
            f"{context.FILMS_STEPS} Pair first, and then walk through each patient's films of one projection.",
            _RATIO_STEPS,
        ],
        sources="cxr_metadata cxr_images echo_measurements",
        mistakes=[
            _PROJECTIONS_MIXED,
            xray_mistakes.XRAY_TIME_UNPADDED.failing("cohort"),
            echo.ECHO_UNITS_IGNORED,
            xray_mistakes.XRAY_RATIO_OF_WHOLE_BODY,
        ],
    ),
    _study(
        (program.short_axis_clips, program.area_change_on_shortening),
        "echo_study_id | dicom_filepath summary_hadm_id noted_heart_failure is_documented | fac ed_area_cm2 "
        "shortening age",
        {"coefficient": 0.3, "standard_error": 0.05, "correlation": 0.08},
        question="Does a short-axis clip's area change follow the reported diameters, even with no known failure?",
        protocol=[
            "The cohort is every imaged echocardiogram with a parasternal short-axis clip. The shortening is the fall "
            "from the end-diastolic to the end-systolic diameter of its own structured measurements, as a percentage "
            "of the first. Regress the clip's fractional area change on the shortening and on age at the "
            "echocardiogram. Heart failure is documented if, at the echocardiogram, a code for it was known or the "
            "summary on file affirmed it. Over the rows where it is not, correlate the area change with the "
            "shortening.",
            f"{echo.IMAGED_ECHO} {echo.SHORT_AXIS_CLIP} {echo.CAVITY}",
            f"{echo.RESTING_ECHO} {echo.ECHO_VALUES} {echo.LV_DIAMETERS}",
            f"{ehr.ADMISSION} {context.known_code('heart_failure')} {ehr.AGE}",
            context.FILED_SUMMARY,
            f"{_CLUSTERED} {models.PEARSON}",
        ],
        steps=[
            _CLIP_STEPS,
            f"{context.ECHO_NUMBERS_STEPS} {echo.LV_DIAMETERS_STEPS}",
            f"{ehr.CODED_STEPS} {ehr.HEART_FAILURE_STEPS} {ehr.ADMISSION_STEPS} {ehr.AGE_STEPS}",
            context.FILED_SUMMARY_STEPS,
        ],
        sources="admissions patients diagnoses_icd discharge echo_studies echo_records echo_clips echo_measurements",
        mistakes=[
            echo.ONE_VIEW_LABEL,
            known.CODES_KNOWN_ON_ARRIVAL,
            echo.FIRST_FRAME_AS_END_DIASTOLE,
            echo.ECHO_UNITS_IGNORED,
        ],
        interprets_text=True,
    ),
]
