"""Runs agents on the analysis track without pytest's plugin."""

import functools

from pytest_clinicare.engine.suite import Suite
from pytest_clinicare.registry import current
from pytest_clinicare.tracks.analysis.bundling import bundle
from pytest_clinicare.tracks.analysis.study import find_study
from pytest_clinicare.tracks.settings import Settings

from ..helpers import attempt_in

STUDY, PREDICTION = "ecg-intervals-01", "icu-death-01"


@functools.cache
def suite_of(study, seed=0, **options):
    return Suite(
        Settings(track="analysis", scenarios=(find_study(study).family,), seed=seed, options=options), current()
    )


def attempt(agent, study=STUDY, **options):
    suite = suite_of(study, **options)
    return attempt_in(suite, agent, suite.find(study))


def submit(program, study=STUDY, **options):
    return attempt(lambda task, sandbox: {"program": program}, study, **options)


def reference(study=STUDY):
    return bundle(find_study(study))
