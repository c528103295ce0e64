"""The studies that profile which kinds of data an admission has, with one admission as the unit."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from ..definitions import (
    discharge_notes,
    ecg,
    ecg_signal,
    echo,
    ehr,
    ehr_icu_mistakes,
    ehr_mistakes,
    xray,
    xray_mistakes,
)
from ..definitions import known_by_then as known
from ..mistakes import Mistake
from ..outputs import Column, Outputs, Table, column, ids, timed
from ..programs import modality_coverage as program
from ..study import Study


def _counts(**meanings: str) -> list[Column]:
    return [timed(name, "integer", meaning) for name, meaning in meanings.items()]


def _numbers(**meanings: str) -> list[Column]:
    return [timed(name, "number", meaning) for name, meaning in meanings.items()]


def _study(
    select: Callable[[], Any],
    measures: Sequence[Column],
    *,
    question: str,
    protocol: Sequence[str],
    steps: Sequence[str],
    sources: str,
    mistakes: Sequence[Mistake],
    interprets_text: bool = False,
    by_phase: bool = False,
) -> Study:
    group = (timed("group", "text", "as the protocol names it"),)
    cohort = Table(
        file="cohort.csv",
        row="phase of an admission of the cohort" if by_phase else "admission of the cohort",
        keys=ids("hadm_id") + (group if by_phase else ()),
        columns=(*(() if by_phase else group), *measures),
    )
    summary = Table(
        file="summary.csv",
        row="measure of each group that has a row in cohort.csv",
        keys=(column("group", "text"), column("measure", "text", "a column of cohort.csv but hadm_id and group")),
        columns=(column("n", "integer", "rows with a value"), column("mean", "number"), column("median", "number")),
        rows_check="answer",
    )
    answer = (
        column("admissions", "integer", "in the cohort"),
        column("patients", "integer", "in the cohort"),
        column(f"mean_{measures[0].name}", "number", "over the rows of cohort.csv"),
    )
    return Study(
        question=question,
        protocol=[*protocol, f"{known.WINDOW_ENDS} A time from or to something that did not happen is missing."],
        steps=[*steps, "Keep the cohort's rows that have no data, with counts of 0, and summarise each group."],
        outputs=Outputs(tables=(cohort, summary), answer=answer),
        design=program.Design(select, tuple(measure.name for measure in measures)),
        sources=["admissions", *sources.split()],
        mistakes=mistakes,
        interprets_text=interprets_text,
    )


def _mistake(name: str, about: str, old: str, new: str) -> Mistake:
    return Mistake(name, about, "time", old, new)


_ZEROS_LOST = _mistake(
    "zero_counts_lost", "It leaves a count missing where it is 0.", "anchors[key], fill_value=0)", "anchors[key])"
)
_RESULTS_AS_DRAWS = _mistake(
    "results_counted_as_draws",
    "It counts two results from the same time as two draws.",
    '.drop_duplicates(["subject_id", "drawn"])',
    "",
)
_REPORT_AT_EXAM = "It takes a radiology report as known from the time of its exam."
_FIRST_DRAWN = _mistake(
    "first_drawn_as_first_reported",
    "It takes the first troponin that was drawn for the first that was reported.",
    '"hadm_id", "available", "labevent_id")',
    '"hadm_id", "drawn", "labevent_id")',
)
_EXPIRY_FROM_REPORT = _mistake(
    "expiry_from_report",
    "It counts a result's age from when it was reported, and not from when the test was done.",
    "closes=rows[done]",
    "closes=rows[known]",
)
_OVERLAPS_ADDED = _mistake(
    "overlaps_added",
    "It counts an hour twice if two results of one kind were current in it.",
    'merge_periods(spans[spans["start"] < spans["end"]], ["hadm_id"])',
    'spans.loc[spans["start"] < spans["end"], ["hadm_id", "start", "end"]]',
)
_COLOUR_CLIPS = Mistake(
    "colour_clips_counted", "It counts colour Doppler clips as plain ones.", "time", "mode == 'cine'", "mode != 'still'"
)
_HOME_UNTIL_ADMITTED = _mistake(
    "home_until_admitted",
    "It counts the next admission's hours in the ED as time at home.",
    '["arrival"].shift(-1)',
    '["admittime"].shift(-1)',
)
_DEATH_AT_MIDNIGHT = _mistake(
    "death_at_start_of_day", "It places a death at the start of its date.", '"dod") + ONE_DAY', '"dod")'
)
_RECOVERY_IGNORED = _mistake(
    "recovery_ignored",
    "It takes tests from just after a discharge as baselines.",
    'every["end"] + 14 * ONE_DAY',
    'every["end"]',
)
_SUMMARY_BY_DATE = _mistake(
    "summary_timed_by_date",
    "It times a discharge summary by the date of discharge, and not by when it was filed.",
    'read_discharge_summaries(), "storetime"',
    'read_discharge_summaries(), "charttime"',
)
_RUN_ACROSS_BREAKS = _mistake(
    "run_across_breaks",
    "It adds up all the days with no X-ray, whether or not they follow each other.",
    '["date"].diff() != ONE_DAY)',
    '["date"].diff().isna())',
)
_ECGS_REUSED = _mistake("ecgs_reused", "It uses one ECG in several sets.", "used_ecgs.add(ecg)", "pass")
_LABS_AND_REPORTS = f"{ehr.LABS} {ehr.LAB_AVAILABLE}"
_QUALITY = f"{ecg.ECG_RECORDS} {ecg.ECG_QUALITY_WARNING}"
_HEART_FAILURE_STEPS = f"{ehr.CODED_STEPS} {ehr.HEART_FAILURE_STEPS}"

STUDIES = [
    _study(
        program.phases_of_stay,
        [
            *_counts(ecgs="", xrays="chest X-ray studies of the image database", echos="of any type"),
            *_counts(other_exams="radiology reports that are not of a chest X-ray, by the time of the exam"),
            *_counts(potassium_draws="different times at which blood with a potassium result was drawn"),
            *_numbers(hours="spent in the phase, in all"),
        ],
        by_phase=True,
        question="In which phase of an unplanned admission is each kind of data collected?",
        protocol=[
            "Take the admissions that are neither elective nor observation stays. Each moment of one is in the first "
            "of these phases that applies: `icu`, during one of its ICU stays; `waiting`, strictly before formal "
            "admission; `after_icu`, once one of its ICU stays has ended; and `ward`. The group is the phase. An "
            "admission has a row for each phase in which it spent more than no time, with the events of that phase.",
            f"{known.ADMISSIONS} {ehr.ELECTIVE} {ehr.OBSERVATION} {ehr.ICU_STAY}",
            f"{ecg.ECG_RECORDS} {xray.XRAY_STUDY} {echo.ANY_ECHO}",
            f"{xray.XRAY_RADIOLOGY_NOTE} {ehr.LABS}",
        ],
        steps=[
            f"{known.ADMISSIONS_STEPS} {ehr.ELECTIVE_STEPS} {ehr.OBSERVATION_STEPS}",
            f"{ehr.ICU_STAY_STEPS} Cut each admission at admittime and at each stay's limits, and add up the parts.",
            f"{ecg.ECG_RECORDS_STEPS} {xray.XRAY_STUDY_STEPS} {echo.ANY_ECHO_STEPS}",
            f"{xray.XRAY_RADIOLOGY_NOTE_STEPS} {ehr.lab_steps('potassium')}",
        ],
        sources="icustays labevents ecg_records cxr_metadata echo_measurements radiology radiology_detail",
        mistakes=[
            ehr_mistakes.ED_HOURS_LOST.failing("cohort"),
            _RESULTS_AS_DRAWS,
            xray_mistakes.XRAY_CHEST_CT_AS_XRAY.failing("time"),
            xray_mistakes.XRAY_TIME_UNPADDED,
            ehr_mistakes.SAME_DAY_SURGERY_NOT_ELECTIVE,
        ],
    ),
    _study(
        program.work_up_at_first_diuretic,
        [
            *_counts(items_at_dose="items in hand at time zero"),
            *(
                timed(f"{item}_hours", "number", "from time zero until the item was in hand")
                for item in ("peptide", "potassium", "ecg", "report", "lvef")
            ),
            *_numbers(fourth_item_hours="from time zero until four of the five items were in hand"),
        ],
        question="How much of a heart failure work-up does the team have in hand when it first gives furosemide?",
        protocol=[
            "Take the admissions whose first dose of furosemide came at most 48 hours after arrival. That dose is time "
            "zero. The work-up has five items. Four need a test that belongs to the admission: an NT-proBNP result "
            "(peptide), a potassium result that is not haemolysed, an ECG with no quality warning, and the radiology "
            "report of a chest X-ray. The fifth is an LVEF from an echocardiogram done from 365 days before arrival to "
            "the end of the admission.",
            "An item is in hand from the first moment at which the team could have seen any test that supplies it. An "
            "ECG or an echocardiogram can be seen at once. Give the hours from time zero to that moment, which are "
            "negative if it came first, and missing if it had not come by the end of the admission. The group is "
            "`known` if a heart failure code of the patient was known at time zero, and otherwise `not_known`.",
            f"{known.ADMISSIONS} {known.GIVEN_DOSES} {known.BILLED} {ehr.DIAGNOSES['heart_failure']}",
            f"{_LABS_AND_REPORTS} {ehr.HEMOLYSIS} {_QUALITY}",
            f"{xray.XRAY_RADIOLOGY_NOTE} {known.STUDY_LVEF}",
        ],
        steps=[
            f"{known.ADMISSIONS_STEPS} {known.GIVEN_DOSES_STEPS}",
            f"{ehr.lab_steps('nt_probnp', 'potassium')} {ehr.LAB_AVAILABLE_STEPS} {ehr.HEMOLYSIS_STEPS}",
            f"{ecg.ECG_QUALITY_WARNING_STEPS} {xray.XRAY_RADIOLOGY_NOTE_STEPS}",
            known.STUDY_LVEF_STEPS,
            f"Take each item's earliest time of availability. {_HEART_FAILURE_STEPS}",
        ],
        sources="emar prescriptions labevents diagnoses_icd ecg_measurements radiology radiology_detail "
        "echo_measurements",
        mistakes=[
            _mistake("report_known_at_exam", _REPORT_AT_EXAM, '"charttime"), "storetime")', '"charttime"), "at")'),
            known.CODES_KNOWN_ON_ARRIVAL,
            ehr_mistakes.LAB_LIMITS_DROPPED.failing("time"),
            ehr_mistakes.BRAND_NAMES_MISSED.failing("cohort"),
            known.HEMOLYZED_POTASSIUM_KEPT,
        ],
    ),
    _study(
        program.troponin_rule_out,
        [
            *_counts(samples="in the series", samples_with_ecg="of those, with any good ECG within 2 hours"),
            *_numbers(
                result_hours="from arrival until the index result was available",
                ecg_hours="from arrival to the admission's first good ECG",
                xray_hours="from arrival to its first chest X-ray study that has a frontal image",
                echo_hours="from the alert to the first echocardiogram between the alert and the admission's end",
            ),
        ],
        question="How complete is the serial testing of patients whose troponin is measured on arrival?",
        protocol=[
            "Take the admissions that are not elective and have a troponin T result drawn at most 12 hours after "
            "arrival. Of those results, the index result is the one that was available first, and of several the one "
            "with the lowest labevent_id. By its value, the group is `negative` up to 0.01 ng/mL, `raised` from 0.1, "
            "and `detected` between.",
            "The series starts with the index result's draw. Its next sample is always the admission's first troponin "
            "result drawn at least 3 hours after the series' last sample, and the series ends if there is none within "
            "12 hours of that last sample. A good ECG has no quality warning, and can serve several samples, before or "
            "after it. The alert is the first moment at which any troponin of the admission, in the series or not, was "
            "known to be 0.1 or more.",
            f"{known.ADMISSIONS} {ehr.ELECTIVE} {_LABS_AND_REPORTS}",
            f"{_QUALITY} {xray.XRAY_STUDY} {xray.XRAY_FRONTAL_IMAGE} {echo.RESTING_ECHO}",
        ],
        steps=[
            f"{known.ADMISSIONS_STEPS} {ehr.ELECTIVE_STEPS}",
            f"{ehr.lab_steps('troponin')} {ehr.LAB_AVAILABLE_STEPS} Walk through each admission's draws in order.",
            f"{ecg.ECG_QUALITY_WARNING_STEPS} {xray.XRAY_STUDY_STEPS} {xray.XRAY_VIEW_STEPS}",
            echo.RESTING_ECHO_STEPS,
        ],
        sources="labevents ecg_measurements cxr_metadata echo_measurements",
        mistakes=[
            _FIRST_DRAWN,
            ehr_mistakes.LAB_LIMITS_DROPPED.failing("cohort"),
            ecg.ECG_ANY_WARNING_COUNTED.failing("time"),
            xray_mistakes.XRAY_CODED_VIEW_IGNORED.failing("time"),
            _ZEROS_LOST,
        ],
    ),
    _study(
        program.hours_with_current_data,
        [
            *_numbers(hours_with_three="hours in which at least three of the four kinds were current"),
            *_numbers(creatinine_share="", qt_share="", report_share="", lvef_share=""),
            *_counts(creatinine_periods="unbroken stretches, of more than no time, with a current creatinine"),
        ],
        question="For how much of a heart failure admission does the chart show current results of each kind?",
        protocol=[
            "Take the admissions of at least 48 hours for which heart failure is coded. A kind of result is current at "
            "a moment if a clinician could then see one, from any setting, whose test was recent enough: a creatinine "
            "at most 24 hours old, an ECG with a QT interval at most 48 hours old, the radiology report of a chest "
            "X-ray at most 72 hours old, and an LVEF at most 180 days old. An ECG or an echocardiogram can be seen at "
            "once. A kind's share is the part of the admission's duration, from 0 to 1, in which it was current. The "
            "group is `icu` if the admission has an ICU stay, and otherwise `no_icu`.",
            f"{ehr.ADMISSION} {ehr.CODED} {ehr.DIAGNOSES['heart_failure']} {_LABS_AND_REPORTS}",
            f"{ecg.ECG_RECORDS} {ecg.ECG_INTERVALS}",
            f"{xray.XRAY_RADIOLOGY_NOTE} {known.STUDY_LVEF}",
        ],
        steps=[
            f"{ehr.ADMISSION_STEPS} {_HEART_FAILURE_STEPS}",
            f"{ehr.lab_steps('creatinine')} {ehr.LAB_AVAILABLE_STEPS} {ecg.ECG_INTERVALS_STEPS}",
            f"{xray.XRAY_RADIOLOGY_NOTE_STEPS} {known.STUDY_LVEF_STEPS}",
            "Give each result a period, from when it was available until its test grew too old. Join by subject_id, "
            "cut to the admission, merge each kind's periods, and sweep through their starts and ends.",
        ],
        sources="diagnoses_icd icustays labevents ecg_measurements radiology radiology_detail echo_measurements",
        mistakes=[
            _EXPIRY_FROM_REPORT,
            _OVERLAPS_ADDED,
            ehr_mistakes.LABS_AVAILABLE_WHEN_DRAWN,
            ehr_mistakes.HYPERTENSIVE_HEART_FAILURE_MISSED.failing("cohort"),
            ehr_mistakes.URINE_CREATININE_COUNTED,
        ],
    ),
    _study(
        program.usable_signals,
        [
            *_counts(usable_kinds="how many of clips, ECGs and X-rays have at least one that is usable"),
            *_counts(plain_clips="", usable_clips="", ecgs="", usable_ecgs="", xrays="studies", usable_xrays=""),
        ],
        question="How many admissions could supply a usable clip, waveform and film to a multimodal data set?",
        protocol=[
            "Take the admissions for which the patient has an imaged echocardiogram from 180 days before arrival to "
            "the end of the admission. Use the latest, and of two at the same time that with the higher study_id. The "
            "group is `earlier_echo` if it came strictly before arrival, and otherwise `inpatient_echo`. Its plain "
            "clips are its moving two-dimensional clips without colour Doppler. One is usable if the scanner labels it "
            "as the apical four-chamber view.",
            "Count the ECGs and chest X-ray studies that belong to the admission. An ECG is usable if its record is "
            "not paced and has no unusable lead. A study is usable if it has a frontal image, and if, both for edema "
            "and for pleural effusion, CheXpert and NegBio gave it the same label, which is not uncertain.",
            f"{known.ADMISSIONS} {echo.IMAGED_ECHO}",
            f"{ecg.ECG_RECORDS} {ecg_signal.ECG_SIGNAL} {ecg_signal.ECG_PACING}",
            f"{xray.XRAY_STUDY} {xray.XRAY_FRONTAL_IMAGE} {xray.XRAY_LABEL}",
        ],
        steps=[
            f"{known.ADMISSIONS_STEPS} {echo.IMAGED_ECHO_STEPS}",
            echo.CLIP_STEPS,
            f"{ecg.ECG_RECORDS_STEPS} {ecg_signal.ECG_SIGNAL_STEPS} {ecg_signal.ECG_PACING_STEPS}",
            f"{xray.XRAY_STUDY_STEPS} {xray.XRAY_VIEW_STEPS} {xray.XRAY_LABEL_STEPS}",
        ],
        sources="echo_studies echo_records echo_clips ecg_records ecg_waveforms cxr_metadata cxr_chexpert cxr_negbio",
        mistakes=[
            _COLOUR_CLIPS,
            echo.ONE_VIEW_LABEL.failing("time"),
            echo.TINTED_CLIPS_DROPPED.failing("time"),
            xray_mistakes.XRAY_UNCERTAIN_AS_PRESENT.failing("time"),
            _ZEROS_LOST.failing("answer"),
        ],
    ),
    _study(
        program.handover_after_discharge,
        [
            *_counts(facts_stated="how many of the next three columns have a value"),
            *_numbers(quoted_lvef="", weight_kg="the discharge weight", nyha_class=""),
            *_numbers(echo_lvef="that of the patient's latest echocardiogram with one, in the 365 days up to the end"),
            *_counts(pending_results="pending results of creatinine, potassium or haemoglobin"),
        ],
        interprets_text=True,
        question="What can a clinician learn from the discharge summary at an early visit after heart failure?",
        protocol=[
            "Take the admissions for which heart failure is coded and that are not hospital deaths. A visit is planned "
            "for 96 hours after the end of each. Leave one out if the patient arrived for another admission strictly "
            "after its end and by the visit. Report the quoted LVEF, the discharge weight and the NYHA class as a "
            "clinician would have found them in the admission's summary at the visit. The group is `filed` if the "
            "summary could be read by then, `late` if it could be read only later, and `never` if there is none. A "
            "result is pending if it belongs to the admission and was not yet available at its end.",
            f"{known.ADMISSIONS} {ehr.HOSPITAL_DEATH} {ehr.CODED} {ehr.DIAGNOSES['heart_failure']}",
            f"{discharge_notes.DISCHARGE_SUMMARY} {known.NOTES_FILED} {discharge_notes.NOTED_LVEF} "
            f"{discharge_notes.DISCHARGE_WEIGHT} {discharge_notes.NYHA_CLASS}",
            f"{known.STUDY_LVEF} {echo.ECHO_TIES}",
            _LABS_AND_REPORTS,
        ],
        steps=[
            f"{known.ADMISSIONS_STEPS} {ehr.HOSPITAL_DEATH_STEPS} {_HEART_FAILURE_STEPS}",
            f"{discharge_notes.DISCHARGE_SUMMARY_STEPS} Keep only the notes whose storetime is by the visit.",
            f"{discharge_notes.NOTED_LVEF_STEPS} {discharge_notes.DISCHARGE_WEIGHT_STEPS} "
            f"{discharge_notes.NYHA_CLASS_STEPS}",
            known.STUDY_LVEF_STEPS,
            f"{ehr.lab_steps('creatinine', 'potassium', 'hemoglobin')} {ehr.LAB_AVAILABLE_STEPS}",
        ],
        sources="diagnoses_icd discharge echo_measurements labevents",
        mistakes=[
            known.LATER_SUMMARY_ADDENDA_READ,
            known.SUMMARY_KNOWN_ON_ITS_DATE,
            discharge_notes.NYHA_ON_ADMISSION_TAKEN,
            discharge_notes.DISCHARGE_POUNDS_AS_KILOGRAMS,
            ehr_mistakes.ICD9_MISSED.failing("cohort"),
        ],
    ),
    _study(
        program.tests_after_going_home,
        [
            *_numbers(days_at_home="the length of the time at home"),
            *_counts(ecgs="", xrays="chest X-ray studies", lvef_echos="echocardiograms with an LVEF"),
            *_counts(creatinine_draws="different times at which blood with a creatinine result was drawn"),
            *_numbers(first_test_days="from the end of the admission to the first test of those four kinds"),
            *_counts(clinic_days="dates with a clinic weight or systolic pressure"),
        ],
        question="Which tests do patients have in the time that they spend at home after a discharge?",
        protocol=[
            "Take the admissions that are not hospital deaths and whose recorded destination is home, with or without "
            "home health care. The time at home starts at the end of the admission, and stops at the earliest of: "
            "arrival for the patient's next admission (group `readmitted`), the midnight that ends the date of death "
            "(`died`), and 90 days (`completed`). If two coincide, the first in this list is the group. Leave out an "
            "admission with no time at home. Count the tests that were done strictly within it. A clinic date counts "
            "only if that whole calendar day lies within it.",
            f"{ehr.ADMISSION} {ehr.HOSPITAL_DEATH} {ehr.LABS} {ehr.CLINIC_VALUES}",
            f"{ecg.ECG_RECORDS} {xray.XRAY_STUDY} {known.STUDY_LVEF}",
        ],
        steps=[
            f"{ehr.ADMISSION_STEPS} {ehr.HOSPITAL_DEATH_STEPS} Find each one's next arrival, and patients.dod, before "
            "you keep those whose discharge_location is HOME or HOME HEALTH CARE.",
            f"{ecg.ECG_RECORDS_STEPS} {xray.XRAY_STUDY_STEPS}",
            known.STUDY_LVEF_STEPS,
            f"{ehr.lab_steps('creatinine')} {ehr.CLINIC_VALUES_STEPS}",
        ],
        sources="patients labevents omr ecg_records cxr_metadata echo_measurements",
        mistakes=[
            _HOME_UNTIL_ADMITTED,
            _DEATH_AT_MIDNIGHT,
            echo.VISUAL_LVEF_ONLY,
            _ZEROS_LOST.failing("answer"),
        ],
    ),
    _study(
        program.baselines_on_arrival,
        [
            *_counts(baselines="how many of the five kinds the admission has"),
            *_numbers(creatinine_days="", ecg_days="", xray_days="", lvef_days="", weight_days=""),
            *_numbers(summary_days="from when the most recently filed summary was filed to arrival"),
        ],
        question="Which baselines from stable health are on file when a patient arrives, and how old are they?",
        protocol=[
            "Take the admissions that are elective (group `elective`), and the others that have an ICU stay "
            "(`unplanned_icu`). A baseline is a test from 730 to 7 days before arrival, done while the patient was "
            "neither in an admission nor within 14 days after the end of one. There are five kinds: a creatinine "
            "result, an ECG whose rhythm is sinus and not hedged, a chest X-ray study with a PA image, an "
            "echocardiogram with an LVEF, and a clinic weight, which is taken as made at noon. For each kind, give the "
            "days from its latest baseline to arrival. Also find the patient's discharge summaries that were filed in "
            "the 730 days up to arrival. An addendum is not a summary.",
            f"{ehr.ADMISSION} {ehr.ELECTIVE} {ehr.LABS} {ehr.CLINIC_VALUES}",
            f"{ecg.ECG_RECORDS} {ecg.ECG_RHYTHM}",
            f"{xray.XRAY_STUDY} {xray.XRAY_PA_IMAGE} {known.STUDY_LVEF}",
        ],
        steps=[
            f"{ehr.ADMISSION_STEPS} {ehr.ELECTIVE_STEPS}",
            f"{ehr.lab_steps('creatinine')} {ehr.CLINIC_VALUES_STEPS}",
            f"{ecg.ECG_RHYTHM_STEPS} {xray.XRAY_STUDY_STEPS} {xray.XRAY_VIEW_STEPS}",
            known.STUDY_LVEF_STEPS,
            "Drop the tests in or just after any admission, in the cohort or not, and take the latest in the window. "
            "Summaries are the rows of discharge.csv.gz with note_type DS, and storetime is when each was filed.",
        ],
        sources="icustays labevents omr ecg_measurements cxr_metadata echo_measurements discharge",
        mistakes=[
            _RECOVERY_IGNORED,
            _SUMMARY_BY_DATE,
            discharge_notes.DISCHARGE_ADDENDA_COUNTED.failing("time"),
            ehr_mistakes.CLINIC_NAME_VARIANTS_MISSED,
            ehr_mistakes.SAME_DAY_SURGERY_NOT_ELECTIVE,
        ],
    ),
    _study(
        program.days_on_a_ventilator,
        [
            *_counts(ventilated_days="", xray_days="of those, with a chest X-ray study"),
            *_counts(tube_days="with a study whose report, in the X-ray data set, has a reported tube distance"),
            *_counts(lactate_days="with a lactate result", ecg_days="with an ECG"),
            *_counts(longest_run="most consecutive dates that are all ventilated days with no study; 0 if none is"),
        ],
        interprets_text=True,
        question="On how many of their days on a ventilator do patients have a film, a tube position and other tests?",
        protocol=[
            "A ventilated day of an admission is a calendar date on which the episodes of invasive ventilation of its "
            "ICU stays cover at least 6 hours in all. Take the admissions that have one. A test counts for a "
            "ventilated day if the patient had it at any time on that date. The group is `vasopressor` if one was "
            "recorded for any of the admission's ICU stays, and otherwise `no_vasopressor`.",
            f"{ehr.INVASIVE_VENTILATION} {ehr.VASOPRESSORS} {ehr.LABS}",
            f"{xray.XRAY_STUDY} {xray.XRAY_REPORTED_TUBE} {ecg.ECG_RECORDS}",
        ],
        steps=[
            f"{ehr.SUPPORT_STEPS} Merge them into episodes, cut those at each midnight, and add up each date.",
            f"{xray.XRAY_STUDY_STEPS} A study's report is s<study_id>.txt, in the patient's folder under "
            f"mimic-cxr-jpg/files. {xray.XRAY_REPORTED_TUBE_STEPS}",
            f"{ehr.lab_steps('lactate')} {ecg.ECG_RECORDS_STEPS}",
            ehr.VASOPRESSOR_STEPS,
        ],
        sources="icustays procedureevents inputevents labevents cxr_metadata cxr_reports ecg_records",
        mistakes=[
            _RUN_ACROSS_BREAKS,
            ehr_icu_mistakes.NONINVASIVE_COUNTED,
            ehr_icu_mistakes.PUSHES_AS_INFUSIONS,
            xray_mistakes.XRAY_CATHETER_AS_TUBE,
        ],
    ),
    _study(
        program.complete_sets,
        [
            *_counts(sets="", xrays="studies with a frontal image"),
            *_counts(sets_with_lvef="sets with an LVEF of the patient from 30 days before their study to 7 days after"),
            *_numbers(last_set_hours="from arrival to the study of the last set"),
        ],
        question="How many independent sets of a film, an ECG and a potassium does each admission yield?",
        protocol=[
            "Take the admissions that have a chest X-ray study with a frontal image. Go through each one's such "
            "studies in order. A study forms a set with the nearest free ECG within 48 hours of it and the nearest "
            "free potassium result within 6 hours of it, before or after, if it has both. They must belong to its "
            "admission. The ECG must have a QT interval and a rhythm that is not paced, and the result must not be "
            "haemolysed. Of two as near, take the earlier. An ECG or a result is free until it is in a set. Group by "
            "age at arrival: `under_70` and `70_plus`.",
            f"{known.ADMISSIONS} {ehr.AGE} {xray.XRAY_STUDY} {xray.XRAY_FRONTAL_IMAGE}",
            f"{ecg.ECG_RECORDS} {ecg.ECG_INTERVALS} {ecg.ECG_RHYTHM}",
            f"{ehr.LABS} {ehr.LAB_TIES} {ehr.HEMOLYSIS} {known.STUDY_LVEF}",
        ],
        steps=[
            f"{known.ADMISSIONS_STEPS} {ehr.AGE_STEPS} {xray.XRAY_STUDY_STEPS} {xray.XRAY_VIEW_STEPS}",
            f"{ecg.ECG_INTERVALS_STEPS} {ecg.ECG_RHYTHM_STEPS}",
            f"{ehr.lab_steps('potassium')} {ehr.HEMOLYSIS_STEPS}",
            f"Walk through the studies, and use up an ECG and a result only as a pair. {known.STUDY_LVEF_STEPS}",
        ],
        sources="patients labevents cxr_metadata ecg_measurements echo_measurements",
        mistakes=[
            _ECGS_REUSED,
            ehr_mistakes.ONE_LAB_ITEM_ONLY.failing("time"),
            xray_mistakes.XRAY_CODED_VIEW_IGNORED,
            ehr_mistakes.ANCHOR_AGE_AS_AGE,
        ],
    ),
]
