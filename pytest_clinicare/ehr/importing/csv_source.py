"""Reads one table from a CSV file, or from several CSV parts."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import closing
from itertools import islice
from pathlib import Path

import duckdb
import pyarrow as pa

from ..._errors import SetupError
from ..schema import Table
from .cells import quote
from .csv_file import LONGEST_ROW, CsvFile
from .table_source import ReadAgain, TableSource, path_literal


class CsvSource(TableSource):
    """A table in CSV. DuckDB reads clean files. Others are read row by row, which is slower and names bad lines."""

    def __init__(self, path: Path, table: Table, files: Sequence[Path]) -> None:
        super().__init__(path, table, files)
        self._parts = [CsvFile(file, table.columns) for file in files]
        for part in self._parts:
            if not any(part.header):
                raise SetupError(f"{part.path} is empty. Export it again, or move it away if it should have no rows.")
            if any(map(str.isdigit, part.header)) and not table.columns.keys() & part.header:
                each = ", which each part needs" if len(files) > 1 else ""
                raise SetupError(f"{part.path} has no header{each}. Add a first line that names MIMIC's columns.")
            advice = " It must be CSV in UTF-8, with a header that names MIMIC's columns."
            self._check_header(part.path, part.header, advice)
            part.check_titles()
        if len(files) > 1:
            self._refuse_copies()
        self._row_by_row = not all(part.has_plain_header for part in self._parts)

    def _refuse_copies(self) -> None:
        """Refuse a part that is a copy of another. A browser numbers repeated downloads as an export numbers parts."""
        seen: dict[str, Path] = {}
        for part in self._parts:
            start = [row for _, row in islice(part.rows(), 100)]
            key = f"{part.path.stat().st_size} {hash(repr(start))}"
            if start and (other := seen.setdefault(key, part.path)) != part.path:
                raise SetupError(f"{part.path} is a copy of {other}, not another part. Move one of them away.")

    def batches(self) -> Iterator[pa.RecordBatch]:
        if not self._row_by_row:
            for part in self._parts:
                part.check_gzip()
        yield from super().batches()

    def _text_cells(self, connection: duckdb.DuckDBPyConnection) -> Iterator[str]:
        for part in self._parts:
            if self._row_by_row:
                yield from self._read_rows(part, connection)
            else:
                yield self._read_clean(part)

    def _read_clean(self, part: CsvFile) -> str:
        """Return a query that fails on any sign of padding or of a repeated header, which DuckDB would take as data."""
        names = [f"c{index}" for index in range(len(part.header))]
        places = {column: names[part.header.index(column)] for column in self.table.columns}
        chosen = ", ".join(f'{name} AS "{column}"' for column, name in places.items())
        types = ", ".join(f"'{name}': 'VARCHAR'" for name in names)
        # A padded row has a space in its second cell and before every number. Text may begin with one of its own.
        watched = {names[:2][-1], *(places[column] for column, kind in self.table.columns.items() if kind != "VARCHAR")}
        signs = [*(f"{name} < '!'" for name in sorted(watched)), f"{names[-1]} = {quote(part.names[-1])}"]
        return (
            f"SELECT {chosen} FROM read_csv({path_literal(part.path)}, columns={{{types}}}, header=true,"
            f" auto_detect=false, delim='{part.delimiter}', quote='\"', escape='\"', strict_mode=true,"
            f" compression='{'gzip' if part.zipped else 'none'}', max_line_size={LONGEST_ROW},"
            f" buffer_size={2 * LONGEST_ROW}, hive_partitioning=false)"
            f" WHERE CASE WHEN {' OR '.join(signs)} THEN error('not clean')"
            f" ELSE coalesce({', '.join(names)}) IS NOT NULL END"
        )

    def _read_rows(self, part: CsvFile, connection: duckdb.DuckDBPyConnection) -> Iterator[str]:
        chosen = ", ".join(f'nullif("{column}", \'\') AS "{column}"' for column in self.table.columns)
        rows = (row for _, row in part.rows())
        with closing(rows):
            while columns := dict(zip(part.header, zip(*islice(rows, self._batch_rows), strict=True), strict=False)):
                arrays = {column: pa.array(columns[column], pa.string()) for column in self.table.columns}
                del columns
                connection.register("batch", pa.table(arrays))
                yield f"SELECT {chosen} FROM batch"

    def locate(self, column: str, value: str) -> str:
        for part in self._parts:
            index = part.header.index(column)
            for line, row in part.rows():
                if row[index] == value:
                    return f"{part.path}, line {line}"
        return str(self.path)

    def _unreadable(self) -> Exception:
        if self._row_by_row:
            return SetupError(f"{self.path} cannot be read as CSV.")
        self._row_by_row = True
        return ReadAgain()
