"""Hashes the files that an agent is made of, so that a run is never resumed with another agent."""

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
from typing import Any

_CODE = (".py", ".js", ".mjs", ".cjs", ".ts", ".sh", ".rb")
_TEXT = (".txt", ".md", ".prompt", ".j2", ".jinja", ".jinja2", ".yaml", ".yml", ".toml", ".json")
_INSTALLED = {"site-packages", "dist-packages", "node_modules"}
# A key that was refused must be replaceable before a resume.
_SECRET = re.compile(r"key|token|secret|credential|passw", re.IGNORECASE)
_MOST_FILES = 2000
_watchers: list[AgentFiles] = []


class AgentFiles:
    """Finds an agent's modules, its command's scripts, and the prompts and settings that it reads from the project."""

    def __init__(self, base: Path, *, restricted: bool) -> None:
        self._base = base.absolute()
        self._restricted = restricted
        self._package: str | None = None
        self._found: set[Path] = set()
        self._written: set[Path] = set()
        self._reported: set[Path] = set()
        self._modules_seen = (0, False)

    @contextlib.contextmanager
    def watching(self) -> Iterator[None]:
        """Note the text files that the process opens."""
        _add_audit_hook()
        _watchers.append(self)
        try:
            yield
        finally:
            _watchers.remove(self)

    def add_agent(self, agent: object) -> None:
        """Count the agent's own package as its source, even if it is installed."""
        self._package = str(getattr(agent, "__module__", "")).partition(".")[0]

    def add_command(self, words: Sequence[str]) -> None:
        """Add the files that a command names, and the code beside each script, which it may import."""
        named = [Path(piece) for word in words for piece in {word, *re.split(r"""[\s='";]+""", word)} if piece]
        files = [path for path in named if path.is_absolute() and os.path.isfile(path)]  # noqa: PTH113
        folders = [path.parent for path in files if path.suffix in _CODE]
        for module in (after for word, after in itertools.pairwise(words) if word == "-m" and after.isascii()):
            with contextlib.suppress(ImportError, ValueError):
                if (spec := importlib.util.find_spec(module.partition(".")[0])) and spec.origin:
                    files.append(Path(spec.origin))
                    folders += map(Path, spec.submodule_search_locations or ())
        # A named file of another kind may be the command's log, which changes as it runs.
        self._found |= {path for path in files if path.suffix in (*_CODE, *_TEXT) or os.access(path, os.X_OK)}
        for folder in folders:
            self._found.update(itertools.islice(_code_under(folder), _MOST_FILES))

    def opened(self, name: str, flags: int) -> None:
        path = Path(name).absolute()
        if flags & (os.O_WRONLY | os.O_RDWR):
            self._written.add(path)
        elif path.is_relative_to(self._base):
            inside = path.relative_to(self._base)
            # On restricted data, a number in a file's name may be a patient's.
            if not any(part.startswith(".") for part in inside.parts) and not (
                self._restricted and re.search(r"\d{4}", str(inside))
            ):
                self._found.update([path] if _is_users(path) else [])

    def new(self, tests: Collection[Path]) -> dict[str, str]:
        """Return the hash of each file that was not returned before. `tests` and conftest.py count if it is empty."""
        if self._modules_seen != (seen := (len(sys.modules), bool(tests))):
            self._modules_seen = seen
            self._found.update(self._modules(tests))
        fresh = self._found - self._written - self._reported
        self._reported |= fresh
        names = {str(path.relative_to(self._base) if path.is_relative_to(self._base) else path) for path in fresh}
        hashes = {
            name: self._hash(name) for name in names if name.endswith(_CODE) or not _SECRET.search(Path(name).name)
        }
        return {name: found for name, found in hashes.items() if found}

    def _modules(self, tests: Collection[Path]) -> Iterator[Path]:
        for name, module in list(sys.modules.items()):
            file, package = getattr(module, "__dict__", {}).get("__file__"), name.partition(".")[0]
            if not isinstance(file, str) or package in ("pytest_clinicare", "__main__", "__mp_main__"):
                continue
            if package == self._package:
                yield Path(file).absolute()
            elif not file.startswith(_library_folders()) and _is_users(path := Path(file).absolute()):
                yield from [] if tests and (path in tests or path.name == "conftest.py") else [path]

    def changed(self, recorded: Mapping[str, str]) -> list[str]:
        """Return the names of the recorded files that are now different, or gone."""
        return sorted(name for name, before in recorded.items() if self._hash(name) != before)

    def modified_after(self, names: Collection[str], moment: float) -> list[str]:
        return sorted(name for name in names if (self._base / name).stat().st_mtime > moment)

    def _hash(self, name: str) -> str | None:
        try:
            with (self._base / name).open("rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest()[:16]
        except OSError:
            return None


@functools.cache
def _library_folders() -> tuple[str, ...]:
    """Return the folders of Python's own modules, and of ours."""
    ours = [module for name, module in list(sys.modules.items()) if re.fullmatch(r"pytest_clinicare(\.\w+)?", name)]
    folders = [sysconfig.get_path("stdlib"), *(each for module in ours for each in getattr(module, "__path__", ()))]
    return tuple(f"{folder}{os.sep}" for folder in folders)


def _is_users(path: Path) -> bool:
    return _INSTALLED.isdisjoint(path.parts) and not str(path).startswith(_library_folders())


def _code_under(top: Path) -> Iterator[Path]:
    for folder, subfolders, names in itertools.islice(os.walk(top), _MOST_FILES):
        subfolders[:] = sorted(name for name in subfolders if name not in _INSTALLED and not name.startswith("."))
        code = (name for name in sorted(names) if name.endswith(_CODE) and not name.startswith(("test_", "conftest")))
        yield from (Path(folder, name) for name in code)


@functools.cache
def _add_audit_hook() -> None:
    def hook(event: str, args: tuple[Any, ...]) -> None:
        if event == "open" and _watchers and isinstance(args[0], str | Path) and str(args[0]).endswith(_TEXT):
            with contextlib.suppress(OSError):  # The working folder may be gone.
                _watchers[-1].opened(str(args[0]), args[2])

    sys.addaudithook(hook)
