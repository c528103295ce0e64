"""Starts the program for the supervisor, with its resource limits and without privileges."""
# ruff: noqa: PTH123

from __future__ import annotations

import ctypes
import os
import resource
import struct
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .exchange import Job

# From linux/prctl.h, linux/capability.h, linux/seccomp.h and linux/landlock.h.
_SET_PDEATHSIG, _SET_DUMPABLE, _SET_SECCOMP, _SET_CHILD_SUBREAPER, _SET_NO_NEW_PRIVS = 1, 4, 22, 36, 38
_CAPABILITY_VERSION_3, _SECCOMP_FILTER = 0x20080522, 2
_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF, _PATH_BENEATH = 444, 445, 446, 1
_READ_FILE, _REFER, _SCOPE_SOCKETS_AND_SIGNALS = 1 << 2, 1 << 13, 0b11
_SIGINT, _SIGKILL, _SIG_IGN, _SIG_DFL = 2, 9, 1, 0
_SPARE_TASKS = 2000
_PROC_FILES = ("cpuinfo", "meminfo", "stat", "self/cgroup", "self/maps", "self/stat", "self/statm", "self/status")
_libc = ctypes.CDLL(None, use_errno=True)


def take_charge() -> None:
    """Adopt the program's orphans, and keep the program from tracing or interrupting this process."""
    _call("prctl", _SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    _call("prctl", _SET_DUMPABLE, 0, 0, 0, 0)
    _call("signal", _SIGINT, _SIG_IGN)


def start(root: str, job: Job, stdout: int, stderr: int) -> int:
    """Start the program and return its process id. Exit with the reason if it cannot be confined."""
    failure, failure_end = os.pipe()
    if pid := os.fork():
        os.close(failure_end)
        with open(failure, "rb") as pipe:
            if reason := pipe.read():
                sys.exit(reason.decode(errors="replace"))
        return pid
    try:
        os.setsid()
        os.chdir(f"{root}/work")
        for source, target in ((os.open(os.devnull, os.O_RDONLY), 0), (stdout, 1), (stderr, 2)):
            os.dup2(source, target)
        _call("signal", _SIGINT, _SIG_DFL)
        _call("prctl", _SET_DUMPABLE, 1, 0, 0, 0)
        _limit(job)
        _restrict(job)
        _call("prctl", _SET_PDEATHSIG, _SIGKILL, 0, 0, 0)
        os.execve(sys.executable, [sys.executable, "analysis.py"], _environment(root, job))
    except BaseException as error:
        os.write(failure_end, f"Cannot start the program: {error}".encode(errors="replace"))
    os._exit(1)


def _environment(root: str, job: Job) -> dict[str, str]:
    # A container's image may need these to find its libraries. Under the other methods, the harness sets them.
    kept = {name: os.environ[name] for name in ("PATH", "LD_LIBRARY_PATH", "PYTHONPATH") if name in os.environ}
    folders = {"HOME": f"{root}/home", "TMPDIR": f"{root}/tmp", "MPLCONFIGDIR": f"{root}/home/matplotlib"}
    return {**kept, **folders, **job["environment"]}


def _limit(job: Job) -> None:
    """Set the kernel's limits, which hold between the supervisor's measurements."""
    with open("/proc/loadavg") as file:
        tasks = int(file.read().split()[3].partition("/")[2])
    limits = {
        resource.RLIMIT_CORE: 0,
        resource.RLIMIT_CPU: int(job["cpu_seconds"]) + 2,
        # Libraries start a thread for each core, and the untouched part of its stack counts here.
        resource.RLIMIT_DATA: job["memory_bytes"] + (os.cpu_count() or 1) * (32 << 20),
        resource.RLIMIT_FSIZE: job["disk_bytes"],
        # This one may count every thread of the user's.
        resource.RLIMIT_NPROC: tasks + _SPARE_TASKS,
    }
    for kind, value in limits.items():
        hard = resource.getrlimit(kind)[1]
        allowed = value if hard == resource.RLIM_INFINITY else min(value, hard)
        resource.setrlimit(kind, (allowed, allowed))
    try:
        with open("/proc/self/oom_score_adj", "w") as file:
            # If the machine runs out of memory, the kernel kills the program and not the harness.
            file.write("1000")
    except OSError:
        pass


def _restrict(job: Job) -> None:
    _call("prctl", _SET_NO_NEW_PRIVS, 1, 0, 0, 0)
    _call("capset", struct.pack("=Ii", _CAPABILITY_VERSION_3, 0), bytes(24))
    if (ruleset := job["ruleset"]) is not None:
        for path in filter(os.path.exists, (f"/proc/{name}" for name in _PROC_FILES)):
            # A grant on one of these lasts only while the kernel remembers the file, so the program holds it open.
            os.set_inheritable(_grant(ruleset, path, _READ_FILE), True)
        _call("syscall", _RESTRICT_SELF, ruleset, 0)
        os.close(ruleset)
        try:
            attributes = struct.pack("=QQQ", _REFER, 0, _SCOPE_SOCKETS_AND_SIGNALS)
            scopes = _call("syscall", _CREATE_RULESET, attributes, len(attributes), 0)
        except OSError:
            raise OSError("Landlock cannot block signals before Linux 6.12") from None
        # Every layer forbids moving a file to another folder, unless it grants that.
        _grant(scopes, "/", _REFER)
        _call("syscall", _RESTRICT_SELF, scopes, 0)
    if job["seccomp"]:
        code = ctypes.create_string_buffer(job["seccomp"])
        program = struct.pack("HP", len(job["seccomp"]) // 8, ctypes.addressof(code))
        _call("prctl", _SET_SECCOMP, _SECCOMP_FILTER, program, 0, 0)


def _grant(ruleset: int, path: str, rights: int) -> int:
    target = os.open(path, os.O_PATH)
    _call("syscall", _ADD_RULE, ruleset, _PATH_BENEATH, struct.pack("=Qi", rights, target), 0)
    return target


def _call(name: str, *arguments: int | bytes) -> int:
    result: int = getattr(_libc, name)(*(ctypes.c_long(each) if isinstance(each, int) else each for each in arguments))
    if result == -1:
        raise OSError(f"{name}: {os.strerror(ctypes.get_errno())}")
    return result
