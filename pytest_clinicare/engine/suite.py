"""The cases that a run's settings select, synthetic or real."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Mapping, Sequence
from importlib.metadata import version

from .._errors import SetupError, unknown
from .._text import printable
from ..runs.summary import Header
from ..tracks.base import CaseInfo
from .attempt import Case
from .cache import Progress
from .registry import Registry
from .secrets import scrub
from .settings import Settings
from .tracks import track

_RECORDED = ("subset", "require", "timeout", "max_calls", "max_tokens", "prices", "repeats", "count", "numbers")


class Suite:
    def __init__(self, settings: Settings, registry: Registry) -> None:
        """Refuses bad settings, and builds nothing yet."""
        self.settings, self.registry = settings, registry
        self.track = track(settings.track)
        self.source = self.track.source(settings, registry)
        self.restricted = self.source.salt is not None
        self.cases = self.source.cases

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
        self.source.prepare(cases, progress)

    def identify(self, case: CaseInfo) -> CaseInfo:
        """With its content, by which runs pair their cases."""
        return self.source.identify(case)

    def open(self, case: CaseInfo) -> Case:
        return Case(
            self.identify(case),
            self.source.exercise(case),
            self.registry.corpus,
            self.settings,
            restricted=self.restricted,
        )

    def header(
        self,
        cases: Sequence[CaseInfo],
        agent: str,
        agent_version: str | None,
        options: Mapping[str, object] | None = None,
    ) -> Header:
        """Call it after `prepare`."""
        settings = self.settings
        agent = printable(scrub(agent))
        return Header(
            track=settings.track,
            agent=agent,
            agent_version=agent_version and printable(agent_version),
            suite_version=version("pytest-clinicare"),
            seed=None if settings.data else settings.seed,
            settings={
                **{name: getattr(settings, name) for name in _RECORDED},
                "seed": settings.seed,
                "agent_spec": agent,
                "agent_options": {name: _recorded(value) for name, value in sorted((options or {}).items())},
            },
            hashes=self.source.hashes(cases),
            labels=dict(self.track.labels),
            grader=self.track.grader,
            salt=self.source.salt.fingerprint if self.source.salt else None,
        )


def _recorded(option: object) -> object:
    """A long value, such as a system prompt, is kept as a hash, and so is one that holds a key."""
    text = json.dumps(option, sort_keys=True)
    is_plain = len(text) <= 100 and scrub(text) == text
    return option if is_plain else f"sha256:{hashlib.sha256(text.encode()).hexdigest()[:16]}"
