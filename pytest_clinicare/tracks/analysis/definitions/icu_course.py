"""Defines urine rates and known kidney failure for the text of a task, with the mistakes in finding them."""

from __future__ import annotations

from ..mistakes import Mistake
from . import ehr, known_by_then

STAYS = f"{ehr.ICU_STAY} {ehr.ADMISSION} {known_by_then.WINDOW_ENDS}"
STAYS_STEPS = f"{ehr.ICU_STAY_STEPS} {ehr.ADMISSION_STEPS}"
KIDNEY_FAILURE = f"{known_by_then.BILLED} {ehr.DIAGNOSES['end_stage_kidney_disease']}"
"""Defines `without_known_kidney_failure`."""
KIDNEY_FAILURE_STEPS = f"{ehr.CODED_STEPS} Only an admission that had ended by intime can exclude a stay."
URINE_RATE = (
    f"{ehr.URINE} A collection is all the urine that was charted at one time after the moment of ICU entry. It formed "
    "at an even rate since the stay's previous collection, or since entry for the first. The urine rate of a period, "
    "in mL/kg/h, is from the urine that formed in it. It is missing if the weight is, or if collections do not cover "
    "the whole period."
)
"""Defines `urine_rate`."""
URINE_RATE_STEPS = (
    f"{ehr.URINE_STEPS} Interpolate the running total, which is 0 at intime, linearly at both ends of a period."
)

URINE_COUNTED_WHEN_CHARTED = Mistake(
    "urine_counted_when_charted",
    "It counts a whole collection of urine at one moment, instead of sharing it out over the time in which it formed.",
    "time",
    'found["total_ml"] - still_to_form',
    'found["total_ml"]',
)
