"""On restricted data, keeps what agents and tests print, log, warn or raise out of the terminal and JUnit."""

from __future__ import annotations

import atexit
import contextlib
import io
import logging
import os
import sys
import tempfile
import threading
import warnings
from collections.abc import Generator
from pathlib import Path
from typing import Any

import pytest

from .assertions import CaseFailed, CaseRefused

_KEPT_BYTES = 100_000
_WITHHELD = "withheld, since the data is restricted"


class Discretion:
    """pytest's own capture is not enough: `-s` turns it off, and a thread may print between two tests."""

    def __init__(self, config: pytest.Config) -> None:
        self._config = config
        self._stack = contextlib.ExitStack()
        config.add_cleanup(self._stack.close)
        self._file = self._stack.enter_context(tempfile.TemporaryFile("a+b", buffering=0))  # noqa: SIM115
        self._begun = False

    def output(self) -> str:
        """The end of what was written since the last time, for the trace."""
        for stream in (sys.stdout, sys.stderr, sys.__stdout__):
            with contextlib.suppress(AttributeError, OSError, ValueError):
                stream.flush()  # type: ignore[union-attr]
        self._file.seek(max(0, self._file.seek(0, os.SEEK_END) - _KEPT_BYTES))
        text = self._file.read().decode(errors="replace")
        self._file.truncate(0)
        return text

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_protocol(self) -> Generator[None, object, object]:
        if not self._begun:
            self._begun = True
            self._silence()
        try:
            return (yield)
        except KeyboardInterrupt:
            pass
        raise KeyboardInterrupt  # Without its message, and its traceback's locals.

    def _silence(self) -> None:
        stack, plugins = self._stack, self._config.pluginmanager
        patch = stack.enter_context(pytest.MonkeyPatch.context())
        # Registered last, so that it runs before any handler of the agent's.
        stack.callback(atexit.register, _mute)
        if capture := plugins.get_plugin("capturemanager"):
            # Set aside and not closed, since the agent's loggers may hold its streams.
            capture.suspend_global_capture(in_=True)
            aside = capture._global_capturing
            patch.setattr(capture, "_global_capturing", None)
            patch.setattr(capture, "_method", "no")
            capture.start_global_capturing()
            stack.callback(aside.readouterr)
        _flush()
        terminal = plugins.get_plugin("terminalreporter")
        if terminal and terminal._tw._file is sys.__stdout__:
            own = os.fdopen(os.dup(1), "w", encoding=sys.stdout.encoding, errors="backslashreplace")
            patch.setattr(terminal._tw, "_file", stack.enter_context(own))
        for descriptor in (1, 2):
            stack.callback(os.close, saved := os.dup(descriptor))
            stack.callback(os.dup2, saved, descriptor)
            os.dup2(self._file.fileno(), descriptor)
        stack.callback(_flush)
        private = io.TextIOWrapper(self._file, "utf-8", "backslashreplace", write_through=True)
        stack.callback(private.detach)
        for name in ("stdout", "stderr"):
            patch.setattr(sys, name, private)
        patch.setattr(sys, "unraisablehook", sys.__unraisablehook__)
        patch.setattr(threading, "excepthook", threading.__excepthook__)
        for name in ("log_cli_handler", "log_file_handler"):
            if isinstance(handler := getattr(plugins.get_plugin("logging-plugin"), name, None), logging.Handler):
                handler.addFilter(lambda record: False)

    @pytest.hookimpl(tryfirst=True)
    def pytest_warning_recorded(self, warning_message: warnings.WarningMessage) -> None:
        if self._begun:
            warning_message.message = UserWarning(f"Its text is {_WITHHELD}.")
            warning_message.source = None

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        report = yield
        report.sections = []
        report.user_properties = [pair for pair in report.user_properties if str(pair[0]).startswith("clinicare.")]
        if call.excinfo and not isinstance(call.excinfo.value, CaseFailed | CaseRefused):
            text = f"{call.excinfo.typename} at {_place(call.excinfo, item)}. Its message is {_WITHHELD}."
            report.longrepr = (*report.longrepr[:2], text) if isinstance(report.longrepr, tuple) else text
            if hasattr(report, "wasxfail"):
                report.wasxfail = text
        elif call.excinfo:
            # Without the traceback, whose locals a test marked xfail would still show.
            report.longrepr = str(call.excinfo.value)
        return report


def _place(excinfo: pytest.ExceptionInfo[Any], item: pytest.Item) -> str:
    entry = [excinfo.traceback[-1], *(each for each in excinfo.traceback if each.path == item.path)][-1]
    return f"{Path(entry.path).name}:{entry.lineno + 1}"


def _flush() -> None:
    for stream in filter(None, (sys.__stdout__, sys.__stderr__)):
        stream.flush()


def _mute() -> None:
    _flush()
    for descriptor in (1, 2):
        os.dup2(os.open(os.devnull, os.O_WRONLY), descriptor)
