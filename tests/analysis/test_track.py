"""The analysis track on the shared spine: kinds of agent, gates, resume, regrading, reports and real data."""

import importlib.util
import json
import re
import shlex
import sys

import pytest

from pytest_clinicare import SetupError
from pytest_clinicare.cli import main
from pytest_clinicare.ehr.importing.importer import import_folders
from pytest_clinicare.engine.agent_loader import load_agent
from pytest_clinicare.engine.suite import Suite
from pytest_clinicare.registry import current
from pytest_clinicare.runs.results import Result
from pytest_clinicare.runs.scores import measure
from pytest_clinicare.sandbox.programs.runner import ProgramRunner
from pytest_clinicare.synth.population.build import write_package
from pytest_clinicare.tracks.analysis.grader import METRICS
from pytest_clinicare.tracks.analysis.track import AnalysisTrack
from pytest_clinicare.tracks.settings import Settings

from ..agents.scripted import use
from ..helpers import ROOT
from .suites import STUDY, attempt, reference, suite_of

pytestmark = pytest.mark.usefixtures("confinement")
TRACK = "--clinicare-track=analysis"
TWO = (TRACK, "--clinicare-scenario=ecg-intervals", "--clinicare-subset=smoke")


def test_the_reference_passes_its_gates(run, mode):
    done = run(
        "--clinicare-agent=reference", "--clinicare-gate=strict_pass>=1", "-m", "ecg and profile", *mode, select=TWO
    )
    assert (done.code, done.outcomes) == (0, {"passed": 2}), done.out
    assert set(done.summary["tags"]) == {"scope", "capability", "modality"}
    assert {done.summary["metrics"][metric.name]["value"] for metric in METRICS} == {1}
    assert done.properties["clinicare.exec_success"] == "1.0"
    assert done.summary["goals"] == {"intent": 2}


def test_baseline_resume_regrade_and_reports(run, pytester, capsys):
    pytester.makepyfile(
        myagent="""
import os
from pytest_clinicare import InfraError, apply_rule

def agent(task, sandbox):
    if task.id.endswith("02") and os.path.exists("outage"):
        raise InfraError("The provider is down.")
    return apply_rule(task, sandbox)
"""
    )
    (pytester.path / "outage").touch()
    good = run("--clinicare-agent=myagent", select=TWO)
    assert (good.code, good.statuses) == (2, ["graded", "infra_error"]), good.out
    (pytester.path / "outage").unlink()
    good = run("--clinicare-agent=myagent", "--clinicare-concurrency=2", select=TWO, resume=good)
    assert (good.code, good.summary["cases"]) == (0, 2), good.out
    bad = run(
        "--clinicare-agent=shortcut",
        f"--clinicare-baseline={good.folder}",
        "--clinicare-gate=strict_pass>=0.5",
        select=TWO,
    )
    assert bad.code == 1, bad.out
    assert [bad.summary["metrics"][name]["value"] for name in ("exec_success", "strict_pass")] == [1, 0]
    assert "unclassified" not in bad.summary["misses"]
    step = run(
        "--clinicare-agent=reference", "--clinicare-goal=step", f"--clinicare-baseline={good.folder}", select=TWO
    )
    assert (step.code, "--clinicare-goal=intent" in step.out) == (4, True)

    capsys.readouterr()
    assert main(["regrade", str(bad.folder)]) == main(["show", str(bad.folder), STUDY]) == 0
    assert main(["report", str(bad.folder), "--html", "report.html"]) == 0
    printed = capsys.readouterr().out
    assert "0 of 2 grades changed" in printed
    assert re.search(r"(?m)^  \| FAILED  ", printed)
    assert "\n  | def main() -> None:\n" in printed


def test_a_model_looks_runs_and_submits(server):
    agent, suite = load_agent("openai:m", current().agents, ROOT), suite_of(STUDY)
    with agent.client, suite.open(suite.find(STUDY)) as environment:
        steps = [use("list_files"), use("run_python", code="print(1)"), use("submit_answer", program=reference())]
        server.scripts[environment.task.prompt] = steps
        done = attempt(agent)
    assert done.defect_free, done.explanation
    assert [call.error for call in done.calls] == [None, None]


def test_a_command_answers_over_mcp_and_cannot_read_the_references(run, pytester):
    hidden = [str(next(path.glob("ecg*.py"))) for path in AnalysisTrack.gold_paths()]
    hidden.append(str(suite_of(STUDY).track._references.packages.sibling / "mimic-iv-ecg/record_list.csv"))
    pytester.makepyfile(
        light=(ROOT / "tests/mcp_agents/light.py").read_text(),
        client=f"""
import contextlib, light
for path in {hidden!r}:
    with contextlib.suppress(OSError):
        assert not open(path).read(), path
assert "mimic-iv" in light.call("run_python", code="import os; print(os.listdir('data'))")[1]
light.call("submit_answer", program={reference()!r})
""",
    )
    done = run(f"--clinicare-agent=cmd:{shlex.quote(sys.executable)} client.py", "-k", "01", select=TWO)
    assert (done.code, done.outcomes["passed"]) == (0, 1), done.out


def test_a_case_is_worked_a_command_at_a_time(tmp_path, capsys):
    case = [STUDY, "--track", "analysis", "--work", str(tmp_path)]
    (tmp_path / "analysis.py").write_text(reference())
    assert main(["call", *case]) == main(["call", *case, "run_python", "code=print(6 * 7)"]) == 0
    assert main(["submit", *case, str(tmp_path / "analysis.py")]) == 0
    printed = capsys.readouterr().out
    assert "## Protocol" in printed
    assert '"stdout": "42\\n"' in printed


def test_strict_pass_weighs_each_scope_the_same():
    passed = {"study": [True], "patient": [True, False, False, False]}
    common = {
        "track": "analysis",
        "scenario": "s",
        "twin": None,
        "status": "graded",
        "expected": "",
        "should_abstain": False,
        "label": "",
    }
    results = [
        Result(
            case=f"{scope}{n}",
            tags={"scope": (scope,)},
            scores={"strict_pass": float(ok), "strict_pass_rate": ok},
            **common,
        )
        for scope, own in passed.items()
        for n, ok in enumerate(own)
    ]
    assert [measure(metric, results).value for metric in METRICS[:2]] == [0.625, 0.4]


def test_the_demo_serves_the_studies_that_need_the_ehr_alone(run, demo_store):
    select = (
        TRACK,
        "--clinicare-scenario=first-day-vitals",
        "--clinicare-scenario=ecg-intervals",
        "--clinicare-subset=smoke",
    )
    done = run("--clinicare-agent=reference", f"--clinicare-data={demo_store}", select=select)
    assert (done.code, done.outcomes) == (0, {"passed": 2}), done.out
    assert {tuple(line["tags"]["modality"]) for line in done.results} == {("ehr",)}
    assert "a source is not given" in done.out


def test_restricted_folders_are_served_and_nothing_of_them_is_shared(run, tmp_path, capsys):
    write_package(7, 120, folders := tmp_path / "folders")
    import_folders([folders / "mimic-iv", folders / "mimic-iv-note"], store := tmp_path / "store.duckdb")
    ecg = folders / "mimic-iv-ecg"
    done = run(
        "--clinicare-agent=shortcut", f"--clinicare-data={store}", f"--clinicare-ecg={ecg}", "-k", "01", select=TWO
    )
    assert (done.code, done.statuses) == (1, ["graded"]), done.out
    assert [done.results[0][name] for name in ("expected", "verdict")] == ["(withheld)"] * 2
    shared = done.out + "".join(
        path.read_text() for path in [*done.folder.glob("*.json*"), done.folder.with_suffix(".xml")]
    )
    assert not {cell for cell in re.findall(r"\b\d{8}\b", (ecg / "record_list.csv").read_text()) if cell in shared}
    assert str(ecg) not in json.dumps(done.summary)
    assert {
        path.stat().st_mode & 0o77 for path in (done.folder / "traces").rglob("*.*") if path.name != ".gitignore"
    } == {0}


@pytest.mark.parametrize(
    ("settings", "said"),
    [
        ({"cases": (ROOT / "README.md",)}, "takes no --clinicare-cases"),
        ({"options": {"ecg": "somewhere"}}, "Give --clinicare-data"),
        ({"options": {"program_seconds": "nan"}}, "--clinicare-program-seconds must be"),
        ({"options": {"program_mb": 1}}, "--clinicare-program-mb must be"),
    ],
)
def test_bad_settings_are_refused(settings, said):
    with pytest.raises(SetupError, match=said):
        Suite(Settings(track="analysis", **settings), current())


def test_without_the_extra_the_error_gives_the_command(monkeypatch):
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: None if name == "wfdb" else name)
    with pytest.raises(SetupError, match=r"needs wfdb\..*pip install .*\[analysis\]"):
        Suite(Settings(track="analysis"), current())


def test_with_no_confinement_the_track_refuses_to_start(monkeypatch):
    suite = Suite(Settings(track="analysis", scenarios=("ecg-intervals",)), current())
    monkeypatch.setattr(ProgramRunner, "run", lambda *arguments: pytest.fail("A program ran."))
    monkeypatch.setattr(sys, "platform", "darwin")
    with pytest.raises(SetupError, match="--clinicare-container"):
        suite.prepare(suite.cases, print)


@pytest.mark.slow
@pytest.mark.parametrize("data", ["seed 0", "seed 1", "demo"])
def test_the_reference_passes_every_study(pytester, request, data):
    option = (
        f"--clinicare-data={request.getfixturevalue('demo_store')}"
        if data == "demo"
        else f"--clinicare-seed={data[-1]}"
    )
    done = pytester.runpytest_subprocess(TRACK, "--clinicare-agent=reference", option, "-n", "2")
    assert done.ret == 0
    assert done.parseoutcomes()["passed"] >= (10 if data == "demo" else 200)


@pytest.mark.slow
def test_the_shortcut_runs_and_is_wrong(pytester):
    pytester.runpytest_subprocess(TRACK, "--clinicare-agent=shortcut", "--clinicare-run=run", "-n", "2")
    metrics = json.loads((pytester.path / "run/summary.json").read_text())["metrics"]
    assert metrics["exec_success"]["value"] >= 0.95
    assert metrics["strict_pass"]["value"] <= 0.1
