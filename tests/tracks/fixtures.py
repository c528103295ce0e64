"""Runs pytest sessions on the toy track, which needs no charts."""

import functools
import shutil
import textwrap

import pytest

from . import toy as toy_module


@pytest.fixture
def toy(pytester, run):
    """Returns a function that writes an agent and more of conftest.py, and then a function that runs them."""
    shutil.copy(toy_module.__file__, pytester.path)

    def write(agent="agent = solve", conftest=""):
        head = "import asyncio, logging, os, signal, threading, time\nimport pytest\nfrom pathlib import Path\nfrom pytest_clinicare import *\nfrom toy import solve\n"
        (pytester.path / "myagent.py").write_text(head + textwrap.dedent(agent))
        (pytester.path / "conftest.py").write_text(
            f"{head}from toy import clinicare_tracks\n{textwrap.dedent(conftest)}"
        )
        return functools.partial(run, select=("--clinicare-track=toy", "--clinicare-agent=myagent"))

    return write
