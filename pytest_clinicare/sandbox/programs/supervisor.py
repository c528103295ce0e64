"""Runs in a process of its own beside one program: it starts it, enforces its limits, and sends back its files.

The harness never imports the three `supervisor` modules. It sends their code on standard input, so they use only the
standard library, and little of it, since they start for every program. `exchange.py` describes the messages.
When standard input closes, because the harness gave up or was killed, the program is killed and its folder removed.
"""
# ruff: noqa: PTH102, PTH103, PTH123, PTH211

from __future__ import annotations

import os
import select
import stat
import sys
import time

from .supervisor_start import start, take_charge
from .supervisor_usage import Processes, disk_used

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .exchange import Job

_FIRST_PAUSE, _LONGEST_PAUSE = 0.05, 0.25


class Stream:
    """The start and the end of what a program prints on one pipe."""

    def __init__(self, kept: int) -> None:
        self.descriptor, self.write_end = os.pipe()
        self.kept, self.start, self.end, self.size = kept, b"", b"", 0

    def read(self) -> int:
        data = os.read(self.descriptor, 1 << 16)
        room = self.kept - len(self.start)
        self.start += data[:room]
        self.end = (self.end + data[room:])[-self.kept :]
        self.size += len(data)
        return len(data)


def main(job: Job) -> None:
    take_charge()
    root = job["root"]
    if not root:
        root = f"{os.environ.get('TMPDIR', '/tmp')}/clinicare-{os.urandom(8).hex()}"
        os.mkdir(root, 0o700)
    try:
        _prepare(root, job)
        # The program may put a link in the place of its working folder.
        work = os.open(f"{root}/work", os.O_RDONLY | os.O_DIRECTORY)
        _run(root, job)
        _send_files(work, job)
    except (BrokenPipeError, EOFError):
        pass
    finally:
        if not job["mounts"]:
            _remove(root)
    os._exit(0)


def _prepare(root: str, job: Job) -> None:
    for folder in ("work", "tmp", "home/matplotlib"):
        os.makedirs(f"{root}/{folder}", exist_ok=True)
    for name, content in job["files"].items():
        with open(f"{root}/{name}", "wb") as file:
            file.write(content)
    if job["data"]:
        os.symlink(job["data"], f"{root}/work/data")


def _run(root: str, job: Job) -> None:
    streams = [Stream(job["kept_bytes"]), Stream(job["kept_bytes"])]
    processes = Processes(start(root, job, streams[0].write_end, streams[1].write_end))
    try:
        _send(b"started", os.fsencode(root))
        exceeded = _watch(root, job, processes, streams)
    finally:
        processes.kill()
    for stream in streams:
        os.close(stream.write_end)
        while stream.read():
            pass
    exceeded = exceeded or _exceeded(root, job, processes, streams)
    _send(exceeded.encode(), b"%d" % processes.exit_code, b"%f" % processes.cpu_seconds)
    for stream in streams:
        _send(stream.start, stream.end, b"%d" % stream.size)


def _watch(root: str, job: Job, processes: Processes, streams: list[Stream]) -> str:
    """Wait until the program ends or exceeds a limit, and return that limit's name."""
    by_descriptor = {stream.descriptor: stream for stream in streams}
    try:
        ended = [os.pidfd_open(processes.first)]
    except (AttributeError, OSError):
        ended = []
    harness, started = os.getppid(), time.monotonic()
    due = started + _FIRST_PAUSE
    while not processes.reap():
        ready = select.select([0, *ended, *by_descriptor], [], [], max(0, due - time.monotonic()))[0]
        if 0 in ready or os.getppid() != harness:
            raise EOFError
        if 0 < sum(by_descriptor[each].read() for each in ready if each in by_descriptor) < 4096:
            # Letting short lines gather costs less than waking for each.
            time.sleep(0.005)
        if time.monotonic() >= due:
            before = time.process_time()
            if exceeded := _exceeded(root, job, processes, streams):
                return exceeded
            if time.monotonic() - started > job["wall_seconds"]:
                return "wall"
            due = time.monotonic() + min(_LONGEST_PAUSE, max(_FIRST_PAUSE, 50 * (time.process_time() - before)))
    return ""


def _exceeded(root: str, job: Job, processes: Processes, streams: list[Stream]) -> str:
    if not processes.measure(job["processes"]):
        return "processes"
    if processes.cpu_seconds > job["cpu_seconds"]:
        return "cpu"
    if processes.use_more_than(job["memory_bytes"]):
        return "memory"
    if sum(stream.size for stream in streams) > job["printed_bytes"]:
        return "printing"
    size, count = disk_used(root, job["mounts"], list(processes.resident), job["entries"])
    if count > job["entries"]:
        return "entries"
    return "disk" if size >= job["disk_bytes"] else ""


def _send_files(work: int, job: Job) -> None:
    try:
        os.chmod(work, 0o700)
        names = sorted(os.listdir(work))[: job["entries"]]
    except OSError:
        names = []
    _send(b"/".join(map(os.fsencode, names)))
    wanted = sys.stdin.buffer.readline()
    if not wanted:
        raise EOFError
    for index in wanted.split():
        try:
            _send(*_read(work, names[int(index)], job["file_bytes"]))
        except PermissionError:
            _send(b"unreadable", b"")


def _read(work: int, name: str, most: int) -> tuple[bytes, bytes]:
    """Return the kind of a file, and its content if it may be read. No process is left that could change it."""
    status = os.stat(name, dir_fd=work, follow_symlinks=False)
    if stat.S_ISDIR(status.st_mode):
        return b"folder", b""
    if stat.S_ISLNK(status.st_mode) or status.st_nlink > 1:
        return b"link", b""
    if not stat.S_ISREG(status.st_mode):
        return b"special", b""
    if status.st_size > most:
        return b"large", b""
    with open(os.open(name, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK, dir_fd=work), "rb") as file:
        return b"file", file.read(status.st_size)


def _send(*fields: bytes) -> None:
    for field in fields:
        sys.stdout.buffer.write(b"%d\n" % len(field))
        sys.stdout.buffer.write(field)
    sys.stdout.buffer.flush()


def _remove(root: str) -> None:
    # Unlike shutil.rmtree, these commands cope with any depth, and cost less than importing it.
    remove, unlock = ["rm", "-rf", root], ["chmod", "-R", "u+rwX", root]
    for words in (remove, unlock, remove):
        if os.path.lexists(root):
            os.waitpid(os.posix_spawnp(words[0], words, {}), 0)
