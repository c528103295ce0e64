import os

import pytest

from pytest_clinicare import SetupError
from pytest_clinicare.sandbox.programs.outcome import ProgramLimits
from pytest_clinicare.sandbox.programs.runner import ProgramRunner


@pytest.fixture(scope="session")
def confinement():
    try:
        return ProgramRunner(ProgramLimits()).method
    except SetupError as error:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(str(error))
