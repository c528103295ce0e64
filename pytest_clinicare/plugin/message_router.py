"""Passes the workers' messages to the controller, and fails a run that asked for cases and ran none."""

from __future__ import annotations

import threading
from typing import TYPE_CHECKING, Any

import pytest

from . import options
from .session_state import MESSAGE

if TYPE_CHECKING:
    from .controller import Controller

_REHEARSALS = ("collectonly", "setuponly", "showfixtures", "show_fixtures_per_test")


class MessageRouter:
    """Passes workers' messages to a `Controller`, which it makes on the first one. It is registered in every run."""

    def __init__(self, config: pytest.Config) -> None:
        self._config = config
        self._controller: Controller | None = None
        self._early_results: list[list[str]] = []
        self._lock = threading.RLock()

    def answer(self, kind: str, content: Any) -> object:
        """Answer a worker's request, on any thread: take a result, or return the saved results or a trace."""
        if kind == "trace":
            from . import run_config

            path = run_config.of(self._config).path / content
            return path.read_text(encoding="utf-8") if path.parent.name == "traces" and path.is_file() else None
        with self._lock:
            if kind == "results":
                return self._controller and self._controller.saved_results()
            if self._controller:
                return self._controller.take_result(*content)
            self._early_results.append(content)
        return None

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        with self._lock:
            if self._controller:
                self._controller.take_report(report)
            elif hasattr(report, MESSAGE):
                from .controller import Controller

                self._controller = Controller(self._config)
                self._controller.take_report(report)
                self._config.pluginmanager.register(self._controller)
                while self._early_results:
                    self._controller.take_result(*self._early_results.pop(0))

    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        with self._lock:
            # Results that arrive from now on are too late to be counted.
            controller, self._controller = self._controller, None
        if controller:
            controller.finish(session)
        if not (controller and controller.has_results):
            self._fail_if_asked(session)

    def _fail_if_asked(self, session: pytest.Session) -> None:
        config = self._config
        asked = [name for name in ("agent", "gate", "baseline") if options.typed(config, name)]
        # Options in the ini file stand for every run, and so ask for cases only where no other tests are named.
        if options.any_typed(config) or not options.names_tests(config):
            asked += [name for name in ("gate", "baseline") if options.read(config, name)]
        if not asked or any(config.getoption(name, False) for name in _REHEARSALS):
            return
        from . import junit

        junit.add_no_run(config)
        if session.exitstatus == pytest.ExitCode.OK:
            session.exitstatus = pytest.ExitCode.NO_TESTS_COLLECTED
            if reporter := config.pluginmanager.get_plugin("terminalreporter"):
                reporter.write_line(
                    f"\nclinicare: {'an' if asked[0] == 'agent' else 'a'} {asked[0]} was given, and no case ran."
                    " To run the suite, give an agent and no paths."
                )
