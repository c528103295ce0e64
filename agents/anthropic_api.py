"""`anthropic:MODEL`: the Messages API."""

from collections.abc import Sequence
from typing import Any

from pytest_clinicare import SetupError, Toolbox

from .conversation import Stop, ToolCall, Turn, present
from .loop import ModelAgent
from .options import Options
from .provider import import_sdk

_STOPS: dict[str, Stop] = {
    "max_tokens": "length",
    "model_context_window_exceeded": "context",
    "pause_turn": "pause",
    "refusal": "refusal",
    "schema_enforcement_failed": "discard",
}
_USAGE = {
    "input_tokens": "input_tokens",
    "output_tokens": "output_tokens",
    "cache_read_tokens": "cache_read_input_tokens",
    "cache_write_tokens": "cache_creation_input_tokens",
}
_CACHED = {"cache_control": {"type": "ephemeral"}}


class _Options(Options, frozen=True):
    cache: bool = True


class AnthropicAgent(ModelAgent):
    def __init__(self, model: str, /, **given: Any) -> None:
        options, sdk = _Options.read(given), import_sdk("anthropic")
        self.cache = options.cache
        try:
            self.client = client = sdk.Anthropic(max_retries=0)
        except sdk.AnthropicError as error:
            raise SetupError(f"The anthropic SDK cannot read its credentials: {error}") from None
        if not (client.api_key or client.auth_token or client.credentials):
            raise SetupError("anthropic:MODEL needs a key. Set ANTHROPIC_API_KEY; for a local server, to any value.")
        super().__init__(sdk, model, options, client.base_url)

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
        self._history: list[dict[str, Any]] = []

    def request(self, timeout: float) -> Any:
        options, messages = self._agent.options, list(self._history)
        if self._agent.cache and messages[-1]["role"] == "user":
            *blocks, last = messages[-1]["content"]
            messages[-1] = {"role": "user", "content": [*blocks, last | _CACHED]}
        return self._agent.client.messages.create(
            model=self._agent.model,
            messages=messages,
            tools=self._tools,
            max_tokens=options.max_output_tokens or 16_000,
            timeout=timeout,
            extra_body=options.body,
            **present({"system": options.system, "output_config": options.effort and {"effort": options.effort}}),
        )

    def read(self, response: dict[str, Any]) -> Turn:
        blocks, stop = response["content"] or [], _STOPS.get(response.get("stop_reason", ""), "end")
        calls, kept = [], []
        for block in blocks:
            if block["type"] == "tool_use":
                calls.append(ToolCall(block["id"], block["name"], block.get("input")))
                kept.append(block if isinstance(block.get("input"), dict) else block | {"input": {}})
            elif block["type"] != "text":
                kept.append(block)  # Thinking is signed, and must go back as it came.
            elif (block.get("text") or "").strip():
                kept.append(present(block))
        counts = response.get("usage")
        usage = {ours: counts.get(theirs) or 0 for ours, theirs in _USAGE.items()} if counts else None
        if kept and stop != "discard":
            self._history.append({"role": "assistant", "content": kept})
        return Turn("".join(block["text"] for block in kept if block["type"] == "text"), calls, stop, usage, blocks)

    def answer(self, replies: Sequence[tuple[ToolCall, str, bool]]) -> None:
        results = [
            {"type": "tool_result", "tool_use_id": call.id, "content": text, "is_error": failed}
            for call, text, failed in replies
        ]
        self._history.append({"role": "user", "content": results})

    def say(self, text: str) -> None:
        self._history.append({"role": "user", "content": [{"type": "text", "text": text}]})
