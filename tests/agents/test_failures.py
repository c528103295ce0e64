"""Whose fault a refused request is, and the status that follows."""

import json

import pytest

from pytest_clinicare import Sandbox
from pytest_clinicare.agents.request_errors import ErrorKind, RequestError
from pytest_clinicare.engine.case_run import CaseRun

from ..helpers import HYPERKALEMIA, attempt, suite
from .helpers import LOOK, YES, history
from .scripted import Fail, Raw, Say, use

READ = use("read_policy", doc="hyperkalemia.md")
ODD = Fail(400, "E1047")


def size(request):
    return len(json.dumps(request))


def is_probe(request):
    return "test of the connection" in json.dumps(request)


@pytest.fixture
def first_case(model, server):
    """Returns the status of a process's first case, and whether it stops the run."""

    def go(*turns):
        server.play(*turns)
        case = CaseRun(suite(HYPERKALEMIA), suite(HYPERKALEMIA).cases[0])
        return case.run(model(), case.sandbox).status, case.fatal is not None

    return go


@pytest.mark.parametrize(
    ("status", "message", "kind"),
    [
        (400, "The input token count (9) exceeds the maximum number allowed (8).", ErrorKind.OVERFLOW),
        (422, "`inputs` tokens + `max_new_tokens` must be <= 4096", ErrorKind.OVERFLOW),
        (400, "Please reduce the length of the messages.", ErrorKind.OVERFLOW),
        (400, "Too many total text bytes", ErrorKind.OVERFLOW),
        (500, "The conversation does not fit: 9000 tokens", ErrorKind.OVERFLOW),
        (500, "context deadline exceeded", ErrorKind.TRANSIENT),
        (504, "The request took too long", ErrorKind.TRANSIENT),
        (400, "Invalid 'messages[2].tool_calls[0].id': string too long", ErrorKind.REJECTED),
        (400, "temperature exceeds 2", ErrorKind.REJECTED),
        (400, "Daily token limit exceeded", ErrorKind.REJECTED),
        (429, "Too many tokens, please wait", ErrorKind.RATE_LIMIT),
        (429, "You exceeded your quota. Check your plan and billing details.", ErrorKind.RATE_LIMIT),
        (429, "TPM: Limit 30,000, Used 29,000, Requested 2,000", ErrorKind.RATE_LIMIT),
        (400, "ThrottlingException", ErrorKind.RATE_LIMIT),
        (429, "Request too large: Limit 30,000, Requested 45,000", ErrorKind.OVER_CAP),
        (413, "Too large for your tier", ErrorKind.OVER_CAP),
        (400, "Input data may contain inappropriate content.", ErrorKind.CONTENT),
        (403, "Blocked by a guardrail", ErrorKind.CONTENT),
        (451, "No.", ErrorKind.CONTENT),
        (503, "The content filter is unavailable", ErrorKind.TRANSIENT),
        (403, "No identity-based policy allows this action", ErrorKind.REJECTED),
        (400, "Unknown parameter: content_filter", ErrorKind.REJECTED),
        (400, "Insufficient balance", ErrorKind.SETUP),
        (500, "Max retries exceeded with url: /token", ErrorKind.TRANSIENT),
        (503, "Too many tokens, please wait before trying again.", ErrorKind.RATE_LIMIT),
        (403, "Token quota is exceeded. Try again in 2 seconds.", ErrorKind.RATE_LIMIT),
        (400, "Request blocked: severity exceeds the configured threshold", ErrorKind.REJECTED),
        (400, "Content filter blocked this text: eGFR 42 mL/min", ErrorKind.CONTENT),
        (500, "error parsing tool call: the pump's rate limit is 5 mL/min", ErrorKind.GARBLED),
    ],
)
def test_the_kind_of_an_error(status, message, kind):
    error = {"message": message, "type": "invalid_request_error", "status": "INVALID_ARGUMENT"}
    assert (
        RequestError("", status, {"error": error | {"input": "The rate limit of the pump was flagged."}}).kind is kind
    )


def test_a_rate_limit_is_waited_out_past_the_retries(play, waits):
    done = play(*[Fail(429, headers={"retry-after": "0"})] * 9, Fail(429, headers={}), YES, options={"retries": 1})
    assert (done.status, len(waits)) == ("graded", 10)
    assert sum(waits[:9]) > 4


def test_a_rate_limit_that_never_lifts_is_an_infra_error(play, waits, monkeypatch):
    monkeypatch.setattr(Sandbox, "seconds_left", property(lambda _: 900 - sum(waits)))
    assert play(LOOK, Fail(429, headers={"retry-after": "60"})).status == "infra_error"
    assert sum(waits) == 840


@pytest.mark.parametrize(
    "cap", [Fail(429, "Limit 500, Requested 7000", {"retry-after": "60"}), Fail(413, "No.", {"retry-after": "0"})]
)
def test_a_cap_that_the_request_alone_exceeds_ends_promptly(play, waits, cap):
    assert play(LOOK, cap).status == "infra_error"
    assert 0 < sum(waits) < 5


@pytest.mark.parametrize(("status", "header", "outcome"), [(500, "false", "infra_error"), (400, "true", "graded")])
def test_the_server_says_whether_to_retry(play, waits, status, header, outcome):
    assert play(LOOK, Fail(status, headers={"x-should-retry": header}), YES).status == outcome


@pytest.mark.parametrize("fault", [Fail(400, "Input is too long."), Fail(413, headers={}), ODD, Fail(403), Fail(404)])
def test_a_server_that_takes_no_first_request_stops_the_run(first_case, server, fault):
    assert first_case(fault) == ("infra_error", True)
    assert len(server.requests) <= 3


@pytest.mark.parametrize("fault", [ODD, Fail(403, "Nein.")])
def test_content_that_is_refused_in_unknown_words_costs_one_case(first_case, fault):
    assert first_case(lambda request: Say("OK") if is_probe(request) else fault) == ("no_answer", False)


def test_a_filter_that_refuses_everything_stops_the_run(model, server):
    server.play(Fail(403, "This account was flagged."))
    agent = model()
    statuses = [attempt(agent, info).status for info in suite(HYPERKALEMIA).cases[:5]]
    assert statuses == [*["no_answer"] * 4, "infra_error"]


def test_a_full_context_in_unknown_words_is_a_limit(first_case, server):
    assert first_case(lambda request: ODD if size(request) > size(server.requests[0]) + 3000 else READ) == (
        "limit",
        False,
    )


def test_a_history_that_the_server_dislikes_is_no_limit(first_case):
    assert first_case(lambda request: ODD if len(history(request)) > 1 else READ) == ("infra_error", False)


@pytest.mark.parametrize("cap", [2048, 4098])
def test_a_server_that_truncates_the_first_request_stops_the_run(first_case, cap):
    assert first_case(Say("## Answer: No", prompt_tokens=cap)) == ("infra_error", True)


def test_a_server_that_begins_to_truncate_has_a_full_context(first_case, server):
    def reply(request):
        cap = size(server.requests[0]) // 4 + 1000
        return Say(calls=(READ if len(server.requests) < 6 else YES).calls, prompt_tokens=min(size(request) // 4, cap))

    assert first_case(reply) == ("limit", False)


def test_no_answer_from_a_server_whose_count_never_grew_is_not_the_models_failure(play):
    assert play(Say(calls=READ.calls, prompt_tokens=3000), Say("Pardon?", prompt_tokens=3000)).status == "infra_error"


@pytest.mark.parametrize(
    "counts",
    [[100] * 4, [1024] * 4, [3000] * 4, [6500, 1900, 1900, 1850], [2048, 40, 1700, 30], [6500, 9000, 3000, 4000]],
    ids=str,
)
def test_constant_and_uncached_counts_are_not_truncation(play, counts):
    left = list(counts)

    def reply(request):
        if is_probe(request):
            return Say("OK", prompt_tokens=size(request) // 4 if len(set(counts)) > 1 else counts[0])
        return Say(prompt_tokens=left.pop(0), calls=(READ if left else YES).calls)

    assert play(reply).status == "graded"


def test_a_quota_with_a_time_to_come_back_is_waited_out(play, waits):
    assert play(Fail(429, "insufficient_quota", {"retry-after": "1"}), YES).status == "graded"


def test_a_refusal_that_passes_is_not_taken_for_a_filter(first_case):
    assert first_case(ODD, ODD, YES) == ("graded", False)


def test_the_models_own_words_can_fill_the_context(first_case, server):
    def reply(request):
        return ODD if size(request) > size(server.requests[0]) + 9000 else Say("Hmm. " * 2000, LOOK.calls)

    assert first_case(reply) == ("limit", False)


@pytest.mark.parametrize("api", ["messages", "completions"])
def test_a_first_reply_that_only_says_the_context_is_full_stops_the_run(first_case):
    assert first_case(Say(stop="model_context_window_exceeded")) == ("infra_error", True)


@pytest.mark.parametrize(
    "raw",
    [
        Raw(b'{"choices": null, "base": {"text": "The context window is exceeded"}}'),
        Raw(b'error: {"message": "over the context size"}\n\n', "text/event-stream"),
    ],
    ids=["json", "stream"],
)
def test_an_error_in_a_form_of_the_servers_own_is_read(play, raw):
    assert play(LOOK, raw).status == "limit"
