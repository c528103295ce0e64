"""Keeps a copy of a small store's tables in column files, from which a chart is read without DuckDB or Arrow.

A case reads a few hundred rows. Loading those libraries and querying for the rows took a quarter of a run's CPU time.
"""

from __future__ import annotations

import functools
import json
import marshal
import operator
import threading
import zlib
from array import array
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .._errors import SetupError
from ..cache import damaged
from .records import Records, Slice
from .schema import TABLES, Row
from .store import Store

if TYPE_CHECKING:
    import pyarrow as pa

_MARSHAL_VERSION = 4
"""Fixed, so that each supported version of Python reads the files that another wrote."""


def write_columns(path: Path) -> None:
    """Write a column file for each table of the store at `path`, in a folder beside it."""
    from .arrow import patient_ranges

    (folder := path.with_suffix(".columns")).mkdir()
    with Store(path) as store:
        (folder / "meta.json").write_text(json.dumps(store.meta))
        for name in (name for name, count in store.counts.items() if count):
            table = store.query(f"SELECT * FROM {name}")
            columns = {column: _encode(table[column]) for column in table.column_names}
            (folder / name).write_bytes(_pack((patient_ranges(table), columns), level=0))


def _encode(cells: pa.ChunkedArray) -> bytes:
    """Return a column as its distinct values, and for each row a code: the position of its value among them."""
    from .arrow import times_as_text

    encoded = cells.combine_chunks().dictionary_encode(null_encoding="encode")
    values = times_as_text(encoded.dictionary).to_pylist()
    bits, typecode = (8, "B") if len(values) <= 2**8 else (16, "H") if len(values) <= 2**16 else (32, "I")
    codes = encoded.indices.cast(f"uint{bits}").buffers()[1].to_pybytes()
    return _pack((values, typecode, codes), level=1)


def _pack(data: Any, level: int) -> bytes:
    """Return the data as bytes. At level 0, zlib does not compress, and only adds a checksum."""
    return zlib.compress(marshal.dumps(data, _MARSHAL_VERSION), level)


def _unpack(packed: bytes) -> Any:
    return marshal.loads(zlib.decompress(packed))


class ColumnStore(Store):
    """A store in the cache that has column files. Its DuckDB file is opened only if SQL needs it."""

    def __init__(self, path: Path) -> None:
        self._folder = path.with_suffix(".columns")
        self._files: dict[str, _ColumnFile] = {}
        super().__init__(path)

    def _read_meta(self) -> dict[str, Any]:
        meta: dict[str, Any] = json.loads((self._folder / "meta.json").read_bytes())
        return meta

    def slice(self, table: str, subject_id: int) -> Slice:
        arrow = functools.partial(self._arrow, table, subject_id)
        with self._lock:
            if table not in self._files:
                self._files[table] = _ColumnFile(self._folder / table, self.counts[table])
        return Slice(arrow, self._files[table].records(subject_id))

    def _arrow(self, table: str, subject_id: int) -> pa.Table:
        try:
            return super().slice(table, subject_id).arrow()
        except SetupError as error:
            raise damaged(self.path.parent) from error


class _ColumnFile:
    """The file of one table. A column is decoded when it is first read."""

    def __init__(self, path: Path, count: int) -> None:
        self._ranges: dict[int, tuple[int, int]]
        self._encoded: dict[str, bytes]
        try:
            self._ranges, self._encoded = _unpack(path.read_bytes()) if count else ({}, {})
        except (OSError, zlib.error) as error:
            raise damaged(path.parent.parent) from error
        self._decoded: dict[str, tuple[list[Any], array[int]]] = {}
        self._lock = threading.Lock()
        self._whole = _ColumnRecords(self, 0, count) if TABLES[path.name].is_dictionary else None

    def records(self, subject_id: int) -> Records:
        return self._whole or _ColumnRecords(self, *self._ranges.get(subject_id, (0, 0)))

    def column(self, name: str) -> tuple[list[Any], array[int]]:
        if name not in self._decoded:
            # zlib lets other threads run, and without the lock each case in flight would decode a copy of its own.
            with self._lock:
                if name not in self._decoded:
                    values, typecode, codes = _unpack(self._encoded[name])
                    self._decoded[name] = values, array(typecode, codes)
        return self._decoded[name]

    def rows(self, positions: Sequence[int]) -> list[Row]:
        if len(positions) == 1:
            return self.rows([*positions, *positions])[:1]  # `itemgetter` gives a tuple only for two or more.
        names, at = list(self._encoded), operator.itemgetter(*positions)
        columns = [operator.itemgetter(*at(codes))(values) for values, codes in map(self.column, names)]
        return [dict(zip(names, row)) for row in zip(*columns)]  # noqa: B905 (`strict` costs a third more)


class _ColumnRecords(Records):
    def __init__(self, file: _ColumnFile, start: int, count: int) -> None:
        super().__init__(count)
        self._file, self._start = file, start

    def _column(self, name: str) -> list[Any]:
        if not self._count:
            return []
        values, codes = self._file.column(name)
        return [values[code] for code in codes[self._start : self._start + self._count]]

    def _make_rows(self, positions: Sequence[int]) -> list[Row]:
        return self._file.rows([self._start + position for position in positions])
