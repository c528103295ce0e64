"""What the tool loop needs from a model's API."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, Protocol

Stop = Literal["end", "pause", "length", "context", "refusal", "discard"]


@dataclass(frozen=True)
class ToolCall:
    id: str
    name: str
    arguments: object
    """As the model wrote them, which may be anything."""


@dataclass(frozen=True)
class Turn:
    text: str
    """Never the model's thinking."""
    calls: list[ToolCall]
    stop: Stop
    usage: dict[str, int] | None
    """By the keywords of `Sandbox.add_usage`. None if the server gave none."""
    message: Any
    """In the API's own form, for the trace."""


class Conversation(Protocol):
    """One case's history, in one API's form."""

    def request(self, timeout: float) -> Any:
        """Sends the history once, and returns the SDK's response."""

    def read(self, response: dict[str, Any]) -> Turn:
        """Adds the model's reply to the history, unless it is to be discarded."""

    def answer(self, replies: Sequence[tuple[ToolCall, str, bool]]) -> None:
        """Adds each call's result, and whether it failed."""

    def say(self, text: str) -> None: ...


def present(fields: dict[str, Any]) -> dict[str, Any]:
    """Servers refuse a null or empty field that they themselves sent."""
    return {name: value for name, value in fields.items() if value not in (None, "", [])}
