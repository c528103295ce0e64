"""Lists the known ways to get a study of the QRS complex and survival wrong, as edits of programs/qrs_survival.py."""

from __future__ import annotations

from ..mistakes import Mistake

LATE_DEATHS = Mistake(
    "late_deaths_counted",
    "It cuts the time at the limit of follow-up, and still counts a later death as an event.",
    "time",
    ".notna() & (days <= limit)",
    ".notna()",
)
UNFOLLOWED_KEPT = Mistake(
    "unfollowed_patients_kept",
    "It keeps patients whose follow-up had ended by time zero.",
    "cohort",
    "rows[days > 0]",
    "rows.assign(days=rows['days'].clip(lower=1))",
)
DEATH_OUTSIDE_RISK = Mistake(
    "death_outside_risk_counted",
    "It puts a death in the patient's last period, even if that ended long before.",
    "time",
    'periods["stop"] == periods["death_date"]',
    'periods["death"] & ~periods.duplicated("subject_id", keep="last")',
)
ZERO_AT_ECG = Mistake(
    "time_zero_before_eligibility",
    "It starts the clock at the ECG, even if the echocardiogram that made the patient eligible came later.",
    "time",
    '"taken", 1095)',
    '"ecg_time", 1095)',
)
LATER_NOTES = Mistake(
    "later_summaries_used",
    "It excludes patients by discharge summaries that were filed after time zero.",
    "cohort",
    'notes[notes["storetime"] <= notes["time_zero"]]',
    "notes.copy()",
)
FIRST_OF_ADMISSION = Mistake(
    "first_ecg_of_admission",
    "It takes the first ECG of the admission, and not the last.",
    "time",
    '.drop_duplicates("hadm_id", keep="last")',
    '.drop_duplicates("hadm_id")',
)
SURVIVOR_CONTROLS = Mistake(
    "survivors_as_controls",
    "It draws controls only from patients who never die, which uses the future.",
    "time",
    "(days > days[case]) | ((days == days[case]) & ~died)",
    "(days >= days[case]) & ~died",
)
CONTROLS_REUSED = Mistake(
    "controls_reused", "It matches one control to several cases.", "time", "is_free & is_at_risk", "is_at_risk"
)
ZERO_AT_EARLIER_ECG = Mistake(
    "time_zero_at_earlier_ecg",
    "It starts the clock at the earlier ECG, though the patient had to survive until the later one.",
    "time",
    '("subject_id"), "ecg_time", 1095)',
    '("subject_id"), "ecg_time_row", 1095)',
)
BRIEF_ABSENCE = Mistake(
    "brief_absence_as_spell",
    "It counts a return to hospital within a day as a spell with an event.",
    "time",
    ' & ~(spells["next_arrival"] <= spells["end"] + ONE_DAY)',
    "",
)
UNWEIGHTED_CURVE = Mistake(
    "unweighted_curve",
    "It computes the weights, and draws the survival curves without them.",
    "answer",
    'rows.dropna(subset="weight")',
    'rows.dropna(subset="weight").assign(weight=1.0)',
)
