"""Loads the plug-ins, and collects what their hooks return."""

from __future__ import annotations

import functools
import importlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import pluggy

from . import hooks
from ._errors import SetupError

_BUNDLED = ("tracks", "agents", "cases", "policies")


class _Manager(pluggy.PluginManager):
    def parse_hookimpl_opts(self, plugin: object, name: str) -> Any:
        """Take a function for a hook by its name alone, as pytest does. A conftest's fixtures are left alone."""
        if not name.startswith("clinicare_"):
            return None
        return super().parse_hookimpl_opts(plugin, name) or ({} if hasattr(hooks, name) else None)


class Registry:
    """The bundled plug-ins, the installed ones, and the given modules."""

    def __init__(self, plugins: Iterable[object] = ()) -> None:
        self._manager = _Manager(hooks.PROJECT)
        self._manager.add_hookspecs(hooks)
        try:
            for name in _BUNDLED:
                self._manager.register(importlib.import_module(f"pytest_clinicare.{name}"))
            self._manager.load_setuptools_entrypoints(hooks.PROJECT)
        except (pluggy.PluginValidationError, ImportError) as error:
            raise SetupError(f"A clinicare plug-in does not load: {error}") from error
        self.add(plugins)

    def add(self, plugins: Iterable[object]) -> None:
        """Register the modules that are not yet registered."""
        try:
            for plugin in plugins:
                if not self._manager.is_registered(plugin):
                    self._manager.register(plugin)
            self._manager.check_pending()
        except pluggy.PluginValidationError as error:
            raise SetupError(f"A clinicare plug-in does not load: {error}") from error

    def functions(self, hook: str) -> list[Callable[..., Any]]:
        """Return the implementations of a hook."""
        return [each.function for each in getattr(self._manager.hook, hook).get_hookimpls()]

    def call(self, hook: str, **arguments: object) -> list[Any]:
        """Return what each implementation of the hook returned, but for None."""
        returned: list[Any] = getattr(self._manager.hook, hook)(**arguments)
        return returned

    def collect(self, hook: str, **arguments: object) -> list[Any]:
        """Return the items of all the lists that the hook returns. One item may be returned without a list."""
        return [item for each in self.call(hook, **arguments) for item in (each if _is_list(each) else [each])]

    @functools.cached_property
    def agents(self) -> dict[str, Any]:
        """The registered agents, by name."""
        found: dict[str, Any] = {}
        for agents in self.call("clinicare_agents"):
            if not isinstance(agents, Mapping):
                raise SetupError(f"clinicare_agents must return a dict from name to agent, not {agents!r}.")
            for name in found.keys() & agents.keys():
                raise SetupError(f"Two plug-ins offer an agent called {name!r}. Rename one.")
            found |= agents
        return dict(sorted(found.items()))

    @contextmanager
    def in_use(self) -> Iterator[Registry]:
        """Make this the registry that `current` returns."""
        _IN_USE.append(self)
        try:
            yield self
        finally:
            _IN_USE.remove(self)


def _is_list(value: object) -> bool:
    # A pydantic model can be iterated too, over its fields.
    return isinstance(value, Iterable) and not isinstance(value, str) and not hasattr(value, "model_fields_set")


_IN_USE: list[Registry] = []


def current() -> Registry:
    """Return the registry of the pytest session or command that is running, or else a default one."""
    if not _IN_USE:
        _IN_USE.append(Registry())
    return _IN_USE[-1]
