"""Runs agents on the screen track without pytest's plugin. The tests of a module share one browser."""

from pytest_clinicare.engine.suite import Suite
from pytest_clinicare.registry import current
from pytest_clinicare.tracks.screen.reference_solver import follow_route
from pytest_clinicare.tracks.screen.scenario import Resources
from pytest_clinicare.tracks.settings import Settings

from ..helpers import attempt_in

_suites, _shared = {}, []


def suite_of(task_id, seed=0, **options):
    key = (scenario := task_id.rpartition("-")[0], seed, *sorted(options.items()))
    if key not in _suites:
        _shared[:] = _shared or [Resources()]
        _suites[key] = Suite(Settings(track="screen", scenarios=(scenario,), seed=seed, options=options), current())
        vars(_suites[key])["_resource"] = _shared[0]
    return _suites[key]


def close_suites():
    _suites.clear()
    while _shared:
        _shared.pop().close()


def attempt(agent, task_id, seed=0, **options):
    """`agent` is a function, or the name of one of the task's routes."""
    suite = suite_of(task_id, seed, **options)
    run = (lambda task, sandbox: follow_route(sandbox, agent)) if isinstance(agent, str) else agent
    return attempt_in(suite, run, suite.find(task_id))
