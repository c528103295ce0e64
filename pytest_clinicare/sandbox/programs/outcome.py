"""Defines the limits of a program's run, and how the run ended."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal

Ending = Literal["finished", "error", "time_limit", "memory_limit", "output_limit"]


@dataclass(frozen=True)
class ProgramLimits:
    cpu_seconds: float = 120
    """Of all its processes together. Time spent waiting for a busy machine does not count."""
    memory_mb: int = 4096
    file_bytes: int = 10_000_000
    """The largest file that is read back."""
    disk_bytes: int = 500_000_000
    """All that it may write."""
    printed_chars: int = 12_000
    """How much of each of its two streams is kept: the start and the end."""
    printed_bytes: int = 20_000_000
    """How much it may print before it is stopped."""
    processes: int = 64
    """How many it may have at once. Threads do not count."""
    files: int = 50
    """How many files are read back."""
    wall_seconds: float | None = None
    """The limit for a program that sleeps or waits. The default is a minute more than ten times `cpu_seconds`."""

    @property
    def wall_limit(self) -> float:
        return 60 + 10 * self.cpu_seconds if self.wall_seconds is None else self.wall_seconds


@dataclass(frozen=True)
class ProgramRun:
    ending: Ending
    problem: str = ""
    """A sentence that says why it did not finish."""
    stdout: str = ""
    stderr: str = ""
    files: dict[str, bytes] = field(default_factory=dict)
    """The wanted regular files that it left directly in its working folder, by name."""
    refused: dict[str, str] = field(default_factory=dict)
    """Why each other wanted name was not read, such as that it is a link or too large."""
    cpu_seconds: float = 0
