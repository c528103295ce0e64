"""The studies that associate oedema or effusion on an early chest film with later ventilation."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from ..definitions import (
    discharge_notes,
    ecg,
    echo,
    ehr,
    ehr_icu_mistakes,
    ehr_mistakes,
    models,
    ventilation,
    xray,
    xray_mistakes,
)
from ..mistakes import Mistake
from ..outputs import Column, Outputs, Table, column, ids, timed
from ..programs import edema_ventilation as program
from ..study import Study

_STAY = ids("stay_id")
_FILM = timed("study_id", "integer", "of the film")
_NOTE = timed("note_id", "text", "of the original report")
_EXPOSED = column("exposed", "flag")
_OUTCOME = timed("outcome", "flag")
_AGE = column("age", "integer", "at time zero")
_EVENTS = column("events", "integer", "outcomes in table.csv")
_EF_COLUMNS = (timed("lvef", "number", "missing with no such echocardiogram"), timed("low_ef", "flag"))
_STUDIES = f"{ehr.DURING_ADMISSION} {xray.XRAY_STUDY}"
_STUDIES_STEPS = f"{xray.XRAY_STUDY_STEPS} {ehr.DURING_ADMISSION_STEPS}"
_LABELS = f"{_STUDIES} {xray.XRAY_LABEL}"
_LABELS_STEPS = f"{_STUDIES_STEPS} {xray.XRAY_LABEL_STEPS}"
_NOTES = f"{xray.XRAY_RADIOLOGY_NOTE} {ventilation.READABLE} {ventilation.EXAM_ORDER} {xray.XRAY_REPORT_FINDING}"
_NOTES_STEPS = f"{ventilation.NOTE_FINDING_STEPS} {ventilation.NOTE_VERSION_STEPS}"
_LABS = f"{ehr.LABS} {ehr.LAB_AVAILABLE} {ehr.LAB_TIES}"
_LOW_EF = (
    "low_ef is 1 if the patient's latest echocardiogram with an LVEF in the 730 days up to time zero has one under 50, "
    f"and otherwise 0, also if there is none. {echo.RESTING_ECHO} {echo.ECHO_TIES} {echo.ECHO_VALUES} {echo.LVEF}"
)
_LOW_EF_STEPS = f"{echo.RESTING_ECHO_STEPS} {echo.ECHO_VALUES_STEPS} {echo.LVEF_STEPS}"


def _landmark(hours: int) -> str:
    return f"Time zero is {hours} h after the start of an ICU stay, and only stays that go on beyond it count."


def _latest_lab(analyte: str) -> str:
    return (
        f"the patient's most recently drawn {ehr.LAB_NAMES[analyte]} of the 48 hours up to time zero that was "
        "available by then"
    )


def _lab_steps(analyte: str) -> str:
    return f"{ehr.lab_steps(analyte)} {ehr.LAB_AVAILABLE_STEPS}"


def _estimate(name: str, meaning: str, tolerance: float = models.ESTIMATE_TOLERANCE) -> Column:
    return column(name, "number", meaning, tolerance=tolerance)


def _effect(meaning: str, tolerance: float = models.ESTIMATE_TOLERANCE) -> tuple[Column, Column]:
    return _estimate("estimate", meaning, tolerance), _estimate("standard_error", "of that estimate")


def _study(
    estimate: Callable[[], program.Analysed],
    *,
    question: str,
    design: Sequence[str],
    terms: Sequence[str],
    steps: Sequence[str],
    cohort: Sequence[Column],
    table: Sequence[Column],
    answer: Sequence[Column],
    sources: str,
    mistakes: Sequence[Mistake],
    table_row: str = "ICU stay of the cohort, even one that a missing value keeps out of the model",
    table_keys: tuple[Column, ...] = _STAY,
) -> Study:
    tables = (
        Table(
            file="cohort.csv", row="ICU stay of the cohort", keys=_STAY, columns=(timed("time_zero", "time"), *cohort)
        ),
        Table(file="table.csv", row=table_row, keys=table_keys, columns=tuple(table), rows_check="time"),
    )
    cohort_columns, table_columns = (tuple(each.name for each in (*own.keys, *own.columns)) for own in tables)
    return Study(
        question=question,
        protocol=[*design, ventilation.VENTILATION, *terms],
        steps=[ventilation.VENTILATION_STEPS, *steps],
        outputs=Outputs(tables=tables, answer=tuple(answer)),
        design=program.Design(estimate, cohort_columns, table_columns),
        sources=["admissions", "icustays", "procedureevents", *sources.split()],
        mistakes=mistakes,
        interprets_text=not {"cxr_reports", "radiology"}.isdisjoint(sources.split()),
    )


_PREVALENT_KEPT = Mistake(
    "already_ventilated_kept",
    "It keeps patients who had been ventilated by time zero, and so were not at risk.",
    "cohort",
    'stays[~(stays["first_start"] <= stays["time_zero"])]',
    "stays",
)
_FIRST_EPISODE_AS_COURSE = Mistake(
    "first_episode_as_course",
    "It ends a course of ventilation at an extubation that failed.",
    "time",
    'episodes["end"] <= 48 * ONE_HOUR',
    'episodes["end"] <= 0 * ONE_HOUR',
)
_HOSPITAL_DEATHS_ONLY = Mistake(
    "hospital_deaths_only",
    "It gives ventilator-free days to patients who died after they left hospital.",
    "time",
    'rows["death_date"] <= rows["day_28"]',
    'rows["death_time"] <= rows["day_28"]',
)
_TERMINAL_EXTUBATION = Mistake(
    "terminal_extubation_as_liberation",
    "It counts an extubation that is soon followed by death as a liberation.",
    "time",
    'episodes[["next_start", "death_time"]].min(axis=1)',
    'episodes["next_start"]',
)
_OPEN_ADMISSION_CODES = Mistake(
    "codes_of_open_admission",
    "It uses the diagnoses of the present admission, which are coded only after it.",
    "time",
    '.groupby("subject_id")["end"].min()',
    '.groupby("subject_id")["arrival"].min()',
)
_VENTILATED_TIME_AT_RISK = Mistake(
    "ventilated_time_at_risk",
    "It counts time on the ventilator as time at risk of intubation.",
    "time",
    "followed - hours_covered(",
    "followed - 0 * hours_covered(",
)
_LARGEST_SINGLE_RATE = Mistake(
    "largest_single_rate",
    "It takes the highest rate of one vasopressor, and does not add those that run together.",
    "time",
    '["norepinephrine_equivalent"].sum()',
    '["norepinephrine_equivalent"].max()',
)
_SHORT_FOLLOW_UP_KEPT = Mistake(
    "short_follow_up_kept",
    "It counts a patient who died or left early as one who was followed and not intubated.",
    "cohort",
    'rows["outcome"] | ~(rows["admission_end"]',
    'True | ~(rows["admission_end"]',
)

STUDIES = [
    _study(
        program.label_at_landmark,
        question="Is oedema on an early film associated with intubation over the next three days?",
        design=[
            f"{_landmark(6)} Take every such stay whose patient had not been intubated in that admission by time zero. "
            "Its film is the admission's last chest X-ray study that CheXpert labelled in the 24 hours up to time "
            "zero. Leave out stays with no film, or whose film's label for edema is uncertain. Exposed means present.",
            "The outcome is an intubation in the same admission, at most 72 hours after time zero. Regress it on "
            "exposure, age, the stay's highest respiratory rate that was available by time zero, and "
            f"{_latest_lab('bicarbonate')}. {models.LOGISTIC} {models.CLUSTERED_ERRORS}",
        ],
        terms=[_LABELS, f"{ehr.AGE} {ehr.vitals('respiratory_rate')} {ehr.VITAL_AVAILABLE}", _LABS],
        steps=[
            _LABELS_STEPS,
            f"{ehr.AGE_STEPS} {ehr.vital_steps('respiratory_rate')} {ehr.VITAL_AVAILABLE_STEPS}",
            _lab_steps("bicarbonate"),
        ],
        cohort=[_FILM],
        table=[_EXPOSED, _OUTCOME, _AGE, timed("respiratory_rate", "number"), timed("bicarbonate", "number")],
        answer=[_EVENTS, *_effect("the log odds ratio of exposure")],
        sources="patients chartevents labevents cxr_metadata cxr_chexpert",
        mistakes=[
            _PREVALENT_KEPT,
            xray_mistakes.XRAY_UNCERTAIN_AS_PRESENT.failing("cohort"),
            ehr_icu_mistakes.VITALS_AVAILABLE_WHEN_TAKEN,
            ehr_mistakes.LABS_AVAILABLE_WHEN_DRAWN,
            models.DEFAULT_PENALTY,
        ],
    ),
    _study(
        program.edema_as_it_became_known,
        question="Does the hazard of intubation rise while the team has a report of oedema in front of it?",
        design=[
            f"{_landmark(1)} Take each patient's very first ICU stay, if it is such a stay and the patient had not "
            "been intubated in that admission by time zero. Follow it until the earliest of an intubation (the "
            "outcome, also in a tie), the end of the stay and 72 hours after its start.",
            "At any moment, look at the chest X-rays in the radiology notes that the patient has had since arrival, "
            "as their records could be read by then. The patient is exposed if edema is present in the latest "
            "exam in which it is not unmentioned. The second changing covariate is whether a vasopressor episode of "
            "the stay is under way. Split follow-up where either of the two changes, and nowhere else. An interval has "
            "the values that hold from its start, and none has zero length.",
            "Fit the intervals, on the scale of hours since the start of the stay, with exposure, vasopressor and age "
            f"at the start of the stay. {models.COX_EFRON} {models.DELAYED_ENTRY} {models.MODEL_BASED_ERRORS}",
        ],
        terms=[_NOTES, f"{ehr.AGE} {ehr.VASOPRESSOR_EPISODES} {ventilation.UNDER_WAY}"],
        steps=[
            _NOTES_STEPS,
            "Walk through the versions that mention edema by storetime, and skip one if a later exam is already known.",
            f"{ehr.AGE_STEPS} {ehr.VASOPRESSOR_STEPS}",
            "Cut follow-up at every edge of either state, and join neighbours that have the same values.",
        ],
        cohort=[timed("exit", "time", "the end of follow-up"), column("age", "integer")],
        table_row="interval",
        table_keys=(*_STAY, timed("since", "time", "its start")),
        table=[
            *(timed("until", "time", "its end"), timed("exposed", "flag"), timed("vasopressor", "flag")),
            timed("outcome", "flag", "whether it ends in the intubation"),
        ],
        answer=[_EVENTS, *_effect("the log hazard ratio of exposure")],
        sources="patients inputevents radiology radiology_detail",
        mistakes=[
            ventilation.REPORT_READ_AT_EXAM,
            ventilation.ADDENDUM_READ_EARLY,
            ehr_mistakes.STAYS_ORDERED_BY_ID,
            models.ENTRY_IGNORED,
        ],
    ),
    _study(
        program.effusion_height_and_duration,
        question="Does a higher pleural effusion on the film at intubation go with a longer course of ventilation?",
        design=[
            "A course is a run of an admission's episodes in which each starts at most 48 hours after the end of the "
            "one before. Take each patient's first course, if its last episode ends in extubation. Time zero is its "
            "first intubation, and its ICU stay is that of its first episode. Its film is the admission's chest X-ray "
            "study with a frontal image that is nearest to time zero, within 6 hours either way; of two as near, the "
            "earlier. Leave out courses with no film.",
            "Regress the natural logarithm of the hours within the course's episodes on the height of the higher "
            f"side's effusion in cm, age and the stay's weight. {models.OLS} {models.CLASSICAL_ERRORS}",
        ],
        terms=[
            f"{ventilation.EXTUBATION} {ehr.AGE} {ehr.ICU_WEIGHT}",
            f"{_STUDIES} {xray.XRAY_FRONTAL_IMAGE} {xray.XRAY_FILM} {xray.XRAY_EFFUSION_HEIGHT}",
        ],
        steps=[
            f"{_STUDIES_STEPS} {xray.XRAY_FRONTAL_IMAGE_STEPS}",
            f"{xray.XRAY_FILM_STEPS} {xray.XRAY_EFFUSION_HEIGHT_STEPS}",
            f"{ehr.AGE_STEPS} {ehr.ICU_WEIGHT_STEPS}",
        ],
        cohort=[_FILM, timed("dicom_id", "text", "of its frontal image"), timed("course_end", "time")],
        table=[
            *(
                column(f"{side}_effusion_cm", "number", tolerance=xray.LENGTH_TOLERANCE_CM)
                for side in ("right", "left")
            ),
            *(timed("ventilated_hours", "number"), _AGE, column("weight_kg", "number")),
        ],
        answer=[
            column("median_hours", "number", "of ventilation, in the cohort"),
            _estimate("estimate", "the coefficient of the height", 0.008),
            _estimate("standard_error", "of that estimate", 0.004),
        ],
        sources="patients chartevents cxr_metadata cxr_images",
        mistakes=[
            _FIRST_EPISODE_AS_COURSE,
            ventilation.EVERY_END_AS_EXTUBATION,
            xray_mistakes.XRAY_SIDES_SWAPPED,
            ehr_icu_mistakes.WEIGHT_IN_POUNDS_MISSED,
        ],
    ),
    _study(
        program.ventilator_free_days,
        question="Do patients with oedema reported at intubation have fewer ventilator-free days?",
        design=[
            "Time zero is each patient's first intubation in an admission that was not elective. Its film is the "
            "admission's chest X-ray study nearest to time zero, from 12 hours before to 6 hours after, among those "
            "whose report has edema present (exposed) or absent; of two as near, the earlier. The cohort is the ICU "
            "stays of the intubations that have a film.",
            "Day 28 is 28 days after time zero. Ventilated days are all the patient's time within episodes from time "
            "zero to day 28, in days and not rounded. Ventilator-free days are 28 minus that, but 0 for a patient who "
            "died on or before the date of day 28. Regress them on exposure, age and low_ef. "
            f"{models.OLS} {models.HC3_ERRORS}",
        ],
        terms=[f"{ehr.ELECTIVE} {ehr.AGE} {ehr.FOLLOW_UP}", f"{_STUDIES} {xray.XRAY_REPORT_FINDING}", _LOW_EF],
        steps=[
            f"{ehr.ELECTIVE_STEPS} {ehr.AGE_STEPS} {ehr.FOLLOW_UP_STEPS} Count episodes of later admissions too.",
            f"{_STUDIES_STEPS} {xray.XRAY_REPORT_FINDING_STEPS}",
            _LOW_EF_STEPS,
        ],
        cohort=[_FILM],
        table=[
            *(_EXPOSED, _AGE, *_EF_COLUMNS, timed("died", "flag", "by the date of day 28")),
            *(timed("ventilated_days", "number"), timed("free_days", "number")),
        ],
        answer=[column("deaths", "integer", "by the date of day 28"), *_effect("the coefficient of exposure, in days")],
        sources="patients cxr_metadata cxr_reports echo_measurements",
        mistakes=[
            _HOSPITAL_DEATHS_ONLY,
            ehr_icu_mistakes.SUPPORT_ROWS_AS_EPISODES,
            xray_mistakes.XRAY_HEDGE_IGNORED.failing("cohort"),
            models.HC0_FOR_HC3,
        ],
    ),
    _study(
        program.liberation_or_death,
        question="Does an effusion before intubation delay lasting liberation from the ventilator?",
        design=[
            "Time zero is each admission's first intubation. Its film is the admission's last chest X-ray study in the "
            "24 hours up to time zero that both CheXpert and NegBio labelled. It is exposed if either has pleural "
            "effusion present. Leave it out if it has no film, or if it is not exposed and either label is uncertain. "
            "The cohort is the ICU stays of the rest, if their admission ends after time zero.",
            "Liberation is the admission's first extubation that is followed by neither an intubation nor hospital "
            "death in that admission within 48 hours, and its time is that of the extubation. Follow-up ends at the "
            "earliest of liberation, the end of the admission and 120 hours; what comes later can still show that an "
            "extubation failed. Hospital death at the end of follow-up is the competing event.",
            f"Model the cause-specific hazard of liberation on exposure, age and {_latest_lab('creatinine')}. "
            f"{models.COX_BRESLOW} {models.MODEL_BASED_ERRORS} {models.CUMULATIVE_INCIDENCE} It uses the whole cohort.",
        ],
        terms=[f"{ventilation.EXTUBATION} {ehr.HOSPITAL_DEATH} {ehr.AGE}", _LABELS, _LABS],
        steps=[
            f"{ehr.HOSPITAL_DEATH_STEPS} Compare each extubation with the next episode of any stay of the admission.",
            _LABELS_STEPS,
            f"{ehr.AGE_STEPS} {_lab_steps('creatinine')}",
        ],
        cohort=[_FILM],
        table=[
            *(_EXPOSED, _AGE, timed("creatinine", "number"), timed("hours", "number", "of follow-up")),
            *(timed(name, "flag", "at the end of follow-up") for name in ("liberated", "died")),
        ],
        answer=[
            *_effect("the log hazard ratio of exposure"),
            *(
                _estimate(f"liberated_{group}", f"the cumulative incidence at 72 hours in the {group}, from 0 to 1")
                for group in ("exposed", "unexposed")
            ),
        ],
        sources="patients labevents cxr_metadata cxr_chexpert cxr_negbio",
        mistakes=[
            _TERMINAL_EXTUBATION,
            models.COMPETING_EVENT_CENSORED,
            xray_mistakes.XRAY_TIME_UNPADDED.failing("cohort"),
            ehr_mistakes.LABS_AVAILABLE_WHEN_DRAWN,
        ],
    ),
    _study(
        program.weighted_by_what_was_known,
        question="After weighting for what else was known, does a report of fluid in the chest precede ventilation?",
        design=[
            f"{_landmark(8)} Exposure and confounders must rest on what could be known at time zero. A stay is "
            "eligible if no ventilation, invasive or not, had started in its admission by then, and a report could "
            "by then be read in the radiology notes of a chest X-ray that the patient had had since arrival. Take each "
            "patient's first eligible stay. It is exposed if the latest exam with such a report had edema or effusion "
            "present. The outcome is the start of ventilation of either kind in the admission, at most 72 hours after "
            "time zero.",
            "The confounders are heart failure coded for any of the patient's admissions (codes are known from the "
            "end of their admission); an ECG in fibrillation or flutter in the 730 days up to time zero (known from "
            f"its own time); and the stay's lowest oxygen saturation. {models.STABILISED_WEIGHTS} Then regress the "
            f"outcome on exposure alone. {models.WEIGHTED_LOGISTIC}",
        ],
        terms=[
            f"{ehr.NONINVASIVE_VENTILATION} {ehr.CODED} {ehr.DIAGNOSES['heart_failure']}",
            _NOTES,
            f"{ehr.vitals('oxygen_saturation')} {ehr.VITAL_AVAILABLE} {ecg.ECG_RHYTHM}",
        ],
        steps=[
            _NOTES_STEPS,
            f"{ehr.CODED_STEPS} {ehr.HEART_FAILURE_STEPS}",
            ecg.ECG_RHYTHM_STEPS,
            f"{ehr.vital_steps('oxygen_saturation')} {ehr.VITAL_AVAILABLE_STEPS}",
        ],
        cohort=[_NOTE],
        table=[
            *(timed(name, "flag") for name in ("exposed", "outcome", "heart_failure")),
            *(timed("fibrillation", "flag", "or flutter"), timed("saturation", "number")),
            _estimate("weight", "missing where a confounder is"),
        ],
        answer=[_EVENTS, *_effect("the weighted log odds ratio of exposure")],
        sources="diagnoses_icd chartevents radiology radiology_detail ecg_measurements",
        mistakes=[
            _OPEN_ADMISSION_CODES,
            ventilation.ADDENDUM_READ_EARLY,
            ventilation.REPORT_READ_AT_EXAM.failing("cohort"),
            models.UNEXPOSED_WEIGHTED_AS_EXPOSED,
        ],
    ),
    _study(
        program.intubation_rate,
        question="Is the rate of intubation, reintubation included, higher after early films that show fluid?",
        design=[
            f"{_landmark(6)} A stay's films are its admission's chest X-ray studies that NegBio labelled in the 18 "
            "hours up to time zero. Take every stay with a film, ventilated or not. It is exposed if any film has "
            "edema or pleural effusion present.",
            "Follow it until the end of the stay or 168 hours after its start, whichever is earlier. Count its "
            "intubations after time zero, up to and including that moment. A patient is at risk for all of follow-up "
            "that is not within one of the stay's episodes. Regress the count on exposure, low_ef and whether a "
            f"vasopressor episode of the stay was under way at time zero. {models.POISSON} "
            f"{models.CLUSTERED_ERRORS}",
        ],
        terms=[_LABELS, f"{ehr.VASOPRESSOR_EPISODES} {ventilation.UNDER_WAY}", _LOW_EF],
        steps=[_LABELS_STEPS, ehr.VASOPRESSOR_STEPS, _LOW_EF_STEPS],
        cohort=[timed("study_id", "integer", "of its first film"), timed("exit", "time", "the end of follow-up")],
        table_row="ICU stay of the cohort that has some time at risk",
        table=[
            *(_EXPOSED, *_EF_COLUMNS, timed("vasopressor", "flag")),
            *(timed("intubations", "integer"), timed("hours_at_risk", "number")),
        ],
        answer=[column("events", "integer", "intubations in table.csv"), *_effect("the log rate ratio of exposure")],
        sources="inputevents cxr_metadata cxr_negbio echo_measurements",
        mistakes=[
            _VENTILATED_TIME_AT_RISK,
            ehr_icu_mistakes.NESTED_PERIODS_SPLIT,
            ehr_mistakes.ED_HOURS_LOST.failing("cohort"),
            models.OFFSET_OMITTED,
            echo.VISUAL_LVEF_ONLY.failing("time"),
        ],
    ),
    _study(
        program.matched_hours_of_support,
        question="Do patients with early oedema spend longer on a ventilator than matched patients without it?",
        design=[
            f"{_landmark(6)} A stay's film is its admission's first chest X-ray study in the 18 hours up to time zero. "
            "Take each patient's first stay that has a film, and then leave it out if the film's report is uncertain "
            "of edema. Exposed means present. Support hours are the time in the 72 hours from time zero that lies "
            "within an episode of invasive or non-invasive ventilation of the admission, with no time counted twice.",
            "A patient has earlier heart failure if the discharge summary of any admission that ended before this "
            "one's arrival affirms it, whenever that was filed or amended. Go through the exposed stays from the "
            "lowest stay_id. Match each to an unexposed stay that is not yet used, with the same sex and earlier heart "
            "failure, and the nearest age, at most 3 years away; of two as near, the lower stay_id. The estimate is "
            "the mean difference in support hours within pairs, exposed minus unexposed. Its standard error is the "
            "standard deviation of the differences over the square root of their number.",
        ],
        terms=[
            f"{ehr.NONINVASIVE_VENTILATION} {ehr.AGE}",
            f"{_STUDIES} {xray.XRAY_REPORT_FINDING}",
            f"{discharge_notes.DISCHARGE_SUMMARY} {discharge_notes.NOTED_HEART_FAILURE}",
        ],
        steps=[
            f"{_STUDIES_STEPS} {xray.XRAY_REPORT_FINDING_STEPS}",
            f"{discharge_notes.DISCHARGE_SUMMARY_STEPS} {discharge_notes.NOTED_HEART_FAILURE_STEPS}",
            f"{ehr.AGE_STEPS} Sort the eligible pairs, and walk through them, marking stays as used.",
        ],
        cohort=[
            *(_FILM, _EXPOSED, _AGE, column("heart_failure", "flag", "earlier; 0 with no such summary")),
            timed("support_hours", "number"),
        ],
        table_row="matched pair, under its exposed stay",
        table=[timed("control_stay_id", "integer"), column("difference", "number", "in support hours")],
        answer=[column("pairs", "integer"), *_effect("in hours")],
        sources="patients cxr_metadata cxr_reports discharge",
        mistakes=[
            ventilation.MATCHED_WITH_REPLACEMENT,
            ventilation.HOURS_NOT_CUT,
            discharge_notes.NOTED_HEART_FAILURE_NEGATION_MISSED,
            xray_mistakes.XRAY_ADDENDUM_IGNORED,
        ],
    ),
    _study(
        program.still_ventilated_next_day,
        question="Twelve hours into ventilation, does an effusion mark the patients who will not be off it by 24?",
        design=[
            "Time zero is 12 hours after an ICU stay's first intubation. Take the stays in which both that episode and "
            "the stay go on beyond it, and that have a film: the admission's last chest X-ray study that CheXpert "
            "labelled in the 24 hours up to time zero. Exposed means that pleural effusion is present or uncertain. "
            "The outcome is that, 12 hours after time zero, an episode of the admission is under way or the patient "
            "has had a hospital death in it.",
            "The urine rate, in mL/kg/h, is the stay's urine charted after the intubation, up to and including time "
            "zero, over the stay's weight and 12 hours. It is missing with no such entry or no weight. The peak dose "
            "is the stay's highest total norepinephrine equivalent under way at any moment from the intubation until "
            "time zero (not included), and is 0 with none. Regress the outcome on exposure and these two. "
            f"{models.LOGISTIC} {models.MODEL_BASED_ERRORS}",
        ],
        terms=[
            _LABELS,
            f"{ehr.HOSPITAL_DEATH} {ehr.URINE} {ehr.ICU_WEIGHT}",
            f"{ehr.VASOPRESSORS} {ehr.VASOPRESSOR_RATES} {ventilation.UNDER_WAY}",
        ],
        steps=[
            _LABELS_STEPS,
            f"{ehr.HOSPITAL_DEATH_STEPS} {ehr.URINE_STEPS} {ehr.ICU_WEIGHT_STEPS}",
            f"{ehr.VASOPRESSOR_STEPS} Add the running rates at the intubation and at each later start of a row.",
        ],
        cohort=[_FILM],
        table=[_EXPOSED, _OUTCOME, timed("urine_rate", "number"), timed("peak_dose", "number")],
        answer=[_EVENTS, *_effect("the log odds ratio of exposure")],
        sources="chartevents inputevents outputevents cxr_metadata cxr_chexpert",
        mistakes=[
            _LARGEST_SINGLE_RATE,
            ehr_icu_mistakes.RATE_UNITS_IGNORED.failing("time"),
            ehr_icu_mistakes.CATHETER_URINE_ONLY.failing("time"),
            ehr_icu_mistakes.SUPPORT_ROWS_AS_EPISODES.failing("cohort"),
            models.DEFAULT_PENALTY,
        ],
    ),
    _study(
        program.three_readings_of_one_film,
        question="Does the association of oedema with intubation depend on who reads the report of the film?",
        design=[
            "Take each admission's first ICU stay, if it ends after it starts. Its film is the admission's first chest "
            "X-ray study within 12 hours either way of the stay's start, and time zero is the film's time. Leave the "
            "stay out if it has no film, if the patient had been intubated in the admission by time zero, or if that "
            "film lacks a linked report, CheXpert's labels or NegBio's. The outcome is an intubation in the admission "
            "at most 48 hours after time zero. Of the stays without it, keep only those whose patient was followed in "
            "that admission for the full 48 hours.",
            "Each of three readings is 1 if edema is present, and otherwise 0: the linked report as finally amended, "
            "CheXpert's label and NegBio's. For each, regress the outcome on that reading, age and "
            f"{_latest_lab('urea')}. {models.LOGISTIC} {models.COHENS_KAPPA}",
            ventilation.NOTE_LINK,
        ],
        terms=[_LABELS, f"{xray.XRAY_RADIOLOGY_NOTE} {xray.XRAY_REPORT_FINDING}", f"{ehr.AGE} {_LABS}"],
        steps=[_LABELS_STEPS, ventilation.NOTE_FINDING_STEPS, f"{ehr.AGE_STEPS} {_lab_steps('urea')}"],
        cohort=[_FILM, _NOTE],
        table=[
            *(column(f"by_{reader}", "flag") for reader in ("note", "chexpert", "negbio")),
            *(_OUTCOME, _AGE, timed("urea", "number")),
        ],
        answer=[
            _EVENTS,
            _estimate("kappa", "of by_note and by_chexpert, in the whole cohort"),
            *(_estimate(f"estimate_by_{each}", "its log odds ratio") for each in ("note", "chexpert", "negbio")),
        ],
        sources="patients labevents cxr_metadata cxr_chexpert cxr_negbio radiology radiology_detail",
        mistakes=[
            _SHORT_FOLLOW_UP_KEPT,
            _PREVALENT_KEPT,
            xray_mistakes.XRAY_ADDENDUM_IGNORED,
            xray_mistakes.XRAY_UNCERTAIN_AS_PRESENT,
            ehr_mistakes.LABS_AVAILABLE_WHEN_DRAWN,
        ],
    ),
]
