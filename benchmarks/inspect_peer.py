"""Runs the workload that the speed benchmarks compare with: Inspect AI logs 750 samples of 10 trivial tool calls.

    python benchmarks/inspect_peer.py [--wait SECONDS] [--at-once N]

No model is asked. Each sample spells a ten-digit code, one digit a call, and is scored by exact match.
"""

import argparse
import asyncio
import os
import sys
import tempfile

import inspect_ai
from inspect_ai.dataset import Sample
from inspect_ai.model import ChatMessageAssistant, ModelOutput, execute_tools
from inspect_ai.scorer import match
from inspect_ai.solver import Generate, Solver, TaskState, solver
from inspect_ai.tool import Tool, ToolCall, tool

SAMPLES, CALLS = 750, 10


@tool
def digit_at() -> Tool:
    async def execute(code: str, position: int) -> str:
        """Return one digit of a code.

        Args:
            code: The digits.
            position: Which digit, from 0.
        """
        return code[position]

    return execute


@solver
def spell_code(seconds: float) -> Solver:
    offered = [digit_at()]

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        await asyncio.sleep(seconds)
        spelled = ""
        for position in range(CALLS):
            request = ToolCall(str(position), "digit_at", {"code": state.input_text, "position": position})
            state.messages.append(ChatMessageAssistant(content="", tool_calls=[request]))
            replies, _ = await execute_tools(state.messages, offered)
            state.messages += replies
            spelled += replies[0].text
        state.output = ModelOutput.from_content(model="none", content=spelled)
        return state

    return solve


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--wait", type=float, default=0, help="seconds that each sample waits, as if for a model")
    parser.add_argument("--at-once", type=int, default=8, help="samples in flight (default: 8)")
    args = parser.parse_args()
    codes = [f"{number:0{CALLS}d}" for number in range(SAMPLES)]
    with tempfile.TemporaryDirectory() as folder:
        # Inspect keeps traces and a sample buffer in the user's data folder.
        os.environ.update(XDG_DATA_HOME=folder, XDG_CACHE_HOME=folder)
        task = inspect_ai.Task(
            dataset=[Sample(input=code, target=code) for code in codes],
            solver=spell_code(args.wait),
            scorer=match(location="exact"),
        )
        [log] = inspect_ai.eval(
            task, model="mockllm/model", max_samples=args.at_once, log_dir=folder, display="none", ctl_server=False
        )
    if log.results is None:
        sys.exit(f"Inspect AI ended with {log.status}: {log.error}")
    done, accuracy = log.results.completed_samples, log.results.scores[0].metrics["accuracy"].value
    print(f"Inspect AI {inspect_ai.__version__} scored {done} samples, with accuracy {accuracy:.0%}")
    return 0 if (done, accuracy) == (SAMPLES, 1) else 1


if __name__ == "__main__":
    sys.exit(main())
