"""Defines `Toolbox`, which adapts a sandbox to a model: JSON arguments, paged replies, and a tool for the answer."""

from __future__ import annotations

import json
from collections.abc import Sequence
from typing import Any, NamedTuple, Self

from pydantic_core import from_json

from .._errors import ToolError
from .._text import clip, plain
from .argument_repair import with_lists, without_nulls
from .attachments import Image
from .recorder import UNPARSED
from .sandbox import Sandbox
from .tool import Tool
from .trace import encode

SUBMIT = "submit_answer"
COMMIT = "commit_verdict"


class _TextReply(NamedTuple):
    text: str
    failed: bool


class Reply(_TextReply):
    """A tool's reply for a model: `text`, `failed` and `images`. It unpacks as `text, failed`."""

    images: Sequence[Image] = ()

    def __new__(cls, text: str, failed: bool = False, images: Sequence[Image] = ()) -> Self:
        reply = super().__new__(cls, text, failed)
        reply.images = images
        return reply


class Toolbox:
    """A case's tools for a model. Offer it `tools`, pass each call to `run`, and stop when there is an `answer`."""

    def __init__(self, sandbox: Sandbox) -> None:
        self._sandbox = sandbox
        self._format = sandbox._recorder.answer_format
        self.answer: dict[str, Any] | None = None
        """The first well-formed answer that was submitted. Return it."""

    @property
    def tools(self) -> list[Tool]:
        """The sandbox's tools, and `submit_answer`."""
        about = "Submits your final answer, and ends the case. Call it once, when your investigation is complete."
        return [*self._sandbox.tools, Tool(SUBMIT, about, from_json(encode(self._format.schema)))]

    @property
    def instructions(self) -> str:
        """The text that tells the model how to answer. It goes after the task's prompt."""
        return f"Give the answer by calling {SUBMIT}. {self._format.instructions}".strip()

    def is_answer(self, report: str) -> bool:
        """Return whether text that the model ended with can be graded."""
        return self._format.problem(report) is None

    def run(self, name: str, arguments: object) -> Reply:
        """Run a model's tool call, whose `arguments` are a dict or its JSON.

        Whatever the model got wrong comes back as `text`, with `failed` set. A long result comes in pages, each of
        which says how to get the next.
        """
        if self.answer is not None:
            return Reply("The answer has been submitted, and the case is over.", failed=True)
        args = _as_object(arguments)
        if name == SUBMIT:
            return self._submit(args)
        if args is None:
            args = {UNPARSED: clip(arguments if isinstance(arguments, str) else json.dumps(plain(arguments)), 2000)}
        recorder = self._sandbox._recorder
        if spec := recorder.toolset.specs.get(str(name)):
            schema = spec.describe().input_schema
            args = without_nulls(with_lists(args, schema), schema)
        try:
            result = recorder.call(name, args, paged=True)
        except ToolError as error:
            return Reply(str(error), failed=True)
        return Reply(encode(result).decode(), images=recorder.images(result))

    def _submit(self, args: dict[str, Any] | None) -> Reply:
        if args is None:
            return Reply("The arguments must be one JSON object. Nothing was submitted.", failed=True)
        answer = with_lists(args, self._format.schema)
        is_open = self._sandbox._recorder.final_call is None
        if problem := self._format.problem(answer) or (is_open and self._format.too_early(answer)):
            return Reply(f"{problem} Nothing was submitted.", failed=True)
        self.answer = answer
        return Reply("Submitted.")


def _parsed(value: object) -> object:
    try:
        return json.loads(value) if isinstance(value, str) else value
    except (ValueError, RecursionError):
        return value


def _as_object(arguments: object) -> dict[str, Any] | None:
    if isinstance(arguments, str) and not arguments.strip():
        return {}  # Gateways write a call that has no arguments as empty text.
    parsed = plain(_parsed(arguments))
    return parsed if isinstance(parsed, dict) else None
