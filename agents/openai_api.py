"""`openai:MODEL`: Chat Completions, which most servers speak, or the Responses API."""

import json
import os
import re
from collections.abc import Sequence
from typing import Any, Literal

from pytest_clinicare import SetupError, Toolbox

from .conversation import Conversation, Stop, ToolCall, Turn, present
from .loop import ModelAgent
from .options import Options
from .provider import Busy, import_sdk

_STOPS: dict[str, Stop] = {
    "length": "length",
    "max_output_tokens": "length",
    "max_messages": "length",
    "reasoning_deadline_exceeded": "length",
    "content_filter": "refusal",
    "steered": "pause",
}
# A server with no parser for reasoning leaves it in the text, where a draft verdict would be read as the answer.
_THINKING = re.compile(r"\A.*</think>", re.DOTALL)


class _Options(Options, frozen=True):
    api: Literal["chat", "responses"] = "chat"


class OpenAIAgent(ModelAgent):
    def __init__(self, model: str, /, **given: Any) -> None:
        options, sdk = _Options.read(given), import_sdk("openai")
        if not os.environ.get("OPENAI_API_KEY"):
            raise SetupError("openai:MODEL needs a key. Set OPENAI_API_KEY; for a local server, to any value.")
        self.client = sdk.OpenAI(max_retries=0)
        self._api = options.api
        super().__init__(sdk, model, options, self.client.base_url)

    def begin(self, toolbox: Toolbox) -> Conversation:
        tools = [{"name": t.name, "description": t.description, "parameters": t.input_schema} for t in toolbox.tools]
        return _Chat(self, tools) if self._api == "chat" else _Responses(self, tools)


class _Chat:
    def __init__(self, agent: OpenAIAgent, tools: list[dict[str, Any]]) -> None:
        self._agent = agent
        self._tools = [{"type": "function", "function": tool} for tool in tools]
        system = agent.options.system
        self._history: list[dict[str, Any]] = [{"role": "system", "content": system}] if system else []

    def request(self, timeout: float) -> Any:
        options = self._agent.options
        return self._agent.client.chat.completions.create(
            model=self._agent.model,
            messages=self._history,
            tools=self._tools,
            timeout=timeout,
            extra_body=options.body,
            **present({"max_completion_tokens": options.max_output_tokens, "reasoning_effort": options.effort}),
        )

    def read(self, response: dict[str, Any]) -> Turn:
        choice = response["choices"][0]
        if choice.get("finish_reason") in ("error", "abort"):
            raise Busy(f"the reply broke off: {choice.get('error') or choice['finish_reason']}")
        message, calls, echoed = choice["message"], [], []
        for number, call in enumerate(message.get("tool_calls") or []):
            function = call["function"]
            calls.append(ToolCall(call.get("id") or f"call_{len(self._history)}_{number}", *_asked(function)))
            echoed.append(call | {"id": calls[-1].id, "function": function | _sendable(calls[-1])})
        content = message.get("content") or ""
        text = content if isinstance(content, str) else "".join(part.get("text") or "" for part in content)
        stop = "refusal" if message.get("refusal") else _STOPS.get(choice.get("finish_reason", ""), "end")
        usage = _usage(response.get("usage"), "prompt_tokens", "completion_tokens")
        if text.strip() or calls:
            # Other fields, such as a gateway's signed reasoning, go back as they came.
            sent = {"role": "assistant", "content": content if text.strip() else None, "tool_calls": echoed}
            self._history.append(present(message | sent | {"annotations": None}))
        return Turn(_THINKING.sub("", text), calls, stop, usage, message)

    def answer(self, replies: Sequence[tuple[ToolCall, str, bool]]) -> None:
        self._history += [{"role": "tool", "tool_call_id": call.id, "content": _marked(*r)} for call, *r in replies]

    def say(self, text: str) -> None:
        self._history.append({"role": "user", "content": text})


class _Responses:
    """Nothing is stored with the provider, so each request carries the whole history, reasoning included."""

    def __init__(self, agent: OpenAIAgent, tools: list[dict[str, Any]]) -> None:
        self._agent = agent
        self._tools = [{"type": "function", "strict": False, **tool} for tool in tools]
        self._history: list[dict[str, Any]] = []

    def request(self, timeout: float) -> Any:
        options = self._agent.options
        optional = {
            "instructions": options.system,
            "max_output_tokens": options.max_output_tokens,
            "reasoning": options.effort and {"effort": options.effort},
        }
        return self._agent.client.responses.create(
            model=self._agent.model,
            input=self._history,
            tools=self._tools,
            store=False,
            include=["reasoning.encrypted_content"],
            timeout=timeout,
            extra_body=options.body,
            **present(optional),
        )

    def read(self, response: dict[str, Any]) -> Turn:
        if (status := response.get("status") or "completed") not in ("completed", "incomplete"):
            raise Busy(f"the response is {status}")
        reason = (response.get("incomplete_details") or {}).get("reason", "")
        stop = _STOPS.get(reason, "length") if status == "incomplete" else "end"
        calls, texts, kept = [], [], []
        for item in response["output"] or []:
            if item["type"] == "function_call":
                calls.append(ToolCall(item["call_id"], *_asked(item)))
                kept.append(present(item | _sendable(calls[-1])))
            elif item["type"] == "message":
                parts = item.get("content") or []
                stop = "refusal" if any(part["type"] == "refusal" for part in parts) else stop
                parts = [part for part in parts if (part.get("text") or "").strip()]
                texts += [part["text"] for part in parts]
                kept += [item | {"content": parts}] if parts else []
            else:
                kept.append(item)
        usage = _usage(response.get("usage"), "input_tokens", "output_tokens")
        # llama.cpp calls a reply complete though it was cut off.
        cap = self._agent.options.max_output_tokens
        if stop == "end" and cap and usage and usage["output_tokens"] >= cap:
            stop = "length"
        # The API refuses reasoning that nothing follows.
        self._history += kept if calls or texts else []
        return Turn(_THINKING.sub("", "\n".join(texts)), calls, stop, usage, response["output"])

    def answer(self, replies: Sequence[tuple[ToolCall, str, bool]]) -> None:
        self._history += [
            {"type": "function_call_output", "call_id": call.id, "output": _marked(*reply)} for call, *reply in replies
        ]

    def say(self, text: str) -> None:
        self._history.append({"role": "user", "content": text})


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


def _usage(counts: dict[str, Any] | None, read: str, written: str) -> dict[str, int] | None:
    """Here, unlike ours, the count of input includes the cached tokens."""
    if not counts:
        return None
    details = counts.get(f"{read}_details") or {}
    cached, stored = details.get("cached_tokens") or 0, details.get("cache_write_tokens") or 0
    return {
        "input_tokens": max(0, (counts.get(read) or 0) - cached - stored),
        "output_tokens": counts.get(written) or 0,
        "cache_read_tokens": cached,
        "cache_write_tokens": stored,
    }
