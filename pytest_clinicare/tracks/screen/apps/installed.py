"""Installs the real applications into the cache, and says where they are."""

from __future__ import annotations

import importlib
import shutil
from pathlib import Path

import filelock

from ....cache import APPS, Progress, cache_folder

VERSIONS = {"gnu-health": "5.0.6", "ohif": "3.12.10"}
TITLES = {"gnu-health": "GNU Health", "ohif": "OHIF"}
_MARKER = "installed"


def app_folder(name: str) -> Path:
    return cache_folder() / APPS / f"{name}-{VERSIONS[name]}"


def is_installed(name: str) -> bool:
    return (app_folder(name) / _MARKER).exists()


def install_app(name: str, progress: Progress) -> None:
    """Install an application, unless it is there. What an interrupted install left is deleted first."""
    folder = app_folder(name)
    folder.parent.mkdir(parents=True, exist_ok=True)
    with filelock.FileLock(f"{folder}.lock"):
        if not is_installed(name):
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            importlib.import_module(f"{__package__}.{name.replace('-', '_')}.install").install(folder, progress)
            (folder / _MARKER).touch()
