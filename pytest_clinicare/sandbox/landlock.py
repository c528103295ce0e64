"""Confines a process with Landlock, which is part of Linux and needs no privilege.

Landlock can only grant, and a grant on a folder covers all below it. So a folder that has a hidden or read-only path
somewhere below gets no grant of its own, and each of its other entries gets one. Nothing can then be created, renamed
or removed directly in that folder.
"""

from __future__ import annotations

import contextlib
import ctypes
import os
import stat
import struct
from collections.abc import Iterator
from pathlib import Path

from .file_access import ROOT, Access, Rules

# From linux/landlock.h.
_CREATE_RULESET, _ADD_RULE, _PATH_BENEATH = 444, 445, 1
_EXECUTE, _WRITE_FILE, _READ_FILE, _READ_DIR, _TRUNCATE = (1 << bit for bit in (0, 1, 2, 3, 14))
_ALL = (_TRUNCATE << 1) - 1
"""Every right of Linux 6.2. An older kernel, which cannot stop a file from being truncated, refuses the ruleset."""
_FILE_RIGHTS = _EXECUTE | _WRITE_FILE | _READ_FILE | _TRUNCATE
_RIGHTS = {Access.HIDDEN: 0, Access.READ: _EXECUTE | _READ_FILE | _READ_DIR, Access.WRITE: _ALL}


@contextlib.contextmanager
def ruleset(rules: Rules) -> Iterator[int]:
    """Yield the file descriptor of a ruleset, with which a process can restrict itself."""
    libc = ctypes.CDLL(None, use_errno=True)

    def call(*arguments: int | bytes) -> int:
        result: int = libc.syscall(*(ctypes.c_long(each) if isinstance(each, int) else each for each in arguments))
        if result < 0:
            raise OSError(f"Landlock: {os.strerror(ctypes.get_errno())}")
        return result

    descriptor = call(_CREATE_RULESET, struct.pack("=Q", _ALL), 8, 0)
    try:
        for path, rights in _grants(ROOT, rules[ROOT], rules):
            try:
                target = os.open(path, os.O_PATH | os.O_NOFOLLOW)
            except (FileNotFoundError, PermissionError):
                continue
            try:
                mode = os.fstat(target).st_mode
                rights &= _ALL if stat.S_ISDIR(mode) else _FILE_RIGHTS
                # A link needs no grant: the rule for its target decides.
                if rights and not stat.S_ISLNK(mode):
                    call(_ADD_RULE, descriptor, _PATH_BENEATH, struct.pack("=Qi", rights, target), 0)
            finally:
                os.close(target)
        yield descriptor
    finally:
        os.close(descriptor)


def _grants(path: Path, access: Access, rules: Rules) -> Iterator[tuple[Path, int]]:
    """Yield the grants for a path and all below it. `rules` holds no path outside it."""
    access = rules.get(path, access)
    least = min([access, *rules.values()])
    # Python cannot import from a folder that it cannot list. So the names of hidden files can be listed too.
    yield path, _RIGHTS[least] | (_RIGHTS[access] & _READ_DIR)
    below: dict[str, dict[Path, Access]] = {}
    for each in rules.keys() - {path}:
        below.setdefault(each.parts[len(path.parts)], {})[each] = rules[each]
    for name, inner in below.items():
        yield from _grants(path / name, access, inner)
    if least < access:
        with contextlib.suppress(PermissionError):
            yield from ((entry, _RIGHTS[access]) for entry in path.iterdir() if entry.name not in below)
