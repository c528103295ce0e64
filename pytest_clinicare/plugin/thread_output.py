"""Keeps apart what each of several concurrent tests prints and logs."""

from __future__ import annotations

import contextlib
import contextvars
import logging
import sys
from collections import deque
from collections.abc import Callable

import pytest

_KEPT_CHARACTERS = 100_000
_CURRENT: contextvars.ContextVar[ThreadOutput | None] = contextvars.ContextVar("clinicare_output", default=None)


class ThreadOutput:
    """The end of what one test's thread wrote, with the agent threads and asyncio tasks that it started."""

    def __init__(self) -> None:
        self._pieces: deque[str] = deque()
        self._size = 0

    def start(self) -> None:
        """Collect the output of the current thread from now on."""
        _CURRENT.set(self)

    def write(self, text: str) -> int:
        self._pieces.append(text)
        self._size += len(text)
        while self._size > _KEPT_CHARACTERS and len(self._pieces) > 1:
            self._size -= len(self._pieces.popleft())
        return len(text)

    def around_agent(self) -> contextlib.AbstractContextManager[None]:
        return contextlib.nullcontext()

    def take(self) -> str:
        """Return the text, and forget it."""
        pieces, self._pieces, self._size = self._pieces, deque(), 0
        return "".join(list(pieces))[-_KEPT_CHARACTERS:]


class OutputRouter:
    """Sends each write to the `ThreadOutput` of its context. pytest swaps the streams, so each one is patched."""

    def __init__(self, config: pytest.Config) -> None:
        self._patch = pytest.MonkeyPatch()
        config.add_cleanup(self._patch.undo)
        if logging_plugin := config.pluginmanager.get_plugin("logging-plugin"):
            # pytest's handler comes and goes with each test, and would put a record under whichever test is current.
            theirs = logging_plugin.report_handler
            self._patch.setattr(theirs, "filters", [*theirs.filters, lambda record: _CURRENT.get() is None])
            logging.root.addHandler(ours := _ContextHandler(logging_plugin.log_level or 0))
            ours.setFormatter(theirs.formatter)
            config.add_cleanup(lambda: logging.root.removeHandler(ours))

    def route_streams(self) -> None:
        """Patch the standard output and error that are in place now, unless they already are."""
        for stream in (sys.stdout, sys.stderr):
            if hasattr(stream, "__dict__") and "write" not in vars(stream):
                self._patch.setitem(vars(stream), "write", _routed(stream.write))


def _routed(write: Callable[[str], int]) -> Callable[[str], int]:
    return lambda text: output.write(text) if isinstance(text, str) and (output := _CURRENT.get()) else write(text)


class _ContextHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        if output := _CURRENT.get():
            output.write(f"{self.format(record)}\n")
