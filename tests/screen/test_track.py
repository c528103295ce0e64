"""The screen track on the shared spine: gates, resume, regrading, reports, and scenarios that are left out."""

import contextlib
import json

import pytest

from pytest_clinicare import SetupError
from pytest_clinicare.cli import main
from pytest_clinicare.engine.suite import Suite
from pytest_clinicare.mcp.server import _annotated
from pytest_clinicare.registry import current
from pytest_clinicare.tracks.screen.apps import installed
from pytest_clinicare.tracks.screen.apps.ohif import install as ohif
from pytest_clinicare.tracks.screen.browser import Browser
from pytest_clinicare.tracks.settings import Settings

from .suites import suite_of

pytestmark = pytest.mark.usefixtures("chromium")
TRACK = "--clinicare-track=screen"
TWO = (TRACK, "--clinicare-scenario=nurse-station", "-k", "03 or 04")


def test_the_reference_passes_its_gates(run, mode):
    done = run(
        "--clinicare-agent=reference",
        "--clinicare-gate=reward>=1",
        "--clinicare-gate=critical_violation_rate<=0",
        *mode,
        select=TWO,
    )
    assert (done.code, done.outcomes["passed"]) == (0, 2), done.out
    assert done.summary["settings"]["timeout"] == 2700
    assert set(done.summary["tags"]) == {"domain", "software", "difficulty"}
    assert done.summary["tags"]["software"]["rebuilt"]["workflow_safety"]["value"] == 1
    assert (done.properties["clinicare.strict_success"], done.properties["clinicare.domain.nursing.progress"]) == (
        "1.0",
        "1.0",
    )
    assert done.summary["metrics"]["abstention_rate"]["value"] == 0.5


def test_resume_baseline_regrade_compare_and_the_filmstrip(run, pytester, capsys, chromium):
    pytester.makepyfile(
        myagent="""
import asyncio, os
from pytest_clinicare import InfraError, apply_rule

async def agent(task, sandbox):
    if task.id.endswith("04") and os.path.exists("outage"):
        raise InfraError("The provider is down.")
    assert "## Steps" in task.prompt
    return apply_rule(task, sandbox)
"""
    )
    (pytester.path / "outage").touch()
    good = run("--clinicare-agent=myagent", "--clinicare-goal=step", select=TWO)
    assert (good.code, good.statuses) == (2, ["graded", "infra_error"]), good.out
    (pytester.path / "outage").unlink()
    good = run("--clinicare-agent=myagent", "--clinicare-goal=step", select=TWO, resume=good)
    assert (good.code, good.summary["goals"]) == (0, {"step": 2}), good.out
    refused = run("--clinicare-agent=shortcut", f"--clinicare-baseline={good.folder}", select=TWO)
    assert (refused.code, "--clinicare-goal=step" in refused.out) == (4, True)
    bad = run(
        "--clinicare-agent=shortcut",
        "--clinicare-concurrency=2",
        "--clinicare-gate=critical_violation_rate<=0",
        select=TWO,
    )
    assert (bad.code, bad.summary["metrics"]["reward"]["value"]) == (1, -1), bad.out

    capsys.readouterr()
    assert main(["regrade", str(bad.folder)]) == main(["compare", str(good.folder), str(bad.folder)]) == 0
    assert (
        main(["show", str(bad.folder), "nurse-station-03"])
        == main(["report", str(bad.folder), "--html", "page.html"])
        == 0
    )
    printed = capsys.readouterr().out
    assert all(each in printed for each in ("0 of 2 grades changed", "the gap between goals", "Audit log"))

    def read_filmstrip():
        page = browser._running().new_page()
        page.goto(f"{(pytester.path / 'page.html').as_uri()}#case=nurse-station-03&repeat=1")
        strip = page.locator(".filmstrip").first
        first = strip.locator("figcaption").inner_text(), strip.locator("figure .pointer").count()
        strip.locator("button").nth(1).click()
        return first, strip.locator("figcaption").inner_text(), page.locator("#tag-metrics tr").count()

    with contextlib.closing(Browser(chromium)) as browser:
        (caption, pointers), second, rows = browser.run(read_filmstrip)
    assert (caption[:8], "Critical, patient identity" in caption, pointers) == ("5. click", True, 1)
    assert (second[:12], rows) == ("2. type_text", 4)


def test_without_the_applications_a_run_says_so_and_no_gate_of_the_ini_file_passes(run, pytester, monkeypatch):
    monkeypatch.setenv("CLINICARE_CACHE", str(pytester.path / "empty"))
    pytester.makeini("[pytest]\nclinicare_gate = accuracy>=0")
    done = run(
        "--clinicare-agent=always-yes",
        "--clinicare-scenario=nurse-station",
        "--clinicare-scenario=pa*",
        select=(TRACK, "--clinicare-subset=smoke"),
    )
    assert (done.code, done.summary["cases"], done.summary["gates"][0]["undecided"]) == (2, 2, True), done.out
    assert (
        "Left out: pacs-radiology, pathology-viewer, since OHIF is not installed. Run: clinicare apps install"
        in done.out
    )
    with pytest.raises(SetupError, match="GNU Health is not installed"):
        Suite(Settings(track="screen", scenarios=("gnu-health",)), current())


def test_an_install_that_failed_is_done_again_and_one_that_worked_is_kept(monkeypatch, tmp_path, capsys):
    monkeypatch.setenv("CLINICARE_CACHE", str(tmp_path))
    found = []

    def install(folder, progress):
        found.append([path.name for path in folder.iterdir()])
        (folder / "part").touch()
        if len(found) == 1:
            raise SetupError("npm failed.")

    monkeypatch.setattr(ohif, "install", install)
    assert (main(["apps", "install", "ohif"]), installed.is_installed("ohif")) == (2, False)
    assert [
        main(["apps", *words]) for words in (["install", "OHIF"], ["install", "ohif"], ["list"], ["install", "x"])
    ] == [0, 0, 0, 2]
    assert found == [[], []]
    assert "gnu-health     5.0.6      not installed" in capsys.readouterr().out


def test_a_subset_has_whole_pairs_of_every_difficulty_and_a_seed_gives_other_cases(monkeypatch):
    monkeypatch.setattr("pytest_clinicare.tracks.screen.track.is_installed", lambda name: True)
    smoke = Suite(Settings(track="screen", subset="smoke"), current())
    assert (len(smoke.cases), len({case.twin for case in smoke.cases}), smoke.track.suite_size()) == (36, 18, 216)
    assert {case.tags["difficulty"][0] for case in smoke.cases} == {"easy", "medium", "hard"}
    other = Suite(Settings(track="screen", seed=1, scenarios=("nurse-station",), subset="dev"), current())
    assert len(other.cases) == 6
    assert {case.content for case in other.cases}.isdisjoint(case.content for case in smoke.cases)
    assert "Request" in other.track.describe(other.cases[0], notes=False)
    assert json.loads(other.track.export(other.cases[0]))["scenario"] == "nurse-station"


def test_an_mcp_client_is_told_not_to_repeat_an_action():
    suite = suite_of("nurse-station-01")
    with suite.open(suite.cases[0]) as environment:
        tools = [_annotated(spec.describe()) for spec in environment.tools.specs.values()]
    assert {tool.name for tool in tools if tool.annotations.read_only_hint or tool.annotations.idempotent_hint} == {
        "screenshot",
        "zoom",
    }
