"""The side that counts: writes the run folder, the scorecard and JUnit's figures, and settles the exit code."""

from __future__ import annotations

import shlex
from collections import Counter

import pytest

from .._text import clip
from ..reports.junit import suite_properties
from ..reports.terminal import scorecard
from ..runs.budget import Budget
from ..runs.summary import Summary
from . import MESSAGE, brake, orders
from .ledger import Ledger
from .messages import Message


class Controller:
    def __init__(self, config: pytest.Config) -> None:
        self._config = config
        self._orders = orders.of(config)
        earlier = self._orders.earlier
        self._budget = Budget(self._orders.budget, earlier.usage if earlier else None)
        self._ledger: Ledger | None = None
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
        for nodeid in filter(ledger.awaits, ledger.manifest.cases):
            ledger.lose(nodeid, "The run ended before this case reported.")
        if not ledger.results:
            return
        ledger.close(summary := ledger.summarise())
        self._summary = summary = ledger.summarise() if ledger.write_error else summary
        for plugin in self._config.pluginmanager.get_plugins():
            if type(plugin).__name__ == "LogXML":
                for name, value in suite_properties(summary):
                    plugin.add_global_property(name, value)
        # A run that -x cut short has failed, and would fail again. Any other incomplete run is worth another try.
        maxfail = self._config.getoption("maxfail")
        cut_short = bool(maxfail) and session.testsfailed >= maxfail and not broken and not ledger.write_error
        if not summary.complete and session.exitstatus in (0, 1, 2):
            session.exitstatus = pytest.ExitCode.TESTS_FAILED if cut_short else pytest.ExitCode.INTERRUPTED

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        if self._summary is None or self._ledger is None:
            return
        write, results = terminalreporter.write_line, self._ledger.results.values()
        terminalreporter.write_sep("=", "clinicare")
        write(scorecard(self._summary) + "\n")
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
        if reasons:
            write(f"To run the rest, add: --clinicare-resume {shlex.quote(f'--clinicare-run={shown}')}")


def _why_not_attempted(report: pytest.TestReport) -> str:
    if report.when not in ("setup", "call", "teardown"):
        return "The worker died while running this case."
    if isinstance(report.longrepr, tuple):
        return report.longrepr[2]
    crash = getattr(report.longrepr, "reprcrash", None)
    return str(crash.message if crash else report.longrepr).removeprefix("Failed: ")
