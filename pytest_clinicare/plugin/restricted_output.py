"""On restricted data, keeps what agents and tests print, log, warn or raise from pytest and from its plugins."""

from __future__ import annotations

import atexit
import contextlib
import dataclasses
import os
import sys
import warnings
from collections.abc import Callable, Generator
from pathlib import Path
from typing import Any, TextIO

import pytest

from ..engine.private_output import PrivateOutput
from .assertions import CaseFailed, CaseRefused
from .exit_guard import is_main_program

_WITHHELD = "withheld, since the data is restricted"
_PLUGIN = "clinicare-restricted-output"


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
    """Does nothing until `enabled` is set, since a project with a restricted store has ordinary tests too."""

    def __init__(self, config: pytest.Config) -> None:
        self.output = PrivateOutput()
        self.prepared = False
        self.enabled = False
        self.case_opened = False
        self._config = config
        self._started = False
        self._stdout: TextIO | None = None
        self._stack = contextlib.ExitStack()
        config.add_cleanup(self._finish)

    def pytest_configure(self) -> None:
        """Give the terminal reporter, which is about to take `sys.stdout`, a descriptor of its own."""
        plugins = self._config.pluginmanager
        if self.prepared and plugins.has_plugin("terminal") and (stdout := sys.stdout) is sys.__stdout__ and stdout:
            self._stdout = stdout
            sys.stdout = os.fdopen(os.dup(1), "w", 1, stdout.encoding, "backslashreplace", closefd=False)

    def pytest_plugin_registered(self, plugin_name: str) -> None:
        if plugin_name == "terminalreporter" and self._stdout:
            sys.stdout, self._stdout = self._stdout, None

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_protocol(self) -> Generator[None, object, object]:
        if self.enabled and not self._started:
            self._started = True
            self._config.option.capture = "no"  # Subtests would start a capture of their own.
            # For the whole session, since an agent may leave a thread behind that prints between two tests.
            self._stack.enter_context(self.output.logs())
            if self.prepared:
                self._stack.enter_context(self.output.streams())
        return (yield from self._withholding())

    def _finish(self) -> None:
        """Keep the output diverted while the process exits, unless a program that called pytest goes on."""
        if self._started and is_main_program(self._config):
            _kept_open.append(self._stack)
        elif self._started:
            self._stack.close()
            # Registered last, so that it runs before any handler of the agent's.
            atexit.register(self._stack.enter_context, self.output.streams())

    def _withholding(self) -> Generator[None, Any, Any]:
        """Run a hook, and replace any exception that it raises with one that holds nothing from the chart."""
        try:
            return (yield)
        except BaseException as error:
            if not self._started or isinstance(error, GeneratorExit):
                raise
            substitute = _withheld(error)
        raise substitute

    @pytest.hookimpl(wrapper=True, trylast=True)
    def pytest_fixture_setup(self) -> Generator[None, object, object]:
        return (yield from self._withholding())

    @pytest.hookimpl(wrapper=True, trylast=True)
    def pytest_runtest_call(self) -> Generator[None, object, object]:
        return (yield from self._withholding())

    @pytest.hookimpl(wrapper=True, trylast=True)
    def pytest_runtest_teardown(self) -> Generator[None, object, object]:
        return (yield from self._withholding())

    @pytest.hookimpl(wrapper=True, tryfirst=True, specname="pytest_runtest_makereport")
    def pytest_runtest_makereport_before(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        """Replace the exception before any plugin sees it. That of a subtest comes by no other hook."""
        if self._started:
            item.user_properties[:] = [pair for pair in item.user_properties if str(pair[0]).startswith("clinicare.")]
            if call.excinfo:
                call.excinfo = _raised(_withheld(call.excinfo.value))
        return (yield)

    @pytest.hookimpl(wrapper=True, trylast=True)
    def pytest_runtest_makereport(
        self, call: pytest.CallInfo[None]
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        """Empty the report before any plugin sees it."""
        report = yield
        if self._started:
            report.sections = []
            if call.excinfo and not isinstance(report.longrepr, tuple):
                report.longrepr = str(call.excinfo.value)
        return report

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_logreport(self, report: pytest.TestReport) -> Generator[None, object, object]:
        """Withhold a subtest's label, unless it is written in the test's file, where no patient's id can be."""
        if self._started and isinstance(report, pytest.SubtestReport):
            label, file = report.context.msg, self._config.rootpath / report.location[0]
            if label and not (file.is_file() and label.encode(errors="replace") in file.read_bytes()):
                label = "withheld"
            report.context = dataclasses.replace(report.context, msg=label, kwargs={})
            report.sections = []
        return (yield)

    @pytest.hookimpl(tryfirst=True)
    def pytest_warning_recorded(self, warning_message: warnings.WarningMessage) -> None:
        if self._started:
            warning_message.message = UserWarning(f"Its text is {_WITHHELD}.")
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


_kept_open: list[contextlib.ExitStack] = []


def _withheld(error: BaseException) -> BaseException:
    """Return an exception of the nearest standard class, with the type and place of the original and nothing else."""
    if isinstance(error, CaseFailed | CaseRefused):
        return type(error)(str(error))
    text = str(error.args[0]) if getattr(error, "clinicare_withheld", False) else _describe(error)
    outcomes = (pytest.xfail.Exception, pytest.skip.Exception, pytest.fail.Exception, pytest.exit.Exception)
    for kind in type(error).__mro__:
        if kind.__module__ == "builtins" or kind in outcomes:
            with contextlib.suppress(TypeError):
                substitute: BaseException = kind(text)
                substitute.args = (text,)
                vars(substitute)["clinicare_withheld"] = True
                return substitute
    raise AssertionError("BaseException takes any arguments.")


def _describe(error: BaseException) -> str:
    frames = pytest.ExceptionInfo.from_exception(error).traceback
    own = [each for each in frames if Path(each.path).name.startswith(("test_", "conftest"))] or frames
    return f"{type(error).__name__} at {Path(own[-1].path).name}:{own[-1].lineno + 1}. Its message is {_WITHHELD}."


def _raised(error: BaseException) -> pytest.ExceptionInfo[BaseException]:
    try:
        raise error
    except BaseException:
        error.__context__ = None
        return pytest.ExceptionInfo.from_current()
