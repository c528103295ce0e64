"""Fixtures that run whole pytest sessions."""

import json
import xml.etree.ElementTree as ET

import pytest

from .helpers import HYPERKALEMIA


class Run:
    """A finished pytest session, and what it left behind."""

    def __init__(self, result, folder):
        self.code = result.ret
        self.out = f"{result.stdout.str()}\n{result.stderr.str()}"
        self.result = result
        self.folder = folder

    @property
    def outcomes(self):
        return self.result.parseoutcomes()

    @property
    def results(self):
        lines = (self.folder / "results.jsonl").read_text().splitlines()
        return sorted(map(json.loads, lines), key=lambda line: (line["case"], line["repeat"]))

    @property
    def statuses(self):
        return [line["status"] for line in self.results]

    @property
    def summary(self):
        return json.loads((self.folder / "summary.json").read_text())

    @property
    def xml(self):
        return ET.parse(self.folder.with_suffix(".xml")).getroot()

    @property
    def properties(self):
        return {node.get("name"): node.get("value") for node in self.xml.findall("testsuite/properties/property")}


@pytest.fixture(params=[(), ("-n", "2")], ids=["serial", "xdist"])
def mode(request):
    return request.param


@pytest.fixture
def run(pytester, monkeypatch):
    """Runs pytest in a process of its own, by default on the six cases of one scenario's dev subset."""
    # As in a user's environment, which has none of the test suite's own plugins. They are slow to load.
    monkeypatch.setenv("PYTEST_ADDOPTS", "-p no:hypothesispytest -p no:anyio -p no:cacheprovider")
    numbers = iter(range(100))

    def go(*args, select=(f"--clinicare-scenario={HYPERKALEMIA}", "--clinicare-subset=dev"), resume=None):
        folder = resume.folder if resume else pytester.path / f"run{next(numbers)}"
        args += ("--clinicare-resume",) if resume else ()
        own = {str(argument).partition("=")[0] for argument in args} - {"--clinicare-scenario", "--clinicare-cases"}
        defaults = (f"--clinicare-run={folder}", f"--junitxml={folder}.xml", *select)
        defaults = [each for each in defaults if not (each.startswith("--") and each.partition("=")[0] in own)]
        return Run(pytester.runpytest_subprocess("-W", "error", *defaults, *args, timeout=240), folder)

    return go


@pytest.fixture
def agent(pytester):
    """Writes an agent that does `body` on the dev subset's last case, and is the reference on the others."""
    from .helpers import suite

    last = suite(HYPERKALEMIA, subset="dev").cases[-1].id

    def write(body):
        pytester.makepyfile(
            myagent=f"""
import asyncio, logging, os, signal, sys, time
from os import _exit
from pytest_clinicare import *

def agent(task, sandbox):
    if task.id != {last!r}:
        return apply_rule(task, sandbox)
    {body}
"""
        )
        return "--clinicare-agent=myagent"

    return write
