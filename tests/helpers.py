"""Runs agents on cases without pytest's plugin."""

import functools
from pathlib import Path

from filelock import FileLock

from pytest_clinicare import run_agent
from pytest_clinicare.engine.registry import current
from pytest_clinicare.engine.settings import Settings
from pytest_clinicare.engine.suite import Suite

ROOT = Path(__file__).parents[1]
HYPERKALEMIA = "hyperkalemia-management"


def once(path, make):
    with FileLock(f"{path}.lock"):
        if not path.exists():
            make(path)
    return path


@functools.lru_cache(maxsize=8)
def suite(slug, **settings):
    return Suite(Settings(scenarios=(slug,), **settings), current())


def attempt(agent, info, **settings):
    case = suite(info.scenario, **settings).open(info)
    return run_agent(agent, case, case._recorder.sandbox)


def exercise(info, **settings):
    return suite(info.scenario, **settings).source.exercise(info)


def variant(name, slug=HYPERKALEMIA):
    return next(info for info in suite(slug).cases if info.variant == name)


def defects(result):
    assert result.status == "graded", result._explanation
    return {defect.id for defect in result.defects}
