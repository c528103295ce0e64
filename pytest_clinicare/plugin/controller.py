"""The side that counts: writes the run folder, the scorecard and JUnit's figures, and settles the exit code."""

from __future__ import annotations

import shlex
from collections import Counter

import pytest

from .._text import clip
from ..reports.decision import gate_lines
from ..reports.terminal import scorecard, time_taken
from ..runs import decision
from ..runs.budget import Budget
from ..runs.summary import Summary
from . import MESSAGE, brake, junit, orders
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
        summary = self._decide(ledger, others, finished=not stopped)
        ledger.close(summary)
        self._summary = summary = self._decide(ledger, others, finished=False) if ledger.write_error else summary
        junit.add_to_file(self._config, summary)
        code = decision.exit_code(summary, missed=session.exitstatus == pytest.ExitCode.TESTS_FAILED)
        # A run that -x cut short has failed, and would fail again. Any other incomplete run is worth another try.
        if cut_short and not ledger.write_error:
            code = decision.FAILED
        if session.exitstatus in (0, 1, 2):
            session.exitstatus = pytest.ExitCode(code)

    def _decide(self, ledger: Ledger, other_failures: int, *, finished: bool) -> Summary:
        summary = ledger.summarise(finished=finished).model_copy(update={"other_failures": other_failures})
        return summary if summary.shard else self._orders.criteria.decide(summary, list(ledger.results.values()))

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        if self._summary is None or self._ledger is None:
            return
        write, results = terminalreporter.write_line, self._ledger.results.values()
        terminalreporter.write_sep("=", "clinicare")
        write(scorecard(self._summary) + "\n")
        for text, passed in gate_lines(self._summary):
            write(text, green=passed is True, red=passed is False)
        reasons = Counter(str(r.error).partition("\n")[0] for r in results if r.status == "infra_error")
        if reasons:
            write(f"INCOMPLETE: {reasons.total()} of {self._summary.cases} cases were not tested.", red=True, bold=True)
            for reason, count in reasons.most_common(3):
                write(f"  {count} x {clip(reason, 300)}")
        if self._stopped and not self._summary.complete:
            write(f"STOPPED: {self._stopped}", red=True, bold=True)
        if error := self._ledger.write_error:
            write(f"INCOMPLETE: the run was not saved: {error}", red=True, bold=True)
            return
        here, path = self._config.invocation_params.dir, self._orders.path
        shown = str(path.relative_to(here) if path.is_relative_to(here) else path)
        write(f"Saved in {shown}")
        write(time_taken(self._summary))
        if not self._summary.complete:
            write(f"To run the rest, add: --clinicare-resume {shlex.quote(f'--clinicare-run={shown}')}")
        elif not all(result.passes("defect-free") for result in results):
            write(f"To look into it: clinicare report {shlex.quote(shown)} --html report.html")


def _why_not_attempted(report: pytest.TestReport) -> str:
    if report.when not in ("setup", "call", "teardown"):
        return "The worker died while running this case."
    if isinstance(report.longrepr, tuple):
        return report.longrepr[2]
    crash = getattr(report.longrepr, "reprcrash", None)
    return str(crash.message if crash else report.longrepr).removeprefix("Failed: ")
