"""The real SDKs, against a scripted server."""

import json
import sys

import httpx2
import pytest

from pytest_clinicare import SetupError

from ..helpers import HYPERKALEMIA, attempt, suite
from .fixtures import KEY
from .helpers import APIS, LOOK, YES, history, tool_replies, trace
from .scripted import THINKING, USAGE, Fail, Raw, Say, investigation, use


@pytest.mark.parametrize("streams", [True, False])
def test_a_whole_investigation_is_defect_free(model, server, streams):
    server.streams = streams
    agent = model()
    for info in suite(HYPERKALEMIA, subset="smoke").cases:
        prompt, turns, answer = investigation(info)
        server.scripts[prompt] = [*turns, use("submit_answer", **answer)]
        done = attempt(agent, info)
        assert done.defect_free, done.explanation
        assert len(tool_replies(server.requests[-1])) == done.result().calls == len(turns) > 3
        assert done.result().usage.model_dump() == {k: n * (len(turns) + 1) for k, n in USAGE.items()} | {"cost": None}
        assert [m["role"] for m in trace(done)["messages"]] == [
            "user",
            *["assistant", "tool"] * len(turns),
            "assistant",
        ]


def test_a_markdown_report_ends_the_case(play):
    assert play(LOOK, Say("## Answer: Lack of Data")).verdict == "lack_of_data"


def test_prose_gets_one_reminder(play, server):
    assert play(Say("Let me think.")).status == "no_answer"
    assert len(server.requests) == 2


def test_a_malformed_answer_can_be_mended(play, server):
    assert play(use("submit_answer", verdict="maybe"), YES).verdict == "yes"
    assert "must be one of" in tool_replies(server.requests[-1])["id_0_0"]


def test_passing_faults_are_retried_as_the_server_asks(play, server, waits):
    done = play(Fail(429, headers={"retry-after": "7"}), Fail(503, headers={"retry-after-ms": "250"}), YES)
    assert (done.status, waits, done.result().usage.output_tokens) == ("graded", [7, 0.25], 20)


@pytest.mark.parametrize(
    "fault", [Fail(500), Fail(529), Raw(b"<html>Proxy</html>", "text/html"), Raw(b"{}"), Raw(b'{"id": ')], ids=str
)
def test_a_provider_that_stays_down_is_no_wrong_answer(play, server, fault, waits):
    assert play(LOOK, fault, options={"retries": 2}).status == "infra_error"
    assert len(server.requests) == 4


def test_a_wait_past_the_deadline_is_not_blamed_on_the_agent(play):
    assert play(LOOK, Fail(429, headers={"retry-after": "3600"})).status == "infra_error"


def test_a_connection_that_times_out_in_mid_case_is_no_slow_model(play, server, monkeypatch):
    send = httpx2.HTTPTransport.handle_request

    def only_once(transport, request):
        if server.requests:
            raise httpx2.ConnectTimeout("timed out")
        return send(transport, request)

    monkeypatch.setattr(httpx2.HTTPTransport, "handle_request", only_once)
    assert play(LOOK, options={"retries": 0}, timeout=300).status == "infra_error"


def test_a_provider_that_fails_case_after_case_stops_the_run(model, server):
    server.play(Fail(500))
    agent = model(retries=0)
    errors = [attempt(agent, info).result().error for info in suite(HYPERKALEMIA).cases[:3]]
    assert ["cases in a row" in error for error in errors] == [False, False, True]


@pytest.mark.parametrize(
    "fault",
    [Fail(401, f"Bad key {KEY}"), Fail(402), Fail(429, "insufficient_quota")],
    ids=lambda f: f.status,
)
def test_what_would_fail_every_case_is_not_retried(play, server, fault):
    done = play(fault)
    assert (done.status, len(server.requests)) == ("infra_error", 1)
    assert "Check" in done.result().error
    assert KEY not in done.result().error + done.trace + done.explanation


@pytest.mark.parametrize("arguments", ['{"sql": "SEL', None, []], ids=repr)
def test_bad_arguments_are_logged_and_not_run(play, server, arguments):
    done = play(Say(calls=[("list_admissions", arguments), ("list_admissions", {})]), YES)
    bad, good = trace(done)["calls"]
    assert (bad["result"], good["error"]) == (None, None)
    replies = tool_replies(server.requests[-1])
    assert "must be one JSON object" in replies["id_0_0"]
    assert json.loads(replies["id_0_1"])["call"] == "call:2"
    assert "SEL" not in json.dumps(history(server.requests[-1])[1])


@pytest.mark.parametrize("text", ["", "\n", None], ids=repr)
def test_empty_text_is_not_sent_back(play, server, text):
    assert play(Say(text, LOOK.calls), Say(text), YES).status == "graded"
    sent = json.dumps(history(server.requests[-1])[1:])
    assert not any(empty in sent for empty in (': ""', ': "\\n"', ": null", ": []"))


@pytest.mark.parametrize("streams", [True, False])
def test_thinking_goes_back_unchanged_and_is_not_graded(play, server, api, streams):
    server.streams = streams
    done = play(Say(calls=LOOK.calls, thinks=True), Say("Answer: Yes", thinks=True))
    assert done.verdict == "yes"
    sent = history(server.requests[-1])
    if api == "completions":
        assert THINKING[api].items() <= sent[1].items()
    else:
        assert (sent[1]["content"][:2] if api == "messages" else sent[1:2]) == THINKING[api]


@pytest.mark.parametrize(
    ("turn", "status"),
    [
        (Fail(400, "prompt is too long: 210000 tokens > 200000 maximum"), "limit"),
        (Fail(400, "context_length_exceeded"), "limit"),
        (Fail(400, "the request exceeds the available context size"), "limit"),
        (Fail(413), "limit"),
        (Say("## Answer: Yes", YES.calls, stop="length"), "limit"),
        (Say("## Answer: Yes", stop="refusal"), "no_answer"),
        (Fail(400, "content_filter"), "no_answer"),
        (Fail(400, "tool_use_failed"), "agent_error"),
        (Fail(400, "Something else"), "infra_error"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_each_way_to_end_has_its_status(play, turn, status):
    assert play(LOOK, turn).status == status


@pytest.mark.parametrize("api", ["messages"])
def test_anthropics_own_stop_reasons(play, server):
    done = play(
        Say("One moment.", stop="pause_turn"),
        Say(calls=LOOK.calls, stop="schema_enforcement_failed"),
        Say("x", stop="model_context_window_exceeded"),
    )
    assert (done.status, done.result().calls) == ("limit", 0)
    assert [message["role"] for message in history(server.requests[-1])] == ["user", "assistant"]


@pytest.mark.parametrize("api", ["responses"])
def test_a_reply_that_fills_its_limit_was_cut_off_whatever_the_server_says(play):
    assert play(Say("## Answer: Yes"), options={"max_output_tokens": USAGE["output_tokens"]}).status == "limit"


def test_limits_on_turns_and_tokens(play):
    assert "3 turns" in play(LOOK, options={"max_turns": 3}).result().error
    done = play(LOOK, max_tokens=3000)
    assert (done.status, done.result().usage.tokens) == ("limit", 3 * 1170)


def test_options_reach_the_request(play, server, api):
    play(
        LOOK,
        YES,
        options={"system": "Be careful.", "effort": "high", "max_output_tokens": 64_000, "body": {"temperature": 0}},
    )
    request = server.requests[-1]
    expected = {
        "messages": {"system": "Be careful.", "output_config": {"effort": "high"}, "max_tokens": 64_000},
        "completions": {"reasoning_effort": "high", "max_completion_tokens": 64_000},
        "responses": {
            "instructions": "Be careful.",
            "reasoning": {"effort": "high"},
            "max_output_tokens": 64_000,
            "store": False,
        },
    }
    assert (expected[api] | {"temperature": 0, "model": "m"}).items() <= request.items()
    assert "Be careful." in json.dumps(request)
    assert KEY in str(server.headers[-1])


@pytest.mark.parametrize("api", ["messages"])
@pytest.mark.parametrize(("cache", "marks"), [(True, 2), (False, 0)])
def test_the_tools_and_the_newest_message_are_marked_for_the_cache(play, server, cache, marks):
    play(LOOK, LOOK, YES, options={"cache": cache})
    assert json.dumps(server.requests[-1]).count("cache_control") == marks
    assert ("cache_control" in history(server.requests[-1])[-1]["content"][-1]) == cache


def test_a_key_that_the_model_repeats_is_not_kept(play):
    done = play(
        Say(f"My key is {KEY}", [("search_notes", {"keyword": KEY})]), use("submit_answer", verdict="no", rationale=KEY)
    )
    assert KEY not in done.trace
    assert "_API_KEY]" in done.trace


def test_a_bad_set_up_names_the_fix(model, api, monkeypatch):
    sdk = APIS[api][0].partition(":")[0]
    with pytest.raises(SetupError, match=r"temperature: there is no such option.*body="):
        model(temperature=0)
    monkeypatch.delenv(f"{sdk.upper()}_API_KEY")
    with pytest.raises(SetupError, match=f"Set {sdk.upper()}_API_KEY"):
        model()
    monkeypatch.setitem(sys.modules, sdk, None)
    with pytest.raises(SetupError, match=f"pip install {sdk}"):
        model()
