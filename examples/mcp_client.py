"""An agent as a command: an MCP client that lets an OpenAI-compatible model work the case.

Set OPENAI_API_KEY, and OPENAI_BASE_URL for any server but OpenAI's. Then:

pytest --clinicare-agent="cmd:python examples/mcp_client.py MODEL" --clinicare-subset=smoke

It imports nothing from pytest-clinicare, so the same steps work in any language.
"""

import asyncio
import json
import os
import sys
from pathlib import Path
from typing import Any

import openai
from mcp import Client

MAX_TURNS = 100
TRY_AGAIN = 75


def report_usage(usage: openai.types.CompletionUsage) -> None:
    cached = getattr(usage.prompt_tokens_details, "cached_tokens", None) or 0
    line = {
        "input_tokens": usage.prompt_tokens - cached,
        "cache_read_tokens": cached,
        "output_tokens": usage.completion_tokens,
    }
    with Path(os.environ["CLINICARE_USAGE_FILE"]).open("a") as file:
        print(json.dumps(line), file=file)


async def run_tool(case: Client, function: Any) -> tuple[str, bool]:
    """Returns the text for the model, and whether the answer is now in."""
    try:
        arguments = json.loads(function.arguments or "{}")
    except ValueError:
        arguments = None
    if not isinstance(arguments, dict):
        return "The arguments must be one JSON object.", False
    result: Any = await case.call_tool(function.name, arguments)
    return result.content[0].text, function.name == "submit_answer" and not result.is_error


async def main(model: str, prompt: str) -> int | str:
    async with Client(os.environ["CLINICARE_MCP_URL"]) as case, openai.AsyncOpenAI() as provider:
        tools: Any = [
            {
                "type": "function",
                "function": {"name": t.name, "description": t.description, "parameters": t.input_schema},
            }
            for t in (await case.list_tools()).tools
        ]
        messages: Any = [{"role": "user", "content": prompt}]
        for _ in range(MAX_TURNS):
            try:
                response = await provider.chat.completions.create(model=model, messages=messages, tools=tools)
            except openai.APIError as error:
                print(f"{type(error).__name__}: {error}", file=sys.stderr)
                # A request that is too long is the agent's doing. A provider that is down, or refuses the key, is not.
                return 1 if isinstance(error, openai.BadRequestError) else TRY_AGAIN
            if response.usage:
                report_usage(response.usage)
            message = response.choices[0].message
            if not message.tool_calls:
                sys.stdout.buffer.write((message.content or "").encode())  # Graded as a report.
                return 0
            messages.append(message.model_dump(exclude_none=True))
            for call in message.tool_calls:
                assert call.type == "function"
                text, submitted = await run_tool(case, call.function)
                if submitted:
                    return 0
                messages.append({"role": "tool", "tool_call_id": call.id, "content": text})
    return f"No answer after {MAX_TURNS} turns."


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    sys.exit(asyncio.run(main(sys.argv[1], sys.stdin.buffer.read().decode())))
