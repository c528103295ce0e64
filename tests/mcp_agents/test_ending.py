"""However a case ends, nothing that its command started is left."""

import json
import math
import subprocess
import sys
import time
from types import SimpleNamespace

import psutil
import pytest

from pytest_clinicare.engine import agent_runner
from pytest_clinicare.mcp import command_session
from pytest_clinicare.mcp.process_tree import _alive

from ..helpers import attempt
from .conftest import messages, require


@pytest.fixture
def record(tmp_path, monkeypatch):
    monkeypatch.setattr(command_session, "_PATIENCE_SECONDS", 0.1)
    (tmp_path / "pids.json").touch()
    return tmp_path / "pids.json"


def survivors(record):
    pids = json.loads(record.read_text())
    assert len(pids) == 4
    return [
        each.pid for each in psutil.process_iter(["status"]) if each.pid in pids and each.info["status"] != "zombie"
    ]


def when_ready(monkeypatch, record, action):
    """Runs out the agent's time once its processes exist, so that a slow machine tests the same thing."""

    def run(job, timeout, real=agent_runner.run):
        def wait(seconds):
            deadline = time.monotonic() + 120
            while not record.read_text() and time.monotonic() < deadline:
                time.sleep(0.02)
            monkeypatch.setattr(agent_runner, "time", SimpleNamespace(monotonic=lambda: math.inf))
            action()

        job.wake.wait = wait
        return real(job, timeout)

    monkeypatch.setattr(agent_runner, "run", run)


@pytest.mark.parametrize(
    ("ending", "status"),
    [
        ("print('## Answer: Yes')", "graded"),
        ("call('submit_answer', verdict='yes'); hang()", "graded"),
        ("[call('describe_tables') for _ in range(3)]; hang()", "limit"),
    ],
)
def test_nothing_is_left(script, info, record, monkeypatch, ending, status, method_or_none):
    monkeypatch.setattr(command_session, "_LINGER_SECONDS", 0.1)
    assert (
        attempt(script(f"breed({str(record)!r})\n{ending}", method=method_or_none), info, max_calls=2).status == status
    )
    assert survivors(record) == []


def test_a_timeout_ends_the_tree_and_keeps_output_and_usage(script, info, record, monkeypatch, method_or_none):
    when_ready(monkeypatch, record, lambda: None)
    body = f"use('{{\"input_tokens\": 9}}'); print('thinking', file=sys.stderr); breed({str(record)!r}); hang()"
    result = attempt(script(body, method=method_or_none), info)
    assert survivors(record) == []
    assert "--clinicare-timeout" in result.result().error
    assert (result.status, result.result().usage.tokens, messages(result)) == ("limit", 9, {"stderr": "thinking\n"})


def test_ctrl_c_ends_the_tree(script, info, record, monkeypatch, method_or_none):
    def interrupt():
        raise KeyboardInterrupt

    when_ready(monkeypatch, record, interrupt)
    with pytest.raises(KeyboardInterrupt):
        attempt(script(f"breed({str(record)!r}); hang()", method=method_or_none), info)
    assert survivors(record) == []


@pytest.mark.parametrize("timeout", [0.001, 0.3])
def test_a_timeout_may_come_at_any_point(script, info, tmp_path, timeout, method_or_none):
    assert attempt(script("hang()", method=method_or_none), info, timeout=timeout).status == "limit"
    commands = [each.info["cmdline"] or () for each in psutil.process_iter(["cmdline"])]
    assert not [words for words in commands if str(tmp_path / "agent.py") in words]


def test_what_is_left_gets_sigterm_first(script, info, record, monkeypatch, method_or_none):
    monkeypatch.setattr(command_session, "_PATIENCE_SECONDS", 60)
    child = f"import signal, sys, time; signal.signal(signal.SIGTERM, lambda *_: sys.exit(open({str(record)!r}, 'w').write('asked'))); print(flush=True); time.sleep(600)"
    body = f"subprocess.Popen([sys.executable, '-S', '-c', {child!r}], stdout=subprocess.PIPE).stdout.readline()"
    attempt(script(body, method=method_or_none), info)
    assert record.read_text() == "asked"


def test_no_process_escapes_bubblewrap(script, info, record):
    orphan = f"import subprocess; print(subprocess.Popen([{sys.executable!r}, '-S', '-c', 'import time; time.sleep(60)'], env={{}}, start_new_session=True).pid)"
    body = f"subprocess.run([sys.executable, '-S', '-c', {orphan!r}])"
    pid = int(messages(attempt(script(body, method=require("bubblewrap")), info))["stdout"])
    assert not [each for each in psutil.process_iter() if each.pid == pid and _alive(each)]


def test_the_command_does_not_outlive_a_harness_that_is_killed(tmp_path, method_or_none):
    harness = """
import os, sys, time
from pathlib import Path
from pytest_clinicare.mcp.process_tree import ProcessTree
from pytest_clinicare.sandbox.confined import ROOT, Access, Confinement
confinement = Confinement(sys.argv[1], {ROOT: Access.WRITE}) if sys.argv[1] else None
tree = ProcessTree([sys.executable, '-S', '-c', 'import time; time.sleep(600)'], Path(), os.environ | {'CLINICARE_MCP_URL': os.getcwd()}, Path(os.devnull), confinement)
print(tree.members()[0].pid, flush=True)
input()
os._exit(1)
"""
    with subprocess.Popen(
        [sys.executable, "-c", harness, method_or_none or ""],
        cwd=tmp_path,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
    ) as parent:
        command = psutil.Process(int(parent.stdout.readline()))
        parent.communicate(b"\n")
    deadline = time.monotonic() + 60
    while _alive(command) and time.monotonic() < deadline:
        time.sleep(0.02)
    assert not _alive(command)
