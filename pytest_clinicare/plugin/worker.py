"""Collects and runs the cases in one process: an xdist worker, or the only process of a serial run."""

from __future__ import annotations

import contextlib
import dataclasses
import functools
import gc
import sys
from collections.abc import Generator, Sequence
from pathlib import Path
from types import ModuleType

import pytest

from .._errors import SetupError
from .._text import printable
from ..engine.agent_files import AgentFiles
from ..engine.agent_loader import load_agent
from ..engine.case_run import AgentOutput, CaseRun, EarlierAttempt
from ..engine.suite import Suite
from ..mcp.launch import read_command
from ..privacy.endpoints import check_endpoint
from ..runs.reader import parse_trace
from ..runs.results import Result
from ..tracks.declarations import CaseInfo, marker_names
from . import attempt_items, bundled_suite, options, restricted_output, resume, run_config
from .assertions import CaseRefused
from .concurrency import ConcurrentTests, refuse_unsuitable
from .confinement import confine
from .exit_guard import ExitGuard, exit_despite_blocked_threads
from .manifest import make_manifest
from .messages import FIXTURE_AGENT
from .result_sender import CASE_RUN, ResultSender
from .session_state import opened_files, registry
from .worker_channel import Answerer, ControllerLink


class _BundledSuite(pytest.Module):
    def _getobj(self) -> ModuleType:
        return bundled_suite


class Worker:
    def __init__(self, config: pytest.Config, answer_here: Answerer) -> None:
        """Load the suite and the agent, or refuse them. `answer_here` reaches the controller of a serial run."""
        self._config, self._answer_here = config, answer_here
        self._spec: str | None = options.read(config, "agent")
        self._whole: attempt_items.PlannedAttempts | None = None
        self._restricted: restricted_output.RestrictedOutput | None = None
        self._sender: ResultSender | None = None
        self._concurrent: ConcurrentTests | None = None
        self._is_xdist = hasattr(config, "workerinput")
        stack = contextlib.ExitStack()
        config.add_cleanup(functools.partial(exit_despite_blocked_threads, config))
        config.add_cleanup(stack.close)
        if not self._is_xdist:
            # Before the agent is imported, which may bind `os._exit` to a name of its own.
            config.pluginmanager.register(ExitGuard(config))
        with options.as_usage_error():
            plugins = stack.enter_context(registry(config).in_use())
            self._run = run = run_config.of(config)
            self._suite = Suite(dataclasses.replace(options.settings(config), salt=run.salt), plugins)
            stack.callback(self._suite.close)
            base = options.base(config, "agent")
            self._files = AgentFiles(base, config.rootpath, opened_files(config), restricted=self._suite.restricted)
            if self._suite.restricted:
                self._restricted = restricted_output.of(config)
                self._restricted.enabled = True
            with self._restricted.output.own_logging() if self._restricted else contextlib.nullcontext():
                self.agent = load_agent(self._spec, plugins.agents, base, run.agent_options) if self._spec else None
            self._files.add_agent(self.agent)
            if self._spec and self._spec.startswith("cmd:"):
                self._files.add_command(read_command(self._spec.removeprefix("cmd:"), base))
            self._confinement = confine(config, self.agent, self._suite, run.path)
            self._refuse_conflicts()
        for tag in sorted({"trap", *(tag for tags in self._suite.track.scenario_tags().values() for tag in tags)}):
            config.addinivalue_line("markers", f"{tag}: a tag of clinicare cases")

    def _refuse_conflicts(self) -> None:
        config = self._config
        is_debugging = config.getoption("usepdb", False) or config.getoption("trace", False)
        if self._run.budget and not self._suite.settings.prices and getattr(self.agent, "needs_prices", False):
            raise SetupError("--clinicare-budget needs prices, as in --clinicare-price=input=3,output=15")
        if self._run.concurrency > 1 and is_debugging:
            raise SetupError("pdb needs one case at a time. Leave out --clinicare-concurrency.")
        if not self._restricted:
            return
        self._check_endpoint(self.agent)
        if is_debugging:
            raise SetupError("On restricted data nothing that a test prints is shown, so pdb cannot be used.")
        if config.getoption("debug", None):
            raise SetupError("On restricted data --debug cannot be used, since its log holds fixtures' values.")
        if self._run.concurrency > 1 and not self._restricted.prepared:
            raise SetupError("On restricted data, --clinicare-concurrency needs pytest's capture plugin.")

    @pytest.hookimpl(tryfirst=True)
    def pytest_make_collect_report(self, collector: pytest.Collector) -> pytest.CollectReport | None:
        """With an agent and no paths, collect the bundled suite in place of testpaths."""
        has_paths = self._config.args_source == pytest.Config.ArgsSource.ARGS
        if not isinstance(collector, pytest.Session) or has_paths or not self._spec:
            return None
        path = Path(bundled_suite.__file__)
        module = _BundledSuite.from_parent(collector, path=path, name="clinicare", nodeid="clinicare")
        return pytest.CollectReport(collector.nodeid, "passed", None, [module])

    def parametrize(self, metafunc: pytest.Metafunc) -> None:
        @functools.cache
        def mark(name: str) -> pytest.MarkDecorator:
            found: pytest.MarkDecorator = getattr(pytest.mark, name)
            return found

        def marks(case: CaseInfo) -> list[pytest.MarkDecorator]:
            return list(map(mark, ["clinicare", *marker_names(case.scenario, case.tags), *["trap"] * bool(case.trap)]))

        repeats = self._suite.settings.repeats if "clinicare_sandbox" in metafunc.fixturenames else 1
        suffixes = [f"-r{number}" for number in range(1, repeats + 1)] if repeats > 1 else [""]
        cases = [
            pytest.param(case, id=case.id + end, marks=marks(case)) for case in self._suite.cases for end in suffixes
        ]
        metafunc.parametrize("clinicare_case", cases, indirect=True)

    @pytest.hookimpl(trylast=True)
    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        if self._run.shard and (whole := attempt_items.plan(items)):
            self._whole = whole
            with options.as_usage_error():
                attempt_items.keep_shard(self._config, items, whole, *self._run.shard)

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection_finish(self, session: pytest.Session) -> None:
        """Build the cases that are left after -k and -m, and refuse a run that could not be gated or resumed."""
        config, run, suite, planned = self._config, self._run, self._suite, attempt_items.plan(session.items)
        if not planned or config.getoption("collectonly") or config.getoption("setuponly", False):
            return
        self._link = ControllerLink(session, self._answer_here)
        with options.as_usage_error():
            has_own_tests = any(not nodeid.startswith("clinicare::") for nodeid in planned)
            may_be_recorded = has_own_tests or bool(registry(config).functions("clinicare_grade"))
            run.criteria.check_metrics(suite.metrics, may_be_recorded=may_be_recorded)
            if run.concurrency > 1:
                refuse_unsuitable(item for item in session.items if item.nodeid in planned)
            suite.prepare([case for case, _ in (self._whole or planned).values()], self._progress)
            manifest = make_manifest(
                config, suite, planned, self._whole, self._spec or FIXTURE_AGENT, self._confinement
            )
            test_files = {item.path for item in session.items} if self._spec else set()
            self._sender = sender = ResultSender(config, manifest, self._link, self._files, test_files, self.agent)
            if run.earlier:
                sender.finished = resume.reusable(run, manifest, self._files, sender.unsent_files)
        config.pluginmanager.register(sender)
        if run.concurrency > 1:
            # A worker that replaces a dead one is given tests whose results had been sent ahead of their turn.
            saved = self._link.ask("results", None) or {}
            sender.finished |= {nodeid: Result.model_validate_json(line) for nodeid, line in saved.items()}
            self._concurrent = ConcurrentTests(config, self, run, restricted=suite.restricted)
            config.pluginmanager.register(self._concurrent)
            import pyarrow as pa

            # Arrow's own allocator keeps freed memory for each thread, which came to 1.5 GB with 64 cases in flight.
            config.add_cleanup(functools.partial(pa.set_memory_pool, pa.default_memory_pool()))
            pa.set_memory_pool(pa.system_memory_pool())

        # What is alive now stays so, and a case makes thousands of rows with no cycles among them. Left as it was,
        # the garbage collector took a seventh of a run.
        config.add_cleanup(functools.partial(gc.set_threshold, *gc.get_threshold()))
        gc.set_threshold(20_000)
        gc.freeze()
        config.add_cleanup(gc.unfreeze)

    @pytest.hookimpl(trylast=True)
    def pytest_runtest_teardown(self, nextitem: pytest.Item | None) -> None:
        """Close the track's worker resource with the last test, so that an error in doing so fails the run."""
        if nextitem is None:
            self._suite.close()

    def _progress(self, text: str) -> None:
        reporter = self._config.pluginmanager.get_plugin("terminalreporter")
        if reporter and not self._is_xdist:
            reporter.write_line(f"clinicare: {text}")
        else:
            print(f"clinicare: {text}", file=sys.stderr, flush=True)

    @contextlib.contextmanager
    def case_run(self, request: pytest.FixtureRequest) -> Generator[CaseRun, None, None]:
        """Open the case of the fixture `clinicare_case`, and close it after the test."""
        if not hasattr(request, "param"):
            pytest.fail("clinicare_case must be among the arguments of the test or its fixtures.", pytrace=False)
        item = request.node
        run = item.stash[CASE_RUN] = self._concurrent.case_run_for(item) if self._concurrent else self.open_case(item)
        try:
            yield run
        finally:
            run.close()
            if self._sender is None:
                del item.stash[CASE_RUN]

    def open_case(self, item: pytest.Function, output: AgentOutput | None = None) -> CaseRun:
        """Open a test's case. On restricted data, `output` takes the place of the whole process's output."""
        info, earlier = item.callspec.params["clinicare_case"], self._sender and self._sender.finished.get(item.nodeid)
        assert isinstance(info, CaseInfo)
        if self._restricted:
            self._restricted.case_opened = True
        try:
            return CaseRun(
                self._suite,
                info,
                earlier=EarlierAttempt(earlier, functools.partial(self._stored_trace, earlier)) if earlier else None,
                check_agent=self._admit if self._restricted else None,
                output=(output or self._restricted.output) if self._restricted else None,
            )
        except SetupError as error:
            message = printable(str(error))
        if self._suite.worker_error:
            item.session.shouldstop = "clinicare: the track's worker did not start"
        raise CaseRefused(message, pytrace=False)

    def _stored_trace(self, result: Result) -> dict[str, object] | None:
        text = self._link.ask("trace", result.trace_file)
        return None if text is None else parse_trace(text, result.trace_file)

    def upcoming_tests(self) -> Sequence[pytest.Item]:
        return self._link.tests

    def needs_agent(self, item: pytest.Item) -> bool:
        return self._sender is not None and self._sender.awaits(item)

    def deliver(self, item: pytest.Item, run: CaseRun, agent: object, *, failed: bool) -> int | None:
        assert self._sender
        return self._sender.send_now(item, run, agent, failed=failed)

    def _check_endpoint(self, agent: object) -> None:
        check_endpoint(agent, options.read(self._config, "allow_host"), options.flag("allow_host"))

    def _admit(self, agent: object) -> None:
        """Check the endpoint of an agent that a fixture or a test built, which is first seen when it is run."""
        try:
            self._check_endpoint(agent)
        except SetupError as error:
            raise CaseRefused(str(error), pytrace=False) from None
