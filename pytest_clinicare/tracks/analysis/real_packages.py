"""Writes a package and its sibling from real data: two samples of patients that have none in common."""

from __future__ import annotations

import hashlib
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path

import duckdb
import pyarrow as pa
import pyarrow.compute as pc

from ..._errors import SetupError
from ...ehr.importing.cells import quote
from ...ehr.importing.table_source import ReadAgain, connect
from ...ehr.schema import NOTE_TABLES, Table
from .csv_writer import csv_writer
from .real_folders import report_path
from .real_sources import RealSources, naming_option
from .real_tables import RealTable, is_among
from .sources import SOURCES

MOST_PATIENTS = 2000
_GZIP_LEVEL = 3
_PATIENTS_PER_QUERY = 50

Samples = Mapping[Path, Sequence[int]]
"""The patients of each package, in order of id."""


def write_packages(sources: RealSources, seed: int, package: Path, sibling: Path) -> None:
    """Write the sources that are present for two samples of patients, in the layout of `SOURCES`."""
    # Unlike the store's own connection, this one has a memory limit and no folder to spill to.
    with connect() as connection:
        connection.execute(f"ATTACH {quote(str(sources.store.path.absolute()))} AS store (READ_ONLY); USE store")
        chosen = _choose_patients(sources, connection, seed)
        # Dealt in turn, so that both have as many of the patients with the most modalities.
        samples = {package: sorted(chosen[0::2]), sibling: sorted(chosen[1::2])}
        for folder in samples:
            folder.mkdir(0o700 if sources.store.restricted else 0o777, parents=True, exist_ok=True)
        # These come first, so that a bad cell is refused before the long part of the work.
        for key, download in sources.folder_tables.items():
            with naming_option(SOURCES[key].modality):
                _write_folder_table(download, SOURCES[key].path, samples)
        with naming_option("cxr"):
            _write_reports(sources, samples)
        for key, table in sources.store_tables.items():
            for folder, patients in samples.items():
                with csv_writer(folder / SOURCES[key].path, list(table.columns), level=_GZIP_LEVEL) as write:
                    for batch in _store_rows(connection, table, patients):
                        write(batch)


def _choose_patients(sources: RealSources, connection: duckdb.DuckDBPyConnection, seed: int) -> list[int]:
    """Return the patients of both packages: first those with the most modalities, and then by a seeded hash."""

    def patients_in(*tables: str) -> set[int]:
        query = " UNION ".join(f"SELECT DISTINCT subject_id FROM {table}" for table in tables)
        return {subject_id for (subject_id,) in connection.execute(query).fetchall()}

    patients = patients_in("patients")
    if len(patients) < 2:
        raise SetupError(f"The analysis track needs 2 patients or more, and {sources.store.path} has {len(patients)}.")
    modalities = Counter(patients_in(*NOTE_TABLES))
    for modality, folder in sources.folders.items():
        tables = [table for key, table in sources.folder_tables.items() if SOURCES[key].modality == modality]
        with naming_option(modality):
            own = {subject_id for table in tables for (subject_id,) in table.distinct("subject_id")}
            if own.isdisjoint(patients):
                raise SetupError(
                    f"None of the {len(own):,} patients in {folder} is in the store {sources.store.path}."
                    " Import the MIMIC-IV that goes with it, or leave the option out."
                )
        modalities.update(own)

    def rank(subject_id: int) -> tuple[int, bytes]:
        return -modalities[subject_id], hashlib.sha256(f"{seed} {subject_id}".encode()).digest()

    return sorted(patients, key=rank)[: 2 * MOST_PATIENTS]


def _store_rows(
    connection: duckdb.DuckDBPyConnection, table: Table, patients: Sequence[int]
) -> Iterator[pa.RecordBatch]:
    """Yield the patients' rows as text, or all of a dictionary's. A scan keeps the order in which they are stored."""
    cells = ", ".join(_as_text(column, kind) for column, kind in table.columns.items())
    # With a short list of neighbouring ids, DuckDB skips the blocks that hold none of them.
    groups = (patients[start : start + _PATIENTS_PER_QUERY] for start in range(0, len(patients), _PATIENTS_PER_QUERY))
    for where in ["true"] if table.is_dictionary else (is_among("subject_id", group) for group in groups):
        rows = connection.sql(f"SELECT {cells} FROM {table.name} WHERE {where}")
        yield from rows.to_arrow_reader(512 if table.name in NOTE_TABLES else 32_768)


def _as_text(column: str, sql_type: str) -> str:
    """Return SQL for a cell as MIMIC writes it. A whole number has no decimal point."""
    text = f'"{column}"::VARCHAR'
    return rf"regexp_replace({text}, '\.0$', '')" if sql_type == "DOUBLE" else text


def _write_folder_table(table: RealTable, path: str, samples: Samples) -> None:
    """Write a downloaded table into each package, from one reading of it."""
    ids = {folder: pa.array(map(str, patients), pa.string()) for folder, patients in samples.items()}
    while True:
        with suppress(ReadAgain), ExitStack() as stack:
            writers = {
                folder: stack.enter_context(csv_writer(folder / path, list(table.columns), level=_GZIP_LEVEL))
                for folder in samples
            }
            for batch in table.rows_of([each for patients in samples.values() for each in patients]):
                for folder, write in writers.items():
                    write(batch.filter(pc.is_in(batch["subject_id"], ids[folder])))
            return


def _write_reports(sources: RealSources, samples: Samples) -> None:
    if not sources.reports:
        return
    homes = {each: folder / SOURCES["cxr_reports"].path for folder, patients in samples.items() for each in patients}
    index = next(table for key, table in sources.folder_tables.items() if SOURCES[key].modality == "cxr")
    for folder in set(homes.values()):
        folder.mkdir(exist_ok=True)
    for subject_id, study_id, report in sources.reports.read(index.distinct("subject_id", "study_id", patients=homes)):
        file = homes[subject_id] / report_path(subject_id, study_id)
        try:
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(report)
        except OSError as error:
            # The file's own name holds a patient's id.
            raise OSError(error.errno, error.strerror, str(homes[subject_id])) from None
