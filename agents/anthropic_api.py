"""Implements the agent `anthropic:MODEL`, on the Messages API."""

from collections.abc import Sequence
from typing import Any

from pytest_clinicare import Image, Toolbox

from .conversation import EMPTY_REPLY, Conversation, ToolCall, ToolResult, Turn, present
from .model_agent import ModelAgent
from .options import ModelOptions
from .stop_reasons import read_stop
from .streams import add_messages_event
from .usage import anthropic_tokens

_CACHED = {"cache_control": {"type": "ephemeral"}}


class _AnthropicOptions(ModelOptions, frozen=True):
    cache: bool = True


class AnthropicAgent(ModelAgent):
    def __init__(self, model: str, /, **given: Any) -> None:
        options = _AnthropicOptions.read(given)
        self.cache = options.cache
        super().__init__("anthropic", model, options)

    def begin(self, toolbox: Toolbox) -> Conversation:
        return _Messages(self, toolbox)


class _Messages(Conversation):
    add_event = staticmethod(add_messages_event)
    tokens = staticmethod(anthropic_tokens)

    def __init__(self, agent: AnthropicAgent, toolbox: Toolbox) -> None:
        self._agent = agent
        self._tools = [dict(vars(tool)) for tool in toolbox.tools]
        if agent.cache:
            # The last tool takes the answer and differs by scenario. Those before it are the same in every case.
            for tool in self._tools[-2:-1]:
                tool |= _CACHED
        self.history = []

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

    def add_results(self, results: Sequence[ToolResult]) -> None:
        blocks = [
            {
                "type": "tool_result",
                "tool_use_id": result.call.id,
                "content": [self.text_part(result.text), *result.images] if result.images else result.text,
                "is_error": result.failed,
            }
            for result in results
        ]
        self.history.append({"role": "user", "content": blocks})

    def image_part(self, image: Image) -> dict[str, Any]:
        return {"type": "image", "source": {"type": "base64", "media_type": image.media_type, "data": image.base64}}

    def add_user_message(self, text: str, images: Sequence[Image] = ()) -> None:
        # Only a block can be marked for the cache.
        self.history.append({"role": "user", "content": [self.text_part(text), *map(self.image_part, images)]})

    def history_changed(self) -> None:
        """Remove the thinking blocks, whose signatures may cover the messages before them."""
        for message in self.history:
            kept = [block for block in message["content"] if block["type"] not in ("thinking", "redacted_thinking")]
            message["content"] = kept or [self.text_part(EMPTY_REPLY)]
