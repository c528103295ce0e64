"""Makes the logged calls of a stored run again, with no agent, and reports the results that differ."""

from __future__ import annotations

import contextlib
import functools
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from .._errors import InfraError, SetupError, ToolError
from ..ehr.tools.misread_arguments import Suspect
from ..registry import Registry
from ..runs.reader import StoredRun
from ..runs.results import Result
from ..sandbox.recorder import Recorder
from ..sandbox.trace import Call, encode
from ..tracks.declarations import CaseInfo
from ..tracks.settings import Settings
from .suite import Suite


class Replayer:
    """Opens the cases of a stored run again. The data is opened only when it is needed. Close it afterwards."""

    def __init__(
        self, run: StoredRun, registry: Registry, data: Path | None, cases: Sequence[Path], local: Mapping[str, Any]
    ) -> None:
        """`local` has every local option, so that a stored run can never supply one, such as a command."""
        self._local = local
        self._run, self._registry, self._data, self._cases = run, registry, data, cases
        self._stack = contextlib.ExitStack()
        self.close = self._stack.close

    @functools.cached_property
    def _suite(self) -> Suite:
        summary = self._run.summary
        if summary.seed is None and self._data is None:
            raise SetupError(f"This needs the real data of {self._run.path}. Give its --data, and any --cases.")
        settings = Settings(
            track=summary.track,
            scenarios=tuple(summary.scenarios),
            seed=summary.settings["seed"],
            data=self._data,
            cases=tuple(self._cases),
            policies=summary.hashes.get("policies") is not None,
            max_calls=10**9,
            options={**summary.settings, **self._local},
        )
        return self._stack.enter_context(contextlib.closing(Suite(settings, self._registry)))

    @functools.cached_property
    def _infos(self) -> dict[str, CaseInfo]:
        return {case.id: case for case in self._suite.cases}

    @contextlib.contextmanager
    def recorder(self, result: Result) -> Iterator[Recorder]:
        """Open the result's case, with no call made."""
        if result.case not in self._infos:
            raise SetupError(f"{result.case} is not among the cases at hand. Give the run's own data, cases and salt.")
        info, summary = self._infos[result.case], self._run.summary
        self._suite.prepare([info], lambda text: None)
        data = {str(each.content).partition("-")[0] for each in (result, self._suite.identify(info))}
        if self._data is None and summary.seed is not None and len(data) > 1:
            raise SetupError(
                f"This needs the synthetic data of {result.case}, which has changed since the run was made with"
                f" pytest-clinicare {summary.suite_version}. Use that version, with the scenarios that it had."
            )
        with self._suite.open(info) as environment:
            yield self._suite.recorder(environment)

    def replay(self, result: Result) -> tuple[int, list[str]]:
        """Return how many calls the attempt made, and how any of them differ now."""
        if result.status == "infra_error" and self._run.trace(result) is None:
            return 0, []
        try:
            calls = [Call.load(call) for call in self._run.require_trace(result)["calls"]]
        except (KeyError, TypeError) as error:
            raise SetupError(f"{self._run.path / result.trace_file} is damaged: it lacks {error}.") from None
        return len(calls), self.differences(result, calls) if calls else []

    def differences(self, result: Result, calls: list[Call], *, only_tables: bool = False) -> list[str]:
        """Make the calls again, or those that read a table, and return a sentence for each that differs."""
        found = []
        with self.recorder(result) as recorder:
            for old in (call for call in calls if call.parent is None and (call.tables or not only_tables)):
                # One that was under way when the case ended has no outcome, and one that was too long has no arguments.
                if not (old.result_json or old.error) or "too_long" in old.args:
                    continue
                recorder.calls[:] = calls[: calls.index(old)]
                try:
                    now, error = _call_again(recorder, old), None
                except (ToolError, InfraError) as refusal:
                    now, error = {}, str(refusal)
                if why := _difference(old, now, error):
                    found.append(f"{old.id} differs" if self._run.summary.salt else f"{old.id} ({old.tool}) {why}")
        return found


def _call_again(recorder: Recorder, old: Call) -> dict[str, Any]:
    """Repeat a call. If it was answered, and its names would be refused today, they are taken literally."""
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
