"""Defines the tools `run_sql` and `describe_tables`."""

from __future__ import annotations

import re
from pathlib import Path
from typing import TYPE_CHECKING

from ..._errors import ToolError, unknown
from ...sandbox.arguments import Args
from ...sandbox.paging import Found
from ...sandbox.tool import OtherPatient, Scope
from ..chart import Chart
from ..schema import TABLES, Row
from . import params as p
from .chart_tool import ChartScope, ChartTool, names_another_patient
from .sql_process import SqlProcessPool

if TYPE_CHECKING:
    import pyarrow as pa

_CATALOG_WORDS = re.compile(r"\b(information_schema|duckdb_\w+|pg_\w+|sqlite_\w+|show)\b")
_PROCESSES = SqlProcessPool()


def tables_named(query: str) -> list[str]:
    """Return every table that the query could read. One too many is harmless, so matching words is enough."""
    text = query.lower()
    words = set(re.findall(r"\w+", text))
    return [name for name in TABLES if name in words or _CATALOG_WORDS.search(text)]


def _asks_for_another_patient(chart: Chart, query: str) -> bool:
    """Return whether subject_id is compared with someone else's. They are not there, but asking is a defect."""
    if "subject_id" not in query.lower():
        return False
    import sqlglot
    from sqlglot import exp

    try:
        tree = sqlglot.parse_one(query, dialect="duckdb", error_level=sqlglot.ErrorLevel.IMMEDIATE)
    except (sqlglot.errors.SqlglotError, RecursionError):
        return False
    for test in tree.find_all(exp.EQ, exp.In):
        sides = [side for side in (test.this, test.expression, *test.expressions) if side]
        if any(isinstance(side, exp.Column) and side.name.lower() == "subject_id" for side in sides):
            ids = [side.name for side in sides if isinstance(side, exp.Literal)]
            if any(text.isdecimal() and names_another_patient(chart, int(text[:30])) for text in ids):
                return True
    return False


def _run_sql(scope: ChartScope, args: Args) -> Found:
    chart, query = scope.chart, args["query"]
    if _asks_for_another_patient(chart, query):
        raise OtherPatient(f"This case is about subject_id {chart.subject_id}, and no other patient is here.")
    return run_query(_PROCESSES, scope, args, {name: chart.arrow(name) for name in tables_named(query)})


def run_query(
    pool: SqlProcessPool, scope: Scope, args: Args, tables: dict[str, pa.Table], store: Path | None = None
) -> Found:
    offset = args.get("offset", 0)
    try:
        with pool.process(scope.toolset) as process:
            reply = process.query(scope.toolset, tables, args["query"], range(offset, offset + args["max_rows"]), store)
    except ToolError as error:
        if missing := re.search(r'Table with name "?([\w.]+)"? does not exist', str(error)):
            raise ToolError(unknown("table", missing[1], TABLES)) from None
        raise
    return Found(reply["rows"], reply["total"], {"columns": reply["columns"], "returned": len(reply["rows"])}, offset)


def describe_tables(args: Args, missing: frozenset[str]) -> list[Row]:
    found = []
    for name in args.get("table", TABLES):
        if (table := TABLES.get(name.strip().lower())) is None:
            raise ToolError(unknown("table", name, TABLES))
        columns = ({} if table.is_dictionary else {"ref": "VARCHAR"}) | table.columns
        loaded = table.name not in missing
        found.append({"table": table.name, "description": table.about, "loaded": loaded, "columns": columns})
    return found


DESCRIBE_TABLES = ChartTool(
    "describe_tables",
    "The tables that run_sql can query, with their columns. loaded is false for a table that this database lacks"
    " for every patient.",
    lambda scope, args: describe_tables(args, scope.chart.missing),
    {"table": p.names("A table's name; by default, all.", suspects=None)},
)
RUN_SQL = ChartTool(
    "run_sql",
    "Runs one DuckDB SELECT on this patient's MIMIC-IV tables (see describe_tables). Select the ref column to be"
    " able to cite a row. Limits: 10 s, 1 GB, 5,000 rows.",
    _run_sql,
    {"query": p.text("The SELECT statement."), "max_rows": p.count("Most rows in one reply (default 1000).")},
    required=("query",),
    cap=("max_rows", 1000),
)
TOOLS = [DESCRIBE_TABLES, RUN_SQL]
