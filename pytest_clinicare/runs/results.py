"""Defines what a run stores as it goes: a line of results.jsonl for each attempt, and resume.json."""

from __future__ import annotations

from typing import Any, Literal

from pydantic import BaseModel

from ..sandbox.usage import Usage
from ..tracks.declarations import CaseInfo, Score
from ..tracks.transcript import Defect

FORMAT = 1
TRACE_FORMAT = 2

Status = Literal["graded", "no_answer", "limit", "agent_error", "infra_error"]
"""All but `infra_error` are the agent's own doing. That one makes the run incomplete."""


class Result(BaseModel, frozen=True):
    """The outcome of one attempt."""

    format: int = FORMAT
    track: str
    case: str
    scenario: str
    twin: str | None
    repeat: int = 1
    status: Status
    goal: str | None = None
    """Whether the agent had only the aim (intent) or saw the route (step). None on a track that asks in one way."""
    expected: str
    verdict: str | None = None
    correct: bool = False
    defects: list[Defect] = []
    defect_free: bool = False
    """Correct, and with no defect."""
    checked: bool = True
    """False if the case has a label but no gold evidence, so that only its answer can be right or wrong."""
    miss: str | None = None
    open_ended: bool = False
    should_abstain: bool
    abstained: bool = False
    confidence: float | None = None
    scores: dict[str, Score] = {}
    error: str | None = None
    calls: int = 0
    seconds: float = 0
    usage: Usage | None = None
    """None if the agent reported none."""
    variant: str | None = None
    trap: str | None = None
    tags: dict[str, tuple[str, ...]] = {}
    label: str
    content: str | None = None

    @classmethod
    def of(cls, case: CaseInfo, track: str, has_labels: bool, **outcome: Any) -> Result:
        return cls(case=case.id, track=track, open_ended=not has_labels, **case.model_dump(exclude={"id"}), **outcome)

    @property
    def graded(self) -> bool:
        return self.status == "graded"

    @property
    def cluster(self) -> str:
        """The name that it shares with its twin and its repeats, which statistics treat as one unit."""
        return self.twin or self.case

    def passes(self, require: str) -> bool:
        return self.correct and (require == "verdict" or not self.defects)

    @property
    def trace_file(self) -> str:
        """Within the run folder."""
        return f"traces/{self.case}.{self.repeat}.json"


class ResumeState(BaseModel, frozen=True):
    """The content of resume.json: what a resume must know, and cannot learn from the results."""

    format: int = FORMAT
    agent_files: dict[str, str | None] = {}
    """The hash of each file that the agent is made of, by its path. None marks one that it writes."""
    failed_tests: list[str] = []
    """The tests that ran a case and then failed for a reason of their own, which may not show a second time."""
