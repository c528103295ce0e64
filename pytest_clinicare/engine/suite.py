"""The cases that a run's settings select, synthetic or real."""

from __future__ import annotations

import hashlib
import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from importlib.metadata import version

from .._errors import SetupError, unknown
from .._text import printable
from ..runs.summary import Header
from ..tracks.audit import grader
from ..tracks.audit.exercise import governing_lines
from ..tracks.audit.verdicts import LABELS
from ..tracks.base import CaseInfo
from .attempt import Case
from .cohort import Cohort, Progress, scenario_digest
from .real import RealCases
from .registry import Registry
from .secrets import scrub
from .settings import SUBSETS, Settings

_RECORDED = ("subset", "require", "timeout", "max_calls", "max_tokens", "prices", "repeats")


class Suite:
    def __init__(self, settings: Settings, registry: Registry) -> None:
        """Refuses bad settings, and builds nothing yet."""
        self.settings, self.registry = settings, registry
        scenarios = registry.select(settings.scenarios)
        for scenario in scenarios:
            governing_lines(scenario, registry.corpus)
        self.source: Cohort | RealCases
        if settings.data and settings.cases:
            self.source = RealCases(settings, registry.scenarios, scenarios)
        else:
            self.source = Cohort(scenarios, settings.seed)
        self.restricted = self.source.salt is not None
        self.cases = self.source.cases()
        if settings.subset:
            self.cases = _subset(self.cases, SUBSETS[settings.subset], list(registry.scenarios))

    def find(self, case_id: str) -> CaseInfo:
        for case in self.cases:
            if case.id == case_id:
                return case
        near = [case.id for case in self.cases if case.scenario == case_id.rpartition("-")[0]]
        if near:
            raise SetupError(f"There is no case {case_id}. That scenario's run from {near[0]} to {near[-1]}.")
        raise SetupError(
            f"There is no case {case_id}. {unknown('scenario', case_id.rpartition('-')[0], _slugs(self.cases))}"
        )

    def prepare(self, cases: Sequence[CaseInfo], progress: Progress) -> None:
        self.source.prepare(_slugs(cases), progress)

    def identify(self, case: CaseInfo) -> CaseInfo:
        """With its content, by which runs pair their cases."""
        return case.model_copy(update={"content": self.source.content(case)})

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
        settings, slugs = self.settings, _slugs(cases)
        content = [scenario_digest(self.registry.scenarios[slug]) for slug in slugs]
        content += sorted({f"{case.id} {case.expected}" for case in cases})
        agent = printable(scrub(agent))
        return Header(
            track=settings.track,
            agent=agent,
            agent_version=agent_version and printable(agent_version),
            suite_version=version("pytest-clinicare"),
            seed=None if settings.data else settings.seed,
            settings={
                **{name: getattr(settings, name) for name in _RECORDED},
                "agent_spec": agent,
                "agent_options": {name: _recorded(value) for name, value in sorted((options or {}).items())},
            },
            hashes={
                "data": self.source.digest(slugs),
                "cases": hashlib.sha256("\n".join(content).encode()).hexdigest()[:16],
                "policies": self.registry.corpus.digest if settings.policies else None,
            },
            labels=LABELS,
            grader=grader.VERSION,
            salt=self.source.salt.fingerprint if self.source.salt else None,
        )


def _recorded(option: object) -> object:
    """A long value, such as a system prompt, is kept as a hash, and so is one that holds a key."""
    text = json.dumps(option, sort_keys=True)
    is_plain = len(text) <= 100 and scrub(text) == text
    return option if is_plain else f"sha256:{hashlib.sha256(text.encode()).hexdigest()[:16]}"


def _slugs(cases: Sequence[CaseInfo]) -> list[str]:
    return sorted({case.scenario for case in cases})


def _subset(cases: list[CaseInfo], pairs: int, all_slugs: list[str]) -> list[CaseInfo]:
    """So many pairs from each scenario. The verdicts take turns, across scenarios too, so that all are among them."""
    groups: dict[str, dict[str, list[CaseInfo]]] = defaultdict(lambda: defaultdict(list))
    for case in cases:
        groups[case.scenario][case.twin or case.id].append(case)
    verdicts = list(LABELS)
    chosen: set[str] = set()
    for slug, own in groups.items():
        left, turn = list(own.values()), all_slugs.index(slug) % len(verdicts)
        taken: list[str] = []
        while left and len(taken) < 2 * pairs:
            wanted = min(verdicts[turn:] + verdicts[:turn], key=taken.count)
            # Unless an abstention is what is wanted, a pair without one is preferred.
            group = min(
                left, key=lambda g: (all(case.expected != wanted for case in g), sum(case.should_abstain for case in g))
            )
            left.remove(group)
            chosen.update(case.id for case in group)
            taken += [case.expected for case in group]
    return [case for case in cases if case.id in chosen]
