"""One table's source, CSV or Parquet, as typed rows. No message here quotes the data: it may be restricted."""

from __future__ import annotations

import csv
import gzip
import hashlib
import re
import zlib
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import TextIO

import duckdb
import pyarrow as pa

from .._errors import SetupError
from . import cells
from .cells import DayOrder, quote
from .schema import NOTE_TABLES, Table
from .writer import with_refs

_LONGEST_ROW = 8_000_000
_TITLE_ROWS = 30
_READING = {"memory_limit": "400MB", "threads": "1", "temp_directory": "", "enable_external_file_cache": "false"}


class DayOrderFound(Exception):
    """The file's dates have the year last, and the source now knows how to read them: start again."""


class Source(ABC):
    def __init__(self, path: Path, table: Table, files: Sequence[Path]) -> None:
        self.path, self.table, self._files = path, table, files
        self.notes: list[str] = []
        """What the user should know about how it is read."""
        self._order: DayOrder | None = None

    @abstractmethod
    def _text_cells(self) -> list[str]:
        """For each file, a query for the table's columns as text, null where empty."""

    @abstractmethod
    def locate(self, column: str, value: str) -> str:
        """The file and the line of the first such cell."""

    @abstractmethod
    def _explain(self, error: str) -> str:
        """Why the file does not parse."""

    def checksum(self) -> str:
        """For one file, its SHA-256."""
        sums = []
        for path in self._files:
            with path.open("rb") as file:
                sums.append(hashlib.file_digest(file, "sha256").hexdigest())
        if self.path.is_file():
            return sums[0]
        names = [path.relative_to(self.path).as_posix() for path in self._files]
        return hashlib.sha256(repr((names, sums)).encode()).hexdigest()

    def batches(self) -> Iterator[pa.RecordBatch]:
        """The rows, with refs. One that does not parse stops the import: none is ever dropped."""
        columns = ", ".join(
            f'{cells.typed(_name(column), column, sql_type, self._order)} AS "{column}"'
            for column, sql_type in self.table.columns.items()
        )
        size = 2048 if self.table.name in NOTE_TABLES else 32_768
        try:
            with connect() as connection:
                for part in self._text_cells():
                    query = with_refs(self.table, f"SELECT {columns} FROM ({part})")
                    yield from connection.sql(query).to_arrow_reader(size)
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
            return SetupError(self._explain(error))
        column, value = bad[1], bytes.fromhex(bad[2]).decode()
        if not self._order and re.fullmatch(cells.YEAR_LAST, value):
            try:
                self._order = self._day_order()
            except (duckdb.Error, UnicodeError):
                return SetupError(self._explain(""))
            if self._order:
                self.notes.append(f"{self.path}: dates are read {self._order}, as some of them can only be.")
                return DayOrderFound()
        fault = cells.complaint(column, self.table.columns[column], value, self._order)
        return SetupError(f"{self.locate(column, value)}: {fault}.")

    def _day_order(self) -> DayOrder | None:
        """A number over 12 can only be a day. None if the file has no such date, or has them both ways."""
        times = [_name(column) for column, kind in self.table.columns.items() if kind in ("TIMESTAMP", "DATE")]
        first, second = (f"max(regexp_extract(cell, '{cells.YEAR_LAST}', {n})::INTEGER) > 12" for n in (1, 2))
        with connect() as connection:
            found = [
                row
                for part in self._text_cells()
                for row in connection.execute(
                    f"SELECT {first}, {second} FROM (SELECT unnest([{', '.join(times)}]::VARCHAR[]) AS cell"
                    f" FROM ({part})) WHERE regexp_full_match(cell, '{cells.YEAR_LAST}')"
                ).fetchall()
            ]
        day_first, month_first = map(any, zip(*found, strict=True))
        return None if day_first == month_first else "day first" if day_first else "month first"

    def _check_header(self, header: Sequence[str], advice: str = "") -> None:
        if lacking := [column for column in self.table.columns if column not in header]:
            raise SetupError(f"{self.path} has no column {', '.join(lacking)}.{advice}")
        if twice := [column for column in self.table.columns if header.count(column) > 1]:
            raise SetupError(f"{self.path} has the column {twice[0]} twice.")


class CsvSource(Source):
    def __init__(self, path: Path, table: Table) -> None:
        super().__init__(path, table, [path])
        self._zipped = path.name.lower().endswith(".gz")
        try:
            with self._open() as file:
                lines = list(islice(iter(lambda: file.readline(100_000), ""), _TITLE_ROWS))
        except (gzip.BadGzipFile, EOFError, zlib.error):
            raise SetupError(f"{path} is damaged or cut short, or is not gzip. Download it again.") from None
        # A spreadsheet may have a title above the header, which is the first line to name the most columns.
        candidates = [
            (number, delimiter, [_header_name(name) for name in next(csv.reader([line], delimiter=delimiter))])
            for number, line in enumerate(lines or [""])
            for delimiter in sorted(",;\t|", key=line.count, reverse=True)
        ]
        self._skip, self._delimiter, self._header = max(candidates, key=lambda c: len(table.columns.keys() & c[2]))
        self._check_header(self._header, " It must be CSV in UTF-8, with a header that names MIMIC's columns.")
        # DuckDB skips records, not lines, and a title may span several.
        self._title_records = self._count_titles(lines[: self._skip])

    def _count_titles(self, lines: Sequence[str]) -> int:
        try:
            titles = list(csv.reader(lines, delimiter=self._delimiter, strict=True))
        except csv.Error:
            raise SetupError(f"{self.path}: the quotes above the header do not match up. Remove those lines.") from None
        if any(len(fields) == len(self._header) and sum(map(bool, fields)) > len(fields) / 2 for fields in titles):
            raise SetupError(f"{self.path} has a row of data above its header, line {self._skip + 1}. Move the header.")
        return len(titles)

    def batches(self) -> Iterator[pa.RecordBatch]:
        # DuckDB takes no notice of the checksum that ends a gzip file, nor of its absence.
        if self._zipped:
            try:
                with gzip.open(self.path) as file:
                    while file.read(2**20):
                        pass
            except (gzip.BadGzipFile, EOFError, zlib.error):
                raise SetupError(f"{self.path} is damaged or cut short. Download it again.") from None
        yield from super().batches()

    def _open(self) -> TextIO:
        if self._zipped:
            return gzip.open(self.path, "rt", encoding="utf-8-sig", errors="surrogateescape", newline="")
        return self.path.open(encoding="utf-8-sig", errors="surrogateescape", newline="")

    def _text_cells(self) -> list[str]:
        names = [f"c{index}" for index in range(len(self._header))]
        chosen = ", ".join(f'c{self._header.index(column)} AS "{column}"' for column in self.table.columns)
        types = ", ".join(f"'{name}': 'VARCHAR'" for name in names)
        return [
            f"SELECT {chosen} FROM read_csv({literal(self.path)}, columns={{{types}}}, header=true, auto_detect=false,"
            f" skip={self._title_records}, delim='{self._delimiter}', quote='\"', escape='\"', strict_mode=true,"
            f" compression='{'gzip' if self._zipped else 'none'}', max_line_size={_LONGEST_ROW},"
            f" buffer_size={2 * _LONGEST_ROW}, hive_partitioning=false) WHERE coalesce({', '.join(names)}) IS NOT NULL"
        ]

    def _records(self) -> Iterator[tuple[int, list[str]]]:
        """Each with its first line. DuckDB counts records, which are not lines once a note spans several."""
        line = self._skip + 1
        try:
            with self._open() as file:
                csv.field_size_limit(_LONGEST_ROW)
                reader = csv.reader(islice(file, self._skip, None), delimiter=self._delimiter, strict=True)
                for record in reader:
                    if record and line > self._skip + 1:
                        yield line, record
                    line = self._skip + reader.line_num + 1
        except csv.Error:
            raise SetupError(f"{self.path}, line {line}: the quotes do not match up.") from None
        except (gzip.BadGzipFile, EOFError, zlib.error):
            raise SetupError(f"{self.path} is damaged or cut short after line {line - 1}. Download it again.") from None

    def locate(self, column: str, value: str) -> str:
        index = self._header.index(column)
        lines = (line for line, record in self._records() if any(record) and record[index : index + 1] == [value])
        return f"{self.path}, line {next(lines, 'unknown')}"

    def _explain(self, error: str) -> str:
        for line, record in self._records():
            if len(record) != len(self._header):
                return f"{self.path}, line {line}: {len(record)} fields, where the header has {len(self._header)}."
            if _NOT_UTF8.search("".join(record)):
                name = next(name for name, cell in zip(self._header, record, strict=True) if _NOT_UTF8.search(cell))
                column = name if name in self.table.columns else "an extra column"
                return f"{self.path}, line {line}: the text is not UTF-8 in {column}. Save the file as UTF-8."
        return f"{self.path} mixes LF and CRLF line endings, or is not CSV. Save it with one kind of line ending."


_NOT_UTF8 = re.compile("[\udc80-\udcff]")


def _header_name(text: str) -> str:
    return re.sub(r"[\s-]+", "_", text.strip().lower())


def _name(column: str) -> str:
    return f'"{column}"'


def literal(path: Path) -> str:
    """The brackets stop DuckDB from taking part of a folder's name as a pattern."""
    return quote(re.sub(r"[\[*?]", r"[\g<0>]", str(path.absolute())))


def connect() -> duckdb.DuckDBPyConnection:
    connection = duckdb.connect(config={**_READING})
    connection.execute("SET enable_progress_bar = false; SET TimeZone = 'UTC'")
    return connection
