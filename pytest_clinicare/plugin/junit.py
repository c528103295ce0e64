"""Adds the run's figures and gates to pytest's own JUnit file."""

from __future__ import annotations

import contextlib
from pathlib import Path
from typing import Any, Literal

import pytest

from ..reports.junit import UNFINISHED, gate_cases, suite_properties
from ..runs.outcomes import GateOutcome
from ..runs.summary import Summary


def add_to_file(config: pytest.Config, summary: Summary) -> None:
    for writer in _writers(config):
        for name, value in suite_properties(summary):
            writer.add_global_property(name, value)
        for gate in gate_cases(summary):
            _add_gate(writer, gate)


def write_placeholder(config: pytest.Config) -> None:
    """Replace an earlier file, which may be green, with one that stands if this run is refused or dies."""
    for writer in _writers(config):
        with contextlib.suppress(OSError):  # pytest reports a path that cannot be written.
            Path(writer.logfile).parent.mkdir(parents=True, exist_ok=True)
            Path(writer.logfile).write_text(UNFINISHED, encoding="utf-8")


def add_no_run(config: pytest.Config) -> None:
    """Add a failed test to the JUnit file of a run in which no case ran, for a server that reads only the XML."""
    for writer in _writers(config):
        _add_gate(writer, GateOutcome(gate="complete", passed=False, detail="No case ran."))


def _writers(config: pytest.Config) -> list[Any]:
    return [plugin for plugin in config.pluginmanager.get_plugins() if type(plugin).__name__ == "LogXML"]


def _add_gate(writer: Any, gate: GateOutcome) -> None:
    """Report a gate to the JUnit writer alone, so that the terminal and other plugins do not count it as a test."""
    nodeid, location = f"clinicare.gates::{gate.gate.replace('::', ':')}", ("clinicare", None, gate.gate)
    outcome: Literal["passed", "failed"] = "passed" if gate.passed else "failed"
    failure = None if gate.passed else gate.detail
    writer.pytest_runtest_logreport(pytest.TestReport(nodeid, location, {}, outcome, failure, "call"))
    writer.pytest_runtest_logreport(pytest.TestReport(nodeid, location, {}, "passed", None, "teardown"))
