"""Rewrites pytest's report of a failed case: an explanation in place of the traceback, with no secret in it."""

from __future__ import annotations

import shlex

import pytest

from .._text import defuse, printable
from ..privacy.secrets import scrub
from ..runs.results import Result
from . import options
from .option_list import of_tracks

_CASE_OPTIONS = (
    "agent_option",
    "track",
    "allow_host",
    "seed",
    "data",
    "cases",
    "require",
    "timeout",
    "max_calls",
    "max_tokens",
    "no_policy",
)


def explain(
    config: pytest.Config, report: pytest.TestReport, excinfo: pytest.ExceptionInfo[BaseException], result: Result
) -> None:
    """Replace the traceback with the case's explanation, and the command that runs it again."""
    text = f"{excinfo.value}\nTrace     {result.trace_file}, in the run folder"
    if (spec := options.read(config, "agent")) and report.nodeid.startswith("clinicare::"):
        again = ["pytest", f"--clinicare-agent={spec}", *_repeating(config), "-k", result.case]
        text += f"\nAgain     {shlex.join(again)}"
    excinfo.value.args = (text,)
    report.longrepr = longrepr = excinfo.getrepr(style="value", chain=False)
    if longrepr.reprcrash:
        longrepr.reprcrash.message = text.partition("\n")[0]


def _repeating(config: pytest.Config) -> list[str]:
    """Return the options of this run that are needed to repeat one case."""
    given = {name: config.getoption(f"clinicare_{name}") for name in [*_CASE_OPTIONS, *of_tracks(config)]}
    listed = {
        name: value if isinstance(value, list) else [value]
        for name, value in given.items()
        if value not in (None, True)
    }
    flags = [options.flag(name) for name, value in given.items() if value is True]
    flags += ["-o", "clinicare_run="] if config.getini("clinicare_run") else []
    return [*(f"{options.flag(name)}={value}" for name, values in listed.items() for value in values), *flags]


def mark_as_expected(report: pytest.TestReport) -> None:
    report.wasxfail = report.longreprtext.partition("\n")[0]
    report.outcome = "skipped"


def make_safe(report: pytest.TestReport) -> None:
    """Take out keys and lone surrogates. xdist cannot send one: it loses the report, and the run exits with 0."""
    report.sections = [(title, scrub(text if text.isascii() else printable(text))) for title, text in report.sections]
    if report.failed and (safe := defuse(printable(scrub(text := str(report.longrepr))))) != text:
        report.longrepr = safe
