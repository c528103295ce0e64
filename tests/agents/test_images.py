"""A tool's images reach the model, within the provider's limits."""

import json
import re

import pytest
from anthropic.types import MessageParam
from openai.types.chat import ChatCompletionMessageParam
from openai.types.responses.response_input_param import FunctionCallOutput
from pydantic import TypeAdapter

from pytest_clinicare.agents import images
from pytest_clinicare.engine.case_run import CaseRun
from pytest_clinicare.engine.suite import Suite
from pytest_clinicare.registry import Registry
from pytest_clinicare.tracks.settings import Settings

from ..helpers import HYPERKALEMIA
from . import image_tool
from .helpers import LOOK, YES, history
from .image_tool import film
from .scripted import Fail, Say, use

SDK_TYPES = {"messages": MessageParam, "completions": ChatCompletionMessageParam, "responses": FunctionCallOutput}


@pytest.fixture(scope="module")
def with_films():
    return Suite(Settings(scenarios=(HYPERKALEMIA,)), Registry([image_tool]))


@pytest.fixture
def play(with_films, model, server):
    def go(*turns, **options):
        server.play(*turns)
        run = CaseRun(with_films, with_films.cases[0])
        done = run.run(model(**options), run.sandbox)
        done.trace, done.stops_run = run.trace, run.fatal is not None
        run.close()
        return done

    return go


def sent(request):
    """The base 64 of each image in the request."""
    return re.findall(r"iVBORw0KG[\w+/=]*", json.dumps(request))


def films(*numbers):
    return [film(number).base64 for number in numbers]


def plain(value):
    """pydantic validates an `Iterable` field only as it is read."""
    if isinstance(value, dict):
        return {name: plain(item) for name, item in value.items()}
    return [plain(item) for item in value] if hasattr(value, "__iter__") and not isinstance(value, str) else value


def test_images_go_with_their_call_in_the_sdks_own_form(play, server, api):
    done = play(Say(calls=[("get_film", {"count": 2}), *LOOK.calls, ("get_film", {"first": 7})]), YES)
    assert done.status == "graded"
    replies = history(server.requests[1])[{"messages": 2, "completions": 2, "responses": 4}[api] :]
    adapter = TypeAdapter(SDK_TYPES[api])
    assert [plain(adapter.validate_python(message)) for message in replies] == replies
    if api == "completions":
        assert [message["role"] for message in replies] == ["tool", "tool", "tool", "user"]
        parts = replies[-1]["content"]
        assert [re.search(r"id_\w+", part["text"])[0] for part in parts[::2]] == ["id_0_0", "id_0_0", "id_0_2"]
        assert sent(parts[1::2]) == films(0, 1, 7)
    else:
        results = replies[0]["content"] if api == "messages" else replies
        assert list(map(sent, results)) == [films(0, 1), [], films(7)]
        assert ("cache_control" in results[-1]) == (api == "messages")
    assert sent(done.trace) == []


def test_old_images_make_room_in_batches_so_that_the_cache_mostly_holds(play, server, api):
    done = play(*(Say(calls=use("get_film", first=n).calls, thinks=True) for n in range(7)), YES, max_images=4)
    assert done.status == "graded"
    assert [len(sent(request)) for request in server.requests] == [0, 1, 2, 3, 4, 2, 3, 4]
    last = json.dumps(server.requests[-1])
    assert (sent(last), last.count("image was removed")) == (films(3, 4, 5, 6), 3)
    assert "The 3 oldest image(s) were removed" in done.trace
    if api == "messages":
        assert [json.dumps(request).count('"signature"') for request in server.requests] == [0, 1, 2, 3, 4, 0, 1, 2]


def test_a_request_stays_within_the_limit_on_bytes(play, server, monkeypatch):
    monkeypatch.setattr(images, "_MOST_BYTES", 250)
    assert play(use("get_film"), use("get_film", first=1, count=3), YES).status == "graded"
    assert sent(server.requests[-1]) == films(1, 2)
    assert "The last 1 of this result's 3 images cannot be shown" in json.dumps(server.requests[-1])


def refusing(most, refusal, *turns):
    left = list(turns)

    def reply(request):
        if len(sent(request)) > most:
            return refusal
        return Say("OK") if "test of the connection" in json.dumps(request) else left.pop(0)

    return reply


@pytest.mark.parametrize(
    "refusal", [Fail(400, "E1047"), Fail(500, "image input is not supported"), Fail(404, "No endpoint has vision")]
)
def test_a_model_that_takes_no_images_stops_the_run_and_names_the_option(play, refusal):
    done = play(refusing(0, refusal, use("get_film")))
    assert (done.status, done.stops_run) == ("infra_error", True)
    assert "max_images=0" in done.result().error


def test_with_images_off_the_model_is_told_and_graded(play, server):
    assert play(refusing(0, Fail(400), use("get_film"), YES), max_images=0).status == "graded"
    assert "images are turned off" in json.dumps(server.requests[-1])


def test_a_server_with_a_lower_limit_stops_the_run_and_names_the_option(play):
    done = play(refusing(2, Fail(400, "The request exceeds the size allowed for images"), use("get_film", count=3)))
    assert (done.status, done.stops_run) == ("infra_error", True)
    assert "refuses 3 images in one request" in done.result().error


@pytest.mark.parametrize(
    ("refusal", "status"),
    [
        (Fail(400, f"Could not process the image {film(0).data_url}"), "infra_error"),
        (Fail(413, headers={}), "infra_error"),
        (Fail(400, "The text and images exceed the context window"), "limit"),
    ],
    ids=["bad image", "too many bytes", "full context"],
)
def test_a_refusal_of_this_cases_own_images_costs_one_case(play, refusal, status):
    done = play(use("get_film"), lambda request: refusal if film(0).base64 in sent(request) else Say("OK"))
    assert (done.status, done.stops_run) == (status, False)
    assert sent([done.trace, done.result().error]) == []


@pytest.mark.parametrize(("most_tokens", "status"), [(10**6, "graded"), (60_000, "limit")])
def test_removed_images_are_not_taken_for_truncation_and_truncation_is_still_found(play, server, most_tokens, status):
    def reply(request):
        tokens = min(len(json.dumps(request)) // 4 + 15_000 * len(sent(request)), most_tokens)
        later = use("get_film", count=3) if status == "graded" else use("read_policy", doc="hyperkalemia.md")
        calls = (use("get_film", count=4) if len(server.requests) == 1 else later).calls
        return Say(calls=calls if len(server.requests) < 5 else YES.calls, prompt_tokens=tokens)

    done = play(reply, max_images=4)
    assert (done.status, "Probing" in done.trace) == (status, status == "limit")
