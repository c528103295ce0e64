"""Defines `Conversation`, the interface between the tool loop and each model API."""

import abc
import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from pytest_clinicare import Image

from .stop_reasons import StopKind
from .usage import Tokens

EMPTY_REPLY = "(no reply)"
"""Stands in the history for an empty reply. Servers refuse an empty message, and a user's straight after a tool's."""


@dataclass(frozen=True)
class ToolCall:
    id: str
    name: str
    arguments: object
    """The arguments as the model wrote them, which may be anything."""
    toolset: str | None = None
    """The vendor's own tool that the call belongs to, if the API says so."""
    safety_checks: tuple[dict[str, Any], ...] = ()
    """The checks that the provider wants acknowledged before the call is carried out."""

    @property
    def has_object_arguments(self) -> bool:
        """Whether the arguments are one whole JSON object."""
        try:
            return isinstance(json.loads(self.arguments) if isinstance(self.arguments, str) else self.arguments, dict)
        except (ValueError, RecursionError):
            return False


@dataclass(frozen=True)
class ToolResult:
    call: ToolCall
    text: str
    failed: bool
    images: list[dict[str, Any]]
    """The parts that `Conversation.result_image` made. The history must hold these very objects, not copies."""


@dataclass(frozen=True)
class Turn:
    """One reply of the model."""

    text: str
    """The text, without the thinking that the API keeps apart. Thinking between tags is still in it."""
    calls: list[ToolCall]
    stop: StopKind
    reason: object
    """The server's own word for why the reply ended."""
    message: Any
    """The reply in the API's own form, for the trace."""
    history: list[dict[str, Any]]
    """The messages to add to the history if the reply is kept."""


class Conversation(abc.ABC):
    """One case's history, in one API's form."""

    history: list[dict[str, Any]]
    allows_truncation = False
    """Whether the requests let the server drop part of the history."""

    @abc.abstractmethod
    def request(self, timeout: float, stream: bool) -> Any:
        """Return the SDK's context manager that sends the history once, and leaves the response unread."""

    @staticmethod
    @abc.abstractmethod
    def add_event(reply: dict[str, Any], event: dict[str, Any]) -> int:
        """Merge a stream's event into `reply`, and return how many characters of output it held."""

    @staticmethod
    @abc.abstractmethod
    def tokens(usage: Any) -> Tokens | None:
        """Return the tokens in the `usage` field of a whole or partial reply."""

    @abc.abstractmethod
    def read(self, reply: dict[str, Any]) -> Turn: ...

    @abc.abstractmethod
    def add_results(self, results: Sequence[ToolResult]) -> None: ...

    @abc.abstractmethod
    def image_part(self, image: Image) -> dict[str, Any]: ...

    def result_image(self, call: ToolCall, image: Image) -> dict[str, Any]:
        """Return the part that holds an image of this call's result."""
        return self.image_part(image)

    def in_place_of(self, image_part: dict[str, Any], note: str) -> dict[str, Any]:
        """Return the part that replaces an image that is removed."""
        return self.text_part(note)

    def text_part(self, text: str) -> dict[str, Any]:
        return {"type": "text", "text": text}

    def add_user_message(self, text: str, images: Sequence[Image] = ()) -> None:
        content = [self.text_part(text), *map(self.image_part, images)] if images else text
        self.history.append({"role": "user", "content": content})

    def history_changed(self) -> None:  # noqa: B027
        """Remove whatever the API refuses after an earlier message has been edited."""


def present(fields: dict[str, Any]) -> dict[str, Any]:
    """Drop null and empty fields, which servers refuse though they themselves sent them."""
    return {name: value for name, value in fields.items() if value not in (None, "", [])}
