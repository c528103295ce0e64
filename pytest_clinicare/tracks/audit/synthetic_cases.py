"""Provides the synthetic audit cases from the cache, building each pair on first use."""

from __future__ import annotations

import contextlib
import functools
import json
from collections.abc import Sequence
from importlib import resources
from pathlib import Path
from typing import TYPE_CHECKING

from ... import cache
from ..._errors import SetupError
from ...cache import Progress, cache_folder, digest_of
from ...ehr.records import grouped
from ..api import short_hash
from ..declarations import CaseInfo
from .annotations import Annotations
from .audit_case import AuditCase, BuiltCase
from .hospital import Hospital
from .rule_inputs import RuleInputs
from .scenario import Scenario
from .twins import list_cases

if TYPE_CHECKING:
    from ...ehr.chart_file import Dictionaries

_DICTIONARIES = "dictionaries.zip"
_PACKAGE = Path(cache.__file__).parent
_BUILD_CODE = ("_text.py", "ehr/**/*", "sandbox/**/*", "synth/**/*", "tracks/audit/**/*")
NOT_BUILD_CODE = (
    "ehr/importing/*",
    *(f"sandbox/{name}.py" for name in ("bubblewrap", "confined", "confined_launcher", "landlock")),
    *(f"tracks/audit/{name}.py" for name in ("case_text", "case_view", "claims", "grader", "attempt_grade", "probes")),
    *(f"tracks/audit/{name}.py" for name in ("altered_charts", "policy_use", "relevance", "support")),
    *(
        f"tracks/audit/{name}.py"
        for name in ("label_file", "mine_command", "mining", "real_cases", "track", "hospital_file")
    ),
)
"""Files that a build never imports, as a test checks. Any file that is not listed here counts, so a new one is safe."""


@functools.cache
def _code_digest() -> str:
    """Return a hash of the package's code that could change a built scenario."""
    files, skip = ({file for glob in globs for file in _PACKAGE.glob(glob)} for globs in (_BUILD_CODE, NOT_BUILD_CODE))
    return digest_of(files - skip)


def scenario_digest(scenario: Scenario) -> str:
    return digest_of(scenario.folder.rglob("*"))


def count_cases(scenario: Scenario) -> int:
    """Return how many synthetic cases a scenario has, without building any."""
    # A test keeps the bundled lists current. A user's own list may be stale, so that scenario's chart.py is imported.
    if scenario.folder.parent == Path(str(resources.files("pytest_clinicare.cases"))).resolve():
        with contextlib.suppress(FileNotFoundError):
            return len((scenario.folder / "cases.jsonl").read_bytes().splitlines())
    try:
        return len(list_cases(scenario, seed=0))
    except SetupError:
        # A broken scenario is refused when it is selected, and must not stop a run of the others.
        return 0


class SyntheticCases:
    """The synthetic cases of one seed. A cached scenario is named after all that made it, so is never stale.

    Its folder has a file for each case that has been built, and one for each pair, which is written last.
    """

    def __init__(self, scenarios: Sequence[Scenario], seed: int, hospital: Hospital) -> None:
        self._scenarios = {scenario.slug: scenario for scenario in scenarios}
        self._seed, self._hospital = seed, hospital
        self._cache = cache_folder()
        self._failures: dict[str | None, SetupError] = {}
        self._listed = functools.cache(lambda slug: list_cases(self._scenarios[slug], seed))
        self._dictionaries = functools.lru_cache(maxsize=2)(self._read_dictionaries)
        self.folder = functools.cache(self._folder)
        self._contents: dict[str, str] = {}

    def cases(self) -> list[CaseInfo]:
        return [case.info for slug in self._scenarios for case in self._listed(slug)]

    def _folder(self, slug: str) -> Path:
        settings = vars(self._hospital.policy(slug).settings)
        key = short_hash(_code_digest(), scenario_digest(self._scenarios[slug]), repr(settings))[:12]
        return self._cache / "cohorts" / f"{slug}-seed{self._seed}-{key}"

    def prepare(self, cases: Sequence[CaseInfo], progress: Progress) -> None:
        """Build the cases that are not cached. Processes that ask at once share the work, and none is built twice."""
        by_slug = grouped([case.scenario for case in cases], [case.twin for case in cases])
        cache.share_out(sorted(by_slug), lambda slug, wait: self._ensure(slug, by_slug[slug], wait=wait), progress)

    def _ensure(self, slug: str, pairs: Sequence[str | None], *, wait: bool = True) -> bool:
        """Build the pairs that are not cached, and return whether this call built any."""
        for pair in self._failures.keys() & pairs:
            raise self._failures[pair]
        names = {f"{pair}.json": pair for pair in pairs}
        return cache.add_files(
            self.folder(slug), names, lambda new: self._build(slug, [*map(names.get, new)]), wait=wait
        )

    def _build(self, slug: str, pairs: Sequence[str | None]) -> None:
        from .building import Builder

        folder, listed, faults = self.folder(slug), self._listed(slug), []
        builder = Builder(self._hospital.policy(slug), self._seed, len(listed))
        if not any(folder.glob("*.json")):
            builder.write_dictionaries(folder / _DICTIONARIES)
        for pair in pairs:
            twins = [case for case in listed if case.info.twin == pair]
            try:
                contents = builder.build(twins, [folder / f"{case.info.id}.zip" for case in twins])
            except SetupError as error:
                self._failures[pair] = error
                faults.append(str(error))
                continue
            draft = folder / f"{pair}.partial"
            draft.write_text(json.dumps({case.info.id: own for case, own in zip(twins, contents, strict=True)}))
            draft.replace(folder / f"{pair}.json")
        if faults:
            raise SetupError("\n".join(faults))

    def _read_dictionaries(self, slug: str) -> Dictionaries:
        from ...ehr.chart_file import ChartFile, Dictionaries

        return Dictionaries(ChartFile(self.folder(slug) / _DICTIONARIES).table)

    def load(self, case: CaseInfo) -> AuditCase:
        from ...ehr.chart_file import ChartFile, SyntheticChart

        self._stored_content(case)
        folder, policy = self.folder(case.scenario), self._hospital.policy(case.scenario)
        file = ChartFile(folder / f"{case.id}.zip")
        if (gold := file.read("gold")) is None:
            raise cache.damaged(folder)
        built = BuiltCase.model_validate_json(gold.to_pybytes())
        chart = SyntheticChart(built.subject_id, file.table, self._dictionaries(case.scenario))
        annotations = Annotations(policy.scenario.facts, functools.partial(file.table, "annotations"))
        return AuditCase(case.id, RuleInputs(policy, annotations), chart, built.params, built.outcome)

    def _stored_content(self, case: CaseInfo) -> str:
        try:
            if case.id not in self._contents:
                self._ensure(case.scenario, [case.twin])
                self._contents |= json.loads((self.folder(case.scenario) / f"{case.twin}.json").read_bytes())
            return self._contents[case.id]
        except (OSError, KeyError, ValueError) as error:
            raise cache.damaged(self.folder(case.scenario)) from error

    def content(self, case: CaseInfo) -> str:
        chart, _, gold = self._stored_content(case).partition("-")
        return f"{chart}-{short_hash(gold, self._hospital.policy(case.scenario).digest)[:12]}"

    def digest(self, cases: Sequence[CaseInfo]) -> str:
        """Return a hash of the charts of these cases."""
        return short_hash(sorted({self._stored_content(case).partition("-")[0] for case in cases}))
