"""Each action of the vendors' computer tools is translated into calls that the screen's tools take."""

from typing import get_args

import pytest
from anthropic.types.beta import BetaComputerMemberName
from openai.types.responses.response_computer_tool_call import Action

from pytest_clinicare import ToolError
from pytest_clinicare.agents import anthropic_computer, openai_computer
from pytest_clinicare.tracks.screen.tools import _SPECS

CURSOR = (7, 8)
AT, HERE = {"x": 1, "y": 2}, {"x": 7, "y": 8}
ANTHROPIC = [
    ("screenshot", {}, [("screenshot", {})]),
    ("cursor_position", {}, []),
    ("zoom", {"region": [1, 2, 30, 40]}, [("zoom", {"left": 1, "top": 2, "right": 30, "bottom": 40})]),
    ("left_click", {"coordinate": [1, 2], "text": "ctrl+shift"}, [("click", AT | {"hold": "ctrl+shift"})]),
    ("left_click", {"coordinate": None, "key": "alt"}, [("click", HERE | {"hold": "alt"})]),
    ("right_click", {}, [("click", HERE | {"button": "right"})]),
    ("middle_click", {}, [("click", HERE | {"button": "middle"})]),
    ("double_click", {"coordinate": [1, 2]}, [("click", AT | {"count": 2})]),
    ("triple_click", {"coordinate": [1, 2]}, [("click", AT | {"count": 3})]),
    ("left_click_drag", {"start_coordinate": [1, 2], "coordinate": [3, 4]}, [("drag", AT | {"to_x": 3, "to_y": 4})]),
    ("left_click_drag", {"coordinate": [3, 4], "text": "shift"}, [("drag", HERE | {"to_x": 3, "to_y": 4, "hold": "shift"})]),
    ("left_mouse_down", {}, [("mouse_down", HERE)]),
    ("left_mouse_up", {}, [("mouse_up", HERE)]),
    ("mouse_move", {"coordinate": [1, 2]}, [("move", AT)]),
    ("scroll", {"scroll_direction": "down", "scroll_amount": 3, "coordinate": [1, 2]}, [("scroll", AT | {"dy": 300})]),
    ("scroll", {"scroll_direction": "up", "scroll_amount": 1, "text": "ctrl"}, [("scroll", HERE | {"dy": -100, "hold": "ctrl"})]),
    ("scroll", {"scroll_direction": "left", "scroll_amount": 2}, [("scroll", HERE | {"dx": -200})]),
    ("scroll", {"scroll_direction": "right", "scroll_amount": 2}, [("scroll", HERE | {"dx": 200})]),
    ("type", {"text": 80}, [("type_text", {"text": "80"})]),
    ("key", {"text": "Page_Down", "repeat": 2}, [("press_key", {"key": "Page_Down", "repeat": 2})]),
    ("hold_key", {"text": "a", "duration": 2}, [("key_down", {"key": "a"}), ("wait", {"seconds": 2}), ("key_up", {"key": "a"})]),
    ("wait", {"duration": 1}, [("wait", {"seconds": 1})]),
]  # fmt: skip
OPENAI = [
    ({"type": "screenshot"}, ("screenshot", {})),
    ({"type": "click", "button": "wheel", **AT}, ("click", AT | {"button": "middle"})),
    ({"type": "click", "button": "right", "keys": ["CTRL", "ALT"], **AT}, ("click", AT | {"button": "right", "hold": "CTRL+ALT"})),
    ({"type": "double_click", "keys": None, **AT}, ("click", AT | {"count": 2})),
    ({"type": "move", "keys": [], **AT}, ("move", AT)),
    ({"type": "drag", "path": [AT, HERE]}, ("drag", AT | {"to_x": 7, "to_y": 8})),
    ({"type": "drag", "path": [AT, HERE, AT], "keys": ["SHIFT"]}, ("drag", AT | {"to_x": 1, "to_y": 2, "via": [[7, 8]], "hold": "SHIFT"})),
    ({"type": "scroll", "scroll_x": 0, "scroll_y": -50, "x": 0, "y": 0}, ("scroll", {"x": 0, "y": 0, "dx": 0, "dy": -50})),
    ({"type": "keypress", "keys": ["CTRL", "A"]}, ("press_key", {"key": "CTRL+A"})),
    ({"type": "type", "text": "5 mg"}, ("type_text", {"text": "5 mg"})),
    ({"type": "wait"}, ("wait", {})),
]  # fmt: skip


def assert_tools_take(steps):
    specs = {spec.name: spec for spec in _SPECS}
    assert [specs[tool].parse(args) for tool, args in steps] == [args for _, args in steps]


@pytest.mark.parametrize(("action", "fields", "steps"), ANTHROPIC)
def test_anthropics_actions(action, fields, steps):
    assert anthropic_computer.translate(action, fields, CURSOR) == steps
    assert_tools_take(steps)


@pytest.mark.parametrize(("action", "step"), OPENAI)
def test_openais_actions(action, step):
    assert openai_computer.translate(action) == step
    assert_tools_take([step])


def test_the_tables_cover_every_action_of_the_sdks():
    assert {row[0] for row in ANTHROPIC} == set(get_args(BetaComputerMemberName))
    kinds = {get_args(each.model_fields["type"].annotation)[0] for each in get_args(get_args(Action)[0])}
    assert {action["type"] for action, _ in OPENAI} == kinds


@pytest.mark.parametrize(
    ("action", "fields", "said"),
    [
        ("left_click", {"coordinate": [1]}, "coordinate.1 is not valid"),
        ("mouse_move", {}, "needs coordinate"),
        ("scroll", {"scroll_direction": "in", "scroll_amount": 1}, "scroll_direction is not valid"),
        ("hold_key", {"text": "shift", "duration": -1}, "duration is not valid"),
        (["key"], {}, "Unknown action"),
        (None, {"type": "click", "button": "back", **AT}, "no back button"),
        (None, {"type": "click", "x": 1}, "needs y"),
        (None, {"type": "drag", "path": [AT]}, "path is not valid"),
        (None, {"type": "keypress", "keys": []}, "needs keys"),
        (None, {"type": "goto"}, "Unknown action 'goto'"),
    ],
)
def test_a_bad_action_names_its_fault(action, fields, said):
    with pytest.raises(ToolError, match=said):
        anthropic_computer.translate(action, fields, CURSOR) if action else openai_computer.translate(fields)
