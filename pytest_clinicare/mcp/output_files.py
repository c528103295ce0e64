"""Reads the files that a `cmd:` agent's command writes: its report, and its tokens and cost."""

from __future__ import annotations

import json
import os
import stat
from pathlib import Path

from pydantic import ValidationError

from .._text import clip
from ..sandbox.usage import TOKEN_KINDS, Usage

_MAX_BYTES = 5_000_000
_NO_LINK_NO_WAIT = getattr(os, "O_NOFOLLOW", 0) | getattr(os, "O_NONBLOCK", 0)


def read_text(path: Path, size: int) -> str | None:
    """Return the start of a regular file, or None if there is none at `path`, which was resolved beforehand.

    No link is followed, not even one in the folder's place: we can read files that the command cannot.
    """
    if Path(os.path.realpath(path)) != path or not path.is_file():
        return None
    # The command may be running, and may have replaced the file since.
    with open(path, "rb", opener=lambda name, flags: os.open(name, flags | _NO_LINK_NO_WAIT)) as file:
        if not stat.S_ISREG(os.fstat(file.fileno()).st_mode):
            return None
        data = file.read(size)
    return data.decode("utf-8-sig", errors="replace")


def read_usage(path: Path) -> tuple[list[Usage], str | None]:
    """Read one object, or one on each line. Return those that can be read, and name the first that cannot."""
    if (text := read_text(path, _MAX_BYTES)) is None:
        return [], "the link, pipe or folder" if os.path.lexists(path) else None
    if "\0" in text:
        return [], "text that is not UTF-8"
    if whole := _usage(text):
        return [whole], None
    lines = [(line, _usage(line)) for line in text.splitlines() if line.strip()]
    bad = next((repr(clip(line, 200)) for line, usage in lines if usage is None), None)
    return [usage for _, usage in lines if usage], bad


def _usage(text: str) -> Usage | None:
    try:
        given = json.loads(text)
        if not isinstance(given, dict) or not given.keys() <= Usage.model_fields.keys():
            return None
        usage = Usage(**{name: value for name, value in given.items() if value is not None})
    except (ValueError, ValidationError, RecursionError):
        return None
    return usage if all(0 <= number < 1e15 for number in (*map(usage.of, TOKEN_KINDS), usage.cost or 0)) else None
