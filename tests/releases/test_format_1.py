"""What users stored with release 0.2.0 still opens: run folders, baselines, a store and a file of cases."""

import json
import os
import zipfile

import pytest

from pytest_clinicare.cli import main
from pytest_clinicare.runs.reader import read_run

from ..helpers import HYPERKALEMIA, ROOT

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
    assert read_run(pytester.path / "new").results == run.results
    data = ["--data", "store.duckdb", "--cases", "cases.jsonl"] if name == "on-store" else []
    assert main(["replay", name, *data]) == 0


def test_a_shard_keeps_its_gates(capsys):
    assert (main(["merge", "shard"]), "run with a baseline" in capsys.readouterr().err) == (2, True)
    assert (
        main(["merge", "shard", "--baseline", "baseline.json"]),
        "FAIL  accuracy>=0.9" in capsys.readouterr().out,
    ) == (1, True)


def test_baselines_a_store_and_its_cases_serve_a_new_run(run):
    assert (
        run(
            "--clinicare-agent=shortcut",
            "--clinicare-baseline=baseline.json",
            "--clinicare-baseline=repeats",
            select=SMOKE,
        ).code
        == 0
    )
    real = ("--clinicare-data=store.duckdb", "--clinicare-cases=cases.jsonl")
    done = run("--clinicare-agent=reference", "--clinicare-baseline=store-baseline.json", select=real)
    assert (done.code, done.outcomes) == (0, {"passed": 2})


def test_an_unfinished_run_resumes_unless_the_agent_is_newer(run, pytester):
    args = ("--clinicare-agent=myagent", "--clinicare-run=unfinished", "--clinicare-resume")
    (pytester.path / "myagent.py").touch()
    assert "the agent's files (myagent.py)" in run(*args, select=SMOKE).out
    os.utime(pytester.path / "myagent.py", (0, 0))
    done = run(*args, select=SMOKE)
    assert (done.code, "reused 1 of 2" in done.out) == (0, True), done.out
