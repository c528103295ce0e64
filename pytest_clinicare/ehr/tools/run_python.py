"""Defines the tool `run_python`, which runs code in pydantic-monty, an interpreter with no files or network."""

from __future__ import annotations

import atexit
import contextlib
import functools
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from ..._errors import InfraError, ToolError
from ..._text import clip, plain
from ...sandbox import limits
from ...sandbox.arguments import Args
from ...sandbox.paging import Found
from ...sandbox.tool import Scope
from . import params as p
from .chart_tool import ChartTool

if TYPE_CHECKING:
    from pydantic_monty import Monty

NAME = "run_python"
_PRINTED_BYTES = 1_000_000


@functools.cache
def _pool() -> Monty:
    from pydantic_monty import Monty

    stack = contextlib.ExitStack()
    try:
        pool = stack.enter_context(Monty(request_timeout=limits.SECONDS + 5))
    except (OSError, RuntimeError) as error:
        raise InfraError(f"The Python interpreter for run_python did not start: {error}") from error
    atexit.register(stack.close)
    return pool


def _run_python(scope: Scope, args: Args) -> Found:
    import pydantic_monty as monty

    def call(name: str, /, *positional: Any, **arguments: Any) -> dict[str, Any]:
        if name == NAME:
            raise ToolError("run_python cannot call itself.")
        if positional:
            raise TypeError(f"{name} takes keyword arguments only.")
        return scope.call(name, arguments)

    functions: dict[str, Callable[..., Any]] = {name: functools.partial(call, name) for name in scope.toolset.specs}
    printed = monty.CollectString(_PRINTED_BYTES)
    budget = monty.ResourceLimits(
        max_feed_duration_secs=limits.SECONDS, max_memory=limits.MEMORY_BYTES, max_total_sleep_secs=1
    )
    try:
        with _pool().checkout(limits=budget) as session:
            value = session.feed_run(args["code"], external_lookup=functions | {"call": call}, print_callback=printed)
    except (monty.MontyRuntimeError, monty.MontySyntaxError) as error:
        raise ToolError(clip(error.display(), 4000)) from None
    except monty.MontyError as error:
        raise ToolError(f"The code was stopped: {error}. Its limits are {limits.SECONDS:g} s and 1 GB.") from None
    value = plain(value)
    total = 0
    if isinstance(value, dict) and {"call", "rows"} <= value.keys():
        # The program ends with another tool's result, which must not look complete if it was cut.
        total = value["total"] if value.get("truncated") is True and isinstance(value.get("total"), int) else 0
        value = value["rows"]
    values = value if isinstance(value, list) else [] if value is None else [value]
    rows = [item if isinstance(item, dict) else {"value": item} for item in values]
    cut = max(0, total - len(rows))
    advice = "The call that the program ends with was cut: raise its limit, or give it an offset."
    return Found(rows, len(rows) + cut, {"stdout": printed.output}, unreachable=cut, advice=advice)


TOOL = ChartTool(
    NAME,
    "Runs a subset of Python, with json, re, math and datetime, and no files or network. Every other tool is a"
    " function that takes keyword arguments, as in get_lab_timeline(lab_name='k')['rows'], and counts as a call."
    " Its result comes whole, not in pages."
    " Returns the last expression as rows, and what was printed as stdout. Nothing is kept between calls.",
    _run_python,
    {"code": p.text("The program.")},
    required=("code",),
)
