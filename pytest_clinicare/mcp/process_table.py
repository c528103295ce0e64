"""Scans the system for new processes, on behalf of all the commands that are running at once."""

from __future__ import annotations

import contextlib
import math
import os
import sys
import threading
import time
from collections import deque
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import psutil

from . import URL_VARIABLE

_SETTLE_SECONDS = 2.0


class ProcessInfo(NamedTuple):
    """The facts that show which command a process came from. It may lose them later, so they are read early."""

    process: psutil.Process
    parent: int
    session: int | None
    namespace: int | None
    """The inode of its mount namespace."""
    url: str | None
    """The case's URL in its environment."""


class ProcessTable:
    """Reads each new process once, and passes it to every subscriber. A scan's cost does not grow with their number."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._subscribers: dict[object, deque[ProcessInfo]] = {}
        self._read: set[int] = set()
        self._unsettled: dict[int, float] = {}
        """The processes that showed no environment, as one does during exec, and when each was first seen."""
        self._scanned_at = -math.inf

    @contextlib.contextmanager
    def subscribe(self) -> Iterator[deque[ProcessInfo]]:
        """Yield a queue, to which scans add each process that starts from now on."""
        key = object()
        with self._lock:
            if not self._subscribers:
                self._read, self._unsettled = set(psutil.pids()), {}
            unread = self._subscribers[key] = deque()
        try:
            yield unread
        finally:
            with self._lock:
                del self._subscribers[key]

    def scan(self, max_age: float) -> None:
        """Look for new processes, unless a scan began within the last `max_age` seconds."""
        oldest = time.monotonic() - max_age
        with self._lock:
            if self._scanned_at > oldest:
                return
            self._scanned_at = now = time.monotonic()
            pids, unsettled, found = set(psutil.pids()), {}, []
            for pid in pids - self._read:
                with contextlib.suppress(psutil.NoSuchProcess, psutil.AccessDenied, ProcessLookupError):
                    info, has_environment = _read(psutil.Process(pid))
                    found.append(info)
                    if not has_environment and now - (first := self._unsettled.get(pid, now)) < _SETTLE_SECONDS:
                        unsettled[pid] = first
            self._read, self._unsettled = pids - unsettled.keys(), unsettled
            for unread in self._subscribers.values():
                unread.extend(found)


def _read(process: psutil.Process) -> tuple[ProcessInfo, bool]:
    """Return the facts about a process, and whether it showed an environment."""
    parent, session = process.ppid(), None if sys.platform == "win32" else os.getsid(process.pid)
    namespace, environment = None, {}
    with contextlib.suppress(OSError):
        namespace = Path(f"/proc/{process.pid}/ns/mnt").stat().st_ino
    with contextlib.suppress(psutil.Error, OSError):
        environment = process.environ()
    return ProcessInfo(process, parent, session, namespace, environment.get(URL_VARIABLE)), bool(environment)


TABLE = ProcessTable()
