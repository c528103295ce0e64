"""Goes back over a stored run with no agent: grades it again, or makes its calls again."""

from __future__ import annotations

import functools
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from .._errors import InfraError, SetupError, ToolError
from ..runs.results import Result
from ..runs.stored import StoredRun
from ..sandbox.sandbox import Recorder
from ..sandbox.suspects import Suspect
from ..sandbox.trace import Call, encode
from ..tracks.base import CaseInfo
from .attempt import graded_fields
from .labelfile import sort_files
from .registry import Registry
from .restricted import withhold
from .settings import Settings
from .suite import Suite
from .tracks import track


class Revisit:
    """The data is opened only when it is needed."""

    def __init__(self, run: StoredRun, registry: Registry, data: Path | None, cases: Sequence[Path]) -> None:
        self._run, self._registry, self._data, self._cases = run, registry, data, cases

    @functools.cached_property
    def _suite(self) -> Suite:
        summary = self._run.summary
        if summary.seed is None and self._data is None:
            raise SetupError(f"This needs the real data of {self._run.path}. Give its --data, and any --cases.")
        files = sort_files(self._cases)
        settings = Settings(
            track=summary.track,
            scenarios=tuple(summary.scenarios),
            seed=summary.settings.get("seed", summary.seed or 0),
            count=summary.settings.get("count"),
            data=self._data,
            cases=files["cases"],
            only=files["only"],
            policies=summary.hashes.get("policies") is not None,
            max_calls=10**9,
        )
        return Suite(settings, self._registry)

    @functools.cached_property
    def _infos(self) -> dict[str, CaseInfo]:
        return {case.id: case for case in self._suite.cases}

    def _recorder(self, result: Result) -> Recorder:
        if result.case not in self._infos:
            raise SetupError(f"{result.case} is not among the cases at hand. Give the run's own data, cases and salt.")
        return self._suite.open(self._infos[result.case])._recorder

    def _traced(self, result: Result) -> tuple[dict[str, Any], list[Call]] | None:
        if (trace := self._run.trace(result)) is None:
            if result.status == "infra_error":
                return None
            raise SetupError(f"{self._run.path / result.trace_file} is missing. This needs the run's traces.")
        try:
            return trace, [Call.load(call) for call in trace["calls"]]
        except (KeyError, TypeError) as error:
            raise SetupError(f"{self._run.path / result.trace_file} is damaged: it lacks {error}.") from None

    def regrade(self, result: Result) -> tuple[Result, str | None]:
        """The new result, and its trace. How a case ended without an answer stands."""
        traced = self._traced(result)
        if traced is None or result.status == "infra_error":
            return result, self._run.trace_text(result)
        trace, calls = traced

        def chart() -> Recorder:
            recorder = self._recorder(result)
            recorder.calls[:] = calls
            if any(self._differences(self._recorder(result), calls)):
                raise SetupError(f"{result.case} needs its chart to be graded again, and the chart has changed.")
            return recorder

        try:
            judgement = track(result.track).regrade(trace, calls, chart)
        except (KeyError, ValueError) as error:
            raise SetupError(f"{self._run.path / result.trace_file} is damaged ({type(error).__name__}).") from None
        stop = (result.status, trace.get("error", result.error)) if trace["returned"] is None else None
        result = result.model_copy(update=graded_fields(judgement, stop, checked=result.checked))
        private: dict[str, Any] = {}
        if self._run.summary.salt:
            result, private = withhold(result, self._run.summary.labels)
        return result, encode(trace | judgement.record | private).decode()

    def replay(self, result: Result) -> tuple[int, list[str]]:
        """How many calls were made again, and how any differed."""
        traced = self._traced(result)
        calls = traced[1] if traced else []
        return len(calls), list(self._differences(self._recorder(result), calls)) if calls else []

    def _differences(self, recorder: Recorder, calls: list[Call]) -> Iterator[str]:
        for old in (call for call in calls if call.parent is None):
            # One that was under way when the case ended has no outcome, and one that was too long has no arguments.
            if not (old.result_json or old.error) or "too_long" in old.args:
                continue
            recorder.calls[:] = calls[: calls.index(old)]
            try:
                now, error = _call_again(recorder, old), None
            except (ToolError, InfraError) as refusal:
                now, error = {}, str(refusal)
            if why := _difference(old, now, error):
                yield f"{old.id} differs" if self._run.summary.salt else f"{old.id} ({old.tool}) {why}"


def _call_again(recorder: Recorder, old: Call) -> dict[str, Any]:
    """Repeat a call. If it was answered with its names taken literally, as in format 1, they are taken so again."""
    try:
        return recorder.call(old.tool, old.args)
    except Suspect:
        if old.error:
            raise
    recorder.calls.pop()
    return recorder.call(old.tool, old.args | {"literal": True})


def _difference(old: Call, now: dict[str, Any], error: str | None) -> str | None:
    if old.error or error:
        return None if bool(old.error) == bool(error) else f"fails now: {error}" if error else f"failed: {old.error}"
    if encode(now) == old.result_json:
        return None
    before, after = ([encode(row) for row in result["rows"]] for result in (old.result, now))
    if sorted(before) == sorted(after):
        return "gives its rows in another order" if before != after else "gives the same rows, and other details"
    gone, new = len(set(before) - set(after)), len(set(after) - set(before))
    return f"gave {len(before)} rows, and now gives {len(after)}: {gone} gone, {new} new"
