"""Defines `Store`, which reads a DuckDB file of MIMIC-IV's tables, and gives one patient's chart from it."""

from __future__ import annotations

import contextlib
import json
import shutil
import tempfile
import threading
import weakref
from pathlib import Path
from types import TracebackType
from typing import TYPE_CHECKING, Any, Self

from .._errors import SetupError
from .chart import Chart, SlicedChart
from .records import Slice
from .schema import TABLES, Row

if TYPE_CHECKING:
    import duckdb
    import pyarrow as pa

    from .arrow import WholeTable

FORMAT = 1

# Slicing a table that is in memory is about four times cheaper than a query for one patient.
_KEEP_IN_MEMORY = 150_000


class Store:
    """An open store. Its methods import DuckDB and Arrow, which are slow to load and which most runs do not need."""

    def __init__(self, path: Path) -> None:
        self.path = path
        if not path.is_file():
            raise SetupError(f"There is no store at {path}. Make one with: clinicare data import FOLDER --out STORE")
        self._lock = threading.RLock()
        self._connection, meta = _connect(path)
        if meta["restricted"]:
            self._spill_privately(self._connection)
        self.digest: str = meta["digest"]
        """A hash of the contents: the same for any import of the same data."""
        self.counts: dict[str, int] = meta["rows"]
        self.missing = frozenset(TABLES) - frozenset(self.counts)
        """The tables that the source lacked. They are here but empty, which says nothing about a patient."""
        self.restricted: bool = meta["restricted"]
        """Whether its patients must be kept out of all that a run shares."""
        self._last: tuple[int, dict[str, Slice]] = 0, {}
        self._whole: dict[str, WholeTable] = {}
        self._dictionaries: dict[str, dict[Any, Row]] = {}

    def _spill_privately(self, connection: duckdb.DuckDBPyConnection) -> None:
        """Move the rows that a large query spills to disk, which DuckDB would put beside the store for all to read."""
        import duckdb

        spill = tempfile.mkdtemp(prefix="clinicare-")
        weakref.finalize(self, shutil.rmtree, spill, ignore_errors=True)
        with contextlib.suppress(duckdb.NotImplementedException):  # Already set, and in use, by another opening.
            connection.execute("SET temp_directory = ?", [spill])

    @staticmethod
    def is_store(path: Path) -> bool:
        import duckdb

        try:
            _open(path)[0].close()
        except (duckdb.Error, OSError, ValueError):
            return False
        return True

    def chart(self, subject_id: int) -> Chart:
        return StoredChart(self, subject_id)

    def query(self, sql: str) -> pa.Table:
        """Run the project's own SQL over every patient. An agent's SQL never comes here."""
        with self._lock:
            return self._connection.sql(sql).to_arrow_table()

    def slice(self, table: str, subject_id: int) -> Slice:
        """Return one patient's rows of a table, or the whole of a dictionary."""
        from .arrow import WholeTable

        if self.counts.get(table, 0) > _KEEP_IN_MEMORY and not TABLES[table].is_dictionary:
            return self._fetch(table, subject_id)
        with self._lock:
            if table not in self._whole:
                self._whole[table] = WholeTable(self.query(f"SELECT * FROM {table}"))
            return self._whole[table].slice(subject_id)

    def _fetch(self, table: str, subject_id: int) -> Slice:
        """Query for a patient's rows. The last patient's are kept, since a real case reads its chart twice."""
        from .arrow import ArrowRecords, as_structs

        with self._lock:
            if self._last[0] != subject_id:
                self._last = subject_id, {}
            if table not in self._last[1]:
                # The rows are stored in order, and a scan keeps it.
                own = self.query(f"SELECT * FROM {table} WHERE subject_id = {subject_id:d}")
                self._last[1][table] = Slice(lambda: own, ArrowRecords(as_structs(own)))
            return self._last[1][table]

    def items(self, table: str) -> dict[int, Row]:
        """Return the rows of d_labitems or d_items, by itemid."""
        if table not in self._dictionaries:
            self._dictionaries[table] = {row["itemid"]: row for row in self.slice(table, 0).records.all()}
        return self._dictionaries[table]

    def close(self) -> None:
        with self._lock:
            self._connection.close()
            self._whole.clear()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, error: object, traceback: TracebackType | None) -> None:
        self.close()


class StoredChart(SlicedChart):
    """A chart in a store."""

    def __init__(self, store: Store, subject_id: int) -> None:
        super().__init__(subject_id, store.missing)
        self.real = True
        self._store = store

    def _read_slice(self, table: str) -> Slice:
        return self._store.slice(table, self.subject_id)

    def items(self, table: str) -> dict[int, Row]:
        return self._store.items(table)


def _connect(path: Path) -> tuple[duckdb.DuckDBPyConnection, dict[str, Any]]:
    """Return a connection and the store's metadata, or raise a `SetupError` that says why it cannot be used."""
    import duckdb

    try:
        connection, meta = _open(path)
    except (duckdb.Error, OSError, ValueError) as error:
        raise SetupError(
            f"{path} does not open as a store ({str(error).splitlines()[0]})."
            " Make one with: clinicare data import FOLDER --out STORE"
        ) from error
    if meta["format"] > FORMAT:
        connection.close()
        raise SetupError(f"The store {path} has format {meta['format']}. Upgrade pytest-clinicare to open it.")
    return connection, meta


def _open(path: Path) -> tuple[duckdb.DuckDBPyConnection, dict[str, Any]]:
    import duckdb

    # DuckDB would open a CSV or SQLite file as a database too.
    with path.open("rb") as file:
        if file.read(12)[8:] != b"DUCK":
            raise ValueError("it is not a DuckDB file")
    connection = duckdb.connect(path, read_only=True, config={"threads": "1"})
    try:
        [(meta,)] = connection.execute("SELECT json FROM clinicare_meta").fetchall()
        meta = json.loads(meta)
        if meta["format"] <= FORMAT and "restricted" not in meta:
            raise ValueError("it does not say whether its data is restricted")
        return connection, meta
    except BaseException:
        connection.close()
        raise
