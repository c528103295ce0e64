"""Shows a run's progress while it goes: one updating line on a terminal, or a line a minute in a log."""

from __future__ import annotations

import contextlib
import os
import shutil
import threading
from collections.abc import Callable, Collection, Generator
from typing import Any, TextIO

import pytest

from .session_state import TERMINAL

TERMINAL_SECONDS = 0.5
LOG_SECONDS = 60.0
_CLEAR_LINE = "\r\x1b[K"


class LiveProgress:
    """A timer that prints the progress line. On a terminal, the line replaces pytest's dots for the cases."""

    def __init__(self, config: pytest.Config, cases: Collection[str], line: Callable[[], str]) -> None:
        """Start to show `line()`. `cases` has the node ids of the cases' tests."""
        self._cases, self._line = cases, line
        self._stack = contextlib.ExitStack()
        self._stream = self._own_copy(config.stash[TERMINAL])
        is_plain = config.get_verbosity() <= 0 and "-s" not in config.invocation_params.args
        self._in_place = is_plain and self._stream.isatty() and os.environ.get("TERM") != "dumb"
        self._is_shown = False
        self._lock = threading.Lock()
        self._stopped = threading.Event()
        threading.Thread(target=self._tick, name="clinicare-progress", daemon=True).start()

    def _own_copy(self, stream: TextIO) -> TextIO:
        """Return a stream that still reaches the terminal while pytest captures a test's output."""
        try:
            return self._stack.enter_context(os.fdopen(os.dup(stream.fileno()), "w", encoding="ascii"))
        except (OSError, ValueError):
            return stream

    def _tick(self) -> None:
        while not self._stopped.wait(TERMINAL_SECONDS if self._in_place else LOG_SECONDS):
            with self._lock:
                if self._stopped.is_set():
                    return
                if self._in_place:
                    start = _CLEAR_LINE if self._is_shown else "\n"
                    self._write(start + self._line()[: shutil.get_terminal_size().columns - 1])
                else:
                    self._write(f"\n{self._line()}\n")
                self._is_shown = self._in_place

    def _write(self, text: str) -> None:
        with contextlib.suppress(OSError, ValueError):  # The reader has gone, which pytest reports.
            self._stream.write(text)
            self._stream.flush()

    def _clear(self) -> None:
        with self._lock:
            self._write(_CLEAR_LINE if self._is_shown else "")
            self._is_shown = False

    @pytest.hookimpl(wrapper=True)
    def pytest_report_teststatus(self, report: pytest.TestReport) -> Generator[None, Any, Any]:
        status = yield
        if not self._in_place or self._stopped.is_set():
            return status
        if report.nodeid in self._cases:
            return status[0], "", ""
        self._clear()
        return status

    def stop(self) -> None:
        self._stopped.set()
        self._clear()
        with contextlib.suppress(OSError):
            self._stack.close()
