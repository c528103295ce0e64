"""Clinical audit cases as pytest tests.

These names are the whole public API. They load on first use, since pytest imports this package in every run.
"""

from __future__ import annotations

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ._errors import InfraError, LimitError, NoAnswer, SetupError, ToolError
    from .engine.attempt import Attempt
    from .engine.case import Case, run_agent
    from .hooks import hookimpl
    from .plugin.assertions import assert_defect_free, assert_verdict
    from .sandbox.answer_format import AnswerFormat
    from .sandbox.attachments import Image
    from .sandbox.sandbox import Sandbox
    from .sandbox.toolbox import Toolbox
    from .sandbox.trace import Call
    from .synth.patient import Patient
    from .synth.stay import Stay
    from .tracks.analysis.task import AnalysisTask
    from .tracks.api import Environment, PromptTask, Track
    from .tracks.audit.answer import Answer, Finding
    from .tracks.audit.auditor import Auditor
    from .tracks.audit.events import Event, Events
    from .tracks.audit.task import Task
    from .tracks.audit.twins import Plan, twins
    from .tracks.case_view import CaseView
    from .tracks.declarations import CaseInfo, Metric, Option
    from .tracks.query.answer import QueryAnswer
    from .tracks.query.task import QueryTask
    from .tracks.screen.answer import ScreenAnswer
    from .tracks.screen.browsergym import BrowserGymObservation, browsergym_step
    from .tracks.screen.task import ScreenTask
    from .tracks.scripted_solver import apply_rule
    from .tracks.settings import Settings
    from .tracks.transcript import Defect, Grade, Transcript

__all__ = [
    "AnalysisTask",
    "Answer",
    "AnswerFormat",
    "Attempt",
    "Auditor",
    "BrowserGymObservation",
    "Call",
    "Case",
    "CaseInfo",
    "CaseView",
    "Defect",
    "Environment",
    "Event",
    "Events",
    "Finding",
    "Grade",
    "Image",
    "InfraError",
    "LimitError",
    "Metric",
    "NoAnswer",
    "Option",
    "Patient",
    "Plan",
    "PromptTask",
    "QueryAnswer",
    "QueryTask",
    "Sandbox",
    "ScreenAnswer",
    "ScreenTask",
    "Settings",
    "SetupError",
    "Stay",
    "Task",
    "ToolError",
    "Toolbox",
    "Track",
    "Transcript",
    "apply_rule",
    "assert_defect_free",
    "assert_verdict",
    "browsergym_step",
    "hookimpl",
    "run_agent",
    "twins",
]

_HOMES = {
    "_errors": ("InfraError", "LimitError", "NoAnswer", "SetupError", "ToolError"),
    "engine.attempt": ("Attempt",),
    "engine.case": ("Case", "run_agent"),
    "hooks": ("hookimpl",),
    "plugin.assertions": ("assert_defect_free", "assert_verdict"),
    "sandbox.answer_format": ("AnswerFormat",),
    "sandbox.attachments": ("Image",),
    "sandbox.sandbox": ("Sandbox",),
    "sandbox.toolbox": ("Toolbox",),
    "sandbox.trace": ("Call",),
    "synth.patient": ("Patient",),
    "synth.stay": ("Stay",),
    "tracks.analysis.task": ("AnalysisTask",),
    "tracks.api": ("Environment", "PromptTask", "Track"),
    "tracks.scripted_solver": ("apply_rule",),
    "tracks.audit.answer": ("Answer", "Finding"),
    "tracks.audit.auditor": ("Auditor",),
    "tracks.audit.events": ("Event", "Events"),
    "tracks.audit.task": ("Task",),
    "tracks.audit.twins": ("Plan", "twins"),
    "tracks.case_view": ("CaseView",),
    "tracks.declarations": ("CaseInfo", "Metric", "Option"),
    "tracks.query.answer": ("QueryAnswer",),
    "tracks.query.task": ("QueryTask",),
    "tracks.screen.answer": ("ScreenAnswer",),
    "tracks.screen.browsergym": ("BrowserGymObservation", "browsergym_step"),
    "tracks.screen.task": ("ScreenTask",),
    "tracks.settings": ("Settings",),
    "tracks.transcript": ("Defect", "Grade", "Transcript"),
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        for module, names in _HOMES.items():
            if name in names:
                return getattr(importlib.import_module(f"{__name__}.{module}"), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return __all__
