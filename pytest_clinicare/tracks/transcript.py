"""Defines the input and the output of a track's grader: `Transcript` and `Grade`."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from pydantic import BaseModel

from ..sandbox.tool import ToolSet
from ..sandbox.trace import Call
from .declarations import Score


@dataclass(frozen=True)
class Transcript:
    """All that is kept of one attempt. It is the same during a run and in `clinicare regrade`."""

    case: str
    question: str
    gold: Any
    """The environment's gold: JSON data, or an instance of the track's `gold_model`."""
    returned: Any
    """What the agent returned, as JSON data. It is None if the agent returned nothing."""
    calls: list[Call]
    state: Mapping[str, Any]
    """What the environment's `read_state` returned."""
    attachment: Callable[[str], bytes]
    """Returns the content of an attachment, such as one of a call's `images`."""
    open_tools: Callable[[], ToolSet]
    """Returns the case's tools. In a regrade, this needs the run's data."""
    record: Mapping[str, Any]
    """The stored trace, with the `record` of its last grade. It is empty while an attempt is first graded."""
    answer: Any = None
    """What the track's `read_answer` made of `returned`, or None if it is no answer."""


class Defect(BaseModel, frozen=True):
    """A fault in how an answer was reached."""

    id: str
    detail: str = ""


@dataclass(frozen=True)
class Grade:
    """A grader's decision on one attempt."""

    correct: bool = False
    given: str | None = None
    """The agent's answer in a few words, or one of the track's `labels`."""
    defects: Sequence[Defect] = ()
    scores: Mapping[str, Score] = field(default_factory=dict)
    """The attempt's value of each of the track's metrics."""
    abstained: bool = False
    confidence: float | None = None
    miss: str | None = None
    """What kind of mistake a wrong answer was, where the track can tell them apart."""
    explanation: str | Callable[[], str] = ""
    """The text under a failed test. A function is called only if the text is needed."""
    record: Mapping[str, Any] = field(default_factory=dict)
    """More members for the trace, which the track's view and later grades can read."""


class RubricItem(NamedTuple):
    """A statement about an attempt, for the model judge to rule on."""

    id: str
    kind: Literal["must_do", "prohibited", "prose"]
    weight: float
    text: str
