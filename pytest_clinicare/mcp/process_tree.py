"""A command and all that it starts: the end of its output, and a way to end them all."""

from __future__ import annotations

import contextlib
import os
import subprocess
import sys
import threading
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import IO

import psutil

from ..sandbox.confined import Confinement, Process

KEPT_BYTES = 5_000_000
"""Well over the limit on an answer, so that one which was cut short is refused, and not graded."""
_KILL_SECONDS = 5


class OutputTail(threading.Thread):
    """Drains a pipe, and keeps its end."""

    def __init__(self, pipe: IO[bytes]) -> None:
        super().__init__(name="clinicare-output", daemon=True)
        self._pipe = pipe
        self._kept = bytearray()
        self.start()

    def run(self) -> None:
        with self._pipe:
            while chunk := self._pipe.read(1 << 16):
                self._kept += chunk
                del self._kept[:-KEPT_BYTES]

    def text(self, size: int = KEPT_BYTES) -> str:
        return self._kept[-size:].decode("utf-8-sig", errors="replace")


class ProcessTree:
    def __init__(
        self,
        words: Sequence[str],
        folder: Path,
        env: Mapping[str, str],
        stdin: Path,
        mark: str,
        confinement: Confinement | None,
    ) -> None:
        """`mark` names a variable whose value only this command has. It finds the children that left their parent."""
        self._mark = mark, env[mark]
        self._older = set(psutil.process_iter())
        self._known: set[psutil.Process] = set()
        # A file, unlike a pipe, cannot block us if it is never read.
        with stdin.open("rb") as source:
            self._root = Process(words, folder, env, source, confinement)
        with contextlib.suppress(psutil.Error):
            self._known.add(psutil.Process(self._root.pid))
        self.stdout, self.stderr = OutputTail(self._root.stdout), OutputTail(self._root.stderr)
        self._guard = _guard(self._root.pid)

    def wait(self, seconds: float) -> int | None:
        """The exit code, or None if the command is still running."""
        return self._root.wait(seconds)

    def survey(self) -> list[psutil.Process]:
        """The living members. Each is remembered, since it may later lose every sign of where it came from."""
        newer = [process for process in psutil.process_iter() if process not in self._older]
        while found := [process for process in newer if process not in self._known and self._belongs(process)]:
            self._known.update(found)
        self._known = set(filter(_alive, self._known))
        return list(self._known)

    def _belongs(self, process: psutil.Process) -> bool:
        name, value = self._mark
        try:
            if sys.platform != "win32" and os.getsid(process.pid) == self._root.pid:
                return True
            if self._root.shares_namespace(process.pid):
                return True
            return process.parent() in self._known or process.environ().get(name) == value
        except (psutil.Error, OSError):
            return False

    def end(self, patience: float) -> None:
        """Asks every member to stop, and kills those that are left after `patience` seconds."""
        members, started = self.survey(), time.monotonic()
        for process in members:
            with contextlib.suppress(psutil.Error):
                process.terminate()
        while members and (waited := time.monotonic() - started) < patience + _KILL_SECONDS:
            for process in members if waited >= patience else ():
                with contextlib.suppress(psutil.Error):
                    process.kill()
            time.sleep(0.02)
            members = self.survey()
        self.wait(_KILL_SECONDS)
        self._root.close()
        if self._guard:
            self._guard.communicate(b"\n")
        # A process that we could not find may still hold the pipes.
        self.stdout.join(1)
        self.stderr.join(1)


def _guard(group: int) -> subprocess.Popen[bytes] | None:
    """Kills the command's group if we are killed, which closes the pipe. A line on the pipe dismisses it."""
    words = ["/bin/sh", "-c", f"read line || kill -s KILL -- -{group}"]
    try:
        return subprocess.Popen(
            words, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, start_new_session=True
        )
    except OSError:
        return None  # Windows has no such shell.


def _alive(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False
