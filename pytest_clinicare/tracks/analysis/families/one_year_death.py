"""The studies that predict death within a year of an index event, with one patient as the unit."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from ..definitions import discharge_notes, ecg, ecg_signal, echo, ehr, ehr_icu_mistakes, ehr_mistakes, models, prognosis
from ..definitions import prognosis_features as known
from ..definitions import xray_mistakes as film_mistakes
from ..definitions.prognosis import Part
from ..mistakes import Mistake
from ..outputs import Column, column, timed
from ..programs import one_year_death as program
from ..study import Study

_OUTCOME_KNOWN = "whose follow-up does not settle the outcome"
_YEAR_COVERED = "for whom deaths are not known through that 365th day, even one who died before it"
_ADMISSION = timed("hadm_id", "integer", "the index admission")
_ECHO = timed("measurement_id", "integer", "the index echocardiogram")
_ECG = timed("study_id", "integer", "the index ECG")
_SINCE_ARRIVAL = "since the index admission's arrival"


def _outcome(start: str, incomplete: str = _OUTCOME_KNOWN) -> str:
    return (
        f"The outcome is death on or before the 365th day after the date of {start}. Once the index is chosen, leave "
        f"out a patient who never has an admission, or {incomplete}, or who had died: on a date before that of the "
        "prediction time, or in a hospital death by that time. Nobody gets a second index."
    )


def _cohort(index: Sequence[Column], step: str, *definitions: str, sources: str = "") -> Part:
    return Part(
        [*index, timed("follow_up_end", "date", "the patient's, which can be long after the year")],
        [ehr.ADMISSION, ehr.HOSPITAL_DEATH, ehr.FOLLOW_UP, *definitions],
        [ehr.ADMISSION_STEPS, ehr.HOSPITAL_DEATH_STEPS, step, ehr.FOLLOW_UP_STEPS],
        f"admissions patients {sources}",
    )


def _study(
    select: Callable[[], Any],
    *,
    question: str,
    protocol: Sequence[str],
    cohort: Part,
    features: Sequence[Part],
    mistakes: Sequence[Mistake],
    penalty: float = 1.0,
) -> Study:
    shown = tuple(each.name for each in cohort.columns)
    return prognosis.prognostic_study(
        question=question,
        protocol=protocol,
        unit=("subject_id", "patient"),
        cohort=cohort,
        features=features,
        design=program.Design(select, shown, prognosis.feature_names(features), penalty),
        penalty=penalty,
        mistakes=mistakes,
    )


_SHORT_FOLLOW_UP_KEPT = Mistake(
    "short_follow_up_kept",
    "It counts a patient whose follow-up ended within the year as a survivor.",
    "cohort",
    "rows[is_complete & ~had_died]",
    "rows[~had_died]",
)
_EARLIER_DEATHS_KEPT = Mistake(
    "earlier_deaths_kept",
    "It predicts for patients who had already died.",
    "cohort",
    "rows[is_complete & ~had_died]",
    "rows[is_complete]",
)
_DEATHS_EXEMPT_FROM_COVERAGE = Mistake(
    "deaths_exempt_from_coverage",
    "It asks for a whole year of coverage only of survivors, which overstates the risk.",
    "cohort",
    "is_covered if needs_whole_year else ",
    "",
)
_HOSPITAL_DEATHS_ONLY = Mistake(
    "hospital_deaths_only",
    "It misses the deaths outside hospital.",
    "time",
    'rows["outcome"] = rows["death_date"] <= year_end',
    'rows["outcome"] = rows["died_at"].dt.normalize() <= year_end',
)
_YEAR_FROM_PREDICTION = Mistake(
    "year_from_prediction",
    "It starts the year at the prediction time, and not at the index event.",
    "cohort",
    "rows[start].dt.normalize()",
    'rows["prediction_time"].dt.normalize()',
)
_INPATIENTS_KEPT = Mistake(
    "inpatients_kept",
    "It keeps patients who were back in hospital at the prediction time.",
    "cohort",
    'stays["end"] >= stays["prediction_time"]',
    'stays["end"].isna()',
)
_OLDEST_COMPARISON = Mistake(
    "oldest_comparison",
    "It compares an echocardiogram with the oldest one in the window, and not the latest.",
    "time",
    '.drop_duplicates("measurement_id", keep="last")',
    '.drop_duplicates("measurement_id")',
)
_LVEF_CHANGE = Part([timed("lvef_change", "number", "the index LVEF minus that of its comparison")], [], [], "")
_STRIP = Part(
    [
        column("beat_count", "integer", "beats in the index ECG's signal"),
        column("ectopic_count", "integer", "its ventricular ectopic beats"),
        column("paced_count", "integer", "its paced beats"),
    ],
    [ecg_signal.ECG_SIGNAL, ecg_signal.ECG_ECTOPIC_BEATS, ecg_signal.ECG_PACING],
    [ecg_signal.ECG_SIGNAL_STEPS, ecg_signal.ECG_ECTOPIC_BEATS_STEPS, ecg_signal.ECG_PACING_STEPS],
    "ecg_records ecg_waveforms",
)
_URINE = Part(
    [
        timed(
            "last_day_urine",
            "number",
            "the urine output of the final 24 hours of the index admission's last ICU stay; missing with no entry",
        )
    ],
    [ehr.URINE],
    [ehr.URINE_STEPS],
    "icustays outputevents",
)

STUDIES = [
    _study(
        program.second_emergency_in_a_year,
        question="Who dies within a year of leaving hospital after a second emergency admission in twelve months?",
        protocol=[
            "An emergency is an admission that is neither elective nor an observation stay. The index is the patient's "
            "first emergency that meets all of these: its arrival is from 48 hours to 365 days after the end of at "
            "least one other emergency; it is not a hospital death; and the patient did not go to a hospice. The "
            "prediction time is its end.",
            _outcome("that end"),
        ],
        cohort=_cohort(
            [_ADMISSION],
            f"{ehr.ELECTIVE_STEPS} {ehr.OBSERVATION_STEPS} Join emergencies to each other by patient. A hospice is a "
            "discharge_location of HOSPICE.",
            ehr.ELECTIVE,
            ehr.OBSERVATION,
        ),
        features=[
            known.joined(known.AGE, known.HOSPITAL_USE),
            known.KNOWN_DISEASES,
            known.CLINIC_WEIGHT,
            known.labs(_SINCE_ARRIVAL, "urea", "hemoglobin"),
        ],
        penalty=2.0,
        mistakes=[
            _HOSPITAL_DEATHS_ONLY,
            prognosis.UNBILLED_CODES_USED,
            prognosis.LATER_VALUES_USED,
            ehr_mistakes.CLINIC_NAME_VARIANTS_MISSED.failing("time"),
            models.SCALED_ON_ALL_ROWS,
        ],
    ),
    _study(
        program.month_after_kidney_injury,
        question="At a review a month after an admission with acute kidney injury, who will not survive the year?",
        protocol=[
            "An admission's review is 30 days after its end. The index is the patient's first admission that is not a "
            "hospital death and during which a creatinine was drawn that shows kidney injury, by the results known at "
            "its review. The prediction time is that review. Leave out a patient who is then within an admission.",
            _outcome("the index admission's end"),
        ],
        cohort=_cohort([_ADMISSION], "Find the injuries of every admission, and then keep each patient's first."),
        features=[
            known.AGE,
            known.kidney_injury("the index admission", with_flag=False),
            known.labs(_SINCE_ARRIVAL, "creatinine", "bicarbonate"),
            known.highest_potassium(_SINCE_ARRIVAL),
            known.KNOWN_DISEASES,
        ],
        penalty=5.0,
        mistakes=[
            _INPATIENTS_KEPT,
            _EARLIER_DEATHS_KEPT,
            _YEAR_FROM_PREDICTION,
            prognosis.LATER_VALUES_USED,
            ehr_mistakes.ONE_LAB_ITEM_ONLY.failing("time"),
        ],
    ),
    _study(
        program.first_low_lvef,
        question="What is the risk of death in the year after an echocardiogram first shows an LVEF under 50%?",
        protocol=[
            "The index is the patient's first echocardiogram with an LVEF under 50. The prediction time is its time.",
            _outcome("the index"),
        ],
        cohort=_cohort([_ECHO], "Keep the studies with an LVEF under 50, and then each patient's first."),
        features=[
            known.echo_values("lvef", "tapse", "tr_gradient", of_index=True),
            known.ecg_values("in the last 365 days", "qrs_ms"),
            known.labs("in the last 90 days", "creatinine", "nt_probnp"),
        ],
        penalty=4.0,
        mistakes=[
            _SHORT_FOLLOW_UP_KEPT,
            echo.LVEF_LOWER_END.failing("time"),
            echo.ECHO_UNITS_IGNORED.failing("time"),
            ehr_mistakes.LABS_AVAILABLE_WHEN_DRAWN,
            models.FITTED_ON_ALL_ROWS,
        ],
    ),
    _study(
        program.repeat_echo,
        question="At a repeat echocardiogram, do the change in LVEF and the treatment predict death within a year?",
        protocol=[
            "Among echocardiograms with an LVEF, a study's comparison is the patient's latest from 1,095 to 90 days "
            "before it. The index is the patient's first study that has a comparison, and the prediction time is its "
            f"time. {known.LATEST_SUMMARY}",
            _outcome("the index"),
        ],
        cohort=_cohort(
            [_ECHO, timed("earlier_measurement_id", "integer", "its comparison")],
            "Join the studies that have an LVEF to each other by patient.",
        ),
        features=[
            known.joined(known.echo_values("lvef", of_index=True), _LVEF_CHANGE),
            known.summary_medications("the latest summary"),
            known.HOSPITAL_USE,
            known.ecg_values("in the last 365 days", "heart_rate"),
        ],
        penalty=5.0,
        mistakes=[
            _OLDEST_COMPARISON,
            echo.OTHER_ECHO_TYPES_KEPT.failing("time"),
            prognosis.FUTURE_HOSPITAL_DAYS,
            discharge_notes.DISCHARGE_BRANDS_MISSED.failing("time"),
            prognosis.LATER_VALUES_USED,
        ],
    ),
    _study(
        program.first_fibrillation,
        question="A day after atrial fibrillation or flutter is first clearly recorded, who will die within the year?",
        protocol=[
            "The index is the patient's first ECG whose rhythm is fibrillation or flutter, not hedged, and that has no "
            "quality warning. The prediction time is 24 hours after it.",
            _outcome("the index"),
        ],
        cohort=_cohort([_ECG], ecg.ECG_QUALITY_WARNING_STEPS, ecg.ECG_QUALITY_WARNING),
        features=[
            known.ecg_values(None, "heart_rate"),
            known.echo_values("lvef"),
            known.KNOWN_DISEASES,
        ],
        penalty=5.0,
        mistakes=[
            _SHORT_FOLLOW_UP_KEPT,
            ecg.ECG_ABBREVIATED_FIBRILLATION_MISSED.failing("cohort"),
            ecg.ECG_ANY_DOUBT_HEDGES.failing("cohort"),
            prognosis.UNBILLED_CODES_USED,
            prognosis.LATER_VALUES_USED,
        ],
    ),
    _study(
        program.first_emergency_film,
        question="Two days after the admission chest X-ray of an emergency, who will die within the year?",
        protocol=[
            "The index is the patient's first chest X-ray study that CheXpert labelled, that belongs to an admission "
            "which is not elective, and that is at most 24 hours after that admission's arrival. The prediction time "
            "is 48 hours after the study, whether or not the patient is still in hospital.",
            _outcome("the index"),
        ],
        cohort=_cohort(
            [timed("study_id", "integer", "the index chest X-ray study")],
            f"{ehr.ELECTIVE_STEPS} {ehr.DURING_ADMISSION_STEPS}",
            ehr.ELECTIVE,
            ehr.DURING_ADMISSION,
        ),
        features=[
            known.AGE,
            known.film_congestion("in the last 365 days"),
            known.FIBRILLATION_EPISODES,
            known.labs("since that admission's arrival", "lactate", "troponin", "urea"),
        ],
        mistakes=[
            _EARLIER_DEATHS_KEPT,
            film_mistakes.XRAY_TIME_UNPADDED,
            ehr_mistakes.ED_HOURS_LOST.failing("cohort"),
            prognosis.LATEST_EXAM_THOUGH_BLANK,
            ehr_mistakes.LABS_AVAILABLE_WHEN_DRAWN,
        ],
    ),
    _study(
        program.rhythm_strip,
        question="In older patients, do ectopic and paced beats on a ten-second ECG help to predict death in a year?",
        protocol=[
            "The index is the patient's first ECG at an age of 75 or more. The prediction time is its time.",
            _outcome("the index", _YEAR_COVERED),
        ],
        cohort=_cohort([_ECG], ecg.ECG_RECORDS_STEPS, ecg.ECG_RECORDS),
        features=[known.AGE, _STRIP, known.echo_values("lvef"), known.labs("in the last 365 days", "hemoglobin")],
        penalty=2.0,
        mistakes=[
            _DEATHS_EXEMPT_FROM_COVERAGE,
            ehr_mistakes.ANCHOR_AGE_AS_AGE.failing("cohort"),
            ecg_signal.ECG_EARLY_BEATS_AS_ECTOPIC,
            prognosis.LATER_VALUES_USED,
        ],
    ),
    _study(
        program.first_reported_congestion,
        question="When a radiologist first reports fluid in the chest, what is the risk of death within a year?",
        protocol=[
            "The prediction time is the first moment at which any chest X-ray report of the patient, as it could be "
            "read at that moment, had effusion or edema present. That report is the index, or of two the one whose "
            "note_id sorts first.",
            _outcome("the index report's exam"),
        ],
        cohort=_cohort(
            [timed("note_id", "text", "the index report, and not an addendum")],
            "Interpret each report twice: alone from its storetime, and with its addendum from that one's storetime.",
        ),
        features=[
            known.reported_findings("in the last 365 days", "consolidation", "cardiomegaly"),
            known.HOSPITAL_USE,
            known.labs("in the last 30 days", "urea", "sodium"),
        ],
        penalty=2.0,
        mistakes=[
            prognosis.REPORT_ADDENDUM_READ_EARLY,
            film_mistakes.XRAY_NO_CHANGE_AS_DENIAL.failing("time"),
            film_mistakes.XRAY_INDICATION_READ.failing("cohort"),
            prognosis.FUTURE_HOSPITAL_DAYS,
            ehr_mistakes.LABS_AVAILABLE_WHEN_DRAWN,
        ],
    ),
    _study(
        program.heart_failure_summary,
        question="A week after a discharge summary first records heart failure, who will not survive the year?",
        protocol=[
            "An admission's review is 7 days after its end. The index is the patient's first admission that is not a "
            "hospital death and whose summary, as known at its review, affirms heart failure. The prediction time is "
            "that review, and 'the summary' is the index admission's.",
            _outcome("the index admission's end"),
        ],
        cohort=_cohort([_ADMISSION], discharge_notes.NOTED_HEART_FAILURE_STEPS, discharge_notes.NOTED_HEART_FAILURE),
        features=[
            known.summary_facts("the summary", "nyha_class", "limits_care"),
            known.summary_medications("the summary"),
            known.BEST_LVEF,
        ],
        mistakes=[
            discharge_notes.NOTED_HEART_FAILURE_NEGATION_MISSED.failing("cohort"),
            prognosis.UNFILED_NOTES_READ,
            discharge_notes.CODE_STATUS_FIRST_TAKEN.failing("time"),
            discharge_notes.DISCHARGE_TABLET_COUNT_IGNORED.failing("time"),
            prognosis.LATER_VALUES_USED,
        ],
    ),
    _study(
        program.fortnight_after_intensive_care,
        question="Two weeks after surviving an admission with intensive care, who will die within the year?",
        protocol=[
            "The index is the patient's first admission that had an ICU stay and is not a hospital death. The "
            f"prediction time is 14 days after its end. {known.LATEST_SUMMARY}",
            _outcome("the index admission's end"),
        ],
        cohort=_cohort([_ADMISSION], ehr.ICU_STAY_STEPS, ehr.ICU_STAY, sources="icustays"),
        features=[
            known.ORGAN_SUPPORT,
            _URINE,
            known.film_congestion(_SINCE_ARRIVAL),
            known.summary_facts("the latest summary", "limits_care", "lives_alone"),
        ],
        penalty=4.0,
        mistakes=[
            _YEAR_FROM_PREDICTION,
            ehr_icu_mistakes.IRRIGANT_AS_URINE.failing("time"),
            ehr_icu_mistakes.PUSHES_AS_INFUSIONS,
            discharge_notes.LIVES_ALONE_NEGATION_MISSED.failing("time"),
            prognosis.LATER_VALUES_USED,
        ],
    ),
]
