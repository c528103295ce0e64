"""Runs an agent on one open case within its limits, grades the attempt, and builds its result and its trace."""

from __future__ import annotations

import contextlib
import dataclasses
import time
import traceback
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, Protocol

from .._errors import InfraError, LimitError, NoAnswer, SetupError
from .._text import clip, one_line, plain, printable
from ..privacy.secrets import scrub
from ..runs.results import TRACE_FORMAT, Result
from ..sandbox.attachments import Image
from ..sandbox.recorder import Stopped
from ..sandbox.sandbox import Sandbox
from ..sandbox.tool import ToolSet
from ..sandbox.trace import Call, with_member
from ..tracks.answer_text import as_json
from ..tracks.declarations import CaseInfo
from ..tracks.transcript import Grade, Transcript
from . import agent_runner
from .agent_loader import Agent, describe_error
from .attempt import Attempt
from .case import Case
from .grading import (
    GRADER_FAILED,
    WITHHELD,
    Ending,
    result_fields,
    run_grader,
    stored_transcript,
    with_answer,
    withhold,
)
from .suite import Suite


class AgentOutput(Protocol):
    """Collects what an agent prints and logs, where that must be kept from the terminal."""

    def around_agent(self) -> contextlib.AbstractContextManager[None]: ...

    def take(self) -> str: ...


class EarlierAttempt(NamedTuple):
    """How a case ended before its run was resumed, or before its test was rerun."""

    result: Result
    read_trace: Callable[[], dict[str, Any] | None]


class CaseRun:
    """One open case. It takes one attempt, and must be closed."""

    def __init__(
        self,
        suite: Suite,
        info: CaseInfo,
        *,
        earlier: EarlierAttempt | None = None,
        check_agent: Callable[[Agent], None] | None = None,
        output: AgentOutput | None = None,
    ) -> None:
        """Open the case. `check_agent` raises if an agent may not see it."""
        self._suite, self._earlier, self._check_agent, self._output = suite, earlier, check_agent, output
        with contextlib.ExitStack() as stack:
            self.environment = environment = stack.enter_context(suite.open(info))
            self.recorder = suite.recorder(environment)
            self.info = suite.identify(info).model_copy(update={"checked": environment.checked})
            self._stack = stack.pop_all()
        self.sandbox = Sandbox(self.recorder)
        self.attempt: Attempt | None = None
        self.trace: str | None = None
        """The text of the trace file. It is None for an earlier attempt, whose trace is already stored."""
        self.fatal: str | None = None
        """Why every other case would fail as this one did."""
        self._started = self._cancelled = False

    def close(self) -> None:
        """Close the environment, and let go of its tools, which a failed test's traceback would keep in memory."""
        self.environment = dataclasses.replace(self.environment, tools=(), read_state=None, run_answer=None)
        self.recorder.toolset, self.recorder.closed = ToolSet(), True
        self._stack.close()

    def case(self) -> Case:
        """Return the case as a test sees it. It is not kept here, since the cycle would keep the chart in memory."""
        return Case(self.info.id, self.info.scenario, self.environment.task, self.run)

    def cancel(self) -> None:
        """Make `run` give up on the agent and raise `Stopped`. Another thread may call this."""
        self._cancelled = True
        self.environment.cancel()
        self.recorder.on_stop()

    def run(self, agent: Agent, sandbox: Sandbox) -> Attempt:
        """Run the agent, grade it, and call the hook `clinicare_grade`."""
        if self._started:
            raise SetupError(
                f"{self.info.id} has been attempted. A case takes one attempt, so that a retry cannot hide a miss."
            )
        if isinstance(sandbox, Sandbox) and sandbox._recorder is not self.recorder:
            raise SetupError(f"This sandbox belongs to another case than {self.info.id}.")
        if self._check_agent and not self._earlier:
            self._check_agent(agent)
        self._started = True
        attempt = self.attempt = self._recall(self._earlier) if self._earlier else self._run_agent(agent, sandbox)
        if attempt.status != "infra_error":
            self._suite.registry.call("clinicare_grade", attempt=attempt)
        return attempt

    def _run_agent(self, agent: Agent, sandbox: Sandbox) -> Attempt:
        recorder, timeout, task = self.recorder, self._suite.settings.timeout, self.environment.task
        job = agent_runner.Job(lambda: agent(task, sandbox))
        recorder.on_stop = job.wake.set
        recorder.meter.deadline = time.monotonic() + timeout
        started = time.perf_counter()
        with self._output.around_agent() if self._output else contextlib.nullcontext():
            try:
                finished = not self._cancelled and agent_runner.run(job, timeout)
            finally:
                calls = recorder.close()
                recorder.on_stop = lambda: None
        if self._cancelled and not finished:
            raise Stopped("The run was interrupted.")
        ending = self._ending(job, finished)
        return self.conclude(None if ending else job.value, calls, time.perf_counter() - started, ending)

    def _ending(self, job: agent_runner.Job, finished: bool) -> Ending | None:
        """Return why the agent ended with no answer, or None if it returned."""
        recorder, settings = self.recorder, self._suite.settings
        if recorder.fault:
            return Ending("infra_error", recorder.fault)
        if recorder.over_limit:
            return Ending(
                "limit", f"The agent needed more than {settings.max_calls} tool calls (--clinicare-max-calls)."
            )
        if recorder.meter.over_limit:
            return Ending("limit", f"The agent needed more than {settings.max_tokens} tokens (--clinicare-max-tokens).")
        if not finished and job.was_starved:
            advice = "Make the agent's blocking calls async, or lower --clinicare-concurrency."
            return Ending("infra_error", f"The case timed out while other cases blocked the event loop. {advice}")
        if not finished and (queued := self.environment.seconds_queued()) > settings.timeout / 10:
            advice = "Lower --clinicare-concurrency, or raise --clinicare-timeout."
            return Ending("infra_error", f"The case timed out after {queued:.0f} s of waiting for others. {advice}")
        if not finished:
            running = [call.tool for call in recorder.calls if not (call.result_json or call.error)]
            tool = f" Its call to {running[0]} had not returned." if running else ""
            return Ending(
                "limit", f"The agent did not answer within {settings.timeout:g} s (--clinicare-timeout).{tool}"
            )
        if job.error is None:
            return None
        if isinstance(job.error, KeyboardInterrupt):
            raise job.error
        if fatal := _find(job.error, SetupError):
            why = printable(scrub(clip(str(fatal), 2000)))
            hidden = f"The agent stopped the run at {self.info.id}. {WITHHELD}"
            self.fatal = hidden if self._suite.restricted else one_line(why)
            return Ending("infra_error", why)
        if not (is_outage := _find(job.error, InfraError)) and (limit := _find(job.error, LimitError)):
            return Ending("limit", str(limit) or "The agent reached a limit of its own.")
        return Ending("infra_error" if is_outage else "agent_error", f"The agent raised {describe_error(job.error)}")

    def conclude(self, answer: object, calls: list[Call], seconds: float, ending: Ending | None = None) -> Attempt:
        """Grade what the agent returned, and set `trace`."""
        suite, track, meter = self._suite, type(self._suite.track), self.recorder.meter
        model = track.answer_model
        instance = answer if model and isinstance(answer, model) else None
        answer = instance.model_dump(mode="json", by_alias=True, round_trip=True) if instance else answer
        try:
            returned = None if ending else as_json(answer)
        except NoAnswer as error:
            returned, ending = None, Ending("no_answer", str(error))
        goal = self.environment.read_goal and self.environment.read_goal()
        state: dict[str, Any] = {"state": {}, "state_files": {}}
        transcript, regradable = self._transcript(returned, calls, state), {}
        try:
            if self.environment.read_state:
                transcript = self._transcript(returned, calls, state := self._kept(self.environment.read_state()))
            regradable = {GRADER_FAILED: ending}
            transcript, ending = (transcript, ending) if ending else with_answer(track, transcript)
            if self.environment.run_answer and not ending:
                # If this fails, the trace lacks what a regrade would need.
                regradable = {}
                state = self._kept({**transcript.state, **self.environment.run_answer(transcript.answer)})
                transcript = dataclasses.replace(self._transcript(returned, calls, state), answer=transcript.answer)
                regradable = {GRADER_FAILED: None}
            if instance and instance.model_dump() != (transcript.answer and transcript.answer.model_dump()):
                raise ValueError("An instance of answer_model must stay the same when it is dumped and read again.")
            grade = run_grader(track, transcript, answered=ending is None)
            fields = result_fields(grade, ending, checked=self.info.checked)
            regradable = {}
        except Exception as error:
            # A grader's crash must never read as the agent's low score.
            grade, why = Grade(), f" {error}" if isinstance(error, InfraError) else f"\n{traceback.format_exc()}"
            ending = Ending("infra_error", f"The grader of the {track.name} track failed.{why}")
            fields = result_fields(grade, ending, checked=self.info.checked)
        result = Result.of(self.info, track.name, bool(track.labels), **fields, calls=len(calls))
        result = result.model_copy(update={"seconds": round(seconds, 3), "usage": meter.usage, "goal": goal})
        details, private = grade.explanation, {}  # type: ignore[var-annotated]
        if suite.restricted:
            result, private = withhold(result, track.labels)
            details = f"The data is restricted. To see why: clinicare show RUN {self.info.id}"
        if self._output and (output := self._output.take()):
            meter.log("output", output, len(calls))
        trace = {
            "format": TRACE_FORMAT,
            "track": track.name,
            "case": self.info.id,
            "task": self.environment.task,
            "returned": returned,
            **grade.record,
            "gold": transcript.gold,
            **state,
            **private,
            **regradable,
            "messages": list(meter.messages),
        }
        self.trace = scrub(with_member(trace, "calls", b"[%s]" % b",".join(call.dump() for call in calls)).decode())
        return self._attempt(result, lambda: transcript, details if callable(details) else lambda: str(details))

    def _kept(self, found: Mapping[str, Any]) -> dict[str, Any]:
        """Return an environment's state as the members of a trace, with its files kept as attachments."""
        files = {key: self.recorder.attachments.add(v) for key, v in found.items() if isinstance(v, bytes | Image)}
        return {"state": plain({key: v for key, v in found.items() if key not in files}), "state_files": files}

    def _transcript(self, returned: Any, calls: list[Call], state: dict[str, Any]) -> Transcript:
        task, gold, model = self.environment.task, self.environment.gold, self._suite.track.gold_model
        recorder, files = self.recorder, self.recorder.attachments.files
        return Transcript(
            case=self.info.id,
            question=getattr(task, "question", None) or task.prompt,
            gold=model.model_validate(gold) if model else plain(gold),
            returned=returned,
            calls=calls,
            state=state["state"] | {key: files[name] for key, name in state["state_files"].items()},
            attachment=files.__getitem__,
            open_tools=lambda: recorder.toolset,
            record={},
        )

    def _recall(self, earlier: EarlierAttempt) -> Attempt:
        """Return the earlier attempt, so that the test's assertions run as they did before, and the agent does not."""
        track = type(self._suite.track)

        def transcript() -> Transcript:
            if (trace := earlier.read_trace()) is None:
                raise SetupError(f"{earlier.result.trace_file} is missing, so the attempt's answer and calls are lost.")
            return with_answer(track, stored_transcript(track, trace, lambda name: b"", ToolSet))[0]

        defects = [f"  {defect.id}: {defect.detail}" for defect in earlier.result.defects]
        details = "\n".join(["This case had already ended, and was not run again.", *defects])
        return self._attempt(earlier.result, transcript, lambda: details)

    def _attempt(self, result: Result, transcript: Callable[[], Transcript], details: Callable[[], str]) -> Attempt:
        suite = self._suite
        return Attempt(
            result,
            transcript,
            details,
            labels=suite.track.labels,
            metrics=suite.metrics,
            reserved=suite.track_metrics,
            require=suite.settings.require,
        )


def _find(error: BaseException | None, kind: type[Exception]) -> BaseException | None:
    """Return an error of this kind, looking inside the groups in which an async framework may wrap it."""
    if isinstance(error, BaseExceptionGroup):
        return next((found for each in error.exceptions if (found := _find(each, kind))), None)
    return error if isinstance(error, kind) else None
