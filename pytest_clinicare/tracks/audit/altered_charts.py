"""Makes the altered charts on which a probe repeats a call: with a witness added, or a fact taken out."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from ...ehr.chart import AlteredChart, Chart
from ...ehr.notes import section_end
from ...ehr.schema import TABLES, Row, table_of
from ...ehr.times import stamp
from ...ehr.tools.notes import SNIPPET_MARGIN
from .gold import Fact, Witness
from .witnesses import FIRST_SECTION, joined_rows

CellTest = Callable[[Any], bool]


class WitnessCharts(NamedTuple):
    """The altered charts on which a call is repeated to test it against one witness."""

    real: AlteredChart
    """The chart with the witness, and the rows that it would join to."""
    control: AlteredChart
    """The chart with rows of the same size and time as those, which record nothing."""
    joined_only: AlteredChart
    """The chart with only the rows that the witness would join to, such as the order for a dose."""
    valueless: AlteredChart | None = None
    """The chart with the witness, less the numbers that make it a hit."""


def with_all_columns(table: str, row: Row) -> Row:
    return dict.fromkeys(["ref", *TABLES[table].columns]) | row


def _blanked(table: str, row: Row) -> Row:
    return row | {name: "-" if TABLES[table].columns[name] == "VARCHAR" else 0 for name in TABLES[table].what}


def charts_with(chart: Chart, witness: Witness, rows: dict[str, list[Row]]) -> WitnessCharts:
    table = witness.table
    if witness.sentence:
        [note] = chart.where(table, "ref", [witness.sentence.ref])
        text, sentence, gap = note["text"], witness.sentence.text, " " * SNIPPET_MARGIN
        at = section_end(text, witness.section or "Brief Hospital Course")
        at = at or (0 if witness.section == FIRST_SECTION else len(text))
        real, control = (
            chart.altered(
                add={table: [note | {"text": f"{text[:at]}{gap}{added}{gap}\n\n{text[at:]}"}]}, drop=[note["ref"]]
            )
            for added in (sentence, "-" * len(sentence))
        )
        return WitnessCharts(real, control, chart.altered())
    joined = {
        name: [with_all_columns(name, row) for row in added] for name, added in joined_rows(chart, witness).items()
    }
    if TABLES[table].what:
        blank = {name: [_blanked(name, row) for row in added] for name, added in (rows | joined).items()}
    else:
        # Any row of such a table is the event, so the control is a second copy of one that is already there.
        like = sorted(chart.rows(table), key=lambda row: row.get("hadm_id") != rows[table][0].get("hadm_id"))
        blank = {table: like[:1]}
    # A visit has one triage row, so the witness takes its place.
    replaced = chart.where(table, "stay_id", [rows[table][0]["stay_id"]]) if table == "ed_triage" else []
    dropped = [row["ref"] for row in replaced]
    unset = dict.fromkeys(TABLES[table].columns.keys() & {*witness.tested, "value"})
    valueless = rows | joined | {table: [row | unset for row in rows[table]]}
    return WitnessCharts(
        chart.altered(add=rows | joined, drop=dropped),
        chart.altered(add=blank),
        chart.altered(add=joined),
        chart.altered(add=valueless, drop=dropped) if witness.tested else None,
    )


def chart_with_changes(chart: Chart, witness: Witness) -> AlteredChart:
    own = chart.where(witness.table, "ref", [row["ref"] for row in witness.rows[witness.table]])
    if exam := witness.changes.get("exam"):
        details = chart.where("radiology_detail", "note_id", [row["note_id"] for row in own])
        changed = {
            witness.table: [row | {"text": f"EXAMINATION:  {exam}".ljust(len(row["text"] or ""))} for row in own],
            "radiology_detail": [row | {"field_value": exam} for row in details if row["field_name"] == "exam_name"],
        }
    else:
        # An agent may read a result's text in place of its number.
        text = {"value": f"{witness.changes['valuenum']:g}"} if witness.changes.get("valuenum") is not None else {}
        changed = {witness.table: [row | text | witness.changes for row in own]}
    return chart.altered(add=changed, drop=[row["ref"] for rows in changed.values() for row in rows])


def without_readings(chart: Chart, witness: Witness) -> AlteredChart:
    """Return the chart without any row of the witness's item."""
    if (itemid := witness.rows[witness.table][0].get("itemid")) is None:
        return chart.altered(empty=[witness.table])
    return chart.altered(drop=[row["ref"] for row in chart.where(witness.table, "itemid", [itemid])])


def supporting_rows(chart: Chart, fact: Fact) -> dict[str, list[Row]]:
    refs = [*fact.support.refs, *(excerpt.ref for excerpt in fact.support.excerpts)]
    return {table: chart.where(table, "ref", refs) for table in dict.fromkeys(map(table_of, refs))}


def charts_without(chart: Chart, fact: Fact, by_kind: bool, is_the_value: CellTest | None) -> Iterator[AlteredChart]:
    def rest_of(table: str, row: Row) -> Row | None:
        if row["ref"] not in fact.support.refs:
            return _redacted(row, fact)
        if is_the_value:
            # The row stays, or else a value typed into `SELECT ... FROM` a table of one row would go with it.
            return row | {name: None for name, cell in row.items() if name != "ref" and is_the_value(cell)}
        return _blanked(table, row) if by_kind and TABLES[table].what else None

    rows = supporting_rows(chart, fact)
    refs = [row["ref"] for found in rows.values() for row in found]
    kept = {table: [rest for row in found if (rest := rest_of(table, row))] for table, found in rows.items()}
    yield chart.altered(add=kept, drop=refs)
    if not by_kind:
        # The next row along may happen to have the same value, and then dropping these changes nothing.
        yield chart.altered(
            add={table: [raised(table, row, 0.01, 1) for row in found] for table, found in rows.items()}, drop=refs
        )


def _redacted(note: Row, fact: Fact) -> Row:
    text = note["text"]
    for excerpt in fact.support.excerpts:
        text = re.sub(r"\s+".join(map(re.escape, excerpt.text.split())), lambda match: "-" * len(match[0]), text)
    return note | {"text": text}


def raised(table: str, row: Row, amount: float, seconds: int) -> Row:
    """Return a row with each of its measurements and times raised."""
    changed = dict(row)
    for column, sql_type in TABLES[table].columns.items():
        if row[column] is not None and sql_type == "DOUBLE":
            changed[column] += amount
        elif column == "dose_given" and re.fullmatch(r"\d+(\.\d+)?", row[column] or ""):
            changed[column] = f"{float(row[column]) + amount:g}"
        elif row[column] is not None and sql_type == "TIMESTAMP":
            changed[column] = stamp(datetime.fromisoformat(row[column]) + timedelta(seconds=seconds))
    return changed
