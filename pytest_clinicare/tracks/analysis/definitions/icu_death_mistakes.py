"""Lists the known ways to get a prediction of death in the ICU wrong, as edits of programs/icu_death.py."""

from __future__ import annotations

from ..mistakes import Mistake

ENDED_STAYS_KEPT = Mistake(
    "ended_stays_kept",
    "It keeps patients who had died or left the ICU before the landmark.",
    "cohort",
    ' & (rows["prediction_time"] < rows["outtime"])',
    "",
)
HOSPITAL_DEATHS_ONLY = Mistake(
    "hospital_deaths_only",
    "It misses the deaths that came after discharge.",
    "time",
    ".dt.days <= days",
    '.dt.days.where(rows["died"]) <= days',
)
WHOLE_VENTILATION_COUNTED = Mistake(
    "whole_ventilation_counted",
    "It counts a period of ventilation to its end, even after the prediction time.",
    "time",
    'begun[["endtime", "prediction_time"]].min(axis=1)',
    'begun["endtime"]',
)
INFUSIONS_NOT_ADDED = Mistake(
    "infusions_not_added",
    "It takes the highest single vasopressor rate, and does not add those that ran together.",
    "time",
    '["norepinephrine_equivalent"].sum()',
    '["norepinephrine_equivalent"].max()',
)
OVERLAPS_COUNTED_TWICE = Mistake(
    "overlaps_counted_twice",
    "It counts the time on two vasopressors at once twice.",
    "time",
    'merge_periods(rates, ["stay_id"], gap_hours=0)',
    'rates.sort_values(["stay_id", "start"])',
)
UNWEIGHTED_MEAN = Mistake(
    "unweighted_mean",
    "It weighs every reading equally, however long it held.",
    "time",
    '(until - steps["charttime"]) / ONE_HOUR',
    "pd.Series(1, index=steps.index)",
)
ICU_DEATHS_KEPT = Mistake(
    "icu_deaths_kept",
    "It counts patients who died in the ICU as having left it.",
    "cohort",
    "stays[~is_dying]",
    "stays",
)
RUNS_SPAN_GAPS = Mistake(
    "runs_span_gaps",
    "It lets a run of tachycardia go on across a long gap in the readings.",
    "time",
    " & is_close))",
    ' & steps.duplicated("row")))',
)
WASHOUT_WITHIN_ADMISSION = Mistake(
    "washout_within_admission",
    "It looks for a recent ICU stay only within the same admission.",
    "cohort",
    'stays.groupby("subject_id")["outtime"].shift()',
    'stays.groupby("hadm_id")["outtime"].shift()',
)
