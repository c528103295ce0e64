"""Defines `AnswerFormat`: the schema, check and instructions of the tool `submit_answer`."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class AnswerFormat:
    """The schema of the tool `submit_answer`, and the check that an answer is well formed."""

    schema: dict[str, Any] = field(default_factory=dict)
    problem: Callable[[object], str | None] = lambda answer: None
    """Returns why something cannot be graded, or None. It tells nothing of the right answer."""
    instructions: str = ""
    """Tells a model that cannot call tools how to write the answer as text."""
    too_early: Callable[[object], str | None] = lambda answer: None
    """Returns why a well-formed answer must wait until the case's final tool has been called, or None."""
