"""Defines `Trytond`, one GNU Health process with its own database, and the pool that keeps idle ones."""

from __future__ import annotations

import contextlib
import json
import os
import shutil
import subprocess
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from .....cache import scratch_folder
from ...local_server import Response
from ...records import NOW
from .install import python_of, template_of


class Trytond:
    """The process is reached through pipes alone, so no other program can call it. It takes one call at a time."""

    def __init__(self, installation: Path) -> None:
        self._template = template_of(installation)
        with contextlib.ExitStack() as stack:
            folder = stack.enter_context(scratch_folder())
            self.database, self._log = folder / "health.sqlite", folder / "log"
            program = Path(__file__).with_name("trytond_serve.py")
            # The fixed hash seed keeps the order of GNU Health's summaries, which it builds from sets.
            environment = {"TZ": "UTC", "PYTHONHASHSEED": "0", "HOME": str(folder), "USER": "health"}
            environment |= {name: os.environ[name] for name in ("PATH", "LD_LIBRARY_PATH") if name in os.environ}
            with self._log.open("wb") as log:
                self._process = subprocess.Popen(
                    [python_of(installation), "-P", "-s", program, folder],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    stderr=log,
                    cwd=folder,
                    env=environment,
                    start_new_session=True,
                )
            self._stack = stack.pop_all()

    @property
    def is_running(self) -> bool:
        return self._process.poll() is None

    def reset(self) -> None:
        """Replace the database with the template, empty the caches, and set the clock to the start of a case."""
        self._exchange({"time": NOW.isoformat()})
        shutil.copyfile(self._template, self.database)

    def call(self, path: str, body: str, headers: Mapping[str, str]) -> Response:
        reply = self._exchange({"path": path, "body": body, "headers": headers})
        kept = {name: value for name, value in reply["headers"].items() if name == "X-Tryton-Cache"}
        return Response(reply["body"].encode(), reply["headers"].get("Content-Type", ""), reply["status"], kept)

    def close(self) -> None:
        with self._stack, contextlib.suppress(BrokenPipeError), self._process:
            self._process.kill()

    def _exchange(self, message: Mapping[str, Any]) -> dict[str, Any]:
        assert self._process.stdin
        assert self._process.stdout
        with contextlib.suppress(BrokenPipeError):
            self._process.stdin.write(json.dumps(message).encode() + b"\n")
            self._process.stdin.flush()
        if not (line := self._process.stdout.readline()).endswith(b"\n"):
            self._process.wait()
            raise RuntimeError(f"GNU Health's server has stopped. Its log ends:\n{self._log.read_text()[-1500:]}")
        reply: dict[str, Any] = json.loads(line)
        return reply


class TrytondPool:
    """Starting a server takes seconds, so one is kept when its case ends. Cases that overlap get one each."""

    def __init__(self, installation: Path) -> None:
        self._installation = installation
        self._all: list[Trytond] = []
        self._idle: list[Trytond] = []

    @contextlib.contextmanager
    def lend(self) -> Iterator[Trytond]:
        """Yield a server that has been reset."""
        server = self._take()
        server.reset()
        try:
            yield server
        finally:
            self._idle.append(server)

    def close(self) -> None:
        for server in self._all:
            server.close()

    def _take(self) -> Trytond:
        with contextlib.suppress(IndexError):
            while not (server := self._idle.pop()).is_running:
                server.close()
            return server
        self._all.append(server := Trytond(self._installation))
        return server
