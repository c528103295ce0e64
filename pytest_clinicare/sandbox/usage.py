"""Counts the tokens and cost of an agent's model during one case, and keeps the messages that it logs."""

from __future__ import annotations

import math
import time
from dataclasses import dataclass, field
from typing import Any

from pydantic import BaseModel

from .._text import clip, plain
from .trace import encode

TOKEN_KINDS = ("input", "output", "cache_read", "cache_write")
_LOG_BYTES = 20_000_000


class Usage(BaseModel, frozen=True):
    """Token counts and their cost. `input_tokens` leaves out those read from a cache or written to one."""

    input_tokens: int = 0
    output_tokens: int = 0
    cache_read_tokens: int = 0
    cache_write_tokens: int = 0
    cost: float | None = None
    """The cost, or None if any of the tokens has no price."""

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens + self.cache_read_tokens + self.cache_write_tokens

    def __add__(self, other: Usage) -> Usage:
        counts = {f"{kind}_tokens": self.of(kind) + other.of(kind) for kind in TOKEN_KINDS}
        costs = [each.cost for each in (self, other) if each.cost is not None or each.tokens]
        known = [cost for cost in costs if cost is not None]
        return Usage(**counts, cost=round(sum(known), 10) if known and len(known) == len(costs) else None)

    def of(self, kind: str) -> int:
        count: int = getattr(self, f"{kind}_tokens")
        return count


@dataclass
class Meter:
    """The running usage, the limits on tokens and time, and the logged messages of one attempt."""

    prices: dict[str, float] | None = None
    """The price of a million tokens of each kind."""
    max_tokens: int | None = None
    deadline: float = math.inf
    usage: Usage | None = None
    """The usage so far, or None if the agent reported none."""
    messages: list[Any] = field(default_factory=list)
    _logged: int = 0

    @property
    def seconds_left(self) -> float:
        return max(0.0, self.deadline - time.monotonic())

    @property
    def over_limit(self) -> bool:
        return self.usage is not None and self.max_tokens is not None and self.usage.tokens > self.max_tokens

    def add(self, usage: Usage) -> None:
        if any(usage.of(kind) < 0 for kind in TOKEN_KINDS) or not 0 <= (usage.cost or 0) < math.inf:
            raise ValueError(f"Usage cannot be negative or infinite: {usage}")
        if usage.cost is None and self.prices:
            cost = sum(usage.of(kind) * price for kind, price in self.prices.items()) / 1e6
            usage = usage.model_copy(update={"cost": cost})
        self.usage = (self.usage or Usage()) + usage

    def log(self, role: str, content: object, after_call: int) -> None:
        if self._logged > _LOG_BYTES:
            return
        data = plain(content)
        self._logged += len(encode(data))
        if self._logged > _LOG_BYTES:
            role, data = "note", f"The rest is left out, since the messages are over {_LOG_BYTES // 10**6} MB."
        self.messages.append({"role": clip(plain(str(role)), 40), "content": data, "after_call": after_call})
