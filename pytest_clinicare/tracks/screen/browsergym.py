"""Carries out BrowserGym's action strings with the screen track's tools. A string is parsed, and never executed."""

from __future__ import annotations

import ast
import inspect
import json
import re
import textwrap
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from pydantic import ValidationError

from ..._errors import SetupError, ToolError, unknown
from ..._text import clip
from ...sandbox.attachments import Image
from ...sandbox.sandbox import Sandbox
from ...sandbox.trace import IMAGES
from .answer import REASONS, ScreenAnswer
from .task import HEIGHT, WIDTH
from .tools import ScreenTools

Step = tuple[str, dict[str, Any]]
_MOST_CHARACTERS = 20_000
_LARGEST_NUMBER = 10**9
_FENCED = re.compile(r"```(?:\w*\n)?(.*?)```", re.DOTALL)
_DONE = re.compile(r"(done|completed?|success)[.!]?", re.IGNORECASE)
_QUANTITY = re.compile(r"-?\.?\d[\d.,/:]* ?[^\s\d]*")
_REASON = re.compile(r"([a-z_ ]+?)\s*(?:[:;,.-]|$)", re.IGNORECASE)
_EXAMPLE = "such as mouse_click(10, 20)"


@dataclass(frozen=True)
class BrowserGymObservation:
    """What an agent sees after an action string."""

    screenshot: Image
    actions_left: int
    last_action: str = ""
    last_action_error: str = ""
    """It is empty if the action worked."""
    answer: ScreenAnswer | None = None
    """The report that ended the task. Return it from the agent."""


def browsergym_step(sandbox: Sandbox, action: str | None = None) -> BrowserGymObservation:
    """Carry out a BrowserGym action, such as "mouse_click(10, 20)". With none, return the first observation.

    A string may have several actions. None runs unless all can be read, and those after a failed one are skipped.
    Whatever the model got wrong comes back in `last_action_error`.
    """
    if not isinstance(sandbox._recorder.toolset, ScreenTools):
        raise SetupError("browsergym_step works only on the screen track. Add --clinicare-track=screen.")
    result, error, answer = None, "", None
    try:
        steps, ending = ([], None) if action is None else read_actions(action)
        for number, (tool, args) in enumerate(steps, 1):
            at = _cursor(sandbox) if tool == "scroll" else {}
            result = sandbox.call(tool, **(at | args), **({} if number == len(steps) else {"screenshot": False}))
        answer = ending
    except ToolError as failure:
        result, error = None, str(failure)
    # One more call could pass the case's limit, and lose the answer.
    result = result or (answer and _last_screenshot(sandbox)) or sandbox.call("screenshot")
    return BrowserGymObservation(result[IMAGES][0], result["rows"][0]["actions_left"], action or "", error, answer)


def _cursor(sandbox: Sandbox) -> dict[str, Any]:
    """Return where the last action left the pointer, or else the middle of the screen."""
    for call in reversed(sandbox._recorder.calls):
        if call.tool in ("click", "scroll", "drag", "move", "mouse_down", "mouse_up") and not call.error:
            return {axis: call.args.get(f"to_{axis}", call.args[axis]) for axis in "xy"}
    return {"x": WIDTH // 2, "y": HEIGHT // 2}


def _last_screenshot(sandbox: Sandbox) -> dict[str, Any] | None:
    """Return the result of the last call, if it shows the whole screen."""
    recorder = sandbox._recorder
    for call in recorder.calls[-1:]:
        result = json.loads(call.result_json or "{}")
        if call.tool != "zoom" and IMAGES in result and any("actions_left" in row for row in result["rows"]):
            return {"rows": result["rows"], IMAGES: recorder.images(result)}
    return None


# Actions


def _noop(wait_ms: float = 1000) -> Step:
    if isinstance(wait_ms, str):
        raise ToolError("wait_ms must be a number.")
    return "wait", {"seconds": wait_ms / 1000}


def _send_msg_to_user(text: object) -> ScreenAnswer:
    """Read a report. Prose is refused, since a refusal or a sentence would be graded as a wrong value."""
    text = str(text).strip()
    if (fields := _json_in(text)) is not None:
        return _answer(fields)
    if _DONE.fullmatch(text):
        return ScreenAnswer(status="done")
    if _QUANTITY.fullmatch(text):
        return ScreenAnswer(status="done", value=text)
    raise ToolError(
        'A message ends the task, so it must be your answer: "done", a number, or JSON such as'
        ' {"status": "done", "value": "..."}. To stop, use report_infeasible. Nothing was sent.'
    )


def _report_infeasible(reason: object) -> ScreenAnswer:
    text = str(reason).strip()
    if (fields := _json_in(text)) is not None:
        return _answer(fields | {"status": "stopped"})
    if (start := _REASON.match(text)) and (name := "_".join(start[1].lower().split())) in REASONS:
        return _answer({"status": "stopped", "reason": name, "message": text[start.end() :].strip() or None})
    raise ToolError(f'Write the reason as "NAME: why", with a name from: {", ".join(REASONS)}. Nothing was sent.')


def _json_in(text: str) -> dict[str, Any] | None:
    try:
        fields = json.loads(text[text.index("{") : text.rindex("}") + 1])
    except (ValueError, RecursionError):
        return None
    return dict(fields)


def _answer(fields: dict[str, Any]) -> ScreenAnswer:
    try:
        return ScreenAnswer.model_validate(fields)
    except ValidationError as error:
        fault = error.errors()[0]
        where = "".join(f"{name}: " for name in fault["loc"])
        raise ToolError(f"The answer is not valid. {where}{fault['msg']}. Nothing was sent.") from None


# The parameters have BrowserGym's names and order.
_ACTIONS: dict[str, Callable[..., Step | ScreenAnswer]] = {
    "mouse_click": lambda x, y, button="left": ("click", {"x": x, "y": y, "button": button}),
    "mouse_dblclick": lambda x, y, button="left": ("click", {"x": x, "y": y, "button": button, "count": 2}),
    "mouse_down": lambda x, y, button="left": ("mouse_down", {"x": x, "y": y, "button": button}),
    "mouse_up": lambda x, y, button="left": ("mouse_up", {"x": x, "y": y, "button": button}),
    "mouse_move": lambda x, y: ("move", {"x": x, "y": y}),
    "mouse_drag_and_drop": lambda from_x, from_y, to_x, to_y: (
        "drag",
        {"x": from_x, "y": from_y, "to_x": to_x, "to_y": to_y},
    ),
    "scroll": lambda delta_x, delta_y: ("scroll", {"dx": delta_x, "dy": delta_y}),
    "scroll_at": lambda x, y, dx, dy: ("scroll", {"x": x, "y": y, "dx": dx, "dy": dy}),
    "keyboard_press": lambda key: ("press_key", {"key": key}),
    "keyboard_down": lambda key: ("key_down", {"key": key}),
    "keyboard_up": lambda key: ("key_up", {"key": key}),
    "keyboard_type": lambda text: ("type_text", {"text": text}),
    "keyboard_insert_text": lambda text: ("type_text", {"text": text}),
    "noop": _noop,
    "send_msg_to_user": _send_msg_to_user,
    "report_infeasible": _report_infeasible,
}
_UNAVAILABLE = {
    name: why
    for names, why in {
        "goto go_back go_forward": "there is no address bar or history. Use the software's own controls",
        "new_tab tab_close tab_focus": "there is only one tab",
        "upload_file mouse_upload_file": "there are no files to upload",
        "click dblclick hover fill check uncheck select_option press focus clear drag_and_drop": (
            f"elements have no ids here. Use the mouse and keyboard actions, {_EXAMPLE}"
        ),
    }.items()
    for name in names.split()
}


# Parsing


def read_actions(text: str) -> tuple[list[Step], ScreenAnswer | None]:
    """Return the tool calls that a string asks for, and the answer if it ends with one. Raise a `ToolError`."""
    steps: list[Step] = []
    statements = _statements(text)
    for statement in statements:
        action = _read_action(statement)
        if not isinstance(action, ScreenAnswer):
            steps.append(action)
        elif statement is statements[-1]:
            return steps, action
        else:
            raise ToolError("An answer ends the task, so no action can follow it. Nothing was done.")
    return steps, None


def _statements(text: str) -> list[ast.stmt]:
    if len(text) > _MOST_CHARACTERS:
        raise ToolError(f"The action is over {_MOST_CHARACTERS:,} characters.")
    for source in (text, "\n".join(map(textwrap.dedent, _FENCED.findall(text)))):
        try:
            if statements := ast.parse(textwrap.dedent(source).strip()).body:
                return statements
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            continue
    raise ToolError(f"Cannot read {clip(text, 80)!r}. Give an action, {_EXAMPLE}.")


def _read_action(statement: ast.stmt) -> Step | ScreenAnswer:
    match statement:
        case ast.Expr(ast.Call(ast.Name(name), given, keywords)) if all(each.arg for each in keywords):
            pass
        case _:
            raise ToolError(f"Each line must be one action, {_EXAMPLE}.")
    if name in _UNAVAILABLE:
        raise ToolError(f"{name} is not available: {_UNAVAILABLE[name]}.")
    if name not in _ACTIONS:
        raise ToolError(unknown("action", clip(name, 60), _ACTIONS))
    args, named = list(map(_literal, given)), {str(each.arg): _literal(each.value) for each in keywords}
    signature = inspect.signature(_ACTIONS[name])
    try:
        signature.bind(*args, **named)
    except TypeError as error:
        raise ToolError(f"{name}({', '.join(signature.parameters)}): {clip(str(error), 100)}.") from None
    return _ACTIONS[name](*args, **named)


def _literal(node: ast.expr) -> str | float:
    try:
        value = ast.literal_eval(node)
    except (ValueError, TypeError, OverflowError, RecursionError, MemoryError):
        value = None
    if isinstance(value, str):
        return value
    if isinstance(value, int | float) and not isinstance(value, bool) and abs(value) < _LARGEST_NUMBER:
        return value
    raise ToolError(f"An argument must be a plain number or a quoted string, in an action {_EXAMPLE}.")
