"""Defines what program_parts/ventilation.py computes, for the text of a task, and the mistakes that are made there."""

from __future__ import annotations

from ..mistakes import Mistake
from . import ehr, xray

VENTILATION = (
    f"{ehr.ADMISSION} {ehr.ICU_STAY} {ehr.INVASIVE_VENTILATION} An episode, with no other word, is one of invasive "
    "ventilation, and an intubation is its start. It belongs to the admission of its ICU stay. Episodes are ordered by "
    "their start. A window of time includes both of its ends, unless it is said not to."
)
VENTILATION_STEPS = f"{ehr.ADMISSION_STEPS} {ehr.ICU_STAY_STEPS} {ehr.SUPPORT_STEPS}"
EXTUBATION = "An extubation is the end of an episode, if that is before the end of its ICU stay."
UNDER_WAY = "An episode of any kind, or a rate of infusion, is under way from its start (included) to its end (not)."
EXAM_ORDER = "Of two exams with the same chart time, the one whose note_id sorts later as text is the later."
READABLE = "A report or an addendum can be read at the very moment at which it is stored."
NOTE_FINDING_STEPS = (
    f"{xray.XRAY_RADIOLOGY_NOTE_STEPS} Join the wrapped lines, drop what comes before FINDINGS or IMPRESSION (either "
    "can be missing), and classify each clause that names the finding or refers back to it."
)
NOTE_VERSION_STEPS = "Give each report one version from its storetime, and another from that of its addendum."
NOTE_LINK = (
    "Link chest X-ray studies one to one to the radiology reports of chest X-rays, over the whole package and before "
    "any other selection. A study and a report of one patient are a candidate pair if their times are at most 15 "
    "minutes apart. Go through the candidates by that gap, then study_id, then note_id as text, each from the lowest, "
    "and link a pair if neither member is linked yet."
)

ADDENDUM_READ_EARLY = Mistake(
    "addendum_read_early",
    "It applies an addendum from the time of the original report, before it was written.",
    "time",
    'notes.assign(addendum="", readable=',
    "notes.assign(readable=",
)
REPORT_READ_AT_EXAM = Mistake(
    "report_read_at_exam",
    "It uses a radiology report from the time of the exam, before it was stored.",
    "time",
    'readable=notes["storetime"]',
    'readable=notes["exam_time"]',
)
LAST_STORED_AS_NEWEST = Mistake(
    "last_stored_as_newest",
    "It lets a late report or addendum of an older exam replace what a newer exam showed.",
    "time",
    'ordered[ordered["exam_order"] == ordered.groupby(per)["exam_order"].cummax()]',
    "ordered",
)
EVERY_END_AS_EXTUBATION = Mistake(
    "every_end_as_extubation",
    "It counts ventilation that lasts to the end of the ICU stay, as at death, as ending in extubation.",
    "cohort",
    'episodes["end"] < episodes["outtime"]',
    "True",
)
REINTUBATION_WITHIN_STAY = Mistake(
    "reintubation_within_stay",
    "It misses a reintubation that happens in a later ICU stay of the admission.",
    "time",
    'episodes.groupby("hadm_id")["start"].shift(-1)',
    'episodes.groupby("stay_id")["start"].shift(-1)',
)
MATCHED_WITH_REPLACEMENT = Mistake(
    "matched_with_replacement",
    "It uses one control for several matches.",
    "time",
    "one not in lefts and other not in rights",
    "one not in lefts",
)
HOURS_NOT_CUT = Mistake(
    "hours_not_cut",
    "It counts hours of ventilation from before the start of follow-up.",
    "time",
    'pairs[["start", "since"]].max(axis=1)',
    'pairs["start"]',
)
