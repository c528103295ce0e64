"""What the tool loop needs from a model's API."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from .stop_reasons import StopKind
from .usage import Tokens

EMPTY_REPLY = "(no reply)"
"""Stands in the history for an empty reply. Servers refuse an empty message, and a user's straight after a tool's."""


@dataclass(frozen=True)
class ToolCall:
    id: str
    name: str
    arguments: object
    """As the model wrote them, which may be anything."""


@dataclass(frozen=True)
class Turn:
    text: str
    """Without the thinking that the API keeps apart. Thinking between tags is still in it."""
    calls: list[ToolCall]
    stop: StopKind
    reason: object
    """The server's own word for why the reply ended."""
    message: Any
    """In the API's own form, for the trace."""
    history: list[dict[str, Any]]
    """What the history gains if the reply is kept."""


class Conversation(Protocol):
    """One case's history, in one API's form."""

    history: list[dict[str, Any]]

    def request(self, timeout: float, stream: bool) -> Any:
        """Returns the SDK's context manager that sends the history once, and leaves the response unread."""

    def add_event(self, reply: dict[str, Any], event: dict[str, Any]) -> int:
        """Merges a stream's event into `reply`, and returns how many characters of output it held."""

    def tokens(self, reply: dict[str, Any]) -> Tokens | None:
        """Returns the usage that a whole or partial reply reports."""

    def read(self, reply: dict[str, Any]) -> Turn: ...

    def answer(self, replies: Sequence[tuple[ToolCall, str, bool]]) -> None:
        """Adds each call's result, and whether it failed."""

    def say(self, text: str) -> None: ...


def present(fields: dict[str, Any]) -> dict[str, Any]:
    """Drops null and empty fields, which servers refuse though they themselves sent them."""
    return {name: value for name, value in fields.items() if value not in (None, "", [])}
