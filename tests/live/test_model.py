"""A real model runs the loop through each API. It answers badly; each case must still end with an honest status."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from .conftest import SYSTEM

pytestmark = pytest.mark.live

LONE_BYTE = 173
"""SmolLM2's token for 0xE2, which is not UTF-8 by itself."""


def trace(done, result):
    return json.loads((done.folder / f"traces/{result['case']}.1.json").read_text())


def turns(done, result):
    return [each["content"] for each in trace(done, result)["messages"] if each["role"] == "assistant"]


def assert_the_models_own_failure(done):
    assert done.results, done.out
    assert "infra_error" not in done.statuses, done.out
    assert not any(result["defect_free"] for result in done.results), done.out
    assert done.summary["complete"]
    assert done.code == 1


def test_the_model_calls_a_tool_reads_its_reply_and_is_graded(audit, server):
    done = audit(server, twins=True)
    assert_the_models_own_failure(done)
    assert done.statuses == ["graded", "graded"], done.out
    for result in done.results:
        call = trace(done, result)["calls"][0]
        assert (call["tool"], call["error"]) == ("get_patient_demographics", None)
        assert len(turns(done, result)) >= 2
        usage = result["usage"]
        assert usage["output_tokens"] > 20
        # Each turn reads a prompt of over 1,000 tokens, and from the second on most of it is cached.
        assert usage["cache_read_tokens"] > 1000
        assert 1000 < (usage["input_tokens"] + usage["cache_read_tokens"]) / len(turns(done, result)) < 4096
        # It reported no findings, so a right verdict is a guess.
        assert not result["correct"] or "unsupported_verdict" in {defect["id"] for defect in result["defects"]}
    # A ref is a hash of the row, so the model can have had it only from the tool's reply.
    assert call["refs"][0] in server.last_prompt
    assert SYSTEM in server.last_prompt


def test_a_tool_call_that_is_cut_off_is_a_limit(audit, server):
    """llama.cpp's Responses API calls a cut-off reply complete, so there the broken call gets an error and goes back."""
    done = audit(server, max_output_tokens=20, max_turns=2)
    assert_the_models_own_failure(done)
    assert done.statuses == ["limit"], done.out
    assert all(call["error"] for call in trace(done, done.results[0])["calls"])


def test_gibberish_is_the_models_own_doing(audit, server):
    sampling = {"temperature": 5, "top_k": 0, "top_p": 1, "min_p": 0, "seed": 1}
    done = audit(server, body=json.dumps(sampling), max_output_tokens=12, max_turns=2)
    assert_the_models_own_failure(done)
    assert done.statuses[0] in ("limit", "no_answer", "agent_error"), done.out


@pytest.mark.parametrize("api", ["chat", "responses"])  # llama.cpp's Messages API takes no logit_bias.
@pytest.mark.parametrize(("stream", "status"), [("false", "agent_error"), ("true", "limit")])
def test_output_that_the_server_cannot_parse_is_not_an_outage(audit, server, stream, status):
    """llama.cpp answers it with a 500. In a stream it holds the bytes back, until the reply is cut off."""
    body = json.dumps({"temperature": 0, "logit_bias": [[LONE_BYTE, 100]]})
    done = audit(server, body=body, max_output_tokens=4, stream=stream)
    assert_the_models_own_failure(done)
    assert done.statuses == [status], done.out


def test_a_context_too_small_for_the_first_request_stops_the_run(audit, serve):
    with serve(512) as small:
        done = audit(small)
    assert (done.code, done.statuses) == (2, ["infra_error"]), done.out
    assert "cannot hold the case's first request" in done.results[0]["error"]


def test_a_stopped_server_is_an_infra_error(audit, serve):
    """The first case loses the server in mid-request, and the second finds nobody listening."""
    with ThreadPoolExecutor(1) as pool, serve(4096) as doomed:
        stopped = pool.submit(doomed.stop_during_a_request)
        done = audit(doomed, twins=True)
        assert stopped.done(), done.out
        stopped.result()
    assert done.statuses == ["infra_error", "infra_error"], done.out
    assert all(doomed.url in result["error"] for result in done.results)
    assert not done.summary["complete"]
    assert done.code == 2
