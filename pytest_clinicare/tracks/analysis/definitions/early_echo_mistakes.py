"""Lists the known ways to get a study of an early echocardiogram wrong, as edits of programs/early_echo.py."""

from __future__ import annotations

from ..mistakes import Mistake

LATE_ECHO = Mistake(
    "late_echo_as_early",
    "It counts an echocardiogram after the landmark as exposure, which the patient had to survive to have.",
    "time",
    'rows["echo_time"] <= rows["landmark"]',
    'rows["echo_time"].notna()',
)
GONE_KEPT = Mistake(
    "gone_before_landmark_kept",
    "It keeps the patients who went home before the landmark.",
    "cohort",
    'rows[rows["end"] > rows["landmark"]]',
    'rows[rows["landmark"].notna() & ~(rows["death_time"] <= rows["landmark"])]',
)
IMMORTAL_TIME = Mistake(
    "exposed_from_arrival",
    "It counts the time before an echocardiogram as exposed.",
    "time",
    'periods["echo_time"] <= periods["start"]',
    'periods["echo_time"].notna()',
)
SPACED_FROM_ANY = Mistake(
    "spaced_from_any_admission",
    "It lets an admission that was skipped keep later ones out.",
    "cohort",
    "            last_day[patient] =",
    "        last_day[patient] =",
)
NEVER_EXPOSED_CONTROLS = Mistake(
    "never_exposed_controls",
    "It draws controls only from admissions that never have an echocardiogram, which uses the future.",
    "time",
    "(echo > hour)",
    "np.isinf(echo)",
)
DEPARTED_CONTROLS = Mistake(
    "departed_controls", "It matches controls who had already died or gone home.", "time", "(end > hour) & ", ""
)
ZERO_AT_DRAW = Mistake(
    "time_zero_at_draw",
    "It starts the clock when the troponin was drawn, before anyone knew the result.",
    "time",
    'rows[["known", "ecg_time"]]',
    'rows[["taken", "ecg_time"]]',
)
ELECTIVE_RETURNS = Mistake(
    "elective_returns_counted",
    "It counts an elective admission as a readmission.",
    "time",
    ' & rows["next_is_elective"].eq(False)',
    "",
)
DOSES_NOT_ADDED = Mistake(
    "vasopressors_not_added",
    "It takes the largest single infusion, and not the total of those that run together.",
    "time",
    '["norepinephrine_equivalent"].sum()',
    '["norepinephrine_equivalent"].max()',
)
DEAD_AS_FREE = Mistake(
    "dead_as_free_of_support",
    "It counts the hours after death as free of support.",
    "time",
    'rows["death_time"].fillna(last).clip(upper=last)',
    "last",
)
UNROUNDED_RISE = Mistake(
    "unrounded_rise",
    "It misses a rise of exactly 0.3 mg/dL that floating point puts just under it.",
    "time",
    '(earlier["value"] - earlier["value_row"]).round(6)',
    '(earlier["value"] - earlier["value_row"])',
)
ARRIVAL_DAY_AT_HOME = Mistake(
    "arrival_day_at_home",
    "It counts the date of a readmission as a day at home.",
    "time",
    'stays["arrival"].dt.normalize()',
    'stays["arrival"]',
)
