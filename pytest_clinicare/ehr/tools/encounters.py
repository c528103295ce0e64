"""Defines the tools for demographics, admissions, ED visits, ICU stays, diagnoses and procedures.

The tools for fluid balance, home medications and data availability are here too.
"""

from __future__ import annotations

from collections import defaultdict

from ...sandbox.arguments import Args
from ..chart import Chart
from ..schema import Row
from ..times import time_of
from . import params as p
from .chart_tool import ChartScope, ChartTool
from .filters import encounter, narrow
from .misread_arguments import TITLES_OR_CODES
from .rows import matches, pick

_ADMISSION = (
    "hadm_id edregtime admittime dischtime admission_type admission_location discharge_location hospital_expire_flag"
)
_ED_VISIT = "stay_id hadm_id intime outtime arrival_transport disposition"
_ICU_STAY = "stay_id hadm_id first_careunit last_careunit intime outtime los_days=los"
_ED_VITALS = "temperature heartrate resprate o2sat sbp dbp pain"

_STREAMS = (
    *("admissions", "edstays", "icustays", "transfers", "labevents", "chartevents", "inputevents", "outputevents"),
    *("procedureevents", "datetimeevents", "emar", "prescriptions", "poe", "microbiologyevents"),
    *("radiology_notes", "discharge_notes"),
)
_MILLILITRES = {"ml": 1.0, "l": 1000.0, "ul": 0.001}
_URINE = (226557, 226558, 226559, 226560, 226561, 226563, 226564, 226565, 226567, 226584, 226627, 226631)


def _part(chart: Chart, table: str, key: str, parent: Row, columns: str) -> list[Row]:
    return [pick(row, columns) for row in chart.rows(table) if row[key] == parent[key]]


def _demographics(scope: ChartScope, args: Args) -> list[Row]:
    tables = {"n_admissions": "admissions", "n_ed_visits": "edstays", "n_icu_stays": "icustays"}
    counts = {name: len(scope.chart.rows(table)) for name, table in tables.items()}
    columns = "subject_id gender anchor_age anchor_year anchor_year_group dod"
    return [pick(row, columns) | counts for row in scope.chart.rows("patients")]


def _availability(scope: ChartScope, args: Args) -> list[Row]:
    found = []
    for stream in _STREAMS:
        rows = narrow(scope.chart, scope.chart.rows(stream), args)
        times = [time for row in rows if (time := time_of(row))]
        span = {"first_time": min(times, default=None), "last_time": max(times, default=None)}
        found.append({"stream": stream, "rows": len(rows), **span, "loaded": stream not in scope.chart.missing})
    return found


def _admissions(scope: ChartScope, args: Args) -> list[Row]:
    first = scope.chart.where("diagnoses_icd", "seq_num", [1])
    titles = scope.chart.icd_titles("d_icd_diagnoses", first)
    primary = {row["hadm_id"]: titles.get((row["icd_code"], row["icd_version"])) for row in first}
    return [
        pick(row, _ADMISSION) | {"primary_diagnosis": primary.get(row["hadm_id"])}
        for row in scope.chart.rows("admissions")
    ]


def _admission(scope: ChartScope, args: Args) -> list[Row]:
    chart = scope.chart
    row = encounter(chart, "admissions", args["hadm_id"])
    parts = {
        "ed_visits": ("edstays", _ED_VISIT),
        "transfers": ("transfers", "eventtype careunit intime outtime"),
        "icu_stays": ("icustays", _ICU_STAY),
        "services": ("services", "transfertime prev_service curr_service"),
        "drg": ("drgcodes", "drg_type drg_code description drg_severity drg_mortality"),
    }
    details = pick(row, f"subject_id {_ADMISSION} deathtime insurance marital_status race")
    return [details | {name: _part(chart, table, "hadm_id", row, columns) for name, (table, columns) in parts.items()}]


def _ed_visit(scope: ChartScope, args: Args) -> list[Row]:
    chart = scope.chart
    row = encounter(chart, "edstays", args["stay_id"])
    triage = _part(chart, "ed_triage", "stay_id", row, f"{_ED_VITALS} acuity chiefcomplaint")
    diagnoses = _part(chart, "ed_diagnosis", "stay_id", row, "seq_num icd_code icd_version icd_title")
    parts = {
        "triage": triage[0] if triage else None,
        "vital_trend": _part(chart, "ed_vitalsign", "stay_id", row, f"charttime {_ED_VITALS} rhythm"),
        "ed_diagnoses": sorted(diagnoses, key=lambda diagnosis: diagnosis["seq_num"] or 0),
        "medications_dispensed": _part(chart, "ed_pyxis", "stay_id", row, "charttime name gsn"),
    }
    return [pick(row, _ED_VISIT) | parts]


def _home_medications(scope: ChartScope, args: Args) -> list[Row]:
    chart = scope.chart
    if "stay_id" in args:
        visits = [encounter(chart, "edstays", args["stay_id"])]
    else:
        visits = narrow(chart, chart.rows("edstays"), args)
    rows = chart.where("medrecon", "stay_id", {visit["stay_id"] for visit in visits})
    return [pick(row, "charttime name gsn ndc etccode etcdescription stay_id") for row in rows]


def _listing(table: str, columns: str, scope: ChartScope, args: Args) -> list[Row]:
    return [pick(row, columns) for row in narrow(scope.chart, scope.chart.rows(table), args)]


def _icu_stay(scope: ChartScope, args: Args) -> list[Row]:
    chart = scope.chart
    tables = {name: name for name in ("chartevents", "procedureevents", "inputevents", "outputevents")}
    tables |= {"labs": "labevents", "medications_emar": "emar"}
    row = encounter(chart, "icustays", args["stay_id"])
    counts = {name: len(narrow(chart, chart.rows(table), args)) for name, table in tables.items()}
    return [pick(row, _ICU_STAY) | {"event_counts": counts}]


def _diagnoses(scope: ChartScope, args: Args) -> list[Row]:
    chart, wanted = scope.chart, args.get("keyword")
    titles = chart.icd_titles("d_icd_diagnoses", chart.rows("diagnoses_icd"))
    found = []
    for source, table, parent, key in (
        ("inpatient", "diagnoses_icd", "admissions", "hadm_id"),
        ("ed", "ed_diagnosis", "edstays", "stay_id"),
    ):
        starts = {row[key]: time_of(row) for row in chart.rows(parent)}
        columns = f"encounter_id={key} seq_num icd_code icd_version"
        for row in chart.rows(table):
            title = row.get("icd_title") or titles.get((row["icd_code"], row["icd_version"]))
            if not wanted or matches(wanted, title, row["icd_code"], _dotted(row["icd_code"], _dot(row))):
                where = {"source": source, "admittime": starts.get(row[key]), "long_title": title}
                found.append(pick(row, columns) | where)
    return sorted(found, key=lambda row: (row["admittime"] or "", row["source"], row["seq_num"] or 0))


def _dot(diagnosis: Row) -> int:
    """Return how many characters come before the dot. Only ICD-9's external causes, such as E849.0, have four."""
    return 4 if diagnosis["icd_version"] == 9 and (diagnosis["icd_code"] or "").startswith("E") else 3


def _dotted(code: str | None, dot: int) -> str | None:
    """Return a code as people write it. MIMIC stores none with its dot."""
    return code and f"{code[:dot]}.{code[dot:]}"


def _procedures(scope: ChartScope, args: Args) -> list[Row]:
    chart = scope.chart
    billed = narrow(chart, chart.rows("procedures_icd"), args)
    titles = chart.icd_titles("d_icd_procedures", billed)
    found = [
        pick(row, "chartdate code=icd_code hadm_id")
        | {"source": "icd", "label": titles.get((row["icd_code"], row["icd_version"])), "stay_id": None}
        for row in billed
    ]
    for row in narrow(chart, chart.rows("procedureevents"), args):
        label = chart.items("d_items").get(row["itemid"], {}).get("label")
        extra = {"source": "icu", "code": str(row["itemid"]), "label": label}
        found.append(pick(row, "chartdate=starttime endtime hadm_id stay_id") | extra)
    found = [row for row in found if matches(args.get("keyword"), row["label"], *_spellings(row))]
    return sorted(found, key=lambda row: row["chartdate"] or "")


def _spellings(procedure: Row) -> list[str | None]:
    """Return the ways to write a procedure's code. One of ICD-9, of at most four characters, is also 96.71."""
    code = procedure["code"]
    return [code, _dotted(code, 2)] if len((code or "").strip()) <= 4 else [code]


def _fluid_balance(scope: ChartScope, args: Args) -> list[Row]:
    chart = scope.chart
    items = chart.items("d_items")
    intake: dict[str, float] = defaultdict(float)
    for row in narrow(chart, chart.rows("inputevents"), args):
        if (factor := _MILLILITRES.get((row["amountuom"] or "").lower())) and row["amount"]:
            intake[items.get(row["itemid"], {}).get("category") or "Other"] += row["amount"] * factor
    output: dict[str, float] = defaultdict(float)
    urine = 0.0
    for row in narrow(chart, chart.rows("outputevents"), args):
        output[items.get(row["itemid"], {}).get("label") or "Other"] += row["value"] or 0
        urine += (row["value"] or 0) if row["itemid"] in _URINE else 0
    total_in, total_out = sum(intake.values()), sum(output.values())
    totals = {"total_in": total_in, "total_out": total_out, "net_balance": total_in - total_out}
    return [
        {
            "stay_id": args["stay_id"],
            **_rounded(totals | {"urine_output_ml": urine}),
            "intake_by_category": _rounded(intake),
            "output_by_category": _rounded(output),
        }
    ]


def _rounded(volumes: dict[str, float]) -> dict[str, float]:
    return {name: round(volume, 1) for name, volume in volumes.items()}


TOOLS = [
    ChartTool(
        "get_patient_demographics",
        "Sex, date of death and counts of encounters. anchor_age is the age in anchor_year.",
        _demographics,
    ),
    ChartTool(
        "get_data_availability",
        "How many rows each stream has, and their first and last time. loaded is false for a table that this"
        " database lacks for every patient.",
        _availability,
        {"hadm_id": p.HADM},
    ),
    ChartTool(
        "list_admissions", "Every hospital admission, oldest first, with its first billed diagnosis.", _admissions
    ),
    ChartTool(
        "get_admission_details",
        "One admission with its ED visits, transfers, ICU stays, services and DRGs.",
        _admission,
        {"hadm_id": p.integer("The admission, from list_admissions.")},
        required=("hadm_id",),
    ),
    ChartTool("list_ed_visits", "Every ED visit.", lambda scope, args: _listing("edstays", _ED_VISIT, scope, args)),
    ChartTool(
        "get_ed_visit_details",
        "One ED visit with its triage, vitals, diagnoses and dispensed drugs.",
        _ed_visit,
        {"stay_id": p.integer("The ED visit, from list_ed_visits.")},
        required=("stay_id",),
    ),
    ChartTool(
        "get_medication_reconciliation",
        "Home medications as recorded in the ED.",
        _home_medications,
        {"hadm_id": p.HADM, "stay_id": p.integer("Only this ED visit. Wins over hadm_id.")},
    ),
    ChartTool(
        "list_icu_stays",
        "Every ICU stay.",
        lambda scope, args: _listing("icustays", _ICU_STAY, scope, args),
        {"hadm_id": p.HADM},
    ),
    ChartTool(
        "get_icu_stay_details",
        "One ICU stay, with how many events of each kind it has.",
        _icu_stay,
        {"stay_id": p.integer("The ICU stay, from list_icu_stays.")},
        required=("stay_id",),
    ),
    ChartTool(
        "get_diagnosis_history",
        "Diagnoses billed for admissions and ED visits.",
        _diagnoses,
        {"keyword": p.names("Part of a title or code.", TITLES_OR_CODES)},
        row_by_row=True,
    ),
    ChartTool(
        "get_procedures",
        "Billed procedures (source icd, matched by day) and timed ICU procedures (source icu).",
        _procedures,
        {"keyword": p.names("Part of a label or code.", TITLES_OR_CODES), "hadm_id": p.HADM, **p.WINDOW},
    ),
    ChartTool(
        "get_fluid_balance",
        "Intake and output in mL over an ICU stay. An input counts whole, at its start; doses in other units do not.",
        _fluid_balance,
        {"stay_id": p.integer("The ICU stay, from list_icu_stays."), **p.WINDOW},
        required=("stay_id",),
    ),
]
