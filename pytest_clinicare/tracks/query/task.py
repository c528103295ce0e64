"""Defines `QueryTask`, which an agent receives on the query track, and builds its prompt."""

from __future__ import annotations

import json
from collections.abc import Collection

from pydantic import BaseModel

from .answer import UNANSWERABLE
from .question import Column, Question


class QueryTask(BaseModel, frozen=True):
    """A question about the database. It has the fields of an audit `Task`, and nothing in it hints at the answer."""

    id: str
    scenario: str
    question: str
    params: dict[str, str]
    """The spec of a generated question, as JSON under the key `spec`. It is empty for a question from a file."""
    subject_id: int | None
    """The patient, or None for a question about the population."""
    form: tuple[Column, ...]
    """The answer's columns, each with `name`, `type`, `decimals` and `unit`."""
    prompt: str


_RULES = f"""\
Each value that you give must appear in the result of one of your calls, so count and calculate with SQL or Python, \
not in your head. A value that you type into a query or a print does not count. Ids, codes and counts must be exact. \
Write a time as YYYY-MM-DD HH:MM:SS.

If the data cannot answer the question, because something that it takes for granted is not recorded, do not guess: \
having looked, say that it is {UNANSWERABLE}.

Answer with {{"answer": ..., "confidence": 0.0 to 1.0, "rationale": "..."}}, or with {{"{UNANSWERABLE}": true}}.
"""


def make_task(
    case_id: str, scenario: str, question: Question, conventions: str, missing: Collection[str], max_calls: int | None
) -> QueryTask:
    form, subject = question.form, question.subject_id
    whose = "a hospital's database" if subject is None else f"the chart of one patient, subject_id {subject}"
    budget = f", in at most {max_calls} calls" if max_calls else ""
    row = "value" if len(form.columns) == 1 else "object"
    order = ", in the order that the question asks for" if form.ordered else ", in any order"
    shape = f"a list of {row}s{order}" if form.many else f"one {row}"
    parts = [
        f"Answer a question about {whose} (MIMIC-IV). Explore the data with the tools{budget}.",
        f"## Question\n\n{question.text}",
        missing and f"This database lacks these tables, for every patient: {', '.join(sorted(missing))}.",
        conventions and f"## Conventions\n\n{conventions.strip()}",
        f"## Answer\n\nThe answer is {shape}:\n\n" + "\n".join(map(_describe_column, form.columns)),
        _RULES,
    ]
    return QueryTask(
        id=case_id,
        scenario=scenario,
        question=question.text,
        params={"spec": json.dumps(question.spec)} if question.spec else {},
        subject_id=subject,
        form=form.columns,
        prompt="\n\n".join(str(part) for part in parts if part),
    )


def _describe_column(column: Column) -> str:
    places = None if column.decimals is None else f"to {column.decimals} decimal place{'s' * (column.decimals != 1)}"
    places = "a whole number" if column.decimals == 0 else places
    kind = "whole number" if column.type == "count" else column.type
    return f"- `{column.name}` ({', '.join(filter(None, [kind, column.unit, places]))})"
