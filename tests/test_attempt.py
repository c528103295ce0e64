"""Running one agent on one case: statuses and limits."""

import asyncio
import contextlib
import threading
import time

import pytest

from pytest_clinicare import InfraError, ToolError, apply_rule, assert_defect_free, assert_verdict, run_agent
from pytest_clinicare._errors import SetupError
from pytest_clinicare.engine.case_run import CaseRun
from pytest_clinicare.engine.suite import Suite
from pytest_clinicare.registry import current
from pytest_clinicare.tracks.audit import attempt_grade
from pytest_clinicare.tracks.audit.catalog import catalog
from pytest_clinicare.tracks.settings import Settings

from .helpers import HYPERKALEMIA, attempt, suite, variant


@pytest.fixture
def info():
    return variant("calcium_given")


def test_the_assertions(info):
    wrong, bare = (attempt(lambda task, sandbox, v=verdict: {"verdict": v}, info) for verdict in ("no", "yes"))
    with pytest.raises(AssertionError, match="expected Yes, answered No"):
        assert_verdict(wrong)
    assert_verdict(bare)
    with pytest.raises(AssertionError, match="right verdict, with defects: unsupported_verdict"):
        assert_defect_free(bare)
    assert_defect_free(attempt(apply_rule, info))


def test_a_busy_agent_is_stopped_and_the_next_case_runs(info):
    stopped = threading.Event()

    def spins(task, sandbox):
        try:
            while True:
                with contextlib.suppress(Exception):
                    sum(range(100))
        finally:
            stopped.set()

    assert attempt(spins, info, timeout=0.3).status == "limit"
    assert stopped.wait(30)
    assert attempt(apply_rule, info).defect_free


def test_an_async_agent_is_cancelled(info):
    cancelled = threading.Event()

    async def waits(task, sandbox):
        sandbox.call("list_admissions")
        try:
            await asyncio.sleep(600)
        finally:
            cancelled.set()

    result = attempt(waits, info, timeout=1)
    assert (result.status, result.result().calls) == ("limit", 1)
    assert cancelled.wait(30)


def test_a_late_answer_does_not_count(info):
    def slow(task, sandbox):
        time.sleep(1)
        return apply_rule(task, sandbox)

    result = attempt(slow, info, timeout=0.1)
    assert (result.status, result.verdict, result.correct) == ("limit", None, False)


def test_the_call_limit_counts_errors_and_calls_from_python(info):
    def stubborn(task, sandbox):
        with contextlib.suppress(ToolError):
            sandbox.call("nonsense")
        with contextlib.suppress(BaseException):
            sandbox.call("run_python", code="for _ in range(10):\n    list_admissions()")
        return {"verdict": "yes"}

    result = attempt(stubborn, info, max_calls=5)
    assert (result.status, result.result().calls, result.correct) == ("limit", 5, False)
    assert "more than 5 tool calls" in result.explanation


def test_exactly_the_limit_is_allowed(info):
    def frugal(task, sandbox):
        sandbox.call("list_admissions")
        return {"verdict": "yes"}

    assert attempt(frugal, info, max_calls=1).status == "graded"


def test_a_provider_error_inside_a_task_group(info):
    async def down():
        raise InfraError("503")

    async def agent(task, sandbox):
        async with asyncio.TaskGroup() as group:
            group.create_task(down())

    assert attempt(agent, info).status == "infra_error"


def test_our_own_crash_is_not_the_agents_miss(info, monkeypatch):
    monkeypatch.setattr(attempt_grade, "grade_process", lambda *args: 1 / 0)
    result = attempt(apply_rule, info)
    assert result.status == "infra_error"
    assert "The grader of the audit track failed" in result.explanation


def test_a_case_takes_one_attempt(info):
    case, other = CaseRun(suite(HYPERKALEMIA), info), CaseRun(suite(HYPERKALEMIA), info)
    with pytest.raises(SetupError, match="another case"):
        run_agent(apply_rule, case.case(), other.sandbox)
    run_agent(apply_rule, case.case(), case.sandbox)
    with pytest.raises(SetupError, match="one attempt"):
        run_agent(apply_rule, case.case(), case.sandbox)


@pytest.mark.parametrize(("subset", "pairs"), [("smoke", 1), ("dev", 3)])
@pytest.mark.parametrize("seed", [0, 1])
def test_subsets_hold_whole_twins_and_all_four_verdicts(subset, pairs, seed):
    cases = Suite(Settings(subset=subset, seed=seed), current()).cases
    scenarios = len(catalog().scenarios)
    assert (len(cases), len({case.twin for case in cases})) == (2 * pairs * scenarios, pairs * scenarios)
    assert len({case.expected for case in cases}) == 4
