"""Shortens pytest's own list of failures to a few cases, so that the scorecard stays on the screen."""

from __future__ import annotations

import copy
from collections.abc import Callable, Generator
from typing import Any

import pytest

from .._text import defuse, printable, quoted

_MOST_CASES = 3
_MOST_LINES = 100
_OUTPUT_LINES = 8


class FoldedFailures:
    """Changes the lists that the terminal reporter prints. JUnit, plugins and the final count see every report."""

    def __init__(self, reporter: pytest.TerminalReporter, kind_of: Callable[[Any], str | None]) -> None:
        """Choose the reports to show. `kind_of` returns "missed", "other", or None for a test that is no case."""
        self._stats = reporter.stats
        self._whole = dict(reporter.stats)
        self._kind_of = kind_of
        self._verbose = reporter.verbosity > 0
        config = reporter.config
        self._listed = config.option.reportchars != "fE" or "-rfE" in config.invocation_params.args
        self.hidden = 0
        """The number of failed reports that are not shown in full."""
        self._lines_left = _MOST_LINES
        self._in_full = {name: self._fold(name, self._whole[name]) for name in sorted(self._whole)}

    def show_few(self) -> None:
        self._stats.update(self._in_full)

    def show_all(self) -> None:
        self._stats.update(self._whole)

    @pytest.hookimpl(wrapper=True, trylast=True)
    def pytest_terminal_summary(self) -> Generator[None, object, object]:
        """Choose the failures that get a summary line. This runs after the reporter has printed them in full."""
        self.show_all()
        try:
            return (yield)
        finally:
            if not self._listed:
                self.show_few()

    def _fold(self, name: str, reports: list[Any]) -> list[Any]:
        if name == "warnings":
            for warning in reports:
                warning.message = defuse(printable(warning.message))
            return reports
        kinds = [self._kind_of(report) for report in reports]
        if self._verbose or name not in ("failed", "error"):
            return [self._for_terminal(each) if kind else each for each, kind in zip(reports, kinds, strict=True)]
        shown = [report for report, kind in zip(reports, kinds, strict=True) if kind is None]
        for wanted in ("other", "missed"):
            shown += self._few([report for report, kind in zip(reports, kinds, strict=True) if kind == wanted])
        self.hidden += len(reports) - len(shown)
        return shown

    def _few(self, reports: list[Any]) -> list[Any]:
        """Return the first failure of each sort, such as a crash or a wrong verdict, then others, while they fit."""
        reports = sorted(reports, key=lambda report: report.nodeid)
        firsts = {_headline(report).partition(":")[0]: report for report in reversed(reports)}
        chosen: list[Any] = []
        for report in map(self._for_terminal, sorted(reports, key=lambda report: report not in firsts.values())):
            lines = report.longreprtext.count("\n") + sum(2 + text.count("\n") for _, text in report.sections)
            if len(chosen) == _MOST_CASES or (chosen and lines > self._lines_left):
                break
            self._lines_left -= lines
            chosen.append(report)
        return chosen

    def _for_terminal(self, report: Any) -> Any:
        """Return a copy in which what the agent printed is marked as quoted and, without -v, cut to its end."""
        shown = copy.copy(report)
        shown.sections = []
        for title, text in report.sections:
            lines = text.splitlines()
            if not self._verbose and len(lines) > _OUTPUT_LINES:
                lines = [f"({len(lines) - _OUTPUT_LINES} more lines, which -v shows)", *lines[-_OUTPUT_LINES:]]
            shown.sections.append((title, quoted("\n".join(lines))))
        return shown


def _headline(report: Any) -> str:
    crash = getattr(report.longrepr, "reprcrash", None)
    return str(crash.message if crash else report.longrepr)
