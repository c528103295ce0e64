"""Implements the agent `openai:MODEL`, on Chat Completions, which most servers offer, or on the Responses API."""

import json
import re
from collections.abc import Sequence
from typing import Any, Literal

from pytest_clinicare import Image, Sandbox, ScreenTask, SetupError, Toolbox

from .conversation import EMPTY_REPLY, Conversation, ToolCall, ToolResult, Turn, present
from .images import BLANK_IMAGE
from .model_agent import ModelAgent
from .openai_computer import OpenAIComputer, Version, read_computer_call
from .options import ModelOptions
from .screen_runner import ScreenRunner
from .stop_reasons import is_known, read_stop
from .streams import add_chat_event, add_responses_event
from .tool_runner import ToolRunner
from .usage import openai_tokens

_REASONING = re.compile("reason|think|thought")


class _OpenAIOptions(ModelOptions, frozen=True):
    api: Literal["chat", "responses"] | None = None
    computer: Literal[Version, "functions"] | None = None
    acknowledge_safety_checks: bool = False
    screenshot_detail: Literal["auto", "low", "high", "original"] | None = None


class OpenAIAgent(ModelAgent):
    def __init__(self, model: str, /, **given: Any) -> None:
        options = _OpenAIOptions.read(given)
        # The SDK's address for Vertex is that of the Responses API.
        self._api = options.api or ("responses" if options.cloud == "vertex" else "chat")
        if options.api == "chat" and options.computer not in (None, "functions"):
            raise SetupError(f"The option computer={options.computer} needs the Responses API. Leave out api=chat.")
        super().__init__("openai", model, options)
        host = self.client.base_url.host
        is_openai = options.cloud == "azure" or host == "api.openai.com" or host.endswith(".api.openai.com")
        has_tool = is_openai and options.api != "chat"
        self.computer: Literal[Version, "functions"] = options.computer or ("computer" if has_tool else "functions")
        self._acknowledge, self._detail = options.acknowledge_safety_checks, options.screenshot_detail

    def screen_runner(self, task: ScreenTask, sandbox: Sandbox) -> ToolRunner:
        if self.computer == "functions":
            return ScreenRunner(Toolbox(sandbox))
        return OpenAIComputer(Toolbox(sandbox), task, sandbox, self.computer, acknowledge=self._acknowledge)

    def begin(self, runner: ToolRunner) -> Conversation:
        if isinstance(runner, OpenAIComputer):
            return _ComputerResponses(self, runner)
        return _Chat(self, runner) if self._api == "chat" else _Responses(self, runner)

    def detail(self, runner: ToolRunner, call: ToolCall) -> dict[str, str]:
        """Return the field that sets the detail of a call's images, if they are screenshots and the user chose one."""
        return {"detail": self._detail} if self._detail and runner.is_screen_call(call) else {}


class _Chat(Conversation):
    add_event = staticmethod(add_chat_event)
    tokens = staticmethod(openai_tokens)

    def __init__(self, agent: OpenAIAgent, runner: ToolRunner) -> None:
        self._agent, self._runner = agent, runner
        self._tools = [{"type": "function", "function": tool} for tool in _functions(runner)]
        system = agent.options.system
        self.history = [{"role": "system", "content": system}] if system else []

    def request(self, timeout: float, stream: bool) -> Any:
        options = self._agent.options
        return self._agent.client.chat.completions.with_streaming_response.create(
            model=self._agent.model,
            messages=self.history,
            tools=self._tools,
            timeout=timeout,
            extra_body=options.body,
            **({"stream": True, "stream_options": {"include_usage": True}} if stream else {}),
            **present({"max_completion_tokens": options.max_output_tokens, "reasoning_effort": options.effort}),
        )

    def read(self, reply: dict[str, Any]) -> Turn:
        choice = reply["choices"][0]
        message, calls, echoed = choice.get("message") or {}, [], []
        for number, call in enumerate(message.get("tool_calls") or []):
            function = call["function"]
            call_id = call.get("id") or f"call_{len(self.history)}_{number}"
            calls.append(ToolCall(call_id, *_name_and_arguments(function)))
            own = {"id": call_id, "type": "function", "function": function | _sendable(calls[-1]), "index": None}
            echoed.append(present(call | own))
        content = message.get("content") or ""
        text = content if isinstance(content, str) else "".join(map(_text, content))
        reason = choice.get("error") or choice.get("finish_reason")
        stop = "broken" if choice.get("error") else "refusal" if message.get("refusal") else read_stop(reason)
        # A gateway may call the ending normal, and keep the vendor's own word beside it.
        if stop == "end" and is_known(native := choice.get("native_finish_reason")):
            reason, stop = native, read_stop(native)
        content = content if text.strip() else None if calls else EMPTY_REPLY
        # Other fields go back as they came. A server may insist on its reasoning, even when that is empty.
        sent = present(message | {"role": "assistant", "content": content, "tool_calls": echoed, "annotations": None})
        sent |= {name: value for name, value in message.items() if _REASONING.search(name) and value is not None}
        return Turn(text, calls, stop, reason, message, [sent])

    def add_results(self, results: Sequence[ToolResult]) -> None:
        """Add a tool message for each result. Those take only text, so a user message after them has the images."""
        parts = []
        for result in results:
            call = result.call
            self.history.append({"role": "tool", "tool_call_id": call.id, "content": _result_text(result)})
            for number, image in enumerate(result.images, 1):
                label = f"Image {number} of {len(result.images)} from the tool call {call.id} ({call.name}):"
                parts += [self.text_part(label), image]
        if parts:
            self.history.append({"role": "user", "content": parts})

    def image_part(self, image: Image) -> dict[str, Any]:
        return {"type": "image_url", "image_url": {"url": image.data_url}}

    def result_image(self, call: ToolCall, image: Image) -> dict[str, Any]:
        return {"type": "image_url", "image_url": {"url": image.data_url, **self._agent.detail(self._runner, call)}}


class _Responses(Conversation):
    """A conversation on the Responses API. The provider stores nothing, so each request has the whole history."""

    add_event = staticmethod(add_responses_event)
    tokens = staticmethod(openai_tokens)

    def __init__(self, agent: OpenAIAgent, runner: ToolRunner) -> None:
        self._agent, self._runner = agent, runner
        self._tools = [{"type": "function", "strict": False, **tool} for tool in _functions(runner)]
        self.history = []

    def request(self, timeout: float, stream: bool) -> Any:
        options = self._agent.options
        optional = {
            "instructions": options.system,
            "max_output_tokens": options.max_output_tokens,
            "reasoning": options.effort and {"effort": options.effort},
            "truncation": "auto" if self.allows_truncation else None,
        }
        return self._agent.client.responses.with_streaming_response.create(
            model=self._agent.model,
            input=self.history,
            tools=self._tools,
            store=False,
            include=["reasoning.encrypted_content"],
            timeout=timeout,
            extra_body=options.body,
            **({"stream": True} if stream else {}),
            **present(optional),
        )

    def read(self, reply: dict[str, Any]) -> Turn:
        output, reason = reply.get("output") or [], reply.get("status")
        if cause := (reply.get("incomplete_details") or {}).get("reason"):
            reason = cause
        elif any(item.get("status") == "incomplete" for item in output):
            reason = "incomplete"
        stop = read_stop(reason)
        calls, kept = [], []
        for item in output:
            if item["type"] == "function_call":
                calls.append(ToolCall(item["call_id"], *_name_and_arguments(item)))
                kept.append(present(item | _sendable(calls[-1])))
            elif item["type"] == "computer_call" and isinstance(self._runner, OpenAIComputer):
                calls.append(read_computer_call(item))
                kept.append({name: value for name, value in item.items() if value is not None})
            elif item["type"] == "message":
                parts = item.get("content") or []
                stop = "refusal" if any(part["type"] == "refusal" for part in parts) else stop
                parts = [part for part in parts if _text(part).strip()]
                kept += [item | {"content": parts}] if parts else []
            else:
                kept.append(item)
        messages = [item for item in kept if item["type"] == "message"]
        text = "\n".join(_text(p) for item in messages if item.get("phase") != "commentary" for p in item["content"])
        # llama.cpp calls a reply complete though it was cut off.
        cap, tokens = self._agent.options.max_output_tokens, self.tokens(reply.get("usage"))
        if (stop == "end" or reason == "incomplete") and cap and tokens and tokens.output_tokens >= cap:
            stop = "length"
        # The API refuses reasoning that nothing follows.
        history = kept if calls or messages else [{"role": "assistant", "content": EMPTY_REPLY}]
        return Turn(text, calls, stop, reason, output, history)

    def add_results(self, results: Sequence[ToolResult]) -> None:
        for result in results:
            text = _result_text(result)
            output = [self.text_part(text), *result.images] if result.images else text
            self.history.append({"type": "function_call_output", "call_id": result.call.id, "output": output})

    def image_part(self, image: Image) -> dict[str, Any]:
        return {"type": "input_image", "image_url": image.data_url, "detail": "auto"}

    def text_part(self, text: str) -> dict[str, Any]:
        return {"type": "input_text", "text": text}

    def result_image(self, call: ToolCall, image: Image) -> dict[str, Any]:
        return self.image_part(image) | self._agent.detail(self._runner, call)


class _ComputerResponses(_Responses):
    """A conversation with OpenAI's computer tool, whose every output is one screenshot and nothing else."""

    def __init__(self, agent: OpenAIAgent, runner: OpenAIComputer) -> None:
        super().__init__(agent, runner)
        self._tools.insert(0, runner.definition)
        self.allows_truncation = runner.is_preview  # The API refuses the preview without it.

    def add_results(self, results: Sequence[ToolResult]) -> None:
        """Add an output for each result. A user message after them has the text that a computer call's cannot hold."""
        notes = []
        for result in results:
            call = result.call
            if not self._runner.is_screen_call(call):
                super().add_results([result])
                continue
            screenshot = result.images[0] if result.images else _screenshot(BLANK_IMAGE)
            output = {"type": "computer_call_output", "call_id": call.id, "output": screenshot}
            self.history.append(output | present({"acknowledged_safety_checks": list(call.safety_checks)}))
            notes += [f"Computer call {call.id}: {_result_text(result)}"] if result.text else []
        if notes:
            self.add_user_message("\n".join(notes))

    def add_user_message(self, text: str, images: Sequence[Image] = ()) -> None:
        # Beside this tool the API refuses a second image in a message, and a probe would take that for a limit.
        super().add_user_message(text, images[:1])

    def result_image(self, call: ToolCall, image: Image) -> dict[str, Any]:
        if not self._runner.is_screen_call(call):
            return self.image_part(image)
        return _screenshot(image) | self._agent.detail(self._runner, call)

    def in_place_of(self, image_part: dict[str, Any], note: str) -> dict[str, Any]:
        return _screenshot(BLANK_IMAGE) if image_part["type"] == "computer_screenshot" else self.text_part(note)


def _screenshot(image: Image) -> dict[str, Any]:
    return {"type": "computer_screenshot", "image_url": image.data_url}


def _functions(runner: ToolRunner) -> list[dict[str, Any]]:
    return [
        {"name": tool["name"], "description": tool["description"], "parameters": tool["input_schema"]}
        for tool in runner.functions
    ]


def _name_and_arguments(function: dict[str, Any]) -> tuple[str, object]:
    return function.get("name") or "unnamed", function.get("arguments")


def _sendable(call: ToolCall) -> dict[str, str]:
    """Return the call for the history. Servers fail a whole request on arguments that are not an object."""
    arguments = call.arguments if call.has_object_arguments else {}
    return {"name": call.name, "arguments": arguments if isinstance(arguments, str) else json.dumps(arguments)}


def _result_text(result: ToolResult) -> str:
    return f"Error: {result.text}" if result.failed else result.text


def _text(part: dict[str, Any]) -> str:
    """Return the text of a part of a message, unless the part is thinking."""
    is_text = part.get("type", "text") in ("text", "output_text") and not part.get("thought")
    return (part.get("text") or "") if is_text else ""
