"""Finds the logged calls whose results show a query answer, without judging whether their queries were right."""

from __future__ import annotations

import contextlib
import functools
import re
from collections.abc import Iterable, Sequence
from decimal import Decimal
from typing import Any

from ...ehr.time_text import ISO_TIME
from ...ehr.tools.refs import FREE_FORM
from ...sandbox.trace import Call
from . import values
from .question import Column, Form
from .shown_values import Shown, TypedCell, reads_a_table, shown_values
from .values import NUMBER, Value

_SMALL_RESULT = 50
"""The most rows in a result that can show a count. A larger one holds almost any small count by chance."""
_AMOUNTS = ("count", "number")
_SMALLEST_SCALE = 3
"""With this many numbers to pick from, a CASE is a scale of points. With two, it may be `THEN 42 ELSE 0`."""


def calls_that_read_data(calls: list[Call]) -> list[str]:
    """Return the ids of the calls that could show that something is not in the data."""
    return [call.id for call in calls if call.result_json and (call.tool == "describe_tables" or reads_a_table(call))]


def supporting_calls(rows: list[list[Value]], form: Form, calls: list[Call]) -> list[list[str | None]]:
    """Return, for each cell of the answer, the id of the latest call that shows it."""
    results = shown_values(calls)[::-1]

    @functools.cache
    def showing(value: Value, column: Column) -> str | None:
        return next((shown.call.id for shown in results if _shows(shown, value, column)), None)

    def source(row: Sequence[tuple[Value, Column]], number: int) -> str | None:
        others = [*row[:number], *row[number + 1 :]]
        labelling = (shown.call.id for shown in results if _labels(shown, *row[number], others))
        return showing(*row[number]) or next(labelling, None)

    paired = [list(zip(row, form.columns, strict=True)) for row in rows]
    return [[source(row, number) for number in range(len(row))] for row in paired]


def _shows(shown: Shown, value: Value, column: Column) -> bool:
    if value is None:
        return True
    if column.type == "count":
        if value == shown.count:
            return True
        if len(shown.call.rows) > _SMALL_RESULT and shown.call.tool not in FREE_FORM:
            return False
    chosen = (cell.value for row in shown.rows for cell in row.typed if _is_finding(cell, value, column))
    return _any_holds((cell for row in shown.rows for cell in row.computed), value, column) or _any_holds(
        chosen, value, column
    )


def _is_finding(cell: TypedCell, value: Value, column: Column) -> bool:
    """Return whether a typed value says something of the data: a name that it bore out, a flag, or a scale's point."""
    if column.type in _AMOUNTS:
        return cell.among >= (2 if value in (0, 1) else _SMALLEST_SCALE)
    return cell.among > 0 and column.type in ("text", "code")


def _labels(shown: Shown, value: Value, column: Column, others: Sequence[tuple[Value, Column]]) -> bool:
    """Return whether a typed value labels a row that computes another value of the same row of the answer."""
    for row in shown.rows:
        for cell in (cell for cell in row.typed if (cell.among or column.type not in _AMOUNTS)):
            beside = [(other, own) for other, own in others if cell.among or own.type in _AMOUNTS]
            if _is_in(cell.value, value, column) and any(_any_holds(row.computed, *other) for other in beside):
                return True
    return False


def _any_holds(cells: Iterable[Any], value: Value, column: Column) -> bool:
    return any(_is_in(cell, value, column) for cell in cells)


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
