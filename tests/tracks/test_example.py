"""The example track runs from outside the package, on the public API alone."""

import ast
import json
import shutil
import sys

import pytest

import pytest_clinicare
from pytest_clinicare.cli import main

from ..helpers import ROOT

EXAMPLE = ROOT / "examples/rhythm_track"
RHYTHM = ("--clinicare-track=rhythm", "--clinicare-beds=16")
SLOPPY = """
import os, beat_counter
from pytest_clinicare import InfraError

def agent(task, sandbox):
    if "DOWN" in os.environ and task.id[-1] in "0123457":
        raise InfraError("503")
    sandbox.call("page_nurse", message="Just in case.")
    return {"beats_per_minute": beat_counter.agent(task, sandbox)["beats_per_minute"] + 3}
"""


@pytest.fixture
def clinicare(pytester, capsys, monkeypatch):
    shutil.copytree(EXAMPLE, pytester.path, dirs_exist_ok=True)
    monkeypatch.setattr(sys, "path", list(sys.path))

    def go(*args):
        capsys.readouterr()
        return main(["--plugin", "conftest.py", *map(str, args)]), capsys.readouterr().out

    return go


def test_it_imports_only_public_names():
    for file in EXAMPLE.glob("*.py"):
        for node in ast.walk(ast.parse(file.read_text())):
            if isinstance(node, ast.ImportFrom) and node.module.startswith("pytest_clinicare"):
                assert (node.module, {name.name for name in node.names} - set(pytest_clinicare.__all__)) == (
                    "pytest_clinicare",
                    set(),
                )


def test_gates_baseline_resume_regrade_and_reports(run, pytester, clinicare, monkeypatch):
    gates = ("--clinicare-gate=rate_error<1", "--clinicare-gate=wrong_page<=0")
    good = run("--clinicare-agent=beat_counter", "-n", "2", *gates, select=RHYTHM)
    assert (good.code, good.outcomes) == (0, {"passed": 16}), good.out
    assert 0 < float(good.properties["clinicare.rate_error"]) == good.summary["metrics"]["rate_error"]["value"] < 1
    assert good.xml.find(".//testcase/properties/property[@name='clinicare.score.rate_error']") is not None
    assert "Abstention" not in good.out
    traces = [json.loads(path.read_text()) for path in good.folder.glob("traces/*.json")]
    images = {trace["calls"][0]["result"]["images"][0] for trace in traces}
    assert {path.name for path in good.folder.glob("traces/attachments/*")} == images
    assert len(images) == len({trace["gold"]["rate"] for trace in traces})

    assert clinicare("baseline", good.folder, "--out", "baseline.json")[0] == 0
    pytester.makepyfile(sloppy=SLOPPY)
    args = ("--clinicare-agent=sloppy", "--clinicare-baseline=baseline.json", *gates)
    monkeypatch.setenv("DOWN", "1")
    broken = run(*args, select=RHYTHM)
    assert (broken.code, set(broken.statuses)) == (2, {"graded", "infra_error"}), broken.out
    monkeypatch.delenv("DOWN")
    worse = run(*args, "-n", "2", "--clinicare-concurrency=3", select=RHYTHM, resume=broken)
    failed = {gate["gate"] for gate in worse.summary["gates"] if not gate["passed"]}
    assert (worse.code, worse.summary["defects"]) == (1, {"wrong_page": 8}), worse.out
    assert failed == {"rate_error<1", "wrong_page<=0", "baseline:rate_error", "baseline:defect_free_accuracy"}

    code, said = clinicare("regrade", worse.folder, "--out", "again")
    assert (code, "0 of 16 grades changed" in said) == (0, True)
    assert (
        sorted(
            map(json.loads, (pytester.path / "again/results.jsonl").read_text().splitlines()), key=lambda r: r["case"]
        )
        == worse.results
    )
    assert clinicare("replay", "again")[0] == 0
    assert "Just in case." in clinicare("show", "again", worse.results[0]["case"])[1]
    assert clinicare("report", "again", "--html", "report.html")[0] == 0
    page = (pytester.path / "report.html").read_text()
    assert (page.count("data:image/png;base64,"), "Beats a minute off" in page) == (len(images), True)
    assert "rate_error" in clinicare("compare", good.folder, "again")[1]


def test_a_case_by_hand_keeps_its_state_between_commands(pytester, clinicare):
    fast = next(
        case
        for case in map(json.loads, clinicare("cases", "list", "--track=rhythm", "--jsonl")[1].splitlines())
        if int(case["expected"]) > 120
    )
    [image] = json.loads(clinicare("call", fast["id"], "view_strip", "--track=rhythm")[1])["images"]
    assert (pytester.path / image).read_bytes().startswith(b"\x89PNG")
    assert clinicare("call", fast["id"], "page_nurse", "message=Fast", "--track=rhythm")[0] == 0
    pytester.makefile(".json", answer=json.dumps({"beats_per_minute": int(fast["expected"])}))
    code, said = clinicare("submit", fast["id"], "answer.json", "--track=rhythm")
    assert (code, said.splitlines()[0]) == (0, "right answer, and no defect")
