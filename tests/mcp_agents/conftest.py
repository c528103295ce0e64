import functools
import json
import os
import shlex
import shutil
import sys
from pathlib import Path

import pytest

from pytest_clinicare import apply_rule
from pytest_clinicare.engine.agent_loader import load_agent
from pytest_clinicare.mcp import command_agent
from pytest_clinicare.sandbox import confined

from ..helpers import HYPERKALEMIA, attempt, suite

HERE = Path(__file__).parent
PYTHON = shlex.quote(sys.executable)


def plan(info):
    """The case's prompt, and the reference's calls, of which the last submits its answer."""
    found = []

    def agent(task, sandbox):
        answer = apply_rule(task, sandbox)
        calls = [(call.tool, call.args) for call in sandbox._recorder.calls if not (call.parent or call.error)]
        found.extend([task.prompt.rstrip(), [*calls, ("submit_answer", answer.model_dump(mode="json"))]])
        return answer

    assert attempt(agent, info).defect_free
    return found


def messages(result):
    return {message["role"]: message["content"] for message in json.loads(result.trace)["messages"]}


@pytest.fixture
def info():
    return suite(HYPERKALEMIA).cases[0]


works = functools.cache(confined.works)


def require(method):
    """Skips a method that this system lacks. In CI it must have one of them."""
    if method and not works(method):
        stop = pytest.fail if os.environ.get("CI") and not any(map(works, confined.METHODS)) else pytest.skip
        stop(f"{method} does not work on this system")
    return method


@pytest.fixture(params=confined.METHODS)
def method(request):
    return require(request.param)


@pytest.fixture(params=[None, *confined.METHODS])
def method_or_none(request):
    return require(request.param)


@pytest.fixture
def load(tmp_path, monkeypatch):
    """Loads a command from tmp_path, and confines it by the given method."""

    def make(words, method=None):
        agent = load_agent(f"cmd:{words}", {}, tmp_path)
        if method:
            monkeypatch.setattr(command_agent, "find_method", lambda: method)
            assert agent.confine([tmp_path], tmp_path / "runs" / "this", []) == method
        return agent

    return make


@pytest.fixture
def script(tmp_path, load):
    """An agent that runs `body` as a command, with the names of light.py."""

    def make(body, arguments="", method=None):
        shutil.copy(HERE / "light.py", tmp_path)
        (tmp_path / "agent.py").write_text(f"from light import *\n{body}")
        return load(f"{PYTHON} -S agent.py {arguments}", method)

    return make
