"""Implements --clinicare-concurrency: runs the bodies of upcoming tests on threads, and reports each in its turn."""

from __future__ import annotations

import contextlib
import contextvars
import inspect
import queue
import threading
import time
from collections.abc import Generator, Iterator, Sequence
from pathlib import Path
from typing import Any, Protocol

import pytest

from .._errors import SetupError
from ..engine.case_run import CaseRun
from .assertions import CaseFailed
from .result_sender import CASE_RUN
from .run_config import RunConfig
from .thread_output import OutputRouter, ThreadOutput

_OWN_FIXTURES = ("clinicare_case", "clinicare_sandbox")
_LOOKAHEAD = 16
"""How many times N tests may have been started and not yet reported. Each holds its calls in memory."""
_WAKE_SECONDS = 0.25
_CANCEL_SECONDS = 15


class CaseRunner(Protocol):
    """The methods of the worker that `ConcurrentTests` calls."""

    def upcoming_tests(self) -> Sequence[pytest.Item]: ...

    def needs_agent(self, item: pytest.Item) -> bool:
        """Return whether the test is an attempt at a case that has no result yet."""

    def open_case(self, item: pytest.Function, output: ThreadOutput | None) -> CaseRun: ...

    def deliver(self, item: pytest.Item, run: CaseRun, agent: object, *, failed: bool) -> int | None:
        """Send the case's result ahead of the test's report. Return how many cases may now be in flight, if known."""


class _RunningTest(threading.Thread):
    """One test function, called with its own case and with the fixtures that all the function's tests share."""

    def __init__(self, item: pytest.Function, run: CaseRun, output: ThreadOutput, shared: dict[str, Any]) -> None:
        super().__init__(name="clinicare-test", daemon=True)
        self.item, self.case_run, self.output = item, run, output
        self._variables = contextvars.copy_context()
        self.agent = shared.get("clinicare_agent")
        direct = {name: value for name, value in item.callspec.params.items() if _is_parameter(item, name)}
        values = shared | direct | {"clinicare_case": run.case(), "clinicare_sandbox": run.sandbox}
        self._arguments = {name: values[name] for name in item._fixtureinfo.argnames}
        self.error: BaseException | None = None
        self.seconds = 0.0
        self.was_reached = False
        """Whether pytest has come to this test's call phase."""

    @property
    def failed_by_itself(self) -> bool:
        """Whether it failed for another reason than a missed case. That must count even if it is never reported."""
        is_failure = isinstance(self.error, Exception | pytest.fail.Exception | SystemExit)
        is_excused = isinstance(self.error, CaseFailed | pytest.xfail.Exception | pytest.exit.Exception)
        return is_failure and not is_excused and not self.item.get_closest_marker("xfail")

    def begin(self, ended: queue.SimpleQueue[_RunningTest]) -> None:
        self._ended = ended
        self.start()

    def run(self) -> None:
        self._variables.run(self._call)

    def _call(self) -> None:
        started = time.perf_counter()
        self.output.start()
        try:
            self.item.obj(**self._arguments)
        except BaseException as error:
            self.error = error
        self.seconds, self._arguments = time.perf_counter() - started, {}
        self._ended.put(self)


class ConcurrentTests:
    """Keeps N cases in flight. pytest still sets up, calls and reports one test at a time, on the main thread."""

    def __init__(self, config: pytest.Config, worker: CaseRunner, run: RunConfig, *, restricted: bool) -> None:
        self._worker, self._lookahead = worker, _LOOKAHEAD * run.concurrency
        self._limit = 1 if run.budget else run.concurrency
        """With a budget, the first case runs alone, to show what a case costs."""
        self._router = OutputRouter(config) if restricted or config.getoption("capture") != "no" else None
        self._outputs: dict[str, ThreadOutput] = {}
        self._started: dict[str, _RunningTest] = {}
        """The tests that have been started and not yet reported, by node id."""
        self._in_flight: set[_RunningTest] = set()
        self._ended: queue.SimpleQueue[_RunningTest] = queue.SimpleQueue()
        self._positions: dict[str, int] = {}
        self._next = 0
        """The position of the first test that has not been considered for an early start."""
        self._interrupted = False

    def case_run_for(self, item: pytest.Function) -> CaseRun:
        """Return the test's case, which is already open if the test was started early."""
        if test := self._started.get(item.nodeid):
            return test.case_run
        output = self._outputs[item.nodeid] = ThreadOutput()
        return self._worker.open_case(item, output if self._worker.needs_agent(item) else None)

    @pytest.hookimpl(trylast=True)
    def pytest_runtest_logstart(self) -> None:
        if self._router:
            self._router.route_streams()

    @pytest.hookimpl(tryfirst=True)
    def pytest_pyfunc_call(self, pyfuncitem: pytest.Function) -> bool | None:
        """Wait for this test's thread, starting it and later ones as places come free. Then raise what it raised."""
        __tracebackhide__ = True
        item = pyfuncitem
        if item.nodeid not in self._started and not self._worker.needs_agent(item):
            return None
        if self._router:
            self._router.route_streams()
        if item.nodeid not in self._started:
            while len(self._in_flight) >= self._limit:
                self._collect(_WAKE_SECONDS)
            run = item.stash[CASE_RUN]
            self._start(_RunningTest(item, run, self._outputs.pop(item.nodeid), item.funcargs))
        test = self._started[item.nodeid]
        test.was_reached = True
        self._collect(0)
        self._start_later_tests(item)
        while test in self._in_flight:
            self._collect(_WAKE_SECONDS)
            self._start_later_tests(item)
        if text := test.output.take():
            item.add_report_section("call", "stdout", text)
        error, test.error = test.error, None
        if error:
            raise error
        return True

    def _start(self, test: _RunningTest) -> None:
        try:
            test.begin(self._ended)
        except RuntimeError:  # The system has no thread to spare.
            test.case_run.close()
            raise
        self._started[test.item.nodeid] = test
        self._in_flight.add(test)

    def _start_later_tests(self, current: pytest.Function) -> None:
        tests, session = self._worker.upcoming_tests(), current.session
        if len(self._positions) != len(tests):
            self._positions = {item.nodeid: number for number, item in enumerate(tests)}
        self._next = max(self._next, self._positions.get(current.nodeid, len(tests)) + 1)
        while len(self._in_flight) < self._limit and len(self._started) < self._lookahead:
            if self._next >= len(tests) or session.shouldstop or session.shouldfail or self._interrupted:
                return
            if not isinstance(item := tests[self._next], pytest.Function) or not _shares_fixtures(item, current):
                return
            self._next += 1
            if self._worker.needs_agent(item) and not _may_be_skipped(item):
                # A case that does not open is opened again in its turn, where pytest reports the error.
                with contextlib.suppress(Exception, pytest.fail.Exception):
                    output = ThreadOutput()
                    self._start(_RunningTest(item, self._worker.open_case(item, output), output, current.funcargs))

    def _collect(self, seconds: float) -> None:
        """Deliver the result of each test that has ended, waiting so long for the first."""
        with contextlib.suppress(queue.Empty):
            while True:
                test, seconds = self._ended.get(timeout=seconds), 0
                self._in_flight.discard(test)
                self._interrupted = self._interrupted or isinstance(test.error, KeyboardInterrupt)
                try:
                    test.case_run.close()
                except Exception as error:
                    test.error = error
                allowed = self._worker.deliver(test.item, test.case_run, test.agent, failed=test.failed_by_itself)
                self._limit = allowed or self._limit

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        report = yield
        if call.when == "call" and (test := self._started.get(item.nodeid)):
            report.duration = test.seconds
        return report

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_teardown(self, item: pytest.Item, nextitem: pytest.Item | None) -> Generator[None, None, None]:
        """Let the threads end before the fixtures that they use are torn down."""
        self._outputs.pop(item.nodeid, None)
        if (test := self._started.pop(item.nodeid, None)) and test in self._in_flight:
            self._cancel([test])
        if nextitem is None:
            self._finish(item.session)
        yield
        if test and not test.was_reached:
            pytest.fail("--clinicare-concurrency had started this test before its setup stopped it.", pytrace=False)

    @pytest.hookimpl(wrapper=True)
    def pytest_runtestloop(self, session: pytest.Session) -> Generator[None, object, object]:
        try:
            return (yield)
        except KeyboardInterrupt as error:
            # pytest raises its own kind when the session is told to stop.
            self._interrupted = self._interrupted or not isinstance(error, session.Interrupted)
            raise
        finally:
            self._finish(session)

    def _finish(self, session: pytest.Session) -> None:
        """End what is in flight. A run that was told to stop keeps those cases, and Ctrl-C or -x gives them up."""
        try:
            while self._in_flight and session.shouldstop and not (self._interrupted or session.shouldfail):
                self._collect(_WAKE_SECONDS)
        finally:
            self._cancel(list(self._in_flight))

    def _cancel(self, cancelled: Sequence[_RunningTest]) -> None:
        for test in cancelled:
            test.case_run.cancel()
        deadline = time.monotonic() + _CANCEL_SECONDS
        while not self._in_flight.isdisjoint(cancelled) and time.monotonic() < deadline:
            self._collect(_WAKE_SECONDS)
        self._in_flight.difference_update(cancelled)


def refuse_unsuitable(items: Iterator[pytest.Item]) -> None:
    """Refuse a test that cannot run on a thread ahead of its turn."""
    for item in items:
        assert isinstance(item, pytest.Function)
        name = item.nodeid.partition("[")[0]
        if inspect.iscoroutinefunction(item.function):
            raise SetupError(f"--clinicare-concurrency cannot run the async test {name}. The agent alone may be async.")
        for fixture in (each for each in item.fixturenames if _is_per_test(item, each)):
            what = "a setup or teardown function" if fixture.startswith("_xunit") else f"the fixture {fixture}"
            raise SetupError(
                f"--clinicare-concurrency runs several tests at once, and {name} uses {what}, which pytest runs for one"
                ' test at a time. Use a fixture with scope="session", or -n in place of this option.'
            )


def _is_parameter(item: pytest.Function, name: str) -> bool:
    """Return whether `parametrize` gives the argument its value directly."""
    definitions = item._fixtureinfo.name2fixturedefs.get(name)
    is_given = hasattr(item, "callspec") and name in item.callspec.params
    return bool(is_given and definitions and definitions[-1].func.__module__ == "_pytest.python")


def _is_per_test(item: pytest.Function, name: str) -> bool:
    """Return whether the fixture has function scope, and could affect the test's body."""
    if not (definitions := item._fixtureinfo.name2fixturedefs.get(name)):
        return name in item._fixtureinfo.argnames  # `request`
    definition = definitions[-1]
    if definition.scope != "function" or _is_parameter(item, name):
        return False
    if name in _OWN_FIXTURES:
        return definition.func.__module__ != __package__
    if definition.func.__module__.startswith("_pytest."):
        return True  # pytest makes fixtures of setup_method and its like.
    # Installed plugins add fixtures to every test, for features that this one does not ask for.
    is_installed = "site-packages" in Path(inspect.getfile(inspect.unwrap(definition.func))).parts
    asked = {*item._fixtureinfo.argnames, *(each for mark in item.iter_markers("usefixtures") for each in mark.args)}
    return not is_installed or name in asked


def _shares_fixtures(item: pytest.Function, current: pytest.Function) -> bool:
    """Return whether two tests are of one function, and have the same values of its wider fixtures."""

    def indirect(test: pytest.Function) -> dict[str, int]:
        indices = test.callspec.indices if hasattr(test, "callspec") else {}
        own = (name for name in indices if name != "clinicare_case" and not _is_parameter(test, name))
        return {name: id(test.callspec.params[name]) for name in own}

    same_function = (item.parent, item.originalname) == (current.parent, current.originalname)
    return same_function and indirect(item) == indirect(current)


def _may_be_skipped(item: pytest.Item) -> bool:
    return any(
        mark.name == "skip"
        or (mark.name == "skipif" and any(mark.args or [mark.kwargs.get("condition", True)]))
        or (mark.name == "xfail" and not mark.kwargs.get("run", True))
        for mark in item.iter_markers()
    )
