"""Keeps a `cmd:` agent from the files that hold the gold."""

from __future__ import annotations

from pathlib import Path

import pytest

from ..engine.mcp.command import CommandAgent
from ..engine.suite import Suite


def confine(config: pytest.Config, agent: object, suite: Suite, run_folder: Path) -> str | None:
    """Return the name of the method that confines the agent, "none" if nothing does, or None if it is no command."""
    return "none" if isinstance(agent, CommandAgent) else None
