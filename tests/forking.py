"""A plugin that makes pytester fork its pytest sessions, and their xdist workers, from `fork_server`.

A test with the mark `fresh_process` starts them in the ordinary way. So does every test with `--no-fork`.
"""

import contextlib
import os
import socket
import subprocess
import sys
import tempfile

import pytest

from . import fork_server
from .fork_server import SERVERS, ForkedProcess

# A session and its two workers each get a hash seed of their own, so that a dependence on set order still shows.
SERVER_COUNT = 3


def pytest_addoption(parser):
    parser.addoption("--no-fork", action="store_true", help="start every pytest session as a new interpreter")


def pytest_configure(config):
    # Only on Linux is it safe to fork after these imports. xdist's workers share the controller's servers.
    if sys.platform != "linux" or config.option.no_fork or hasattr(config, "workerinput"):
        return
    stack = contextlib.ExitStack()
    config.add_cleanup(stack.close)
    folder = stack.enter_context(tempfile.TemporaryDirectory())
    addresses = [f"{folder}/{number}" for number in range(SERVER_COUNT)]
    stack.enter_context(pytest.MonkeyPatch.context()).setenv(SERVERS, os.pathsep.join(addresses))
    env = {name: value for name, value in os.environ.items() if name not in ("PYTHONPATH", "PYTHONDONTWRITEBYTECODE")}
    for address in addresses:
        with socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET) as listener:
            listener.bind(address)
            listener.listen()
            command = [sys.executable, "-P", fork_server.__file__, str(listener.fileno())]
            server = subprocess.Popen(
                command, stdin=subprocess.PIPE, pass_fds=[listener.fileno()], env=env | fork_server.NO_THREADS
            )
            stack.enter_context(server)


def _startup_variables():
    """Return the variables that Python reads only when it starts, and that a forked process would ignore."""
    handled = ("PYTHONPATH", "PYTHONUNBUFFERED", "PYTHONDONTWRITEBYTECODE")
    read = ("PYTHON", "LANG", "LC_", "TZ", "LD_")
    return {name: value for name, value in os.environ.items() if name.startswith(read) and name not in handled}


_OF_THE_SERVERS = _startup_variables()


@pytest.fixture
def pytester(pytester, request, monkeypatch):
    ordinary = pytester.popen

    def popen(args, stdout=subprocess.PIPE, stderr=subprocess.PIPE, stdin=pytester.CLOSE_STDIN, **options):
        is_session = tuple(args[:2]) == (sys.executable, "-mpytest")
        is_plain = stdin is pytester.CLOSE_STDIN and stderr != subprocess.PIPE and not options
        if not (is_session and is_plain and _startup_variables() == _OF_THE_SERVERS):
            return ordinary(args, stdout, stderr, stdin, **options)
        path = os.pathsep.join(filter(None, [os.getcwd(), os.environ.get("PYTHONPATH")]))
        process = ForkedProcess(args, os.environ | {"PYTHONPATH": path}, subprocess.PIPE, stdout, stderr)
        fork_server.take_turn()
        process.stdin.close()
        return process

    if SERVERS in os.environ and not request.node.get_closest_marker("fresh_process"):
        monkeypatch.setattr(pytester, "popen", popen)
    return pytester
