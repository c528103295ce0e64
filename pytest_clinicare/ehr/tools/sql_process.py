"""Starts the processes that run an agent's SQL, sends them tables and queries, and kills one that overruns."""

from __future__ import annotations

import atexit
import contextlib
import json
import os
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..._errors import InfraError, ToolError
from ...sandbox import limits
from . import sql_messages

if TYPE_CHECKING:
    import pyarrow as pa

_KEPT_VARIABLES = ("PATH", "SYSTEMROOT", "PYTHONHOME", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH")
_MOST_PROCESSES = 4
_SLOW_SECONDS = 1.0


class SqlProcessPool:
    """The SQL processes of the cases in flight. There is one, and more only when a slow query delays the others."""

    def __init__(self) -> None:
        self._all = [SqlProcess()]
        self._idle = list(self._all)
        self._freed = threading.Condition()
        self._last_change = 0.0
        atexit.register(self.stop)

    @contextlib.contextmanager
    def process(self, session: object) -> Iterator[SqlProcess]:
        """Lend a process, preferring the one that already holds this case's rows."""
        with self._freed:
            while not self._idle:
                self._freed.wait(_SLOW_SECONDS)
                is_stuck = not self._idle and time.monotonic() - self._last_change >= _SLOW_SECONDS
                if is_stuck and len(self._all) < _MOST_PROCESSES:
                    self._all.append(added := SqlProcess())
                    self._idle.append(added)
            self._idle.remove(process := max(self._idle, key=lambda each: each.session is session))
            self._last_change = time.monotonic()
        try:
            yield process
        finally:
            with self._freed:
                self._idle.append(process)
                self._freed.notify()

    def stop(self) -> None:
        for process in self._all:
            process.stop()


class SqlProcess:
    """One process, which is reused from case to case and replaced after a kill."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self.session: object = None
        """An object that identifies the case whose rows it holds. It starts a new database when this changes."""
        self._sent: dict[str, pa.Table] = {}

    def query(
        self, session: object, tables: dict[str, pa.Table], query: str, rows: range, store: Path | None = None
    ) -> dict[str, Any]:
        process = self._process if self._process and self._process.poll() is None else self._start()
        assert process.stdin
        assert process.stdout
        new_case = session is not self.session
        if new_case:
            self.session, self._sent = session, {}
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
            sql_messages.send(process.stdin, header, *map(_serialise, fresh.values()))
            reply = json.loads(sql_messages.receive(process.stdout))
        except (EOFError, OSError):
            cause = f"ran for over {limits.SECONDS:g} s" if late.is_set() else "needed over 1 GB, or crashed DuckDB,"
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
            sql_messages.receive(process.stdout)
        except (EOFError, OSError) as error:
            self.stop()
            raise InfraError(f"The SQL worker did not start. To see why, run: {' '.join(command)}") from error
        return process

    def stop(self) -> None:
        process, self._process, self.session = self._process, None, None
        if process:
            process.kill()
            with contextlib.suppress(OSError), process:
                pass


def _kill(process: subprocess.Popen[bytes], late: threading.Event) -> None:
    late.set()
    process.kill()


def _serialise(table: pa.Table) -> bytes:
    import pyarrow as pa

    sink = pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, table.schema) as writer:
        writer.write_table(table)
    return bytes(sink.getvalue())
