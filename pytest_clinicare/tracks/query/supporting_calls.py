"""Finds the logged calls whose results show a query answer, without judging whether their queries were right."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

from ...ehr.time_text import ISO_TIME
from ...ehr.tools.refs import FREE_FORM
from ...sandbox.trace import Call
from . import values
from .question import Column, Form
from .values import NUMBER, Value

_SMALL_RESULT = 50
"""The most rows in a result that can show a count. A larger one holds almost any small count by chance."""


def calls_that_read_data(calls: list[Call]) -> list[str]:
    """Return the ids of the calls that could show that something is not in the data."""
    return [call.id for call in calls if call.result_json and (call.tables or call.tool == "describe_tables")]


def supporting_calls(rows: list[list[Value]], form: Form, calls: list[Call]) -> list[list[str | None]]:
    """Return, for each cell of the answer, the id of the latest call that shows it."""
    grounded: list[tuple[Call, list[Any]]] = []
    for call in (call for call in calls if call.result_json):
        if call.tables:
            typed = _constant_columns(call.args.get("query", "")) if call.tool == "run_sql" else set()
            grounded.append((call, list(_shown(call, typed))))
        elif call.tool in FREE_FORM and (worked := _calculated_cells(call, grounded)):
            grounded.append((call, worked))
    found: dict[tuple[Value, str], str | None] = {}
    for row in rows:
        for value, column in zip(row, form.columns, strict=True):
            if (value, column.name) not in found:
                showing = (call.id for call, cells in reversed(grounded) if _shows(call, cells, value, column))
                found[value, column.name] = next(showing, None)
    return [[found[value, column.name] for value, column in zip(row, form.columns, strict=True)] for row in rows]


def _cells(value: Any) -> Iterator[Any]:
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _cells(item)
    else:
        yield value


def _shown(call: Call, but: set[int]) -> Iterator[Any]:
    for row in call.rows:
        yield from _cells([cell for number, cell in enumerate(row.values()) if number not in but])
    yield from call.result.get("stdout", "").splitlines()


def _constant_columns(query: object) -> set[int]:
    """Return the positions of the columns that are constants in the query, as in `SELECT 42 FROM patients`."""
    import sqlglot
    from sqlglot import exp

    try:
        tree = sqlglot.parse_one(str(query), dialect="duckdb")
    except (sqlglot.errors.SqlglotError, RecursionError):
        return set()
    # In a UNION, a constant may be the label of a computed row.
    if not isinstance(tree, exp.Select) or tree.is_star:
        return set()
    return {number for number, column in enumerate(tree.selects) if isinstance(column.unalias(), exp.Literal)}


def _numbers(text: str) -> set[Decimal]:
    """Return the numbers in a text. Commas are read both ways, since `[98,101,112]` is three numbers."""
    bare = ISO_TIME.sub(" ", text)
    return {abs(Decimal(number.replace(",", ""))) for number in NUMBER.findall(f"{bare} {bare.replace(',', ' ')}")}


def _calculated_cells(call: Call, earlier: list[tuple[Call, list[Any]]]) -> list[Any]:
    """Return the output of a call that reads no table, if it calculates with a value that an earlier call showed."""
    code = str(call.args.get("query") or call.args.get("code"))
    numbers, times = _numbers(code), set(ISO_TIME.findall(code))
    seen = (str(cell) for _, cells in earlier for cell in cells)
    if not any(numbers & _numbers(text) or any(text.startswith(time[:10]) for time in times) for text in seen):
        return []
    shown = list(_shown(call, set()))
    is_echo = not re.search(r"[-+*/(\[]", re.sub(r"print\(|(?<=[\s(])-(?=\d)", " ", code))
    return [] if is_echo else shown


def _shows(call: Call, cells: list[Any], value: Value, column: Column) -> bool:
    if value is None:
        return True
    if column.type == "count":
        if value == call.result["total"] and call.tables:
            return True
        if len(call.rows) > _SMALL_RESULT and call.tool not in FREE_FORM:
            return False
    return any(_is_in(cell, value, column) for cell in cells if cell is not None)


def _is_in(cell: Any, value: Value, column: Column) -> bool:
    """Return whether a cell holds the value. It may hold more, as a printed line does."""
    if column.type == "text":
        return bool(re.search(rf"(?<![^\W_]){re.escape(str(value))}(?![^\W_])", " ".join(str(cell).casefold().split())))
    pieces = [cell]
    if isinstance(cell, str):
        if column.type in ("time", "date"):
            pieces = ISO_TIME.findall(cell)
        else:
            pieces = re.findall(r"[\w.]+", cell) if column.type == "code" else NUMBER.findall(ISO_TIME.sub(" ", cell))
            # Digits in a list with no spaces, or after a label, as in `APR263`.
            pieces += re.findall(r"\b\d{1,18}\b(?=,)|(?<=[,A-Za-z])\d{1,18}\b", cell)
    for piece in pieces:
        with contextlib.suppress(ValueError):
            shown = values.read(piece, column)
            if shown == value or _rounds_to(shown, value, column):
                return True
    return False


def _rounds_to(shown: Value, value: Value, column: Column) -> bool:
    """Compare to the digits asked for, or else those given. Ignore the sign: a fall is often reported as its size."""
    if column.type != "number" or not isinstance(shown, Decimal) or not isinstance(value, Decimal):
        return False
    decimals = column.decimals if column.decimals is not None else max(0, -int(value.as_tuple().exponent))
    return abs(values.rounded(shown, min(decimals, 20))) == abs(values.rounded(value, min(decimals, 20)))
