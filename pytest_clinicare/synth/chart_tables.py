"""Joins a patient's generated rows into Arrow tables, in time order and with their final ids."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from .._errors import SetupError
from ..ehr.arrow import ARROW_TYPES
from ..ehr.schema import TABLES, Table
from .ids import ID_COLUMNS
from .row_collector import Batch, Note, RowCollector

_NUMBERED = {"poe_seq": "poe", "emar_seq": "emar", "discontinue_of_poe_id": "poe", "discontinued_by_poe_id": "poe"}
"""The columns that hold keys, each with the table whose rows it numbers."""
_ROW_IDS = {"labevents": "labevent_id", "microbiologyevents": "microevent_id"}
_TIE_BREAKS = {
    "labevents": ("specimen_id", "itemid"),
    "emar_detail": ("emar_seq",),
    "poe_detail": ("poe_seq", "field_name"),
    "diagnoses_icd": ("hadm_id", "seq_num"),
    "ed_diagnosis": ("stay_id", "seq_num"),
    "ed_triage": ("stay_id",),
}
"""What orders the rows that have one time, where it is not what they record. It must not be when they were added."""


def number_notes(notes: Sequence[Note], subject_id: int) -> tuple[RowCollector, dict[Note, str]]:
    """Return the rows of the notes, and each note's id."""
    collector, ids = RowCollector(), {}
    counts: dict[str, int] = defaultdict(int)
    for note in sorted(notes, key=lambda note: (note.row["charttime"], note.parent is not None)):
        counts[note.table] += 1
        ids[note] = f"{subject_id}-{note.row['note_type']}-{counts[note.table]}"
        collector.add(note.table, note_id=ids[note], note_seq=counts[note.table], **note.row)
        details = [(ids[note], name, value) for name, value in note.details.items()]
        if note.parent and note.table == "radiology_notes":
            details.append((ids[note], "parent_note_id", ids[note.parent]))
            details.append((ids[note.parent], "addendum_note_id", ids[note]))
        rows = collector.rows(note.table.replace("_notes", "_detail"), "note_id field_name field_value field_ordinal")
        rows += [(*detail, 1) for detail in details]
    return collector, ids


def make_tables(parts: Iterable[Mapping[str, list[Batch]]], subject_id: int, offset: int) -> dict[str, pa.RecordBatch]:
    """Return each table that has rows, without subject_id or the columns that no row has."""
    batches: dict[str, list[Batch]] = defaultdict(list)
    for part in parts:
        for name, own in part.items():
            batches[name] += own
    tables, keys = {}, {}
    shift, prefix = pa.scalar(offset), pa.scalar(str(subject_id))
    for name in sorted(batches, key=lambda name: (name != "poe", name != "emar", name)):
        table = TABLES[name]
        columns = _columns(table, batches[name])
        for column in columns.keys() & ID_COLUMNS:
            columns[column] = pc.add(columns[column], shift)
        if name in ("poe", "emar"):
            columns = _in_order(table, columns)
            keys[name] = columns[f"{name}_seq"]
        for column in columns.keys() & _NUMBERED:
            known = keys.get(_NUMBERED[column], pa.array([], pa.int64()))
            columns[column] = number = pc.add(pc.index_in(columns[column], known).cast(pa.int64()), 1)
            if (text := column.replace("_seq", "_id")) in table.columns:
                columns[text] = pc.binary_join_element_wise(prefix, number.cast(pa.string()), "-")
        columns = columns if name in keys else _in_order(table, columns)
        if name in _ROW_IDS:
            first = subject_id * 100_000 + 1
            columns[_ROW_IDS[name]] = pa.array(range(first, first + len(columns["charttime"])), pa.int64())
        tables[name] = pa.record_batch({column: columns[column] for column in table.columns if column in columns})
    return tables


def _columns(table: Table, batches: list[Batch]) -> dict[str, pa.Array]:
    columns = {}
    for name in {name for batch in batches for name in batch.columns} & {*table.columns, *_NUMBERED} - {"subject_id"}:
        cells: list[Any] = []
        for size, own in batches:
            cells += own.get(name) or (None,) * size
        kind = "BIGINT" if name in _NUMBERED else table.columns[name]
        try:
            columns[name] = pa.array(cells, pa.timestamp("s") if kind == "TIMESTAMP" else ARROW_TYPES[kind])
        except (pa.ArrowInvalid, pa.ArrowTypeError) as error:
            raise SetupError(f"{table.name}.{name} is a {kind}: {error}") from None
    return columns


def _in_order(table: Table, columns: dict[str, pa.Array]) -> dict[str, pa.Array]:
    by = [name for name in (table.time, *_TIE_BREAKS.get(table.name, table.what)) if name in columns]
    rows = pa.record_batch(columns)
    if rows.num_rows == 1 or not by:
        return columns
    rows = rows.take(pc.sort_indices(rows, [(name, "ascending") for name in by]))
    return dict(zip(columns, rows.columns, strict=True))
