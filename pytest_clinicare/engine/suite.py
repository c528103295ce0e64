"""Joins a track with a run's settings and the user's hooks: selects the cases, opens them, and writes the header."""

from __future__ import annotations

import contextlib
import dataclasses
import functools
import hashlib
import inspect
import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from .._errors import NoAnswer, SetupError, unknown
from .._text import printable
from ..cache import Progress
from ..privacy.secrets import scrub
from ..registry import Registry
from ..runs.metrics import BUILT_IN
from ..runs.summary import Header
from ..sandbox.answer_format import AnswerFormat
from ..sandbox.function_tools import function_tool
from ..sandbox.recorder import Recorder
from ..sandbox.tool import ToolSet
from ..sandbox.usage import Meter
from ..tracks.answer_text import as_json
from ..tracks.api import Environment, Track, short_hash
from ..tracks.declarations import CaseInfo, Metric
from ..tracks.lookup import find_track
from ..tracks.settings import SUBSETS, Settings, matching_scenarios
from .grading import HIDDEN
from .user_errors import user_code

_RECORDED = ("subset", "require", "timeout", "max_calls", "max_tokens", "prices", "repeats")
_CASE_ID = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.-]{0,149}")
_SCENARIO = re.compile(r"[a-z0-9][a-z0-9-]*")


class Suite:
    """The cases of one run. Making one refuses bad settings and builds nothing. Close it when the run ends."""

    def __init__(self, settings: Settings, registry: Registry) -> None:
        kind = find_track(registry, settings.track)
        if (settings.data or settings.cases) and not kind.takes_data:
            raise SetupError(f"The {kind.name} track takes no --clinicare-data or --clinicare-cases.")
        options = {option.name: option.read(settings.options.get(option.name)) for option in kind.options}
        self.settings = settings = dataclasses.replace(settings, options=options)
        self.registry = registry
        with registry.in_use(), self._track_code("failed to list its cases"):
            self.track = kind(settings)
            self.cases = self._select()
        self.restricted = self.track.salt is not None
        self.track_metrics = frozenset(metric.name for metric in self.track.metrics)
        with user_code("A hook failed", self._has_restricted_store):
            self.metrics = declared_metrics(registry, kind.name, self.track.metrics)
            self._tool_functions = registry.collect("clinicare_tools", track=kind.name)
        self._user_tools = list(map(function_tool, self._tool_functions))
        ToolSet(self._user_tools)  # Refuses two of one name.
        self._stack = contextlib.ExitStack()
        self.worker_error: SetupError | None = None
        """Why the track's worker resource did not start, which no case can do without."""

    def close(self) -> None:
        """Close the track's worker resource. It starts again if another case is opened."""
        vars(self).pop("_resource", None)
        self._stack.close()

    def _track_code(self, what: str) -> contextlib.AbstractContextManager[None]:
        return user_code(f"The {self.settings.track} track {what}", self._has_restricted_store)

    def _has_restricted_store(self) -> bool:
        """Return whether the data is restricted, even if the track could not be made."""
        from ..ehr.store import Store

        if self.settings.data is None:
            return False
        with Store(self.settings.data) as store:
            return store.restricted

    def _select(self) -> list[CaseInfo]:
        settings, cases = self.settings, list(self.track.cases())
        scenarios = set(matching_scenarios(settings.scenarios, list(self.track.scenario_tags()))) if cases else set()
        if not (cases := [case for case in cases if case.scenario in scenarios]):
            raise SetupError(f"The {self.track.name} track has no case with these options.")
        cases = self.track.subset(cases, SUBSETS[settings.subset]) if settings.subset else cases
        settings.check_attempts(len(cases))
        _check_cases(self.track, cases)
        return cases

    def find(self, case_id: str) -> CaseInfo:
        for case in self.cases:
            if case.id == case_id:
                return case
        near = [case.id for case in self.cases if case.scenario == case_id.rpartition("-")[0]]
        if near:
            raise SetupError(f"There is no case {case_id}. That scenario's run from {near[0]} to {near[-1]}.")
        slugs = sorted({case.scenario for case in self.cases})
        raise SetupError(f"There is no case {case_id}. {unknown('scenario', case_id.rpartition('-')[0], slugs)}")

    def prepare(self, cases: Sequence[CaseInfo], progress: Progress) -> None:
        with self._track_code("failed to prepare its cases"):
            self.track.prepare(cases, progress)

    def identify(self, case: CaseInfo) -> CaseInfo:
        """Return the case with its content, by which runs pair their cases, and with nothing that is restricted."""
        with self._track_code(f"failed to identify {case.id}"):
            case = self.track.identify(case)
        is_hidden = self.restricted and case.expected not in self.track.labels
        return case.model_copy(update={"expected": HIDDEN}) if is_hidden else case

    @functools.cached_property
    def _resource(self) -> Any:
        if self.worker_error:
            raise self.worker_error
        try:
            with self._track_code("has a worker that did not start"):
                return self._stack.enter_context(self.track.worker())
        except SetupError as error:
            self.worker_error = error
            raise

    @contextlib.contextmanager
    def open(self, case: CaseInfo) -> Iterator[Environment]:
        """Open a case. The first call starts the track's worker resource."""
        resource = self._resource
        with contextlib.ExitStack() as stack:
            with self._track_code(f"failed to open {case.id}"):
                environment = stack.enter_context(self.track.open(self.track.identify(case), resource))
            yield environment

    def recorder(self, environment: Environment) -> Recorder:
        """Return a new recorder with the environment's tools and the user's."""
        task, tools, settings = environment.task, environment.tools, self.settings
        if not isinstance(task, BaseModel) or not all(hasattr(task, name) for name in ("id", "prompt")):
            raise SetupError("An environment's task must be a pydantic model with id and prompt, such as a PromptTask.")
        toolset = tools if isinstance(tools, ToolSet) else ToolSet(map(function_tool, tools))
        toolset.add(self._user_tools)
        toolset.task = task
        answer_format = environment.answer_format or _answer_format(type(self.track), environment.gold)
        return Recorder(toolset, settings.max_calls, Meter(settings.prices, settings.max_tokens), answer_format)

    def header(
        self,
        cases: Sequence[CaseInfo],
        agent: str,
        agent_version: str | None,
        options: Mapping[str, object] | None = None,
    ) -> Header:
        """Return the header of a run of these cases, which the track must have prepared."""
        settings, track = self.settings, self.track
        agent = printable(scrub(agent))
        code = _sources([type(track), *self._tool_functions, *self.registry.functions("clinicare_grade")])
        files = {option.name for option in track.options if option.load}
        return Header(
            track=track.name,
            agent=agent,
            agent_version=agent_version and printable(agent_version),
            suite_version=version("pytest-clinicare"),
            seed=None if settings.data else settings.seed,
            settings={
                **{name: getattr(settings, name) for name in _RECORDED},
                **{name: v if name in files else _recorded(v) for name, v in track.recorded_options.items()},
                "seed": settings.seed,
                "agent_spec": agent,
                "agent_options": {name: _recorded(value) for name, value in sorted((options or {}).items())},
            },
            hashes=track.hashes(cases) | ({"plugin_code": short_hash(code)} if code else {}),
            labels=dict(track.labels),
            can_abstain=track.can_abstain,
            metric_definitions=list(self.metrics.values()),
            grader=track.grader_version,
            salt=track.salt.fingerprint if track.salt else None,
        )


def declared_metrics(registry: Registry, track: str, own: Sequence[Metric]) -> dict[str, Metric]:
    """Return a track's metrics and the user's. Of one that the track has, a user can change only `headline`."""
    metrics = {metric.name: metric for metric in own}
    for metric in registry.collect("clinicare_metrics", track=track):
        if not isinstance(metric, Metric):
            raise SetupError(f"clinicare_metrics must return Metric objects, not {metric!r}.")
        if metric.kind == "defect" and metric.name not in metrics:
            raise SetupError(f"Only a track's grader reports defects. Make {metric.name} a rate, and give it a score.")
        metrics[metric.name] = metrics.get(metric.name, metric).model_copy(update={"headline": metric.headline})
    if taken := metrics.keys() & BUILT_IN:
        raise SetupError(f"Every run has a metric called {min(taken)}. Give yours another name.")
    return metrics


def _sources(objects: Iterable[Any]) -> list[str]:
    """Return the text of each file that defines one of the user's classes or functions."""
    own = [inspect.getmodule(each) for each in objects if not each.__module__.startswith("pytest_clinicare.")]
    files = {Path(file) for module in own if (file := getattr(module, "__file__", None))}
    return sorted(file.read_text("utf-8", "replace") for file in files if file.is_file())


def _check_cases(track: Track, cases: Sequence[CaseInfo]) -> None:
    """Refuse cases that could not be stored or selected. An id names a file, and so ignores letter case."""
    if not all(_CASE_ID.fullmatch(case.id) for case in cases):
        raise SetupError(
            f"In the {track.name} track, a case's id must be letters, digits, dots, dashes and underscores."
        )
    if (most := Counter(case.id.lower() for case in cases).most_common(1)[0])[1] > 1:
        raise SetupError(f"The {track.name} track has two cases with the id {most[0]}.")
    for scenario in (name for name in {case.scenario for case in cases} if not _SCENARIO.fullmatch(name)):
        raise SetupError(f"Name the scenario {scenario!r} in small letters, digits and dashes.")
    if track.labels and not all(case.expected in track.labels for case in cases):
        raise SetupError(f"In the {track.name} track, each case's `expected` must be one of its labels.")


def _answer_format(track: type[Track], gold: Any) -> AnswerFormat:
    def problem(answer: object) -> str | None:
        try:
            track.read_answer(as_json(answer), gold)
        except NoAnswer as error:
            return str(error)
        return None

    if track.answer_model is None:
        return AnswerFormat({"type": "object", "properties": {"answer": {"type": "string"}}}, problem)
    return AnswerFormat(_schema(track.answer_model), problem, "If you cannot call it, end with its arguments as JSON.")


@functools.cache
def _schema(model: type[BaseModel]) -> dict[str, Any]:
    return model.model_json_schema()


def _recorded(option: object) -> object:
    """Return the value, or its hash if it is long, such as a system prompt, or holds a key."""
    text = json.dumps(option, sort_keys=True)
    is_plain = len(text) <= 100 and scrub(text) == text
    return option if is_plain else f"sha256:{hashlib.sha256(text.encode()).hexdigest()[:16]}"
