"""The file in which a command reports its tokens and cost."""

from __future__ import annotations

import json
from pathlib import Path

from pydantic import ValidationError

from ..._text import clip
from ...sandbox.meter import TOKEN_KINDS, Usage

_MAX_BYTES = 5_000_000


def read_text(path: Path, size: int) -> str:
    """The start of a file that a command wrote, if it did."""
    if not path.is_file():
        return ""
    with path.open("rb") as file:
        data = file.read(size)
    return data.decode(json.detect_encoding(data), errors="replace")


def read_usage(path: Path) -> tuple[list[Usage], str | None]:
    """One object, or one on each line. Returns those that can be read, and the first that cannot."""
    text = read_text(path, _MAX_BYTES)
    if whole := _usage(text):
        return [whole], None
    lines = [(line, _usage(line)) for line in text.splitlines() if line.strip()]
    bad = next((clip(line, 200) for line, usage in lines if usage is None), None)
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
