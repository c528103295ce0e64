"""`anthropic:MODEL`: the Messages API."""

from collections.abc import Sequence
from typing import Any

from pytest_clinicare import Toolbox

from .conversation import EMPTY_REPLY, ToolCall, Turn, present
from .model_agent import ModelAgent
from .options import ModelOptions
from .stop_reasons import read_stop
from .streams import add_messages_event
from .usage import Tokens, anthropic_tokens

_CACHED = {"cache_control": {"type": "ephemeral"}}


class _AnthropicOptions(ModelOptions, frozen=True):
    cache: bool = True


class AnthropicAgent(ModelAgent):
    def __init__(self, model: str, /, **given: Any) -> None:
        options = _AnthropicOptions.read(given)
        self.cache = options.cache
        super().__init__("anthropic", model, options)

    def begin(self, toolbox: Toolbox) -> "_Messages":
        return _Messages(self, toolbox)


class _Messages:
    def __init__(self, agent: AnthropicAgent, toolbox: Toolbox) -> None:
        self._agent = agent
        self._tools = [dict(vars(tool)) for tool in toolbox.tools]
        if agent.cache:
            # The last tool takes the answer and differs by scenario. Those before it are the same in every case.
            for tool in self._tools[-2:-1]:
                tool |= _CACHED
        self.history: list[dict[str, Any]] = []

    def request(self, timeout: float, stream: bool) -> Any:
        options, messages = self._agent.options, list(self.history)
        if self._agent.cache and messages[-1]["role"] == "user":
            *blocks, last = messages[-1]["content"]
            messages[-1] = {"role": "user", "content": [*blocks, last | _CACHED]}
        return self._agent.client.messages.with_streaming_response.create(
            model=self._agent.model,
            messages=messages,
            tools=self._tools,
            max_tokens=options.max_output_tokens or 16_000,
            timeout=timeout,
            extra_body=options.body,
            **({"stream": True} if stream else {}),
            **present({"system": options.system, "output_config": options.effort and {"effort": options.effort}}),
        )

    def add_event(self, reply: dict[str, Any], event: dict[str, Any]) -> int:
        return add_messages_event(reply, event)

    def tokens(self, reply: dict[str, Any]) -> Tokens | None:
        return anthropic_tokens(reply.get("usage"))

    def read(self, reply: dict[str, Any]) -> Turn:
        blocks, reason = reply["content"] or [], reply.get("stop_reason")
        calls, kept = [], []
        for block in blocks:
            if block["type"] == "tool_use":
                calls.append(ToolCall(block["id"], block["name"], block.get("input")))
                kept.append(block if isinstance(block.get("input"), dict) else block | {"input": {}})
            elif block["type"] != "text":
                kept.append(block)  # Thinking is signed, and must go back as it came.
            elif (block.get("text") or "").strip():
                kept.append(present(block))
        text, stop = "".join(block["text"] for block in kept if block["type"] == "text"), read_stop(reason)
        if not (text or calls or stop == "pause"):
            kept.append({"type": "text", "text": EMPTY_REPLY})
        return Turn(text, calls, stop, reason, blocks, [{"role": "assistant", "content": kept}] if kept else [])

    def answer(self, replies: Sequence[tuple[ToolCall, str, bool]]) -> None:
        results = [
            {"type": "tool_result", "tool_use_id": call.id, "content": text, "is_error": failed}
            for call, text, failed in replies
        ]
        self.history.append({"role": "user", "content": results})

    def say(self, text: str) -> None:
        self.history.append({"role": "user", "content": [{"type": "text", "text": text}]})
