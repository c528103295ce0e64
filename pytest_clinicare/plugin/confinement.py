"""Lists the files that hold this run's gold, and has a `cmd:` agent confined so that it cannot read them."""

from __future__ import annotations

import os
from pathlib import Path

import pytest

from ..engine.suite import Suite
from ..mcp.command_agent import CommandAgent
from ..output_locations import remember_output
from ..tracks.lookup import all_tracks
from . import options


def confine(config: pytest.Config, agent: object, suite: Suite, run_folder: Path) -> str | None:
    """Return the name of the method that confines the agent, "none" if nothing does, or None if it is no command."""
    outputs = [run_folder, *_pytest_outputs(config)]
    # Whatever this run's agent is, a later run's command must not read what this one writes.
    for path in [] if config.getoption("collectonly") else outputs:
        remember_output(path)
    if not isinstance(agent, CommandAgent):
        return None
    if options.read(config, "no_confinement"):
        return "none"
    inputs = [path for name in ("cases", "data", "baseline") for path in options.paths(config, name)]
    # A baseline may be given as one of its run folder's files.
    inputs += [path.parent for path in inputs if path.name in ("summary.json", "results.jsonl")]
    inputs += [path for track in all_tracks(suite.registry).values() for path in track.gold_paths()]
    projects = [config.rootpath, config.invocation_params.dir, options.base(config, "agent")]
    return agent.confine(projects, run_folder, [*inputs, *outputs]) or "none"


def _pytest_outputs(config: pytest.Config) -> list[Path]:
    """Return the JUnit file and pytest's cache, which lists the cases that failed."""
    given = [(config.invocation_params.dir, config.getoption("xmlpath", None))]
    if config.pluginmanager.has_plugin("cacheprovider"):
        given.append((config.rootpath, config.getini("cache_dir")))
    return [base / Path(os.path.expandvars(name)).expanduser() for base, name in given if name]
