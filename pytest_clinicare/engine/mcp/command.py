"""The agent `cmd:COMMAND`."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from ..._errors import SetupError
from ...sandbox.sandbox import Sandbox
from . import require_extra
from .launch import read_command


class CommandAgent:
    """Starts a command for each case, with the prompt on standard input and the sandbox served over MCP."""

    def __init__(self, command: str, base: Path, **options: Any) -> None:
        if options:
            raise SetupError(f"A cmd: agent takes no options. Write {', '.join(options)} into the command itself.")
        self._words = read_command(command, base)
        require_extra("A cmd: agent")
        from .session import Session

        self._session = Session

    def __call__(self, task: Any, sandbox: Sandbox) -> object:
        return self._session(self._words, task.prompt, sandbox).answer()
