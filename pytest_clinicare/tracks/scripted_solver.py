"""Defines `apply_rule`, which solves a case of a bundled track with no model, correctly or by a careless shortcut."""

from __future__ import annotations

from typing import Any, Literal, overload

from ..sandbox.sandbox import Sandbox
from .analysis.task import AnalysisTask
from .audit.answer import Answer
from .audit.auditor import applied_lines, as_answer, run_rule
from .audit.rule_inputs import inputs_of
from .audit.task import Task
from .query.task import QueryTask
from .screen.task import ScreenTask


@overload
def apply_rule(task: Task, sandbox: Sandbox, module: Literal["rule", "shortcut"] = ...) -> Answer: ...
@overload
def apply_rule(
    task: QueryTask | AnalysisTask | ScreenTask, sandbox: Sandbox, module: Literal["rule", "shortcut"] = ...
) -> dict[str, Any]: ...
def apply_rule(
    task: Task | QueryTask | AnalysisTask | ScreenTask, sandbox: Sandbox, module: Literal["rule", "shortcut"] = "rule"
) -> object:
    """Work the task with its scenario's rule.py, or its careless shortcut.py. Neither sees the gold or commits.

    A question of the query track is compiled to SQL, and its shortcut is one of its likely mistakes. A study of the
    analysis track gets its reference program, and its shortcut is that program with one known mistake. A task
    of the screen track is done by a scripted route, whose shortcut takes the first name and clicks through alerts.
    """
    if isinstance(task, ScreenTask):
        from .screen.reference_solver import follow_route

        return follow_route(sandbox, "shortcut" if module == "shortcut" else "reference")
    if isinstance(task, AnalysisTask):
        from .analysis.reference_solver import answer_with_program

        return answer_with_program(task, careless=module == "shortcut")
    if isinstance(task, QueryTask):
        from .query.generation.reference_solver import answer_from_spec

        return answer_from_spec(task, sandbox, careless=module == "shortcut")
    inputs = inputs_of(task)
    policy, has_policies = inputs.policy, any(tool.name == "read_policy" for tool in sandbox.tools)
    if has_policies:
        sandbox.call("read_policy", doc=policy.main.name)
    decision = run_rule(sandbox, task.params, inputs, module)
    spans = applied_lines(policy, decision) if has_policies else []
    for name in sorted({name for name, _, _ in spans} - {policy.main.name}):
        sandbox.call("read_policy", doc=name)
    return as_answer(policy.scenario, decision, spans)
