"""The side that collects and runs cases: each xdist worker, or the one process of a serial run."""

from __future__ import annotations

import contextlib
import dataclasses
import functools
import gc
import os
import sys
from collections.abc import Generator
from pathlib import Path
from types import ModuleType
from typing import Any, NoReturn

import pytest

from .._errors import SetupError
from .._text import printable
from ..engine.agents import load_agent
from ..engine.attempt import Case
from ..engine.registry import Registry
from ..engine.restricted import check_endpoint
from ..engine.suite import Suite
from ..reports.junit import case_properties
from ..runs.budget import Budget
from ..runs.results import Result
from ..runs.sameness import differences
from ..runs.summary import Shard
from ..tracks.base import CaseInfo, marker_names
from . import MESSAGE, brake, failures, options, orders, selection
from . import suite as bundled
from .assertions import CaseFailed, CaseRefused
from .confinement import confine
from .discretion import Discretion
from .messages import Manifest, Message

_CASE: pytest.StashKey[Case] = pytest.StashKey()
_FIXTURE_AGENT = "clinicare_agent fixture"
_SENT: pytest.StashKey[bool] = pytest.StashKey()


class _BundledSuite(pytest.Module):
    def _getobj(self) -> ModuleType:
        return bundled


class Worker:
    def __init__(self, config: pytest.Config) -> None:
        self._config = config
        self._spec: str | None = options.read(config, "agent")
        self._manifest: Manifest | None = None
        self._whole: selection.Plan | None = None
        self._finished: dict[str, Result] = {}
        self._discretion: Discretion | None = None
        self._announced = False
        self._is_xdist = hasattr(config, "workerinput")
        self._running: str | None = None
        stack = contextlib.ExitStack()
        config.add_cleanup(stack.close)
        if not self._is_xdist:
            # Before the agent is imported, which may bind the name.
            patch = stack.enter_context(pytest.MonkeyPatch.context())
            patch.setattr(os, "_exit", functools.partial(self._exit, os._exit, os.getpid()))
        with options.as_usage_error():
            modules = [
                plugin for _, plugin in config.pluginmanager.list_name_plugin() if isinstance(plugin, ModuleType)
            ]
            registry = Registry(modules)
            self._orders = given = orders.of(config)
            self._suite = Suite(dataclasses.replace(options.settings(config), salt=given.salt), registry)
            base = options.base(config, "agent")
            self.agent = load_agent(self._spec, registry.agents, base, given.agent_options) if self._spec else None
            self._confinement = confine(config, self.agent, self._suite, given.path)
            if given.budget and not self._suite.settings.prices and getattr(self.agent, "needs_prices", False):
                raise SetupError("--clinicare-budget needs prices, as in --clinicare-price=input=3,output=15")
            if self._suite.restricted:
                self._check_endpoint(self.agent)
                if config.getoption("usepdb", False) or config.getoption("trace", False):
                    raise SetupError("On restricted data nothing that a test prints is shown, so pdb cannot be used.")
                self._discretion = Discretion(config)
                config.pluginmanager.register(self._discretion)
        stack.enter_context(registry.in_use())
        for tag in sorted({"trap", *self._suite.source.markers}):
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
            names = ["clinicare", *marker_names(case.scenario, case.tags), *(["trap"] if case.trap else [])]
            return [getattr(pytest.mark, name) for name in names]

        repeats = self._suite.settings.repeats if "clinicare_sandbox" in metafunc.fixturenames else 1
        suffixes = [f"-r{number}" for number in range(1, repeats + 1)] if repeats > 1 else [""]
        cases = [
            pytest.param(case, id=case.id + end, marks=marks(case)) for case in self._suite.cases for end in suffixes
        ]
        metafunc.parametrize("clinicare_case", cases, indirect=True)

    @pytest.hookimpl(trylast=True)
    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        if self._orders.shard and (whole := selection.plan(items)):
            self._whole = whole
            with options.as_usage_error():
                selection.keep_shard(self._config, items, whole, *self._orders.shard)

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection_finish(self, session: pytest.Session) -> None:
        """Builds the scenarios that are left after -k and -m, and no others."""
        planned = selection.plan(session.items)
        if not planned or self._config.getoption("collectonly") or self._config.getoption("setuponly", False):
            return
        with options.as_usage_error():
            self._manifest = self._prepare(planned)
            self._resume(self._manifest)
        brake.listen(session)

        # What is alive now stays so, and a case makes thousands of rows with no cycles among them. Left as it was,
        # the garbage collector took a seventh of a run.
        self._config.add_cleanup(functools.partial(gc.set_threshold, *gc.get_threshold()))
        gc.set_threshold(20_000)
        gc.freeze()
        self._config.add_cleanup(gc.unfreeze)

    def _prepare(self, planned: selection.Plan) -> Manifest:
        """A shard's header describes the whole run, so that a merge can tell that the shards belong together."""
        suite, given, whole = self._suite, self._orders, self._whole or planned
        suite.prepare([case for case, _ in whole.values()], self._progress)
        whole = {nodeid: (suite.identify(case), repeat) for nodeid, (case, repeat) in whole.items()}
        cases, criteria = [case for case, _ in whole.values()], given.criteria
        version = options.read(self._config, "agent_version")
        header = suite.header(cases, self._spec or _FIXTURE_AGENT, version, given.agent_options)
        header = header.model_copy(update={"confinement": self._confinement})
        criteria.check(header, cases)
        if given.shard:
            shard = Shard(
                index=given.shard[0],
                of=given.shard[1],
                own=len(planned),
                total=len(whole),
                gates=list(map(str, criteria.gates)),
                needs_baseline=criteria.baseline is not None,
                detect=criteria.detect,
                max_ungraded=criteria.max_ungraded,
            )
            header = header.model_copy(update={"shard": shard})
        return Manifest(header=header, cases={nodeid: whole[nodeid] for nodeid in planned})

    def _resume(self, manifest: Manifest) -> None:
        if (earlier := self._orders.earlier) is None:
            return
        places = {(case.id, repeat): nodeid for nodeid, (case, repeat) in manifest.cases.items()}
        changed = differences(earlier.header, manifest.header)
        if changed or any((result.case, result.repeat) not in places for result in earlier.finished):
            raise SetupError(
                f"Cannot resume {self._orders.path}, since these have changed: {', '.join(changed) or 'the tests'}."
                " Run it as it was begun, or start a new run."
            )
        self._finished = {places[result.case, result.repeat]: result for result in earlier.finished}
        if len(self._finished) < len(places) and (why := Budget(self._orders.budget, earlier.usage).reason_to_stop):
            raise SetupError(why)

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
            case._earlier = self._finished.get(request.node.nodeid)
            case._output = self._discretion.output if self._discretion else str
            if self._suite.restricted:
                case._admit = self._admit
            return case
        raise CaseRefused(message, pytrace=False)

    def _check_endpoint(self, agent: object) -> None:
        check_endpoint(agent, options.read(self._config, "allow_host"), options.flag("allow_host"))

    def _admit(self, agent: object) -> None:
        """An agent that a fixture or a test builds is first seen when it is run."""
        try:
            self._check_endpoint(agent)
        except SetupError as error:
            raise CaseRefused(str(error), pytrace=False) from None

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
            if case._attempt and self._manifest and item.nodeid in self._manifest.cases:
                result = case._attempt._result.model_copy(update={"repeat": self._manifest.cases[item.nodeid][1]})
                if _SENT not in item.stash:
                    self._send(item, case, result, message)
                if call.excinfo and isinstance(call.excinfo.value, CaseFailed) and report.failed:
                    failures.tell_story(self._config, report, call.excinfo, result)
                    message.missed = result.status != "infra_error"
            failures.make_safe(report)
            if message.missed and self._orders.xfail:
                failures.expect(report)
            if call.when == "teardown":
                # pytest keeps every item until the run ends, and a case holds a chart.
                del item.stash[_CASE]
        if message.manifest or message.result or message.missed:
            setattr(report, MESSAGE, message.model_dump_json(ensure_ascii=True))
        return report

    def _send(self, item: pytest.Item, case: Case, result: Result, message: Message) -> None:
        assert case._attempt
        item.stash[_SENT] = True
        # A plugin that reruns failed tests would pay for a second try, and pass on one that the run does not hold.
        self._finished[item.nodeid] = result
        message.result, message.trace, message.fatal = result, case._attempt._trace, case._fatal
        if case._fatal:
            item.session.shouldstop = f"clinicare: {case._fatal}"
        if not self._spec or getattr(item, "funcargs", {}).get("clinicare_agent") is not self.agent:
            message.agent = _FIXTURE_AGENT
        if not options.read(self._config, "no_case_properties"):
            item.user_properties += case_properties(result)
