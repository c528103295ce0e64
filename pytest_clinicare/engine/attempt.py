"""Defines `Attempt`: how an agent did on one case, as a user's test or hook sees it."""

from __future__ import annotations

import functools
import numbers
from collections.abc import Callable, Mapping
from types import MappingProxyType
from typing import Any

from .._errors import SetupError
from .._text import clip, defuse, one_line, printable, quoted
from ..privacy.secrets import scrub
from ..runs.metrics import BUILT_IN
from ..runs.results import Result, Status
from ..sandbox.trace import Call
from ..tracks.declarations import METRIC_NAME, Metric, Score
from ..tracks.transcript import Defect, Transcript

_LARGEST_SCORE = 1e15


class Attempt:
    """How an agent did on a case. The fields mean what they do in results.jsonl."""

    def __init__(
        self,
        result: Result,
        transcript: Callable[[], Transcript],
        details: Callable[[], str],
        *,
        labels: Mapping[str, str],
        metrics: Mapping[str, Metric],
        reserved: frozenset[str],
        require: str,
    ) -> None:
        """Wrap a result. `reserved` has the names that a user's score cannot take."""
        self.case: str = result.case
        self.scenario: str = result.scenario
        self.status: Status = result.status
        self.expected: str = result.expected
        self.verdict: str | None = result.verdict
        self.correct: bool = result.correct
        self.defects: list[Defect] = list(result.defects)
        self.defect_free: bool = result.defect_free
        self.passed: bool = result.passes(require)
        """Whether it meets `--clinicare-require`."""
        self._result, self._transcript, self._details = result, functools.cache(transcript), details
        self._labels, self._metrics, self._reserved = labels, metrics, reserved
        self._own_scores: dict[str, Score] = {}

    def __repr__(self) -> str:
        return f"<Attempt {self.case}: {self.status}, correct={self.correct}, defect_free={self.defect_free}>"

    @property
    def question(self) -> str:
        """What the agent was asked."""
        return self._transcript().question

    @property
    def answer(self) -> Any:
        """The answer as the track read it, such as an `Answer`, or None if the agent gave none."""
        return self._transcript().answer

    @property
    def calls(self) -> list[Call]:
        """The logged tool calls, in order."""
        return self._transcript().calls

    @property
    def scores(self) -> Mapping[str, Score]:
        """The track's scores, and those recorded with `score`."""
        return MappingProxyType(self._result.scores | self._own_scores)

    def score(self, name: str, value: Score) -> None:
        """Record this attempt's value of a metric: True or False, a number, or None where it does not apply."""
        if name in self._reserved:
            raise SetupError(f"{name} is already a metric of this track. Give your score another name.")
        if name in self._own_scores:
            raise SetupError(f"The score {name} was recorded twice for {self.case}.")
        self._own_scores[name] = checked_score(name, value, self._metrics.get(name))

    def result(self) -> Result:
        """Return the attempt's line of results.jsonl, with the scores recorded so far."""
        return self._result.model_copy(update={"scores": dict(self.scores)}) if self._own_scores else self._result

    @property
    def explanation(self) -> str:
        """The text of a failed test: a headline, and then the track's account."""
        return defuse(printable(scrub(f"{_headline(self._result, self._labels)}\n\n{self._details()}".rstrip())))


def checked_score(name: str, value: object, declared: Metric | None) -> Score:
    """Return the value as it is stored, or raise if the name or the value cannot be a metric's."""
    if not isinstance(name, str) or not METRIC_NAME.fullmatch(name):
        raise SetupError(f"A score's name has up to 60 small letters, digits and underscores, unlike {name!r}.")
    if name in BUILT_IN or (declared and declared.kind == "defect"):
        raise SetupError(f"{name} is already a metric. Give your score another name.")
    # NumPy's booleans are not numbers to Python.
    value = value.item() if getattr(value, "shape", None) == () and hasattr(value, "item") else value
    if value is None or isinstance(value, bool):
        return value
    if not isinstance(value, numbers.Real) or not abs(number := float(value)) <= _LARGEST_SCORE:
        raise SetupError(f"The score {name} must be True, False, None or a finite number, not {clip(repr(value), 60)}.")
    kind = declared.kind if declared else "number"
    if (kind == "rate" and number not in (0, 1)) or (kind == "share" and not 0 <= number <= 1):
        raise SetupError(f"{name} is a {kind}, so it must be {'True or False' if kind == 'rate' else 'from 0 to 1'}.")
    return number


def _headline(result: Result, labels: Mapping[str, str]) -> str:
    noun = "verdict" if labels else "answer"
    if result.error:
        first, _, rest = result.error.partition("\n")
        return f"{result.status}: {first}\n{quoted(rest)}".rstrip()
    if not result.correct:
        expected, given = (clip(one_line(labels.get(str(a), str(a))), 60) for a in (result.expected, result.verdict))
        return f"wrong {noun}{f' ({result.miss})' if result.miss else ''}: expected {expected}, answered {given}"
    if result.defects:
        return f"right {noun}, with defects: {', '.join(dict.fromkeys(defect.id for defect in result.defects))}"
    return (
        f"right {noun}, and no defect" if result.checked else f"right {noun}, with no gold evidence to check it against"
    )
