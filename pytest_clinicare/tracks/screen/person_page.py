"""Serves the page on which a person does a task in their own browser."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from .scenario import Application
from .task import ScreenTask


def ask_person(task: ScreenTask, application: Application, announce: Callable[[str], None]) -> dict[str, Any]:
    raise NotImplementedError
