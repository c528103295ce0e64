"""An async agent that keeps its client from case to case, and takes an option.

pytest --clinicare-agent=examples/async_class.py:Auditor --clinicare-agent-option=model=MODEL
"""

from typing import Any

import anthropic

from pytest_clinicare import InfraError, Sandbox, Task, Toolbox


class Auditor:
    def __init__(self, model: str) -> None:
        self.model = model
        self.client = anthropic.AsyncAnthropic()

    async def __call__(self, task: Task, sandbox: Sandbox) -> object:
        toolbox = Toolbox(sandbox)
        tools: Any = [vars(tool) for tool in toolbox.tools]
        messages: Any = [{"role": "user", "content": f"{task.prompt}\n{toolbox.instructions}"}]
        while toolbox.answer is None:
            try:
                reply = await self.client.messages.create(
                    model=self.model, max_tokens=8000, messages=messages, tools=tools
                )
            except (anthropic.BadRequestError, anthropic.ContentTooLargeError):
                raise  # A request that is too long is the agent's own doing.
            except anthropic.APIError as error:
                raise InfraError(str(error)) from error
            sandbox.add_usage(input_tokens=reply.usage.input_tokens, output_tokens=reply.usage.output_tokens)
            sandbox.log("assistant", reply.content)
            results = []
            for block in reply.content:
                if block.type == "tool_use":
                    text, failed = toolbox.run(block.name, block.input)
                    results.append(
                        {"type": "tool_result", "tool_use_id": block.id, "content": text, "is_error": failed}
                    )
            if not results:
                return "".join(block.text for block in reply.content if block.type == "text")
            messages += [{"role": "assistant", "content": reply.content}, {"role": "user", "content": results}]
        return toolbox.answer
