"""The tools `run_sql` and `describe_tables`, and the sandbox's end of the SQL worker."""

from __future__ import annotations

import atexit
import contextlib
import json
import os
import re
import subprocess
import sys
import threading
from pathlib import Path
from typing import Any

import pyarrow as pa

from .._errors import InfraError, ToolError, unknown
from ..ehr.chart import Chart
from ..ehr.schema import TABLES, Row
from . import limits, wire
from . import params as p
from .tool import Args, Found, OtherPatient, Scope, ToolSpec, names_another_patient

_CATALOG_WORDS = re.compile(r"\b(information_schema|duckdb_\w+|pg_\w+|sqlite_\w+|show)\b")
_KEPT_VARIABLES = ("PATH", "SYSTEMROOT", "PYTHONHOME", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH")


class Worker:
    """One process, reused from case to case and replaced after a kill."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None
        self._session: object = None
        self._sent: dict[str, pa.Table] = {}

    def query(
        self, session: object, tables: dict[str, pa.Table], query: str, rows: range, store: Path | None = None
    ) -> dict[str, Any]:
        with self._lock:
            process = self._process if self._process and self._process.poll() is None else self._start()
            assert process.stdin
            assert process.stdout
            new_case = session is not self._session
            if new_case:
                self._session, self._sent = session, {}
            fresh = {name: table for name, table in tables.items() if self._sent.get(name) is not table}
            self._sent |= fresh
            request = {"new_case": new_case, "tables": [*fresh], "query": query, "rows": [rows.start, len(rows)]}
            late = threading.Event()
            timer = threading.Timer(limits.SECONDS, _kill, (process, late))
            timer.daemon = True
            timer.start()
            reply: dict[str, Any] = {"spent": True}
            try:
                header = json.dumps(request | {"seconds": limits.SECONDS, "store": store and str(store)}).encode()
                wire.send(process.stdin, header, *map(_serialise, fresh.values()))
                reply = json.loads(wire.receive(process.stdout))
            except (EOFError, OSError):
                cause = (
                    f"ran for over {limits.SECONDS:g} s" if late.is_set() else "needed over 1 GB, or crashed DuckDB,"
                )
                reply["error"] = f"The query {cause} and was stopped. Simplify it."
            finally:
                timer.cancel()
                if reply.get("spent"):
                    self.stop()
        if "fault" in reply:
            raise InfraError(reply["fault"])
        if "error" in reply:
            raise ToolError(reply["error"])
        return reply

    def _start(self) -> subprocess.Popen[bytes]:
        self.stop()
        environment = {name: os.environ[name] for name in _KEPT_VARIABLES if name in os.environ}
        environment |= {
            "PYTHONPATH": os.pathsep.join(filter(None, sys.path)),
            "ARROW_DEFAULT_MEMORY_POOL": "system",
            "OMP_NUM_THREADS": "1",
            "OPENBLAS_NUM_THREADS": "1",
        }
        command = [sys.executable, "-P", "-m", f"{__package__}.sql_worker"]
        try:
            self._process = process = subprocess.Popen(
                command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, env=environment
            )
            assert process.stdout
            wire.receive(process.stdout)
        except (EOFError, OSError) as error:
            self.stop()
            raise InfraError(f"The SQL worker did not start. To see why, run: {' '.join(command)}") from error
        return process

    def stop(self) -> None:
        process, self._process, self._session = self._process, None, None
        if process:
            process.kill()
            with contextlib.suppress(OSError), process:
                pass


def _kill(process: subprocess.Popen[bytes], late: threading.Event) -> None:
    late.set()
    process.kill()


_WORKER = Worker()
atexit.register(_WORKER.stop)


def _serialise(table: pa.Table) -> bytes:
    sink = pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, table.schema) as writer:
        writer.write_table(table)
    return bytes(sink.getvalue())


def tables_named(query: str) -> list[str]:
    """Every table that the query could read. Sending one too many is harmless, so words are enough."""
    text = query.lower()
    words = set(re.findall(r"\w+", text))
    return [name for name in TABLES if name in words or _CATALOG_WORDS.search(text)]


def _asks_for_another_patient(chart: Chart, query: str) -> bool:
    """Whether subject_id is compared with someone else's. They are not there, but asking is a defect."""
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


def _run_sql(scope: Scope, args: Args) -> Found:
    chart, query = scope.chart, args["query"]
    if _asks_for_another_patient(chart, query):
        raise OtherPatient(f"This case is about subject_id {chart.subject_id}, and no other patient is here.")
    return answer(_WORKER, scope, args, {name: chart.arrow(name) for name in tables_named(query)})


def answer(worker: Worker, scope: Scope, args: Args, tables: dict[str, pa.Table], store: Path | None = None) -> Found:
    offset = args.get("offset", 0)
    try:
        reply = worker.query(scope.session, tables, args["query"], range(offset, offset + args["max_rows"]), store)
    except ToolError as error:
        if missing := re.search(r'Table with name "?([\w.]+)"? does not exist', str(error)):
            raise ToolError(unknown("table", missing[1], TABLES)) from None
        raise
    return Found(reply["rows"], reply["total"], {"columns": reply["columns"], "returned": len(reply["rows"])}, offset)


def _describe_tables(scope: Scope, args: Args) -> list[Row]:
    found = []
    for name in args.get("table", TABLES):
        if (table := TABLES.get(name.strip().lower())) is None:
            raise ToolError(unknown("table", name, TABLES))
        columns = ({} if table.is_dictionary else {"ref": "VARCHAR"}) | table.columns
        loaded = table.name not in scope.chart.missing
        found.append({"table": table.name, "description": table.about, "loaded": loaded, "columns": columns})
    return found


TOOLS = [
    ToolSpec(
        "describe_tables",
        "The tables that run_sql can query, with their columns. loaded is false for a table that this database lacks"
        " for every patient.",
        _describe_tables,
        {"table": p.names("A table's name; by default, all.", suspects=None)},
    ),
    ToolSpec(
        "run_sql",
        "Runs one DuckDB SELECT on this patient's MIMIC-IV tables (see describe_tables). Select the ref column to be"
        " able to cite a row. Limits: 10 s, 1 GB, 5,000 rows.",
        _run_sql,
        {"query": p.text("The SELECT statement."), "max_rows": p.count("Most rows in one reply (default 1000).")},
        required=("query",),
        cap=("max_rows", 1000),
    ),
]
