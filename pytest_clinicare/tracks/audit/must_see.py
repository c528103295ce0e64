"""Works out what an agent must have seen of the rows that support a finding, beyond their refs."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable

from ...ehr.chart import Chart
from ...ehr.concepts import modality
from ...ehr.schema import TABLES, Row, table_of
from ...ehr.times import stamp
from .auditor import Entry
from .events import Search
from .form import Field
from .gold import Rows

VALUES, KIND, PLACE = "their values", "what kind of record they are", "their time or admission"
_KINDS: dict[str, Row] = {
    **{table: {"itemid": 0} for table in ("labevents", "chartevents", "inputevents", "procedureevents")},
    "microbiologyevents": {"spec_itemid": 0, "spec_type_desc": "-", "test_itemid": 0, "test_name": "-"},
    "radiology_notes": {"exam": "-"},
    "poe": {"order_type": "-", "order_subtype": "-"},
}
_MEASUREMENTS = ("valuenum", "value", "amount", "dose_given")
_UNITS_OF_TIME = ("minutes", "hours", "days")
_LONG_AGO = {"TIMESTAMP": "2000-01-01 00:00:00", "DATE": "2000-01-01"}


def must_see(chart: Chart, entry: Entry, field: Field, support: Rows) -> dict[str, dict[str, Row]]:
    """Return, for `Fact.must_see`, the changes that would stop the supporting rows from counting."""
    found: dict[str, dict[str, Row]] = defaultdict(dict)
    hits = {event.ref for event in (*entry.evidence, *entry.evidence.pool)}
    for search in (search for search in entry.evidence.searches if not search.rare and not search.note):
        table = TABLES[search.table]
        if search.tested and field.type in ("boolean", "choice"):
            found[VALUES][table.name] = _without(table.name, [*search.tested, "value"])
        if table.name in _KINDS and table.name not in found[KIND] and _picks_by_kind(chart, search, hits):
            subtype = {"order_subtype": "-"} if search.example.get("order_subtype") else None
            found[KIND][table.name] = subtype or _lookalike(entry, table.name) or _KINDS[table.name]
        if table.name not in found[PLACE] and _count(chart, search) < _count(chart, Search(table.name)):
            times = {name: _LONG_AGO[kind] for name, kind in table.columns.items() if kind in _LONG_AGO}
            found[PLACE][table.name] = times | {name: 0 for name in ("hadm_id", "stay_id") if name in table.columns}
    if field.computed and field.type == "number" and field.unit not in _UNITS_OF_TIME:
        inputs = {table: _without(table, _MEASUREMENTS) for table in sorted(set(map(table_of, support.refs)))}
        found[VALUES] = {table: changes for table, changes in inputs.items() if changes}
    return {about: changes for about, changes in found.items() if changes}


def _lookalike(entry: Entry, table: str) -> Row | None:
    """Return the item and value of a decoy that has a supporting result's name, as a urine pH has a blood pH's."""
    own = {
        event.row.get("itemid"): event.name for event in entry.evidence if table_of(event.ref) == table == "labevents"
    }
    decoys = (event for events in entry.decoys.values() for event in events if table_of(event.ref) == table)
    alike = (event for event in decoys if event.name in own.values() and event["itemid"] not in own)
    return next(({name: event.row.get(name) for name in ("itemid", "valuenum", "valueuom")} for event in alike), None)


def _without(table: str, columns: Iterable[str]) -> Row:
    return {name: None for name in columns if name in TABLES[table].columns}


def _picks_by_kind(chart: Chart, search: Search, hits: Collection[str]) -> bool:
    """Return whether the rule wanted one kind of row. One that took every result or report in its window wanted any."""
    if search.table in ("microbiologyevents", "poe") or modality(search.example.get("exam")) not in (None, "CXR"):
        return True
    return _count(chart, search) > sum(map(search.covers, chart.where(search.table, "ref", hits)))


def _count(chart: Chart, search: Search) -> int:
    """Return how many rows a search covers, without making them."""
    table = TABLES[search.table]
    key = "hadm_id" if "hadm_id" in table.columns else "subject_id"
    by_key = chart.lookup(table.name, key, table.time or key)
    groups = [by_key.get(search.hadm_id, [])] if search.hadm_id and key == "hadm_id" else by_key.values()
    if not table.time or not (search.start or search.end):
        return sum(map(len, groups))
    start, end = stamp(search.start) if search.start else "", stamp(search.end) if search.end else "9999"
    return sum(not time or start <= time <= end for times in groups for (time,) in times)
