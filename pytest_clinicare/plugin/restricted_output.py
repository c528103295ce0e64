"""On restricted data, keeps a test's output, logs, warnings and errors from reaching pytest and its plugins."""

from __future__ import annotations

import atexit
import contextlib
import dataclasses
import functools
import os
import sys
import warnings
from collections.abc import Callable, Generator, Iterator
from pathlib import Path
from typing import Any, TextIO

import pytest

from ..privacy.private_output import PrivateOutput
from .exit_guard import is_main_program
from .withheld_errors import WITHHELD, describe, is_written_in, raised, withheld

_PLUGIN = "clinicare-restricted-output"
_CAPTURE_FIXTURES = {"capsys", "capsysbinary", "capfd", "capfdbinary", "capteesys"}
_Wrapper = Generator[None, Any, Any]


def of(config: pytest.Config) -> RestrictedOutput:
    """Return the session's one instance, which is registered on first use."""
    if not config.pluginmanager.has_plugin(_PLUGIN):
        config.pluginmanager.register(RestrictedOutput(config), _PLUGIN)
    plugin = config.pluginmanager.get_plugin(_PLUGIN)
    assert isinstance(plugin, RestrictedOutput)
    return plugin


def prepare(early_config: pytest.Config, *, about_cases: bool) -> None:
    """Leave descriptors 1 and 2 to us. pytest's `fd` capture would give them back to the terminal between tests."""
    if about_cases or early_config.known_args_namespace.capture == "fd":
        early_config.known_args_namespace.capture = "no" if about_cases else "sys"
    of(early_config).prepared = True


class RestrictedOutput:
    """A plugin that hides the output of every test from the first case on, since tests may share what they saw."""

    def __init__(self, config: pytest.Config) -> None:
        self.output = PrivateOutput()
        self.prepared = False
        self.enabled = False
        self.case_opened = False
        self._config = config
        self._test_file: Path | None = None
        """That of the current test. None until the first test of a case."""
        self._stdout: TextIO | None = None
        self._terminal: TextIO | None = None
        self._stack = contextlib.ExitStack()
        config.add_cleanup(self._finish)
        # Exit handlers run in reverse order, so this comes after the agent's, and before those of a calling program.
        atexit.register(self._release)

    def _release(self) -> None:
        if not is_main_program(self._config):
            self._stack.close()

    def pytest_configure(self) -> None:
        """Give terminal reporters, which are about to take `sys.stdout`, a descriptor of their own."""
        if self.prepared and (stdout := sys.stdout) is sys.__stdout__ and stdout:
            self._terminal = os.fdopen(os.dup(1), "w", 1, stdout.encoding, "backslashreplace", closefd=False)
            sys.stdout, self._stdout = self._terminal, stdout

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_sessionstart(self) -> _Wrapper:
        sys.stdout, self._stdout = self._stdout or sys.stdout, None
        return (yield)

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> _Wrapper:
        if not self._test_file:
            if not self.enabled or "clinicare_case" not in getattr(item, "fixturenames", ()):
                return (yield)
            self._config.option.capture = "no"  # Subtests would start a capture of their own.
            # For the rest of the session, since an agent may leave a thread behind that prints between two tests.
            self._stack.enter_context(self.output.logs())
            if self.prepared:
                self._stack.enter_context(self.output.streams())
        self._test_file = item.path
        self.output.take()  # What the last test left does not belong in this patient's trace.
        with self._withholding():
            return (yield)

    def _finish(self) -> None:
        """Keep the output diverted while the process exits, unless a program that called pytest goes on."""
        sys.stdout = self._stdout or sys.stdout
        if self._test_file and is_main_program(self._config):
            sys.excepthook = lambda _, error, __: print(f"\npytest crashed: {describe(error)}", file=self._terminal)
        elif self._test_file:
            self._stack.close()
            # Registered last, so that it runs before any handler of the agent's.
            atexit.register(self._stack.enter_context, self.output.streams())

    def _withholding(self) -> contextlib.AbstractContextManager[None]:
        return _Withholding(self._test_file) if self._test_file else contextlib.nullcontext()

    @contextlib.contextmanager
    def _in_front_of_capture(self, item: pytest.Item) -> Iterator[None]:
        """Divert prints from pytest's `sys` capture, unless the test reads them itself."""
        reads_them = not _CAPTURE_FIXTURES.isdisjoint(getattr(item, "fixturenames", ()))
        with self.output.streams() if self._test_file and not reads_them else contextlib.nullcontext():
            yield

    @pytest.hookimpl(wrapper=True, trylast=True)
    def pytest_fixture_setup(self, fixturedef: pytest.FixtureDef[Any], request: pytest.FixtureRequest) -> _Wrapper:
        if not self.enabled:
            return (yield)
        add = request.addfinalizer
        vars(request)["addfinalizer"] = lambda finalizer: add(functools.partial(self._finalize, finalizer))
        is_users = "site-packages" not in getattr(getattr(fixturedef.func, "__code__", None), "co_filename", "")
        with self._withholding(), self.output.own_logging() if is_users else contextlib.nullcontext():
            value = yield
        if isinstance(value, pytest.LogCaptureFixture):
            self.output.own_handlers.add(value.handler)
        return value

    def _finalize(self, finalizer: Callable[[], object]) -> None:
        with self._withholding():
            finalizer()

    @pytest.hookimpl(wrapper=True, trylast=True)
    def pytest_runtest_setup(self, item: pytest.Item) -> _Wrapper:
        with self._in_front_of_capture(item):
            return (yield)

    @pytest.hookimpl(wrapper=True, trylast=True)
    def pytest_runtest_call(self, item: pytest.Item) -> _Wrapper:
        own_logging = self.output.own_logging() if self._test_file else contextlib.nullcontext()
        with self._withholding(), self._in_front_of_capture(item), own_logging:
            return (yield)

    @pytest.hookimpl(wrapper=True, trylast=True)
    def pytest_runtest_teardown(self, item: pytest.Item) -> _Wrapper:
        with self._withholding(), self._in_front_of_capture(item):
            return (yield)

    @pytest.hookimpl(wrapper=True, tryfirst=True, specname="pytest_runtest_makereport")
    def pytest_runtest_makereport_outermost(self, item: pytest.Item, call: pytest.CallInfo[None]) -> _Wrapper:
        """Replace the exception before plugins see it, as that of a subtest is not yet. Then clean what they added."""
        if not self._test_file:
            return (yield)
        item.user_properties[:] = [pair for pair in item.user_properties if str(pair[0]).startswith("clinicare.")]
        if call.excinfo:
            call.excinfo = raised(withheld(call.excinfo.value, item.path))
        return _cleaned((yield), item, call)

    @pytest.hookimpl(wrapper=True, trylast=True)
    def pytest_runtest_makereport(self, item: pytest.Item, call: pytest.CallInfo[None]) -> _Wrapper:
        """Clean the report before plugins see it."""
        report = yield
        return _cleaned(report, item, call) if self._test_file else report

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_logreport(self, report: pytest.TestReport) -> _Wrapper:
        """Clean a subtest's label and sections, which are added after its report is made."""
        if self._test_file and isinstance(report, pytest.SubtestReport):
            label = report.context.msg
            label = label if not label or is_written_in(label, self._test_file) else "withheld"
            report.context = dataclasses.replace(report.context, msg=label, kwargs={})
            report.sections = []
        return (yield)

    @pytest.hookimpl(tryfirst=True)
    def pytest_warning_recorded(self, warning_message: warnings.WarningMessage) -> None:
        if self._test_file:
            warning_message.message = UserWarning(f"Its text is {WITHHELD}.")
            warning_message.source = None

    def _recorder(self, record: Callable[[str, object], None]) -> Callable[[str, object], None]:
        """Wrap one of pytest's recording fixtures, so that it records nothing once a case has been opened."""
        return lambda name, value: None if self.case_opened else record(name, value)

    @pytest.fixture(scope="session")
    def record_testsuite_property(self, record_testsuite_property: Any) -> Callable[[str, object], None]:
        return self._recorder(record_testsuite_property)

    @pytest.fixture
    def record_xml_attribute(self, record_xml_attribute: Any) -> Callable[[str, object], None]:
        return self._recorder(record_xml_attribute)

    @pytest.fixture
    def record_property(self, record_property: Any) -> Callable[[str, object], None]:
        return self._recorder(record_property)


@dataclasses.dataclass
class _Withholding(contextlib.AbstractContextManager[None]):
    """Replaces any exception that leaves the block."""

    test_file: Path

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if error is None or isinstance(error, GeneratorExit):
            return
        substitute = withheld(error, self.test_file)
        del error, traceback  # --showlocals would print them.
        try:
            raise substitute
        finally:
            substitute.__context__ = None


def _cleaned(report: pytest.TestReport, item: pytest.Item, call: pytest.CallInfo[None]) -> pytest.TestReport:
    report.sections = []
    if call.excinfo:
        call.excinfo = raised(withheld(call.excinfo.value, item.path))
    text = str(call.excinfo.value) if call.excinfo else f"The reason is {WITHHELD}."
    if isinstance(report.longrepr, tuple):
        report.longrepr = (str(item.path), (item.location[1] or 0) + 1, text)
    elif report.longrepr is not None:
        report.longrepr = text
    if not is_written_in(getattr(report, "wasxfail", ""), item.path) and hasattr(report, "wasxfail"):
        report.wasxfail = WITHHELD
    return report
