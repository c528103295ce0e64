"""Defines the text, the outputs and the mistakes that the studies built on `write_prediction` share."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from ..mistakes import Mistake
from ..outputs import Column, Outputs, Table, column, timed
from ..program_parts.prediction_rows import LABEL_DELAY_HOURS
from . import models

ONLY_WHAT_WAS_KNOWN = (
    "Features use only what was known at the prediction time, that moment included. What has no stated time of "
    "availability is known from its own time. Windows, and the words first and latest, go by an event's own time, and "
    "a window includes its ends unless it is called strict. The last hours or days are those up to the prediction "
    "time. Unless its definition says otherwise, a feature with nothing to compute it from is missing, but a count, "
    "or a flag of whether something is known, is then 0."
)
LABEL_DELAY = f"Take a study's labels as available {LABEL_DELAY_HOURS} hours after its time."
STATUS_SCORE = "A finding scores 1 if present, 0.5 if uncertain, and 0 if absent or unmentioned."
LATEST_SUMMARY = (
    "The last summary is that of the patient's latest admission, among those that had ended and whose discharge "
    "summary had been filed by the prediction time."
)
MODEL_STEPS = (
    "Drop what became available after each row's prediction time before you pick or summarise. Write the raw "
    "features, then fill and scale them by the training rows, fit, and predict the test rows."
)
_UNTIMED = ("age", "is_male", "landmark_hour")


def features_text(features: Mapping[str, str]) -> str:
    return "\n".join(["The features are:", *(f"- `{name}`: {meaning}." for name, meaning in features.items())])


def model_text(split: str, penalty: float) -> str:
    return f"{split} {models.STANDARDISATION} {models.penalised_logistic(penalty)} {models.AUROC}"


def feature_column(name: str) -> Column:
    """Return a feature's column, which is a flag if its name starts with `is_` or `has_`."""
    make = column if name in _UNTIMED else timed
    return make(name, "flag" if name.startswith(("is_", "has_")) else "number")


def prediction_outputs(
    row: str,
    keys: tuple[Column, ...],
    evidence: Sequence[Column],
    features: Sequence[Column],
    tolerances: tuple[float, float] = (0.002, 0.005),
) -> Outputs:
    """Return the outputs of `write_prediction`. The tolerances are those of a probability and of the AUROC."""
    patient = [] if keys[0].name == "subject_id" else [column("subject_id", "integer")]
    split = Column(name="split", kind="text", meaning="`train` or `test`", check="cohort")
    cohort = (*patient, timed("prediction_time", "time"), split, timed("outcome", "flag"), *evidence)
    probability = column("probability", "number", "the predicted risk of the outcome", tolerance=tolerances[0])
    return Outputs(
        tables=(
            Table(file="cohort.csv", row=row, keys=keys, columns=cohort),
            Table(
                file="features.csv",
                row="row of the cohort, with its features before any is replaced or standardised",
                keys=keys,
                columns=tuple(features),
            ),
            Table(file="predictions.csv", row="row of the test set", keys=keys, columns=(probability,)),
        ),
        answer=(
            column("rows", "integer", "in the cohort"),
            column("cases", "integer", "rows of the cohort with the outcome"),
            column("test_rows", "integer"),
            column("auroc", "number", "in the test set", tolerance=tolerances[1]),
        ),
    )


def failing_time(*mistakes: Mistake) -> list[Mistake]:
    return [mistake.failing("time") for mistake in mistakes]


_CUTOFF = 'pairs[pairs["available"] <= pairs["prediction_time"]]'
UNAVAILABLE_VALUES_USED = Mistake(
    "unavailable_values_used",
    "It uses values that had been measured by the prediction time, but were not yet available.",
    "time",
    _CUTOFF,
    'pairs[pairs[time] <= pairs["prediction_time"]]',
)
REST_OF_DAY_USED = Mistake(
    "rest_of_day_used",
    "It compares dates, and so uses values from later on the day of the prediction.",
    "time",
    _CUTOFF,
    'pairs[pairs["available"].dt.normalize() <= pairs["prediction_time"]]',
)
LATER_ECHO_USED = Mistake(
    "later_echo_used",
    "It takes the patient's last LVEF as the known one, even if it was measured after the prediction time.",
    "time",
    'known_events(rows, read_lvef(), "echo_time", since)',
    'known_events(rows, read_lvef().assign(available=rows["prediction_time"].min()), "echo_time", since)',
)
