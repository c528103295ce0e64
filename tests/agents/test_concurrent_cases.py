"""One model agent, called for several cases at once."""

import json
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from pytest_clinicare.agents import case_requests, model_agent
from pytest_clinicare.engine.case_run import CaseRun
from pytest_clinicare.sandbox.recorder import Stopped

from ..helpers import HYPERKALEMIA, attempt, suite
from .helpers import LOOK, YES, history
from .scripted import HANG, Fail, Say
from .test_failures import is_probe

N = 8


@pytest.fixture
def api():
    return "completions"


def at_once(agent, server, reply):
    """Runs N cases. The server answers none of their first requests until it has them all."""
    barrier, places = threading.Barrier(N, timeout=60), threading.Semaphore(N)

    def turn(request):
        if places.acquire(blocking=False):
            barrier.wait()
        return reply(request)

    server.play(turn)
    with ThreadPoolExecutor(N) as pool:
        return list(pool.map(lambda info: attempt(agent, info).result(), suite(HYPERKALEMIA).cases[:N]))


def test_cases_that_fail_together_count_once_towards_stopping_the_run(model, server):
    agent = model(retries=0)
    rounds = [at_once(agent, server, lambda _: Fail(500)) for _ in range(3)]
    assert [{"cases in a row" in each.error for each in results} for results in rounds] == [{False}, {False}, {True}]


def test_a_filter_that_refuses_everything_is_probed_once_and_blamed_on_four_cases_at_most(model, server):
    results = at_once(model(), server, lambda _: Fail(403, "This account was flagged."))
    assert [each.status for each in results].count("infra_error") >= N - 4
    assert sum(map(is_probe, server.requests)) == 1


@pytest.mark.parametrize(("probe_tokens", "status"), [(9000, "graded"), (2048, "infra_error")])
def test_one_case_pays_for_the_truncation_probe(model, server, probe_tokens, status):
    def reply(request):
        return Say(calls=YES.calls, prompt_tokens=probe_tokens if is_probe(request) else 2048)

    assert {each.status for each in at_once(model(), server, reply)} == {status}
    assert sum(map(is_probe, server.requests)) == 1


@pytest.mark.parametrize(
    "streamed",
    [Fail(422, "Extra inputs"), Fail(500, "No tools with stream"), Say(calls=LOOK.calls, fields={"usage": None})],
    ids=["refused", "500", "no usage"],
)
def test_a_late_reply_does_not_undo_the_fallback_from_streams(model, server, streamed):
    agent, first, learned = model(), threading.Semaphore(1), threading.Event()

    def reply(request):
        if request.get("stream"):
            assert first.acquire(blocking=False) or learned.wait(60)
            return streamed
        if len(history(request)) < 4:
            return LOOK
        learned.set()
        return YES

    assert {each.status for each in at_once(agent, server, reply)} == {"graded"}
    assert [bool(request.get("stream")) for request in server.requests].count(True) == N
    assert not any(map(is_probe, server.requests))


def test_retries_are_spread_out_and_never_early(play, waits, monkeypatch):
    monkeypatch.setattr(case_requests.random, "uniform", lambda low, high: high)
    assert play(*(Fail(429, headers={"retry-after": wait}) for wait in ("8", "60")), YES).status == "graded"
    assert waits == [10, 65]


def test_a_cancelled_case_drops_its_request(model, server, monkeypatch):
    run, dropped = CaseRun(suite(HYPERKALEMIA), suite(HYPERKALEMIA).cases[0]), threading.Event()
    monkeypatch.setattr(model_agent, "_WAKE_SECONDS", 0.05)
    cancel = case_requests.CaseRequests.cancel
    monkeypatch.setattr(case_requests.CaseRequests, "cancel", lambda self: (cancel(self), dropped.set()))
    server.play(lambda _: run.cancel() or HANG)
    with pytest.raises(Stopped):
        run.run(model(), run.sandbox)
    run.close()
    assert dropped.wait(30)


def test_a_whole_run_keeps_each_conversation_apart(run, server):
    server.play(lambda request: LOOK if len(history(request)) == 1 else YES)
    done = run("--clinicare-agent=openai:m", "--clinicare-concurrency=3", "-n", "2")
    assert [(each["status"], each["calls"], each["usage"]["output_tokens"]) for each in done.results] == [
        ("graded", 1, 40)
    ] * 6, done.out
    assert len({json.dumps(history(request)[0]) for request in server.requests}) == 6
