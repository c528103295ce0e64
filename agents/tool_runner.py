"""Defines `ToolRunner`, which holds the tools that a model is offered and runs the calls of each of its turns."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from pytest_clinicare import Image, Toolbox

from .conversation import ToolCall


@dataclass(frozen=True)
class CallReply:
    text: str
    failed: bool = False
    images: Sequence[Image] = ()


class ToolRunner:
    """Offers each of a case's tools as a function, and runs every call."""

    def __init__(self, toolbox: Toolbox) -> None:
        self.toolbox = toolbox
        self.functions: list[dict[str, Any]] = [vars(tool) for tool in toolbox.tools]
        """The name, description and input schema of each function tool."""
        self.instructions = toolbox.instructions

    def run(self, calls: Sequence[ToolCall]) -> list[CallReply]:
        """Return one reply for each call."""
        return [self.call(call.name, call.arguments) for call in calls]

    def call(self, name: str, arguments: object) -> CallReply:
        reply = self.toolbox.run(name, arguments)
        return CallReply(reply.text, reply.failed, reply.images)

    def is_screen_call(self, call: ToolCall) -> bool:
        """Return whether the call works the screen, so that its images are screenshots."""
        return False
