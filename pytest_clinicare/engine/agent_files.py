"""Hashes the files that an agent is made of, so that a run is never resumed with another agent."""

# Unlike the methods of Path, the tests in os.path do not raise for a word that is too long to be a path.
# ruff: noqa: PTH100, PTH113

from __future__ import annotations

import contextlib
import functools
import hashlib
import importlib.util
import itertools
import os
import re
import sys
import sysconfig
from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path

from .opened_files import TEXT_SUFFIXES, OpenedFiles

Hashes = dict[str, str | None]
"""By path. None marks a file that the agent writes, which is its state and not its source."""
_CODE = (".py", ".js", ".mjs", ".cjs", ".ts", ".sh", ".rb")
_INSTALLED = {"site-packages", "dist-packages", "node_modules"}
# A key that was refused must be replaceable before a resume.
_SECRET = re.compile(r"(?<![a-z])((api)?keys?|tokens?|secrets?|credentials?|passwords?)\.\w+$", re.IGNORECASE)
_MOST_FILES = 2000


class AgentFiles:
    """Finds an agent's modules, its command's scripts, and the prompts and settings that it reads from the project."""

    def __init__(self, base: Path, root: Path, opened: OpenedFiles, *, restricted: bool) -> None:
        """Record paths relative to `base`. The project is what lies under `base` or `root`."""
        self._base, self._root = base.absolute(), root.absolute()
        self._opened = opened
        self._restricted = restricted
        self._package: str | None = None
        self._sources: set[Path] = set()
        self._named_by_command: dict[Path, str | None] = {}
        self._reported: dict[Path, bool] = {}
        """Each file that has been returned, and whether as one that the agent writes."""
        self._opened_before: set[Path] = set()
        self._modules_seen = (0, False)

    def add_agent(self, agent: object) -> None:
        """Count the agent's own package as its source, even if it is installed."""
        self._package = str(getattr(agent, "__module__", "")).partition(".")[0]

    def add_command(self, words: Sequence[str]) -> None:
        """Add the files that a command names, and the code beside each script, which it may import."""
        named = [Path(piece) for word in words for piece in {word, *re.split(r"""[\s='";]+""", word)} if piece]
        files = [path for path in named if path.is_absolute() and os.path.isfile(path)]
        programs = [path for path in files if os.access(path, os.X_OK)]
        scripts = [path for path in files if path.suffix in _CODE]
        folders = [path.parent for path in [*scripts, *filter(self._in_project, programs)]]
        for module in (after for word, after in itertools.pairwise(words) if word == "-m" and after.isascii()):
            with contextlib.suppress(ImportError, ValueError):
                if (spec := importlib.util.find_spec(module.partition(".")[0])) and spec.origin:
                    scripts.append(Path(spec.origin))
                    folders += map(Path, spec.submodule_search_locations or ())
        self._sources.update(programs, scripts, *(itertools.islice(_code_under(each), _MOST_FILES) for each in folders))
        self._named_by_command = {path: _hash(path) for path in files if path.suffix in TEXT_SUFFIXES}

    def new(self, tests: Collection[Path]) -> Hashes:
        """Return what was not returned before. Tests and conftest.py are left out, unless `tests` is empty."""
        if self._modules_seen != (seen := (len(sys.modules), bool(tests))):
            self._modules_seen = seen
            self._sources.update(self._modules(tests))
        opened = self._opened.read.copy() - self._opened_before
        self._opened_before |= opened
        read = {*filter(self._in_project, opened), *self._named_by_command}
        written = {path for path, before in self._named_by_command.items() if _hash(path) != before}
        written |= self._opened.written.copy()
        files = {*self._sources, *self._reported, *(path for path in read if not _SECRET.search(path.name))}
        fresh = {path: path in written for path in files if self._reported.get(path) != (path in written)}
        self._reported |= fresh
        hashes = {path: None if is_state else _hash(path) for path, is_state in fresh.items()}
        return {self._name(path): found for path, found in hashes.items() if found or fresh[path]}

    def changed(self, recorded: Mapping[str, str | None]) -> list[str]:
        """Return the names of the recorded files that are now different, or gone."""
        return sorted(name for name, before in recorded.items() if before and _hash(self._base / name) != before)

    def modified_after(self, files: Hashes, moment: float) -> list[str]:
        return sorted(name for name, found in files.items() if found and (self._base / name).stat().st_mtime > moment)

    def _name(self, path: Path) -> str:
        inside = path.is_relative_to(self._base) or path.is_relative_to(self._root)
        return os.path.relpath(path, self._base) if inside else str(path)

    def _in_project(self, path: Path) -> bool:
        top = next((each for each in (self._base, self._root) if path.is_relative_to(each)), None)
        if top is None or not _is_users(path):
            return False
        inside = path.relative_to(top)
        # On restricted data, a number in a file's name may be a patient's.
        numbered = self._restricted and re.search(r"\d{4}", str(inside))
        return not numbered and not any(part.startswith(".") for part in inside.parts)

    def _modules(self, tests: Collection[Path]) -> Iterator[Path]:
        for name, module in list(sys.modules.items()):
            file, package = getattr(module, "__dict__", {}).get("__file__"), name.partition(".")[0]
            if not isinstance(file, str) or package in ("pytest_clinicare", "__main__", "__mp_main__"):
                continue
            if package == self._package:
                yield Path(os.path.abspath(file))
            elif not file.startswith(_library_folders()) and _is_users(path := Path(os.path.abspath(file))):
                yield from [] if tests and (path in tests or path.name == "conftest.py") else [path]


def _hash(path: Path) -> str | None:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()[:16]
    except OSError:
        return None


@functools.cache
def _library_folders() -> tuple[str, ...]:
    """Return the folders of Python's own modules and programs, and of our modules."""
    ours = [module for name, module in list(sys.modules.items()) if re.fullmatch(r"pytest_clinicare(\.\w+)?", name)]
    folders = [each for module in ours for each in getattr(module, "__path__", ())]
    return tuple(f"{folder}{os.sep}" for folder in [*map(sysconfig.get_path, ("stdlib", "scripts")), *folders])


def _is_users(path: Path) -> bool:
    return _INSTALLED.isdisjoint(path.parts) and not str(path).startswith(_library_folders())


def _code_under(top: Path) -> Iterator[Path]:
    for folder, subfolders, names in itertools.islice(os.walk(top), _MOST_FILES):
        subfolders[:] = sorted(name for name in subfolders if name not in _INSTALLED and not name.startswith("."))
        code = (name for name in sorted(names) if name.endswith(_CODE) and not name.startswith(("test_", "conftest")))
        yield from (Path(folder, name) for name in code)
