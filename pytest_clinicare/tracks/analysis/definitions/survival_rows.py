"""Defines what program_parts/survival_rows.py computes, for the text of a task, with its mistakes and its outputs."""

from __future__ import annotations

from collections.abc import Mapping

from ..mistakes import Mistake
from ..outputs import Check, Column, Table, column
from . import ehr
from .models import ESTIMATE_TOLERANCE

KNOWN = "What is known at a time is what had become available by then, that moment included."
KNOWN_STUDIES = "An ECG, an X-ray with its labels, or an echocardiogram is available from its time."
KNOWN_CODES = f"{ehr.CODED} Billing takes place at the moment when an admission ends."
KNOWN_CODES_STEPS = f"{ehr.CODED_STEPS} Use only the codes of admissions that have ended by the time in question."
KNOWN_HEART_FAILURE = f"{KNOWN_CODES} {ehr.DIAGNOSES['heart_failure']}"
KNOWN_HEART_FAILURE_STEPS = f"{KNOWN_CODES_STEPS} {ehr.HEART_FAILURE_STEPS}"
LATEST_LAB = (
    f"{ehr.LABS} {ehr.LAB_AVAILABLE} The latest result at a time is the last drawn of those known then. {ehr.LAB_TIES}"
)
LONGEST_PERIODS = (
    "A period is a stretch of time at risk, as long as possible, over which no variable of the model changes. It has "
    "some length, and it has the values that hold just after its start."
)

CODES_KNOWN_ON_ARRIVAL = Mistake(
    "codes_known_on_arrival",
    "It uses the diagnoses of an admission that had not yet ended, which are billed only afterwards.",
    "time",
    '.groupby("subject_id")["end"].min()',
    '.groupby("subject_id")["arrival"].min()',
)
FUTURE_RECORDS_USED = Mistake(
    "future_records_used",
    "It takes a patient's last measurement, even one from after the time in question.",
    "time",
    '(pairs["known"] <= pairs["moment"]) & ',
    "",
)
STALE_RECORDS_USED = Mistake(
    "stale_records_used",
    "It carries a measurement forward however old it is.",
    "time",
    ' & ~(pairs["taken"] < pairs["since"])',
    "",
)
ELAPSED_DAYS_COUNTED = Mistake(
    "elapsed_days_counted",
    "It counts whole days from a time of day to a date, and so loses a day.",
    "time",
    "(stop.dt.normalize() - start.dt.normalize()).dt.days",
    "(stop - start).dt.days",
)


def estimate(name: str, meaning: str) -> Column:
    """Return a number of the answer that comes from a fitted model."""
    return column(name, "number", meaning, tolerance=ESTIMATE_TOLERANCE)


def standard_error(meaning: str) -> Column:
    """Return a standard error of the answer. Its tolerance is narrow, as clustering changes it only a little."""
    return column("standard_error", "number", meaning, tolerance=ESTIMATE_TOLERANCE / 10)


def count(name: str, meaning: str) -> Column:
    return column(name, "integer", meaning)


def named_table(file: str, row: str, names: str, columns: Mapping[str, Column], rows_check: Check = "cohort") -> Table:
    """Return a table whose `names` are its keys, then a bar, then its other columns."""
    keys, others = (tuple(columns[name] for name in part.split()) for part in names.split("|"))
    return Table(file=file, row=row, keys=keys, columns=others, rows_check=rows_check)


def column_names(table: Table) -> tuple[str, ...]:
    return tuple(each.name for each in table.keys + table.columns)
