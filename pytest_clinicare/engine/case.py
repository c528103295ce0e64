"""Defines `Case` and `run_agent`, with which a test runs an agent on a case."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from ..sandbox.sandbox import Sandbox
from .agent_loader import Agent
from .attempt import Attempt


@dataclass(frozen=True, eq=False)
class Case:
    """One case, ready to be attempted once: its `id`, `scenario` and `task`."""

    id: str
    scenario: str = field(repr=False)
    task: Any = field(repr=False)
    run: Callable[[Agent, Sandbox], Attempt] = field(repr=False)


def run_agent(agent: Agent, case: Case, sandbox: Sandbox) -> Attempt:
    """Run the agent within the case's limits, and grade it. Whatever the agent does ends as a status, not an error."""
    return case.run(agent, sandbox)
