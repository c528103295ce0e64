"""Reads MIMIC-IV's tables into a store."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import pyarrow as pa

from ..._errors import SetupError
from ..digest import is_demo_table
from ..writer import TableTotals
from .discovery import find_sources
from .part_checks import check_overlap, check_unread_neighbours
from .partial_store import PartialStore, open_partial_store, partial_folder
from .table_checks import check_table
from .table_source import ReadAgain, TableSource

_REPORT_EVERY = 5_000_000

Say = Callable[[str], None]


def import_folders(
    sources: Sequence[Path],
    out: Path,
    progress: Callable[[str, int], None] = lambda table, rows: None,
    *,
    restricted: bool | None = None,
    say: Say = lambda text: None,
) -> dict[str, int]:
    """Import every MIMIC table under the folders, and return the number of rows in each.

    `progress` is called for each finished table, and `say` with every other message. Unless `restricted` says
    otherwise, the store is restricted if any table is not the open demo's.
    """
    found = find_sources(sources, say)
    tallies: dict[str, TableTotals] = {}
    is_demo = True
    try:
        with open_partial_store(out) as partial:
            for source in found:
                name, checksum = source.table.name, source.checksum()
                if held := partial.kept(source.table, checksum):
                    say(f"{name}: unchanged, so kept from the last attempt")
                else:
                    _load(partial, source, say)
                    check_table(partial.connection, source, set(tallies))
                    check_overlap(partial.connection, source)
                    held = partial.keep(source.table, checksum)
                check_unread_neighbours(partial.connection, source)
                tallies[name] = held
                is_demo = is_demo and is_demo_table(name, held.hashes, checksum)
                for note in source.notes:
                    say(note)
                progress(name, held.rows)
            partial.publish(tallies, restricted=not is_demo if restricted is None else restricted)
    except SetupError as error:
        if tallies and partial_folder(out).exists():
            error.args = (
                f"{error} The finished tables wait in {partial_folder(out)}: run the command again to go on.",
            )
        raise
    return {name: held.rows for name, held in tallies.items()}


def _load(partial: PartialStore, source: TableSource, say: Say) -> None:
    def counter(verb: str) -> Callable[[int], None]:
        total = 0

        def add(rows: int) -> None:
            nonlocal total
            total += rows
            if total % _REPORT_EVERY < rows:
                say(f"{source.table.name}: {total:,} rows {verb}")

        return add

    def batches() -> Iterator[pa.RecordBatch]:
        read = counter("read")
        for batch in source.batches():
            read(len(batch))
            yield batch

    while True:
        with suppress(ReadAgain):
            return partial.fill(source.table, batches(), counter("written"))
