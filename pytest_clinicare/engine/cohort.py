"""The synthetic cohort: built a scenario at a time on first use, and cached."""

from __future__ import annotations

import functools
import hashlib
import json
import os
import shutil
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import filelock
import platformdirs

from .._errors import SetupError
from ..ehr.store import Store
from ..tracks.audit.building import BuiltCase, build
from ..tracks.audit.exercise import AuditExercise
from ..tracks.audit.scenario import Scenario
from ..tracks.audit.twins import lineup
from ..tracks.base import CaseInfo

Progress = Callable[[str], None]
_PACKAGE = Path(__file__).parents[1]


def cache_folder() -> Path:
    return Path(os.environ.get("CLINICARE_CACHE") or platformdirs.user_cache_dir("clinicare")).expanduser().absolute()


def digest_of(files: Iterable[Path]) -> str:
    sources = [file.read_bytes().replace(b"\r\n", b"\n") for file in sorted(files) if file.suffix in (".py", ".toml")]
    return hashlib.sha256(b"\0".join(sources)).hexdigest()[:16]


@functools.cache
def _generator_digest() -> str:
    return digest_of(
        file for part in ("ehr", "sandbox", "synth", "tracks/audit") for file in (_PACKAGE / part).rglob("*")
    )


def scenario_digest(scenario: Scenario) -> str:
    return digest_of(scenario.folder.rglob("*"))


def _damaged(folder: Path) -> SetupError:
    return SetupError(f"The cached cohort is damaged. Delete {folder}, and it will be built again.")


class Cohort:
    """A cached scenario is named after its seed and all the code that made it, so it is never stale."""

    def __init__(self, scenarios: Sequence[Scenario], seed: int) -> None:
        self._scenarios = {scenario.slug: scenario for scenario in scenarios}
        self._seed = seed
        self.salt = None
        self._cache = cache_folder()
        self._failures: dict[str, SetupError] = {}
        # Cases run a scenario at a time, so two open stores are enough.
        self._open = functools.lru_cache(maxsize=2)(self._read)
        self.folder = functools.cache(self._folder)
        self._contents: dict[str, str] = {}

    def cases(self) -> list[CaseInfo]:
        return [slot.info for scenario in self._scenarios.values() for slot in lineup(scenario, self._seed)]

    def _folder(self, slug: str) -> Path:
        key = hashlib.sha256((_generator_digest() + scenario_digest(self._scenarios[slug])).encode()).hexdigest()[:12]
        return self._cache / "cohorts" / f"{slug}-seed{self._seed}-{key}"

    def prepare(self, slugs: Sequence[str], progress: Progress) -> None:
        """Builds what is not cached. Processes that ask at once share the work, and none builds a scenario twice."""
        for wait in (False, True):
            for number, slug in enumerate(slugs, 1):
                started = time.perf_counter()
                if self._ensure(slug, wait):
                    progress(f"built {slug} ({number} of {len(slugs)}) in {time.perf_counter() - started:.1f} s")

    def _ensure(self, slug: str, wait: bool = True) -> bool:
        """Whether this call built it."""
        folder = self.folder(slug)
        if slug in self._failures:
            raise self._failures[slug]
        if folder.exists():
            return False
        draft = folder.with_name(f"{folder.name}.partial")
        try:
            folder.parent.mkdir(parents=True, exist_ok=True)
            with filelock.FileLock(f"{folder}.lock", blocking=wait):
                if folder.exists():
                    return False
                shutil.rmtree(draft, ignore_errors=True)
                cases = build(self._scenarios[slug], self._seed, draft / "store.duckdb")
                lines = (f"{name} {case.model_dump_json()}\n" for name, case in cases.items())
                (draft / "gold").write_text("".join(lines), encoding="utf-8")
                with Store(draft / "store.duckdb") as store:
                    (draft / "digest").write_text(store.digest)
                contents = {
                    n: f"{store.digest[:8]}-{case.fingerprint(self._scenarios[slug])}" for n, case in cases.items()
                }
                (draft / "contents").write_text(json.dumps(contents))
                draft.rename(folder)
        except filelock.Timeout:
            return False
        except OSError as error:
            raise SetupError(f"Cannot write the cache at {self._cache} ({error}). Set CLINICARE_CACHE.") from error
        except SetupError as error:
            self._failures[slug] = error
            raise
        return True

    def _read(self, slug: str) -> tuple[Store, dict[bytes, bytes]]:
        self._ensure(slug)
        folder = self.folder(slug)
        try:
            lines = (folder / "gold").read_bytes().splitlines()
            return Store(folder / "store.duckdb"), dict(line.partition(b" ")[::2] for line in lines)
        except (SetupError, OSError) as error:
            raise _damaged(folder) from error

    def exercise(self, case: CaseInfo) -> AuditExercise:
        store, cases = self._open(case.scenario)
        try:
            built = BuiltCase.model_validate_json(cases[case.id.encode()])
        except (KeyError, ValueError) as error:
            raise _damaged(self.folder(case.scenario)) from error
        return AuditExercise(
            case.id, self._scenarios[case.scenario], store, built.subject_id, built.params, built.ruling
        )

    def content(self, case: CaseInfo) -> str:
        try:
            if case.id not in self._contents:
                self._ensure(case.scenario)
                self._contents |= json.loads((self.folder(case.scenario) / "contents").read_bytes())
            return self._contents[case.id]
        except (OSError, KeyError, ValueError) as error:
            raise _damaged(self.folder(case.scenario)) from error

    def digest(self, slugs: Sequence[str]) -> str:
        """Of the charts of these scenarios."""
        try:
            digests = [(self.folder(slug) / "digest").read_text() for slug in slugs]
        except OSError as error:
            raise _damaged(Path(error.filename).parent) from error
        return hashlib.sha256("".join(digests).encode()).hexdigest()[:16]
