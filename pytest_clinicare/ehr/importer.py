"""Finds MIMIC-IV's tables under some folders, and reads them into a store."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import pyarrow as pa

from .._errors import SetupError
from .codes import check_codes
from .digest import is_demo_table
from .draft import Draft, draft_folder, drafting
from .parquet import ParquetSource
from .schema import TABLES
from .sources import CsvSource, DayOrderFound, Source
from .writer import Tally

_REQUIRED = ("patients", "admissions")
_BY_STEM = {stem: table.name for table in TABLES.values() for stem in (table.file, table.name)}
_CSV = re.compile(r"(.*)\.csv(\.gz)?")
_PARQUET = re.compile(r"(?:(?:mimiciv_)?(?:hosp|icu|ed|note)[_.])?(\w+)(?:\.\w+)?\.(?:parquet|pq)")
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
    found = _find(sources)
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
                    check_codes(draft.connection, source, set(tallies))
                    held = draft.keep(source.table, checksum)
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

    try:
        draft.fill(source.table, batches(), counter("written"))
    except DayOrderFound:
        draft.fill(source.table, batches(), counter("written"))


def _find(sources: Sequence[Path]) -> list[Source]:
    """Reads every header too, so that a missing column is refused before hours of work."""
    csvs: dict[str, list[Path]] = {}
    parquets: dict[str, dict[Path, list[Path]]] = {}
    for source in sources:
        if not source.exists():
            raise SetupError(f"There is no folder {source}.")
        for path in _files(source):
            if (match := _CSV.fullmatch(path.name.lower())) and match[1] in _BY_STEM:
                csvs.setdefault(_BY_STEM[match[1]], []).append(path)
            elif owner := _parquet_table(path, source):
                parts = parquets.setdefault(owner[0], {}).setdefault(owner[1], [])
                if path not in parts:
                    parts.append(path)
    if lacking := [name for name in _REQUIRED if name not in csvs and name not in parquets]:
        name = lacking[0]
        raise SetupError(
            f"Found no {name}.csv.gz, {name}.csv or {name}.parquet under {', '.join(map(str, sources))}."
            " Give the folder that holds MIMIC-IV's hosp/ and icu/, and those of ED and Note if you have them."
        )
    found: list[Source] = []
    for name, table in TABLES.items():
        # Parquet beside the CSV is a conversion of it.
        if paths := csvs.get(name) or list(parquets.get(name, ())):
            first = paths[0]
            if other := next((path for path in paths if not path.samefile(first)), None):
                raise SetupError(f"Two files hold the table {name}: {first} and {other}. Move one of them away.")
            found.append(
                CsvSource(first, table) if name in csvs else ParquetSource(first, table, parquets[name][first])
            )
    return found


def _parquet_table(path: Path, source: Path) -> tuple[str, Path] | None:
    """The table of a Parquet file, and the file or folder that is named for it."""
    if path.suffix.lower() not in (".parquet", ".pq"):
        return None
    for owner in [path, *(folder for folder in path.parents if folder.is_relative_to(source))]:
        match = _PARQUET.fullmatch(owner.name.lower()) or _PARQUET.fullmatch(f"{owner.name.lower()}.parquet")
        if match and match[1] in _BY_STEM:
            return _BY_STEM[match[1]], owner
    return None


def _files(path: Path, depth: int = 0) -> Iterator[Path]:
    """Follows links, as `Path.rglob` does not: data sets this large are often linked into place."""
    if path.is_file():
        yield path
    elif path.is_dir() and depth < 8:
        for child in sorted(path.iterdir()):
            if not child.name.startswith(".") and child.name != "_temporary":
                yield from _files(child, depth + 1)
