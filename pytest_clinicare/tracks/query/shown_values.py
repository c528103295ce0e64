"""Sorts the values in each call's result into those that come from the data and those that the agent typed."""

from __future__ import annotations

import functools
import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, NamedTuple

from ...ehr.time_text import ISO_TIME
from ...ehr.tools.refs import FREE_FORM
from ...sandbox.trace import Call
from .origins import DATA, FACTORS, NOTHING, Constant, Origin, any_of, comparable, typed
from .python_origins import trace_program
from .values import NUMBER

_QUOTED = re.compile(r"""(?<=['"])[^'"\n]{3,}(?=['"])""")
_MOST_SOUGHT = 200
"""The most constants that are looked for inside a longer text. Any number can match a whole cell."""


class TypedCell(NamedTuple):
    value: Any
    among: int
    """If the data decided whether it is shown, the number of constants that it picked from. Otherwise 0."""


class ShownRow(NamedTuple):
    """A row of a result, or a printed line."""

    computed: list[Any]
    """The values that are read from the data, or calculated from such values."""
    typed: list[TypedCell]


@dataclass(frozen=True)
class Shown:
    call: Call
    rows: list[ShownRow]
    count: int | None
    """The number of rows, if the data decided it."""

    @functools.cached_property
    def keys(self) -> set[str | Decimal]:
        """The values from the data, in the forms that a later calculation may use."""
        return _keys({str(cell) for row in self.rows for cell in row.computed} | {str(self.count or "")})


def reads_a_table(call: Call) -> bool:
    """Return whether a call read a table. A query may name one without reading it, as in `SELECT 1 AS patients`."""
    if call.tool != "run_sql" or not call.tables:
        return bool(call.tables)
    from .sql_origins import trace_query

    return trace_query(str(call.args.get("query"))).has_table


def shown_values(calls: Sequence[Call]) -> list[Shown]:
    """Return what each call shows, in the order in which the calls ended."""
    done: list[Shown] = []
    answered = [call for call in calls if call.result_json and (call.tables or call.tool in FREE_FORM)]
    for call in (call for call in calls if call.parent is None):
        inner = [each for each in answered if each.parent == call.id]
        for each in inner:
            done.append(_shown(each, done, []))
        if any(each is call for each in answered):
            done.append(_shown(call, done, done[len(done) - len(inner) :]))
    return done


def _shown(call: Call, earlier: Sequence[Shown], inner: Sequence[Shown]) -> Shown:
    code, total = str(call.args.get("query") or call.args.get("code")), call.result["total"]
    sorter, size, has_table = _Sorter(earlier, {}), DATA, bool(call.tables)
    columns, printed = [DATA], DATA
    if call.tool == "run_sql":
        from .sql_origins import trace_query

        found = trace_query(code)
        columns, size = found.of_result(list(call.rows[0]) if call.rows else []), found.size
        has_table = has_table and found.has_table
    elif call.tool == "run_python":
        program, passed_on = trace_program(code), _typed_into(inner)
        printed, size = program.output | passed_on, program.size | passed_on
        columns, sorter = [printed], _Sorter(earlier, program.times)

    def settled(origin: Origin) -> Origin:
        # With no table, only values that are typed into the code can have come from the data.
        if not has_table and not sorter.was_shown([code, *_QUOTED.findall(code)]):
            return Origin(constants=frozenset(each._replace(among=0) for each in origin.constants))
        return sorter.with_calculations(origin)

    columns, printed = [settled(each) for each in columns], settled(printed)
    rows = [sorter.row(zip(row.values(), _cycle(columns), strict=False)) for row in call.rows]
    rows += [sorter.row([(line, printed)]) for line in call.result.get("stdout", "").splitlines()]
    is_counted = _Sorter(earlier, {}).row([(total, settled(size))]).computed
    return Shown(call, rows, total if is_counted else None)


def _cycle(columns: Sequence[Origin]) -> Iterator[Origin]:
    yield from columns
    while True:
        yield columns[-1] if columns else DATA


def _typed_into(inner: Sequence[Shown]) -> Origin:
    """Return what a program typed into its own queries, which is no more computed for having passed through them."""
    cells = [
        cell for each in inner if not any(row.computed for row in each.rows) for row in each.rows for cell in row.typed
    ]
    found = Origin(constants=frozenset(Constant(str(cell.value), among=cell.among) for cell in cells))
    is_cut = len(inner) == 1 and inner[0].count is None and inner[0].call.result["total"] > 1
    return found | (typed(inner[0].call.result["total"]) if is_cut else NOTHING)


def _numbers(text: str) -> set[Decimal]:
    """Return the numbers in a text. Commas are read both ways, since `[98,101,112]` is three numbers."""
    bare = ISO_TIME.sub(" ", text)
    return {abs(Decimal(number.replace(",", ""))) for number in NUMBER.findall(f"{bare} {bare.replace(',', ' ')}")}


def _keys(texts: Iterable[str]) -> set[str | Decimal]:
    """Return the texts, and the numbers and the days in them."""
    found: set[str | Decimal] = set()
    for text in filter(None, texts):
        found.update(_numbers(text), (time[:10] for time in ISO_TIME.findall(text)), [text.casefold()])
    return found


def _leaves(value: Any) -> Iterator[Any]:
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _leaves(item)
    elif value is not None:
        yield value


class _Sorter:
    """Sorts the cells of one result."""

    def __init__(self, earlier: Sequence[Shown], times: Mapping[str, float]) -> None:
        self._earlier, self._left = earlier, dict(times)
        self._indexes: dict[Origin, dict[str | Decimal, Constant]] = {}

    def with_calculations(self, origin: Origin) -> Origin:
        """Return the origin, with each calculation on a value that an earlier call showed counted as data."""
        sound = {each for each in origin.constants if each.inputs and self.was_shown(each.inputs)}
        if not sound:
            return origin
        # `42 * 1` is still the typed 42, wherever the 1 came from.
        inputs = NOTHING if origin.reads else any_of(typed(text) for each in sound for text in each.inputs)
        return Origin(True, origin.constants - sound) | inputs.without(FACTORS)

    def was_shown(self, inputs: Iterable[str]) -> bool:
        keys = _keys(inputs)
        return any(not shown.keys.isdisjoint(keys) for shown in self._earlier)

    def row(self, cells: Iterable[tuple[Any, Origin]]) -> ShownRow:
        row = ShownRow([], [])
        for cell, origin in cells:
            if origin.reads and not origin.constants:
                row.computed.extend(_leaves(cell))
                continue
            for leaf in _leaves(cell):
                self._add(leaf, origin, row)
        return row

    def _add(self, value: Any, origin: Origin, row: ShownRow) -> None:
        if origin not in self._indexes:
            ranked = sorted(origin.constants, key=lambda each: (-len(each.text), each.among, each.text))
            self._indexes[origin] = {comparable(each.text): each for each in ranked if each.text}
        index = self._indexes[origin]
        if (constant := index.get(comparable(value))) and self._take(constant):
            row.typed.append(TypedCell(value, constant.among))
        elif not origin.reads:
            row.typed.append(TypedCell(value, min((each.among for each in origin.constants), default=0)))
        else:
            for constant in list(index.values())[:_MOST_SOUGHT] if isinstance(value, str) else ():
                text = constant.text.strip()
                if text not in value or not re.search(r"\w", text):
                    continue
                pattern = rf"(?<![\w.])(?<!\w[:/-]){re.escape(text)}(?:\.0+)?(?!\w|[.:/-]\w)"
                if re.search(pattern, value) and self._take(constant):
                    value = re.sub(pattern, " ", value, count=1)
                    row.typed.append(TypedCell(text, constant.among))
            row.computed.append(value)

    def _take(self, constant: Constant) -> bool:
        """Count one more showing of a constant, and return whether the code accounts for it."""
        self._left[constant.text] = self._left.get(constant.text, math.inf) - 1
        return self._left[constant.text] >= 0
