"""Groups any number of rows by patient in bounded memory.

DuckDB's own sort spills too, but it merges a fixed number of rows at a time, which for notes is over a gigabyte.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

_PIECE_BYTES = 96 * 2**20
# The merge holds up to one block of every piece. With 600 pieces, as MIMIC's chartevents has, that is 75 MB.
_BLOCK_BYTES = 128 * 2**10


def by_patient(batches: Iterable[pa.RecordBatch], spill: Path) -> Iterator[pa.Table]:
    """Yield pieces of whole patients. Each has later patients than the one before, and no order within it."""
    pieces = _pieces(batches)
    head = list(islice(pieces, 2))
    if len(head) < 2:
        yield from head
        return
    schema, pieces = head[0].schema, chain(iter(head), pieces)
    del head
    spill.touch(mode=0o600)
    try:
        yield from _merge(spill, _spill(pieces, schema, spill))
    finally:
        spill.unlink(missing_ok=True)


def _pieces(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.Table]:
    held, size = [], 0
    for batch in batches:
        held.append(batch)
        size += batch.nbytes
        if size >= _PIECE_BYTES:
            yield pa.Table.from_batches(held)
            held, size = [], 0
    if held:
        yield pa.Table.from_batches(held)


def _spill(pieces: Iterable[pa.Table], schema: pa.Schema, spill: Path) -> list[int]:
    """Write each piece in order of patient, as small blocks, and return the first patient of each block."""
    starts = []
    options = pa.ipc.IpcWriteOptions(compression="lz4", use_threads=False)
    with pa.OSFile(str(spill), "wb") as file, pa.ipc.new_file(file, schema, options=options) as writer:
        for piece in pieces:
            rows = max(1, len(piece) * _BLOCK_BYTES // piece.nbytes)
            for block in piece.sort_by("subject_id").to_batches(rows):
                starts.append(block["subject_id"][0].as_py())
                writer.write_batch(block)
    return starts


def _merge(spill: Path, starts: list[int]) -> Iterator[pa.Table]:
    """Yield whole patients. Blocks are read in order of first patient, so any before the next block's is whole."""
    order = sorted(range(len(starts)), key=starts.__getitem__)
    with pa.OSFile(str(spill)) as file:
        reader = pa.ipc.open_file(file, options=pa.ipc.IpcReadOptions(use_threads=False))
        held: list[pa.RecordBatch] = []
        size = 0
        for index in order:
            if size >= _PIECE_BYTES:
                rows = pa.concat_batches(held)
                whole = pc.less(rows["subject_id"], starts[index])
                held, size = [rows.filter(pc.invert(whole))], 0
                rows = rows.filter(whole)
                yield pa.Table.from_batches([rows])
                del rows
            held.append(reader.get_batch(index))
            size += held[-1].nbytes
        yield pa.Table.from_batches([pa.concat_batches(held)])
