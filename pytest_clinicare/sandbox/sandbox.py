"""The sandbox: runs an agent's tool calls on one chart, and logs each."""

from __future__ import annotations

import copy
import functools
import re
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from .._errors import InfraError, ToolError, unknown
from .._text import clip, plain
from ..ehr.chart import Chart, WatchedChart
from ..ehr.schema import REF_PATTERN
from . import corpus as policy_tools
from . import encounters, limits, notes, python, sql, timelines
from .corpus import Corpus
from .meter import Meter, Usage
from .result import TooWide, is_paged
from .suspects import Suspect
from .tool import Args, OtherPatient, Scope, Submission, Tool, ToolSpec, check_subject
from .trace import Call, encode

_CHART_TOOLS = [*encounters.TOOLS, *timelines.TOOLS, *notes.TOOLS, *sql.TOOLS, *python.TOOLS]
_REF = re.compile(REF_PATTERN)
_OWN_REF = re.compile(r'\{"ref":"(\w+:\w+)"')
_ESCAPE = re.compile(r"\\(?:u....|.)")
FREE_FORM = ("run_sql", "run_python")
UNPARSED = "(unparsed)"
"""Under this name, the log keeps arguments that were not a JSON object."""


def _refs(call: Call, result: bytes) -> list[str]:
    """SQL and Python can put a ref anywhere. The other tools keep it under its own key, which is quicker to find."""
    if call.tool in FREE_FORM:
        return _REF.findall(_ESCAPE.sub(" ", result.decode()))
    return _OWN_REF.findall(result.decode())


class Stopped(BaseException):
    """The case is over. Not an `Exception`, so that an agent's own retry loop does not catch it and go on."""


class Sandbox:
    """An agent's only way into a case: `tools` lists what it may call, and `call` calls one."""

    def __init__(self, recorder: Recorder) -> None:
        self._recorder = recorder

    @property
    def tools(self) -> list[Tool]:
        """Each tool's `name`, `description` and `input_schema`."""
        return [spec.describe() for spec in self._recorder.specs.values()]

    def call(self, name: str, /, **args: Any) -> dict[str, Any]:
        """Returns `call` (a citable id), `rows`, `total` and `truncated`. A bad call raises `ToolError`.

        With `offset`, the result is one page, and its `next` has the arguments that get the following one.
        """
        return self._recorder.call(name, args)

    def add_usage(
        self,
        *,
        input_tokens: int = 0,
        output_tokens: int = 0,
        cache_read_tokens: int = 0,
        cache_write_tokens: int = 0,
        cost: float | None = None,
    ) -> None:
        """Counts one request to a model. `input_tokens` leaves out the cached ones, and `cost` overrides the prices."""
        usage = Usage(
            input_tokens=input_tokens or 0,
            output_tokens=output_tokens or 0,
            cache_read_tokens=cache_read_tokens or 0,
            cache_write_tokens=cache_write_tokens or 0,
            cost=cost,
        )
        self._recorder.add_usage(usage)

    def log(self, role: str, content: object) -> None:
        """Keeps a message in the trace, in its place among the calls. It is never graded."""
        self._recorder.meter.log(role, content, len(self._recorder.calls))

    @property
    def seconds_left(self) -> float:
        """Until the case's time is up."""
        return self._recorder.meter.seconds_left


class Recorder:
    """The harness's side of a sandbox."""

    def __init__(
        self,
        chart: Chart,
        corpus: Corpus | None,
        max_calls: int | None = None,
        tools: Sequence[ToolSpec] = _CHART_TOOLS,
    ) -> None:
        """With no corpus, the policy tools are left out."""
        self.chart = chart
        self.calls: list[Call] = []
        self.specs: dict[str, ToolSpec] = {
            spec.name: spec for spec in [*tools, *(policy_tools.TOOLS if corpus else ())]
        }
        self.over_limit = False
        self.fault: str | None = None
        """Set when a tool failed through no fault of the agent's."""
        self.on_stop: Callable[[], None] = lambda: None
        self.on_close: list[Callable[[], None]] = []
        """Run before grading, however the case ends. An agent's own thread may be stopped before it can tidy up."""
        self.corpus = corpus
        self.meter = Meter()
        self.submission = Submission()
        self._max_calls = max_calls
        self._closed = False
        self._lock = threading.RLock()
        self._meter_lock = threading.Lock()

    @property
    def sandbox(self) -> Sandbox:
        """Not kept here: a cycle would keep the chart, and its whole store, in memory after the case."""
        return Sandbox(self)

    def close(self) -> list[Call]:
        """Refuses further calls, and returns those made. An agent that timed out may still be running."""
        self._closed = True
        while self.on_close:
            self.on_close.pop()()
        return [call if call.result_json or call.error else copy.copy(call) for call in self.calls]

    def add_usage(self, usage: Usage) -> None:
        with self._meter_lock:
            self.meter.add(usage)
        if self._closed:
            raise Stopped("The case is over.")
        if self.meter.over_limit:
            self.on_stop()
            raise Stopped(f"The limit of {self.meter.max_tokens} tokens was reached.")

    def call(self, name: str, args: Args, parent: Call | None = None, *, paged: bool = False) -> dict[str, Any]:
        """With `paged`, a result that does not fit on one page is cut to its first, and logged with offset=0."""
        with self._lock:
            if self._closed:
                raise Stopped("The case is over.")
            if self._max_calls is not None and len(self.calls) >= self._max_calls:
                self.over_limit = True
                self.on_stop()
                raise Stopped(f"The limit of {self._max_calls} tool calls was reached.")
            call = Call(id=f"call:{len(self.calls) + 1}", tool=clip(plain(str(name)), 100), args=plain(args))
            call.parent = parent.id if parent else None
            self.calls.append(call)
            chart = WatchedChart(self.chart)
            started = time.perf_counter()
            try:
                return self._log(call, chart, paged)
            except ToolError as error:
                call.error, call.other_patient = clip(str(error), limits.ERROR_CHARS), isinstance(error, OtherPatient)
                raise (Suspect if isinstance(error, Suspect) and not parent else ToolError)(call.error) from None
            except Exception as error:
                call.error = self.fault = f"{call.tool} failed: {type(error).__name__}: {error}"
                raise InfraError(call.error) from error
            finally:
                call.seconds = round(time.perf_counter() - started, 4)
                call.tables = sorted({*call.tables, *chart.read})
                if parent:
                    parent.tables = sorted({*parent.tables, *call.tables})

    def _log(self, call: Call, chart: Chart, paged: bool) -> dict[str, Any]:
        asked = encode(call.args).decode()
        if len(asked) > limits.ARGUMENT_BYTES:
            call.args = {"too_long": clip(asked, 1000)}
            raise ToolError(f"The arguments are over {limits.ARGUMENT_BYTES:,} characters. Shorten them.")
        result = {"call": call.id} | self._execute(call, chart, paged)
        text = encode(result)
        if len(text) > limits.RESULT_BYTES:
            raise ToolError(f"The result is over {limits.RESULT_BYTES // 10**6} MB. Ask for less.")
        call.result_json, call.truncated = text, bool(result["truncated"])
        # A ref that the agent typed into its own query was not shown to it by the chart.
        typed = set(_REF.findall(asked))
        call.refs = [ref for ref in dict.fromkeys(_refs(call, text)) if ref not in typed]
        return result

    def _execute(self, call: Call, chart: Chart, paged: bool) -> dict[str, Any]:
        spec, args = self._parse(call.tool, call.args)
        scope = self._scope(chart, lambda name, given: self.call(name, given, call))
        return _first_page(call, spec, scope, args) if paged and not is_paged(args) else spec.execute(scope, args)

    def replay(self, call: Call, chart: Chart, rows: int | None = None) -> dict[str, Any] | None:
        """What a call would have returned on another chart, or None if it fails there. Nothing is logged.

        With `rows`, the result is that many rows from the start of the call's search, in place of one page.
        """
        # A program may print what its calls returned, ids and all.
        ids = (logged.id for logged in self.calls if call.id in (logged.id, logged.parent))
        try:
            return self._rerun(chart, ids, call.tool, call.args, rows)
        except ToolError:
            return None

    def _rerun(self, chart: Chart, ids: Iterator[str], name: str, given: Args, rows: int | None = None) -> Args:
        own_id = next(ids, "")
        spec, args = self._parse(name, plain(given))
        scope = self._scope(chart, functools.partial(self._rerun, chart, ids))
        return {"call": own_id} | (spec.execute(scope, args) if rows is None else spec.head(scope, args, rows))

    def _parse(self, name: str, given: Args) -> tuple[ToolSpec, Args]:
        """Checks a call against the real chart, so that the grader's altered charts never change what is refused."""
        if name not in self.specs:
            raise ToolError(unknown("tool", name, self.specs))
        if UNPARSED in given:
            raise ToolError(
                f"The arguments must be one JSON object, {{}} for none, not {clip(repr(given[UNPARSED]), 80)}."
            )
        spec = self.specs[name]
        args = spec.parse(given)
        check_subject(self.chart, args.get("subject_id"))
        spec.refuse_suspects(self._scope(self.chart, self.call), args)
        return spec, args

    def _scope(self, chart: Chart, call: Callable[[str, Args], dict[str, Any]]) -> Scope:
        return Scope(chart, self.corpus or Corpus(), self, self.specs, call)


def _first_page(call: Call, spec: ToolSpec, scope: Scope, args: Args) -> dict[str, Any]:
    """Adds offset=0 to the logged arguments if it changed the outcome, so that a replay gives the same."""
    first = {"offset": 0}
    try:
        result = spec.execute(scope, args | first)
    except TooWide:
        call.args |= first
        raise
    if "page" in result:
        call.args |= first
    return result
