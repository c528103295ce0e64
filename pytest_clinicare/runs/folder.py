"""Writes a run folder. A case is on disk as soon as it ends, so a run that dies keeps what it finished."""

from __future__ import annotations

import secrets
from collections.abc import Iterable, Mapping
from datetime import UTC, datetime
from pathlib import Path

import filelock

from .._errors import SetupError
from ..privacy.private_files import write_private
from .results import Result, ResumeState
from .summary import Summary

ATTACHMENTS = "traces/attachments"
_LOCK = ".lock"
_OPENING = (_LOCK, "traces", "summary.json.partial")
"""All that a run has written if it dies before its first summary."""


def default_path(base: Path) -> Path:
    return base / ".clinicare" / "runs" / f"{datetime.now(UTC):%Y%m%d-%H%M%S}-{secrets.token_hex(2)}"


def latest_path(base: Path) -> Path | None:
    summaries = sorted(default_path(base).parent.glob("*/summary.json"), key=lambda path: path.stat().st_mtime_ns)
    return summaries[-1].parent if summaries else None


def is_unused(path: Path) -> bool:
    if not path.is_dir():
        return not path.exists()
    return all(file.name in _OPENING for file in path.iterdir()) and not any(path.glob("traces/[!.]*"))


def check_free(path: Path, advice: str = "Choose another folder.") -> None:
    if not is_unused(path):
        raise SetupError(f"{path} is not an empty folder, and a run is never overwritten. {advice}")
    existing = next(parent for parent in [path, *path.absolute().parents] if parent.exists())
    if not existing.is_dir():
        raise SetupError(f"Cannot make the run folder {path}: {existing} is a file.")


def lock(path: Path) -> filelock.BaseFileLock:
    """Take the lock that is held while a run is written. The system releases it if the process dies."""
    held = filelock.FileLock(path / _LOCK, blocking=False)
    try:
        path.mkdir(parents=True, exist_ok=True)
        held.acquire()
    except filelock.Timeout:
        raise SetupError(f"Another process is writing the run in {path}. Wait until it has ended.") from None
    except OSError as error:
        raise SetupError(f"Cannot write the run folder {path}: {error}") from None
    return held


def save_attachments(run: Path, files: Mapping[str, bytes], *, private: bool) -> None:
    """Write the files that the run does not have yet. Each appears only when it is whole."""
    for name, data in files.items():
        if not (path := run / ATTACHMENTS / name).exists():
            path.parent.parent.mkdir(0o700 if private else 0o777, exist_ok=True)
            path.parent.mkdir(0o700 if private else 0o777, exist_ok=True)
            (draft := path.with_suffix(".partial")).touch(0o600 if private else 0o666)
            draft.write_bytes(data)
            draft.replace(path)


class RunFolder:
    def __init__(self, path: Path, opening: Summary, kept: Iterable[Result] | None = None) -> None:
        """Start the folder with `opening`, a summary that says that the run is incomplete, and any `kept` results."""
        self.path = path
        if kept is None and (path / "results.jsonl").exists():
            raise FileExistsError(f"{path} holds another run.")
        self._private = opening.salt is not None
        path.mkdir(parents=True, exist_ok=True)
        (path / "traces").mkdir(0o700 if self._private else 0o777, exist_ok=True)
        # Traces hold chart text, which on real data must not be committed by accident.
        (path / "traces" / ".gitignore").write_text("*\n")
        self.finish(opening)
        self.replace_results(kept or ())

    def replace_results(self, results: Iterable[Result]) -> None:
        self._replace("results.jsonl", "".join(map(_line, results)))

    def add_attachments(self, attachments: Mapping[str, bytes]) -> None:
        save_attachments(self.path, attachments, private=self._private)

    def add(self, result: Result, trace: str | None, attachments: Mapping[str, bytes] | None = None) -> None:
        self.add_attachments(attachments or {})
        if trace is None:
            (self.path / result.trace_file).unlink(missing_ok=True)
        elif self._private:
            write_private(self.path / result.trace_file, trace)
        else:
            (self.path / result.trace_file).write_text(trace, encoding="utf-8")
        with (self.path / "results.jsonl").open("a", encoding="utf-8", newline="\n") as file:
            file.write(_line(result))

    def save_resume_state(self, state: ResumeState) -> None:
        self._replace("resume.json", state.model_dump_json(indent=2, ensure_ascii=True) + "\n")

    def finish(self, summary: Summary) -> None:
        self._replace("summary.json", summary.model_dump_json(indent=2, ensure_ascii=True) + "\n")

    def _replace(self, name: str, text: str) -> None:
        draft = self.path / f"{name}.partial"
        draft.write_text(text, encoding="utf-8", newline="\n")
        draft.replace(self.path / name)


def _line(result: Result) -> str:
    return result.model_dump_json(ensure_ascii=True) + "\n"
