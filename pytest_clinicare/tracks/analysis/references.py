"""Runs the reference programs, right and mistaken, on a run's packages, and caches the files that they write."""

from __future__ import annotations

import contextlib
import functools
import os
import zipfile
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from pathlib import Path

from ... import cache
from ...cache import Progress
from ..api import short_hash
from .altered_future import overlaid, write_altered_tables
from .artifacts import read_rows
from .batch import Written, run_batch
from .bundling import bundle
from .comparison import PREDICTIONS, compare
from .packages import Packages
from .study import NamedStudy

Archive = dict[str, dict[str, bytes]]
"""Files by folder, then by name."""
_FEWEST_ROWS = 5
_UNSERVED, _TABLES = "unserved", "altered-tables"


class References:
    """The gold of each study. A family has one entry in the cache, with an archive for each study."""

    def __init__(self, packages: Packages) -> None:
        self.packages = packages

    def prepare(self, studies: Sequence[NamedStudy], progress: Progress) -> None:
        self.packages.prepare(progress)
        by_family = defaultdict(list)
        for named in studies:
            by_family[named.family].append(named)
        cache.share_out(list(by_family), lambda family, wait: self._build(by_family[family], wait), progress)

    def why_unserved(self, named: NamedStudy) -> str | None:
        """Return why the packages cannot serve the study, in words that hold no patient data, or None if they can."""
        found = self._read(named, _UNSERVED)
        return found[_UNSERVED]["why"].decode() if found else None

    def expected(self, named: NamedStudy) -> Archive:
        """Return the reference's files on the package, the sibling and, for a prediction, the altered sibling."""
        return self._read(named, "package", "sibling", "altered")

    @contextlib.contextmanager
    def altered_sibling(self, named: NamedStudy) -> Iterator[Path]:
        """Yield the sibling with the future of the study's test patients altered."""
        with self._overlaid(self._read(named, _TABLES).get(_TABLES, {})) as folder:
            yield folder

    def mistaken(self, named: NamedStudy) -> Archive:
        """Return the files of each mistaken program that runs on the package. They are made when first needed."""
        programs = {mistake.id: bundle(named, mistake) for mistake in named.study.mistakes}
        path = self._folder(named.family) / f"{named.id}-mistakes-{short_hash(programs)}.zip"

        def run() -> Archive:
            written = run_batch(programs, self.packages.package)
            return {name: each.files for name, each in written.items() if each.files}

        if not path.exists() and not os.access(path.parent, os.W_OK):
            return run()
        cache.add_files(path.parent, [path.name], lambda names: _save(path, run()))
        return _load(path)

    def _folder(self, family: str) -> Path:
        return cache.cache_folder() / "questions" / f"{family}-seed{self.packages.seed}-{self.packages.key}"

    def _path(self, named: NamedStudy) -> Path:
        key = short_hash(bundle(named), named.study.outputs.model_dump(), list(named.study.sources), _own_digest())
        return self._folder(named.family) / f"{named.id}-{key}.zip"

    def _read(self, named: NamedStudy, *folders: str) -> Archive:
        self.prepare([named], lambda text: None)
        return _load(self._path(named), folders)

    def _build(self, studies: Sequence[NamedStudy], wait: bool) -> bool:
        folder, by_file = self._folder(studies[0].family), {self._path(named).name: named for named in studies}

        def write(names: list[str]) -> None:
            programs = {name: bundle(by_file[name]) for name in names}
            own, hidden = (run_batch(programs, path) for path in (self.packages.package, self.packages.sibling))
            for name in names:
                _save(folder / name, self._archive(by_file[name], own[name], hidden[name]))

        cache.ensure(folder, lambda draft: None, private=self.packages.restricted)
        return cache.add_files(folder, by_file, write, wait=wait)

    def _archive(self, named: NamedStudy, own: Written, hidden: Written) -> Archive:
        if why := _why_unserved(named, own, hidden):
            return {_UNSERVED: {"why": why.encode()}}
        archive = {"package": own.files, "sibling": hidden.files}
        if named.predicts:
            tables = self._altered_tables(named, hidden)
            with self._overlaid(tables) as folder:
                altered = run_batch({named.id: bundle(named)}, folder)[named.id]
            # Altered outcomes can leave a small test set with one class, and the exact features must then do alone.
            if not altered.error_type:
                archive |= {"altered": {PREDICTIONS: altered.files[PREDICTIONS]}, _TABLES: tables}
        return archive

    def _altered_tables(self, named: NamedStudy, hidden: Written) -> dict[str, bytes]:
        cohort = named.study.outputs.tables[0]
        cutoffs: dict[int, datetime] = {}
        for row in read_rows(hidden.files[cohort.file], cohort).values():
            subject, at = row["subject_id"], row["prediction_time"]
            if row["split"] == "test" and isinstance(subject, float) and isinstance(at, datetime):
                cutoffs[int(subject)] = min(at, cutoffs.get(int(subject), at))
        with cache.scratch_folder() as out:
            write_altered_tables(self.packages.sibling, cutoffs, out, named.study.sources)
            return {path.relative_to(out).as_posix(): path.read_bytes() for path in out.rglob("*") if path.is_file()}

    @contextlib.contextmanager
    def _overlaid(self, tables: Mapping[str, bytes]) -> Iterator[Path]:
        with cache.scratch_folder() as scratch:
            (altered := scratch / _TABLES).mkdir()
            for name, data in tables.items():
                (altered / name).parent.mkdir(parents=True, exist_ok=True)
                (altered / name).write_bytes(data)
            with overlaid(self.packages.sibling, altered, scratch) as folder:
                yield folder


def _why_unserved(named: NamedStudy, own: Written, hidden: Written) -> str | None:
    outputs = named.study.outputs
    if error := own.error_type or hidden.error_type:
        return "too few cases" if error == "TooFewCases" else f"the reference program raised {error}"
    cohort = outputs.tables[0]
    if any(len(read_rows(each.files[cohort.file], cohort)) < _FEWEST_ROWS for each in (own, hidden)):
        return "too few cases"
    return None if compare(outputs, own.files, hidden.files) else "the same result on both packages"


@functools.cache
def _own_digest() -> str:
    return cache.digest_of([Path(__file__), *Path(__file__).parent.glob("altered_*.py")])


def _save(path: Path, archive: Archive) -> None:
    with zipfile.ZipFile(draft := path.with_suffix(".partial"), "w") as file:
        for folder, files in archive.items():
            for name, data in files.items():
                file.writestr(f"{folder}/{name}", data)
    draft.replace(path)


def _load(path: Path, folders: Sequence[str] = ()) -> Archive:
    archive: Archive = {}
    try:
        with zipfile.ZipFile(path) as file:
            for folder, _, name in (member.partition("/") for member in file.namelist()):
                if not folders or folder in folders:
                    archive.setdefault(folder, {})[name] = file.read(f"{folder}/{name}")
    except (OSError, zipfile.BadZipFile) as error:
        raise cache.damaged(path.parent) from error
    return archive
