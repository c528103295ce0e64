import gc
import os
import signal
from pathlib import Path

import pytest
from hypothesis import settings

import pytest_clinicare.tracks.audit.track  # noqa: F401 (pytester unloads a module that a test is first to import)
from pytest_clinicare import SetupError
from pytest_clinicare.ehr.importing.importer import import_folders
from pytest_clinicare.tracks.audit.catalog import catalog
from pytest_clinicare.tracks.screen.browser import find_browser

from .helpers import ROOT, once

settings.register_profile("quick", derandomize=True, max_examples=60, deadline=None, database=None)
settings.load_profile("quick")

# The SDKs and the charts are millions of objects, which the default threshold has the collector scan again and again.
gc.set_threshold(50_000)


def pytest_collection_finish():
    gc.freeze()


@pytest.hookimpl(wrapper=True)
def pytest_xdist_auto_num_workers(config):
    """Add a worker, since tests wait for timeouts and for each other's builds. `make demo` does not wait."""
    cores = yield
    return cores if config.option.clinicare_agent else cores + 1


@pytest.fixture(scope="session")
def shared_tmp(tmp_path_factory):
    """A folder that all xdist workers of this run share."""
    base = tmp_path_factory.getbasetemp()
    return base.parent if "PYTEST_XDIST_WORKER" in os.environ else base


@pytest.fixture(scope="session", autouse=True)
def cache(shared_tmp):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CLINICARE_CACHE", str(shared_tmp / "cache"))
        # The tests start hundreds of processes, and each would otherwise compile the package again.
        patch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
        yield shared_tmp / "cache"


@pytest.fixture(scope="session", autouse=True)
def interruptible():
    """A shell starts a background job with SIGINT ignored, and the processes that tests interrupt would inherit it."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


@pytest.fixture(scope="session")
def mimic():
    """The open MIMIC-IV demo, with the ED demo in ed/."""
    folder = Path(os.environ.get("CLINICARE_TEST_MIMIC", ROOT.parent / "shared/data/mimic-iv-demo"))
    if not (folder / "hosp").is_dir():
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop(f"needs the MIMIC-IV demo at {folder}; set CLINICARE_TEST_MIMIC")
    return folder


@pytest.fixture(scope="session")
def chromium():
    """The browser's path, or None for Playwright's own."""
    try:
        return find_browser(None)
    except SetupError as error:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(str(error))


@pytest.fixture(scope="session")
def demo_store(mimic, shared_tmp):
    return once(shared_tmp / "demo.duckdb", lambda path: import_folders([mimic], path))


@pytest.fixture(scope="session", params=list(catalog().scenarios))
def slug(request):
    return request.param
