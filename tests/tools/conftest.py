import functools

import pytest

from pytest_clinicare.engine.case_run import CaseRun
from pytest_clinicare.engine.suite import Suite
from pytest_clinicare.registry import current
from pytest_clinicare.tracks.settings import Settings

from ..helpers import HYPERKALEMIA, audit_case, suite

SANDBOXES = ["audit", "query-patient", "query-population"]


@functools.cache
def full_case():
    """An audit case whose chart has rows for every tool."""
    tables = ("icustays", "edstays", "radiology_notes", "microbiologyevents", "inputevents", "emar", "medrecon")
    return next(info for info in suite(HYPERKALEMIA).cases if all(map(audit_case(info).chart.rows, tables)))


@functools.cache
def questions():
    return Suite(Settings(track="query", options={"count": 72}, max_calls=10**6), current())


def open_recorder(kind, *, commits=False):
    """`commit_verdict` closes the other tools, so the tests that call each in turn leave it out."""
    if kind == "audit":
        recorder = CaseRun(suite(HYPERKALEMIA, max_calls=10**6), full_case()).recorder
        if not commits:
            del recorder.toolset.specs["commit_verdict"]
        return recorder
    return CaseRun(questions(), questions().find(f"vitals-{kind.removeprefix('query-')}-0001")).recorder


@pytest.fixture
def recorder():
    return open_recorder("audit")


@pytest.fixture(params=SANDBOXES)
def any_recorder(request):
    return open_recorder(request.param)
