"""Defines the public exceptions, and the message for an unknown name."""

from __future__ import annotations

import difflib
from collections.abc import Iterable


class SetupError(Exception):
    """Something that the user supplied cannot be used. The message gives the value and the fix.

    An agent raises it for what would fail every case, such as a key that is refused. The run then stops.
    """


class ToolError(Exception):
    """A tool call was refused or failed. The message is written so that a model can correct the call."""


class InfraError(Exception):
    """Raised by an agent whose provider is down. The run is then incomplete, and the agent is not at fault."""


class LimitError(Exception):
    """Raised by an agent that ran out of turns, or of its model's context. The case ends with the status `limit`."""


class NoAnswer(Exception):
    """Raised by a track's `read_answer` if what the agent returned cannot be graded. The message says why."""


def unknown(kind: str, value: object, choices: Iterable[str]) -> str:
    """Return the message for a name that is not among the valid ones."""
    names = list(choices)
    close = difflib.get_close_matches(str(value), names, n=1)
    hint = f" Did you mean {close[0]!r}?" if close else ""
    return f"Unknown {kind} {value!r}.{hint} Choose from: {', '.join(names) or '(none)'}."
