"""Confines a process with bubblewrap, which mounts something empty over each hidden path.

The process gets its own user and mount namespaces. The first keeps it out of /proc/PID/root and the like of every
process outside. It gets no PID namespace: commands that run side by side would all have the same id there, and would
share any file that they name after it, such as /tmp/answer.$$.
"""

from __future__ import annotations

import contextlib
import json
import os
import subprocess
from collections.abc import Callable
from pathlib import Path

from .file_access import Access, Rules

Spawn = Callable[[list[str], list[int]], subprocess.Popen[bytes]]
"""A function that starts a process, given the words to put before its own and the descriptors that it inherits."""


def start(rules: Rules, spawn: Spawn) -> subprocess.Popen[bytes]:
    """Start a process under bwrap."""
    words = ["bwrap", "--unshare-user", *_mounts(rules)]
    if os.geteuid() != 0:
        return spawn([*words, "--"], [])
    # Left to itself, bwrap maps root alone, and root would lose its access to other users' files.
    info, info_end = os.pipe()
    hold_end, hold = os.pipe()
    with os.fdopen(info) as reader, os.fdopen(hold, "wb"):
        with os.fdopen(info_end, "wb"), os.fdopen(hold_end, "rb"):
            options = ["--info-fd", str(info_end), "--userns-block-fd", str(hold_end)]
            process = spawn([*words, *options, "--"], [info_end, hold_end])
        # If this fails, so does bwrap, and it says why.
        with contextlib.suppress(ValueError, OSError):
            _map_all_ids(json.load(reader)["child-pid"])
    return process


def _mounts(rules: Rules) -> list[str]:
    words, last = [], []
    for path, access in rules.items():
        if access is not Access.HIDDEN:
            words += ["--dev-bind" if access is Access.WRITE else "--ro-bind", str(path), str(path)]
        elif path.is_dir():
            words += ["--tmpfs", str(path)]
            # A rule further down may still need a mount point in it.
            last += ["--remount-ro", str(path)]
        else:
            # This kind of mount allows no devices, so the file can be neither read nor written.
            words += ["--ro-bind", os.devnull, str(path)]
    return words + last


def _map_all_ids(pid: int) -> None:
    for name in ("uid_map", "gid_map"):
        ranges = map(str.split, Path("/proc/self", name).read_text().splitlines())
        Path(f"/proc/{pid}", name).write_text("".join(f"{first} {first} {count}\n" for first, _, count in ranges))
