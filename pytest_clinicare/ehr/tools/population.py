"""Defines the set of tools for a question about all patients: read-only SQL on the whole store, and Python."""

from __future__ import annotations

import dataclasses
from pathlib import Path
from typing import Any

from ...sandbox.arguments import Args
from ...sandbox.paging import Found
from ...sandbox.tool import PAGING, Scope, ToolSet
from ...sandbox.trace import Call
from . import run_python, sql
from .chart_tool import ChartTool
from .refs import refs_shown
from .sql_process import SqlProcessPool

# Never the processes that are handed one patient's rows, so that those cannot learn where a store is.
_PROCESSES = SqlProcessPool()


class _PopulationTool(ChartTool):
    """A chart's tool without `subject_id`."""

    def all_params(self) -> dict[str, Any]:
        return {**self.params, **PAGING}


class PopulationToolSet(ToolSet):
    def __init__(self, store: Path, missing: frozenset[str]) -> None:
        super().__init__(_TOOLS)
        self.store: Path = store.absolute()
        self.missing: frozenset[str] = missing

    def refs(self, call: Call, result: bytes) -> list[str]:
        return refs_shown(call, result, anywhere=True)


def _toolset(scope: Scope) -> PopulationToolSet:
    assert isinstance(scope.toolset, PopulationToolSet)
    return scope.toolset


def _run_sql(scope: Scope, args: Args) -> Found:
    scope.tables.update(sql.tables_named(args["query"]))
    return sql.run_query(_PROCESSES, scope, args, {}, _toolset(scope).store)


def _adapted(tool: ChartTool, **changes: Any) -> _PopulationTool:
    return _PopulationTool(**{field.name: getattr(tool, field.name) for field in dataclasses.fields(tool)} | changes)


_TOOLS = [
    _adapted(sql.DESCRIBE_TABLES, run=lambda scope, args: sql.describe_tables(args, _toolset(scope).missing)),
    _adapted(
        sql.RUN_SQL,
        run=_run_sql,
        description="Runs one DuckDB SELECT on all patients' MIMIC-IV tables (see describe_tables). Limits: 10 s, 1 GB,"
        " 5,000 rows.",
    ),
    _adapted(
        run_python.TOOL,
        description=run_python.TOOL.description.replace("get_lab_timeline(lab_name='k')", "run_sql(query='...')"),
    ),
]
