"""Reads MIMIC-IV's tables into a store."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import pyarrow as pa

from ..._errors import SetupError
from ..digest import is_demo_table
from ..writer import Tally
from .checks import check_table
from .discovery import find_sources
from .draft import Draft, draft_folder, drafting
from .parts import check_overlap, check_unread_neighbours
from .sources import ReadAgain, Source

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
    """Imports every MIMIC table under the folders. Returns the number of rows in each.

    `progress` hears of each finished table, and `say` of all else. Unless `restricted` says otherwise, the store is
    restricted if any table is not the open demo's.
    """
    found = find_sources(sources, say)
    tallies: dict[str, Tally] = {}
    is_demo = True
    try:
        with drafting(out) as draft:
            for source in found:
                name, checksum = source.table.name, source.checksum()
                if held := draft.kept(source.table, checksum):
                    say(f"{name}: unchanged, so kept from the last attempt")
                else:
                    _load(draft, source, say)
                    check_table(draft.connection, source, set(tallies))
                    check_overlap(draft.connection, source)
                    held = draft.keep(source.table, checksum)
                check_unread_neighbours(draft.connection, source)
                tallies[name] = held
                is_demo = is_demo and is_demo_table(name, held.hashes, checksum)
                for note in source.notes:
                    say(note)
                progress(name, held.rows)
            draft.publish(tallies, restricted=not is_demo if restricted is None else restricted)
    except SetupError as error:
        if tallies and draft_folder(out).exists():
            error.args = (f"{error} The finished tables wait in {draft_folder(out)}: run the command again to go on.",)
        raise
    return {name: held.rows for name, held in tallies.items()}


def _load(draft: Draft, source: Source, say: Say) -> None:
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
            return draft.fill(source.table, batches(), counter("written"))
