"""Counts the results of all workers, saves the run, prints the scorecard, and sets the exit code."""

from __future__ import annotations

import math
import shlex
from collections import Counter
from collections.abc import Generator, Iterator

import pytest

from .._text import clip, one_line
from ..reports.decision import Line, changed_cases, decision_lines
from ..reports.progress import Progress
from ..reports.terminal import scorecard, time_taken
from ..runs import decision
from ..runs.budget import Budget
from ..runs.summary import Summary
from . import junit, options, run_config
from .fold_failures import FoldedFailures
from .live_progress import LiveProgress
from .messages import Manifest, Message
from .result_writer import ResultWriter
from .session_state import MESSAGE
from .worker_channel import cancel_workers, count_workers, stop_workers


class Controller:
    def __init__(self, config: pytest.Config) -> None:
        self._config = config
        self._run = run_config.of(config)
        earlier = self._run.earlier
        self._budget = Budget(self._run.budget, earlier.usage if earlier else None)
        self._writer: ResultWriter | None = None
        self._failed_cases = 0
        """Failed reports that the results account for."""
        self._failures = 0
        self._skipped_a_miss = False
        """Whether a test was skipped after its agent had missed the case, which must not hide the miss."""
        self._seen_failing: set[str] = set()
        """The tests whose own failure pytest has reported, and so counted."""
        self._unreported: set[str] = set()
        """The planned tests with no outcome yet. With concurrency, one may have a result all the same."""
        self._stopped: str | None = None
        self._stopped_for_budget = False
        self._summary: Summary | None = None
        self._missed: set[str] = set()
        self._folded: FoldedFailures | None = None
        self._progress = Progress(0, ())
        self._live: LiveProgress | None = None
        junit.write_placeholder(config)

    @property
    def has_results(self) -> bool:
        return bool(self._writer and self._writer.results)

    def take_report(self, report: pytest.TestReport) -> None:
        # Taken off the report, which pytest keeps until the run ends.
        text = vars(report).pop(MESSAGE, None)
        message, nodeid = Message.load(text) if text else Message(), report.nodeid
        if message.manifest and not self._writer:
            self._begin(message.manifest)
        if (writer := self._writer) is None:
            return
        self._take(nodeid, message)
        if report.when != "setup" or not report.passed:
            self._unreported.discard(nodeid)
        self._failures += report.failed
        if self._run.concurrency > 1 and report.failed and self._failures == self._config.getoption("maxfail"):
            cancel_workers(self._config, f"stopping after {self._failures} failures")
        result = writer.results.get(nodeid)
        is_untested = writer.awaits(nodeid) or (result is not None and result.status == "infra_error")
        self._failed_cases += report.failed and (message.missed or is_untested)
        if message.missed:
            self._missed.add(nodeid)
        if report.skipped and not hasattr(report, "wasxfail") and result:
            self._skipped_a_miss |= not result.passes(writer.header.settings["require"])
        if report.failed and result and not (message.missed or is_untested):
            writer.add_failed_test(nodeid)
            self._seen_failing.add(nodeid)
        if writer.awaits(nodeid) and not report.passed:
            writer.add_untested(nodeid, _why_not_attempted(report))
            self._progress.add(writer.results[nodeid])
            self._stop_if_needed(None)
        elif writer.awaits(nodeid) and report.when == "call" and not isinstance(report, pytest.SubtestReport):
            writer.not_attempts.add(nodeid)
            self._progress.total -= 1

    def take_result(self, nodeid: str, text: str) -> int:
        """Take a result that was sent ahead of its test's report. Return how many cases its worker may run at once."""
        message = Message.load(text)
        if self._writer and message.failed and not (message.result and message.result.status == "infra_error"):
            self._writer.add_failed_test(nodeid)
        self._take(nodeid, message)
        return max(1, math.ceil(min(self._budget.cases_left / count_workers(self._config), self._run.concurrency)))

    def saved_results(self) -> dict[str, str]:
        """Return the JSON of each result so far, by node id."""
        results = self._writer.results if self._writer else {}
        return {
            nodeid: r.model_dump_json(ensure_ascii=True) for nodeid, r in results.items() if r.status != "infra_error"
        }

    def _begin(self, manifest: Manifest) -> None:
        self._unreported = set(manifest.cases)
        self._writer = writer = ResultWriter(manifest, self._run)
        lost_usage = self._run.earlier.lost_usage if self._run.earlier else None
        self._progress = Progress(len(manifest.cases), writer.results.values(), lost_usage)
        if self._config.pluginmanager.has_plugin("terminalreporter"):
            self._live = LiveProgress(self._config, manifest.cases, self._progress.line)
            self._config.pluginmanager.register(self._live)
            self._config.add_cleanup(self._live.stop)

    def _take(self, nodeid: str, message: Message) -> None:
        if (writer := self._writer) is None or (result := message.result) is None:
            return
        writer.add_agent_files(message.agent_files)
        if not writer.awaits(nodeid):
            writer.add_late(nodeid, result, message.attachments)
            return
        if message.agent:
            writer.header = writer.header.model_copy(update={"agent": message.agent})
        writer.add(nodeid, result, message.trace, message.attachments)
        self._budget.add(result)
        self._progress.add(result)
        self._stop_if_needed(message.fatal)

    def _stop_if_needed(self, fatal: str | None) -> None:
        writer = self._writer
        assert writer
        # To go on without a disk would be to pay for results that cannot be kept.
        unwritable = f"Cannot write to {self._run.path}." if writer.write_error else None
        why = fatal or unwritable or self._budget.reason_to_stop
        if why and not self._stopped and any(map(writer.awaits, writer.manifest.cases)):
            self._stopped, self._stopped_for_budget = why, not (fatal or unwritable)
            stop_workers(self._config, f"clinicare: {why}")

    def finish(self, session: pytest.Session) -> None:
        """Decide the run, save it, and set the exit code."""
        if (writer := self._writer) is None:
            return
        if self._live:
            self._live.stop()
        broken = any(result.status == "infra_error" for result in writer.results.values())
        maxfail = self._config.getoption("maxfail")
        cut_short = bool(maxfail) and session.testsfailed >= maxfail and not broken
        for nodeid in filter(writer.awaits, writer.manifest.cases):
            writer.add_untested(nodeid, "The run ended before this case reported.")
        if not writer.results:
            return
        # An interrupt after the last case loses nothing, and still must not leave a passing run behind.
        stopped = (session.exitstatus not in (0, 1) or bool(self._unreported)) and not cut_short
        others = max(0, max(session.testsfailed, session.exitstatus == 1) - self._failed_cases)
        others += len(writer.failed_tests - self._seen_failing)
        summary = self._decide(writer, others, finished=not (stopped or cut_short))
        writer.close(summary)
        self._summary = summary = self._decide(writer, others, finished=False) if writer.write_error else summary
        junit.add_to_file(self._config, summary)
        if reporter := self._config.pluginmanager.get_plugin("terminalreporter"):
            self._folded = FoldedFailures(reporter, self._kind_of)
            self._config.pluginmanager.register(self._folded)
        code = decision.exit_code(
            summary, missed=self._skipped_a_miss or session.exitstatus == pytest.ExitCode.TESTS_FAILED
        )
        # A run that -x cut short has failed, and would fail again. Any other incomplete run is worth another try.
        if cut_short and not writer.write_error:
            code = decision.FAILED
        if session.exitstatus in (0, 1, 2):
            session.exitstatus = pytest.ExitCode(code)

    def _decide(self, writer: ResultWriter, other_failures: int, *, finished: bool) -> Summary:
        summary = writer.summarise(finished=finished).model_copy(update={"other_failures": other_failures})
        return summary if summary.shard else self._run.criteria.decide(summary, list(writer.results.values()))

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
        assert self._writer
        if not isinstance(report, pytest.TestReport) or report.nodeid not in self._writer.manifest.cases:
            return None
        return "missed" if report.when == "call" and report.nodeid in self._missed else "other"

    def _next_steps(self, summary: Summary, hidden: int) -> Iterator[str]:
        writer = self._writer
        assert writer
        if flags := options.replaced(self._config):
            yield f"These took the place of the values in the ini file or PYTEST_ADDOPTS: {', '.join(flags)}"
        if self._run.earlier:
            yield f"Resumed: reused {writer.reused} of {summary.attempts} results from the earlier run."
        if failed := writer.failed_tests - self._seen_failing:
            yield f"{len(failed)} tests failed earlier, and still count, such as {min(failed)}"
        if hidden:
            yield f"{hidden} more failures are not shown. -v shows each in full, and -rf a line for each."
        if writer.write_error:
            return
        here, path = self._config.invocation_params.dir, self._run.path
        shown = str(path.relative_to(here) if path.is_relative_to(here) else path)
        yield f"Saved in {shown}"
        yield time_taken(summary)
        if missed := sorted(r.case for r in writer.results.values() if not r.passes("defect-free")):
            yield f"To see any one case: clinicare show {shlex.quote(shown)} {missed[-1]}"
            yield f"To see them all: clinicare report {shlex.quote(shown)} --html report.html"
        if not summary.complete:
            yield f"To run the rest, add: --clinicare-resume {shlex.quote(f'--clinicare-run={shown}')}"

    def _problems(self, summary: Summary) -> Iterator[Line]:
        assert self._writer
        lost = [result for result in self._writer.results.values() if result.status == "infra_error"]
        if lost:
            yield f"INCOMPLETE: {summary.of_attempts(len(lost))} were not tested.", "fail"
            for reason, count in Counter(str(r.error).partition("\n")[0] for r in lost).most_common(3):
                yield f"  {count} x {clip(one_line(reason), 300)}", None
        if self._stopped and not summary.complete:
            # Cases that were in flight have added to the cost since.
            yield f"STOPPED: {self._budget.reason_to_stop if self._stopped_for_budget else self._stopped}", "fail"
        if error := self._writer.write_error:
            yield f"INCOMPLETE: the run was not saved: {error}", "fail"


def _why_not_attempted(report: pytest.TestReport) -> str:
    if report.when not in ("setup", "call", "teardown"):
        return "The worker died while running this case."
    if isinstance(report.longrepr, tuple):
        return report.longrepr[2]
    crash = getattr(report.longrepr, "reprcrash", None)
    return str(crash.message if crash else report.longrepr).removeprefix("Failed: ")
