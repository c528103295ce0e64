"""The studies that profile the first day in the ICU, with one stay as the unit."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from ..definitions import discharge_notes as notes
from ..definitions import ecg, echo, ehr, ehr_mistakes, icu_course, xray, xray_mistakes
from ..definitions import ehr_icu_mistakes as icu_mistakes
from ..definitions import known_by_then as known
from ..mistakes import Mistake
from ..outputs import Outputs, Table, column, ids, timed
from ..programs import first_day_vitals as program
from ..study import Study

_FIRST_DAY = "The first day runs from ICU entry for 24 hours, or to the end of the stay if that is sooner."
_STANDING = (
    "Over time, a vital sign is a step function. The mean of its readings at one time stands from then until its next "
    "reading, but for at most 3 hours{}; where no value stands, it is unknown. A mean over time is weighted by time, "
    "over the time in which the value is known. Hours, means and spells are those within the first day, and the hours "
    "of something that never happened are 0. A state holds from its start up to, but not at, its end, and one that "
    "begins only at the last instant of the first day is not part of that day."
)
_RUNNING = "An infusion runs only from its recorded start to its recorded end, so not during a pause."
_DOSE = f"{_RUNNING} {ehr.VASOPRESSOR_RATES} The dose is the sum of the equivalents of all running infusions."
_VENTILATION = f"{ehr.INVASIVE_VENTILATION} Non-invasive ventilation is defined in the same way."
_PIECES_STEPS = "Cut each first day wherever a value, an infusion or an episode starts or ends, and work on the pieces."
_FIVE_VITALS = tuple(program.STABLE_RANGES)


def _standing(*vitals: str) -> str:
    return f"{ehr.vitals(*vitals)} {_STANDING.format(' (6 for temperature)' if 'temperature' in vitals else '')}"


def _study(
    select: Callable[[], Any],
    *,
    question: str,
    protocol: Sequence[str],
    measures: Mapping[str, str],
    evidence: Mapping[str, str],
    steps: Sequence[str],
    sources: str,
    mistakes: Sequence[Mistake],
) -> Study:
    kinds: dict[str, Any] = {"note_id": "text", "measurement_id": "integer"}
    statistics = {"mean": "", "median": "", "q1": "lower quartile", "q3": "upper quartile"}
    cohort = Table(
        file="cohort.csv",
        row="ICU stay of the cohort",
        keys=ids("stay_id"),
        columns=(
            timed("group", "text", "as the protocol names it"),
            *(timed(name, "number", meaning) for name, meaning in measures.items()),
            *(timed(name, kinds.get(name, "time"), meaning) for name, meaning in evidence.items()),
        ),
    )
    summary = Table(
        file="summary.csv",
        row=f"group that has a stay, and each of the measures {', '.join(measures)}, even if it has no value",
        keys=(column("group", "text"), column("measure", "text")),
        columns=(
            column("n", "integer", "stays with a value"),
            *(column(name, "number", meaning) for name, meaning in statistics.items()),
        ),
        rows_check="answer",
    )
    answer = (
        column("stays", "integer", "in the cohort"),
        column("patients", "integer", "in the cohort"),
        column(f"median_{next(iter(measures))}", "number", "of the whole cohort"),
    )
    return Study(
        question=question,
        protocol=[*protocol, f"{_FIRST_DAY} {icu_course.STAYS}"],
        steps=[icu_course.STAYS_STEPS, *steps, "Group the stays, and summarise each measure over those that have it."],
        outputs=Outputs(tables=(cohort, summary), answer=answer),
        design=program.Design(select, tuple(measures), tuple(evidence)),
        sources=["admissions", "icustays", "chartevents", *sources.split()],
        mistakes=mistakes,
        interprets_text="note_id" in evidence,
    )


def _slip(name: str, about: str, old: str, new: str) -> Mistake:
    return Mistake(name, about, "time", old, new)


_UNWEIGHTED = Mistake(
    "mean_not_weighted_by_time",
    "It averages values without regard to how long each stood.",
    "answer",
    '(values * pieces["hours"]).groupby(pieces["stay_id"]).sum(min_count=1)',
    'values.groupby(pieces["stay_id"]).mean() * hours_when(pieces, values.notna())',
)
_NEVER_LAPSES = _slip(
    "values_never_lapse",
    "It carries a vital sign forward without limit.",
    '"temperature", 6, 3)',
    '"temperature", 24, 24)',
)
_DAY_OUTLASTS_STAY = _slip(
    "day_outlasts_stay",
    "It lets the first day run on after the patient has left the ICU.",
    'stays[["hour_24", "outtime"]].min(axis=1)',
    'stays["hour_24"]',
)
_LARGEST_INFUSION = _slip(
    "largest_infusion_as_dose",
    "It takes the largest of the infusions that run together, and not their sum.",
    '.groupby("piece")["value"].sum()',
    '.groupby("piece")["value"].max()',
)
_PIECES_AS_SPELLS = _slip(
    "readings_as_spells",
    "It ends a spell at each new reading, although the state goes on.",
    'merge_periods(pieces[holds], ["stay_id"])',
    "pieces[holds]",
)
_UNREPORTED_LACTATE = _slip(
    "unreported_lactate_used",
    "It uses a lactate that had not been reported by the end of the first day.",
    'lactates["available"] <= lactates["day_end"]',
    'lactates["drawn"] <= lactates["day_end"]',
)

STUDIES = [
    _study(
        program.worst_values,
        question="What are the worst values of a patient's first day in the ICU, by the respiratory support given?",
        protocol=[
            "Take each patient's first ICU stay, if it has a mean arterial pressure in its first day. The group is "
            "`invasive` if over 0 hours of the first day were on invasive ventilation, else `noninvasive` likewise for "
            "non-invasive ventilation, else `unsupported`. Vital signs are those of the first day. Lactates are those "
            "drawn from 6 hours before ICU entry on that a clinician could have seen by the end of the first day.",
            ehr.vitals("mean_pressure", "heart_rate", "respiratory_rate", "temperature"),
            _VENTILATION,
            f"{ehr.LABS} {ehr.LAB_AVAILABLE}",
        ],
        measures={
            "lowest_map": "mean arterial pressure",
            "highest_heart_rate": "",
            "highest_respiratory_rate": "",
            "highest_temperature": "",
            "highest_lactate": "in mmol/L",
            "invasive_hours": "of the first day on invasive ventilation, or 0",
        },
        evidence={"lowest_map_time": "of the earliest reading with the lowest value"},
        steps=[
            ehr.vital_steps("mean_pressure", "heart_rate", "respiratory_rate", "temperature"),
            f"{ehr.SUPPORT_STEPS} Merge them into episodes, and then cut those to the first day.",
            f"{ehr.lab_steps('lactate')} {ehr.LAB_AVAILABLE_STEPS} Join by subject_id and time.",
        ],
        sources="procedureevents labevents",
        mistakes=[
            icu_mistakes.TEMPERATURE_SCALE_BY_ITEM.failing("time"),
            ehr_mistakes.STAYS_ORDERED_BY_ID,
            icu_mistakes.IMPLAUSIBLE_VITALS_KEPT,
            _UNREPORTED_LACTATE,
            _DAY_OUTLASTS_STAY,
        ],
    ),
    _study(
        program.hypotension,
        question="How much hypotension do patients have on their first ICU day, and how much of it goes untreated?",
        protocol=[
            "Take every ICU stay that lasts at least 24 hours and whose mean arterial pressure is known for at least "
            "22 hours of the first day. The pressure is low while it is under 65 mmHg, and a spell is an unbroken time "
            "of low pressure. The group is `vasopressor` if one ran at any time in the first day, and otherwise "
            "`no_vasopressor`.",
            _standing("mean_pressure"),
            f"{ehr.VASOPRESSORS} {_RUNNING}",
        ],
        measures={
            "mean_map": "mean arterial pressure over time",
            "low_hours": "with a low pressure",
            "untreated_low_hours": "with a low pressure and no vasopressor running",
            "deficit": "area between 65 mmHg and the pressure while it is low, in mmHg times hours, or 0",
            "longest_spell_hours": "or 0",
        },
        evidence={"first_low_time": "start of the first spell, if any"},
        steps=[ehr.vital_steps("mean_pressure"), ehr.VASOPRESSOR_STEPS, _PIECES_STEPS],
        sources="inputevents",
        mistakes=[
            _UNWEIGHTED,
            _NEVER_LAPSES,
            icu_mistakes.ONE_VITAL_ITEM_ONLY.failing("cohort"),
            icu_mistakes.PREMIXED_PHENYLEPHRINE_MISSED.failing("time"),
            _PIECES_AS_SPELLS,
        ],
    ),
    _study(
        program.vasopressor_load,
        question="How high does the total vasopressor dose go on the first ICU day, and how long does weaning take?",
        protocol=[
            "Take every ICU stay in which a vasopressor ran during the first day. Its peak is the highest dose of the "
            "first day, at the first moment at which that was reached; compare doses after rounding to 6 decimal "
            "places. Group by the peak: `low` under 0.1, `high` from 0.2, and `medium` between. Weaning is the end of "
            "the vasopressor episode in which the peak lies, even if that is after the first day.",
            f"{ehr.VASOPRESSOR_EPISODES} {_DOSE} It is 0 while none runs.",
            _standing("mean_pressure"),
        ],
        measures={
            "peak_dose": "",
            "mean_dose": "over the time of the whole first day",
            "combined_hours": "with two or more different vasopressors running",
            "treated_map": "mean arterial pressure over the time in which a vasopressor ran",
            "hours_to_weaning": "from the peak",
        },
        evidence={"peak_time": ""},
        steps=[ehr.VASOPRESSOR_STEPS, ehr.vital_steps("mean_pressure"), _PIECES_STEPS],
        sources="inputevents",
        mistakes=[
            icu_mistakes.RATE_UNITS_IGNORED,
            icu_mistakes.PREMIXED_PHENYLEPHRINE_MISSED.failing("cohort"),
            _LARGEST_INFUSION,
            _DAY_OUTLASTS_STAY,
        ],
    ),
    _study(
        program.urine_and_furosemide,
        question="How much urine do patients make on their first ICU day, and how does furosemide change that?",
        protocol=[
            "Take every ICU stay of at least 24 hours that has a urine rate for the whole first day, in an admission "
            "with a medication administration record. Leave it out if end-stage kidney disease was known by ICU entry, "
            "or if dialysis in that stay had begun by the end of the first day. The index dose is the first dose of "
            "furosemide in the first day. The group is `not_given` if there is none, `continued` if the patient also "
            "had a dose in the 24 hours before entry (entry itself left out), and otherwise `started`.",
            f"{icu_course.URINE_RATE} {ehr.ICU_WEIGHT}",
            f"{known.GIVEN_DOSES} {ehr.DOSE_RECORD}",
            f"{icu_course.KIDNEY_FAILURE} {ehr.DIALYSIS}",
        ],
        measures={
            "day_rate": "urine rate of the first day",
            "lowest_block_rate": "lowest urine rate of the four consecutive 6-hour blocks of the first day",
            "rate_before_dose": "urine rate of the 3 hours before the index dose",
            "rate_after_dose": "urine rate of the 6 hours after it, which can go beyond the first day",
        },
        evidence={"dose_time": "of the index dose"},
        steps=[
            f"{icu_course.KIDNEY_FAILURE_STEPS} {ehr.SUPPORT_STEPS}",
            f"{ehr.DOSE_RECORD_STEPS} {known.GIVEN_DOSES_STEPS}",
            f"{icu_course.URINE_RATE_STEPS} {ehr.ICU_WEIGHT_STEPS}",
        ],
        sources="outputevents procedureevents diagnoses_icd emar prescriptions",
        mistakes=[
            icu_course.URINE_COUNTED_WHEN_CHARTED,
            icu_mistakes.IRRIGANT_AS_URINE,
            icu_mistakes.WEIGHT_IN_POUNDS_MISSED.failing("cohort"),
            known.CODES_KNOWN_ON_ARRIVAL.failing("cohort"),
            ehr_mistakes.BRAND_NAMES_MISSED.failing("time"),
        ],
    ),
    _study(
        program.live_warning_score,
        question="What would a live early warning score have shown on the first ICU day, and how often would a later "
        "review of the chart disagree with it?",
        protocol=[
            "Rounds fall 4, 8, 12, 16, 20 and 24 hours after ICU entry, as long as the first day lasts. At a round, "
            "the live score uses the most recently taken reading of each of five vital signs, among those of the last "
            "6 hours that a screen could have shown at that moment. A round that lacks any of the five is not scored. "
            "The reviewed score is the same, but is worked out afterwards from the complete chart. Take every ICU stay "
            "with a live score. The group is `readmitted` if it is not the first stay of its admission, else `early` "
            "if it began at most 12 hours after arrival, else `late`.",
            "The score is the sum of these points, where each band runs up to and including its number. "
            + " ".join(
                f"{ehr.VITAL_NAMES[vital].capitalize()}: "
                f"{', '.join(f'to {limit:g} scores {each}' for limit, each in zip(limits, points, strict=False))}, "
                f"and above that {points[-1]}."
                for vital, (limits, points) in program.WARNING_POINTS.items()
            ),
            f"{ehr.vitals(*_FIVE_VITALS)} {ehr.VITAL_AVAILABLE} {ehr.VITAL_TIES}",
        ],
        measures={
            "highest_score": "live",
            "mean_score": "live, over the scored rounds",
            "scored_rounds": "with a live score",
            "revised_rounds": "with a live score that differs from the reviewed one",
        },
        evidence={"first_alert_time": "first round with a live score of 5 or more, if any"},
        steps=[
            f"{ehr.vital_steps(*_FIVE_VITALS)} {ehr.VITAL_AVAILABLE_STEPS}",
            "Join each round to the readings of its 6 hours. For the live score, drop those not yet available before "
            "you take the latest by charttime.",
        ],
        sources="",
        mistakes=[
            icu_mistakes.VITALS_AVAILABLE_WHEN_TAKEN,
            icu_mistakes.SET_RATE_COUNTED,
            _slip(
                "incomplete_rounds_scored",
                "It gives a missing vital sign no points, and scores the round.",
                "min_count=len(WARNING_POINTS)",
                "min_count=1",
            ),
            ehr_mistakes.ED_HOURS_LOST,
        ],
    ),
    _study(
        program.time_to_stability,
        question="How many patients who reach the ICU unstable are stable within a day, and how many stay so?",
        protocol=[
            "A patient can be assessed while heart rate, systolic pressure, respiratory rate, oxygen saturation and "
            "temperature are all known. The patient is then stable if the heart rate is at most 100, the pressure at "
            "least 90, the respiratory rate at most 24, the saturation at least 90 and the temperature at most 37.8, "
            "with no vasopressor running and no ventilation of either kind, and is otherwise unstable. Take each "
            "admission's first ICU stay, if the patient was unstable at the first moment of the first day that can be "
            "assessed.",
            "Stabilisation is the start of the first unbroken stable spell of at least 4 hours, and a relapse is the "
            "first unstable moment after it in the first day. The group is the first that applies of `died` (in "
            "hospital, by 24 hours after ICU entry), `relapsed`, `stabilised`, `left` (the stay lasted under 24 hours) "
            f"and `unstable`. {ehr.HOSPITAL_DEATH}",
            _standing(*_FIVE_VITALS),
            f"{ehr.VASOPRESSORS} {_RUNNING} {_VENTILATION}",
        ],
        measures={"stable_hours": "in spells of any length", "hours_to_stability": "from entry to any stabilisation"},
        evidence={"stable_from": "time of stabilisation, whatever the group", "relapse_time": "whatever the group"},
        steps=[
            ehr.vital_steps(*_FIVE_VITALS),
            f"{ehr.VASOPRESSOR_STEPS} {ehr.SUPPORT_STEPS}",
            f"{_PIECES_STEPS} {ehr.HOSPITAL_DEATH_STEPS}",
        ],
        sources="inputevents procedureevents",
        mistakes=[
            _PIECES_AS_SPELLS,
            _NEVER_LAPSES,
            icu_mistakes.FAHRENHEIT_DROPPED.failing("cohort"),
            _slip(
                "unknown_as_relapse",
                "It takes a time with an unknown vital sign for a relapse.",
                "pieces[is_known & ~is_stable]",
                "pieces[~is_stable]",
            ),
        ],
    ),
    _study(
        program.rate_in_fibrillation,
        question="How fast is the heart while patients are in atrial fibrillation on their first ICU day?",
        protocol=[
            "Ignore ECGs with a quality warning throughout. Any other ECG of the patient, wherever it was made, gives "
            "the rhythm from its time until the next one, but for at most 24 hours. Take every ICU stay with any time "
            "in fibrillation in the first day, in an admission with a medication administration record. The group is "
            "`known` if the record showed atrial fibrillation strictly before the arrival for that admission, by an "
            "ECG's rhythm or a coded diagnosis, and otherwise `new`.",
            f"{ecg.ECG_RECORDS} {ecg.ECG_RHYTHM} {ecg.ECG_QUALITY_WARNING}",
            _standing("heart_rate"),
            f"{known.BILLED} {ehr.DIAGNOSES['atrial_fibrillation']} {known.GIVEN_DOSES} {ehr.DOSE_RECORD}",
        ],
        measures={
            "af_heart_rate": "mean flowsheet heart rate over the time in fibrillation",
            "af_hours": "in fibrillation",
            "rapid_hours": "in fibrillation with a flowsheet heart rate above 110",
        },
        evidence={
            "af_from": "first moment of the first day in fibrillation",
            "dose_time": "first dose of metoprolol or amiodarone from then to the end of the first day, if any",
        },
        steps=[
            f"{ecg.ECG_RHYTHM_STEPS} {ecg.ECG_QUALITY_WARNING_STEPS} Join ECGs by subject_id.",
            f"{ehr.vital_steps('heart_rate')} {_PIECES_STEPS}",
            f"{ehr.CODED_STEPS} {ehr.ATRIAL_FIBRILLATION_STEPS}",
            f"{ehr.DOSE_RECORD_STEPS} {known.GIVEN_DOSES_STEPS}",
        ],
        sources="ecg_measurements diagnoses_icd emar prescriptions",
        mistakes=[
            ecg.ECG_ABBREVIATED_FIBRILLATION_MISSED.failing("cohort"),
            icu_mistakes.ALARM_LIMITS_COUNTED,
            ehr_mistakes.NO_RECORD_AS_NO_DOSE,
            _slip(
                "own_codes_as_history",
                "It takes the codes of the admission itself for a history of fibrillation.",
                '"billed < arrival"',
                '"billed < arrival or hadm_id_x == hadm_id_y"',
            ),
        ],
    ),
    _study(
        program.shock_index_by_lvef,
        question="How do the shock index and sustained shock on the first ICU day vary with the earlier LVEF?",
        protocol=[
            "A stay's LVEF is that of the patient's latest echocardiogram that has one, in the 730 days up to ICU "
            "entry. Take each patient's first stay that has an LVEF. Group by it: `reduced` under 40, `preserved` from "
            "50, and `mildly_reduced` between. The shock index is the heart rate divided by the systolic pressure, "
            "while both are known. Shock begins at the start of the first unbroken spell of at least 3 hours at every "
            "moment of which the index is 1 or more, or the vasopressor dose is 0.1 or more.",
            f"{known.STUDY_LVEF} {echo.ECHO_TIES}",
            _standing("heart_rate", "systolic_pressure"),
            f"{ehr.VASOPRESSORS} {_DOSE} {ehr.LABS}",
        ],
        measures={
            "mean_shock_index": "over time",
            "unsupported_shock_index": "mean over the time with no vasopressor running",
            "shock_lactate": "highest lactate from 3 hours before shock began to 6 hours after, in mmol/L",
        },
        evidence={"measurement_id": "of the echocardiogram", "shock_time": "when shock began, if it did"},
        steps=[
            known.STUDY_LVEF_STEPS,
            f"{ehr.vital_steps('heart_rate', 'systolic_pressure')} {ehr.VASOPRESSOR_STEPS}",
            _PIECES_STEPS,
            ehr.lab_steps("lactate"),
        ],
        sources="echo_measurements inputevents labevents",
        mistakes=[
            echo.OTHER_ECHO_TYPES_KEPT,
            echo.VISUAL_LVEF_ONLY.failing("time"),
            icu_mistakes.RATE_UNITS_IGNORED.failing("time"),
            _UNWEIGHTED,
        ],
    ),
    _study(
        program.breathing_by_report,
        question="How do patients breathe on their first ICU day, by what the team knew of their chest X-ray early on?",
        protocol=[
            "Take each admission's first ICU stay, if it lasted at least 6 hours and has an index report. That is the "
            "report of the latest chest X-ray done from 24 hours before ICU entry on whose report the team could read "
            "at 6 hours after entry. Read it as it stood at that moment. The group is `both` if edema and "
            "consolidation are present, `edema` or `consolidation` if only that one is, else `uncertain` if either is "
            "uncertain, else `neither`. Breathing is unaided while there is no ventilation of either kind.",
            f"{xray.XRAY_RADIOLOGY_NOTE} {known.REPORT_TIES} {xray.XRAY_REPORT_FINDING}",
            _standing("oxygen_saturation", "respiratory_rate"),
            _VENTILATION,
        ],
        measures={
            "unaided_respiratory_rate": "mean over the time of unaided breathing",
            "unaided_hypoxic_hours": "of unaided breathing with a saturation under 92",
            "invasive_hours": "on invasive ventilation",
            "noninvasive_hours": "on non-invasive ventilation alone",
        },
        evidence={"note_id": "of the index report"},
        steps=[
            f"{xray.XRAY_RADIOLOGY_NOTE_STEPS} Keep the reports and addenda that were stored by hour 6.",
            "Join the wrapped lines, drop what comes before FINDINGS or IMPRESSION, and classify each distinct "
            "sentence that names a finding. Apply the addendum last.",
            f"{ehr.vital_steps('oxygen_saturation', 'respiratory_rate')} {ehr.SUPPORT_STEPS}",
            _PIECES_STEPS,
        ],
        sources="radiology radiology_detail procedureevents",
        mistakes=[
            known.UNFILED_REPORT_READ.failing("cohort"),
            xray_mistakes.XRAY_INDICATION_READ.failing("time"),
            xray_mistakes.XRAY_HEDGE_IGNORED.failing("time"),
            icu_mistakes.SET_RATE_COUNTED.failing("time"),
            icu_mistakes.NONINVASIVE_COUNTED.failing("time"),
        ],
    ),
    _study(
        program.weight_since_discharge,
        question="How much weight have returning patients gained by ICU entry, and how do they do on the first day, "
        "by the type of heart failure that was known?",
        protocol=[
            "Take each admission's first ICU stay, if the team could read at ICU entry a summary of the patient's "
            "immediately preceding admission that gave a discharge weight. Read it as it stood then. The LVEF is that "
            "of the latest echocardiogram that has one in the 365 days up to entry, or failing that the quoted LVEF. "
            "The group is `no_hf` unless the summary affirms heart failure, else `reduced_hf` with an LVEF of at most "
            "40, else `other_hf`.",
            f"{notes.DISCHARGE_SUMMARY} {known.NOTES_FILED} {notes.DISCHARGE_WEIGHT} {notes.NOTED_HEART_FAILURE} "
            f"{notes.NOTED_LVEF}",
            f"{known.STUDY_LVEF} {echo.ECHO_TIES}",
            f"{ehr.ICU_WEIGHT} {icu_course.URINE_RATE}",
        ],
        measures={
            "weight_gain_kg": "weight of the ICU stay minus the discharge weight",
            "lvef": "",
            "early_urine_rate": "of the 12 hours after entry, by the discharge weight",
        },
        evidence={"note_id": "of the summary"},
        steps=[
            f"{notes.DISCHARGE_SUMMARY_STEPS} Keep the notes that were stored by intime.",
            f"{notes.DISCHARGE_WEIGHT_STEPS} {notes.NOTED_HEART_FAILURE_STEPS} {notes.NOTED_LVEF_STEPS}",
            known.STUDY_LVEF_STEPS,
            f"{ehr.ICU_WEIGHT_STEPS} {icu_course.URINE_RATE_STEPS}",
        ],
        sources="discharge echo_measurements outputevents",
        mistakes=[
            notes.DISCHARGE_POUNDS_AS_KILOGRAMS,
            notes.NOTED_HEART_FAILURE_ABBREVIATIONS_MISSED.failing("time"),
            notes.NOTED_LVEF_OLDER_TAKEN.failing("time"),
            ehr_mistakes.ADMISSIONS_ORDERED_BY_ID,
            icu_course.URINE_COUNTED_WHEN_CHARTED,
        ],
    ),
]
