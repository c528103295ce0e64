"""An example agent whose whole tool loop is one function, for any OpenAI-compatible server.

pytest --clinicare-agent=examples/plain_function.py
"""

import os
from typing import Any

import openai

from pytest_clinicare import InfraError, LimitError, Sandbox, Task, Toolbox


def agent(task: Task, sandbox: Sandbox) -> object:
    toolbox = Toolbox(sandbox)
    tools: Any = [
        {"type": "function", "function": {"name": t.name, "description": t.description, "parameters": t.input_schema}}
        for t in toolbox.tools
    ]
    messages: Any = [{"role": "user", "content": f"{task.prompt}\n{toolbox.instructions}"}]
    with openai.OpenAI() as client:
        for turn in range(100):
            try:
                # The SDK tries three times, and all three must end within the case's time.
                reply = client.chat.completions.create(
                    model=os.environ["MODEL"], messages=messages, tools=tools, timeout=sandbox.seconds_left / 4
                )
            except openai.APIError as error:
                full = turn and isinstance(error, openai.BadRequestError) and "context" in str(error)
                raise (LimitError if full else InfraError)(str(error)) from error
            if usage := reply.usage:  # Some servers count reasoning only in the total.
                written = usage.total_tokens - usage.prompt_tokens
                sandbox.add_usage(input_tokens=usage.prompt_tokens, output_tokens=written)
            message, stop = reply.choices[0].message, reply.choices[0].finish_reason
            if stop == "content_filter":
                return None
            if stop not in ("stop", "tool_calls"):
                raise (LimitError if stop == "length" else InfraError)(f"The reply broke off: {stop}")
            messages.append(message)
            images: Any = []
            for call in message.tool_calls or []:
                assert call.type == "function"
                result = toolbox.run(call.function.name, call.function.arguments)
                messages.append({"role": "tool", "tool_call_id": call.id, "content": result.text})
                for image in result.images:
                    images.append({"type": "text", "text": f"From the call {call.id}:"})
                    images.append({"type": "image_url", "image_url": {"url": image.data_url}})
            if images:  # A tool message takes only text.
                messages.append({"role": "user", "content": images})
            if toolbox.answer is not None:
                return toolbox.answer
            if not message.tool_calls:  # Text may hold the model's thinking, so it is not graded.
                message.content = message.content or "(no reply)"
                messages.append({"role": "user", "content": "Call submit_answer."})
    raise LimitError("No answer after 100 turns.")
