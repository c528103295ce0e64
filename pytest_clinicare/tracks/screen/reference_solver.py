"""Runs a task's scripted route, which sees the request and the page, and never the gold or the records."""

from __future__ import annotations

from typing import Any

from ...sandbox.sandbox import Sandbox
from .answer import ScreenAnswer
from .controls import Controls
from .scenario import Route
from .tools import ScreenTools


def follow_route(sandbox: Sandbox, route: Route) -> dict[str, Any]:
    tools = sandbox._recorder.toolset
    assert isinstance(tools, ScreenTools)
    sandbox.call("screenshot")
    pilot = tools.scenario.pilot(Controls(sandbox, tools.display), tools.display.application)
    answer: ScreenAnswer = getattr(tools.pair, route)(pilot, tools.given)
    return answer.model_dump(exclude_none=True)
