"""Runs an agent's tool calls within the case's limits, and logs each one."""

from __future__ import annotations

import copy
import json
import threading
import time
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any

from .._errors import InfraError, ToolError
from .._text import clip, plain
from . import limits
from .answer_format import AnswerFormat
from .arguments import Args
from .attachments import Attachments, Image
from .paging import TooWide, is_paged
from .tool import OtherPatient, Scope, ToolSet, ToolSpec
from .trace import IMAGES, Call, encode
from .usage import Meter, Usage

UNPARSED = "(unparsed)"
"""The argument name under which the log keeps arguments that were not a JSON object."""


class Stopped(BaseException):
    """Raised in an agent whose case is over. It is not an `Exception`, so that a retry loop does not catch it."""


class Recorder:
    """The log of calls, the attachments and the usage of one attempt. A `Sandbox` is the agent's view of it."""

    def __init__(
        self,
        toolset: ToolSet,
        max_calls: int | None = None,
        meter: Meter | None = None,
        answer_format: AnswerFormat | None = None,
    ) -> None:
        self.toolset = toolset
        self.meter = meter or Meter()
        self.answer_format = answer_format or AnswerFormat()
        self.calls: list[Call] = []
        self.attachments = Attachments()
        self.closed = False
        self.over_limit = False
        self.fault: str | None = None
        """Why a tool failed, if it was through no fault of the agent's."""
        self.on_stop: Callable[[], None] = lambda: None
        """Called when the agent reaches a limit."""
        self.on_close: list[Callable[[], None]] = []
        """Called before grading, however the case ends. An agent's thread may be stopped before it can clean up."""
        self._max_calls = max_calls
        self._lock = threading.RLock()
        self._meter_lock = threading.Lock()

    def close(self) -> list[Call]:
        """Refuse further calls, and return those made. An agent that timed out may still be running."""
        self.closed = True
        while self.on_close:
            self.on_close.pop()()
        return [call if call.result_json or call.error else copy.copy(call) for call in self.calls]

    def add_usage(self, usage: Usage) -> None:
        with self._meter_lock:
            self.meter.add(usage)
        if self.closed:
            raise Stopped("The case is over.")
        if self.meter.over_limit:
            self.on_stop()
            raise Stopped(f"The limit of {self.meter.max_tokens} tokens was reached.")

    def images(self, result: dict[str, Any]) -> list[Image]:
        """Return the images that a call's result names."""
        return [Image(self.attachments.files[name]) for name in result.get(IMAGES, ())]

    @property
    def final_call(self) -> Call | None:
        """The call that closed the other tools, or a repeat of it. It is read from the log, which may be stored."""
        last = next((call for call in reversed(self.calls) if call.result_json), None)
        return last if last and self._is_final(last.tool) else None

    def _is_final(self, name: object) -> bool:
        return (spec := self.toolset.specs.get(str(name))) is not None and spec.final

    def call(self, name: str, args: Args, *, paged: bool = False) -> dict[str, Any]:
        """Run and log one call. With `paged`, a result that does not fit on a page is cut to its first page."""
        return self._call(name, args, None, self._lock, paged)

    def _call(
        self, name: str, args: Args, parent: Call | None, lock: AbstractContextManager[object], paged: bool
    ) -> dict[str, Any]:
        with lock:
            if self.closed:
                raise Stopped("The case is over.")
            if self._max_calls is not None and len(self.calls) >= self._max_calls + self._is_final(name):
                self.over_limit = True
                self.on_stop()
                raise Stopped(f"The limit of {self._max_calls} tool calls was reached.")
            started = time.time()
            call = Call(
                id=f"call:{len(self.calls) + 1}",
                tool=clip(plain(str(name)), 100),
                args=plain(args),
                parent=parent.id if parent else None,
                started=round(started, 4),
            )
            self.calls.append(call)
            # The calls that this one makes take turns among themselves, since they may come from other threads.
            inner = threading.Lock()
            scope = self.toolset.scope(
                lambda tool, given: self._call(tool, given, call, inner, False), self.attachments
            )
            try:
                return self._run(call, scope, paged)
            except ToolError as error:
                call.error = clip(plain(str(error)) or "The call failed.", limits.ERROR_CHARS)
                call.other_patient = isinstance(error, OtherPatient)
                if parent or isinstance(error, OtherPatient | TooWide):
                    raise ToolError(call.error) from None
                error.args = (call.error,)
                raise
            except Exception as error:
                call.error = self.fault = plain(f"{call.tool} failed: {type(error).__name__}: {error}")
                raise InfraError(call.error) from error
            finally:
                call.seconds = round(max(0.0, time.time() - started), 4)
                call.tables = sorted({*call.tables, *scope.tables})
                if parent:
                    parent.tables = sorted({*parent.tables, *call.tables})

    def _run(self, call: Call, scope: Scope, paged: bool) -> dict[str, Any]:
        if len(asked := encode(call.args).decode()) > limits.ARGUMENT_BYTES:
            call.args = {"too_long": clip(asked, 1000)}
            raise ToolError(f"The arguments are over {limits.ARGUMENT_BYTES:,} characters. Shorten them.")
        if UNPARSED in call.args and call.tool in self.toolset.specs:
            given = clip(repr(call.args[UNPARSED]), 80)
            raise ToolError(f"The arguments must be one JSON object, {{}} for none, not {given}.")
        if (final := self.final_call) and call.tool != final.tool:
            raise ToolError(f"The tools closed with {final.tool}. Answer from what you have seen.")
        spec, args = self.toolset.parse(call.tool, call.args)
        if spec.final and call.parent:
            raise ToolError(f"Call {spec.name} by itself, not from within another tool.")
        if final:
            found = {name: value for name, value in json.loads(final.result_json or "").items() if name != "call"}
        else:
            found = _first_page(call, spec, scope, args) if paged and not is_paged(args) else spec.execute(scope, args)
        result = {"call": call.id} | found
        if len(text := encode(result)) > limits.RESULT_BYTES:
            raise ToolError(f"The result is over {limits.RESULT_BYTES // 10**6} MB. Ask for less.")
        call.result_json, call.truncated = text, bool(result["truncated"])
        call.refs = self.toolset.refs(call, text)
        return result


def _first_page(call: Call, spec: ToolSpec[Any], scope: Scope, args: Args) -> dict[str, Any]:
    """Return the first page. If that changed the outcome, log offset=0, so that a replay gives the same."""
    first = {"offset": 0}
    try:
        result = spec.execute(scope, args | first)
    except TooWide:
        call.args |= first
        raise
    if "page" in result:
        call.args |= first
    return result
