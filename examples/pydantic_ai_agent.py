"""A pydantic-ai agent: the sandbox's tools become its tools, and `Answer` its output type.

pytest --clinicare-agent=examples/pydantic_ai_agent.py
"""

import os
from typing import Any

from pydantic_ai import Agent, ModelAPIError, Tool, UsageLimits

from pytest_clinicare import Answer, InfraError, Sandbox, Task, Toolbox


async def agent(task: Task, sandbox: Sandbox) -> Answer:
    toolbox = Toolbox(sandbox)

    def wrap(name: str, description: str, schema: dict[str, Any]) -> Tool[None]:
        return Tool.from_schema(lambda **args: toolbox.run(name, args).text, name, description, schema)

    tools = [wrap(tool.name, tool.description, tool.input_schema) for tool in sandbox.tools]
    async with Agent(f"openai-chat:{os.environ['MODEL']}", tools=tools, output_type=Answer) as auditor:
        try:
            result = await auditor.run(task.prompt, usage_limits=UsageLimits(request_limit=200))
        except ModelAPIError as error:
            if getattr(error, "status_code", None) == 400:
                raise  # A request that is too long is the agent's own doing.
            raise InfraError(str(error)) from error
    sandbox.add_usage(input_tokens=result.usage.input_tokens, output_tokens=result.usage.output_tokens)
    return result.output
