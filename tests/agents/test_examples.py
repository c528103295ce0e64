"""Each example runs by the command in its docstring, with the scripted server for its model."""

import os
import re
import shlex
import shutil
import sys
from pathlib import Path

import pytest

from ..helpers import HYPERKALEMIA, ROOT, suite
from .scripted import investigation, use


@pytest.mark.parametrize("example", sorted(ROOT.glob("examples/*.py")), ids=lambda path: path.stem)
def test_an_example_is_defect_free(run, server, pytester, monkeypatch, example):
    # As in an activated environment: `cmd:python` must be the interpreter that has the packages.
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    monkeypatch.setenv("MODEL", "m")
    shutil.copytree(example.parent, pytester.path / "examples")
    info = suite(HYPERKALEMIA, subset="smoke").cases[0]
    _, turns, answer = investigation(info)
    server.play(*turns, use("final_result" if "pydantic_ai" in example.name else "submit_answer", **answer))
    [command] = re.findall(r"(?m)^\s*pytest (.*)", example.read_text())
    done = run(*shlex.split(command), "-k", info.id)
    assert (done.code, done.statuses) == (0, ["graded"]), done.out
    assert done.results[0]["calls"] == len(turns)
