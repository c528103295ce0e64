"""One case worked by hand, a command at a time. The calls wait in a folder until the answer is submitted."""

from __future__ import annotations

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import filelock

from .._errors import InfraError, SetupError
from ..runs.folder import RunFolder
from ..runs.results import FORMAT
from ..runs.summary import summarise
from ..sandbox.sandbox import Stopped
from ..sandbox.toolbox import Reply, Toolbox
from ..sandbox.trace import Call, with_member
from ..tracks.base import CaseInfo
from .attempt import Attempt, conclude
from .cache import remember_output
from .suite import Suite


class Workbench:
    def __init__(self, suite: Suite, info: CaseInfo, base: Path) -> None:
        self.case = suite.open(info)
        self._header = suite.header([info], "by-hand", None)
        # Named after the data, so that calls made on one chart are never graded against another.
        self.folder = base / f"{info.id}-{self._header.hashes['data']}"
        self._log = self.folder / "calls.jsonl"

    @contextmanager
    def _resumed(self) -> Iterator[list[Call]]:
        self.folder.mkdir(0o700 if self._header.salt else 0o777, parents=True, exist_ok=True)
        (self.folder / ".gitignore").write_text("*\n")
        with filelock.FileLock(self.folder / "lock"):
            if (self.folder / "results.jsonl").exists():
                raise SetupError(f"{self.case.id} has been submitted. To work it again, give another --work folder.")
            lines = self._log.read_bytes().splitlines() if self._log.exists() else []
            calls = self.case._recorder.calls
            try:
                calls[:] = [Call.load(json.loads(line)["call"]) for line in lines]
            except (ValueError, KeyError) as error:
                raise SetupError(f"{self._log} is damaged. Delete it to start the case again.") from error
            try:
                yield calls
            finally:
                with self._log.open("ab") as log:
                    log.writelines(
                        with_member({"format": FORMAT}, "call", call.dump()) + b"\n" for call in calls[len(lines) :]
                    )

    def call(self, tool: str, args: dict[str, Any]) -> dict[str, Any]:
        with self._resumed():
            try:
                return self.case._recorder.call(tool, args)
            except Stopped as limit:
                raise SetupError(f"{limit} Submit your answer.") from None

    def check(self) -> None:
        """Refuses a case that has been submitted, or whose log is damaged."""
        with self._resumed():
            pass

    def run(self, name: str, arguments: object) -> tuple[Reply, Attempt | None]:
        """A model's call to a tool of `Toolbox`. There is an attempt if the call submitted the answer."""
        toolbox = Toolbox(self.case._recorder.sandbox)
        try:
            with self._resumed():
                reply = toolbox.run(name, arguments)
            return reply, None if toolbox.answer is None else self.submit(toolbox.answer)
        except Stopped as limit:
            return Reply(f"{limit} Submit your answer.", failed=True), None
        except (SetupError, InfraError) as error:
            return Reply(str(error), failed=True), None

    def submit(self, answer: object) -> Attempt:
        """Grades the answer, and leaves a run folder of one case."""
        with self._resumed() as calls:
            attempt = conclude(self.case, answer, calls, sum(call.seconds for call in calls))
            if attempt.status == "no_answer":
                raise SetupError(f"{attempt._result.error} Nothing was submitted.")
            remember_output(self.folder)
            run = RunFolder(self.folder, summarise(self._header, [], finished=False))
            run.add(attempt._result, attempt._trace)
            run.finish(summarise(self._header, [attempt._result], finished=True))
        return attempt
