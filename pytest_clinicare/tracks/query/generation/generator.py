"""Generates a cell's questions from a store: draws specs, runs them, and keeps those with one defensible answer."""

from __future__ import annotations

import functools
import itertools
import random
from collections import Counter
from collections.abc import Iterator
from datetime import date
from pathlib import Path
from typing import Any, NamedTuple

import duckdb

from ...._errors import SetupError, unknown
from ....ehr.store import Store
from ..question import CELLS, Cell, Mistake, Question, Rows
from .admission_index import Graph, Run, survey
from .spec_compiler import Plan, plan, slips
from .spec_sampler import Paths, Spec
from .sql_structure import components, shape

MOST_ROWS = 20
_BLOCK = 10
"""One question in each block is unanswerable."""
_COMMONEST = 0.05
"""The share of a cell's questions that may have the same answer."""
_DRAWS = 3_000
"""Failing to find a question in this many means that the store has no more."""
_PATIENCE = 15
_MARGIN = 1e-3
"""How near a number may be to a rounding boundary, in units of its last place."""


class _Result(NamedTuple):
    rows: Rows
    steady: bool
    """Whether no cell is null, and float error cannot change how one rounds."""
    settled: bool
    """Whether nothing else is open to argument."""


def generate(store: Store, cell: str, count: int, seed: int) -> list[Question]:
    """The first questions are the same whatever `count` is."""
    if cell not in CELLS:
        raise SetupError(unknown("scenario", cell, CELLS))
    graph = _graph(store.path, store.digest)
    with _connect(store.path) as connection:
        source = _Source(lambda sql: connection.execute(sql).fetchall(), graph, cell, seed)
        questions = list(itertools.islice(source, count))
    if len(questions) < count:
        raise SetupError(
            f"The store {store.path} gives only {len(questions):,} distinct questions for {cell}, and {count:,} were"
            " asked for. Ask for fewer, leave this scenario out, or use a store with more patients and tables."
        )
    return questions


def _connect(path: Path) -> duckdb.DuckDBPyConnection:
    # Store.query binds each query twice and builds an Arrow table, which nearly doubles the time.
    return duckdb.connect(path, read_only=True, config={"threads": "1"})


@functools.lru_cache(maxsize=2)
def _graph(path: Path, digest: str) -> Graph:
    with _connect(path) as connection:
        return survey(lambda sql: connection.execute(sql).fetchall())


class _Source:
    def __init__(self, run: Run, graph: Graph, cell: str, seed: int) -> None:
        self._run, self._contested = run, graph.contested
        self._dice = random.Random(f"{seed}/{cell}")
        intent, scope = cell.split("-")
        self._paths = Paths(graph, intent, scope, self._dice)
        self._tried: set[str] = set()
        self._answers: Counter[str] = Counter()

    def __iter__(self) -> Iterator[Question]:
        while True:
            gap = int(self._dice.random() * _BLOCK)
            for place in range(_BLOCK):
                # A store may be so large that every cohort has someone in it.
                question = (self._unanswerable() if place == gap else None) or self._answerable()
                if question is None:
                    return
                yield question

    def _answerable(self) -> Question | None:
        for spec, _ in filter(None, (self._paths.draw() for _ in range(_DRAWS))):
            sound = plan(spec)
            if not self._is_new(sound):
                continue
            rows, steady, settled = self._result(sound)
            if not (steady and settled and 0 < len(rows) <= (MOST_ROWS if sound.ask.many else 1)):
                continue
            # A lone 0 is too near to "nothing was found".
            if not any(rows[0]) or self._answers[_key(rows)] > _COMMONEST * self._answers.total():
                continue
            if all(self._result(other)[:2] == (rows, True) for other in self._readings(spec, sound)):
                self._answers[_key(rows)] += 1
                return self._question(spec, sound, rows)
        return None

    def _unanswerable(self) -> Question | None:
        size, misses = None, 0
        for drawn, needs in filter(None, (self._paths.draw() for _ in range(_DRAWS))):
            origin = plan(drawn)
            if not origin.ask.evidence:
                continue
            # Many conditions empty a cohort more easily, and their number must not give the answer away.
            size = len(drawn["where"]) if size is None else size
            if len(drawn["where"]) != size and misses < _PATIENCE:
                continue
            misses += 1
            for spec in self._paths.strays(drawn, needs):
                sound = plan(spec)
                if all(map(self._has_no_evidence, [sound, *self._readings(spec, sound)])):
                    # Starting from a question that has an answer keeps out wordings that could never have one.
                    if self._has_no_evidence(origin) or not self._is_new(sound):
                        break
                    return self._question(spec, sound, [])
        return None

    def _is_new(self, sound: Plan) -> bool:
        known = len(self._tried)
        self._tried.add(sound.text)
        return len(self._tried) > known

    def _readings(self, spec: Spec, sound: Plan) -> list[Plan]:
        """The query as others might fairly write it, with a concept's borderline codes."""
        return [plan(spec, key) for key in dict.fromkeys(sound.draft.concepts) if key in self._contested]

    def _has_no_evidence(self, query: Plan) -> bool:
        return not self._run(query.draft.select(f"SELECT 1 FROM {query.ask.evidence} LIMIT 1"))

    def _result(self, query: Plan) -> _Result:
        """Runs the query with what shows how firm its answer is: the unrounded numbers, and the row after the last."""
        ask, width = query.ask, len(query.ask.outputs)
        numbers = [(sql, column.decimals) for column, sql in ask.outputs if column.decimals is not None]
        found = self._run(query.draft.select(ask.select(*(sql for sql, _ in numbers), ask.doubt, spare_rows=1)))
        kept = found[: ask.limit]
        steady = all(None not in row[:-1] for row in found) and not any(
            abs(float(value) * 10**decimals % 1 - 0.5) < _MARGIN
            for row in kept
            for value, (_, decimals) in zip(row[width:-1], numbers, strict=True)
        )
        settled = not any(row[-1] for row in kept) and (not ask.limit or len(found) >= ask.limit)
        if ask.tie:
            place = [column.name for column, _ in ask.outputs].index(ask.tie)
            settled &= len({row[place] for row in found}) == len(found)
        kinds = [column.type for column, _ in ask.outputs]
        return _Result([list(map(_cell, row, kinds)) for row in kept], steady, settled)

    def _question(self, spec: Spec, sound: Plan, rows: Rows) -> Question:
        mistakes = []
        for slip, twisted in slips(spec, sound):
            wrong, steady, _ = self._result(twisted)
            differs = wrong != rows if sound.ask.ordered else _key(wrong) != _key(rows)
            if steady and differs and len(wrong) <= 5 * MOST_ROWS:
                mistakes.append(Mistake(**dict(slip), rows=wrong))
        return Question(
            spec=spec,
            subject_id=spec["subject_id"],
            text=sound.text,
            form=sound.ask.form,
            sql=sound.sql,
            rows=rows,
            mistakes=mistakes,
            shape=shape(sound.sql),
            components=components(sound.sql),
        )


def _cell(value: Any, kind: str) -> Cell:
    if value is None:
        return None
    if kind == "number":
        # Adding 0 turns -0.0 into 0.0.
        return float(value) + 0.0
    return str(value) if kind == "code" or isinstance(value, str | date) else int(value)


def _key(rows: Rows) -> str:
    """The same for the same rows in any order, and for 1 and 1.0."""
    return str(sorted(str([float(cell) if isinstance(cell, int) else cell for cell in row]) for row in rows))
