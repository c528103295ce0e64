"""Stores one synthetic patient's chart in a zip file of Arrow tables, from which a case reads only what it needs."""

from __future__ import annotations

import contextlib
import functools
import hashlib
import io
import zipfile
from collections.abc import Callable, Collection, Mapping, Sequence
from pathlib import Path
from typing import Any

import pyarrow as pa

from ..cache import damaged
from .arrow import arrow_schema, rows_at, times_as_text
from .chart import SlicedChart
from .records import Records, Slice
from .schema import REF_DIGITS, TABLES, Row, Table

_CODEC = "lz4"
_REFS = 16**REF_DIGITS
TableReader = Callable[[str], pa.RecordBatch | None]


def pack(table: pa.RecordBatch) -> bytes:
    sink = pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, table.schema) as writer:
        writer.write(table)
    return compress(sink.getvalue())


def compress(data: bytes | pa.Buffer) -> bytes:
    return bytes(len(data).to_bytes(8) + pa.compress(data, _CODEC, asbytes=True))


def write_members(path: Path, members: Mapping[str, bytes]) -> None:
    with zipfile.ZipFile(path, "w") as file:
        for name, data in members.items():
            file.writestr(zipfile.ZipInfo(name), data)


class ChartFile:
    """A file that `write_members` wrote, in the cache. It is read into memory whole, and so holds nothing open."""

    def __init__(self, path: Path) -> None:
        self._path = path
        try:
            self._zip = zipfile.ZipFile(io.BytesIO(path.read_bytes()))
        except (OSError, zipfile.BadZipFile) as error:
            raise damaged(path.parent) from error

    def read(self, name: str) -> pa.Buffer | None:
        try:
            packed = self._zip.read(name)
        except KeyError:
            return None
        except (zipfile.BadZipFile, EOFError, NotImplementedError, RuntimeError) as error:
            raise damaged(self._path.parent) from error
        return pa.decompress(memoryview(packed)[8:], int.from_bytes(packed[:8]), _CODEC)

    def table(self, name: str) -> pa.RecordBatch | None:
        return None if (stream := self.read(name)) is None else pa.ipc.open_stream(stream).read_next_batch()


class Dictionaries:
    """The dictionary tables that a scenario's charts share."""

    def __init__(self, read: TableReader) -> None:
        self.slice = functools.cache(lambda name: _slice(TABLES[name], read(name), 0))
        self.items = functools.cache(lambda name: {row["itemid"]: row for row in self.slice(name).records.all()})


class SyntheticChart(SlicedChart):
    """A generated chart. Its tables are stored without refs, subject_id, or the columns that no row has."""

    def __init__(self, subject_id: int, read: TableReader, dictionaries: Dictionaries) -> None:
        super().__init__(subject_id, frozenset())
        self._read, self._dictionaries = read, dictionaries

    def _read_slice(self, table: str) -> Slice:
        if TABLES[table].is_dictionary:
            return self._dictionaries.slice(table)
        return _slice(TABLES[table], self._read(table), self.subject_id)

    def items(self, table: str) -> dict[int, Row]:
        return self._dictionaries.items(table)


def _slice(table: Table, stored: pa.RecordBatch | None, subject_id: int) -> Slice:
    records = _StoredRecords(table, pa.record_batch({}) if stored is None else stored, subject_id)
    return Slice(functools.cache(records.arrow), records)


class _StoredRecords(Records):
    """The rows of a stored table. A ref is its row's position, scrambled, so it costs nothing to store or to find."""

    def __init__(self, table: Table, stored: pa.RecordBatch, subject_id: int) -> None:
        super().__init__(stored.num_rows)
        self._table, self._stored, self._subject_id = table, stored, subject_id
        self._names = frozenset(stored.schema.names)
        key = hashlib.sha256(f"{table.name} {subject_id}".encode()).digest()
        self._first, self._stride = int.from_bytes(key[:6]), int.from_bytes(key[6:12]) | 1
        self._blank: Row = dict.fromkeys(table.columns)
        if not table.is_dictionary:
            self._blank = {"ref": None, **self._blank, "subject_id": subject_id}

    def _refs(self, positions: Sequence[int]) -> list[str]:
        form, first, stride = f"{self._table.name}:%0{REF_DIGITS}x", self._first, self._stride
        return [form % ((first + position * stride) % _REFS) for position in positions]

    def _positions(self, column: str, values: Collection[Any]) -> list[int]:
        if column != "ref":
            return super()._positions(column, values)
        inverse, found = pow(self._stride, -1, _REFS), set()
        for ref in values:
            with contextlib.suppress(ValueError):
                position = (int(ref[-REF_DIGITS:], 16) - self._first) * inverse % _REFS
                if position < self._count and self._refs([position]) == [ref]:
                    found.add(position)
        return sorted(found)

    def _column(self, name: str) -> list[Any]:
        if name not in self._names:
            return self._refs(range(self._count)) if name == "ref" else [self._blank[name]] * self._count
        cells: list[Any] = times_as_text(self._stored[name]).to_pylist()
        return cells

    @functools.cached_property
    def _structs(self) -> pa.StructArray:
        return pa.StructArray.from_arrays(list(map(times_as_text, self._stored.columns)), self._stored.schema.names)

    def _make_rows(self, positions: Sequence[int]) -> list[Row]:
        blank = self._blank
        rows = [blank | row for row in rows_at(self._structs, positions)]
        if not self._table.is_dictionary:
            for row, ref in zip(rows, self._refs(positions), strict=True):
                row["ref"] = ref
        return rows

    def arrow(self) -> pa.Table:
        schema = arrow_schema(self._table, with_ref=not self._table.is_dictionary)
        columns = [
            self._stored[name].cast(kind) if name in self._names else pa.array(self._column(name), kind)
            for name, kind in zip(schema.names, schema.types, strict=True)
        ]
        return pa.Table.from_arrays(columns, schema=schema)
