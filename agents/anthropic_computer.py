"""Declares Anthropic's computer tool in each of its versions, and translates its actions into the screen track's."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, Literal

from pydantic import AliasChoices, BaseModel, Field

from pytest_clinicare import ScreenTask, SetupError, Toolbox, ToolError

from .conversation import ToolCall
from .screen_runner import ComputerRunner, Step, read_fields, step, unknown_action
from .tool_runner import CallReply

Version = Literal["computer_toolset_20260801", "computer_20251124", "computer_20250124", "computer_20241022"]
TOOLSET: Version = "computer_toolset_20260801"
_BETAS = {
    "computer_20251124": "computer-use-2025-11-24",
    "computer_20250124": "computer-use-2025-01-24",
    "computer_20241022": "computer-use-2024-10-22",
}
_NAME = "computer"
_PIXELS_PER_NOTCH = 100
Point = tuple[float, float]


class _Input(BaseModel, coerce_numbers_to_str=True, allow_inf_nan=False):
    """The fields of all actions. Each action uses some of them."""

    coordinate: Point | None = None
    start_coordinate: Point | None = None
    region: tuple[float, float, float, float] | None = None
    text: str | None = Field(None, validation_alias=AliasChoices("text", "key"))
    repeat: int | None = None
    duration: float | None = Field(None, ge=0)
    scroll_direction: Literal["up", "down", "left", "right"] | None = None
    scroll_amount: float | None = Field(None, ge=0)

    def need(self, name: str) -> Any:
        if (value := getattr(self, name)) is None:
            raise ToolError(f"This action needs {name}.")
        return value


def _at(point: Point) -> dict[str, float]:
    return {"x": point[0], "y": point[1]}


_Translator = Callable[[_Input, Point], list[Step]]


def _pointing(tool: str, **fixed: Any) -> _Translator:
    def steps(given: _Input, cursor: Point) -> list[Step]:
        hold = given.text if tool == "click" else None
        return [step(tool, **_at(given.coordinate or cursor), **fixed, hold=hold or None)]

    return steps


def _drag(given: _Input, cursor: Point) -> list[Step]:
    # The oldest version has no start_coordinate.
    start, (x, y) = given.start_coordinate or cursor, given.need("coordinate")
    return [step("drag", **_at(start), to_x=x, to_y=y, hold=given.text or None)]


def _scroll(given: _Input, cursor: Point) -> list[Step]:
    direction, pixels = given.need("scroll_direction"), given.need("scroll_amount") * _PIXELS_PER_NOTCH
    distance = {"dy" if direction in ("up", "down") else "dx": -pixels if direction in ("up", "left") else pixels}
    return [step("scroll", **_at(given.coordinate or cursor), **distance, hold=given.text or None)]


def _hold_key(given: _Input, cursor: Point) -> list[Step]:
    key = given.need("text")
    return [step("key_down", key=key), step("wait", seconds=given.need("duration")), step("key_up", key=key)]


def _zoom(given: _Input, cursor: Point) -> list[Step]:
    left, top, right, bottom = given.need("region")
    return [step("zoom", left=left, top=top, right=right, bottom=bottom)]


ACTIONS: dict[str, _Translator] = {
    "screenshot": lambda given, cursor: [step("screenshot")],
    "zoom": _zoom,
    "cursor_position": lambda given, cursor: [],
    "left_click": _pointing("click"),
    "right_click": _pointing("click", button="right"),
    "middle_click": _pointing("click", button="middle"),
    "double_click": _pointing("click", count=2),
    "triple_click": _pointing("click", count=3),
    "left_click_drag": _drag,
    "left_mouse_down": _pointing("mouse_down"),
    "left_mouse_up": _pointing("mouse_up"),
    "mouse_move": lambda given, cursor: [step("move", **_at(given.need("coordinate")))],
    "scroll": _scroll,
    "type": lambda given, cursor: [step("type_text", text=given.need("text"))],
    "key": lambda given, cursor: [step("press_key", key=given.need("text"), repeat=given.repeat)],
    "hold_key": _hold_key,
    "wait": lambda given, cursor: [step("wait", seconds=given.duration)],
}


def translate(action: object, fields: object, cursor: Point) -> list[Step]:
    """Return the steps that carry out an action, or raise a `ToolError`."""
    given = read_fields(_Input, fields)
    if not isinstance(action, str) or action not in ACTIONS:
        raise unknown_action(action, ACTIONS)
    return ACTIONS[action](given, cursor)


class AnthropicComputer(ComputerRunner):
    """Runs the calls of a turn as one batch, which ends with one screenshot."""

    def __init__(self, toolbox: Toolbox, task: ScreenTask, version: Version) -> None:
        has_zoom = version in (TOOLSET, "computer_20251124")
        super().__init__(toolbox, task, keep=() if has_zoom else ("zoom",))
        self._is_toolset = version == TOOLSET
        self.headers = {} if self._is_toolset else {"anthropic-beta": _BETAS[version]}
        self.definition = {"type": version}
        if not self._is_toolset:
            self.definition |= {"name": _NAME, "display_width_px": task.width, "display_height_px": task.height}
            self.definition |= {"enable_zoom": True} if has_zoom else {}
        if _NAME in self.function_names:
            raise SetupError(f"Your tool {_NAME} has the name of Anthropic's own. Rename it.")

    def is_screen_call(self, call: ToolCall) -> bool:
        if not self._is_toolset:
            return call.name == _NAME
        # A gateway may drop the name of the toolset.
        return call.toolset == _NAME or (call.name in ACTIONS and call.name not in self.function_names)

    def run(self, calls: Sequence[ToolCall]) -> list[CallReply]:
        replies = super().run(calls)
        done = [index for index, call in enumerate(calls) if self.is_screen_call(call) and not replies[index].failed]
        was_cut_short = len(done) < sum(map(self.is_screen_call, calls))
        # The API takes no image in an error, so the last action that worked shows where the batch stopped.
        if was_cut_short and done and not replies[done[-1]].images:
            replies[done[-1]] = replace(replies[done[-1]], images=self.call("screenshot", {}).images)
        return replies

    def run_screen_call(self, call: ToolCall, *, is_last: bool) -> CallReply:
        fields = call.arguments
        action = call.name if self._is_toolset or not isinstance(fields, dict) else fields.get("action")
        try:
            steps = translate(action, fields, self.cursor) or ([step("screenshot")] if is_last else [])
            images = self.perform(steps, screenshot=is_last).images
        except ToolError as error:
            return CallReply(str(error), failed=True)
        if action == "cursor_position":
            return CallReply(f"X={round(self.cursor[0])},Y={round(self.cursor[1])}", images=images)
        return CallReply(f"Done. Actions left: {self.actions_left}.", images=images)
