"""The tool loop that every model agent shares."""

import abc
import contextvars
import json
import threading
from collections.abc import Callable
from concurrent.futures import Future, wait

from pytest_clinicare import InfraError, LimitError, Sandbox, SetupError, Task, Toolbox

from .case_requests import MARGIN, CaseRequests, ContentRefused
from .connection import connect
from .conversation import Conversation
from .options import ModelOptions
from .thinking import without_thinking

_CUT_SHORT = {
    "length": "The model's reply was cut off at its limit of tokens (the option max_output_tokens).",
    "context": "The conversation outgrew the model's context.",
}
_SILENT_CASES = 3
_DECLINED_CASES = 5


class ModelAgent(abc.ABC):
    needs_prices = True
    """It reports tokens, and no cost of its own."""

    def __init__(self, sdk: str, model: str, options: ModelOptions) -> None:
        if not model.strip():
            raise SetupError(f"Name the model, as in {sdk}:MODEL.")
        self.model, self.options = model.strip(), options
        self._connection = connect(sdk, options)
        self.client = self._connection.client
        self.endpoint = self._connection.endpoint
        """Where the chart's text is sent."""
        self._silent = self._declined = 0

    @abc.abstractmethod
    def begin(self, toolbox: Toolbox) -> Conversation: ...

    def __call__(self, task: Task, sandbox: Sandbox) -> object:
        toolbox = Toolbox(sandbox)
        requests = CaseRequests(self._connection, self.options, sandbox, lambda: self.begin(toolbox))
        try:
            # This thread only watches the time, so that it can say who used it up, whatever the loop is blocked on.
            outcome = _in_thread(lambda: self._attempt(task, sandbox, toolbox, requests))
            if not wait([outcome], min(sandbox.seconds_left - MARGIN, threading.TIMEOUT_MAX)).done:
                raise requests.out_of_time()
            return outcome.result()
        except InfraError as error:
            self._silent += 1
            if self._silent >= _SILENT_CASES and not requests.answered:
                raise SetupError(f"The provider has failed {self._silent} cases in a row. {error}") from None
            raise
        finally:
            if requests.answered:
                self._silent = 0
            requests.cancel()

    def _attempt(self, task: Task, sandbox: Sandbox, toolbox: Toolbox, requests: CaseRequests) -> object:
        try:
            return self._converse(task, sandbox, toolbox, requests)
        except ContentRefused as refusal:
            self._silent, self._declined = 0, self._declined + 1
            if self._declined == _DECLINED_CASES and not self._connection.has_answered and not requests.accepts():
                advice = "Check the account and the system prompt."
                raise SetupError(f"The provider refuses even a harmless request. {refusal}\n{advice}") from None
            sandbox.log("note", str(refusal))
            return "The provider declined the case."

    def _converse(self, task: Task, sandbox: Sandbox, toolbox: Toolbox, requests: CaseRequests) -> object:
        conversation = self.begin(toolbox)
        requests.tool_characters = len(json.dumps([vars(tool) for tool in toolbox.tools]) + (self.options.system or ""))

        def say(text: str) -> None:
            sandbox.log("user", text)
            conversation.say(text)
            requests.characters += len(text)

        if self.options.system:
            sandbox.log("system", self.options.system)
        say(f"{task.prompt}\n{toolbox.instructions}")
        reminded = False
        for _ in range(self.options.max_turns):
            turn = requests.ask(conversation)
            if turn.stop in _CUT_SHORT:
                raise LimitError(_CUT_SHORT[turn.stop])
            if turn.stop == "refusal":
                return "The model declined the case."
            if turn.stop == "discard":
                continue
            conversation.history += turn.history
            if turn.calls:
                replies = [(call, *toolbox.run(call.name, call.arguments)) for call in turn.calls]
                if toolbox.answer is not None:
                    return toolbox.answer
                # The trace has the results themselves, among its calls.
                sandbox.log("tool", [{"id": call.id, "error": text if bad else None} for call, text, bad in replies])
                conversation.answer(replies)
                requests.characters += sum(len(text) for _, text, _ in replies)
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
        raise LimitError(f"The model needed more than {self.options.max_turns} turns (the option max_turns).")


def _in_thread(function: Callable[[], object]) -> Future[object]:
    """Runs the function on a daemon thread. A pool's thread that is blocked on a server would delay the exit."""
    outcome: Future[object] = Future()

    def run() -> None:
        try:
            outcome.set_result(function())
        except BaseException as error:
            outcome.set_exception(error)

    threading.Thread(target=contextvars.copy_context().run, args=(run,), name="clinicare-model", daemon=True).start()
    return outcome
