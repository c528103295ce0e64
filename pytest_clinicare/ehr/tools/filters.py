"""Filters rows by admission, ICU stay and time window, as most of the chart's tools do."""

from __future__ import annotations

from ..._errors import ToolError
from ...sandbox.arguments import Args
from ..chart import Chart
from ..schema import TABLES, Row
from ..times import admission_span, time_of

_ENCOUNTERS = {
    "admissions": ("hadm_id", "admission"),
    "icustays": ("stay_id", "ICU stay"),
    "edstays": ("stay_id", "ED visit"),
}


def encounter(chart: Chart, table: str, wanted: int) -> Row:
    key, kind = _ENCOUNTERS[table]
    for row in chart.rows(table):
        if row[key] == wanted:
            return row
    known = ", ".join(str(row[key]) for row in chart.rows(table)) or "none"
    raise ToolError(f"This patient has no {kind} with {key} {wanted}. The patient's {kind}s: {known}.")


def candidates(chart: Chart, table: str, args: Args) -> list[Row]:
    """Return the rows that `narrow` could keep."""
    if ("start_time" in args or "end_time" in args) and (column := TABLES[table].time):
        start = args.get("start_time", "")[: 10 if TABLES[table].columns[column] == "DATE" else None]
        return chart.between(table, start, args.get("end_time", "9999"))
    return chart.where(table, "hadm_id", [args["hadm_id"], None]) if "hadm_id" in args else chart.rows(table)


def narrow(chart: Chart, rows: list[Row], args: Args) -> list[Row]:
    """Return the rows that pass whichever of hadm_id, stay_id (ICU), start_time and end_time were given."""
    if "hadm_id" in args:
        hadm_id = args["hadm_id"]
        start, end = admission_span(encounter(chart, "admissions", hadm_id))
        # A quarter of MIMIC's lab rows have no hadm_id, among them most of those drawn in the ED.
        rows = [
            row for row in rows if row["hadm_id"] == hadm_id or (row["hadm_id"] is None and _within(row, start, end))
        ]
    if "stay_id" in args:
        stay = encounter(chart, "icustays", args["stay_id"])
        if args.get("hadm_id", stay["hadm_id"]) != stay["hadm_id"]:
            raise ToolError(
                f"ICU stay {stay['stay_id']} is part of admission {stay['hadm_id']}, not {args['hadm_id']}."
                " Give only one of stay_id and hadm_id."
            )
        if rows and "stay_id" in rows[0]:
            rows = [row for row in rows if row["stay_id"] == stay["stay_id"]]
        else:
            rows = [row for row in rows if _within(row, stay["intime"], stay["outtime"] or "9999")]
    if "start_time" in args or "end_time" in args:
        start, end = args.get("start_time", ""), args.get("end_time", "9999")
        if start > end:
            raise ToolError(f"start_time {start} is after end_time {end}.")
        rows = [row for row in rows if _within(row, start, end)]
    return rows


def _within(row: Row, start: str, end: str) -> bool:
    time = time_of(row)
    # A row that has only a date matches any part of that day.
    return time is not None and start[: len(time)] <= time <= end
