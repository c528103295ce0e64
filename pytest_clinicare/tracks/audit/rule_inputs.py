"""Defines `RuleInputs`, what a rule has besides the tools, and keeps each open task's out of the agent's hands."""

from __future__ import annotations

import weakref
from dataclasses import dataclass
from typing import TYPE_CHECKING

from ..._errors import SetupError
from .annotations import Annotations
from .hospital import ScenarioPolicy

if TYPE_CHECKING:
    from .task import Task


@dataclass(frozen=True)
class RuleInputs:
    policy: ScenarioPolicy
    annotations: Annotations | None
    """What the notes state. A chart in a store has none, so its rule leaves the notes unread."""


_of_task: weakref.WeakKeyDictionary[object, RuleInputs] = weakref.WeakKeyDictionary()


def remember(task: Task, inputs: RuleInputs) -> None:
    # A copy of a task shares its form.
    _of_task[task._form] = inputs


def inputs_of(task: Task) -> RuleInputs:
    if task._form not in _of_task:
        raise SetupError("apply_rule needs the task that the run gave the agent, in the run's own process.")
    return _of_task[task._form]
