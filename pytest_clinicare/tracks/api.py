"""Defines `Track`, the public interface between the engine and a kind of case, and the `Environment` of one case."""

from __future__ import annotations

import abc
import argparse
import contextlib
import functools
import hashlib
import inspect
import json
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

from pydantic import BaseModel, ValidationError

from .._errors import NoAnswer, SetupError
from .._text import plain
from ..cache import Progress
from ..privacy.salt import Salt
from ..sandbox.answer_format import AnswerFormat
from ..sandbox.tool import ToolSet
from .answer_text import fenced_blocks
from .case_view import CaseView
from .declarations import App, CaseInfo, Metric, Option, marker_names
from .settings import Settings
from .transcript import Defect, Grade, RubricItem, Transcript

if TYPE_CHECKING:
    from ..ehr.store import Store


class PromptTask(BaseModel, frozen=True, extra="allow"):
    """The least that an agent is given: the case's id and a prompt. It takes any further fields."""

    id: str
    prompt: str


@dataclass(frozen=True)
class Environment:
    """One open case: what the agent is given, and what the grader needs."""

    task: Any
    """A pydantic model with `id` and `prompt`, such as a `PromptTask`."""
    tools: Sequence[Callable[..., Any]] | ToolSet = ()
    """Typed functions with docstrings."""
    gold: Any = None
    """What the grader compares the attempt with. It is stored in the trace, and no agent is given it."""
    read_state: Callable[[], Mapping[str, Any]] | None = None
    """Called when the agent has ended. Each value is JSON data, or bytes or an `Image` that becomes an attachment."""
    answer_format: AnswerFormat | None = None
    """By default, it follows from the track's `answer_model`."""
    checked: bool = True
    """False if the case has a label and no gold evidence."""
    read_goal: Callable[[], str] | None = None
    """Called when the agent has ended. Returns "intent" if it was given only the aim, or "step" if it saw the route."""
    run_answer: Callable[[Any], Mapping[str, Any]] | None = None
    """Called with the answer, if there is one, to carry it out. What it returns joins the state."""
    cancel: Callable[[], None] = lambda: None
    """Called from another thread when the run is interrupted, to end a tool or `run_answer` early."""
    seconds_queued: Callable[[], float] = lambda: 0
    """Returns how long the tools have waited for other cases. After a long wait, a timeout is an `infra_error`."""
    ask_person: Callable[[Callable[[str], None], Callable[[Any], str]], None] | None = None
    """Serves the case for `clinicare open`. It calls the first function with the address, and the second to grade."""


class Track(abc.ABC):
    """A kind of case. Implement `cases`, `open` and `grade`, and return the class from the hook `clinicare_tracks`.

    Each process makes one instance for a run. Grading and viewing are class methods, since they work on a stored run.
    """

    name: ClassVar[str]
    grader_version: ClassVar[int] = 1
    """Raise it when the same transcript could get another grade."""
    default_timeout: ClassVar[float] = Settings.timeout
    """The seconds for one case, unless `--clinicare-timeout` is given."""
    options: ClassVar[Sequence[Option]] = ()
    metrics: Sequence[Metric] = ()
    declares_all_defects: ClassVar[bool] = True
    """Whether a defect that is not among the class's `metrics` is a fault of the grader, if any defect is there."""
    labels: ClassVar[Mapping[str, str]] = {}
    """Each possible answer and how to print it, if an answer is a choice among a few."""
    can_abstain: ClassVar[bool] = False
    takes_data: ClassVar[bool] = False
    """Whether it reads `--clinicare-data` and `--clinicare-cases`, which are otherwise refused."""
    answer_model: ClassVar[type[BaseModel] | None] = None
    gold_model: ClassVar[type[BaseModel] | None] = None
    gold_signatures: ClassVar[Sequence[Sequence[bytes]]] = [(b'"id":', b'"scenario":', b'"expected":')]
    """A JSON or CSV file that starts with all the words of one of these holds cases, and is hidden from commands."""

    def __init__(self, settings: Settings) -> None:
        """Refuse bad settings with a `SetupError`, and leave slow work to `prepare`."""
        self.settings = settings

    @functools.cached_property
    def store(self) -> Store | None:
        """The store that `--clinicare-data` names."""
        from ..ehr.store import Store

        return Store(self.settings.data) if self.settings.data else None

    @functools.cached_property
    def salt(self) -> Salt | None:
        """Set if the store is restricted. A case's id must then go through `salt.hide`, if it could name a patient."""
        if not self.store or not self.store.restricted:
            return None
        if self.settings.salt is not None:
            return Salt(self.settings.salt)
        # The default comes from the rows: it is the same on every machine, and known only to those who have them.
        query = "SELECT coalesce(string_agg(ref, '' ORDER BY ref), '') FROM (SELECT ref FROM admissions)"
        return Salt(f"rows {self.store.query(query).column(0)[0].as_py() or self.store.digest}")

    # Which cases there are

    @abc.abstractmethod
    def cases(self) -> Iterable[CaseInfo]:
        """Return the cases, in the same order every time. The engine applies the run's selection to them."""

    def suite_size(self) -> int:
        """Return how many cases the whole suite has. Override it if `cases` leaves out those that are not selected."""
        return sum(1 for _ in self.cases())

    def left_out(self) -> str | None:
        """Say which cases that were asked for cannot run here, and how to add them. No ini-file gate then passes."""
        return None

    def scenario_tags(self) -> Mapping[str, Collection[str]]:
        """Return every scenario with its markers. Override it if `cases` leaves out those that are not selected."""
        markers: dict[str, set[str]] = defaultdict(set)
        for case in self.cases():
            markers[case.scenario].update(marker_names(case.scenario, case.tags))
        return markers

    def subset(self, cases: Sequence[CaseInfo], pairs: int) -> list[CaseInfo]:
        """Return about twice `pairs` cases of each scenario, with twins kept together."""
        units: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
        for case in cases:
            own, unit = units[case.scenario], case.twin or case.id
            if unit in own or sum(map(len, own.values())) < 2 * pairs:
                own[unit].append(case.id)
        chosen = {name for own in units.values() for unit in own.values() for name in unit}
        return [case for case in cases if case.id in chosen]

    def prepare(self, cases: Sequence[CaseInfo], progress: Progress) -> None:  # noqa: B027
        """Build what these cases need, before the first one runs. Every process calls it."""

    def identify(self, case: CaseInfo) -> CaseInfo:
        """Return the case with what is known only after `prepare`, and with its `content`."""
        own = short_hash(case.model_dump(), _sorted_sets(dict(case.params)), self.settings.seed, self.recorded_options)
        own = self.salt.hide(own) if self.salt else own
        return case if case.content else case.model_copy(update={"content": f"{self._data_hash[:8]}-{own}"})

    def hashes(self, cases: Sequence[CaseInfo]) -> dict[str, str | None]:
        """Return hashes of what the run is on. A resume or a merge needs each to be unchanged."""
        contents = sorted({f"{case.id} {self.identify(case).content}" for case in cases})
        return {"data": self._data_hash, "cases": short_hash(contents), "policies": None}

    @functools.cached_property
    def _data_hash(self) -> str:
        return self.store.digest if self.store else short_hash(self.name, self.settings.seed, self.recorded_options)

    @property
    def recorded_options(self) -> dict[str, Any]:
        """The values of the track's options, without the local ones."""
        local = {option.name for option in self.options if option.local}
        return {name: plain(value) for name, value in self.settings.options.items() if name not in local}

    @classmethod
    def gold_paths(cls) -> Iterable[Path]:
        """Return the files and folders that a `cmd:` agent of any track must not read: by default, this module."""
        source = Path(inspect.getfile(cls))
        return [source, *source.parent.glob(f"__pycache__/{source.stem}.*")]

    @classmethod
    def gold_files_in(cls, folder: Path) -> Sequence[str]:
        """Return the names of the gold files, if this is a kind of folder that the track keeps them in."""
        return ()

    # Running a case

    def worker(self) -> AbstractContextManager[Any]:
        """Start what a process keeps between cases, such as a browser. It is entered before the first case opens."""
        return contextlib.nullcontext()

    @abc.abstractmethod
    def open(self, case: CaseInfo, resource: Any) -> AbstractContextManager[Environment]:
        """Open one case, with the value that `worker` gave. It is closed after grading."""

    # Grading and showing an attempt

    @classmethod
    def read_answer(cls, returned: Any, gold: Any) -> Any:
        """Return the answer in what the agent returned, or raise `NoAnswer` with the reason."""
        if cls.answer_model is None:
            return returned
        try:
            text = next(fenced_blocks(returned), returned) if isinstance(returned, str) else json.dumps(returned)
            answer = cls.answer_model.model_validate_json(text)
        except ValidationError as error:
            faults = [f"{'.'.join(map(str, each['loc'])) or 'it'}: {each['msg']}" for each in error.errors()[:3]]
            raise NoAnswer(f"The answer is malformed. {'; '.join(faults)}") from None
        try:
            json.dumps(answer.model_dump(), allow_nan=False, default=str, skipkeys=True)
        except ValueError:
            raise NoAnswer("The answer has a number that is not finite.") from None
        return answer

    @classmethod
    @abc.abstractmethod
    def grade(cls, transcript: Transcript) -> Grade:
        """Grade an attempt that has an answer. Use nothing but the transcript, so that a regrade gives the same."""

    @classmethod
    def grade_unanswered(cls, transcript: Transcript) -> Grade:
        """Grade an attempt that ended with no answer. It is never correct, but it can have defects."""
        return Grade()

    @classmethod
    def view(cls, transcript: Transcript, defects: Sequence[Defect]) -> CaseView:
        """Return what the reports show of an attempt, beside its calls."""
        returned = {} if transcript.returned is None else {"What it returned": json.dumps(transcript.returned)}
        return CaseView(notes=returned)

    @classmethod
    def rubric(cls, trace: Mapping[str, Any]) -> list[RubricItem]:
        """Return the statements that `clinicare judge` has a model rule on."""
        raise SetupError(f"The {cls.name} track has no rubric for a judge.")

    # The `clinicare` command

    def describe(self, case: CaseInfo, *, notes: bool) -> str:
        """Return the text for `clinicare cases show`."""
        return f"Case      {case.id}\nExpected  {self.labels.get(case.expected, case.expected)}"

    def export(self, case: CaseInfo) -> str:
        """Return the case's line for `clinicare cases list --jsonl`."""
        return json.dumps(case.model_dump(exclude_defaults=True) | {"params": plain(case.params)})

    @classmethod
    def apps(cls) -> Sequence[App]:
        """Return the software that `clinicare apps install` fetches for this track."""
        return ()

    @classmethod  # noqa: B027
    def add_commands(cls, add: Callable[[str, Callable[[argparse.Namespace], Any]], argparse.ArgumentParser]) -> None:
        """Add commands under `clinicare cases`. `add(name, function)` returns the new command's parser."""


def _sorted_sets(params: dict[str, Any]) -> Any:
    """Return the parameters as JSON data, with each set among them in a fixed order."""
    return plain({name: sorted(v, key=repr) if isinstance(v, set | frozenset) else v for name, v in params.items()})


def short_hash(*parts: object) -> str:
    """Return 16 hexadecimal digits of the hash of some JSON data."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:16]
