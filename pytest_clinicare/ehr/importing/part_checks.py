"""Checks by their rows that a table's parts do not overlap, and that no unread file is a further part."""

from __future__ import annotations

import csv
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import duckdb
import pyarrow as pa

from ..._errors import SetupError
from ..schema import NOTE_TABLES, Table
from ..writer import row_hash
from .csv_source import CsvSource
from .parquet_source import ParquetSource, redacted_path
from .table_source import ReadAgain, TableSource

# Each row of these tables has an id of its own. Any other table may rightly hold a few equal rows.
_WITH_IDS = {
    *NOTE_TABLES,
    *("admissions", "edstays", "emar", "icustays", "labevents", "microbiologyevents", "patients", "poe", "transfers"),
}
_USUAL_SHARE_OF_REPEATS = 0.001
_MOST_TRACED = 10_000
_SAMPLE_ROWS = 100


def unread_part_error(file: Path, read: Path, table: Table) -> SetupError:
    return SetupError(
        f"{redacted_path(file)} looks like a further part of {read}, but would not be read, so {table.name} would"
        f" lose rows. Name all parts alike, such as {table.file}_1.csv and {table.file}_2.csv, or move it away if it is"
        " no part."
    )


def check_overlap(connection: duckdb.DuckDBPyConnection, source: TableSource) -> None:
    """Refuse the table that was just loaded if one row is in two of its parts."""
    if not source.has_parts:
        return
    table = source.table
    key = row_hash(table) if table.is_dictionary else "ref"
    # The table is sorted, so equal rows are neighbours, and finding them takes one pass and no memory.
    repeats = f"FROM (SELECT {key} AS own, lag({key}) OVER () AS previous FROM {table.name}) WHERE own = previous"
    [(count, rows)] = connection.execute(f"SELECT count(*), (SELECT count(*) FROM {table.name}) {repeats}").fetchall()
    if not count:
        return
    if table.name not in _WITH_IDS and not table.is_dictionary and count <= rows * _USUAL_SHARE_OF_REPEATS:
        source.notes.append(f"{source.path}: {count:,} of {rows:,} rows repeat another. They are kept.")
        return
    repeated = connection.sql(f"SELECT own {repeats} LIMIT {_MOST_TRACED}").to_arrow_table()
    seen: dict[str, Path] = {}
    for file, part in source.parts():
        for batch in _batches(part):
            query = f"SELECT {key} FROM batch WHERE {key} IN (FROM repeated)"
            for (found,) in _fetch(connection, query, batch=pa.Table.from_batches([batch]), repeated=repeated):
                if (other := seen.setdefault(found, file)) != file:
                    raise SetupError(
                        f"{redacted_path(other)} and {redacted_path(file)} have rows in common, so {table.name} would"
                        " hold them twice. Keep the parts of one export only. If the rows are rightly there twice, join"
                        " the parts into one file."
                    )


def check_unread_neighbours(connection: duckdb.DuckDBPyConnection, source: TableSource) -> None:
    """Refuse an unread numbered file if the table has none of its first rows. A copy or an extract has them."""
    table = source.table
    samples = {file: rows for file in source.unread_neighbours if (rows := _first_rows(file, table))}
    if not samples:
        return
    # A converter may respell text and decimals, so rows are compared by their ids and times where they have any.
    columns = [name for name, kind in table.columns.items() if kind not in ("VARCHAR", "DOUBLE")] or [*table.columns]
    same = " AND ".join(f'sample."{name}" IS NOT DISTINCT FROM whole."{name}"' for name in columns)
    sample = pa.Table.from_batches(
        [rows.append_column("file", pa.array([n] * len(rows))) for n, rows in enumerate(samples.values())]
    )
    found = _fetch(connection, f"SELECT DISTINCT file FROM {table.name} AS whole JOIN sample ON {same}", sample=sample)
    for number, file in enumerate(samples):
        if (number,) not in found:
            raise unread_part_error(file, source.path, table)


def _first_rows(file: Path, table: Table) -> pa.RecordBatch | None:
    kind = ParquetSource if file.name.lower().endswith((".parquet", ".pq")) else CsvSource
    # A file that cannot be read as the table has been listed as not read.
    with suppress(SetupError, OSError, csv.Error):
        for batch in _batches(kind(file, table, [file])):
            return batch.take(list(range(min(len(batch), _SAMPLE_ROWS))))
    return None


def _batches(source: TableSource) -> Iterator[pa.RecordBatch]:
    """Yield every row at least once."""
    while True:
        with suppress(ReadAgain):
            yield from source.batches()
            return


def _fetch(connection: duckdb.DuckDBPyConnection, query: str, **tables: pa.Table) -> list[tuple[Any, ...]]:
    for name, rows in tables.items():
        connection.register(name, rows)
    found = connection.execute(query).fetchall()
    for name in tables:
        connection.unregister(name)
    return found
