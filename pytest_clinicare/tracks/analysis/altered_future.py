"""Makes the package of the leakage probe, in which only the values that came after each patient's cutoff differ."""

from __future__ import annotations

import csv
import gzip
import os
import shutil
import tempfile
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime, timedelta
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from .altered_values import (
    Alter,
    alter_ecg_measurements,
    alter_echo_results,
    alter_labels,
    alter_numbers,
    alter_results,
)
from .csv_writer import csv_writer
from .sources import SOURCES

_TIME = pa.timestamp("us")
# A table is read in blocks of this size, and a value is replaced by another from its own block.
_BLOCK_BYTES = 16 * 2**20


class _Alteration(NamedTuple):
    alter: Alter
    times: tuple[str, ...] = ()
    """A row is available at the latest of these columns. With none, it is available at its X-ray study's time."""


_STORED = ("charttime", "storetime")
_ALTERATIONS = {
    "labevents": _Alteration(alter_results, _STORED),
    "chartevents": _Alteration(alter_results, _STORED),
    "outputevents": _Alteration(alter_numbers("itemid", value="valueuom"), _STORED),
    "inputevents": _Alteration(
        alter_numbers(
            "itemid",
            amount="amountuom",
            rate="rateuom",
            totalamount="totalamountuom",
            originalamount="amountuom",
            originalrate="rateuom",
        ),
        ("starttime",),
    ),
    "omr": _Alteration(alter_numbers("result_name", result_value="result_name"), ("chartdate",)),
    "ecg_measurements": _Alteration(alter_ecg_measurements, ("ecg_time",)),
    "cxr_chexpert": _Alteration(alter_labels),
    "cxr_negbio": _Alteration(alter_labels),
    "echo_measurements": _Alteration(alter_echo_results, ("measurement_datetime",)),
}


def write_altered_tables(package: Path, cutoffs: Mapping[int, datetime], out: Path, sources: Collection[str]) -> None:
    """Write under `out` a copy of each named table that has values to alter, with those after the cutoffs changed."""
    patients, ends = pa.array(map(str, cutoffs), pa.string()), pa.array(cutoffs.values(), _TIME)
    metadata = package / SOURCES["cxr_metadata"].path
    for key, (alter, times) in _ALTERATIONS.items():
        path = SOURCES[key].path
        if key not in sources or not (package / path).is_file() or not (times or metadata.is_file()):
            continue
        study_times = {} if times else _study_times(metadata)
        with _text_batches(package / path) as batches, csv_writer(out / path, batches.schema.names, level=1) as write:
            for rows in batches:
                if times:
                    available = pc.max_element_wise(*(_times(rows[column]) for column in times))
                else:
                    available = pa.array(map(study_times.get, rows["study_id"].to_pylist()), _TIME)
                late = pc.greater(available, ends.take(pc.index_in(rows["subject_id"], patients))).fill_null(False)
                new = alter(rows, late) if late.true_count else {}
                write(pa.record_batch({name: new.get(name, rows[name]) for name in rows.column_names}))


@contextmanager
def _text_batches(path: Path) -> Iterator[pa.RecordBatchReader]:
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8", newline="") as file:
        columns = next(csv.reader(file))
    with pyarrow.csv.open_csv(
        path,
        pyarrow.csv.ReadOptions(use_threads=False, block_size=_BLOCK_BYTES),
        pyarrow.csv.ParseOptions(newlines_in_values=True),
        pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(columns, pa.string())),
    ) as batches:
        yield batches


def _times(cells: pa.Array) -> pa.Array:
    """Return a column's times, with null for a blank. A date is its midnight, so it is after a cutoff on the eve."""
    return pc.if_else(pc.equal(cells, ""), None, cells).cast(_TIME)


def _study_times(metadata: Path) -> dict[str, datetime]:
    """Return the time of each X-ray study's first image.

    Fractions of a second are dropped, or a study would come after a cutoff that is its own time in whole seconds.
    """
    times: dict[str, datetime] = {}
    with _text_batches(metadata) as batches:
        images = batches.read_all().select(["study_id", "StudyDate", "StudyTime"]).to_pydict()
    for study_id, day, clock in zip(*images.values(), strict=True):
        if day:
            digits = int(float(clock or 0))
            since_midnight = timedelta(hours=digits // 10_000, minutes=digits // 100 % 100, seconds=digits % 100)
            time = datetime.fromisoformat(day) + since_midnight
            times[study_id] = min(time, times.get(study_id, time))
    return times


@contextmanager
def overlaid(package: Path, altered: Path, scratch: Path) -> Iterator[Path]:
    """Yield a temporary folder that is the package with the altered tables in their places.

    Its files are hard links, so whatever reads it must not be able to write to it.
    """
    scratch.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=scratch, prefix="altered-") as private:
        folder = Path(private, package.name)
        _link_tree(str(package), str(folder))
        for table in altered.rglob("*"):
            if table.is_file():
                place = folder / table.relative_to(altered)
                place.unlink()
                _link(str(table), str(place))
        yield folder


def _link_tree(source: str, target: str) -> None:
    """Make the same folders, and link the files. Paths are text, since `Path` costs as much as the link does."""
    os.mkdir(target)  # noqa: PTH102
    with os.scandir(source) as entries:
        for entry in entries:
            (_link_tree if entry.is_dir() else _link)(entry.path, f"{target}{os.sep}{entry.name}")


def _link(source: str, target: str) -> None:
    try:
        os.link(source, target)
    except OSError:  # The two are on different file systems, or on one that has no hard links.
        shutil.copyfile(source, target)
