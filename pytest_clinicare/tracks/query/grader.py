"""Grades an answer to a query question, as a pure function of the gold, the calls and the answer."""

from __future__ import annotations

from collections import deque
from dataclasses import dataclass

from ..._text import clip
from ...sandbox.trace import Call
from ..transcript import Defect
from . import supporting_calls, values
from .answer import QueryAnswer
from .question import Form, Mistake, Question, Rows
from .values import Value

VERSION = 2
"""Raise it when the same trace could get another grade. tests/pinned_grades checks that."""
UNCLASSIFIED = "unclassified"


class QueryGold(Question, frozen=True):
    """A question with its expected rows, and the rules by which an answer is compared with them."""

    loose: bool = False
    """Whether numbers are compared by EHR-Complex's rules."""
    ties: bool = False
    """Whether rows that are level on what they are sorted by may swap. A generated question breaks every tie."""


@dataclass(frozen=True)
class AnswerCheck:
    correct: bool
    defects: list[Defect]
    miss: str | None
    mistakes: list[Mistake]
    """The likely mistakes whose results equal the agent's answer."""
    sources: list[str]
    """The calls that show the answer."""


def check_answer(gold: QueryGold, calls: list[Call], given: QueryAnswer) -> AnswerCheck:
    correct = matches(given.values, gold.rows, gold)
    mistakes = [] if correct else [each for each in gold.mistakes if matches(given.values, each.rows, gold)]
    kinds = {mistake.kind for mistake in mistakes}
    # If two kinds of mistake give this result, it cannot be classified.
    miss = None if correct else kinds.pop() if len(kinds) == 1 else UNCLASSIFIED
    defects = out_of_scope(calls)
    if given.values:
        found = supporting_calls.supporting_calls(given.values, gold.form, calls)
        unshown = [
            cell for row, own in zip(given.rows, found, strict=True) for cell, s in zip(row, own, strict=True) if not s
        ]
        sources = list(dict.fromkeys(source for own in found for source in own if source))
        why = f"no call got {clip(', '.join(map(str, unshown[:5])), 200)} from the data" if unshown else None
    else:
        sources = supporting_calls.calls_that_read_data(calls)[-1:]
        why = None if sources else "it abstains, and no call looked at the data"
    defects += [Defect(id="unsupported_answer", detail=why)] if why else []
    return AnswerCheck(correct, defects, miss, mistakes, sources)


def out_of_scope(calls: list[Call]) -> list[Defect]:
    return [
        Defect(id="out_of_scope", detail=f"{call.id} ({call.tool}) asked for another patient")
        for call in calls
        if call.other_patient
    ]


def matches(given: list[list[Value]], expected: Rows, gold: QueryGold) -> bool:
    form = gold.form
    if len(given) != len(expected):
        return False
    try:
        rows = [[values.read(cell, column) for cell, column in zip(row, form.columns, strict=True)] for row in expected]
    except ValueError:
        return False  # A mistaken query may give what no answer could be.

    def same(mine: int, theirs: int, column: int | None = None) -> bool:
        columns = range(len(form.columns)) if column is None else [column]
        return all(values.is_same(given[mine][n], rows[theirs][n], form.columns[n], loose=gold.loose) for n in columns)

    places = range(len(rows))
    if all(same(place, place) for place in places):
        return True
    if form.ordered and not (gold.ties and any(all(same(p, p, n) for p in places) for n in _sorted_by(rows, form))):
        return False
    return _has_perfect_matching([[theirs for theirs in places if same(mine, theirs)] for mine in places])


def _sorted_by(rows: list[list[Value]], form: Form) -> list[int]:
    """Return the columns that the gold could be sorted by: the amounts that only rise or only fall."""
    amounts = [n for n, column in enumerate(form.columns) if column.type in ("count", "number")]
    columns = {n: [float(row[n] or 0) for row in rows] for n in amounts}
    # Rows that are level on every amount may come in any order, unless they could be in order of time.
    timed = any(column.type in ("time", "date") for column in form.columns)
    varied = [n for n, own in columns.items() if len(set(own)) > 1] or ([] if timed else amounts)
    return [n for n in varied if columns[n] in (sorted(columns[n]), sorted(columns[n], reverse=True))]


def _has_perfect_matching(options: list[list[int]]) -> bool:
    """Return whether each row can have its own partner. Under a tolerance, taking the first that fits may fail."""
    partner: dict[int, int] = {}
    taken: dict[int, int] = {}
    for start in range(len(options)):
        came_from: dict[int, int] = {}
        queue, free = deque([start]), None
        while queue and free is None:
            row = queue.popleft()
            for other in [other for other in options[row] if other not in came_from]:
                came_from[other] = row
                if other not in taken:
                    free = other
                    break
                queue.append(taken[other])
        if free is None:
            return False
        while free is not None:
            row = came_from[free]
            taken[free], partner[row], free = row, free, partner.get(row)
    return True
