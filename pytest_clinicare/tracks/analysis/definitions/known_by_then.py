"""Defines what the record showed at a given time, for the text of a task, with the mistakes in finding that."""

from __future__ import annotations

from ..mistakes import Mistake
from . import echo, ehr

WINDOW_ENDS = (
    "A window or a limit of time includes its ends, unless it is called strict or an end is said to be left out."
)
ADMISSIONS = f"{ehr.ADMISSION} {ehr.DURING_ADMISSION}"
ADMISSIONS_STEPS = f"{ehr.ADMISSION_STEPS} {ehr.DURING_ADMISSION_STEPS}"
STUDY_LVEF = f"{echo.RESTING_ECHO} {echo.ECHO_VALUES} {echo.LVEF}"
STUDY_LVEF_STEPS = f"{echo.RESTING_ECHO_STEPS} {echo.ECHO_VALUES_STEPS} {echo.LVEF_STEPS}"
GIVEN_DOSES = f"{ehr.DRUGS} {ehr.DOSES}"
GIVEN_DOSES_STEPS = f"{ehr.DOSES_STEPS} {ehr.DRUGS_STEPS}"

BILLED = f"{ehr.CODED} It is known from the end of that admission."
"""Defines `billed_admissions`."""
REPORT_TIES = "Of two reports on exams at the same time, the one whose note_id sorts first as text is the earlier."
"""Defines the order in `chest_report_known_by`."""
NOTES_FILED = "A discharge summary or an addendum can be read only from when it was itself filed."
"""Defines `discharge_facts_known_by`, when it follows `DISCHARGE_SUMMARY`."""

UNREPORTED_LABS_USED = Mistake(
    "unreported_labs_used",
    "It uses a result that had been drawn by the cutoff, but not yet reported.",
    "time",
    'drawn[drawn["available"] <= drawn[cutoff]]',
    "drawn",
)
HEMOLYZED_POTASSIUM_KEPT = Mistake(
    "hemolyzed_potassium_kept",
    "It keeps potassium results that haemolysis affected.",
    "time",
    'results[~results["is_hemolyzed"]]',
    "results",
)
CODES_KNOWN_ON_ARRIVAL = Mistake(
    "codes_known_on_arrival",
    "It takes an admission's billed diagnoses as known from its start.",
    "time",
    'billed=coded["end"]',
    'billed=coded["arrival"]',
)
UNFILED_REPORT_READ = Mistake(
    "unfiled_report_read",
    "It reads a radiology report from the time of the exam, before it was filed.",
    "time",
    'exams[exams["storetime"] <= exams[cutoff]]',
    "exams",
)
LATER_SUMMARY_ADDENDA_READ = Mistake(
    "later_summary_addenda_read",
    "It amends a discharge summary with addenda that had not yet been filed.",
    "time",
    'filed.groupby("hadm_id")',
    'notes.groupby("hadm_id")',
)
SUMMARY_KNOWN_ON_ITS_DATE = Mistake(
    "summary_known_on_its_date",
    "It takes a discharge summary as filed on the date of discharge.",
    "time",
    'notes["storetime"] <= notes[cutoff]',
    'notes["charttime"] <= notes[cutoff]',
)
