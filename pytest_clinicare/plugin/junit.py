"""Adds the run's figures and gates to pytest's own JUnit file."""

from __future__ import annotations

from typing import Any, Literal

import pytest

from ..reports.junit import gate_cases, suite_properties
from ..runs.outcomes import GateOutcome
from ..runs.summary import Summary


def add_to_file(config: pytest.Config, summary: Summary) -> None:
    for writer in _writers(config):
        for name, value in suite_properties(summary):
            writer.add_global_property(name, value)
        for gate in gate_cases(summary):
            _add_gate(writer, gate)


def add_no_run(config: pytest.Config) -> None:
    """A run that was refused, or found no case, must be red to a server that reads the XML alone."""
    for writer in _writers(config):
        _add_gate(writer, GateOutcome(gate="complete", passed=False, detail="No case ran."))


def _writers(config: pytest.Config) -> list[Any]:
    return [plugin for plugin in config.pluginmanager.get_plugins() if type(plugin).__name__ == "LogXML"]


def _add_gate(writer: Any, gate: GateOutcome) -> None:
    """Told to the writer alone, so that a gate is no test to the terminal or to other plugins."""
    nodeid, location = f"clinicare.gates::{gate.gate.replace('::', ':')}", ("clinicare", None, gate.gate)
    outcome: Literal["passed", "failed"] = "passed" if gate.passed else "failed"
    failure = None if gate.passed else gate.detail
    writer.pytest_runtest_logreport(pytest.TestReport(nodeid, location, {}, outcome, failure, "call"))
    writer.pytest_runtest_logreport(pytest.TestReport(nodeid, location, {}, "passed", None, "teardown"))
