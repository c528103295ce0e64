"""Specifies the hooks through which tracks, agents, tools and metrics are added. The bundled ones use them too."""

# mypy: disable-error-code="empty-body"

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

import pluggy

PROJECT = "clinicare"
hookimpl = pluggy.HookimplMarker(PROJECT)
"""Marks a hook in a conftest.py, or in a module named in the entry-point group `clinicare`."""
_hookspec = pluggy.HookspecMarker(PROJECT)


@_hookspec
def clinicare_tracks() -> Iterable[type | str]:
    """Return subclasses of `Track`, or their names in the form "package.module:Class"."""


@_hookspec
def clinicare_agents() -> Mapping[str, Callable[..., Any] | str]:
    """Return agents by name. A value may be a spec such as "package.module:attr", which is imported only when chosen.

    A name that ends in a colon, such as "openai:", is a prefix. Its value is called with the rest of the spec and
    the agent's options, and returns the agent.
    """


@_hookspec
def clinicare_tools(track: str) -> Iterable[Callable[..., Any]]:
    """Return typed functions, which every case of the named track offers as logged tools."""


@_hookspec
def clinicare_metrics(track: str) -> Iterable[object]:
    """Return a `Metric` for each score of your own whose meaning or direction should be known before the run."""


@_hookspec
def clinicare_grade(attempt: Any) -> None:
    """Record scores of your own with `attempt.score`. It is called once for each `Attempt`, after it is graded."""


@_hookspec
def clinicare_scenarios() -> Iterable[Path]:
    """Return folders of audit scenarios, each with a scenario.toml."""


@_hookspec
def clinicare_policies() -> Iterable[Path]:
    """Return Markdown files, or folders of them, to add to the policy documents."""
