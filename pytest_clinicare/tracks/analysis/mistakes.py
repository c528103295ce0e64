"""Defines `Mistake`: a known way to get a study wrong, as an edit of its reference program."""

from __future__ import annotations

from dataclasses import dataclass

from .outputs import Check


@dataclass(frozen=True)
class Mistake:
    id: str
    """Small letters and underscores, such as `placeholders_averaged`."""
    about: str
    """A sentence that says what a program with this mistake does. It holds no patient data."""
    check: Check
    """The check that it must fail. It may fail others too."""
    old: str
    """Text that occurs once in the bundled reference program."""
    new: str
