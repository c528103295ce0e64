"""What the engine needs from a track. Nothing above this layer knows a track's verdicts."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, Protocol

from pydantic import BaseModel

from ..sandbox.corpus import Corpus
from ..sandbox.sandbox import Recorder
from ..sandbox.tool import Submission
from ..sandbox.trace import Call


class CaseInfo(BaseModel, frozen=True):
    """What is known of a case before its data is opened: enough to select it, and to count it if it never runs."""

    track: str
    id: str
    scenario: str
    twin: str | None
    expected: str
    should_abstain: bool
    variant: str | None = None
    trap: str | None = None
    """The shortcut that gives the wrong verdict here."""
    tags: dict[str, tuple[str, ...]] = {}
    """By kind, such as specialty. Each is a marker, and each kind a table in the report."""
    label: str
    """Where the expected verdict comes from: such as "planted" or "rule-labelled"."""
    open_ended: bool = False
    """Whether the answer is a value, and no choice among a few."""
    checked: bool = True
    """False if it has a label and no gold evidence, so that it can never be called defect-free."""
    content: str | None = None
    """A hash of the data, a dash, and a hash of the question and its gold. It is known once the data is built."""


def marker_names(scenario: str, tags: Mapping[str, tuple[str, ...]]) -> list[str]:
    return [scenario.replace("-", "_"), *(tag for names in tags.values() for tag in names)]


class Defect(BaseModel, frozen=True):
    id: str
    detail: str


class Criterion(NamedTuple):
    """A statement about an investigation, for a model judge to rule on."""

    id: str
    kind: Literal["must_do", "prohibited", "prose"]
    weight: float
    text: str


@dataclass(frozen=True)
class Judgement:
    verdict: str | None = None
    """None when the agent gave none."""
    correct: bool = False
    abstained: bool = False
    confidence: float | None = None
    defects: list[Defect] = field(default_factory=list)
    miss: str | None = None
    """What kind of mistake a wrong answer was, where the track can tell them apart."""
    scores: dict[str, float | None] = field(default_factory=dict)
    """From 0 to 1; the run reports the mean of each."""
    problem: str | None = None
    """Why what the agent returned is no answer."""
    explain: Callable[[], str] = str
    """For the person who reads a failure."""
    record: dict[str, Any] = field(default_factory=dict)
    """What the trace must keep, beside the calls, to grade the case again."""


class Exercise(Protocol):
    """A case with its data."""

    @property
    def labels(self) -> Mapping[str, str]:
        """Each verdict, and how to print it."""

    @property
    def checked(self) -> bool:
        """Whether it has the gold to check how an answer was reached."""

    @property
    def submission(self) -> Submission: ...

    def recorder(self, corpus: Corpus | None, max_calls: int) -> Recorder:
        """A new sandbox. With no corpus, the policies are withheld."""

    def task(self, *, max_calls: int, policies: bool) -> Any:
        """What the agent is given."""

    def judge(self, answer: object, calls: list[Call], recorder: Recorder) -> Judgement:
        """Grades what the agent returned, which may be anything."""
