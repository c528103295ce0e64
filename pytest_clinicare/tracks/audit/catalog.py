"""Loads the scenarios and the policy documents that the plug-ins offer."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from pathlib import Path

from ..._errors import SetupError
from ...registry import Registry, current
from ..settings import matching_scenarios
from .policies import Corpus, read_corpus
from .scenario import Scenario, load_scenario


class Catalog:
    def __init__(self, registry: Registry) -> None:
        self._registry = registry

    @functools.cached_property
    def scenarios(self) -> dict[str, Scenario]:
        """Every scenario, by its slug."""
        found: dict[str, Scenario] = {}
        for scenario in map(load_scenario, map(Path, self._registry.collect("clinicare_scenarios"))):
            if (other := found.setdefault(scenario.slug, scenario)).folder != scenario.folder:
                raise SetupError(f"Two scenarios are called {scenario.slug}: {other.folder} and {scenario.folder}.")
        return dict(sorted(found.items()))

    @functools.cached_property
    def corpus(self) -> Corpus:
        """The policy documents as they are written. `Hospital` fills in their settings."""
        paths = map(Path, self._registry.collect("clinicare_policies"))
        return read_corpus(file for path in paths for file in (path.glob("*.md") if path.is_dir() else [path]))

    def select(self, patterns: Sequence[str]) -> list[Scenario]:
        """Return the scenarios that match any of the globs, or all of them if there is none."""
        return [self.scenarios[slug] for slug in matching_scenarios(patterns, list(self.scenarios))]


_of_registry = functools.lru_cache(maxsize=8)(Catalog)


def catalog() -> Catalog:
    """Return the catalog of the registry in use."""
    return _of_registry(current())
