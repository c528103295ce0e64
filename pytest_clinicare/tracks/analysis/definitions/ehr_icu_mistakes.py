"""Lists the known ways to misread what is charted in the ICU, as edits of the readers in program_parts.

Which check a mistake fails depends on the study, so a study may replace `check`.
"""

from __future__ import annotations

from ..mistakes import Mistake

TEMPERATURE_SCALE_BY_ITEM = Mistake(
    "temperature_scale_by_item",
    "It trusts the item for the scale of a temperature, and so loses those on the wrong row.",
    "answer",
    '(readings["vital"] == "temperature") & (number > 60)',
    'readings["itemid"] == 223761',
)
FAHRENHEIT_DROPPED = Mistake(
    "fahrenheit_dropped",
    "It does not convert temperatures in °F, and so loses them.",
    "answer",
    '(readings["vital"] == "temperature") & (number > 60)',
    'readings["vital"] == ""',
)
IMPLAUSIBLE_VITALS_KEPT = Mistake(
    "implausible_vitals_kept",
    "It keeps vital signs that are outside the plausible range.",
    "answer",
    'readings["value"].between(low.astype(float), high.astype(float))',
    'readings["value"].notna()',
)
ONE_VITAL_ITEM_ONLY = Mistake(
    "one_vital_item_only",
    "It reads only the usual item of a vital sign, such as the cuff but not the arterial line.",
    "answer",
    "in VITAL_ITEMS[vital]}",
    "in VITAL_ITEMS[vital][:1]}",
)
ALARM_LIMITS_COUNTED = Mistake(
    "alarm_limits_counted",
    "It counts the monitor's alarm limits as heart rates.",
    "answer",
    '"heart_rate": (220045,)',
    '"heart_rate": (220045, 220046, 220047)',
)
SET_RATE_COUNTED = Mistake(
    "set_rate_counted",
    "It counts the ventilator's set and spontaneous rates as respiratory rates.",
    "answer",
    "(220210, 224690)",
    "(220210, 224690, 224688, 224689)",
)
CHARTED_OUTSIDE_STAY_KEPT = Mistake(
    "charted_outside_stay_kept",
    "It keeps flowsheet rows from before or after the ICU stay.",
    "answer",
    'events["charttime"].between(events["intime"], events["outtime"])',
    'events["charttime"].notna()',
)
VITALS_AVAILABLE_WHEN_TAKEN = Mistake(
    "vitals_available_when_taken",
    "It uses a vital sign from when it was taken, before it was entered.",
    "time",
    'readings[["charttime", "storetime"]].max(axis=1)',
    'readings["charttime"]',
)
WEIGHT_IN_POUNDS_MISSED = Mistake(
    "weight_in_pounds_missed",
    "It misses weights that were charted only in pounds.",
    "answer",
    "(226512, 224639, 226531)",
    "(226512, 224639)",
)
IMPLAUSIBLE_WEIGHT_KEPT = Mistake(
    "implausible_weight_kept",
    "It keeps weights that are outside the plausible range.",
    "answer",
    'weights["weight_kg"].between(25, 300)',
    'weights["weight_kg"].notna()',
)
SUPPORT_ROWS_AS_EPISODES = Mistake(
    "support_rows_as_episodes",
    "It takes each row of ventilation or dialysis as an episode.",
    "time",
    'merge_periods(records, ["subject_id", "stay_id"], gap_hours=1)',
    'records[["subject_id", "stay_id", "start", "end"]]',
)
NESTED_PERIODS_SPLIT = Mistake(
    "nested_periods_split",
    "It compares a period only with the one before it, which can lie within a longer one.",
    "time",
    'ordered.groupby(list(per))["end"].cummax()',
    'ordered["end"]',
)
NONINVASIVE_COUNTED = Mistake(
    "noninvasive_counted",
    "It counts non-invasive ventilation as invasive.",
    "cohort",
    '"invasive_ventilation": (225792,)',
    '"invasive_ventilation": (225792, 225794)',
)
RATE_UNITS_IGNORED = Mistake(
    "rate_units_ignored",
    "It takes every rate of a vasopressor to be in the same unit.",
    "answer",
    'infusions["rate"] * factor',
    'infusions["rate"]',
)
PUSHES_AS_INFUSIONS = Mistake(
    "pushes_as_infusions",
    "It counts a single push of a vasopressor as an infusion.",
    "time",
    'infusions[infusions["rate"] > 0]',
    "infusions",
)
PREMIXED_PHENYLEPHRINE_MISSED = Mistake(
    "premixed_phenylephrine_missed",
    "It misses the items of premixed phenylephrine.",
    "answer",
    "(221749, 229630, 229631, 229632)",
    "(221749,)",
)
IRRIGANT_AS_URINE = Mistake(
    "irrigant_as_urine",
    "It counts the fluid of a bladder irrigation as urine.",
    "answer",
    ', -outputs["value"])',
    ", 0)",
)
CATHETER_URINE_ONLY = Mistake(
    "catheter_urine_only",
    "It counts only the urine from a Foley catheter.",
    "answer",
    "(*URINE_ITEMS, URINE_IRRIGANT_IN)",
    "URINE_ITEMS[:1]",
)
