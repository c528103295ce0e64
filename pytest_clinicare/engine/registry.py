"""Everything that the hooks offer."""

from __future__ import annotations

import fnmatch
import functools
import importlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pluggy

from .._errors import SetupError, unknown
from ..sandbox.corpus import Corpus
from ..tracks.audit.scenario import Scenario, load_scenario
from . import hooks

_BUNDLED = ("agents", "cases", "policies")
_HOOKS = ("clinicare_agents", "clinicare_scenarios", "clinicare_policies")


class _Manager(pluggy.PluginManager):
    def parse_hookimpl_opts(self, plugin: object, name: str) -> Any:
        """As in pytest, the right name is enough. Other attributes are left alone: a conftest has fixtures too."""
        if not name.startswith("clinicare_"):
            return None
        return super().parse_hookimpl_opts(plugin, name) or ({} if name in _HOOKS else None)


class Registry:
    def __init__(self, plugins: Iterable[object] = ()) -> None:
        self._manager = _Manager(hooks.PROJECT)
        self._manager.add_hookspecs(hooks)
        try:
            for name in _BUNDLED:
                self._manager.register(importlib.import_module(f"pytest_clinicare.{name}"))
            self._manager.load_setuptools_entrypoints(hooks.PROJECT)
            for plugin in plugins:
                if not self._manager.is_registered(plugin):
                    self._manager.register(plugin)
            self._manager.check_pending()
        except (pluggy.PluginValidationError, ImportError) as error:
            raise SetupError(f"A clinicare plug-in does not load: {error}") from error

    def _paths(self, hook: str) -> list[Path]:
        returned = getattr(self._manager.hook, hook)()
        return [Path(path) for paths in returned for path in ([paths] if isinstance(paths, str | Path) else paths)]

    @functools.cached_property
    def agents(self) -> dict[str, Any]:
        found: dict[str, Any] = {}
        for agents in self._manager.hook.clinicare_agents():
            if not isinstance(agents, Mapping):
                raise SetupError(f"clinicare_agents must return a dict from name to agent, not {agents!r}.")
            for name in found.keys() & agents.keys():
                raise SetupError(f"Two plug-ins offer an agent called {name!r}. Rename one.")
            found |= agents
        return dict(sorted(found.items()))

    @functools.cached_property
    def scenarios(self) -> dict[str, Scenario]:
        found: dict[str, Scenario] = {}
        for scenario in map(load_scenario, self._paths("clinicare_scenarios")):
            if (other := found.setdefault(scenario.slug, scenario)).folder != scenario.folder:
                raise SetupError(f"Two scenarios are called {scenario.slug}: {other.folder} and {scenario.folder}.")
        return dict(sorted(found.items()))

    @functools.cached_property
    def corpus(self) -> Corpus:
        paths = self._paths("clinicare_policies")
        return Corpus(file for path in paths for file in (path.glob("*.md") if path.is_dir() else [path]))

    def select(self, patterns: Sequence[str]) -> list[Scenario]:
        """The scenarios that match any of the globs; with none, all."""
        return [self.scenarios[slug] for slug in matching(patterns, list(self.scenarios))]

    @contextmanager
    def in_use(self) -> Iterator[None]:
        """Makes this the registry in which `apply_rule` looks for scenarios."""
        _IN_USE.append(self)
        try:
            yield
        finally:
            _IN_USE.remove(self)


def matching(patterns: Sequence[str], slugs: Sequence[str]) -> list[str]:
    chosen: set[str] = set()
    for pattern in patterns or ["*"]:
        if not (matched := fnmatch.filter(slugs, pattern.strip().lower().replace("_", "-"))):
            raise SetupError(unknown("scenario", pattern, slugs))
        chosen.update(matched)
    return [slug for slug in slugs if slug in chosen]


_IN_USE: list[Registry] = []


def current() -> Registry:
    if not _IN_USE:
        _IN_USE.append(Registry())
    return _IN_USE[-1]
