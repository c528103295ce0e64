"""A forked pytest session is like one in a new interpreter."""

import functools
import json
import os
import signal
import sys
from pathlib import Path

import pytest

from .forking import FOLDER, SCRIPTS

DESCRIBE = """
import json, os, signal, sys, tempfile

def pytest_configure(config):
    streams = [sys.__stdin__, sys.__stdout__, sys.__stderr__]
    state = {
        "arguments": [sys.argv, sys.orig_argv[1:], getattr(sys.modules["__main__"], "__file__", None)],
        "paths": [sys.path, os.getcwd(), tempfile.gettempdir()],
        "environment": {name: value for name, value in os.environ.items() if "FORK" not in name and "RUNUID" not in name},
        "signals": [str(signal.getsignal(number)).split(" at ")[0] for number in signal.Signals],
        "descriptors": len(os.listdir("/proc/self/fd")),
        "streams": [(each.name, each.encoding, each.errors, each.line_buffering, each.write_through) for each in streams],
    }
    with open(os.environ.get("PYTEST_XDIST_WORKER", "controller") + ".json", "w") as file:
        json.dump({"state": state, "hash": hash("text"), "forked": "duckdb" in sys.modules}, file)
"""


@pytest.fixture(autouse=True)
def needs_servers():
    if FOLDER not in os.environ:
        pytest.skip("nothing is forked")


def described(pytester, *command):
    pytester.makeconftest(DESCRIBE)
    assert pytester.run(*command, "-p", "no:hypothesispytest", "-p", "no:anyio").ret == 5
    return [json.loads(path.read_text()) for path in sorted(pytester.path.glob("*.json"))]


@pytest.mark.parametrize("command", [(sys.executable, "-mpytest", "-n", "2"), SCRIPTS[:1]], ids=["xdist", "script"])
def test_a_forked_process_starts_as_a_new_one_does(pytester, monkeypatch, command):
    monkeypatch.setenv("TMPDIR", str(pytester.mkdir("temporary")))
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)
    # readline exports these behind the back of os.environ, so only a new worker would inherit them.
    monkeypatch.setenv("COLUMNS", "80")
    monkeypatch.setenv("LINES", "24")
    forked = described(pytester, *command)
    monkeypatch.setattr(pytester, "popen", functools.partial(pytest.Pytester.popen, pytester))
    fresh = described(pytester, *command)
    assert [(one["forked"], other["forked"]) for one, other in zip(forked, fresh, strict=True)] == [
        (True, False)
    ] * len(fresh)
    for one, other in zip(forked, fresh, strict=True):
        for name, value in other["state"].items():
            assert one["state"][name] == value, name
    assert len({each["hash"] for each in forked}) == len({each["hash"] for each in fresh})


def test_a_server_has_one_thread_and_a_signal_is_reported(pytester):
    pytester.makeconftest(
        """
        import os, pathlib, psutil, signal
        pathlib.Path("threads").write_text(str(psutil.Process().parent().parent().num_threads()))
        os.kill(os.getpid(), signal.SIGTERM)
        """
    )
    assert (pytester.runpytest_subprocess().ret, Path("threads").read_text()) == (-signal.SIGTERM, "1")
