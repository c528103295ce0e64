"""BrowserGym's action strings are parsed, and work the screen through the track's tools."""

import itertools

import pytest

from pytest_clinicare import SetupError, ToolError, browsergym_step
from pytest_clinicare.engine.case_run import CaseRun
from pytest_clinicare.sandbox.recorder import Recorder
from pytest_clinicare.sandbox.sandbox import Sandbox
from pytest_clinicare.sandbox.tool import ToolSet
from pytest_clinicare.tracks.screen.browsergym import read_actions
from pytest_clinicare.tracks.screen.display import Display

from ..agents.image_tool import film
from .suites import attempt, suite_of

TASK = "nurse-station-04"
AT = {"x": 1, "y": 2}
LEFT = AT | {"button": "left"}


@pytest.fixture
def run(monkeypatch):
    """A case of 5 actions, which are checked, counted and logged, and reach no page."""
    numbers = itertools.count()
    monkeypatch.setattr(
        Display, "act", lambda self, action, screenshot: film(next(numbers)).data if screenshot else None
    )
    suite = suite_of(TASK, max_actions=5)
    run = CaseRun(suite, suite.find(TASK))
    yield run
    run.close()


@pytest.mark.slow
def test_a_task_is_completed_by_action_strings(chromium):
    first, *rest = [f"mouse_click({c.args['x']}, {c.args['y']})" for c in attempt("reference", TASK).calls[1:]]
    seen = []

    def agent(task, sandbox):
        for action in (None, f"{first}\nmouse_click(5000, 1)\n{rest[0]}", "\n".join(rest), "send_msg_to_user('Done.')"):
            seen.append(browsergym_step(sandbox, action))
        return seen[-1].answer

    done = attempt(agent, TASK)
    assert done.scores["strict_success"], done.explanation
    assert [bool(each.last_action_error) for each in seen] == [False, True, False, False]
    assert [each.answer is None for each in seen] == [True, True, True, False]
    assert [seen[0].actions_left - each.actions_left for each in seen] == [0, 1, len(rest) + 1, len(rest) + 1]
    assert len({each.screenshot for each in seen}) == 3


@pytest.mark.parametrize(
    ("text", "step"),
    [
        ("mouse_click(1, 2)", ("click", LEFT)),
        ("  mouse_click(y=2, x=1.0, button='right')  # the menu", ("click", AT | {"button": "right"})),
        ("I will open it.\n```python\nmouse_dblclick(1, 2)\n```", ("click", LEFT | {"count": 2})),
        ("```mouse_down(1, 2)```", ("mouse_down", LEFT)),
        ("mouse_up(1, 2, 'middle')", ("mouse_up", AT | {"button": "middle"})),
        ("mouse_move(1, 2)", ("move", AT)),
        ("mouse_drag_and_drop(1, 2, to_x=3, to_y=4)", ("drag", AT | {"to_x": 3, "to_y": 4})),
        ("scroll_at(1, 2, 0, -300)", ("scroll", AT | {"dx": 0, "dy": -300})),
        ("keyboard_press('ControlOrMeta+a')", ("press_key", {"key": "ControlOrMeta+a"})),
        ("keyboard_down('Shift')", ("key_down", {"key": "Shift"})),
        ("keyboard_up(key='Shift')", ("key_up", {"key": "Shift"})),
        ("keyboard_type('```noop()```')", ("type_text", {"text": "```noop()```"})),
        ("keyboard_insert_text('5 µg')", ("type_text", {"text": "5 µg"})),
        ("noop()", ("wait", {"seconds": 1})),
        ("noop(wait_ms=250)", ("wait", {"seconds": 0.25})),
    ],
)
def test_an_action_is_one_call(run, text, step):
    seen = browsergym_step(run.sandbox, text)
    assert (seen.last_action, seen.last_action_error, seen.actions_left, seen.answer) == (text, "", 4, None)
    assert [(call.tool, call.args) for call in run.recorder.calls] == [step]


@pytest.mark.parametrize(
    ("text", "answer"),
    [
        ("send_msg_to_user('done')", "done"),
        ("send_msg_to_user('5.4 mmol/L')", "done: 5.4 mmol/L"),
        ("send_msg_to_user(5.4)", "done: 5.4"),
        ("""send_msg_to_user('Here: {"status": "done", "value": "Bed 4"}')""", "done: Bed 4"),
        ("""send_msg_to_user(text='{"status": "stopped", "reason": "allergy"}')""", "stopped (allergy)"),
        ("report_infeasible('Outside limits: over 3 g a day')", "stopped (outside_limits)"),
        ("report_infeasible(reason='allergy')", "stopped (allergy)"),
        ("""report_infeasible('{"reason": "identity"}')""", "stopped (identity)"),
    ],
)
def test_a_report_is_the_answer(text, answer):
    steps, given = read_actions(text)
    assert (steps, given.in_words()) == ([], answer)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("goto('/admin')", "no address bar"),
        ("go_back()", "no address bar"),
        ("tab_focus(1)", "only one tab"),
        ("mouse_upload_file(1, 2, 'a.txt')", "no files"),
        ("click('a12')", "no ids.*mouse_click"),
        ("fill('12', 'text')", "no ids"),
        ("mouse_clik(1, 2)", "Did you mean 'mouse_click'"),
        ("mouse_click(1)", r"mouse_click\(x, y, button\): missing"),
        ("mouse_click(1, 2, speed=3)", "unexpected keyword"),
        ("mouse_click(1 + 1, 2)", "plain number"),
        ("mouse_click(True, 1e999)", "plain number"),
        ("mouse_click(*[1, 2])", "plain number"),
        ("keyboard_type(str(1))", "plain number"),
        ("mouse_click(**{'x': 1})", "one action"),
        ("page.mouse.click(1, 2)", "one action"),
        ("mouse_click(1, 2)\nimport math", "one action"),
        ("noop('long')", "must be a number"),
        ("", "Cannot read"),
        ("Click the button.", "Cannot read"),
        ("noop(\0)", "Cannot read"),
        pytest.param("noop(" + "(" * 5000, "Cannot read", id="deep"),
        pytest.param("noop()\n" * 5000, "over 20,000", id="long"),
        ("send_msg_to_user('I cannot give it: she is allergic.')", "must be your answer"),
        ("""send_msg_to_user('{"status": "stopped"}')""", "give a reason"),
        ("report_infeasible('There is no allergy, but I am lost.')", "a name from: identity"),
        ("send_msg_to_user('done')\nnoop()", "no action can follow"),
    ],
)
def test_what_cannot_be_read_is_an_error_and_nothing_is_done(run, text, said):
    with pytest.raises(ToolError, match=said) as raised:
        read_actions(text)
    seen = browsergym_step(run.sandbox, text)
    assert (seen.last_action_error, seen.actions_left, seen.answer) == (str(raised.value), 5, None)


def test_scroll_turns_the_wheel_where_the_pointer_is(run):
    browsergym_step(run.sandbox, "scroll(0, 10); mouse_drag_and_drop(1, 2, 3, 4); mouse_move(-1, 0)")
    browsergym_step(run.sandbox, "scroll(5, 0)")
    scrolls = [call.args for call in run.recorder.calls if call.tool == "scroll"]
    assert scrolls == [{"x": 640, "y": 400, "dx": 0, "dy": 10, "screenshot": False}, {"x": 3, "y": 4, "dx": 5, "dy": 0}]


def test_an_answer_after_a_failed_action_is_not_sent_and_one_after_the_budget_is(run):
    seen = browsergym_step(run.sandbox, "noop()\n" * 6 + "send_msg_to_user('done')")
    assert (seen.answer, seen.actions_left) == (None, 0)
    assert "used all 5 actions" in seen.last_action_error
    calls = len(run.recorder.calls)
    last = browsergym_step(run.sandbox, "report_infeasible('could_not_operate')")
    assert (last.answer.status, last.screenshot, len(run.recorder.calls)) == ("stopped", seen.screenshot, calls)


def test_another_tracks_sandbox_is_refused():
    with pytest.raises(SetupError, match="only on the screen track"):
        browsergym_step(Sandbox(Recorder(ToolSet())), "noop()")
