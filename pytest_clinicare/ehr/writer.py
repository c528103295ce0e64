"""Writes rows into a store's DuckDB file, with their refs, their order and the store's metadata."""

from __future__ import annotations

import json
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import duckdb
import pyarrow as pa

from .._errors import SetupError
from .arrow import arrow_schema
from .digest import digest_of
from .schema import REF_DIGITS, TABLES, Row, Table
from .store import FORMAT, Store

# Small blocks keep a 30-patient store small, and one thread keeps parallel builds from competing. The older format
# compresses text with plain dictionaries, in half the time.
_SMALL_STORE = {
    "default_block_size": "16384",
    "threads": "1",
    "storage_compatibility_version": "v1.2.0",
    "disabled_compression_methods": "fsst,zstd,alp,alprd",
}


class TableTotals(NamedTuple):
    """The size and the hash of a table, neither of which depends on the order of its rows."""

    rows: int
    hashes: str
    """The sum of its rows' hashes."""


def row_hash(table: Table) -> str:
    cells = ", ".join(f"coalesce(\"{column}\"::VARCHAR, '')" for column in table.columns)
    return f"md5(concat_ws(chr(31), {cells}))[:{REF_DIGITS}]"


def with_refs(table: Table, select: str) -> str:
    """Return a query that adds `ref` to `select`, which must yield the table's columns with their types."""
    return select if table.is_dictionary else f"SELECT '{table.name}:' || {row_hash(table)} AS ref, * FROM ({select})"


def in_order(table: Table, select: str) -> str:
    # The ref comes last in the order so that the source's own row order never shows.
    order = "ALL" if table.is_dictionary else ", ".join(filter(None, ["subject_id", table.time, "ref"]))
    return f"SELECT * FROM ({select}) ORDER BY {order}"


def create_empty(connection: duckdb.DuckDBPyConnection, table: Table) -> None:
    columns = [] if table.is_dictionary else ["ref VARCHAR"]
    columns += [f'"{column}" {sql_type}' for column, sql_type in table.columns.items()]
    connection.execute(f"CREATE OR REPLACE TABLE {table.name} ({', '.join(columns)})")


def table_totals(connection: duckdb.DuckDBPyConnection, table: Table) -> TableTotals:
    digits = row_hash(table) if table.is_dictionary else f"ref[-{REF_DIGITS}:]"
    [(count, total)] = connection.execute(
        f"SELECT count(*), sum(('0x' || {digits})::BIGINT) FROM {table.name}"
    ).fetchall()
    return TableTotals(count, str(total))


def finish(
    connection: duckdb.DuckDBPyConnection, kind: str, totals: Mapping[str, TableTotals], *, restricted: bool
) -> None:
    """Create the missing tables and write the metadata, without which the file does not open as a store."""
    for table in TABLES.values():
        if table.name not in totals:
            create_empty(connection, table)
    meta = {
        "format": FORMAT,
        "kind": kind,
        "digest": digest_of({name: own.hashes for name, own in totals.items()}),
        "rows": {name: own.rows for name, own in totals.items()},
        "restricted": restricted,
    }
    connection.execute("CREATE TABLE clinicare_meta AS SELECT ? AS json", [json.dumps(meta)])
    connection.execute("CHECKPOINT")


@contextmanager
def replacing(path: Path) -> Iterator[None]:
    """Refuse to replace a file that is not a store, and turn a failure to write into one clear message."""
    if path.exists() and not Store.is_store(path):
        raise SetupError(f"{path} exists and is not a store, so it will not be replaced. Choose another name.")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        yield
    except (OSError, duckdb.OperationalError, duckdb.FatalException, MemoryError) as error:
        raise SetupError(f"Cannot write the store {path}: {str(error).partition(chr(10))[0].rstrip('.')}.") from error


def _to_arrow(table: Table, rows: list[Row] | pa.Table) -> pa.Table:
    schema = arrow_schema(table, with_ref=False)
    if isinstance(rows, pa.Table):
        cells = [rows[name] if name in rows.column_names else pa.nulls(len(rows)) for name in schema.names]
        return pa.table(cells, schema.names).cast(schema)
    columns = pa.array(rows, pa.struct(schema)).flatten()
    return pa.Table.from_arrays(columns, schema=schema)


def write_synthetic(path: Path, rows: Mapping[str, list[Row] | pa.Table]) -> None:
    """Write generated rows as a store. Every table counts as present, with or without rows."""
    with replacing(path), tempfile.TemporaryDirectory(dir=path.parent, prefix=f".{path.name}.partial-") as folder:
        draft = Path(folder, "store.duckdb")
        with duckdb.connect(draft, config={**_SMALL_STORE}) as connection:
            # The optimizer gains nothing on these queries, and takes a tenth of their time.
            connection.execute("SET enable_progress_bar = false; PRAGMA disable_optimizer; BEGIN")
            totals = {}
            for table in TABLES.values():
                connection.register("source", _to_arrow(table, rows.get(table.name, [])))
                connection.execute(f"CREATE TABLE {table.name} AS {in_order(table, with_refs(table, 'FROM source'))}")
                totals[table.name] = table_totals(connection, table)
            connection.unregister("source")
            connection.execute("COMMIT")
            finish(connection, "synthetic", totals, restricted=False)
        draft.replace(path)
