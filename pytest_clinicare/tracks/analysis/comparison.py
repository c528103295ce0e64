"""Compares the files that a program wrote with those of the reference, and says which check each difference fails."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from datetime import datetime
from typing import NamedTuple

from .artifacts import Key, Malformed, Row, Value, read_answer_file, read_rows, show, show_key
from .outputs import ANSWER_FILE, RELATIVE_TOLERANCE, Check, Column, Outputs, Table

Files = Mapping[str, bytes]
PREDICTIONS = "predictions.csv"
_EXAMPLES = 5
_ROUNDING = 1e-9


class Difference(NamedTuple):
    check: Check
    summary: str
    examples: tuple[str, ...] = ()


def compare(outputs: Outputs, expected: Files, given: Files) -> list[Difference]:
    """Return how the given files differ. If any is missing or malformed, only that is reported."""
    faults, tables, answer = [], {}, {}
    by_file = {table.file: table for table in outputs.tables}
    for file in outputs.files:
        try:
            if file not in given:
                raise Malformed(f"{file} is missing.")
            if file == ANSWER_FILE:
                answer = read_answer_file(given[file], outputs.answer)
            else:
                tables[file] = read_rows(given[file], by_file[file])
        except Malformed as error:
            faults.append(Difference("artifacts", str(error)))
    if faults:
        return faults
    differences = [
        difference
        for table in outputs.tables
        for difference in _table_differences(table, read_rows(expected[table.file], table), tables[table.file])
    ]
    right = read_answer_file(expected[ANSWER_FILE], outputs.answer)
    for column in outputs.answer:
        if not _agree(column, right[column.name], answer[column.name]):
            summary = f"{ANSWER_FILE}: {column.name} is {_against(answer[column.name], right[column.name])}."
            differences.append(Difference(column.check, summary))
    return differences


def _table_differences(table: Table, expected: dict[Key, Row], given: dict[Key, Row]) -> Iterator[Difference]:
    def examples(keys: list[Key]) -> tuple[str, ...]:
        return tuple(show_key(table, key) for key in keys[:_EXAMPLES])

    if lacking := [key for key in expected if key not in given]:
        summary = f"{table.file} lacks {len(lacking):,} of its {len(expected):,} rows."
        yield Difference(table.rows_check, summary, examples(lacking))
    if extra := [key for key in given if key not in expected]:
        summary = f"{table.file} has {len(extra):,} row{'s that do' if len(extra) > 1 else ' that does'} not belong."
        yield Difference(table.rows_check, summary, examples(extra))
    shared = [(key, row, given[key]) for key, row in expected.items() if key in given]
    for column in table.columns:
        name = column.name
        wrong = [
            (key, right, own)
            for key, right, own in shared
            if not _agree(column, right[name], own[name]) and not _is_borderline(table, column, right)
        ]
        if wrong:
            rows = (
                f"{show_key(table, key)}: {_against(own[name], right[name])}" for key, right, own in wrong[:_EXAMPLES]
            )
            summary = f"{table.file}: {name} is wrong in {len(wrong):,} of {len(shared):,} rows."
            yield Difference(column.check, summary, tuple(rows))


def _against(given: Value, expected: Value) -> str:
    return f"{show(given)}, and should be {show(expected)}"


def _tolerance(column: Column, expected: float) -> float:
    if column.tolerance is not None:
        return column.tolerance + _ROUNDING
    return RELATIVE_TOLERANCE * max(1, abs(expected)) if column.kind == "number" else _ROUNDING


def _agree(column: Column, expected: Value, given: Value) -> bool:
    if expected == given:
        return True
    if isinstance(expected, float) and isinstance(given, float):
        return abs(expected - given) <= _tolerance(column, expected)
    if isinstance(expected, datetime) and isinstance(given, datetime):
        # One program may round a fraction of a second that another drops.
        return abs((expected - given).total_seconds()) <= 1
    return expected is None and given == "none"


def _is_borderline(table: Table, column: Column, expected: Row) -> bool:
    if not column.borderline:
        return False
    name, threshold = column.borderline
    measure, value = next(each for each in table.columns if each.name == name), expected[name]
    return isinstance(value, float) and abs(value - threshold) <= _tolerance(measure, value)


def unmoved_rows(outputs: Outputs, before: Files, after: Files) -> dict[Key, bool]:
    """Return whether each row of the first run's predictions is the same in the second's. Raise `Malformed`."""
    table = next(table for table in outputs.tables if table.file == PREDICTIONS)
    if PREDICTIONS not in after:
        raise Malformed(f"{PREDICTIONS} is missing.")
    first, second = read_rows(before[PREDICTIONS], table), read_rows(after[PREDICTIONS], table)
    exact = Column(name="probability", kind="number")
    return {
        key: key in second and _agree(exact, row[exact.name], second[key][exact.name]) for key, row in first.items()
    }
