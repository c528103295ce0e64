import os

import pytest

from pytest_clinicare import SetupError
from pytest_clinicare.cache import APPS, cache_folder
from pytest_clinicare.tracks.screen.apps.installed import app_folder, is_installed
from pytest_clinicare.tracks.screen.browser import find_browser

from .suites import close_suites

_USERS_APPS = cache_folder() / APPS
"""Read before the tests move the cache."""


def _needs(what):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(what)


@pytest.fixture(scope="session")
def chromium():
    try:
        return find_browser(None)
    except SetupError as error:
        _needs(str(error))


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
            _needs(f"needs {name}; run: clinicare apps install")

    return link


@pytest.fixture(scope="module", autouse=True)
def _close_browsers():
    yield
    close_suites()
