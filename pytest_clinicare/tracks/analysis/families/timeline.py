"""The studies that put a patient's events from several sources on one timeline."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from ..definitions import discharge_notes, ecg, ecg_signal, echo, ehr, ehr_mistakes, xray, xray_mistakes
from ..definitions import known_by_then as known
from ..mistakes import Mistake
from ..outputs import Check, Column, Outputs, Table, column, ids, timed
from ..programs import timeline as program
from ..study import Study

_ORDER = (
    "A patient's events are ordered by time, then alphabetically by source, then by source_id, with numbers compared "
    f"as numbers and other ids as text. 'First', 'last' and 'latest' go by that order. {known.WINDOW_ENDS}"
)
_TESTS = "`ecg` (study_id), `xray` (a chest X-ray study; study_id) and `echo` (measurement_id)"
_ALL_TESTS = f"{ecg.ECG_RECORDS} {xray.XRAY_STUDY} {echo.ANY_ECHO}"
_ALL_TESTS_STEPS = f"{ecg.ECG_RECORDS_STEPS} {xray.XRAY_STUDY_STEPS} {echo.ANY_ECHO_STEPS}"
_CLINIC = "`clinic` (a date with a clinic weight or systolic pressure; its id is that date, as YYYY-MM-DD)"
_THREE_DRUGS = "`dose` (of furosemide, heparin or vancomycin; emar_id)"
_KNOWN_LABS = f"{ehr.LABS} {ehr.LAB_AVAILABLE}"


def _study(
    build: Callable[[], Any],
    patients: Sequence[Column],
    events: Sequence[Column] = (),
    *,
    question: str,
    protocol: Sequence[str],
    steps: Sequence[str],
    sources: str,
    mistakes: Sequence[Mistake],
    interprets_text: bool = False,
) -> Study:
    source_id = column("source_id", "text", "the id that the protocol names, with no decimal point")
    position = timed("position", "integer", "in the order of the patient's rows of this table, from 1")
    return Study(
        question=question,
        protocol=[*protocol, _ORDER],
        steps=[*steps, "Stack the sources as patient, source, id and time, and sort them. Number the final rows."],
        outputs=Outputs(
            tables=(
                Table(file="cohort.csv", row="patient of the cohort", keys=ids("subject_id"), columns=tuple(patients)),
                Table(
                    file="pairs.csv",
                    row="event on the timeline of a patient of the cohort",
                    keys=(*ids("subject_id"), column("source", "text", "as the protocol names it"), source_id),
                    columns=(timed("time", "time"), position, *events),
                    rows_check="time",
                ),
            ),
            answer=(
                column("patients", "integer", "in the cohort"),
                column("events", "integer", "rows of pairs.csv"),
                column(f"mean_{patients[0].name}", "number", "over cohort.csv"),
            ),
        ),
        design=program.Design(build, tuple(each.name for each in patients), tuple(each.name for each in events)),
        sources=["admissions", *sources.split()],
        mistakes=mistakes,
        interprets_text=interprets_text,
    )


def _mistake(name: str, about: str, old: str, new: str, check: Check = "time") -> Mistake:
    return Mistake(name, about, check, old, new)


_DATES_AT_MIDNIGHT = _mistake(
    "dates_at_midnight",
    "It places what has only a date at the start of that day.",
    "pd.Timedelta(hours=23, minutes=59, seconds=59)",
    "pd.Timedelta(0)",
)
_REPORT_AT_EXAM = _mistake(
    "report_known_at_exam",
    "It takes a radiology report as known from the time of its exam.",
    'known="storetime"',
    'known="charttime"',
)
_FIRST_EVIDENCE_ONLY = _mistake(
    "confirmed_by_first_evidence",
    "It looks for confirmation only among each source's first evidence.",
    "rows_in_window(evidence, evidence,",
    "rows_in_window(events, events,",
)
_PREVALENT_KEPT = _mistake(
    "prevalent_cases_kept",
    "It keeps patients whose fibrillation was already coded or treated.",
    'patients[~(per_patient(patients, history, "time", "min") <= patients["onset"])]',
    "patients.copy()",
    "cohort",
)
_RECURRENCE_WITHOUT_SINUS = _mistake(
    "recurrence_without_sinus",
    "It counts fibrillation that never stopped as a recurrence.",
    '(later["time"] > converted)',
    'later["time"].notna()',
)
_TEST_SHORTENS_EPISODE = _mistake(
    "test_shortens_episode",
    "It closes an episode by its latest event alone, though an admission kept it open for longer.",
    "max(open_until, event.reach)",
    "event.reach",
)
_GAP_FROM_PREVIOUS_ROW = _mistake(
    "gap_from_previous_row",
    "It measures a lapse from the contact that started last, which can lie within an admission.",
    '.groupby(contacts["subject_id"]).cummax()',
    "",
)
_ATTEMPTS_OVERLAP = _mistake(
    "attempts_overlap",
    "It starts an attempt at every film, even while another is under way.",
    " or film.time <= busy_until",
    "",
)
_DEATH_BY_DATE = _mistake(
    "hospital_death_by_date",
    "It times a hospital death by its date alone.",
    'patients["death"].fillna(patients["death_date"] + LAST_SECOND)',
    'patients["death_date"] + LAST_SECOND',
)
_CODE_AT_ARRIVAL = _mistake(
    "code_timed_by_arrival",
    "It places an admission's billed diagnoses at its start.",
    '"hadm_id", "end", shows=',
    '"hadm_id", "arrival", shows=',
)

STUDIES = [
    _study(
        program.around_first_emergency,
        [timed("sources", "integer", "different ones on the timeline"), timed("hadm_id", "integer", "of the index")],
        [
            timed("hadm_id", "integer", "of the admission to which the event belongs by its time, if any"),
            timed("hours_since_other", "number", "since the nearest row before it that has another source, if any"),
        ],
        question="What is the order of everything on record around an older patient's first unplanned admission?",
        protocol=[
            "A patient's index admission is the first that is not elective. Take the patients who were 65 or older at "
            "its arrival, and for whom it is not a hospital death. The timeline runs from 90 days before its arrival "
            "to 90 days after its end. Its sources, with their ids, are `arrival` and `departure` (the start and the "
            f"end of any admission; hadm_id), {_TESTS}, `summary` (a discharge summary, but not an addendum, by the "
            f"day that it is dated and not when it was filed; note_id) and {_CLINIC}. What is recorded only to the day "
            "is placed at 23:59:59 of that day.",
            f"{known.ADMISSIONS} {ehr.ELECTIVE} {ehr.HOSPITAL_DEATH} {ehr.AGE}",
            f"{_ALL_TESTS} {ehr.CLINIC_VALUES}",
        ],
        steps=[
            f"{known.ADMISSIONS_STEPS} {ehr.ELECTIVE_STEPS} {ehr.HOSPITAL_DEATH_STEPS} {ehr.AGE_STEPS}",
            _ALL_TESTS_STEPS,
            f"In discharge.csv.gz, summaries have note_type DS, and charttime is a date. {ehr.CLINIC_VALUES_STEPS}",
        ],
        sources="patients omr discharge ecg_records cxr_metadata echo_measurements",
        mistakes=[
            _DATES_AT_MIDNIGHT,
            xray_mistakes.XRAY_TIME_OF_LAST_IMAGE,
            ehr_mistakes.ED_TIME_AS_ARRIVAL,
            ehr_mistakes.ADMISSIONS_ORDERED_BY_ID,
            ehr_mistakes.UNTIMED_DEATHS_MISSED.failing("cohort"),
        ],
    ),
    _study(
        program.done_against_known,
        [timed("doses_with_pending", "integer", "doses with a pending event"), timed("stay_id", "integer")],
        [
            timed("known", "time", "when it became known"),
            timed("known_position", "integer", "its position if that time is used for the order"),
            timed("pending", "integer", "events that were pending at its time"),
        ],
        question="Early in critical illness, in which order were things done, and in which did they become known?",
        protocol=[
            "Take each patient's first ICU stay. The timeline has what was done from the arrival of its admission "
            "until 24 hours after the stay's start, or until the stay's end if that is earlier. Its sources, with "
            "their ids, are `lab` (a result of lactate, NT-proBNP or troponin T; labevent_id), `report` (a radiology "
            f"report of any exam; note_id), `ecg` (study_id), `echo` (measurement_id) and {_THREE_DRUGS}. An event's "
            "time is when it was done. An ECG or a dose is known at once, and an echocardiogram after 4 hours. An "
            "event of the timeline is pending at a moment if it was done strictly before it, and became known strictly "
            "after it.",
            f"{ehr.ADMISSION} {ehr.ICU_STAY} {known.GIVEN_DOSES}",
            f"{_KNOWN_LABS} {xray.XRAY_RADIOLOGY_NOTE} {ecg.ECG_RECORDS} {echo.RESTING_ECHO}",
        ],
        steps=[
            f"{ehr.ADMISSION_STEPS} {ehr.ICU_STAY_STEPS}",
            f"{ehr.lab_steps('lactate', 'nt_probnp', 'troponin')} {ehr.LAB_AVAILABLE_STEPS}",
            known.GIVEN_DOSES_STEPS,
            f"{xray.XRAY_RADIOLOGY_NOTE_STEPS} {ecg.ECG_RECORDS_STEPS} {echo.RESTING_ECHO_STEPS}",
        ],
        sources="icustays labevents emar prescriptions radiology radiology_detail ecg_records echo_measurements",
        mistakes=[
            _REPORT_AT_EXAM,
            ehr_mistakes.UNSTAMPED_LABS_DROPPED,
            ehr_mistakes.STAYS_ORDERED_BY_ID.failing("time"),
            xray_mistakes.XRAY_ADDENDA_AS_REPORTS.failing("time"),
            ehr_mistakes.LOCAL_PRODUCTS_COUNTED.failing("time"),
        ],
    ),
    _study(
        program.evidence_of_heart_failure,
        [timed("sources", "integer", "with evidence"), timed("confirmed", "time", "missing if it never was")],
        interprets_text=True,
        question="Which source is the first to show evidence of heart failure, and when do three agree?",
        protocol=[
            "Six sources give evidence, each timed by when it became known: `code` (heart failure is coded; hadm_id), "
            "`lab` (NT-proBNP of 1,800 or more; labevent_id), `echo` (LVEF under 40; measurement_id), `xray` (CheXpert "
            "has both edema and cardiomegaly present; study_id), `ecg` (left bundle branch block; study_id) and "
            "`summary` (note_id). Echocardiograms, X-rays and ECGs are known at once. If a summary as finally amended "
            "affirms heart failure, each of its notes, original or addendum, that itself does so is evidence.",
            "Take the patients with any evidence. The timeline has each source's first. Heart failure is confirmed at "
            "the first moment at which evidence, first or not, from three different sources lies in the 30 days up to "
            "that moment.",
            f"{ehr.ADMISSION} {known.BILLED} {ehr.DIAGNOSES['heart_failure']} {_KNOWN_LABS}",
            f"{discharge_notes.DISCHARGE_SUMMARY} {known.NOTES_FILED} {discharge_notes.NOTED_HEART_FAILURE}",
            f"{known.STUDY_LVEF} {xray.XRAY_STUDY} {xray.XRAY_LABEL} {ecg.ECG_RECORDS} {ecg.ECG_BUNDLE_BRANCH_BLOCK}",
        ],
        steps=[
            f"{ehr.ADMISSION_STEPS} {ehr.CODED_STEPS} {ehr.HEART_FAILURE_STEPS}",
            f"{ehr.lab_steps('nt_probnp')} {ehr.LAB_AVAILABLE_STEPS}",
            f"{discharge_notes.DISCHARGE_SUMMARY_STEPS} {discharge_notes.NOTED_HEART_FAILURE_STEPS}",
            known.STUDY_LVEF_STEPS,
            f"{xray.XRAY_STUDY_STEPS} {xray.XRAY_LABEL_STEPS} {ecg.ECG_BUNDLE_BRANCH_BLOCK_STEPS}",
        ],
        sources="diagnoses_icd labevents discharge echo_measurements cxr_metadata cxr_chexpert ecg_measurements",
        mistakes=[
            _FIRST_EVIDENCE_ONLY,
            known.CODES_KNOWN_ON_ARRIVAL,
            discharge_notes.NOTED_HEART_FAILURE_NEGATION_MISSED.failing("cohort"),
            ehr_mistakes.LAB_LIMITS_DROPPED.failing("time"),
            ecg.ECG_ABBREVIATED_BLOCK_MISSED.failing("time"),
        ],
    ),
    _study(
        program.after_new_fibrillation,
        [timed("days_to_anticoagulant", "number", "from the onset to the earlier of `dose` and `summary`, if any")],
        interprets_text=True,
        question="How soon do anticoagulation, an echocardiogram and sinus rhythm follow new atrial fibrillation?",
        protocol=[
            "Hedged rhythms do not count. A patient's `onset` (study_id) is the first ECG in fibrillation. Three "
            "sources show that it is recognised: `code` (it is coded, timed by when that is known; hadm_id), `dose` "
            "(of apixaban or warfarin; emar_id) and `summary` (either is a discharge medication, timed by the end of "
            "the admission; the summary's note_id). Take the patients who have an onset, and none of these by then.",
            "The timeline has the onset, and the first event of each other source strictly after it and within 365 "
            "days. Those sources are the three above, `echo` (with a left atrial dimension; measurement_id), `sinus` "
            "(an ECG in that rhythm; study_id) and `recurrence` (an ECG in fibrillation strictly later than the "
            "timeline's `sinus`; study_id).",
            f"{ecg.ECG_RECORDS} {ecg.ECG_RHYTHM}",
            f"{ehr.ADMISSION} {known.BILLED} {ehr.DIAGNOSES['atrial_fibrillation']} {known.GIVEN_DOSES}",
            f"{discharge_notes.DISCHARGE_SUMMARY} {discharge_notes.DISCHARGE_MEDICATIONS}",
            f"{echo.RESTING_ECHO} {echo.ECHO_VALUES} {echo.LEFT_ATRIUM}",
        ],
        steps=[
            ecg.ECG_RHYTHM_STEPS,
            f"{ehr.ADMISSION_STEPS} {ehr.CODED_STEPS} {ehr.ATRIAL_FIBRILLATION_STEPS} {known.GIVEN_DOSES_STEPS}",
            f"{discharge_notes.DISCHARGE_SUMMARY_STEPS} {discharge_notes.DISCHARGE_MEDICATIONS_STEPS}",
            f"{echo.RESTING_ECHO_STEPS} {echo.ECHO_VALUES_STEPS} {echo.LEFT_ATRIUM_STEPS}",
        ],
        sources="diagnoses_icd emar prescriptions discharge ecg_measurements echo_measurements",
        mistakes=[
            _PREVALENT_KEPT,
            _RECURRENCE_WITHOUT_SINUS,
            known.CODES_KNOWN_ON_ARRIVAL.failing("cohort"),
            ecg.ECG_ANY_DOUBT_HEDGES.failing("cohort"),
            discharge_notes.DISCHARGE_BRANDS_MISSED.failing("time"),
        ],
    ),
    _study(
        program.episodes_of_care,
        [timed("episodes", "integer"), timed("full_episodes", "integer", "with events of four or more sources")],
        [timed("episode", "integer", "its number within the patient, from 1; missing for an event in none")],
        question="How do the admissions and tests of patients who return to hospital group into episodes of care?",
        protocol=[
            "Take the patients with two or more admissions. The timeline has every event of these sources: "
            f"`admission` (at arrival; hadm_id), `lab` (an NT-proBNP result; labevent_id), {_TESTS}. Only "
            "echocardiograms with an LVEF count.",
            "Go through the events in order. One that comes while an episode is open joins it. Otherwise an admission "
            "opens a new episode, and a test is in none. An episode stays open until 30 days have passed since the end "
            "of each admission in it, and 14 days since each test in it. An event at that very moment still joins.",
            f"{ehr.ADMISSION} {ehr.LABS}",
            f"{ecg.ECG_RECORDS} {xray.XRAY_STUDY} {known.STUDY_LVEF}",
        ],
        steps=[
            f"{ehr.ADMISSION_STEPS} {ehr.lab_steps('nt_probnp')}",
            f"{ecg.ECG_RECORDS_STEPS} {xray.XRAY_STUDY_STEPS}",
            known.STUDY_LVEF_STEPS,
            "Walk through each patient's events, keeping the latest time until which the episode is open.",
        ],
        sources="labevents ecg_records cxr_metadata echo_measurements",
        mistakes=[
            _TEST_SHORTENS_EPISODE,
            ehr_mistakes.ED_HOURS_LOST,
            echo.OTHER_ECHO_TYPES_KEPT.failing("time"),
            echo.ECHO_TEXT_VALUES_DROPPED.failing("time"),
            ehr_mistakes.LAB_LIMITS_DROPPED.failing("time"),
        ],
    ),
    _study(
        program.chart_at_second_arrival,
        [timed("sources", "integer", "rows on the timeline"), timed("snapshot", "time")],
        [timed("value", "number", "of `lab` and `echo`"), timed("finding", "text", "of `report` and `summary`")],
        interprets_text=True,
        question="What did the chart show four hours after a returning patient arrived?",
        protocol=[
            "Take each patient's first admission that is not elective and follows another admission. The snapshot is 4 "
            "hours after its arrival. Leave the patient out if it had ended by then. For each source, the timeline has "
            "the latest event of the 365 days up to the snapshot that a clinician could then see, as it then read.",
            "`lab` is a creatinine (labevent_id). `echo` is an LVEF (measurement_id), which can be seen 24 hours after "
            "its study. `report` is a chest X-ray's radiology report (note_id), timed by the exam, with the status of "
            "effusion. `summary` is a discharge summary that gives a code status (the summary's note_id), timed by the "
            "end of its admission, with that status.",
            f"{ehr.ADMISSION} {ehr.ELECTIVE} {_KNOWN_LABS} {ehr.LAB_TIES} That rule comes before the order below.",
            known.STUDY_LVEF,
            f"{xray.XRAY_RADIOLOGY_NOTE} {xray.XRAY_REPORT_FINDING}",
            f"{discharge_notes.DISCHARGE_SUMMARY} {known.NOTES_FILED} {discharge_notes.CODE_STATUS}",
        ],
        steps=[
            f"{ehr.ADMISSION_STEPS} {ehr.ELECTIVE_STEPS} {ehr.lab_steps('creatinine')} {ehr.LAB_AVAILABLE_STEPS}",
            known.STUDY_LVEF_STEPS,
            f"{xray.XRAY_RADIOLOGY_NOTE_STEPS} Join the wrapped lines, drop what comes before FINDINGS or IMPRESSION, "
            "and classify each clause that names the finding or refers back to it.",
            f"{discharge_notes.DISCHARGE_SUMMARY_STEPS} {discharge_notes.CODE_STATUS_STEPS}",
            "Use no report, summary or addendum whose storetime is after the snapshot.",
        ],
        sources="labevents echo_measurements radiology radiology_detail discharge",
        mistakes=[
            known.UNREPORTED_LABS_USED,
            known.UNFILED_REPORT_READ,
            known.SUMMARY_KNOWN_ON_ITS_DATE,
            discharge_notes.CODE_STATUS_FIRST_TAKEN.failing("time"),
            xray_mistakes.XRAY_RESOLVED_AS_PRESENT.failing("time"),
        ],
    ),
    _study(
        program.lapses_in_follow_up,
        [
            timed("days_lapsed", "number", "the total length of the lapses"),
            timed("closes", "time", "when the watch closes"),
            timed("is_lost", "flag", "whether a lapse runs until then"),
        ],
        [timed("lapse_start", "time", "of the lapse that it ends"), timed("lapse_days", "number", "its length")],
        question="When do patients with a low ejection fraction drop out of sight, and what brings them back?",
        protocol=[
            "A patient's watch opens at the first resting echocardiogram with an LVEF under 50. It closes 730 days "
            "later, or at 23:59:59 on the last day of follow-up if that is earlier. Take the patients who have an "
            "admission at any time, and a watch that closes strictly after it opens.",
            f"The contacts are {_TESTS}, for which any type of echocardiogram counts; `lab` (a creatinine result; "
            f"labevent_id); `admission` (hadm_id), which lasts throughout; and {_CLINIC}, which lasts from 00:00:00 to "
            "23:59:59. A contact's time is its start. A lapse is a stretch of the watch, of strictly more than 90 "
            "days, with no contact. The timeline has, for each lapse that a contact ends, the first such contact.",
            f"{ehr.ADMISSION} {ehr.FOLLOW_UP} {ehr.LABS} {ehr.CLINIC_VALUES}",
            f"{ecg.ECG_RECORDS} {xray.XRAY_STUDY} For the LVEF that opens the watch: {known.STUDY_LVEF}",
        ],
        steps=[
            f"{known.STUDY_LVEF_STEPS} {ehr.ADMISSION_STEPS} {ehr.FOLLOW_UP_STEPS}",
            f"{ecg.ECG_RECORDS_STEPS} {xray.XRAY_STUDY_STEPS}",
            f"{ehr.lab_steps('creatinine')} {ehr.CLINIC_VALUES_STEPS}",
            "Compare each contact's start with the latest end of any before it, and the last end with the close.",
        ],
        sources="patients labevents omr ecg_records cxr_metadata echo_measurements",
        mistakes=[
            _GAP_FROM_PREVIOUS_ROW,
            _DATES_AT_MIDNIGHT,
            ehr_mistakes.FOLLOW_UP_TOO_LONG,
            echo.LVEF_LOWER_END.failing("time"),
            echo.VISUAL_LVEF_ONLY.failing("cohort"),
        ],
    ),
    _study(
        program.last_months_of_life,
        [
            timed("hospital_days", "number", "of the window, spent in admissions"),
            timed("death", "time"),
            timed("events_after_limit", "integer", "all care events strictly after the `summary`; 0 if there is none"),
        ],
        [timed("setting", "text", "at its time: `icu` in an ICU stay, else `ward` in an admission, else `outside`")],
        interprets_text=True,
        question="Where and when does each kind of care last happen in the final six months of life?",
        protocol=[
            "Take the patients who have an admission and whose death is known. A death that is not a hospital death is "
            "placed at 23:59:59 of its date. The window is the 180 days up to death. Its care events are "
            f"{_TESTS}, `lab` (a creatinine result; labevent_id) and {_THREE_DRUGS}. The timeline has the last of each "
            "of these sources in the window. It also has `summary` (note_id): the first discharge summary in the "
            "window, timed by the end of its admission, whose code status is `dnr` or `comfort`.",
            f"{ehr.ADMISSION} {ehr.ICU_STAY} {ehr.HOSPITAL_DEATH} {ehr.FOLLOW_UP}",
            f"{_ALL_TESTS} {ehr.LABS} {known.GIVEN_DOSES}",
            f"{discharge_notes.DISCHARGE_SUMMARY} {discharge_notes.CODE_STATUS}",
        ],
        steps=[
            f"{ehr.ADMISSION_STEPS} {ehr.ICU_STAY_STEPS} {ehr.HOSPITAL_DEATH_STEPS} {ehr.FOLLOW_UP_STEPS}",
            _ALL_TESTS_STEPS,
            f"{ehr.lab_steps('creatinine')} {known.GIVEN_DOSES_STEPS}",
            f"{discharge_notes.DISCHARGE_SUMMARY_STEPS} {discharge_notes.CODE_STATUS_STEPS}",
        ],
        sources="patients icustays labevents emar prescriptions discharge ecg_records cxr_metadata echo_measurements",
        mistakes=[
            _DEATH_BY_DATE,
            _DATES_AT_MIDNIGHT,
            ehr_mistakes.DISCHARGE_AS_DEATH,
            discharge_notes.CODE_STATUS_FIRST_TAKEN.failing("time"),
            ehr_mistakes.DOSES_NOT_GIVEN_COUNTED,
        ],
    ),
    _study(
        program.edema_pathways,
        [timed("completed", "integer", "attempts that reached the last step"), timed("attempts", "integer")],
        [timed("attempt", "integer", "its number within the patient, from 1")],
        question="How far along a care pathway do patients get after each new film with pulmonary oedema?",
        protocol=[
            "A trigger, `xray` (study_id), is a chest X-ray study for which CheXpert has edema present, in an "
            "admission that has a medication administration record. Take the patients with one. A trigger starts an "
            "attempt, unless one of the patient's is under way. Three steps follow in turn: `dose` (of furosemide; "
            "emar_id) within 24 hours, `lab` (a potassium result that is not haemolysed; labevent_id) within 36 hours, "
            "and `echo` (with an LVEF; measurement_id) within 30 days.",
            "A step is finished at its time, but `lab` only when its result is available, and the next step's limit "
            "runs from then. A step is the patient's first such event, in any setting, whose time is strictly after "
            "the previous step was finished and which is itself finished within the limit. An attempt is under way up "
            "to and including the moment at which its last step is finished or a limit runs out. The timeline has the "
            "trigger and the steps of every attempt.",
            f"{known.ADMISSIONS} {known.GIVEN_DOSES} {ehr.DOSE_RECORD}",
            f"{xray.XRAY_STUDY} {xray.XRAY_LABEL} {_KNOWN_LABS} {ehr.HEMOLYSIS}",
            known.STUDY_LVEF,
        ],
        steps=[
            f"{xray.XRAY_STUDY_STEPS} {xray.XRAY_LABEL_STEPS} {known.ADMISSIONS_STEPS} {ehr.DOSE_RECORD_STEPS}",
            known.GIVEN_DOSES_STEPS,
            f"{ehr.lab_steps('potassium')} {ehr.LAB_AVAILABLE_STEPS} {ehr.HEMOLYSIS_STEPS}",
            f"{known.STUDY_LVEF_STEPS} Walk through each patient's triggers, keeping when the last attempt ended.",
        ],
        sources="emar prescriptions labevents cxr_metadata cxr_chexpert echo_measurements",
        mistakes=[
            _ATTEMPTS_OVERLAP,
            ehr_mistakes.NO_RECORD_AS_NO_DOSE,
            xray_mistakes.XRAY_UNCERTAIN_AS_PRESENT.failing("cohort"),
            known.HEMOLYZED_POTASSIUM_KEPT,
            ehr_mistakes.UNNAMED_DOSES_MISSED,
        ],
    ),
    _study(
        program.evidence_of_a_pacemaker,
        [
            timed("uncoded_admissions", "integer", "`code` events that do not show it, after any event that does"),
            timed("first_evidence", "time", "of the first event that shows it, if any"),
        ],
        [
            column("shows", "flag", "whether it shows a pacemaker"),
            timed("sources_so_far", "integer", "different sources that have shown it, up to and including this row"),
        ],
        question="In which order do films, waveforms and billing codes show a pacemaker, and how often is it uncoded?",
        protocol=[
            "Take the patients for whom a pacemaker is ever coded, or who have an ECG whose rhythm is paced. The "
            "timeline has all of their events of three sources. `code` (hadm_id) is any admission, timed by when its "
            "codes became known, and shows a pacemaker if that is coded. `ecg` (study_id) is any ECG, and shows one if "
            "its record is paced. `xray` (study_id) is any chest X-ray study with a frontal image, and shows one if "
            "that image does.",
            f"{ehr.ADMISSION} {known.BILLED} {ehr.DIAGNOSES['pacemaker']}",
            f"{ecg.ECG_RECORDS} {ecg.ECG_RHYTHM} {ecg_signal.ECG_SIGNAL} {ecg_signal.ECG_PACING}",
            f"{xray.XRAY_STUDY} {xray.XRAY_FRONTAL_IMAGE} {xray.XRAY_FILM} {xray.XRAY_PACEMAKER}",
        ],
        steps=[
            f"{ehr.ADMISSION_STEPS} {ehr.CODED_STEPS} {ecg.ECG_RHYTHM_STEPS}",
            f"{ecg_signal.ECG_SIGNAL_STEPS} {ecg_signal.ECG_PACING_STEPS}",
            f"{xray.XRAY_STUDY_STEPS} {xray.XRAY_FRONTAL_IMAGE_STEPS}",
            f"{xray.XRAY_FILM_STEPS} {xray.XRAY_PACEMAKER_STEPS}",
        ],
        sources="diagnoses_icd ecg_measurements ecg_records ecg_waveforms cxr_metadata cxr_images",
        mistakes=[
            _CODE_AT_ARRIVAL,
            ecg.ECG_PACEMAKER_NOTICE_COUNTED.failing("cohort"),
            ehr_mistakes.ICD9_MISSED,
            xray_mistakes.XRAY_TIME_UNPADDED,
        ],
    ),
]
