"""Converts between Arrow tables and rows."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import pyarrow as pa

from .records import Records, Slice
from .schema import Row, Table

_ARROW_TYPES = {
    "VARCHAR": pa.string(),
    "BIGINT": pa.int64(),
    "DOUBLE": pa.float64(),
    "TIMESTAMP": pa.timestamp("us"),
    "DATE": pa.date32(),
}


def arrow_schema(table: Table, *, with_ref: bool = True) -> pa.Schema:
    fields = [(column, _ARROW_TYPES[sql_type]) for column, sql_type in table.columns.items()]
    return pa.schema([("ref", pa.string()), *fields] if with_ref else fields)


def times_as_text(column: pa.Array) -> pa.Array:
    """Return a column of times or dates as a row writes them, and any other column unchanged."""
    if pa.types.is_timestamp(column.type):
        column = column.cast(pa.timestamp("s"), safe=False)
    return column.cast(pa.string()) if pa.types.is_temporal(column.type) else column


def as_structs(table: pa.Table) -> pa.StructArray:
    """Return the table as one struct for each row, with its times as text."""
    columns = [times_as_text(chunks.combine_chunks()) for chunks in table.columns]
    return pa.StructArray.from_arrays(columns, table.column_names)


def patient_ranges(table: pa.Table) -> dict[int, tuple[int, int]]:
    """Return each patient's first position and number of rows, in a table that is ordered by patient."""
    ranges, start = {}, 0
    for group in table["subject_id"].value_counts().to_pylist() if "subject_id" in table.column_names else ():
        ranges[group["values"]] = start, group["counts"]
        start += group["counts"]
    return ranges


def to_rows(table: pa.Table) -> list[Row]:
    rows: list[Row] = as_structs(table).to_pylist()
    return rows


def from_rows(table: Table, rows: Sequence[Row]) -> pa.Table:
    schema = arrow_schema(table)
    written = [(field.name, pa.string() if pa.types.is_temporal(field.type) else field.type) for field in schema]
    return pa.Table.from_struct_array(pa.array(rows, pa.struct(written))).cast(schema)


class ArrowRecords(Records):
    """Rows that are kept in the result of `as_structs`."""

    def __init__(self, structs: pa.StructArray) -> None:
        super().__init__(len(structs))
        self._structs = structs

    def _column(self, name: str) -> list[Any]:
        cells: list[Any] = self._structs.field(name).to_pylist()
        return cells

    def _make_rows(self, positions: Sequence[int]) -> list[Row]:
        if positions[-1] - positions[0] + 1 == len(positions):
            wanted = self._structs.slice(positions[0], len(positions))
        else:
            wanted = self._structs.take(pa.array(positions, pa.int32()))
        rows: list[Row] = wanted.to_pylist()
        return rows


class WholeTable:
    """A table of a store, held in memory and sliced by patient."""

    def __init__(self, table: pa.Table) -> None:
        self._table = table.combine_chunks()
        self._structs = as_structs(self._table)
        self._shared = None if "subject_id" in table.column_names else ArrowRecords(self._structs)
        self._ranges = patient_ranges(table)

    def slice(self, subject_id: int) -> Slice:
        if self._shared:
            return Slice(lambda: self._table, self._shared)
        start, count = self._ranges.get(subject_id, (0, 0))
        return Slice(lambda: self._table.slice(start, count), ArrowRecords(self._structs.slice(start, count)))
