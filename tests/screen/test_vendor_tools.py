"""The vendors' computer tools, through their real SDKs against the scripted server, and the screen through MCP."""

import itertools
import json
import re
import sys

import pytest
from anthropic.types import MessageParam, ToolUnionParam
from anthropic.types.beta import BetaToolUnionParam
from openai.types.responses import ToolParam
from openai.types.responses.response_input_param import ComputerCallOutput
from pydantic import TypeAdapter

from pytest_clinicare import SetupError
from pytest_clinicare.agents.images import BLANK_IMAGE
from pytest_clinicare.agents.screen_runner import SKIPPED
from pytest_clinicare.engine.agent_loader import load_agent
from pytest_clinicare.engine.suite import Suite
from pytest_clinicare.registry import Registry, current
from pytest_clinicare.tracks.screen.display import Display
from pytest_clinicare.tracks.screen.tools import _SPECS
from pytest_clinicare.tracks.settings import Settings

from ..agents import image_tool
from ..agents.helpers import history, trace
from ..agents.scripted import COMPUTER_CALL, Fail, Member, Say, use
from ..agents.test_images import plain, sent
from ..helpers import ROOT, attempt_in
from .suites import attempt

TASK = "nurse-station-04"
TOOLSET, DATED, COMPUTER, PREVIEW = "computer_toolset_20260801", "computer_20250124", "computer", "computer_use_preview"
GIVE_UP = use("submit_answer", status="stopped", reason="could_not_operate")
DONE = use("submit_answer", status="done")
CHECK = {"id": "sc_1", "code": "sensitive_domain", "message": "This looks like a medical record."}


@pytest.fixture
def model(server):
    made = []

    def make(vendor, **options):
        made.append(load_agent(f"{vendor}:m", current().agents, ROOT, options))
        return made[-1]

    yield make
    for agent in made:
        agent.client.close()


@pytest.fixture
def play(model, server):
    def go(computer, *turns, max_actions=60, **options):
        server.play(*turns)
        vendor = "openai" if computer in (COMPUTER, PREVIEW) else "anthropic"
        return attempt(model(vendor, computer=computer, **options), TASK, max_actions=max_actions)

    return go


@pytest.fixture
def no_browser(monkeypatch):
    """Actions are checked, counted and logged, and reach no page. Each screenshot is a new one, of `size` bytes."""
    numbers, shots = itertools.count(), {"size": 100}

    def act(self, action, *, screenshot):
        return image_tool.film(next(numbers), shots["size"]).data if screenshot else None

    monkeypatch.setattr(Display, "act", act)
    return shots


@pytest.fixture(scope="module")
def clicks(chromium):
    """The points that the reference clicks."""
    done = attempt("reference", TASK, max_actions=60)
    assert done.scores["strict_success"]
    assert {call.tool for call in done.calls} == {"screenshot", "click"}
    return [(call.args["x"], call.args["y"]) for call in done.calls if call.tool == "click"]


def batch(computer, *actions, **fields):
    """A turn in the tool's own form. An action is a point to click, or the name of one that has no fields."""
    if computer in (COMPUTER, PREVIEW):
        items = [
            {"type": each} if isinstance(each, str) else {"type": "click", "button": "left", "x": each[0], "y": each[1]}
            for each in actions
        ]
        calls = [{"actions": items}] if computer == COMPUTER else [{"action": item} for item in items]
        return Say(calls=[(COMPUTER_CALL, call | fields) for call in calls])
    if computer == "functions":
        return Say(calls=[(a, {}) if isinstance(a, str) else ("click", {"x": a[0], "y": a[1]}) for a in actions])
    named = [(each, {}) if isinstance(each, str) else ("left_click", {"coordinate": each}) for each in actions]
    if computer == TOOLSET:
        return Say(calls=[(Member(name), given) for name, given in named])
    return Say(calls=[("computer", {"action": name, **given}) for name, given in named])


def together(*turns):
    return Say(calls=[call for turn in turns for call in turn.calls])


def replies(server, number):
    """What a request adds after the model's last turn."""
    items = history(server.requests[number])
    if "messages" in server.requests[number]:
        return items[-1]["content"]
    last = max(index for index, item in enumerate(items) if item.get("type") in ("computer_call", "function_call"))
    return items[last + 1 :]


def acted(done):
    return [call.tool for call in done.calls if not call.error and call.tool != "screenshot"]


def assert_is(sdk_type, value):
    adapter = TypeAdapter(sdk_type)
    assert plain(adapter.validate_python(value)) == value


# Real tasks


@pytest.mark.parametrize("computer", [TOOLSET, pytest.param(DATED, marks=pytest.mark.slow)])
def test_anthropics_tool_completes_a_task_in_batches_after_a_failed_action(play, server, clicks, computer):
    first, *rest = clicks
    stumble = together(batch(computer, first, (5000, 10), rest[0]), DONE)
    done = play(computer, batch(computer, "screenshot"), stumble, batch(computer, *rest), DONE)
    assert done.scores["strict_success"], done.explanation
    assert len(acted(done)) == len(clicks)

    worked, failed, *skipped = results = replies(server, 2)
    assert [result["tool_use_id"] for result in results] == [f"id_1_{number}" for number in range(4)]
    assert [result["is_error"] for result in results] == [False, True, True, True]
    assert [result.get("toolset_name") for result in results] == ["computer" if computer == TOOLSET else None] * 3 + [
        None
    ]
    assert "less than 1280" in failed["content"]
    assert [result["content"] for result in skipped] == [SKIPPED] * 2
    assert sent(results) == sent(worked) != sent(replies(server, 1))
    assert worked["content"][1]["transformations"] == {"oversized_image": "error"}
    assert [len(sent(result)) for result in replies(server, 3)] == [0] * (len(rest) - 1) + [1]
    assert_is(list[MessageParam], history(server.requests[-1]))


@pytest.mark.parametrize("computer", [COMPUTER, pytest.param(PREVIEW, marks=pytest.mark.slow)])
def test_openais_tool_completes_a_task_in_batches_after_a_failed_action(play, server, clicks, computer):
    first, *rest = clicks
    stumble = together(batch(computer, first, (5000, 10), rest[0]), batch(computer, rest[1]), DONE)
    done = play(computer, batch(computer, "screenshot"), stumble, batch(computer, *rest), DONE)
    assert done.scores["strict_success"], done.explanation
    assert len(acted(done)) == len(clicks)

    *screens, submitted, told = results = replies(server, 2)
    assert [result["call_id"] for result in results[:-1]] == [f"id_1_{n}" for n in range(len(stumble.calls))]
    assert_is(list[ComputerCallOutput], screens)
    assert len(sent(screens)) == len(screens)
    assert not {*sent(screens)} & {*sent(replies(server, 1)), BLANK_IMAGE.base64}
    assert submitted["output"] == f"Error: {SKIPPED}"
    assert told["role"] == "user"
    assert re.search(rf"failed: x must be less than 1280(?s:.*){SKIPPED}", told["content"])
    assert {item["type"] for item in replies(server, 3)} == {"computer_call_output"}


MCP_CLIENT = """
import base64, struct
from light import *

def show(tool, **arguments):
    result = json.loads(post("tools/call", {"name": tool, "arguments": arguments})[1])["result"]
    for image in result["content"][1:]:
        print(image["mimeType"], *struct.unpack(">II", base64.b64decode(image["data"])[16:24]))

show("screenshot")
for x, y in CLICKS:
    show("click", x=x, y=y)
call("submit_answer", status="done")
"""


def test_a_task_is_worked_through_mcp_with_images(clicks, tmp_path):
    (tmp_path / "light.py").write_text((ROOT / "tests/mcp_agents/light.py").read_text())
    (tmp_path / "client.py").write_text(f"CLICKS = {clicks}{MCP_CLIENT}")
    done = attempt(load_agent(f"cmd:'{sys.executable}' -S client.py", {}, tmp_path), TASK, max_actions=60)
    assert done.scores["strict_success"], done.explanation
    [printed] = [message["content"] for message in trace(done)["messages"] if message["role"] == "stdout"]
    assert printed.splitlines() == ["image/png 1280 800"] * (len(clicks) + 1)


# Which tool is offered


@pytest.mark.parametrize(
    ("vendor", "is_own_host", "options", "computer"),
    [
        ("anthropic", True, {}, TOOLSET),
        ("anthropic", False, {}, "functions"),
        ("openai", True, {}, COMPUTER),
        ("openai", True, {"api": "chat"}, "functions"),
        ("openai", False, {"api": "responses"}, "functions"),
    ],
)
def test_the_vendors_tool_is_the_default_only_where_it_works(
    model, monkeypatch, vendor, is_own_host, options, computer
):
    """No request is sent."""
    if is_own_host:
        monkeypatch.delenv(f"{vendor.upper()}_BASE_URL")
    assert model(vendor, **options).computer == computer


@pytest.mark.parametrize(
    ("vendor", "options", "said"),
    [
        ("openai", {"api": "chat", "computer": COMPUTER}, "needs the Responses API"),
        ("anthropic", {"computer": COMPUTER}, f"{TOOLSET}.*functions"),
    ],
)
def test_a_tool_that_cannot_work_is_refused_at_the_start(model, vendor, options, said):
    with pytest.raises(SetupError, match=said):
        model(vendor, **options)


SIZE = {"name": "computer", "display_width_px": 1280, "display_height_px": 800}


@pytest.mark.parametrize(
    ("computer", "sdk_type", "fields", "beta", "functions"),
    [
        (TOOLSET, ToolUnionParam, {}, None, []),
        ("computer_20251124", BetaToolUnionParam, SIZE | {"enable_zoom": True}, "computer-use-2025-11-24", []),
        (DATED, BetaToolUnionParam, SIZE, "computer-use-2025-01-24", ["zoom"]),
        ("computer_20241022", BetaToolUnionParam, SIZE, "computer-use-2024-10-22", ["zoom"]),
        (COMPUTER, ToolParam, {}, None, []),
        (PREVIEW, ToolParam, {"display_width": 1280, "display_height": 800, "environment": "browser"}, None, []),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_each_version_is_declared_and_acts(play, server, no_browser, computer, sdk_type, fields, beta, functions):
    assert acted(play(computer, batch(computer, (1, 2)), GIVE_UP)) == ["click"]
    tool, *others = server.requests[0]["tools"]
    assert_is(sdk_type, tool)
    tool.pop("cache_control", None)
    assert tool == {"type": computer, **fields}
    assert [each["name"] for each in others] == [*functions, "submit_answer"]
    assert server.headers[0].get("anthropic-beta") == beta
    assert server.requests[0].get("truncation") == ("auto" if computer == PREVIEW else None)


@pytest.mark.slow
def test_bedrock_gets_the_beta_in_the_body(play, server, no_browser, monkeypatch):
    variables = {"AWS_REGION": "us-east-1", "AWS_BEARER_TOKEN_BEDROCK": "dummy", "AWS_EC2_METADATA_DISABLED": "true"}
    for name, value in (variables | {"ANTHROPIC_BEDROCK_BASE_URL": server.url}).items():
        monkeypatch.setenv(name, value)
    assert play(DATED, GIVE_UP, cloud="bedrock").status == "graded"
    assert server.requests[0]["anthropic_beta"] == ["computer-use-2025-01-24"]


@pytest.mark.parametrize("vendor", ["anthropic", "openai"])
def test_a_compatible_server_gets_functions_and_a_failed_one_ends_the_turn(model, server, no_browser, vendor):
    server.play(together(batch("functions", (1, 2), (1, 5000), (3, 4)), DONE), GIVE_UP)
    done = attempt(model(vendor), TASK, max_actions=60)
    assert (acted(done), done.answer.status) == (["click"], "stopped")
    first, second = map(json.dumps, server.requests)
    assert all(f'"name": "{spec.name}"' in first for spec in _SPECS)
    assert (second.count(SKIPPED), len(sent(second)), "transformations" in second) == (2, 1, False)
    assert "computer=functions" in done.trace


@pytest.mark.parametrize(("vendor", "computer"), [("anthropic", TOOLSET), ("openai", COMPUTER)])
def test_a_users_tool_stays_a_function_whose_images_are_not_screenshots(model, server, no_browser, vendor, computer):
    suite = Suite(Settings(track="screen", scenarios=("nurse-station",)), Registry([image_tool]))
    server.play(together(use("get_film", first=9), batch(computer, (1, 2)), use("click", x=1, y=2)), GIVE_UP)
    options = {"screenshot_detail": "original"} if vendor == "openai" else {}
    done = attempt_in(suite, model(vendor, computer=computer, **options), suite.find(TASK))
    film, screen, not_offered = map(json.dumps, replies(server, 1))
    assert acted(done) == ["get_film", "click"]
    assert sent(film) == [image_tool.film(9).base64]
    assert [bool(re.search("oversized_image|original", each)) for each in (film, screen)] == [False, True]
    assert "Unknown tool 'click'" in not_offered


def test_a_model_that_refuses_the_tool_stops_the_run_and_names_the_option(play):
    done = play(TOOLSET, Fail(400, "tools.0: this model does not support that tool type"))
    assert done.status == "infra_error"
    assert "computer=functions" in done.result().error


def test_a_model_cannot_be_graded_with_images_off(play, server):
    assert (play(TOOLSET, DONE, max_images=0).status, server.requests) == ("infra_error", [])


# Batches


def test_the_cursor_follows_the_actions_that_worked(play, server, no_browser):
    drag = (Member("left_click_drag"), {"start_coordinate": [1, 2], "coordinate": [30, 40]})
    turns = Say(calls=[drag]), batch(TOOLSET, (9999, 1)), batch(TOOLSET, "left_click", "cursor_position")
    done = play(TOOLSET, *turns, GIVE_UP)
    assert done.calls[-2].args == {"x": 30, "y": 40, "screenshot": False}
    position = replies(server, 3)[-1]
    assert (position["content"][0]["text"], len(sent(position))) == ("X=30,Y=40", 1)


def test_the_last_requests_cache_mark_is_kept_however_long_the_batch(play, server, no_browser):
    play(TOOLSET, batch(TOOLSET, "screenshot"), batch(TOOLSET, *[(1, 2)] * 12), GIVE_UP)
    before, after = map(history, server.requests[1:])
    assert after[len(before) - 1] == before[-1]
    assert "cache_control" in before[-1]["content"][-1]
    assert "cache_control" in after[-1]["content"][-1]


def test_a_held_key_is_let_go_and_a_batch_that_ends_with_a_view_gets_no_other(play, server, no_browser):
    hold = Say(calls=[(Member("hold_key"), {"text": "shift", "duration": 1})])
    done = play(TOOLSET, together(hold, batch(TOOLSET, "screenshot")), GIVE_UP, oversized_image="downsize")
    assert [call.tool for call in done.calls] == ["key_down", "wait", "key_up", "screenshot"]
    assert [len(sent(result)) for result in replies(server, 1)] == [0, 1]
    assert "transformations" not in json.dumps(server.requests[1])


@pytest.mark.parametrize("computer", [TOOLSET, COMPUTER])
def test_the_model_is_told_when_the_budget_runs_out_and_can_still_answer(play, server, no_browser, computer):
    done = play(computer, batch(computer, (1, 1), (2, 2)), batch(computer, (3, 3)), GIVE_UP, max_actions=2)
    assert (done.status, acted(done)) == ("graded", ["click"] * 2)
    assert "Actions left: 0" in json.dumps(replies(server, 1))
    assert "used all 2 actions" in json.dumps(replies(server, 2))


@pytest.mark.parametrize(
    ("computer", "call"),
    [
        (TOOLSET, (Member("teleport"), {})),
        (TOOLSET, (Member("left_click"), "[1, 2")),
        (DATED, ("computer", {"coordinate": [1, 2]})),
        (DATED, ("computer", [1, 2])),
        (COMPUTER, (COMPUTER_CALL, {})),
        (COMPUTER, (COMPUTER_CALL, {"actions": ["click"]})),
        (COMPUTER, (COMPUTER_CALL, {"actions": [{"type": "keypress", "keys": ["HYPER"]}]})),
    ],
)
def test_a_malformed_action_gets_an_error_and_costs_nothing(play, server, no_browser, computer, call):
    done = play(computer, Say(calls=[call]), GIVE_UP)
    assert (done.status, acted(done)) == ("graded", [])
    assert re.search("Unknown (action|key)|one JSON object", json.dumps(replies(server, 1)))
    assert "id_0_0" in json.dumps(replies(server, 1)[0])


def test_a_safety_check_ends_the_case_before_anything_in_its_turn_is_done(play, server, no_browser):
    done = play(COMPUTER, together(DONE, batch(COMPUTER, (1, 2), pending_safety_checks=[CHECK])))
    assert (done.status, done.passed, done.calls, len(server.requests)) == ("agent_error", False, [], 1)
    assert done.scores["strict_success"] is False
    assert re.search("sensitive_domain.*acknowledge_safety_checks=true", done.result().error)
    assert trace(done)["messages"][-1]["content"] == {"acknowledged": False, "checks": [CHECK]}


def test_a_safety_check_is_acknowledged_only_by_the_option(play, server, no_browser):
    turn = batch(COMPUTER, (1, 2), pending_safety_checks=[CHECK])
    done = play(COMPUTER, turn, GIVE_UP, acknowledge_safety_checks=True)
    assert (done.status, acted(done)) == ("graded", ["click"])
    [output] = replies(server, 1)
    assert_is(ComputerCallOutput, output)
    assert output["acknowledged_safety_checks"] == [CHECK]
    assert {"acknowledged": True, "checks": [CHECK]} in [message["content"] for message in trace(done)["messages"]]


@pytest.mark.parametrize("computer", [TOOLSET, COMPUTER])
@pytest.mark.parametrize(
    ("count", "size", "rewrites"),
    [
        (23, 100, 1),
        pytest.param(200, 160_000, 17, marks=pytest.mark.slow),
        pytest.param(30, 1_000_000, 3, marks=pytest.mark.slow),
    ],
)
def test_many_screenshots_stay_within_limits_and_mostly_keep_the_prefix(
    play, server, no_browser, computer, count, size, rewrites
):
    no_browser["size"], before, changed = size, [], []

    def turn(request):
        server.requests.clear()
        text = json.dumps(history(request)).replace(', "cache_control": {"type": "ephemeral"}', "")
        assert len(text) < 20_000_000
        assert text.count("iVBORw0KG") - text.count(BLANK_IMAGE.base64) <= 20
        assert json.dumps(request).count("cache_control") <= 4
        changed.append(bool(before) and not text.startswith(before.pop()))
        before.append(text[:-1])
        if computer == COMPUTER:
            outputs = [item["output"]["type"] for item in history(request) if "output" in item]
            assert outputs == ["computer_screenshot"] * (len(changed) - 1)
        return batch(computer, "screenshot") if len(changed) <= count else GIVE_UP

    done = play(computer, turn, retries=0)
    assert (done.status, len(done.calls), sum(changed)) == ("graded", count, rewrites), done.explanation
