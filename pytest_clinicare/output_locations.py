"""Records where run folders and reports were written, so that later runs can hide them from a `cmd:` agent."""

from __future__ import annotations

import contextlib
import hashlib
import os
import time
from collections.abc import Iterator
from pathlib import Path

from .cache import OUTPUTS, cache_folder, default_cache_folder

_FORGET_SECONDS = 24 * 3600


def remember_output(path: Path) -> None:
    """Note where a run folder or a report is written, so that later runs can hide it from a `cmd:` agent."""
    # One note serves all the runs in a project's .clinicare folder.
    noted = bytes(next((each for each in path.absolute().parents if each.name == ".clinicare"), path.absolute()))
    note = cache_folder() / OUTPUTS / f"{hashlib.sha256(noted).hexdigest()[:16]}.path"
    with contextlib.suppress(OSError):  # A run needs no write access to a cache that is already built.
        note.parent.mkdir(parents=True, exist_ok=True)
        if not note.exists():
            note.write_bytes(noted)
        note.touch()


def remembered_outputs() -> Iterator[Path]:
    """Yield the noted paths that exist, and delete the old notes of those that do not."""
    for folder in {cache_folder(), default_cache_folder()}:
        with contextlib.suppress(OSError):
            for note in (folder / OUTPUTS).glob("*.path"):
                with contextlib.suppress(OSError):
                    if (path := Path(os.fsdecode(note.read_bytes()))).exists():
                        yield path
                    elif time.time() - note.stat().st_mtime > _FORGET_SECONDS:
                        note.unlink()
