"""Notes the text files that the user's code reads and writes, through Python's audit events."""

from __future__ import annotations

import contextlib
import functools
import os
import sys
from pathlib import Path
from types import FrameType
from typing import Any

TEXT_SUFFIXES = (".txt", ".md", ".prompt", ".j2", ".jinja", ".jinja2", ".yaml", ".yml", ".toml", ".json")
_watchers: list[OpenedFiles] = []


class OpenedFiles:
    def __init__(self) -> None:
        self.read: set[Path] = set()
        self.written: set[Path] = set()

    def start(self) -> None:
        _add_audit_hook()
        _watchers.append(self)

    def stop(self) -> None:
        if self in _watchers:
            _watchers.remove(self)


@functools.cache
def _add_audit_hook() -> None:
    """Add the hook once, since Python cannot remove one."""

    def hook(event: str, args: tuple[Any, ...]) -> None:
        if event not in ("open", "os.rename") or not _watchers:
            return
        name = args[event == "os.rename"]
        if isinstance(name, str | Path) and str(name).endswith(TEXT_SUFFIXES) and not _is_harness(sys._getframe(1)):
            writes = event == "os.rename" or args[2] & (os.O_WRONLY | os.O_RDWR)
            with contextlib.suppress(OSError):  # The working folder may be gone.
                (_watchers[-1].written if writes else _watchers[-1].read).add(Path(os.path.abspath(name)))  # noqa: PTH100

    sys.addaudithook(hook)


def _is_harness(frame: FrameType | None) -> bool:
    """Return whether the nearest caller outside Python's own modules is this package or pytest."""
    while frame:
        package = str(frame.f_globals.get("__name__")).partition(".")[0]
        if package not in sys.stdlib_module_names:
            return package in ("pytest_clinicare", "_pytest")
        frame = frame.f_back
    return True
