"""What users stored with release 0.2.0 still opens: run folders, baselines, a store and a file of cases."""

import json
import os
import zipfile

import pytest

from pytest_clinicare.cli import main
from pytest_clinicare.runs.baseline import Baseline
from pytest_clinicare.runs.reader import read_run

from ..helpers import HYPERKALEMIA, ROOT, assert_same_verdicts

SMOKE = (f"--clinicare-scenario={HYPERKALEMIA}", "--clinicare-subset=smoke")


@pytest.fixture(autouse=True)
def stored(pytester):
    with zipfile.ZipFile(ROOT / "tests/releases/data/format-1.zip") as files:
        files.extractall(pytester.path)
    os.utime(pytester.path / "myagent.py", (0, 0))


@pytest.mark.parametrize("name", ["repeats", "shard", "unfinished", "on-store"])
def test_a_run_opens_whole(pytester, name):
    old, run = json.loads((pytester.path / name / "summary.json").read_text()), read_run(pytester.path / name)
    assert (old["format"], run.summary.attempts, run.summary.cases) == (1, old["cases"], 2)
    assert (run.summary.complete, run.summary.metrics["accuracy"].value) == (
        old["complete"],
        old["metrics"]["accuracy"]["value"],
    )
    assert [(gate.gate, gate.passed) for gate in run.summary.gates] == [
        (gate["gate"], gate["passed"]) for gate in old["gates"]
    ]
    assert main(["report", name, "--html", "out.html", "--markdown", "out.md", "--csv", "out.csv"]) == 0
    assert main(["show", name, run.results[0].case]) == 0
    assert main(["regrade", name, "--out", "new"]) == (0 if old["complete"] else 2)
    assert_same_verdicts(read_run(pytester.path / "new"), run)


def test_a_run_on_a_store_replays_but_for_the_policies(capsys):
    main(["replay", "on-store", "--data", "store.duckdb", "--cases", "cases.jsonl"])
    *differences, total = capsys.readouterr().out.splitlines()
    assert total == "2 of 67 calls differ, in 2 cases."
    assert all(line.endswith("call:1 differs") for line in differences), "The first call read the policy."


def test_a_shard_keeps_its_gates(capsys):
    assert (main(["merge", "shard"]), "run with a baseline" in capsys.readouterr().err) == (2, True)
    assert (
        main(["merge", "shard", "--baseline", "baseline.json"]),
        "FAIL  accuracy>=0.9" in capsys.readouterr().out,
    ) == (1, True)


@pytest.mark.parametrize("baseline", ["baseline.json", "repeats"])
def test_a_baseline_opens_and_says_how_to_renew_it(run, pytester, baseline):
    assert len(Baseline.read(pytester.path / baseline).cases) == 2
    done = run("--clinicare-agent=shortcut", f"--clinicare-baseline={baseline}", select=SMOKE)
    assert (done.code, "the grader changed, from version 2" in done.out, "Make the baseline again" in done.out) == (
        4,
        True,
        True,
    )


def test_the_agent_the_store_and_its_cases_serve_a_new_run(run):
    done = run("--clinicare-agent=myagent", select=("--clinicare-data=store.duckdb", "--clinicare-cases=cases.jsonl"))
    from_tables, from_a_note = sorted(done.results, key=lambda line: not line["checked"])
    assert (from_tables["defect_free"], from_a_note["expected"]) == (True, "medically_ambiguous")
    # The agent is the rule, which reads no note in a store. So the case runs on its label, and the agent gives up.
    assert (from_a_note["checked"], from_a_note["status"]) == (False, "agent_error")


def test_an_unfinished_run_is_not_mixed_with_another_graders(run, pytester):
    before = read_run(pytester.path / "unfinished")
    done = run("--clinicare-agent=myagent", "--clinicare-run=unfinished", "--clinicare-resume", select=SMOKE)
    assert (done.code, "these have changed: grader (2, then" in done.out) == (4, True)
    assert read_run(pytester.path / "unfinished") == before
