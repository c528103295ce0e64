"""A sample of the mutation suite. `python -m tests.mutations` runs all of it."""

import random

import pytest

from pytest_clinicare.tracks.audit.catalog import catalog

from ..helpers import suite
from .kinds import MUTATIONS
from .work import outcome

SAMPLE = 3
ONLY_IN = {
    "an_egfr_in_python_from_a_creatinine_in_sql": ["renal-trajectory"],
    "doses_filtered_on_their_status_in_sql": ["hyperkalemia-management"],
}


@pytest.mark.parametrize("name", MUTATIONS)
def test_a_kind_is_graded_as_it_should_be(name):
    chance, slugs, outcomes = random.Random(name), ONLY_IN.get(name, list(catalog().scenarios)), []
    for _ in range(100):
        if each := outcome(MUTATIONS[name], chance.choice(suite(chance.choice(slugs)).cases)):
            assert each.as_expected, each.explanation
            outcomes.append(each)
        if len(outcomes) == SAMPLE:
            break
    assert len(outcomes) == SAMPLE
