"""Keeps the finished tables of an import in a private folder beside the store, so that the import can resume."""

from __future__ import annotations

import json
import os
import shutil
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

import duckdb
import pyarrow as pa
from filelock import FileLock, Timeout

from ..._errors import SetupError
from ...privacy.private_files import keep_from_git, write_private
from ..schema import NOTE_TABLES, Table
from ..writer import TableTotals, create_empty, finish, in_order, replacing, table_totals
from .cells import quote
from .sorting import by_patient

# To be raised whenever the same file would import differently, so that no partial store outlives the change.
_VERSION = 3
_WRITING = {"memory_limit": "500MB", "threads": "1", "max_vacuum_tasks": "0"}
# DuckDB writes a group of rows again each time that it grows, and a usual group of notes is over a gigabyte.
_GROUP_ROWS, _NOTE_GROUP_ROWS = 122_880, 2048


def partial_folder(store: Path) -> Path:
    return store.with_name(f".{store.name}.partial")


class PartialStore:
    """A store that is being imported. Its journal lists a table only while all of that table is on disk."""

    def __init__(self, store: Path) -> None:
        self._store, self._folder = store, partial_folder(store)
        self._file, self._journal = self._folder / "store.duckdb", self._folder / "finished.json"
        self._resumed, self._small_groups = self._file.exists(), False
        self.finished: dict[str, tuple[str, TableTotals]] = {}
        """For each table, its source's checksum and what it holds."""
        try:
            journal = json.loads(self._journal.read_text(encoding="utf-8"))
            self.finished = {
                name: (own, TableTotals(*rest)) for name, (own, rest) in journal[f"version {_VERSION}"].items()
            }
            self._connect()
        except (OSError, ValueError, LookupError, duckdb.Error):
            with suppress(AttributeError, duckdb.Error):
                self.connection.close()
            self.finished, self._resumed = {}, False
            self.clear()
            self._connect()

    def _connect(self) -> None:
        self.connection = duckdb.connect(config={**_WRITING, "temp_directory": str(self._folder / "temporary")})
        self.connection.execute("SET enable_progress_bar = false")
        self._attach(_GROUP_ROWS)
        self._file.chmod(0o600)
        self.connection.execute("DROP TABLE IF EXISTS clinicare_meta")

    def _attach(self, group_rows: int) -> None:
        self.connection.execute(
            "USE memory; DETACH DATABASE IF EXISTS store;"
            f" ATTACH {quote(str(self._file.absolute()))} AS store (ROW_GROUP_SIZE {group_rows}); USE store"
        )

    def _record(self) -> None:
        fresh = self._journal.with_suffix(".new")
        write_private(fresh, json.dumps({f"version {_VERSION}": self.finished}))
        fresh.replace(self._journal)

    def keep_only(self, names: Iterable[str]) -> None:
        self.finished = {name: self.finished[name] for name in names}
        self._record()

    def kept(self, table: Table, checksum: str) -> TableTotals | None:
        """Return the tally of a table that an earlier import made from the same file, if the table is intact."""
        if table.name in self.finished:
            source, held = self.finished[table.name]
            with suppress(duckdb.CatalogException):
                if source == checksum and table_totals(self.connection, table) == held:
                    return held
        return None

    def fill(self, table: Table, batches: Iterable[pa.RecordBatch], written: Callable[[int], None]) -> None:
        self.keep_only(self.finished.keys() - {table.name})
        is_notes = table.name in NOTE_TABLES
        if is_notes or self._small_groups:
            self._attach(_NOTE_GROUP_ROWS if is_notes else _GROUP_ROWS)
        self._small_groups = is_notes
        create_empty(self.connection, table)
        if table.is_dictionary:
            whole = list(batches)
            pieces: Iterable[pa.Table] = [pa.Table.from_batches(whole)] if whole else []
        else:
            pieces = by_patient(batches, self._folder / "spill.arrow")
        for piece in pieces:
            self.connection.register("piece", piece)
            self.connection.execute(f"INSERT INTO {table.name} {in_order(table, 'FROM piece')}")
            self.connection.unregister("piece")
            written(len(piece))
            del piece

    def keep(self, table: Table, checksum: str) -> TableTotals:
        self.connection.execute("CHECKPOINT")
        held = table_totals(self.connection, table)
        self.finished[table.name] = checksum, held
        self._record()
        return held

    def publish(self, tallies: Mapping[str, TableTotals], *, restricted: bool) -> None:
        self.keep_only(tallies)
        finish(self.connection, "imported", tallies, restricted=restricted)
        file = self._file
        if self._resumed and not restricted:
            # The free blocks of a resumed store may still hold rows of another, restricted, source.
            file = self._folder / "copy.duckdb"
            file.unlink(missing_ok=True)
            file.with_suffix(".duckdb.wal").unlink(missing_ok=True)
            self.connection.execute(
                f"ATTACH {quote(str(file.absolute()))} AS clean; COPY FROM DATABASE store TO clean; CHECKPOINT clean"
            )
        self.connection.close()
        if restricted:
            keep_from_git(self._store)
        else:
            (usual := self._folder / "usual mode").touch()
            shutil.copymode(usual, file)
        with file.open("r+b") as written:
            os.fsync(written.fileno())
        file.replace(self._store)
        self.finished = {}

    def clear(self) -> None:
        for path in self._folder.iterdir():
            if path.is_dir():
                shutil.rmtree(path)
            elif path.name != "lock":
                path.unlink()


@contextmanager
def open_partial_store(store: Path) -> Iterator[PartialStore]:
    """Open the partial store, resuming an earlier one. Remove it afterwards if it has no finished table."""
    folder = partial_folder(store)
    with replacing(store):
        keep_from_git(folder)
        folder.mkdir(mode=0o700, exist_ok=True)
        folder.chmod(0o700)
        lock = FileLock(folder / "lock", mode=0o600)
        try:
            lock.acquire(blocking=False)
        except Timeout:
            raise SetupError(f"Another import is writing {store}. Wait for it, or choose another name.") from None
        try:
            partial = PartialStore(store)
            try:
                yield partial
            finally:
                with suppress(duckdb.Error):
                    partial.connection.close()
                (folder / "spill.arrow").unlink(missing_ok=True)
                if not partial.finished:
                    partial.clear()
        finally:
            lock.release()
            with suppress(OSError):
                if {path.name for path in folder.iterdir()} <= {"lock"}:
                    (folder / "lock").unlink(missing_ok=True)
                    folder.rmdir()
