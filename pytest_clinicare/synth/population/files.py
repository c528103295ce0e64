"""Writes a population's tables, and gives each part of the generator a random stream of its own."""

from __future__ import annotations

import csv
import gzip
import zlib
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np


def random_stream(seed: int, *names: str | int) -> np.random.Generator:
    """Return a generator that depends only on the seed and the names, so that one part can change alone."""
    return np.random.default_rng([seed, *(zlib.crc32(str(name).encode()) for name in names)])


def write_table(path: Path, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Write a CSV file, gzipped if its name ends in .gz. None is written as an empty cell."""
    path.parent.mkdir(parents=True, exist_ok=True)
    is_gzipped = path.suffix == ".gz"
    with (
        gzip.open(path, "wt", compresslevel=3, encoding="utf-8", newline="")
        if is_gzipped
        else path.open("w", encoding="utf-8", newline="")
    ) as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(columns)
        writer.writerows(rows)
