"""Protects files that hold patient data, by making them readable only by their owner and excluding them from git."""

from __future__ import annotations

import contextlib
import os
import re
import subprocess
from pathlib import Path


def write_private(path: Path, text: str) -> None:
    """Write a file that only its owner can read, from the moment that it is created."""
    if path.is_file():
        path.unlink()
    with open(path, "w", encoding="utf-8", newline="\n", opener=lambda name, how: os.open(name, how, 0o600)) as file:
        file.write(text)


def keep_from_git(path: Path) -> None:
    """Add the path to its repository's `info/exclude`, if it is in one. The user's .gitignore is left unchanged."""

    def git(*arguments: str) -> subprocess.CompletedProcess[str]:
        return subprocess.run(["git", *arguments], cwd=path.parent, capture_output=True, encoding="utf-8", check=False)

    with contextlib.suppress(FileNotFoundError):  # Without git, there is no repository to keep it from.
        if git("check-ignore", "--quiet", "--no-index", "--", f"./{path.name}").returncode == 1:
            name, prefix = git("rev-parse", "--git-path", "info/exclude", "--show-prefix").stdout.split("\n")[:2]
            exclude = path.parent / name
            exclude.parent.mkdir(exist_ok=True)
            with exclude.open("a", encoding="utf-8") as file:
                file.write("\n/" + re.sub(r"([\\*?\[ ])", r"\\\1", prefix + path.name) + "\n")
