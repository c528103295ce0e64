import os

import pytest

from pytest_clinicare.cache import APPS, cache_folder
from pytest_clinicare.tracks.screen.apps.installed import app_folder, is_installed

from .suites import close_suites

_USERS_APPS = cache_folder() / APPS
"""Read before the tests move the cache."""


@pytest.fixture(scope="session")
def real_app(cache, chromium):
    """A function that links an installed application into the tests' cache."""

    def link(name):
        folder = app_folder(name)
        folder.parent.mkdir(parents=True, exist_ok=True)
        try:
            folder.symlink_to(_USERS_APPS / folder.name)
        except FileExistsError:
            assert folder.is_symlink()
        if not is_installed(name):
            (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {name}; run: clinicare apps install")

    return link


@pytest.fixture(scope="module", autouse=True)
def _close_browsers():
    yield
    close_suites()
