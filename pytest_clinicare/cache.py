"""Caches the charts and questions that are slow to build, and deletes the least recently used past a size limit.

An entry is a folder named after all the code and data that made it, so it is never stale. A process holds a shared
`flock` on each entry that it uses until it exits, and an entry is deleted only under an exclusive one.
"""

from __future__ import annotations

import contextlib
import functools
import hashlib
import os
import re
import secrets
import shutil
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

import filelock
import platformdirs

from ._errors import SetupError
from ._text import clip

Progress = Callable[[str], None]
_PACKAGE = Path(__file__).parent
OUTPUTS = "output-paths"
_ENTRY_SECTIONS = ("cohorts", "populations", "questions")
APPS = "apps"
SECTIONS = (*_ENTRY_SECTIONS, OUTPUTS, APPS)
"""The cache's own folders. If the cache shares its folder with other files, only these are hidden from a command."""
_DEFAULT_MB = 2000
_OWN_NAME = re.compile(r"(?P<entry>(?:.+-)?seed-?\d+-(?:[0-9a-f]{12}|[0-9a-f]{16}))(?:\.lock|\.partial)?")
"""Matches an entry, its lock file and its draft. Nothing with another name is ever deleted."""
_held: dict[Path, int] = {}
"""The locked file descriptor of each entry that this process uses."""
_held_lock = threading.Lock()


def default_cache_folder() -> Path:
    return platformdirs.user_cache_path("clinicare")


def cache_folder() -> Path:
    return Path(os.environ.get("CLINICARE_CACHE") or default_cache_folder()).expanduser().absolute()


def size_limit() -> int:
    """Return the number of bytes that the cache is trimmed to."""
    given = os.environ.get("CLINICARE_CACHE_MB", "").strip() or str(_DEFAULT_MB)
    if not re.fullmatch("[0-9]{1,15}", given):
        raise SetupError(
            f"CLINICARE_CACHE_MB must be a whole number of megabytes, such as {_DEFAULT_MB}, not {clip(given, 40)!r}."
        )
    return int(given) * 10**6


def digest_of(files: Iterable[Path]) -> str:
    """Return a hash of the Python and TOML files among these, whatever their line ends."""
    sources = [file.read_bytes().replace(b"\r\n", b"\n") for file in sorted(files) if file.suffix in (".py", ".toml")]
    return hashlib.sha256(b"\0".join(sources)).hexdigest()[:16]


@functools.cache
def code_digest(*packages: str) -> str:
    return digest_of(file for package in packages for file in (_PACKAGE / package).rglob("*"))


def damaged(folder: Path) -> SetupError:
    """Return the error for an entry that cannot be read."""
    return SetupError(f"The cached cohort is damaged. Delete {folder}, and it will be built again.")


def ensure(folder: Path, fill: Callable[[Path], None], *, wait: bool = True, private: bool = False) -> bool:
    """Build an entry if it is missing, and keep it until this process exits. Return whether this call built it.

    It is filled under a lock, and appears only when it is whole.
    """
    limit = size_limit()
    if _hold(folder):
        if private:
            # The same data may have been imported as open before.
            with contextlib.suppress(OSError):
                folder.chmod(0o700)
        return False
    draft = Path(f"{folder}.partial")
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with filelock.FileLock(f"{folder}.lock", blocking=wait):
            if _hold(folder):
                return False
            shutil.rmtree(draft, ignore_errors=True)
            draft.mkdir(0o700 if private else 0o777)
            if private:
                (draft / ".gitignore").write_text("*\n")
            fill(draft)
            draft.rename(folder)
            _hold(folder)
    except filelock.Timeout:
        return False
    except OSError as error:
        raise _unwritable(error) from error
    _trim(folder.parent.parent, limit)
    return True


def add_files(folder: Path, names: Iterable[str], write: Callable[[list[str]], None], *, wait: bool = True) -> bool:
    """Have `write` add those of these files that an entry lacks, under its lock. Return whether this call added any.

    The entry is kept until this process exits. `write` must make each file appear only when it is whole.
    """
    limit, wanted = size_limit(), list(names)

    def missing() -> list[str]:
        return [name for name in wanted if not (folder / name).exists()] if _hold(folder) else wanted

    if not missing():
        return False
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with filelock.FileLock(f"{folder}.lock", blocking=wait):
            folder.mkdir(exist_ok=True)
            if not (new := missing()):
                return False
            write(new)
    except filelock.Timeout:
        return False
    except OSError as error:
        raise _unwritable(error) from error
    _trim(folder.parent.parent, limit)
    return True


@contextlib.contextmanager
def scratch_folder() -> Iterator[Path]:
    """Yield a private folder that is deleted afterwards. It is in the cache, unless that is read-only.

    There, it can hold hard links to entries, and no command can read it. If its process is killed, a trim deletes it.
    """
    section = cache_folder() / "populations"
    with contextlib.suppress(OSError):
        section.mkdir(parents=True, exist_ok=True)
    if not os.access(section, os.W_OK):
        with tempfile.TemporaryDirectory(prefix="clinicare-") as name:
            yield Path(name)
        return
    entry = section / f"scratch-seed0-{secrets.token_hex(8)}"
    lock, folder = Path(f"{entry}.lock"), Path(f"{entry}.partial")
    with filelock.FileLock(lock):
        folder.mkdir(0o700)
        try:
            yield folder
        finally:
            shutil.rmtree(folder, ignore_errors=True)
            lock.unlink(missing_ok=True)


def _unwritable(error: OSError) -> SetupError:
    return SetupError(f"Cannot write the cache at {cache_folder()} ({error}). Set CLINICARE_CACHE.")


def _flock(descriptor: int, *, exclusive: bool) -> None:
    """Wait for a shared lock, or take an exclusive one at once. Raise `OSError` if that is not possible."""
    if sys.platform == "win32":
        raise OSError("Windows has no flock.")
    import fcntl

    fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB if exclusive else fcntl.LOCK_SH)


def _hold(folder: Path) -> bool:
    """Return whether an entry exists. If it does, mark it as used, and keep every process from deleting it."""
    with _held_lock:
        try:
            # Another process may delete the entry, and even build it again, while this one waits for the lock.
            while folder not in _held or not os.path.samestat(os.fstat(_held[folder]), folder.stat()):
                if folder in _held:
                    os.close(_held.pop(folder))
                _held[folder] = os.open(folder, os.O_RDONLY)
                _flock(_held[folder], exclusive=False)
                with contextlib.suppress(OSError):  # The cache may be read-only.
                    os.utime(folder)
        except FileNotFoundError:
            return False
        except OSError:
            # Where an entry cannot be locked for use, it cannot be locked for deletion either.
            return os.path.exists(folder)  # noqa: PTH110
    return True


def _trim(cache: Path, limit: int) -> None:
    """Delete abandoned drafts and lock files, and the least recently used entries until the rest fit in `limit`."""
    paths = [path for section in _ENTRY_SECTIONS for path in (cache / section).glob("*")]
    entries = {path.with_name(own["entry"]) for path in paths if (own := _OWN_NAME.fullmatch(path.name))}
    sizes: dict[Path, tuple[float, int]] = {}
    for entry in entries:
        sizes[entry] = (0, 0)
        with contextlib.suppress(OSError):
            if entry.is_dir() and not entry.is_symlink():
                sizes[entry] = entry.stat().st_mtime, sum(file.lstat().st_size for file in entry.rglob("*"))
    excess = sum(size for _, size in sizes.values()) - limit
    for entry in sorted(entries, key=sizes.__getitem__):
        lock, draft, size = Path(f"{entry}.lock"), Path(f"{entry}.partial"), sizes[entry][1]
        if (must_go := excess > 0 and size > 0) or lock.exists() or draft.exists():
            # A process that is building the entry has this lock. filelock's Timeout is an OSError.
            with contextlib.suppress(OSError), filelock.FileLock(lock, blocking=False):
                shutil.rmtree(draft, ignore_errors=True)
                if must_go and _rename_if_unused(entry, draft):
                    shutil.rmtree(draft)
                    excess -= size
                lock.unlink()


def _rename_if_unused(entry: Path, target: Path) -> bool:
    """Rename an entry that no process uses, so that a deletion which is cut short leaves no damaged entry."""
    # In a cache that users share, another's entry could be renamed, but then never deleted or built again.
    if os.access(entry, os.W_OK):
        with contextlib.suppress(OSError), contextlib.ExitStack() as stack:
            stack.callback(os.close, descriptor := os.open(entry, os.O_RDONLY))
            _flock(descriptor, exclusive=True)
            entry.rename(target)
            return True
    return False


def share_out(names: Sequence[str], make: Callable[[str, bool], bool], progress: Progress) -> None:
    """Build the named entries together with other processes: first those that none has begun, then the rest."""
    for wait in (False, True):
        for number, name in enumerate(names, 1):
            started = time.perf_counter()
            if make(name, wait):
                progress(f"built {name} ({number} of {len(names)}) in {time.perf_counter() - started:.1f} s")
