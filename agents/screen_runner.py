"""Runs a model's calls on the screen track, as plain functions or as the actions of a vendor's computer tool."""

import abc
import json
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple, TypeVar

from pydantic import BaseModel, ValidationError

from pytest_clinicare import ScreenTask, Toolbox, ToolError

from .conversation import ToolCall
from .tool_runner import CallReply, ToolRunner

FUNCTIONS = "functions"
"""The value of the option `computer` that selects the track's own tools."""
SKIPPED = "Not executed: an earlier computer action in this turn failed."
"""Anthropic's API expects these words."""
_VIEWS = {"screenshot", "zoom"}
_ACTIONS = {"click", "type_text", "press_key", "scroll", "drag", "move", "wait"}
_SCREEN_TOOLS = {*_VIEWS, *_ACTIONS, "mouse_down", "mouse_up", "key_down", "key_up"}
Model = TypeVar("Model", bound=BaseModel)


class Step(NamedTuple):
    """One call to a tool of the screen track."""

    tool: str
    args: dict[str, Any]


def step(tool: str, /, **args: Any) -> Step:
    """Return a step without the arguments that are None."""
    return Step(tool, {name: value for name, value in args.items() if value is not None})


def read_fields(model: type[Model], given: object) -> Model:
    """Return an action's validated fields, or raise a `ToolError` that names the first bad one."""
    if not isinstance(given, dict):
        raise ToolError("An action must be one JSON object.")
    try:
        return model.model_validate(given)
    except ValidationError as error:
        fault = error.errors()[0]
        raise ToolError(f"The action's {'.'.join(map(str, fault['loc']))} is not valid: {fault['msg']}.") from None


def unknown_action(name: object, choices: Collection[str]) -> ToolError:
    return ToolError(f"Unknown action {str(name)[:60]!r}. Choose from: {', '.join(choices)}.")


class ScreenRunner(ToolRunner):
    """Offers the screen's tools as functions. After an action fails, the rest of the turn's calls are skipped.

    The model planned them for a screen that it did not get, so they could store the wrong thing, or report as done
    what is not.
    """

    def run(self, calls: Sequence[ToolCall]) -> list[CallReply]:
        replies: list[CallReply] = []
        for index, call in enumerate(calls):
            if not self.is_screen_call(call):
                replies.append(self.run_function(call))
                continue
            replies.append(self.run_screen_call(call, is_last=not any(map(self.is_screen_call, calls[index + 1 :]))))
            if replies[-1].failed:
                break
        return replies + [CallReply(SKIPPED, failed=True)] * (len(calls) - len(replies))

    def is_screen_call(self, call: ToolCall) -> bool:
        return call.name in _SCREEN_TOOLS

    def run_function(self, call: ToolCall) -> CallReply:
        return self.call(call.name, call.arguments)

    def run_screen_call(self, call: ToolCall, *, is_last: bool) -> CallReply:
        return self.call(call.name, call.arguments)


class ComputerRunner(ScreenRunner, abc.ABC):
    """Offers a vendor's computer tool in place of the screen's tools, and carries out its actions with them."""

    definition: dict[str, Any]
    """The vendor's tool, as a request declares it."""

    def __init__(self, toolbox: Toolbox, task: ScreenTask, keep: Collection[str] = ()) -> None:
        """`keep` names the screen's tools that are still offered as functions."""
        super().__init__(toolbox)
        self.functions = [tool for tool in self.functions if tool["name"] in keep or tool["name"] not in _SCREEN_TOOLS]
        self.function_names = [tool["name"] for tool in self.functions]
        self.actions_left = task.max_actions
        self.cursor: tuple[float, float] = (task.width // 2, task.height // 2)

    @abc.abstractmethod
    def is_screen_call(self, call: ToolCall) -> bool: ...

    def run_function(self, call: ToolCall) -> CallReply:
        if call.name in self.function_names:
            return super().run_function(call)
        choices = ", ".join(self.function_names)
        return CallReply(f"Unknown tool {call.name[:60]!r}. Use the computer tool, or one of: {choices}.", failed=True)

    def perform(self, steps: Sequence[Step], *, screenshot: bool) -> CallReply:
        """Carry out one action's steps, and return the last one's reply. Raise a `ToolError` if one fails."""
        reply = CallReply("")
        for number, (tool, args) in enumerate(steps, 1):
            is_silent = tool not in _VIEWS and not (screenshot and number == len(steps))
            reply = self.call(tool, args | {"screenshot": False} if is_silent else args)
            if reply.failed:
                raise ToolError(reply.text)
            self.actions_left = json.loads(reply.text)["rows"][0]["actions_left"]
            if "x" in args:
                self.cursor = (args.get("to_x", args["x"]), args.get("to_y", args["y"]))
        return reply
