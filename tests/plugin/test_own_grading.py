"""A user's own scores: from a test, and from the hook for the bundled suite."""

import math

import pytest

from pytest_clinicare import Answer, SetupError, apply_rule
from pytest_clinicare.cli import main
from pytest_clinicare.runs.reader import read_run

from ..helpers import HYPERKALEMIA, attempt, suite

HOOKS = """
def clinicare_metrics():
    return [Metric(name="lookups", meaning="Calls made", higher_is_better=False, headline=True)]

def clinicare_grade(attempt):
    attempt.score("lookups", len(attempt.calls) * float(os.environ.get("SCALE", 1)))
    attempt.score("small", attempt.answer.value < 6)
"""
OWN_TEST = """
import pytest
from pytest_clinicare import *

@pytest.fixture
def attempt(clinicare_case, clinicare_agent, clinicare_sandbox):
    yield (done := run_agent(clinicare_agent, clinicare_case, clinicare_sandbox))
    done.score("in_teardown", True)

def test_own(attempt):
    if attempt.status != "infra_error":
        assert attempt.answer.value == 2 * attempt.calls[0].rows[0]["value"]
        attempt.score("in_test", attempt.answer.value)
    assert_verdict(attempt)
"""
FLAKY = """
def agent(task, sandbox):
    if "DOWN" in os.environ and task.id > "n-08":
        raise InfraError("503")
    return solve(task, sandbox)
"""


@pytest.fixture
def done():
    return attempt(apply_rule, suite(HYPERKALEMIA).cases[0])


def test_the_answer_and_the_calls_are_public(done):
    assert (type(done.answer), done.answer.verdict, done.calls[0].tool) == (Answer, done.verdict, "read_policy")
    done.score("words", len(done.question.split()))
    assert done.result().scores == {
        "process_score": 1,
        **{f"{of}_{score}": 1 for of in ("evidence", "policy") for score in ("grounding", "precision", "recall")},
        "words": done.scores["words"],
    }


@pytest.mark.parametrize(
    ("name", "value", "said"),
    [
        ("accuracy", 1, "already a metric"),
        ("process_score", 1, "already a metric"),
        ("billing_code", 0, "already a metric"),
        ("My score", 1, "small letters"),
        ("a", "high", "finite number"),
        ("a", math.nan, "finite number"),
        ("twice", 1, "recorded twice"),
    ],
)
def test_a_bad_score_is_refused(done, name, value, said):
    done.score("twice", 0)
    with pytest.raises(SetupError, match=said):
        done.score(name, value)


def test_a_hooks_scores_reach_everything(toy, mode, monkeypatch, pytester):
    done = toy(conftest=HOOKS)(
        "--clinicare-gate=small>=0.5", "--clinicare-gate=lookups<=1", "--clinicare-gate=guess<=0", *mode
    )
    assert (done.code, [gate["passed"] for gate in done.summary["gates"]]) == (1, [False, True, True]), done.out
    assert (done.summary["metrics"]["small"]["value"], done.properties["clinicare.lookups"]) == (0.25, "1.0")
    done.result.stdout.fnmatch_lines(["lookups * 1 * 12  Calls made (lower is better)", "small * 25.0% * to * 12"])

    monkeypatch.setenv("SCALE", "2")
    monkeypatch.syspath_prepend(pytester.path)
    assert main(["--plugin", "toy.py", "regrade", str(done.folder), "--out", "kept"]) == 0
    assert main(["--plugin", "conftest.py", "regrade", str(done.folder), "--out", "again"]) == 0
    assert [read_run(pytester.path / name).summary.metrics["lookups"].value for name in ("kept", "again")] == [1, 2]
    assert [main(["merge", name, "--baseline", str(done.folder)]) for name in ("kept", "again")] == [0, 2]


def test_a_hook_that_crashes_fails_the_run_and_keeps_the_grades(toy):
    done = toy(conftest="def clinicare_grade(attempt): 1 / (attempt.case != 'n-03')")("--clinicare-gate=accuracy>=1")
    assert (done.code, done.summary["other_failures"], set(done.statuses)) == (1, 1, {"graded"}), done.out


def test_a_tests_scores_and_its_assertions_survive_a_resume(toy, pytester, mode, monkeypatch):
    go = toy(FLAKY)
    pytester.makepyfile(test_own=OWN_TEST)
    args = ("test_own.py", "--clinicare-gate=in_test>=11", "--clinicare-gate=in_teardown>=1")
    monkeypatch.setenv("DOWN", "1")
    broken = go(*args)
    monkeypatch.delenv("DOWN")
    done = go(*args, *mode, resume=broken)
    assert (broken.code, done.code, done.outcomes, "reused 9 of 12" in done.out) == (2, 0, {"passed": 12}, True), (
        done.out
    )
    assert [line["scores"] for line in done.results] == [
        {"looked": True, "in_test": 2 * n, "in_teardown": True} for n in range(12)
    ]


def test_a_skip_after_the_attempt_does_not_hide_a_miss(toy, pytester):
    go = toy("agent = lambda task, sandbox: {'value': 0}")
    pytester.makepyfile(
        test_own="import pytest\nfrom pytest_clinicare import run_agent\ndef test_own(clinicare_case, clinicare_agent, clinicare_sandbox):\n    run_agent(clinicare_agent, clinicare_case, clinicare_sandbox)\n    pytest.skip()"
    )
    done = go("test_own.py")
    assert (done.code, done.outcomes) == (1, {"skipped": 12}), done.out
