"""Runs a `cmd:` agent's command on one case, and returns its answer."""

from __future__ import annotations

import contextlib
import errno
import math
import queue
import re
import tempfile
import threading
import time
from collections.abc import Callable
from pathlib import Path

from .._errors import InfraError, SetupError
from ..sandbox.confined import Confinement
from ..sandbox.recorder import Stopped
from ..sandbox.sandbox import Sandbox
from ..sandbox.toolbox import Reply, Toolbox
from ..sandbox.usage import Usage
from . import descriptor_limit, launch
from .http_listener import published
from .output_files import read_text, read_usage
from .process_tree import KEPT_BYTES, ProcessTree
from .server import make_server

_TRY_AGAIN = 75
"""The exit code EX_TEMPFAIL, by which a command says that its provider is down."""
_LINGER_SECONDS = 30.0
"""How long a command may go on after it has submitted, to finish its turn and report its usage."""
_PATIENCE_SECONDS = 1.0
_LOGGED_BYTES = 20_000
_DENIED = re.compile(r"permission denied|read-only file system|EACCES|EROFS", re.IGNORECASE)
_WHY_DENIED = {
    "bubblewrap": "The command is confined, and cannot use the files that hold the gold: see docs/mcp.md.",
    "landlock": (
        "The command is confined by Landlock. It cannot use the files that hold the gold, nor create a file directly"
        " in a folder above one, such as the project or the home folder. Create its files or its folder before the"
        " run, or install bubblewrap: see docs/mcp.md."
    ),
}


class CommandSession:
    """One command on one case. It has a thread of its own, since the agent's may be interrupted at any line."""

    def __init__(
        self, words: list[str], prompt: str, sandbox: Sandbox, make_confinement: Callable[[], Confinement | None]
    ) -> None:
        self._words = words
        self._make_confinement = make_confinement
        self._sandbox = sandbox
        self._toolbox = Toolbox(sandbox)
        self._prompt = f"{prompt.rstrip()}\n\n{self._toolbox.instructions}\n"
        self._over = False
        self._fault: InfraError | None = None
        self._outcome: queue.SimpleQueue[object] = queue.SimpleQueue()
        self._working = threading.Lock()

    def answer(self) -> object:
        self._sandbox._recorder.on_close.append(self._close)
        threading.Thread(target=self._supervise, name="clinicare-command", daemon=True).start()
        if isinstance(outcome := self._outcome.get(), BaseException):
            raise outcome
        return outcome

    def _close(self) -> None:
        self._over = True
        with self._working:
            pass

    def _supervise(self) -> None:
        with self._working:
            try:
                self._outcome.put(None if self._sandbox._recorder.closed else self._work())
            except (ChildProcessError, InfraError, SetupError) as error:
                self._outcome.put(error)
            except BaseException as error:
                self._outcome.put(InfraError(f"Could not run the command: {type(error).__name__}: {error}"))

    def _call(self, name: str, arguments: object) -> Reply:
        try:
            return self._toolbox.run(name, arguments)
        except Exception as error:
            self._fault = error if isinstance(error, InfraError) else InfraError(f"{name} failed: {error!r}")
            raise

    def _work(self) -> object:
        server = make_server(
            self._toolbox.tools, self._call, prompt=self._prompt, instructions=self._toolbox.instructions
        )
        with contextlib.ExitStack() as stack:
            stack.enter_context(descriptor_limit.reserve())
            folder, private = (
                Path(
                    stack.enter_context(tempfile.TemporaryDirectory(prefix="clinicare-", ignore_cleanup_errors=True))
                ).resolve()
                for _ in range(2)
            )
            confinement = self._make_confinement()
            with published(server) as url:
                variables = launch.write_configs(url, private)
                usage_file = Path(variables[launch.USAGE_VARIABLE])
                tree = self._start(variables, folder, private, confinement)
                try:
                    code = self._watch(tree, usage_file)
                finally:
                    tree.end(min(_PATIENCE_SECONDS, self._sandbox.seconds_left / 2 or _PATIENCE_SECONDS))
            for role, tail in (("stdout", tree.stdout), ("stderr", tree.stderr)):
                if text := tail.text(_LOGGED_BYTES):
                    self._sandbox.log(role, text)
            unreadable = self._count(usage_file)
            self._check(code, tree, unreadable, confinement)
            if self._toolbox.answer is not None:
                return self._toolbox.answer
            report = read_text(folder / launch.REPORT, KEPT_BYTES) or ""
            if "\0" in report:
                raise ChildProcessError(f"The command's {launch.REPORT} is not UTF-8 text. Write it as UTF-8.")
            return report if report.strip() else tree.stdout.text()

    def _start(
        self, variables: dict[str, str], folder: Path, private: Path, confinement: Confinement | None
    ) -> ProcessTree:
        prompt = private / "prompt.md"
        prompt.write_bytes(self._prompt.encode())
        words = launch.expand(self._words, variables)
        env = launch.environment(variables, folder)
        if confinement and not confinement.can_create_in(folder.parent):
            env["TMPDIR"] = tempfile.mkdtemp(dir=private)
        try:
            return ProcessTree(words, folder, env, prompt, confinement)
        except BlockingIOError:
            raise  # The machine is short of processes, which may pass.
        except OSError as error:
            if error.errno in (errno.EMFILE, errno.ENFILE):
                raise SetupError(f"Cannot start {words[0]}: {error.strerror}. {descriptor_limit.ADVICE}") from None
            raise SetupError(
                f"Cannot start {words[0]}: {error.strerror}. If it is a script, check its #! line."
            ) from None

    def _watch(self, tree: ProcessTree, usage_file: Path) -> int | None:
        """Return the exit code, or None if the command has to be ended."""
        max_tokens = self._sandbox._recorder.meter.max_tokens
        leave_by, next_look = math.inf, time.monotonic() + 1
        while (code := tree.wait(0.1)) is None and not (self._over or self._fault):
            now = time.monotonic()
            if self._toolbox.answer is not None:
                # An answer that came in time must not be lost to a command that is slow to exit.
                leave_by = min(leave_by, now + _LINGER_SECONDS, now + self._sandbox.seconds_left - 3)
            if now >= leave_by:
                break
            if now >= next_look:
                next_look = now + 1
                tree.members(max_age=0.25)
                if max_tokens and sum(usage.tokens for usage in read_usage(usage_file)[0]) > max_tokens:
                    break
        return code

    def _count(self, usage_file: Path) -> str | None:
        counted, unreadable = read_usage(usage_file)
        for usage in counted:
            # It is counted even when the case is over.
            with contextlib.suppress(Stopped):
                self._sandbox.add_usage(**usage.model_dump())
        return unreadable

    def _check(
        self, code: int | None, tree: ProcessTree, unreadable: str | None, confinement: Confinement | None
    ) -> None:
        if self._fault:
            raise self._fault
        ending = f"was ended by signal {-code}" if code and code < 0 else f"exited with {code}"
        stderr, stdout = tree.stderr.text(2000).strip(), tree.stdout.text(2000).strip()
        said = (
            f"Its {'stderr' if stderr else 'stdout'} ends:\n{stderr or stdout}"
            if stderr or stdout
            else "It printed nothing."
        )
        if confinement and _DENIED.search(said):
            said += f"\n{_WHY_DENIED[confinement.method]}"
        if code == _TRY_AGAIN:
            raise InfraError(f"The command {ending}, which asks to be tried again. {said}")
        if code and self._toolbox.answer is None:
            raise ChildProcessError(f"The command {ending}, and had submitted no answer. {said}")
        # Left out in silence, it would let a run pass a limit on tokens or cost. One that we ended may be half written.
        if unreadable and code == 0:
            raise ChildProcessError(
                f"Cannot read {unreadable} in {launch.USAGE_VARIABLE}. Write UTF-8, with one JSON object on each line,"
                f" with numbers for any of: {', '.join(Usage.model_fields)}."
            )
