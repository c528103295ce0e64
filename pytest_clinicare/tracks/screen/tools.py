"""Defines the screen track's one set of actions, as tools. Each replies with a screenshot and nothing of the page."""

from __future__ import annotations

import functools
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Annotated, Any

from pydantic import Field

from ..._errors import ToolError
from ...sandbox.arguments import Args, described
from ...sandbox.attachments import Image
from ...sandbox.paging import Found
from ...sandbox.tool import ActingTool, Scope, Tool, ToolSet, ToolSpec
from ...sandbox.trace import IMAGES
from .catalog import DrawnTask
from .display import Button, Display, Step, drag, enlarged, holding, scroll
from .keys import read_chord
from .task import HEIGHT, WIDTH

if TYPE_CHECKING:
    from playwright.sync_api import Page

_X = described(float, "Pixels from the left.", Field(ge=0, lt=WIDTH))
_Y = described(float, "Pixels from the top.", Field(ge=0, lt=HEIGHT))
_AT = {"x": _X, "y": _Y}
_BUTTON = {"button": described(Button, "Default: left.")}
_HOLD = {"hold": described(str, "Keys to hold meanwhile, such as shift or ctrl+shift.")}
_KEY = {"key": described(str, "A key or a chord, such as Enter, Tab, PageDown or ctrl+a.")}
_DISTANCE = Annotated[float, Field(ge=-20_000, le=20_000)]
_SCREENSHOT = {"screenshot": described(bool, "False leaves the screenshot out of the reply.")}
_LONGEST_WAIT = 2.0
_KEYS_AT_ONCE = 16


class _Unpaged(ToolSpec[Scope]):
    def all_params(self) -> dict[str, Any]:
        return dict(self.params)


class _Action(_Unpaged):
    def describe(self) -> Tool:
        return ActingTool(**vars(super().describe()))


class ScreenTools(ToolSet):
    """The actions of one case, within its budget."""

    def __init__(self, display: Display, drawn: DrawnTask, max_actions: int) -> None:
        super().__init__(_SPECS)
        self.display = display
        self.scenario, self.pair, self.given = drawn.scenario, drawn.pair, drawn.plan.given
        """For the scripted agents, which get the request's facts and not the gold."""
        self._records, self._max_actions = drawn.records, max_actions

    def act(self, scope: Scope, steps: Sequence[Step] = (), *, screenshot: bool = True) -> Found:
        if steps and self._records.action >= self._max_actions:
            raise ToolError(f"You have used all {self._max_actions} actions. Give your answer.")
        self._records.action += bool(steps)
        return self.reply(scope, self.display.act(steps, screenshot=screenshot), is_action=bool(steps))

    def reply(self, scope: Scope, png: bytes | None, *, is_action: bool = False) -> Found:
        used = self._records.action
        row = {"action": used} if is_action else {}
        # The budget bounds the screenshots, so they are not held to the limit on a case's images.
        extra = {IMAGES: [scope.attachments.add(Image(png))]} if png else {}
        return Found([row | {"actions_left": self._max_actions - used}], extra=extra)


def _tools(scope: Scope) -> ScreenTools:
    assert isinstance(scope.toolset, ScreenTools)
    return scope.toolset


def _action(
    name: str, about: str, run: Callable[[Page, Args], object], required: Mapping[str, Any], **optional: Any
) -> ToolSpec[Scope]:
    def execute(scope: Scope, given: Args) -> Found:
        args: Args = given | {name: read_chord(given[name]) for name in ("key", "hold") if given.get(name)}

        def step(part: Args, page: Page) -> None:
            with holding(page, part.get("hold") or ()):
                run(page, part)

        if any(y >= HEIGHT for _, y in args.get("via", ())):
            raise ToolError(f"Each y in via must be less than {HEIGHT}.")
        if args.get("key") == "":
            raise ToolError("Give a key, such as Enter.")
        steps = [functools.partial(step, part) for part in _in_parts(args)]
        return _tools(scope).act(scope, steps, screenshot=args.get("screenshot", True))

    return _Action(name, about, execute, {**required, **optional, **_SCREENSHOT}, tuple(required))


def _in_parts(args: Args) -> list[Args]:
    """Split a long text or many repeats, since each key can make the page draw again."""
    if text := args.get("text", "").replace("\r\n", "\n"):
        return [args | {"text": text[at : at + _KEYS_AT_ONCE]} for at in range(0, len(text), _KEYS_AT_ONCE)]
    repeat = args.get("repeat", 1)
    return [args | {"repeat": min(_KEYS_AT_ONCE, repeat - at)} for at in range(0, repeat, _KEYS_AT_ONCE)]


def _click(page: Page, args: Args) -> None:
    page.mouse.click(args["x"], args["y"], button=args.get("button", "left"), click_count=args.get("count", 1))


def _press(page: Page, args: Args) -> None:
    *held, key = args["key"]
    with holding(page, held):
        for _ in range(args.get("repeat", 1)):
            page.keyboard.press(key)


def _mouse_down(page: Page, args: Args) -> None:
    page.mouse.move(args["x"], args["y"])
    page.mouse.down(button=args.get("button", "left"))


def _mouse_up(page: Page, args: Args) -> None:
    page.mouse.move(args["x"], args["y"])
    page.mouse.up(button=args.get("button", "left"))


def _key_down(page: Page, args: Args) -> None:
    for key in args["key"]:
        page.keyboard.down(key)


def _key_up(page: Page, args: Args) -> None:
    for key in reversed(args["key"]):
        page.keyboard.up(key)


def _zoom(scope: Scope, args: Args) -> Found:
    left, top, right, bottom = (round(args[name]) for name in ("left", "top", "right", "bottom"))
    if right - left < 8 or bottom - top < 8:
        raise ToolError("The region must be at least 8 pixels wide and high, with left < right and top < bottom.")
    tools = _tools(scope)
    return tools.reply(scope, enlarged(tools.display.act((), screenshot=True) or b"", (left, top, right, bottom)))


_EDGES = {
    "left": _X,
    "top": _Y,
    "right": Annotated[float, Field(ge=0, le=WIDTH)],
    "bottom": Annotated[float, Field(ge=0, le=HEIGHT)],
}
_SPECS = (
    _Unpaged("screenshot", "Shows the screen.", lambda scope, args: _tools(scope).act(scope)),
    _Unpaged("zoom", "Shows a region enlarged. Clicks still use the screen's pixels.", _zoom, _EDGES, tuple(_EDGES)),
    _action(
        "click",
        "Clicks at a point.",
        _click,
        _AT,
        **_BUTTON,
        count=described(int, "2 is a double click, and 3 selects a field's text.", Field(ge=1, le=3)),
        **_HOLD,
    ),
    _action(
        "type_text",
        "Types into what has the focus. A line break is Enter.",
        lambda page, args: page.keyboard.type(args["text"]),
        {"text": Annotated[str, Field(max_length=2000)]},
    ),
    _action("press_key", "Presses a key or a chord.", _press, _KEY, repeat=Annotated[int, Field(ge=1, le=100)]),
    _action(
        "scroll",
        "Scrolls what is under a point, by pixels.",
        lambda page, args: scroll(page, (args["x"], args["y"]), args.get("dx", 0), args.get("dy", 0)),
        _AT,
        dy=described(_DISTANCE, "Pixels down. A negative number goes up."),
        dx=described(_DISTANCE, "Pixels to the right."),
        **_HOLD,
    ),
    _action(
        "drag",
        "Drags with the left button from a point to another.",
        lambda page, a: drag(page, [(a["x"], a["y"]), *map(tuple, a.get("via", ())), (a["to_x"], a["to_y"])]),
        {**_AT, "to_x": _X, "to_y": _Y},
        via=described(
            list[Annotated[list[Annotated[float, Field(ge=0, lt=WIDTH)]], Field(min_length=2, max_length=2)]],
            "Points [x, y] to pass on the way.",
            Field(max_length=100),
        ),
        **_HOLD,
    ),
    _action("move", "Moves the pointer.", lambda page, args: page.mouse.move(args["x"], args["y"]), _AT, **_HOLD),
    _action("mouse_down", "Presses a mouse button at a point, and keeps it down.", _mouse_down, _AT, **_BUTTON),
    _action("mouse_up", "Moves to a point, and lets go of a mouse button.", _mouse_up, _AT, **_BUTTON),
    _action("key_down", "Presses a key, and keeps it down.", _key_down, _KEY),
    _action("key_up", "Lets go of a key.", _key_up, _KEY),
    _action(
        "wait",
        "Waits a moment. It is seldom needed, since each action waits for the software.",
        lambda page, args: page.wait_for_timeout(1000 * min(args.get("seconds", 0.5), _LONGEST_WAIT)),
        {},
        seconds=Annotated[float, Field(ge=0, allow_inf_nan=False)],
    ),
)
