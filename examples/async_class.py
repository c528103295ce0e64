"""An example of an async agent, which keeps its client from case to case, and takes an option.

pytest --clinicare-agent=examples/async_class.py:Auditor --clinicare-agent-option=model=MODEL
"""

from typing import Any

import anthropic

from pytest_clinicare import InfraError, LimitError, Sandbox, Task, Toolbox


class Auditor:
    def __init__(self, model: str) -> None:
        self.model = model
        self.client = anthropic.AsyncAnthropic()

    async def __call__(self, task: Task, sandbox: Sandbox) -> object:
        toolbox = Toolbox(sandbox)
        tools: Any = [vars(tool) for tool in toolbox.tools]
        messages: Any = [{"role": "user", "content": f"{task.prompt}\n{toolbox.instructions}"}]
        for turn in range(100):
            try:
                # The SDK tries three times, and all three must end within the case's time.
                reply = await self.client.messages.create(
                    model=self.model, max_tokens=8000, messages=messages, tools=tools, timeout=sandbox.seconds_left / 4
                )
            except anthropic.APIError as error:
                full = turn and isinstance(error, anthropic.BadRequestError) and "too long" in str(error)
                raise (LimitError if full else InfraError)(str(error)) from error
            sandbox.add_usage(
                input_tokens=reply.usage.input_tokens,
                output_tokens=reply.usage.output_tokens,
                cache_read_tokens=reply.usage.cache_read_input_tokens or 0,
                cache_write_tokens=reply.usage.cache_creation_input_tokens or 0,
            )
            sandbox.log("assistant", reply.content)
            if reply.stop_reason == "refusal":
                return None
            if reply.stop_reason not in ("end_turn", "tool_use"):
                full = reply.stop_reason in ("max_tokens", "model_context_window_exceeded")
                raise (LimitError if full else InfraError)(f"The reply broke off: {reply.stop_reason}")
            results = []
            for block in reply.content:
                if block.type == "tool_use":
                    result = toolbox.run(block.name, block.input)
                    content: Any = [{"type": "text", "text": result.text}]
                    for image in result.images:
                        source = {"type": "base64", "media_type": image.media_type, "data": image.base64}
                        content.append({"type": "image", "source": source})
                    results.append(
                        {"type": "tool_result", "tool_use_id": block.id, "content": content, "is_error": result.failed}
                    )
            if toolbox.answer is not None:
                return toolbox.answer
            # Text may hold the model's thinking, so it is not graded.
            messages.append({"role": "assistant", "content": reply.content or "(no reply)"})
            messages.append({"role": "user", "content": results or "Call submit_answer."})
        raise LimitError("No answer after 100 turns.")
