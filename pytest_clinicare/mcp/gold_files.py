"""Finds files with the right answers (the gold) that no option of this run names, such as earlier run folders."""

# Unlike the methods of Path, the tests in os.path do not raise for a path that the user may not reach.
# ruff: noqa: PTH112, PTH114

from __future__ import annotations

import collections
import contextlib
import itertools
import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from ..cache import SECTIONS
from ..registry import current
from ..tracks.lookup import all_tracks

_MAX_ENTRIES = 20_000
_HEAD_BYTES = 16_384
_OWN_FOLDERS = (".clinicare", ".pytest_cache")
_SKIPPED = (".git", "node_modules", "site-packages", "__pycache__", ".mypy_cache")
_JSON = (
    (b'"track":', b'"agent":', b'"suite_version":'),  # A summary or a baseline.
    (b'"track":', b'"scenario":', b'"should_abstain":'),  # Results.
    (b"clinicare::test_audit",),  # The reports of pytest's plugins.
    (b'"$report_type"',),
    (b'"exitcode":', b'"environment":'),
    (b'"clinicare_case"',),
)
_PYTEST_OUTPUT = ((b"test session starts", b"clinicare-"), (b"test_audit[",))
_SIGNATURES: dict[str, tuple[tuple[bytes, ...], ...]] = {
    ".json": _JSON,
    ".jsonl": _JSON,
    ".csv": ((b"defect_free", b"should_abstain"),),
    ".xml": ((b'<property name="clinicare.',),),
    ".html": ((b"<title>clinicare: ",), (b">pytest-html</a>",)),
    **dict.fromkeys((".log", ".txt", ".out"), _PYTEST_OUTPUT),
    ".md": ((b"## clinicare: ", b"| defect-free accuracy |"),),
}
"""For each kind of file that holds gold, the words that are all found near its start, in lower case."""


def holds_gold(path: Path) -> bool:
    """Return whether a file or folder is of a kind that holds the gold, going by its name and first bytes."""
    try:
        if not path.is_dir():
            return _has_signature(path)
        if path.name in SECTIONS:
            return any(path.glob("*seed[0-9]*"))
        return path.name in _OWN_FOLDERS or bool(tracks_files_in(path)) or _has_signature(path / "summary.json")
    except OSError:
        return False


def tracks_files_in(folder: Path) -> list[str]:
    """Return the names of the gold files that any track keeps in a folder of this kind."""
    return [name for track in all_tracks(current()).values() for name in track.gold_files_in(folder)]


def _has_signature(path: Path) -> bool:
    signatures = _SIGNATURES.get(path.suffix.lower())
    if not signatures or not path.is_file():
        return False
    if path.suffix.lower() in (".json", ".jsonl", ".csv"):
        signatures += tuple(tuple(words) for track in all_tracks(current()).values() for words in track.gold_signatures)
    with path.open("rb") as file:
        # Without its zero bytes, the ASCII in a UTF-16 file reads the same.
        head = file.read(_HEAD_BYTES).replace(b"\0", b"").lower()
    return any(all(word in head for word in words) for words in signatures)


def search(projects: Iterable[Path], others: Iterable[Path]) -> list[Path]:
    """Look through each project, top levels first, and at the direct entries of the other folders."""
    walks = [*map(_walk, dict.fromkeys(projects)), *map(_entries, dict.fromkeys(others))]
    return [path for walk in walks for path in itertools.islice(walk, _MAX_ENTRIES) if holds_gold(path)]


def _walk(top: Path) -> Iterator[Path]:
    queue = collections.deque([top])
    while queue:
        for path in _entries(queue.popleft()):
            yield path
            is_folder = os.path.isdir(path) and not os.path.islink(path)
            if is_folder and path.name not in _SKIPPED and not holds_gold(path):
                queue.append(path)


def _entries(folder: Path) -> Iterator[Path]:
    with contextlib.suppress(OSError):
        yield from folder.iterdir()
