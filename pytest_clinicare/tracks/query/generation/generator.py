"""Generates questions from a store by sampling specs, running them, and keeping those with one defensible answer."""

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
from ..question import SCENARIOS, AnswerValue, Mistake, Question, Rows
from .admission_index import AdmissionIndex, RunSql, build_index
from .spec_compiler import BuiltQuery, build_query, mistaken_queries
from .spec_sampler import Spec, SpecSampler
from .sql_structure import components, shape

MAX_ROWS = 20
_BLOCK_SIZE = 10
"""One question in each block is unanswerable."""
_MAX_SAME_ANSWER_SHARE = 0.05
"""The largest share of a scenario's questions that may have the same answer."""
_MAX_DRAWS = 3_000
"""The number of draws without a new question after which the store is assumed to have no more."""
_MAX_MISSES = 15
"""The number of failed tries at an unanswerable question after which its number of conditions may change."""
_ROUNDING_MARGIN = 1e-3
"""How near a number may be to a rounding boundary, in units of its last place."""


class _QueryOutcome(NamedTuple):
    rows: Rows
    stable: bool
    """Whether no value is null, and floating-point error cannot change how any value rounds."""
    unambiguous: bool
    """Whether the rows are the only defensible answer, and fill the ranking if one was asked for."""


def generate(store: Store, scenario: str, count: int, seed: int) -> list[Question]:
    """Return `count` questions for the scenario. The first questions are the same whatever `count` is."""
    if scenario not in SCENARIOS:
        raise SetupError(unknown("scenario", scenario, SCENARIOS))
    index = _index(store.path, store.digest)
    with _connect(store.path) as connection:
        generator = _QuestionGenerator(lambda sql: connection.execute(sql).fetchall(), index, scenario, seed)
        questions = list(itertools.islice(generator, count))
    if len(questions) < count:
        raise SetupError(
            f"The store {store.path} gives only {len(questions):,} distinct questions for {scenario}, and {count:,}"
            " were asked for. Ask for fewer, leave this scenario out, or use a store with more patients and tables."
        )
    return questions


def _connect(path: Path) -> duckdb.DuckDBPyConnection:
    # Store.query binds each query twice and builds an Arrow table, which nearly doubles the time.
    return duckdb.connect(path, read_only=True, config={"threads": "1"})


@functools.lru_cache(maxsize=2)
def _index(path: Path, digest: str) -> AdmissionIndex:
    with _connect(path) as connection:
        return build_index(lambda sql: connection.execute(sql).fetchall())


class _QuestionGenerator:
    def __init__(self, run: RunSql, index: AdmissionIndex, scenario: str, seed: int) -> None:
        self._run, self._ambiguous_concepts = run, index.ambiguous_concepts
        self._rng = random.Random(f"{seed}/{scenario}")
        intent, scope = scenario.split("-")
        self._sampler = SpecSampler(index, intent, scope, self._rng)
        self._tried: set[str] = set()
        self._answers: Counter[str] = Counter()

    def __iter__(self) -> Iterator[Question]:
        while True:
            gap = int(self._rng.random() * _BLOCK_SIZE)
            for place in range(_BLOCK_SIZE):
                # A large store may have no empty cohort, so fall back to an answerable question.
                question = (self._unanswerable() if place == gap else None) or self._answerable()
                if question is None:
                    return
                yield question

    def _answerable(self) -> Question | None:
        for spec, _ in filter(None, (self._sampler.draw() for _ in range(_MAX_DRAWS))):
            correct = build_query(spec)
            if not self._is_new(correct):
                continue
            rows, stable, unambiguous = self._outcome(correct)
            if not (stable and unambiguous and 0 < len(rows) <= (MAX_ROWS if correct.ask.many else 1)):
                continue
            # An answer of 0 is too easily confused with "nothing was found".
            if not any(rows[0]) or self._answers[_answer_key(rows)] > _MAX_SAME_ANSWER_SHARE * self._answers.total():
                continue
            if all(self._outcome(other)[:2] == (rows, True) for other in self._borderline_variants(spec, correct)):
                self._answers[_answer_key(rows)] += 1
                return self._question(spec, correct, rows)
        return None

    def _unanswerable(self) -> Question | None:
        size, misses = None, 0
        for drawn, needs in filter(None, (self._sampler.draw() for _ in range(_MAX_DRAWS))):
            origin = build_query(drawn)
            if not origin.ask.required_step:
                continue
            # More conditions make an empty cohort likelier. Hold their number fixed, so that it is not a hint.
            size = len(drawn["where"]) if size is None else size
            if len(drawn["where"]) != size and misses < _MAX_MISSES:
                continue
            misses += 1
            for spec in self._sampler.unanswerable_candidates(drawn, needs):
                correct = build_query(spec)
                if all(map(self._required_step_is_empty, [correct, *self._borderline_variants(spec, correct)])):
                    # Require the original question to be answerable, to exclude wordings that never have an answer.
                    if self._required_step_is_empty(origin) or not self._is_new(correct):
                        break
                    return self._question(spec, correct, [])
        return None

    def _is_new(self, correct: BuiltQuery) -> bool:
        known = len(self._tried)
        self._tried.add(correct.text)
        return len(self._tried) > known

    def _borderline_variants(self, spec: Spec, correct: BuiltQuery) -> list[BuiltQuery]:
        """Return the variants of the query that each include one concept's borderline codes."""
        return [
            build_query(spec, key) for key in dict.fromkeys(correct.builder.concepts) if key in self._ambiguous_concepts
        ]

    def _required_step_is_empty(self, query: BuiltQuery) -> bool:
        return not self._run(query.builder.with_steps(f"SELECT 1 FROM {query.ask.required_step} LIMIT 1"))

    def _outcome(self, query: BuiltQuery) -> _QueryOutcome:
        """Run the query, also fetching the unrounded numbers and one extra row to check rounding and ties."""
        ask, width = query.ask, len(query.ask.outputs)
        numbers = [(sql, column.decimals) for column, sql in ask.outputs if column.decimals is not None]
        found = self._run(
            query.builder.with_steps(ask.select(*(sql for sql, _ in numbers), ask.ambiguous_if, extra_rows=1))
        )
        kept = found[: ask.limit]
        stable = all(None not in row[:-1] for row in found) and not any(
            abs(float(value) * 10**decimals % 1 - 0.5) < _ROUNDING_MARGIN
            for row in kept
            for value, (_, decimals) in zip(row[width:-1], numbers, strict=True)
        )
        unambiguous = not any(row[-1] for row in kept) and (not ask.limit or len(found) >= ask.limit)
        if ask.tie:
            place = [column.name for column, _ in ask.outputs].index(ask.tie)
            unambiguous &= len({row[place] for row in found}) == len(found)
        kinds = [column.type for column, _ in ask.outputs]
        return _QueryOutcome([list(map(_answer_value, row, kinds)) for row in kept], stable, unambiguous)

    def _question(self, spec: Spec, correct: BuiltQuery, rows: Rows) -> Question:
        mistakes = []
        for mistake, mistaken in mistaken_queries(spec, correct):
            wrong, stable, _ = self._outcome(mistaken)
            differs = wrong != rows if correct.ask.ordered else _answer_key(wrong) != _answer_key(rows)
            if stable and differs and len(wrong) <= 5 * MAX_ROWS:
                mistakes.append(Mistake(**dict(mistake), rows=wrong))
        return Question(
            spec=spec,
            subject_id=spec["subject_id"],
            text=correct.text,
            form=correct.ask.form,
            sql=correct.sql,
            rows=rows,
            mistakes=mistakes,
            shape=shape(correct.sql),
            components=components(correct.sql),
        )


def _answer_value(value: Any, kind: str) -> AnswerValue:
    if value is None:
        return None
    if kind == "number":
        # Adding 0 turns -0.0 into 0.0.
        return float(value) + 0.0
    return str(value) if kind == "code" or isinstance(value, str | date) else int(value)


def _answer_key(rows: Rows) -> str:
    """Return a key that ignores the order of the rows and the difference between 1 and 1.0."""
    return str(sorted(str([float(cell) if isinstance(cell, int) else cell for cell in row]) for row in rows))
