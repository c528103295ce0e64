"""Adds the run's figures and gates to pytest's own JUnit file."""

from __future__ import annotations

from typing import Literal

import pytest

from ..reports.junit import gate_cases, suite_properties
from ..runs.summary import Summary


def add_to_file(config: pytest.Config, summary: Summary) -> None:
    for writer in config.pluginmanager.get_plugins():
        if type(writer).__name__ != "LogXML":
            continue
        for name, value in suite_properties(summary):
            writer.add_global_property(name, value)
        # Told to the writer alone, so that a gate is no test to the terminal or to other plugins.
        for gate in gate_cases(summary):
            nodeid, location = f"clinicare.gates::{gate.gate.replace('::', ':')}", ("clinicare", None, gate.gate)
            outcome: Literal["passed", "failed"] = "passed" if gate.passed else "failed"
            failure = None if gate.passed else gate.detail
            writer.pytest_runtest_logreport(pytest.TestReport(nodeid, location, {}, outcome, failure, "call"))
            writer.pytest_runtest_logreport(pytest.TestReport(nodeid, location, {}, "passed", None, "teardown"))
