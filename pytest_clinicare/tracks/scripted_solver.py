"""Defines `apply_rule`, which solves an audit or query case with no model, correctly or by a careless shortcut."""

from __future__ import annotations

from typing import Any, Literal, overload

from ..sandbox.sandbox import Sandbox
from .audit.answer import Answer
from .audit.auditor import as_answer, read_policy, run_rule
from .audit.catalog import catalog
from .audit.task import Task
from .query.task import QueryTask


@overload
def apply_rule(task: Task, sandbox: Sandbox, module: Literal["rule", "shortcut"] = ...) -> Answer: ...
@overload
def apply_rule(task: QueryTask, sandbox: Sandbox, module: Literal["rule", "shortcut"] = ...) -> dict[str, Any]: ...
def apply_rule(task: Task | QueryTask, sandbox: Sandbox, module: Literal["rule", "shortcut"] = "rule") -> object:
    """Work the task with its scenario's rule.py, or its careless shortcut.py. Neither sees the gold or commits.

    A question of the query track is compiled to SQL, and its shortcut is one of its likely mistakes.
    """
    if isinstance(task, QueryTask):
        from .query.generation.reference_solver import answer_from_spec

        return answer_from_spec(task, sandbox, careless=module == "shortcut")
    scenario = catalog().scenarios[task.scenario]
    has_policies = any(tool.name == "read_policy" for tool in sandbox.tools)
    policy = read_policy(scenario, sandbox) if has_policies else None
    return as_answer(scenario, run_rule(scenario, sandbox, task.params, module, tables_only=task.tables_only), policy)
