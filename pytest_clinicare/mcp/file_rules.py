"""Decides which files a confined command cannot read, and which it cannot change."""

# Unlike the methods of Path, the tests in os.path do not raise for a path that the user may not reach.
# ruff: noqa: PTH110, PTH112, PTH113, PTH117

from __future__ import annotations

import contextlib
import importlib.metadata
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

import platformdirs

from .. import cache
from .._errors import SetupError
from ..output_locations import remembered_outputs
from ..sandbox.file_access import ROOT, Access
from . import gold_files

_PACKAGE = Path(__file__).parents[1]
_MAX_HIDDEN = 2_000
"""bwrap takes 9,000 arguments, and needs four to hide a folder."""


class FileRules:
    def __init__(self, words: Sequence[str], projects: Sequence[Path], run_folder: Path, named: Iterable[Path]) -> None:
        """Find the gold. `named` lists the paths that this run is known to read it from, or to write it to."""
        temp, home = Path(tempfile.gettempdir()), Path.home()
        self._run_folder = run_folder
        nearby = [*(project.parent for project in projects), run_folder.parent, temp, home]
        self._gold = [*named, *gold_files.search(projects, nearby)]
        if len(set(self._gold)) > _MAX_HIDDEN:
            raise SetupError(
                f"More than {_MAX_HIDDEN:,} run folders and reports would have to be hidden from the command, such as"
                f" {self._gold[len(self._gold) // 2]}. Delete the old ones, or move them into .clinicare/runs/."
            )
        arguments = (word.partition("=")[2] if word.startswith("-") else word for word in words)
        used = [temp, home, platformdirs.user_cache_path(), Path(sys.prefix)]
        used += [project for project in projects if project.resolve() != run_folder.resolve()]
        used += [Path(word) for word in arguments if os.path.isabs(word) and os.path.isfile(word)]
        self._used = [Path(os.path.realpath(path)) for path in used]
        self._fixed = dict(_package_rules())
        in_package = [path.relative_to(_PACKAGE) for path in self._gold if path.is_relative_to(_PACKAGE)]
        for clone in _clones():
            self._gold += [clone / _PACKAGE.name / path for path in in_package]
            self._fixed |= _clone_rules(clone)
            # A user who works in the clone may keep the agent in one of these.
            self._gold += [clone / name for name in ("tests", "docs", "build", "dist")]
        hidden = [*self._gold, *(path for path, access in self._fixed.items() if access is Access.HIDDEN)]
        self._fixed |= dict.fromkeys(_git_histories(hidden), Access.HIDDEN)

    def current(self) -> dict[Path, Access]:
        """Return the rules for a command that starts now."""
        # A folder that does not exist cannot be hidden, and this run is about to fill these.
        self._run_folder.mkdir(parents=True, exist_ok=True)
        for section in cache.SECTIONS:
            with contextlib.suppress(OSError):  # A cache that cannot be written gets no new entries either.
                (cache.cache_folder() / section).mkdir(parents=True, exist_ok=True)
        earlier = filter(gold_files.holds_gold, remembered_outputs())
        gold = [cache.cache_folder(), cache.default_cache_folder(), self._run_folder, *self._gold, *earlier]
        hidden = [part for path in dict.fromkeys(gold) for part in self._parts_to_hide(path)]
        rules = {ROOT: Access.WRITE, **self._fixed, **dict.fromkeys(hidden, Access.HIDDEN)}
        if sys.pycache_prefix:
            mirrors = [Path(sys.pycache_prefix, *path.parts[1:]) for path in rules if rules[path] is Access.HIDDEN]
            rules |= dict.fromkeys(mirrors, Access.HIDDEN)
        return rules

    def _parts_to_hide(self, path: Path) -> list[Path]:
        """Return the path itself, or only our entries in it if the command needs something else there."""
        real = Path(os.path.realpath(path))
        if os.path.isdir(real) and any(used.is_relative_to(real) for used in self._used):
            return [real / name for name in _our_entries(real)]
        # An output may be a device, as in --junitxml=/dev/null.
        return [real] if os.path.isdir(real) or os.path.isfile(real) else []


def _our_entries(folder: Path) -> Iterator[str]:
    """Yield the names of what holds gold in a folder that cannot be hidden whole."""
    if folder in (cache.cache_folder().resolve(), cache.default_cache_folder().resolve()):
        yield from cache.SECTIONS
    if folder.name == ".clinicare":
        yield from ("runs", "work")
    if (folder / "summary.json").exists():
        yield from ("summary.json", "results.jsonl", "judge.json", "traces")
    if names := gold_files.tracks_files_in(folder):
        yield from (*names, "__pycache__")


def _package_rules() -> Iterator[tuple[Path, Access]]:
    yield from _code_rules(_PACKAGE).items()
    # In an editable install, these three lie beside the package.
    for name in ("agents", "policies", "cases"):
        (folder,) = map(Path, importlib.import_module(f"pytest_clinicare.{name}").__path__)
        yield folder, Access.HIDDEN if name == "cases" else Access.READ
        yield folder / "__init__.py", Access.READ


def _code_rules(package: Path) -> dict[Path, Access]:
    return {package: Access.READ, package / "synth": Access.HIDDEN}


def _clones() -> list[Path]:
    """Return the clone that the package runs from, and the one that pip installed it from."""
    origin = importlib.metadata.distribution("pytest-clinicare").read_text("direct_url.json")
    url = urlsplit(json.loads(origin)["url"] if origin else "")
    places = [_PACKAGE.parent, *([Path(url2pathname(url.path))] if url.scheme == "file" else [])]
    signs = (_PACKAGE.name, "cases", "pyproject.toml")
    return [place for place in places if all(os.path.exists(place / name) for name in signs)]


def _clone_rules(clone: Path) -> dict[Path, Access]:
    cases = clone / "cases"
    return _code_rules(clone / _PACKAGE.name) | {cases: Access.HIDDEN, cases / "__init__.py": Access.READ}


def _git_histories(hidden: Iterable[Path]) -> Iterator[Path]:
    """Yield the object store of each repository that tracks a hidden file, since `git show` would print the file."""
    inside: dict[Path, list[Path]] = {}
    for path in (Path(os.path.realpath(each)) for each in hidden):
        if top := next((each for each in (path, *path.parents) if os.path.exists(each / ".git")), None):
            inside.setdefault(top, []).append(path)
    for top, paths in inside.items():
        try:
            if _git(top, "--literal-pathspecs", "ls-files", "--", *paths):
                yield top / _git(top, "rev-parse", "--git-path", "objects")
        except (OSError, subprocess.CalledProcessError):
            yield top / ".git"


def _git(top: Path, *arguments: str | Path) -> str:
    done = subprocess.run(["git", *arguments], cwd=top, capture_output=True, check=True)
    return os.fsdecode(done.stdout).removesuffix("\n")
