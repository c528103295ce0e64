import functools
import os
import shlex
import shutil
import sys
import textwrap

import pytest

from pytest_clinicare._errors import SetupError
from pytest_clinicare.sandbox.programs import runner as runner_module
from pytest_clinicare.sandbox.programs.methods import Bubblewrap
from pytest_clinicare.sandbox.programs.outcome import ProgramLimits
from pytest_clinicare.sandbox.programs.runner import ProgramRunner

LOCAL = ["bubblewrap", "landlock"]


def container_command():
    """Return a bwrap command that stands in for `docker run`, with this Python as its image."""
    if not shutil.which("bwrap"):
        raise SetupError("bwrap is not installed")
    words = [
        "bwrap",
        "--unshare-all",
        "--as-pid-1",
        "--cap-drop",
        "ALL",
        "--proc",
        "/proc",
        "--dev",
        "/dev",
        "--tmpfs",
        "/tmp",
    ]
    words += [*Bubblewrap()._python_mounts, "--ro-bind", "{data}", "/data", "--unsetenv", "TMPDIR", sys.executable]
    return shlex.join(words)


def new_runner(method):
    """Return a runner that uses this method, or skip the test if the method does not work here."""
    try:
        with pytest.MonkeyPatch.context() as patch:
            if method != "container":
                patch.setattr(runner_module, "METHODS", {method: runner_module.METHODS[method]})
            runner = ProgramRunner(ProgramLimits(), container_command() if method == "container" else None)
            assert runner.method == method
    except SetupError as error:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{method} does not work here: {error}")
    return runner


shared_runner = functools.cache(new_runner)


@pytest.fixture(params=[*LOCAL, "container"])
def method(request):
    return request.param


@pytest.fixture
def package(tmp_path):
    folder = tmp_path / "the package"
    (folder / "hosp").mkdir(parents=True)
    (folder / "hosp/patients.csv").write_text("subject_id,age\n1,70\n2,50\n")
    return folder


@pytest.fixture
def run(method, package):
    runner = shared_runner(method)

    def run(source, wanted=lambda name: True, stop=None, **limits):
        runner.limits = ProgramLimits(**{"wall_seconds": 120, **limits})
        return runner.run(textwrap.dedent(source), package, wanted, stop)

    return run
