"""A plugin that makes pytester fork its pytest sessions, and their xdist workers, from `fork_server`.

A test with the mark `fresh_process` starts them as new interpreters. So does every test with `--no-fork`.
"""

import contextlib
import os
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from . import fork_server
from .fork_server import SERVERS, ForkedProcess

FOLDER = "CLINICARE_TEST_FORK_FOLDER"
# Each server has a hash seed of its own. They take turns, so that a dependence on the order of a set still shows.
PLAIN_SERVERS = ("plain-1", "plain-2", "plain-3")
# The SDKs would slow every fork and exit, so only the sessions that use them come from these.
SDK_SERVERS = ("sdk-1", "sdk-2")
SDKS = ("anthropic.resources", "openai.resources", "mcp.server", "uvicorn")
SCRIPTS = [str(Path(sys.executable).with_name(name)) for name in ("pytest", "clinicare")]


def pytest_addoption(parser):
    parser.addoption("--no-fork", action="store_true", help="start every pytest session as a new interpreter")


def pytest_configure(config):
    # Only on Linux is it safe to fork after these imports. xdist's workers share the controller's servers.
    if sys.platform != "linux" or config.option.no_fork or hasattr(config, "workerinput"):
        return
    stack = contextlib.ExitStack()
    config.add_cleanup(stack.close)
    folder = stack.enter_context(tempfile.TemporaryDirectory(dir="/tmp"))  # A socket's path must be short.
    stack.enter_context(pytest.MonkeyPatch.context()).setenv(FOLDER, folder)
    env = {name: value for name, value in os.environ.items() if name not in ("PYTHONPATH", "PYTHONDONTWRITEBYTECODE")}
    for name in (*PLAIN_SERVERS, *SDK_SERVERS):
        with socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET) as listener:
            listener.bind(f"{folder}/{name}")
            listener.listen()
            number, more = listener.fileno(), SDKS if name in SDK_SERVERS else ()
            command = [sys.executable, "-P", fork_server.__file__, str(number), *more]
            stack.enter_context(
                subprocess.Popen(command, stdin=subprocess.PIPE, pass_fds=[number], env=env | fork_server.NO_THREADS)
            )


def _startup_variables():
    """Return the variables that Python reads only when it starts, and that a forked process would ignore."""
    handled = ("PYTHONPATH", "PYTHONUNBUFFERED", "PYTHONDONTWRITEBYTECODE")
    read = ("PYTHON", "LANG", "LC_", "TZ", "LD_")
    return {name: value for name, value in os.environ.items() if name.startswith(read) and name not in handled}


_VARIABLES_OF_THE_SERVERS = _startup_variables()


@pytest.fixture
def pytester(pytester, request, monkeypatch):
    if FOLDER not in os.environ or request.node.get_closest_marker("fresh_process"):
        return pytester
    ordinary, turns = pytester.popen, {}

    def popen(args, stdout=subprocess.PIPE, stderr=subprocess.PIPE, stdin=pytester.CLOSE_STDIN, **options):
        is_ours = args[0] in SCRIPTS or tuple(args[:2]) == (sys.executable, "-mpytest")
        is_plain = stdin is pytester.CLOSE_STDIN and stderr != subprocess.PIPE and not options
        if not (is_ours and is_plain and _startup_variables() == _VARIABLES_OF_THE_SERVERS):
            return ordinary(args, stdout, stderr, stdin, **options)
        uses_sdk = "server" in request.fixturenames or any("=cmd:" in word for word in args)
        names = SDK_SERVERS if uses_sdk else PLAIN_SERVERS
        servers = turns.get(names) or os.pathsep.join(f"{os.environ[FOLDER]}/{name}" for name in names)
        turns[names] = fork_server.rotated(servers)
        path = os.pathsep.join(filter(None, [str(Path.cwd()), os.environ.get("PYTHONPATH")]))
        env = os.environ | {"PYTHONPATH": path, SERVERS: servers}
        command = [sys.executable, *args] if args[0] in SCRIPTS else args
        process = ForkedProcess(command, env, subprocess.PIPE, stdout, stderr)
        process.stdin.close()
        return process

    monkeypatch.setattr(pytester, "popen", popen)
    return pytester
