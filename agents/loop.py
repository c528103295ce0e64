"""The tool loop that every model agent shares."""

import abc
from types import ModuleType
from typing import Any

from pytest_clinicare import InfraError, LimitError, Sandbox, SetupError, Task, Toolbox

from .conversation import Conversation
from .options import Options
from .provider import Declined, Line

_CUT_SHORT = {
    "length": "The model's reply was cut off at its limit of tokens (the option max_output_tokens).",
    "context": "The conversation outgrew the model's context.",
}
_SILENT_CASES = 3


class ModelAgent(abc.ABC):
    needs_prices = True
    """It reports tokens, and no cost of its own."""

    def __init__(self, sdk: ModuleType, model: str, options: Options, base_url: Any) -> None:
        if not model.strip():
            raise SetupError(f"Name the model, as in {sdk.__name__}:MODEL.")
        if base_url.scheme not in ("http", "https") or not base_url.host:
            raise SetupError(f"{sdk.__name__.upper()}_BASE_URL must be a URL, such as http://localhost:8080.")
        self.model, self.options = model.strip(), options
        self.endpoint = f"{base_url.scheme}://{base_url.netloc.decode()}"
        """Where the chart's text is sent."""
        self._sdk = sdk
        self._silent = 0

    @abc.abstractmethod
    def begin(self, toolbox: Toolbox) -> Conversation: ...

    def __call__(self, task: Task, sandbox: Sandbox) -> object:
        line = Line(self._sdk, self.endpoint, self.options.retries, sandbox)
        try:
            return self._converse(task, sandbox, line)
        except Declined as refusal:
            return f"The provider declined the case. {refusal}"
        except InfraError as error:
            self._silent += 1
            if self._silent >= _SILENT_CASES and not line.answered:
                raise SetupError(f"The provider has failed {self._silent} cases in a row. {error}") from None
            raise
        finally:
            if line.answered:
                self._silent = 0

    def _converse(self, task: Task, sandbox: Sandbox, line: Line) -> object:
        toolbox = Toolbox(sandbox)
        conversation = self.begin(toolbox)

        def say(text: str) -> None:
            sandbox.log("user", text)
            conversation.say(text)

        if self.options.system:
            sandbox.log("system", self.options.system)
        say(f"{task.prompt}\n{toolbox.instructions}")
        reminded = False
        for _ in range(self.options.max_turns):
            turn = line.ask(conversation)
            sandbox.log("assistant", {"text": turn.text, "stop": turn.stop, "message": turn.message})
            if turn.usage is not None:
                sandbox.add_usage(**turn.usage)
            if turn.stop in _CUT_SHORT:
                raise LimitError(_CUT_SHORT[turn.stop])
            if turn.stop == "refusal":
                return "The model declined the case."
            if turn.stop == "discard":
                continue
            if turn.calls:
                replies = [(call, *toolbox.run(call.name, call.arguments)) for call in turn.calls]
                if toolbox.answer is not None:
                    return toolbox.answer
                # The trace has the results themselves, among its calls.
                sandbox.log("tool", [{"id": call.id, "error": text if bad else None} for call, text, bad in replies])
                conversation.answer(replies)
            elif turn.stop != "pause":
                if reminded or toolbox.is_answer(turn.text):
                    return turn.text
                reminded = True
                say("That is not an answer that can be graded. Go on with the tools, or call submit_answer.")
        raise LimitError(f"The model needed more than {self.options.max_turns} turns (the option max_turns).")
