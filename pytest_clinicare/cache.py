"""The cache of what is slow to make. An entry is named after all that made it, so it is never stale."""

from __future__ import annotations

import contextlib
import functools
import hashlib
import os
import shutil
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

import filelock
import platformdirs

from ._errors import SetupError

Progress = Callable[[str], None]
_PACKAGE = Path(__file__).parent
_OUTPUTS = "output-paths"
SECTIONS = ("cohorts", "populations", "questions", _OUTPUTS)
"""The cache's own folders. Where the cache shares its folder with other files, a command is kept from these alone."""
_FORGET_SECONDS = 24 * 3600


def default_cache_folder() -> Path:
    return platformdirs.user_cache_path("clinicare")


def cache_folder() -> Path:
    return Path(os.environ.get("CLINICARE_CACHE") or default_cache_folder()).expanduser().absolute()


def remember_output(path: Path) -> None:
    """Note where a run folder or a report is written, so that later runs can hide it from a `cmd:` agent."""
    # One note serves all the runs in a project's .clinicare folder.
    noted = bytes(next((each for each in path.absolute().parents if each.name == ".clinicare"), path.absolute()))
    note = cache_folder() / _OUTPUTS / f"{hashlib.sha256(noted).hexdigest()[:16]}.path"
    with contextlib.suppress(OSError):  # A run needs no write access to a cache that is already built.
        note.parent.mkdir(parents=True, exist_ok=True)
        if not note.exists():
            note.write_bytes(noted)
        note.touch()


def remembered_outputs() -> Iterator[Path]:
    """Yield the noted paths that exist, and delete the old notes of those that do not."""
    for folder in {cache_folder(), default_cache_folder()}:
        with contextlib.suppress(OSError):
            for note in (folder / _OUTPUTS).glob("*.path"):
                with contextlib.suppress(OSError):
                    if (path := Path(os.fsdecode(note.read_bytes()))).exists():
                        yield path
                    elif time.time() - note.stat().st_mtime > _FORGET_SECONDS:
                        note.unlink()


def digest_of(files: Iterable[Path]) -> str:
    sources = [file.read_bytes().replace(b"\r\n", b"\n") for file in sorted(files) if file.suffix in (".py", ".toml")]
    return hashlib.sha256(b"\0".join(sources)).hexdigest()[:16]


@functools.cache
def code_digest(*packages: str) -> str:
    return digest_of(file for package in packages for file in (_PACKAGE / package).rglob("*"))


def damaged(folder: Path) -> SetupError:
    return SetupError(f"The cached cohort is damaged. Delete {folder}, and it will be built again.")


def ensure(folder: Path, fill: Callable[[Path], None], *, wait: bool = True, private: bool = False) -> bool:
    """Whether this call made the entry. It is filled under a lock, and appears only when whole."""
    if folder.exists():
        return False
    draft = folder.with_name(f"{folder.name}.partial")
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with filelock.FileLock(f"{folder}.lock", blocking=wait):
            if folder.exists():
                return False
            shutil.rmtree(draft, ignore_errors=True)
            draft.mkdir(0o700 if private else 0o777)
            if private:
                (draft / ".gitignore").write_text("*\n")
            fill(draft)
            draft.rename(folder)
    except filelock.Timeout:
        return False
    except OSError as error:
        raise SetupError(f"Cannot write the cache at {cache_folder()} ({error}). Set CLINICARE_CACHE.") from error
    return True


def share_out(names: Sequence[str], make: Callable[[str, bool], bool], progress: Progress) -> None:
    """Processes that ask at once share the work: each first takes what nobody has begun, and then waits."""
    for wait in (False, True):
        for number, name in enumerate(names, 1):
            started = time.perf_counter()
            if make(name, wait):
                progress(f"built {name} ({number} of {len(names)}) in {time.perf_counter() - started:.1f} s")
