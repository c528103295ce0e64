"""One case as an MCP server: its tools, and its task as a prompt."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import anyio
import anyio.to_thread
from mcp import MCPError, types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from ..._errors import unknown
from ..._text import encodable
from ...sandbox.tool import Tool
from ...sandbox.toolbox import Reply

NAME = "clinicare"
_PROMPT = "task"


def make_server(
    tools: Sequence[Tool], run: Callable[[str, object], Reply], *, prompt: str, instructions: str
) -> Server[Any]:
    """`run` gets one call at a time, in a thread. The sandbox checks the arguments, so that bad calls are logged."""
    turn = anyio.Lock()

    def guarded(name: str, arguments: object) -> Reply:
        try:
            return run(name, arguments)
        except BaseException as error:
            # `Stopped` is no Exception, and would end the event loop that later cases need.
            return Reply(str(error) or type(error).__name__, failed=True)

    async def list_tools(context: object, params: object) -> types.ListToolsResult:
        return types.ListToolsResult(
            tools=[types.Tool(name=t.name, description=t.description, input_schema=t.input_schema) for t in tools]
        )

    async def call_tool(context: object, params: types.CallToolRequestParams) -> types.CallToolResult:
        async with turn:
            reply = await anyio.to_thread.run_sync(guarded, params.name, params.arguments or {})
        return types.CallToolResult(content=[_text(reply.text)], is_error=reply.failed)

    async def list_prompts(context: object, params: object) -> types.ListPromptsResult:
        return types.ListPromptsResult(prompts=[types.Prompt(name=_PROMPT, description="The case to work.")])

    async def get_prompt(context: object, params: types.GetPromptRequestParams) -> types.GetPromptResult:
        if params.name != _PROMPT:
            raise MCPError(types.INVALID_PARAMS, unknown("prompt", params.name, [_PROMPT]))
        return types.GetPromptResult(messages=[types.PromptMessage(role="user", content=_text(prompt))])

    return Server(
        NAME,
        instructions=instructions,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
        on_list_prompts=list_prompts,
        on_get_prompt=get_prompt,
    )


def _text(text: str) -> types.TextContent:
    return types.TextContent(text=encodable(text))


def serve_stdio(server: Server[Any]) -> None:
    """Returns when the client closes standard input."""

    async def serve() -> None:
        async with stdio_server() as (incoming, outgoing):
            await server.run(incoming, outgoing, server.create_initialization_options())

    anyio.run(serve)
