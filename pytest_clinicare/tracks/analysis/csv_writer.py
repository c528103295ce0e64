"""Writes batches of text cells as CSV, with quotes only where a cell needs them, as MIMIC's files have."""

from __future__ import annotations

import gzip
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc


@contextmanager
def csv_writer(path: Path, columns: Sequence[str], *, level: int) -> Iterator[Callable[[pa.RecordBatch], None]]:
    """Yield a function that appends a batch of text. The file is gzipped at this level if its name ends in .gz."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with gzip.GzipFile(path, "wb", level, mtime=0) if path.suffix == ".gz" else path.open("wb") as file:

        def write(batch: pa.RecordBatch) -> None:
            if len(batch):
                lines = pc.binary_join_element_wise(*map(_quoted, batch.columns), ",", null_handling="replace")
                file.write(pc.binary_join(pa.ListArray.from_arrays([0, len(lines)], lines), "\n")[0].as_buffer())
                file.write(b"\n")

        write(pa.record_batch([[name] for name in columns], names=list(columns)))
        yield write


def _quoted(cells: pa.Array) -> pa.Array:
    """Return a column with quotes around the cells that need them. Arrow's own writer quotes all text or none."""
    text = bytes(cells.buffers()[2] or b"")
    if not any(mark in text for mark in b'",\r\n'):
        return cells
    quoted = pc.binary_join_element_wise('"', pc.replace_substring(cells, '"', '""'), '"', "")
    return pc.if_else(pc.match_substring_regex(cells, '[",\r\n]'), quoted, cells)
