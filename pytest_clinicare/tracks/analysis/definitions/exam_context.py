"""Defines, for the text of a task, how exams are linked and what was known at their time, with the mistakes in that."""

from __future__ import annotations

from ..mistakes import Mistake
from ..outputs import Column, column, timed
from . import discharge_notes, ecg, echo, ehr, known_by_then, xray

WINDOWS = (
    "A window of time includes its ends, unless an end is called strict or is said to be left out. Of two that are "
    "equally near in time, the nearest is the earlier."
)
FILMS = f"{xray.XRAY_STUDY} {xray.XRAY_FRONTAL_IMAGE} A film is a study that has a frontal image."
FILMS_STEPS = f"{xray.XRAY_STUDY_STEPS} {xray.XRAY_FRONTAL_IMAGE_STEPS}"
PA_FILMS = f"{xray.XRAY_STUDY} {xray.XRAY_PA_IMAGE} A PA film is a study that has a PA image."
ECHO_NUMBERS = f"{echo.RESTING_ECHO} {echo.ECHO_TIES} {echo.ECHO_VALUES}"
ECHO_NUMBERS_STEPS = f"{echo.RESTING_ECHO_STEPS} {echo.ECHO_VALUES_STEPS}"
ECHO_LVEF = f"{ECHO_NUMBERS} {echo.LVEF}"
RHYTHM_AND_BLOCK = f"{ecg.ECG_RHYTHM} {ecg.ECG_BUNDLE_BRANCH_BLOCK}"
RHYTHM_AND_BLOCK_STEPS = f"{ecg.ECG_RHYTHM_STEPS} {ecg.ECG_BUNDLE_BRANCH_BLOCK_STEPS}"
QT_DRUGS = "amiodarone, azithromycin, haloperidol, levofloxacin, ondansetron and quetiapine"

SAME_SETTING = "Two exams are in the same setting if they belong to the same admission, or if neither belongs to any."
"""Defines `with_setting`."""
KNOWN_LABS = (
    f"{ehr.LABS} {ehr.LAB_AVAILABLE} The result known at a time is the latest drawn, in the stated hours up to that "
    f"time, of those that were available by then. {ehr.LAB_TIES}"
)
"""Defines `with_known_labs`. Add `SOUND_POTASSIUM` for potassium."""
SOUND_POTASSIUM = f"A haemolysed potassium result does not count. {ehr.HEMOLYSIS}"
RECENT_LVEF = (
    "The recent LVEF at a time is that of the latest echocardiogram that has one, in the 365 days up to it. "
    f"{ECHO_LVEF}"
)
"""Defines `with_recent_lvef`."""
CLINIC_VALUE = (
    f"{ehr.CLINIC_VALUES} A clinic value at an exam is the mean of that measurement on the latest date that has one, "
    "on or before the date of the exam."
)
"""Defines `with_clinic_values`."""
BODY_SURFACE = (
    "Body surface area, in m², is the square root of (clinic height in cm times clinic weight in kg / 3,600). "
    f"{CLINIC_VALUE}"
)
FILED_SUMMARY = (
    "The summary on file at a time is the patient's most recently filed discharge summary (of two, that with the "
    f"higher hadm_id), as it then stood. {discharge_notes.DISCHARGE_SUMMARY} {known_by_then.NOTES_FILED} "
    f"{discharge_notes.NOTED_HEART_FAILURE}"
)
"""Defines `with_filed_summary`."""
FILED_SUMMARY_STEPS = f"{discharge_notes.DISCHARGE_SUMMARY_STEPS} {discharge_notes.NOTED_HEART_FAILURE_STEPS}"
VENTILATED = (
    f"{ehr.INVASIVE_VENTILATION} A patient is ventilated from the start of an episode until its end, which is left out."
)
VASOPRESSOR_DOSE = (
    "The vasopressor dose at a time is the sum of the norepinephrine equivalents of the patient's infusions that had "
    f"started by then and ended strictly later, or 0 if there is none. {ehr.VASOPRESSOR_RATES}"
)
"""Defines `vasopressor_dose_at`, when it follows `VASOPRESSORS`."""


def known_code(*diagnoses: str) -> str:
    """Return the definition of `known_diagnosis` for these keys of `DIAGNOSES`."""
    return " ".join([known_by_then.BILLED, *(ehr.DIAGNOSES[name] for name in diagnoses)])


def known_lab_steps(*analytes: str) -> str:
    hemolysis = f" {ehr.HEMOLYSIS_STEPS}" if "potassium" in analytes else ""
    return f"{ehr.lab_steps(*analytes)} {ehr.LAB_AVAILABLE_STEPS}{hemolysis}"


def closest_first(first: str, second: str) -> str:
    """Return the definition of `match_closest_first` for these two kinds of exam."""
    return (
        "Match one to one: accept the candidate pair that is closest in time, discard the other candidates that share "
        f"an exam with it, and repeat. Of candidates as close, take that with the earlier {first}, then the earlier "
        f"{second}."
    )


def by_name(*columns: Column) -> dict[str, Column]:
    """Return these columns and those that studies of exams share, by name."""
    shared = (
        column("subject_id", "integer"),
        timed("hadm_id", "integer", "of the admission"),
        timed("ecg_study_id", "integer", "the ECG's study_id"),
        timed("ecg_time", "time"),
        timed("xray_study_id", "integer", "the X-ray's study_id"),
        timed("xray_time", "time", "the X-ray study's time"),
        timed("measurement_id", "integer", "of the echocardiogram"),
        timed("summary_hadm_id", "integer", "of the discharge summary; missing if there is none"),
        timed("known_heart_failure", "flag"),
        timed("is_ventilated", "flag"),
        *(timed(name, "number", meaning) for name, meaning in ehr.LAB_NAMES.items()),
        column("vasopressor_dose", "number"),
        column("lvef", "number"),
        column("bsa_m2", "number", "body surface area"),
        column("rhythm", "text", "the ECG's rhythm"),
        column("qrs_ms", "number", "the machine's QRS"),
    )
    return {each.name: each for each in (*shared, *columns)}


SPACED_FROM_ANY_EXAM = Mistake(
    "spaced_from_any_exam",
    "It measures the gap from the previous exam, and not from the previous one that was kept.",
    "cohort",
    "                last_kept = time",
    "            last_kept = time",
)
EXAMS_REUSED = Mistake(
    "exams_reused",
    "It lets one exam serve in several matches.",
    "time",
    "used |= members",
    "used.add((keys[0], ids[0]))",
)
MATCHED_IN_ORDER_OF_TIME = Mistake(
    "matched_in_order_of_time",
    "It gives each exam its nearest free partner in the order of time, and does not take the closest pairs first.",
    "time",
    '["apart", *first, *second]',
    '[*first, "apart", *second]',
)
SETTING_IGNORED = Mistake(
    "setting_ignored",
    "It pairs exams from different admissions, or an inpatient exam with an outpatient one.",
    "time",
    'exams["hadm_id"].fillna(-exams["subject_id"])',
    'exams["subject_id"]',
)
HEMOLYZED_RESULT_USED = Mistake(
    "hemolyzed_result_used",
    "It uses a potassium result that haemolysis affected.",
    "time",
    'labs[~(labs["is_hemolyzed"] & (labs["analyte"] == "potassium"))]',
    "labs",
)
LATER_ECHO_USED = Mistake(
    "later_echo_used",
    "It takes the recent LVEF from an echocardiogram that had not yet been done.",
    "time",
    "at, (-YEAR_HOURS, 0))",
    "at, (-YEAR_HOURS, YEAR_HOURS))",
)
SUMMARY_READ_BEFORE_FILING = Mistake(
    "summary_read_before_filing",
    "It reads a discharge summary from the date of discharge, before it was filed.",
    "time",
    'notes, "storetime", at,',
    'notes, "charttime", at,',
)
LATER_CLINIC_VALUE_USED = Mistake(
    "later_clinic_value_used",
    "It uses the patient's last clinic measurement, even one from after the exam.",
    "answer",
    'days, "date", at, EVER_BEFORE)',
    'days, "date", at, (-math.inf, math.inf))',
)
