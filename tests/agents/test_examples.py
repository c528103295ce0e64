"""Each example runs by the command in its docstring, with the scripted server for its model."""

import os
import re
import shlex
import shutil
import sys
from pathlib import Path

import pytest

from ..helpers import HYPERKALEMIA, ROOT, suite
from .scripted import Fail, investigation, use


@pytest.mark.parametrize("example", sorted(ROOT.glob("examples/*.py")), ids=lambda path: path.stem)
def test_an_example_is_defect_free_and_knows_a_providers_fault(run, server, pytester, monkeypatch, example):
    # As in an activated environment: `cmd:python` must be the interpreter that has the packages.
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    monkeypatch.setenv("MODEL", "m")
    shutil.copytree(example.parent, pytester.path / "examples")
    info, twin = suite(HYPERKALEMIA, subset="smoke").cases
    _, turns, answer = investigation(info)
    server.play(*turns, use("final_result" if "pydantic_ai" in example.name else "submit_answer", **answer))
    server.scripts[investigation(twin)[0]] = [Fail(401)]
    [command] = re.findall(r"(?m)^\s*pytest (.*)", example.read_text())
    done = run(*shlex.split(command), "-k", f"{info.id} or {twin.id}")
    assert (done.code, done.statuses) == (2, ["graded", "infra_error"]), done.out
    assert (done.results[0]["defect_free"], done.results[0]["calls"]) == (True, len(turns))
