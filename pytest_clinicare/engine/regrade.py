"""Grades the attempts of a stored run again from their traces, with no agent."""

from __future__ import annotations

import contextlib

from .._errors import SetupError
from ..registry import Registry
from ..runs.reader import StoredRun
from ..runs.results import TRACE_FORMAT, Result
from ..runs.summary import Header
from ..sandbox.tool import ToolSet
from ..sandbox.trace import encode
from ..tracks.lookup import find_track
from .attempt import Attempt
from .grading import GRADER_FAILED, Ending, result_fields, run_grader, stored_transcript, with_answer, withhold
from .replay import Replayer
from .suite import declared_metrics
from .user_errors import user_code


class Regrader:
    def __init__(self, run: StoredRun, registry: Registry, replayer: Replayer) -> None:
        self._run, self._registry, self._replayer = run, registry, replayer
        self._track = track = find_track(registry, run.summary.track)
        self._track_metrics = frozenset(metric.name for metric in track.metrics)
        stored = {metric.name: metric for metric in run.summary.metric_definitions}
        # A user may have made one of the track's metrics a headline, with a hook that is not loaded now.
        own = [m.model_copy(update={"headline": stored.get(m.name, m).headline or m.headline}) for m in track.metrics]
        defects = [metric for metric in stored.values() if metric.kind == "defect"]
        self._metrics = stored | declared_metrics(registry, track.name, [*defects, *own])

    @property
    def header(self) -> Header:
        """The run's header, with today's grader and metrics."""
        today = {"grader": self._track.grader_version, "metric_definitions": list(self._metrics.values())}
        return self._run.header.model_copy(update=today)

    def regrade(self, result: Result) -> tuple[Result, str | None]:
        """Return the new result and its trace. How a case ended without an answer stands, and so do a user's scores."""
        if result.status == "infra_error" and GRADER_FAILED not in (self._run.trace(result) or {}):
            return result, self._run.trace_text(result)
        with user_code(f"Grading {result.case} again failed", lambda: self._run.summary.salt is not None):
            return self._regrade(result)

    def _regrade(self, result: Result) -> tuple[Result, str]:
        run, track, trace = self._run, self._track, self._run.require_trace(result)
        with contextlib.ExitStack() as stack:

            def open_tools() -> ToolSet:
                # A policy may have been reworded since, and the trace has the text that the agent saw.
                reads_tables = any(call.tables for call in transcript.calls)
                if self._replayer.differences(result, transcript.calls, only_tables=reads_tables):
                    raise SetupError(f"{result.case} needs its data to be graded again, and the data has changed.")
                return stack.enter_context(self._replayer.recorder(result)).toolset

            try:
                transcript, ending = with_answer(track, stored_transcript(track, trace, run.attachment, open_tools))
            except (KeyError, TypeError, ValueError) as error:
                raise SetupError(f"{run.path / result.trace_file} is damaged ({type(error).__name__}).") from None
            if GRADER_FAILED in trace:
                ending = Ending(*stored) if (stored := trace.pop(GRADER_FAILED)) else ending
            elif transcript.returned is None:
                ending = Ending(result.status, trace.get("error", result.error))
            grade = run_grader(track, transcript, answered=ending is None)
        fields = result_fields(grade, ending, checked=result.checked)
        users = {name: value for name, value in result.scores.items() if name not in self._track_metrics}
        result = result.model_copy(update=fields | {"scores": users | fields["scores"]})
        result, private = withhold(result, track.labels) if run.summary.salt else (result, {})
        attempt = Attempt(
            result,
            lambda: transcript,
            str,
            labels=track.labels,
            metrics=self._metrics,
            reserved=self._track_metrics,
            require=str(run.summary.settings["require"]),
        )
        self._registry.call("clinicare_grade", attempt=attempt)
        changed = {"format": TRACE_FORMAT, "gold": transcript.gold, **grade.record, **private}
        return attempt.result(), encode(trace | changed).decode()
