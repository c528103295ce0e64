"""Starts a command, keeps the end of its output, and finds and ends every process that it started."""

from __future__ import annotations

import contextlib
import subprocess
import threading
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import IO

import psutil

from ..sandbox.confined import Confinement, Process
from . import URL_VARIABLE
from .process_table import TABLE, ProcessInfo

KEPT_BYTES = 5_000_000
"""The output to keep. It is well over the limit on an answer, so one that was cut short is refused, not graded."""
_KILL_SECONDS = 5


class OutputTail(threading.Thread):
    """A thread that drains a pipe, and keeps the last bytes."""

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
    """A command and its descendants. Call `end` afterwards."""

    def __init__(
        self, words: Sequence[str], folder: Path, env: Mapping[str, str], stdin: Path, confinement: Confinement | None
    ) -> None:
        """Start the command. The case's URL in `env` identifies the descendants that have left their parent."""
        self._url = env[URL_VARIABLE]
        self._members: dict[int, psutil.Process] = {}
        self._code: int | None = None
        self._exited = threading.Event()
        # A file, unlike a pipe, cannot block us if it is never read.
        with contextlib.ExitStack() as stack, stdin.open("rb") as source:
            self._unread = stack.enter_context(TABLE.subscribe())
            self._root = Process(words, folder, env, source, confinement)
            self._unsubscribe = stack.pop_all().close
        with contextlib.suppress(psutil.Error):
            self._members[self._root.pid] = psutil.Process(self._root.pid)
        self.stdout, self.stderr = OutputTail(self._root.stdout), OutputTail(self._root.stderr)
        self._guard = _guard(self._root.pid)
        # Popen's own wait with a timeout polls over a hundred times a second.
        threading.Thread(target=self._await_exit, name="clinicare-exit", daemon=True).start()

    def _await_exit(self) -> None:
        self._code = self._root.wait(None)
        self._exited.set()

    def wait(self, seconds: float) -> int | None:
        """Return the exit code, or None if the command is still running."""
        self._exited.wait(seconds)
        return self._code

    def members(self, max_age: float = 0) -> list[psutil.Process]:
        """Return the processes of the tree, from a scan at most `max_age` seconds old. An empty list is up to date."""
        # Those that have ended are dropped before the scan, so that the scan finds whatever they started.
        parents, self._members = set(self._members), {pid: p for pid, p in self._members.items() if _alive(p)}
        TABLE.scan(max_age if self._members else 0)
        new = {self._unread.popleft() for _ in range(len(self._unread))}
        namespace = self._root.namespace
        while found := {info for info in new if info.parent in parents or self._is_marked(info, namespace)}:
            new -= found
            parents |= {info.process.pid for info in found}
            self._members |= {info.process.pid: info.process for info in found if _alive(info.process)}
        return list(self._members.values())

    def _is_marked(self, info: ProcessInfo, namespace: int | None) -> bool:
        in_namespace = namespace is not None and info.namespace == namespace
        return in_namespace or info.session == self._root.pid or info.url == self._url

    def end(self, patience: float) -> None:
        """Send every member SIGTERM, and kill those that are left after `patience` seconds."""
        members, started = self.members(), time.monotonic()
        for process in members:
            with contextlib.suppress(psutil.Error):
                process.terminate()
        while members and (waited := time.monotonic() - started) < patience + _KILL_SECONDS:
            for process in members if waited >= patience else ():
                with contextlib.suppress(psutil.Error):
                    process.kill()
            time.sleep(0.02)
            members = self.members(max_age=0.1)
        self._unsubscribe()
        self.wait(_KILL_SECONDS)
        self._root.close()
        if self._guard:
            self._guard.communicate(b"\n")
        # A process that we could not find may still hold the pipes.
        self.stdout.join(1)
        self.stderr.join(1)


def _guard(group: int) -> subprocess.Popen[bytes] | None:
    """Start a shell that kills the group if its pipe closes, as when we are killed. A line on the pipe ends it."""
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
