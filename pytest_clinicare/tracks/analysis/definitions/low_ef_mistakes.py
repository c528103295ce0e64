"""Lists the known ways to get a prediction of a low LVEF wrong, as edits of programs/low_ef.py."""

from __future__ import annotations

from ..mistakes import Mistake

PREVALENT_CASES_KEPT = Mistake(
    "prevalent_cases_kept",
    "It keeps patients whose LVEF was already known to have been low.",
    "cohort",
    'ecgs[is_at_risk & (ecgs["rhythm"] != "paced")]',
    'ecgs[ecgs["rhythm"] != "paced"]',
)
EARLIER_ECHO_AS_OUTCOME = Mistake(
    "earlier_echo_as_outcome",
    "It takes the outcome from an echocardiogram on either side of the prediction time.",
    "time",
    "(0, 24 * days)",
    "(-24 * days, 24 * days)",
)
TAKEN_ECG_NOT_REPLACED = Mistake(
    "taken_ecg_not_replaced",
    "It leaves an echocardiogram unmatched if its latest ECG is taken, though an earlier one is free.",
    "cohort",
    "            served.add(pair.measurement_id)",
    "        served.add(pair.measurement_id)",
)
ANGLE_NOT_WRAPPED = Mistake(
    "angle_not_wrapped",
    "It subtracts the axes, and lets the angle between them exceed 180 degrees.",
    "time",
    '((rows["qrs_axis"] - rows["t_axis"] + 180) % 360 - 180)',
    '(rows["qrs_axis"] - rows["t_axis"])',
)
RELATIVE_FALL = Mistake(
    "relative_fall",
    "It takes a fall of 5 points to mean 5% of the baseline.",
    "time",
    '(rows["known_lvef"] - rows["next_lvef"])',
    '(100 - 100 * rows["next_lvef"] / rows["known_lvef"])',
)
SAME_DAY_CLINIC_VALUES_USED = Mistake(
    "same_day_clinic_values_used",
    "It takes a clinic measurement as known from the start of its date.",
    "time",
    'available=visits["date"] + WHOLE_DAY',
    'available=visits["date"]',
)
SPACED_FROM_ANY_ROW = Mistake(
    "spaced_from_any_row",
    "It measures the gap from the patient's previous candidate, and not from the previous one that was kept.",
    "cohort",
    "            last_kept[row.subject_id] =",
    "        last_kept[row.subject_id] =",
)
DEATHS_WITHOUT_ECHO_DROPPED = Mistake(
    "deaths_without_echo_dropped",
    "It leaves out the patients who died without another echocardiogram.",
    "cohort",
    'rows["dies"] | rows["lowest_lvef"].notna()',
    'rows["lowest_lvef"].notna()',
)
LATER_ADDENDUM_READ = Mistake(
    "later_addendum_read",
    "It amends a report with an addendum that was filed after the prediction time.",
    "time",
    'rows["addendum"].where(is_amended, "")',
    'rows["addendum"]',
)
RECOVERY_IGNORED = Mistake(
    "recovery_ignored",
    "It counts an LVEF that was low once as having stayed low.",
    "time",
    'later_echos(rows, 730), "max"',
    'later_echos(rows, 730), "min"',
)
LATEST_STUDY_EVEN_IF_BLANK = Mistake(
    "latest_study_even_if_blank",
    "It reads a measurement from the latest study, even if only an earlier one has it.",
    "time",
    "known.dropna(subset=name)",
    "known",
)
