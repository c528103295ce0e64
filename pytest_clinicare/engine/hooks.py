"""The hooks through which agents, scenarios and policies are found. The bundled ones use them too."""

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
def clinicare_agents() -> Mapping[str, Callable[..., Any] | str]:  # type: ignore[empty-body]
    """Agents by name. A value may be a spec such as "package.module:attr", which is imported only when chosen.

    A name that ends in a colon, such as "openai:", is a prefix. Its value is called with the rest of the spec and
    the agent's options, and returns the agent.
    """


@_hookspec
def clinicare_scenarios() -> Iterable[Path]:  # type: ignore[empty-body]
    """Folders, each with a scenario.toml."""


@_hookspec
def clinicare_policies() -> Iterable[Path]:  # type: ignore[empty-body]
    """Markdown files, or folders of them, to add to the corpus."""
