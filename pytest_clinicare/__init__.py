"""Clinical audit cases as pytest tests.

These names are the whole public API. They load on first use, since pytest imports this package in every run.
"""

from __future__ import annotations

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ._errors import InfraError, LimitError, SetupError, ToolError
    from .engine.attempt import Attempt, Case, run_agent
    from .engine.hooks import hookimpl
    from .engine.rules import apply_rule
    from .plugin.assertions import assert_defect_free, assert_verdict
    from .sandbox.sandbox import Sandbox
    from .sandbox.toolbox import Toolbox
    from .synth.patient import Patient
    from .synth.stay import Stay
    from .tracks.audit.answer import Answer, Finding
    from .tracks.audit.auditor import Auditor
    from .tracks.audit.events import Event, Events
    from .tracks.audit.task import Task
    from .tracks.audit.twins import Plan, twins
    from .tracks.query.task import QueryTask

__all__ = [
    "Answer",
    "Attempt",
    "Auditor",
    "Case",
    "Event",
    "Events",
    "Finding",
    "InfraError",
    "LimitError",
    "Patient",
    "Plan",
    "QueryTask",
    "Sandbox",
    "SetupError",
    "Stay",
    "Task",
    "ToolError",
    "Toolbox",
    "apply_rule",
    "assert_defect_free",
    "assert_verdict",
    "hookimpl",
    "run_agent",
    "twins",
]

_HOMES = {
    "_errors": ("InfraError", "LimitError", "SetupError", "ToolError"),
    "engine.attempt": ("Attempt", "Case", "run_agent"),
    "engine.hooks": ("hookimpl",),
    "engine.rules": ("apply_rule",),
    "plugin.assertions": ("assert_defect_free", "assert_verdict"),
    "sandbox.sandbox": ("Sandbox",),
    "sandbox.toolbox": ("Toolbox",),
    "synth.patient": ("Patient",),
    "synth.stay": ("Stay",),
    "tracks.audit.answer": ("Answer", "Finding"),
    "tracks.audit.auditor": ("Auditor",),
    "tracks.audit.events": ("Event", "Events"),
    "tracks.audit.task": ("Task",),
    "tracks.audit.twins": ("Plan", "twins"),
    "tracks.query.task": ("QueryTask",),
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        for module, names in _HOMES.items():
            if name in names:
                return getattr(importlib.import_module(f"{__name__}.{module}"), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return __all__
