"""What is graded of a reply, what goes back to the server, and what is counted."""

import json

import pytest

from pytest_clinicare.agents.stop_reasons import read_stop
from pytest_clinicare.agents.streams import add_chat_event
from pytest_clinicare.agents.thinking import without_thinking
from pytest_clinicare.agents.usage import anthropic_tokens, openai_tokens

from .helpers import LOOK, YES, history, trace
from .scripted import Broken, Fail, Raw, Say, use

DRAFT = "## Answer: No\n"
FINAL = "## Answer: Yes"
BILL = {"prompt_tokens": 5000, "completion_tokens": 900}


@pytest.mark.parametrize("streams", [True, False])
def test_a_reply_with_an_unknown_ending_is_counted_and_asked_for_again(play, server, waits, streams):
    server.streams = streams
    no = use("submit_answer", verdict="no").calls
    done = play(Say(DRAFT, stop="gpu_fell_over"), Say(calls=no, stop="preempted"), YES)
    assert (done.verdict, done.result().usage.output_tokens) == ("yes", 60)
    assert server.requests[0] == server.requests[2]


@pytest.mark.parametrize(
    ("stop", "reasons"),
    [
        ("end", "stop STOP end_turn eos tool_calls stop_sequence completed"),
        ("length", "length MAX_TOKENS model_length max_output_tokens"),
        ("refusal", "SAFETY guardrail_intervened content_filtered RECITATION"),
        ("discard", "function_call_filter:MALFORMED_FUNCTION_CALL"),
        ("broken", "None error abort unknown in_progress stopped_early content_filter_error rate_limit"),
    ],
)
def test_stop_reasons(stop, reasons):
    assert {read_stop(reason) for reason in reasons.split()} == {stop}


@pytest.mark.parametrize("api", ["messages"])
def test_with_no_stop_reason_only_whole_tool_calls_are_taken(play, server, waits):
    server.streams = False
    silent = {"stop_reason": None}
    assert play(Say(DRAFT, fields=silent), Say(calls=YES.calls, fields=silent)).verdict == "yes"


@pytest.mark.parametrize("how", ["closed", "cut", {"type": "overloaded_error", "message": "Busy"}], ids=str)
def test_a_stream_that_breaks_off_is_counted_and_not_graded(play, waits, how):
    done = play(Broken(Say(DRAFT), how), Broken(use("submit_answer", verdict="no"), how), YES)
    usage = done.result().usage
    assert done.verdict == "yes"
    assert usage.output_tokens > 20 + 2
    assert usage.tokens - usage.output_tokens >= 3 * 1150


@pytest.mark.parametrize(
    ("error", "status"),
    [
        ({"code": "context_length_exceeded", "message": "No room."}, "limit"),
        ({"code": 400, "message": "Output blocked by content filtering policy"}, "no_answer"),
        ({"code": "rate_limit_error", "message": "Slow down."}, "graded"),
    ],
)
def test_an_error_within_a_stream_has_its_status(play, waits, error, status):
    assert play(LOOK, Broken(Say(DRAFT), error), YES, options={"retries": 0}).status == status


@pytest.mark.parametrize("refusal", [Fail(422, "Extra inputs are not permitted"), Fail(500, "No tools with stream")])
def test_a_server_that_refuses_streams_is_asked_once(play, server, refusal):
    assert play(refusal, LOOK, YES).status == "graded"
    assert [request.get("stream") for request in server.requests] == [True, None, None]


def test_a_server_that_reports_no_usage_in_streams_is_asked_without(play, server):
    done = play(Say(calls=LOOK.calls, fields={"usage": None}), YES)
    assert [request.get("stream") for request in server.requests] == [True, None]
    assert done.result().usage.output_tokens > 20


def test_usage_that_is_never_reported_stays_unknown(play):
    assert play(Say(calls=YES.calls, fields={"usage": None})).result().usage is None


@pytest.mark.parametrize(("options", "stream"), [({"max_output_tokens": 64_000}, True), ({"stream": False}, None)])
def test_streaming_is_the_default(play, server, options, stream):
    assert play(YES, options=options).status == "graded"
    assert server.requests[0].get("stream") is stream


@pytest.mark.parametrize("marks", [{"index": 0, "id": "a"}, {"id": ""}, {}], ids=str)
def test_streamed_tool_calls_that_share_an_index_stay_apart(marks):
    reply, functions = {}, [{"name": name, "arguments": '{"a": 1}'} for name in ("one", "one", "two")]
    for function in functions:
        add_chat_event(reply, {"choices": [{"delta": {"tool_calls": [marks | {"function": function}]}}]})
    assert [call["function"] for call in reply["choices"][0]["message"]["tool_calls"]] == functions


@pytest.mark.parametrize(
    "text",
    [
        f"<Thinking effort='high'>{DRAFT}</Thinking>{FINAL}",
        f"{DRAFT}</seed:think>{FINAL}",
        f"<unused94>thought\n{DRAFT}<unused95>{FINAL}",
        f"<|inner_prefix|>{DRAFT}<|inner_suffix|>{FINAL}",
        f"{DRAFT}[BEGIN FINAL RESPONSE]{FINAL}[END FINAL RESPONSE]",
        f"<|START_THINKING|>{DRAFT}<|END_THINKING|><|START_RESPONSE|>{FINAL}<|END_RESPONSE|>",
        f"<|channel|>analysis<|message|>{DRAFT}<|channel|>final <|constrain|>markdown<|message|>{FINAL}",
        f"{DRAFT}See `get_note`</think>{FINAL}",
        f"[THINK]{DRAFT}[/THINK]{FINAL}",
        f"\u25c1think\u25b7{DRAFT}\u25c1/think\u25b7{FINAL}",
        f"<|begin_of_thought|>{DRAFT}<|end_of_thought|>{FINAL}",
        f"<|channel|>analysis<|message|>{DRAFT}<|end|><|start|>assistant<|channel|>final<|message|>{FINAL}",
        f"<think>a<think>b</think>{DRAFT}</think>{FINAL}",
        f"<think>I write <think> here. {DRAFT}</think>{FINAL}",
        f"<thought>{DRAFT}</thought>{FINAL}<reflection>{DRAFT}</reflection>",
        f"{FINAL}\n<think>{DRAFT}",
        f"<ponder>{DRAFT}</ponder>{FINAL}",
    ],
)
def test_thinking_in_tags_is_removed(text):
    assert without_thinking(text, lambda text: "Answer" in text).strip() == FINAL


@pytest.mark.parametrize(
    "text",
    [
        f"{FINAL}\nI was told not to use <think> or `</think>`.\n- potassium: <5.5",
        f"[Reasoning]\nThe potassium was high.\n{FINAL}",
        f"<audit>{FINAL}</audit> That is all.",
        f"<findings>- k: 6</findings>{FINAL}",
    ],
)
def test_an_answer_is_not_taken_for_thinking(text):
    assert without_thinking(text, lambda text: "Answer" in text) == text


def test_a_draft_verdict_is_never_graded(play):
    assert play(Say(f"<scratchpad>\n{DRAFT}"), Say(f"<thinking>\n{DRAFT}</thinking>\n{FINAL}")).verdict == "yes"


@pytest.mark.parametrize("api", ["completions"])
@pytest.mark.parametrize("streams", [True, False])
def test_parts_that_are_thinking_are_not_graded_and_empty_reasoning_goes_back(play, server, streams):
    server.streams = streams
    parts = [{"type": "reasoning", "text": DRAFT}, {"type": "text", "text": DRAFT, "thought": True}]
    first = {"message": {"content": parts, "reasoning": ""}, "finish_reason": "stop"}
    assert play(Say(fields={"choices": [first]}), YES).verdict == "yes"
    assert history(server.requests[1])[1]["reasoning"] == ""


@pytest.mark.parametrize("empty", [Say(""), Say(thinks=True)], ids=["empty", "only thinking"])
def test_a_reminder_always_follows_a_message_of_the_models(play, server, empty):
    assert play(LOOK, empty, YES).status == "graded"
    assert [message.get("role") for message in history(server.requests[-1])[-2:]] == ["assistant", "user"]


@pytest.mark.parametrize(
    ("usage", "tokens"),
    [
        ({"total_tokens": 130, "completion_tokens_details": {"reasoning_tokens": 20}}, (100, 30, 0, 0)),
        ({"total_tokens": 150, "completion_tokens_details": {"reasoning_tokens": 20}}, (100, 50, 0, 0)),
        ({"total_tokens": 630}, (100, 530, 0, 0)),
        ({"reasoning_tokens": 500}, (100, 530, 0, 0)),
        ({"total_tokens": 130, "prompt_cache_hit_tokens": 60}, (40, 30, 60, 0)),
        ({"total_tokens": 190, "prompt_tokens_details": {"cached_tokens": 60}}, (100, 30, 60, 0)),
        ({"total_tokens": 190, "cached_tokens": 60, "reasoning_tokens": 60}, (40, 90, 60, 0)),
        ({"cache_read_input_tokens": 900, "cache_creation_input_tokens": 5}, (100, 30, 900, 5)),
        ({"total_tokens": None, "prompt_tokens_details": None}, (100, 30, 0, 0)),
    ],
    ids=str,
)
def test_every_token_is_counted_once(usage, tokens):
    assert openai_tokens({"prompt_tokens": 100, "completion_tokens": 30} | usage) == tokens


def test_anthropics_own_steps_are_counted():
    reply = {"input_tokens": 100, "output_tokens": 30}
    compaction = {"type": "compaction", "input_tokens": 9000, "cache_creation": {"ephemeral_1h_input_tokens": 7}}
    assert anthropic_tokens(reply | {"iterations": [compaction, reply | {"type": "message"}]}) == (9100, 30, 0, 7)
    fallback = [reply | {"type": "message"}, reply | {"type": "fallback_message"}]
    assert anthropic_tokens(reply | {"iterations": fallback}) == (200, 60, 0, 0)


def test_a_failed_reply_is_counted(play, waits):
    failed = {"error": {"message": "The worker died."}, "usage": {"input_tokens": 5, "output_tokens": 700}}
    done = play(Raw(json.dumps(failed).encode()), YES)
    assert (done.verdict, done.result().usage.output_tokens) == ("yes", 720)
    assert "The worker died." in str(trace(done)["messages"])


def test_a_reply_of_exactly_the_most_tokens_was_cut_off(play):
    assert play(Say(DRAFT), options={"max_output_tokens": 20}).status == "limit"


@pytest.mark.parametrize("api", ["completions"])
def test_a_gateways_normal_ending_does_not_hide_the_vendors_error(play, server, waits):
    choice = {"message": {"content": DRAFT}, "finish_reason": "stop", "native_finish_reason": "network_error"}
    assert play(Raw(json.dumps({"choices": [choice]}).encode()), YES).verdict == "yes"


@pytest.mark.parametrize("api", ["completions"])
@pytest.mark.parametrize(
    "event",
    [
        {"usage": BILL},
        {"choices": [{"usage": BILL}]},
        {"x_vendor": {"usage": BILL}},
        {"usage": BILL, "error": {"code": 502}},
    ],
    ids=["top", "choice", "field", "error"],
)
def test_usage_anywhere_in_a_stream_is_counted(play, waits, event):
    body = "".join(f"data: {json.dumps(each)}\n\n" for each in (event, {"usage": dict.fromkeys(BILL, 0)}))
    assert play(Raw(body.encode(), "text/event-stream"), YES).result().usage.output_tokens == 920


def test_a_long_request_is_streamed_again_after_one_odd_refusal(play, server):
    assert play(Fail(400, "E1047"), LOOK, YES, options={"max_output_tokens": 64_000}).status == "graded"
    assert [request.get("stream") for request in server.requests] == [True, None, True]
