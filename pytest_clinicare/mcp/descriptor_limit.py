"""Makes sure that this process may open enough files for all the commands that are running at once."""

from __future__ import annotations

import contextlib
import sys
import threading
from collections.abc import Iterator

from .._errors import SetupError

ADVICE = "Lower --clinicare-concurrency, or raise the limit on open files (ulimit -n)."
_BASE = 64
_PER_COMMAND = 12
"""The descriptors for a command's pipes and connections, and for its case's own files."""
_lock = threading.Lock()
_running = 0


@contextlib.contextmanager
def reserve() -> Iterator[None]:
    """Make room for one more command, or raise SetupError.

    Running out later would be worse: the command could not connect, and its case would be blamed for the timeout.
    """
    global _running
    with _lock:
        _raise_limit(_running + 1)
        _running += 1
    try:
        yield
    finally:
        with _lock:
            _running -= 1


def _raise_limit(commands: int) -> None:
    if sys.platform == "win32":
        return
    import resource

    needed = _BASE + _PER_COMMAND * commands
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if soft == resource.RLIM_INFINITY or needed <= soft:
        return
    try:
        resource.setrlimit(resource.RLIMIT_NOFILE, (needed, hard))
    except (ValueError, OSError):
        raise SetupError(
            f"{commands} commands at once need about {needed} open files, and the limit is {soft}. {ADVICE}"
        ) from None
