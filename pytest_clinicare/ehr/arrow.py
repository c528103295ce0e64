"""Converts between Arrow tables and rows."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import Any

import pyarrow as pa

from .records import Records, Slice
from .schema import Row, Table

_FEW_ROWS = 4
"""Slicing out so many rows one by one is quicker than taking them together."""
ARROW_TYPES = {
    "VARCHAR": pa.string(),
    "BIGINT": pa.int64(),
    "DOUBLE": pa.float64(),
    "TIMESTAMP": pa.timestamp("us"),
    "DATE": pa.date32(),
}


def arrow_schema(table: Table, *, with_ref: bool = True) -> pa.Schema:
    fields = [(column, ARROW_TYPES[sql_type]) for column, sql_type in table.columns.items()]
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


def altered(table: Table, base: pa.Table, drop: Collection[str] | None, add: Sequence[Row]) -> pa.Table:
    """Return a table without some refs, or any if `drop` is None, and with rows added, in `Chart.rows`' order."""
    import pyarrow.compute as pc

    added, refs = from_rows(table, add), pa.array(sorted(drop or ()), pa.string())
    base = base.slice(0, 0) if drop is None else base
    places = pc.index_in(added["ref"], base["ref"]).to_pylist()
    changed = {
        place: len(base) + n for n, place in enumerate(places) if place is not None and add[n]["ref"] in (drop or ())
    }
    gone = set(pc.index_in(refs, base["ref"]).to_pylist())
    order = [changed.get(place, place) for place in range(len(base)) if place in changed or place not in gone]
    order += [place for place in range(len(base), len(base) + len(add)) if place not in changed.values()]
    rows = pa.concat_tables([base, added]).take(pa.array(order, pa.int32()))
    return rows.sort_by(table.time) if table.time and add else rows


def rows_at(structs: pa.StructArray, positions: Sequence[int]) -> list[Row]:
    """Return the rows at some positions, which are in ascending order and not empty."""
    is_a_run = positions[-1] - positions[0] + 1 == len(positions)
    if not is_a_run and len(positions) <= _FEW_ROWS:
        return [row for position in positions for row in structs.slice(position, 1).to_pylist()]
    wanted = structs.slice(positions[0], len(positions)) if is_a_run else structs.take(pa.array(positions, pa.int32()))
    rows: list[Row] = wanted.to_pylist()
    return rows


class ArrowRecords(Records):
    """Rows that are kept in the result of `as_structs`."""

    def __init__(self, structs: pa.StructArray) -> None:
        super().__init__(len(structs))
        self._structs = structs

    def _column(self, name: str) -> list[Any]:
        cells: list[Any] = self._structs.field(name).to_pylist()
        return cells

    def _make_rows(self, positions: Sequence[int]) -> list[Row]:
        return rows_at(self._structs, positions)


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
