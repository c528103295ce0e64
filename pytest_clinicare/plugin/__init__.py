"""The pytest plugin. pytest loads this file in every run, so it imports the rest only when a run asks for cases."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Generator
from typing import TYPE_CHECKING, Any

import pytest

from .._errors import SetupError
from . import options

if TYPE_CHECKING:
    from ..engine.attempt import Case
    from ..engine.opened_files import OpenedFiles
    from ..sandbox.sandbox import Sandbox
    from .controller import Controller
    from .worker import Worker

MESSAGE = "clinicare"
"""The attribute of a test report in which a worker's news travels to the controller, as one ASCII JSON string."""

_OPENED: pytest.StashKey[OpenedFiles] = pytest.StashKey()
_WORKER: pytest.StashKey[Worker] = pytest.StashKey()


def pytest_addoption(parser: pytest.Parser) -> None:
    options.add_to(parser)


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> Generator[None, object, object]:
    """Do what must come before a conftest.py imports the agent, and before pytest starts to capture output."""
    given = early_config.known_args_namespace
    if options.any_given_early(early_config):
        opened_files(early_config)
    if (store := options.early_store(early_config)) and getattr(given, "capture", None):
        from ..ehr.store import Store
        from . import restricted_output

        # A store that does not open is refused later, with the other options.
        with contextlib.suppress(SetupError), Store(store) as opened:
            if opened.restricted:
                restricted_output.prepare(early_config, about_cases=bool(given.clinicare_agent or given.clinicare_data))
    return (yield)


def opened_files(config: pytest.Config) -> OpenedFiles:
    """Return the record of the files that the user's code opens, which starts on first use."""
    if _OPENED not in config.stash:
        from ..engine.opened_files import OpenedFiles

        config.stash[_OPENED] = opened = OpenedFiles()
        opened.start()
        config.add_cleanup(opened.stop)
    return config.stash[_OPENED]


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "clinicare: a clinical case, run by pytest-clinicare")
    if not hasattr(config, "workerinput"):
        config.pluginmanager.register(_Listener(config))


@pytest.hookimpl(tryfirst=True)
def pytest_sessionstart(session: pytest.Session) -> None:
    """A bad set-up is refused here, before xdist starts its workers."""
    config = session.config
    if options.in_use(config):
        from ..engine.tracks import track
        from . import junit, orders

        junit.write_placeholder(config)
        options.refuse_repeats(config)
        options.refuse_lost_ini_file(config)
        with options.as_usage_error():
            track(options.settings(config).track)
            orders.of(config)
    if options.read(config, "agent"):
        _worker(config)


@pytest.hookimpl(optionalhook=True)
def pytest_configure_node(node: Any) -> None:
    if options.in_use(node.config) or any(options.read(node.config, name) for name in options.ORDERS):
        from . import brake, orders

        orders.send(node.config, node.workerinput)
        brake.fit(node.config, node)


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    if "clinicare_case" in metafunc.fixturenames:
        _worker(metafunc.config).parametrize(metafunc)


def _worker(config: pytest.Config) -> Worker:
    if _WORKER not in config.stash:
        from .worker import Worker

        config.stash[_WORKER] = Worker(config)
        config.pluginmanager.register(config.stash[_WORKER])
    return config.stash[_WORKER]


class _Listener:
    """Under xdist, the controller collects nothing, and may first hear of cases from a worker's report."""

    def __init__(self, config: pytest.Config) -> None:
        self._config = config
        self._controller: Controller | None = None

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if self._controller is None and hasattr(report, MESSAGE):
            from .controller import Controller

            self._controller = Controller(self._config)
            self._controller.pytest_runtest_logreport(report)
            self._config.pluginmanager.register(self._controller)

    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        config = self._config
        tested = self._controller is not None and self._controller.has_results
        rehearsals = ("collectonly", "setuponly", "showfixtures", "show_fixtures_per_test")
        rehearsal = any(config.getoption(name, False) for name in rehearsals)
        asked = [name for name in ("agent", "gate", "baseline") if options.typed(config, name)]
        # Options in the ini file stand for every run, and so ask for cases only where no other tests are named.
        if options.any_typed(config) or not options.names_tests(config):
            asked += [name for name in ("gate", "baseline") if options.read(config, name)]
        if not asked or tested or rehearsal:
            return
        from . import junit

        junit.add_no_run(config)
        if session.exitstatus == pytest.ExitCode.OK:
            session.exitstatus = pytest.ExitCode.NO_TESTS_COLLECTED
            if reporter := config.pluginmanager.get_plugin("terminalreporter"):
                reporter.write_line(
                    f"\nclinicare: {'an' if asked[0] == 'agent' else 'a'} {asked[0]} was given, and no case ran."
                    " To run the suite, give an agent and no paths."
                )


@pytest.fixture
def clinicare_case(request: pytest.FixtureRequest) -> Case:
    """One case. A test that asks for it runs once for each selected case."""
    return _worker(request.config).open(request)


@pytest.fixture
def clinicare_sandbox(clinicare_case: Case) -> Sandbox:
    """The case's logged tools."""
    return clinicare_case._recorder.sandbox


@pytest.fixture(scope="session")
def clinicare_agent(request: pytest.FixtureRequest) -> Callable[..., Any]:
    """The agent that --clinicare-agent names. Override it in conftest.py to build your own."""
    agent = _worker(request.config).agent
    if agent is None:
        pytest.fail(
            "No agent to test. Give --clinicare-agent, or define a clinicare_agent fixture."
            ' To run without these tests, use -m "not clinicare".',
            pytrace=False,
        )
    return agent
