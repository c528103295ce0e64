"""Whole sessions under a gate that any sound run passes."""

import os
import sys
import tarfile
from pathlib import Path

import junitparser
import pytest
import xmlschema

from pytest_clinicare.cli import main

GATE = "--clinicare-gate=accuracy>=0.5"
MISS = "return {'verdict': 'medically_ambiguous', 'rationale': '\\x00\\x1b[31m\\ud83d', 'findings': [{'name': 'anchor_potassium', 'value': '\\ud83d\\x1b'}]}"


def red(done):
    """The names of the test cases that a CI server would show as failed."""
    [suite] = junitparser.JUnitXml.fromfile(str(done.folder.with_suffix(".xml")))
    return [case.name for case in suite if any(not isinstance(each, junitparser.Skipped) for each in case.result)]


@pytest.fixture(scope="module")
def xunit2():
    for archive in Path(sys.prefix, "sources").glob("pytest-*.tar.gz"):
        with tarfile.open(archive) as files:
            [name] = [name for name in files.getnames() if name.endswith("junit-10.xsd")]
            return xmlschema.XMLSchema(files.extractfile(name).read().decode())
    return (pytest.fail if os.environ.get("CI") else pytest.skip)("needs the xunit2 schema: make .venv/sources")


def test_gates_decide_and_missed_cases_do_not(run, agent, mode, xunit2):
    done = run(agent(MISS), GATE, "--clinicare-xfail", "--clinicare-no-case-properties", *mode)
    assert (done.code, done.outcomes, red(done)) == (0, {"passed": 5, "xfailed": 1}, []), done.out
    assert "PASS  accuracy>=0.5  accuracy is 0.8333 (5 of 6). On 6 of the suite's 750 cases." in done.out
    xunit2.validate(str(done.folder.with_suffix(".xml")))

    done = run(
        agent(MISS), GATE, "--clinicare-gate=hyperkalemia*:accuracy>=0.9", "--clinicare-no-case-properties", *mode
    )
    assert (done.code, red(done)[1:]) == (1, ["hyperkalemia-management:accuracy>=0.9"])
    assert [gate["passed"] for gate in done.summary["gates"]] == [True, False]
    xunit2.validate(str(done.folder.with_suffix(".xml")))


@pytest.mark.parametrize(
    ("body", "args", "code", "gate"),
    [
        ("os.kill(os.getpid(), signal.SIGKILL)", ("-n", "2"), 2, "complete"),
        ("raise InfraError('down')", ("--clinicare-xfail",), 2, "complete"),
        ("raise KeyboardInterrupt", (), 2, "complete"),
        ("raise KeyboardInterrupt", ("-n", "2"), 2, "complete"),
        ("raise ValueError", ("--clinicare-xfail",), 1, "graded"),
    ],
    ids=["killed worker", "provider down", "interrupt", "interrupted worker", "raises"],
)
def test_a_broken_run_is_red(run, agent, body, args, code, gate):
    done = run(agent(body), GATE, *args)
    assert (done.code, gate in red(done)) == (code, True), done.out


def test_an_agent_that_always_raises_cannot_pass_on_over_commitment(run, pytester):
    pytester.makepyfile(myagent="def agent(task, sandbox): raise ValueError")
    done = run("--clinicare-agent=myagent", "--clinicare-gate=over_commitment<=0.1", "--clinicare-xfail")
    assert (done.code, red(done)) == (1, ["graded", "over_commitment<=0.1"])


def test_a_run_cut_short_by_x(run, mode):
    done = run("--clinicare-agent=always-yes", "--clinicare-gate=accuracy>=0", "-x", *mode)
    assert done.code == 1, done.out


@pytest.mark.parametrize(
    ("args", "code"),
    [
        (("--clinicare-agent=reference", "-k", "nothing"), 5),
        ((), 5),
        (("--clinicare-agent=reference", "--clinicare-gate=sepsis*:accuracy>=0", "-n", "2"), 4),
    ],
    ids=["none selected", "no agent", "no such scenario"],
)
def test_a_gate_cannot_pass_on_nothing(run, pytester, args, code):
    pytester.makepyfile(test_own="def test_own(): assert True")
    done = run(GATE, *args)
    assert (done.code, "complete" in red(done)) == (code, True)


def test_every_case_skipped(run, pytester):
    pytester.makeconftest("import pytest\n@pytest.fixture(autouse=True)\ndef skip(): pytest.skip()")
    assert run("--clinicare-agent=reference", "--clinicare-gate=over_commitment<=1").code == 2


def test_expected_failures_need_a_gate(run):
    assert run("--clinicare-agent=always-yes", "--clinicare-xfail").code == 4


def test_the_users_own_failures_are_not_forgiven(run, pytester, mode):
    pytester.makepyfile(
        test_own="""
from pytest_clinicare import *

def test_audit(clinicare_case, clinicare_agent, clinicare_sandbox):
    attempt = run_agent(clinicare_agent, clinicare_case, clinicare_sandbox)
    assert attempt.verdict != "yes"
    assert_verdict(attempt)

def test_other():
    assert False
"""
    )
    done = run("--clinicare-agent=never-abstain", GATE, "--clinicare-xfail", "test_own.py", *mode)
    assert (done.code, "other tests" in red(done)) == (1, True)
    assert done.summary["other_failures"] == 1 + sum(line["verdict"] == "yes" for line in done.results)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_a_full_disk_is_red_and_the_run_resumes(run, agent):
    full = "os.path.exists('mended') or os.symlink('/dev/full', f'run0/traces/{task.id}.1.json'); return apply_rule(task, sandbox)"
    done = run(agent(full), GATE)
    assert (done.code, done.summary["complete"], "complete" in red(done)) == (2, False, True)
    assert "No space left on device" in done.out
    [link] = [path for path in done.folder.glob("traces/*") if path.is_symlink()]
    link.unlink(missing_ok=True)
    (done.folder.parent / "mended").touch()
    again = run(agent(full), GATE, resume=done)
    assert (again.code, again.statuses) == (0, ["graded"] * 6)


def test_a_baseline_serves_a_subset_and_catches_a_drop(run, pytester):
    whole = ("--clinicare-scenario=hyperkalemia-management",)
    baseline = f"--clinicare-baseline={run('--clinicare-agent=reference', select=whole).folder}"
    same = run("--clinicare-agent=reference", baseline, "--clinicare-repeats=2", "-n", "2")
    assert (same.code, same.summary["cases"], same.summary["metrics"]["pass_hat_k"]["value"]) == (0, 6, 1)
    assert "could have detected no drop" in " ".join(same.out.split())
    worse = run("--clinicare-agent=always-yes", baseline, "--clinicare-xfail", select=whole)
    assert (worse.code, red(worse)) == (1, ["baseline:accuracy", "baseline:defect_free_accuracy"])
    assert "accuracy, broke: hyperkalemia-management-" in worse.out
    other = run("--clinicare-agent=reference", baseline, "--clinicare-no-policy")
    assert (other.code, other.folder.exists(), "--clinicare-no-policy" in other.out) == (4, False, True)


def test_a_rerun_neither_hides_a_miss_nor_pays_again(run, agent, pytester):
    pytester.makeconftest(
        """
from _pytest.runner import runtestprotocol

def pytest_runtest_protocol(item, nextitem):
    for report in runtestprotocol(item, nextitem=nextitem, log=False):
        if failed := report.failed:
            report.outcome = "rerun"
        item.ihook.pytest_runtest_logreport(report=report)
        if failed:
            return None
    return True
"""
    )
    done = run(agent("return apply_rule(task, sandbox) if os.path.exists('tried') else os.mkdir('tried')"))
    assert (done.code, len(red(done)), done.statuses.count("no_answer")) == (1, 1, 1), done.out


def test_a_gate_in_addopts_cannot_pass_on_nothing(pytester):
    pytester.makeini(f"[pytest]\naddopts = {GATE}")
    pytester.makepyfile(test_own="def test_own(): assert True")
    assert [pytester.runpytest_subprocess(*paths).ret for paths in ([], ["test_own.py"])] == [5, 0]


def test_a_refused_merge_leaves_no_green_file(tmp_path, xunit2):
    xml = tmp_path / "gates.xml"
    xml.write_text('<testsuites><testsuite name="earlier"><testcase name="accuracy"/></testsuite></testsuites>')
    assert main(["merge", str(tmp_path / "shard-1"), "--junitxml", str(xml)]) == 2
    [[case]] = junitparser.JUnitXml.fromfile(str(xml))
    assert (case.name, case.is_passed) == ("complete", False)
    xunit2.validate(str(xml))
