"""The side that collects and runs cases: each xdist worker, or the one process of a serial run."""

from __future__ import annotations

import contextlib
import dataclasses
import functools
import gc
import sys
from collections.abc import Generator
from pathlib import Path
from types import ModuleType

import pytest

from .._errors import SetupError
from .._text import printable
from ..engine.agent_files import AgentFiles, Hashes
from ..engine.agents import load_agent
from ..engine.attempt import Case
from ..engine.mcp.launch import read_command
from ..engine.registry import Registry
from ..engine.restricted import check_endpoint
from ..engine.suite import Suite
from ..reports.junit import case_properties
from ..runs.results import Result
from ..runs.summary import Selection, Shard
from ..tracks.base import CaseInfo, marker_names
from . import MESSAGE, brake, failures, opened_files, options, orders, restricted_output, resume, selection
from . import suite as bundled
from .assertions import CaseFailed, CaseRefused
from .confinement import confine
from .exit_guard import ExitGuard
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
        self._restricted: restricted_output.RestrictedOutput | None = None
        self._announced = False
        self._is_xdist = hasattr(config, "workerinput")
        self._unsent_files: Hashes = {}
        self._test_files: set[Path] = set()
        stack = contextlib.ExitStack()
        config.add_cleanup(stack.close)
        if not self._is_xdist:
            # Before the agent is imported, which may bind `os._exit` to a name of its own.
            config.pluginmanager.register(ExitGuard(config))
        with options.as_usage_error():
            modules = [
                plugin for _, plugin in config.pluginmanager.list_name_plugin() if isinstance(plugin, ModuleType)
            ]
            registry = Registry(modules)
            self._orders = given = orders.of(config)
            self._suite = Suite(dataclasses.replace(options.settings(config), salt=given.salt), registry)
            base = options.base(config, "agent")
            self._files = AgentFiles(base, config.rootpath, opened_files(config), restricted=self._suite.restricted)
            if self._suite.restricted:
                self._restricted = restricted_output.of(config)
                self._restricted.enabled = True
            with self._restricted.output.own_logging() if self._restricted else contextlib.nullcontext():
                self.agent = load_agent(self._spec, registry.agents, base, given.agent_options) if self._spec else None
            self._files.add_agent(self.agent)
            if self._spec and self._spec.startswith("cmd:"):
                self._files.add_command(read_command(self._spec.removeprefix("cmd:"), base))
            self._confinement = confine(config, self.agent, self._suite, given.path)
            if given.budget and not self._suite.settings.prices and getattr(self.agent, "needs_prices", False):
                raise SetupError("--clinicare-budget needs prices, as in --clinicare-price=input=3,output=15")
            if self._suite.restricted:
                self._check_endpoint(self.agent)
                if config.getoption("usepdb", False) or config.getoption("trace", False):
                    raise SetupError("On restricted data nothing that a test prints is shown, so pdb cannot be used.")
                if config.getoption("debug", None):
                    raise SetupError("On restricted data --debug cannot be used, since its log holds fixtures' values.")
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
            self._test_files = {item.path for item in session.items} if self._spec else set()
            self._unsent_files = self._files.new(self._test_files)
            if self._orders.earlier:
                self._finished = resume.reusable(self._orders, self._manifest, self._files, self._unsent_files)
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
        header = header.model_copy(update={"confinement": self._confinement, "selection": self._selection()})
        criteria.check(header, cases)
        if given.shard:
            shard = Shard(
                index=given.shard[0],
                of=given.shard[1],
                own=len(planned),
                total=len(whole),
                gates=[str(gate) for gate, from_ini in criteria.gates if not from_ini],
                ini_gates=[str(gate) for gate, from_ini in criteria.gates if from_ini],
                baselines=len(criteria.baselines),
                has_ini_baseline=any(from_ini for _, from_ini in criteria.baselines),
                detect=criteria.detect,
                max_ungraded=criteria.max_ungraded,
            )
            header = header.model_copy(update={"shard": shard})
        return Manifest(header=header, cases={nodeid: whole[nodeid] for nodeid in planned})

    def _selection(self) -> Selection:
        by_outcome = any(self._config.getoption(name, False) for name in ("lf", "stepwise"))
        return Selection(suite_cases=self._suite.source.size, asked_cases=len(self._suite.cases), by_outcome=by_outcome)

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
            if self._restricted:
                self._restricted.case_opened = True
                case._private_output, case._admit = self._restricted.output, self._admit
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
            # The tests and their conftest.py build the agent, so they are among its files.
            message.agent, self._test_files = _FIXTURE_AGENT, set()
        message.agent_files, self._unsent_files = self._unsent_files | self._files.new(self._test_files), {}
        if not options.read(self._config, "no_case_properties"):
            item.user_properties += case_properties(result)
