"""Each limit ends a program with a clear sentence, and leaves nothing behind."""

import os
import signal
import subprocess
import sys
import tempfile
import textwrap
import threading
import time
import uuid

import psutil
import pytest

from .conftest import container_command

CHILDREN = """
import os, signal, time
for _ in range({count}):
    if not os.fork():
        {work}
        time.sleep(600)
time.sleep(600)
"""


class Sleeper:
    """A program that starts a detached process, which can be found by its command line."""

    def __init__(self):
        self.seconds = f"600.{uuid.uuid4().int}"
        self.start = f"import os\nos.system('(setsid sleep {self.seconds} || sleep {self.seconds}) 2> /dev/null &')\n"
        self.source = f"{self.start}import time\ntime.sleep(600)"

    def alive(self):
        return any(each.info["cmdline"] == ["sleep", self.seconds] for each in psutil.process_iter(["cmdline"]))


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@pytest.fixture(autouse=True)
def temp(tmp_path, monkeypatch):
    folder = tmp_path / "temp"
    folder.mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    yield folder
    assert list(folder.iterdir()) == []


def test_cpu_time_is_summed_over_processes(run):
    result = run(CHILDREN.format(count=4, work="while time.process_time() < 0.1: pass"), cpu_seconds=0.2)
    assert (result.ending, result.problem) == ("time_limit", "The program used more than 0.2 seconds of CPU time.")
    assert 0.2 < result.cpu_seconds < 1


@pytest.mark.parametrize("method", ["bubblewrap"])
def test_an_endless_loop_keeps_what_it_printed(run):
    result = run("print('begun')\nwhile True: pass", cpu_seconds=0.1)
    assert (result.ending, result.stdout) == ("time_limit", "begun\n")


def test_waiting_counts_only_against_the_wall_limit(run):
    result = run("import time; time.sleep(600)", cpu_seconds=0.25, wall_seconds=0.4)
    assert (result.ending, result.problem) == (
        "time_limit",
        "The program was still running or waiting after 0.4 seconds.",
    )


@pytest.mark.parametrize(
    "source", ["bytearray(10**11)", CHILDREN.format(count=3, work="held = b'x' * 20_000_000")], ids=["one", "several"]
)
def test_memory_is_limited(run, source):
    result = run(source, memory_mb=50)
    assert (result.ending, result.problem) == ("memory_limit", "The program needed more than 50 MB of memory.")


@pytest.mark.parametrize("method", ["bubblewrap"])
def test_memory_that_processes_share_counts_once(run):
    source = "held = b'x' * 20_000_000" + CHILDREN.format(count=4, work="pass")
    assert run(source, memory_mb=60, wall_seconds=0.4).ending == "time_limit"


def test_the_number_of_processes_is_limited(run):
    result = run(CHILDREN.format(count=12, work="pass"), processes=8)
    assert (result.ending, result.problem) == ("error", "The program had more than 8 processes at once.")


@pytest.mark.parametrize(
    "source",
    [
        "open('huge', 'w').write('x' * 2_000_000)",
        "import os\nfor n in range(20): open(os.environ['TMPDIR'] + f'/{n}', 'w').write('x' * 100_000)",
        "import os, time\nheld = [open(str(n), 'wb', 0) for n in range(3)]\nfor f in held: os.remove(f.name); f.write(bytes(400_000))\ntime.sleep(600)",
    ],
    ids=["one", "many", "deleted"],
)
def test_disk_space_is_limited(run, source):
    result = run(source, disk_bytes=1_000_000)
    assert (result.ending, result.problem) == ("output_limit", "The program wrote more than 1,000,000 bytes to disk.")


@pytest.mark.slow
def test_the_number_of_files_is_limited(run):
    result = run("for n in range(11_000): open(str(n), 'w').close()", lambda name: False)
    assert result.ending == "output_limit"
    assert "more than 10,000 files" in result.problem


@pytest.mark.parametrize("method", ["bubblewrap"])
def test_only_so_many_files_are_read_back(run):
    result = run("for name in 'abc': open(name, 'w').close()", files=2)
    assert (list(result.files), result.refused) == (["a", "b"], {"c": "Only 2 files are read back."})


def test_endless_printing_is_stopped(run):
    result = run("print('start')\nwhile True: print('x' * 9999)", printed_bytes=100_000, printed_chars=100)
    assert (result.ending, result.problem) == ("output_limit", "The program printed more than 100,000 bytes.")
    assert result.stdout.startswith("start\nxxx")
    assert len(result.stdout) < 150


@pytest.mark.parametrize("method", ["bubblewrap"])
@pytest.mark.parametrize("size", [20, 50_000])
def test_long_output_keeps_its_start_and_end(run, size):
    result = run(f"print('start' + 'é' * {size} + 'last')", printed_chars=10)
    assert (result.ending, result.stdout) == ("finished", f"start\n[... {2 * size:,} bytes left out ...]\nlast\n")


@pytest.mark.parametrize("method", ["landlock"])
def test_a_locked_and_deep_folder_is_removed(run, temp):
    run(
        "import os\nos.mkdir('locked', 0o300)\nos.chdir('locked')\nfor _ in range(1100): os.mkdir('deep'); os.chdir('deep')"
    )
    assert list(temp.iterdir()) == []


def test_a_detached_process_ends_with_the_program(run):
    sleeper = Sleeper()
    assert run(sleeper.start + "import time; time.sleep(0.1)").ending == "finished"
    assert not sleeper.alive()


def test_stop_kills_the_program(run):
    sleeper, stop = Sleeper(), threading.Event()
    thread = threading.Thread(target=lambda: (wait_until(sleeper.alive), stop.set()))
    thread.start()
    assert run(sleeper.source, stop=stop).problem == "The program was stopped before it ended."
    thread.join()
    assert not sleeper.alive()


def test_an_interrupt_kills_the_program(run):
    sleeper, main = Sleeper(), threading.get_ident()
    thread = threading.Thread(target=lambda: (wait_until(sleeper.alive), signal.pthread_kill(main, signal.SIGINT)))
    thread.start()
    with pytest.raises(KeyboardInterrupt):
        run(sleeper.source)
    thread.join()
    assert not sleeper.alive()


@pytest.mark.slow
@pytest.mark.usefixtures("run")
def test_nothing_is_left_when_the_harness_is_killed(method, package, temp):
    sleeper = Sleeper()
    container = container_command() if method == "container" else None
    harness = f"""
        from pathlib import Path
        from pytest_clinicare.sandbox.programs import outcome, runner
        runner.METHODS = {{{method!r}: runner.METHODS.get({method!r})}}
        runner.ProgramRunner(outcome.ProgramLimits(), {container!r}).run({sleeper.source!r}, Path({str(package)!r}), bool)
    """
    environment = {**os.environ, "TMPDIR": str(temp)}
    with subprocess.Popen([sys.executable, "-c", textwrap.dedent(harness)], env=environment) as process:
        try:
            wait_until(sleeper.alive)
        finally:
            process.kill()
    wait_until(lambda: not sleeper.alive() and not any(temp.iterdir()))
