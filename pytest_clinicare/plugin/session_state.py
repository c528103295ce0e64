"""Holds what the plugin's modules share within one pytest session: the registry, and the files that were opened."""

from __future__ import annotations

from types import ModuleType
from typing import TYPE_CHECKING, TextIO

import pytest

if TYPE_CHECKING:
    from ..engine.opened_files import OpenedFiles
    from ..registry import Registry

MESSAGE = "clinicare"
"""The attribute of a test report in which a worker's message travels to the controller, as one ASCII JSON string."""
TERMINAL: pytest.StashKey[TextIO] = pytest.StashKey()
"""The stream that pytest's terminal reporter writes to."""
_OPENED: pytest.StashKey[OpenedFiles] = pytest.StashKey()
_REGISTRY: pytest.StashKey[tuple[list[ModuleType], Registry]] = pytest.StashKey()


def opened_files(config: pytest.Config) -> OpenedFiles:
    """Return the record of the files that the user's code opens, which starts on first use."""
    if _OPENED not in config.stash:
        from ..engine.opened_files import OpenedFiles

        config.stash[_OPENED] = opened = OpenedFiles()
        opened.start()
        config.add_cleanup(opened.stop)
    return config.stash[_OPENED]


def registry(config: pytest.Config) -> Registry:
    """Return a registry with the hooks of every plugin and conftest.py that pytest has loaded so far."""
    from ..registry import Registry

    plugins = [plugin for _, plugin in config.pluginmanager.list_name_plugin() if isinstance(plugin, ModuleType)]
    modules = [module for module in plugins if any(name.startswith("clinicare_") for name in vars(module))]
    if _REGISTRY not in config.stash or config.stash[_REGISTRY][0] != modules:
        config.stash[_REGISTRY] = modules, Registry(modules)
    return config.stash[_REGISTRY][1]
