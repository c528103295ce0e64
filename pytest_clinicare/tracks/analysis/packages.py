"""Builds and caches a run's package and its hidden sibling, from synthetic patients or from real data."""

from __future__ import annotations

import functools
import gzip
import hashlib
from pathlib import Path
from typing import TYPE_CHECKING

from ... import cache
from ...cache import Progress
from ..api import short_hash
from .sources import SOURCES

if TYPE_CHECKING:
    from .real_sources import RealSources

PATIENTS, SIBLING_PATIENTS = 2_000, 1_000
_REAL_CODE = [*Path(__file__).parent.glob("real_*.py"), *map(Path(__file__).with_name, ("csv_writer.py", "sources.py"))]


class Packages:
    """The two packages. Their folders exist once `prepare` has been called."""

    def __init__(self, seed: int, real: RealSources | None = None, *, restricted: bool = False) -> None:
        self.seed, self.real, self.restricted = seed, real, restricted
        code = cache.digest_of(_REAL_CODE) if real else cache.code_digest("synth/population")
        self.key = short_hash(code, real.digest if real else [PATIENTS, SIBLING_PATIENTS])
        self.folder = cache.cache_folder() / "populations" / f"analysis-seed{seed}-{self.key}"
        self.package, self.sibling = self.folder / "package", self.folder / "sibling"

    def prepare(self, progress: Progress) -> None:
        cache.share_out(["the packages"], self._ensure, progress)

    def _ensure(self, name: str, wait: bool) -> bool:
        return cache.ensure(self.folder, self._fill, wait=wait, private=self.restricted)

    def _fill(self, draft: Path) -> None:
        if self.real:
            from .real_packages import write_packages

            write_packages(self.real, self.seed, draft / "package", draft / "sibling")
        else:
            from ...synth.population.build import write_package

            write_package(2 * self.seed, PATIENTS, draft / "package")
            write_package(2 * self.seed + 1, SIBLING_PATIENTS, draft / "sibling")
        digest = hashlib.sha256()
        for path in sorted({draft / name / each.path for name in ("package", "sibling") for each in SOURCES.values()}):
            if path.is_file():
                with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as file:
                    digest.update(hashlib.file_digest(file, "sha256").digest())
        (draft / "digest").write_text(digest.hexdigest()[:16])

    @functools.cached_property
    def digest(self) -> str:
        """A hash of the content of the tables."""
        self.prepare(lambda text: None)
        try:
            return (self.folder / "digest").read_text()
        except OSError as error:
            raise cache.damaged(self.folder) from error
