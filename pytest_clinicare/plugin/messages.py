"""What a worker tells the controller. Workers need share no disk with it."""

from __future__ import annotations

from pydantic import BaseModel

from ..runs.results import Result
from ..runs.summary import Header
from ..tracks.base import CaseInfo


class Manifest(BaseModel):
    """Sent with a worker's first report, before any agent runs, so that a case that never reports is missed."""

    header: Header
    cases: dict[str, tuple[CaseInfo, int]]
    """By node id, each case and which repeat of it this is."""


class Message(BaseModel):
    manifest: Manifest | None = None
    result: Result | None = None
    trace: str | None = None
    agent: str | None = None
    """What to call the agent, where a fixture took the place of the one that the option names."""
    agent_files: dict[str, str | None] = {}
    """The hashes of the agent's files that this worker has not sent before."""
    missed: bool = False
    """Whether the test failed only because the agent missed the case."""
    fatal: str | None = None
    """Why the run should stop."""
