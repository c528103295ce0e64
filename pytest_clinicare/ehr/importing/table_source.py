"""Defines `TableSource`, which reads a table's files as typed rows. No message quotes the data."""

from __future__ import annotations

import hashlib
import os
import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import duckdb
import pyarrow as pa

from ..._errors import SetupError
from ..schema import NOTE_TABLES, Table
from ..writer import with_refs
from . import cells
from .cells import DayOrder, quote

_READING = {"memory_limit": "400MB", "threads": "1", "temp_directory": "", "enable_external_file_cache": "false"}


class ReadAgain(Exception):
    """A signal that a table's files must be read in another way. Drop the rows so far, and ask for them again."""


class TableSource(ABC):
    """The CSV or Parquet files of one table."""

    def __init__(self, path: Path, table: Table, files: Sequence[Path]) -> None:
        self.path, self.table, self._files = path, table, files
        self.notes: list[str] = []
        """What the user should know about how it is read."""
        self.unread_neighbours: Sequence[Path] = ()
        """The numbered files in its folder that have the table's name and are not read."""
        self._order: DayOrder | None = None
        self._batch_rows = 2048 if table.name in NOTE_TABLES else 32_768

    @abstractmethod
    def _text_cells(self, connection: duckdb.DuckDBPyConnection) -> Iterable[str]:
        """Yield queries for the table's columns as text, null where empty. Run each before asking for the next."""

    @abstractmethod
    def locate(self, column: str, value: str) -> str:
        """Return the file and the line of the first cell with this value."""

    @abstractmethod
    def _unreadable(self) -> Exception:
        """Return what to raise when DuckDB cannot parse a file."""

    @property
    def has_parts(self) -> bool:
        return len(self._files) > 1

    def parts(self) -> Iterator[tuple[Path, TableSource]]:
        """Yield each file with a source that reads it alone."""
        for file in self._files:
            part = type(self)(self.path, self.table, [file])
            part._order = self._order
            yield file, part

    def checksum(self) -> str:
        """Return the SHA-256 of the file, or a hash of the names and checksums of the parts."""
        sums = []
        for path in self._files:
            with path.open("rb") as file:
                sums.append(hashlib.file_digest(file, "sha256").hexdigest())
        if self.path.is_file():
            return sums[0]
        names = [os.path.relpath(path, self.path) for path in self._files]
        return hashlib.sha256(repr((names, sums)).encode()).hexdigest()

    def batches(self) -> Iterator[pa.RecordBatch]:
        """Yield the rows, with refs. One that does not parse stops the import: none is ever dropped."""
        columns = ", ".join(
            f'{cells.typed(_name(column), column, sql_type, self._order)} AS "{column}"'
            for column, sql_type in self.table.columns.items()
        )
        try:
            with connect() as connection:
                for part in self._text_cells(connection):
                    query = with_refs(self.table, f"SELECT {columns} FROM ({part})")
                    yield from connection.sql(query).to_arrow_reader(self._batch_rows)
            return
        except (duckdb.Error, pa.ArrowException, OSError, UnicodeError) as error:
            text = str(error)
        # Raised out here, so that no traceback carries DuckDB's message, which quotes the line.
        raise self._refusal(text)

    def _refusal(self, error: str) -> BaseException:
        if "INTERRUPT" in error.upper()[:40]:
            return KeyboardInterrupt()
        if "Out of Memory" in error[:80] or "alloc" in error[:40]:
            return SetupError(f"Ran out of memory reading {self.path}. An import needs about 2 GB.")
        if not (bad := cells.BAD_CELL.search(error)):
            return self._unreadable()
        column, value = bad[1], bytes.fromhex(bad[2]).decode()
        if not self._order and re.fullmatch(cells.YEAR_LAST, value):
            try:
                self._order = self._day_order()
            except (duckdb.Error, UnicodeError):
                return self._unreadable()
            if self._order:
                self.notes.append(f"{self.path}: dates are read {self._order}, as some of them can only be.")
                return ReadAgain()
        fault = cells.describe_bad_cell(column, self.table.columns[column], value, self._order)
        return SetupError(f"{self.locate(column, value)}: {fault}.")

    def _day_order(self) -> DayOrder | None:
        """Return the order that a number over 12 shows, or None if the files show neither order or both."""
        times = [_name(column) for column, kind in self.table.columns.items() if kind in ("TIMESTAMP", "DATE")]
        first, second = (f"max(regexp_extract(cell, '{cells.YEAR_LAST}', {n})::INTEGER) > 12" for n in (1, 2))
        with connect() as connection:
            found = [
                row
                for part in self._text_cells(connection)
                for row in connection.execute(
                    f"SELECT {first}, {second} FROM (SELECT unnest([{', '.join(times)}]::VARCHAR[]) AS cell"
                    f" FROM ({part})) WHERE regexp_full_match(cell, '{cells.YEAR_LAST}')"
                ).fetchall()
            ]
        day_first, month_first = map(any, zip(*found, strict=True))
        return None if day_first == month_first else "day first" if day_first else "month first"

    def _check_header(self, file: Path | str, header: Sequence[str], advice: str = "") -> None:
        if lacking := [column for column in self.table.columns if column not in header]:
            raise SetupError(f"{file} has no column {', '.join(lacking)}.{advice}")
        if twice := [column for column in self.table.columns if header.count(column) > 1]:
            raise SetupError(f"{file} has the column {twice[0]} twice.")


def _name(column: str) -> str:
    return f'"{column}"'


def path_literal(path: Path) -> str:
    """Return a path as a SQL string, with the characters escaped that DuckDB would take as a pattern."""
    return quote(re.sub(r"[\[*?]", r"[\g<0>]", str(path.absolute())))


def connect() -> duckdb.DuckDBPyConnection:
    connection = duckdb.connect(config={**_READING})
    connection.execute("SET enable_progress_bar = false; SET TimeZone = 'UTC'")
    return connection
