"""The studies that predict readmission, with one index admission as the unit."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from ..definitions import discharge_notes, ecg, echo, ehr, ehr_icu_mistakes, ehr_mistakes, models, prognosis, xray
from ..definitions import prognosis_features as known
from ..definitions import xray_mistakes as film_mistakes
from ..definitions.prognosis import Part
from ..mistakes import Mistake
from ..outputs import timed
from ..programs import readmission as program
from ..study import Study

_RETURNS = (
    "A return is an admission of the patient whose arrival is after the end of the index admission, and is within N "
    "days if it is at most that long after. A readmission is a return that is not elective. A live discharge is an "
    "admission that is not a hospital death."
)
_DEATHS = "A death, anywhere, is within N days if its date is at most N days after the date on which the index ended."
_AT_DISCHARGE = "The prediction time is the end of the index admission."
_SINCE_ARRIVAL = "since the index admission's arrival"
_STAY = known.joined(
    known.AGE, Part([timed("stay_days", "number", "days from the index's arrival to its end")], [], [], "admissions")
)


def _cohort(days: int, step: str, *definitions: str, sources: str = "") -> Part:
    return Part(
        [timed("return_hadm_id", "integer", f"the first readmission within {days} days, or missing if there is none")],
        [ehr.ADMISSION, ehr.HOSPITAL_DEATH, ehr.ELECTIVE, _RETURNS, *definitions],
        [
            ehr.ADMISSION_STEPS,
            ehr.HOSPITAL_DEATH_STEPS,
            ehr.ELECTIVE_STEPS,
            step,
            "Look for returns among all of the patient's admissions, not only the cohort's.",
            *["The date of death is patients.dod."] * (_DEATHS in definitions),
        ],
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
    return prognosis.prognostic_study(
        question=question,
        protocol=protocol,
        unit=("hadm_id", "index admission"),
        cohort=cohort,
        features=features,
        design=program.Design(select, prognosis.feature_names(features), penalty),
        penalty=penalty,
        mistakes=mistakes,
    )


_HOSPITAL_DEATHS_KEPT = Mistake(
    "hospital_deaths_kept",
    "It keeps admissions that ended in death, after which nobody can be readmitted.",
    "cohort",
    'admissions[~admissions["died"]]',
    "admissions",
)
_PLANNED_RETURNS_COUNTED = Mistake(
    "planned_returns_counted",
    "It counts an elective return as a readmission.",
    "time",
    'returns[planned_too | ~returns["is_elective"]]',
    "returns",
)
_SPACED_FROM_ANY_DISCHARGE = Mistake(
    "spaced_from_any_discharge",
    "It measures the gap from the previous eligible admission, and not from the previous index admission.",
    "cohort",
    "            blocked_until[stay.subject_id] = ",
    "        blocked_until[stay.subject_id] = ",
)
_QUICK_RETURNS_NOT_JOINED = Mistake(
    "quick_returns_not_joined",
    "It takes a return within 48 hours for a new episode of care.",
    "cohort",
    "gap_hours=48",
    "gap_hours=0",
)
_DEATHS_AT_HOME_MISSED = Mistake(
    "deaths_at_home_missed",
    "It leaves death out of an outcome of readmission or death.",
    "time",
    " | (or_death & dies_within(rows, days))",
    "",
)
_ALL_DEATHS_DROPPED = Mistake(
    "all_deaths_dropped",
    "It leaves out patients who died, even those who were readmitted first.",
    "cohort",
    'rows["outcome"] | ~dies_within(rows, 90)',
    "~dies_within(rows, 90)",
)
_EARLY_DISCHARGES_KEPT = Mistake(
    "early_discharges_kept",
    "It predicts for admissions that had already ended.",
    "cohort",
    'rows[rows["end"] > rows["prediction_time"]]',
    "rows.copy()",
)
_ANY_POSITION_AS_CAUSE = Mistake(
    "any_position_as_cause",
    "It takes heart failure in any position for the cause of a readmission.",
    "time",
    'codes.loc[codes["is_principal"], "hadm_id"]',
    'codes["hadm_id"]',
)
_EARLY_RETURNS_KEPT = Mistake(
    "early_returns_kept",
    "It predicts for patients who had already come back to hospital.",
    "cohort",
    "~has_returned & ",
    "",
)
_LAST_STAY_NOT_CUT = Mistake(
    "last_stay_not_cut",
    "It counts the days of a return that lie beyond the end of the follow-up.",
    "time",
    'stays["end"].clip(upper=stays["prediction_time"] + 180 * PROGNOSIS_DAY)',
    'stays["end"].where(stays["start"] <= stays["prediction_time"] + 180 * PROGNOSIS_DAY)',
)
_LAST_ICU_DAY = "taken in the final 24 hours of the index admission's last ICU stay"
_ICU_VITALS = Part(
    [
        timed("highest_temperature", "number", f"the highest {_LAST_ICU_DAY}"),
        timed("lowest_pressure", "number", f"the lowest mean arterial pressure {_LAST_ICU_DAY}"),
    ],
    [ehr.vitals("temperature", "mean_pressure"), ehr.VITAL_AVAILABLE],
    [ehr.vital_steps("temperature", "mean_pressure"), ehr.VITAL_AVAILABLE_STEPS],
    "icustays chartevents",
)
_DAYS_BACK = Part(
    [timed("days_back_in_hospital", "number", "that total, in days")],
    [],
    ["Cut each later admission to the 180 days, and add the lengths."],
    "admissions",
)

STUDIES = [
    _study(
        program.spaced_discharges,
        question="How well do past hospital use, chronic disease and discharge results predict 30-day readmission?",
        protocol=[
            "A live discharge is eligible unless it is an observation stay, or the patient went to a hospice or to "
            "another acute hospital (not long-term care), or left against advice. A patient's first eligible "
            "admission is an index admission, and so is each later one whose arrival is more than 30 days after the "
            f"end of the patient's previous index admission. {_AT_DISCHARGE}",
            "The outcome is a readmission within 30 days, whether or not that one is eligible. A death does not count.",
        ],
        cohort=_cohort(
            30,
            f"{ehr.OBSERVATION_STEPS} Drop the discharge_location values HOSPICE, ACUTE HOSPITAL and AGAINST ADVICE, "
            "keep blank ones, and walk through each patient's admissions in order.",
            ehr.OBSERVATION,
        ),
        features=[
            known.joined(_STAY, known.HOSPITAL_USE),
            known.KNOWN_DISEASES,
            known.labs(_SINCE_ARRIVAL, "sodium", "hemoglobin", "creatinine"),
            known.CLINIC_WEIGHT,
        ],
        mistakes=[
            _SPACED_FROM_ANY_DISCHARGE,
            _PLANNED_RETURNS_COUNTED,
            prognosis.UNBILLED_CODES_USED,
            ehr_mistakes.LABS_AVAILABLE_WHEN_DRAWN,
            models.SPLIT_BY_ROW,
        ],
    ),
    _study(
        program.episodes_of_care,
        question="Does kidney injury during an episode of care predict readmission or death in the month after it?",
        protocol=[
            "An episode of care is a chain of a patient's admissions, each arriving at most 48 hours after the latest "
            "end of those before it. Take each episode whose first admission is not elective and that has no hospital "
            "death. It counts as one index admission, from its earliest arrival to its latest end, under the hadm_id "
            "of its last admission. Leave it out if the patient died within 2 days. Where a feature counts "
            "admissions or time within them, it takes each admission singly, and not its episode.",
            "The prediction time is 48 hours after its end. The outcome is a readmission or death within 30 days.",
        ],
        cohort=_cohort(30, "Chain all admissions into episodes before leaving any out.", _DEATHS),
        features=[
            known.joined(_STAY, known.HOSPITAL_USE),
            known.kidney_injury("the episode"),
            known.highest_potassium("since the episode's arrival"),
            known.labs("since the episode's arrival", "urea", "bicarbonate"),
        ],
        mistakes=[
            _QUICK_RETURNS_NOT_JOINED,
            _DEATHS_AT_HOME_MISSED,
            prognosis.BASELINE_FROM_ADMISSION_ONLY,
            prognosis.LATER_VALUES_USED,
            ehr_mistakes.DENIED_HEMOLYSIS_COUNTED.failing("time"),
        ],
    ),
    _study(
        program.icu_survivors,
        question="Among survivors of intensive care, does the course in the ICU predict readmission within 90 days?",
        protocol=[
            f"Every live discharge that had an ICU stay is an index admission. {_AT_DISCHARGE} The outcome is a "
            "readmission within 90 days. Leave out an index admission after which the patient died within 90 days "
            "without the outcome."
        ],
        cohort=_cohort(90, ehr.ICU_STAY_STEPS, _DEATHS, ehr.ICU_STAY, sources="icustays"),
        features=[known.AGE, known.ORGAN_SUPPORT, _ICU_VITALS, known.labs(_SINCE_ARRIVAL, "hemoglobin", "creatinine")],
        penalty=5.0,
        mistakes=[
            _ALL_DEATHS_DROPPED,
            ehr_icu_mistakes.SUPPORT_ROWS_AS_EPISODES,
            ehr_icu_mistakes.FAHRENHEIT_DROPPED.failing("time"),
            prognosis.LATER_VALUES_USED,
            models.FITTED_ON_ALL_ROWS,
        ],
    ),
    _study(
        program.second_hospital_day,
        question="Can the second day of an emergency admission tell who will die or be back within a month of leaving?",
        protocol=[
            "The prediction time is 36 hours after arrival. An index admission is any that is not elective, that ends "
            "after that time, and for which the patient's medication administration record has an entry of any kind "
            "timed from arrival to that time.",
            "The outcome is a hospital death in the index admission, or a readmission or death within 30 days.",
        ],
        cohort=_cohort(30, "Look for a row of emar by subject_id and charttime, not by hadm_id.", _DEATHS),
        features=[
            known.AGE,
            known.doses(
                needs_record=False,
                furosemide_doses="doses of furosemide since arrival",
                antibiotic_doses=f"doses of {known.ANTIBIOTICS} since arrival",
            ),
            known.KNOWN_DISEASES,
            known.highest_potassium("since arrival"),
            known.labs("since arrival", "urea", "troponin", "white_cells"),
        ],
        mistakes=[
            _EARLY_DISCHARGES_KEPT,
            ehr_mistakes.LABS_AVAILABLE_WHEN_DRAWN,
            ehr_mistakes.LOCAL_PRODUCTS_COUNTED.failing("time"),
            ehr_mistakes.LAB_LIMITS_DROPPED.failing("time"),
            prognosis.UNBILLED_CODES_USED,
        ],
    ),
    _study(
        program.heart_failure_discharges,
        question="Which patients with heart failure are next readmitted because of it, within six months?",
        protocol=[
            "Every live discharge for which heart failure is coded is an index admission. "
            f"{_AT_DISCHARGE} The outcome is that there is a readmission within 180 days, and the first has heart "
            "failure as its principal diagnosis. A death does not count."
        ],
        cohort=_cohort(
            180,
            f"{ehr.CODED_STEPS} {ehr.HEART_FAILURE_STEPS}",
            ehr.CODED,
            ehr.PRINCIPAL,
            ehr.DIAGNOSES["heart_failure"],
            sources="diagnoses_icd",
        ),
        features=[
            known.doses(needs_record=True, late_furosemide_doses="doses of furosemide in the last 2 days"),
            known.echo_values("lvef", "tr_gradient"),
            known.FIBRILLATION_EPISODES,
            known.HOSPITAL_USE,
        ],
        penalty=2.0,
        mistakes=[
            _ANY_POSITION_AS_CAUSE,
            _HOSPITAL_DEATHS_KEPT,
            ehr_mistakes.NO_RECORD_AS_NO_DOSE.failing("time"),
            prognosis.FIBRILLATION_ECGS_AS_EPISODES,
            prognosis.LATER_VALUES_USED,
        ],
    ),
    _study(
        program.follow_up_call,
        question="A nurse calls three days after a discharge home. Whom does the summary mark out as at risk?",
        protocol=[
            "The prediction time is 72 hours after the end of the index admission. That is any live discharge to the "
            "patient's home, with or without home health care, whose summary was known by then, and after which the "
            "patient neither returned nor died within 3 days. A destination that is not recorded is not home.",
            "The outcome is a readmission or death within 60 days.",
        ],
        cohort=_cohort(60, "Home is a discharge_location of HOME or HOME HEALTH CARE.", _DEATHS),
        features=[
            known.AGE,
            known.summary_facts("the index admission's summary", "lives_alone", "smokes", "limits_care"),
            known.summary_medications("the index admission's summary"),
            known.labs("in the last 14 days", "creatinine"),
        ],
        mistakes=[
            _EARLY_RETURNS_KEPT,
            prognosis.UNFILED_NOTES_READ.failing("cohort"),
            discharge_notes.DISCHARGE_HELD_DRUGS_COUNTED.failing("time"),
            discharge_notes.SMOKING_RELAPSE_MISSED.failing("time"),
            prognosis.LATER_VALUES_USED,
        ],
    ),
    _study(
        program.discharges_with_chest_report,
        question="Do chest findings that are unresolved at discharge predict readmission or death within 60 days?",
        protocol=[
            f"{_AT_DISCHARGE} An index admission is any live discharge with a chest X-ray report that could be read "
            "by then, of an exam that was done since its arrival. The outcome is a readmission or death within 60 days."
        ],
        cohort=_cohort(60, "Join reports to admissions by subject_id and charttime, not by hadm_id.", _DEATHS),
        features=[
            known.reported_findings(_SINCE_ARRIVAL, "effusion", "consolidation", "edema"),
            known.doses(
                needs_record=True,
                antibiotic_days=f"the longest run of consecutive calendar dates with a dose of {known.ANTIBIOTICS} "
                f"{_SINCE_ARRIVAL}",
            ),
            known.labs(_SINCE_ARRIVAL, "white_cells"),
        ],
        mistakes=[
            prognosis.REPORT_KNOWN_AT_EXAM.failing("cohort"),
            film_mistakes.XRAY_CHEST_CT_AS_XRAY,
            film_mistakes.XRAY_RESOLVED_AS_PRESENT.failing("time"),
            ehr_mistakes.ONLY_ADMINISTERED_COUNTED,
            prognosis.LATER_VALUES_USED,
        ],
    ),
    _study(
        program.discharges_with_ecg,
        question="Do the ECG and the potassium before discharge predict readmission or death within 90 days?",
        protocol=[
            "An index admission is any live discharge to which an ECG with no quality warning belongs. Leave it out "
            f"if the first return within 90 days is elective. {_AT_DISCHARGE} The outcome is a readmission or death "
            "within 90 days. ECGs with a quality warning do count for the features."
        ],
        cohort=_cohort(
            90,
            f"{ehr.DURING_ADMISSION_STEPS} {ecg.ECG_QUALITY_WARNING_STEPS}",
            _DEATHS,
            ehr.DURING_ADMISSION,
            ecg.ECG_QUALITY_WARNING,
        ),
        features=[
            known.ecg_values(_SINCE_ARRIVAL, "heart_rate", "qtc_fridericia_ms"),
            known.FIBRILLATION_EPISODES,
            known.highest_potassium("in the last 3 days"),
            known.HOSPITAL_USE,
        ],
        mistakes=[
            ehr_mistakes.SAME_DAY_SURGERY_NOT_ELECTIVE,
            ehr_mistakes.ED_HOURS_LOST.failing("cohort"),
            ecg.ECG_REPLACED_RHYTHM_COUNTED.failing("time"),
            prognosis.HOSPITAL_DAYS_NOT_CUT,
            prognosis.LATER_VALUES_USED,
        ],
    ),
    _study(
        program.days_lost_to_hospital,
        question="Do congestion, ventricular function and kidney injury predict losing time at home after discharge?",
        protocol=[
            "A live discharge is eligible if a chest X-ray study belongs to it. A patient's first eligible admission "
            "is an index admission, and so is each later one whose arrival is more than 180 days after the end of the "
            f"patient's previous index admission. {_AT_DISCHARGE}",
            "The outcome is death within 180 days, or a total of at least 120 hours within admissions of any kind "
            "during the 180 days after the prediction time.",
        ],
        cohort=known.joined(
            _cohort(180, ehr.DURING_ADMISSION_STEPS, _DEATHS, ehr.DURING_ADMISSION, xray.XRAY_STUDY), _DAYS_BACK
        ),
        features=[
            known.film_congestion(_SINCE_ARRIVAL),
            known.echo_values("lvef", "mitral_regurg"),
            known.kidney_injury("the index admission"),
        ],
        penalty=4.0,
        mistakes=[
            _LAST_STAY_NOT_CUT,
            _SPACED_FROM_ANY_DISCHARGE,
            film_mistakes.XRAY_UNMENTIONED_AS_ABSENT.failing("time"),
            echo.HIGHER_VALVE_GRADE.failing("time"),
            prognosis.LATER_VALUES_USED,
        ],
    ),
    _study(
        program.returning_patients,
        question="For a patient who already has a discharge summary on file, who is readmitted within 90 days?",
        protocol=[
            f"{_AT_DISCHARGE} An index admission is any live discharge that is not elective and by whose end any "
            f"discharge summary of the patient was known. {known.LATEST_SUMMARY} The outcome is a readmission within "
            "90 days. A death does not count."
        ],
        cohort=_cohort(90, "Pick the summary by storetime and the order of admissions; it can be the index's own."),
        features=[
            known.summary_facts("the latest summary", "nyha_class", "discharge_weight"),
            known.BEST_LVEF,
            known.ecg_values("in the last 365 days", "qrs_ms"),
            known.HOSPITAL_USE,
        ],
        penalty=10.0,
        mistakes=[
            prognosis.SUMMARY_KNOWN_ON_ITS_DATE.failing("cohort"),
            discharge_notes.NYHA_ON_ADMISSION_TAKEN.failing("time"),
            discharge_notes.DISCHARGE_ADDENDA_IGNORED.failing("time"),
            prognosis.LATER_VALUES_USED,
            models.GAPS_FILLED_WITH_ZERO,
        ],
    ),
]
