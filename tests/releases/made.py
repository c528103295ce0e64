"""Runs made up from outcomes, for the tests that need no agent."""

from pytest_clinicare import Metric
from pytest_clinicare.runs.folder import RunFolder
from pytest_clinicare.runs.reader import read_run
from pytest_clinicare.runs.results import Result
from pytest_clinicare.runs.summary import Header, summarise

HEADER = Header(
    track="audit",
    agent="a",
    agent_version=None,
    suite_version="0",
    seed=0,
    settings={},
    hashes={"data": "d", "cases": "c", "policies": "p"},
    grader=1,
    metric_definitions=[Metric(name="process_score", kind="share", needs_gold=True), Metric(name="x", kind="defect")],
    labels={"yes": "Yes", "no": "No"},
)


def results(outcomes, size=30, **fields):
    """From a string: 1 is right, d right with a defect, 0 wrong, e an agent's error and i lost. Neighbours are twins."""
    statuses = {"e": "agent_error", "i": "infra_error"}
    return [
        Result(
            **{
                "track": "audit", "case": f"s{n // size}-{n:03}", "scenario": f"s{n // size}", "twin": str(n // 2), "content": f"data-{n}",
                "status": statuses.get(mark, "graded"), "expected": "yes", "verdict": {"1": "yes", "d": "yes", "0": "no"}.get(mark),
                "correct": mark in "1d", "defect_free": mark == "1", "defects": [{"id": "x", "detail": ""}] * (mark == "d"),
                "should_abstain": False, "label": "planted",
            }
            | fields
        )
        for n, mark in enumerate(outcomes)
    ]  # fmt: skip


def store(path, made, **header):
    header = HEADER.model_copy(update=header)
    folder = RunFolder(path, summarise(header, [], finished=False), made)
    folder.finish(summarise(header, made, finished=True))
    return read_run(path)


def decide(criteria, made, **header):
    return criteria.decide(summarise(HEADER.model_copy(update=header), made, finished=True), made)


def failed(summary):
    return [gate.gate for gate in summary.gates if not gate.passed]
