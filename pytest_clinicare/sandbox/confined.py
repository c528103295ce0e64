"""Starts a process that can reach only the files that its rules allow."""

from __future__ import annotations

import contextlib
import functools
import marshal
import os
import signal
import socket
import subprocess
import sys
import tempfile
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Literal

from .._errors import InfraError
from . import bubblewrap, landlock
from .file_access import ROOT, Access, Rules, normalize

Method = Literal["bubblewrap", "landlock"]
METHODS: tuple[Method, ...] = ("bubblewrap", "landlock")
"""In order of preference."""
_LAUNCHER = Path(__file__).with_name("confined_launcher.py")
_SELF_TEST = """
read line < open && echo >> open && read line < fixed || exit 1
echo >> fixed && exit 1
for root in "" /proc/$PPID/root /proc/$1/root; do
    read line < "$root$PWD/hidden/file" && exit 1
done
echo confined
"""


@dataclass(frozen=True)
class Confinement:
    method: Method
    rules: Rules
    """The rules, which must let this Python and this folder be read. A path that does not exist yet is not covered."""

    def can_create_in(self, folder: Path) -> bool:
        """Return whether the method lets the process add a file to a folder that its rules let it write."""
        if self.method != "landlock":
            return True
        limited = (path for path, access in normalize(self.rules).items() if access is not Access.WRITE)
        real = folder.resolve()
        return not any(path.is_relative_to(real) for path in limited)


class Process:
    """A command in a session of its own, with pipes for its output."""

    pid: int
    """The command's own id, which is also that of its session and its process group."""

    def __init__(
        self, words: Sequence[str], cwd: Path, env: Mapping[str, str], stdin: IO[bytes], confinement: Confinement | None
    ) -> None:
        """Raise OSError if the command cannot start, and InfraError if it cannot be confined. `words[0]` is a path."""
        popen: Callable[..., subprocess.Popen[bytes]] = subprocess.Popen
        self._popen = functools.partial(
            popen,
            bufsize=0,
            cwd=cwd,
            stdin=stdin,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            start_new_session=True,
        )
        self._namespace: int | None = None
        self._method = confinement and confinement.method
        if confinement:
            self._start_confined(confinement, words, env)
        else:
            self._child: subprocess.Popen[bytes] = self._popen(words, env=env)
            self.pid = self._child.pid
        assert self._child.stdout
        assert self._child.stderr
        self.stdout, self.stderr = self._child.stdout, self._child.stderr

    def _start_confined(self, confinement: Confinement, words: Sequence[str], env: Mapping[str, str]) -> None:
        rules = normalize(confinement.rules)
        ours, theirs = socket.socketpair()

        def spawn(prefix: list[str], inherited: list[int]) -> subprocess.Popen[bytes]:
            launcher = [sys.executable, "-I", "-S", str(_LAUNCHER), str(theirs.fileno())]
            return self._popen([*prefix, *launcher], pass_fds=[theirs.fileno(), *inherited])

        with ours, ours.makefile("rb") as replies:
            ruleset = None
            try:
                with theirs:
                    if confinement.method == "bubblewrap":
                        self._child = bubblewrap.start(rules, spawn)
                    else:
                        with landlock.ruleset(rules) as ruleset:
                            self._child = spawn([], [ruleset])
            except OSError as error:
                raise InfraError(f"Cannot confine the command with {confinement.method}: {error}") from None
            if line := replies.readline():
                self.pid = int(line)
                if confinement.method == "bubblewrap":
                    # While it is held open, no other namespace can get its number.
                    self._namespace = os.open(f"/proc/{self.pid}/ns/mnt", os.O_RDONLY)
                environment = {os.fsencode(name): os.fsencode(value) for name, value in env.items()}
                ours.sendall(marshal.dumps((list(map(os.fsencode, words)), environment, ruleset)))
                ours.shutdown(socket.SHUT_WR)
            outcome = replies.read().split()
        if outcome == [b"ready"]:
            return
        self.close()
        said = self._child.communicate()[1].decode(errors="replace").strip()
        if outcome:
            raise OSError(int(outcome[1]), os.strerror(int(outcome[1])))
        raise InfraError(f"Cannot confine the command with {confinement.method}: {said}")

    def wait(self, seconds: float | None) -> int | None:
        """Return the exit code, the negative of the signal that ended the command, or None if it still runs."""
        try:
            code = self._child.wait(seconds)
        except subprocess.TimeoutExpired:
            return None
        # bwrap reports a signal as a shell does.
        return 128 - code if self._method == "bubblewrap" and 128 < code < 128 + signal.NSIG else code

    @property
    def namespace(self) -> int | None:
        """The inode of the command's mount namespace under bubblewrap, which only its descendants share."""
        return None if self._namespace is None else os.fstat(self._namespace).st_ino

    def close(self) -> None:
        """Release the namespace."""
        if self._namespace is not None:
            os.close(self._namespace)
            self._namespace = None


def find_method() -> Method | None:
    """Return the first method that passes its self-test on this system."""
    return next(filter(works, METHODS), None)


def works(method: Method) -> bool:
    """Return whether a shell that the method confines can use an open file, and is kept from the others."""
    if sys.platform != "linux":
        return False
    with tempfile.TemporaryDirectory(prefix="clinicare-") as name:
        folder = Path(name)
        (folder / "hidden").mkdir()
        for file in ("open", "fixed", "hidden/file"):
            (folder / file).write_text("text\n")
        rules = {ROOT: Access.WRITE, folder / "fixed": Access.READ, folder / "hidden": Access.HIDDEN}
        words = ["/bin/sh", "-c", _SELF_TEST, "sh", str(os.getpid())]
        try:
            with Path(os.devnull).open("rb") as stdin:
                process = Process(words, folder, {}, stdin, Confinement(method, rules))
        except InfraError:
            return False
        with contextlib.closing(process), process.stdout, process.stderr:
            return process.wait(None) == 0 and process.stdout.read() == b"confined\n"
