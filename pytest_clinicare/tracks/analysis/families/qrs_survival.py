"""The studies of the QRS complex and a patient's survival."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from ..definitions import discharge_notes as notes
from ..definitions import ecg, ecg_signal, echo, ehr, ehr_mistakes, models, xray, xray_mistakes
from ..definitions import qrs_survival_mistakes as own
from ..definitions import survival_rows as rows
from ..definitions.survival_rows import count, estimate
from ..mistakes import Mistake
from ..outputs import Column, Outputs, column, ids, timed
from ..programs import qrs_survival as program
from ..study import Study

_FLAGS = "death heart_failure high_creatinine left_block low_lvef block cardiomegaly event"
_COLUMNS = {
    each.name: each
    for each in (
        *ids("subject_id", "age", "dominant_beats"),
        *(timed(name, "flag") for name in _FLAGS.split()),
        *(timed(name, "integer") for name in ("days", "entry_day", "start_day", "stop_day")),
        *(timed(name, "number") for name in ("qrs_ms", "earlier_qrs_ms", "change_ms", "lvef", "potassium", "systolic")),
        *(column(name, "flag") for name in ("male", "beta_blocker", "ever_smoked")),
        *(column(name, "number") for name in ("septal_thickness", "lvedd")),
        timed("time_zero", "time"),
        timed("outcome", "text", "as the protocol names it"),
        timed("study_id", "integer", "of the index ECG"),
        timed("earlier_study_id", "integer", "of the earlier ECG"),
        timed("measurement_id", "integer", "of the index echocardiogram"),
        timed("hadm_id", "integer", "of the index admission"),
        timed("spells", "integer", "the number that are analysed"),
        column("case_subject_id", "integer", "that of the pair's case"),
        column("period", "integer", "from 1, in order of time within the patient"),
        column("ectopic_count", "integer", "ventricular ectopic beats"),
        column("weight", "number", "missing if a covariate is", tolerance=models.ESTIMATE_TOLERANCE),
    )
}
_COUNTS = (count("patients", "in the cohort"), count("deaths", "rows of table.csv with `death`"))
_USABLE = (
    "An ECG is usable if its rhythm is not paced, it has no quality warning, and its QRS (`qrs_ms`) is not missing. "
    f"{ecg.ECG_INTERVALS} {ecg.ECG_RHYTHM} {ecg.ECG_QUALITY_WARNING}"
)
_USABLE_STEPS = f"{ecg.ECG_INTERVALS_STEPS} {ecg.ECG_RHYTHM_STEPS} {ecg.ECG_QUALITY_WARNING_STEPS}"
_FIRST = "The index ECG is the patient's first usable one"
_LVEF = f"{echo.RESTING_ECHO} {echo.ECHO_TIES} {echo.ECHO_VALUES} {echo.LVEF}"
_LVEF_STEPS = f"{echo.RESTING_ECHO_STEPS} {echo.ECHO_VALUES_STEPS} {echo.LVEF_STEPS}"
_POTASSIUM = f"{ehr.LABS} {ehr.LAB_TIES} {ehr.HEMOLYSIS}"
_POTASSIUM_STEPS = f"{ehr.lab_steps('potassium')} {ehr.HEMOLYSIS_STEPS}"
_COX = f"{models.COX_EFRON} {models.MODEL_BASED_ERRORS}"


def _followed(limit: int, *, aged: bool = True) -> str:
    age = f" `age` is at time zero. {ehr.AGE}" if aged else ""
    return (
        "Days are counted by calendar date, and the date of time zero is day 0. `days` is the day on which follow-up "
        f"ends, cut to at most {limit}, and `death` is 1 for a death on that day. Once time zero is chosen, "
        f"leave out a patient who has no admission at any time, or is not followed beyond day 0. {ehr.FOLLOW_UP}{age}"
    )


def _effect(term: str, name: str = "log_hazard_ratio") -> tuple[Column, Column]:
    unit = ", for 10 ms" if term.endswith("_ms") else ""
    return estimate(name, f"the coefficient of `{term}`{unit}"), rows.standard_error(f"of that coefficient{unit}")


def _study(
    run: Callable[[], program.Results],
    question: str,
    *,
    protocol: Sequence[str],
    steps: Sequence[str],
    cohort: str = "study_id time_zero",
    table: str,
    row: str = "",
    answer: Sequence[Column],
    sources: str,
    mistakes: Sequence[Mistake],
) -> Study:
    tables = (
        rows.named_table("cohort.csv", "patient of the cohort", f"subject_id | {cohort}", _COLUMNS),
        rows.named_table(
            "table.csv",
            row or "patient of the cohort, even if a value is missing",
            table,
            _COLUMNS,
            "time" if row else "cohort",
        ),
    )
    return Study(
        question=question,
        protocol=[*protocol, f"{ecg.ECG_RECORDS} {ehr.ADMISSION}"],
        steps=[*steps, f"{ehr.ADMISSION_STEPS} {ehr.FOLLOW_UP_STEPS} {ehr.AGE_STEPS}"],
        outputs=Outputs(tables=tables, answer=tuple(answer)),
        design=program.Design(run, *map(rows.column_names, tables)),
        sources=["admissions", "patients", "ecg_measurements", *sources.split()],
        mistakes=mistakes,
        interprets_text="discharge" in sources,
    )


STUDIES = [
    _study(
        program.delayed_entry,
        "Is the QRS duration on a patient's first ECG associated with death over five years?",
        protocol=[
            f"{_FIRST}, and time zero is its time. {_followed(1825)}",
            "Deaths are recorded only for patients who have been admitted, so a patient enters on `entry_day`: the day "
            "on which the first admission arrives, or 0 if it came before day 0. Leave out those whose `days` is not "
            f"greater. A row starts at `entry_day` and stops at `days`. {models.DELAYED_ENTRY}",
            "Model death on `qrs_ms`, `age`, `male` and two flags as known at time zero: `heart_failure` (coded for "
            "any admission) and `high_creatinine` (the latest creatinine is at least 1.3 mg/dL and was drawn at most "
            f"365 days before). Each is otherwise 0. {_COX}",
            _USABLE,
            f"{rows.KNOWN} {rows.LATEST_LAB} {rows.KNOWN_HEART_FAILURE}",
        ],
        steps=[
            _USABLE_STEPS,
            rows.KNOWN_HEART_FAILURE_STEPS,
            f"{ehr.lab_steps('creatinine')} {ehr.LAB_AVAILABLE_STEPS}",
        ],
        table="subject_id | entry_day days death qrs_ms age male heart_failure high_creatinine",
        answer=[*_COUNTS, *_effect("qrs_ms")],
        sources="diagnoses_icd labevents",
        mistakes=[
            models.ENTRY_IGNORED,
            rows.CODES_KNOWN_ON_ARRIVAL,
            ehr_mistakes.FOLLOW_UP_TOO_LONG,
            ehr_mistakes.LABS_AVAILABLE_WHEN_DRAWN,
            ecg.ECG_ANY_WARNING_COUNTED.failing("cohort"),
        ],
    ),
    _study(
        program.updated_qrs,
        "Is a patient's most recent QRS duration, updated with each ECG, associated with death?",
        protocol=[
            f"{_FIRST}, and time zero is its time. {_followed(1825)}",
            "Each day from day 1 to `days` is described by what was known before that date began. "
            "`qrs_ms` is that of the latest usable ECG, and `heart_failure` is 1 if it had been coded for any "
            "admission. The patient is at risk on a day only if that ECG's date is at most 365 days earlier, and can "
            "come back into risk. A death on any other day is not an event.",
            "A period is a run of consecutive days at risk, as long as possible, with the same `qrs_ms` and "
            "`heart_failure`. `start_day` is the day before its first, `stop_day` is its last, and its `death` is 1 if "
            f"the patient died on that day. Model death on those two variables and `age`. {_COX} "
            f"{models.DELAYED_ENTRY}",
            _USABLE,
            f"An ECG is known from its time. {rows.KNOWN_HEART_FAILURE}",
        ],
        steps=[
            _USABLE_STEPS,
            rows.KNOWN_HEART_FAILURE_STEPS,
            "Cut follow-up at the date of each usable ECG, 365 days after it, and at the date on which each admission "
            "ends. Describe each piece as of the end of its start day, drop those at no risk, and join "
            "like neighbours.",
        ],
        table="subject_id period | start_day stop_day qrs_ms heart_failure age death",
        row="period",
        answer=[*_COUNTS, count("periods", "in all"), *_effect("qrs_ms")],
        sources="diagnoses_icd",
        mistakes=[
            own.DEATH_OUTSIDE_RISK,
            rows.STALE_RECORDS_USED,
            rows.CODES_KNOWN_ON_ARRIVAL,
            models.ENTRY_IGNORED,
            ecg.ECG_PACEMAKER_NOTICE_COUNTED.failing("time"),
        ],
    ),
    _study(
        program.block_with_low_lvef,
        "Among patients with an ejection fraction under 50%, is left bundle branch block associated with survival?",
        protocol=[
            "Time zero is the first moment at which the patient's latest LVEF (`lvef`) is under 50, the patient's "
            "latest ECG (the index ECG) has a rhythm that is not paced, and each is at most 365 days old. A study "
            "counts from its own time, that moment included. `left_block` is 1 if the index ECG has left bundle branch "
            "block, and otherwise 0.",
            f"{_followed(1095)} If an ECG is paced on a day after day 0 and before `days`, the patient is instead "
            "censored on the first such day.",
            f"{models.KAPLAN_MEIER} Model death on `left_block`, `lvef` and `age`. {_COX}",
            f"{ecg.ECG_RHYTHM} {ecg.ECG_BUNDLE_BRANCH_BLOCK}",
            _LVEF,
        ],
        steps=[
            _LVEF_STEPS,
            f"{ecg.ECG_RHYTHM_STEPS} {ecg.ECG_BUNDLE_BRANCH_BLOCK_STEPS}",
            "At the time of every ECG and every LVEF, look up the latest of each, and keep the first that qualifies.",
        ],
        table="subject_id | left_block lvef age days death",
        answer=[
            *_COUNTS,
            column("survival_with", "number", "at day 540, from 0 to 1, with `left_block`"),
            column("survival_without", "number", "the same without it"),
            *_effect("left_block"),
        ],
        sources="echo_measurements",
        mistakes=[
            own.ZERO_AT_ECG,
            echo.VISUAL_LVEF_ONLY.failing("cohort"),
            ecg.ECG_ABBREVIATED_BLOCK_MISSED.failing("time"),
            models.CENSORING_IGNORED,
            own.LATE_DEATHS,
        ],
    ),
    _study(
        program.incident_heart_failure,
        "In patients not known to have heart failure, how often is a QRS of 100 ms or more followed by an admission "
        "with it, given that they may die first?",
        protocol=[
            f"{_FIRST}, and time zero is 30 days after it. Leave out a patient who is then in an admission, or for "
            "whom any of these is then known: heart failure coded for an admission, a discharge summary that affirms "
            f"it, or any LVEF under 40. {rows.KNOWN} An echocardiogram is available from its time, a summary from when "
            "it was filed, and an addendum once both it and its summary have been filed.",
            _followed(1095, aged=False),
            "The `outcome` is `heart_failure` if an admission for which that is coded arrives after time zero and by "
            "`days`, included; `days` is then the day of the first such arrival. Otherwise it is `died`, which "
            f"competes, or `censored`. {models.CUMULATIVE_INCIDENCE}",
            _USABLE,
            f"{rows.KNOWN_HEART_FAILURE} {notes.DISCHARGE_SUMMARY} {notes.NOTED_HEART_FAILURE}",
            f"{echo.RESTING_ECHO} {echo.ECHO_VALUES} {echo.LVEF}",
        ],
        steps=[
            _USABLE_STEPS,
            rows.KNOWN_HEART_FAILURE_STEPS,
            f"{notes.DISCHARGE_SUMMARY_STEPS} {notes.NOTED_HEART_FAILURE_STEPS}",
            _LVEF_STEPS,
        ],
        table="subject_id | qrs_ms days outcome",
        answer=[
            _COUNTS[0],
            count("events", "patients whose outcome is `heart_failure`"),
            column("incidence_long", "number", "its cumulative incidence at day 730, from 0 to 1, if `qrs_ms` >= 100"),
            column("incidence_short", "number", "the same in the other patients"),
        ],
        sources="diagnoses_icd discharge echo_measurements",
        mistakes=[
            own.LATER_NOTES,
            notes.NOTED_HEART_FAILURE_NEGATION_MISSED.failing("cohort"),
            models.COMPETING_EVENT_CENSORED,
            ehr_mistakes.FOLLOW_UP_TOO_LONG,
            own.UNFOLLOWED_KEPT,
        ],
    ),
    _study(
        program.after_discharge,
        "Is a wide QRS on the last ECG before discharge associated with death in the next two years?",
        protocol=[
            "The index admission is the patient's first that is not a hospital death, has a discharge summary "
            "(whenever filed), and has a usable ECG. The index ECG is its last usable one, and time zero is its end. "
            f"Leave the patient out if its code status is `comfort`. {ehr.HOSPITAL_DEATH} {ehr.DURING_ADMISSION}",
            _followed(730),
            "Model death on `wide` (1 if `qrs_ms` is 120 or more), `age`, `beta_blocker` (1 if metoprolol or "
            "carvedilol is a discharge medication, and otherwise 0) and `ever_smoked` (1 for a current or former "
            "smoker, 0 for one who never smoked, and otherwise missing), from the index admission's summary. "
            f"{models.COX_BRESLOW} {models.MODEL_BASED_ERRORS}",
            _USABLE,
            f"{notes.DISCHARGE_SUMMARY} {notes.CODE_STATUS} {notes.SMOKING} {notes.DISCHARGE_MEDICATIONS}",
        ],
        steps=[
            f"{_USABLE_STEPS} {ehr.DURING_ADMISSION_STEPS} {ehr.HOSPITAL_DEATH_STEPS}",
            notes.DISCHARGE_SUMMARY_STEPS,
            f"{notes.CODE_STATUS_STEPS} {notes.SMOKING_STEPS} {notes.DISCHARGE_MEDICATIONS_STEPS}",
        ],
        cohort="hadm_id study_id time_zero",
        table="subject_id | qrs_ms age beta_blocker ever_smoked days death",
        answer=[*_COUNTS, *_effect("wide")],
        sources="discharge",
        mistakes=[
            own.FIRST_OF_ADMISSION,
            notes.DISCHARGE_BRANDS_MISSED,
            notes.DISCHARGE_RELATIVES_COUNTED,
            rows.ELAPSED_DAYS_COUNTED,
            own.LATE_DEATHS,
        ],
    ),
    _study(
        program.presenting_waveform,
        "Is the QRS duration on arrival in hospital associated with death, in tracings that are unpaced and whole?",
        protocol=[
            "The index ECG is the patient's first that was made from the arrival of an admission that is not elective "
            "to 12 hours later, both included. Time zero is its time. Leave the patient out if its record is paced or "
            f"has an unusable lead. {ehr.ELECTIVE}",
            _followed(1095),
            "Model death on the machine's QRS (`qrs_ms`), `age`, `dominant_beats` (the record's beats that are not "
            "ventricular ectopic ones) and `potassium`. That is the result in mEq/L, not haemolysed, that was drawn "
            f"nearest to time zero and at most 6 hours from it, or the earlier of two as near. {_COX}",
            f"{ecg_signal.ECG_SIGNAL} {ecg_signal.ECG_PACING} {ecg_signal.ECG_ECTOPIC_BEATS}",
            f"{ecg.ECG_INTERVALS} {_POTASSIUM}",
        ],
        steps=[
            f"{ecg.ECG_RECORDS_STEPS} {ecg.ECG_INTERVALS_STEPS} {ehr.ELECTIVE_STEPS}",
            f"{ecg_signal.ECG_SIGNAL_STEPS} {ecg_signal.ECG_PACING_STEPS} {ecg_signal.ECG_ECTOPIC_BEATS_STEPS}",
            _POTASSIUM_STEPS,
        ],
        table="subject_id | qrs_ms age dominant_beats ectopic_count potassium days death",
        answer=[*_COUNTS, count("with_ectopy", "patients whose record has an ectopic beat"), *_effect("qrs_ms")],
        sources="labevents ecg_records ecg_waveforms",
        mistakes=[
            ecg_signal.ECG_FLAT_LEAD_USED.failing("cohort"),
            ecg_signal.ECG_EARLY_BEATS_AS_ECTOPIC,
            ehr_mistakes.ED_HOURS_LOST.failing("cohort"),
            ehr_mistakes.FOLLOW_UP_ENDS_AT_DISCHARGE,
        ],
    ),
    _study(
        program.nested_case_control,
        "In a case-control study nested in a cohort, did patients who died have bundle branch block more often than "
        "like patients who were still alive?",
        protocol=[
            "Time zero is the time of the patient's first usable ECG. `low_lvef` is 1 if the latest LVEF up to that "
            f"moment, included, is under 50 and at most 730 days old, and otherwise 0. {_followed(1095)}",
            "Each patient with `death` is a case. Take the cases in order of `days` and then of subject_id. A case's "
            "control is a patient of the cohort who, on that day of their own follow-up, is still followed and does "
            "not die. Nothing that happens later bears on the choice. The two agree in sex and `low_lvef`, and differ "
            "in `age` by at most 5 years. Take the nearest in age, and then the lowest subject_id. Nobody is a control "
            "twice, and a case with no control is in no pair as a case.",
            "For each member of a pair, the index ECG is the latest usable one dated before that day of the member's "
            "own follow-up. `block` is 1 if it has bundle branch block on either side.",
            f"{_USABLE} {ecg.ECG_BUNDLE_BRANCH_BLOCK}",
            _LVEF,
        ],
        steps=[
            f"{_USABLE_STEPS} {ecg.ECG_BUNDLE_BRANCH_BLOCK_STEPS}",
            _LVEF_STEPS,
            "Match greedily within each risk set. A control can die later, and is then a case too.",
        ],
        cohort="time_zero age low_lvef days death",
        table="case_subject_id subject_id | study_id block",
        row="member of each pair, the case too",
        answer=[
            count("pairs", "in all"),
            count("case_only", "pairs with `block` in the case alone"),
            count("control_only", "pairs with `block` in the control alone"),
            column("log_odds_ratio", "number", "the natural logarithm of case_only / control_only"),
        ],
        sources="echo_measurements",
        mistakes=[
            own.SURVIVOR_CONTROLS,
            own.CONTROLS_REUSED,
            rows.FUTURE_RECORDS_USED,
            ecg.ECG_INCOMPLETE_BLOCK_COUNTED.failing("time"),
            own.UNFOLLOWED_KEPT,
        ],
    ),
    _study(
        program.qrs_change,
        "Is widening of the QRS between two ECGs, with no passing cause on either, associated with later death?",
        protocol=[
            "A usable ECG is steady unless the patient had a dose of amiodarone in the 72 hours up to it, both ends "
            "included, or its potassium is above 5 mEq/L. Its potassium, if any, is the result that is not haemolysed "
            "and was drawn nearest to it, at most 12 hours before or after, or the earlier of two as near.",
            "The index ECG is the patient's first steady one that has a steady one from 90 to 1095 days before it, "
            "both included. The latest of those is the earlier ECG. Time zero is when the patient has had both. "
            f"`change_ms` is the index ECG's QRS minus `earlier_qrs_ms`. {_followed(1095)}",
            f"Model death on `change_ms`, `earlier_qrs_ms` and `age`. {_COX}",
            _USABLE,
            f"{_POTASSIUM} {ehr.DRUGS} {ehr.DOSES}",
        ],
        steps=[
            _USABLE_STEPS,
            _POTASSIUM_STEPS,
            f"{ehr.DOSES_STEPS} {ehr.DRUGS_STEPS}",
            "Drop the ECGs that are not steady, join the rest to themselves by subject_id, and pick one pair.",
        ],
        cohort="study_id earlier_study_id time_zero",
        table="subject_id | change_ms earlier_qrs_ms age days death",
        answer=[*_COUNTS, *_effect("change_ms")],
        sources="labevents emar prescriptions",
        mistakes=[
            own.ZERO_AT_EARLIER_ECG,
            own.UNFOLLOWED_KEPT,
            ehr_mistakes.ANCHOR_AGE_AS_AGE,
            ecg.ECG_ANY_WARNING_COUNTED.failing("cohort"),
        ],
    ),
    _study(
        program.spells_at_home,
        "Over all the time that a patient spends out of hospital, is a longer QRS associated with a higher rate of "
        "death or unplanned return?",
        protocol=[
            "A spell begins at the end of an admission, its index admission, unless that is a hospital death or the "
            "patient's next admission arrives at most 24 hours later. `days` counts calendar dates from then to the "
            "first of: the arrival of the next admission, death anywhere, and day 365. `event` is 1 if on that last "
            "day the patient dies, or the next admission arrives and is not elective. "
            f"{ehr.HOSPITAL_DEATH} {ehr.ELECTIVE}",
            "A spell is described by the studies from 730 days before its beginning to its beginning, both included. "
            "`qrs_ms` is that of the latest usable ECG. `cardiomegaly` is 1 if it is present on the latest chest X-ray "
            "study on which CheXpert labels it present or absent, and otherwise 0, also with no such study. `age` is "
            "at the beginning. Analyse the spells that have a `qrs_ms` and last at least 1 day. The cohort is the "
            f"patients who have one. {ehr.AGE}",
            f"Model `event` on `qrs_ms`, `age` and `cardiomegaly`. {models.POISSON} {models.CLUSTERED_ERRORS}",
            _USABLE,
            f"{xray.XRAY_STUDY} {xray.XRAY_LABEL}",
        ],
        steps=[
            _USABLE_STEPS,
            f"{xray.XRAY_STUDY_STEPS} {xray.XRAY_LABEL_STEPS}",
            f"Find each admission's next one before any is excluded. {ehr.HOSPITAL_DEATH_STEPS} {ehr.ELECTIVE_STEPS}",
        ],
        cohort="spells",
        table="hadm_id | qrs_ms age cardiomegaly days event",
        row="spell that is analysed",
        answer=[
            _COUNTS[0],
            count("events", "in those spells"),
            count("days_at_risk", "in those spells"),
            *_effect("qrs_ms", "log_rate_ratio"),
        ],
        sources="cxr_chexpert cxr_metadata",
        mistakes=[
            own.BRIEF_ABSENCE,
            rows.STALE_RECORDS_USED.failing("cohort"),
            xray_mistakes.XRAY_UNMENTIONED_AS_ABSENT.failing("time"),
            models.OFFSET_OMITTED,
            ehr_mistakes.SAME_DAY_SURGERY_NOT_ELECTIVE.failing("time"),
        ],
    ),
    _study(
        program.weighted_restricted_mean,
        "How many days of the next two years do patients with a prolonged QRS live, against others, after weighting "
        "by the size of the ventricle and by blood pressure?",
        protocol=[
            "The index echocardiogram is the patient's first that has a septal thickness (`septal_thickness`), an "
            "end-diastolic diameter (`lvedd`), and a usable ECG in the 365 days up to it, both ends included. Time "
            "zero is its time. The patient is exposed if the latest of those ECGs has a `qrs_ms` of 110 or more. "
            "`systolic` is the mean of the daily means of the clinic's systolic pressures, over the 730 dates before "
            "that of time zero.",
            _followed(730),
            "The covariates are `age`, `septal_thickness`, `lvedd` and `systolic`. "
            f"{models.INVERSE_PROBABILITY_WEIGHTS} "
            "In each group, draw the Kaplan-Meier curve of the patients who have a weight, with sums of weights in "
            "place of counts. A patient censored on the day of a death is at risk for it. The restricted mean is the "
            "area under that step curve from 0 to 730 days.",
            _USABLE,
            f"{echo.RESTING_ECHO} {echo.ECHO_TIES} {echo.ECHO_VALUES} {echo.WALL_THICKNESS} {echo.LV_DIAMETERS}",
            ehr.CLINIC_VALUES,
        ],
        steps=[
            _USABLE_STEPS,
            f"{echo.RESTING_ECHO_STEPS} {echo.ECHO_VALUES_STEPS} {echo.WALL_THICKNESS_STEPS} {echo.LV_DIAMETERS_STEPS}",
            ehr.CLINIC_VALUES_STEPS,
        ],
        cohort="measurement_id time_zero",
        table="subject_id | qrs_ms age septal_thickness lvedd systolic weight days death",
        answer=[
            *_COUNTS,
            column("mean_days_prolonged", "number", "the restricted mean of the exposed", tolerance=0.1),
            column("mean_days_normal", "number", "that of the others", tolerance=0.1),
        ],
        sources="echo_measurements omr",
        mistakes=[
            own.UNWEIGHTED_CURVE,
            echo.ECHO_UNITS_IGNORED.failing("cohort"),
            ehr_mistakes.CLINIC_NAME_VARIANTS_MISSED.failing("time"),
            rows.FUTURE_RECORDS_USED.failing("cohort"),
            models.UNEXPOSED_WEIGHTED_AS_EXPOSED,
        ],
    ),
]
