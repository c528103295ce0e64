import functools

import pytest

from pytest_clinicare.engine.registry import current
from pytest_clinicare.engine.settings import Settings
from pytest_clinicare.engine.suite import Suite

from ..helpers import HYPERKALEMIA, exercise, suite

SANDBOXES = ["audit", "query-patient", "query-population"]


@functools.cache
def full_case():
    """An audit case whose chart has rows for every tool."""
    tables = ("icustays", "edstays", "radiology_notes", "microbiologyevents", "inputevents", "emar", "medrecon")
    return next(info for info in suite(HYPERKALEMIA).cases if all(map(exercise(info).chart().rows, tables)))


@functools.cache
def questions():
    return Suite(Settings(track="query", count=72, max_calls=10**6), current())


def open_recorder(kind):
    if kind == "audit":
        return suite(HYPERKALEMIA, max_calls=10**6).open(full_case())._recorder
    return questions().open(questions().find(f"vitals-{kind.removeprefix('query-')}-0001"))._recorder


@pytest.fixture
def recorder():
    return open_recorder("audit")


@pytest.fixture(params=SANDBOXES)
def any_recorder(request):
    return open_recorder(request.param)
