"""Changes the values in chosen rows of a table to other plausible ones. All cells are text, and a blank is ""."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

Alter = Callable[[pa.RecordBatch, pa.Array], dict[str, pa.Array]]
"""Takes rows and a mask of those to change, and returns new columns."""

_NUMBER = r"-?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
_PLACEHOLDER = re.compile(r"\s*(_*|9{4,}(\.0*)?)\s*")
_EJECTION_FRACTION = r"(?i)(^|_)(lv)?ef(_|$)"
_FIDUCIALS = ("p_onset", "p_end", "qrs_onset", "qrs_end", "t_end")
# Each axis has its own turn, so that the angles between them move too.
_AXIS_TURNS = {"p_axis": 25, "qrs_axis": -50, "t_axis": 70}
# The cart writes 29999, 32767, -32768 or 65535 for what it could not measure.
_LEAST_ECG_PLACEHOLDER = 10_000
_OTHER_LABEL = {"1.0": "0.0", "0.0": "1.0", "-1.0": "1.0", "1": "0", "0": "1", "-1": "1"}


def alter_results(rows: pa.RecordBatch, late: pa.Array) -> dict[str, pa.Array]:
    """Change `valuenum` and `value` together, so that a score such as 6 keeps its words, "Obeys Commands"."""
    numbers, values = rows["valuenum"], rows["value"]
    changed, donors = _donors(numbers, [rows["itemid"], rows["valueuom"]], late)
    new_numbers = _from_donors(numbers, changed, donors)
    is_shown = _each_distinct(values, lambda cell: not _PLACEHOLDER.fullmatch(cell), bool)
    has_donor = donors != np.arange(len(rows))
    new_values = pc.if_else(has_donor & is_shown[donors], values.take(donors), new_numbers)
    # With no donor, the words for the new number are unknown.
    is_number = ~np.isnan(_each_distinct(values, _number, float))
    new_values = pc.if_else(changed & is_shown & (has_donor | is_number), new_values, values)
    return {"valuenum": new_numbers, "value": new_values}


def alter_numbers(kind: str, **units: str) -> Alter:
    """Return a function that changes each named column. Values are alike if the columns `kind` and their unit are."""

    def alter(rows: pa.RecordBatch, late: pa.Array) -> dict[str, pa.Array]:
        return {
            name: _swapped(rows[name], [rows[kind], rows[unit]], late)
            for name, unit in units.items()
            if name in rows.column_names
        }

    return alter


def alter_echo_results(rows: pa.RecordBatch, late: pa.Array) -> dict[str, pa.Array]:
    """Change numeric results. A study's ejection fractions move together, so that the ends of a range keep order."""
    is_ef = pc.match_substring_regex(rows["measurement"], _EJECTION_FRACTION)
    results = _swapped(rows["result"], [rows["measurement"], rows["unit"]], pc.and_not(late, is_ef))
    late_ef = pc.and_(late, is_ef)
    shifts: dict[str, int] = {}

    def shifted(study: str, number: re.Match[str]) -> str:
        if not 0 < (ef := float(number[0])) <= 100:
            return number[0]
        shift = shifts.setdefault(study, -25 if ef >= 45 else 25)
        return _written_like(number[0], min(max(ef + shift, 10), 80))

    # An ejection fraction may be written as 55-60, >55 or 55%.
    fractions = [
        re.sub(r"\d+(\.\d+)?", partial(shifted, row["measurement_id"]), row["result"])
        for row in rows.select(["measurement_id", "result"]).filter(late_ef).to_pylist()
    ]
    return {"result": pc.replace_with_mask(results, late_ef, pa.array(fractions, pa.string()))}


def alter_ecg_measurements(rows: pa.RecordBatch, late: pa.Array) -> dict[str, pa.Array]:
    """Change the rate, the axes and every interval. An ECG's fiducial points share one scale, so they keep order."""
    cells = {name: rows[name].filter(late) for name in ("rr_interval", *_FIDUCIALS, *_AXIS_TURNS)}
    old = {name: _each_distinct(column, _number, float) for name, column in cells.items()}
    scale = np.where(old["qrs_end"] - old["qrs_onset"] >= 110, 0.8, 1.2)
    new = {
        "rr_interval": old["rr_interval"] * np.where(old["rr_interval"] >= 800, 0.8, 1.25),
        **{name: old[name] * scale for name in _FIDUCIALS},
        **{name: (old[name] + turn + 180) % 360 - 180 for name, turn in _AXIS_TURNS.items()},
    }
    columns = {}
    for name, column in cells.items():
        numbers = zip(column.to_pylist(), old[name].tolist(), new[name].tolist(), strict=True)
        texts = [_written_like(cell, to) if abs(was) < _LEAST_ECG_PLACEHOLDER else cell for cell, was, to in numbers]
        columns[name] = pc.replace_with_mask(rows[name], late, pa.array(texts, pa.string()))
    return columns


def alter_labels(rows: pa.RecordBatch, late: pa.Array) -> dict[str, pa.Array]:
    """Deny each finding that is present, and make present each that is denied or uncertain."""
    old, new = pa.array(list(_OTHER_LABEL)), pa.array(list(_OTHER_LABEL.values()))
    return {
        name: pc.if_else(late, pc.coalesce(new.take(pc.index_in(rows[name], old)), rows[name]), rows[name])
        for name in rows.column_names
        if name not in ("subject_id", "study_id")
    }


def _swapped(cells: pa.Array, kinds: Sequence[pa.Array], late: pa.Array) -> pa.Array:
    return _from_donors(cells, *_donors(cells, kinds, late))


def _donors(cells: pa.Array, kinds: Sequence[pa.Array], late: pa.Array) -> tuple[Any, Any]:
    """Return which rows must change, and for each row the one whose number it takes, or itself if there is none.

    A row takes the number half-way round the ranks of its kind. So each value moves far, while the values as a whole
    stay in their range and keep their distribution, and an outcome that is defined by them still has both classes.
    """
    numbers = _each_distinct(cells, _measured_number, float)
    changed = late.to_numpy(zero_copy_only=False) & ~np.isnan(numbers)
    donors = np.arange(len(cells))
    kind = pc.binary_join_element_wise(*kinds, "\0").dictionary_encode().indices.to_numpy()
    rows = np.flatnonzero(~np.isnan(numbers))
    rows = rows[np.lexsort((numbers[rows], kind[rows]))]
    for ranked in np.split(rows, np.flatnonzero(np.diff(kind[rows])) + 1) if changed.any() else ():
        count, tail = len(ranked), len(ranked) // 50
        # The outer 2% give nothing, since charting errors are among them.
        opposite = ranked[np.clip((np.arange(count) + count // 2) % count, tail, count - 1 - tail)]
        for other in (ranked[tail], ranked[-1 - tail], ranked[0], ranked[-1]):
            opposite[numbers[opposite] == numbers[ranked]] = other
        donors[ranked] = np.where(numbers[opposite] == numbers[ranked], ranked, opposite)
    return changed, donors


def _from_donors(cells: pa.Array, changed: Any, donors: Any) -> pa.Array:
    """Return the cells with their donors' text. One whose kind has no other value is raised by a quarter."""
    alone = changed & (donors == np.arange(len(cells)))
    raised = [re.sub(_NUMBER, _raised, cell) for cell in cells.filter(alone).to_pylist()]
    swapped = pc.if_else(changed, cells.take(donors), cells)
    return pc.replace_with_mask(swapped, pa.array(alone), pa.array(raised, pa.string()))


def _raised(match: re.Match[str]) -> str:
    number = float(match[0])
    return _written_like(match[0], number + max(abs(number) / 4, 10 ** -_decimals(match[0])))


def _written_like(cell: str, number: float) -> str:
    return f"{number:z.{_decimals(cell)}f}"


def _decimals(cell: str) -> int:
    return len(cell.strip().partition(".")[2])


def _number(cell: str) -> float:
    return float(cell) if re.fullmatch(_NUMBER, cell.strip()) else float("nan")


def _measured_number(cell: str) -> float:
    """Return a cell's number, or the first of a blood pressure's two. Return NaN for words and placeholders."""
    first, slash, second = cell.partition("/")
    return float("nan") if _PLACEHOLDER.fullmatch(cell) or (slash and not second.isdigit()) else _number(first)


def _each_distinct(cells: pa.Array, read: Callable[[str], object], dtype: type) -> Any:
    """Return a NumPy array of what `read` gives for each cell, calling it once for each different text."""
    encoded = cells.dictionary_encode()
    return np.array([read(cell) for cell in encoded.dictionary.to_pylist()], dtype)[encoded.indices.to_numpy()]
