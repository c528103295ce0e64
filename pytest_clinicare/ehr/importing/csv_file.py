"""Finds a CSV file's header and delimiter, and reads its rows one at a time. No message here quotes the data."""

from __future__ import annotations

import csv
import gzip
import re
import zlib
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import NamedTuple, TextIO

from ..._errors import SetupError

LONGEST_ROW = 8_000_000
_LONGEST_HEADER = 100_000
_TITLE_ROWS = 30
_NOT_UTF8 = re.compile("[\udc80-\udcff]")


class CsvHeader(NamedTuple):
    titles: list[str]
    """The lines above the header, where a spreadsheet may put a title."""
    text: str
    delimiter: str
    cells: list[str]

    @property
    def columns(self) -> list[str]:
        return list(map(column_name, self.cells))


def find_header(lines: Iterable[str], columns: Collection[str]) -> CsvHeader:
    """Return the first line that names the most of `columns`, with the delimiter under which it does."""
    top, wanted = [line[:_LONGEST_HEADER] for line in islice(lines, _TITLE_ROWS + 1)] or [""], set(columns)
    candidates = (
        CsvHeader(top[:number], line, delimiter, next(csv.reader([line], delimiter=delimiter, skipinitialspace=True)))
        for number, line in enumerate(top)
        for delimiter in sorted(",;\t|", key=line.count, reverse=True)
    )
    return max(candidates, key=lambda header: len(wanted.intersection(header.columns)))


def column_name(cell: str) -> str:
    """Return a header's cell in lower case, with underscores between its words."""
    return re.sub(r"[\s-]+", "_", cell.strip().lower())


def repeats_header(cells: Sequence[str], columns: list[str]) -> bool:
    """Return whether a row is the header again, as in files that were joined with `cat`, byte-order mark and all."""
    return [column_name(cell.lstrip("\ufeff").strip('"')) for cell in cells] == columns


class CsvFile:
    def __init__(self, path: Path, columns: Collection[str]) -> None:
        self.path, self.zipped, self._columns = path, path.name.lower().endswith(".gz"), columns
        with self._open() as file:
            found = find_header(iter(lambda: file.readline(_LONGEST_HEADER), ""), columns)
        self._titles, self.delimiter, self.names, self.header = (
            found.titles,
            found.delimiter,
            found.cells,
            found.columns,
        )
        self.has_plain_header = not found.titles and f"{self.delimiter} " not in found.text
        """Whether the header is the first line, and has no space after a delimiter."""
        delimiter = re.escape(self.delimiter)
        self._field = re.compile(rf'{delimiter}( *)(?:(")[^"]*(?:""[^"]*)*"|[^{delimiter}]*)')

    def check_titles(self) -> None:
        """Refuse lines above the header that are data, since they would be lost."""
        try:
            titles = list(csv.reader(self._titles, delimiter=self.delimiter, strict=True))
        except csv.Error:
            raise SetupError(f"{self.path}: the quotes above the header do not match up. Remove those lines.") from None
        width = len(self.header)
        if any(len(cells) == width and sum(bool(cell.strip()) for cell in cells) > width / 2 for cells in titles):
            line = len(self._titles) + 1
            raise SetupError(f"{self.path} has a row of data above its header, line {line}. Move the header.")

    def check_gzip(self) -> None:
        """Verify the checksum that ends a gzip file. DuckDB ignores both a wrong one and a missing one."""
        if self.zipped:
            with self._open() as file:
                while file.buffer.read(2**20):
                    pass

    @contextmanager
    def _open(self) -> Iterator[TextIO]:
        opener = gzip.open if self.zipped else open
        try:
            with opener(self.path, "rt", encoding="utf-8-sig", errors="surrogateescape", newline="") as file:
                yield file
        except (gzip.BadGzipFile, EOFError, zlib.error):
            raise SetupError(f"{self.path} is damaged or cut short, or is not gzip. Download it again.") from None

    def rows(self) -> Iterator[tuple[int, list[str]]]:
        """Yield each row with the number of its first line. Blank rows and repeats of the header are no rows."""
        width = len(self.header)
        for line, text, cells in self._records():
            if not any(map(str.strip, cells)) or (cells[-1] == self.names[-1] and repeats_header(cells, self.header)):
                continue
            if len(cells) != width and (len(cells) < width or any(map(str.strip, cells[width:]))):
                raise SetupError(f"{self.path}, line {line}: {len(cells)} fields, where the header has {width}.")
            if not text.isascii() and _NOT_UTF8.search(text):
                name = next(name for name, cell in zip(self.header, cells, strict=False) if _NOT_UTF8.search(cell))
                where = name if name in self._columns else "an extra column"
                raise SetupError(f"{self.path}, line {line}: the text is not UTF-8 in {where}. Save the file as UTF-8.")
            if f"{self.delimiter} " in text or text[0] == " ":
                cells = self._with_own_spaces(text, cells)
            yield line, cells[:width]

    def _records(self) -> Iterator[tuple[int, str, list[str]]]:
        """Yield each record below the header: its first line's number, its text, and its cells less leading spaces."""
        line, held = len(self._titles) + 2, list[str]()

        def lines(file: TextIO) -> Iterator[str]:
            for text in islice(iter(lambda: file.readline(LONGEST_ROW), ""), line - 1, None):
                if len(text) == LONGEST_ROW:
                    raise SetupError(f"{self.path}, line {line}: a row can have at most {LONGEST_ROW:,} characters.")
                held.append(text)
                yield text

        csv.field_size_limit(LONGEST_ROW)
        with self._open() as file:
            try:
                for cells in csv.reader(lines(file), delimiter=self.delimiter, skipinitialspace=True, strict=True):
                    yield line, "".join(held), cells
                    line += len(held)
                    held.clear()
            except csv.Error:
                raise SetupError(f"{self.path}, line {line}: the quotes do not match up.") from None

    def _with_own_spaces(self, text: str, cells: Sequence[str]) -> list[str]:
        """Give unquoted cells their leading spaces back, less those that follow every delimiter of the row.

        Some of MIMIC's own cells begin with a space, and a row's ref depends on it.
        """
        fields = list(zip(self._field.findall(self.delimiter + text), cells, strict=True))
        bare = [len(spaces) for (spaces, quote), cell in fields[1:] if not quote and (spaces or cell)]
        is_spaced = sum(bool(spaces) for (spaces, _), _ in fields[1:]) > 1
        padding = min(bare, default=0) if is_spaced else 0
        return [cell if quote else spaces[padding:] + cell for (spaces, quote), cell in fields]
