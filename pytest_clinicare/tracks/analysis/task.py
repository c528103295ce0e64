"""Defines `AnalysisTask`, which an agent receives on the analysis track, and writes its prompt."""

from __future__ import annotations

from collections.abc import Sequence

from pydantic import BaseModel

from ...sandbox.programs.outcome import ProgramLimits
from .outputs import ANSWER_FILE, RELATIVE_TOLERANCE, Column, Outputs, Table
from .study import NamedStudy

_KINDS = {
    "integer": "whole number",
    "number": "number",
    "flag": "0 or 1",
    "text": "text",
    "time": "time",
    "date": "date",
}
_DATA_SETS = {
    "mimic-iv": "MIMIC-IV, with hosp/ and icu/",
    "mimic-iv-note": "MIMIC-IV-Note",
    "mimic-iv-ecg": "MIMIC-IV-ECG",
    "mimic-cxr-jpg": "MIMIC-CXR-JPG, with MIMIC-CXR's reports",
    "mimic-iv-echo": "MIMIC-IV-ECHO",
}
CONVENTIONS = """\
Unless the protocol says otherwise: a day is 24 hours and a year is 365.25 days; times are compared as recorded; a \
computed value is rounded to 6 decimal places before it is compared with a threshold or another value, and is \
not rounded otherwise; a median or other quantile interpolates linearly between the two nearest values; a standard \
deviation divides by n - 1; and missing values are left out of a summary, which is missing if no value is left."""
_FORMATS = f"""\
Each table is a CSV file with a header, of at most 10 MB. Its rows and columns may come in any order, and further \
columns are ignored. \
Write a time as YYYY-MM-DD HH:MM:SS, and a missing value as an empty cell, or as null in JSON. A number with no stated \
tolerance must be right to within {RELATIVE_TOLERANCE:g}, or to that share of its size if that is more."""
_LEAKAGE = """ \
It is also run on a copy of that package in which values recorded after each test patient's first prediction time \
are replaced with other plausible values. Those first predictions must stay the same."""


class AnalysisTask(BaseModel, frozen=True):
    """A study question, to be answered with a program."""

    id: str
    scenario: str
    question: str
    files: tuple[str, ...]
    """The names of the files that the program must write."""
    prompt: str


def make_task(
    named: NamedStudy, folders: Sequence[str], limits: ProgramLimits, *, goal: str, max_calls: int
) -> AnalysisTask:
    """Return the task. `folders` are those that the package has."""
    study = named.study
    steps = "\n".join(f"{number}. {step}" for number, step in enumerate(study.steps, 1))
    parts = [
        "Write a Python program that carries out a clinical study on the files of a data package.",
        f"## Question\n\n{study.question}",
        f"## Protocol\n\n{protocol_text(named)}",
        f"## Steps\n\n{steps}" if goal == "step" else "",
        f"## What the program writes\n\n{outputs_text(study.outputs)}",
        "## The package\n\nIt is the read-only folder `data/`, with files as these data sets publish them:",
        "\n".join(f"- `data/{name}/`: {title}" for name, title in _DATA_SETS.items() if name in folders),
        f"Explore it with the tools, in at most {max_calls} calls. Nothing is kept from one run of code to the next.",
        '## Your answer\n\nAnswer with {"program": "..."}: the whole source of one script. It is run in an empty'
        " working folder that holds `data/`, and must write its files to that folder. It has pandas, NumPy, SciPy,"
        " scikit-learn, statsmodels, DuckDB, wfdb, pydicom, Pillow and Matplotlib, no network,"
        f" {limits.cpu_seconds:g} seconds of CPU and {limits.memory_mb:,} MB of memory.",
        "It is graded on this package, and on a second one that you cannot see, with the same layout and other"
        f" patients. Every row and number must be right on both.{_LEAKAGE if named.predicts else ''}",
    ]
    return AnalysisTask(
        id=named.id,
        scenario=named.family,
        question=study.question,
        files=tuple(study.outputs.files),
        prompt="\n\n".join(filter(None, parts)) + "\n",
    )


def protocol_text(named: NamedStudy) -> str:
    return "\n\n".join([*named.study.protocol, CONVENTIONS])


def outputs_text(outputs: Outputs) -> str:
    answer = "\n".join([f"`{ANSWER_FILE}`: one object.", *map(_column_text, outputs.answer)])
    return "\n\n".join([*map(_table_text, outputs.tables), answer, _FORMATS])


def _table_text(table: Table) -> str:
    return "\n".join([f"`{table.file}`: one row for each {table.row}.", *map(_column_text, table.keys + table.columns)])


def _column_text(column: Column) -> str:
    within = "" if column.tolerance is None else f", to within {column.tolerance:g}"
    if column.borderline:
        within = "; not checked where `{}` is within its tolerance of {:g}".format(*column.borderline)
    return f"- `{column.name}` ({_KINDS[column.kind]}{within}){': ' if column.meaning else ''}{column.meaning}"
