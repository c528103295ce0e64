"""Reads the tokens that a reply is billed for."""

from typing import Any, NamedTuple

CHARACTERS_PER_TOKEN = 4
"""For estimates, where a server gave no count."""


class Tokens(NamedTuple):
    """The tokens of one request, under the names that `Sandbox.add_usage` takes."""

    input_tokens: int = 0
    output_tokens: int = 0
    cache_read_tokens: int = 0
    cache_write_tokens: int = 0

    @property
    def prompt(self) -> int:
        return self.input_tokens + self.cache_read_tokens + self.cache_write_tokens


def anthropic_tokens(usage: Any) -> Tokens | None:
    if not usage or not isinstance(usage, dict):
        return None
    steps = [step for step in usage.get("iterations") or [] if isinstance(step, dict)]
    # The top level leaves out the server's own steps, such as compaction.
    apart = [step for step in steps if step.get("type") not in ("message", "fallback_message")]
    return Tokens(*map(max, _anthropic_sum([usage, *apart]), _anthropic_sum(steps)))


def _anthropic_sum(parts: list[dict[str, Any]]) -> Tokens:
    names = ("input_tokens", "output_tokens", "cache_read_input_tokens")
    stored = (
        _count(part, "cache_creation_input_tokens")
        or sum(_count(part, f"cache_creation.{name}") for name in part.get("cache_creation") or {})
        for part in parts
    )
    read, written, cached = (sum(_count(part, name) for part in parts) for name in names)
    return Tokens(read, written, cached, sum(stored))


def openai_tokens(usage: Any) -> Tokens | None:
    """Return the tokens in OpenAI's form of usage.

    OpenAI counts cached tokens within the input, and reasoning within the output. Other servers may count them apart,
    which their total shows.
    """
    if not usage or not isinstance(usage, dict):
        return None
    read, written = _count(usage, "prompt_tokens", "input_tokens"), _count(usage, "completion_tokens", "output_tokens")
    inputs, outputs = ("prompt", "input"), ("completion", "output")
    cached = _detail(usage, inputs, "cached_tokens", "prompt_cache_hit_tokens", "cache_read_input_tokens")
    stored = _detail(usage, inputs, "cache_write_tokens", "cache_creation_input_tokens")
    reasoning = _detail(usage, outputs, "reasoning_tokens")
    unlisted = max(0, _count(usage, "total_tokens") - read - written)
    cache = cached + stored
    if cache > read or unlisted == cache + reasoning or unlisted == cache != reasoning:
        unlisted = max(0, unlisted - cache)
    else:
        read -= cache
    if reasoning > written:
        unlisted = max(unlisted, reasoning)
    return Tokens(read, written + unlisted, cached, stored)


def _detail(usage: dict[str, Any], groups: tuple[str, ...], *names: str) -> int:
    return _count(usage, *(f"{group}_tokens_details.{name}" for group in groups for name in names), *names)


def _count(usage: dict[str, Any], *paths: str) -> int:
    """Return the first count above zero among the dotted paths."""
    for path in paths:
        value: Any = usage
        for name in path.split("."):
            value = value.get(name) if isinstance(value, dict) else None
        if isinstance(value, int | float) and value > 0:
            return int(value)
    return 0
