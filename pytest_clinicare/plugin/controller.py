"""The side that counts: writes the run folder, the scorecard and JUnit's figures, and settles the exit code."""

from __future__ import annotations

import shlex
from collections import Counter
from collections.abc import Generator, Iterator

import pytest

from .._text import clip, one_line
from ..reports.decision import Line, changed_cases, decision_lines
from ..reports.terminal import scorecard, time_taken
from ..runs import decision
from ..runs.budget import Budget
from ..runs.summary import Summary
from . import MESSAGE, brake, junit, options, orders
from .fold_failures import FoldedFailures
from .ledger import Ledger
from .messages import Message


class Controller:
    def __init__(self, config: pytest.Config) -> None:
        self._config = config
        self._orders = orders.of(config)
        earlier = self._orders.earlier
        self._budget = Budget(self._orders.budget, earlier.usage if earlier else None)
        self._ledger: Ledger | None = None
        self._failed_cases = 0
        """Failed reports that the results account for."""
        self._stopped: str | None = None
        self._summary: Summary | None = None
        self._missed: set[str] = set()
        self._folded: FoldedFailures | None = None
        junit.write_placeholder(config)

    @property
    def has_results(self) -> bool:
        return bool(self._ledger and self._ledger.results)

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        # Taken off the report, which pytest keeps until the run ends.
        text = vars(report).pop(MESSAGE, None)
        message = Message.model_validate_json(text) if text else Message()
        if message.manifest and not self._ledger:
            self._ledger = Ledger(message.manifest, self._orders)
        ledger = self._ledger
        lost = message.result.status == "infra_error" if message.result else ledger and ledger.awaits(report.nodeid)
        self._failed_cases += report.failed and bool(message.missed or lost)
        if message.missed:
            self._missed.add(report.nodeid)
        if ledger and message.agent_files:
            ledger.add_agent_files(message.agent_files)
        result = message.result or (ledger.results.get(report.nodeid) if ledger else None)
        if ledger and report.failed and not message.missed and result and result.status != "infra_error":
            ledger.add_failed_test(report.nodeid)
        if not ledger or not ledger.awaits(report.nodeid):
            return
        if message.agent:
            ledger.header = ledger.header.model_copy(update={"agent": message.agent})
        if message.result:
            ledger.add(report.nodeid, message.result, message.trace)
            self._budget.add(message.result)
        elif not report.passed:
            ledger.lose(report.nodeid, _why_not_attempted(report))
        elif report.when == "call":
            ledger.not_attempts.add(report.nodeid)
        # To go on without a disk would be to pay for results that cannot be kept.
        unwritable = f"Cannot write to {self._orders.path}." if ledger.write_error else None
        why = message.fatal or unwritable or self._budget.reason_to_stop
        if why and not self._stopped and any(map(ledger.awaits, ledger.manifest.cases)):
            self._stopped = why
            brake.pull(self._config, f"clinicare: {why}")

    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        ledger = self._ledger
        assert ledger
        broken = any(result.status == "infra_error" for result in ledger.results.values())
        maxfail = self._config.getoption("maxfail")
        cut_short = bool(maxfail) and session.testsfailed >= maxfail and not broken
        for nodeid in filter(ledger.awaits, ledger.manifest.cases):
            ledger.lose(nodeid, "The run ended before this case reported.")
        if not ledger.results:
            return
        # An interrupt after the last case loses nothing, and still must not leave a passing run behind.
        stopped = session.exitstatus not in (0, 1) and not cut_short
        others = max(0, max(session.testsfailed, session.exitstatus == 1) - self._failed_cases)
        others += len(ledger.earlier_failures)
        summary = self._decide(ledger, others, finished=not (stopped or cut_short))
        ledger.close(summary)
        self._summary = summary = self._decide(ledger, others, finished=False) if ledger.write_error else summary
        junit.add_to_file(self._config, summary)
        if reporter := self._config.pluginmanager.get_plugin("terminalreporter"):
            self._folded = FoldedFailures(reporter, self._kind_of)
            self._config.pluginmanager.register(self._folded)
        code = decision.exit_code(summary, missed=session.exitstatus == pytest.ExitCode.TESTS_FAILED)
        # A run that -x cut short has failed, and would fail again. Any other incomplete run is worth another try.
        if cut_short and not ledger.write_error:
            code = decision.FAILED
        if session.exitstatus in (0, 1, 2):
            session.exitstatus = pytest.ExitCode(code)

    def _decide(self, ledger: Ledger, other_failures: int, *, finished: bool) -> Summary:
        summary = ledger.summarise(finished=finished).model_copy(update={"other_failures": other_failures})
        return summary if summary.shard else self._orders.criteria.decide(summary, list(ledger.results.values()))

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> Generator[None, object, object]:
        """Let pytest and other plugins print first, so that the output ends with the scorecard and the decision."""
        if self._summary is None or self._folded is None:
            return (yield)
        self._folded.show_few()
        try:
            return (yield)
        finally:
            self._folded.show_all()
            terminalreporter.write_sep("=", "clinicare")
            terminalreporter.write_line(scorecard(self._summary) + "\n")
            for text in [*changed_cases(self._summary), *self._next_steps(self._summary, self._folded.hidden), ""]:
                terminalreporter.write_line(text)
            for text, state in [*self._problems(self._summary), *decision_lines(self._summary)]:
                terminalreporter.write_line(
                    text, green=state == "pass", red=state == "fail", yellow=state == "undecided"
                )

    def _kind_of(self, report: object) -> str | None:
        assert self._ledger
        if not isinstance(report, pytest.TestReport) or report.nodeid not in self._ledger.manifest.cases:
            return None
        return "missed" if report.when == "call" and report.nodeid in self._missed else "other"

    def _next_steps(self, summary: Summary, hidden: int) -> Iterator[str]:
        ledger = self._ledger
        assert ledger
        if flags := options.replaced(self._config):
            yield f"These took the place of the values in the ini file or PYTEST_ADDOPTS: {', '.join(flags)}"
        if self._orders.earlier:
            yield f"Resumed: reused {ledger.reused} of {summary.attempts} results from the earlier run."
        if failed := ledger.earlier_failures:
            yield f"{len(failed)} tests failed before the resume, and still count, such as {min(failed)}"
        if hidden:
            yield f"{hidden} more failures are not shown. -v shows each in full, and -rf a line for each."
        if ledger.write_error:
            return
        here, path = self._config.invocation_params.dir, self._orders.path
        shown = str(path.relative_to(here) if path.is_relative_to(here) else path)
        yield f"Saved in {shown}"
        yield time_taken(summary)
        if missed := sorted(r.case for r in ledger.results.values() if not r.passes("defect-free")):
            yield f"To see any one case: clinicare show {shlex.quote(shown)} {missed[-1]}"
            yield f"To see them all: clinicare report {shlex.quote(shown)} --html report.html"
        if not summary.complete:
            yield f"To run the rest, add: --clinicare-resume {shlex.quote(f'--clinicare-run={shown}')}"

    def _problems(self, summary: Summary) -> Iterator[Line]:
        assert self._ledger
        lost = [result for result in self._ledger.results.values() if result.status == "infra_error"]
        if lost:
            yield f"INCOMPLETE: {summary.of_attempts(len(lost))} were not tested.", "fail"
            for reason, count in Counter(str(r.error).partition("\n")[0] for r in lost).most_common(3):
                yield f"  {count} x {clip(one_line(reason), 300)}", None
        if self._stopped and not summary.complete:
            yield f"STOPPED: {self._stopped}", "fail"
        if error := self._ledger.write_error:
            yield f"INCOMPLETE: the run was not saved: {error}", "fail"


def _why_not_attempted(report: pytest.TestReport) -> str:
    if report.when not in ("setup", "call", "teardown"):
        return "The worker died while running this case."
    if isinstance(report.longrepr, tuple):
        return report.longrepr[2]
    crash = getattr(report.longrepr, "reprcrash", None)
    return str(crash.message if crash else report.longrepr).removeprefix("Failed: ")
