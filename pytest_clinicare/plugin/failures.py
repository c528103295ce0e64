"""How a failed case reads in pytest's report."""

from __future__ import annotations

import shlex

import pytest

from .._text import defuse, printable
from ..engine.secrets import scrub
from ..runs.results import Result
from . import options

_SHAPE_A_CASE = (
    "agent_option",
    "track",
    "count",
    "numbers",
    "allow_host",
    "seed",
    "data",
    "cases",
    "require",
    "timeout",
    "max_calls",
    "max_tokens",
)


def tell_story(
    config: pytest.Config, report: pytest.TestReport, excinfo: pytest.ExceptionInfo[BaseException], result: Result
) -> None:
    """Puts the case's own account in the place of a traceback."""
    story = f"{excinfo.value}\nTrace     {result.trace_file}, in the run folder"
    if (spec := options.read(config, "agent")) and report.nodeid.startswith("clinicare::"):
        again = ["pytest", f"--clinicare-agent={spec}", *_repeating(config), "-k", result.case]
        story += f"\nAgain     {shlex.join(again)}"
    excinfo.value.args = (story,)
    report.longrepr = longrepr = excinfo.getrepr(style="value", chain=False)
    if longrepr.reprcrash:
        longrepr.reprcrash.message = story.partition("\n")[0]


def _repeating(config: pytest.Config) -> list[str]:
    """The options of this run that make a case what it is."""
    given = {name: config.getoption(f"clinicare_{name}") for name in _SHAPE_A_CASE}
    listed = {name: value if isinstance(value, list) else [value] for name, value in given.items() if value}
    flags = [options.flag("no_policy")] if config.getoption("clinicare_no_policy") else []
    flags += ["-o", "clinicare_run="] if config.getini("clinicare_run") else []
    return [*(f"{options.flag(name)}={value}" for name, values in listed.items() for value in values), *flags]


def expect(report: pytest.TestReport) -> None:
    report.wasxfail = report.longreprtext.partition("\n")[0]
    report.outcome = "skipped"


def make_safe(report: pytest.TestReport) -> None:
    """Takes out keys and lone surrogates. xdist cannot send one: it loses the report, and the run exits with 0."""
    report.sections = [(title, scrub(text if text.isascii() else printable(text))) for title, text in report.sections]
    if report.failed and (safe := defuse(printable(scrub(text := str(report.longrepr))))) != text:
        report.longrepr = safe
