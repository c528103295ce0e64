"""Turns a summary into JUnit properties and gate test cases. Values are unrounded, and `null` if not measured."""

from __future__ import annotations

import json
import xml.etree.ElementTree as ET
from collections.abc import Iterator

from .._text import printable
from ..runs.decision import faults
from ..runs.outcomes import GateOutcome
from ..runs.results import Result
from ..runs.summary import Summary

UNFINISHED = (
    '<testsuites><testsuite name="clinicare" tests="1" failures="1" errors="0" skipped="0">'
    '<testcase classname="clinicare.gates" name="complete" time="0"><failure message="The run did not finish."/>'
    "</testcase></testsuite></testsuites>"
)


def _property(name: str, value: object) -> tuple[str, str]:
    return f"clinicare.{name}", printable(value) if isinstance(value, str) else json.dumps(value)


def suite_properties(summary: Summary) -> Iterator[tuple[str, str]]:
    for name in ("agent", "agent_version", "suite_version", "track", "seed", "cases", "attempts", "complete"):
        yield _property(name, getattr(summary, name))
    yield _property("suite_cases", summary.selection and summary.selection.suite_cases)
    yield from (_property(f"goal.{goal}", attempts) for goal, attempts in summary.goals.items())
    if summary.confinement:
        yield _property("confinement", summary.confinement)
    # A test case that passed has no text, and a pass must say how many cases it rests on.
    yield from (_property(f"gate.{gate.gate}", f"{gate.state}: {gate.detail}") for gate in summary.gates)
    for name, metric in summary.metrics.items():
        yield _property(name, metric.value)
        if metric.n is not None:
            yield from (_property(f"{name}.{part}", getattr(metric, part)) for part in ("low", "high", "n"))
    for expected, counts in summary.confusion.items():
        yield from (_property(f"confusion.{expected}.{given}", count) for given, count in counts.items())
    for kind, groups in {"scenario": summary.scenarios, **summary.tags}.items():
        for group, metrics in groups.items():
            yield _property(f"{kind}.{group}.cases", metrics["accuracy"].n)
            yield from (_property(f"{kind}.{group}.{name}", metric.value) for name, metric in metrics.items())


def gate_cases(summary: Summary) -> list[GateOutcome]:
    """Return the gates to report as test cases. An incomplete run has a failed one even if no gate was given."""
    return summary.gates or [fault for fault in faults(summary) if fault.gate == "complete"]


def gates_file(summary: Summary, missed: int) -> bytes:
    """Return the JUnit file of a merged run. Its cases are in the shards' own files."""
    gates = summary.gates or [
        *faults(summary),
        GateOutcome(gate="cases", passed=not missed, detail=f"{missed} cases were missed, and no gate was given."),
    ]
    counts = {"tests": len(gates), "failures": sum(not gate.passed for gate in gates), "errors": 0, "skipped": 0}
    root = ET.Element("testsuites")
    suite = ET.SubElement(root, "testsuite", {name: str(count) for name, count in counts.items()}, name="clinicare")
    properties = ET.SubElement(suite, "properties")
    for name, value in suite_properties(summary):
        ET.SubElement(properties, "property", name=name, value=value)
    for gate in gates:
        case = ET.SubElement(suite, "testcase", classname="clinicare.gates", name=gate.gate, time="0")
        if not gate.passed:
            ET.SubElement(case, "failure", message=gate.detail).text = gate.detail
    data: bytes = ET.tostring(root, encoding="utf-8", xml_declaration=True)
    return data


def case_properties(result: Result) -> Iterator[tuple[str, str]]:
    for name in ("status", "expected", "verdict", "correct", "defect_free"):
        yield _property(name, getattr(result, name))
    yield _property("defects", ",".join(dict.fromkeys(defect.id for defect in result.defects)))
    yield from (_property(f"score.{name}", value) for name, value in result.scores.items())
