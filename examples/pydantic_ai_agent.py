"""An example agent built on pydantic-ai: the sandbox's tools become its tools, and `Answer` its output type.

pytest --clinicare-agent=examples/pydantic_ai_agent.py
"""

import os
from typing import Any

from pydantic_ai import Agent, BinaryContent, ModelAPIError, RunUsage, Tool, ToolReturn, UsageLimits

from pytest_clinicare import Answer, InfraError, LimitError, Sandbox, Task, Toolbox


async def agent(task: Task, sandbox: Sandbox) -> Answer:
    toolbox = Toolbox(sandbox)

    def wrap(name: str, description: str, schema: dict[str, Any]) -> Tool[None]:
        def run(**args: Any) -> ToolReturn:
            reply = toolbox.run(name, args)
            images = [BinaryContent(image.data, media_type=image.media_type) for image in reply.images]
            return ToolReturn(reply.text, content=images or None)

        return Tool.from_schema(run, name, description, schema)

    tools = [wrap(tool.name, tool.description, tool.input_schema) for tool in sandbox.tools]
    usage = RunUsage()
    async with Agent(f"openai-chat:{os.environ['MODEL']}", tools=tools, output_type=Answer) as auditor:
        try:
            result = await auditor.run(
                task.prompt,
                usage=usage,
                usage_limits=UsageLimits(request_limit=200),
                model_settings={"timeout": sandbox.seconds_left / 4},  # The SDK tries three times.
            )
        except ModelAPIError as error:
            full = usage.requests and getattr(error, "status_code", None) == 400 and "context" in str(error)
            raise (LimitError if full else InfraError)(str(error)) from error
        finally:  # A case that fails is billed too.
            sandbox.add_usage(input_tokens=usage.input_tokens, output_tokens=usage.output_tokens)
    if result.response.finish_reason not in ("stop", "tool_call"):
        cut = result.response.finish_reason == "length"
        raise (LimitError if cut else InfraError)(f"The reply broke off: {result.response.finish_reason}")
    return result.output
