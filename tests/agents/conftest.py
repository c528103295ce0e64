from types import SimpleNamespace

import pytest

from pytest_clinicare.agents import case_requests
from pytest_clinicare.engine.agent_loader import load_agent
from pytest_clinicare.registry import current

from ..helpers import HYPERKALEMIA, ROOT, attempt, suite
from .helpers import APIS


@pytest.fixture(params=APIS)
def api(request):
    return request.param


@pytest.fixture
def model(api, server):
    made = []

    def make(**options):
        spec, own = APIS[api]
        made.append(load_agent(spec, current().agents, ROOT, own | options))
        return made[-1]

    yield make
    for agent in made:
        agent.client.close()


@pytest.fixture
def play(model, server):
    def go(*turns, options=None, **settings):
        server.play(*turns)
        return attempt(model(**options or {}), suite(HYPERKALEMIA).cases[0], **settings)

    return go


@pytest.fixture
def waits(monkeypatch):
    """The pauses between tries, which take no time."""
    waits = []
    monkeypatch.setattr(case_requests, "time", SimpleNamespace(sleep=waits.append))
    monkeypatch.setattr(case_requests.random, "uniform", lambda low, high: low)
    return waits
