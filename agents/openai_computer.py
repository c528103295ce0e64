"""Declares OpenAI's computer tool in each of its versions, and translates its actions into the screen track's."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, Literal

from pydantic import BaseModel, Field

from pytest_clinicare import Image, Sandbox, ScreenTask, Toolbox, ToolError

from .conversation import ToolCall
from .screen_runner import ComputerRunner, Step, read_fields, step, unknown_action
from .tool_runner import CallReply

Version = Literal["computer", "computer_use_preview"]
_FEW_ACTIONS = 10
_INSTRUCTIONS = "In this conversation, a small black square stands for an old screenshot that was removed."


class SafetyCheckPending(Exception):
    """Raised when the provider wants a safety check acknowledged, and the user has not allowed that."""


class _Point(BaseModel, allow_inf_nan=False):
    x: float
    y: float


class _Action(BaseModel, coerce_numbers_to_str=True, allow_inf_nan=False):
    """The fields of all actions. Each action uses some of them."""

    type: str
    x: float | None = None
    y: float | None = None
    button: Literal["left", "right", "wheel", "middle", "back", "forward"] | None = None
    keys: list[str] | None = None
    path: list[_Point] | None = Field(None, min_length=2)
    scroll_x: float | None = None
    scroll_y: float | None = None
    text: str | None = None

    def need(self, name: str) -> Any:
        if (value := getattr(self, name)) in (None, []):
            raise ToolError(f"This action needs {name}.")
        return value

    @property
    def held(self) -> str | None:
        return "+".join(self.keys or ()) or None

    def pointing(self, tool: str, **more: Any) -> Step:
        return step(tool, x=self.need("x"), y=self.need("y"), **more, hold=self.held)


def _click(action: _Action) -> Step:
    if action.button in ("back", "forward"):
        raise ToolError(f"The mouse has no {action.button} button. Use the software's own controls.")
    return action.pointing("click", button="middle" if action.button == "wheel" else action.button)


def _drag(action: _Action) -> Step:
    start, *between, end = action.need("path")
    via = [[point.x, point.y] for point in between] or None
    return step("drag", x=start.x, y=start.y, to_x=end.x, to_y=end.y, via=via, hold=action.held)


ACTIONS: dict[str, Callable[[_Action], Step]] = {
    "screenshot": lambda action: step("screenshot"),
    "click": _click,
    "double_click": lambda action: action.pointing("click", count=2),
    "move": lambda action: action.pointing("move"),
    "drag": _drag,
    "scroll": lambda action: action.pointing("scroll", dx=action.scroll_x, dy=action.scroll_y),
    "keypress": lambda action: step("press_key", key="+".join(action.need("keys"))),
    "type": lambda action: step("type_text", text=action.need("text")),
    "wait": lambda action: step("wait"),
}


def translate(fields: object) -> Step:
    """Return the step that carries out an action, or raise a `ToolError`."""
    action = read_fields(_Action, fields)
    if action.type not in ACTIONS:
        raise unknown_action(action.type, ACTIONS)
    return ACTIONS[action.type](action)


def read_computer_call(item: dict[str, Any]) -> ToolCall:
    """Return a `computer_call`, which has a batch of actions or a single one, as a call."""
    actions = item.get("actions") or item.get("action")
    arguments = {"actions": actions if isinstance(actions, list) else [actions]}
    checks = tuple(item.get("pending_safety_checks") or ())
    return ToolCall(item["call_id"], "computer", arguments, toolset="computer", safety_checks=checks)


class OpenAIComputer(ComputerRunner):
    """Runs each call as a batch. Every reply has one screenshot, and text only if the model must be told something."""

    def __init__(
        self, toolbox: Toolbox, task: ScreenTask, sandbox: Sandbox, version: Version, *, acknowledge: bool
    ) -> None:
        super().__init__(toolbox, task)
        self._sandbox, self._acknowledge = sandbox, acknowledge
        self.instructions += f" {_INSTRUCTIONS}"
        self.is_preview = version == "computer_use_preview"
        self.definition = {"type": version}
        if self.is_preview:
            self.definition |= {"display_width": task.width, "display_height": task.height, "environment": "browser"}

    def is_screen_call(self, call: ToolCall) -> bool:
        return call.toolset is not None

    def run(self, calls: Sequence[ToolCall]) -> list[CallReply]:
        self._check_safety([check for call in calls for check in call.safety_checks])
        replies = super().run(calls)
        latest: Sequence[Image] = ()
        for index, call in enumerate(calls):
            if self.is_screen_call(call):
                # A call that was skipped needs a screenshot too.
                latest = replies[index].images or latest
                replies[index] = replace(replies[index], images=latest)
        return replies

    def run_screen_call(self, call: ToolCall, *, is_last: bool) -> CallReply:
        assert isinstance(call.arguments, dict)
        actions, before = call.arguments["actions"], self.actions_left
        images: Sequence[Image] = ()
        for number, action in enumerate(actions, 1):
            try:
                each, ends_batch = translate(action), number == len(actions)
                # Only the last screenshot of a batch can be sent.
                if ends_batch or each.tool != "screenshot":
                    images = self.perform([each], screenshot=ends_batch).images
            except ToolError as error:
                rest = " The actions after it were not carried out." if number < len(actions) else ""
                text = f"Action {number} of {len(actions)} failed: {error}{rest}"
                return CallReply(text, failed=True, images=self.call("screenshot", {}).images)
        # Text needs a user message, after which the model's earlier reasoning may be dropped. So it is kept rare.
        runs_low = any(self.actions_left <= mark < before for mark in (_FEW_ACTIONS, 0))
        return CallReply(f"Actions left: {self.actions_left}." if runs_low else "", images=images)

    def _check_safety(self, checks: Sequence[dict[str, Any]]) -> None:
        if not checks:
            return
        self._sandbox.log("safety_check", {"acknowledged": self._acknowledge, "checks": checks})
        if not self._acknowledge:
            listed = "; ".join(f"{check.get('code')}: {check.get('message')}" for check in checks)
            raise SafetyCheckPending(
                f"The provider asked for a safety check ({listed[:500]}), so the turn's actions were not carried out."
                " To acknowledge every check and go on, add --clinicare-agent-option=acknowledge_safety_checks=true."
            )
