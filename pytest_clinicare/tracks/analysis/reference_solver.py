"""Answers an analysis task with its family's reference program, as it is or with one of its known mistakes."""

from __future__ import annotations

from .bundling import bundle
from .study import find_study
from .task import AnalysisTask


def answer_with_program(task: AnalysisTask, *, careless: bool) -> dict[str, str]:
    """Return the program. The careless studies of a family take its mistakes in turn."""
    named = find_study(task.id)
    mistakes = named.study.mistakes
    return {"program": bundle(named, mistakes[int(task.id[-2:]) % len(mistakes)] if careless else None)}
