"""Each example runs by the command in its docstring, with the scripted server for its model."""

import os
import re
import shlex
import shutil
import sys
from pathlib import Path

import pytest

from pytest_clinicare.engine.agent_loader import load_agent

from ..helpers import HYPERKALEMIA, ROOT, attempt, suite
from . import image_tool
from .helpers import LOOK, YES
from .scripted import Fail, Say, investigation, use


@pytest.mark.parametrize("example", sorted(ROOT.glob("examples/*.py")), ids=lambda path: path.stem)
def test_an_example_is_defect_free_and_knows_a_providers_fault(run, server, pytester, monkeypatch, example):
    # As in an activated environment: `cmd:python` must be the interpreter that has the packages.
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    monkeypatch.setenv("MODEL", "m")
    shutil.copytree(example.parent, pytester.path / "examples")
    pytester.makeconftest(image_tool.SOURCE)
    info, twin = suite(HYPERKALEMIA, subset="smoke").cases
    _, turns, answer = investigation(info)
    turns.insert(0, use("get_film"))
    server.play(
        Say("<thinking>\n## Answer: No\n</thinking>"),
        *turns,
        use("final_result" if "pydantic_ai" in example.name else "submit_answer", **answer),
    )
    server.scripts[investigation(twin)[0]] = [Fail(401)]
    [command] = re.findall(r"(?m)^\s*pytest (.*)", example.read_text())
    done = run(*shlex.split(command), "-k", f"{info.id} or {twin.id}")
    assert (done.code, done.statuses) == (2, ["graded", "infra_error"]), done.out
    assert (done.results[0]["defect_free"], done.results[0]["calls"]) == (True, len(turns))
    assert image_tool.film(0).base64 in str(server.requests)


@pytest.mark.parametrize("name", ["plain_function.py", "async_class.py:Auditor"])
@pytest.mark.parametrize(
    ("turns", "status"),
    [
        ([Say(calls=YES.calls, stop="network_error")], "infra_error"),
        ([Say(calls=YES.calls, stop="length")], "limit"),
        ([Fail(400, "The prompt is too long for the context.")], "infra_error"),
        ([LOOK, Fail(400, "The prompt is too long for the context.")], "limit"),
    ],
)
def test_an_example_grades_no_broken_reply_and_knows_a_full_context(server, monkeypatch, name, turns, status):
    monkeypatch.setenv("MODEL", "m")
    server.play(*turns)
    agent = load_agent(f"examples/{name}", {}, ROOT, {"model": "m"} if "Auditor" in name else {})

    async def closing(task, sandbox):
        async with agent.client:
            return await agent(task, sandbox)

    assert attempt(closing if "Auditor" in name else agent, suite(HYPERKALEMIA).cases[0]).status == status
