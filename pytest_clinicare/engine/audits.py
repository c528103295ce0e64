"""The audit track's cases, synthetic or real."""

from __future__ import annotations

import functools
import hashlib
from collections import defaultdict
from collections.abc import Sequence

from .._errors import SetupError
from ..ehr.schema import NOTE_TABLES
from ..tracks.audit.exercise import AuditExercise, governing_lines
from ..tracks.audit.twins import lineup
from ..tracks.audit.verdicts import LABELS
from ..tracks.base import CaseInfo, marker_names
from . import casefile
from .cache import Progress
from .cohort import Cohort, count_cases, scenario_digest
from .real import RealCases
from .registry import Registry
from .settings import SUBSETS, Settings


class Audits:
    def __init__(self, settings: Settings, registry: Registry) -> None:
        _check(settings)
        self._settings, self._registry = settings, registry
        scenarios = registry.select(settings.scenarios)
        for scenario in scenarios:
            governing_lines(scenario, registry.corpus)
        self._charts = (
            RealCases(settings, registry.scenarios, scenarios) if settings.data else Cohort(scenarios, settings.seed)
        )
        self.salt = self._charts.salt
        self.markers = {name for slug, each in registry.scenarios.items() for name in marker_names(slug, each.tags)}
        self.cases = self._charts.cases()
        if settings.subset:
            self.cases = _subset(self.cases, SUBSETS[settings.subset], list(registry.scenarios))
        settings.check_attempts(len(self.cases))

    @functools.cached_property
    def size(self) -> int:
        if isinstance(self._charts, RealCases):
            return self._charts.size
        return sum(map(count_cases, self._registry.scenarios.values()))

    def prepare(self, cases: Sequence[CaseInfo], progress: Progress) -> None:
        self._charts.prepare(_slugs(cases), progress)

    def identify(self, case: CaseInfo) -> CaseInfo:
        return case.model_copy(update={"content": self._charts.content(case)})

    def exercise(self, case: CaseInfo) -> AuditExercise:
        return self._charts.exercise(case)

    def hashes(self, cases: Sequence[CaseInfo]) -> dict[str, str | None]:
        content = [scenario_digest(self._registry.scenarios[slug]) for slug in _slugs(cases)]
        content += sorted({f"{case.id} {case.expected}" for case in cases})
        return {
            "data": self._charts.digest(_slugs(cases)),
            "cases": hashlib.sha256("\n".join(content).encode()).hexdigest()[:16],
            "policies": self._registry.corpus.digest if self._settings.policies else None,
        }

    def describe(self, case: CaseInfo, *, notes: bool) -> str:
        exercise = self.exercise(case)
        trap = f", a trap for {case.trap}" if case.trap else ""
        lines = [
            f"Case      {case.id} ({case.variant or case.label}{trap}), subject_id {exercise.subject_id}",
            exercise.reveal(),
        ]
        if not self._settings.data:
            slots = lineup(exercise.scenario, self._settings.seed)
            [twin] = [slot for slot in slots if slot.info.twin == case.twin and slot.info.id != case.id]
            lines.append(f"Twin      {twin.info.id} ({twin.info.variant}): {LABELS[twin.info.expected]}")
            lines.append(f"Differs   {twin.twins.difference}")
        for table in NOTE_TABLES if notes else ():
            for note in exercise.chart().rows(table):
                if note["hadm_id"] is None or exercise.params.get("hadm_id") in (None, str(note["hadm_id"])):
                    lines.append(f"\n===== {note['note_id']}, {note['charttime']} =====\n{note['text'] or ''}")
        return "\n".join(lines)

    def export(self, case: CaseInfo) -> str:
        exercise = self.exercise(case)
        fields = {"subject_id": exercise.subject_id, "params": exercise.params, "verdict": case.expected}
        return casefile.dump([casefile.CaseLine.model_validate(case.model_dump() | fields)]).rstrip()


def _check(settings: Settings) -> None:
    if bool(settings.data) != bool(settings.cases):
        raise SetupError(
            "Real data needs both a store and a file of cases about it."
            " Make the file with: clinicare cases mine --data STORE --out FILE"
        )
    if settings.data and settings.seed:
        raise SetupError("A seed chooses synthetic patients, so it cannot go with real data.")
    if settings.count or settings.numbers != "strict":
        raise SetupError("--clinicare-count and --clinicare-numbers are for --clinicare-track=query.")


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
