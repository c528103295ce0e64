"""Finds the other rows that record the same event as a given row, and describes a row in a few words."""

from __future__ import annotations

import bisect
import re
from collections.abc import Iterator
from datetime import datetime, timedelta

from .chart import Chart
from .concepts import LABS, was_given
from .schema import NOTE_TABLES, TABLES, Row, table_of
from .times import stamp, time_of

_SAME_DOSE_MINUTES = 10
_SAME_MOVE_MINUTES = 5
_SAME_SCAN_MINUTES = 60
_FLOWSHEET = {itemid: lab.flowsheet for lab in LABS.values() for itemid in lab.itemids}
_LABORATORY = {itemid: lab.itemids for lab in LABS.values() for itemid in lab.flowsheet}
_IMAGING_ITEMS = (221214, 223253, 225459, 229581, 221216, 221217)
_MANY_DRUGS = {"sodium", "potassium", "magnesium", "calcium", "dextrose"}


def equivalents(chart: Chart, row: Row) -> list[Row]:
    """Return the other rows that show the same fact. MIMIC records many facts twice, and either row is evidence."""
    found = {other["ref"]: other for other in _equivalents(chart, row)}
    found.pop(row["ref"], None)
    return list(found.values())


def companions(chart: Chart, row: Row) -> list[Row]:
    """Return the rows of the same event that do not show the fact: the rest of a specimen, the order for a dose."""
    match table_of(row["ref"]):
        case "labevents":
            return _sharing(chart, row, "specimen_id", "labevents")
        case "microbiologyevents":
            return _sharing(chart, row, "micro_specimen_id", "microbiologyevents")
        case "emar":
            return _sharing(chart, row, "poe_id", "poe", "prescriptions", "pharmacy")
        case "inputevents":
            return _sharing(chart, row, "linkorderid", "inputevents", "ingredientevents")
        case "chartevents":
            return _sharing(chart, row, "charttime", "chartevents")
        case "admissions":
            return _sharing(chart, row, "hadm_id", "transfers", "services", "edstays")
    return []


def _equivalents(chart: Chart, row: Row) -> Iterator[Row]:
    table = table_of(row["ref"])
    match table:
        case "labevents":
            yield from _same_result(chart, row, "chartevents", _FLOWSHEET.get(row["itemid"], ()))
        case "chartevents":
            yield from _same_result(chart, row, "labevents", _LABORATORY.get(row["itemid"], ()))
        case "emar":
            yield from _sharing(chart, row, "emar_id", "emar_detail")
            for other in _near_in(chart, "inputevents", row, _SAME_DOSE_MINUTES):
                if _same_drug(chart, row, other):
                    yield other
        case "inputevents":
            for other in _sharing(chart, row, "linkorderid", "inputevents"):
                if other["itemid"] == row["itemid"]:
                    yield other
            for other in _near_in(chart, "emar", row, _SAME_DOSE_MINUTES):
                if _same_drug(chart, other, row):
                    yield other
                    yield from _sharing(chart, other, "emar_id", "emar_detail")
        case "icustays" | "edstays":
            yield from _near(row, chart.rows("transfers"), _SAME_MOVE_MINUTES)
        case "admissions":
            moves = _sharing(chart, row, "hadm_id", "transfers")
            yield from (move for move in moves if move["eventtype"] in ("admit", "discharge"))
        case "poe":
            yield from _sharing(chart, row, "poe_id", "poe_detail")
        case "prescriptions":
            yield from _sharing(chart, row, "pharmacy_id", "pharmacy")
        case "radiology_notes":
            yield from _sharing(chart, row, "note_id", "radiology_detail")
            yield from _near(row, chart.where("procedureevents", "itemid", _IMAGING_ITEMS), _SAME_SCAN_MINUTES)


def _sharing(chart: Chart, row: Row, key: str, *tables: str) -> list[Row]:
    """Return the rows of these tables that have the row's own value of a key."""
    return [other for table in tables for other in chart.where(table, key, [row[key]])] if row[key] else []


def _same_result(chart: Chart, row: Row, table: str, itemids: tuple[int, ...]) -> Iterator[Row]:
    for other in _near(row, chart.where(table, "itemid", itemids), 1):
        if None not in (row["valuenum"], other["valuenum"]) and abs(row["valuenum"] - other["valuenum"]) < 0.001:
            yield other


def _near(row: Row, others: list[Row], minutes: float) -> list[Row]:
    """Return those of `others` that are within some minutes of the row. They must be in time order, untimed last."""
    if not (others and (time := time_of(row))):
        return []
    first, last = _window(time, minutes)

    def clock(other: Row) -> str:
        return time_of(other) or "9999"

    return others[bisect.bisect_left(others, first, key=clock) : bisect.bisect_right(others, last, key=clock)]


def _near_in(chart: Chart, table: str, row: Row, minutes: float) -> list[Row]:
    """Return the rows of a table that are within some minutes of the row."""
    return _near(row, chart.between(table, *_window(time, minutes)), minutes) if (time := time_of(row)) else []


def _window(time: str, minutes: float) -> tuple[str, str]:
    middle, half = datetime.fromisoformat(time), timedelta(minutes=minutes)
    return stamp(middle - half), stamp(middle + half)


def _same_drug(chart: Chart, dose: Row, infusion: Row) -> bool:
    label = chart.items("d_items").get(infusion["itemid"], {}).get("label")
    return was_given(dose["event_txt"]) and _drug_key(dose["medication"]) == _drug_key(label) != []


def _drug_key(name: str | None) -> list[str]:
    """Return the words that identify a drug: the first, on which both tables agree, or two for a salt or a sugar."""
    words = re.findall(r"[a-z]+|\d+", (name or "").lower())
    return words[: 2 if words and words[0] in _MANY_DRUGS else 1]


def describe(chart: Chart, row: Row) -> str:
    """Return a row in a few words, for a person to read."""
    table = TABLES[table_of(row["ref"])]
    if "itemid" in row:
        item = chart.items("d_labitems" if table.name == "labevents" else "d_items").get(row["itemid"], {})
        amount = next((row[key] for key in ("valuenum", "amount", "value") if row.get(key) is not None), None)
        parts = [item.get("label") or row["itemid"], amount, row.get("valueuom") or row.get("amountuom")]
    elif table.name in NOTE_TABLES:
        parts = [row["note_id"]]
    elif "icd_code" in row:
        parts = [f"ICD-{row['icd_version']}", row["icd_code"]]
    elif table.name == "admissions":
        parts = [row["hadm_id"], row["admission_type"], f"until {row['dischtime']}"]
    else:
        parts = [row.get(key) for key in (*table.what, "event_txt", "first_careunit", "careunit", "result_value")]
    words = " ".join(f"{part:g}" if isinstance(part, float) else str(part) for part in parts if part is not None)
    time = time_of(row)
    return f"{words} at {time[:16]}" if time else words
