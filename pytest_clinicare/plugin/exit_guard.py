"""Keeps an agent from ending pytest's process with exit code 0, or from keeping it alive after the run."""

from __future__ import annotations

import atexit
import contextlib
import ctypes
import os
import sys
import threading
from pathlib import Path
from typing import NoReturn

import pytest

from ..engine.agent_runner import any_abandoned

_EXIT_SECONDS = 2


def is_main_program(config: pytest.Config) -> bool:
    """Return whether the process ends with this session, as it need not after `pytest.main()`."""
    program = Path(sys.argv[0])
    is_pytest = program.stem in ("pytest", "py.test") or program.parts[-2:] == ("pytest", "__main__.py")
    return hasattr(config, "workerinput") or (is_pytest and list(config.invocation_params.args) == sys.argv[1:])


def exit_despite_blocked_threads(config: pytest.Config) -> None:
    """Exit soon after the run, though Python would wait for ever for a thread that a timed-out agent left blocked."""
    if not any_abandoned() or not is_main_program(config):
        return

    def leave() -> None:
        for stream in (sys.stdout, sys.stderr):
            with contextlib.suppress(OSError, ValueError):
                stream.flush()
        # `ExitGuard` turns this into the run's own code. xdist does not read a worker's.
        os._exit(0)

    timer = threading.Timer(_EXIT_SECONDS, leave)
    timer.daemon = True
    timer.start()
    # Exit handlers run only once every thread has ended, and the last to be registered runs first.
    atexit.register(timer.cancel)


class ExitGuard:
    """Replaces `os._exit` in a serial run, so that an early exit says that the run is incomplete and gives code 2."""

    def __init__(self, config: pytest.Config) -> None:
        self._config = config
        self._pid = os.getpid()
        self._finished: pytest.Session | None = None
        self._running = "the run"
        self._real_exit = os._exit
        patch = pytest.MonkeyPatch()
        patch.setattr(os, "_exit", self._exit)
        if not is_main_program(config):
            config.add_cleanup(patch.undo)
        self._watch_c_exit()

    def _watch_c_exit(self) -> None:
        """Register a handler for C's `exit()`. Only glibc lets it be removed again, before Python shuts down."""
        if sys.platform != "linux" or not hasattr(libc := ctypes.CDLL(None), "gnu_get_libc_version"):
            return
        watching = True

        def on_exit(_: object) -> None:
            if watching and os.getpid() == self._pid:
                self._exit(0)

        handler = ctypes.CFUNCTYPE(None, ctypes.c_void_p)(on_exit)
        libc["__cxa_atexit"](handler, None, handler)

        def remove() -> None:
            nonlocal watching
            watching = False
            libc["__cxa_finalize"](handler)

        self._config.add_cleanup(remove)

    def pytest_runtest_logstart(self, nodeid: str) -> None:
        self._running = nodeid

    @pytest.hookimpl(trylast=True)
    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        self._finished = session

    def _exit(self, status: int) -> NoReturn:
        if os.getpid() == self._pid and self._finished:
            status = self._finished.exitstatus or status
        elif os.getpid() == self._pid:
            status = pytest.ExitCode.INTERRUPTED
            with contextlib.suppress(Exception):
                self._report()
        self._real_exit(status)

    def _report(self) -> None:
        if capture := self._config.pluginmanager.get_plugin("capturemanager"):
            capture.suspend(in_=True)
        reporter = self._config.pluginmanager.get_plugin("terminalreporter")
        assert reporter
        reporter.write_line(f"clinicare: the process was told to exit during {self._running}. The run is incomplete.")
        reporter.flush()
