"""Regrading and replaying, and a run folder of the first release."""

import json
import shutil

import pytest

from pytest_clinicare import apply_rule
from pytest_clinicare.cli import main
from pytest_clinicare.runs.reader import read_run

from ..helpers import HYPERKALEMIA, attempt, suite
from .made import store


def careless(task, sandbox):
    sandbox.call("run_python", code="len(list_admissions()['rows'])")
    if task.id.endswith("03"):
        raise ValueError("It broke.")
    return apply_rule(task, sandbox, "shortcut" if int(task.id[-2:]) % 2 else "rule")


@pytest.fixture
def stored(tmp_path):
    own = suite(HYPERKALEMIA, subset="dev")
    attempts = [attempt(careless, info) for info in own.cases]
    run = store(tmp_path / "run", [each.result() for each in attempts], **dict(own.header(own.cases, "careless", None)))
    for each in attempts:
        (run.path / each.result().trace_file).write_text(each.trace, encoding="utf-8")
    return run


def edit(run, result, change):
    trace = run.trace(result)
    change(trace)
    (run.path / result.trace_file).write_text(json.dumps(trace))


def test_regrading_needs_no_chart_and_changes_nothing(stored, tmp_path, monkeypatch):
    monkeypatch.setenv("CLINICARE_CACHE", str(tmp_path / "no-cache"))
    assert main(["regrade", str(stored.path), "--out", str(tmp_path / "new")]) == 0
    new = read_run(tmp_path / "new")
    assert (new.results, new.summary) == (stored.results, stored.summary)
    assert {result.status for result in new.results} == {"graded", "agent_error"}
    assert not (tmp_path / "no-cache/cohorts").exists()


def test_regrading_reads_the_trace(stored, capsys):
    sound = next(result for result in stored.results if result.defect_free)
    edit(stored, sound, lambda trace: trace["returned"]["findings"][0].update(value=99))
    assert main(["regrade", str(stored.path)]) == 0
    assert f"{sound.case}, repeat 1: was right, and is right (false_finding)\n1 of 6" in capsys.readouterr().out


def test_a_probe_that_was_not_recorded_is_made_on_the_chart(stored, tmp_path):
    assert any(stored.trace(result)["probes"] for result in stored.results)
    for result in stored.results:
        edit(stored, result, lambda trace: trace["probes"].clear())
    assert main(["regrade", str(stored.path), "--out", str(tmp_path / "new")]) == 0
    assert read_run(tmp_path / "new").results == stored.results


def test_replay_reports_a_difference(stored, capsys):
    assert main(["replay", str(stored.path)]) == 0
    edit(stored, stored.results[0], lambda trace: trace["calls"][0]["result"]["rows"][0].update(value=-1))
    assert main(["replay", str(stored.path), stored.results[0].case]) == 1
    assert "call:1 (run_python) gave 1 rows, and now gives 1: 1 gone, 1 new" in capsys.readouterr().out


def test_a_name_that_was_once_taken_literally_replays(stored):
    old = {"id": "call:1", "tool": "get_medication_administered", "args": {"drug_name": "%heparin%"}, "parent": None}
    empty = {"call": "call:1", "rows": [], "total": 0, "truncated": False}
    edit(stored, stored.results[0], lambda trace: trace.update(calls=[trace["calls"][0] | old | {"result": empty}]))
    assert main(["replay", str(stored.path), stored.results[0].case]) == 0


@pytest.mark.parametrize("command", ["regrade", "replay"])
def test_missing_traces_are_not_taken_for_sameness(stored, command, capsys):
    shutil.rmtree(stored.path / "traces")
    assert main([command, str(stored.path)]) == 2
    assert "needs the run's traces" in capsys.readouterr().err
