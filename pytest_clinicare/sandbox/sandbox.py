"""Defines `Sandbox`, the object through which an agent calls a case's tools and reports its usage."""

from __future__ import annotations

from typing import Any

from .recorder import Recorder
from .tool import Tool
from .trace import IMAGES
from .usage import Usage


class Sandbox:
    """An agent's only way into a case: `tools` lists what it may call, and `call` calls one."""

    def __init__(self, recorder: Recorder) -> None:
        self._recorder = recorder

    @property
    def tools(self) -> list[Tool]:
        """Each tool's `name`, `description` and `input_schema`."""
        return [spec.describe() for spec in self._recorder.toolset.specs.values()]

    def call(self, name: str, /, **args: Any) -> dict[str, Any]:
        """Call a tool. Return `call` (a citable id), `rows`, `total`, `truncated` and any `images`.

        A bad call raises `ToolError`. With `offset`, the result is one page, and its `next` has the arguments that get
        the following one.
        """
        result = self._recorder.call(name, args)
        return result | {IMAGES: self._recorder.images(result)} if IMAGES in result else result

    def add_usage(
        self,
        *,
        input_tokens: int = 0,
        output_tokens: int = 0,
        cache_read_tokens: int = 0,
        cache_write_tokens: int = 0,
        cost: float | None = None,
    ) -> None:
        """Count one request to a model. `input_tokens` leaves out the cached ones, and `cost` overrides the prices."""
        usage = Usage(
            input_tokens=input_tokens or 0,
            output_tokens=output_tokens or 0,
            cache_read_tokens=cache_read_tokens or 0,
            cache_write_tokens=cache_write_tokens or 0,
            cost=cost,
        )
        self._recorder.add_usage(usage)

    def log(self, role: str, content: object) -> None:
        """Keep a message in the trace, in its place among the calls. It is never graded."""
        self._recorder.meter.log(role, content, len(self._recorder.calls))

    @property
    def seconds_left(self) -> float:
        """The time until the case's timeout."""
        return self._recorder.meter.seconds_left
