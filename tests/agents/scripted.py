"""A loopback server that plays a model from a script, in the form of whichever API it is asked in."""

import json
import threading
from collections import Counter
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from pytest_clinicare.agents.scripted import reference

from ..helpers import attempt
from . import events

THINKING = {
    "messages": [{"type": "thinking", "thinking": "## Answer: No", "signature": "c2lnbmVk"}, {"type": "redacted_thinking", "data": "b3BhcXVl"}],
    "completions": {"reasoning_content": "## Answer: No", "reasoning_details": [{"type": "reasoning.encrypted", "data": "b3BhcXVl"}]},
    "responses": [{"type": "reasoning", "id": "rs_1", "summary": [{"type": "summary_text", "text": "## Answer: No"}], "encrypted_content": "b3BhcXVl"}],
}  # fmt: skip
USAGE = {"input_tokens": 100, "output_tokens": 20, "cache_read_tokens": 1000, "cache_write_tokens": 50}


@dataclass
class Say:
    text: str | None = None
    calls: list = field(default_factory=list)
    stop: str | None = None
    thinks: bool = False
    fields: dict = field(default_factory=dict)
    """Replace those at the top of the reply, such as its usage."""
    prompt_tokens: int | None = None


@dataclass
class Broken:
    """A stream that ends before its stop reason: cleanly, with the connection cut, with an error, or never."""

    say: Say
    how: object = "closed"


@dataclass
class Fail:
    status: int
    message: str = "It failed."
    headers: dict = field(default_factory=lambda: {"retry-after-ms": "1"})
    fields: dict = field(default_factory=dict)


@dataclass
class Raw:
    body: bytes
    kind: str = "application/json"


@dataclass
class Member:
    """The name of a call to Anthropic's computer toolset."""

    name: str


COMPUTER_CALL = object()
"""The name of a call to OpenAI's computer tool. Its arguments are the item's fields."""
HANG = object()


def use(tool, /, **args):
    return Say(calls=[(tool, args)])


def investigation(info, agent=reference, **settings):
    """The prompt, a turn for each call that the reference agent makes, and its answer."""
    trace = json.loads(attempt(agent, info, **settings).trace)
    turns = [use(call["tool"], **call["args"]) for call in trace["calls"] if not call["parent"]]
    return trace["task"]["prompt"], turns, trace["returned"]


def _arguments(args):
    return args if isinstance(args, str) else json.dumps(args)


def _messages(say, ids):
    blocks = [
        *(THINKING["messages"] if say.thinks else []),
        *([] if say.text is None else [{"type": "text", "text": say.text}]),
    ]
    blocks += [
        {"type": "tool_use", "id": id_, "name": name, "input": args}
        | ({"name": name.name, "toolset_name": "computer"} if isinstance(name, Member) else {})
        for id_, (name, args) in zip(ids, say.calls, strict=True)
    ]
    stop = {"length": "max_tokens"}.get(say.stop, say.stop) or ("tool_use" if say.calls else "end_turn")
    usage = {
        "input_tokens": 100,
        "output_tokens": 20,
        "cache_read_input_tokens": 1000,
        "cache_creation_input_tokens": 50,
    }
    return {
        "id": "msg",
        "type": "message",
        "role": "assistant",
        "model": "m",
        "content": blocks,
        "stop_reason": stop,
        "usage": usage,
    }


def _completions(say, ids):
    calls = [
        {"id": id_, "type": "function", "function": {"name": name, "arguments": _arguments(args)}}
        for id_, (name, args) in zip(ids, say.calls, strict=True)
    ]
    message = {"role": "assistant", "content": say.text, "refusal": None, "tool_calls": calls or None} | (
        THINKING["completions"] if say.thinks else {}
    )
    stop = {"refusal": "content_filter"}.get(say.stop, say.stop) or ("tool_calls" if calls else "stop")
    usage = {
        "prompt_tokens": 1150,
        "completion_tokens": 20,
        "total_tokens": 1170,
        "prompt_tokens_details": {"cached_tokens": 1000, "cache_write_tokens": 50},
    }
    return {
        "id": "c",
        "object": "chat.completion",
        "created": 1,
        "model": "m",
        "choices": [{"index": 0, "message": message, "finish_reason": stop}],
        "usage": usage,
    }


def _responses(say, ids):
    output = list(THINKING["responses"]) if say.thinks else []
    if say.text is not None:
        output.append(
            {
                "type": "message",
                "id": "m",
                "role": "assistant",
                "status": "completed",
                "content": [{"type": "output_text", "text": say.text, "annotations": []}],
            }
        )
    output += [
        {"type": "computer_call", "id": f"cu_{id_}", "call_id": id_, "status": "completed", **args}
        if name is COMPUTER_CALL
        else {"type": "function_call", "call_id": id_, "name": name, "arguments": _arguments(args)}
        for id_, (name, args) in zip(ids, say.calls, strict=True)
    ]
    reason = {"length": "max_output_tokens", "refusal": "content_filter"}.get(say.stop, say.stop)
    usage = {
        "input_tokens": 1150,
        "output_tokens": 20,
        "total_tokens": 1170,
        "input_tokens_details": {"cached_tokens": 1000, "cache_write_tokens": 50},
    }
    return {
        "id": "r",
        "object": "response",
        "model": "m",
        "status": "incomplete" if reason else "completed",
        "incomplete_details": reason and {"reason": reason},
        "error": None,
        "output": output,
        "usage": usage,
    }


_FORMS = {"messages": _messages, "completions": _completions, "responses": _responses}


class Scripted(ThreadingHTTPServer):
    """`scripts` has the turns for each prompt, or for "" to match any. The last turn repeats.

    A turn may be a function of the request. With `streams` off, a request for a stream is answered with JSON.
    """

    request_queue_size = 1024

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.scripts, self.requests, self.headers = {}, [], []
        self.paths, self.streams = [], True
        self.played = Counter()
        self.over = threading.Event()

    def play(self, *turns):
        self.scripts[""] = list(turns)

    def handle_error(self, request, client_address):
        """A client that gave up has closed its end."""


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server, body = self.server, json.loads(self.rfile.read(int(self.headers["content-length"])))
        server.requests.append(body)
        server.headers.append(self.headers)
        sent = json.dumps(body)
        key = max((prompt for prompt in server.scripts if json.dumps(prompt)[1:-1] in sent), key=len)
        number, script = server.played[key], server.scripts[key]
        server.played[key] += 1
        turn = script[min(number, len(script) - 1)]
        server.paths.append(self.path)
        turn = turn(body) if callable(turn) else turn
        if turn is HANG:
            server.over.wait(60)
        elif isinstance(turn, Fail):
            error = {"type": "error", "error": {"message": turn.message, **turn.fields}}
            self._send(turn.status, json.dumps(error).encode(), turn.headers)
        elif isinstance(turn, Raw):
            self._send(200, turn.body, {"content-type": turn.kind})
        else:
            self._reply(turn, body, number)

    def _reply(self, turn, body, number):
        api = self.path.partition("?")[0].rpartition("/")[2]
        api = api if api in _FORMS else "messages"  # Bedrock and Vertex have paths of their own.
        say = turn.say if isinstance(turn, Broken) else turn
        reply = _FORMS[api](say, [f"id_{number}_{n}" for n in range(len(say.calls))]) | say.fields
        if say.prompt_tokens is not None:
            reply["usage"] = {"prompt_tokens" if api == "completions" else "input_tokens": say.prompt_tokens}
        on_bedrock = self.path.endswith("invoke-with-response-stream")
        if not (self.server.streams and (body.get("stream") or on_bedrock)):
            self._send(200, json.dumps(reply).encode(), {})
            return
        output, ending = events.OF[api](reply)
        if isinstance(turn, Broken):
            ending = [events.error(api, turn.how)] if isinstance(turn.how, dict) else []
        encode = events.aws_frame if on_bedrock else events.sse
        self.send_response(200)
        self.send_header("content-type", "text/event-stream")
        if getattr(turn, "how", None) == "cut":
            self.send_header("content-length", "1000000")
        self.end_headers()
        self.wfile.write(b"".join(map(encode, [*output, *ending])))
        while getattr(turn, "how", None) in ("writes on", "stalls") and not self.server.over.wait(0.05):
            self.wfile.write(encode(output[-1]) if turn.how == "writes on" else b": keep-alive\n\n")

    def _send(self, status, data, headers):
        self.send_response(status)
        for name, value in ({"content-type": "application/json", "content-length": len(data)} | headers).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *args):
        pass
