"""`openai:MODEL`: Chat Completions, which most servers speak, or the Responses API."""

import json
import re
from collections.abc import Sequence
from typing import Any, Literal

from pytest_clinicare import Toolbox

from .conversation import EMPTY_REPLY, Conversation, ToolCall, Turn, present
from .model_agent import ModelAgent
from .options import ModelOptions
from .stop_reasons import is_known, read_stop
from .streams import add_chat_event, add_responses_event
from .usage import Tokens, openai_tokens

_REASONING = re.compile("reason|think|thought")


class _OpenAIOptions(ModelOptions, frozen=True):
    api: Literal["chat", "responses"] | None = None


class OpenAIAgent(ModelAgent):
    def __init__(self, model: str, /, **given: Any) -> None:
        options = _OpenAIOptions.read(given)
        # The SDK's address for Vertex is that of the Responses API.
        self._api = options.api or ("responses" if options.cloud == "vertex" else "chat")
        super().__init__("openai", model, options)

    def begin(self, toolbox: Toolbox) -> Conversation:
        tools = [{"name": t.name, "description": t.description, "parameters": t.input_schema} for t in toolbox.tools]
        return _Chat(self, tools) if self._api == "chat" else _Responses(self, tools)


class _Chat:
    def __init__(self, agent: OpenAIAgent, tools: list[dict[str, Any]]) -> None:
        self._agent = agent
        self._tools = [{"type": "function", "function": tool} for tool in tools]
        system = agent.options.system
        self.history: list[dict[str, Any]] = [{"role": "system", "content": system}] if system else []

    def request(self, timeout: float, stream: bool) -> Any:
        options = self._agent.options
        return self._agent.client.chat.completions.with_streaming_response.create(
            model=self._agent.model,
            messages=self.history,
            tools=self._tools,
            timeout=timeout,
            extra_body=options.body,
            **({"stream": True, "stream_options": {"include_usage": True}} if stream else {}),
            **present({"max_completion_tokens": options.max_output_tokens, "reasoning_effort": options.effort}),
        )

    def add_event(self, reply: dict[str, Any], event: dict[str, Any]) -> int:
        return add_chat_event(reply, event)

    def tokens(self, reply: dict[str, Any]) -> Tokens | None:
        return openai_tokens(reply.get("usage"))

    def read(self, reply: dict[str, Any]) -> Turn:
        choice = reply["choices"][0]
        message, calls, echoed = choice.get("message") or {}, [], []
        for number, call in enumerate(message.get("tool_calls") or []):
            function = call["function"]
            calls.append(ToolCall(call.get("id") or f"call_{len(self.history)}_{number}", *_asked(function)))
            own = {"id": calls[-1].id, "type": "function", "function": function | _sendable(calls[-1]), "index": None}
            echoed.append(present(call | own))
        content = message.get("content") or ""
        text = content if isinstance(content, str) else "".join(map(_text, content))
        reason = choice.get("error") or choice.get("finish_reason")
        stop = "broken" if choice.get("error") else "refusal" if message.get("refusal") else read_stop(reason)
        # A gateway may call the ending normal, and keep the vendor's own word beside it.
        if stop == "end" and is_known(native := choice.get("native_finish_reason")):
            reason, stop = native, read_stop(native)
        content = content if text.strip() else None if calls else EMPTY_REPLY
        # Other fields go back as they came. A server may insist on its reasoning, even when that is empty.
        sent = present(message | {"role": "assistant", "content": content, "tool_calls": echoed, "annotations": None})
        sent |= {name: value for name, value in message.items() if _REASONING.search(name) and value is not None}
        return Turn(text, calls, stop, reason, message, [sent])

    def answer(self, replies: Sequence[tuple[ToolCall, str, bool]]) -> None:
        self.history += [{"role": "tool", "tool_call_id": call.id, "content": _marked(*r)} for call, *r in replies]

    def say(self, text: str) -> None:
        self.history.append({"role": "user", "content": text})


class _Responses:
    """Nothing is stored with the provider, so each request carries the whole history, reasoning included."""

    def __init__(self, agent: OpenAIAgent, tools: list[dict[str, Any]]) -> None:
        self._agent = agent
        self._tools = [{"type": "function", "strict": False, **tool} for tool in tools]
        self.history: list[dict[str, Any]] = []

    def request(self, timeout: float, stream: bool) -> Any:
        options = self._agent.options
        optional = {
            "instructions": options.system,
            "max_output_tokens": options.max_output_tokens,
            "reasoning": options.effort and {"effort": options.effort},
        }
        return self._agent.client.responses.with_streaming_response.create(
            model=self._agent.model,
            input=self.history,
            tools=self._tools,
            store=False,
            include=["reasoning.encrypted_content"],
            timeout=timeout,
            extra_body=options.body,
            **({"stream": True} if stream else {}),
            **present(optional),
        )

    def add_event(self, reply: dict[str, Any], event: dict[str, Any]) -> int:
        return add_responses_event(reply, event)

    def tokens(self, reply: dict[str, Any]) -> Tokens | None:
        return openai_tokens(reply.get("usage"))

    def read(self, reply: dict[str, Any]) -> Turn:
        output, reason = reply.get("output") or [], reply.get("status")
        if cause := (reply.get("incomplete_details") or {}).get("reason"):
            reason = cause
        elif any(item.get("status") == "incomplete" for item in output):
            reason = "incomplete"
        stop = read_stop(reason)
        calls, kept = [], []
        for item in output:
            if item["type"] == "function_call":
                calls.append(ToolCall(item["call_id"], *_asked(item)))
                kept.append(present(item | _sendable(calls[-1])))
            elif item["type"] == "message":
                parts = item.get("content") or []
                stop = "refusal" if any(part["type"] == "refusal" for part in parts) else stop
                parts = [part for part in parts if _text(part).strip()]
                kept += [item | {"content": parts}] if parts else []
            else:
                kept.append(item)
        messages = [item for item in kept if item["type"] == "message"]
        text = "\n".join(_text(p) for item in messages if item.get("phase") != "commentary" for p in item["content"])
        # llama.cpp calls a reply complete though it was cut off.
        cap, tokens = self._agent.options.max_output_tokens, self.tokens(reply)
        if (stop == "end" or reason == "incomplete") and cap and tokens and tokens.output_tokens >= cap:
            stop = "length"
        # The API refuses reasoning that nothing follows.
        history = kept if calls or messages else [{"role": "assistant", "content": EMPTY_REPLY}]
        return Turn(text, calls, stop, reason, output, history)

    def answer(self, replies: Sequence[tuple[ToolCall, str, bool]]) -> None:
        self.history += [
            {"type": "function_call_output", "call_id": call.id, "output": _marked(*reply)} for call, *reply in replies
        ]

    def say(self, text: str) -> None:
        self.history.append({"role": "user", "content": text})


def _asked(function: dict[str, Any]) -> tuple[str, object]:
    return function.get("name") or "unnamed", function.get("arguments")


def _sendable(call: ToolCall) -> dict[str, str]:
    """Servers parse the arguments in the history, and fail the whole request on any that are not an object."""
    text = call.arguments if isinstance(call.arguments, str) else json.dumps(call.arguments)
    try:
        is_object = isinstance(json.loads(text), dict)
    except (ValueError, RecursionError):
        is_object = False
    return {"name": call.name, "arguments": text if is_object else "{}"}


def _marked(text: object, failed: object) -> str:
    return f"Error: {text}" if failed else str(text)


def _text(part: dict[str, Any]) -> str:
    """Returns the text of a part of a message, unless the part is thinking."""
    is_text = part.get("type", "text") in ("text", "output_text") and not part.get("thought")
    return (part.get("text") or "") if is_text else ""
