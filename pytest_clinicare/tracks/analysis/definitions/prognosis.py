"""Assembles a prognostic study from its cohort and its groups of features, and lists the mistakes made with them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from ..mistakes import Mistake
from ..outputs import Column, Outputs, Table, column, ids, timed
from ..study import Study
from . import models

_KNOWN = (
    "The features are the columns of features.csv other than its key. Each uses only what was known, or available, at "
    "the prediction time, that instant included. Where no delay is stated, an event and its findings are known from "
    "the event's own time. Windows and the word 'latest' go by that own time. 'The last N days' end at the prediction "
    "time, and every window of this protocol includes both its ends unless stated. With nothing to go on, a feature "
    "is missing, but a count or a duration is 0."
)


@dataclass(frozen=True)
class Part:
    """A study's cohort or a group of its features, with what a task must say about it."""

    columns: Sequence[Column]
    definitions: Sequence[str]
    """Each is given once in a task, however many of its parts need it."""
    steps: Sequence[str]
    sources: str


def feature_names(features: Sequence[Part]) -> tuple[str, ...]:
    return tuple(each.name for part in features for each in part.columns)


def prognostic_study(
    *,
    question: str,
    protocol: Sequence[str],
    unit: tuple[str, str],
    cohort: Part,
    features: Sequence[Part],
    design: object,
    penalty: float,
    mistakes: Sequence[Mistake],
) -> Study:
    """Return the study. `unit` is the key of its tables, and what one row stands for."""
    parts = [cohort, *features]
    definitions = _paragraphs([part.definitions for part in parts])
    model = f"{models.PATIENT_SPLIT} {models.STANDARDISATION} {models.penalised_logistic(penalty)} {models.AUROC}"
    fit = (
        "Write the raw features. Impute, scale and fit on the training rows alone (scikit-learn's C is "
        f"{1 / penalty:g}), and predict the test rows."
    )
    sources = list(dict.fromkeys(name for part in parts for name in part.sources.split()))
    return Study(
        question=question,
        protocol=[*protocol, _KNOWN, *definitions, model],
        steps=[*_paragraphs([part.steps for part in parts]), fit],
        outputs=_outputs(*unit, cohort, features),
        design=design,
        sources=sources,
        mistakes=mistakes,
        interprets_text=bool({"discharge", "radiology"} & set(sources)),
    )


def _paragraphs(groups: Sequence[Sequence[str]]) -> list[str]:
    """Return each group as a paragraph, without the texts that came earlier."""
    seen: set[str] = set()
    paragraphs = []
    for group in groups:
        paragraphs.append(" ".join(text for text in dict.fromkeys(group) if text not in seen))
        seen.update(group)
    return list(filter(None, paragraphs))


def _outputs(key: str, row: str, cohort: Part, features: Sequence[Part]) -> Outputs:
    columns = (
        *(() if key == "subject_id" else ids("subject_id")),
        timed("prediction_time", "time"),
        Column(name="split", kind="text", meaning="`train` or `test`", check="cohort"),
        timed("outcome", "flag"),
        *cohort.columns,
    )
    return Outputs(
        tables=(
            Table(file="cohort.csv", row=f"{row} of the cohort", keys=ids(key), columns=columns),
            Table(
                file="features.csv",
                row=f"{row} of the cohort, before missing values are replaced",
                keys=ids(key),
                columns=tuple(each for part in features for each in part.columns),
            ),
            Table(
                file="predictions.csv",
                row=f"{row} of the test set",
                keys=ids(key),
                columns=(column("probability", "number", "of the outcome", tolerance=0.002),),
            ),
        ),
        answer=(
            column("cohort_size", "integer", "rows of cohort.csv"),
            column("training_events", "integer", "training rows with the outcome"),
            column("test_events", "integer", "test rows with the outcome"),
            column("auroc", "number", "in the test set", tolerance=0.005),
        ),
    )


LATER_VALUES_USED = Mistake(
    "later_values_used",
    "Its features use what became known in the month after the prediction time.",
    "time",
    'pairs["known_at"] <= pairs["prediction_time"]',
    'pairs["known_at"] <= pairs["prediction_time"] + 30 * PROGNOSIS_DAY',
)
UNBILLED_CODES_USED = Mistake(
    "unbilled_codes_used",
    "It uses an admission's diagnoses from the patient's arrival, before they were billed.",
    "time",
    'billed=codes["end"] + 7 * PROGNOSIS_DAY',
    'billed=codes["arrival"]',
)
FUTURE_HOSPITAL_DAYS = Mistake(
    "future_hospital_days",
    "It counts the whole of an admission that was still under way at the prediction time.",
    "time",
    'stays[["end", "prediction_time"]].min(axis=1)',
    'stays["end"]',
)
HOSPITAL_DAYS_NOT_CUT = Mistake(
    "hospital_days_not_cut",
    "It counts the whole of an admission that began before the year of interest.",
    "time",
    'stays["start"].clip(lower=days_back(stays, 365))',
    'stays["start"].where(until >= days_back(stays, 365))',
)
BASELINE_FROM_ADMISSION_ONLY = Mistake(
    "baseline_from_admission_only",
    "It compares a creatinine only with those since arrival, and misses the week before.",
    "time",
    'rows["arrival"] - 7 * PROGNOSIS_DAY',
    'rows["arrival"]',
)
UNFILED_NOTES_READ = Mistake(
    "unfiled_notes_read",
    "It reads discharge summaries and addenda that were filed after the prediction time.",
    "time",
    'notes[notes["storetime"] <= notes["prediction_time"]]',
    "notes",
)
SUMMARY_KNOWN_ON_ITS_DATE = Mistake(
    "summary_known_on_its_date",
    "It picks the latest summary by its date of discharge, and not by when it was filed.",
    "time",
    'known_since(rows, summaries, "storetime")',
    'known_since(rows, summaries, "charttime")',
)
REPORT_KNOWN_AT_EXAM = Mistake(
    "report_known_at_exam",
    "It reads a radiology report from the time of the exam, before it was filed.",
    "time",
    'available=reports["storetime"]',
    'available=reports["charttime"]',
)
REPORT_ADDENDUM_READ_EARLY = Mistake(
    "report_addendum_read_early",
    "It applies a radiology addendum from when the report was filed, before the addendum was.",
    "time",
    'amended[["storetime", "addendum_storetime"]].max(axis=1)',
    'amended["storetime"]',
)
FIBRILLATION_ECGS_AS_EPISODES = Mistake(
    "fibrillation_ecgs_as_episodes",
    "It counts each ECG in fibrillation as an episode.",
    "time",
    ' & (ecgs.groupby("row")["rhythm"].shift() != "fibrillation")',
    "",
)
LATEST_EXAM_THOUGH_BLANK = Mistake(
    "latest_exam_though_blank",
    "It takes the latest exam even where that lacks the value and an earlier one has it.",
    "time",
    'pairs.sort_values([time, tie]).groupby("row").last()',
    'pairs.sort_values([time, tie]).groupby("row").last(skipna=False)',
)
