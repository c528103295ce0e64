"""The studies that predict death from a landmark of an ICU stay."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from ..definitions import discharge_notes as notes
from ..definitions import ecg, echo, ehr, ehr_mistakes, models, xray, xray_mistakes
from ..definitions import ehr_icu_mistakes as icu_mistakes
from ..definitions import icu_death_mistakes as own
from ..definitions import known_by_then as known
from ..definitions import prediction_rows as shared
from ..definitions.prediction_rows import UNAVAILABLE_VALUES_USED, failing_time
from ..mistakes import Mistake
from ..outputs import Column, ids, timed
from ..programs import icu_death as program
from ..study import Study

_STILL_THERE = "A patient is in the ICU at a time if the stay has begun by then and ends strictly later."
_LABS = f"{ehr.LABS} {ehr.LAB_AVAILABLE}"
_URINE = (
    f"{ehr.URINE} An entry is available from when it was entered, but never before its charted time, which also "
    "serves if it has no time of entry."
)
_URINE_STEPS = f"{ehr.URINE_STEPS} Each row is available at the later of its charttime and storetime."
_VENTILATION = f"{ehr.INVASIVE_VENTILATION} It is known as it happens, whenever it was entered."
_VENTILATION_HOURS = (
    "the total length of the stay's episodes of invasive ventilation as they stood at the prediction time, made only "
    "of periods that had begun by then; 0 if none"
)
_INFUSIONS = (
    f"{ehr.VASOPRESSORS} {ehr.VASOPRESSOR_RATES} A rate runs from its start up to, but not at, its end, and is known "
    "as it runs, whenever it was entered. The dose at a moment is the sum of the norepinephrine equivalents of the "
    "stay's rates that are running, or 0 if none is."
)
_TIME_WEIGHTED = (
    "In a time-weighted mean, readings at the same time are first averaged. Each then holds until the next, and the "
    "last until the prediction time. The mean is over the time so covered, and is missing if that is none."
)
_DOSES = f"{known.GIVEN_DOSES} An entry is known from its time, whenever it was filed."
_FILM = timed("xray_study_id", "integer", "the chest X-ray study that the features use, or missing")


def _dies_within(days: int) -> str:
    return f"The outcome is death, anywhere, at most {days} calendar days after the prediction's date. {ehr.FOLLOW_UP}"


def _vitals(*names: str) -> str:
    return f"{ehr.vitals(*names)} {ehr.VITAL_AVAILABLE}"


def _vital_steps(*names: str) -> str:
    return f"{ehr.vital_steps(*names)} {ehr.VITAL_AVAILABLE_STEPS}"


def _lab_steps(*analytes: str) -> str:
    return f"{ehr.lab_steps(*analytes)} {ehr.LAB_AVAILABLE_STEPS} Join by subject_id and time, not by hadm_id."


def _study(
    build: Callable[[], Any],
    *,
    question: str,
    cohort: str,
    features: Mapping[str, str],
    definitions: Sequence[str],
    steps: Sequence[str],
    sources: str,
    mistakes: Sequence[Mistake],
    evidence: Sequence[Column] = (),
    split: str = models.PATIENT_SPLIT,
    penalty: float = 1.0,
    interprets_text: bool = False,
) -> Study:
    is_repeated, has_age = "landmark_hour" in features, "age" in features
    keys = ("stay_id", "landmark_hour") if is_repeated else ("stay_id",)
    row = "landmark of an ICU stay in the cohort" if is_repeated else "ICU stay of the cohort"
    columns = [shared.feature_column(name) for name in features if name not in keys]
    return Study(
        question=question,
        protocol=[
            cohort,
            f"{ehr.ICU_STAY} {_STILL_THERE} {ehr.ADMISSION}{f' {ehr.AGE}' * has_age}",
            shared.ONLY_WHAT_WAS_KNOWN,
            shared.features_text(features),
            *definitions,
            shared.model_text(split, penalty),
        ],
        steps=[
            f"{ehr.ADMISSION_STEPS} {ehr.ICU_STAY_STEPS}{f' {ehr.AGE_STEPS}' * has_age}",
            *steps,
            shared.MODEL_STEPS,
        ],
        outputs=shared.prediction_outputs(row, ids(*keys), evidence, columns),
        design=program.Design(build, keys, tuple(each.name for each in evidence), tuple(features), penalty),
        sources=["admissions", "icustays", *sources.split()],
        mistakes=mistakes,
        interprets_text=interprets_text,
    )


_AGE = {"age": "at the prediction time"}
_DEATH_STEPS = "The date of death is patients.dod. Subtract the date of the prediction time from it."

STUDIES = [
    _study(
        program.first_day,
        question="How well does the first day of a patient's first ICU stay predict death in hospital?",
        cohort="Take each patient's first ICU stay, if the patient is in the ICU 24 hours after its start, which is "
        f"the prediction time. The outcome is hospital death in that stay's admission. {ehr.HOSPITAL_DEATH}",
        features={
            **_AGE,
            "lactate": "the latest since arrival for that admission",
            "urea": "the highest urea nitrogen since that arrival",
            "potassium": "the latest since that arrival that is not haemolysed",
            "mean_pressure": "the stay's lowest mean arterial pressure",
            "temperature": "the stay's highest",
            "urine_ml": "the stay's total urine output; missing with no entry",
        },
        definitions=[f"{_LABS} {ehr.LAB_TIES} {ehr.HEMOLYSIS}", _vitals("mean_pressure", "temperature"), _URINE],
        steps=[
            f"Keep each patient's first stay by intime, and then apply the landmark. {ehr.HOSPITAL_DEATH_STEPS}",
            f"{_lab_steps('lactate', 'urea', 'potassium')} {ehr.HEMOLYSIS_STEPS}",
            _vital_steps("mean_pressure", "temperature"),
            _URINE_STEPS,
        ],
        sources="patients labevents chartevents outputevents",
        mistakes=[
            UNAVAILABLE_VALUES_USED,
            own.ENDED_STAYS_KEPT,
            ehr_mistakes.STAYS_ORDERED_BY_ID,
            icu_mistakes.TEMPERATURE_SCALE_BY_ITEM.failing("time"),
            models.FITTED_ON_ALL_ROWS,
        ],
    ),
    _study(
        program.daily_landmarks,
        question="How well does organ failure, reassessed each day in the ICU, predict death in the coming week?",
        cohort="Every ICU stay has a row for each of the landmarks 12, 36, 60 and 84 hours after its start at which "
        "the patient is in the ICU. The landmark is the prediction time. The outcome is hospital death in that stay's "
        f"admission, at most 7 days after it. {ehr.HOSPITAL_DEATH}",
        features={
            "landmark_hour": "12, 36, 60 or 84, as a number",
            "ventilation_hours": _VENTILATION_HOURS,
            "vasopressor_peak": "the highest vasopressor dose at any moment of the last 24 hours",
            "creatinine_ratio": "the patient's latest creatinine of the last 7 days over the lowest of those days",
            "lactate": "the patient's highest of the last 24 hours",
            "urine_ml": "the stay's total urine output of the last 12 hours; missing with no entry",
        },
        definitions=[_VENTILATION, _INFUSIONS, f"{_LABS} {ehr.LAB_TIES}", _URINE],
        steps=[
            f"Cross the stays with the landmarks. {ehr.HOSPITAL_DEATH_STEPS}",
            f"{ehr.SUPPORT_STEPS} For each landmark, drop the rows that start later, cut the rest there, and merge.",
            f"{ehr.VASOPRESSOR_STEPS} Add the running rates at the window's start and at each start within it.",
            _lab_steps("creatinine", "lactate"),
            _URINE_STEPS,
        ],
        sources="labevents procedureevents inputevents outputevents",
        mistakes=[
            UNAVAILABLE_VALUES_USED,
            own.WHOLE_VENTILATION_COUNTED,
            own.INFUSIONS_NOT_ADDED,
            models.SPLIT_BY_ROW,
            icu_mistakes.RATE_UNITS_IGNORED.failing("time"),
        ],
    ),
    _study(
        program.established_shock,
        question="Once a patient has needed vasopressors for four hours, how well can 28-day death be predicted?",
        cohort="The prediction time of an ICU stay is the moment at which its total time on vasopressors reaches 4 "
        "hours. Time on several at once counts once, pauses of any length do not count, and infusions are not cut to "
        f"the limits of the stay. Take every stay whose patient is in the ICU at that moment. {_dies_within(28)}",
        features={
            **_AGE,
            "vasopressor_peak": "the highest vasopressor dose at any moment of the last 2 hours",
            "lactate": "the patient's latest of the last 24 hours",
            "lactate_change": "that value minus the first of those hours; missing unless their times differ",
            "mean_pressure": "the time-weighted mean of the stay's mean arterial pressures of the last 6 hours",
        },
        definitions=[_INFUSIONS, f"{_LABS} {ehr.LAB_TIES}", f"{_vitals('mean_pressure')} {_TIME_WEIGHTED}"],
        steps=[
            f"{ehr.VASOPRESSOR_STEPS} Merge the rows that overlap, and add up their lengths until 4 hours.",
            _DEATH_STEPS,
            _lab_steps("lactate"),
            _vital_steps("mean_pressure"),
        ],
        sources="patients labevents chartevents inputevents",
        penalty=4.0,
        mistakes=[
            own.OVERLAPS_COUNTED_TWICE,
            own.UNWEIGHTED_MEAN,
            icu_mistakes.VITALS_AVAILABLE_WHEN_TAKEN,
            icu_mistakes.PREMIXED_PHENYLEPHRINE_MISSED.failing("time"),
        ],
    ),
    _study(
        program.leaving_the_icu,
        question="How well can death within a year be predicted when a patient first leaves the ICU alive?",
        cohort="Take each patient's first ICU stay that does not end in hospital death, meaning that its admission has "
        f"no such death by the stay's end. That end is the prediction time. {ehr.HOSPITAL_DEATH} {_dies_within(365)}",
        features={
            **_AGE,
            "has_heart_failure": "whether it was known to be coded for any of the patient's admissions",
            "earlier_admissions": "the count of the patient's other admissions that ended in the last 365 days, "
            "without observation stays",
            "drug_days": "the number of dates with a dose of furosemide since arrival for the stay's admission, plus "
            "the same for heparin and for vancomycin; missing if the medication administration record has no entry of "
            "any kind since that arrival",
            "hemoglobin": "the lowest since the stay began",
            "creatinine_ratio": "the latest creatinine since that arrival, over the median of those from the 365 days "
            "before that arrival which belong to no admission",
        },
        definitions=[
            f"{known.BILLED} {ehr.DIAGNOSES['heart_failure']} {ehr.OBSERVATION}",
            _DOSES,
            f"{_LABS} {ehr.LAB_TIES} {ehr.DURING_ADMISSION}",
        ],
        steps=[
            f"{ehr.HOSPITAL_DEATH_STEPS} {_DEATH_STEPS} {ehr.OBSERVATION_STEPS}",
            f"{ehr.CODED_STEPS} {ehr.HEART_FAILURE_STEPS} Use only admissions that had ended.",
            known.GIVEN_DOSES_STEPS,
            _lab_steps("hemoglobin", "creatinine"),
        ],
        sources="patients diagnoses_icd labevents emar prescriptions",
        penalty=2.0,
        mistakes=[
            own.ICU_DEATHS_KEPT,
            known.CODES_KNOWN_ON_ARRIVAL,
            UNAVAILABLE_VALUES_USED,
            *failing_time(ehr_mistakes.LOCAL_PRODUCTS_COUNTED, ehr_mistakes.LABS_JOINED_BY_HADM_ID),
        ],
    ),
    _study(
        program.rhythm_at_hour_12,
        question="How well do rhythm and repolarisation at ICU hour 12 predict death within 90 days?",
        cohort="The prediction time is 12 hours after the start of an ICU stay. Its recent ECGs are the patient's "
        "that have no quality warning, from 7 days before that start until the prediction time. Take every stay whose "
        f"patient is in the ICU then and has a recent ECG. {_dies_within(90)}",
        features={
            **_AGE,
            "is_sinus": "whether the rhythm of the latest recent ECG is sinus",
            "qtc_ms": "the longest QTc of the recent ECGs whose rhythm is not paced",
            "has_fibrillation": "whether atrial fibrillation was known, as the rhythm of any ECG of any age and "
            "quality, or as a coded diagnosis",
            "qt_drugs": "the count of different drugs with a dose in the last 72 hours, among "
            f"{', '.join(program.QT_DRUGS)}",
        },
        definitions=[
            f"{ecg.ECG_RECORDS} {ecg.ECG_INTERVALS} {ecg.ECG_QTC_FRIDERICIA}",
            f"{ecg.ECG_RHYTHM} {ecg.ECG_QUALITY_WARNING}",
            f"{known.BILLED} {ehr.DIAGNOSES['atrial_fibrillation']} {_DOSES}",
        ],
        steps=[
            f"{ecg.ECG_INTERVALS_STEPS} {ecg.ECG_RHYTHM_STEPS} {ecg.ECG_QUALITY_WARNING_STEPS}",
            f"{ehr.CODED_STEPS} {ehr.ATRIAL_FIBRILLATION_STEPS} Use only admissions that had ended.",
            known.GIVEN_DOSES_STEPS,
            _DEATH_STEPS,
        ],
        evidence=[timed("ecg_study_id", "integer", "the latest recent ECG")],
        sources="patients ecg_measurements diagnoses_icd emar prescriptions",
        mistakes=[
            shared.REST_OF_DAY_USED,
            known.CODES_KNOWN_ON_ARRIVAL,
            own.HOSPITAL_DEATHS_ONLY,
            ecg.ECG_ANY_WARNING_COUNTED.failing("cohort"),
            ecg.ECG_PLACEHOLDERS_KEPT.failing("time"),
        ],
    ),
    _study(
        program.reported_lungs,
        question="How well do the chest X-ray report and the breathing of the first 12 ICU hours predict 28-day death?",
        cohort="Take the first ICU stay of each admission, if the patient is in the ICU 12 hours after its start, "
        "which is the prediction time, and has a report. That is the radiology report of the latest chest X-ray of the "
        f"last 48 hours among those whose report could be read by then. {_dies_within(28)}",
        features={
            **dict.fromkeys(("edema", "effusion", "consolidation"), "its score in the report as it then stood"),
            "respiratory_rate": "the time-weighted mean of the stay's readings",
            "ventilation_hours": _VENTILATION_HOURS,
        },
        definitions=[
            f"{xray.XRAY_RADIOLOGY_NOTE} {known.REPORT_TIES}",
            f"{xray.XRAY_REPORT_FINDING} {shared.STATUS_SCORE}",
            f"{_vitals('respiratory_rate')} {_TIME_WEIGHTED} {_VENTILATION}",
        ],
        steps=[
            f"{xray.XRAY_RADIOLOGY_NOTE_STEPS} Join by subject_id, and compare each storetime with the landmark.",
            "Join a report's wrapped lines, drop what comes before FINDINGS or IMPRESSION, and classify each distinct "
            "sentence that names a finding. Apply an addendum only if it had been filed.",
            f"{_vital_steps('respiratory_rate')} {ehr.SUPPORT_STEPS}",
            _DEATH_STEPS,
        ],
        evidence=[timed("report_note_id", "text", "the report")],
        sources="patients radiology radiology_detail chartevents procedureevents",
        interprets_text=True,
        mistakes=[
            known.UNFILED_REPORT_READ,
            icu_mistakes.VITALS_AVAILABLE_WHEN_TAKEN,
            own.WHOLE_VENTILATION_COUNTED,
            *failing_time(xray_mistakes.XRAY_HEDGE_IGNORED, icu_mistakes.SET_RATE_COUNTED),
        ],
    ),
    _study(
        program.after_extubation,
        question="After an extubation that has held for three hours, do the heart and lungs predict death in a year?",
        cohort="An extubation has held if, 3 hours after the end of an episode of invasive ventilation, the patient is "
        "in the ICU and no further episode of that stay has begun. Take every ICU stay with such an extubation. The "
        f"prediction time is 3 hours after its first. {_dies_within(365)}",
        features={
            **_AGE,
            "episode_hours": "the length of the episode which that extubation ended",
            "congestion": "the sum of the scores of CheXpert's labels for edema and pleural effusion, on the latest "
            "chest X-ray study since arrival for the stay's admission, among those that it had labelled by then",
            "lvef": "that of the latest echocardiogram of the last 730 days that has one",
            "bicarbonate": "the latest since that arrival",
        },
        definitions=[
            _VENTILATION,
            f"{xray.XRAY_STUDY} {xray.XRAY_LABEL} {shared.LABEL_DELAY} {shared.STATUS_SCORE}",
            f"{known.STUDY_LVEF} {echo.ECHO_TIES}",
            f"{_LABS} {ehr.LAB_TIES}",
        ],
        steps=[
            f"{ehr.SUPPORT_STEPS} {_DEATH_STEPS}",
            f"{xray.XRAY_STUDY_STEPS} {xray.XRAY_LABEL_STEPS}",
            known.STUDY_LVEF_STEPS,
            _lab_steps("bicarbonate"),
        ],
        evidence=[_FILM],
        sources="patients procedureevents cxr_metadata cxr_chexpert echo_measurements labevents",
        penalty=4.0,
        mistakes=[
            shared.LATER_ECHO_USED,
            icu_mistakes.NONINVASIVE_COUNTED,
            icu_mistakes.SUPPORT_ROWS_AS_EPISODES,
            xray_mistakes.XRAY_TIME_UNPADDED,
            own.HOSPITAL_DEATHS_ONLY,
        ],
    ),
    _study(
        program.returning_patients,
        question="How well does the old chart of a returning patient, read at ICU hour 6, predict death within a year?",
        cohort="The prediction time is 6 hours after the start of an ICU stay. Take each patient's first stay at whose "
        f"prediction time the patient is in the ICU and has an admission that has already ended. {_dies_within(365)}",
        features={
            "has_care_limit": "1 if the last summary's code status is `dnr` or `comfort`, 0 if `full`, else missing",
            "is_living_alone": "by the last summary, or missing if that does not tell or there is none",
            "has_heart_failure": "whether the last summary affirms it, or it was known to be coded for any admission",
            "lvef": "the latest from an echocardiogram of the last 365 days, or else the last summary's quoted LVEF",
        },
        definitions=[
            f"{shared.LATEST_SUMMARY} {notes.DISCHARGE_SUMMARY} {known.NOTES_FILED}",
            f"{notes.CODE_STATUS} {notes.LIVES_ALONE} {notes.NOTED_HEART_FAILURE} {notes.NOTED_LVEF}",
            f"{known.BILLED} {ehr.DIAGNOSES['heart_failure']}",
            f"{known.STUDY_LVEF} {echo.ECHO_TIES}",
        ],
        steps=[
            notes.DISCHARGE_SUMMARY_STEPS,
            f"{notes.CODE_STATUS_STEPS} {notes.LIVES_ALONE_STEPS}",
            f"{notes.NOTED_HEART_FAILURE_STEPS} {notes.NOTED_LVEF_STEPS}",
            f"{ehr.CODED_STEPS} {ehr.HEART_FAILURE_STEPS} {_DEATH_STEPS}",
            known.STUDY_LVEF_STEPS,
        ],
        evidence=[timed("summary_note_id", "text", "the last summary, or missing")],
        sources="patients discharge diagnoses_icd echo_measurements",
        interprets_text=True,
        mistakes=[
            shared.LATER_ECHO_USED,
            known.CODES_KNOWN_ON_ARRIVAL,
            *failing_time(notes.CODE_STATUS_FIRST_TAKEN, notes.LIVES_ALONE_NEGATION_MISSED),
        ],
    ),
    _study(
        program.tested_in_cardiac_units,
        question="Does a model of cardiac strain and 180-day death, built in other ICUs, hold in the cardiac ones?",
        cohort="The prediction time is 24 hours after the start of an ICU stay. Take each patient's first stay at "
        f"whose prediction time the patient is in the ICU. {_dies_within(180)}",
        features={
            "tachycardia_hours": "the stay's longest run, from its first reading to its last, of consecutive heart "
            "rates over 100 that are each at most 2 hours after the one before; 0 if there are readings but no run",
            "troponin": "the highest troponin T since arrival for the stay's admission",
            "qrs_ms": "the latest QRS that was measured on any ECG, however old",
            "tapse": "the latest value of the last 730 days",
            "tr_gradient": "the latest tricuspid regurgitant gradient of the last 730 days",
        },
        definitions=[
            f"{_vitals('heart_rate')} {ehr.VITAL_TIES} {_LABS}",
            f"{ecg.ECG_RECORDS} {ecg.ECG_INTERVALS}",
            f"{echo.RESTING_ECHO} {echo.ECHO_TIES} {echo.ECHO_VALUES} {echo.TAPSE} {echo.TR_GRADIENT}",
        ],
        steps=[
            f"The cardiac units have Cardiac or Coronary in icustays.first_careunit. {_DEATH_STEPS}",
            f"{_vital_steps('heart_rate')} {_lab_steps('troponin')}",
            ecg.ECG_INTERVALS_STEPS,
            f"{echo.RESTING_ECHO_STEPS} {echo.ECHO_VALUES_STEPS} {echo.TAPSE_STEPS} {echo.TR_GRADIENT_STEPS}",
        ],
        split="The test set is the stays that began in a coronary or cardiac unit. The others are the training set.",
        sources="patients chartevents labevents ecg_measurements echo_measurements",
        mistakes=[
            UNAVAILABLE_VALUES_USED,
            own.RUNS_SPAN_GAPS,
            *failing_time(ehr_mistakes.LAB_LIMITS_DROPPED, echo.ECHO_UNITS_IGNORED),
            models.SCALED_ON_ALL_ROWS,
        ],
    ),
    _study(
        program.morning_round,
        question="How well does what the team can see on the first morning round predict death in hospital?",
        cohort="The prediction time is the first 07:00 that is at least 8 hours after the start of an ICU stay. Take "
        "every stay whose patient is in the ICU then, unless it began at most 30 days after the end of the patient's "
        f"previous ICU stay. The outcome is hospital death in the stay's admission. {ehr.HOSPITAL_DEATH}",
        features={
            **_AGE,
            "abnormal_vitals": "the count of vital signs whose latest reading of the stay's last 4 hours is abnormal. "
            "Normal, ends included, is a heart rate of 51 to 90, a systolic pressure of 111 to 219, a respiratory "
            "rate of 12 to 20 and a temperature of 36.1 to 38",
            "lung_score": "the sum of the scores of NegBio's labels for edema, consolidation and pneumonia, on the "
            "latest chest X-ray study of the last 72 hours, among those that it had labelled by then",
            "has_abnormal_conduction": "whether the latest ECG, however old, has a paced rhythm or a bundle branch "
            "block; missing if there is no ECG",
        },
        definitions=[
            f"{_vitals(*program.NORMAL_VITALS)} {ehr.VITAL_TIES}",
            f"{xray.XRAY_STUDY} {xray.XRAY_LABEL} {shared.LABEL_DELAY} {shared.STATUS_SCORE}",
            f"{ecg.ECG_RECORDS} {ecg.ECG_RHYTHM} {ecg.ECG_BUNDLE_BRANCH_BLOCK}",
        ],
        steps=[
            f"Compare each stay with the patient's previous one, in any admission. {ehr.HOSPITAL_DEATH_STEPS}",
            _vital_steps(*program.NORMAL_VITALS),
            f"{xray.XRAY_STUDY_STEPS} {xray.XRAY_LABEL_STEPS}",
            f"{ecg.ECG_RHYTHM_STEPS} {ecg.ECG_BUNDLE_BRANCH_BLOCK_STEPS}",
        ],
        evidence=[_FILM],
        sources="patients chartevents cxr_metadata cxr_negbio ecg_measurements",
        mistakes=[
            UNAVAILABLE_VALUES_USED,
            own.WASHOUT_WITHIN_ADMISSION,
            *failing_time(icu_mistakes.ONE_VITAL_ITEM_ONLY, ecg.ECG_INCOMPLETE_BLOCK_COUNTED),
        ],
    ),
]
