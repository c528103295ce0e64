"""An example of a `cmd:` agent: an MCP client that lets an OpenAI-compatible model work the case.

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
        "output_tokens": usage.total_tokens - usage.prompt_tokens,  # Some servers count reasoning only in the total.
    }
    with Path(os.environ["CLINICARE_USAGE_FILE"]).open("a") as file:
        print(json.dumps(line), file=file)


async def run_tool(case: Client, function: Any) -> tuple[str, list[str], bool]:
    """Return the text for the model, each image as a data URL, and whether the answer has been submitted."""
    try:
        arguments = json.loads(function.arguments or "{}")
    except ValueError:
        arguments = None
    if not isinstance(arguments, dict):
        return "The arguments must be one JSON object.", [], False
    result: Any = await case.call_tool(function.name, arguments)
    urls = [f"data:{part.mime_type};base64,{part.data}" for part in result.content if part.type == "image"]
    return result.content[0].text, urls, function.name == "submit_answer" and not result.is_error


async def main(model: str, prompt: str) -> int | str:
    async with Client(os.environ["CLINICARE_MCP_URL"]) as case, openai.AsyncOpenAI(timeout=200) as provider:
        tools: Any = [
            {
                "type": "function",
                "function": {"name": t.name, "description": t.description, "parameters": t.input_schema},
            }
            for t in (await case.list_tools()).tools
        ]
        messages: Any = [{"role": "user", "content": prompt}]
        for turn in range(MAX_TURNS):
            try:
                response = await provider.chat.completions.create(model=model, messages=messages, tools=tools)
            except openai.APIError as error:
                print(f"{type(error).__name__}: {error}", file=sys.stderr)
                # A conversation that outgrew the context is the agent's doing. Any other error is not.
                full = turn and isinstance(error, openai.BadRequestError) and "context" in str(error)
                return 1 if full else TRY_AGAIN
            if response.usage:
                report_usage(response.usage)
            message, stop = response.choices[0].message, response.choices[0].finish_reason
            if stop not in ("stop", "tool_calls"):
                print(f"The reply broke off: {stop}", file=sys.stderr)
                return 1 if stop in ("length", "content_filter") else TRY_AGAIN
            messages.append(message.model_dump(exclude_none=True))
            if not message.tool_calls:  # Text may hold the model's thinking, so it is not graded.
                messages[-1]["content"] = message.content or "(no reply)"
                messages.append({"role": "user", "content": "Call submit_answer."})
            images: Any = []
            for call in message.tool_calls or []:
                assert call.type == "function"
                text, urls, submitted = await run_tool(case, call.function)
                if submitted:
                    return 0
                messages.append({"role": "tool", "tool_call_id": call.id, "content": text})
                for url in urls:
                    images.append({"type": "text", "text": f"From the call {call.id}:"})
                    images.append({"type": "image_url", "image_url": {"url": url}})
            if images:  # A tool message takes only text.
                messages.append({"role": "user", "content": images})
    return f"No answer after {MAX_TURNS} turns."


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    sys.exit(asyncio.run(main(sys.argv[1], sys.stdin.buffer.read().decode())))
