import shutil

import pytest

from pytest_clinicare.cli import main

from ..helpers import once
from .runs import twins, write_run


@pytest.fixture(scope="session")
def stored(shared_tmp, cache):
    """Shared, so never to be changed."""
    return once(shared_tmp / "reported-run", write_run)


@pytest.fixture
def copy(stored, tmp_path):
    return shutil.copytree(stored, tmp_path / "run")


@pytest.fixture(scope="session")
def ids(cache):
    return [info.id for info in twins()]


@pytest.fixture
def cli(capsys):
    def run(*args, code=0):
        assert main(list(map(str, args))) == code
        printed = capsys.readouterr()
        return printed.err if code else printed.out

    return run
