"""Builds the MCP server that offers one case's tools and task."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import anyio
import anyio.to_thread
from mcp import MCPError, types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from .._errors import unknown
from .._text import encodable
from ..sandbox.tool import ActingTool, Tool
from ..sandbox.toolbox import COMMIT, SUBMIT, Reply

NAME = "clinicare"
_PROMPT = "task"
_GET_TASK = Tool(
    "get_task",
    "The whole task: the question, the rules and how to answer. Call it first, unless you already have the task.",
    {"type": "object", "properties": {}, "required": [], "additionalProperties": False},
)
_POINTER = (
    "This server holds one task, and the tools to work it. Unless you already have the whole"
    f" task, call {_GET_TASK.name} before anything else. The prompt `{_PROMPT}` has the same text."
)
_INSTRUCTION_CHARS = 2048
"""Claude Code drops the rest of a server's instructions."""


def make_server(
    tools: Sequence[Tool], run: Callable[[str, object], Reply], *, prompt: str, instructions: str
) -> Server[Any]:
    """Return a server that passes one call at a time to `run`, in a thread.

    The sandbox checks the arguments, so that bad calls are logged.
    `prompt` is the whole task. The server's instructions point to it, and then give `instructions` if they fit.
    """
    pointed = f"{_POINTER}\n\n{instructions}"
    turn = anyio.CapacityLimiter(1)

    def guarded(name: str, arguments: object) -> Reply:
        try:
            return run(name, arguments)
        except BaseException as error:
            # `Stopped` is no Exception, and would end the event loop that later cases need.
            return Reply(str(error) or type(error).__name__, failed=True)

    async def list_tools(context: object, params: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[_annotated(tool) for tool in (_GET_TASK, *tools)])

    async def call_tool(context: object, params: types.CallToolRequestParams) -> types.CallToolResult:
        if params.name == _GET_TASK.name:
            return types.CallToolResult(content=[_text(prompt)], is_error=False)
        # A limiter of its own, since the default one would let 40 slow calls hold up every other case.
        reply = await anyio.to_thread.run_sync(guarded, params.name, params.arguments or {}, limiter=turn)
        images = [types.ImageContent(data=image.base64, mime_type=image.media_type) for image in reply.images]
        return types.CallToolResult(content=[_text(reply.text), *images], is_error=reply.failed)

    async def list_prompts(context: object, params: object) -> types.ListPromptsResult:
        return types.ListPromptsResult(prompts=[types.Prompt(name=_PROMPT, description="The case to work.")])

    async def get_prompt(context: object, params: types.GetPromptRequestParams) -> types.GetPromptResult:
        if params.name != _PROMPT:
            raise MCPError(types.INVALID_PARAMS, unknown("prompt", params.name, [_PROMPT]))
        return types.GetPromptResult(messages=[types.PromptMessage(role="user", content=_text(prompt))])

    return Server(
        NAME,
        instructions=pointed if len(pointed) <= _INSTRUCTION_CHARS else _POINTER,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
        on_list_prompts=list_prompts,
        on_get_prompt=get_prompt,
    )


def _annotated(tool: Tool) -> types.Tool:
    """Return the tool with annotations. Without them a client takes it for destructive, and may cancel the call."""
    acts = isinstance(tool, ActingTool)
    # Only the first answer or verdict is kept, so a second one changes nothing.
    hints = types.ToolAnnotations(
        title=tool.name.replace("_", " ").capitalize(),
        read_only_hint=not acts and tool.name not in (SUBMIT, COMMIT),
        destructive_hint=False,
        idempotent_hint=not acts,
        open_world_hint=False,
    )
    return types.Tool(name=tool.name, description=tool.description, input_schema=tool.input_schema, annotations=hints)


def _text(text: str) -> types.TextContent:
    return types.TextContent(text=encodable(text))


def serve_stdio(server: Server[Any]) -> None:
    """Serve on standard input and output, until the client closes the input."""

    async def serve() -> None:
        async with stdio_server() as (incoming, outgoing):
            await server.run(incoming, outgoing, server.create_initialization_options())

    anyio.run(serve)
