"""The side that collects and runs cases: each xdist worker, or the one process of a serial run."""

from __future__ import annotations

import contextlib
import functools
import gc
import os
import shlex
import sys
from collections import Counter
from collections.abc import Generator, Iterator
from pathlib import Path
from types import ModuleType
from typing import Any, NoReturn

import pytest

from .._errors import SetupError
from .._text import printable
from ..engine.agents import load_agent, read_options
from ..engine.attempt import Case
from ..engine.registry import Registry
from ..engine.suite import Suite
from ..reports.junit import case_properties
from ..tracks.base import CaseInfo
from . import MESSAGE, options
from . import suite as bundled
from .assertions import CaseFailed
from .messages import Manifest, Message

_CASE: pytest.StashKey[Case] = pytest.StashKey()
_FIXTURE_AGENT = "clinicare_agent fixture"
_SENT: pytest.StashKey[bool] = pytest.StashKey()


class _BundledSuite(pytest.Module):
    def _getobj(self) -> ModuleType:
        return bundled


@contextlib.contextmanager
def _as_usage_error() -> Iterator[None]:
    try:
        yield
    except SetupError as error:
        raise pytest.UsageError(printable(str(error))) from None


class Worker:
    def __init__(self, config: pytest.Config) -> None:
        self._config = config
        self._spec: str | None = options.read(config, "agent")
        self._manifest: Manifest | None = None
        self._announced = False
        self._is_xdist = hasattr(config, "workerinput")
        self._running: str | None = None
        stack = contextlib.ExitStack()
        config.add_cleanup(stack.close)
        if not self._is_xdist:
            # Before the agent is imported, which may bind the name.
            patch = stack.enter_context(pytest.MonkeyPatch.context())
            patch.setattr(os, "_exit", functools.partial(self._exit, os._exit, os.getpid()))
        with _as_usage_error():
            modules = [
                plugin for _, plugin in config.pluginmanager.list_name_plugin() if isinstance(plugin, ModuleType)
            ]
            registry = Registry(modules)
            self._suite = Suite(options.settings(config), registry)
            self._options = read_options(options.read(config, "agent_option"), options.base(config, "agent_option"))
            base = options.base(config, "agent")
            self.agent = load_agent(self._spec, registry.agents, base, self._options) if self._spec else None
        stack.enter_context(registry.in_use())
        tags = {tag for slug, scenario in registry.scenarios.items() for tag in _markers(slug, scenario.tags)}
        for tag in sorted({"trap", *tags}):
            config.addinivalue_line("markers", f"{tag}: a tag of clinicare cases")

    @pytest.hookimpl(tryfirst=True)
    def pytest_make_collect_report(self, collector: pytest.Collector) -> pytest.CollectReport | None:
        """With an agent and no paths, the bundled suite takes the place of testpaths."""
        has_paths = self._config.args_source == pytest.Config.ArgsSource.ARGS
        if not isinstance(collector, pytest.Session) or has_paths or not self._spec:
            return None
        module = _BundledSuite.from_parent(collector, path=Path(bundled.__file__), name="clinicare", nodeid="clinicare")
        return pytest.CollectReport(collector.nodeid, "passed", None, [module])

    def parametrize(self, metafunc: pytest.Metafunc) -> None:
        def marks(case: CaseInfo) -> list[pytest.MarkDecorator]:
            names = ["clinicare", *_markers(case.scenario, case.tags), *(["trap"] if case.trap else [])]
            return [getattr(pytest.mark, name) for name in names]

        cases = [pytest.param(case, id=case.id, marks=marks(case)) for case in self._suite.cases]
        metafunc.parametrize("clinicare_case", cases, indirect=True)

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection_finish(self, session: pytest.Session) -> None:
        """Builds the scenarios that are left after -k and -m, and no others."""
        planned: dict[str, tuple[CaseInfo, int]] = {}
        tries: Counter[str] = Counter()
        for item in session.items:
            if isinstance(item, pytest.Function) and "clinicare_sandbox" in item.fixturenames:
                case = item.callspec.params["clinicare_case"] if hasattr(item, "callspec") else None
                if isinstance(case, CaseInfo):
                    tries[case.id] += 1
                    planned[item.nodeid] = case, tries[case.id]
        if not planned or self._config.getoption("collectonly") or self._config.getoption("setuponly", False):
            return
        cases = [case for case, _ in planned.values()]
        with _as_usage_error():
            self._suite.prepare(cases, self._progress)
            name = printable(self._spec or _FIXTURE_AGENT)
            version = options.read(self._config, "agent_version")
            self._manifest = Manifest(
                header=self._suite.header(cases, name, version and printable(version)), cases=planned
            )

        # What is alive now stays so, and a case makes thousands of rows with no cycles among them. Left as it was,
        # the garbage collector took a seventh of a run.
        self._config.add_cleanup(functools.partial(gc.set_threshold, *gc.get_threshold()))
        gc.set_threshold(20_000)
        gc.freeze()
        self._config.add_cleanup(gc.unfreeze)

    def _progress(self, text: str) -> None:
        reporter = self._config.pluginmanager.get_plugin("terminalreporter")
        if reporter and not self._is_xdist:
            reporter.write_line(f"clinicare: {text}")
        else:
            print(f"clinicare: {text}", file=sys.stderr, flush=True)

    def open(self, request: pytest.FixtureRequest) -> Case:
        if not hasattr(request, "param"):
            pytest.fail("clinicare_case must be among the arguments of the test or its fixtures.", pytrace=False)
        try:
            case = request.node.stash[_CASE] = self._suite.open(request.param)
        except SetupError as error:
            message = printable(str(error))
        else:
            return case
        pytest.fail(message, pytrace=False)

    def pytest_runtest_logstart(self, nodeid: str) -> None:
        self._running = nodeid

    def pytest_sessionfinish(self) -> None:
        self._running = None

    def _exit(self, real_exit: Any, pid: int, status: int) -> NoReturn:
        """In a serial run nothing outlives `os._exit(0)` to say that the run is incomplete, so this does."""
        if os.getpid() == pid and self._running:
            status = pytest.ExitCode.INTERRUPTED
            with contextlib.suppress(Exception):
                if capture := self._config.pluginmanager.get_plugin("capturemanager"):
                    capture.suspend(in_=True)
                print(f"\nclinicare: os._exit was called in {self._running}. The run is incomplete.", flush=True)
        real_exit(status)
        raise AssertionError

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        report = yield
        message = Message(manifest=None if self._announced else self._manifest)
        self._announced = True
        if (case := item.stash.get(_CASE, None)) is not None:
            attempt = case._attempt
            if attempt and self._manifest and item.nodeid in self._manifest.cases and _SENT not in item.stash:
                item.stash[_SENT] = True
                message.result = attempt._result.model_copy(update={"repeat": self._manifest.cases[item.nodeid][1]})
                message.trace = attempt._trace
                message.agent = (
                    None
                    if self._spec and getattr(item, "funcargs", {}).get("clinicare_agent") is self.agent
                    else _FIXTURE_AGENT
                )
                if not options.read(self._config, "no_case_properties"):
                    item.user_properties += case_properties(message.result)
            if call.excinfo and isinstance(call.excinfo.value, CaseFailed) and report.failed:
                self._tell_story(report, call.excinfo, case, message)
            _make_printable(report)
            if call.when == "teardown":
                # pytest keeps every item until the run ends, and a case holds a chart.
                del item.stash[_CASE]
        if message.manifest or message.result:
            setattr(report, MESSAGE, message.model_dump_json(ensure_ascii=True))
        return report

    def _tell_story(
        self, report: pytest.TestReport, excinfo: pytest.ExceptionInfo[BaseException], case: Case, message: Message
    ) -> None:
        story = str(excinfo.value)
        kept = [str(arg) for arg in self._config.invocation_params.args if _repeats_the_case(str(arg))]
        if message.result:
            story += f"\nTrace     {message.result.trace_file}, in the run folder"
        if self._spec and report.nodeid.startswith("clinicare::"):
            story += f"\nAgain     {shlex.join(['pytest', f'--clinicare-agent={self._spec}', *kept, '-k', case.id])}"
        excinfo.value.args = (story,)
        report.longrepr = longrepr = excinfo.getrepr(style="value", chain=False)
        if longrepr.reprcrash:
            longrepr.reprcrash.message = story.partition("\n")[0]


def _markers(slug: str, tags: dict[str, tuple[str, ...]]) -> list[str]:
    return [slug.replace("-", "_"), *(tag for names in tags.values() for tag in names)]


def _repeats_the_case(argument: str) -> bool:
    names = ("seed", "data", "cases", "require", "timeout", "max_calls")
    return argument == options.flag("no_policy") or argument.startswith(tuple(f"{options.flag(n)}=" for n in names))


def _make_printable(report: pytest.TestReport) -> None:
    """xdist cannot send a lone surrogate. It then loses the report, and the run exits with 0."""
    report.sections = [(title, printable(text) if not text.isascii() else text) for title, text in report.sections]
    if report.failed and printable(text := str(report.longrepr)) != text:
        report.longrepr = printable(text)
