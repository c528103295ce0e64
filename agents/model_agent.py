"""Defines `ModelAgent`, which gives a model the task and runs its tool calls until it answers."""

import abc
import contextvars
import json
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait

from pytest_clinicare import InfraError, LimitError, Sandbox, ScreenTask, SetupError, Task, Toolbox

from .case_requests import CaseRequests, ContentRefused
from .connection import connect
from .conversation import Conversation
from .images import ImageWindow
from .options import ModelOptions
from .screen_runner import FUNCTIONS, ComputerRunner
from .thinking import without_thinking
from .tool_runner import ToolRunner
from .truncation import PromptCounts

_CUT_SHORT = {
    "length": "The model's reply was cut off at its limit of tokens (the option max_output_tokens).",
    "context": "The conversation outgrew the model's context.",
}
_TURNS = 100
_TURNS_PER_ACTION = 3
"""A model may follow each action with a screenshot and a zoom, and must not run out of turns before actions."""
_MOST_UNANSWERED = 3
_MOST_REFUSED = 5
_WAKE_SECONDS = 2.0
"""How often a waiting case looks for an interrupt. Hundreds of threads that wake often slow the whole process."""


class _FailureStreak:
    """Counts the cases in a row that got no reply. Cases that overlap count once, since one brief outage fails all."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._length = 0
        self.version = 0
        """A number that changes whenever the streak grows or is reset."""

    def reset(self) -> None:
        with self._lock:
            self._length, self.version = 0, self.version + 1

    def add(self, version_at_start: int) -> int:
        """Count a failed case, unless the streak has changed since the case began. Return the streak's length."""
        with self._lock:
            if version_at_start == self.version:
                self._length, self.version = self._length + 1, self.version + 1
            return self._length


class ModelAgent(abc.ABC):
    """The base class of the model agents. Several cases may call one instance at once."""

    needs_prices = True
    """The agent reports tokens, and no cost of its own."""

    def __init__(self, sdk: str, model: str, options: ModelOptions) -> None:
        if not model.strip():
            raise SetupError(f"Name the model, as in {sdk}:MODEL.")
        self.model, self.options = model.strip(), options
        self._connection = connect(sdk, options)
        self.client = self._connection.client
        self.endpoint = self._connection.endpoint
        """Where the chart's text is sent."""
        self._unanswered = _FailureStreak()
        self._refused_cases = 0
        self._refuses_everything = False

    @abc.abstractmethod
    def begin(self, runner: ToolRunner) -> Conversation: ...

    @abc.abstractmethod
    def screen_runner(self, task: ScreenTask, sandbox: Sandbox) -> ToolRunner:
        """Return the runner for the tools that the option `computer` selects."""

    def _runner(self, task: Task | ScreenTask, sandbox: Sandbox) -> ToolRunner:
        if not isinstance(task, ScreenTask):
            return ToolRunner(Toolbox(sandbox))
        if not self.options.max_images:
            raise SetupError("On the screen track a model sees nothing but images. Leave out the option max_images=0.")
        runner = self.screen_runner(task, sandbox)
        tool = runner.definition["type"] if isinstance(runner, ComputerRunner) else FUNCTIONS
        sandbox.log("note", f"The model works the screen with computer={tool}.")
        return runner

    def __call__(self, task: Task | ScreenTask, sandbox: Sandbox) -> object:
        runner = self._runner(task, sandbox)
        requests = CaseRequests(self._connection, self.options, sandbox, lambda: self.begin(runner))
        version = self._unanswered.version
        # Giving up a little early leaves time, even on a busy machine, to say whether the provider was at fault.
        seconds = sandbox.seconds_left - min(max(sandbox.seconds_left / 200, 0.5), 5)
        try:
            # This thread only watches the time, since the other may be blocked on the server.
            outcome = _in_thread(lambda: self._attempt(task, sandbox, runner, requests))
            if not _finishes_within(outcome, seconds):
                raise requests.out_of_time()
            return outcome.result()
        except InfraError as error:
            if not requests.answered and (failed := self._unanswered.add(version)) >= _MOST_UNANSWERED:
                raise SetupError(f"The provider has failed {failed} cases in a row. {error}") from None
            raise
        finally:
            requests.cancel()

    def _attempt(self, task: Task | ScreenTask, sandbox: Sandbox, runner: ToolRunner, requests: CaseRequests) -> object:
        try:
            return self._converse(task, sandbox, runner, requests)
        except SetupError as error:
            if requests.answered or not isinstance(runner, ComputerRunner):
                raise
            raise SetupError(
                f"{error}\nIf the model does not take the tool {runner.definition['type']}, choose another version, or"
                f" plain tools with --clinicare-agent-option=computer={FUNCTIONS}."
            ) from None
        except ContentRefused as refusal:
            self._unanswered.reset()
            with requests.probe_lock():
                self._refused_cases += 1
                if self._refused_cases >= _MOST_REFUSED and not self._connection.has_answered:
                    self._refuses_everything = self._refuses_everything or not requests.accepts()
            if self._refuses_everything:
                advice = "Check the account and the system prompt."
                raise SetupError(f"The provider refuses even a harmless request. {refusal}\n{advice}") from None
            sandbox.log("note", str(refusal))
            return "The provider declined the case."

    def _converse(
        self, task: Task | ScreenTask, sandbox: Sandbox, runner: ToolRunner, requests: CaseRequests
    ) -> object:
        conversation, toolbox = self.begin(runner), runner.toolbox
        images = ImageWindow(conversation, self.options.max_images)
        requests.tool_characters = len(json.dumps(runner.functions) + (self.options.system or ""))

        def say(text: str) -> None:
            sandbox.log("user", text)
            conversation.add_user_message(text)
            requests.characters += len(text)

        if self.options.system:
            sandbox.log("system", self.options.system)
        say(f"{task.prompt}\n{runner.instructions}")
        reminded = False
        actions = task.max_actions if isinstance(task, ScreenTask) else 0
        max_turns = self.options.max_turns or _TURNS + _TURNS_PER_ACTION * actions
        for _ in range(max_turns):
            turn = requests.ask(conversation)
            self._unanswered.reset()
            if turn.stop in _CUT_SHORT:
                raise LimitError(_CUT_SHORT[turn.stop])
            if turn.stop == "refusal":
                return "The model declined the case."
            if turn.stop == "discard":
                continue
            conversation.history += turn.history
            if turn.calls:
                replies = list(zip(turn.calls, runner.run(turn.calls), strict=True))
                if toolbox.answer is not None:
                    return toolbox.answer
                # The trace has the results themselves, among its calls.
                sandbox.log("tool", [{"id": call.id, "error": r.text if r.failed else None} for call, r in replies])
                new = [image for _, reply in replies for image in reply.images]
                if removed := images.make_room(new):
                    sandbox.log("note", f"The {removed} oldest image(s) were removed from the conversation.")
                    requests.counts = PromptCounts()  # The next count falls, and that is no sign of truncation.
                results = [images.result(call, reply.text, reply.failed, reply.images) for call, reply in replies]
                if hidden := len(new) - sum(len(result.images) for result in results):
                    sandbox.log("note", f"{hidden} new image(s) did not fit in the request, and were not shown.")
                conversation.add_results(results)
                requests.characters += sum(len(result.text) for result in results)
                requests.images = len(images)
            elif turn.stop != "pause":
                text = without_thinking(turn.text, toolbox.is_answer)
                if toolbox.is_answer(text):
                    return text
                if reminded:
                    if requests.counts.never_grew:
                        raise InfraError(
                            f"The model gave no answer, and {self.endpoint} seems to truncate requests: it reported"
                            f" {requests.counts.peak:,} prompt tokens for each, though they grew."
                        )
                    return text
                reminded = True
                say("That is not an answer that can be graded. Go on with the tools, or call submit_answer.")
        raise LimitError(f"The model needed more than {max_turns} turns (the option max_turns).")


def _finishes_within(outcome: Future[object], seconds: float) -> bool:
    """Wait in steps, since the interrupt that cancels a case does not wake a thread that is blocked."""
    deadline = time.monotonic() + seconds
    while not outcome.done() and (left := deadline - time.monotonic()) > 0:
        wait([outcome], min(left, _WAKE_SECONDS))
    return outcome.done()


def _in_thread(function: Callable[[], object]) -> Future[object]:
    """Run the function on a daemon thread. A pool's thread that is blocked on a server would delay the exit."""
    outcome: Future[object] = Future()

    def run() -> None:
        try:
            outcome.set_result(function())
        except BaseException as error:
            outcome.set_exception(error)

    threading.Thread(target=contextvars.copy_context().run, args=(run,), name="clinicare-model", daemon=True).start()
    return outcome
