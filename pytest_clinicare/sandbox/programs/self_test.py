"""Checks that a method lets a program do its work, and keeps it from a file and a listener that the check sets up."""

from __future__ import annotations

import socket
import tempfile
import threading
from pathlib import Path

from .exchange import exchange
from .methods import Method
from .outcome import ProgramLimits

_LIMITS = ProgramLimits(cpu_seconds=10)
_PROGRAM = """
import _socket

def refuses(action, fault):
    try:
        action()
    except OSError:
        return
    raise SystemExit(fault)

refuses(lambda: open("data/file", "a"), "the program can write to its data")
refuses(lambda: open({hidden!r}), "the program can read this machine's files")
refuses(lambda: _socket.socket().connect(("127.0.0.1", {port})), "the program can reach this machine's network")
with open("data/file") as source, open("copy", "w") as copy:
    copy.write(source.read())
"""


def fault_of(method: Method) -> str:
    """Return what is wrong with a method on this machine, or nothing. Raise OSError or InfraError if it cannot run."""
    with tempfile.TemporaryDirectory(prefix="clinicare-") as name, socket.create_server(("127.0.0.1", 0)) as listener:
        package, hidden = Path(name, "package").resolve(), Path(name, "hidden")
        package.mkdir()
        for file in (package / "file", hidden):
            file.write_text("text")
        source = _PROGRAM.format(hidden=str(hidden), port=listener.getsockname()[1])
        with method.launch(package, _LIMITS) as launch:
            run = exchange(launch, _LIMITS, source, {}, lambda name: True, threading.Event())
    if run.files == {"copy": b"text"}:
        return ""
    return run.stderr.strip().rpartition("\n")[2] or run.problem or "the program's file did not come back"
