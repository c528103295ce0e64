"""A case that runs out of time is a `limit` only if the model used the time."""

import threading
from types import SimpleNamespace

import pytest

from pytest_clinicare import Toolbox
from pytest_clinicare.agents import model_agent, provider_delay

from .helpers import LOOK
from .scripted import HANG, Broken, Fail, Say


@pytest.fixture
def now(monkeypatch):
    now = SimpleNamespace(seconds=1.0)
    monkeypatch.setattr(provider_delay, "time", SimpleNamespace(monotonic=lambda: now.seconds))
    return now


@pytest.mark.parametrize(
    ("requests", "at_fault"),
    [
        ([{"waits": [2, *[1] * 898]}], False),
        ([{"waits": [20]}] * 44 + [{"silence": 20}], False),
        ([{"waits": [440], "tokens": 30_000}] * 2 + [{"silence": 20}], False),
        ([{"silence": 1, "wasted": True}, {"waits": [1] * 899}], False),
        ([{"silence": 900}], True),
        ([{"waits": [2]}, {"silence": 898}], True),
        ([{"waits": [1] * 10, "silence": 890}], True),
        ([{"waits": [600]}, {"waits": [1] * 300}], True),
        ([{"waits": [20], "keep_alives": 9}] * 45, True),
        ([{"waits": [1] * 100, "wasted": True}, {"waits": [1] * 800}], True),
    ],
    ids=[
        *("writes slowly", "takes many turns", "reasons unseen", "one brief retry", "silent", "falls silent"),
        *("stalls", "silent queue", "queue with keep-alives", "broke off"),
    ],
)
def test_who_used_the_time(now, requests, at_fault):
    case = provider_delay.ProviderDelay(900)
    for request in requests:
        case.timings.append(timing := provider_delay.RequestTiming())
        for seconds in request.get("waits", []):
            now.seconds += seconds
            timing.add_output(4)
        now.seconds += request.get("silence", 0)
        timing.end()
        timing.wasted, timing.keep_alives = request.get("wasted", False), request.get("keep_alives", 0)
        timing.output_tokens = request.get("tokens", 0)
    assert case.provider_at_fault == at_fault


@pytest.fixture
def time_runs_out(monkeypatch, server, now):
    """Ends the case as soon as a condition holds, so that a slow machine tests the same thing."""

    def when(condition):
        def finishes_within(outcome, seconds):
            while not (condition() or server.over.wait(0.01)):
                assert not outcome.done(), outcome.result()
            return False

        monkeypatch.setattr(model_agent, "_finishes_within", finishes_within)

    return when


@pytest.mark.parametrize(
    ("turn", "pieces", "silence", "status"),
    [
        (HANG, 0, 800, "infra_error"),
        (Broken(Say("## Answer: No"), "stalls"), 1, 800, "infra_error"),
        (Broken(Say("## Answer: No"), "writes on"), 4, 0, "limit"),
    ],
    ids=["silent", "keep-alives", "writes on"],
)
def test_a_request_under_way_when_time_runs_out(
    play, server, now, time_runs_out, monkeypatch, turn, pieces, silence, status
):
    timings, init = [], provider_delay.RequestTiming.__init__
    monkeypatch.setattr(provider_delay.RequestTiming, "__init__", lambda self: (init(self), timings.append(self))[0])

    def under_way():
        if ready := len(server.requests) == 2 and len(timings[1].waits) >= pieces:
            now.seconds += silence
        return ready

    time_runs_out(under_way)
    done = play(LOOK, turn)
    assert done.status == status
    assert (done.result().usage.output_tokens > 20) == bool(pieces)


def test_time_lost_to_a_rate_limit_is_no_limit_even_if_it_runs_out_in_a_tool(
    play, server, waits, time_runs_out, monkeypatch
):
    in_tool = threading.Event()
    monkeypatch.setattr(Toolbox, "run", lambda *_: (in_tool.set(), server.over.wait()))
    time_runs_out(in_tool.is_set)
    assert play(Fail(429, headers={"retry-after": "60"}), LOOK).status == "infra_error"
