"""Finds the files that hold MIMIC-IV's tables. A file that looks like a table is read, refused, or reported."""

from __future__ import annotations

import csv
import os
import re
import zipfile
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path, PurePath

import duckdb

from ..._errors import SetupError
from ..schema import TABLES
from .csv_file import CsvFile
from .csv_source import CsvSource
from .parquet_source import ParquetSource, redacted_path
from .part_checks import unread_part_error
from .table_source import TableSource, connect, path_literal

_REQUIRED = ("patients", "admissions")
_BY_STEM = {stem: table.name for table in TABLES.values() for stem in (table.file, table.name)}
_STEM = f"(?P<stem>{'|'.join(sorted(_BY_STEM, key=len, reverse=True))})"
_TABLE = rf"(?:(?:mimiciv_)?(?:hosp|icu|ed|note)[_.])?{_STEM}"
_PART = r"(?P<number>\d+)(?:-of-(?P<total>\d+))?"
_NUMBERED = rf"{_TABLE}[-_. ]?(?:part[-_.]?)?{_PART}"
_CSV = r"\.[ct]sv(?:\.gz)?"
_PARQUET = r"(?:\.[a-z]\w*)?\.(?:parquet|pq)"
_DATA_SUFFIX = r"\.(?:[ct]sv|txt|parquet|pq|gz|bz2|xz|zst|zip|7z|xlsx?|ods|jsonl?|ndjson|avro|orc|feather|arrow)\b"
_COLUMNS = {column for table in TABLES.values() for column in table.columns}
_MOST_REPORTED = 20


@dataclass(frozen=True)
class _Location:
    """A file, a folder of parts, or a pattern such as labevents-* that stands for numbered parts."""

    table: str
    path: Path
    is_parquet: bool

    @property
    def is_numbered(self) -> bool:
        return self.path.name.endswith("*")

    @property
    def is_exact(self) -> bool:
        """Whether it is a .csv file, a Parquet file or a Parquet folder with just the table's name."""
        is_csv = self.path.name.lower().endswith((".csv", ".csv.gz")) and self.path.is_file()
        return is_csv or (self.is_parquet and not self.is_numbered)

    @property
    def rank(self) -> tuple[bool, bool]:
        """The lowest is read. Parquet beside the CSV is taken for a conversion of it."""
        return not self.is_exact, self.is_parquet


@dataclass
class _Found:
    files: dict[_Location, list[Path]] = field(default_factory=dict)
    others: list[Path] = field(default_factory=list)
    unrelated: list[str] = field(default_factory=list)
    """A note for each location that has a table's name and other columns."""


def find_sources(folders: Sequence[Path], say: Callable[[str], None]) -> list[TableSource]:
    """Return a source for each table found. Every header is read, so a missing column is refused before any work."""
    found = _scan(folders, say)
    chosen: dict[str, _Location] = {}
    unread, unread_files = list(found.unrelated), list(found.others)
    for location in sorted(found.files, key=lambda location: location.rank):
        first = chosen.setdefault(location.table, location)
        if first.rank != location.rank:
            unread.append(f"Not read: {location.path}. The table {location.table} comes from {first.path}.")
            unread_files += found.files[location]
        elif first is not location:
            raise SetupError(
                f"Two files hold the table {location.table}: {first.path} and {location.path}. Move one of them away."
            )
    unread += [note for path in found.others if (note := _check_unread(path, chosen))]
    for note in unread[:_MOST_REPORTED]:
        say(note)
    if len(unread) > _MOST_REPORTED:
        say(f"Not read: {len(unread) - _MOST_REPORTED} more such files.")
    if name := next((name for name in _REQUIRED if name not in chosen), None):
        raise SetupError(
            f"Found no {name}.csv.gz, {name}.csv or {name}.parquet under {', '.join(map(str, folders))}."
            " Give the folder that holds MIMIC-IV's hosp/ and icu/, and those of ED and Note if you have them."
        )
    sources: list[TableSource] = []
    for location in (chosen[name] for name in TABLES if name in chosen):
        files = found.files[location]
        numbered = _unread_numbered(location, unread_files)
        _refuse_unread_parts(location, files, numbered)
        _check_parts(location, files)
        if len(files) > 1:
            say(f"{location.table}: {len(files):,} parts in {location.path}")
        elif files[0] != location.path:
            say(
                f"{location.table}: only 1 part, {redacted_path(files[0])}."
                " If there are more, add them and import again."
            )
        kind = ParquetSource if location.is_parquet else CsvSource
        sources.append(kind(location.path, TABLES[location.table], files))
        sources[-1].unread_neighbours = [path for path in numbered if path.parent == files[0].parent]
    return sources


def _scan(folders: Sequence[Path], say: Callable[[str], None]) -> _Found:
    found, seen = _Found(), set()
    for folder in folders:
        if not folder.exists():
            raise SetupError(f"There is no folder {folder}.")
        placed = [(path, _locate(path, folder)) for path in _files(folder)]
        if not any(location for _, location in placed):
            say(f"Found no table in {folder}.")
        for path, location in placed:
            if (key := _identity(path, location)) not in seen:
                seen.add(key)
                (found.files.setdefault(location, []) if location else found.others).append(path)
    for location, files in list(found.files.items()):
        if not location.is_exact and all(_has_other_columns(file, location.table) for file in files):
            del found.files[location]
            found.unrelated.append(f"Not read: {location.path}. Its columns are not those of {location.table}.")
        elif not _is_series(location, files):
            found.others += found.files.pop(location)
    return found


def _identity(path: Path, location: _Location | None) -> object:
    """Return a key that is equal for a file found twice, through overlapping folders or a link."""
    if location is None:
        return path.parent.resolve() / path.name
    status = path.stat()
    # Two parts with the same bytes may be links to one file, as in git-annex, and are still two parts.
    return location.table, status.st_dev, status.st_ino, os.path.relpath(path, location.path)


def _files(path: Path, within: tuple[Path, ...] = ()) -> Iterator[Path]:
    """Yield every file, following links as `Path.rglob` does not: data sets this large are often linked into place."""
    if not path.is_dir():
        yield path
    elif (real := path.resolve()) not in within:
        for child in sorted(path.iterdir()):
            if not child.name.startswith(".") and child.name != "_temporary":
                yield from _files(child, (*within, real))


def _locate(path: Path, top: Path) -> _Location | None:
    """Return the table that a file holds by its name or its folder's, if it is in a form that can be read."""
    name = path.name.lower()
    is_parquet = name.endswith((".parquet", ".pq"))
    suffix = _PARQUET if is_parquet else _CSV
    if not path.is_file():
        return None
    if match := re.fullmatch(_TABLE + suffix, name):
        return _Location(_BY_STEM[match["stem"]], path, is_parquet)
    # A folder such as patients/ may hold other CSV files, so only those with an exporter's names are its parts.
    is_part = re.fullmatch(rf"(?:{_PART}|(?:part|data)[-_.]\d[\w.-]*){_CSV}", name)
    for folder in path.parents if is_parquet else [path.parent] if is_part else []:
        match = re.fullmatch(rf"{_TABLE}(?:\.\w+){{0,2}}", folder.name.lower())
        if match and folder.is_relative_to(top):
            return _Location(_BY_STEM[match["stem"]], folder, is_parquet)
    if match := re.fullmatch(_NUMBERED + suffix, name):
        return _Location(_BY_STEM[match["stem"]], path.with_name(f"{path.name[: match.start('number')]}*"), is_parquet)
    return None


def _part_numbers(location: _Location, files: Sequence[Path]) -> list[re.Match[str]]:
    """Return each file's number, or nothing if the files are not numbered one after another by their exporter."""
    pattern = f"(?:{_TABLE}[-_. ]?(?:part[-_.]?)?)?{_PART}(?:{_CSV}|{_PARQUET})"
    home = location.path if location.path.is_dir() else location.path.parent
    matches = [re.fullmatch(pattern, file.name.lower()) for file in files if file.parent == home]
    numbered = [match for match in matches if match]
    return numbered if any(map(_is_count, numbered)) and len(numbered) == len(files) else []


def _is_count(match: re.Match[str]) -> bool:
    """Return whether a file's number counts parts, as a year or a date does not."""
    return int(match["number"]) < 10 or _is_exported(match)


def _is_exported(match: re.Match[str]) -> bool:
    """Return whether a file's number is written as an exporter writes that of a part."""
    return bool(match["number"][0] == "0" or match["total"] or "part" in match[0])


def _leading_number(path: Path) -> re.Match[str] | None:
    return re.match(rf"(?:{_TABLE}[-_. ]?)?(?:(?:part|data)[-_.]?)?{_PART}", path.name.lower())


def _unread_numbered(location: _Location, unread: Sequence[Path]) -> dict[Path, re.Match[str]]:
    """Return the unread files that are named as parts of this table, whatever follows the number."""
    return {
        path: match
        for path in unread
        if (match := _leading_number(path))
        and (_BY_STEM[match["stem"]] == location.table if match["stem"] else path.parent == location.path)
        and _is_data(path)
        and not _has_other_columns(path, location.table)
    }


def _refuse_unread_parts(location: _Location, files: Sequence[Path], unread: dict[Path, re.Match[str]]) -> None:
    """Refuse an unread file whose number shows that it goes on from what is read."""
    if location.path.is_file():
        beside = {path: m for path, m in unread.items() if path.parent == location.path.parent and _is_exported(m)}
        # Parts that have their own first one may be the same table again. Otherwise the file may be that first part.
        is_whole = any(int(match["number"]) <= _first_number(match) for match in beside.values())
        further = [] if is_whole else list(beside)
    else:
        read = {int(match["number"]) for match in map(_leading_number, files) if match}
        further = [
            path
            for path, match in unread.items()
            if read
            and _is_count(match)
            and int(match["number"]) not in read
            and (location.is_numbered or path.parent == location.path)
        ]
    if further:
        raise unread_part_error(further[0], location.path, TABLES[location.table])


def _first_number(match: re.Match[str]) -> int:
    """BigQuery writes twelve digits and starts from 0. Other exporters may start from 1."""
    return 0 if len(match["number"]) == 12 else 1


def _is_series(location: _Location, files: Sequence[Path]) -> bool:
    """Return False for files whose numbers are no count of parts, such as labevents_2019.csv."""
    return not location.is_numbered or bool(_part_numbers(location, files))


def _check_parts(location: _Location, files: Sequence[Path]) -> None:
    """Refuse numbered parts of which one is missing, or is there twice."""
    if not (matches := _part_numbers(location, files)):
        return
    numbers = sorted(int(match["number"]) for match in matches)
    first = min(numbers[0], _first_number(matches[0]))
    for wanted, number in enumerate(numbers, first):
        if number < wanted:
            raise SetupError(f"{location.path} has part {number} twice. Move one of them away.")
        if number > wanted:
            raise SetupError(f"{location.path} lacks part {wanted}, so {location.table} would lose rows. Add it.")
    if len(numbers) < (total := int(matches[0]["total"] or 0)):
        raise SetupError(f"{location.path} has {len(numbers)} of its {total} parts. Add the others.")


def _check_unread(path: Path, chosen: Collection[str]) -> str | None:
    """Refuse a file that holds a table which the store would otherwise lack. Return a note for other look-alikes."""
    word = re.search(rf"(?<![a-z]){_STEM}(?![a-z])", path.name.lower())
    named = _BY_STEM[word["stem"]] if word and _is_data(path) else None
    tables = _tables_by_name(path) or _tables_by_columns(path, named)
    if missing := [name for name in tables if name not in chosen]:
        fix = _how_to_fix(path, TABLES[missing[0]].file)
        raise SetupError(
            f"{redacted_path(path)} looks like the table {' or '.join(missing)}, but would not be read."
            f" {fix}, or move it away."
        )
    name = tables[0] if tables else named
    return name and f"Not read: {redacted_path(path)}, though it looks like the table {name}."


def _is_data(path: Path) -> bool:
    return not path.suffix or bool(re.search(_DATA_SUFFIX, path.name.lower()))


def _how_to_fix(path: Path, stem: str) -> str:
    if not path.exists():
        return "It is a link to nothing. Repair it"
    if re.fullmatch(_NUMBERED, path.name.lower()):
        return "Its name has no file type. Add .csv to each part (or .csv.gz or .parquet, if it is that)"
    whole = f"Unpack, convert or rename it to {stem}.csv.gz, {stem}.csv or {stem}.parquet"
    parts = f" (if it is one of several parts, name them {stem}_1.csv, {stem}_2.csv and so on)"
    return whole + parts if re.match(_NUMBERED, path.name.lower()) else whole


def _tables_by_name(path: Path) -> list[str]:
    """Return the tables that a file or an archive's members are named for, in any format of data."""
    names = [path.name]
    if path.suffix.lower() == ".zip" and path.is_file():
        with suppress(OSError, zipfile.BadZipFile), zipfile.ZipFile(path) as archive:
            names += [PurePath(name).name for name in archive.namelist() if not name.endswith("/")]
    # A .txt file may be prose about the table, so its columns decide.
    pattern = rf"{_TABLE}(?:[-_.]?0\d*)?(?!\.txt){_DATA_SUFFIX}.*"
    matches = (re.fullmatch(pattern, name.lower()) for name in names)
    return list(dict.fromkeys(_BY_STEM[match["stem"]] for match in matches if match))


def _header(path: Path) -> list[str]:
    """Return a file's column names, or none if it cannot be read."""
    with suppress(OSError, SetupError, UnicodeError, csv.Error, duckdb.Error):
        if path.name.lower().endswith((".parquet", ".pq")) and path.is_file():
            with connect() as connection:
                relation = connection.sql(f"FROM read_parquet({path_literal(path)}, hive_partitioning=false)")
                return [column.lower() for column in relation.columns]
        if path.is_file():
            return CsvFile(path, _COLUMNS).header
    return []


def _has_other_columns(path: Path, table: str) -> bool:
    """Return whether a file has a header with at most half of the table's columns. A damaged file has no header."""
    header, columns = _header(path), TABLES[table].columns
    is_row = len(header) == len(columns) and any(map(str.isdigit, header))
    is_header = any(header) and all(map(str.isprintable, header)) and not is_row
    return is_header and 2 * len(columns.keys() & header) <= len(columns)


def _tables_by_columns(path: Path, named: str | None) -> list[str]:
    """Return the table that the file is named for if it has that table's columns, or else those with just its own."""
    is_readable = named or re.search(f"(?:{_CSV}|{_PARQUET})$", path.name.lower())
    header = set(_header(path) if is_readable else ()) - {""}
    if named and header >= TABLES[named].columns.keys():
        return [named]
    return [table.name for table in TABLES.values() if header == table.columns.keys()]
