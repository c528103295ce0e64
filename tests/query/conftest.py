import functools

import pytest

from pytest_clinicare.engine.suite import Suite
from pytest_clinicare.registry import current
from pytest_clinicare.tracks.query.question import SCENARIOS
from pytest_clinicare.tracks.settings import Settings


@pytest.fixture(scope="session")
def generated():
    """Gives a store and each cell's questions. At 72 or 600, they are those that test_track.py has in the cache."""

    @functools.cache
    def read(count, data):
        suite = Suite(Settings(track="query", options={"count": count}, data=data), current())
        return suite.track.source.store, {
            cell: [suite.track.source.gold(info) for info in suite.cases if info.scenario == cell] for cell in SCENARIOS
        }

    return read


@pytest.fixture(scope="session", params=["synthetic", "demo"])
def data(request):
    return request.getfixturevalue("demo_store") if request.param == "demo" else None
