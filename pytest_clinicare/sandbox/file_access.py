"""Defines the rules that say which files and folders a confined process may read or write."""

from __future__ import annotations

import enum
import os
from collections.abc import Mapping
from pathlib import Path

ROOT = Path("/")


class Access(enum.IntEnum):
    HIDDEN = 0
    READ = 1
    WRITE = 2


Rules = Mapping[Path, Access]
"""A rule covers its path and all below it, unless a rule further down differs. What no rule covers is hidden."""


def normalize(rules: Rules) -> dict[Path, Access]:
    """Resolve links, drop the rules that change nothing or name no file, and put parents before their children."""
    real = [(Path(os.path.realpath(path)), access) for path, access in rules.items() if os.path.exists(path)]  # noqa: PTH110
    # Where two names lead to one file, the stricter rule comes last and wins.
    strictest = dict(sorted(real, key=lambda rule: (len(rule[0].parts), -rule[1])))
    kept = {ROOT: strictest.get(ROOT, Access.HIDDEN)}
    for path, access in strictest.items():
        if access != access_to(path, kept):
            kept[path] = access
    return kept


def access_to(path: Path, rules: Rules) -> Access:
    """Return the access that normalized rules give to a resolved path."""
    return next(rules[each] for each in (path, *path.parents) if each in rules)
