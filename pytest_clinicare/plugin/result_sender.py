"""Sends each case's result from a worker to the controller: on the test's report, or at once through the channel."""

from __future__ import annotations

from collections.abc import Generator
from pathlib import Path

import pytest

from ..engine.agent_files import AgentFiles
from ..engine.case_run import CaseRun
from ..reports.junit import case_properties
from ..runs.results import Result
from . import failure_reports, options, run_config
from .assertions import CaseFailed
from .messages import FIXTURE_AGENT, Manifest, Message
from .session_state import MESSAGE
from .worker_channel import ControllerLink

CASE_RUN: pytest.StashKey[CaseRun] = pytest.StashKey()
"""The open case of a test, from its setup to its teardown."""


class ResultSender:
    def __init__(
        self,
        config: pytest.Config,
        manifest: Manifest,
        link: ControllerLink,
        files: AgentFiles,
        test_files: set[Path],
        named_agent: object,
    ) -> None:
        """Start with nothing sent. `named_agent` is the one that --clinicare-agent gave, or None."""
        self._config, self._manifest, self._link = config, manifest, link
        self._files, self._test_files, self._named_agent = files, test_files, named_agent
        self.unsent_files = files.new(test_files)
        self.finished: dict[str, Result] = {}
        """The results by node id. A plugin that reruns a failed test must get the first attempt again."""
        self._announced = False
        self._sent_attachments: set[str] = set()
        self._has_properties = not options.read(config, "no_case_properties")

    def awaits(self, item: pytest.Item) -> bool:
        """Return whether the test is an attempt at a case that has no result yet."""
        return item.nodeid in self._manifest.cases and item.nodeid not in self.finished

    def send_now(self, item: pytest.Item, run: CaseRun, agent: object, *, failed: bool) -> int | None:
        """Send the case's result, if it has one. Return how many cases the budget now lets this process run at once."""
        message = Message(failed=failed)
        if not self._add_result(message, item, run, agent):
            return None
        allowed: int | None = self._link.ask("result", [item.nodeid, message.dump()])
        return allowed

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        report = yield
        message = Message(manifest=None if self._announced else self._manifest)
        self._announced = True
        if (run := item.stash.get(CASE_RUN, None)) is not None:
            agent = getattr(item, "funcargs", None) and item.funcargs.get("clinicare_agent")  # type: ignore[attr-defined]
            result = self._add_result(message, item, run, agent)
            if result and call.excinfo and isinstance(call.excinfo.value, CaseFailed) and report.failed:
                failure_reports.explain(self._config, report, call.excinfo, result)
                message.missed = result.status != "infra_error"
            failure_reports.make_safe(report)
            if message.missed and run_config.of(self._config).xfail:
                failure_reports.mark_as_expected(report)
            if call.when == "teardown":
                report.user_properties += case_properties(result) if result and self._has_properties else ()
                # pytest keeps every item until the run ends, and a case holds a chart.
                del item.stash[CASE_RUN]
        if message.manifest or message.result or message.missed:
            setattr(report, MESSAGE, message.dump())
        return report

    def _add_result(self, message: Message, item: pytest.Item, run: CaseRun, agent: object) -> Result | None:
        """Return the case's result, and put it in the message if the controller lacks it or one of its scores."""
        if run.attempt is None or item.nodeid not in self._manifest.cases:
            return None
        result = run.attempt.result().model_copy(update={"repeat": self._manifest.cases[item.nodeid][1]})
        sent, self.finished[item.nodeid] = self.finished.get(item.nodeid), result
        if sent is None or sent.scores != result.scores:
            message.result = result
        if sent is not None:
            return result
        message.trace, message.fatal, run.trace = run.trace, run.fatal, None
        files = run.recorder.attachments.files
        message.attachments = {name: files[name] for name in files.keys() - self._sent_attachments}
        self._sent_attachments.update(files)
        files.clear()
        if run.fatal:
            item.session.shouldstop = f"clinicare: {run.fatal}"
        if self._named_agent is None or agent is not self._named_agent:
            # The tests and their conftest.py build the agent, so they are among its files.
            message.agent, self._test_files = FIXTURE_AGENT, set()
        message.agent_files, self.unsent_files = self.unsent_files | self._files.new(self._test_files), {}
        return result
