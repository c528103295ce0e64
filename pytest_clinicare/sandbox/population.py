"""The tools for a question about the population: SQL on the whole store, read-only, in a worker of its own."""

from __future__ import annotations

import atexit
import dataclasses
from pathlib import Path

from . import python, sql
from .tool import Args, Found, Scope, ToolSpec

# Never the worker that is handed one patient's rows, so that it cannot learn where a store is.
_WORKER = sql.Worker()
atexit.register(_WORKER.stop)


def tools(store: Path) -> list[ToolSpec]:
    def run_sql(scope: Scope, args: Args) -> Found:
        for name in sql.tables_named(args["query"]):
            scope.chart.rows(name)  # The chart is blank. This has the log say what the call read.
        return sql.answer(_WORKER, scope, args, {}, store.absolute())

    describe, run, program = *sql.TOOLS, *python.TOOLS
    example = program.description.replace("get_lab_timeline(lab_name='k')", "run_sql(query='...')")
    about = (
        "Runs one DuckDB SELECT on all patients' MIMIC-IV tables (see describe_tables). Limits: 10 s, 1 GB, 5,000 rows."
    )
    specs = [
        describe,
        dataclasses.replace(run, description=about, run=run_sql),
        dataclasses.replace(program, description=example),
    ]
    return [dataclasses.replace(spec, of_patient=False) for spec in specs]
