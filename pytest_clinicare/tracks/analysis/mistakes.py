"""Defines `Mistake`: a known way to get a study wrong, as an edit of its reference program."""

from __future__ import annotations

from dataclasses import dataclass, replace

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

    def failing(self, check: Check) -> Mistake:
        """Return this mistake for a study in which it fails another check."""
        return replace(self, check=check)
