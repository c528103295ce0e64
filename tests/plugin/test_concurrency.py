"""--clinicare-concurrency keeps N cases in flight, and the run is otherwise a serial one."""

import json
import os
import pty
import subprocess
import sys

import pytest

N = "--clinicare-concurrency=3"
# Each waits until exactly three are in flight, and later cases end first.
SYNC = """
barrier, flying = threading.Barrier(3 if "TOGETHER" in os.environ else 1, timeout=60), set()

def agent(task, sandbox):
    flying.add(task.id)
    assert len(flying) <= 3
    time.sleep(0.02 * (2 - barrier.wait()))
    print("printed by", task.id)
    logging.warning("logged by %s", task.id)
    flying.remove(task.id)
    if task.id == "n-04":
        raise ValueError("crash")
    return {"value": -1} if task.id == "n-07" else solve(task, sandbox)
"""
ASYNC = """
class agent:
    def __init__(self):
        self.barrier = asyncio.Barrier(3)

    async def __call__(self, task, sandbox):
        await asyncio.wait_for(self.barrier.wait(), 60)
        return await asyncio.to_thread(solve, task, sandbox)
"""
NOTED = """
def note(task):
    with open("started", "a") as file:
        file.write(task.id + "\\n")
"""


def account(done):
    lines = [json.loads(line) | {"seconds": 0} for line in (done.folder / "results.jsonl").read_text().splitlines()]
    return done.code, done.outcomes, lines, done.summary


def started(pytester):
    return (pytester.path / "started").read_text().split()


def test_it_gives_a_serial_runs_account(toy, monkeypatch):
    go = toy(SYNC)
    serial = go("-v")
    monkeypatch.setenv("TOGETHER", "1")
    together, with_workers = go("-v", N), go("-v", N, "-n", "2")
    assert account(serial) == account(together) == account(with_workers), together.out + with_workers.out
    assert serial.outcomes == {"passed": 10, "failed": 2}
    assert [case.get("name") for case in together.xml.iter("testcase")] == [
        case.get("name") for case in serial.xml.iter("testcase")
    ]
    for done in (together, with_workers):
        shown = [line.rpartition(" by ")[2] for line in done.out.splitlines() if "ed by n-" in line]
        assert sorted(shown) == ["n-04", "n-04", "n-07", "n-07"], done.out


def test_async_agents_share_one_event_loop(toy, mode):
    done = toy(ASYNC)(N, *mode)
    assert (done.code, done.outcomes) == (0, {"passed": 12}), done.out


def test_a_users_own_test_runs_concurrently(toy, pytester):
    go = toy(conftest="@pytest.fixture(scope='module')\ndef barrier(): return threading.Barrier(3, timeout=60)")
    pytester.makepyfile(
        test_own="""
import pytest
from pytest_clinicare import *

@pytest.mark.parametrize("factor", [1, 3, pytest.param(0, marks=pytest.mark.skip)])
def test_own(clinicare_case, clinicare_agent, clinicare_sandbox, barrier, factor):
    barrier.wait()
    attempt = run_agent(lambda *args: {"value": factor * clinicare_agent(*args)["value"]}, clinicare_case, clinicare_sandbox)
    attempt.score("factor", factor)
    assert attempt.correct == (factor == 1 or attempt.case == "n-00")

def test_other():
    pass
"""
    )
    done = go("test_own.py", N, "--clinicare-size=3")
    assert (done.code, done.outcomes) == (2, {"passed": 7, "skipped": 3}), done.out
    assert sorted(line["scores"].get("factor", 0) for line in done.results) == [0, 0, 0, 1, 1, 1, 3, 3, 3]


@pytest.mark.parametrize(
    ("conftest", "args", "said"),
    [
        ("@pytest.fixture(autouse=True)\ndef patched(): pass", [N], "uses the fixture patched"),
        ("", ["--clinicare-concurrency=0"], "from 1 to 512"),
        ("", [N, "-n", "2", "--dist=loadfile"], "cannot go with --dist=loadfile"),
    ],
)
def test_what_cannot_run_concurrently_is_refused(toy, conftest, args, said):
    done = toy(conftest=conftest)(*args)
    assert (done.code, said in done.out) == (4, True), done.out


SKIPPER = """
class Skipper:
    def pytest_runtest_setup(self, item):
        if "n-01" in item.name:
            pytest.skip()

def pytest_configure(config):
    config.pluginmanager.register(Skipper())
"""


def test_a_test_that_a_hook_skips_after_it_began_is_not_green(toy):
    done = toy(conftest=SKIPPER)(N, "--clinicare-gate=accuracy>=0")
    assert (done.code != 0, "had started this test" in done.out) == (True, True), done.out


def test_a_budget_stops_new_cases_and_keeps_those_in_flight(toy, pytester, mode):
    go = toy(
        NOTED
        + "def agent(task, sandbox):\n    note(task)\n    sandbox.add_usage(cost=1)\n    return solve(task, sandbox)"
    )
    stopped = go(N, *mode, "--clinicare-size=40", "--clinicare-budget=5")
    paid = started(pytester)
    assert (stopped.code, 5 <= len(paid) <= (8 if mode else 5)) == (2, True), stopped.out
    assert [line["case"] for line in stopped.results if line["status"] == "graded"] == sorted(paid)
    done = go(N, *mode, "--clinicare-size=40", "--clinicare-budget=50", resume=stopped)
    assert (done.code, done.outcomes, len(started(pytester))) == (0, {"passed": 40}, 40), done.out


@pytest.mark.parametrize(("kill", "code"), [("SIGINT", 2), ("SIGKILL", -9)])
def test_cases_that_ended_behind_a_slow_one_survive(toy, pytester, monkeypatch, kill, code):
    body = f"""
def agent(task, sandbox):
    note(task)
    if "KILL" in os.environ and task.id in ("n-00", "n-01", "n-06"):
        if task.id == "n-06":
            os.kill(os.getpid(), signal.{kill})
        time.sleep(600)
    return solve(task, sandbox)
"""
    go = toy(NOTED + body)
    monkeypatch.setenv("KILL", "1")
    broken = go(N)
    assert (broken.code, [line["case"] for line in broken.results if line["status"] == "graded"]) == (
        code,
        ["n-02", "n-03", "n-04", "n-05"],
    ), broken.out
    monkeypatch.delenv("KILL")
    done = go(N, resume=broken)
    assert (done.code, len(started(pytester))) == (0, 12 + 3), done.out


def test_exitfirst_gives_up_the_cases_in_flight(toy):
    done = toy("def agent(task, sandbox):\n    time.sleep(600 * (task.id != 'n-00'))")(N, "-x")
    assert (done.code, done.outcomes) == (1, {"failed": 1}), done.out


def test_a_refused_key_stops_the_run(toy, pytester):
    # All three must have started before the first fails, or the run may stop with fewer.
    agent = (
        "def agent(task, sandbox):\n    note(task)\n    three.wait(30)\n    raise SetupError('The key was refused.')"
    )
    done = toy(NOTED + "import threading\nthree = threading.Barrier(3)\n" + agent)(N)
    assert (done.code, len(started(pytester)), "STOPPED: The key was refused." in done.out) == (2, 3, True), done.out
    assert done.summary["other_failures"] == 0


def test_a_worker_that_dies_loses_one_case_and_pays_for_none_twice(toy, pytester):
    body = """
def agent(task, sandbox):
    note(task)
    while task.id == "n-00" and "n-10" not in Path("run0/results.jsonl").read_text() if Path("run0/results.jsonl").exists() else task.id == "n-00":
        time.sleep(0.01)
    if task.id == "n-00":
        os._exit(1)
    return solve(task, sandbox)
"""
    done = toy(NOTED + body)("--clinicare-concurrency=2", "-n", "2")
    assert (done.code, done.statuses, len(started(pytester))) == (2, ["infra_error", *["graded"] * 11], 12), done.out


OWN_TEST = """
import contextvars, os, threading, pytest
from pytest_clinicare import *

setting, harmed, third_ended = contextvars.ContextVar("setting"), set(), threading.Event()

@pytest.fixture(scope="session", autouse=True)
def configured():
    setting.set("given")

def test_own(clinicare_case, clinicare_agent, clinicare_sandbox):
    assert setting.get() == "given"
    def agent(task, sandbox):
        harmed.add(task.id)
        return clinicare_agent(task, sandbox)
    run_agent(agent, clinicare_case, clinicare_sandbox)
    if clinicare_case.id == "n-00" and "EXIT" in os.environ:
        third_ended.wait(60)
        pytest.exit("enough", returncode=0)
    if clinicare_case.id == "n-02":
        third_ended.set()
    assert clinicare_case.id != "n-01" or "n-01" not in harmed
"""


def test_a_failure_that_was_never_reported_still_counts(toy, pytester, monkeypatch):
    go, args = toy(), ("test_own.py", "--clinicare-concurrency=2", "--clinicare-size=3", "--clinicare-gate=accuracy>=0")
    pytester.makepyfile(test_own=OWN_TEST)
    monkeypatch.setenv("EXIT", "1")
    stopped = go(*args)
    monkeypatch.delenv("EXIT")
    done = go(*args, resume=stopped)
    assert (stopped.code, done.code, done.outcomes, done.summary["other_failures"]) == (2, 1, {"passed": 3}, 1), (
        done.out
    )


def test_a_setup_method_is_refused(toy, pytester):
    go = toy()
    pytester.makepyfile(
        test_own="class TestOwn:\n    def setup_method(self): pass\n    def test_own(self, clinicare_sandbox): pass"
    )
    done = go("test_own.py", N)
    assert (done.code, "uses a setup or teardown function" in done.out) == (4, True), done.out


def test_exitfirst_stops_every_worker(toy, pytester):
    body = "def agent(task, sandbox):\n    note(task)\n    time.sleep(0.3)\n    return task.id != 'n-00' and solve(task, sandbox)"
    done = toy(NOTED + body)(N, "-x", "-n", "2", "--clinicare-size=600")
    assert (done.code, len(started(pytester)) < 250) == (1, True), done.out


def test_each_case_has_its_own_time_and_is_not_blamed_for_a_blocked_loop(toy):
    body = """
async def agent(task, sandbox):
    await asyncio.sleep(0.2 * (task.id == "n-01"))
    while task.id == "n-00":
        time.sleep(600)
    return solve(task, sandbox)
"""
    done = toy(body)("--clinicare-concurrency=2", "--clinicare-timeout=2", "--clinicare-size=6")
    assert (done.code, done.statuses[:2], done.statuses[3:]) == (2, ["limit", "infra_error"], ["graded"] * 3), done.out
    assert "other cases blocked the event loop" in done.out


WAITS_FOR_PROGRESS = """
from pytest_clinicare.plugin import live_progress
from pytest_clinicare.reports.progress import Progress

live_progress.LOG_SECONDS = live_progress.TERMINAL_SECONDS = 0.05
lines = []
Progress.line = lambda self, line=Progress.line: lines.append(line(self)) or lines[-1]

def agent(task, sandbox):
    while task.id == "n-11" and sum("11/12" in line for line in lines) < 2:
        time.sleep(0.01)
    sandbox.add_usage(cost=0.5)
    return {"value": 0} if task.id == "n-00" else solve(task, sandbox)
"""
PROGRESS = "clinicare: 11/12 done, 100.0% right, 90.9% defect-free, cost 5.50, about "


def test_a_log_gets_lines_of_progress(toy):
    done = toy(WAITS_FOR_PROGRESS)(N)
    assert (f"\n{PROGRESS}" in done.out, "\x1b" in done.out) == (True, False), done.out


def test_a_terminal_gets_one_line_that_is_rewritten(toy):
    toy(WAITS_FOR_PROGRESS)
    ours, theirs = pty.openpty()
    command = [
        sys.executable,
        "-m",
        "pytest",
        "--clinicare-track=toy",
        "--clinicare-agent=myagent",
        "--color=no",
        "-q",
        "-rf",
    ]
    with (
        subprocess.Popen(command, stdout=theirs, stderr=theirs, env=os.environ | {"TERM": "xterm", "COLUMNS": "120"}),
        os.fdopen(ours, "rb", 0) as terminal,
    ):
        os.close(theirs)
        shown = b""
        while b" passed in " not in shown:
            shown += terminal.read(4096)
    before, _, after = shown.decode().partition("= FAILURES =")
    assert (f"\r\x1b[K{PROGRESS}" in before, "..." in before, "FAILED clinicare::test_audit[n-00]" in after) == (
        True,
        False,
        True,
    ), shown
