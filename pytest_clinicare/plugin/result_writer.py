"""Tracks which planned cases have reported, and writes each result to the run folder as it comes."""

from __future__ import annotations

import contextlib
from collections.abc import Callable

from .._errors import SetupError
from .._text import clip, printable
from ..runs.folder import RunFolder, lock
from ..runs.results import Result, ResumeState
from ..runs.summary import Summary, summarise
from .messages import Manifest
from .run_config import RunConfig


class ResultWriter:
    def __init__(self, manifest: Manifest, run: RunConfig) -> None:
        self.manifest = manifest
        self.header = manifest.header
        self.results: dict[str, Result] = {}
        """By node id."""
        self.not_attempts: set[str] = set()
        """Tests that passed without running an agent: the user's own checks of a case or its tools."""
        self.write_error: Exception | None = None
        self._state = (run.earlier and run.earlier.finished and run.earlier.state) or ResumeState()
        self._saved_state: ResumeState | None = None
        self._run = run
        self._folder: RunFolder | None = None
        self._held = contextlib.ExitStack()
        if earlier := run.earlier:
            self.header = self.header.model_copy(update={"agent": earlier.header.agent})
            if earlier.header.selection and earlier.header.selection.by_outcome:
                self.header = self.header.model_copy(update={"selection": earlier.header.selection})
            finished = {(result.case, result.repeat): result for result in earlier.finished}
            for nodeid, (case, repeat) in manifest.cases.items():
                if (case.id, repeat) in finished:
                    self.results[nodeid] = finished[case.id, repeat]
        self.reused = len(self.results)
        """The number of results that were taken from the run that is being resumed."""

    @property
    def failed_tests(self) -> set[str]:
        """The tests that ran a case and failed for a reason of their own, before a resume too."""
        return set(self._state.failed_tests)

    def add_agent_files(self, files: dict[str, str | None]) -> None:
        """Keep the first hash of each file, so that an edit in mid-run also stops a resume."""
        written = {name: None for name, found in files.items() if found is None}
        known = dict(sorted((files | self._state.agent_files | written).items()))
        self._state = self._state.model_copy(update={"agent_files": known})

    def add_failed_test(self, nodeid: str) -> None:
        self._state = self._state.model_copy(update={"failed_tests": sorted({*self._state.failed_tests, nodeid})})
        self._write(lambda folder: None)

    def awaits(self, nodeid: str) -> bool:
        return nodeid in self.manifest.cases and nodeid not in self.results and nodeid not in self.not_attempts

    def add_untested(self, nodeid: str, reason: str) -> None:
        case, repeat = self.manifest.cases[nodeid]
        outcome = {"status": "infra_error", "repeat": repeat, "error": printable(clip(reason, 2000))}
        self.add(nodeid, Result.of(case, self.header.track, bool(self.header.labels), **outcome), None)

    def add(self, nodeid: str, result: Result, trace: str | None, attachments: dict[str, bytes] | None = None) -> None:
        self.results[nodeid] = result
        self._write(lambda folder: folder.add(result, trace, attachments))

    def add_late(self, nodeid: str, later: Result, attachments: dict[str, bytes]) -> None:
        """Take the scores that a test recorded after its result was written. They are saved when the run ends."""
        # The worker will not send these files again, and a later trace may name them.
        self._write(lambda folder: folder.add_attachments(attachments))
        if stored := self.results.get(nodeid):
            self.results[nodeid] = stored.model_copy(update={"scores": later.scores | stored.scores})

    def _write(self, action: Callable[[RunFolder], None]) -> None:
        """Save the resume state if it has changed, and then write to the folder."""
        if self.write_error:
            return
        try:
            if self._state != self._saved_state:
                self._open().save_resume_state(self._state)
                self._saved_state = self._state
            action(self._open())
        except (OSError, SetupError) as error:
            self.write_error = error

    def summarise(self, *, finished: bool = True) -> Summary:
        return self._summary(list(self.results.values()), finished and not self.write_error)

    def close(self, summary: Summary) -> None:
        """Write the results again, in the order of their tests, and then the summary."""
        with self._held:
            try:
                if self._folder or not self.write_error:
                    self._open().replace_results(self.results[n] for n in self.manifest.cases if n in self.results)
                    self._open().finish(summary)
            except (OSError, SetupError) as error:
                self.write_error = error

    def _summary(self, results: list[Result], finished: bool) -> Summary:
        earlier = self._run.earlier
        summary = summarise(self.header, results, finished=finished)
        return summary.model_copy(update={"lost_usage": earlier.lost_usage if earlier else None})

    def _open(self) -> RunFolder:
        if self._folder is None:
            path, earlier = self._run.path, self._run.earlier
            if not earlier:
                self._held.callback(lock(path).release)
            self._folder = RunFolder(path, self._summary([], False), earlier.finished if earlier else None)
        return self._folder
