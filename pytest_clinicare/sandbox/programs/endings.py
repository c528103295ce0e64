"""Says in a sentence how a program ended or why a file was not read, and shortens what the program printed."""

from __future__ import annotations

import re
import signal

from ..._text import clip
from .outcome import Ending, ProgramLimits

MOST_ENTRIES = 10_000
"""How many files and folders a program may have."""
EXCEEDED: dict[str, tuple[Ending, str]] = {
    "cpu": ("time_limit", "The program used more than {limits.cpu_seconds:g} seconds of CPU time."),
    "wall": ("time_limit", "The program was still running or waiting after {limits.wall_limit:g} seconds."),
    "memory": ("memory_limit", "The program needed more than {limits.memory_mb:,} MB of memory."),
    "processes": ("error", "The program had more than {limits.processes} processes at once."),
    "printing": ("output_limit", "The program printed more than {limits.printed_bytes:,} bytes."),
    "disk": ("output_limit", "The program wrote more than {limits.disk_bytes:,} bytes to disk."),
    "entries": (
        "output_limit",
        f"The program made more than {MOST_ENTRIES:,} files, or a folder that cannot be listed.",
    ),
}
REFUSED = {
    "link": "It is a link, and only regular files are read.",
    "folder": "It is a folder, and only regular files are read.",
    "special": "It is a pipe, a socket or a device, and only regular files are read.",
    "unreadable": "Its permissions do not let it be read.",
    "large": "It is larger than {limits.file_bytes:,} bytes.",
    "many": "Only {limits.files} files are read back.",
}
_EXCEPTION = re.compile(r'^  File "[^\n]*\n(?: [^\n]*\n)*(\S[^\n]*)', re.MULTILINE)
"""Matches the last frame of a traceback, and captures the line after it."""
_OUT_OF_MEMORY = re.compile(r"[\w.]*(MemoryError|OutOfMemoryException)\b|OSError: \[Errno 12\]|.*std::bad_alloc")
_OUT_OF_DISK = re.compile(r"OSError: \[Errno 2[78]\]")


def ending_of(exceeded: str, code: int, stderr: str, limits: ProgramLimits) -> tuple[Ending, str]:
    """Return how a program ended, and the sentence that says why if it did not finish."""
    if not exceeded and code == 0:
        return "finished", ""
    exception = (_EXCEPTION.findall(stderr[-8000:]) or [""])[-1] if code == 1 else ""
    last_line = exception or stderr.strip().rpartition("\n")[2]
    if not exceeded and _OUT_OF_MEMORY.match(last_line):
        exceeded = "memory"
    if not exceeded and _OUT_OF_DISK.match(last_line):
        exceeded = "disk"
    if exceeded:
        ending, sentence = EXCEEDED[exceeded]
        return ending, sentence.format(limits=limits)
    if code < 0:
        name = next((each.name for each in signal.Signals if each == -code), f"signal {-code}")
        return "error", f"The program was killed by {name}."
    if exception:
        return "error", f"The program raised {clip(exception, 300).rstrip('.')}."
    return "error", f"The program exited with status {code}."


def shorten(start: bytes, end: bytes, size: int, most: int) -> str:
    """Return at most this many characters of a stream, and a line that says how much of its middle is left out."""
    text = (start + end).decode(errors="replace")
    if len(text) <= most and size <= len(start + end):
        return text
    first, last = text[: most // 2], text[len(text) - most // 2 :]
    return f"{first}\n[... {max(0, size - len((first + last).encode())):,} bytes left out ...]\n{last}"
