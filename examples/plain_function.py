"""The whole loop in one function, on any OpenAI-compatible server.

pytest --clinicare-agent=examples/plain_function.py
"""

import os
from typing import Any

import openai

from pytest_clinicare import InfraError, Sandbox, Task, Toolbox


def agent(task: Task, sandbox: Sandbox) -> object:
    toolbox = Toolbox(sandbox)
    tools: Any = [
        {"type": "function", "function": {"name": t.name, "description": t.description, "parameters": t.input_schema}}
        for t in toolbox.tools
    ]
    messages: Any = [{"role": "user", "content": f"{task.prompt}\n{toolbox.instructions}"}]
    with openai.OpenAI() as client:
        while toolbox.answer is None:
            try:
                reply = client.chat.completions.create(model=os.environ["MODEL"], messages=messages, tools=tools)
            except openai.BadRequestError:
                raise  # A request that is too long is the agent's own doing.
            except openai.APIError as error:
                raise InfraError(str(error)) from error
            if reply.usage:
                sandbox.add_usage(input_tokens=reply.usage.prompt_tokens, output_tokens=reply.usage.completion_tokens)
            message = reply.choices[0].message
            if not message.tool_calls:
                return message.content
            messages.append(message)
            for call in message.tool_calls:
                assert call.type == "function"
                result = toolbox.run(call.function.name, call.function.arguments)
                messages.append({"role": "tool", "tool_call_id": call.id, "content": result.text})
    return toolbox.answer
