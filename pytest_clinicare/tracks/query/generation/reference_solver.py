"""Answers a generated question for the bundled agents, by compiling its spec and running the SQL in the sandbox."""

from __future__ import annotations

import json
import zlib
from typing import Any

from ...._errors import SetupError
from ....sandbox.sandbox import Sandbox
from ..answer import UNANSWERABLE
from ..task import QueryTask
from .spec_compiler import compile_spec


def answer_from_spec(task: QueryTask, sandbox: Sandbox, *, careless: bool = False) -> dict[str, Any]:
    """Answer the task without seeing the gold. With `careless`, make one of the question's likely mistakes."""
    if "spec" not in task.params:
        raise SetupError("The bundled agents answer only generated questions. Those in a file come with no query.")
    compiled = compile_spec(json.loads(task.params["spec"]))
    mistakes = compiled.mistakes if careless else []
    return answer_with_sql(
        sandbox, mistakes[zlib.crc32(task.id.encode()) % len(mistakes)].sql if mistakes else compiled.sql
    )


def answer_with_sql(sandbox: Sandbox, query: str) -> dict[str, Any]:
    rows = sandbox.call("run_sql", query=query)["rows"]
    return {"answer": rows} if rows else {UNANSWERABLE: True}
