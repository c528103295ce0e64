"""What a program cannot reach. Every file, process and listener that it tries is the test's own."""

import contextlib
import os
import select
import socket
import subprocess
import sys
import tempfile
import textwrap
import venv
from pathlib import Path

import pytest

import pytest_clinicare

from .conftest import LOCAL, new_runner

TRY_EACH = """
import os, sys
for action in {actions!r}:
    try:
        exec(action)
        print(action)
    except (OSError, ImportError):
        pass
"""


def possible(run, *actions):
    """Return those of the statements that a program can carry out."""
    result = run(TRY_EACH.format(actions=actions))
    assert result.ending == "finished", result.stderr
    return result.stdout.splitlines()


@pytest.fixture
def gold(tmp_path):
    file = tmp_path / "sibling/gold.csv"
    file.parent.mkdir()
    file.write_text("secret")
    return file


def test_files_outside_the_package_are_out_of_reach(run, gold, package):
    (package / "link").symlink_to(gold)
    allowed = "open('data/hosp/patients.csv').read()"
    paths = [
        str(gold),
        "data/../sibling/gold.csv",
        "data/link",
        f"/proc/self/root{gold}",
        __file__,
        pytest_clinicare.__file__,
    ]
    actions = [f"open({path!r}).read()" for path in paths]
    actions += [f"os.listdir({str(gold.parent)!r})", f"os.link({str(gold)!r}, 'hard')", f"open('{gold}.new', 'w')"]
    assert possible(run, allowed, *actions, "import pytest_clinicare.sandbox") == [allowed]


def test_the_package_cannot_be_changed(run, package):
    file = package / "hosp/patients.csv"
    before = file.stat()
    name = "'data/hosp/patients.csv'"
    actions = [f"open({name}, 'a')", f"os.truncate({name}, 0)", f"os.remove({name})", f"os.rename({name}, 'mine')"]
    assert possible(run, *actions, f"os.link({name}, 'mine')", "open('data/new', 'w')") == []
    possible(run, f"os.chmod({name}, 0)", f"os.utime({name}, (0, 0))")
    assert file.stat().st_ctime_ns == before.st_ctime_ns


def test_the_environment_is_cleared_and_does_not_name_the_package(run, monkeypatch):
    monkeypatch.setenv("SOME_API_KEY", "secret")
    printed = run("import os, sys; print(os.environ, os.getcwd(), sys.argv, sys.path)").stdout
    assert "'OMP_NUM_THREADS': '1'" in printed
    assert "secret" not in printed
    assert "the package" not in printed


def test_no_listener_can_be_reached(run):
    with contextlib.ExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory())
        listeners, actions = [], []
        places = [
            (socket.AF_INET, ("127.0.0.1", 0)),
            (socket.AF_UNIX, f"{folder}/KIND"),
            (socket.AF_UNIX, f"\0{folder}KIND"),
        ]
        for family, address in places:
            for kind in (socket.SOCK_STREAM, socket.SOCK_DGRAM):
                listeners.append(listener := stack.enter_context(socket.socket(family, kind)))
                listener.bind(address.replace("KIND", kind.name) if family == socket.AF_UNIX else address)
                if kind == socket.SOCK_STREAM:
                    listener.listen()
                for made in (f"socket({family}, {kind})", f"socketpair({family}, {kind})[0]"):
                    actions.append(
                        f"import _socket; s = _socket.{made}; s.connect({listener.getsockname()!r}); s.send(b'x')"
                    )
        possible(run, *actions)
        assert select.select(listeners, [], [], 0)[0] == []


def test_another_process_is_out_of_reach(run):
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as other:
        actions = [f"open('/proc/{other.pid}/{name}').read()" for name in ("environ", "cmdline")]
        actions += [f"os.kill({other.pid}, 9)", f"os.setpriority(os.PRIO_PROCESS, {other.pid}, 19)"]
        assert (
            possible(run, *actions, f"import resource; resource.prlimit({other.pid}, resource.RLIMIT_CORE, (0, 0))")
            == []
        )
        assert other.poll() is None


@pytest.mark.parametrize("method", LOCAL)
def test_the_supervisor_is_out_of_reach(run):
    possible(run, *(f"os.kill(os.getppid(), {number})" for number in (2, 15, 19, 9)))
    actions = [f"open(f'/proc/{{os.getppid()}}/{name}', 'wb')" for name in ("mem", "fd/1")]
    assert possible(run, *actions, "import resource; resource.prlimit(os.getppid(), resource.RLIMIT_CPU, (0, 0))") == []


def test_only_regular_files_are_read_back(run, gold):
    source = f"""
        import os
        os.symlink({str(gold)!r}, "symbolic")
        os.symlink("data/hosp/patients.csv", "inward")
        open("first", "w").close()
        os.link("first", "second")
        os.mkfifo("pipe")
        os.mkdir("folder")
        open("large", "w").write("x" * 101)
        open("fits", "w").write("x" * 100)
        open(b"bad\\x1b\\nname", "w").close()
    """
    result = run(source, file_bytes=100)
    assert result.files == {"fits": b"x" * 100}
    reasons = {name: reason.split(",")[0] for name, reason in result.refused.items()}
    links = dict.fromkeys(["symbolic", "inward", "first", "second"], "It is a link")
    assert reasons == {
        **links,
        "pipe": "It is a pipe",
        "folder": "It is a folder",
        "large": "It is larger than 100 bytes.",
    }


def test_a_link_in_the_place_of_the_working_folder_is_not_followed(run, gold):
    result = run(f"import os; here = os.getcwd(); os.rename(here, here + '2'); os.symlink({str(gold.parent)!r}, here)")
    assert (result.ending, result.files) == ("finished", {})
    assert gold.read_text() == "secret"


@pytest.mark.parametrize("method", LOCAL)
def test_our_package_is_hidden_among_the_installed_libraries(method, tmp_path, package, monkeypatch):
    site = tmp_path / "project/.venv/lib/site-packages"
    hidden = [
        site / "pytest_clinicare/tracks/reference.py",
        site / "pytest_clinicare-1.0.dist-info/RECORD",
        site / "__editable__.pytest_clinicare-1.0.pth",
        site / "__editable___pytest_clinicare_1_0_finder.py",
        site / "__pycache__/__editable___pytest_clinicare_1_0_finder.cpython-311.pyc",
        site / "cache/gold.json",
        tmp_path / "project/agent.py",
    ]
    for file in [*hidden, site / "library.py"]:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text("value = 1")
    monkeypatch.setattr(sys, "path", [str(tmp_path / "project"), *sys.path, str(site)])
    monkeypatch.setenv("CLINICARE_CACHE", str(site / "cache"))
    runner = new_runner(method)
    actions = ["import library", "import agent", *(f"open({str(file)!r}).read()" for file in hidden)]
    assert possible(lambda source: runner.run(source, package, lambda name: False), *actions) == ["import library"]


@pytest.mark.slow
@pytest.mark.parametrize("method", LOCAL)
def test_a_project_that_is_its_own_virtual_environment_stays_hidden(method, tmp_path, package):
    new_runner(method)
    project = tmp_path / "project"
    venv.create(project, symlinks=True)
    secrets = [project / name for name in (".env", "lib/agent.py", "bin/deploy.sh")]
    for file in secrets:
        file.write_text("secret")
    program = TRY_EACH.format(actions=["import pytest", *(f"open({str(file)!r})" for file in secrets)])
    harness = f"""
        from pathlib import Path
        from pytest_clinicare.sandbox.programs import outcome, runner
        runner.METHODS = {{{method!r}: runner.METHODS[{method!r}]}}
        print(runner.ProgramRunner(outcome.ProgramLimits()).run({program!r}, Path({str(package)!r}), bool).stdout)
    """
    paths = os.pathsep.join(str(Path(module.__file__).parents[1]) for module in (pytest_clinicare, pytest))
    words = [project / "bin/python", "-c", textwrap.dedent(harness)]
    printed = subprocess.check_output(words, cwd=project, env={**os.environ, "PYTHONPATH": paths}, text=True)
    assert printed.strip() == "import pytest"
