"""Runs an agent on one case, and grades it."""

from __future__ import annotations

import contextlib
import functools
import time
import traceback
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from .._errors import InfraError, LimitError, SetupError
from .._text import clip, defuse, one_line, printable, quoted
from ..runs.results import FORMAT, Result, Status
from ..sandbox.corpus import Corpus
from ..sandbox.meter import Meter
from ..sandbox.sandbox import Sandbox
from ..sandbox.trace import Call, with_member
from ..tracks.base import CaseInfo, Defect, Exercise, Judgement
from . import runner
from .agents import Agent, describe_error
from .private_output import PrivateOutput
from .restricted import WITHHELD, withhold
from .secrets import scrub
from .settings import Settings


class Case:
    """One case, ready to be attempted once: its `id`, `scenario` and `task`."""

    def __init__(
        self, info: CaseInfo, exercise: Exercise, corpus: Corpus, settings: Settings, *, restricted: bool = False
    ) -> None:
        self.id = info.id
        self.scenario = info.scenario
        self.task = exercise.task(max_calls=settings.max_calls, policies=settings.policies)
        self._info = info.model_copy(update={"checked": exercise.checked})
        self._exercise = exercise
        self._settings = settings
        self._recorder = exercise.recorder(corpus if settings.policies else None, settings.max_calls)
        self._recorder.meter = Meter(settings.prices, settings.max_tokens)
        self._recorder.submission = exercise.submission
        self._attempt: Attempt | None = None
        self._restricted = restricted
        self._private_output: PrivateOutput | None = None
        """Where what the agent prints and logs goes, if it must be kept from the terminal."""
        self._admit: Callable[[Agent], None] = lambda agent: None
        """Raises if the agent may not see this case."""
        self._earlier: Result | None = None
        """How it ended before the run was resumed, or the test rerun."""
        self._fatal: str | None = None
        """Why every other case would fail as this one did."""

    def __repr__(self) -> str:
        return f"<Case {self.id}>"


@dataclass(frozen=True)
class Attempt:
    """How an agent did on a case. The fields mean what they do in results.jsonl."""

    case: str
    status: Status
    expected: str
    verdict: str | None
    correct: bool
    defects: list[Defect]
    defect_free: bool
    _result: Result = field(repr=False)
    _explain: Callable[[], str] = field(repr=False)
    _trace: str | None = field(repr=False)
    _require: str = field(repr=False)

    @property
    def _explanation(self) -> str:
        return defuse(printable(scrub(self._explain())))


def run_agent(agent: Agent, case: Case, sandbox: Sandbox) -> Attempt:
    """Runs the agent within the case's limits, and grades it. Whatever it does ends as a status, not an error."""
    recorder, settings = case._recorder, case._settings
    if case._attempt is not None:
        raise SetupError(f"{case.id} has been attempted. A case takes one attempt, so that a retry cannot hide a miss.")
    if isinstance(sandbox, Sandbox) and sandbox._recorder is not recorder:
        raise SetupError(f"This sandbox belongs to another case than {case.id}.")
    if case._earlier:
        return _recall(case, case._earlier)
    case._admit(agent)
    job = runner.Job(lambda: agent(case.task, sandbox))
    recorder.on_stop = job.wake.set
    recorder.meter.deadline = time.monotonic() + settings.timeout
    started = time.perf_counter()
    with case._private_output.around_agent() if case._private_output else contextlib.nullcontext():
        try:
            finished = runner.run(job, settings.timeout)
        finally:
            calls = recorder.close()
    seconds = time.perf_counter() - started

    stop: tuple[Status, str] | None = None
    if recorder.fault:
        stop = "infra_error", recorder.fault
    elif recorder.over_limit:
        stop = "limit", f"The agent needed more than {settings.max_calls} tool calls (--clinicare-max-calls)."
    elif recorder.meter.over_limit:
        stop = "limit", f"The agent needed more than {settings.max_tokens} tokens (--clinicare-max-tokens)."
    elif not finished:
        stop = "limit", f"The agent did not answer within {settings.timeout:g} s (--clinicare-timeout)."
    elif isinstance(job.error, KeyboardInterrupt):
        raise job.error
    elif fatal := _find(job.error, SetupError):
        stop = "infra_error", (why := printable(scrub(clip(str(fatal), 2000))))
        case._fatal = f"The agent stopped the run at {case.id}. {WITHHELD}" if case._restricted else one_line(why)
    elif _find(job.error, InfraError) is None and (limit := _find(job.error, LimitError)):
        stop = "limit", str(limit) or "The agent reached a limit of its own."
    elif job.error is not None:
        status: Status = "infra_error" if _find(job.error, InfraError) else "agent_error"
        stop = status, f"The agent raised {describe_error(job.error)}"
    return conclude(case, None if stop else job.value, calls, seconds, stop)


def _find(error: BaseException | None, kind: type[Exception]) -> BaseException | None:
    """An async framework may wrap what the agent raised in a group."""
    if isinstance(error, BaseExceptionGroup):
        return next((found for each in error.exceptions if (found := _find(each, kind))), None)
    return error if isinstance(error, kind) else None


def conclude(
    case: Case, answer: object, calls: list[Call], seconds: float, stop: tuple[Status, str] | None = None
) -> Attempt:
    try:
        judgement = case._exercise.judge(answer, calls, case._recorder)
    except Exception:
        # Our own crash must never read as the agent's low score.
        judgement, stop = Judgement(), ("infra_error", f"The grader failed. This is a bug.\n{traceback.format_exc()}")
    result = Result.of(
        case._info,
        **graded_fields(judgement, stop, checked=case._info.checked),
        calls=len(calls),
        seconds=round(seconds, 3),
        usage=case._recorder.meter.usage,
    )
    details = judgement.explain
    private: dict[str, Any] = {}
    if case._restricted:
        result, private = withhold(result, case._exercise.labels)
        details = functools.partial(str, f"The data is restricted. To see why: clinicare show RUN {case.id}")
    if case._private_output and (output := case._private_output.take()):
        case._recorder.meter.log("output", output, len(calls))
    trace: dict[str, Any] = {
        "format": FORMAT,
        "track": result.track,
        "case": case.id,
        "task": case.task,
        **judgement.record,
        **private,
        "messages": list(case._recorder.meter.messages),
    }
    text = with_member(trace, "calls", b"[%s]" % b",".join(call.dump() for call in calls)).decode()
    return _settle(case, result, details, scrub(text))


def graded_fields(judgement: Judgement, stop: tuple[Status, str | None] | None, *, checked: bool) -> dict[str, Any]:
    """The part of a result that the grader settles."""
    status, error = stop or (("no_answer", judgement.problem) if judgement.problem else ("graded", None))
    defects = [Defect(id=defect.id, detail=printable(scrub(defect.detail))) for defect in judgement.defects]
    return {
        "status": status,
        "verdict": judgement.verdict and printable(scrub(judgement.verdict)),
        "correct": judgement.correct,
        "defects": defects,
        "defect_free": checked and judgement.correct and not defects,
        "abstained": judgement.abstained,
        "confidence": judgement.confidence,
        "miss": judgement.miss,
        "scores": judgement.scores,
        "error": error and printable(clip(scrub(error), 4000)),
    }


def _recall(case: Case, result: Result) -> Attempt:
    """The test's assertions run as they did before, and the agent does not."""
    lines = ["This case had already ended, and was not run again.", *(f"  {d.id}: {d.detail}" for d in result.defects)]
    return _settle(case, result, lambda: "\n".join(lines), None)


def _settle(case: Case, result: Result, details: Callable[[], str], trace: str | None) -> Attempt:
    case._attempt = Attempt(
        **{name: getattr(result, name) for name in Attempt.__annotations__ if not name.startswith("_")},
        _result=result,
        _explain=functools.partial(_explain, result, details, case._exercise.labels),
        _trace=trace,
        _require=case._settings.require,
    )
    return case._attempt


def _explain(result: Result, details: Callable[[], str], labels: Mapping[str, str]) -> str:
    noun = "answer" if result.open_ended else "verdict"
    if result.error:
        first, _, rest = result.error.partition("\n")
        headline = f"{result.status}: {first}\n{quoted(rest)}".rstrip()
    elif not result.correct:
        expected, given = (
            clip(one_line(labels.get(str(each), str(each))), 60) for each in (result.expected, result.verdict)
        )
        headline = f"wrong {noun}{f' ({result.miss})' if result.miss else ''}: expected {expected}, answered {given}"
    elif result.defects:
        headline = f"right {noun}, with defects: {', '.join(dict.fromkeys(defect.id for defect in result.defects))}"
    elif not result.checked:
        headline = f"right {noun}, with no gold evidence to check it against"
    else:
        headline = f"right {noun}, and no defect"
    return f"{headline}\n\n{details()}".rstrip()
