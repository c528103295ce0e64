"""The tracks. This is all that the plugin, the commands and the reports know of any."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from .._errors import SetupError, unknown
from ..sandbox.sandbox import Recorder
from ..sandbox.trace import Call
from ..tracks.base import CaseInfo, Criterion, Defect, Exercise, Judgement
from ..tracks.review import Review
from .cache import Progress
from .registry import Registry
from .restricted import Salt
from .settings import Settings


class Source(Protocol):
    """The cases that a run's settings select. Making one refuses bad settings, and builds nothing."""

    @property
    def salt(self) -> Salt | None:
        """Set on restricted data."""

    @property
    def cases(self) -> list[CaseInfo]: ...

    @property
    def size(self) -> int:
        """How many cases the whole suite has, before a scenario, a subset or a list of ids narrows it."""

    @property
    def markers(self) -> Collection[str]:
        """All that a case of the track could have, selected or not."""

    def prepare(self, cases: Sequence[CaseInfo], progress: Progress) -> None: ...

    def identify(self, case: CaseInfo) -> CaseInfo:
        """With what is known only once it is built, such as its content."""

    def exercise(self, case: CaseInfo) -> Exercise: ...

    def hashes(self, cases: Sequence[CaseInfo]) -> dict[str, str | None]:
        """Of the data, the cases and the policies."""

    def describe(self, case: CaseInfo, *, notes: bool) -> str:
        """The case and its gold, for a person."""

    def export(self, case: CaseInfo) -> str:
        """As a line of a file that --clinicare-cases reads."""


@dataclass(frozen=True)
class Track:
    source: Callable[[Settings, Registry], Source]
    labels: Mapping[str, str]
    """Each verdict, and how to print it. Empty where an answer is no choice among a few."""
    grader: int
    regrade: Callable[[dict[str, Any], list[Call], Callable[[], Recorder]], Judgement]
    review: Callable[[Mapping[str, Any], str, Sequence[Defect]], Review]
    criteria: Callable[[Mapping[str, Any]], list[Criterion]] | None = None
    """For a model judge, if the track has a rubric."""


def _audit() -> Track:
    from ..tracks.audit import exercise, grader, review, rubric, verdicts
    from .audits import Audits

    return Track(Audits, verdicts.LABELS, grader.VERSION, exercise.regrade, review.review, rubric.criteria)


def _query() -> Track:
    from ..tracks.query import exercise, grader, review
    from .questions import open_questions

    return Track(open_questions, {}, grader.VERSION, exercise.regrade, review.review)


TRACKS = {"audit": _audit, "query": _query}
"""Each is imported only when chosen."""


def track(name: str) -> Track:
    if name not in TRACKS:
        raise SetupError(unknown("--clinicare-track", name, TRACKS))
    return TRACKS[name]()
