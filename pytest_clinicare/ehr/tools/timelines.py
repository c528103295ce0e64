"""Defines the tools that list one table's events over time: labs, vital signs, doses, cultures and orders."""

from __future__ import annotations

import difflib
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from ..._errors import ToolError, unknown
from ...sandbox.arguments import Args
from .. import concepts
from ..chart import Chart
from ..schema import Row
from . import params as p
from .categories import UNKNOWN_ORDERS, UNKNOWN_SPECIMENS
from .chart_tool import ChartScope, ChartTool
from .filters import candidates, narrow
from .misread_arguments import other_table_advice
from .near_matches import drug_names
from .rows import matches, matching, pick

Select = Callable[[Chart, Args], list[Row]]
Enrich = Callable[[Chart, list[Row]], Iterable[Row]]

_PLACE = {"hadm_id": p.HADM, "stay_id": p.ICU_STAY}


def _drug(charted: Callable[[Chart], Iterable[str | None]]) -> dict[str, Any]:
    description = "Part of a drug's name as charted. Brands and abbreviations are not translated."
    return {"drug_name": p.names(description, drug_names(charted))}


def _input_labels(chart: Chart) -> set[str]:
    items = chart.items("d_items")
    return {items[itemid]["label"] for itemid in chart.distinct("inputevents", "itemid") if itemid in items}


def _timeline(
    name: str,
    description: str,
    params: dict[str, Any],
    select: Select,
    columns: str,
    limit: int,
    enrich: Enrich = lambda chart, rows: rows,
) -> ChartTool:
    def run(scope: ChartScope, args: Args) -> list[Row]:
        rows = narrow(scope.chart, select(scope.chart, args), args)
        return [pick(row, columns) for row in enrich(scope.chart, rows)]

    params = {**params, **p.WINDOW, "limit": p.count(f"Most rows in one reply (default {limit}).")}
    return ChartTool(name, description, run, params, cap=("limit", limit), row_by_row=True)


def _by_text(table: str, argument: str, column: str) -> Select:
    def select(chart: Chart, args: Args) -> list[Row]:
        if argument not in args:
            return candidates(chart, table, args)
        return chart.where(table, column, matching(args[argument], chart.distinct(table, column)))

    return select


def _labelled(dictionary: str) -> Enrich:
    def enrich(chart: Chart, rows: list[Row]) -> Iterable[Row]:
        items, blank = chart.items(dictionary), {"label": None, "category": None, "fluid": None}
        return (row | items.get(row["itemid"], blank) for row in rows)

    return enrich


def _itemids(chart: Chart, dictionary: str, words: list[str]) -> set[int]:
    items = chart.items(dictionary)
    labels = matching(words, [item["label"] for item in items.values()])
    return {itemid for itemid, item in items.items() if item["label"] in labels}


def _labs(chart: Chart, args: Args) -> list[Row]:
    if "lab_name" not in args:
        return candidates(chart, "labevents", args)
    itemids = {itemid for name in args["lab_name"] for itemid in _lab_itemids(chart, name)}
    if not itemids:
        raise ToolError(_no_such_lab(args["lab_name"][0]))
    return chart.where("labevents", "itemid", itemids)


def _lab_itemids(chart: Chart, name: str) -> set[int]:
    known = concepts.analyte(name)
    return set(known.itemids) if known else _itemids(chart, "d_labitems", [name])


def _unknown_labs(chart: Chart, names: list[str]) -> Iterator[tuple[str, str]]:
    for name in names:
        if not _lab_itemids(chart, name):
            yield name, _no_such_lab(name)
        elif plain := _plain_lab_name(name):
            # MIMIC's "Creatinine, Serum" and "WBC Count" are rare items, and not the usual blood tests.
            is_asked_for = concepts.analyte(plain) in map(concepts.analyte, names)
            if not is_asked_for and chart.where("labevents", "itemid", _lab_itemids(chart, plain)):
                yield name, f"This patient's results are under lab_name {plain!r}."


def _plain_lab_name(name: str) -> str | None:
    """Return the common blood test that a name gives with a word such as serum or count."""
    plain = " ".join(re.sub(r"\b(?:serum|plasma|whole|blood|levels?|count|total)\b|[,()]", " ", name.lower()).split())
    return plain if concepts.analyte(plain) else None


def _no_such_lab(name: str) -> str:
    if plain := _plain_lab_name(name):
        return f"Unknown lab {name!r}. Did you mean {plain!r}?"
    return f"{unknown('lab', name, concepts.LABS)} Or give part of a d_labitems label."


def _vitals(chart: Chart, args: Args) -> list[Row]:
    itemids: set[int] = set()
    for name in args.get("metric", concepts.VITALS):
        if (known := concepts.vital(name)) is None:
            raise ToolError(
                unknown("metric", name, ["HR", "BP", "SBP", "DBP", "MAP", "temperature", "RR", "SpO2", "GCS"])
            )
        itemids.update(known)
    return chart.where("chartevents", "itemid", itemids)


def _flowsheet(chart: Chart, args: Args) -> list[Row]:
    if "concept" not in args and "itemid" not in args:
        raise ToolError("Give concept (part of a d_items label, such as 'code status') or itemid.")
    itemids = set(args.get("itemid", ()))
    itemids.update(itemid for concept in args.get("concept", ()) for itemid in _concept_itemids(chart, concept))
    if not itemids:
        raise ToolError(f"No flowsheet item matches {args['concept']}. {_nearest_labels(chart, args['concept'][0])}")
    return chart.where("chartevents", "itemid", itemids)


def _concept_itemids(chart: Chart, concept: str) -> set[int]:
    lab, label = concepts.analyte(concept), _FLOWSHEET_NAMES.get(concept.strip().lower(), concept)
    label = label.replace("_", " ") if concepts.vital(concept) else label
    return {*(concepts.vital(concept) or ()), *(lab.flowsheet if lab else ()), *_itemids(chart, "d_items", [label])}


def _nearest_labels(chart: Chart, concept: str) -> str:
    labels = {item["label"].lower() for item in chart.items("d_items").values() if item["linksto"] == "chartevents"}
    close = [label for label in _result_labels(concept) if label in labels]
    close = close or difflib.get_close_matches(concept.lower(), sorted(labels), n=5, cutoff=0.55)
    return f"Nearest labels: {', '.join(close) or 'none'}."


def _result_labels(concept: str) -> list[str]:
    return [label for pattern, label in _RESULT_LABELS.items() if re.search(pattern, concept.lower())]


def _unknown_concepts(chart: Chart, names: list[str]) -> Iterator[tuple[str, str]]:
    """Yield the names that match no item, only items of another table, or only the steps of an assessment."""
    items = chart.items("d_items")
    for name in names:
        tables = {items[n]["linksto"] if n in items else "chartevents" for n in _concept_itemids(chart, name)}
        if "chartevents" not in tables:
            yield name, other_table_advice(min(tables)) if tables else _nearest_labels(chart, name)
        for label in _result_labels(name):
            if not matches(names, label) and chart.where("chartevents", "itemid", _itemids(chart, "d_items", [label])):
                yield name, f"This patient's results are under concept {label!r}."


_FLOWSHEET_NAMES = {"rass": "richmond-ras scale", "fio2": "inspired o2 fraction"}
_RESULT_LABELS = {r"\bcam(?:\b|_?icu)|confusion assessment": "delirium assessment"}
"""Assessments whose result MIMIC charts under a label that does not name them."""


def _inputs(chart: Chart, args: Args) -> list[Row]:
    if "drug_name" not in args and "itemid" not in args:
        return chart.rows("inputevents")
    named = _itemids(chart, "d_items", args["drug_name"]) if "drug_name" in args else ()
    return chart.where("inputevents", "itemid", {*args.get("itemid", ()), *named})


def _with_doses(chart: Chart, rows: list[Row]) -> Iterable[Row]:
    """Yield each emar row once, with its dose and route. Joining emar_detail would repeat it for each product."""
    if not rows:
        return
    parts = chart.lookup("emar_detail", "emar_id", "dose_given", "dose_given_unit", "route")
    orders = chart.lookup("pharmacy", "pharmacy_id", "route")
    for row in rows:
        doses, unit, route = [], None, None
        for dose, dose_unit, dose_route in parts.get(row["emar_id"], ()):
            route = route or dose_route
            if dose is not None:
                doses.append(dose)
                unit = unit or dose_unit
        if route is None and row["pharmacy_id"] is not None:
            route = orders.get(row["pharmacy_id"], [(None,)])[0][0]
        yield row | {"dose_given": doses[0] if len(doses) == 1 else _total(doses), "dose_unit": unit, "route": route}


def _total(doses: list[str]) -> str | None:
    try:
        return f"{sum(map(float, doses)):g}" if doses else None
    except ValueError:
        return " + ".join(doses)


def _with_details(chart: Chart, rows: list[Row]) -> Iterable[Row]:
    details: dict[str, dict[str, str]] = defaultdict(dict)
    for detail in chart.where("poe_detail", "poe_id", {row["poe_id"] for row in rows}):
        details[detail["poe_id"]][detail["field_name"]] = detail["field_value"]
    return (row | {"details": details[row["poe_id"]]} for row in rows)


def _orders(chart: Chart, args: Args) -> list[Row]:
    rows = candidates(chart, "poe", args)
    kinds = {(row["order_type"], row["order_subtype"]) for row in rows}
    wanted = {kind for kind in kinds if matches(args.get("order_type"), *kind)}
    return [row for row in rows if (row["order_type"], row["order_subtype"]) in wanted]


TOOLS = [
    _timeline(
        "get_lab_timeline",
        "Laboratory results in the order drawn (charttime); storetime is when each was reported. hadm_id also keeps"
        " results that have no hadm_id but were drawn between ED registration and discharge.",
        {
            "lab_name": p.names("A blood test such as potassium or Hgb, or part of a d_labitems label.", _unknown_labs),
            **_PLACE,
        },
        _labs,
        "charttime storetime lab_name=label fluid itemid value valuenum valueuom ref_range_lower ref_range_upper"
        " flag priority comments specimen_id hadm_id",
        1000,
        _labelled("d_labitems"),
    ),
    _timeline(
        "get_vitals_timeline",
        "Vital signs from the ICU flowsheet. ED vitals are in get_ed_visit_details; ward vitals are not recorded.",
        {"metric": p.names("HR, BP, SBP, DBP, MAP, temperature, RR, SpO2 or GCS.", suspects=None), **_PLACE},
        _vitals,
        "charttime metric_name=label itemid valuenum valueuom stay_id",
        5000,
        _labelled("d_items"),
    ),
    _timeline(
        "get_chart_timeline",
        "Any item of the ICU flowsheet (chartevents). Give concept or itemid.",
        {
            "concept": p.names("Part of a d_items label.", _unknown_concepts),
            "itemid": p.itemids("chartevents"),
            **_PLACE,
        },
        _flowsheet,
        "charttime itemid label category value valuenum valueuom warning stay_id hadm_id",
        2000,
        _labelled("d_items"),
    ),
    _timeline(
        "get_icu_administrations",
        "Drugs, fluids and blood given in the ICU (inputevents). The window tests starttime. A change of rate starts"
        " a new row with the same linkorderid. Doses may instead be in get_medication_administered.",
        {**_drug(_input_labels), "itemid": p.itemids("inputevents"), **_PLACE},
        _inputs,
        "starttime endtime itemid label category amount amountuom rate rateuom ordercategoryname statusdescription"
        " patientweight linkorderid stay_id hadm_id",
        2000,
        _labelled("d_items"),
    ),
    _timeline(
        "get_medication_administered",
        "The medication administration record (emar). event_txt says whether the dose was given. ICU doses may"
        " instead be in get_icu_administrations.",
        {**_drug(lambda chart: chart.distinct("emar", "medication")), **_PLACE},
        _by_text("emar", "drug_name", "medication"),
        "charttime medication event_txt dose_given dose_unit route hadm_id emar_id",
        5000,
        _with_doses,
    ),
    _timeline(
        "get_medication_prescribed",
        "Inpatient medication orders (prescriptions). The window tests starttime.",
        {**_drug(lambda chart: chart.distinct("prescriptions", "drug")), **_PLACE},
        _by_text("prescriptions", "drug_name", "drug"),
        "starttime stoptime drug drug_type dose_val_rx dose_unit_rx route doses_per_24_hrs hadm_id",
        5000,
    ),
    _timeline(
        "get_microbiology_results",
        "Cultures and susceptibilities, by collection time (charttime); storetime is when each was reported.",
        {"specimen_type": p.names("Part of a specimen's type, such as blood.", UNKNOWN_SPECIMENS), "hadm_id": p.HADM},
        _by_text("microbiologyevents", "specimen_type", "spec_type_desc"),
        "charttime chartdate storetime micro_specimen_id spec_type_desc test_name org_name ab_name interpretation"
        " dilution_value comments hadm_id",
        5000,
    ),
    _timeline(
        "list_orders",
        "Provider orders (poe) with their details: radiology, blood bank, consults, code status and more.",
        {
            "order_type": p.names("Part of an order's type or subtype, such as Radiology.", UNKNOWN_ORDERS),
            "hadm_id": p.HADM,
        },
        _orders,
        "poe_id ordertime order_type order_subtype transaction_type order_status order_provider_id hadm_id details",
        2000,
        _with_details,
    ),
]
