"""Joins definitions that studies use together, and lays out the files of a study that labels its cohort."""

from __future__ import annotations

from collections.abc import Sequence

from ..mistakes import Mistake
from ..outputs import Column, Outputs, Table, column, ids, timed
from . import echo, ehr

ADMISSIONS = f"{ehr.ADMISSION} {ehr.DURING_ADMISSION}"
ADMISSIONS_STEPS = f"{ehr.ADMISSION_STEPS} {ehr.DURING_ADMISSION_STEPS}"
ECHOS = f"{echo.RESTING_ECHO} {echo.ECHO_TIES} {echo.ECHO_VALUES}"
ECHOS_STEPS = f"{echo.RESTING_ECHO_STEPS} {echo.ECHO_VALUES_STEPS}"
ECHO_LVEF = f"{ECHOS} {echo.LVEF}"
ECHO_LVEF_STEPS = f"{ECHOS_STEPS} {echo.LVEF_STEPS}"
HEART_FAILURE = f"{ehr.CODED} {ehr.DIAGNOSES['heart_failure']}"
HEART_FAILURE_STEPS = f"{ehr.CODED_STEPS} {ehr.HEART_FAILURE_STEPS}"
LIMITS = (
    "A window includes both of its limits unless the protocol says otherwise; 'before', 'after', 'above' and 'under' "
    "by themselves are strict. A duration in days keeps its fraction. A column is missing where what it describes "
    "does not exist, but a count of nothing is 0."
)

ANY_POSITION_AS_PRINCIPAL = Mistake(
    "any_position_as_principal",
    "It takes a diagnosis in any position for the principal one.",
    "cohort",
    'codes[codes["is_principal"]] if principal else codes',
    "codes",
)


def labelled_outputs(
    unit: str, key: str, start: Column, labels: Sequence[str], evidence: Sequence[Column], *numbers: Column
) -> Outputs:
    """Return the files of a study that gives each `unit` one of these labels, and counts each label."""
    label = timed("label", "text", f"one of {', '.join(f'`{each}`' for each in labels)}")
    return Outputs(
        tables=(
            Table(file="cohort.csv", row=f"{unit} of the cohort", keys=ids(key), columns=(start,)),
            Table(file="labels.csv", row=f"{unit} of the cohort", keys=ids(key), columns=(label, *evidence)),
        ),
        answer=(
            column(f"{unit}s", "integer", "in the cohort"),
            *(column(each, "integer", f"{unit}s with this label") for each in labels),
            *numbers,
        ),
    )
