"""Implements the agent `anthropic:MODEL`, on the Messages API."""

from collections.abc import Sequence
from typing import Any, Literal

from pytest_clinicare import Image, Sandbox, ScreenTask, Toolbox

from .anthropic_computer import TOOLSET, AnthropicComputer, Version
from .conversation import EMPTY_REPLY, Conversation, ToolCall, ToolResult, Turn, present
from .model_agent import ModelAgent
from .options import ModelOptions
from .screen_runner import ScreenRunner
from .stop_reasons import read_stop
from .streams import add_messages_event
from .tool_runner import ToolRunner
from .usage import anthropic_tokens

_CACHED = {"cache_control": {"type": "ephemeral"}}


class _AnthropicOptions(ModelOptions, frozen=True):
    cache: bool = True
    computer: Literal[Version, "functions"] | None = None
    oversized_image: Literal["error", "downsize"] | None = None


class AnthropicAgent(ModelAgent):
    def __init__(self, model: str, /, **given: Any) -> None:
        options = _AnthropicOptions.read(given)
        self.cache = options.cache
        super().__init__("anthropic", model, options)
        # Other servers speak the Messages API without having Anthropic's own tools.
        is_anthropic = options.cloud is not None or self.client.base_url.host == "api.anthropic.com"
        self.computer: Literal[Version, "functions"] = options.computer or (TOOLSET if is_anthropic else "functions")
        default = "error" if is_anthropic or self.computer != "functions" else "downsize"
        self.refuses_downsizing = (options.oversized_image or default) == "error"

    def screen_runner(self, task: ScreenTask, sandbox: Sandbox) -> ToolRunner:
        if self.computer == "functions":
            return ScreenRunner(Toolbox(sandbox))
        return AnthropicComputer(Toolbox(sandbox), task, self.computer)

    def begin(self, runner: ToolRunner) -> Conversation:
        return _Messages(self, runner)


class _Messages(Conversation):
    add_event = staticmethod(add_messages_event)
    tokens = staticmethod(anthropic_tokens)

    def __init__(self, agent: AnthropicAgent, runner: ToolRunner) -> None:
        self._agent, self._runner = agent, runner
        self._tools = [dict(tool) for tool in runner.functions]
        self._headers: dict[str, str] = {}
        if isinstance(runner, AnthropicComputer):
            self._tools.insert(0, dict(runner.definition))
            self._headers = runner.headers
        if agent.cache:
            # The last tool takes the answer and differs by scenario. Those before it are the same in every case.
            for tool in self._tools[-2:-1]:
                tool |= _CACHED
        self.history = []

    def request(self, timeout: float, stream: bool) -> Any:
        options, messages = self._agent.options, list(self.history)
        if self._agent.cache and messages[-1]["role"] == "user":
            # The cache is searched only 20 blocks back from a mark, and a batch of actions can add more than that.
            marks = 2 if isinstance(self._runner, ScreenRunner) else 1
            for index in [index for index, message in enumerate(messages) if message["role"] == "user"][-marks:]:
                *blocks, last = messages[index]["content"]
                messages[index] = {"role": "user", "content": [*blocks, last | _CACHED]}
        return self._agent.client.messages.with_streaming_response.create(
            model=self._agent.model,
            messages=messages,
            tools=self._tools,
            max_tokens=options.max_output_tokens or 16_000,
            timeout=timeout,
            extra_body=options.body,
            extra_headers=self._headers,
            **({"stream": True} if stream else {}),
            **present({"system": options.system, "output_config": options.effort and {"effort": options.effort}}),
        )

    def read(self, reply: dict[str, Any]) -> Turn:
        blocks, reason = reply["content"] or [], reply.get("stop_reason")
        calls, kept = [], []
        for block in blocks:
            if block["type"] == "tool_use":
                calls.append(ToolCall(block["id"], block["name"], block.get("input"), block.get("toolset_name")))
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
                **present({"toolset_name": result.call.toolset}),
            }
            for result in results
        ]
        self.history.append({"role": "user", "content": blocks})

    def image_part(self, image: Image) -> dict[str, Any]:
        return {"type": "image", "source": {"type": "base64", "media_type": image.media_type, "data": image.base64}}

    def result_image(self, call: ToolCall, image: Image) -> dict[str, Any]:
        # A screenshot that the server shrinks without a word would shift every click.
        is_exact = self._agent.refuses_downsizing and self._runner.is_screen_call(call)
        return self.image_part(image) | ({"transformations": {"oversized_image": "error"}} if is_exact else {})

    def add_user_message(self, text: str, images: Sequence[Image] = ()) -> None:
        # Only a block can be marked for the cache.
        self.history.append({"role": "user", "content": [self.text_part(text), *map(self.image_part, images)]})

    def history_changed(self) -> None:
        """Remove the thinking blocks, whose signatures may cover the messages before them."""
        for message in self.history:
            kept = [block for block in message["content"] if block["type"] not in ("thinking", "redacted_thinking")]
            message["content"] = kept or [self.text_part(EMPTY_REPLY)]
