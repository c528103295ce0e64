"""Which gates apply to a run, and which selections of cases can pass them."""

import pytest

from pytest_clinicare.cli import main

from ..helpers import HYPERKALEMIA

EASY, HARD = "accuracy>=0.5", "over_commitment<=0.3"
REFERENCE = "--clinicare-agent=reference"
MOODY = """
import os
from pytest_clinicare import apply_rule

def agent(task, sandbox):
    if (task.id == os.environ["ODD_ONE"]) == (os.environ["MOOD"] == "bad"):
        return apply_rule(task, sandbox)
    return {"verdict": "no" if apply_rule(task, sandbox).verdict == "yes" else "yes"}
"""


def states(done):
    return {
        gate["gate"]: "pass" if gate["passed"] else "undecided" if gate["undecided"] else "fail"
        for gate in done.summary["gates"]
    }


def test_the_gates_of_the_ini_file_and_the_command_line_add_up(run, pytester, mode):
    pytester.makeini(f"[pytest]\nclinicare_gate = {HARD}\naddopts = --clinicare-gate cases>=6")
    done = run("--clinicare-agent=always-yes", "--clinicare-gate=seconds_per_case<=60", *mode)
    assert (done.code, states(done)) == (1, {HARD: "fail", "cases>=6": "pass", "seconds_per_case<=60": "pass"})
    assert done.properties["clinicare.gate.cases>=6"].endswith("On 6 of the suite's 750 cases.")


def test_baselines_and_agent_options_add_up(run, pytester):
    pytester.makepyfile(
        bot="class agent:\n  def __init__(self, a, b): assert (a, b) == (1, 3)\n  def __call__(self, *_): return {'verdict': 'yes'}"
    )
    good, bad = (run(f"--clinicare-agent={name}").folder for name in ("reference", "always-yes"))
    pytester.makeini(f"[pytest]\nclinicare_baseline = {good}\nclinicare_agent_option = a=1 b=2\nclinicare_seed = 4")
    done = run(
        "--clinicare-agent=bot", "--clinicare-agent-option=b=3", f"--clinicare-baseline={bad}", "--clinicare-seed=0"
    )
    assert (done.code, states(done)["baseline:accuracy"], states(done)["baseline2:accuracy"]) == (
        2,
        "undecided",
        "pass",
    )
    assert "took the place of the values in the ini file or PYTEST_ADDOPTS: --clinicare-seed\n" in done.out
    assert main(["report", str(done.folder), "--markdown", "out.md", "--html", "out.html"]) == 0
    for text in [(pytester.path / name).read_text() for name in ("out.md", "out.html")]:
        assert (text.count("Against the baseline"), "2 of 4 gates undecided" in text) == (2, True)


@pytest.mark.parametrize(
    ("args", "said"),
    [
        (
            ("--clinicare-agent=always-yes",),
            "--clinicare-agent takes one value, and was given 'reference' and 'always-yes'",
        ),
        (("--clinicare-seed", "1", "--clinicare-seed=2"), "--clinicare-seed takes one value"),
        (("--clinicare-agent-option=a=1", "--clinicare-agent-option=a=2"), "option a is given twice"),
    ],
)
def test_a_second_value_is_refused(run, args, said):
    done = run(REFERENCE, *args)
    assert (done.code, said in done.out, done.xml.find(".//failure") is not None) == (4, True, True)


def test_the_clinicare_command_refuses_a_second_value(capsys):
    with pytest.raises(SystemExit):
        main(["merge", "run", "--out", "a", "--out", "b"])
    assert "--out was given twice" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("ini", "narrowing"),
    [
        (f"clinicare_gate = {EASY}", ("-k", "not 22")),
        (f"clinicare_gate = {EASY}", ("-m", "trap", "-n", "2")),
        (f"addopts = --clinicare-gate={EASY}", ("--deselect", f"clinicare::test_audit[{HYPERKALEMIA}-22]")),
        (f"clinicare_gate = {EASY}", ("--clinicare-repeats=2", "-k", "r1")),
    ],
    ids=["-k", "-m", "--deselect", "repeats"],
)
def test_only_a_typed_gate_passes_on_a_narrowed_run(run, pytester, ini, narrowing):
    pytester.makeini(f"[pytest]\n{ini}")
    done = run(REFERENCE, "--clinicare-gate=cases>=1", *narrowing)
    assert (done.code, states(done)) == (2, {EASY: "undecided", "cases>=1": "pass"}), done.out


def test_a_filter_that_leaves_every_case_does_not_narrow(run, pytester):
    pytester.makeini(f"[pytest]\nclinicare_gate = {EASY}\naddopts = -m 'not trap or clinicare'")
    done = run(REFERENCE)
    assert (done.code, "Every gate passed, on 6 of the suite's 750 cases." in done.out) == (0, True)


def test_a_test_that_returns_early_narrows_the_run(run, pytester):
    pytester.makeini(f"[pytest]\nclinicare_gate = {EASY}")
    pytester.makepyfile(
        test_own="""
        from pytest_clinicare import run_agent

        def test_own(clinicare_case, clinicare_agent, clinicare_sandbox):
            if clinicare_case.id.endswith("22"):
                run_agent(clinicare_agent, clinicare_case, clinicare_sandbox)
        """
    )
    assert states(run(REFERENCE, "test_own.py")) == {EASY: "undecided"}


def test_narrowed_shards_do_not_pass_the_ini_files_gates(run, pytester):
    pytester.makeini(f"[pytest]\nclinicare_gate = {EASY}")
    shards = [run(REFERENCE, "-k", "not 22", f"--clinicare-shard={index}/2") for index in (1, 2)]
    assert main(["merge", *(str(shard.folder) for shard in shards)]) == 2


@pytest.mark.parametrize("how", [("--lf",), ("--lf", "-n", "2"), ("--sw",)], ids=" ".join)
def test_cases_chosen_by_earlier_outcomes_never_pass(run, pytester, monkeypatch, how):
    """The agent misses the last case alone. Then it gets that one right, and misses all the others."""
    monkeypatch.setenv("PYTEST_ADDOPTS", "-p no:hypothesispytest -p no:anyio")
    monkeypatch.setenv("ODD_ONE", run(REFERENCE).results[-1]["case"])
    pytester.makepyfile(myagent=MOODY)
    monkeypatch.setenv("MOOD", "good")
    assert run("--clinicare-agent=myagent", how[0]).outcomes == {"passed": 5, "failed": 1}
    monkeypatch.setenv("MOOD", "bad")
    done = run("--clinicare-agent=myagent", f"--clinicare-gate={EASY}", "--clinicare-baseline=run0", *how)
    assert (done.code, done.outcomes["passed"], set(states(done).values())) == (2, 1, {"undecided"}), done.out
    assert main(["merge", str(done.folder), "--gate", EASY]) == 2
    assert main(["baseline", str(done.folder), "--out", "baseline.json"]) == 2


def test_a_path_after_a_space_cannot_hide_the_ini_file(pytester, monkeypatch):
    elsewhere, project = pytester.mkdir("elsewhere"), pytester.mkdir("project")
    (pytester.path / "pytest.ini").write_text("[pytest]")
    (project / "pytest.ini").write_text("[pytest]\nclinicare_gate = cases>=750")
    monkeypatch.chdir(project)
    done = pytester.runpytest_subprocess(REFERENCE, "-k", f"{HYPERKALEMIA}-10", "--clinicare-run", elsewhere)
    assert (done.ret, f"Write --clinicare-run={elsewhere}" in done.stderr.str()) == (4, True)


@pytest.mark.parametrize(
    ("args", "code"), [((), 5), (("-m", "not other"), 0), ((".",), 0), ((".", "--clinicare-seed=1"), 5)]
)
def test_a_filter_in_addopts_does_not_excuse_a_run_with_no_case(pytester, args, code):
    pytester.makeini(f"[pytest]\nclinicare_gate = {EASY}\naddopts = -m 'not slow'")
    pytester.makepyfile(test_own="def test_own(): assert True")
    assert pytester.runpytest_subprocess(*args).ret == code


def test_a_merge_keeps_the_gates_that_a_whole_run_failed(run):
    folder = str(run(REFERENCE, "--clinicare-gate=cases>=750").folder)
    assert [main(["merge", folder, *more]) for more in ([], ["--gate", EASY])] == [1, 1]
    assert (main(["regrade", folder, "--out", "copy"]), main(["merge", "copy", "--gate", EASY])) == (0, 0)


def test_a_run_that_x_stops_at_its_last_case_shows_no_pass(run, agent):
    done = run(agent("return 'Answer: ambiguous'"), f"--clinicare-gate={EASY}", "--clinicare-max-ungraded=0.5", "-x")
    assert (done.code, states(done)) == (1, {"complete": "fail", EASY: "undecided"})
