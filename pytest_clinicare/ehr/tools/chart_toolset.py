"""Defines the set of tools for one patient's chart, which can also repeat a logged call on an altered chart."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from ..._errors import ToolError
from ..._text import plain
from ...sandbox.arguments import Args
from ...sandbox.attachments import Attachments
from ...sandbox.tool import ToolSet, ToolSpec
from ...sandbox.trace import Call, encode
from ..chart import Chart, WatchedChart
from . import encounters, notes, run_python, sql, timelines
from .chart_tool import ChartScope, ChartTool
from .refs import FREE_FORM, refs_shown

_TOOLS = [*encounters.TOOLS, *timelines.TOOLS, *notes.TOOLS, *sql.TOOLS, run_python.TOOL]


class ChartToolSet(ToolSet):
    def __init__(self, chart: Chart, more: Iterable[ToolSpec[Any]] = ()) -> None:
        super().__init__([*_TOOLS, *more])
        self.chart = chart
        self._accepted: dict[bytes, tuple[ToolSpec[Any], Args]] = {}
        """The outcome of `parse` for each call that passed it, since the grader repeats calls many times."""

    def parse(self, name: str, given: Args) -> tuple[ToolSpec[Any], Args]:
        """Check a call against the real chart, so that the grader's altered charts never change what is refused."""
        if accepted := self._accepted.get(key := encode([name, given])):
            return accepted
        spec, args = super().parse(name, given)
        if isinstance(spec, ChartTool):
            spec.check(ChartScope(self, _no_call, Attachments(), set(), self.chart), args)
            self._accepted[key] = spec, args
        return spec, args

    def scope(self, call_tool: Callable[[str, Args], dict[str, Any]], attachments: Attachments) -> ChartScope:
        watched = WatchedChart(self.chart)
        return ChartScope(self, call_tool, attachments, watched.read, watched)

    def refs(self, call: Call, result: bytes) -> list[str]:
        is_fixed = isinstance(self.specs[call.tool], ChartTool) and call.tool not in FREE_FORM
        return refs_shown(call, result, anywhere=not is_fixed)

    def rerun(self, call: Call, log: Sequence[Call], chart: Chart, rows: int | None = None) -> dict[str, Any] | None:
        """Return what a call of the log would have returned on another chart, or None if it fails there.

        With `rows`, the result is that many rows from the start of the call's search, in place of one page.
        """
        # A program may print what its calls returned, ids and all.
        family = (logged for logged in log if call.id in (logged.id, logged.parent))
        try:
            return self._rerun(chart, family, call.tool, call.args, rows)
        except ToolError:
            return None

    def _rerun(self, chart: Chart, family: Iterator[Call], name: str, given: Args, rows: int | None = None) -> Args:
        logged = next(family, None)
        if not isinstance(spec := self.specs.get(name), ChartTool):
            # A user's tool may be slow or have effects, so it is never run again.
            if logged is None or logged.tool != name or not logged.result:
                raise ToolError(f"{name} cannot be run again.")
            return logged.result
        scope = ChartScope(self, functools.partial(self._rerun, chart, family), Attachments(), set(), chart)
        _, args = self.parse(name, plain(given))
        found = spec.execute(scope, args) if rows is None else spec.head(scope, args, rows)
        return {"call": logged.id if logged else ""} | found


def _no_call(name: str, args: Args) -> dict[str, Any]:
    raise ToolError("No tool can be called while arguments are checked.")
