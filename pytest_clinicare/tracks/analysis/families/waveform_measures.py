"""The studies that read a phenotype from the ECG's waveform, in a cohort that the rest of the record defines."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from ..definitions import discharge_notes, ecg, echo, ehr, ehr_icu_mistakes, ehr_mistakes, xray, xray_mistakes
from ..definitions import ecg_signal as signal
from ..definitions import exam_context as context
from ..definitions import known_by_then as known
from ..mistakes import Mistake
from ..outputs import Column, Outputs, Table, column, timed
from ..programs import waveform_measures as program
from ..study import Study

_TOLERANCES = signal.ECG_SIGNAL_TOLERANCES
_BEATS = f"{signal.ECG_SIGNAL} {signal.ECG_ECTOPIC_BEATS}"
_BEATS_STEPS = f"{signal.ECG_SIGNAL_STEPS} {signal.ECG_ECTOPIC_BEATS_STEPS}"
_WAVES = f"{_BEATS} {signal.ECG_PACING} {signal.ECG_DOMINANT_BEAT}"
_WAVES_STEPS = f"{_BEATS_STEPS} {signal.ECG_PACING_STEPS} {signal.ECG_DOMINANT_BEAT_STEPS}"


def _flag(name: str, side: str, measure: str, threshold: float) -> Column:
    meaning = f"whether {measure} is {side} {threshold:g}; missing if that is"
    return Column(name=name, kind="flag", meaning=meaning, borderline=(measure, threshold))


_COLUMNS = context.by_name(
    *(column(name, "number", tolerance=tolerance) for name, tolerance in _TOLERANCES.items()),
    *(column(f"{name}_count", "integer", "in the signal") for name in ("beat", "ectopic", "paced")),
    *(column(name, "text") for name in ("damping", "ectopy", "conduction", "quality", "injury", "circulation")),
    *(timed(name, "text") for name in ("treatment", "pressure")),
    *(timed(name, "flag") for name in ("known_copd", "known_pacemaker", "needs_repletion")),
    *(timed(name, "time") for name in ("course_start", "low_since", "injury_known", "heparin_time")),
    *(timed(name, "integer") for name in ("doses_taken", "raised_visits")),
    *(timed(f"{name}_study_id", "integer", f"of the {name} ECG") for name in ("comparison", "baseline")),
    *(column(name, "number") for name in ("mass_index", "bmi", "peak_troponin")),
    *(column(name, "flag") for name in ("echo_hypertrophy", "arms_reversed")),
    column("cornell_excess_mv", "number", tolerance=_TOLERANCES["cornell_mv"]),
    column("baseline_cornell_mv", "number", tolerance=_TOLERANCES["cornell_mv"]),
    column("cornell_change_mv", "number", "since the baseline ECG", tolerance=2 * _TOLERANCES["cornell_mv"]),
    column("signal_qtc_ms", "number", tolerance=30),
    column("unusable_leads", "integer", "their number"),
    column("effusion", "text", "`present` or `absent`"),
    timed("drug", "text", "the course's, by its generic name in small letters"),
    timed("sustained_from", "date", "missing unless the pressure is sustained"),
    _flag("meets_sokolow", "over", "sokolow_mv", 3.5),
    _flag("meets_cornell", "over", "cornell_excess_mv", 0),
    _flag("has_low_voltage", "under", "limb_voltage_mv", 0.5),
    _flag("is_prolonged", "over", "signal_qtc_ms", 470),
    _flag("is_rapid", "over", "signal_rate", 110),
    _flag("has_pause", "over", "longest_rr_ms", 2000),
    _flag("has_elevation", "over", "st_elevation_mv", 0.1),
    _flag("has_depression", "over", "st_depression_mv", 0.1),
    _flag("has_low_variability", "under", "rr_sd_ms", 20),
    _flag("has_risen", "over", "cornell_change_mv", 0.3),
)


def _study(
    label: Callable[[], Any],
    columns: str,
    counted: tuple[str, str | int],
    *,
    question: str,
    protocol: Sequence[str],
    steps: Sequence[str],
    sources: str,
    mistakes: Sequence[Mistake],
    interprets_text: bool = False,
) -> Study:
    """Return a study. `columns` has those of the cohort and those of the labels, with a bar between."""
    of_cohort, of_labels = (tuple(part.split()) for part in columns.split("|"))
    main, keys = _COLUMNS[of_labels[0]], (_COLUMNS["ecg_study_id"],)
    return Study(
        question=question,
        protocol=[*protocol, f"{ecg.ECG_RECORDS} {context.WINDOWS}"],
        steps=steps,
        outputs=Outputs(
            tables=tuple(
                Table(file=file, row="ECG of the cohort", keys=keys, columns=tuple(_COLUMNS[name] for name in names))
                for file, names in (("cohort.csv", of_cohort), ("labels.csv", of_labels))
            ),
            answer=(
                column("ecgs", "integer", "in the cohort"),
                column("patients", "integer", "in the cohort"),
                column(f"mean_{main.name}", "number", "over the cohort", tolerance=main.tolerance),
                column("ecgs_counted", "integer", f"ECGs whose {counted[0]} is `{counted[1]}`"),
            ),
        ),
        design=program.Design(label, of_cohort, of_labels, counted),
        sources=["admissions", "ecg_measurements", "ecg_records", "ecg_waveforms", *sources.split()],
        mistakes=mistakes,
        interprets_text=interprets_text,
    )


_ONE_COURSE_A_PATIENT = Mistake(
    "one_course_a_patient",
    "It takes only a patient's first dose of a drug as the start of a course.",
    "cohort",
    "~(since_last <= 72 * ONE_HOUR)",
    "since_last.isna()",
)
_LATER_ECTOPY_COUNTED = Mistake(
    "later_ectopy_counted",
    "It calls ectopy recurrent because of an ECG that came later.",
    "answer",
    ".cumsum() - has_ectopy",
    '.transform("sum") - has_ectopy',
)
_RECOVERY_IGNORED = Mistake(
    "recovery_ignored",
    "It dates a low LVEF from the first low value ever, though the LVEF recovered in between.",
    "time",
    '[echos["subject_id"], run]',
    'echos["subject_id"]',
)
_RAISED_VISITS_APART = Mistake(
    "raised_visits_apart",
    "It calls a raised pressure sustained after any two raised visits, even with a normal one between.",
    "time",
    'visits.groupby(ECG_ID)["is_raised"].shift(fill_value=False)',
    '(visits.groupby(ECG_ID)["is_raised"].cumsum() > 1)',
)

STUDIES = [
    _study(
        program.hypertrophy,
        "measurement_id bsa_m2 | sokolow_mv meets_sokolow cornell_excess_mv meets_cornell mass_index echo_hypertrophy",
        ("echo_hypertrophy", 1),
        question="In known hypertension, do the ECG's voltage criteria find the hypertrophy that the echo shows?",
        protocol=[
            "Take the echocardiograms at which a code for hypertension was known, and that have the end-diastolic "
            "diameter D and both wall thicknesses. Pair each with the nearest ECG, at most 30 days away, that has no "
            "paced rhythm or bundle branch block. The cohort is the ECG of each patient's first paired echocardiogram.",
            "With W the sum of the walls, the mass is 0.832((D + W)³ - D³) + 0.6 g. The mass index divides it by the "
            "body surface area at the echocardiogram. Echo hypertrophy is an index over 115 in men and 95 in women, "
            "and is missing if the index is. The Cornell excess is the voltage less 2.8 mV in men and 2.0 in women.",
            f"{ehr.ADMISSION} {context.known_code('hypertension')} {context.BODY_SURFACE}",
            f"{context.ECHO_NUMBERS} {echo.LV_DIAMETERS} {echo.WALL_THICKNESS}",
            context.RHYTHM_AND_BLOCK,
            f"{_WAVES} {signal.ECG_SOKOLOW} {signal.ECG_CORNELL}",
        ],
        steps=[
            f"{context.ECHO_NUMBERS_STEPS} {echo.LV_DIAMETERS_STEPS} {echo.WALL_THICKNESS_STEPS}",
            f"{ehr.CODED_STEPS} {ehr.ADMISSION_STEPS} {ehr.CLINIC_VALUES_STEPS}",
            context.RHYTHM_AND_BLOCK_STEPS,
            f"{_WAVES_STEPS} {signal.ECG_SOKOLOW_STEPS} {signal.ECG_CORNELL_STEPS}",
        ],
        sources="patients diagnoses_icd omr echo_measurements",
        mistakes=[
            known.CODES_KNOWN_ON_ARRIVAL.failing("cohort"),
            echo.ECHO_UNITS_IGNORED.failing("cohort"),
            context.LATER_CLINIC_VALUE_USED,
            signal.ECG_TEXTBOOK_LEAD_ORDER,
            signal.ECG_GAIN_ASSUMED,
        ],
    ),
    _study(
        program.low_voltage,
        "xray_study_id effusion known_copd bmi | limb_voltage_mv has_low_voltage damping",
        ("damping", "effusion"),
        question="Which ECGs have low voltage, and does fluid, lung disease or obesity account for it?",
        protocol=[
            "An X-ray study is definite if its report has effusion as present or as absent. The cohort is each "
            "patient's first ECG whose rhythm is not paced and that has a definite study at most 24 hours away. Use "
            "the nearest such study. Whatever the voltage, the ECG's damping is the first of these that holds: "
            "`effusion` if one is present, `copd` if a code for it was known at the ECG, `obesity` if the clinic BMI "
            "at the ECG is 30 or more, and `unexplained`.",
            f"{xray.XRAY_STUDY} {xray.XRAY_REPORT_FINDING}",
            f"{ehr.ADMISSION} {context.known_code('copd')} {context.CLINIC_VALUE}",
            ecg.ECG_RHYTHM,
            f"{_WAVES} {signal.ECG_LIMB_VOLTAGE}",
        ],
        steps=[
            f"{xray.XRAY_STUDY_STEPS} {xray.XRAY_REPORT_FINDING_STEPS}",
            f"{ecg.ECG_RHYTHM_STEPS} Drop the indefinite studies before you pick the nearest.",
            f"{ehr.CODED_STEPS} {ehr.ADMISSION_STEPS} {ehr.CLINIC_VALUES_STEPS}",
            f"{_WAVES_STEPS} {signal.ECG_LIMB_VOLTAGE_STEPS}",
        ],
        sources="diagnoses_icd omr cxr_metadata cxr_reports",
        mistakes=[
            xray_mistakes.XRAY_HEDGE_IGNORED.failing("cohort"),
            xray_mistakes.XRAY_NO_CHANGE_AS_DENIAL,
            known.CODES_KNOWN_ON_ARRIVAL,
            signal.ECG_MICROVOLTS_AS_MILLIVOLTS,
        ],
        interprets_text=True,
    ),
    _study(
        program.qt_on_a_new_drug,
        "drug course_start doses_taken potassium magnesium | signal_qt_ms signal_rate signal_qtc_ms is_prolonged "
        "needs_repletion",
        ("needs_repletion", 1),
        question="Is the QT prolonged on the first readable ECG after a QT-prolonging drug is started?",
        protocol=[
            f"For each of {context.QT_DRUGS}, a dose starts a course unless the patient had a strictly earlier dose of "
            "that drug at most 72 hours before. The cohort is each course's first ECG that is fit for measuring QT, "
            "strictly after the start, within 72 hours of it and in the same admission. An ECG that several courses "
            "pick goes with the latest, then with the drug first in the alphabet. Count that drug's doses from the "
            "start until strictly before the ECG.",
            "Give the potassium and magnesium known at the ECG, from the 48 hours up to it. Repletion is needed (1) "
            "if that potassium is under 4 or that magnesium under 2, and otherwise not (0), even with no result. QTc "
            "is the signal's QT times the cube root of its ventricular beats a second.",
            f"{known.ADMISSIONS} {known.GIVEN_DOSES}",
            f"{context.KNOWN_LABS} {context.SOUND_POTASSIUM}",
            f"{ecg.ECG_RHYTHM} {ecg.ECG_FIT_FOR_QT} That rate is 60,000 over the RR interval, if it measured one.",
            f"{_WAVES} {signal.ECG_SIGNAL_RATE} {signal.ECG_SIGNAL_INTERVALS}",
        ],
        steps=[
            f"{known.GIVEN_DOSES_STEPS} {known.ADMISSIONS_STEPS}",
            f"{ecg.ECG_RHYTHM_STEPS} {ecg.ECG_INTERVALS_STEPS} {ecg.ECG_FIT_FOR_QT_STEPS}",
            context.known_lab_steps("potassium", "magnesium"),
            f"{_WAVES_STEPS} {signal.ECG_SIGNAL_RATE_STEPS} {signal.ECG_SIGNAL_INTERVALS_STEPS}",
        ],
        sources="emar prescriptions labevents",
        mistakes=[
            _ONE_COURSE_A_PATIENT,
            ehr_mistakes.SCHEDULED_TIME_AS_DOSE,
            context.HEMOLYZED_RESULT_USED,
            signal.ECG_RATE_FROM_COUNT,
        ],
    ),
    _study(
        program.ectopy_in_heart_failure,
        "measurement_id lvef potassium | ectopic_count beat_count ectopy",
        ("ectopy", "recurrent"),
        question="How often do patients with known heart failure have ventricular ectopy, and does it recur?",
        protocol=[
            "Take the ECGs in sinus or paced rhythm at which a code for heart failure was known. The cohort is each "
            "patient's first, and then each that comes at least 180 days after the patient's last one in the cohort. "
            "Give the recent LVEF at the ECG, and the potassium known at it, from the 7 days up to it. The ectopy is "
            "`free` if the signal has no ventricular ectopic beat. Otherwise it is `recurrent` if any earlier ECG of "
            "the patient in the cohort had one, and `first` if none had.",
            f"{ehr.ADMISSION} {context.known_code('heart_failure')}",
            f"{context.KNOWN_LABS} {context.SOUND_POTASSIUM}",
            context.RECENT_LVEF,
            f"{ecg.ECG_RHYTHM} {_BEATS}",
        ],
        steps=[
            f"{ehr.CODED_STEPS} {ehr.HEART_FAILURE_STEPS} {ehr.ADMISSION_STEPS}",
            f"{ecg.ECG_RHYTHM_STEPS} Walk through each patient's eligible ECGs in order.",
            f"{known.STUDY_LVEF_STEPS} {context.known_lab_steps('potassium')}",
            _BEATS_STEPS,
        ],
        sources="diagnoses_icd labevents echo_measurements",
        mistakes=[
            context.SPACED_FROM_ANY_EXAM,
            context.LATER_ECHO_USED,
            _LATER_ECTOPY_COUNTED,
            signal.ECG_EARLY_BEATS_AS_ECTOPIC,
        ],
    ),
    _study(
        program.rate_control,
        "hadm_id summary_hadm_id | signal_rate is_rapid longest_rr_ms has_pause treatment",
        ("treatment", "treated"),
        question="How often is atrial fibrillation too fast, or broken by pauses, with and without rate control?",
        protocol=[
            "Take the ECGs whose rhythm is fibrillation and not hedged, except those of an admission with no "
            "medication administration record. The cohort is each patient's first, and then each that comes at least "
            "7 days after the patient's last one in the cohort.",
            "An ECG of an admission has no summary. Its treatment is `treated` if the patient had a dose of metoprolol "
            "or amiodarone in the 24 hours up to it. For any other ECG, take the admission that ended last in the 730 "
            "days up to it, of those with a discharge summary, and read the summary with all addenda, whenever filed. "
            "The treatment is `treated` if metoprolol, carvedilol or amiodarone is a discharge medication, and "
            "`unknown` if there is no such admission. All the rest are `untreated`.",
            f"{known.ADMISSIONS} {known.GIVEN_DOSES} {ehr.DOSE_RECORD}",
            f"{discharge_notes.DISCHARGE_SUMMARY} {discharge_notes.DISCHARGE_MEDICATIONS}",
            f"{ecg.ECG_RHYTHM} {_BEATS} {signal.ECG_SIGNAL_RATE} {signal.ECG_LONGEST_RR}",
        ],
        steps=[
            f"{ecg.ECG_RHYTHM_STEPS} {known.ADMISSIONS_STEPS} {ehr.DOSE_RECORD_STEPS}",
            known.GIVEN_DOSES_STEPS,
            f"{discharge_notes.DISCHARGE_SUMMARY_STEPS} {discharge_notes.DISCHARGE_MEDICATIONS_STEPS}",
            f"{_BEATS_STEPS} {signal.ECG_SIGNAL_RATE_STEPS} {signal.ECG_LONGEST_RR_STEPS}",
        ],
        sources="emar prescriptions discharge",
        mistakes=[
            ecg.ECG_NOT_RULED_OUT_AS_CERTAIN.failing("cohort"),
            ehr_mistakes.NO_RECORD_AS_NO_DOSE,
            discharge_notes.DISCHARGE_BRANDS_MISSED.failing("time"),
            signal.ECG_RATE_FROM_MEDIAN,
        ],
        interprets_text=True,
    ),
    _study(
        program.wide_complexes,
        "measurement_id lvef low_since known_pacemaker | paced_count beat_count signal_rate conduction",
        ("conduction", "left"),
        question="In patients with a low ejection fraction, is a wide QRS complex due to pacing or to a block?",
        protocol=[
            "The cohort is every ECG with a machine QRS of 120 ms or more and a recent LVEF under 50. `low_since` is "
            "the time of the first echocardiogram in the unbroken series of LVEFs under 50 that leads up to that one, "
            "however far back it goes; an echocardiogram with no LVEF does not break it. Record whether a code for a "
            "pacemaker was known at the ECG. The conduction is `paced` if the signal is paced, else `left` or `right` "
            "for the machine's bundle branch block, else `other`.",
            context.RECENT_LVEF,
            f"{ehr.ADMISSION} {context.known_code('pacemaker')}",
            f"{ecg.ECG_INTERVALS} {ecg.ECG_BUNDLE_BRANCH_BLOCK}",
            f"{signal.ECG_SIGNAL} {signal.ECG_PACING} {signal.ECG_SIGNAL_RATE}",
        ],
        steps=[
            f"{known.STUDY_LVEF_STEPS} Start a new series after each LVEF of 50 or more.",
            f"{ecg.ECG_INTERVALS_STEPS} {ecg.ECG_BUNDLE_BRANCH_BLOCK_STEPS}",
            f"{ehr.CODED_STEPS} {ehr.ADMISSION_STEPS}",
            f"{signal.ECG_SIGNAL_STEPS} {signal.ECG_PACING_STEPS} {signal.ECG_SIGNAL_RATE_STEPS}",
        ],
        sources="diagnoses_icd echo_measurements",
        mistakes=[
            _RECOVERY_IGNORED,
            context.LATER_ECHO_USED.failing("cohort"),
            echo.VISUAL_LVEF_ONLY,
            ecg.ECG_ABBREVIATED_BLOCK_MISSED,
        ],
    ),
    _study(
        program.technical_faults,
        "injury_known | unusable_leads arms_reversed paced_count quality comparison_study_id",
        ("quality", "adequate"),
        question="After myocardial injury, which ECGs are technically faulty, and which earlier one can serve instead?",
        protocol=[
            "A patient's injury is known from the first time at which a troponin T of 0.05 ng/mL or more was "
            "available. The cohort is every ECG from that time on. Its quality is the first of these that holds: "
            "`reversed` for reversed arm electrodes, `lead_off` for an unusable lead, `warned` for a quality warning, "
            "and `adequate`. Its comparison ECG is the patient's latest in the cohort with a strictly earlier time "
            "that is adequate and whose signal is not paced, and is missing if there is none.",
            f"{ehr.LABS} {ehr.LAB_AVAILABLE}",
            ecg.ECG_QUALITY_WARNING,
            f"{_WAVES} {signal.ECG_ARM_REVERSAL}",
        ],
        steps=[
            context.known_lab_steps("troponin"),
            ecg.ECG_QUALITY_WARNING_STEPS,
            f"{_WAVES_STEPS} {signal.ECG_ARM_REVERSAL_STEPS}",
            "Label every ECG of the cohort first, and then look back for each one's comparison.",
        ],
        sources="labevents",
        mistakes=[
            ehr_mistakes.LABS_AVAILABLE_WHEN_DRAWN,
            signal.ECG_FLAT_LEAD_USED,
            signal.ECG_MISSING_SAMPLES_AS_ZERO,
            ecg.ECG_ANY_WARNING_COUNTED,
        ],
    ),
    _study(
        program.st_and_troponin,
        "hadm_id peak_troponin heparin_time | st_elevation_mv has_elevation st_depression_mv has_depression injury",
        ("injury", "acute"),
        question="Which presenting ECGs show ST deviation, and does the troponin series show acute injury?",
        protocol=[
            "Take each admission's first ECG. It is in the cohort if it was made at most 6 hours after arrival, is in "
            "sinus rhythm with no bundle branch block, and the admission has troponin T results drawn at two or more "
            "different times in the 24 hours from arrival. The peak is the highest of those results. The injury is "
            "`normal` if the peak is at most 0.01 ng/mL, else `acute` if the peak divided by the lowest of them is "
            "over 1.2, else `chronic`. Give the time of the admission's first dose of heparin, if that was in the 48 "
            "hours from arrival.",
            f"{known.ADMISSIONS} {ehr.LABS} {known.GIVEN_DOSES}",
            context.RHYTHM_AND_BLOCK,
            f"{_WAVES} {signal.ECG_ST_DEVIATION}",
        ],
        steps=[
            f"{known.ADMISSIONS_STEPS} Pick the first ECG before you apply the other criteria.",
            context.RHYTHM_AND_BLOCK_STEPS,
            f"{ehr.lab_steps('troponin')} {known.GIVEN_DOSES_STEPS}",
            f"{_WAVES_STEPS} {signal.ECG_ST_DEVIATION_STEPS}",
        ],
        sources="labevents emar prescriptions",
        mistakes=[
            ehr_mistakes.LAB_LIMITS_DROPPED.failing("cohort"),
            ehr_mistakes.LABS_JOINED_BY_HADM_ID.failing("cohort"),
            ehr_mistakes.LOCAL_PRODUCTS_COUNTED.failing("time"),
            signal.ECG_BASELINE_IGNORED,
        ],
    ),
    _study(
        program.variability_in_shock,
        "is_ventilated vasopressor_dose lactate | rr_sd_ms rmssd_ms has_low_variability circulation",
        ("circulation", "stable"),
        question="How much does the sinus rhythm of ICU patients vary from beat to beat, in and out of shock?",
        protocol=[
            "Take the ECGs made during an ICU stay whose rhythm is sinus and not hedged. The cohort is each stay's "
            "first, and then each that comes at least 6 hours after the stay's last one in the cohort. Give the "
            "ventilation and the vasopressor dose at the ECG, and the lactate known at it, from the 24 hours up to it. "
            "The circulation is `shock` if the dose is above 0 and the lactate above 2 mmol/L, `strained` if just one "
            "of these holds, and otherwise `stable`. A missing lactate is not above 2.",
            f"{ehr.ICU_STAY} {ehr.ADMISSION}",
            f"{context.VENTILATED} {ehr.VASOPRESSORS} {context.VASOPRESSOR_DOSE}",
            context.KNOWN_LABS,
            f"{ecg.ECG_RHYTHM} {_BEATS} {signal.ECG_RR_VARIABILITY}",
        ],
        steps=[
            f"{ehr.ICU_STAY_STEPS} {ecg.ECG_RHYTHM_STEPS} Walk through each stay's eligible ECGs in order.",
            f"{ehr.SUPPORT_STEPS} {ehr.VASOPRESSOR_STEPS}",
            context.known_lab_steps("lactate"),
            f"{_BEATS_STEPS} {signal.ECG_RR_VARIABILITY_STEPS}",
        ],
        sources="icustays procedureevents inputevents labevents",
        mistakes=[
            signal.ECG_ECTOPIC_INTERVALS_KEPT,
            ehr_icu_mistakes.RATE_UNITS_IGNORED,
            known.UNREPORTED_LABS_USED,
            ecg.ECG_FIRST_LINE_ONLY.failing("cohort"),
        ],
    ),
    _study(
        program.voltage_over_years,
        "baseline_study_id raised_visits sustained_from | cornell_mv baseline_cornell_mv cornell_change_mv has_risen "
        "pressure",
        ("pressure", "sustained"),
        question="Does the Cornell voltage of outpatients rise over years in which their blood pressure stays high?",
        protocol=[
            "Of a patient's ECGs that belong to no admission and have no paced rhythm or bundle branch block, the "
            "first is the baseline ECG. The last is in the cohort if it is at least 365 days later, and there are at "
            "least two visits from the date of the one to the date of the other. A visit is a date with a clinic blood "
            "pressure. It is raised if that date's mean systolic pressure is 140 or more, or its mean diastolic 90 or "
            "more. Over those visits, the pressure is `sustained` from the first raised visit that directly follows "
            "another raised one, else `intermittent` if any is raised, else `controlled`.",
            f"{known.ADMISSIONS} {ehr.CLINIC_VALUES}",
            context.RHYTHM_AND_BLOCK,
            f"{_WAVES} {signal.ECG_CORNELL}",
        ],
        steps=[
            f"{known.ADMISSIONS_STEPS} {context.RHYTHM_AND_BLOCK_STEPS}",
            f"{ehr.CLINIC_VALUES_STEPS} Average each pressure by date, and compare each visit with the one before.",
            f"{_WAVES_STEPS} {signal.ECG_CORNELL_STEPS}",
        ],
        sources="omr",
        mistakes=[
            _RAISED_VISITS_APART,
            ehr_mistakes.CLINIC_NAME_VARIANTS_MISSED.failing("time"),
            ehr_mistakes.ED_HOURS_LOST.failing("cohort"),
            signal.ECG_ONE_LEAD_ORDER,
        ],
    ),
]
