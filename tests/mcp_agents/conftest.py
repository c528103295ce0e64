import json
import shlex
import sys
from pathlib import Path

import pytest

from pytest_clinicare import apply_rule
from pytest_clinicare.engine.agents import load_agent

from ..helpers import HYPERKALEMIA, attempt, suite

HERE = Path(__file__).parent
PYTHON = shlex.quote(sys.executable)


def plan(info):
    """The case's prompt, and the reference's calls, of which the last submits its answer."""
    found = []

    def agent(task, sandbox):
        answer = apply_rule(task, sandbox)
        calls = [(call.tool, call.args) for call in sandbox._recorder.calls if not call.parent]
        found.extend([task.prompt.rstrip(), [*calls, ("submit_answer", answer.model_dump(mode="json"))]])
        return answer

    assert attempt(agent, info).defect_free
    return found


def messages(result):
    return {message["role"]: message["content"] for message in json.loads(result._trace)["messages"]}


@pytest.fixture
def info():
    return suite(HYPERKALEMIA).cases[0]


@pytest.fixture
def script(tmp_path):
    """An agent that runs `body` as a command, with the names of light.py."""

    def make(body, arguments=""):
        (tmp_path / "agent.py").write_text(f"import sys\nsys.path.append({str(HERE)!r})\nfrom light import *\n{body}")
        return load_agent(f"cmd:{PYTHON} -S agent.py {arguments}", {}, tmp_path)

    return make
