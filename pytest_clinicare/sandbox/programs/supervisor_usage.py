"""Measures the CPU time, memory and disk space of a program's processes for the supervisor, and kills them."""
# Importing pathlib or contextlib would add to the start of every program.
# ruff: noqa: PTH123, PTH208, SIM105

from __future__ import annotations

import os
import resource
import time

_TICK, _PAGE, _SIGKILL = 1 / os.sysconf("SC_CLK_TCK"), os.sysconf("SC_PAGE_SIZE"), 9
# Positions in /proc/PID/stat, counted from the field after the command's name.
_PARENT, _OWN_CPU, _CHILDREN_CPU, _STARTED, _RESIDENT = 1, slice(11, 13), slice(13, 15), 19, 21


class Processes:
    """All descendants of this process."""

    def __init__(self, first: int) -> None:
        self.first, self.exit_code, self.cpu_seconds = first, 0, 0.0
        self.resident: dict[int, int] = {}
        """The bytes of memory of each process, when last measured."""
        self._ticks: dict[tuple[int, bytes], int] = {}
        self._strangers: set[int] = set()
        self._ended = self._all_ended = False

    def reap(self) -> bool:
        """Collect the processes that have ended, and return whether the first one has."""
        try:
            while (ended := os.waitpid(-1, os.WNOHANG))[0]:
                if ended[0] == self.first and not self._ended:
                    self._ended, self.exit_code = True, os.waitstatus_to_exitcode(ended[1])
        except ChildProcessError:
            self._all_ended = True
        return self._ended

    def measure(self, most: int) -> bool:
        """Update the figures, and return whether there are at most this many processes."""
        found = {} if self._all_ended else self._find(most)
        self.resident = {pid: int(fields[_RESIDENT]) * _PAGE for pid, fields in found.items()}
        ticks = 0
        for pid, fields in found.items():
            own = self._ticks[pid, fields[_STARTED]] = sum(map(int, fields[_OWN_CPU]))
            ticks += own + sum(map(int, fields[_CHILDREN_CPU]))
        reaped = resource.getrusage(resource.RUSAGE_CHILDREN)
        # The kernel forgets the time of a process whose parent ignores SIGCHLD, so what was seen of it counts too.
        self.cpu_seconds = max(reaped.ru_utime + reaped.ru_stime + ticks * _TICK, sum(self._ticks.values()) * _TICK)
        return len(found) <= most

    def use_more_than(self, size: int) -> bool:
        """Return whether the processes hold more memory than this. A page that they share counts once."""
        if sum(self.resident.values()) <= size:
            return False
        total = 0
        for pid in self.resident:
            try:
                total += int(_read(f"/proc/{pid}/smaps_rollup").split(b"\nPss:")[1].split()[0]) * 1024
            except (OSError, IndexError):
                total += int(fields[_RESIDENT]) * _PAGE if (fields := self._fields(pid)) else 0
        return total > size

    def kill(self) -> None:
        """Return when every process is dead."""
        # A signal to a whole namespace or group cannot be outrun by forking.
        if os.getpid() == 1:
            _kill(-1)
        elif not self._all_ended:
            _kill(-self.first)
        self.reap()
        while not self._all_ended:
            self._strangers.clear()
            for pid in self._find(None):
                _kill(pid)
            time.sleep(0.002)
            self.reap()

    def _find(self, most: int | None) -> dict[int, list[bytes]]:
        """Return the status of each descendant. The search ends when it has found more than `most`."""
        pids = {int(name) for name in os.listdir("/proc") if name.isdigit()}
        self._strangers &= pids
        found: dict[int, list[bytes]] = {}
        unplaced = {}
        for pid in sorted(pids - self._strangers - {os.getpid()}):
            if fields := self._fields(pid):
                unplaced[pid] = fields
                self._place(pid, unplaced, found)
            if most is not None and len(found) > most:
                return found
        # Process ids wrap around, so a child can come before its parent.
        while [pid for pid in list(unplaced) if self._place(pid, unplaced, found)]:
            pass
        return found

    def _place(self, pid: int, unplaced: dict[int, list[bytes]], found: dict[int, list[bytes]]) -> bool:
        parent = int(unplaced[pid][_PARENT])
        if parent == os.getpid() or parent in found:
            found[pid] = unplaced.pop(pid)
        elif parent == 0 or parent in self._strangers:
            self._strangers.add(pid)
            del unplaced[pid]
        return pid not in unplaced

    @staticmethod
    def _fields(pid: int) -> list[bytes]:
        try:
            return _read(f"/proc/{pid}/stat").rpartition(b")")[2].split()
        except OSError:
            return []


def disk_used(root: str, mounts: list[str], pids: list[int], most: int) -> tuple[int, int]:
    """Return the bytes and the number of the program's files. The count stops soon after `most`."""
    if mounts:
        systems = [os.statvfs(mount) for mount in mounts]
        size = sum((each.f_blocks - each.f_bfree) * each.f_frsize for each in systems)
        return size, sum(each.f_files - each.f_ffree for each in systems)
    size, count, folders = _deleted_but_open(pids), 0, [root]
    while folders and count <= most:
        try:
            for entry in list(os.scandir(folders.pop())):
                count += 1
                if entry.is_dir(follow_symlinks=False):
                    folders.append(entry.path)
                else:
                    status = entry.stat(follow_symlinks=False)
                    size += max(status.st_size, status.st_blocks * 512)
        except (FileNotFoundError, NotADirectoryError):
            continue
        except OSError:
            # A folder that is locked or too deep to list could hold anything.
            return size, most + 1
    return size, count


def _deleted_but_open(pids: list[int]) -> int:
    sizes = {}
    for pid in pids:
        try:
            for entry in list(os.scandir(f"/proc/{pid}/fd")):
                if (status := entry.stat()).st_nlink == 0:
                    sizes[status.st_ino] = status.st_blocks * 512
        except OSError:
            continue
    return sum(sizes.values())


def _read(path: str) -> bytes:
    with open(path, "rb", buffering=0) as file:
        return file.read(4096)


def _kill(pid: int) -> None:
    try:
        os.kill(pid, _SIGKILL)
    except ProcessLookupError:
        pass
