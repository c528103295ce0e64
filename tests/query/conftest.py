import pytest

from pytest_clinicare.tracks.query.population import build_population

from ..helpers import once


@pytest.fixture(scope="session")
def population(shared_tmp):
    """The path of the synthetic store."""
    return once(shared_tmp / "population.duckdb", lambda path: build_population(0, path))
