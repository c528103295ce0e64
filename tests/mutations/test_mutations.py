"""A sample of the mutation suite. `python -m tests.mutations` runs all of it."""

import random

import pytest

from pytest_clinicare.tracks.audit.catalog import catalog

from ..helpers import suite
from .kinds import MUTATIONS, ONLY_IN
from .work import outcome

SAMPLE = 3
# Where the sample soon finds a kind that touches few cases.
LIKELY_IN = ONLY_IN | {
    "a_culture_cited_with_its_specimen_unread": ["ams-workup"],
    "a_report_listed_and_never_opened": ["advanced-imaging"],
    "a_test_called_done_with_no_time_seen": ["ams-workup"],
    "pressures_listed_without_their_values": ["transfusion-audit"],
    "pressures_searched_under_the_wrong_limit": ["transfusion-audit"],
    "a_vasopressor_of_the_policy_left_out": ["transfusion-audit"],
    "only_one_route_to_the_verdict": ["frequent-admitter", "overdose-disposition"],
    "a_quote_that_stops_before_the_reason": ["empiric-abx", "pe-workup"],
    "a_first_or_last_dose_without_the_icu_record": ["empiric-abx"],
}


@pytest.mark.parametrize("name", MUTATIONS)
def test_a_kind_is_graded_as_it_should_be(name):
    chance, slugs, outcomes = random.Random(name), LIKELY_IN.get(name, list(catalog().scenarios)), []
    places = [(slug, number) for slug in slugs for number in range(30)]
    for slug, number in chance.sample(places, len(places)):
        if each := outcome(MUTATIONS[name], suite(slug).cases[number]):
            assert each.as_expected, each.explanation
            outcomes.append(each)
        if len(outcomes) == SAMPLE:
            break
    assert outcomes, "It touches no case."
