"""Provides the synthetic audit cases from the cache, building each scenario on first use."""

from __future__ import annotations

import contextlib
import functools
import hashlib
import json
from collections.abc import Sequence
from importlib import resources
from pathlib import Path

from ... import cache
from ..._errors import SetupError
from ...cache import Progress, cache_folder, digest_of
from ...ehr.column_store import ColumnStore
from ..declarations import CaseInfo
from .audit_case import AuditCase, BuiltCase
from .scenario import Scenario
from .twins import list_cases

_PACKAGE = Path(cache.__file__).parent
_BUILD_CODE = ("_text.py", "ehr/**/*", "sandbox/**/*", "synth/**/*", "tracks/audit/**/*")
NOT_BUILD_CODE = (
    "ehr/importing/*",
    *(f"sandbox/{name}.py" for name in ("bubblewrap", "confined", "confined_launcher", "landlock")),
    *(f"tracks/audit/{name}.py" for name in ("case_text", "case_view", "claims", "grader", "attempt_grade", "probes")),
    *(f"tracks/audit/{name}.py" for name in ("altered_charts", "policy_use", "relevance", "support")),
    *(f"tracks/audit/{name}.py" for name in ("label_file", "mine_command", "mining", "real_cases", "track")),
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
    """The synthetic cases of one seed. A cached scenario is named after the code that made it, so is never stale."""

    def __init__(self, scenarios: Sequence[Scenario], seed: int) -> None:
        self._scenarios = {scenario.slug: scenario for scenario in scenarios}
        self._seed = seed
        self._cache = cache_folder()
        self._failures: dict[str, SetupError] = {}
        # Cases run a scenario at a time, so two open stores are enough.
        self._open = functools.lru_cache(maxsize=2)(self._read)
        self.folder = functools.cache(self._folder)
        self._contents: dict[str, str] = {}

    def cases(self) -> list[CaseInfo]:
        return [case.info for scenario in self._scenarios.values() for case in list_cases(scenario, self._seed)]

    def _folder(self, slug: str) -> Path:
        key = hashlib.sha256((_code_digest() + scenario_digest(self._scenarios[slug])).encode()).hexdigest()[:12]
        return self._cache / "cohorts" / f"{slug}-seed{self._seed}-{key}"

    def prepare(self, slugs: Sequence[str], progress: Progress) -> None:
        """Build what is not cached. Processes that ask at once share the work, and none builds a scenario twice."""
        cache.share_out(slugs, self._ensure, progress)

    def _ensure(self, slug: str, wait: bool = True) -> bool:
        """Build the scenario unless it is cached, and return whether this call built it."""
        if slug in self._failures:
            raise self._failures[slug]
        try:
            return cache.ensure(self.folder(slug), functools.partial(self._build, self._scenarios[slug]), wait=wait)
        except SetupError as error:
            self._failures[slug] = error
            raise

    def _build(self, scenario: Scenario, draft: Path) -> None:
        from .building import build

        cases = build(scenario, self._seed, draft / "store.duckdb")
        lines = (f"{name} {case.model_dump_json()}\n" for name, case in cases.items())
        (draft / "gold").write_text("".join(lines), encoding="utf-8")
        with ColumnStore(draft / "store.duckdb") as store:
            (draft / "digest").write_text(store.digest)
        contents = {name: f"{store.digest[:8]}-{case.fingerprint(scenario)}" for name, case in cases.items()}
        (draft / "contents").write_text(json.dumps(contents))

    def _read(self, slug: str) -> tuple[ColumnStore, dict[bytes, bytes]]:
        self._ensure(slug)
        folder = self.folder(slug)
        try:
            lines = (folder / "gold").read_bytes().splitlines()
            return ColumnStore(folder / "store.duckdb"), dict(line.partition(b" ")[::2] for line in lines)
        except (SetupError, OSError, KeyError, ValueError) as error:
            raise cache.damaged(folder) from error

    def load(self, case: CaseInfo) -> AuditCase:
        store, cases = self._open(case.scenario)
        try:
            built = BuiltCase.model_validate_json(cases[case.id.encode()])
        except (KeyError, ValueError) as error:
            raise cache.damaged(self.folder(case.scenario)) from error
        return AuditCase(case.id, self._scenarios[case.scenario], store, built.subject_id, built.params, built.outcome)

    def content(self, case: CaseInfo) -> str:
        try:
            if case.id not in self._contents:
                self._ensure(case.scenario)
                self._contents |= json.loads((self.folder(case.scenario) / "contents").read_bytes())
            return self._contents[case.id]
        except (OSError, KeyError, ValueError) as error:
            raise cache.damaged(self.folder(case.scenario)) from error

    def digest(self, slugs: Sequence[str]) -> str:
        """Return a hash of the charts of these scenarios."""
        try:
            digests = [(self.folder(slug) / "digest").read_text() for slug in slugs]
        except OSError as error:
            raise cache.damaged(Path(error.filename).parent) from error
        return hashlib.sha256("".join(digests).encode()).hexdigest()[:16]
