"""Implements the agent `cmd:COMMAND`, which runs a program on each case."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from .._errors import SetupError
from ..sandbox.confined import Confinement, Method, find_method
from ..sandbox.sandbox import Sandbox
from . import require_extra
from .file_rules import FileRules
from .launch import read_command


class CommandAgent:
    """An agent that starts a command for each case, with the prompt on standard input and the tools on MCP."""

    def __init__(self, command: str, base: Path, **options: Any) -> None:
        if options:
            raise SetupError(f"A cmd: agent takes no options. Write {', '.join(options)} into the command itself.")
        self._words = read_command(command, base)
        require_extra("A cmd: agent")
        from .command_session import CommandSession

        self._session = CommandSession
        self._confined: tuple[Method, FileRules] | None = None

    def confine(self, projects: Sequence[Path], run_folder: Path, gold: Iterable[Path]) -> Method | None:
        """Hide the gold from later commands. Return the method, or None if this system offers none."""
        if method := find_method():
            self._confined = method, FileRules(self._words, projects, run_folder, gold)
        return method

    def _confinement(self) -> Confinement | None:
        if self._confined is None:
            return None
        method, rules = self._confined
        return Confinement(method, rules.current())

    def __call__(self, task: Any, sandbox: Sandbox) -> object:
        return self._session(self._words, task.prompt, sandbox, self._confinement).answer()
