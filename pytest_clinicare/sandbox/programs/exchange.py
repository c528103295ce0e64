"""Sends a program to its supervisor, and checks all that comes back.

The supervisor's standard input gets its code and a `Job`. Its standard output carries fields, each a line with a length
and then that many bytes:

1. `started`, and the program's root folder.
2. The limit that was exceeded, the exit code and the CPU seconds.
3. For each of the two streams: its start, its end and its size.
4. The names in the working folder, joined by slashes. The harness answers with a line of the positions that it wants.
5. For each of those: its kind, and its content.
"""

from __future__ import annotations

import contextlib
import functools
import marshal
import math
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import IO, TypedDict

from ..._errors import InfraError
from .endings import EXCEEDED, MOST_ENTRIES, REFUSED, ending_of, shorten
from .methods import Launch
from .outcome import ProgramLimits, ProgramRun

STOPPED = ProgramRun("error", "The program was stopped before it ended.")
_PROGRAM = "analysis.py"
_BOOTSTRAP = "import sys; exec(sys.stdin.buffer.read(int(sys.stdin.buffer.readline())))"
_LOADER = """
import marshal
sys.modules["supervision"] = type(sys)("supervision")
for name, code in {modules!r}:
    module = sys.modules["supervision." + name] = type(sys)("supervision." + name)
    module.__package__ = "supervision"
    exec(marshal.loads(code) if isinstance(code, bytes) else code, vars(module))
module.main({job!r})
"""
_ONE_THREAD = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "NUMEXPR_NUM_THREADS")
_ENVIRONMENT = {
    **dict.fromkeys((*_ONE_THREAD, "PYTHONUTF8", "PYTHONUNBUFFERED"), "1"),
    "PYTHONHASHSEED": "0",
    "LC_ALL": "C.UTF-8",
    "TZ": "UTC",
    "USER": "analyst",
    "MPLBACKEND": "Agg",
    # Arrow's own allocator reserves a gigabyte at once, which would count against the limit on memory.
    "ARROW_DEFAULT_MEMORY_POOL": "system",
    # joblib would otherwise start a process for each core of a large machine, and exceed the limit on them.
    "LOKY_MAX_CPU_COUNT": "4",
}
_SECONDS_TO_START, _SECONDS_TO_END = 300, 10
"""What the supervisor may take beyond the program's own time. A container's image may have to be fetched."""


class Job(TypedDict):
    """What the supervisor is told. `Launch` and `ProgramLimits` explain the fields."""

    root: str
    data: str
    mounts: list[str]
    ruleset: int | None
    seccomp: bytes
    files: dict[str, bytes]
    environment: dict[str, str]
    cpu_seconds: float
    wall_seconds: float
    memory_bytes: int
    disk_bytes: int
    entries: int
    processes: int
    printed_bytes: int
    kept_bytes: int
    file_bytes: int


def exchange(
    launch: Launch,
    limits: ProgramLimits,
    source: str,
    home_files: Mapping[str, bytes],
    wanted: Callable[[str], bool],
    stop: threading.Event,
) -> ProgramRun:
    """Run one program to its end. Raise OSError or InfraError if its supervisor fails."""
    files = {f"home/{name}": content for name, content in home_files.items()}
    job = _job(launch, limits, {**files, f"work/{_PROGRAM}": source.encode(errors="backslashreplace")})
    script = _LOADER.format(modules=_modules(compiled=not launch.container), job=job).encode()
    root = None
    with tempfile.TemporaryFile() as errors:
        supervisor = _Supervisor(launch, errors, stop, limits.wall_limit + _SECONDS_TO_START)
        try:
            with contextlib.closing(supervisor):
                supervisor.send(b"%d\n%b" % (len(script), script))
                supervisor.word({"started"})
                root = supervisor.field(4096).decode(errors="replace")
                return _receive(supervisor, limits, job["kept_bytes"], root, wanted)
        except _BadReply as error:
            errors.seek(0)
            said = errors.read(2000).decode(errors="replace").strip()
            reason = said or ("it did not answer in time" if supervisor.late else str(error))
    if stop.is_set():
        return STOPPED
    if launch.container and root is not None:
        # In a container the program may be able to kill its supervisor, and must gain nothing by that.
        return ProgramRun("error", f"The program's container ended without a result: {reason}")
    raise InfraError(f"Cannot run the program: {reason}")


def _job(launch: Launch, limits: ProgramLimits, files: dict[str, bytes]) -> Job:
    return Job(
        root=launch.root,
        data=launch.data,
        mounts=launch.mounts,
        ruleset=launch.ruleset,
        seccomp=launch.seccomp,
        files=files,
        environment=_ENVIRONMENT,
        cpu_seconds=limits.cpu_seconds,
        wall_seconds=limits.wall_limit,
        memory_bytes=limits.memory_mb << 20,
        disk_bytes=limits.disk_bytes,
        entries=MOST_ENTRIES,
        processes=limits.processes,
        printed_bytes=limits.printed_bytes,
        # A character takes up to four bytes, and the ending is read from the last lines.
        kept_bytes=max(4 * limits.printed_chars, 4096),
        file_bytes=limits.file_bytes,
    )


@functools.cache
def _modules(*, compiled: bool) -> list[tuple[str, str | bytes]]:
    """Return the supervisor's modules in the order of import. A container's Python may need other bytecode."""
    names = ("supervisor_start", "supervisor_usage", "supervisor")
    sources = [(name, Path(__file__).with_name(f"{name}.py").read_text(encoding="utf-8")) for name in names]
    return [(name, marshal.dumps(compile(text, name, "exec")) if compiled else text) for name, text in sources]


def _receive(
    supervisor: _Supervisor, limits: ProgramLimits, kept: int, root: str, wanted: Callable[[str], bool]
) -> ProgramRun:
    exceeded, code, cpu_seconds = supervisor.word({"", *EXCEEDED}), int(supervisor.number()), supervisor.number()
    streams = [(supervisor.field(kept), supervisor.field(kept), int(supervisor.number())) for _ in range(2)]
    ending, problem = ending_of(exceeded, code, b"".join(streams[1][:2]).decode(errors="replace"), limits)
    stdout, stderr = (shorten(*stream, limits.printed_chars) for stream in streams)
    stderr = stderr.replace(f"{root}/work/{_PROGRAM}", _PROGRAM)

    names = supervisor.field(256 * MOST_ENTRIES).decode(errors="replace").split("/")
    chosen = [index for index, name in enumerate(names) if _is_output(name) and wanted(name)]
    supervisor.send(" ".join(map(str, chosen[: limits.files])).encode() + b"\n")
    files, kinds = {}, {}
    for index in chosen[: limits.files]:
        kind, content = supervisor.word({"file", *REFUSED}), supervisor.field(limits.file_bytes)
        if kind == "file":
            files[names[index]] = content
        else:
            kinds[names[index]] = kind
    kinds |= {names[index]: "many" for index in chosen[limits.files :]}
    refused = {name: REFUSED[kind].format(limits=limits) for name, kind in kinds.items()}
    return ProgramRun(ending, problem, stdout, stderr, files, refused, max(0, cpu_seconds))


def _is_output(name: str) -> bool:
    """Return whether the program made this name, and it is safe to print and to use as a file's name."""
    return name not in ("", ".", "..", "data", _PROGRAM) and name.isprintable() and "\\" not in name and len(name) < 256


class _BadReply(Exception):
    """The supervisor ended early, or sent something that the protocol does not allow."""


class _Supervisor:
    """The supervisor's process, and a thread that ends it when told to stop or when it takes too long."""

    def __init__(self, launch: Launch, errors: IO[bytes], stop: threading.Event, seconds: float) -> None:
        # In a session of its own it outlives a signal to the harness's group, and can clean up.
        self._process = subprocess.Popen(
            [*launch.words, "-c", _BOOTSTRAP],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=errors,
            env=launch.environment,
            pass_fds=() if launch.ruleset is None else (launch.ruleset,),
            start_new_session=True,
            bufsize=0,
        )
        assert self._process.stdin
        assert self._process.stdout
        self._input, self._output = self._process.stdin, self._process.stdout
        self.late = False
        self._done = threading.Event()
        self._guard = threading.Thread(target=self._end, args=(stop, time.monotonic() + seconds), daemon=True)
        self._guard.start()

    def _end(self, stop: threading.Event, deadline: float) -> None:
        while not (self._done.wait(0.1) or stop.is_set() or self.late):
            self.late = time.monotonic() > deadline
        self._input.close()
        try:
            self._process.wait(_SECONDS_TO_END)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()

    def close(self) -> None:
        """Return when the supervisor has ended, which it does only after the program."""
        self._done.set()
        self._output.close()
        self._guard.join()

    def send(self, data: bytes) -> None:
        try:
            while data:
                data = data[self._input.write(data) :]
        except (OSError, ValueError):
            raise _BadReply("it ended early") from None

    def field(self, most: int) -> bytes:
        line = self._output.readline(20)
        if line and not (line.strip().isdigit() and int(line) <= most):
            raise _BadReply(f"it sent {line!r} in place of a length of at most {most}")
        content = bytearray()
        while line and len(content) < int(line) and (part := self._output.read(int(line) - len(content))):
            content += part
        if not line or len(content) < int(line):
            raise _BadReply("it ended early")
        return bytes(content)

    def word(self, choices: set[str]) -> str:
        if (word := self.field(20).decode(errors="replace")) not in choices:
            raise _BadReply(f"it sent the unknown word {word!r}")
        return word

    def number(self) -> float:
        text = self.field(30)
        with contextlib.suppress(ValueError):
            if math.isfinite(number := float(text)):
                return number
        raise _BadReply(f"it sent {text!r} in place of a number")
