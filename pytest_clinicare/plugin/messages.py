"""Defines the messages that a worker sends to the controller, with which it need share no disk."""

from __future__ import annotations

from pydantic import BaseModel

from ..runs.results import Result
from ..runs.summary import Header
from ..tracks.declarations import CaseInfo

FIXTURE_AGENT = "clinicare_agent fixture"
"""The name of an agent that a fixture or a test builds."""


class Manifest(BaseModel):
    """The planned cases. A worker sends it before any agent runs, so that a case that never reports is noticed."""

    header: Header
    cases: dict[str, tuple[CaseInfo, int]]
    """By node id, each case and which repeat of it this is."""


class Message(BaseModel, ser_json_bytes="base64", val_json_bytes="base64"):
    manifest: Manifest | None = None
    result: Result | None = None
    trace: str | None = None
    attachments: dict[str, bytes] = {}
    """Those of the trace that this worker has not sent before."""
    agent: str | None = None
    """What to call the agent, where a fixture took the place of the one that the option names."""
    agent_files: dict[str, str | None] = {}
    """The hashes of the agent's files that this worker has not sent before."""
    missed: bool = False
    """Whether the test failed only because the agent missed the case."""
    failed: bool = False
    """Whether a test that ran ahead of its turn failed for a reason of its own."""
    fatal: str | None = None
    """Why the run should stop."""

    def dump(self) -> str:
        """Return a line of ASCII JSON, since xdist loses a report that holds a lone surrogate, and then the trace.

        The trace is valid UTF-8 already, and is too long to be worth quoting as JSON.
        """
        return f"{self.model_dump_json(ensure_ascii=True, exclude={'trace'})}\n{self.trace or ''}"

    @classmethod
    def load(cls, text: str) -> Message:
        line, _, trace = text.partition("\n")
        message = cls.model_validate_json(line)
        message.trace = trace or None
        return message
