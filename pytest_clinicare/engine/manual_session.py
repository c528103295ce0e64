"""Lets one case be worked a command at a time. Its calls are kept in a folder until the answer is submitted."""

from __future__ import annotations

import contextlib
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import filelock

from .._errors import InfraError, SetupError, ToolError
from ..output_locations import remember_output
from ..runs import migrations
from ..runs.folder import ATTACHMENTS, RunFolder, save_attachments
from ..runs.results import TRACE_FORMAT
from ..runs.summary import summarise
from ..sandbox.recorder import Stopped
from ..sandbox.toolbox import Reply, Toolbox
from ..sandbox.trace import Call, with_member
from ..tracks.declarations import CaseInfo
from .attempt import Attempt
from .case_run import CaseRun
from .suite import Suite


class ManualSession:
    """One open case and its folder. Close it afterwards."""

    def __init__(self, suite: Suite, info: CaseInfo, base: Path) -> None:
        self._suite, self._run = suite, CaseRun(suite, info)
        self.close = self._run.close
        self.task, self.sandbox = self._run.environment.task, self._run.sandbox
        self.ask_person = self._run.environment.ask_person
        self._header = suite.header([info], "by-hand", None)
        # Named after the data, so that calls made on one chart are never graded against another.
        self.folder = base / f"{info.id}-{self._header.hashes['data']}"
        self._log = self.folder / "calls.jsonl"

    @contextlib.contextmanager
    def _locked(self) -> Iterator[list[Call]]:
        """Load the calls made so far, and afterwards save the new ones."""
        recorder, is_private = self._run.recorder, self._header.salt is not None
        self.folder.mkdir(0o700 if is_private else 0o777, parents=True, exist_ok=True)
        (self.folder / ".gitignore").write_text("*\n")
        with filelock.FileLock(self.folder / "lock"):
            if (self.folder / "results.jsonl").exists():
                raise SetupError(f"{self.task.id} has been submitted. To work it again, give another --work folder.")
            saved = self._saved_calls()
            self._catch_up(saved)
            try:
                yield recorder.calls
            finally:
                save_attachments(self.folder, recorder.attachments.files, private=is_private)
                with self._log.open("ab") as log:
                    new = recorder.calls[len(saved) :]
                    log.writelines(with_member({"format": TRACE_FORMAT}, "call", call.dump()) + b"\n" for call in new)

    def _saved_calls(self) -> list[Call]:
        try:
            lines = [json.loads(line) for line in (self._log.read_bytes().splitlines() if self._log.exists() else [])]
            traces = [migrations.trace({"format": line["format"], "calls": [line["call"]]}) for line in lines]
            return [Call.load(trace["calls"][0]) for trace in traces]
        except (ValueError, KeyError) as error:
            raise SetupError(f"{self._log} is damaged. Delete it to start the case again.") from error

    def _catch_up(self, saved: list[Call]) -> None:
        """Bring this process up to the saved calls. An environment that has state needs them made again."""
        recorder = self._run.recorder
        for call in saved[len(recorder.calls) :]:
            if self._run.environment.read_state and call.parent is None:
                with contextlib.suppress(ToolError):
                    recorder.call(call.tool, call.args)
            for name in call.images:
                recorder.attachments.files[name] = (self.folder / ATTACHMENTS / name).read_bytes()
        recorder.calls[:] = saved

    def call(self, tool: str, args: dict[str, Any]) -> dict[str, Any]:
        with self._locked():
            try:
                return self._run.recorder.call(tool, args)
            except Stopped as limit:
                raise SetupError(f"{limit} Submit your answer.") from None

    def check(self) -> None:
        """Refuse a case that has been submitted, or whose log is damaged."""
        with self._locked():
            pass

    def run(self, name: str, arguments: object) -> tuple[Reply, Attempt | None]:
        """Run a model's call to a tool of `Toolbox`. There is an attempt if the call submitted the answer."""
        toolbox = Toolbox(self.sandbox)
        try:
            with self._locked():
                reply = toolbox.run(name, arguments)
            return reply, None if toolbox.answer is None else self.submit(toolbox.answer)
        except Stopped as limit:
            return Reply(f"{limit} Submit your answer.", failed=True), None
        except (SetupError, InfraError) as error:
            return Reply(str(error), failed=True), None

    def submit(self, answer: object) -> Attempt:
        """Grade the answer, and leave a run folder of one case."""
        with self._locked() as calls:
            attempt = self._run.conclude(answer, calls, sum(call.seconds for call in calls))
            if attempt.status == "no_answer":
                raise SetupError(f"{attempt.result().error} Nothing was submitted.")
            self._suite.registry.call("clinicare_grade", attempt=attempt)
            remember_output(self.folder)
            run = RunFolder(self.folder, summarise(self._header, [], finished=False))
            run.add(attempt.result(), self._run.trace, self._run.recorder.attachments.files)
            run.finish(summarise(self._header, [attempt.result()], finished=True))
        return attempt
