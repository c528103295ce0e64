"""Runs an agent's SQL, as the main module of a separate process.

It is handed one patient's rows and never learns where the store is; or, for questions about the population, it opens
the whole store read-only, and then no other file. It is a process of its own because some queries
ignore DuckDB's interrupt and memory limit, and can only be killed.
"""

from __future__ import annotations

import contextlib
import faulthandler
import json
import os
import sys
from typing import Any

import duckdb
import pyarrow as pa

from ..._text import clip, plain
from ...sandbox import limits
from . import sql_messages

_CONFIG = {
    "enable_external_access": "false",
    "autoinstall_known_extensions": "false",
    "autoload_known_extensions": "false",
    "python_enable_replacements": "false",
    "temp_directory": "",
    "threads": "1",
    "memory_limit": f"{limits.MEMORY_BYTES * 3 // 4}B",
}
_MOST_ROWS_COUNTED = 200_000


class _Refused(Exception):
    pass


def _limit_memory() -> None:
    # RLIMIT_AS would count address space that DuckDB reserves and never uses. Windows has neither.
    if sys.platform != "win32":
        import resource

        with contextlib.suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
            resource.setrlimit(resource.RLIMIT_DATA, (limits.MEMORY_BYTES, limits.MEMORY_BYTES))


def _connect(store: str | None = None) -> duckdb.DuckDBPyConnection:
    database = duckdb.connect(store or ":memory:", read_only=bool(store), config={**_CONFIG})
    # With external access off, `WITH x AS (COPY ... TO ':memory:') SELECT 1` still writes a file of that name.
    database.execute("SET disabled_filesystems = 'LocalFileSystem'; SET lock_configuration = true")
    return database


def _distinct(names: list[str]) -> list[str]:
    """Return the names with `ref, ref` turned into `ref, ref_2`, so that no column of a join is lost."""
    distinct: list[str] = []
    for name in names:
        candidate, number = name, 1
        while candidate in distinct or (number > 1 and candidate in names):
            number += 1
            candidate = f"{name}_{number}"
        distinct.append(candidate)
    return distinct


def _run(database: duckdb.DuckDBPyConnection, query: str, offset: int, max_rows: int) -> dict[str, Any]:
    statements = database.extract_statements(query)
    if len(statements) != 1 or statements[0].type != duckdb.StatementType.SELECT:
        raise _Refused("Give exactly one SELECT statement (WITH and DESCRIBE are fine). The chart is read-only.")
    result = database.execute(statements[0])
    columns = _distinct([column[0] for column in result.description])
    skipped = _skip(result, offset)
    rows = [dict(zip(columns, plain(row), strict=True)) for row in result.fetchmany(max_rows)]
    total = skipped + len(rows) + _skip(result, _MOST_ROWS_COUNTED + 1)
    if total > _MOST_ROWS_COUNTED:
        raise _Refused(f"The result has over {_MOST_ROWS_COUNTED:,} rows. Check the joins, or add a filter.")
    return {"columns": columns, "rows": rows, "total": total}


def _skip(result: duckdb.DuckDBPyConnection, rows: int) -> int:
    """Read past some rows, and return how many there were."""
    skipped, wanted = 0, min(rows, _MOST_ROWS_COUNTED + 1)
    while skipped < wanted and (more := result.fetchmany(min(10_000, wanted - skipped))):
        skipped += len(more)
    return skipped


def _answer(database: duckdb.DuckDBPyConnection, request: dict[str, Any]) -> bytes:
    try:
        reply = json.dumps(_run(database, request["query"], *request["rows"])).encode()
        if len(reply) > limits.RESULT_BYTES:
            raise _Refused(f"The result is over {limits.RESULT_BYTES // 10**6} MB. Select fewer rows or columns.")
        return reply
    except (MemoryError, duckdb.OutOfMemoryException):
        return json.dumps({"error": "The query needed over 1 GB of memory. Simplify it.", "spent": True}).encode()
    except (duckdb.FatalException, duckdb.InternalException) as error:
        return json.dumps({"error": clip(str(error), 2000), "spent": True}).encode()
    except (duckdb.Error, _Refused, OverflowError, ValueError) as error:
        # A result that was left half read would block the next query.
        database.abort()
        return json.dumps({"error": clip(str(error), 2000)}).encode()


def main() -> None:
    _limit_memory()
    requests, replies = sys.stdin.buffer, os.fdopen(os.dup(1), "wb")
    # Some table functions print; that must not reach the replies.
    os.dup2(2, 1)
    database = _connect()
    sql_messages.send(replies, b"ready")
    with contextlib.suppress(EOFError):
        while True:
            request = json.loads(sql_messages.receive(requests))
            if request["new_case"]:
                database.close()
                try:
                    database = _connect(request["store"])
                except duckdb.Error as error:
                    sql_messages.send(
                        replies, json.dumps({"fault": f"The store does not open: {error}", "spent": True}).encode()
                    )
                    return
            for name in request["tables"]:
                database.register(name, pa.ipc.open_stream(sql_messages.receive(requests)).read_all())
            # Ends a runaway query even if the sandbox's own process was killed meanwhile.
            faulthandler.dump_traceback_later(request["seconds"] + 5, exit=True)
            sql_messages.send(replies, _answer(database, request))
            faulthandler.cancel_dump_traceback_later()


if __name__ == "__main__":
    main()
