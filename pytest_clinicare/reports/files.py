"""Saves a report to a file, whole or not at all, and never over a run's own files."""

from __future__ import annotations

import os
import secrets
from collections.abc import Iterable
from pathlib import Path

from .._errors import SetupError

_SUFFIXES = (".html", ".htm", ".md", ".csv")


def check_target(path: Path) -> None:
    """Refuse a path that is a folder, or could be a file of any run."""
    real = Path(os.path.realpath(path))
    if real.is_dir():
        raise SetupError(f"{path} is a folder. Name a file for the report.")
    in_traces = real.parent.name.lower() == "traces" and _is_run(real.parent.parent)
    if in_traces or (_is_run(real.parent) and real.suffix.lower() not in _SUFFIXES):
        raise SetupError(
            f"{path} could be one of a run's own files, which a report never overwrites. Write it elsewhere, or"
            " beside summary.json with a name that ends in .html, .md or .csv."
        )


def _is_run(folder: Path) -> bool:
    return (folder / "summary.json").is_file() and (folder / "results.jsonl").is_file()


def write(path: Path, pieces: Iterable[str], *, private: bool = False, encoding: str = "utf-8") -> None:
    try:
        if path.exists() and not path.is_file():
            # A pipe or a device is written to, never replaced.
            with path.open("w", encoding=encoding, newline="") as stream:
                stream.writelines(pieces)
        else:
            _replace(Path(os.path.realpath(path)), pieces, 0o600 if private else 0o666, encoding)
    except OSError as error:
        raise SetupError(f"Cannot write {path}: {error.strerror or error}.") from None


def _replace(path: Path, pieces: Iterable[str], mode: int, encoding: str) -> None:
    if not path.parent.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".clinicare-{secrets.token_hex(6)}.partial")
    file = open(draft, "x", encoding=encoding, newline="", opener=lambda name, flags: os.open(name, flags, mode))  # noqa: SIM115
    try:
        with file:
            file.writelines(pieces)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
