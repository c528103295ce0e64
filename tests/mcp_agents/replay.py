"""A client on the official SDK. It makes the calls, and gives the answer, that a file lists for its prompt."""

import asyncio
import json
import sys
from pathlib import Path

from mcp import Client, StdioServerParameters


async def main(plans, config):
    prompt = sys.stdin.buffer.read().decode()
    (plan,) = [plan for start, plan in plans.items() if prompt.startswith(start)]
    server = config["mcpServers"]["clinicare"]
    async with Client(server.get("url") or StdioServerParameters(**server)) as client:
        offered = {tool.name for tool in (await client.list_tools()).tools}
        assert (await client.get_prompt("task")).messages[0].content.text == prompt
        for name, arguments in plan:
            assert name in offered
            result = await client.call_tool(name, arguments)
            assert not result.is_error, result


if __name__ == "__main__":
    asyncio.run(main(*(json.loads(Path(path).read_text()) for path in sys.argv[1:])))
