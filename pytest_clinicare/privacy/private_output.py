"""Redirects a process's printed output, log records and warnings to a private temporary file."""

from __future__ import annotations

import contextlib
import io
import logging
import os
import sys
import tempfile
import threading
import warnings
from collections.abc import Iterator
from typing import Any
from unittest import mock

_KEPT_BYTES = 100_000


class PrivateOutput:
    """A temporary file that output is redirected to. It uses only Python's hooks, so it works under any plugin."""

    def __init__(self) -> None:
        # Never closed: an agent's loggers and threads may hold the stream for as long as the process lives.
        self._file = os.fdopen(os.dup((made := tempfile.TemporaryFile("a+b")).fileno()), "a+b", 0, closefd=False)  # noqa: SIM115
        made.close()
        self._stream = io.TextIOWrapper(self._file, "utf-8", "backslashreplace", write_through=True)
        self._handler = logging.StreamHandler(self._stream)
        self._handler.setFormatter(logging.Formatter(logging.BASIC_FORMAT))
        self.own_handlers: set[logging.Handler] = set()
        """The log handlers of the user's agent and tests. They get records, unlike those of pytest and plugins."""
        self._others_handlers: set[logging.Handler] | None = None
        """The handlers that are not the user's, as of the start of `own_logging`. It is None outside that block."""

    def write(self, text: str) -> None:
        self._stream.write(text)

    def take(self) -> str:
        """Return the last `_KEPT_BYTES` bytes written since the previous call, as text, and empty the file."""
        _flush()
        self._file.seek(max(0, self._file.seek(0, os.SEEK_END) - _KEPT_BYTES))
        text = self._file.read().decode(errors="replace")
        self._file.truncate(0)
        return text

    @contextlib.contextmanager
    def streams(self) -> Iterator[None]:
        """Redirect standard output and error, including those of child processes and native code."""
        with contextlib.ExitStack() as stack:
            _flush()
            for descriptor in (1, 2):
                stack.callback(os.close, saved := os.dup(descriptor))
                stack.callback(os.dup2, saved, descriptor)
                os.dup2(self._file.fileno(), descriptor)
            stack.callback(_flush)
            stack.enter_context(contextlib.redirect_stdout(self._stream))
            stack.enter_context(contextlib.redirect_stderr(self._stream))
            yield

    @contextlib.contextmanager
    def logs(self) -> Iterator[None]:
        """Redirect log records and uncaught exceptions in threads. Only the user's own handlers still get records."""
        with (
            mock.patch.object(logging.Logger, "callHandlers", lambda logger, record: self._log(logger, record)),
            mock.patch.object(sys, "unraisablehook", sys.__unraisablehook__),
            mock.patch.object(threading, "excepthook", threading.__excepthook__),
        ):
            yield

    @contextlib.contextmanager
    def own_logging(self) -> Iterator[None]:
        """Treat the log handlers that are added inside the block as the user's own."""
        outer = self._others_handlers
        others = self._others_handlers = _all_handlers() - self.own_handlers if outer is None else outer
        try:
            yield
        finally:
            self.own_handlers |= _all_handlers() - others
            self._others_handlers = outer

    @contextlib.contextmanager
    def around_agent(self) -> Iterator[None]:
        """Redirect streams, logs and warnings, overriding any capture that a test or a plugin has started."""
        with self.streams(), self.logs(), self.own_logging(), mock.patch("warnings.showwarning", self._warn):
            yield

    def _log(self, logger: logging.Logger | None, record: logging.LogRecord) -> None:
        self._handler.handle(record)
        others = self._others_handlers
        while logger:
            for handler in logger.handlers:
                own = handler in self.own_handlers or (others is not None and handler not in others)
                if own and record.levelno >= handler.level:
                    handler.handle(record)
            logger = logger.parent if logger.propagate else None

    def _warn(self, message: Warning | str, category: type[Warning], filename: str, lineno: int, *_: Any) -> None:
        self.write(warnings.formatwarning(message, category, filename, lineno))


def _all_handlers() -> set[logging.Handler]:
    loggers = [logging.root, *list(logging.root.manager.loggerDict.values())]
    return {handler for logger in loggers if isinstance(logger, logging.Logger) for handler in logger.handlers}


def _flush() -> None:
    for stream in (sys.stdout, sys.stderr, sys.__stdout__, sys.__stderr__):
        with contextlib.suppress(AttributeError, OSError, ValueError):
            stream.flush()  # type: ignore[union-attr]
