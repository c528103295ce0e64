"""The studies of an early echocardiogram and the outcome of an admission."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from ..definitions import discharge_notes as notes
from ..definitions import early_echo_mistakes as own
from ..definitions import ecg, echo, ehr, ehr_icu_mistakes, ehr_mistakes, models, xray, xray_mistakes
from ..definitions import survival_rows as rows
from ..definitions.survival_rows import count, estimate
from ..mistakes import Mistake
from ..outputs import Column, Outputs, column, ids, timed
from ..programs import early_echo as program
from ..study import Study

_FLAGS = (
    "early_echo echo_done icu heart_failure death high_lactate ventilated edema low_lvef atrial_arrhythmia diuretic"
)
_COLUMNS = {
    each.name: each
    for each in (
        *ids("hadm_id", "age", "trial"),
        *(timed(name, "flag") for name in f"{_FLAGS} injury has_edema".split()),
        *(timed(name, "time") for name in ("landmark", "time_zero", "index_time", "start", "stop")),
        *(timed(name, "number") for name in ("creatinine", "urea", "hemoglobin", "sodium", "peak_troponin")),
        *(timed(name, "number") for name in ("heart_rate", "peak_dose", "lowest_map", "free_hours", "hours")),
        *(timed(name, "integer") for name in ("days", "home_days")),
        timed("outcome", "text", "as the protocol names it"),
        timed("echo_time", "time", "of the admission's echo, or missing if it has none"),
        timed("exit_time", "time", "when the time at risk ends"),
        timed("exposed_hadm_id", "integer", "that of the exposed member of its pair, which can be itself"),
        timed("trials", "integer", "the number that it enters"),
        timed("note_id", "text", "of its report"),
        column("period", "integer", "from 1, in order of time within the admission"),
        column("weight", "number", "missing if a covariate is", tolerance=models.ESTIMATE_TOLERANCE),
        column("dnr", "flag"),
        column("loop_mg", "number"),
    )
}
_COUNTS = (count("admissions", "in the cohort"), count("exposed", "admissions of the cohort with `early_echo`"))
_BASE = (
    "Only admissions that are not elective are studied. An admission's echo is the patient's first echocardiogram from "
    "its arrival to its end. A patient is still in hospital at a time if the admission ends after it. What happens "
    "by a time includes that moment. `age` is at arrival. "
    f"{ehr.ADMISSION} {ehr.ELECTIVE} {ehr.AGE} {echo.RESTING_ECHO}"
)
_EARLY = "`early_echo` is 1 if the admission's echo was done by the landmark."
_LABS = f"{rows.KNOWN} {rows.LATEST_LAB}"
_CLUSTERED_LOGISTIC = f"{models.LOGISTIC} {models.CLUSTERED_ERRORS}"
_PERIOD_STEPS = (
    "Cut each admission at every time at which a variable can change, work out the variables at the start of each "
    "piece, and join neighbours that agree. Only an admission's last period can have the event."
)


def _death(days: int, time: str = "landmark") -> str:
    return f"`death` is 1 if the patient died, anywhere, by the {days}th day after the date of the {time}, included."


def _effect(name: str, term: str = "early_echo") -> tuple[Column, Column]:
    return estimate(name, f"the coefficient of `{term}`"), rows.standard_error("of that coefficient")


def _incidences(meaning: str) -> list[Column]:
    return [
        column(name, "number", f"cumulative incidence of {meaning}, from 0 to 1, where `early_echo` is {flag}")
        for name, flag in (("with_echo", 1), ("without_echo", 0))
    ]


def _lab_steps(*analytes: str) -> str:
    return f"{ehr.lab_steps(*analytes)} {ehr.LAB_AVAILABLE_STEPS}"


def _study(
    run: Callable[[], program.Results],
    question: str,
    *,
    protocol: Sequence[str],
    steps: Sequence[str],
    cohort: str,
    table: str,
    row: str = "",
    answer: Sequence[Column],
    sources: str,
    mistakes: Sequence[Mistake],
) -> Study:
    tables = (
        rows.named_table("cohort.csv", "admission of the cohort", f"hadm_id | {cohort}", _COLUMNS),
        rows.named_table(
            "table.csv",
            row or "admission of the cohort, even if a value is missing",
            table,
            _COLUMNS,
            "time" if row else "cohort",
        ),
    )
    return Study(
        question=question,
        protocol=[_BASE, *protocol],
        steps=[
            f"{ehr.ADMISSION_STEPS} {ehr.ELECTIVE_STEPS} {ehr.AGE_STEPS}",
            f"{echo.RESTING_ECHO_STEPS} Join them to admissions by subject_id and time.",
            *steps,
        ],
        outputs=Outputs(tables=tables, answer=tuple(answer)),
        design=program.Design(run, *map(rows.column_names, tables)),
        sources=["admissions", "patients", "echo_measurements", *sources.split()],
        mistakes=mistakes,
        interprets_text=bool({"discharge", "radiology"} & set(sources.split())),
    )


STUDIES = [
    _study(
        program.spaced_landmarks,
        "Is an echocardiogram in the first 48 hours of an admission associated with death in the next 90 days?",
        protocol=[
            "The landmark is 48 hours after arrival. An admission is eligible if it is not an observation stay and the "
            "patient is still in hospital then. It is followed from the date of its landmark through the 90th day "
            "after. Go through a patient's eligible admissions in order, and include each whose follow-up shares no "
            f"date with that of one already included. {_EARLY} {_death(90)} {ehr.OBSERVATION}",
            "Model `death` on `early_echo`, `age` and three things as known at the landmark: `icu` (an ICU stay of the "
            "admission had begun), `heart_failure` (coded for any admission of the patient) and `creatinine` (the "
            f"latest drawn since arrival, in mg/dL). {_CLUSTERED_LOGISTIC}",
            f"{_LABS} {rows.KNOWN_HEART_FAILURE}",
        ],
        steps=[
            f"{ehr.OBSERVATION_STEPS} Apply the landmark, then walk through each patient's admissions.",
            f"{rows.KNOWN_HEART_FAILURE_STEPS} Use icustays.intime by hadm_id, and patients.dod.",
            _lab_steps("creatinine"),
        ],
        cohort="landmark",
        table="hadm_id | early_echo age icu heart_failure creatinine death",
        answer=[*_COUNTS, *_effect("log_odds_ratio")],
        sources="icustays diagnoses_icd labevents",
        mistakes=[
            own.LATE_ECHO,
            own.SPACED_FROM_ANY,
            rows.CODES_KNOWN_ON_ARRIVAL,
            ehr_mistakes.LABS_AVAILABLE_WHEN_DRAWN,
            models.UNCLUSTERED_ERRORS,
        ],
    ),
    _study(
        program.time_varying_hospital_death,
        "Does the hazard of death in hospital change once a patient has had an echocardiogram?",
        protocol=[
            "Each admission that has some length is at risk from arrival until it ends, for at most 14 days. The event "
            f"`death` is a hospital death in that time, its last moment included. {ehr.HOSPITAL_DEATH}",
            "The model has `age` and three variables that change with time. `echo_done` is 1 once the admission's echo "
            "has been done. `high_lactate` is 1 while the latest lactate drawn since arrival is above 2 mmol/L, and 0 "
            "while it is not or none is known. `ventilated` is 1 during any of the patient's episodes of invasive "
            f"ventilation. {rows.LONGEST_PERIODS}",
            f"{_LABS} {ehr.INVASIVE_VENTILATION}",
            f"The time scale is hours since arrival, and the rows are the periods. {models.COX_EFRON} "
            f"{models.DELAYED_ENTRY} {models.MODEL_BASED_ERRORS}",
        ],
        steps=[_lab_steps("lactate"), ehr.SUPPORT_STEPS, f"{_PERIOD_STEPS} {ehr.HOSPITAL_DEATH_STEPS}"],
        cohort="echo_time exit_time",
        table="hadm_id period | start stop echo_done high_lactate ventilated age death",
        row="period",
        answer=[count("periods", "in all"), count("deaths", "events"), *_effect("log_hazard_ratio", "echo_done")],
        sources="labevents procedureevents",
        mistakes=[
            own.IMMORTAL_TIME,
            ehr_mistakes.LABS_AVAILABLE_WHEN_DRAWN,
            ehr_icu_mistakes.NONINVASIVE_COUNTED.failing("time"),
            models.ENTRY_IGNORED,
            ehr_mistakes.ED_HOURS_LOST,
        ],
    ),
    _study(
        program.weighted_after_diuretic,
        "Among patients who are given furosemide soon after arrival, is a prompt echocardiogram associated with death "
        "within a year, after weighting by what was known at the first dose?",
        protocol=[
            "Time zero is the first dose of furosemide from arrival to 48 hours later, both included, and the landmark "
            "is 36 hours after it. Include the admissions that have a time zero, whose echo had not been done by then, "
            f"and whose patient is still in hospital at the landmark. {_EARLY} {_death(365)}",
            "The covariates are `age` and three things as known at time zero. `edema` is 1 if the latest X-ray study "
            "that CheXpert labelled, at most 72 hours old, has edema present. `low_lvef` is 1 if the latest LVEF, at "
            "most 730 days old, is under 50. Each is otherwise 0, also with no such study. `urea` is the latest urea "
            f"nitrogen drawn since arrival, in mg/dL. {rows.KNOWN_STUDIES} {_LABS}",
            f"{ehr.DRUGS} {ehr.DOSES}",
            f"{xray.XRAY_STUDY} {xray.XRAY_LABEL}",
            f"{echo.ECHO_TIES} {echo.ECHO_VALUES} {echo.LVEF}",
            f"{models.STABILISED_WEIGHTS} Then model `death` on `early_echo` alone. {models.WEIGHTED_LOGISTIC}",
        ],
        steps=[
            f"{ehr.DOSES_STEPS} {ehr.DRUGS_STEPS}",
            f"{xray.XRAY_STUDY_STEPS} {xray.XRAY_LABEL_STEPS}",
            f"{echo.ECHO_VALUES_STEPS} {echo.LVEF_STEPS}",
            f"{_lab_steps('urea')} The date of death is patients.dod.",
        ],
        cohort="time_zero",
        table="hadm_id | early_echo age edema low_lvef urea weight death",
        answer=[*_COUNTS, *_effect("log_odds_ratio")],
        sources="emar prescriptions labevents cxr_chexpert cxr_metadata",
        mistakes=[
            own.GONE_KEPT,
            ehr_mistakes.DOSES_NOT_GIVEN_COUNTED,
            rows.FUTURE_RECORDS_USED,
            xray_mistakes.XRAY_UNCERTAIN_AS_PRESENT.failing("time"),
            models.UNEXPOSED_WEIGHTED_AS_EXPOSED,
        ],
    ),
    _study(
        program.risk_set_matching,
        "Do patients who have an echocardiogram within 72 hours die more often than like patients who, at the same "
        "point of their admission, had not had one?",
        protocol=[
            "The cohort is all the admissions that are studied. One is exposed if its echo comes at most 72 hours "
            "after arrival. Match them one at a time, in order of that delay and then of hadm_id. For a match, an "
            "admission's index time is its own arrival plus the exposed one's delay.",
            "A control is an admission of the cohort, of another patient, who at its index time is still in hospital "
            "and has not yet had the admission's echo (one at that very moment has been had). Nothing that happens "
            "later bears on the choice. It must agree with the exposed admission in sex, in whether heart failure was "
            "known at arrival from the codes of any admission, and in whether an ICU stay of the admission had begun "
            "by the index time, included. Their ages differ by at most 3 years. Take the nearest in age, and then the "
            "lowest hadm_id. An admission is in at most one pair, in either role, and pairs are never undone. An "
            "exposed admission with no control is left unmatched.",
            f"{_death(180, 'index time')} To show the balance, `creatinine` is the latest at the index time that was "
            "drawn since arrival, in mg/dL.",
            f"{_LABS} {rows.KNOWN_HEART_FAILURE}",
        ],
        steps=[
            f"{rows.KNOWN_HEART_FAILURE_STEPS} Use icustays.intime by hadm_id.",
            "Put echo, ICU entry and end in hours since arrival, and match greedily. A control can have an echo later, "
            "and is then skipped as an exposed admission.",
            f"{_lab_steps('creatinine')} The date of death is patients.dod.",
        ],
        cohort="echo_time",
        table="hadm_id | exposed_hadm_id index_time creatinine death",
        row="admission that is in a pair",
        answer=[
            count("pairs", "in all"),
            count("exposed_only", "pairs with `death` in the exposed member alone"),
            count("control_only", "pairs with `death` in the control alone"),
            column("log_odds_ratio", "number", "the natural logarithm of exposed_only / control_only"),
        ],
        sources="icustays diagnoses_icd labevents",
        mistakes=[
            own.NEVER_EXPOSED_CONTROLS,
            own.DEPARTED_CONTROLS,
            rows.CODES_KNOWN_ON_ARRIVAL,
            echo.OTHER_ECHO_TYPES_KEPT.failing("time"),
            ehr_mistakes.SAME_DAY_SURGERY_NOT_ELECTIVE,
        ],
    ),
    _study(
        program.discharge_after_troponin,
        "After a raised troponin, do patients who have had an echocardiogram by the next day leave hospital sooner?",
        protocol=[
            "Time zero is the first moment at which two things are known: a troponin T above 0.01 ng/mL that was drawn "
            "since arrival, and an ECG made since arrival whose rhythm is not paced. The landmark is 24 hours later. "
            "Include the admissions whose time zero is at most 72 hours after arrival, and whose patient is still in "
            f"hospital at the landmark. {_EARLY} `heart_rate` is that of the first such ECG, and `peak_troponin` is "
            "the highest value drawn since arrival that is known at the landmark.",
            "`hours` runs from the landmark to the end of the admission, for at most 168. The `outcome` is `censored` "
            "if the admission lasts longer, `competing` for a hospital death or a discharge to a hospice, and "
            f"otherwise `discharged`. {ehr.HOSPITAL_DEATH} {models.CUMULATIVE_INCIDENCE}",
            "Model the cause-specific hazard of `discharged` on `early_echo`, `age` and `heart_rate`. "
            f"{models.COX_EFRON} {models.MODEL_BASED_ERRORS}",
            f"{rows.KNOWN} An ECG is available from its time. {ehr.LABS} {ehr.LAB_AVAILABLE}",
            f"{ecg.ECG_RECORDS} {ecg.ECG_INTERVALS} {ecg.ECG_RHYTHM}",
        ],
        steps=[
            _lab_steps("troponin"),
            f"{ecg.ECG_INTERVALS_STEPS} {ecg.ECG_RHYTHM_STEPS}",
            "Time zero is the later of the first ECG and the earliest report of a raised troponin.",
            f"{ehr.HOSPITAL_DEATH_STEPS} A hospice is in discharge_location. The Cox model censors competing events.",
        ],
        cohort="time_zero",
        table="hadm_id | early_echo age heart_rate peak_troponin hours outcome",
        answer=[*_COUNTS, *_incidences("`discharged` at 96 hours"), *_effect("log_hazard_ratio")],
        sources="labevents ecg_measurements",
        mistakes=[
            own.ZERO_AT_DRAW,
            own.LATE_ECHO,
            models.COMPETING_EVENT_CENSORED,
            ehr_mistakes.ED_HOURS_LOST.failing("cohort"),
        ],
    ),
    _study(
        program.readmission_in_heart_failure,
        "Are patients with heart failure readmitted less often if they had an echocardiogram in the first 48 hours?",
        protocol=[
            "The landmark is 48 hours after arrival. Include every admission whose patient is still in hospital then, "
            "that is not a hospital death, and whose discharge summary affirms heart failure and does not give the "
            f"code status `comfort`. Use summaries whenever they were filed. {_EARLY} {ehr.HOSPITAL_DEATH}",
            "`days` counts calendar dates from the end of the admission (day 0, which is at risk) to the first of: the "
            "arrival of the patient's next admission of any type, death anywhere, and day 90. On one date they take "
            "precedence in that order. The `outcome` is `readmitted` for an admission that is not elective, `died` "
            f"for death, which competes, and otherwise `censored`. {models.CUMULATIVE_INCIDENCE}",
            "Model the cause-specific hazard of readmission on `early_echo`, `age`, `dnr` (1 if that is the code "
            "status, and otherwise 0, also if none is stated) and `loop_mg`: the daily dose of furosemide plus twice "
            "that of torsemide among the discharge medications, or 0 with neither. "
            f"{models.COX_BRESLOW} {models.MODEL_BASED_ERRORS}",
            f"{notes.DISCHARGE_SUMMARY} {notes.NOTED_HEART_FAILURE} {notes.CODE_STATUS}",
            f"{notes.DISCHARGE_MEDICATIONS} {notes.DISCHARGE_DAILY_DOSE}",
        ],
        steps=[
            notes.DISCHARGE_SUMMARY_STEPS,
            f"{notes.NOTED_HEART_FAILURE_STEPS} {notes.CODE_STATUS_STEPS}",
            f"{notes.DISCHARGE_MEDICATIONS_STEPS} {notes.DISCHARGE_DAILY_DOSE_STEPS}",
            "Find each admission's next one before any is excluded, and take the date of death from patients.dod.",
        ],
        cohort="early_echo",
        table="hadm_id | age dnr loop_mg days outcome",
        answer=[*_COUNTS, *_incidences("readmission at day 90"), *_effect("log_hazard_ratio")],
        sources="discharge",
        mistakes=[
            own.ELECTIVE_RETURNS,
            notes.NOTED_HEART_FAILURE_NEGATION_MISSED.failing("cohort"),
            notes.DISCHARGE_HELD_DRUGS_COUNTED,
            models.COMPETING_EVENT_CENSORED,
            rows.ELAPSED_DAYS_COUNTED,
        ],
    ),
    _study(
        program.sequential_trials,
        "In a sequence of emulated trials, is an echocardiogram within the next day associated with 60-day mortality?",
        protocol=[
            "Trials 1, 2 and 3 have their time zero 12, 36 and 60 hours after arrival, and their landmark 24 hours "
            "after that. An admission enters each trial for which the patient is still in hospital at the landmark, "
            "and had no echocardiogram, in or out of hospital, from 180 days before time zero to time zero, both "
            f"included. The cohort is the admissions that enter any trial. {_EARLY} {_death(60)}",
            "Three covariates are as known at the trial's time zero. `atrial_arrhythmia` is 1 if the latest ECG "
            "without a quality warning, at most 365 days old, shows fibrillation or flutter, and is otherwise 0, also "
            "with no such ECG. `hemoglobin` (g/dL) and `sodium` (mEq/L) are the latest results, if drawn at most 36 "
            f"hours before. An ECG is available from its time. {_LABS}",
            f"{ecg.ECG_RECORDS} {ecg.ECG_RHYTHM} {ecg.ECG_QUALITY_WARNING}",
            "Pool the entries of all trials, and model `death` on `early_echo`, `trial` (as one number), `age` and "
            f"those covariates. {_CLUSTERED_LOGISTIC}",
        ],
        steps=[
            "Copy each admission for the three trials, and apply the landmark and the washout to each copy.",
            f"{ecg.ECG_RHYTHM_STEPS} {ecg.ECG_QUALITY_WARNING_STEPS}",
            f"{_lab_steps('hemoglobin', 'sodium')} The date of death is patients.dod.",
        ],
        cohort="trials",
        table="hadm_id trial | early_echo age atrial_arrhythmia hemoglobin sodium death",
        row="entry of an admission into a trial, even if a value is missing",
        answer=[
            count("entries", "rows of table.csv"),
            count("exposed_entries", "those with `early_echo`"),
            *_effect("log_odds_ratio"),
        ],
        sources="labevents ecg_measurements",
        mistakes=[
            own.GONE_KEPT,
            own.LATE_ECHO,
            ehr_mistakes.ONE_LAB_ITEM_ONLY.failing("time"),
            ecg.ECG_FIRST_LINE_ONLY.failing("time"),
            models.UNCLUSTERED_ERRORS,
        ],
    ),
    _study(
        program.support_free_hours,
        "In shock, is an echocardiogram by the end of the first day associated with more time off organ support?",
        protocol=[
            "Time zero is the start of the admission's first episode of vasopressors, and the landmark is 24 hours "
            "later. Include the admissions whose patient is still in hospital then. Use what is recorded for any of "
            f"the admission's ICU stays, and for no other. {_EARLY}",
            "`free_hours` is the time, in the 120 hours after the landmark, for which the patient was alive and in no "
            "episode of vasopressors or of invasive ventilation. A patient who leaves hospital alive counts as alive "
            f"and free from then on. {ehr.HOSPITAL_DEATH}",
            "Two covariates cover the 6 hours from time zero, with their start and without their end. `peak_dose` is "
            "the highest total norepinephrine equivalent that was running at any one moment; a rate runs from its "
            "start until, but not at, its end. `lowest_map` is the lowest mean arterial pressure that was taken.",
            f"{ehr.VASOPRESSOR_EPISODES} {ehr.VASOPRESSOR_RATES}",
            f"{ehr.INVASIVE_VENTILATION} {ehr.ICU_STAY} {ehr.vitals('mean_pressure')}",
            f"Model `free_hours` on `early_echo`, `age` and those covariates. {models.OLS} {models.HC3_ERRORS}",
        ],
        steps=[
            f"{ehr.VASOPRESSOR_STEPS} Add the rates that are running at each start within the window.",
            f"{ehr.ICU_STAY_STEPS} {ehr.vital_steps('mean_pressure')}",
            ehr.SUPPORT_STEPS,
            "Take the union of both kinds of episode, cut it to the window and to the end of the admission, and "
            f"subtract it from the hours alive. {ehr.HOSPITAL_DEATH_STEPS}",
        ],
        cohort="time_zero",
        table="hadm_id | early_echo age peak_dose lowest_map free_hours",
        answer=[*_COUNTS, *_effect("difference")],
        sources="icustays inputevents procedureevents chartevents",
        mistakes=[
            own.DOSES_NOT_ADDED,
            own.DEAD_AS_FREE,
            ehr_icu_mistakes.PREMIXED_PHENYLEPHRINE_MISSED.failing("time"),
            ehr_icu_mistakes.ONE_VITAL_ITEM_ONLY.failing("time"),
            models.HC0_FOR_HC3,
        ],
    ),
    _study(
        program.kidney_injury_rate,
        "Is the rate of new acute kidney injury in the first week lower once an echocardiogram has been done?",
        protocol=[
            "Kidney injury begins at the first creatinine drawn from an admission's arrival to its end that is at "
            "least 0.3 mg/dL above any of the patient's from the 48 hours before it (that limit included, its own time "
            "not), wherever drawn and whenever reported.",
            "The landmark is 24 hours after arrival. Include the admissions that have a medication administration "
            "record, with no end-stage kidney disease known at arrival from the codes of any admission, whose patient "
            "is still in hospital at the landmark and has had no injury in this admission by then. They are at risk "
            "from the landmark until the injury, the end of the admission or 7 days after arrival. `injury` is the "
            "event, and counts at the last moment too.",
            "The model has `age` and two variables that change with time. `echo_done` is 1 once the admission's echo "
            "has been done. `diuretic` is 1 for the 24 hours after any dose of furosemide to the patient. "
            f"{rows.LONGEST_PERIODS} The rows are the periods. {models.POISSON} {models.MODEL_BASED_ERRORS}",
            f"{ehr.LABS} {rows.KNOWN} {rows.KNOWN_CODES} {ehr.DIAGNOSES['end_stage_kidney_disease']}",
            f"{ehr.DRUGS} {ehr.DOSES} {ehr.DOSE_RECORD} {ehr.DURING_ADMISSION}",
        ],
        steps=[
            f"{ehr.lab_steps('creatinine')} Compare each with the lowest of the patient's previous 48 hours.",
            f"{rows.KNOWN_CODES_STEPS} {ehr.DOSE_RECORD_STEPS}",
            f"{ehr.DOSES_STEPS} {ehr.DRUGS_STEPS}",
            _PERIOD_STEPS,
        ],
        cohort="exit_time",
        table="hadm_id period | start stop echo_done diuretic age injury",
        row="period",
        answer=[
            count("injuries", "events"),
            column("days_after_echo", "number", "the total time at risk with `echo_done`, in days"),
            *_effect("log_rate_ratio", "echo_done"),
        ],
        sources="labevents emar prescriptions diagnoses_icd",
        mistakes=[
            own.IMMORTAL_TIME,
            own.UNROUNDED_RISE,
            rows.CODES_KNOWN_ON_ARRIVAL.failing("cohort"),
            ehr_mistakes.ONLY_ADMINISTERED_COUNTED,
            models.OFFSET_OMITTED,
        ],
    ),
    _study(
        program.home_days_after_congestion,
        "When the admission chest X-ray is reported as congested, is an early echocardiogram associated with more days "
        "alive and out of hospital?",
        protocol=[
            "The landmark is 36 hours after arrival, and only what was known then decides who is included and the "
            "covariates. Of the patient's known radiology reports of chest X-rays done since arrival, the admission's "
            "report is that of the earliest exam, and then the one whose note_id sorts first as text. Include the "
            "admission if the patient is still in hospital, and its report has edema or effusion present. "
            f"`has_edema` is 1 if edema is present. `sodium` is the latest drawn since arrival, in mEq/L. {_EARLY}",
            "`home_days` counts those of the 90 dates after the date of the landmark that come before any date of "
            "death, and on which no admission of the patient, of any type, was under way at any moment. Model it on "
            f"`early_echo`, `age`, `has_edema` and `sodium`. {models.OLS} {models.CLUSTERED_ERRORS}",
            f"{xray.XRAY_RADIOLOGY_NOTE} {xray.XRAY_REPORT_FINDING}",
            _LABS,
        ],
        steps=[
            f"{xray.XRAY_RADIOLOGY_NOTE_STEPS} Keep the reports and addenda that were stored by the landmark.",
            "Join the wrapped lines, drop what comes before FINDINGS or IMPRESSION, and classify each sentence that "
            "names a finding. Apply the addendum last.",
            _lab_steps("sodium"),
            "List the 90 dates, and strike out those of any admission and those from patients.dod on.",
        ],
        cohort="note_id",
        table="hadm_id | early_echo age has_edema sodium home_days",
        answer=[*_COUNTS, *_effect("difference")],
        sources="labevents radiology radiology_detail",
        mistakes=[
            own.ARRIVAL_DAY_AT_HOME,
            own.LATE_ECHO,
            xray_mistakes.XRAY_HEDGE_IGNORED.failing("cohort"),
            models.UNCLUSTERED_ERRORS,
        ],
    ),
]
