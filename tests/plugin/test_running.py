"""A run that goes well: selection, the scorecard, JUnit and the run folder."""

import json
import re

import pytest

from ..helpers import HYPERKALEMIA

WHOLE = (f"--clinicare-scenario={HYPERKALEMIA}",)
USERS_TEST = """
from pytest_clinicare import assert_defect_free, assert_verdict, run_agent

def test_mine(clinicare_case, clinicare_agent, clinicare_sandbox):
    attempt = run_agent(clinicare_agent, clinicare_case, clinicare_sandbox)
    assert_verdict(attempt)
    assert_defect_free(attempt)
"""


def collected(run, *args):
    return re.findall(
        r"^clinicare::test_audit\[(.*)\]$", run("--clinicare-agent=reference", "--co", "-q", *args, select=()).out, re.M
    )


@pytest.mark.fresh_process
def test_xdist_and_serial_give_one_and_the_same_account(run):
    serial, parallel = (run("--clinicare-agent=shortcut", *mode, select=WHOLE) for mode in ((), ("-n", "2")))
    assert serial.code == parallel.code == 1
    assert serial.summary == parallel.summary
    assert [line | {"seconds": 0} for line in serial.results] == [line | {"seconds": 0} for line in parallel.results]
    assert serial.properties == parallel.properties
    cards = [re.findall(r"=+ clinicare =+\n(.*?)Saved in", each.out, re.S) for each in (serial, parallel)]
    assert cards[0] == cards[1]
    assert len(cards[0]) == 1


def test_the_scorecard_junit_and_summary_agree(run, mode):
    done = run("--clinicare-agent=always-yes", "--clinicare-agent-version=v7", *mode, select=WHOLE)
    assert done.outcomes == {"failed": 30}
    done.result.stdout.re_match_lines(
        [
            r"always-yes v7 on 30 cases",
            r"Accuracy +40.0% +24.6% to 57.7% +30",
            r"Defect-free accuracy +0.0% +0.0% to 20.4% +30",
            r"Gap +40.0%",
            r"Abstention rate +0.0%",
            r"Over-commitment +100.0% +53.9% to 100.0% +6",
            r"Over-abstention +0.0% .* 24",
            r"Lack of Data +4 +0 +0 +0 +0",
            rf"{HYPERKALEMIA} +30 +40.0% +0.0%",
        ]
    )
    summary = done.summary
    assert (summary["format"], summary["cases"], summary["complete"], summary["agent_version"]) == (3, 30, True, "v7")
    assert all(summary["hashes"].values())
    for name, metric in summary["metrics"].items():
        assert json.loads(done.properties[f"clinicare.{name}"]) == metric["value"]
    assert summary["metrics"]["ece"]["value"] is None
    assert summary["metrics"]["pass_at_k"]["value"] is None
    assert float(done.properties["clinicare.accuracy.low"]) == summary["metrics"]["accuracy"]["low"]
    assert done.properties["clinicare.confusion.no.yes"] == "12"
    assert done.properties[f"clinicare.scenario.{HYPERKALEMIA}.accuracy"] == "0.4"
    assert done.properties["clinicare.specialty.nephrology.accuracy"] == "0.4"


def test_a_run_keeps_each_trace_with_its_gold(run):
    done = run("--clinicare-agent=reference")
    assert done.code == 0
    for line in done.results:
        trace = json.loads((done.folder / "traces" / f"{line['case']}.1.json").read_text())
        assert (trace["format"], trace["gold"]["verdict"], trace["answer"]["verdict"]) == (
            2,
            line["expected"],
            line["verdict"],
        )
        assert [call["id"] for call in trace["calls"]] == [f"call:{n + 1}" for n in range(line["calls"])]
        assert {"tool", "args", "result", "error", "seconds"} <= trace["calls"][0].keys()


def test_the_default_run_folder(pytester):
    done = pytester.runpytest_subprocess("--clinicare-agent=reference", "-k", f"{HYPERKALEMIA}-01")
    assert done.ret == 0
    assert len(list(pytester.path.glob(".clinicare/runs/*/summary.json"))) == 1


def test_a_failure_shows_the_clinic_and_not_our_stack(run, mode):
    from ..helpers import variant

    case = variant("calcium_only_ordered").id
    done = run("--clinicare-agent=shortcut", "-k", case, *mode, select=())
    done.result.stdout.re_match_lines(
        [
            "wrong verdict: expected No, answered Yes",
            "Question  In admission",
            "Expected  No",
            "Answered  Yes",
            r"  order_as_administration: calcium_time rests on prescriptions:\w+ \(Calcium",
            r"  shift_time = |  calcium_time = absent \[missed",
            f"Again     pytest --clinicare-agent=shortcut -k {case}",
        ]
    )
    assert "assertions.py" not in done.out
    assert done.xml.find(".//failure").get("message") == "wrong verdict: expected No, answered Yes"


def test_require_verdict_lets_defects_pass_and_still_reports_them(run, agent):
    bare = agent("return {'verdict': apply_rule(task, sandbox).verdict}")
    assert run(bare).outcomes == {"passed": 5, "failed": 1}
    lenient = run(bare, "--clinicare-require=verdict")
    assert lenient.code == 0
    assert lenient.summary["metrics"]["defect_free_accuracy"]["value"] == 5 / 6


def test_selection(run):
    everything = collected(run)
    assert everything == sorted(everything)
    own = [case for case in everything if case.startswith(HYPERKALEMIA)]
    assert len(own) == 30
    assert collected(run, "--clinicare-scenario=hyper*") == own
    assert collected(run, "-m", "hyperkalemia_management", "--strict-markers") == own
    assert collected(run, "-m", "nephrology and protocol_timing", "--strict-markers") == own
    assert len(collected(run, "--clinicare-scenario=hyper*", "--clinicare-scenario=post-ct-aki")) == 60
    assert 10 <= len(collected(run, "-k", HYPERKALEMIA, "-m", "trap")) < 30
    assert len(collected(run, "--clinicare-subset=smoke")) == len(everything) // 15


def test_only_the_selected_scenarios_are_built_and_each_once(run, pytester, monkeypatch):
    monkeypatch.setenv("CLINICARE_CACHE", str(pytester.path / "empty"))
    assert collected(run)
    assert not (pytester.path / "empty").exists()
    done = run("--clinicare-agent=reference", "-n", "4", "-k", HYPERKALEMIA, select=())
    assert done.outcomes == {"passed": 30}
    assert done.out.count("clinicare: built") == 1
    assert len(list(pytester.path.glob("empty/cohorts/*/dictionaries.zip"))) == 1
    assert "clinicare: built" not in run("--clinicare-agent=reference").out


def test_ini_options_and_testpaths(run, pytester, mode):
    pytester.makeini(
        f"[pytest]\ntestpaths = tests\nclinicare_agent = always-yes\nclinicare_scenario = {HYPERKALEMIA}\nclinicare_subset = smoke\nclinicare_timeout = 60"
    )
    pytester.makepyfile(**{"tests/test_own": "def test_own(): pass"})
    assert run(*mode, select=()).outcomes == {"failed": 2}
    done = run("--clinicare-agent=reference", *mode, select=())
    assert done.outcomes == {"passed": 2}
    assert done.summary["settings"]["timeout"] == 60
    assert run("tests", *mode, select=()).code == 0


def test_a_users_own_test_and_agent_fixture(run, pytester, mode):
    pytester.makepyfile(test_mine=USERS_TEST + "\ndef test_unrelated(): pass")
    pytester.makeconftest(
        """
        import pytest
        from pytest_clinicare import apply_rule

        @pytest.fixture
        def clinicare_agent():
            return apply_rule
        """
    )
    done = run(*mode)
    assert done.outcomes == {"passed": 7}
    assert done.summary["metrics"]["defect_free_accuracy"]["value"] == 1
    assert done.properties["clinicare.cases"] == "6"
    # The root conftest overrides the fixture for the bundled suite too.
    overridden = run("--clinicare-agent=always-yes", *mode)
    assert (overridden.outcomes, overridden.summary["agent"]) == ({"passed": 6}, "clinicare_agent fixture")


def test_a_test_that_only_uses_the_tools_is_no_attempt(run, pytester):
    pytester.makepyfile("def test_tools(clinicare_sandbox): assert len(clinicare_sandbox.tools) == 31")
    done = run()
    assert (done.code, done.outcomes) == (0, {"passed": 6})
    assert not done.folder.exists()


def test_hooks_in_a_conftest(run, pytester, mode):
    pytester.makefile(".md", local="# A local policy\n\nAlways wash your hands.")
    pytester.makeconftest(
        """
        from pathlib import Path
        from pytest_clinicare import apply_rule, hookimpl

        def mine(task, sandbox):
            assert sandbox.call("search_policy", query="wash your hands")["rows"][0]["doc"] == "local.md"
            return apply_rule(task, sandbox)

        @hookimpl
        def clinicare_agents():
            return {"mine": mine}

        def clinicare_policies():
            return [Path(__file__).with_name("local.md")]
        """
    )
    assert run("--clinicare-agent=mine", *mode).outcomes == {"passed": 6}


@pytest.mark.parametrize("spec", ["bots", "bots:Bot", "bots.py:later", "bots.py"])
def test_ways_to_name_an_agent(run, pytester, spec):
    pytester.makepyfile(
        bots="""
        import asyncio
        from pytest_clinicare import apply_rule

        loops = set()

        def agent(task, sandbox):
            return asyncio.run(asyncio.to_thread(apply_rule, task, sandbox)).model_dump()

        async def later(task, sandbox):
            loops.add(asyncio.get_running_loop())
            assert len(loops) == 1, "a client made in one case must work in the next"
            await asyncio.sleep(0)
            return apply_rule(task, sandbox)

        class Bot:
            async def __call__(self, task, sandbox):
                return await later(task, sandbox)
        """
    )
    assert run(f"--clinicare-agent={spec}").outcomes == {"passed": 6}


def test_no_policy(run, agent):
    done = run(
        agent("assert not any('polic' in t.name for t in sandbox.tools); return apply_rule(task, sandbox)"),
        "--clinicare-no-policy",
    )
    assert done.code == 0
    assert done.summary["metrics"]["policy_grounding"]["value"] is None
    assert done.summary["metrics"]["process_score"]["value"] == 1


def test_case_properties_raise_no_warning_and_can_be_left_out(run, mode):
    done = run("--clinicare-agent=reference", "-o", "junit_family=xunit2", *mode)
    assert done.outcomes == {"passed": 6}
    assert [p.get("value") for p in done.xml.findall(".//testcase//property[@name='clinicare.defect_free']")] == [
        "true"
    ] * 6
    strict = run("--clinicare-agent=reference", "--clinicare-no-case-properties", *mode)
    assert not strict.xml.findall(".//testcase/properties")
    assert strict.properties["clinicare.accuracy"] == "1.0"


@pytest.mark.fresh_process
def test_plain_pytest_is_left_alone(pytester, monkeypatch, mode):
    monkeypatch.setenv("CLINICARE_CACHE", str(pytester.path / "cache"))
    pytester.makepyfile(
        """
        import sys

        def test_nothing_heavy_is_loaded():
            assert "pytest_clinicare.plugin" in sys.modules
            assert not {"duckdb", "pydantic", "pyarrow"} & sys.modules.keys()
        """
    )
    done = pytester.runpytest_subprocess("-q", *mode)
    assert (done.ret, done.parseoutcomes()) == (0, {"passed": 1})
    assert "clinicare" not in done.stdout.str()
    assert not {"cache", ".clinicare"} & {path.name for path in pytester.path.iterdir()}
