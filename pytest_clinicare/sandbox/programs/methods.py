"""Prepares the command that starts a program's supervisor under bubblewrap, beside Landlock, or in a container."""

from __future__ import annotations

import contextlib
import functools
import os
import platform
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

from ..._errors import SetupError
from .. import landlock
from ..file_access import ROOT, Access, access_to, normalize
from .outcome import ProgramLimits
from .python_files import python_files
from .seccomp import build_filter

CONTAINER_EXAMPLE = "docker run --rm -i --network none -v {data}:/data:ro IMAGE python"
_PYTHON = (sys.executable, "-I", "-S")
_DEVICES = ("/dev/null", "/dev/zero", "/dev/random", "/dev/urandom")
_CGROUP_LIMITS = ("cpu.max", "memory.max", "cpu.cfs_quota_us", "cpu.cfs_period_us", "memory.limit_in_bytes")


@dataclass(frozen=True)
class Launch:
    words: list[str]
    """A command that starts Python."""
    environment: dict[str, str] | None = None
    root: str = ""
    """The folder for the program's own folders. If there is none, the supervisor makes one."""
    data: str = ""
    """What `data` must link to, unless the package is mounted there."""
    mounts: list[str] = field(default_factory=list)
    """The file systems that only this program writes to, and that vanish with it."""
    ruleset: int | None = None
    seccomp: bytes = b""
    container: bool = False


class Method(Protocol):
    name: str

    def launch(self, package: Path, limits: ProgramLimits) -> contextlib.AbstractContextManager[Launch]:
        """Prepare one run, and clean up after it. Raise OSError if the method cannot be used."""


class Bubblewrap:
    """Gives the supervisor and the program their own namespaces, in which the supervisor is process 1."""

    name = "bubblewrap"
    _ROOT = "/analysis"

    def __init__(self) -> None:
        if not (program := shutil.which("bwrap")):
            raise OSError("bwrap is not installed")
        self._options = subprocess.run([program, "--help"], capture_output=True, text=True, check=False).stdout.split()
        self._files, self._seccomp = python_files(), build_filter(landlock=False)
        self._start = [program, "--unshare-all", "--unshare-user", "--cap-drop", "ALL", "--hostname", "analysis"]
        self._start += ["--as-pid-1", "--die-with-parent", "--new-session", "--proc", "/proc", "--dev", "/dev"]

    @functools.cached_property
    def _python_mounts(self) -> list[str]:
        words, last = [], []
        for path, access in self._files.rules.items():
            if access is Access.READ:
                words += ["--ro-bind", str(path), str(path)]
            elif not path.is_dir():
                words += ["--ro-bind", os.devnull, str(path)]
            elif path != ROOT:
                words += ["--tmpfs", str(path)]
                last += ["--remount-ro", str(path)]
        for link, target in self._files.links.items():
            if access_to(link, self._files.rules) is Access.HIDDEN:
                words += ["--symlink", target, str(link)]
        return words + last

    @contextlib.contextmanager
    def launch(self, package: Path, limits: ProgramLimits) -> Iterator[Launch]:
        mounts = [self._ROOT, "/tmp", "/dev/shm"]
        # Before version 0.7, only the supervisor's measurements limit the size.
        size = ["--size", str(limits.disk_bytes)] if "--size" in self._options else []
        words = [*self._start, *(word for mount in mounts for word in (*size, "--tmpfs", mount)), *self._python_mounts]
        words += ["--ro-bind", str(package), f"{self._ROOT}/work/data", "--remount-ro", "/dev", "--remount-ro", "/"]
        words += ["--chdir", "/", "--", *_PYTHON]
        yield Launch(words, self._files.environment, self._ROOT, mounts=mounts, seccomp=self._seccomp)


class Landlock:
    """Confines the program with Landlock and seccomp. The supervisor stays outside, where it cannot be reached."""

    name = "landlock"

    def __init__(self) -> None:
        self._files, self._seccomp = python_files(), build_filter(landlock=True)
        if not self._seccomp:
            raise OSError(f"there is no seccomp filter for {platform.machine()}")
        facts = dict.fromkeys(_cgroup_limits(), Access.READ)
        self._rules = {**self._files.rules, **normalize({**facts, **dict.fromkeys(map(Path, _DEVICES), Access.WRITE)})}

    @contextlib.contextmanager
    def launch(self, package: Path, limits: ProgramLimits) -> Iterator[Launch]:
        root = Path(tempfile.mkdtemp(prefix="clinicare-program-")).resolve()
        try:
            with landlock.ruleset({**self._rules, package: Access.READ, root: Access.WRITE}) as ruleset:
                environment = self._files.environment
                yield Launch([*_PYTHON], environment, str(root), str(package), ruleset=ruleset, seccomp=self._seccomp)
        finally:
            # The supervisor has removed it, unless it never started.
            shutil.rmtree(root, ignore_errors=True)


def _cgroup_limits() -> Iterator[Path]:
    """Yield the files in which DuckDB and joblib look for this process's share of the machine."""
    with contextlib.suppress(OSError):
        for line in Path("/proc/self/cgroup").read_text().splitlines():
            _, controllers, group = line.split(":", 2)
            for controller in controllers.split(","):
                top = Path("/sys/fs/cgroup", controller)
                yield from (folder / name for folder in (top, top / group.lstrip("/")) for name in _CGROUP_LIMITS)


class Container:
    """Runs the supervisor and the program with the user's command, which must mount the package at /data."""

    name = "container"

    def __init__(self, template: str) -> None:
        try:
            self._words = shlex.split(template)
        except ValueError as error:
            raise SetupError(f"The container command {template!r} cannot be split into words: {error}.") from None
        if not any("{data}" in word for word in self._words):
            raise SetupError(
                f"The container command {template!r} must mount {{data}} read-only at /data, and end by starting "
                f"Python. For example: {CONTAINER_EXAMPLE}"
            )

    @contextlib.contextmanager
    def launch(self, package: Path, limits: ProgramLimits) -> Iterator[Launch]:
        yield Launch([word.replace("{data}", str(package)) for word in self._words], data="/data", container=True)
