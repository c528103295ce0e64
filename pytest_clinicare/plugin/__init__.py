"""pytest's entry point: hooks and fixtures. pytest loads it in every run, so it imports the rest only when needed."""

from __future__ import annotations

import contextlib
import sys
from collections.abc import Callable, Generator, Iterator
from typing import TYPE_CHECKING, Any

import pytest

from .._errors import SetupError
from . import option_list, options
from .message_router import MessageRouter
from .session_state import TERMINAL, opened_files, registry

if TYPE_CHECKING:
    from ..engine.case import Case
    from ..sandbox.sandbox import Sandbox
    from .worker import Worker

_WORKER: pytest.StashKey[Worker] = pytest.StashKey()
_LISTENER: pytest.StashKey[MessageRouter] = pytest.StashKey()


def pytest_addoption(parser: pytest.Parser) -> None:
    option_list.add_own_options(parser)


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_load_initial_conftests(
    early_config: pytest.Config, parser: pytest.Parser, args: list[str]
) -> Generator[None, object, object]:
    """Prepare before a conftest.py imports the agent or pytest captures output. Then add the tracks' options."""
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
    result = yield
    if option_list.may_name_track_options(early_config, args):
        with options.as_usage_error():
            option_list.add_track_options(early_config, parser, registry(early_config))
    return result


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "clinicare: a clinical case, run by pytest-clinicare")
    config.stash[TERMINAL], config.stash[_LISTENER] = sys.stdout, MessageRouter(config)
    if not hasattr(config, "workerinput"):
        config.pluginmanager.register(config.stash[_LISTENER])


@pytest.hookimpl(tryfirst=True)
def pytest_sessionstart(session: pytest.Session) -> None:
    """Refuse a bad set-up, before xdist starts its workers."""
    config = session.config
    if options.in_use(config):
        from . import junit, run_config

        junit.write_placeholder(config)
        options.refuse_repeats(config)
        options.refuse_lost_ini_file(config)
        with options.as_usage_error(), registry(config).in_use():
            options.settings(config)
            run_config.of(config)
    if options.read(config, "agent"):
        _worker(config)


def _has_run_config(config: pytest.Config) -> bool:
    return options.in_use(config) or any(options.read(config, name) for name in option_list.RUN_CONFIG)


@pytest.hookimpl(optionalhook=True)
def pytest_configure_node(node: Any) -> None:
    if _has_run_config(node.config):
        from . import run_config, worker_channel

        run_config.send(node.config, node.workerinput)
        worker_channel.connect(node.config, node, node.config.stash[_LISTENER].answer)


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_make_scheduler(config: pytest.Config, log: Any) -> object:
    if str(options.read(config, "concurrency") or 1) == "1" or config.getoption("dist") not in ("load", "worksteal"):
        return None
    from .scheduler import RoundRobinScheduling

    return RoundRobinScheduling(config, log)


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    if "clinicare_case" in metafunc.fixturenames:
        _worker(metafunc.config).parametrize(metafunc)


def _worker(config: pytest.Config) -> Worker:
    if _WORKER not in config.stash:
        from .worker import Worker

        config.stash[_WORKER] = Worker(config, config.stash[_LISTENER].answer)
        config.pluginmanager.register(config.stash[_WORKER])
    return config.stash[_WORKER]


@pytest.fixture
def clinicare_case(request: pytest.FixtureRequest) -> Iterator[Case]:
    """One case. A test that asks for it runs once for each selected case."""
    with _worker(request.config).case_run(request) as run:
        yield run.case()


@pytest.fixture
def clinicare_sandbox(request: pytest.FixtureRequest, clinicare_case: Case) -> Sandbox:
    """The case's logged tools."""
    from .result_sender import CASE_RUN

    sandbox: Sandbox = request.node.stash[CASE_RUN].sandbox
    return sandbox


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
